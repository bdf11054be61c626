//! Tests a second for one trivial C program, against a bare process and against `oj test`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use snapjudge::problems::Rng;

use crate::harness::*;
use crate::measure::{at_once, medians, not_measured, target, timed};
use crate::upload::snap_case;

const CASES: usize = 10_000;
const OJ_CASES: usize = 2000;
const OJ_PACKAGES: [&str; 2] = ["online-judge-tools==11.5.1", "setuptools<81"];

const PROGRAM: &str = r#"#include <stdio.h>
int main(void) {
    long rows, columns, r1, c1, r2, c2;
    if (scanf("%ld %ld %ld %ld %ld %ld", &rows, &columns, &r1, &c1, &r2, &c2) != 6) return 1;
    puts((r1 + c1 + r2 + c2) % 2 ? "ROSE" : "SCARLET");
}
"#;

/// The one on the path, or else one that is installed under Cargo's target folder.
fn find_oj() -> Option<PathBuf> {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("oj");
    let tool = |name: &str| home.join("bin").join(name).display().to_string();
    let install = || {
        runs("python3", &["-m", "venv", home.to_str().unwrap()])
            && runs(&tool("pip"), &[&["install"], &OJ_PACKAGES[..]].concat())
    };
    // Its first run looks for updates, which must not be timed.
    let works = |oj: &str| runs(oj, &["--version"]);
    if works("oj") {
        return Some("oj".into());
    }
    (works(&tool("oj")) || (install() && works(&tool("oj")))).then(|| tool("oj").into())
}

pub fn tests_a_second() {
    let desk = Desk::new();
    let mut rng = Rng::new(b"sandbox");
    let cases: Vec<_> = (0..CASES).map(|_| snap_case(&mut rng)).collect();
    for (number, (input, answer)) in cases.iter().enumerate() {
        for folder in ["suite", "test"].iter().take(if number < OJ_CASES { 2 } else { 1 }) {
            desk.write(&format!("{folder}/{number}.in"), format!("{input}\n"));
            desk.write(&format!("{folder}/{number}.out"), format!("{answer}\n"));
        }
    }
    desk.write("main.c", PROGRAM).run("upload suite --suite many").status(0);
    let here = |program: &Path, line: &str| {
        Ran::of(Command::new(program).args(line.split(' ')).current_dir(desk.path(""))).status(0)
    };
    here(Path::new("gcc"), "-O2 -static -s -o main main.c");
    let oj = find_oj();
    let cores = std::thread::available_parallelism().unwrap().get();

    let mut student = 100;
    let [graded, bare, by_oj] = medians(5, || {
        student += 1;
        let (lines, graded) = timed(|| desk.json(&format!("grade main.c --suite many --student s{student}")));
        assert_eq!(fields(&lines, "run", "verdict passed"), [format!("accepted {CASES}")]);
        let (_, bare) = timed(|| at_once(cores, |core| spawn_bare(&desk, &cases, core, cores)));
        let by_oj = oj.as_ref().map(|oj| {
            let (ran, seconds) = timed(|| here(oj, "test -j 2 -c ./main"));
            assert!((ran.stdout + &ran.stderr).contains(&format!("test success: {OJ_CASES} cases")));
            OJ_CASES as f64 / seconds
        });
        [CASES as f64 / graded, CASES as f64 / bare, by_oj.unwrap_or(0.0)]
    });
    let isolation = desk.sql("SELECT DISTINCT isolation FROM runs WHERE isolation NOT NULL").concat();
    println!("{graded:.0} tests a second under {isolation}, the whole command and its compile included");
    target(
        "0.75x bare posix_spawn",
        format!("{:.2}x of {bare:.0} a second", graded / bare),
        graded >= 0.75 * bare,
    );
    match oj {
        Some(_) => target(
            "5x oj test",
            format!("{:.1}x of {by_oj:.0} a second", graded / by_oj),
            graded >= 5.0 * by_oj,
        ),
        None => not_measured("5x oj test", "online-judge-tools could not be installed with pip"),
    }
}

/// One core's share of the cases. `Command` uses `posix_spawn` here, and no pipe is made or waited on.
fn spawn_bare(desk: &Desk, cases: &[(String, &str)], core: usize, cores: usize) {
    let answers = desk.path(&format!("answers-{core}"));
    let output = File::create(&answers).unwrap();
    let mut expected = String::new();
    for (number, (_, answer)) in cases.iter().enumerate().skip(core).step_by(cores) {
        let input = File::open(desk.path(&format!("suite/{number}.in"))).unwrap();
        let status =
            Command::new(desk.path("main")).stdin(input).stdout(output.try_clone().unwrap()).status();
        assert!(status.unwrap().success());
        expected += &format!("{answer}\n");
    }
    assert!(std::fs::read_to_string(answers).unwrap() == expected);
}

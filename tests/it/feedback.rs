//! Hints, counterexamples, audits and reports.
#![cfg(target_os = "linux")]

use serde_json::Value;

use crate::faulty::*;
use crate::harness::*;
use crate::programs::{c_program, lacks, small_suite};

pub fn numbers(run: &Value) -> Vec<i64> {
    run["counterexample"]["input"]
        .as_str()
        .unwrap_or_else(|| panic!("{run}"))
        .split_whitespace()
        .map(|number| number.parse().unwrap())
        .collect()
}

/// Each student is named for their mistake. Gives their runs.
#[track_caller]
pub fn check_hints<'a>(desk: &Desk, lines: &'a [Value]) -> Vec<&'a Value> {
    let runs: Vec<&Value> = lines.iter().filter(|line| line["type"] == "run").collect();
    for run in &runs {
        let example = &run["counterexample"];
        assert!(run["hint"]["id"] == run["student"] && example["given"] != example["answer"], "{run}");
        assert_eq!(
            desk.pipe("solve", example["input"].as_str().unwrap()).status(0).stdout.trim(),
            example["answer"]
        );
    }
    runs
}

#[test]
fn every_known_mistake_has_a_real_program_in_these_tests() {
    let desk = Desk::new();
    let ids = |suite| fields(&desk.json(&format!("audit {suite}")), "mistake", "id");
    let mut programs: Vec<&str> = [snap_faults(), clash_logic_faults(), clash_range_faults()]
        .concat()
        .into_iter()
        .map(|(id, _)| id)
        .collect();
    let mut known = [ids("snap"), ids("clash-exact")].concat();
    programs.sort_unstable();
    known.sort_unstable();
    assert_eq!(programs, known);
}

#[test]
fn mistakes_that_only_clash_exact_shows_get_their_hints() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    clash_range_faults()
        .into_iter()
        .for_each(|(id, source)| _ = desk.write(&format!("class/{id}.py"), source));
    assert_eq!(check_hints(&desk, &desk.json("grade class --suite clash-exact")).len(), 3);
}

#[test]
fn slips_of_form_are_named_and_right_or_erratic_work_gets_no_hint() {
    if lacks("c") {
        return;
    }
    let desk = Desk::new();
    desk.write("class/a.c", c_program("puts(word);"));
    desk.write("class/b.c", c_program(r#"puts((n[0] * 7 + n[2] * 3 + n[5]) % 5 ? word : "ROSE");"#));
    desk.write("class/c.c", c_program(r#"puts(*word == 'R' ? "Rose" : "Scarlet");"#));
    desk.write("class/d.c", c_program(r#"printf("Enter numbers: %s", word);"#));
    desk.write("class/e.c", "int main(int n, char **a) { return n > 1 && a[1] == \"CLASH\" ? 0 : 1; }");
    desk.write("class/f.txt", "SCARLET\n".repeat(53));
    let lines = desk.json("grade class --suite snap");
    assert_eq!(
        fields(&lines, "run", "hint/id"),
        ["-", "-", "letter-case", "extra-output", "wrong-problem", "constant-answer"]
    );
    let examples = fields(&lines, "run", "counterexample/answer");
    assert_eq!(
        examples.iter().map(|answer| answer != "-").collect::<Vec<_>>(),
        [false, true, true, true, true, false]
    );
}

#[test]
fn a_counterexample_never_comes_from_a_hidden_case_and_an_exam_holds_it_back() {
    if lacks("c") {
        return;
    }
    let desk = Desk::new();
    desk.pipe("upload - --suite w", "731 877 5 6 700 800").status(0);
    desk.write("prying.c", c_program(r#"puts(n[0] == 731 && n[1] == 877 ? "DRAW" : word);"#))
        .write("wrong.c", c_program(r#"puts("ROSE");"#));
    assert_eq!(
        fields(&desk.json("grade prying.c --suite w"), "run", "verdict counterexample"),
        ["wrong_answer -"]
    );

    desk.run("assignment create exam --suite snap --exam").status(0);
    let token = desk.token("--student s1");
    let student = |line: &str| Ran::of(desk.command(line).env("SNAPJUDGE_TOKEN", &token)).status(0);
    let seen = |line| fields(&student(line).json(), "run", "hint/id counterexample/given");
    let page = || {
        student("report 4 --out page.html");
        std::fs::read_to_string(desk.path("page.html")).unwrap()
    };
    assert_eq!(seen("grade wrong.c --assignment exam --json"), ["- -"]);
    assert!(!page().contains("A small input") && page().contains("sample/2"));
    desk.run("assignment publish exam").status(0);
    assert_eq!(seen("show 4 --json"), ["constant-answer ROSE"]);
    assert!(page().contains("A small input") && !page().contains("3/01"));
}

#[test]
fn a_hunt_finds_the_overflow_that_the_samples_miss_and_changes_no_score() {
    if lacks("c") {
        return;
    }
    let desk = small_suite("");
    let grade = |file: &str, flags: &str| {
        desk.run_with(
            &format!("grade --suite w --json {flags}"),
            &[&project_file(&format!("examples/class/{file}"))],
        )
        .status(0)
        .json()
    };
    assert_eq!(fields(&grade("s106.c", ""), "run", "score counterexample"), ["100 -"]);
    let hunted = grade("s106.c", "--hunt");
    assert_eq!(
        fields(&hunted, "run", "verdict score counterexample/answer counterexample/given"),
        ["accepted 100 ROSE SCARLET"]
    );
    assert!(numbers(&hunted[2])[2..].iter().sum::<i64>() > i32::MAX.into());
    assert_eq!(
        fields(&grade("s101.c", "--hunt"), "run", "score counterexample message"),
        ["100 - the hunt found nothing"]
    );
}

#[test]
fn an_audit_finds_the_holes_in_a_weak_suite_and_closes_them() {
    let desk = Desk::new();
    let samples = project_file("examples/suite/sample");
    desk.run_with("upload --suite w", &[&samples])
        .status(0)
        .prints("gaps in the tests, out of 31 common mistakes checked; a constant answer would score 50/100");
    let holes = |ran: Ran| {
        fields(&ran.json(), "mistake", "id caught")
            .into_iter()
            .filter(|line| line.ends_with("false"))
            .collect::<Vec<_>>()
    };
    assert!(
        holes(desk.run("audit w --json").status(1).prints("unbalanced: CLASH"))
            .contains(&"sum-overflow false".into())
    );
    let fixed = desk.json("audit w --fix");
    assert!(
        fields(&fixed, "audit", "suite_version holes") == ["2 0"] && fixed[31]["added"].as_u64() < Some(50),
        "{}",
        fixed[31]
    );
    assert_eq!(fields(&desk.json("audit w --fix"), "audit", "suite_version added"), ["2 0"]);
    assert_eq!(
        holes(desk.run("audit clash --json").status(1)),
        ["excludes-arrival false", "floating-point false", "product-overflow false"]
    );

    desk.run("suite export snap files").status(0);
    desk.write("files/2/x.in", ROSE_CASE)
        .write("files/2/y.in", "2,3,1,1,2,3")
        .run("upload files --suite copy")
        .status(0);
    desk.run("audit copy").prints("2/y repeats 2/x").prints("2/x (columns: 3 is outside 1 to 1)");
}

/// The page after its scripts, and `then`, have run. The console must stay clean.
fn in_browser(desk: &Desk, then: &str) -> String {
    let page = std::fs::read_to_string(desk.path("page.html")).unwrap();
    assert!(!page.contains("http:") && !page.contains("https:"));
    desk.write("probed.html", format!("{page}<script>document.title = {then}</script>"));
    let mut browser = std::process::Command::new("chromium");
    browser.args("--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync --enable-logging=stderr --dump-dom".split(' '));
    browser.arg(format!("--user-data-dir={}", desk.path("profile").display())).arg(desk.path("probed.html"));
    // Chromium will not start as root with its own sandbox on.
    browser.args(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
    let ran = Ran::of(&mut browser).status(0);
    assert!(!ran.stderr.contains(":CONSOLE"), "{}", ran.stderr);
    ran.stdout.split_once("<title>").unwrap().1.split_once("</title>").unwrap().0.into()
}

#[test]
fn in_a_browser_the_slider_moves_the_creatures_and_markup_stays_text() {
    if lacks("python") || skip_unless(runs("chromium", &["--version"]), "chromium") {
        return;
    }
    const MARKUP: &str = "</pre><img src=x onerror=alert(1)><script>alert(2)</script>";
    let desk = Desk::new();
    desk.write("w/1.in", CLASH_CASE).write("w/2.in", "0").write("r.csv", format!("id,name\n<img>,{MARKUP}"));
    desk.write(
        "a.py",
        clash_in_python(&[
            (IN_RANGE, "t == 0"),
            ("print(", &format!("print('\\x1b[2J{MARKUP}') if n == 0 else print(")),
        ]),
    );
    desk.run("upload w --suite w").status(0);
    desk.run("assignment create a --suite w --roster r.csv").status(0);
    assert!(
        !desk
            .run("grade a.py --assignment a --student <img>")
            .status(0)
            .prints("\\u{1b}[2J")
            .stdout
            .contains('\x1b')
    );

    let shows_text =
        "`${document.images.length} ${document.body.innerText.split('onerror=alert(1)').length - 1}`";
    desk.run("report 2 --out page.html").status(0);
    let slide = "(() => { const at = () => new Set([...document.querySelectorAll('.views svg:first-child .creature')].map(c => c.getAttribute('transform')));
        const before = [...at()].join(); const slider = document.querySelector('.slider input');
        slider.value = 1; slider.dispatchEvent(new Event('input', {bubbles: true}));
        return `${before !== [...at()].join()} ${slider.previousSibling.textContent} ${document.querySelectorAll('.meeting').length === document.querySelectorAll('.views svg').length} `; })()";
    assert!(
        in_browser(&desk, &format!("{slide} + {shows_text}"))
            .strip_prefix("true 1.00 true 0 ")
            .is_some_and(|times| times != "0")
    );
    desk.run("report --assignment a --out page.html").status(0);
    assert_eq!(in_browser(&desk, shows_text), "0 1");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_score_comes_before_its_counterexample_only_to_a_client_that_asks() {
    use snapjudge::api::v1::history_service_client::HistoryServiceClient;
    use snapjudge::api::v1::{GetRunRequest, RunState};
    if lacks("c") {
        return;
    }
    let desk = small_suite("--time-limit 60");
    // Its search does not end while the test lasts.
    desk.write("s1.c", c_program(r#"if (n[0] * n[1] != 6 && n[0] * n[1] != 5) sleep(50); puts(n[0] == 5 && n[2] == 2 ? "DRAW" : word);"#));
    let daemon = desk.serve();
    let _grade = Process(daemon.command(&desk, "grade s1.c --suite w").spawn().unwrap());
    eventually(|| fields(&desk.json("history --student s1"), "run", "score searching") == ["50 true"]);

    let history = HistoryServiceClient::new(connect(&daemon).await);
    let state = async |wait, score_first| {
        let reply = history.clone().get_run(GetRunRequest { run: 2, wait, score_first }).await;
        reply.unwrap().into_inner().run.unwrap().state()
    };
    assert_eq!([state(true, true).await, state(false, false).await], [RunState::Complete, RunState::Running]);
    assert!(tokio::time::timeout(std::time::Duration::from_millis(300), state(true, false)).await.is_err());
}

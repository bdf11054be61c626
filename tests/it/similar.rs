//! `similar`, on folders and on assignments.

use crate::harness::*;
use crate::programs::lacks;
use crate::visitor::Visitor;

/// A right program that goes its own way.
const DISTINCTIVE: &str = r#"
def shrink(gap):
    while gap > 3:
        gap -= 2 * max(1, gap // 4)
    return gap

def play(down, across, mover):
    if down + across == 1:
        return mover
    if down > across:
        return play(down - 1, across, 1 - mover)
    return play(down, across - 1, 1 - mover)

numbers = list(map(int, input().split()))
gaps = [shrink(abs(numbers[axis] - numbers[axis + 2])) for axis in (2, 3)]
print(("ROSE", "SCARLET")[play(gaps[0], gaps[1], 0)])
"#;

fn disguised(program: &str) -> String {
    let names = [
        ("shrink", "f"),
        ("gaps", "ds"),
        ("gap", "d"),
        ("play", "game"),
        ("down", "y"),
        ("across", "x"),
        ("mover", "who"),
    ];
    let renamed =
        names.iter().fold(program.replace("numbers", "v"), |text, (old, new)| text.replace(old, new));
    format!(
        "# <b>my</b> answer\n{}",
        renamed.replace("    ", "\t").replace(", ", ",").replace(" - ", "-").replace('"', "'")
    )
}

/// The folder `class` holds thirty honest programs, which a model wrote.
fn honest_class() -> Desk {
    class_from(include_str!("../vectors/honest_snap.txt"))
}

fn class_from(programs: &str) -> Desk {
    let desk = Desk::new();
    for program in programs.split("\n--- ").skip(1) {
        let (name, text) = program.split_once('\n').unwrap();
        desk.write(&format!("class/{name}"), text);
    }
    desk
}

fn flagged(lines: &[serde_json::Value]) -> Vec<String> {
    let pairs = fields(lines, "pair", "flagged first second");
    pairs.iter().filter_map(|pair| pair.strip_prefix("true ").map(String::from)).collect()
}

#[test]
fn none_of_thirty_honest_programs_is_flagged_and_a_disguised_distinctive_one_is() {
    let desk = honest_class();
    let all = desk.json("similar class --limit 0");
    assert_eq!((all.len(), flagged(&all)), (30 * 29 / 2, vec![]));
    desk.write("class/s131.py", DISTINCTIVE).write("class/s132.py", disguised(DISTINCTIVE));
    let ranked = desk.json("similar class");
    assert_eq!((flagged(&ranked), &ranked[0]["first"]), (vec!["s131 s132".into()], &"s131".into()));
    let shown =
        desk.run("similar class --limit 2").status(0).prints("Of 32 programs, 1 pair is worth a look.");
    assert_eq!(shown.says("too short to tell").stdout.lines().count(), 5);
    assert!(!desk.path("data").exists());
}

#[test]
fn students_who_took_the_first_method_that_comes_to_mind_are_not_flagged() {
    let desk = class_from(include_str!("../vectors/honest_race.txt"));
    let shown = desk.run("similar class --limit 3").status(0).prints("no pair is worth a look");
    assert_eq!(
        shown.stdout.matches("the shared code is common in the class, or too short to tell").count(),
        3
    );
}

#[test]
fn huge_programs_make_a_small_page_and_crowd_out_no_other_pair() {
    let desk = Desk::new();
    for student in 0..6 {
        desk.write(&format!("class/s10{student}.cpp"), format!("int main(){{{}", "a<b<(c{[".repeat(20_000)));
    }
    desk.write("class/s131.py", DISTINCTIVE).write("class/s132.py", disguised(DISTINCTIVE));
    desk.run("similar class --out page.html")
        .status(0)
        .says("s100: the program is longer than the limit of 128 KiB");
    let page = std::fs::read_to_string(desk.path("page.html")).unwrap();
    assert!(page.len() < 100_000, "{} bytes", page.len());
    assert!(page.contains("def shrink") && page.contains("not shown side by side"));
}

#[test]
fn who_was_first_comes_from_students_own_submissions_and_never_from_a_teachers_uploads() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    desk.write("cases/1.in", ROSE_CASE).write("roster.csv", "id\ns101\ns102\n");
    desk.write("s101.py", DISTINCTIVE).write("s102.py", disguised(DISTINCTIVE));
    desk.run("upload cases --suite week1").status(0);
    desk.run("class create 10A --roster roster.csv").status(0);
    for name in ["uploaded", "submitted"] {
        desk.run(&format!("assignment create {name} --class 10A --suite week1")).status(0);
    }
    let students = ["s102", "s101"].map(|student| (student, desk.token(&format!("--student {student}"))));
    let daemon = desk.serve();
    for (student, token) in &students {
        desk.run(&format!("grade {student}.py --assignment uploaded --student {student}")).status(0);
        let mut submit =
            daemon.command(&desk, &format!("grade {student}.py --assignment submitted --student {student}"));
        Ran::of(submit.env("SNAPJUDGE_TOKEN", token)).status(0);
    }
    let teacher = Visitor::signed_in(&daemon, &daemon.token);
    teacher.get("/similar?assignment=uploaded").shows("Who submitted first is not known");
    teacher.get("/similar?assignment=submitted").shows("s102 submitted this first");
}

#[test]
fn students_who_used_the_method_of_the_problems_solution_are_not_flagged() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    desk.write("class/s101.py", DISTINCTIVE).write("class/s102.py", disguised(DISTINCTIVE));
    for (problem, solution, expected) in [("same", DISTINCTIVE, 0), ("other", "print('ROSE')", 1)] {
        desk.write(&format!("{problem}/1.in"), ROSE_CASE).write(&format!("{problem}/solution.py"), solution);
        desk.run(&format!("problem add {problem} --solution {problem}/solution.py")).status(0);
        desk.run(&format!("grade class --suite {problem}")).status(0);
        assert_eq!(flagged(&desk.json(&format!("similar --suite {problem}"))).len(), expected, "{problem}");
    }
}

#[test]
fn those_programs_are_all_right() {
    if lacks("c cpp python java javascript pascal rust") {
        return;
    }
    let desk = honest_class();
    desk.write("class/s131.py", DISTINCTIVE).write("class/s132.py", disguised(DISTINCTIVE));
    desk.write("cases/1.in", ROSE_CASE).write("cases/2.in", SCARLET_CASE).write("cases/3.in", "9 9 7 2 1 5");
    desk.write("cases/4.in", "1000000000 1000000000 1000000000 999999999 1 1000000000");
    assert_eq!(fields(&desk.json("grade class --suite cases"), "run", "verdict"), ["accepted"; 32]);
}

#[test]
fn a_file_that_cannot_be_parsed_or_read_is_named_and_stops_nothing() {
    let desk = Desk::new();
    desk.write("class/s101.py", DISTINCTIVE)
        .write("class/s102/main.py", DISTINCTIVE.replace("return gap", "return gap)("));
    desk.write("class/s103.c", b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0").write("class/s104.pdf", "%PDF-1.7");
    desk.write("class/s105/one.c", "int main() { puts(\"a\"); }")
        .write("class/s105/two.c", "int main() { puts(\"b\"); }");
    let ran = desk
        .run("similar class --json --limit 0")
        .status(0)
        .says("s102: main.py cannot be parsed from line 2");
    let ran = ran.says("s103.c is").says("there is no program to compare from s103 and s104");
    assert_eq!((flagged(&ran.json()), ran.json().len()), (vec!["s101 s102".into()], 3));
    desk.run("similar class/s101.py").refuses("is one student's work");
    desk.run("similar class --starter absent.py").refuses("absent.py");
    assert_eq!(flagged(&desk.json("similar class --starter class/s101.py")), [""; 0]);
}

#[test]
fn an_assignment_shows_who_was_first_and_the_wrong_answers_that_they_share_to_a_teacher_alone() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    let wrong = DISTINCTIVE.replace("gaps[1], 0", "gaps[1], 1");
    desk.write("cases/1.in", ROSE_CASE)
        .write("now.csv", "id\ns101\ns102\ns103\n")
        .write("then.csv", "id\ns001\ns002\n");
    desk.write("a.py", &wrong).write("b.py", disguised(&wrong)).write("c.py", "print('ROSE')");
    for (class, suite) in [("now", "new"), ("then", "old")] {
        desk.run(&format!("upload cases --suite {suite}")).status(0);
        desk.run(&format!("class create {class} --roster {class}.csv")).status(0);
        desk.run(&format!("assignment create {class}/hw --class {class} --suite {suite}")).status(0);
    }
    for (file, student, class, day) in [
        ("a", 101, "now", 3),
        ("b", 102, "now", 2),
        ("c", 103, "now", 1),
        ("c", 1, "then", 1),
        ("c", 2, "then", 1),
    ] {
        let line = format!(
            "grade {file}.py --assignment {class}/hw --student s{student:03} --handed-in 2026-03-0{day}T09:00"
        );
        desk.run(&line).status(0);
    }
    desk.run("class archive then").status(0);
    let marks = desk.json("gradebook --assignment now/hw");
    let daemon = desk.serve();

    assert_eq!(flagged(&desk.json("similar --assignment now/hw --out similar.html")), ["s101 s102"]);
    let page = std::fs::read_to_string(desk.path("similar.html")).unwrap();
    for words in [
        "s102 submitted this first",
        "the same wrong answer on 1 test",
        "<mark class=\"rare\">",
        "&lt;b&gt;my",
    ] {
        assert!(page.contains(words), "{words}");
    }
    assert!(!page.to_lowercase().contains("copie"));
    let across = desk.json("similar --assignment now/hw --all-classes --limit 0");
    assert_eq!(across.len(), 3 + 3 * 2);
    assert_eq!(
        fields(&across, "pair", "first second assignments/1 identical too_short")[1],
        "s103 s001 then/hw true true"
    );

    let teacher = Visitor::signed_in(&daemon, &daemon.token);
    teacher
        .get("/similar?assignment=now/hw")
        .is(200)
        .shows("1 pair is worth a look")
        .shows("submitted this first");
    teacher
        .upload("/similar?assignment=now/hw", &[("starter", &wrong)], &[])
        .is(200)
        .shows("No pair is worth a look");
    teacher
        .upload("/similar?assignment=now/hw", &[("download", "on")], &[])
        .is(200)
        .shows("Similar programs: now/hw");
    assert_eq!(desk.json("gradebook --assignment now/hw"), marks);
}

//! What the next version of a problem or a suite keeps.

use super::{SOLUTION, graded, pair};
use crate::harness::*;
use crate::programs::lacks;
use crate::visitor::Visitor;

const SETTINGS: &str =
    "version time_limit_ms memory_limit_mib output_limit_mib lenient python check solution";

/// Adds a problem, and gives these fields of its newest version.
#[track_caller]
fn added(desk: &Desk, line: &str, names: &str) -> String {
    fields(&desk.json(&format!("problem add {line}")), "problem", names).concat()
}

/// Each group of a suite's newest version, with its points and its number of cases.
fn groups(desk: &Desk, suite: &str) -> Vec<String> {
    desk.sql(&format!(
        "SELECT name || ' ' || coalesce(points, '-') || ' ' || cases FROM suite_groups WHERE suite = '{suite}'
         AND suite_version = (SELECT max(version) FROM suites WHERE name = '{suite}') ORDER BY position"
    ))
}

/// Makes the database look as if it had just been upgraded from a release that recorded no provenance.
fn forget_provenance(desk: &Desk) {
    desk.sql("UPDATE suites SET provenance = NULL, added_tests = 0");
    desk.sql("UPDATE runs SET source = 'audit --fix' WHERE source LIKE '%audit%'");
    let migration = include_str!("../../../migrations/0012_overrides_roles_and_settings.sql");
    desk.sql(migration[migration.find("UPDATE suites").unwrap()..].split(';').next().unwrap());
}

#[test]
fn a_corrected_problem_keeps_its_settings_until_they_are_changed_or_reset() {
    if lacks("c") {
        return;
    }
    for is_from_a_release in [false, true] {
        let desk = pair();
        let flags =
            "--points 10 --time-limit 3 --memory-limit 64 --output-limit 2 --lenient --python cpython";
        desk.run(&format!("problem add pair {flags} --check exact --solution right.c")).status(0);
        if is_from_a_release {
            forget_provenance(&desk);
        }
        assert_eq!(added(&desk, "pair", "version unchanged"), "1 true");
        if is_from_a_release {
            forget_provenance(&desk);
        }

        // The new test has no answer, so the kept solution must make one.
        desk.write("pair/c.in", "9 9\n");
        let ran = desk.run("problem add pair --json").status(0);
        let ran =
            ran.says("kept from version 1: points 10, time limit 3 s, memory limit 64 MiB").says("--reset");
        assert!(!ran.stderr.contains("no points are stated"), "{}", ran.stderr);
        assert_eq!(fields(&ran.json(), "problem", SETTINGS), ["2 3000 64 2 true cpython exact right.c"]);
        assert_eq!(graded(&desk, "right.c", "pair"), "accepted 10");

        let changed = added(&desk, "pair --time-limit 2 --reset lenient,check", SETTINGS);
        assert_eq!(changed, "3 2000 64 2 - cpython lines right.c");
        assert_eq!(added(&desk, "pair", SETTINGS), changed);
        desk.write("pair/c.ans", "18 0\n");
        assert_eq!(added(&desk, "pair --reset all", SETTINGS), "4 1000 256 16 - - lines -");
        assert_eq!(groups(&desk, "pair"), [" - 3", "sample - 1"]);
        desk.run("problem add pair --reset colour").status(2).says("expected points, time-limit");
    }
}

#[test]
fn a_setting_that_the_files_change_follows_the_files() {
    let desk = Desk::new();
    let limits = |memory: u32| format!("limits: {{memory: {memory}}}\n");
    desk.write("p/data/secret/1.in", "1\n")
        .write("p/data/secret/1.ans", "1\n")
        .write("p/problem.yaml", limits(512));
    assert_eq!(added(&desk, "p --memory-limit 64", "version memory_limit_mib"), "1 64");
    desk.write("p/data/secret/1.ans", "2\n");
    assert_eq!(added(&desk, "p", "version memory_limit_mib"), "2 64");
    desk.write("p/problem.yaml", limits(128));
    desk.run("problem add p")
        .says("the files now state memory limit 128 MiB, which replaces your memory limit 64 MiB");
    assert_eq!(added(&desk, "p", "version memory_limit_mib"), "3 128");

    // Nothing says whether a flag or the files gave this version its limit, so the limit stays.
    forget_provenance(&desk);
    desk.write("p/problem.yaml", limits(256));
    for _ in 0..2 {
        desk.run("problem add p").says("memory limit 128 MiB (the files state 256 MiB)");
    }
    assert_eq!(added(&desk, "p --reset memory-limit", "version memory_limit_mib"), "4 256");

    // The format's own way of comparing was not a teacher's choice, so a tolerance in the files replaces it.
    forget_provenance(&desk);
    desk.write("p/problem.yaml", limits(256) + "validator_flags: float_tolerance 0.1\n");
    assert_eq!(added(&desk, "p", "version check"), "5 float_tolerance 0.1");
}

#[test]
fn a_measured_time_limit_is_measured_again_and_falls_only_with_another_solution() {
    if lacks("c") {
        return;
    }
    let desk = pair();
    let spin = "if (a == 9) while (clock() < CLOCKS_PER_SEC / 4); printf";
    desk.write("pair/solution.c", format!("#include <time.h>\n{}", SOLUTION.replace("printf", spin)));
    assert_eq!(added(&desk, "pair --solution pair/solution.c", "version time_limit_ms"), "1 1000");
    desk.write("pair/c.in", "9 9\n");
    let ran = desk.run("problem add pair --json").status(0);
    assert!(!ran.stderr.contains("ignoring"), "{}", ran.stderr);
    assert_eq!(fields(&ran.json(), "problem", "version time_limit_ms"), ["2 2000"]);
    desk.write("pair/c.in", "8 8\n");
    assert_eq!(added(&desk, "pair", "version time_limit_ms"), "3 2000");
    // The solution is one of the folder's files, so editing it there is enough.
    desk.write("pair/solution.c", SOLUTION);
    assert_eq!(added(&desk, "pair", "version time_limit_ms"), "4 1000");
}

#[test]
fn tests_that_an_audit_added_are_answered_again_or_dropped_with_a_note() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    desk.write("p/problem.yaml", "name: Double\n");
    desk.write("p/data/secret/1.in", "2\n").write("p/data/secret/1.ans", "4\n");
    desk.write("p/submissions/accepted/right.py", "print(2 * int(input()))");
    desk.write("p/submissions/wrong_answer/square.py", "print(int(input()) ** 2)")
        .write("generator.py", "print(7)");
    desk.run("problem add p --time-limit 10 --points 5 --generator generator.py").status(0);
    assert_eq!(fields(&desk.json("audit p --fix"), "audit", "suite_version added holes"), ["2 1 0"]);
    assert_eq!(added(&desk, "p", "version unchanged"), "2 true");

    forget_provenance(&desk);
    desk.write("p/data/secret/1.ans", "6\n")
        .write("p/submissions/accepted/right.py", "print(3 * int(input()))");
    desk.run("problem add p")
        .status(0)
        .says("kept 1 test that an audit added")
        .says("generator generator.py");
    assert_eq!(graded(&desk, "p/submissions/accepted/right.py", "p"), "accepted 5");
    let answers = "SELECT answer FROM cases JOIN suites USING (run) WHERE version = 3 ORDER BY sequence";
    assert_eq!(desk.sql(answers), ["6", "21"]);

    desk.write("p/input_validators/small.py", "exit(42 if int(input()) < 5 else 43)");
    desk.run("problem add p --reset generator")
        .status(0)
        .says("dropped the test")
        .says("small.py rejects the input");
    assert_eq!(added(&desk, "p", "version cases generator"), "4 1 -");
}

#[test]
fn a_suite_that_is_uploaded_again_keeps_its_points_limits_and_added_tests() {
    let desk = Desk::new();
    desk.write("w/a/1.in", ROSE_CASE).write("w/b/1.in", SCARLET_CASE);
    desk.write("w/snapjudge.json", r#"{"settings": {"time_limit_ms": 500}}"#);
    let newest = |names: &str| {
        let suites = fields(&desk.json("suite list"), "suite", &format!("name {names}"));
        suites.iter().find_map(|suite| suite.strip_prefix("w ")).unwrap().to_owned()
    };
    desk.run("upload w --suite w --points 3,7 --time-limit 2").status(0);
    desk.run("upload w --suite w")
        .status(0)
        .prints("the same as version 1")
        .prints("points 3+7, time limit 2 s");
    desk.run("audit w --fix").status(0);
    let after_the_audit = groups(&desk, "w");
    assert_ne!(after_the_audit, ["a 3.0 1", "b 7.0 1"]);
    desk.run("upload w --suite w").status(0).prints("the same as version 2");

    desk.write("w/a/1.in", "2 4 1 1 2 4\n").run("upload w --suite w").status(0).prints("that an audit added");
    assert_eq!(newest("version time_limit_ms"), "3 2000");
    assert_eq!(groups(&desk, "w"), after_the_audit);
    desk.run("audit w").status(0);

    desk.write("w/c/1.in", ROSE_CASE)
        .run("upload w --suite w")
        .status(1)
        .prints("has points, but none for \"c\"");
    desk.run("upload w --suite w --points 1,2,3 --reset added-tests,time-limit").status(0);
    assert_eq!(newest("version time_limit_ms"), "4 500");
    std::fs::remove_dir_all(desk.path("w/a")).unwrap();
    desk.run("upload w --suite w").status(0);
    assert_eq!(groups(&desk, "w"), ["b 2.0 1", "c 3.0 1"]);
    desk.run("grade w --assignment w --reset all").status(2).says("cannot be used with");
}

#[test]
fn the_pages_keep_and_reset_settings_as_the_command_line_does() {
    let desk = Desk::new();
    let daemon = desk.serve();
    let teacher = Visitor::signed_in(&daemon, &daemon.token);
    for (action, input) in [("problem", "1\n"), ("suite", ROSE_CASE)] {
        let add = |version: usize, more: &[(&str, &str)]| {
            let [input_file, answer_file] = ["in", "ans"].map(|end| format!("files/{version}.{end}"));
            let files = [(&*input_file, input.as_bytes()), (&*answer_file, b"ROSE\n")];
            let form = [&[("do", action), ("name", action), ("replace", action)], more].concat();
            teacher.follow(teacher.upload("/problems", &form, &files)).shows(&format!("Version {version}"))
        };
        add(1, &[("points", "10"), ("time_limit", "9"), ("lenient", "on")]);
        add(2, &[]).shows("ept from version 1").shows("<li>9 s").shows("<li>A crash after").hides("--reset");
        add(3, &[("reset", "lenient")]).shows("<li>9 s").hides("<li>A crash after");
        assert_eq!(groups(&desk, action), [" 10.0 1"]);
    }
}

//! A package is judged as its own judge would judge it, or else it is refused.
#![cfg(target_os = "linux")]

use crate::harness::*;
use crate::own_problems::graded;
use crate::programs::lacks;

fn package(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    files.iter().for_each(|(name, text)| _ = desk.write(&format!("p/{name}"), text));
    desk
}

fn kattis(files: &[(&str, &str)]) -> Desk {
    package(&[&[("data/secret/1.in", "1\n"), ("data/secret/1.ans", "0.333333333\n")], files].concat())
}

fn dmoj(init: &str) -> Desk {
    package(&[
        ("init.yml", init),
        ("1.in", "1 2\n"),
        ("1.out", "3\n"),
        ("more/2.in", "5 6\n"),
        ("more/2.out", "11\n"),
    ])
}

/// It ends as testlib would, in the way that the student's output asks for. In the group `g2` it rejects everything.
const CHECKER: &str = r#"#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
    char how[9] = ""; int n = 0;
    fscanf(fopen(words[2], "r"), "%8s %d", how, &n);
    if (count != 8 || strcmp(words[4], "--testset") || strcmp(words[5], "tests") || strcmp(words[6], "--group")) return 3;
    if (!strcmp(words[7], "g2")) return 1;
    if (!strcmp(how, "pc")) return fprintf(stderr, "partially correct (%d) ", n), n;
    return fprintf(stderr, "points %d", n), 7;
}"#;

fn polygon(judging: &str, checker: &str) -> Desk {
    let xml = format!(
        "<problem><judging {judging}><testset name='tests'><tests><test group='g1' points='50'/><test group='g2' points='7'/></tests>\
         </testset></judging><assets><checker><source path='files/check.c'/></checker></assets></problem>"
    );
    let tests = [("tests/01", "1"), ("tests/01.a", "1"), ("tests/02", "2"), ("tests/02.a", "2")];
    package(&[&tests[..], &[("problem.xml", &xml), ("files/check.c", checker)]].concat())
}

#[test]
fn a_polygon_checker_is_told_the_group_and_its_points_mean_what_the_package_says() {
    if lacks("c python") {
        return;
    }
    let in_percent = "treat-points-from-checker-as-percent='true'";
    for (judging, results) in [
        (
            in_percent,
            [
                ("quitp 50", "accepted 25"),
                ("quitp 0", "wrong_answer 0"),
                ("pc 0", "wrong_answer 0"),
                ("pc 2", "accepted 1"),
            ],
        ),
        (
            "",
            [
                ("quitp 50", "accepted 50"),
                ("quitp 0", "wrong_answer 0"),
                ("pc 0", "wrong_answer 0"),
                ("pc 2", ""),
            ],
        ),
    ] {
        let desk = polygon(judging, CHECKER);
        desk.run("problem add p").status(0);
        for (output, result) in results {
            let lines = desk
                .write("s101.py", format!("print('{output}')"))
                .run("grade s101.py --suite p --json")
                .json();
            let run = lines.iter().find(|line| line["type"] == "run").unwrap();
            let describe = |group: &serde_json::Value| {
                format!("{} {}", group["verdict"].as_str().unwrap(), group["score"])
            };
            let groups = Vec::from_iter(run["groups"].as_array().into_iter().flatten().map(describe));
            assert_eq!(groups.first().map_or("", String::as_str), result, "{judging} {output}");
            assert!(result.is_empty() || groups[1] == "wrong_answer 0", "{groups:?}");
        }
    }
    let partial = format!("{CHECKER}\nvoid half(void) {{ quitf(_pc(50), \"half\"); }}");
    polygon("", &partial).run("problem add p").refuses("part marks with `_pc`");
}

#[test]
fn dmoj_batches_take_their_cases_points_and_links_name_the_files() {
    let batch = |points: [u8; 2]| {
        dmoj(&format!(
            "test_cases:\n- batched:\n  - {{in: 1.in, out: 1.out, points: {}}}\n  - {{in: more/2.in, out: more/2.out, points: {}}}",
            points[0], points[1]
        ))
    };
    batch([30, 20]).run("problem add p").refuses("a batch whose tests have different `points`");
    dmoj("points+: 2 * 3\ntest_cases: [{in: 1.in, out: 1.out}]")
        .run("problem add p")
        .refuses("points+: a value that is computed by Python code");
    dmoj("symlinks: {a.txt: /etc/a}\ntest_cases: [{in: 1.in, out: 1.out}]")
        .run("problem add p")
        .refuses("symlinks: only one link");
    if lacks("python") {
        return;
    }
    let links = dmoj(
        "symlinks: {sum.in: /dev/stdin, sum.out: /dev/stdout}\ntest_cases: [{in: 1.in, out: 1.out, points: 9}]",
    );
    for (desk, program, result) in [
        (batch([30, 30]), "print(sum(map(int, input().split())))", "accepted 30"),
        (
            links,
            "print(sum(map(int, open('sum.in').read().split())), file=open('sum.out', 'w'))",
            "accepted 9",
        ),
    ] {
        desk.write("s101.py", program).run("problem add p").status(0);
        assert_eq!(graded(&desk, "s101.py", "p"), result);
    }
}

#[test]
fn a_cms_score_mode_is_the_policy_unless_the_teacher_chooses_one() {
    let task = "infile: ''\noutfile: ''\nscore_mode: max_subtask\nn_input: 2\nscore_type: GroupMin\nscore_type_parameters: [[40, 1], [60, 1]]";
    let tests = [
        ("input/input0.txt", "0"),
        ("output/output0.txt", "0"),
        ("input/input1.txt", "1"),
        ("output/output1.txt", "1"),
    ];
    let desk = package(&[&tests[..], &[("task.yaml", task)]].concat());
    desk.run("problem add p").status(0).says("best-per-subtask");
    let policy = |line: &str| {
        fields(&desk.json(&format!("assignment create {line} --suite p")), "assignment", "policy").concat()
    };
    assert_eq!([policy("a"), policy("b --policy best")], ["best-per-subtask", "best"]);
    desk.run("assignment create c --suite p --suite snap").refuses("choose one for the assignment");
    if !lacks("python") {
        for answer in 0..2 {
            desk.write("s101.py", format!("print({answer})")).run("grade s101.py --suite p");
        }
        assert_eq!(fields(&desk.json("gradebook --suite p"), "mark", "score"), ["100"]);
    }
    desk.write("p/task.yaml", task.replace("GroupMin", "GroupThreshold"));
    desk.run("problem add p --name q").refuses("`score_type: GroupThreshold` is not supported");
}

#[test]
fn domjudge_and_kattis_settings_are_read_in_their_rarer_forms() {
    let desk = kattis(&[
        (".timelimit", "4.0\r\n"),
        ("data/testdata.yaml", "output_validator_flags: {name: default, flags: float_tolerance 1e-4}"),
    ]);
    desk.run("problem add p").status(0);
    assert_eq!(desk.sql("SELECT (settings ->> 'time_limit_ms') || '' FROM suites"), ["4000"]);
    if !lacks("python") {
        desk.write("s101.py", "print(1 / 3)");
        assert_eq!(graded(&desk, "s101.py", "p"), "accepted 100");
    }
    for (file, text, refusal) in [
        (".timelimit", "four", ".timelimit: expected a time limit in seconds"),
        ("domjudge-problem.ini", "special_compare = 'float'", "`special_compare` names a program"),
        (
            "data/testdata.yaml",
            "output_validator_flags: {default: float_tolerance 1}",
            "output_validator_flags, for the test secret/1",
        ),
    ] {
        kattis(&[(file, text)]).run("problem add p").refuses(refusal);
    }
}

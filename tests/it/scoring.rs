//! The scoring rules of other judges' packages, on the built-in problems' cases.

use crate::harness::*;

/// A package whose cases are named by `cases`, in which `%` stands for `in` or `out`. A case passes the
/// student's sheet unless its name begins with `!`.
fn package(cases: &str, files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    for case in cases.split(' ') {
        let (input, answer) =
            if case.starts_with('!') { (SCARLET_CASE, "SCARLET") } else { (ROSE_CASE, "ROSE") };
        let name = case.trim_start_matches('!');
        let [input_name, answer_name] = match name.split_once('/') {
            Some(("tests", _)) => [name.into(), format!("{name}.a")],
            _ => ["in", "out"].map(|role| name.replace('%', role)),
        };
        desk.write(&format!("p/{input_name}"), input).write(&format!("p/{answer_name}"), answer);
    }
    files.iter().for_each(|(name, text)| _ = desk.write(&format!("p/{name}"), text));
    desk
}

fn score_of(desk: &Desk, suite: &str) -> String {
    let listed = desk.json("suite list");
    let cases = listed.iter().find(|line| line["name"] == suite).unwrap()["cases"].as_u64().unwrap();
    desk.write("s101.txt", "ROSE\n".repeat(cases as usize));
    let graded = desk.run(&format!("grade s101.txt --suite {suite} --json")).json();
    fields(&graded, "run", "score max_score").concat().replace(' ', "/")
}

/// The rules must also come through an export.
#[track_caller]
fn check(cases: &str, files: &[(&str, &str)], score: &str) -> Ran {
    let desk = package(cases, files);
    let uploaded = desk.run("upload p --suite w").status(0);
    assert_eq!(score_of(&desk, "w"), score, "{}", uploaded.stderr);
    desk.run("suite export w out").status(0);
    desk.run("upload out --suite w").status(0).prints("the same as version 1");
    uploaded
}

#[test]
fn a_legacy_kattis_package_is_scored_as_its_default_grader_would() {
    let cases = "data/secret/a/1.% !data/secret/a/2.% data/secret/a/3.% data/secret/b/1.%";
    let secret = |text| [("data/secret/testdata.yaml", text)];
    check(cases, &secret("accept_score: 25\non_reject: continue"), "75/100");
    check(cases, &secret("accept_score: 25"), "25/100");
    let with_flags = |flags| {
        [
            ("data/testdata.yaml", "accept_score: 30\non_reject: continue"),
            ("data/secret/a/testdata.yaml", flags),
        ]
    };
    check(cases, &with_flags("grader_flags: min\nrange: 0 1000"), "30/60");
    check(cases, &with_flags("grader_flags: avg"), "50/60");
    check(cases, &with_flags("grader_flags: max"), "60/60");
    check(cases, &with_flags("range: 0 30"), "30/60").says("which is over `range`");

    let with_sample = "!data/sample/1.% data/secret/1.%";
    check(with_sample, &secret("accept_score: 5"), "0/5").says("samples score nothing");
    check(with_sample, &[("data/testdata.yaml", "accept_score: 5\non_reject: continue")], "5/5");

    let nested = "data/secret/a/x/1.% !data/secret/a/y/1.% data/secret/b/1.%";
    check(nested, &with_flags("grader_flags: sum"), "60/90");
    check(nested, &with_flags("grader_flags: min"), "30/60");
    // The format runs 10 before 2.
    check("data/secret/1.% data/secret/2.% !data/secret/10.%", &secret("accept_score: 1"), "1/3");
}

#[test]
fn a_2025_kattis_package_has_sums_and_requirements() {
    let cases = "data/secret/a/1.% !data/secret/a/2.% data/secret/b/1.%";
    let groups = |a, b| [("data/secret/a/test_group.yaml", a), ("data/secret/b/test_group.yaml", b)];
    check(cases, &groups("max_score: 60\nscore_aggregation: sum", "max_score: 40"), "70/100");
    check(cases, &groups("max_score: 30", "max_score: 70\nrequire_pass: secret/a"), "0/100");
    check(cases, &groups("scoring: {score: 30, aggregation: min}", "scoring: {score: 70}"), "70/100");
    check(cases, &[("problem.yaml", "problem_format_version: 2025-09\ntype: scoring")], "66.67/100");
    check(cases, &[("data/secret/test_group.yaml", "max_score: 10\nscore_aggregation: pass-fail")], "0/10");

    let least = [
        ("data/secret/test_group.yaml", "score_aggregation: min"),
        groups("max_score: 9\nscore_aggregation: sum", "")[0],
    ];
    package(cases, &least)
        .run("upload p --suite w")
        .refuses("a/test_group.yaml: `score_aggregation` below a `min`");

    let refused = |a, b| package(cases, &groups(a, b)).run("upload p --suite w").status(2);
    refused("max_score: 1", "max_score: 2\nrequire_pass: secret/c").says("b/test_group.yaml: require_pass");
    refused("max_score: unbounded", "max_score: 2")
        .says("a/test_group.yaml: max_score: a score with no upper");
    refused("max_score: lots", "max_score: 2").says("expected a number, found \"lots\"");
}

#[test]
fn a_cms_task_takes_its_subtasks_from_task_yaml_before_gen() {
    let cases = "!%put/%put0.txt %put/%put1.txt %put/%put2.txt";
    let plan = ("gen/GEN", "#ST: 30\n#STNAME: a\n1\n#ST: 50\n#STDEP: a\n2\n#ST: 20\n3\n");
    check(cases, &[plan], "20/100");
    for (kind, parameters, score) in [
        ("GroupMin", "[[20, 2], [80, 1]]", "80/100"),
        ("GroupMin", "[[10, '00'], [20, '001|002'], [30, '002'], [40, '002']]", "90/100"),
        ("GroupMul", "[{max_score: 5, testcases: ['001']}]", "5/5"),
        ("Sum", "2.5", "5/7.5"),
    ] {
        let task = format!("n_input: 3\nscore_type: {kind}\nscore_type_parameters: {parameters}");
        check(cases, &[plan, ("task.yaml", &task)], score);
    }
    package(cases, &[("task.yaml", "n_input: 4")])
        .run("upload p")
        .refuses("task.yaml: n_input: the value is 4");
}

#[test]
fn a_dmoj_problem_has_default_points_dependencies_and_gates() {
    let init = |items: &str| {
        let with_files =
            |text: String, n| text.replace(&format!("#{n}"), &format!("in: t.in.{n}, out: t.out.{n}"));
        [1, 2, 3].into_iter().fold(format!("test_cases: [{items}]"), with_files)
    };
    for (items, score) in [
        ("{#1, points: 9}, {#2}", "1/10"),
        ("{#3}, {batched: [{#1}], points: 3}, {batched: [{#2}], points: 6, dependencies: [1]}", "1/10"),
        ("{#2, points: 2}, {#1, points: 0}, {#3, points: 8}", "2/10"),
        ("{batched: [{#2}, {#3}, {#3}, {#3}], points: 10}", "10/10"),
    ] {
        check("!t.%.1 t.%.2 t.%.3", &[("init.yml", &init(items))], score);
    }
    check("1.% 2.1.% !2.2.% 10.%", &[("init.yml", "test_cases: {case_points: [1, 2, 4]}")], "5/7");
}

#[test]
fn a_polygon_package_has_groups_and_must_have_all_its_tests() {
    let xml = "<problem><judging><testset name='tests'><time-limit>500</time-limit><tests><test sample='true' group='0'/>\
               <test group='1' points='10'/><test group='1' points='20'/><test group='2' points='70'/></tests><groups>\
               <group name='1' points-policy='each-test'/><group name='2' points-policy='complete-group'><dependencies>\
               <dependency group='1'/></dependencies></group></groups></testset></judging></problem>";
    check("tests/01 tests/02 !tests/03 tests/04", &[("problem.xml", xml)], "10/100");
    check("!tests/01 tests/02 tests/03 tests/04", &[("problem.xml", xml)], "100/100");
    package("tests/01", &[("problem.xml", xml)])
        .run("upload p")
        .refuses("the file lists 4 tests, but the folder tests has 1");
}

#[test]
fn limits_are_read_and_a_scoring_rule_that_cannot_be_followed_is_refused() {
    let desk = package(
        "data/secret/1.% !data/secret/2.%",
        &[
            ("problem.yaml", "limits: {time_limit: 1.5, memory: 64, memroy: 1}"),
            ("data/testdata.yaml", "accept_score: 5"),
        ],
    );
    desk.run("upload p --suite w").says("`memroy` is not");
    desk.run("statement w").prints("1.5").prints("64 MiB").prints("test by test, up to the first that fails");
    assert_eq!(score_of(&desk, "w"), "5/10");
    desk.run("upload p --suite v --points 10").prints("in place of the scoring rules");
    assert_eq!(score_of(&desk, "v"), "0/10");
    for (rule, named) in [("reject_score: 1", "`reject_score`"), ("grading: custom", "`grading: custom`")] {
        desk.write("p/data/testdata.yaml", format!("accept_score: 5\n{rule}"));
        desk.run("upload p --suite u").refuses(&format!("{named} is not supported"));
        desk.run("upload p --suite t --points 10").status(0).says(&format!("{named} is not followed"));
    }
}

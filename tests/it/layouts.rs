//! Suites and sheets in the forms that teachers already have.
#![cfg(unix)]

use crate::harness::*;
use crate::packing::*;

const CASES: [(&str, &str); 3] =
    [(ROSE_CASE, "ROSE\n"), (SCARLET_CASE, "SCARLET\n"), (CLASH_CASE, "CLASH\n")];

/// The three cases under these names of input and answer.
fn named(names: [[&str; 2]; 3], more: &[(&str, &str)]) -> Files {
    let pairs =
        names.into_iter().zip(CASES).flat_map(|([input, answer], case)| [(input, case.0), (answer, case.1)]);
    files(&pairs.chain(more.iter().copied()).collect::<Vec<_>>())
}

#[test]
fn every_layout_gives_the_same_cases_loose_zipped_and_tarred() {
    let dmoj_cases =
        zipped(&named([["t.1.in", "t.1.out"], ["t.2.in", "t.2.out"], ["t.10.in", "t.10.out"]], &[]));
    let dmoj = "archive: t.zip\ntest_cases:\n- {in: t.1.in, out: t.1.out, points: 30}\n- points: 70\n  batched:\n  - {in: t.2.in, out: t.2.out}\n  - {in: t.10.in, out: t.10.out}\n";
    let kattis = named(
        [
            ["data/secret/a/1.in", "data/secret/a/1.ans"],
            ["data/secret/b/01.in", "data/secret/b/01.ans"],
            ["data/shared/x.in", "data/secret/b/1.ans"],
        ],
        &[
            ("data/secret/b/1.in", "-> ../../shared/x.in"),
            ("data/secret/a/testdata.yaml", "accept_score: 30\r\n"),
            ("data/secret/b/testdata.yaml", "accept_score: 70\ngrader_flags: min"),
            ("submissions/accepted/a.py", ""),
        ],
    );
    let cms = named(
        [
            ["input/input0.txt", "output/output0.txt"],
            ["input/input9.txt", "output/output9.txt"],
            ["input/input10.txt", "output/output10.txt"],
        ],
        &[("gen/GEN", "# a comment\n# ST: 30\n#COPY: x\n\n#ST: 70\n1 2 # why\n3 4\n")],
    );
    let contest = [
        ["a/snapin.txt", "a/snapout.txt"],
        ["b/SNAPIN.TXT", "b/SNAPOUT.TXT"],
        ["c/clashin.txt", "c/clashout.txt"],
    ];
    let table =
        format!("Input;Answer\n{}", CASES.map(|(input, answer)| format!("\"{input}\";{answer}")).concat());
    // A sheet that gets only the first case right scores a third, unless there are points.
    for (title, files, flags, score) in [
        (
            "answers beside them",
            named([["1.in", "1.out"], ["2.IN", "2.OUT"], ["10.in", "10.out"]], &[]),
            "",
            "33.33",
        ),
        ("answers beside them", named(contest, &[]), "", "33.33"),
        ("Kattis", kattis, "", "30"),
        ("CMS", cms, "", "30"),
        (
            "Polygon",
            named(
                [["tests/01", "tests/01.a"], ["tests/02", "tests/02.a"], ["tests/10", "tests/10.a"]],
                &[("problem.xml", "")],
            ),
            "",
            "33.33",
        ),
        ("DMOJ", vec![("init.yml".into(), dmoj.into()), ("t.zip".into(), dmoj_cases)], "", "30"),
        (
            "flat groups",
            named(
                [["sub1_00.in", "sub1_00.out"], ["sub2_00.in", "sub2_00.out"], ["sub2_01.in", "sub2_01.out"]],
                &[],
            ),
            "--points 30,70",
            "30",
        ),
        ("lists of cases", self::files(&[("cases.csv", table)]), "", "33.33"),
    ] {
        let desk = Desk::new();
        let wrapped: Files =
            files.iter().map(|(name, content)| (format!("wrap/{name}"), content.clone())).collect();
        let mut from_a_mac: Files =
            wrapped.iter().map(|(name, content)| (name.replace('/', "\\"), content.clone())).collect();
        from_a_mac.extend(self::files(&[
            ("__MACOSX/wrap/._1.in", "x"),
            ("wrap/.DS_Store", "x"),
            ("Thumbs.db", "x"),
        ]));
        lay_out(&desk, "loose", &files);
        desk.write("a.ZIP", zipped(&from_a_mac))
            .write("a.tar.gz", tarred(&wrapped))
            .write("s1.txt", "ROSE DRAW SAFE");
        for path in ["loose", "a.ZIP", "a.tar.gz"] {
            let lines =
                desk.run(&format!("upload {path} --suite w --json {flags}")).status(0).says(title).json();
            assert_eq!(
                fields(&lines, "case", "answer verdict"),
                ["ROSE accepted", "SCARLET accepted", "CLASH accepted"],
                "{title} {path}"
            );
            assert_eq!(fields(&lines, "run", "suite_version"), ["1"], "{title} {path}");
        }
        assert_eq!(
            fields(&desk.json(&format!("grade s1.txt --suite a.tar.gz {flags}")), "run", "suite score"),
            [format!("a {score}")],
            "{title}"
        );
    }
}

#[test]
fn an_ambiguous_or_unsafe_suite_is_refused_by_name() {
    let desk = Desk::new();
    let check = |files: Files, flags: &str, cause: &str| {
        desk.write("a.zip", zipped(&files)).run(&format!("upload a.zip {flags}")).refuses(cause)
    };
    check(
        files(&[("tests/01", "0"), ("input/input0.txt", "0")]),
        "",
        "a CMS or task-maker task in its top folder and a Polygon package",
    );
    check(
        files(&[("a/tests/01", "0"), ("b/tests/01", "0")]),
        "",
        "a Polygon package in a and a Polygon package in b",
    );
    check(files(&[("1.in", "0"), ("a/../../2.in", "0")]), "", "the entry \"a/../../2.in\" climbs out");
    check(files(&[("1.in", "-> ../s.in")]), "", "a.zip/1.in: it is a link that points outside");
    check(files(&[("init.yml", "test_cases: [{in: x}]")]), "", "names \"x\", which is missing");
    desk.write("s.in", "0")
        .write("cut.tar.gz", &tarred(&files(&[("1.in", "0")]))[..60])
        .run("upload cut.tar.gz")
        .refuses("cut.tar.gz");
    lay_out(&desk, "w", &files(&[("1.in", "-> ../s.in")]));
    desk.run("upload w").refuses("w/1.in: it is a link that points outside w");
}

#[test]
fn archives_are_held_to_their_limits() {
    let desk = Desk::new();
    let two = files(&[("1.in", format!("{:1000}", 0)), ("2.in", format!("{:1000}", 0))]);
    desk.write("a.zip", zipped(&two)).write("a.tgz", tarred(&two));
    for (name, limit, enough) in [
        ("a.zip", "entries", 2),
        ("a.tgz", "entries", 2),
        ("a.zip", "unpacked-bytes", 2000),
        ("a.tgz", "unpacked-bytes", 2000),
    ] {
        desk.run(&format!("upload {name} --max {limit}={enough}")).status(0);
        desk.run(&format!("upload {name} --max {limit}={}", enough - 1))
            .refuses(&format!("over the limit {limit}={}", enough - 1));
    }
    let inner = files(&[("in.zip", zipped(&files(&[("a.txt", "SAFE SAFE")])))]);
    desk.write("class.zip", zipped(&files(&[("s1.zip", zipped(&inner))])));
    desk.run("grade class.zip --suite a.zip").status(0).prints("100/100");
    desk.run("grade class.zip --suite a.zip --max nesting=2").status(1).says("over the limit nesting=2");
}

#[test]
fn cases_read_the_same_however_a_table_or_an_array_was_saved() {
    let desk = Desk::new();
    let array = "\u{FEFF}\r\n[\r\n {\"name\": \"é,]\\\"\"\r\n, \"input\": \"2 3 1 1 2 3\", \"answer\": \"ROSE\"},\r\n{\"name\": \"b\", \"input\": \"5 1 2 1 4 1\"}]\r\n";
    assert_eq!(
        fields(&desk.write("a.json", array).json("upload a.json"), "case", "name verdict"),
        ["é,]\" accepted", "b solved"]
    );
    desk.write("a.json", &array[..array.len() - 3]).run("upload a.json").status(2).says("no closing bracket");
    for table in [
        "NAME|Input|answer\né|\"2 3 1 1 2 3\"|rose\nb|5 1 2 1 4 1|\n",
        "Expected|Scarlet row|Scarlet col|Rose row|Rose col|C|R|Case\nrose|2|3|1|1|3|2|é\n|4|1|2|1|1|5|b\n",
    ] {
        for (extension, bytes) in saved_every_way(table) {
            let lines = desk.write(&format!("t.{extension}"), bytes).json(&format!("upload t.{extension}"));
            assert_eq!(
                fields(&lines, "case", "name answer verdict"),
                ["é ROSE accepted", "b SCARLET solved"],
                "{extension} {table}"
            );
        }
    }
    assert_eq!(
        fields(
            &desk
                .write("bare.csv", "2,3,1,1,2,3,ROSE\n5,1,2,1,4,1,ROSE")
                .run("upload bare.csv --json")
                .json(),
            "case",
            "verdict"
        ),
        ["accepted", "wrong_answer"]
    );
    assert_eq!(
        fields(
            &desk.write("one.csv", "2,,,,,\n0,0,0,1,1,1\n0,0,0,2,2,2").json("upload one.csv"),
            "case",
            "answer"
        ),
        ["CLASH"]
    );
}

#[test]
fn a_number_that_a_spreadsheet_has_spoiled_is_refused_with_the_cause() {
    let desk = Desk::new();
    let header = "r|c|r1|c1|r2|c2\n";
    desk.write("t.csv", format!("{header}1E+09|3|1|1|2|3\n02-Mar|3|1|1|2|3\n").replace('|', ","));
    desk.write("t.xlsx", workbook(&format!("{header}9223372036854775807|3|1|1|2|3\n@46083|3|1|1|2|3\n")));
    for name in ["t.csv", "t.xlsx"] {
        let ran = desk.run(&format!("upload {name}")).status(1);
        ran.prints(&format!("{name}:2: the spreadsheet has rounded"))
            .prints(&format!("{name}:3: the spreadsheet has turned"));
    }
}

#[test]
fn sheets_and_rosters_read_the_same_however_they_were_saved() {
    let desk = Desk::new();
    lay_out(&desk, "w", &named([["01.in", "01.out"], ["02.in", "02.out"], ["10.in", "10.out"]], &[]));
    desk.run("upload w --suite set").status(0);
    for table in [
        "Student|Name|10|2|1\ns1|One|clash||Rose\ns2|Two|SAFE|DRAW|ROSE\n",
        "ID|Q1|Q2|Q3\ns1|ROSE||CLASH\ns2|ROSE|DRAW|SAFE\n",
        "Case|s1|s2\n10|CLASH|SAFE\n01|ROSE|ROSE\n02||DRAW\n",
        "student|case|answer\ns1|10|CLASH\ns2|01|ROSE\ns1|01|ROSE\n",
    ] {
        for (extension, bytes) in saved_every_way(table) {
            let lines = desk
                .write(&format!("t.{extension}"), bytes)
                .json(&format!("grade t.{extension} --suite set"));
            assert_eq!(
                fields(&lines, "run", "student score"),
                ["s1 66.67", "s2 33.33"],
                "{extension} {table}"
            );
        }
    }
    desk.write("s3.csv", "case,answer\n01,ROSE\n")
        .run("grade s3.csv --suite set")
        .status(0)
        .prints("s3 on set v1")
        .prints("33.33/100");
    desk.write("t.csv", "id,01,02,11\ns1,ROSE,ROSE,SAFE")
        .run("grade t.csv --suite set")
        .status(1)
        .says("no test named \"11\"");
    for (extension, bytes) in saved_every_way("ID|First name|Surname\ns9|Zéro|Neuf\n") {
        let lines = desk
            .write(&format!("r.{extension}"), bytes)
            .run(&format!("gradebook --suite set --roster r.{extension} --student s9 --json"))
            .json();
        assert_eq!(fields(&lines, "mark", "name status"), ["Zéro Neuf missing"], "{extension}");
    }
}

#[test]
fn no_student_or_case_is_dropped_or_made_up() {
    let desk = Desk::new();
    desk.write("w/q-1.in", ROSE_CASE).write("w/q-2.in", SCARLET_CASE).run("upload w --suite set").status(0);
    let scores = |path: &str| {
        fields(&desk.run(&format!("grade {path} --suite set --json")).json(), "run", "student score")
            .join(", ")
    };
    for (table, expected) in [
        ("Test,Week 3\nStudent,q-1,q-2\ns1,ROSE,SCARLET", "s1 100"),
        ("id,name,q-1,q-2,comment\ns1,Rose,ROSE,ROSE,draw", "s1 50"),
        ("case,s1,s2,s3\nq-1,ROSE,R,\nq-2,SCARLET,S,", "s1 100, s2 0, s3 0"),
        ("student,A,B\ns1,ROSE,", "s1 50"),
        ("```csv\nstudent,A,B\ns1,ROSE,\n```", "s1 50"),
        ("student,case,answer\ns1,q-1,ROSE\n,q-2,SCARLET", ""),
    ] {
        desk.write("t.csv", table);
        assert_eq!(scores("t.csv"), expected, "{table}");
    }
    desk.write("one.zip", zipped(&files(&[("s5/q-1.out", "ROSE"), ("s5/q-2.out", "SCARLET")])));
    lay_out(&desk, "canvas", &files(&[("p_6_1_q-1.out", "ROSE"), ("p_6_2_q-2.out", "SCARLET")]));
    lay_out(
        &desk,
        "own",
        &files(&[("10A-01/a.txt", "ROSE ROSE"), ("10A-01/README.md", "x"), ("todo.txt", "mark these")]),
    );
    assert_eq!(["one.zip", "canvas", "own"].map(scores), ["s5 100", "6 100", "10A-01 50"]);
    desk.write("c.csv", "x2,3,1,1,2,3,ROSE\n2,3,1,1,2,3,ROSE")
        .run("upload c.csv")
        .status(1)
        .prints("1 of 2 cases passed");
}

#[test]
fn a_file_that_would_cost_far_more_than_its_size_is_refused_by_a_stated_limit() {
    let desk = Desk::new();
    desk.write("wide.csv", format!("input,answer\n0,SAFE{}\n", ",".repeat(16_382)));
    desk.run("upload wide.csv").refuses("wide.csv:2: the number of columns is over the limit columns=10000");
    desk.run("upload wide.csv --max columns=16384").status(0);
    for (extension, bytes) in saved_every_way("input|answer\n0|SAFE\n0|SAFE\n") {
        desk.write(&format!("t.{extension}"), bytes);
        desk.run(&format!("upload t.{extension} --max cells=5")).refuses("over the limit cells=5");
    }
    for nested in ["[", "{a: ", "[\"]\",", "[ # ]\n"] {
        desk.write("deep/init.yml", format!("test_cases: {}", nested.repeat(20_000)));
        desk.run("upload deep").refuses("its nesting is over the limit of 64");
    }
    desk.write("r.csv", format!("id,name\ns1,{}\ns2,{}\n", "n".repeat(512), "n".repeat(513)));
    desk.run("token create --roster r.csv").refuses("r.csv:3: a name is over the limit name-bytes=512");
}

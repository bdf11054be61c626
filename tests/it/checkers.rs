//! Each kind of checker that a package may have, and what becomes of one that misbehaves.
#![cfg(target_os = "linux")]

use crate::harness::*;
use crate::own_problems::graded;
use crate::programs::lacks;

fn c(body: &str) -> String {
    let includes: String =
        "fcntl stdio stdlib string unistd".split(' ').map(|name| format!("#include <{name}.h>\n")).collect();
    let helpers = r#"
        static long first(char *path) { long n = -1; fscanf(fopen(path, "r"), "%ld", &n); return n; }
        static void tell(char *folder, char *name, char *text) {
            char path[999]; sprintf(path, "%s%s", folder, name); FILE *file = fopen(path, "w"); fputs(text, file); fclose(file);
        }"#;
    format!("{includes}{helpers}\nint main(int count, char **words) {{ long n = 0; {body} }}\n")
}

/// The package `p`, with a sample whose input is 4, and hidden cases of 6 and 8. No answer is of any use.
fn kattis(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    for (name, input) in [("sample/1", "4\n"), ("secret/1", "6\n"), ("secret/2", "8\n")] {
        desk.write(&format!("p/data/{name}.in"), input).write(&format!("p/data/{name}.ans"), "?\n");
    }
    add(&desk, files);
    desk
}

fn add(desk: &Desk, files: &[(&str, &str)]) {
    files.iter().for_each(|(name, text)| _ = desk.write(&format!("p/{name}"), text));
    desk.run("problem add p --time-limit 0.5").status(0);
}

/// Each is a program's body, with its verdict and score.
#[track_caller]
fn check(desk: &Desk, students: &[(&str, &str)]) {
    for (place, (body, _)) in students.iter().enumerate() {
        desk.write(&format!("class/s{place}.c"), c(body));
    }
    let lines = desk.run("grade class --suite p --json").json();
    let expected: Vec<&str> = students.iter().map(|(_, result)| *result).collect();
    assert_eq!(fields(&lines, "run", "verdict score"), expected, "{:?}", fields(&lines, "run", "message"));
}

#[test]
fn a_kattis_validator_judges_and_its_own_failure_is_never_a_mark() {
    if lacks("c") {
        return;
    }
    let validator = c(r#"
        scanf("%ld", &n);
        if (n == 100) return 0;
        if (n == 101) abort();
        if (n == 102) sleep(60);
        if (n == 104) fputs("found std::bad_alloc, Cannot allocate memory", stderr), exit(43);
        if (n == 103) tell(words[3], "score.txt", "1"), exit(42);
        if (strcmp(words[4], "divisor") || first(words[1]) % n == 0) return 42;
        tell(words[3], "teammessage.txt", "for the student"), tell(words[3], "judgemessage.txt", "FOR TEACHERS");
        return 43;"#);
    let config = "validation: custom\nvalidator_flags: divisor\nlimits: {validation_time: 1}";
    let desk = kattis(&[
        ("problem.yaml", config),
        ("output_validators/v/v.c", &validator),
        ("output_validators/v/v.h", ""),
    ]);
    check(
        &desk,
        &[
            (r#"puts("2");"#, "accepted 100"),
            (r#"puts("3");"#, "wrong_answer 50"),
            (r#"puts("100");"#, "judge_error -"),
            (r#"puts("101");"#, "judge_error -"),
            (r#"puts("102");"#, "judge_error -"),
            (r#"puts("103");"#, "judge_error -"),
            (r#"puts("104");"#, "wrong_answer 0"),
        ],
    );
    desk.write("r.csv", "id\ns1\n").run("assignment create a --suite p --roster r.csv").status(0);
    desk.run("grade class/s1.c --assignment a").status(0);
    let run = &fields(&desk.json("history --student s1"), "run", "run")[0];
    desk.run(&format!("show {run}")).prints("for the student; FOR TEACHERS");
    desk.run("history --student s2 --json")
        .prints("output_validators/v failed: exited with status 0, where it must");

    let token = desk.token("--student s1");
    for line in [format!("show {run} --json"), "try class/s1.c --assignment a --json".into()] {
        let seen = Ran::of(desk.command(&line).env("SNAPJUDGE_TOKEN", &token))
            .status(0)
            .prints("for the student")
            .stdout;
        assert!(!seen.contains("FOR TEACHERS") && !seen.contains("secret/"), "{seen}");
    }
}

#[test]
fn a_validator_may_score_each_case() {
    if lacks("c") {
        return;
    }
    let students = [(r#"puts("0.5");"#, "accepted 1"), (r#"puts("much");"#, "judge_error -")];
    let copies_to = |file: &str| {
        c(&format!(r#"char word[99]; scanf("%9s", word); tell(words[3], "{file}", word); return 42;"#))
    };
    let legacy = [
        ("problem.yaml", "type: scoring\nvalidation: custom score"),
        ("data/testdata.yaml", "on_reject: continue\nrange: 0 10"),
        ("output_validators/v.c", &copies_to("score.txt")),
    ];
    check(&kattis(&legacy), &students);
    let newer = [
        ("problem.yaml", "problem_format_version: 2025-09\ntype: scoring"),
        ("data/secret/test_group.yaml", "max_score: 2\nscore_aggregation: min"),
        ("output_validator/v.c", &copies_to("score_multiplier.txt")),
    ];
    check(&kattis(&newer), &students);

    let desk = kattis(&[newer[0], ("output_validator/v.c", &copies_to("score.txt"))]);
    check(&desk, &[(r#"puts("20");"#, "accepted 40"), (r#"puts("51");"#, "judge_error -")]);
    // A score stays a share of what the package says that the case is worth.
    desk.run("problem add p --points 10").status(0);
    check(&desk, &[(r#"puts("50");"#, "accepted 10"), (r#"puts("25");"#, "accepted 5")]);
    add(&desk, &[("data/secret/test_group.yaml", "score_aggregation: pass-fail")]);
    check(&desk, &[(r#"puts("1");"#, "judge_error -"), (r#"puts("2");"#, "judge_error -")]);
}

#[test]
fn a_cms_checker_gives_shares_and_a_program_may_use_the_tasks_files() {
    if lacks("c") {
        return;
    }
    let desk = Desk::new();
    let checker = c(r#"printf("%f\n", (double)first(words[3]) / first(words[2]));"#);
    let task =
        "n_input: 2\ninfile: in.txt\nscore_type: GroupMin\nscore_type_parameters: [[40, '000'], [60, '00']]";
    desk.write("p/input/input0.txt", "4").write("p/output/output0.txt", "4");
    desk.write("p/input/input1.txt", "8").write("p/output/output1.txt", "8");
    add(&desk, &[("task.yaml", task), ("check/checker.c", &checker)]);
    check(
        &desk,
        &[
            (r#"fprintf(fopen("output.txt", "w"), "%ld", first("in.txt")); puts("0");"#, "accepted 100"),
            (r#"puts("2");"#, "accepted 35"),
            (r#"puts("0");"#, "wrong_answer 0"),
            (r#"puts("5");"#, "judge_error -"),
        ],
    );
}

#[test]
fn a_polygon_checker_and_validator_answer_as_testlib_does() {
    if lacks("c") {
        return;
    }
    let desk = Desk::new();
    let xml = "<problem><assets><checker><source path='files/check.c'/></checker><validators><validator><source path='files/v.c'/>\
               </validator></validators><solutions><solution tag='main'><source path='solutions/a.c'/></solution></solutions></assets></problem>";
    let checker = format!(
        "#include \"lib.h\"\n{}",
        c("n = first(words[2]); return n == 9 ? FAIL : n != first(words[3]);")
    );
    let validator = c("");
    let solution = c(r#"puts("7");"#);
    add(
        &desk,
        &[
            ("problem.xml", xml),
            ("tests/01", "1"),
            ("files/check.c", &checker),
            ("files/lib.h", "#define FAIL 3"),
            ("files/v.c", &validator),
            ("solutions/a.c", &solution),
        ],
    );
    check(
        &desk,
        &[
            (r#"puts("07");"#, "accepted 100"),
            (r#"puts("1");"#, "wrong_answer 0"),
            (r#"puts("9");"#, "judge_error -"),
        ],
    );
}

/// The program is to double each of three numbers. By answering with one of the large ones, it makes the interactor misbehave.
const INTERACTOR: &str = r#"
    for (long round = 0, asked = first(words[1]); round < 3; round++, asked++) {
        printf("%ld\n", asked), fflush(stdout);
        if (scanf("%ld", &n) != 1) { for (int i = 0; i < 50000; i++) puts("gone"); return 43; }
        if (n == 100) abort();
        if (n == 101) sleep(60);
        if (n == 102) return 42;
        if (n == 104) return close(1), scanf("%ld", &n) == 1 ? 42 : 43;
        if (n == 103) usleep(2200000), scanf("%ld", &n);
        if (n != 2 * asked) return 43;
    }
    return 42;"#;

fn interactive() -> Desk {
    let config = "validation: custom interactive\nlimits: {validation_time: 3}";
    let desk = Desk::new();
    desk.write("p/data/sample/1.in", "4\n")
        .write("p/data/sample/1.interaction", "<4\n>8\n")
        .write("p/data/secret/1.in", "6\n");
    add(&desk, &[("problem.yaml", config), ("output_validators/i.c", &c(INTERACTOR))]);
    desk
}

const DOUBLES: &str =
    r#"for (int i = 0; i < 3; i++) scanf("%ld", &n), printf("%ld\n", 2 * n), fflush(stdout);"#;

#[test]
fn a_program_that_ends_early_or_hangs_in_an_interaction_gets_its_own_verdict() {
    if lacks("c") {
        return;
    }
    let desk = interactive();
    check(
        &desk,
        &[
            (DOUBLES, "accepted 100"),
            ("fcntl(0, F_SETFL, O_NONBLOCK);", "wrong_answer 0"),
            ("return 1;", "runtime_error 0"),
            (&format!("{DOUBLES} return 1;"), "runtime_error 0"),
            (&DOUBLES.replace(", fflush(stdout)", ""), "time_limit 0"),
            ("for (volatile long i = 0; i < 1e11; i++);", "time_limit 0"),
            // It crashes only because the interactor has rejected it and gone.
            (r#"puts("1"), fflush(stdout); while (scanf("%ld", &n) == 1); abort();"#, "wrong_answer 0"),
        ],
    );
    desk.run("try class/s0.c --suite p").status(0).prints("< 4\n    > 8\n    < 5\n");
    desk.run("try class/s3.c --suite p").prints("after the right answer, exited with status 1");
    desk.run("try class/s4.c --suite p").prints("does the program flush its output");
    desk.run("statement p").prints("<4\n>8").prints("The problem is interactive");
}

#[test]
fn an_interactor_that_ends_early_or_hangs_never_costs_a_mark() {
    if lacks("c") {
        return;
    }
    let says = |number: u32| format!(r#"puts("{number}"), fflush(stdout);"#);
    check(
        &interactive(),
        &[
            (&format!("{} {DOUBLES}", says(100)), "judge_error -"),
            (&format!("{} {DOUBLES}", says(101)), "judge_error -"),
            (&format!(r#"{} for (int i = 0; i < 50000; i++) puts("more");"#, says(102)), "accepted 100"),
            (&format!("{} {DOUBLES}", says(103)), "accepted 100"),
            (&format!("{} while (getchar() != EOF); {}", says(104), says(1)), "accepted 100"),
        ],
    );
}

/// Every target is a file that the test made, and the forks are counted.
#[test]
fn a_packages_scripts_are_confined_and_out_of_a_students_reach() {
    for sandbox in ["namespaces", "landlock"] {
        if lacks(&format!("c {sandbox}")) {
            continue;
        }
        let desk = Desk::new();
        let private = desk.write("private", "word").path("private").display().to_string();
        let build = format!(
            "#!/bin/sh\nset -e\ncat {private} >stolen || true\ncc -o same same.c\nchmod +x same run\n"
        );
        let run = format!(
            "#!/bin/sh\r\nhere=$(dirname \"$0\")\nread -r word\n[ -s \"$here/stolen\" ] && exit 1\ncat {private} && exit 1\necho >>{private} && exit 1\n\
             [ \"$word\" = 9 ] && {{ for i in $(seq 200); do sleep 5 & done; wait; }}\n\"$here/same\" \"$2\" \"$word\"\n"
        );
        desk.write("p/data/secret/1.in", "").write("p/data/secret/1.ans", "77\n");
        desk.write("p/output_validator/build", build).write("p/output_validator/run", run);
        desk.write("p/output_validator/same.c", c("return first(words[1]) == atol(words[2]) ? 42 : 43;"));
        desk.run(&format!("problem add p --sandbox {sandbox}")).status(0);

        let peeks = r#"puts(open("answer", O_RDONLY) >= 0 || open("../program/same", O_RDONLY) >= 0 || write(0, "x", 1) > 0 ? "77" : "1");"#;
        for (body, result) in [
            (r#"puts("77");"#, "accepted 100"),
            (peeks, "wrong_answer 0"),
            (r#"puts("9");"#, "judge_error -"),
        ] {
            desk.write("s1.c", c(body));
            assert_eq!(graded(&desk, &format!("s1.c --sandbox {sandbox}"), "p"), result, "{sandbox}: {body}");
        }
        desk.run("history --json").prints("went over the limit on threads");
        assert_eq!(std::fs::read_to_string(&private).unwrap(), "word");
    }
}

//! Grading programs with real compilers.
#![cfg(target_os = "linux")]

use serde_json::Value;

use crate::harness::*;

/// Reads a snap case from standard input, and leaves its answer in `word`.
pub const C_SOLVES: &str = r#"long n[6]; for (int i = 0; i < 6; i++) if (scanf("%ld", &n[i]) != 1) return 9;
    const char *word = (n[2] + n[3] + n[4] + n[5]) % 2 ? "ROSE" : "SCARLET";"#;
pub const PYTHON_SOLVES: &str =
    "n = list(map(int, input().split()))\nword = 'ROSE' if sum(n[2:]) % 2 else 'SCARLET'\n";

pub fn c_program(body: &str) -> String {
    let headers = "assert errno fcntl pthread signal stdio stdlib string unistd netinet/in sys/mman sys/resource sys/shm \
                   sys/socket sys/stat sys/un sys/wait";
    let includes: String =
        headers.split_whitespace().map(|header| format!("#include <{header}.h>\n")).collect();
    format!("#define _GNU_SOURCE\n{includes}int main(void) {{\n{C_SOLVES}\n{body}\nreturn 0;\n}}\n")
}

/// True if the test must be skipped, since one of these languages cannot be graded here.
pub fn lacks(languages: &str) -> bool {
    static WORKING: std::sync::LazyLock<Vec<String>> =
        std::sync::LazyLock::new(|| fields(&Desk::new().run("doctor --json").json(), "check", "name ok"));
    languages.split(' ').any(|language| skip_unless(WORKING.contains(&format!("{language} true")), language))
}

/// A desk with the suite `w`: one ROSE case, then one SCARLET case.
pub fn small_suite(flags: &str) -> Desk {
    let desk = Desk::new();
    desk.write("files/1.in", "\u{FEFF}2,3,1,1,2,3\r\n").write("files/2.in", SCARLET_CASE);
    desk.run(&format!("upload files --suite w {flags}")).status(0);
    desk
}

/// Each row is a file, its source, its verdict, and something that the first message must hold.
#[track_caller]
fn check_class(desk: &Desk, class: &[(&str, Vec<u8>, &str, &str)]) -> Vec<Value> {
    for (file, source, ..) in class {
        desk.write(&format!("class/{file}"), source);
    }
    let lines = desk.json("grade class --suite w");
    for (file, _, verdict, words) in class {
        let run = lines.iter().find(|line| line["student"] == file.split('.').next().unwrap()).unwrap();
        let case = lines.iter().find(|line| line["run"] == run["run"]).unwrap();
        let message = case.get("message").or(run.get("message")).and_then(Value::as_str).unwrap_or("");
        assert!(run["verdict"] == *verdict && message.contains(words), "{file}: {run} {case}");
    }
    lines
}

fn c(body: &str) -> Vec<u8> {
    c_program(body).into()
}

fn python(body: &str) -> Vec<u8> {
    format!("{PYTHON_SOLVES}{body}\n").into()
}

fn java(members: &str, body: &str) -> Vec<u8> {
    let solve = r#"var in = new java.util.Scanner(System.in); in.next(); in.next(); long sum = 0;
        while (in.hasNextLong()) sum += in.nextLong(); String word = sum % 2 == 1 ? "ROSE" : "SCARLET";"#;
    format!(
        "class Any {{ {members} public static void main(String[] a) throws Exception {{ {solve} {body} }} }}"
    )
    .into()
}

#[test]
fn the_example_class_gets_the_scores_that_the_manual_shows() {
    if lacks("c cpp python java rust") {
        return;
    }
    let desk = Desk::new();
    let grade = |flags: &str| {
        desk.run_with(&format!("grade --suite snap {flags}"), &[&project_file("examples/class")]).status(0)
    };
    let table = grade("").stdout;
    assert!(
        std::fs::read_to_string(project_file("docs/first-grading.md")).unwrap().contains(&table),
        "{table}"
    );
    let lines = grade("--json").json();
    let expected = [
        "s101 100 accepted",
        "s102 100 accepted",
        "s103 100 accepted",
        "s104 100 accepted",
        "s105 100 accepted",
        "s106 90 wrong_answer",
        "s107 0 wrong_answer",
        "s108 90 time_limit",
        "s109 25 wrong_answer",
        "s110 90 runtime_error",
        "s111 0 compile_error",
    ];
    assert_eq!(fields(&lines, "run", "student score verdict"), expected);
    assert_eq!(
        desk.sql("SELECT count(*) || ' ' || count(DISTINCT submission) FROM runs WHERE student NOT NULL"),
        ["11 11"]
    );
    // The peak starts from the sandbox's starter, which is ten times as large in a debug build.
    assert!(
        lines[0]["cpu_ms"].is_u64() && (100..20_000).contains(&lines[0]["memory_kib"].as_u64().unwrap()),
        "{}",
        lines[0]
    );
    assert_eq!(
        desk.run("show 2 --source").bytes,
        std::fs::read(project_file("examples/class/s101.c")).unwrap()
    );
    assert_eq!(std::fs::read_dir(desk.path("data/scratch")).unwrap().count(), 0);
}

#[test]
fn the_habits_of_real_solutions_earn_full_marks() {
    if lacks("c cpp python java") {
        return;
    }
    let latin1 = |source: Vec<u8>, comment: &[u8]| [comment, b" caf\xE9\r\n", &source].concat();
    let windows = |source: Vec<u8>| {
        format!("\u{FEFF}{}", String::from_utf8(source).unwrap().replace('\n', "\r\n")).into_bytes()
    };
    let deep =
        "int down(int n) { volatile char pad[100]; pad[0] = 0; return n ? down(n - 1) + pad[0] : 0; }\n";
    let class = [
        ("bare.c", c("fputs(word, stdout);")),
        ("padded.c", c(r#"printf("\xEF\xBB\xBF %s%100000s\r\n", word, "");"#)),
        ("unclosed.c", c(r#"puts("debugging"); fputs(word, fopen("snapout.txt", "w"));"#)),
        ("noisy.c", c(r#"for (int i = 0; i < 200000; i++) fprintf(stderr, "%100d", i); puts(word);"#)),
        ("pause.c", c(r#"puts(word); if (system("pause")) {}"#)),
        ("stack.c", [deep.as_bytes(), &c("down(1000000); puts(word);")].concat()),
        ("untouched.c", c("char *volatile room = malloc(1L << 30); room[0] = 1; puts(word);")),
        ("notepad.cpp.txt", windows(c("puts(word);"))),
        ("bom.py", windows(python("print(word)"))),
        ("latin.py", latin1(python("print(word)"), b"#")),
        (
            "declared.py",
            [&b"# coding: cp1251\nassert len('\xC8\xF2\xEE\xE3') == 4\n"[..], &python("print(word)")]
                .concat(),
        ),
        (
            "clean.py",
            "assert open('/dev/stdin', 'rb').read() == open('snapin.txt', 'rb').read()\n\
                      text = open('snapin.txt').read()\n\
                      print({'2 3 1 1 2 3\\n': 'ROSE', '5 1 2 1 4 1\\n': 'SCARLET'}[text]); exit()"
                .into(),
        ),
        (
            "recursion.py",
            python(
                "import resource, sys, threading\nsys.setrecursionlimit(10**9)\n\
                                 resource.setrlimit(resource.RLIMIT_STACK, resource.getrlimit(resource.RLIMIT_STACK))\n\
                                 down = lambda n: down(n - 1) if n else word\n\
                                 threading.stack_size(1 << 26)\n\
                                 threading.Thread(target=lambda: print(down(100000))).start()",
            ),
        ),
        (
            "inner.java",
            latin1(
                java(
                    "static class Box { Runnable r = () -> {}; }",
                    "new Box().r.run(); System.out.print(word);",
                ),
                b"//",
            ),
        ),
        (
            "heap.java",
            windows(java(
                "static int down(int n) { return n == 0 ? 0 : down(n - 1) + 1; }",
                "byte[] room = new byte[150 << 20]; down(200000); System.out.print(word);",
            )),
        ),
    ];
    check_class(&small_suite("--time-limit 5"), &class.map(|(file, source)| (file, source, "accepted", "")));
}

#[test]
fn each_way_to_fail_gets_its_own_verdict_and_cause() {
    if lacks("c cpp python java") {
        return;
    }
    let fill = "for (int i = 0; i < 300; i++) { char *volatile p = malloc(1 << 20); memset(p, 1, 1 << 20); }";
    let endless =
        "int down(int n) { volatile char pad[999]; pad[0] = 0; return n ? down(n - 1) + pad[0] : 0; }\n";
    let class = [
        ("hoard.c", c(&format!("{fill} puts(word);")), "memory_limit", "64 MiB"),
        ("bottomless.c", [endless.as_bytes(), &c("down(1000000); puts(word);")].concat(), "memory_limit", ""),
        ("refused.cpp", c("char *volatile p = new char[1L << 46]; p[0] = 1;"), "memory_limit", ""),
        ("list.py", python("print(len([0] * 40_000_000))"), "memory_limit", ""),
        ("array.java", java("", "System.out.print(new long[40_000_000].length);"), "memory_limit", ""),
        ("assert.c", c("assert(n[0] < 0);"), "runtime_error", "SIGABRT"),
        ("null.c", c("*(volatile int *)(n[0] / 99) = 1;"), "runtime_error", "SIGSEGV"),
        ("status.c", c("puts(word); return 3;"), "runtime_error", "status 3"),
        ("raises.py", python("print(1 // 0)"), "runtime_error", "File \"main.py\", line 3"),
        ("cut.py", python("raise SystemExit('é' * 5000 + '!')"), "runtime_error", "éé!"),
        ("flood.c", c(r#"for (int i = 0; i < 40; i++) printf("%100000s", word);"#), "output_limit", "1 MiB"),
        ("floodfile.py", python("open('snapout.txt', 'w').write(word * 999999)"), "output_limit", ""),
        ("silent.c", c(""), "no_answer", "wrote nothing"),
        ("extra.c", c(r#"printf("%s%100000s", word, "wins");"#), "wrong_answer", "one word, found 2"),
        ("lower.py", python("print(word.title())"), "wrong_answer", "upper case"),
        ("prompt.py", python("print('Enter numbers:', word)"), "wrong_answer", "prompt"),
        ("binary.c", c(r#"printf("\xFF\xFE%s", word);"#), "wrong_answer", "not UTF-8"),
        ("typo.c", c("puts(wrod);"), "compile_error", "wrod"),
        ("poser.c", "#error fatal error: Killed signal terminated\n".into(), "compile_error", "#error"),
        ("indent.py", python("  print(word)"), "compile_error", "IndentationError"),
        (
            "brace.java",
            "public class Named { static void main(String[] a) {".into(),
            "compile_error",
            "Named.java:1",
        ),
        ("quote.java", java("", "System.out.print(\"a);"), "compile_error", "unclosed string"),
        ("comment.c", c("/* puts(word);"), "compile_error", "unterminated comment"),
        ("two.py", python("print word"), "compile_error", "SyntaxError"),
        ("nomain.java", "class A { }".into(), "compile_error", "main"),
        ("device.c", "#include \"/dev/zero\"\n".into(), "compile_error", "/dev/zero"),
        (
            "ownoutput.c",
            "#include \"/proc/self/fd/1\"\n#include \"/dev/stderr\"\n".into(),
            "compile_error",
            "hung",
        ),
        (
            "huge.c",
            "char big[200 << 20] = {1};\nint main(void) { return big[1]; }\n".into(),
            "compile_error",
            "the compiled program is over 64 MiB",
        ),
    ];
    let desk = small_suite("--time-limit 5 --memory-limit 64 --output-limit 1");
    let lines = check_class(&desk, &class);
    assert!(fields(&lines, "run", "score").iter().all(|score| score == "0"));
}

#[test]
fn an_output_file_that_is_not_a_plain_file_is_no_answer_and_harms_no_later_case() {
    if lacks("c") {
        return;
    }
    let desk = small_suite("");
    desk.write("key.txt", "ROSE");
    let link = c(&format!(r#"if (symlink("{}", "snapout.txt")) {{}}"#, desk.path("key.txt").display()));
    let litter = r#"if (access("a", F_OK) == 0) return 1;
        puts(word); for (int i = 0; i < 50; i++) { mkdir("locked", 0); mkdir("a", 0700); if (chdir("a")) return 2; }"#;
    let class = [
        ("link.c", link, "no_answer", ""),
        ("fifo.c", c(r#"mkfifo("snapout.txt", 0600);"#), "no_answer", ""),
        ("folder.c", c(r#"mkdir("snapout.txt", 0700);"#), "no_answer", ""),
        (
            "unreadable.c",
            c(r#"dprintf(open("snapout.txt", O_CREAT | O_WRONLY, 0), "%s", word);"#),
            "accepted",
            "",
        ),
        ("litter.c", c(litter), "accepted", ""),
    ];
    check_class(&desk, &class);
}

#[test]
fn after_three_time_outs_only_cases_that_can_still_score_are_run() {
    if lacks("c") {
        return;
    }
    let desk = Desk::new();
    for name in ["a/0", "a/1", "a/2", "a/3", "a/4", "b/1", "b/2", "c/1", "sample/1"] {
        desk.write(
            &format!("files/{name}.in"),
            if ["a/0", "c/1", "sample/1"].contains(&name) { SCARLET_CASE } else { ROSE_CASE },
        );
    }
    desk.run("upload files --suite w --points 10,20,70 --time-limit 100ms").status(0);
    desk.write("spin.c", c("for (volatile long i = 0; i < 20000000000L && n[0] == 2; i++) {} puts(word);"));
    let lines = desk.json("grade spin.c --suite w");
    let expected = "accepted time_limit time_limit time_limit skipped time_limit skipped accepted accepted";
    assert_eq!(fields(&lines, "case", "verdict").join(" "), expected);
    assert_eq!(fields(&lines, "run", "verdict score"), ["time_limit 70"]);
}

#[test]
fn a_program_that_sleeps_meets_the_wall_clock() {
    if !lacks("c") {
        check_class(
            &small_suite("--time-limit 0.1"),
            &[("nap.c", c("if (n[0] == 2) sleep(60); puts(word);"), "time_limit", "asleep")],
        );
    }
}

#[test]
fn a_suite_may_insist_on_files_or_on_standard_streams() {
    if lacks("python") {
        return;
    }
    let reads_file = "import sys\nsys.stdin = open('snapin.txt')\n";
    let programs = [
        ("both.py", format!("{reads_file}{PYTHON_SOLVES}open('snapout.txt', 'w').write(word)")),
        ("neither.py", format!("{PYTHON_SOLVES}print(word)")),
        ("reads.py", format!("{reads_file}{PYTHON_SOLVES}print(word)")),
    ];
    for (flags, outcomes) in [
        (
            "",
            [
                ("accepted", ""),
                ("accepted", "the statement says snapin.txt"),
                ("accepted", "the statement says"),
            ],
        ),
        (
            "--io files",
            [("accepted", ""), ("runtime_error", "EOF"), ("no_answer", "must be written to snapout.txt")],
        ),
        ("--io stdio", [("runtime_error", "snapin.txt"), ("accepted", ""), ("runtime_error", "snapin.txt")]),
    ] {
        let class = programs
            .iter()
            .zip(outcomes)
            .map(|((file, source), (verdict, words))| (*file, source.clone().into(), verdict, words));
        check_class(&small_suite(flags), &class.collect::<Vec<_>>());
    }
}

#[test]
fn a_missing_compiler_is_a_judge_error_with_no_score_until_a_regrade() {
    if lacks("c") {
        return;
    }
    let desk = small_suite("");
    desk.write("s1.c", c("puts(word);"));
    let ran = Ran::of(desk.command("grade s1.c --suite w --json").env("PATH", desk.path("nowhere")))
        .status(1)
        .says("install");
    assert_eq!(fields(&ran.json(), "run", "verdict score"), ["judge_error -"]);
    desk.run("gradebook --suite w").status(1).prints("s1,,pending,,100");
    Ran::of(desk.command("doctor").env("PATH", desk.path("nowhere")))
        .prints("`sudo apt install gcc libc6-dev`");
    desk.run("regrade --suite w").status(0).prints("s1       pending  100");
}

#[test]
fn a_daemon_follows_a_compiler_that_moves_to_another_folder_on_the_path() {
    if lacks("c") {
        return;
    }
    let desk = small_suite("");
    let gcc =
        Ran::of(std::process::Command::new("sh").args(["-c", "command -v gcc || command -v cc"])).stdout;
    desk.write("old/bin/gcc", format!("#!/bin/sh\nexec {} \"$@\"\n", gcc.trim()))
        .write("s.c", c("puts(word);"));
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(desk.path("old/bin/gcc"), executable).unwrap();
    let path = std::env::join_paths([desk.path("old/bin"), desk.path("new/bin")]).unwrap();
    let _daemon = Daemon::start(desk.command("serve --listen 127.0.0.1:0").env("PATH", path));
    let score =
        |student| fields(&desk.json(&format!("grade s.c --suite w --student {student}")), "run", "score");
    assert_eq!(score("s1"), ["100"]);
    std::fs::rename(desk.path("old"), desk.path("new")).unwrap();
    assert_eq!(score("s2"), ["100"]);
    desk.run("doctor").prints("new/bin/gcc");
}

#[test]
fn a_program_is_compiled_once_however_many_cases_it_runs() {
    if lacks("c") {
        return;
    }
    let desk = Desk::new();
    desk.pipe("upload - --suite w", numbered_cases(1, 30)).status(0);
    // Each compile makes a file, with its own time of writing.
    let show_binary = r#"struct stat s; stat("/proc/self/exe", &s); printf("%ld.%ld", s.st_mtim.tv_sec, s.st_mtim.tv_nsec);"#;
    desk.write("s1.c", c(show_binary));
    let mut given = fields(&desk.json("grade s1.c --suite w"), "case", "given");
    given.dedup();
    assert!(given.len() == 1 && given[0].len() > 10, "{given:?}");
}

/// Spins until it is dropped, or for ten minutes at the most.
pub struct BusyCores(std::sync::Arc<std::sync::atomic::AtomicBool>);

impl BusyCores {
    pub fn start() -> Self {
        let stop = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
        let began = std::time::Instant::now();
        for _ in 0..2 * std::thread::available_parallelism().unwrap().get() {
            let stop = stop.clone();
            std::thread::spawn(move || {
                while !stop.load(std::sync::atomic::Ordering::Relaxed) && began.elapsed().as_secs() < 600 {}
            });
        }
        Self(stop)
    }
}

impl Drop for BusyCores {
    fn drop(&mut self) {
        self.0.store(true, std::sync::atomic::Ordering::Relaxed);
    }
}

/// `SNAPJUDGE_TEST_BUSY_ROUNDS=200` runs it at length.
#[test]
fn a_right_program_gets_full_marks_on_a_busy_machine() {
    if lacks("c python") {
        return;
    }
    let rounds = std::env::var("SNAPJUDGE_TEST_BUSY_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let desk = small_suite("--time-limit 0.2");
    // It uses half of its time, so its wall time is over the limit.
    let works =
        format!("#include <time.h>\n{}", c_program("while (clock() < CLOCKS_PER_SEC / 10) {} puts(word);"));
    (0..rounds)
        .for_each(|n| _ = desk.write(&format!("class/s{n}.c"), works.replace("#define _GNU_SOURCE\n", "")));
    // Python's start makes up the rest of its half.
    let waits = python(
        "import time\nuntil = time.process_time() + 0.05\nwhile time.process_time() < until: pass\nprint(word)",
    );
    (0..rounds).for_each(|n| _ = desk.write(&format!("class/p{n}.py"), &waits));
    let _busy = BusyCores::start();
    assert_eq!(fields(&desk.json("grade class --suite w"), "run", "score"), vec!["100"; 2 * rounds]);
}

#[test]
fn a_class_that_includes_everything_shares_one_precompiled_header() {
    if lacks("cpp landlock") {
        return;
    }
    let desk = small_suite("");
    let body = c_program("std::cout << std::string(word);")
        .replace("#define _GNU_SOURCE", "#include <bits/stdc++.h>");
    (1..=4).for_each(|n| _ = desk.write(&format!("class/s{n}.cpp"), &body));
    // A macro that changes the library means that the header cannot be used.
    desk.write("class/s5.cpp", format!("#define _GLIBCXX_DEBUG\n{body}"));
    assert_eq!(fields(&desk.json("grade class --suite w"), "run", "score"), ["100"; 5]);
    let cached: Vec<_> = std::fs::read_dir(desk.path("data/cache")).unwrap().flatten().collect();
    assert!(cached.len() == 1 && cached[0].path().join("bits/stdc++.h.gch").is_file());
    desk.write("twice.cpp", format!("#include <bits/stdc++.h>\n{body}"));
    let score =
        |flags: &str| fields(&desk.json(&format!("grade twice.cpp --suite w {flags}")), "run", "score");
    assert_eq!([score(""), score("--sandbox landlock --student s6")], [["100"]; 2]);
    std::fs::write(cached[0].path().join("bits/stdc++.h"), "#error damaged").unwrap();
    assert_eq!(score("--student s7"), ["100"]);
}

#[test]
fn an_idle_daemon_precompiles_the_header() {
    if lacks("cpp") {
        return;
    }
    let desk = Desk::new();
    let _daemon =
        Daemon::start(desk.command("serve --listen 127.0.0.1:0").env_remove("SNAPJUDGE_NO_WARM_UP"));
    let holds_it = |entry: std::fs::DirEntry| entry.path().join("bits/stdc++.h.gch").is_file();
    eventually(|| std::fs::read_dir(desk.path("data/cache")).is_ok_and(|all| all.flatten().any(holds_it)));
}

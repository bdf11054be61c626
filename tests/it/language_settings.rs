//! A teacher's `languages.yaml`.
#![cfg(target_os = "linux")]

use crate::harness::*;
use crate::programs::{c_program, lacks, small_suite};

const SETTINGS: &str = "data/languages.yaml";
const PERL: &str = "perl:
  title: Perl
  extensions: [pl]
  compile: perl -c {source}
  run: perl {source}
  test: print 'ok'
";
const PERL_SOLVES: &str =
    "@n = split ' ', <STDIN>; print(($n[2] + $n[3] + $n[4] + $n[5]) % 2 ? 'ROSE' : 'SCARLET');";

#[test]
fn a_daemon_takes_up_a_new_language_and_new_flags_and_waits_out_a_mistake() {
    if lacks("c") || skip_unless(runs("perl", &["-e", "1"]), "perl") {
        return;
    }
    let desk = small_suite("");
    desk.run("assignment create a --suite w").status(0);
    let daemon = desk.serve();
    let student = desk.token("--student s4");
    desk.write("class/s1.pl", PERL_SOLVES).write("class/s2.pl", "print(;").write("s4.pl", PERL_SOLVES);
    desk.write("class/s3.c", c_program("puts(FLAG ? word : \"\");"));
    desk.write(SETTINGS, format!("\u{FEFF}{PERL}c:\n  compile_flags: -DFLAG=1\n").replace('\n', "\r\n"));
    let lines = daemon.run(&desk, "grade class --assignment a --json").status(0).json();
    assert_eq!(fields(&lines, "run", "student verdict"), ["s1 accepted", "s2 compile_error", "s3 accepted"]);
    daemon.run(&desk, "statement --assignment a").status(0).prints("| Perl | `.pl` |").prints("DFLAG");

    desk.write(SETTINGS, format!("{PERL}  flags: -w\n"));
    let mistake = "languages.yaml:7: perl is not built in, so expected title";
    daemon.run(&desk, "grade class --assignment a").refuses(mistake);
    daemon.run(&desk, "doctor").status(1).prints(mistake);
    Ran::of(daemon.command(&desk, "grade s4.pl --assignment a").env("SNAPJUDGE_TOKEN", student));
    let mark = || {
        fields(&desk.run("gradebook --assignment a --json").json(), "mark", "student status score")
            .pop()
            .unwrap()
    };
    assert_eq!(mark(), "s4 pending -");
    desk.write(SETTINGS, PERL);
    daemon.run(&desk, "regrade --assignment a --student s4").status(0);
    assert_eq!(mark(), "s4 graded 100");
}

#[test]
fn a_flag_that_the_compiler_refuses_costs_no_mark() {
    if lacks("c") {
        return;
    }
    let desk = small_suite("");
    desk.write(SETTINGS, "# Stricter.\nc:\n  compile_flags: -Wnonsense\n")
        .write("s1.c", c_program("puts(word);"));
    let lines = desk.run("grade s1.c --suite w --json").status(1).json();
    let [said] = &fields(&lines, "run", "verdict message")[..] else { panic!("{lines:?}") };
    assert!(
        said.starts_with("judge_error") && said.contains("-Wnonsense") && said.ends_with("languages.yaml:2"),
        "{said}"
    );
}

/// A language of a teacher's own is allowed all that any runtime needs, so C under another name shows what that opens.
#[test]
fn what_a_runtime_needs_opens_nothing_else_and_nothing_to_other_languages() {
    if lacks("c namespaces landlock") {
        return;
    }
    let attempts = [
        ("epoll", "epoll_create1(0) >= 0", "accepted"),
        ("ownmaps", "open(\"/proc/self/maps\", O_RDONLY) >= 0", "accepted"),
        (
            "parentsmaps",
            "(sprintf(path, \"/proc/%d/maps\", getppid()), open(path, O_RDONLY) >= 0)",
            "no_answer",
        ),
        ("status", "open(\"/proc/self/status\", O_RDONLY) >= 0", "no_answer"),
        ("file", "open(\"{secret}\", O_RDONLY) >= 0", "no_answer"),
        ("fork", "syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) > 0", "no_answer"),
        ("lock", "flock(0, LOCK_SH) == 0", "no_answer"),
        ("socket", "socket(AF_UNIX, SOCK_STREAM, 0) >= 0", "no_answer"),
    ];
    for sandbox in ["--sandbox namespaces", "--sandbox landlock", "--no-sandbox"] {
        let desk = small_suite("");
        let own = "own:\n  extensions: own\n  compile: gcc -x c {source} -o built\n  run: ./built\n  test: |\n    \
                   #include <stdio.h>\n    int main(void) { puts(\"ok\"); }\n";
        desk.write(SETTINGS, own).write("secret", "ROSE");
        let mut expected = Vec::new();
        for (name, attempt, in_own) in attempts {
            let attempt = attempt.replace("{secret}", desk.path("secret").to_str().unwrap());
            let headers = "#include <sys/epoll.h>\n#include <sys/file.h>\n#include <sys/syscall.h>\nint main";
            let program =
                c_program(&format!("char path[99]; if ({attempt}) puts(word);")).replace("int main", headers);
            let is_open = in_own == "accepted";
            for (extension, verdict) in
                [("c", "no_answer"), ("own", in_own)].into_iter().skip(usize::from(!is_open))
            {
                desk.write(&format!("class/{name}-{extension}.{extension}"), &program);
                let verdict = if sandbox == "--no-sandbox" { "accepted" } else { verdict };
                expected.push(format!("{name}-{extension} {verdict}"));
            }
        }
        expected.sort();
        assert_eq!(
            fields(&desk.json(&format!("grade class --suite w {sandbox}")), "run", "student verdict"),
            expected
        );
    }
}

//! A teacher's `languages.yaml`.
#![cfg(target_os = "linux")]

use crate::harness::*;
use crate::programs::{c_program, lacks, small_suite};
use crate::visitor::Visitor;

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

const WITH_FLAG: &str = "c:\n  compile_flags: -DFLAG=1\n";

/// Grades a program that compiles only under [`WITH_FLAG`], for a new student.
fn verdict_in(desk: &Desk, folder: &str, student: &str) -> String {
    desk.write(&format!("{student}.c"), c_program("puts(FLAG ? word : \"\");"));
    let lines = desk.run(&format!("grade {student}.c --suite w --json --data {folder}")).json();
    fields(&lines, "run", "verdict").concat()
}

#[test]
fn every_kind_of_backup_restores_the_settings() {
    if lacks("c") {
        return;
    }
    let desk = small_suite("");
    desk.write(SETTINGS, WITH_FLAG);
    desk.run("backup alone.db").status(0);
    let daemon = desk.serve();
    desk.run("backup socket.db").status(0);
    daemon.run(&desk, "backup remote.db").status(0);
    let download = Visitor::signed_in(&daemon, &daemon.token).post("/machine", &[("do", "backup")]).is(200);
    desk.write("page.db", download.bytes);
    for kind in ["alone", "socket", "remote", "page"] {
        let backup = std::fs::read(desk.path(&format!("{kind}.db"))).unwrap();
        desk.write(&format!("{kind}/history.db"), backup);
        assert_eq!(verdict_in(&desk, kind, "s101"), "accepted", "{kind}");
    }
}

#[test]
fn restored_settings_can_be_edited_and_deleted() {
    if lacks("c") {
        return;
    }
    let desk = small_suite("");
    desk.write(SETTINGS, WITH_FLAG);
    desk.run("backup copy.db").status(0);
    desk.write("restored/history.db", std::fs::read(desk.path("copy.db")).unwrap());
    assert_eq!(verdict_in(&desk, "restored", "s101"), "accepted");
    desk.write("restored/languages.yaml", WITH_FLAG.replace('1', "0"));
    assert_eq!(verdict_in(&desk, "restored", "s102"), "no_answer");
    std::fs::remove_file(desk.path("restored/languages.yaml")).unwrap();
    assert_eq!(verdict_in(&desk, "restored", "s103"), "compile_error");

    desk.run("backup later.db --data restored").status(0);
    desk.write("later/history.db", std::fs::read(desk.path("later.db")).unwrap());
    assert_eq!(verdict_in(&desk, "later", "s104"), "compile_error");
}

#[test]
fn a_folders_own_settings_win_over_those_of_a_backup_which_are_kept() {
    if lacks("c") {
        return;
    }
    let desk = small_suite("");
    desk.write(SETTINGS, WITH_FLAG);
    desk.run("backup copy.db").status(0);
    desk.write("other/history.db", std::fs::read(desk.path("copy.db")).unwrap());
    desk.write("other/languages.yaml", WITH_FLAG.replace('1', "0"));
    assert_eq!(verdict_in(&desk, "other", "s101"), "no_answer");
    desk.run("doctor --data other").prints("languages.from-backup.yaml");
    std::fs::rename(desk.path("other/languages.from-backup.yaml"), desk.path("other/languages.yaml"))
        .unwrap();
    assert_eq!(verdict_in(&desk, "other", "s102"), "accepted");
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

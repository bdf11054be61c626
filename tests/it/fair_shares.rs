//! What one student sends, or one file holds, cannot hold up everybody else.
#![cfg(target_os = "linux")]

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::harness::*;
use crate::leaks::{as_student, problem};
use crate::packing::{files, zipped};
use crate::programs::lacks;
use crate::visitor::Visitor;

const TASK: &str = "/task?assignment=hw";

fn homework() -> Desk {
    let desk = problem(("1 2", "3"), &[("5 6", "11")]);
    desk.run("problem add p --time-limit 100").status(0);
    desk.run("assignment create hw --suite p").status(0);
    desk
}

#[test]
fn an_upload_with_too_much_source_is_refused_unread_and_uploads_have_a_rate() {
    let desk = homework();
    let daemon = Daemon::start(&mut desk.command("serve --listen 127.0.0.1:0 --max uploads-a-minute=3"));
    let student = Visitor::signed_in(&daemon, &desk.token("--student s101"));
    let upload = |name: &str, bytes: &[u8]| student.upload(TASK, &[("do", "save")], &[(name, bytes)]);
    for (extension, line) in [("cpp", "int f();\n"), ("txt", "print(1)\n")] {
        let names = Vec::from_iter((0..5).map(|n| format!("m{n}.{extension}")));
        let sources = Vec::from_iter(names.iter().map(|name| (name.as_str(), line.repeat(110_000))));
        upload("a.zip", &zipped(&files(&sources))).is(400).shows("4 times the limit source-bytes");
    }
    upload("main.py", b"print(3)").is(200);
    upload("main.py", b"print(4)").shows("the limit on uploads, which is 3 a minute");
    let classmate = Visitor::signed_in(&daemon, &desk.token("--student s102"));
    classmate.upload(TASK, &[("do", "save")], &[("main.py", b"print(3)")]).is(200);
}

#[test]
fn files_that_would_take_too_long_to_link_leave_only_their_student_ungraded() {
    let desk = homework();
    let imports: String = (0..300).map(|n| format!("import m{n}\n")).collect();
    for n in 0..300 {
        desk.write(&format!("class/s102/m{n}.py"), format!("{imports}print(input())"));
    }
    desk.write("class/s101/main.py", "print(1)");
    let ran = desk.run("grade class --assignment hw --dry-run");
    let all = ran.stdout + &ran.stderr;
    assert!(all.contains("s101") && all.contains("would take over 20000000 comparisons"), "{all}");
}

#[test]
fn a_folder_has_the_limits_of_an_archive_and_its_links_cannot_multiply() {
    let desk = homework();
    desk.write("class/s101/main.py", "print(1)").write("class/s102/main.py", "print(2)");
    desk.run("grade class --assignment hw --dry-run --max entries=3")
        .refuses("class: the number of files is over the limit entries=3");
    desk.run("grade class --assignment hw --dry-run --max unpacked-bytes=15")
        .refuses("the limit unpacked-bytes=15");

    for folder in ["class/s102", "p"] {
        for level in 0..=100 {
            std::fs::create_dir(desk.path(&format!("{folder}/l{level}"))).unwrap();
        }
        for (level, name) in (0..100).flat_map(|level| [(level, "a"), (level, "b")]) {
            symlink(format!("../l{}", level + 1), desk.path(&format!("{folder}/l{level}/{name}"))).unwrap();
        }
    }
    desk.run("grade class --assignment hw --dry-run").prints("s101/main.py").prints("s102/main.py");
    desk.run("problem add p").refuses("a path may go through at most 3 linked folders");
    desk.run("upload p").refuses("a path may go through at most 3 linked folders");

    desk.write("q/tests/1.in", "1");
    (0..=100).for_each(|number| symlink("tests", desk.path(&format!("q/{number}"))).unwrap());
    desk.run("upload q").refuses("at most 100 links may lead to one folder");
}

#[test]
fn deep_yaml_is_refused_by_its_limit_wherever_it_is_read() {
    let desk = Desk::new();
    let deep = format!("name: x\nb: [don 't, {}{}]\n", "[".repeat(100_000), "]".repeat(100_000));
    desk.write("p/data/secret/1.in", "1").write("p/data/secret/1.ans", "1").write("p/problem.yaml", &deep);
    desk.run("problem add p").refuses("line 2: its nesting is over the limit of 64 brackets");
    desk.write("data/languages.yaml", &deep).run("doctor").prints("the limit of 64 brackets");
}

#[test]
fn a_try_ends_when_its_sender_hangs_up() {
    if lacks("python") {
        return;
    }
    let desk = homework();
    desk.write("sleeps.py", "import time\ntime.sleep(600)").write("right.py", "print(3)");
    let daemon = desk.serve();
    let token = desk.token("--student s101");
    let mut command = daemon.command(&desk, "try sleeps.py --assignment hw");
    let mut sender = Process(command.env("SNAPJUDGE_TOKEN", &token).spawn().unwrap());
    let is_on_the_machine =
        || runs("grep", &["-rqs", "time.sleep(600)", desk.path("data/scratch").to_str().unwrap()]);
    eventually(is_on_the_machine);
    sender.end("KILL");
    // A student's tries run one at a time, so the first has ended if the second does.
    as_student(&desk, &daemon, &token, "try right.py --assignment hw").status(0);
    assert!(!is_on_the_machine());
}

#[test]
fn everybody_who_waits_on_a_full_disk_is_told_and_the_mark_comes_once_there_is_room() {
    if skip_unless(runs("unshare", &["-rm", "true"]), "mount namespaces") {
        return;
    }
    let desk = Desk::new();
    // The result of so many cases needs far more room than queuing the run does.
    desk.write("cases.jsonl", numbered_cases(1, 12_000)).write("s101.txt", "ROSE\n".repeat(12_000));
    let script = r#"
        mkdir data && mount -t tmpfs -o size=24m tmpfs data
        "$0" upload cases.jsonl --suite w >/dev/null && "$0" grade s101.txt --suite w >/dev/null
        "$0" serve --listen 127.0.0.1:0 >url 2>/dev/null & daemon=$!
        for _ in $(seq 600); do [ -s url ] || sleep 0.1; done
        head -c 25000000 /dev/zero >data/ballast 2>/dev/null; truncate -s -200000 data/ballast
        "$0" regrade --suite w --force 2>regrade >/dev/null
        "$0" queue 2>queue >/dev/null; "$0" gradebook --suite w 2>gradebook >/dev/null
        rm data/ballast
        for _ in $(seq 600); do "$0" history --json | grep -qE 'queued|running' || break; sleep 0.1; done
        "$0" history --json; kill $daemon; wait $daemon"#;
    let mut command = Command::new("unshare");
    command.args(["-rm", "sh", "-c", script, env!("CARGO_BIN_EXE_snapjudge")]);
    let lines = Ran::of(command.current_dir(desk.path("")).env("SNAPJUDGE_DATA", "data")).status(0).json();
    for told in ["regrade", "queue", "gradebook"] {
        let words = std::fs::read_to_string(desk.path(told)).unwrap();
        assert!(words.contains("grading is paused, because the disk"), "{told}: {words}");
    }
    let runs = fields(&lines, "run", "state score");
    assert!(runs.len() == 3 && runs[0] == runs[1] && runs[0].starts_with("complete"), "{runs:?}");
}

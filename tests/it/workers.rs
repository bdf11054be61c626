//! Real workers, behind a real NATS server.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::net::SocketAddr;

use serde_json::Value;

use crate::harness::*;
use crate::nats::{Nats, folder_holds};
use crate::programs::{c_program, lacks, small_suite};
use crate::visitor::Visitor;

const PASSWORDS: [&str; 2] = ["daemons/secret", "workers:secret"];

/// With a folder and a log of its own, named as it is.
pub fn start_worker(desk: &Desk, name: &str, flags: &str) -> Process {
    let mut command = desk.command(&format!("worker --name {name} --data {name} {flags}"));
    let log = File::options().create(true).append(true).open(desk.path(&format!("{name}.log"))).unwrap();
    Process(command.stderr(log).spawn().unwrap())
}

/// Each worker's name and state.
fn workers(desk: &Desk) -> Vec<String> {
    fields(&desk.json("queue"), "worker", "name state")
}

pub fn log(desk: &Desk, name: &str) -> String {
    std::fs::read_to_string(desk.path(name)).unwrap()
}

/// The block of code that has this text, on a page in docs/.
pub fn block_of_the_manual(page: &str, text: &str) -> String {
    let page = std::fs::read_to_string(project_file(&format!("docs/{page}.md"))).unwrap();
    let block = page.split("```").skip(1).step_by(2).find(|block| block.contains(text)).unwrap();
    block.split_once('\n').unwrap().1.into()
}

/// Writes `cert.pem` and `key.pem` for these addresses. False if the test must be skipped.
pub fn make_certificate(desk: &Desk, addresses: &[SocketAddr]) -> bool {
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=nats";
    let names = Vec::from_iter(addresses.iter().map(|address| format!("IP:{}", address.ip()))).join(",");
    let mut openssl = std::process::Command::new("openssl");
    openssl.args(request.split(' ')).args(["-addext", &format!("subjectAltName={names}")]);
    openssl.args(["-addext", "basicConstraints=critical,CA:FALSE"]).current_dir(desk.path(""));
    !skip_unless(openssl.output().is_ok_and(|made| made.status.success()), "openssl")
}

/// The manual's TLS and least rights, followed by `more`, with the desk's certificate and the tests' passwords.
pub fn documented_settings(desk: &Desk, more: &str) -> String {
    let settings = block_of_the_manual("workers", "DAEMON_PASSWORD") + more;
    let settings = settings.replace("DAEMON_PASSWORD", PASSWORDS[0]).replace("WORKER_PASSWORD", PASSWORDS[1]);
    settings.replace("/etc/nats/", desk.path("").to_str().unwrap()).replace("/var/lib/nats", "store")
}

/// The flags of a daemon and of a worker, for servers that have those settings.
pub fn documented_flags(addresses: &[SocketAddr]) -> [String; 2] {
    [("daemon", PASSWORDS[0]), ("worker", PASSWORDS[1])].map(|(user, password)| {
        let urls =
            Vec::from_iter(addresses.iter().map(|address| format!("tls://{user}:{password}@{address}")));
        format!("--nats {} --nats-ca cert.pem --log debug", urls.join(","))
    })
}

/// One server with those settings, and the flags for it.
pub fn as_documented(desk: &Desk) -> Option<(Nats, [String; 2])> {
    let address = Nats::new_address();
    make_certificate(desk, &[address]).then_some(())?;
    Some((Nats::start(address, &documented_settings(desk, ""))?, documented_flags(&[address])))
}

/// Without what may differ between two gradings of the same work.
fn lasting(mut lines: Vec<Value>) -> Vec<Value> {
    fn remove_what_varies(value: &mut Value) {
        let Some(object) = value.as_object_mut() else { return };
        // Rust's last words have the number of its thread.
        object.retain(|_, value| !value.as_str().is_some_and(|text| text.contains("thread 'main'")));
        object.retain(|field, _| {
            !["run", "created", "handed_in", "worker", "cpu_ms", "memory_kib"].contains(&field.as_str())
        });
        object.values_mut().for_each(remove_what_varies);
    }
    lines.iter_mut().for_each(remove_what_varies);
    lines
}

/// Runs the commands on a desk with no daemon and on one with only a worker, and gives what the second printed.
#[track_caller]
fn the_same_either_way(local: &Desk, remote: &Desk, line: &str) -> Vec<Value> {
    let [here, there] = [local, remote].map(|desk| desk.run_with(line, &["--json"]));
    assert_eq!(
        (there.code, lasting(there.json())),
        (here.code, lasting(here.json())),
        "{line}: {}",
        there.stderr
    );
    assert!(!there.json().is_empty(), "{line}: {}", there.stderr);
    there.json()
}

#[test]
fn workers_with_the_least_rights_give_the_example_class_the_results_of_a_local_run() {
    let local = Desk::new();
    let desk = Desk::new();
    if lacks("c cpp python java rust") {
        return;
    }
    let Some((nats, [as_daemon, as_worker])) = as_documented(&desk) else { return };
    let serve = format!(
        "serve --listen 127.0.0.1:0 --jobs 0 --metrics-listen {}:19464 {as_daemon}",
        nats.address.ip()
    );
    let daemon = Daemon::start_logging(&desk, &serve);
    let mut first = start_worker(&desk, "lab-1", &format!("{as_worker} --languages c,cpp,python"));
    let _second = start_worker(&desk, "lab-2", &format!("{as_worker} --languages java,rust"));

    let graded =
        the_same_either_way(&local, &desk, &format!("grade {} --suite snap", project_file("examples/class")));
    let whose = fields(&graded, "run", "worker").concat().replace("lab-", "");
    assert_eq!(whose, "11122111221");
    the_same_either_way(&local, &desk, "history --cases --limit 0 --student s109");
    for line in ["try {} --suite snap", "grade {} --suite snap --student s1 --hunt"] {
        the_same_either_way(&local, &desk, &line.replace("{}", &project_file("examples/class/s106.c")));
    }

    desk.run("queue").status(0).prints("0 waiting, 0 running; 0 cores on the judge's machine, and 2 workers");
    desk.run("show 2").status(0).prints("graded by the worker lab-1");
    Visitor::signed_in(&daemon, &daemon.token).get("/machine").is(200).shows("lab-2").shows("java, rust");
    let mut metrics = ureq::get(format!("http://{}:19464/metrics", nats.address.ip())).call().unwrap();
    assert!(
        metrics
            .body_mut()
            .read_to_string()
            .unwrap()
            .contains("snapjudge_worker_done_total{worker=\"lab-2\"} 4\n")
    );

    let source = std::fs::read_to_string(project_file("examples/class/s103.py")).unwrap();
    let telling = source.lines().max_by_key(|line| line.len()).unwrap();
    eventually(|| !folder_holds(&desk.path("lab-1"), telling));
    assert!(first.end("TERM").success());
    assert_eq!(workers(&desk), ["lab-2 ready"]);
    assert!(!nats.log().contains("Violation"), "{}", nats.log());
    for name in ["log", "lab-1.log"] {
        assert!(log(&desk, name).contains("graded") && !log(&desk, name).contains("secret"), "{name}");
    }
    assert!(!desk.path("lab-1/history.db").exists());
}

#[test]
fn a_package_with_a_large_case_is_graded_as_it_is_here_and_leaves_nats_when_it_is_deleted() {
    let local = Desk::new();
    let desk = Desk::new();
    if lacks("python") {
        return;
    }
    let Some((nats, [as_daemon, as_worker])) = as_documented(&desk) else { return };
    let _daemon = Daemon::start_logging(&desk, &format!("serve --listen 127.0.0.1:0 --jobs 0 {as_daemon}"));
    let _worker = start_worker(&desk, "lab-1", &format!("{as_worker} --languages python --cache 1MiB"));
    let numbers = "987654321 ".repeat(300_000);
    for desk in [&local, &desk] {
        desk.write("sum/problem.yaml", "name: Sum\nvalidation: custom\n");
        desk.write("sum/data/sample/1.in", "1 2\n").write("sum/data/sample/1.ans", "3\n");
        desk.write("sum/data/secret/big.in", format!("{numbers}\n"))
            .write("sum/data/secret/big.ans", "296296296300000\n");
        let checker = "import sys\nsys.exit(42 if int(input()) == int(open(sys.argv[2]).read()) else 43)\n";
        desk.write("sum/output_validators/check.py", checker);
        let right = "print(sum(map(int, input().split())))\n";
        desk.write("class/s101.py", right).write("sum/submissions/accepted/right.py", right);
        desk.write("class/s102.py", "print(sum(map(int, input().split())) % 2**32)\n")
            .write("own.txt", "4 5\n");
        desk.write("generator.py", "import random, sys\nrandom.seed(sys.argv[1])\nprint(2**32, 7)\n");
        desk.run("problem add sum --time-limit 10 --generator generator.py").status(0);
    }
    let graded = the_same_either_way(&local, &desk, "grade class --suite sum");
    let expected = ["accepted lab-1 -", "wrong_answer lab-1 4294967296 7\n"];
    assert_eq!(fields(&graded, "run", "verdict worker counterexample/input"), expected);
    the_same_either_way(&local, &desk, "try class/s101.py --suite sum --input own.txt");
    the_same_either_way(&local, &desk, "regrade --suite sum --force --dry-run");

    assert!(nats.has_on_disk("987654321 987654321"));
    desk.run("assignment delete sum --yes").status(0);
    desk.run("suite delete sum --yes").status(0);
    eventually(|| !nats.has_on_disk("987654321 987654321"));
    let later = desk.json("grade class/s101.py --suite snap");
    assert_eq!(fields(&later, "run", "verdict worker"), ["wrong_answer lab-1"]);
    assert!(!nats.log().contains("Violation"), "{}", nats.log());
}

#[test]
fn calls_test_files_and_drivers_are_graded_on_a_worker_as_they_are_here() {
    let local = Desk::new();
    let desk = Desk::new();
    if lacks("python c") {
        return;
    }
    let Some((_nats, [as_daemon, as_worker])) = as_documented(&desk) else { return };
    let _daemon = Daemon::start_logging(&desk, &format!("serve --listen 127.0.0.1:0 --jobs 0 {as_daemon}"));
    let _worker = start_worker(&desk, "lab-1", &format!("{as_worker} --languages python,c"));
    for (kind, solution) in
        [("calls", "shapes.py"), ("unittest", "tickets.py"), ("include", "submissions/accepted/runs.c")]
    {
        for desk in [&local, &desk] {
            desk.run(&format!("problem new {kind} --kind {kind}")).status(0);
            desk.run(&format!("problem add {kind} --time-limit 10")).status(0);
        }
        let graded = the_same_either_way(
            &local,
            &desk,
            &format!("grade {kind}/{solution} --student s101 --suite {kind}"),
        );
        assert_eq!(fields(&graded, "run", "verdict worker"), ["accepted lab-1"]);
    }
}

#[test]
fn a_worker_takes_up_the_teachers_languages_and_marks_sheets_through_the_smallest_messages() {
    // The manual's first steps write the server's configuration.
    let first_steps = block_of_the_manual("workers", "/etc/nats-server.conf");
    let jetstream = first_steps.split('\'').nth(1).unwrap().replace("/var/lib/nats", "store");
    let settings = format!("{jetstream}\nmax_payload: 1KB");
    let Some(nats) = Nats::start(Nats::new_address(), &settings).filter(|_| !lacks("c")) else { return };
    let desk = small_suite("");
    let url = format!("nats://LONG_SECRET@{}", nats.address);
    let _daemon =
        Daemon::start(&mut desk.command(&format!("serve --listen 127.0.0.1:0 --jobs 0 --nats {url}")));
    // Each missing language adds a sentence to the worker's status, which then needs several messages.
    let missing = Vec::from_iter((0..30).map(|number| format!("missing-{number}"))).join(",");
    let _worker = start_worker(&desk, "lab-1", &format!("--nats {url} --languages c,{missing}"));
    desk.write("s101.c", c_program("puts(FLAG ? word : \"\");"));
    let verdict = |file: &str, student: &str| {
        fields(&desk.json(&format!("grade {file} --suite w --student {student}")), "run", "verdict worker")
            .concat()
    };
    assert_eq!(verdict("s101.c", "s101"), "compile_error lab-1");
    desk.write("data/languages.yaml", "# A long comment.\n".repeat(200) + "c:\n  compile_flags: -DFLAG=1\n");
    assert_eq!(verdict("s101.c", "s103"), "accepted lab-1");
    desk.run(&format!("upload {} --suite examples", project_file("examples/suite"))).status(0);
    let sheets =
        desk.run(&format!("grade {} --suite examples --json", project_file("examples/sheets"))).json();
    assert_eq!(fields(&sheets, "run", "worker")[0], "lab-1");
}

#[test]
fn a_worker_with_another_release_of_a_toolchain_gets_none_of_its_work() {
    use std::os::unix::fs::PermissionsExt;
    let Some(nats) = Nats::with_jetstream().filter(|_| !lacks("c")) else { return };
    let desk = small_suite("");
    // This compiler works, but gives another version.
    desk.write(
        "old/bin/gcc",
        "#!/bin/sh\n[ \"$1\" = --version ] && echo 'gcc 4.8.5' || exec /usr/bin/gcc \"$@\"\n",
    );
    std::fs::set_permissions(desk.path("old/bin/gcc"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let flags = format!("--nats {} --languages c", nats.url());
    let _daemon = Daemon::start(
        &mut desk.command(&format!("serve --listen 127.0.0.1:0 --jobs 0 --nats {}", nats.url())),
    );
    let _usual = start_worker(&desk, "lab-1", &flags);
    let mut old = desk.command(&format!("worker --name lab-2 --data lab-2 {flags}"));
    let _old = Process(
        old.env("PATH", format!("{}:/usr/bin:/bin", desk.path("old/bin").display())).spawn().unwrap(),
    );
    eventually(|| workers(&desk) == ["lab-1 ready", "lab-2 ready"]);
    desk.run("queue").prints("lab-2: this worker gets no c programs, because it has gcc 4.8.5");
    for student in 101..107 {
        desk.write(&format!("class/s{student}.c"), c_program("puts(word);"));
    }
    assert_eq!(fields(&desk.json("grade class --suite w"), "run", "verdict worker"), ["accepted lab-1"; 6]);
}

#[test]
fn a_wrong_address_refused_credentials_and_no_jetstream_each_get_one_sentence() {
    let Some(plain) = Nats::start(Nats::new_address(), "").filter(|_| !lacks("c")) else { return };
    let locked =
        Nats::start(Nats::new_address(), "jetstream {}\nauthorization { user: u, password: right }").unwrap();
    let tiny = Nats::start(Nats::new_address(), "jetstream {}\nmax_payload: 500").unwrap();
    let desk = small_suite("");
    desk.write("s101.c", c_program("puts(word);"));
    for (url, sentence) in [
        (format!("nats://u:secret@{}", Nats::new_address()), "no NATS server answers at nats://127."),
        (
            format!("nats://u:secret@{}", locked.address),
            "refused the credentials; check the user and password",
        ),
        (locked.url(), "needs credentials"),
        (plain.url(), "add the line `jetstream {}` to its configuration (/etc/nats-server.conf on Debian)"),
        (tiny.url(), "raise its max_payload to 1KB or more"),
        (format!("tls://{}", plain.address), "TLS with the NATS server at"),
    ] {
        let refused = desk.run(&format!("worker --nats {url}"));
        assert!(!refused.stderr.contains("secret"));
        refused.refuses(sentence);
        // A daemon goes on taking work, and grades it itself.
        let _daemon = Daemon::start_logging(&desk, &format!("serve --listen 127.0.0.1:0 --nats {url}"));
        eventually(|| log(&desk, "log").contains(sentence));
        desk.run("queue").status(0).says(sentence);
        desk.run("grade s101.c --suite w").status(0);
        desk.run("regrade --suite w --force").status(0);
        assert_eq!(fields(&desk.json("history --limit 1"), "run", "verdict worker"), ["accepted -"]);
        assert_eq!(
            (log(&desk, "log").matches(sentence).count(), log(&desk, "log").contains("secret")),
            (1, false)
        );
    }
    desk.run("serve --nats http://u:secret@host").refuses("expected the address of a NATS server, such as");
    desk.run("worker").refuses("a worker needs --nats URL");
    desk.run(&format!("worker --no-sandbox --nats {}", plain.url())).refuses("never runs without a sandbox");
}

#[test]
fn a_second_daemon_keeps_out_even_while_the_first_is_away() {
    let Some(nats) = Nats::with_jetstream() else { return };
    let first = Desk::new();
    let second = Desk::new();
    let serve = format!("serve --listen 127.0.0.1:0 --jobs 0 --nats {}", nats.url());
    let trouble = |desk: &Desk| fields(&desk.json("queue"), "queue", "trouble").concat();
    let mut daemon = Daemon::start(&mut first.command(&serve));
    eventually(|| trouble(&first) == "-");
    let _other = Daemon::start(&mut second.command(&serve));
    eventually(|| trouble(&second).starts_with("another snapjudge server uses"));
    assert_eq!(trouble(&first), "-");
    daemon.process.end("TERM");
    let _again = Daemon::start(&mut first.command(&serve));
    eventually(|| trouble(&first) == "-");
    assert!(trouble(&second).starts_with("another snapjudge server uses"));
}

#[test]
fn work_waits_and_says_why_while_nats_has_no_room_for_its_suite() {
    let Some(nats) =
        Nats::start(Nats::new_address(), "jetstream { max_file_store: 1000 }").filter(|_| !lacks("c"))
    else {
        return;
    };
    let desk = Desk::new();
    let _daemon = Daemon::start(
        &mut desk.command(&format!("serve --listen 127.0.0.1:0 --jobs 0 --nats {}", nats.url())),
    );
    let _worker = start_worker(&desk, "lab-1", &format!("--nats {} --languages c", nats.url()));
    desk.write("s101.c", c_program("puts(word);"));
    let _grade = Process(desk.command("grade s101.c --suite snap").spawn().unwrap());
    eventually(|| {
        fields(&desk.json("queue"), "job", "state note")
            .concat()
            .starts_with("queued waiting, because JetStream")
    });
}

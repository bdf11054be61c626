//! Grading through a slow link to NATS, and through a cluster that loses its nodes.
#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use crate::harness::*;
use crate::nats::Nats;
use crate::programs::{c_program, lacks};
use crate::worker_faults::{
    STUDENTS, check_round, setting, signal, start_round, unfinished_runs, with_a_class,
};
use crate::workers::{
    as_documented, block_of_the_manual, documented_flags, documented_settings, log, make_certificate,
    start_worker,
};

const BYTES_A_SECOND: f64 = 1e6;

/// Passes connections on to `server`, at [`BYTES_A_SECOND`] each way, and gives its own address.
fn slow_proxy(server: SocketAddr) -> SocketAddr {
    let listener = TcpListener::bind((server.ip(), 0)).unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let Ok(far) = TcpStream::connect(server) else { return };
            for (from, to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
                std::thread::spawn(move || copy_slowly(from, to));
            }
        }
    });
    address
}

fn copy_slowly(mut from: TcpStream, mut to: TcpStream) {
    to.set_nodelay(true).unwrap();
    let mut buffer = [0; 16 * 1024];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        std::thread::sleep(Duration::from_secs_f64(length as f64 / BYTES_A_SECOND));
        if to.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    _ = to.shutdown(Shutdown::Both);
}

#[test]
fn a_large_test_crosses_a_slow_link_with_the_least_rights() {
    let desk = Desk::new();
    let Some((nats, flags)) = as_documented(&desk).filter(|_| !lacks("c")) else { return };
    let proxy = slow_proxy(nats.address).to_string();
    let [as_daemon, as_worker] = flags.map(|flags| flags.replace(&nats.address.to_string(), &proxy));
    let lines = setting("SLOW_LINK_MIB", 2) << 18;
    desk.write("count/large.in", "123\n".repeat(lines)).write("count/large.ans", format!("{lines}\n"));
    desk.write("count/empty.in", "").write("count/empty.ans", "0\n");
    desk.run("problem add count --time-limit 10").status(0);
    let counts_lines = "#include <stdio.h>\nint main(void) {\n  long n = 0;\n  \
                        for (int c; (c = getchar()) != EOF;) n += c == '\\n';\n  printf(\"%ld\\n\", n);\n}\n";
    desk.write("s101.c", counts_lines);
    let _daemon = Daemon::start_logging(&desk, &format!("serve --listen 127.0.0.1:0 --jobs 0 {as_daemon}"));
    let _worker = start_worker(&desk, "lab-1", &format!("{as_worker} --languages c"));

    let graded = desk.json("grade s101.c --suite count");
    assert_eq!(fields(&graded, "run", "verdict passed worker"), ["accepted 2 lab-1"]);
    assert_eq!(fields(&desk.json("queue"), "worker", "done failed"), ["1 0"]);
    assert!(!log(&desk, "log").contains("stopped responding"), "{}", log(&desk, "log"));
    assert!(!nats.log().contains("Violation"), "{}", nats.log());
}

/// Three nodes with the manual's rights and its settings for a cluster.
fn documented_cluster(desk: &Desk) -> Option<Vec<Nats>> {
    let addresses = [(); 3].map(|()| Nats::new_address());
    if !make_certificate(desk, &addresses) {
        return None;
    }
    let mut cluster = block_of_the_manual("workers", "cluster {");
    for (number, address) in (1..).zip(addresses) {
        cluster = cluster.replace(&format!("nats-{number}.example:6222"), &format!("{}:16222", address.ip()));
    }
    let start = |(number, address): (usize, SocketAddr)| {
        let own = cluster.replace("nats-1", &format!("nats-{number}"));
        let own = own.replace("port: 6222", &format!("listen: \"{}:16222\"", address.ip()));
        Nats::start(address, &documented_settings(desk, &own))
    };
    (1..).zip(addresses).map(start).collect()
}

/// Each node is lost in turn, so the daemon, the worker and the queue each lose theirs.
#[test]
fn a_class_is_graded_once_and_rightly_whichever_node_of_a_cluster_is_lost() {
    if lacks("c") {
        return;
    }
    let (desk, expected) = with_a_class();
    let Some(mut nodes) = documented_cluster(&desk) else { return };
    let [as_daemon, as_worker] = documented_flags(&Vec::from_iter(nodes.iter().map(|node| node.address)));
    let daemon = Daemon::start_logging(&desk, &format!("serve --listen 127.0.0.1:0 --jobs 0 {as_daemon}"));
    let _worker = start_worker(&desk, "lab-1", &format!("{as_worker} --jobs 1 --languages c"));
    // A suspended node closes no connection, like one whose machine has lost its power.
    let how = if setting("SUSPEND_NODES", 0) == 0 { "KILL" } else { "STOP" };

    for (number, node) in nodes.iter_mut().enumerate() {
        let assignment = format!("round-{number}");
        let _grade = start_round(&desk, &daemon, &assignment);
        eventually(|| unfinished_runs(&desk, &assignment) < STUDENTS);
        signal(&node.process, how);
        let lost = Instant::now();
        assert!(unfinished_runs(&desk, &assignment) > 0, "the class was graded before the node was lost");
        check_round(&desk, &assignment, &expected);
        eprintln!("{assignment} was graded {:.0?} after its node was lost", lost.elapsed());
        node.start_again_with_its_store();
    }
    assert_eq!(fields(&desk.json("queue"), "worker", "failed"), ["0"]);
    assert!(
        !nodes.iter().any(|node| node.has_on_disk("s101.c")),
        "a replica wrote a student's program to its disk"
    );

    // One node of three can store nothing, and that is not the worker's fault.
    nodes[..2].iter_mut().for_each(Nats::kill);
    desk.write("s201.c", c_program("puts(word);"));
    let _grade = Process(daemon.command(&desk, "grade s201.c --suite w").spawn().unwrap());
    eventually(|| {
        fields(&desk.json("queue"), "job", "note").concat().starts_with("waiting, because JetStream at")
    });
    eventually(|| desk.run("queue").status(0).stderr.contains("JetStream at"));
    assert_eq!(fields(&desk.json("queue"), "worker", "state"), ["ready"]);
    nodes.iter().for_each(|node| assert!(!node.log().contains("Violation"), "{}", node.log()));
}

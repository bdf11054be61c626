//! Each limit, just under and just over.
#![cfg(target_os = "linux")]

use snapjudge::api::v1::history_service_client::HistoryServiceClient;
use snapjudge::api::v1::judge_service_client::JudgeServiceClient;
use snapjudge::api::v1::judge_stream_request::Step;
use snapjudge::api::v1::*;
use tokio_stream::StreamExt;

use crate::api::{batch, close, exchange, open};
use crate::harness::*;
use crate::programs::{c_program, lacks};

fn serve(desk: &Desk, limits: &str) -> Daemon {
    Daemon::start(&mut desk.command(&format!("serve --listen 127.0.0.1:0 --max {limits}")))
}

fn padded(bytes: usize) -> String {
    format!("{ROSE_CASE}{}", " ".repeat(bytes - ROSE_CASE.len()))
}

#[test]
fn a_case_over_a_limit_is_invalid_and_stops_no_other() {
    let line = |name: &str, input: &str| serde_json::json!({"name": name, "input": input}).to_string();
    let swarm = |n: usize| format!("{n}\n{}", "0 0 0 0 0 0\n".repeat(n));
    for (limit, under, over) in [
        ("case-bytes=100", line("a", &padded(100)), line("b", &padded(101))),
        ("creatures=3", line("a", &swarm(3)), line("b", &swarm(4))),
        ("name-bytes=4", line("éé", "0"), line("ééx", "0")),
        ("line-bytes=24", line("a", "0"), line("ab", "0")),
    ] {
        let ran = Desk::new()
            .pipe(&format!("upload - --json --max {limit}"), format!("{over}\n{under}\n"))
            .status(1);
        assert_eq!(
            fields(&ran.prints(&format!("over the limit {limit}")).json(), "case", "verdict"),
            ["invalid_input", "solved"]
        );
    }
    Desk::new().run("history --max creatures=2000001").status(2).says("a value from 1 to 2000000");
}

#[test]
fn the_defaults_are_the_documented_ones() {
    let desk = Desk::new();
    std::fs::File::create(desk.path("over.in")).unwrap().set_len((256 << 20) + 1).unwrap();
    desk.run("solve over.in").refuses("case-bytes=256MiB");
    desk.pipe("solve", "2000000\n").says("announces 2000000 creatures, but 0 follow");
    desk.pipe("solve", "2000001\n").says("limit of 2000000");
    desk.write("w/1.in", ROSE_CASE)
        .write("s1.py", "#".repeat(1 << 20))
        .write("s2.py", "#".repeat((1 << 20) + 1));
    assert_eq!(fields(&desk.run("grade s1.py --suite ./w --json").json(), "run", "student"), ["s1"]);
    desk.run("grade s2.py --suite ./w").status(2).says("source-bytes=1MiB");
}

#[test]
fn the_daemon_holds_a_client_to_its_own_limits() {
    let desk = Desk::new();
    let daemon = serve(&desk, "case-bytes=2MiB,source-bytes=10,name-bytes=20");
    desk.write("under.in", padded(2 << 20))
        .write("over.in", padded((2 << 20) + 1))
        .write("s.py", "#".repeat(11));
    daemon.run(&desk, "upload under.in --suite w").status(0);
    daemon.run(&desk, "upload over.in").refuses("case-bytes=2MiB");
    daemon.run(&desk, "grade s.py --suite w").refuses("source-bytes=10");
    daemon.run(&desk, &format!("token create --student {}", "s".repeat(20))).status(0);
    daemon.run(&desk, &format!("token create --student {}", "s".repeat(21))).refuses("name-bytes=20");
}

#[test]
fn open_uploads_are_limited_and_an_idle_one_is_ended() {
    let desk = Desk::new();
    let start = || {
        let mut upload = OpenUpload::start(&mut desk.command("upload -"));
        upload.send(&numbered_cases(1, 1));
        assert_eq!(upload.receive(1).len(), 1);
        upload
    };
    let mut daemon = serve(&desk, "streams=2");
    let first = start();
    let second = start();
    desk.pipe("upload -", ROSE_CASE).refuses("streams=2");
    first.finish();
    desk.pipe("upload -", ROSE_CASE).status(0);
    second.finish();
    daemon.process.end("TERM");

    let _daemon = serve(&desk, "idle-seconds=2");
    let mut idle = start();
    let _still_open = idle.process.0.stdin.take();
    assert_eq!(idle.process.0.wait().unwrap().code(), Some(2));
    assert!(
        std::io::read_to_string(idle.process.0.stderr.take().unwrap()).unwrap().contains("idle-seconds=2")
    );
    assert_eq!(fields(&desk.json("history --limit 1"), "run", "state cases"), ["interrupted 1"]);
}

#[tokio::test]
async fn bytes_in_flight_are_limited_and_given_back() {
    let desk = Desk::new();
    let daemon = serve(&desk, "in-flight-bytes=1000");
    let steps = |bytes| {
        vec![
            open(""),
            Step::Piece(Piece { data: padded(bytes).into(), of_expected: false }),
            batch(&[(0, "")]),
            close(1),
        ]
    };
    // The batch itself is four bytes.
    for _ in 0..2 {
        assert!(exchange(&daemon, steps(996)).await.1.is_ok());
        assert!(
            exchange(&daemon, steps(997)).await.1.unwrap_err().message().contains("in-flight-bytes=1000")
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_that_never_reads_is_held_back_and_stalls_nobody() {
    const BATCHES: usize = 1000;
    let desk = Desk::new();
    let daemon = desk.serve();
    let named = Case { name: "n".repeat(500), ..crate::api::case(0, ROSE_CASE) };
    let steps = std::iter::repeat_n(Step::Batch(CaseBatch { cases: vec![named; 200] }), BATCHES);
    let requests = tokio_stream::iter([open("")].into_iter().chain(steps))
        .map(|step| JudgeStreamRequest { step: Some(step) });
    let unread = JudgeServiceClient::new(connect(&daemon).await).judge_stream(requests).await.unwrap();
    let count = || desk.sql("SELECT count(*) || '' FROM cases WHERE run = 1");
    let stored = || tokio::task::block_in_place(count)[0].parse::<usize>().unwrap();
    eventually(|| stored() > 0);
    // Were it not held back, it would get through far more than its bound while another client sends twice that.
    desk.pipe("upload -", numbered_cases(1, 40_000)).status(0);
    let held_at = stored();
    assert!(held_at < 20_000, "{held_at} cases were taken");
    // It was waiting for its reader, and had not failed.
    let mut replies = unread.into_inner();
    while stored() <= held_at {
        replies.message().await.unwrap().unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_student_cannot_fill_the_queue_or_go_ahead_of_the_others() {
    if lacks("c") {
        return;
    }
    let desk = Desk::new();
    desk.pipe("upload - --suite w --time-limit 60", ROSE_CASE).status(0);
    desk.run("assignment create a --suite w").status(0);
    let eager = desk.token("--student s1");
    let other = desk.token("--student s2");
    let many = std::thread::available_parallelism().unwrap().get() + 3;
    let daemon = serve(&desk, &format!("queued={many},calls=2"));
    let submit = async |token: &str, student: &str, n: usize| {
        let program = SourceFile {
            others: Vec::new(),
            file_name: "a.c".into(),
            source: c_program(&format!("sleep({}); /* {n} */", if student == "s1" { 50 } else { 0 })).into(),
        };
        let request = SubmitRequest {
            scope: Some(Scope { by: Some(scope::By::Assignment("a".into())) }),
            author: Some(Author { id: student.into(), ..Author::default() }),
            work: Some(submit_request::Work::Program(program)),
            ..SubmitRequest::default()
        };
        grading_service_client::GradingServiceClient::new(connect_as(&daemon, token).await)
            .submit(request)
            .await
    };
    for n in 0..many {
        submit(&eager, "s1", n).await.unwrap();
    }
    assert!(submit(&eager, "s1", many).await.unwrap_err().message().contains(&format!("queued={many}")));
    let quick = submit(&other, "s2", 0).await.unwrap().into_inner().run.unwrap().id;
    let mut history = HistoryServiceClient::new(connect_as(&daemon, &other).await);
    history.get_run(GetRunRequest { run: quick, wait: true, score_first: false }).await.unwrap();
    assert_eq!(fields(&desk.json("history --student s1 --limit 0"), "run", "verdict"), vec!["-"; many]);

    let history = HistoryServiceClient::new(connect_as(&daemon, &eager).await);
    let wait =
        async || history.clone().get_run(GetRunRequest { run: 2, wait: true, score_first: false }).await;
    let mut waits: futures_util::stream::FuturesUnordered<_> = (0..3).map(|_| wait()).collect();
    assert!(waits.next().await.unwrap().unwrap_err().message().contains("calls=2"));
    assert!(tokio::time::timeout(std::time::Duration::from_millis(300), waits.next()).await.is_err());
}

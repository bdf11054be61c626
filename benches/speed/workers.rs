//! What grading through NATS costs, and how many workers one daemon can keep busy.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_nats::jetstream::consumer::PullConsumer;
use futures_util::StreamExt;
use serde_json::{Value, json};
use snapjudge::model::{CaseOutcome, Digest, Grading, Usage, Verdict};
use snapjudge::nats::protocol::{self, BEAT, Checked, Header, Heartbeat, Orders};
use snapjudge::nats::{NatsLink, NatsServer, Side};

use crate::harness::*;
use crate::measure::{medians, target, timed};
use crate::nats::Nats;
use crate::students::Language::{Cpp, Python};
use crate::students::Quality::{Right, Wrong};
use crate::students::{SYSTEM_PATH, count_runs, program, serve};

/// What a simulated worker sleeps for in place of a grading.
const SIMULATED_GRADING: Duration = Duration::from_millis(100);

const SNAP_CASES: usize = 53;

fn until_ready(desk: &Desk, workers: usize) {
    eventually(|| fields(&desk.json("queue"), "worker", "state") == vec!["ready"; workers]);
}

pub fn against_local_grading() {
    const STUDENTS: usize = 60;
    let nats = Nats::with_jetstream().unwrap();
    let here = Desk::new();
    let there = Desk::new();
    let _daemons = [serve(&here, ""), serve(&there, &format!("--jobs 0 --nats {}", nats.url()))];
    let mut worker = there.command(&format!("worker --data worker --name lab-1 --nats {}", nats.url()));
    let _worker =
        Process(worker.env("PATH", SYSTEM_PATH).stderr(std::process::Stdio::null()).spawn().unwrap());
    until_ready(&there, 1);
    // Both precompile their headers meanwhile.
    std::thread::sleep(Duration::from_secs(30));
    let quality = |student| if student % 10 == 9 { Wrong } else { Right };
    let mut rounds = 0..;
    let [local, remote] = medians(5, || {
        let round = rounds.next().unwrap();
        [(&here, "-"), (&there, "lab-1")].map(|(desk, worker)| {
            for student in 100..100 + STUDENTS {
                let (extension, source) = program([Python, Cpp][student % 3 / 2], quality(student), student);
                desk.write(&format!("class/s{student}.{extension}"), source);
            }
            desk.run(&format!("assignment create hw{round} --suite snap")).status(0);
            let (lines, seconds) = timed(|| desk.json(&format!("grade class --assignment hw{round}")));
            let deserved = |student| {
                format!("{} {worker}", if quality(student) == Right { "accepted" } else { "wrong_answer" })
            };
            assert_eq!(
                fields(&lines, "run", "verdict worker"),
                Vec::from_iter((100..100 + STUDENTS).map(deserved))
            );
            seconds
        })
    });
    let figure = format!("{remote:.1} s against {local:.1} s, {:.2}x", remote / local);
    target("one worker within 15% of local grading", figure, remote <= 1.15 * local);
}

pub fn simulated() {
    for (workers, jobs) in [(1, 100), (10, 1000), (100, 3000)] {
        let [rate] = medians(3, || [jobs_a_second(workers, jobs)]);
        let most = workers as f64 / SIMULATED_GRADING.as_secs_f64();
        println!("{workers} simulated workers: {rate:.0} jobs a second, of the {most:.0} that they could do");
    }
}

/// From when the first job begins until the last result is stored.
fn jobs_a_second(workers: usize, jobs: usize) -> f64 {
    let nats = Nats::with_jetstream().unwrap();
    let desk = Desk::new();
    let daemon = serve(&desk, &format!("--jobs 0 --nats {}", nats.url()));
    for student in 0..jobs {
        desk.write(&format!("class/s{student}.py"), program(Python, Right, student).1);
    }
    let count = |condition: &str| count_runs(&desk, condition);
    // The work is in the queue before any worker comes, and nobody waits for it.
    let grade = Process(daemon.command(&desk, "grade class --suite snap").spawn().unwrap());
    eventually(|| count("TRUE") == jobs);
    drop(grade);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let began = Arc::new(Mutex::new(Vec::new()));
    for id in 0..workers {
        runtime.spawn(simulate_a_worker(nats.url(), id as u64, began.clone()));
    }
    while began.lock().unwrap().len() < jobs {
        std::thread::sleep(Duration::from_millis(10));
    }
    eventually(|| count("state != 'complete'") == 0);
    let seconds = began.lock().unwrap()[0].elapsed().as_secs_f64();
    assert_eq!(
        (count("verdict = 'accepted' AND worker NOT NULL"), began.lock().unwrap().len()),
        (jobs, jobs)
    );
    jobs as f64 / seconds
}

/// It has one core and a connection of its own, and says all that a real one would. It notes when each job `began`.
async fn simulate_a_worker(url: String, id: u64, began: Arc<Mutex<Vec<Instant>>>) {
    let link = NatsServer::parse(&url).unwrap().connect(Side::Worker).await.unwrap();
    let queue = send_status(&link, id).await.queues.unwrap().bulk;
    let beating = link.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(BEAT).await;
            send_status(&beating, id).await;
        }
    });
    let consumer: PullConsumer =
        link.jetstream.get_consumer_from_stream(queue, protocol::STREAM).await.unwrap();
    let steps = progress();
    let answer = protocol::encode(&json!({"Done": {"Graded": [all_accepted(), null]}}));
    loop {
        let mut batch = consumer.batch().max_messages(1).expires(3 * BEAT).messages().await.unwrap();
        let Some(Ok(task)) = batch.next().await else { continue };
        began.lock().unwrap().push(Instant::now());
        let place =
            [(Header::Task, Header::Task.number(&task).unwrap()), (Header::Worker, id), (Header::Offset, 0)];
        let headers = || protocol::headers(&place);
        link.client
            .request_with_headers(protocol::REPORT, headers(), protocol::encode(&"Begun"))
            .await
            .unwrap();
        for step in &steps {
            link.client
                .publish_with_headers(protocol::REPORT, headers(), protocol::encode(step))
                .await
                .unwrap();
        }
        tokio::time::sleep(SIMULATED_GRADING).await;
        link.client.request_with_headers(protocol::REPORT, headers(), answer.clone()).await.unwrap();
        task.ack().await.unwrap();
    }
}

async fn send_status(link: &NatsLink, id: u64) -> Orders {
    let toolchains = vec![("python".into(), "simulated".into())];
    let checked = Some(Checked { settings: Digest::of(b""), toolchains, faults: Vec::new() });
    let status =
        protocol::encode(&Heartbeat { name: format!("lab-{id}"), cores: 1, checked, ..Heartbeat::default() });
    let orders = link.client.request_with_headers(
        protocol::STATUS,
        protocol::headers(&[(Header::Worker, id)]),
        status,
    );
    protocol::decode(&orders.await.unwrap().payload).unwrap()
}

fn progress() -> Vec<Value> {
    let group_done = |place| json!({"GroupDone": [place, {"name": "1", "verdict": "Accepted"}]});
    [json!("Compiled")].into_iter().chain((0..5).map(group_done)).collect()
}

fn all_accepted() -> Grading {
    let outcome = |index| CaseOutcome {
        index,
        verdict: Verdict::Accepted,
        given: Some("ROSE".into()),
        message: None,
        judge_message: None,
        share: 1.0,
        usage: Some(Usage { cpu_ms: 1, memory_kib: 9000 }),
    };
    Grading { outcomes: Arc::new((0..SNAP_CASES).map(outcome).collect()), ..Grading::bare(Verdict::Accepted) }
}

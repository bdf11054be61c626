//! Where work goes, and what is believed of it, with a real NATS server and workers whose runners are fakes.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::StreamExt;
use jiff::Timestamp;
use tempfile::TempDir;

use super::course::*;
use super::fake_runner::FakeRunner;
use super::nats::Nats;
use crate::data_folder::DataFolder;
use crate::model::{
    HandIn, NewCase, NewSubmission, NewTry, QueueStatus, Rules, RunId, Scope, Settings, SourceFile, Stage,
    SuitePlan, UnfinishedRun, Verdict, Work, WorkerState, WorkerStatus,
};
use crate::nats::protocol::{self, Header, Heartbeat, Orders, PieceReceipt, TaskReport};
use crate::nats::{NatsLink, NatsServer, Side};
use crate::service::{Caller, Machines, ProcessKind};
use crate::worker::{Worker, WorkerOptions};

/// A daemon with the assignment `hw`, and its NATS server.
struct School {
    course: Course,
    nats: Nats,
    workers_folder: TempDir,
}

impl School {
    async fn new(cores: usize) -> Option<Self> {
        Some(Self::on(Nats::with_jetstream()?, cores).await)
    }

    async fn on(nats: Nats, cores: usize) -> Self {
        let machines =
            Machines { cores: Some(cores), nats: NatsServer::parse(&nats.url()).ok(), ..Machines::default() };
        let course =
            Course::on_machines(Arc::new(TempDir::new().unwrap()), ProcessKind::Daemon, machines).await;
        course.save_suite(1).await;
        let course = course.also("hw", Rules::default(), &[]).await;
        let school = Self { course, nats, workers_folder: TempDir::new().unwrap() };
        school.until(|queue| queue.trouble.is_none()).await;
        school
    }

    async fn until(&self, is_true: impl Fn(&QueueStatus) -> bool) -> QueueStatus {
        for _ in 0..6000 {
            match self.course.teacher.queue().await.unwrap() {
                queue if is_true(&queue) => return queue,
                _ => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
        panic!("it never came true: {:?}", self.course.teacher.queue().await)
    }

    /// Ends when the daemon has seen the result of its checks.
    async fn worker(
        &self,
        name: &str,
        languages: &[&str],
        runner: FakeRunner,
    ) -> (Arc<Worker>, Arc<FakeRunner>) {
        let runner = Arc::new(runner);
        let options = WorkerOptions {
            nats: NatsServer::parse(&self.nats.url()).unwrap(),
            name: name.into(),
            cores: Some(1),
            languages: languages.iter().map(|name| name.to_string()).collect(),
            cache_bytes: 1,
            isolation: None,
            runner: Some(runner.clone()),
        };
        let worker =
            Worker::start(DataFolder::open(self.workers_folder.path()).unwrap(), options).await.unwrap();
        let has_checked =
            |worker: &WorkerStatus| worker.name == name && worker.state != WorkerState::Checking;
        self.until(|queue| queue.workers.iter().any(has_checked)).await;
        (worker, runner)
    }

    async fn submit(&self, student: &str, file_name: &str, source: &str) -> RunId {
        let work = Work::Program(
            SourceFile { file_name: file_name.into(), source: source.to_owned().into() }.into(),
        );
        self.course
            .teacher
            .submit(self.course.submission(student, work), Timestamp::now())
            .await
            .unwrap()
            .run
            .id
    }

    /// Its verdict, score and worker.
    async fn result(&self, run: RunId) -> String {
        let run = self.course.service.queue.wait_for(run, Stage::Explained).await.unwrap();
        let score = run.score().map(|score| score.earned.to_string());
        let worker = run.work().unwrap().worker.clone();
        format!(
            "{} {} {}",
            run.verdict.unwrap(),
            score.unwrap_or("-".into()),
            worker.unwrap_or("here".into())
        )
    }

    async fn link(&self) -> NatsLink {
        NatsServer::parse(&self.nats.url()).unwrap().connect(Side::Worker).await.unwrap()
    }
}

fn runner_that(flag: fn(&FakeRunner) -> &std::sync::atomic::AtomicBool) -> FakeRunner {
    let runner = FakeRunner::default();
    flag(&runner).store(true, Relaxed);
    runner
}

#[tokio::test]
async fn work_waits_for_a_worker_with_its_language_and_holds_up_no_other() {
    let Some(school) = School::new(0).await else { return };
    let java = school.submit("s101", "a.java", "20").await;
    let c = school.submit("s102", "a.c", "30").await;
    assert_eq!(school.until(|_| true).await.queued, 2);
    let (_, only_c) = school.worker("lab-1", &["c"], FakeRunner::default()).await;
    assert_eq!(school.result(c).await, "memory_limit 30 lab-1");
    let queue = school.until(|queue| queue.runs[0].note.is_some()).await;
    assert_eq!(
        (queue.queued, queue.runs[0].note.as_deref()),
        (1, Some("waiting for a worker that has java"))
    );
    school.worker("lab-2", &["java"], FakeRunner::default()).await;
    assert_eq!(
        (school.result(java).await, only_c.compiled.load(Relaxed)),
        ("memory_limit 20 lab-2".into(), 1)
    );
    school.course.service.stop().await;
}

#[tokio::test]
async fn a_daemon_leaves_a_language_that_it_lacks_to_a_worker_that_has_yet_to_come() {
    let Some(school) = School::new(1).await else { return };
    let pascal = school.submit("s101", "a.pas", FULL).await;
    let c = school.submit("s102", "a.c", FULL).await;
    assert_eq!(school.result(c).await, "accepted 100 here");
    school.worker("lab-1", &["pascal"], FakeRunner::default()).await;
    assert_eq!(school.result(pascal).await, "accepted 100 lab-1");
    school.course.service.stop().await;
}

#[tokio::test]
async fn however_much_waits_for_a_missing_language_other_work_goes_on() {
    let Some(school) = School::new(0).await else { return };
    school.worker("lab-1", &["java"], FakeRunner::default()).await;
    let mut class = Vec::from_iter((0..510).map(|number| file(&format!("s{number}"), FULL)));
    let work = Ok(Work::Program(SourceFile { file_name: "a.java".into(), source: FULL.into() }.into()));
    class.push(HandIn { work, ..file("last", FULL) });
    school.course.start_import(&class).await;
    school.until(|queue| queue.workers[0].done == 1).await;
    school.course.service.stop().await;
}

#[tokio::test]
async fn a_worker_whose_disk_fails_takes_no_more_work_and_costs_no_mark() {
    let Some(school) = School::new(0).await else { return };
    school.worker("lab-1", &[], FakeRunner::default()).await;
    let scratch = std::fs::read_dir(school.workers_folder.path().join("scratch")).unwrap().next().unwrap();
    let files = scratch.unwrap().path().join("files");
    std::fs::remove_dir(&files).and_then(|()| std::fs::write(&files, "")).unwrap();
    let run = school.submit("s101", "a.c", FULL).await;
    school.until(|queue| queue.workers[0].state == WorkerState::Unfit).await;
    school.worker("lab-2", &[], FakeRunner::default()).await;
    assert_eq!(school.result(run).await, "accepted 100 lab-2");
    school.course.service.stop().await;
}

#[tokio::test]
async fn a_failure_of_the_judges_is_tried_elsewhere_and_after_three_is_a_judge_error() {
    let Some(school) = School::new(0).await else { return };
    let (_, first) = school.worker("lab-1", &[], runner_that(|runner| &runner.is_failing)).await;
    assert_eq!(school.result(school.submit("s101", "a.c", FULL).await).await, "judge_error - lab-1");
    assert_eq!(first.compiled.load(Relaxed), 3);
    school.worker("lab-2", &[], FakeRunner::default()).await;
    for student in ["s102", "s103", "s104", "s105"] {
        assert_eq!(school.result(school.submit(student, "a.c", FULL).await).await, "accepted 100 lab-2");
    }
    let queue = school.until(|_| true).await;
    assert_eq!((queue.workers[0].failed, queue.workers[1].done), (first.compiled.load(Relaxed) as i64, 4));
    school.course.service.stop().await;
}

#[tokio::test]
async fn a_worker_that_breaks_gives_no_mark_and_takes_no_more_work() {
    let Some(school) = School::new(1).await else { return };
    let (_, from_the_start) = school.worker("lab-1", &[], runner_that(|runner| &runner.is_broken)).await;
    let (_, later) = school.worker("lab-2", &[], FakeRunner::default()).await;
    later.is_broken.store(true, Relaxed);
    for student in ["s101", "s102"] {
        assert_eq!(school.result(school.submit(student, "a.c", FULL).await).await, "accepted 100 here");
    }
    assert_eq!([from_the_start, later].map(|runner| runner.compiled.load(Relaxed)), [0, 1]);
    for worker in school.until(|_| true).await.workers {
        assert!(worker.state == WorkerState::Unfit && worker.trouble.unwrap().contains("it is broken"));
    }
    school.course.service.stop().await;
}

#[tokio::test]
async fn a_time_out_on_a_slow_worker_counts_only_once_a_quick_machine_has_it_too() {
    let Some(school) = School::new(0).await else { return };
    school.worker("slow", &[], runner_that(|runner| &runner.is_slow)).await;
    let right = school.submit("s101", "a.c", FULL).await;
    let looping = school.submit("s102", "a.c", "0 loops").await;
    let slow_to_compile = school.submit("s103", "a.c", "20+30+50 templates").await;
    let waits = |run: &UnfinishedRun| run.note.as_ref().is_some_and(|note| note.contains("as fast as"));
    assert_eq!(school.until(|queue| queue.runs.iter().all(waits)).await.queued, 3);
    school.worker("quick", &[], FakeRunner::default()).await;
    assert_eq!(
        [school.result(right).await, school.result(looping).await],
        ["accepted 100 quick", "time_limit 0 quick"]
    );
    assert_eq!(school.result(slow_to_compile).await, "accepted 100 quick");
    school.course.service.stop().await;
}

#[tokio::test]
async fn a_pass_that_only_a_quick_worker_allows_is_graded_again_by_the_daemon() {
    let Some(school) = School::new(1).await else { return };
    let (_, quick) = school.worker("quick", &[], runner_that(|runner| &runner.is_quick)).await;
    assert_eq!(school.result(school.submit("s101", "a.c", FULL).await).await, "accepted 100 quick");
    let borderline = school.submit("s102", "a.c", "20+30+50 borderline").await;
    assert_eq!(school.result(borderline).await, "time_limit 0 here");
    assert_eq!(quick.compiled.load(Relaxed), 2);
    school.course.service.stop().await;
}

#[tokio::test]
async fn a_worker_of_the_daemons_speed_checks_such_a_pass_when_the_daemon_cannot() {
    let Some(school) = School::new(0).await else { return };
    let (_, quick) = school.worker("quick", &[], runner_that(|runner| &runner.is_quick)).await;
    let alone = school.submit("s101", "a.c", "20+30+50 borderline").await;
    assert_eq!(school.result(alone).await, "accepted 100 quick");
    school.worker("usual", &[], FakeRunner::default()).await;
    // The two workers share a queue, so it takes a few runs for one to begin on the quick worker.
    for number in 102..150 {
        let run = school.submit(&format!("s{number}"), "a.c", "20+30+50 borderline").await;
        assert_eq!(school.result(run).await, "time_limit 0 usual");
        if quick.compiled.load(Relaxed) > 1 {
            return school.course.service.stop().await;
        }
    }
    panic!("no run began on the quick worker");
}

#[tokio::test]
async fn a_try_that_runs_out_of_time_on_a_slow_worker_is_run_again_by_the_daemon() {
    let Some(school) = School::new(1).await else { return };
    let (_, slow) = school.worker("slow", &[], runner_that(|runner| &runner.is_slow)).await;
    let source = SourceFile { file_name: "a.c".into(), source: FULL.into() };
    let new = NewTry {
        scope: school.course.scope(),
        part: None,
        program: source.into(),
        input: None,
        test: None,
        trace: false,
    };
    let tried = school.course.student("s101").await.try_program(new).await.unwrap();
    assert_eq!((tried.cases[0].verdict, slow.compiled.load(Relaxed)), (Some(Verdict::Accepted), 1));
    school.course.service.stop().await;
}

#[tokio::test]
async fn while_nats_is_away_the_queue_says_so_and_does_not_blame_the_workers() {
    let Some(mut school) = School::new(0).await else { return };
    school.worker("lab-1", &[], FakeRunner::default()).await;
    school.nats.kill();
    let run = school.submit("s101", "a.c", FULL).await;
    let blames_nats = |note: &String| note.starts_with("waiting, because no NATS server answers");
    school.until(|queue| queue.runs[0].note.as_ref().is_some_and(blames_nats)).await;
    // With NATS there, the worker would count as silent by now.
    tokio::time::sleep(6 * protocol::BEAT).await;
    assert_eq!(school.until(|_| true).await.workers[0].state, WorkerState::Ready);
    school.nats.start_again();
    assert_eq!(school.result(run).await, "accepted 100 lab-1");
    school.course.service.stop().await;
}

#[tokio::test]
async fn progress_is_live_and_a_worker_that_is_stopped_hands_its_work_back() {
    let Some(school) = School::new(0).await else { return };
    let (first, _) = school.worker("lab-1", &[], runner_that(|runner| &runner.has_endless_runs)).await;
    let looping = school.submit("s101", "a.c", "0 loops").await;
    let wrong = school.submit("s102", "a.c", "20 wrong").await;
    let mut watch = Caller::Teacher(school.course.teacher.clone()).watch(looping).await.unwrap();
    while watch.next().await.unwrap().unwrap().groups.len() != 4 {}
    let scored = school.course.service.queue.wait_for(wrong, Stage::Scored).await.unwrap();
    assert!(scored.is_searching());
    assert_eq!(school.until(|_| true).await.runs[0].worker.as_deref(), Some("lab-1"));
    school.worker("lab-2", &[], FakeRunner::default()).await;
    first.stop(async {}).await;
    assert_eq!(
        [school.result(looping).await, school.result(wrong).await],
        ["time_limit 0 lab-2", "wrong_answer 20 lab-1"]
    );
    assert!(school.course.teacher.run(wrong).await.unwrap().counterexample().is_some());
    assert_eq!(school.until(|_| true).await.workers.len(), 1);
    school.course.service.stop().await;
}

#[tokio::test]
async fn a_task_and_an_answer_may_each_be_larger_than_a_message_and_neither_stays_in_nats() {
    let Some(nats) = Nats::start(Nats::new_address(), "jetstream {}\nmax_payload: 16KB") else { return };
    let school = School::on(nats, 0).await;
    school.worker("lab-1", &[], FakeRunner::default()).await;
    let case =
        |number| NewCase { name: format!("c{number}"), input: "2 3 1 1 2 3".into(), ..NewCase::default() };
    let plan = SuitePlan { name: suite("long"), points: Vec::new(), settings: Settings::default() };
    let mut upload = school.course.teacher.open_upload("", None, Some(plan)).await.unwrap();
    upload.judge(1, (0..9000).map(case).collect()).await.unwrap().await.unwrap();
    assert!(upload.close(9000).await.unwrap().suite_version.is_some());
    let work = program(&format!("0 {}", "secret ".repeat(140_000)));
    let new = NewSubmission { scope: Scope::Suite(suite("long")), ..school.course.submission("s101", work) };
    let run = school.course.teacher.submit(new, Timestamp::now()).await.unwrap().run.id;
    let run = school.course.service.queue.wait_for(run, Stage::Scored).await.unwrap();
    assert_eq!((run.verdict, run.passed), (Some(Verdict::Accepted), 9000));

    let jetstream = school.link().await.jetstream;
    let bytes_in = async |stream| jetstream.get_stream(stream).await.unwrap().cached_info().state.bytes;
    let emptied = async {
        // The language settings stay in the store for tasks.
        while bytes_in("snapjudge").await > 0 || bytes_in("OBJ_snapjudge_tasks").await > 1000 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), emptied).await.unwrap();
    school.course.service.stop().await;
}

#[tokio::test]
async fn an_answer_that_is_repeated_or_late_is_stored_once() {
    let Some(school) = School::new(0).await else { return };
    let link = school.link().await;
    let mut overheard = link.client.subscribe(protocol::REPORT).await.unwrap();
    school.worker("lab-1", &[], FakeRunner::default()).await;
    let run = school.submit("s101", "a.c", FULL).await;
    let answer = loop {
        let report = overheard.next().await.unwrap();
        if matches!(protocol::decode(&report.payload), Ok(TaskReport::Done(_))) {
            break report;
        }
    };
    let repeat = async || {
        let headers = answer.headers.clone().unwrap();
        let reply = link.client.request_with_headers(protocol::REPORT, headers, answer.payload.clone()).await;
        protocol::decode::<PieceReceipt>(&reply.ok()?.payload).ok()
    };
    tokio::select! { _ = repeat() => {}, _ = school.result(run) => {} }
    assert_eq!(school.result(run).await, "accepted 100 lab-1");
    assert!(repeat().await == Some(PieceReceipt::Unwanted));
    assert_eq!(school.course.service.totals().await.gradings, 1);
    school.course.service.stop().await;
}

#[tokio::test]
async fn a_worker_refuses_a_task_of_another_format_and_one_of_another_format_gets_none() {
    let Some(school) = School::new(0).await else { return };
    let link = school.link().await;
    let mut headers = protocol::headers(&[(Header::Worker, 7), (Header::Task, 7)]);
    headers.insert("Snapjudge-Format", "9.9.9/9");
    let status = protocol::encode(&Heartbeat { name: "newer".into(), cores: 1, ..Heartbeat::default() });
    let orders = link.client.request_with_headers(protocol::STATUS, headers.clone(), status).await.unwrap();
    assert!(protocol::decode::<Orders>(&orders.payload).unwrap().queues.is_none());
    let newer = school.until(|_| true).await.workers.remove(0);
    assert!(newer.state == WorkerState::Unfit && newer.trouble.unwrap().contains("9.9.9/9"));

    let mut overheard = link.client.subscribe(protocol::REPORT).await.unwrap();
    school.worker("lab-1", &[], FakeRunner::default()).await;
    let stream = link.jetstream.get_stream(protocol::STREAM).await.unwrap();
    let subject = loop {
        if let Some(consumer) = stream.consumers().next().await {
            break consumer.unwrap().config.filter_subject;
        }
    };
    link.jetstream.publish_with_headers(subject, headers, "{}".into()).await.unwrap().await.unwrap();
    let report = protocol::decode(&overheard.next().await.unwrap().payload);
    assert!(matches!(report, Ok(TaskReport::Failed(cause)) if cause.contains("9.9.9/9")));
    school.course.service.stop().await;
}

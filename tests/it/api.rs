//! The API's conventions, as a client of one's own meets them.

use snapjudge::api::v1::history_service_client::HistoryServiceClient;
use snapjudge::api::v1::judge_service_client::JudgeServiceClient;
use snapjudge::api::v1::judge_stream_request::Step;
use snapjudge::api::v1::judge_stream_response::Event;
use snapjudge::api::v1::*;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::harness::*;

pub fn open(request_id: &str) -> Step {
    Step::Open(OpenRun { request_id: request_id.into(), ..OpenRun::default() })
}

pub fn case(sequence: i64, text: &str) -> Case {
    Case { sequence, input: Some(case::Input::Text(text.into())), ..Case::default() }
}

pub fn batch(cases: &[(i64, &str)]) -> Step {
    Step::Batch(CaseBatch { cases: cases.iter().map(|&(sequence, text)| case(sequence, text)).collect() })
}

pub fn close(cases: i64) -> Step {
    Step::Close(CloseRun { cases })
}

/// Sends the steps, and gives a word on each reply and how the stream ended.
pub async fn exchange(daemon: &Daemon, steps: Vec<Step>) -> (String, Result<(), Status>) {
    let requests = tokio_stream::iter(steps.into_iter().map(|step| JudgeStreamRequest { step: Some(step) }));
    let mut replies = match JudgeServiceClient::new(connect(daemon).await).judge_stream(requests).await {
        Ok(replies) => replies.into_inner(),
        Err(status) => return (String::new(), Err(status)),
    };
    let mut seen = Vec::new();
    loop {
        match replies.message().await.map(|reply| reply.and_then(|reply| reply.event)) {
            Ok(Some(Event::Opened(run))) => seen.push(format!("run{}+{}", run.id, run.cases)),
            Ok(Some(Event::Results(results))) => {
                seen.extend(results.cases.iter().map(|case| format!("{}:{}", case.sequence, case.answer())));
            }
            Ok(Some(Event::Closed(run))) => seen.push(format!("closed{}", run.cases)),
            ending => return (seen.join(" "), ending.map(drop)),
        }
    }
}

#[tokio::test]
async fn a_request_id_resumes_its_run_and_stores_nothing_twice() {
    let desk = Desk::new();
    let daemon = desk.serve();
    let states = || fields(&desk.json("history"), "run", "state cases");

    let (seen, ending) = exchange(&daemon, vec![open("r"), batch(&[(0, ROSE_CASE), (0, CLASH_CASE)])]).await;
    assert_eq!((seen.as_str(), ending.unwrap_err().code()), ("run1+0 1:ROSE 2:CLASH", Code::InvalidArgument));
    assert_eq!(states(), ["interrupted 2"]);

    for opened in ["run1+2", "run1+3"] {
        let (seen, ending) =
            exchange(&daemon, vec![open("r"), batch(&[(2, CLASH_CASE), (3, SCARLET_CASE)]), close(3)]).await;
        assert_eq!((seen, ending.is_ok()), (format!("{opened} 2:CLASH 3:SCARLET closed3"), true));
        assert_eq!(states(), ["complete 3"]);
    }
    for other_cases in [batch(&[(1, SCARLET_CASE)]), batch(&[(4, ROSE_CASE)])] {
        assert_eq!(
            exchange(&daemon, vec![open("r"), other_cases]).await.1.unwrap_err().code(),
            Code::FailedPrecondition
        );
        assert_eq!(states(), ["complete 3"]);
    }
}

#[tokio::test]
async fn a_stream_that_breaks_the_rules_fails_with_details_and_completes_nothing() {
    let desk = Desk::new();
    let daemon = desk.serve();
    let piece = Step::Piece(Piece { data: "2 3".into(), of_expected: false });
    for (steps, field) in [
        (vec![batch(&[(1, ROSE_CASE)])], "open"),
        (vec![open(""), open("")], "open"),
        (vec![open(""), batch(&[(2, ROSE_CASE)])], "sequence"),
        (vec![open(""), batch(&[(1, ROSE_CASE), (1, ROSE_CASE)])], "sequence"),
        (vec![open(""), batch(&[(i64::MAX, ROSE_CASE), (0, ROSE_CASE)])], "sequence"),
        (vec![open(""), batch(&[(1, ROSE_CASE)]), close(2)], "close.cases"),
        (vec![open(""), piece, close(0)], "close"),
    ] {
        let status = exchange(&daemon, steps).await.1.unwrap_err();
        assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, field);
        assert_eq!(status.get_details_error_info().unwrap().domain, "snapjudge");
    }
    assert_eq!(fields(&desk.json("history"), "run", "state"), ["interrupted"; 6]);
}

#[tokio::test]
async fn batches_may_be_compressed_and_one_that_is_too_large_is_told_to_be_smaller() {
    let desk = Desk::new();
    let daemon = desk.serve();
    for is_compressed in [false, true] {
        let mut judge = JudgeServiceClient::new(connect(&daemon).await);
        if is_compressed {
            judge = judge.send_compressed(Gzip).accept_compressed(Gzip);
        }
        let mut upload = async |cases: usize| {
            let steps = [open(""), batch(&vec![(0, ROSE_CASE); cases]), close(cases as i64)];
            let requests = tokio_stream::iter(steps.map(|step| JudgeStreamRequest { step: Some(step) }));
            let mut replies = judge.judge_stream(requests).await?.into_inner();
            let mut last = None;
            while let Some(reply) = replies.message().await? {
                last = reply.event;
            }
            Ok::<_, Status>(last)
        };
        assert!(matches!(upload(500).await, Ok(Some(Event::Closed(Run { passed: 500, .. })))));
        let refusal = upload(400_000).await.unwrap_err();
        assert!(refusal.message().contains("send smaller batches"), "{refusal:?}");
    }
}

#[tokio::test]
async fn the_unary_call_stores_its_case_once() {
    let desk = Desk::new();
    let daemon = desk.serve();
    let mut judge = JudgeServiceClient::new(connect(&daemon).await);
    let request = JudgeCaseRequest { case: Some(case(0, CLASH_CASE)), request_id: "once".into() };
    let first = judge.judge_case(request.clone()).await.unwrap().into_inner();
    assert_eq!(first.result.as_ref().unwrap().witness.as_ref().unwrap().time, "2/5");
    assert_eq!(judge.judge_case(request.clone()).await.unwrap().into_inner(), first);
    let mut colleague = JudgeServiceClient::new(connect_as(&daemon, &desk.token("--teacher")).await);
    assert_eq!(colleague.judge_case(request).await.unwrap().into_inner().run.unwrap().id, 2);

    let broken = JudgeCaseRequest { case: Some(case(0, "x")), ..JudgeCaseRequest::default() };
    assert_eq!(
        judge.judge_case(broken).await.unwrap().into_inner().result.unwrap().verdict(),
        Verdict::InvalidInput
    );
    assert_eq!(fields(&desk.json("history"), "run", "state cases"), ["complete 1"; 3]);
}

#[tokio::test]
async fn a_page_token_holds_its_place_and_serves_only_its_own_question() {
    let desk = Desk::new();
    let daemon = desk.serve();
    let upload = || desk.pipe("upload -", ROSE_CASE).status(0);
    (0..3).for_each(|_| _ = upload());
    let mut history = HistoryServiceClient::new(connect(&daemon).await);
    let first = history
        .list_runs(ListRunsRequest { page_size: 2, ..ListRunsRequest::default() })
        .await
        .unwrap()
        .into_inner();
    upload();
    let next = ListRunsRequest { page_token: first.next_page_token, ..ListRunsRequest::default() };
    let second = history.list_runs(next.clone()).await.unwrap().into_inner();
    assert_eq!(first.runs.iter().chain(&second.runs).map(|run| run.id).collect::<Vec<_>>(), [3, 2, 1]);
    assert_eq!(second.next_page_token, "");

    let filter = Some(Filter { student: Some("s1".into()), ..Filter::default() });
    for request in
        [ListRunsRequest { filter, ..next.clone() }, ListRunsRequest { page_token: "é".into(), ..next }]
    {
        assert_eq!(history.list_runs(request).await.unwrap_err().code(), Code::InvalidArgument);
    }
}

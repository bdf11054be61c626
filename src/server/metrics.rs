//! Counts for Prometheus. They name no person, so they need no token.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use tokio::net::TcpListener;

use crate::model::{WorkerState, WorkerStatus};
use crate::service::{Service, Totals};

pub async fn serve(service: Arc<Service>, listener: TcpListener) {
    let page = async |State(service): State<Arc<Service>>| {
        ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], text(service.totals().await))
    };
    _ = axum::serve(
        listener,
        axum::Router::new().route("/metrics", axum::routing::get(page)).with_state(service),
    )
    .await;
}

fn text(totals: Totals) -> String {
    let metrics = [
        ("calls_total", "Calls, other than to health.", Some(totals.calls)),
        ("calls_refused_total", "Calls refused because of who made them.", Some(totals.refused_calls)),
        ("cases_total", "Uploaded cases that were solved.", Some(totals.cases)),
        ("gradings_total", "Submissions graded.", Some(totals.gradings)),
        ("judge_errors_total", "Gradings that ended in a judge error.", Some(totals.judge_errors)),
        ("runs_queued", "Submissions that wait for a core.", totals.queued),
        ("runs_running", "Uploads and gradings under way.", totals.running),
        ("nats_up", "Whether work can go to workers.", totals.is_nats_up.map(u64::from)),
    ];
    let entry = |(name, help, value): (&str, &str, Option<u64>)| {
        Some(format!("{}snapjudge_{name} {}\n", heading(name, help), value?))
    };
    metrics.into_iter().filter_map(entry).chain(of_workers(&totals.workers)).collect()
}

fn heading(name: &str, help: &str) -> String {
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    format!("# HELP snapjudge_{name} {help}\n# TYPE snapjudge_{name} {kind}\n")
}

/// Workers of one name are added up, since Prometheus refuses a line that is there twice.
fn of_workers(workers: &[WorkerStatus]) -> impl Iterator<Item = String> {
    type Measure = fn(&WorkerStatus) -> i64;
    let metrics: [(&str, &str, Measure); 5] = [
        ("worker_ready", "Whether a worker takes work.", |worker| {
            (worker.state == WorkerState::Ready).into()
        }),
        ("worker_jobs", "The cores that the worker grades on.", |worker| worker.jobs),
        ("worker_running", "The worker's gradings, tries and searches under way.", |worker| worker.running),
        ("worker_done_total", "Tasks that the worker has finished.", |worker| worker.done),
        ("worker_failed_total", "Tasks that failed on the worker because of a judge error.", |worker| {
            worker.failed
        }),
    ];
    metrics.into_iter().filter(|_| !workers.is_empty()).map(move |(name, help, measure)| {
        let mut by_name = BTreeMap::<_, i64>::new();
        for worker in workers {
            *by_name.entry(worker.name.replace('\\', "\\\\").replace('"', "\\\"")).or_default() +=
                measure(worker);
        }
        let lines = by_name
            .iter()
            .map(|(worker, value)| format!("snapjudge_{name}{{worker=\"{worker}\"}} {value}\n"));
        heading(name, help) + &lines.collect::<String>()
    })
}

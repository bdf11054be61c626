//! Counts for Prometheus. They name nobody, so they need no token.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use tokio::net::TcpListener;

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
        ("calls_refused_total", "Calls turned away for who made them.", Some(totals.refused_calls)),
        ("cases_total", "Uploaded cases that were solved.", Some(totals.cases)),
        ("gradings_total", "Submissions graded.", Some(totals.gradings)),
        ("judge_errors_total", "Gradings that ended in a judge error.", Some(totals.judge_errors)),
        ("runs_queued", "Submissions that wait for a core.", totals.queued),
        ("runs_running", "Uploads and gradings under way.", totals.running),
    ];
    let entry = |(name, help, value): (&str, &str, Option<u64>)| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        Some(format!(
            "# HELP snapjudge_{name} {help}\n# TYPE snapjudge_{name} {kind}\nsnapjudge_{name} {}\n",
            value?
        ))
    };
    metrics.into_iter().filter_map(entry).collect()
}

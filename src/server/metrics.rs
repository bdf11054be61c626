//! Counts for Prometheus. They name nobody, so they need no token.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::extract::State;
use axum::http::header;
use tokio::net::TcpListener;

use crate::judge::Judge;

pub async fn serve(judge: Arc<Judge>, listener: TcpListener) {
    let page = async |State(judge): State<Arc<Judge>>| {
        ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], text(&judge).await)
    };
    _ = axum::serve(
        listener,
        axum::Router::new().route("/metrics", axum::routing::get(page)).with_state(judge),
    )
    .await;
}

async fn text(judge: &Judge) -> String {
    let counters = &judge.counters;
    let (queued, running) = judge.store.unfinished_counts().await.ok().unzip();
    let metrics = [
        ("calls_total", "Calls, other than to health.", Some(counters.calls.load(Relaxed))),
        ("calls_refused_total", "Calls turned away for who made them.", Some(counters.refused.load(Relaxed))),
        ("cases_total", "Uploaded cases that were solved.", Some(counters.cases.load(Relaxed))),
        ("gradings_total", "Submissions graded.", Some(counters.gradings.load(Relaxed))),
        (
            "judge_errors_total",
            "Gradings that ended in a judge error.",
            Some(counters.judge_errors.load(Relaxed)),
        ),
        ("runs_queued", "Submissions that wait for a core.", queued),
        ("runs_running", "Uploads and gradings under way.", running),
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

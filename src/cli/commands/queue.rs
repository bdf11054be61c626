//! `snapjudge queue`.

use anyhow::Result;
use serde_json::json;

use crate::cli::view::{self, Cell, TextTable, json};
use crate::cli::{Exit, Output, Session};
use crate::model::text::{count, printable};
use crate::model::{QueueStatus, UnfinishedRun, WAITS_FOR_THE_DISK, WorkerStatus};

/// The table lists only this many runs. `--json` prints all the runs that the daemon sends.
const RUNS_SHOWN: usize = 20;

/// Show what waits, what runs, and where
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge queue")]
pub struct Args {}

pub async fn run(_: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let status = session.client().await?.queue().await?;
    if out.json {
        as_json(&status, out);
    } else {
        as_text(&status, out);
    }
    Ok(Exit::Done)
}

fn as_json(
    QueueStatus { queued, running, jobs, nats, trouble, disk_full, workers, runs }: &QueueStatus,
    out: &mut Output,
) {
    out.json_line(&json::object(json!({
        "type": "queue", "queued": queued, "running": running, "jobs": jobs, "nats": nats, "trouble": trouble,
        "disk_full": disk_full,
    })));
    for WorkerStatus { name, state, jobs, running, done, failed, languages, slowness, trouble } in workers {
        out.json_line(&json::object(json!({
            "type": "worker", "name": name, "state": state.to_string(), "jobs": jobs, "running": running,
            "done": done, "failed": failed, "languages": languages, "slowness": slowness, "trouble": trouble,
        })));
    }
    for UnfinishedRun { run, state, student, assignment, part, worker, note } in runs {
        out.json_line(&json::object(json!({
            "type": "job", "run": run.0, "state": state.to_string(), "student": student.as_str(),
            "assignment": assignment.as_str(), "part": part.as_str(), "worker": worker, "note": note,
        })));
    }
}

fn as_text(status: &QueueStatus, out: &mut Output) {
    let here = format!("{} on the judge's machine", count(status.jobs, "core"));
    let elsewhere = status
        .nats
        .as_ref()
        .map(|nats| format!(", and {} through {nats}", count(status.workers.len(), "worker")));
    out.line(format_args!(
        "{} waiting, {} running; {here}{}",
        status.queued,
        status.running,
        elsewhere.unwrap_or_default()
    ));
    if status.disk_full {
        view::warning(WAITS_FOR_THE_DISK);
    }
    status.trouble.iter().for_each(view::warning);
    if !status.workers.is_empty() {
        let row = |worker: &WorkerStatus| {
            let counts = [worker.jobs, worker.running, worker.done, worker.failed].map(Cell::new);
            let abilities = [format!("{:.1}x", worker.slowness), worker.languages.join(" ")].map(Cell::new);
            [Cell::new(&worker.name), Cell::new(worker.state)]
                .into_iter()
                .chain(counts)
                .chain(abilities)
                .collect()
        };
        let header = ["WORKER", "STATE", "CORES", "RUNNING", "DONE", "FAILED", "TAKES", "LANGUAGES"];
        out.line("");
        out.table(&TextTable::new(header, status.workers.iter().map(row)));
    }
    for WorkerStatus { name, trouble, .. } in &status.workers {
        trouble.iter().for_each(|trouble| out.line(printable(&format!("{name}: {trouble}"))));
    }
    if !status.runs.is_empty() {
        let row = |run: &UnfinishedRun| {
            let whose = [run.student.as_str(), run.assignment.as_str(), run.part.as_str()].map(Cell::new);
            let place = Cell::optional(run.worker.as_ref().or(run.note.as_ref()));
            [Cell::new(run.run), Cell::new(run.state)].into_iter().chain(whose).chain([place]).collect()
        };
        let header = ["RUN", "STATE", "STUDENT", "ASSIGNMENT", "PART", "WORKER"];
        out.line("");
        out.table(&TextTable::new(header, status.runs.iter().take(RUNS_SHOWN).map(row)));
    }
    if status.runs.len() > RUNS_SHOWN {
        out.line(format_args!("only the first {RUNS_SHOWN} are shown; --json gives more"));
    }
}

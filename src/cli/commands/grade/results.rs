//! Waits for the runs, and shows them.

use anyhow::{Context, Result, anyhow, bail};
use serde_json::json;

use super::print_notes;
use crate::cli::view::{self, results};
use crate::cli::work::{Nameless, Reading};
use crate::cli::{Exit, Output};
use crate::client::Client;
use crate::model::text::count;
use crate::model::{Fate, HandIn, HandInReceipt, Import, NewSubmission, Receipt, Run, Verdict};

fn is_graded(run: &Run) -> bool {
    run.verdict != Some(Verdict::JudgeError)
}

fn report_judge_error(run: &Run, label: &str) {
    if !is_graded(run) {
        view::error(format_args!(
            "{label} has no score: {}",
            run.message.as_deref().unwrap_or("the judge failed")
        ));
    }
}

/// Submits one student's work by itself: all its parts first, so that none is late for waiting on another.
pub async fn of_one(client: &Client, import: Import, reading: Reading, out: &mut Output) -> Result<Exit> {
    if let Some(Nameless { label, cause, .. }) = reading.nameless.first() {
        bail!("{label}: {cause}");
    }
    let (mut receipts, mut refusals) = (Vec::new(), Vec::new());
    for hand_in in reading.hand_ins {
        let label = hand_in.label.clone();
        match submit(client, &import, hand_in).await {
            Ok(receipt) => {
                print_notes(&label, receipt.run.student().filter(|_| receipt.off_roster), &receipt.notes);
                receipts.push((label, receipt));
            }
            Err(refusal) => refusals.push(refusal),
        }
    }
    if receipts.is_empty() {
        return Err(refusals.remove(0));
    }
    refusals.iter().for_each(view::error);
    let mut is_in_order = refusals.is_empty();
    for (place, (label, receipt)) in receipts.into_iter().enumerate() {
        let progress = view::progress(Some(1), "submission");
        let run = client.finished_run(receipt.run.id).await?;
        drop(progress);
        if receipt.unchanged {
            view::note(format_args!("{label} is unchanged since run {}", run.id));
        }
        if place > 0 && !out.json {
            out.line("");
        }
        results::whole_run(out, client, &run).await?;
        out.flush();
        report_judge_error(&run, &label);
        is_in_order &= is_graded(&run) && !receipt.off_roster;
    }
    Ok(Exit::fine_if(is_in_order))
}

async fn submit(
    client: &Client,
    import: &Import,
    HandIn { author, part, label, work, .. }: HandIn,
) -> Result<Receipt> {
    let work = work.map_err(|cause| anyhow!("{label}: {cause}"))?;
    let Import { scope, handed_in, hunt, .. } = import.clone();
    match client
        .submit(NewSubmission { scope, part, author, handed_in, late: None, modified: None, work, hunt })
        .await
    {
        Err(error) if error.is_about_the_request() => bail!("{label}: {error}"),
        receipt => Ok(receipt?),
    }
}

pub async fn of_class(
    client: &Client,
    reading: &Reading,
    receipts: &[HandInReceipt],
    out: &mut Output,
) -> Result<Exit> {
    report_unreadable(reading, receipts);
    let progress = view::progress(Some(receipts.len()), "students");
    let mut rows = Vec::new();
    for (sent, receipt) in reading.sent.iter().zip(receipts) {
        let run = match &receipt.fate {
            Fate::Taken { run, .. } => Ok(client.finished_run(run.context("the judge gave no run")?).await?),
            Fate::Unreadable { cause, .. } => Err(cause.clone()),
        };
        print_json(client, receipt.student.as_str(), &run, out).await?;
        progress.suspend(|| {
            out.flush();
            run.iter().for_each(|run| report_judge_error(run, &sent.label));
        });
        progress.inc(1);
        rows.push((receipt.student.as_str(), run));
    }
    drop(progress);
    for Nameless { student, cause, .. } in &reading.nameless {
        let run = Err(cause.clone());
        print_json(client, student, &run, out).await?;
        rows.push((student, run));
    }

    let runs: Vec<&Run> = rows.iter().flat_map(|(_, run)| run).collect();
    let graded = runs.iter().filter(|run| is_graded(run)).count();
    if !out.json {
        let suite = runs.first().and_then(|run| results::versioned(&run.suite, run.suite_version));
        let on = suite.map(|suite| format!(" on {suite}")).unwrap_or_default();
        let unchanged = match receipts
            .iter()
            .filter(|receipt| matches!(receipt.fate, Fate::Taken { unchanged: true, .. }))
            .count()
        {
            0 => String::new(),
            unchanged => format!(" ({unchanged} unchanged)"),
        };
        let students = count(rows.len(), "student");
        out.table(&results::class_table(&rows));
        out.line("");
        out.line(format_args!(
            "Graded {graded} of {students}{on}{unchanged}. `snapjudge show RUN` gives the details."
        ));
    }
    let is_in_order = reading.nameless.is_empty() && receipts.iter().all(HandInReceipt::is_in_order);
    Ok(Exit::fine_if(is_in_order && graded == runs.len()))
}

fn report_unreadable(reading: &Reading, receipts: &[HandInReceipt]) {
    for (sent, receipt) in reading.sent.iter().zip(receipts) {
        match &receipt.fate {
            Fate::Unreadable { cause, resolved: true } => {
                view::note(format_args!("{}: {cause}; other work was graded in its place", sent.label))
            }
            Fate::Unreadable { cause, resolved: false } => {
                view::error(format_args!("{}: {cause}", sent.label))
            }
            Fate::Taken { .. } => {}
        }
    }
    reading
        .nameless
        .iter()
        .for_each(|Nameless { label, cause, .. }| view::error(format_args!("{label}: {cause}")));
}

async fn print_json(
    client: &Client,
    student: &str,
    run: &Result<Run, String>,
    out: &mut Output,
) -> Result<()> {
    match run {
        Ok(run) if out.json => results::whole_run(out, client, run).await?,
        Err(cause) if out.json => {
            out.json_line(&json!({"type": "ungraded", "student": student, "message": cause}))
        }
        _ => {}
    }
    Ok(())
}

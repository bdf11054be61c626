//! Waits for the runs, and shows them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result, bail};
use serde_json::json;

use crate::api::for_command_line;
use crate::cli::view::class::{ClassRow, class_table, is_explained_by_a_case};
use crate::cli::view::{self, json, results};
use crate::cli::{Exit, Output};
use crate::client::Client;
use crate::formats::hand_ins::{ParsedWork, UnattributedFiles};
use crate::model::text::{count, list};
use crate::model::{
    AssignmentName, GradebookQuery, HandInOutcome, HandInReceipt, Mark, Progress, Run, RunId, SAMPLE_GROUP,
    Scope, Verdict,
};

fn is_graded(run: &Run) -> bool {
    run.verdict != Some(Verdict::JudgeError)
}

fn report_judge_error(run: &Run, label: &str) {
    if !is_graded(run) {
        view::error(format_args!(
            "{label} has no score: {}",
            run.message.as_deref().unwrap_or("the judge failed")
        ));
        if run.work().and_then(|work| work.isolation).is_none() {
            view::note("`snapjudge doctor` checks this machine, and says what to do if something is missing");
        }
    }
}

/// Shows the runs of one student's work. It fails if all of that work was refused.
pub async fn of_one(
    client: &Client,
    parsed: &ParsedWork,
    receipts: &[HandInReceipt],
    out: &mut Output,
) -> Result<Exit> {
    let mut taken = Vec::new();
    let mut refusals = Vec::new();
    for (sent, receipt) in parsed.sent.iter().zip(receipts) {
        match &receipt.outcome {
            HandInOutcome::Taken { run, unchanged } => {
                taken.push((&sent.label, run.context("the judge returned no result")?, *unchanged))
            }
            HandInOutcome::Unreadable { cause, .. } => {
                refusals.push(format!("{}: {}", sent.label, for_command_line(cause)))
            }
        }
    }
    if taken.is_empty() {
        bail!(refusals.remove(0));
    }
    refusals.iter().for_each(view::error);
    let mut is_in_order = receipts.iter().all(HandInReceipt::is_in_order);
    for (place, (label, run, unchanged)) in taken.into_iter().enumerate() {
        let run = follow(client, run).await?;
        if unchanged {
            view::note(format_args!("{label} is unchanged since run {}", run.id));
        }
        if place > 0 && !out.json {
            out.line("");
        }
        results::whole_run(out, client, &run).await?;
        out.flush();
        report_judge_error(&run, label);
        is_in_order &= is_graded(&run);
    }
    Ok(Exit::fine_if(is_in_order))
}

/// Waits for a run, and on a terminal shows how far it has come.
async fn follow(client: &Client, run: RunId) -> Result<Run> {
    let bar = view::progress(Some(1), "submission");
    let samples_are_shown = AtomicBool::new(false);
    let show = |Progress { place, groups, searching, .. }| {
        let samples = groups.iter().find(|group| group.name == SAMPLE_GROUP).and_then(|group| group.verdict);
        if let Some(verdict) = samples
            && !samples_are_shown.swap(true, Relaxed)
        {
            bar.suspend(|| view::note(format_args!("samples: {verdict}")));
        }
        bar.set_length(groups.len().max(1) as u64);
        bar.set_position(groups.iter().filter(|group| group.verdict.is_some()).count() as u64);
        bar.set_message(match place {
            Some(place) => format!("submission, number {place} in the queue"),
            None if searching => "search for a counterexample".into(),
            None if groups.is_empty() => "submission".into(),
            None => "subtasks".into(),
        });
    };
    let watch = async {
        if !bar.is_hidden() {
            client.watch_run(run, show).await;
        }
        std::future::pending().await
    };
    let score_then_the_rest = async {
        let scored = client.scored_run(run).await?;
        if let Some(score) = scored.score()
            && scored.is_searching()
            && !bar.is_hidden()
        {
            bar.suspend(|| view::note(format_args!("score: {score}")));
        }
        client.finished_run(run).await
    };
    tokio::select! {
        run = score_then_the_rest => Ok(run?),
        never = watch => never,
    }
}

pub async fn of_class(
    client: &Client,
    scope: Scope,
    parsed: &ParsedWork,
    receipts: &[HandInReceipt],
    out: &mut Output,
) -> Result<Exit> {
    report_unreadable(parsed, receipts);
    let progress = view::progress(Some(receipts.len()), "submissions");
    let mut rows = Vec::new();
    // Counterexamples come after all the scores, so the bar would stand still at the first wrong program.
    let count_scores = async {
        for receipt in receipts {
            if let HandInOutcome::Taken { run: Some(run), .. } = receipt.outcome
                && !progress.is_hidden()
            {
                _ = client.scored_run(run).await;
            }
            progress.inc(1);
        }
        progress.set_message("submissions are scored; looking for counterexamples");
        std::future::pending().await
    };
    let show_runs = async {
        for (sent, HandInReceipt { student, name, late_seconds, outcome, .. }) in
            parsed.sent.iter().zip(receipts)
        {
            let run = match outcome {
                HandInOutcome::Taken { run, .. } => {
                    Ok(client.finished_run(run.context("the judge returned no result")?).await?)
                }
                HandInOutcome::Unreadable { cause, .. } => Err(cause.text.as_str()),
            };
            let name = name.as_deref();
            let part = sent.part.as_ref();
            let row =
                ClassRow { name, part, late_seconds: *late_seconds, ..ClassRow::new(student.as_str(), run) };
            print_json(client, &row, out).await?;
            progress.suspend(|| {
                out.flush();
                row.run.iter().for_each(|run| report_judge_error(run, &sent.label));
            });
            rows.push(row);
        }
        anyhow::Ok(())
    };
    tokio::select! {
        shown = show_runs => shown?,
        never = count_scores => never,
    }
    drop(progress);
    for UnattributedFiles { student, cause, .. } in &parsed.unattributed {
        let row = ClassRow::new(student, Err(cause));
        print_json(client, &row, out).await?;
        rows.push(row);
    }
    if !out.json {
        add_causes_and_marks(client, scope, &mut rows[..receipts.len()]).await?;
        out.table(&class_table(&rows));
        out.line("");
        out.line(format_args!("{}. `snapjudge show RUN` gives the details.", summary(&rows, receipts)));
    }
    let is_in_order = parsed.unattributed.is_empty() && receipts.iter().all(HandInReceipt::is_in_order);
    Ok(Exit::fine_if(is_in_order && rows.iter().flat_map(|row| &row.run).all(is_graded)))
}

async fn add_causes_and_marks(client: &Client, scope: Scope, rows: &mut [ClassRow<'_>]) -> Result<()> {
    let here = client.assignment(scope).await?.name;
    let mut books: HashMap<AssignmentName, HashMap<String, Mark>> = HashMap::new();
    for row in rows {
        let run = row.run.as_ref().ok();
        if let Some(run) = run.filter(|run| is_explained_by_a_case(run)) {
            row.first_failure = client.first_failed_case(run.id).await?;
        }
        // The work of a student who has changed class is in their new class's assignment.
        let assignment = run.and_then(Run::work).map_or(&here, |work| &work.assignment);
        if !books.contains_key(assignment) {
            let marks =
                client.gradebook(GradebookQuery::all(Scope::Assignment(assignment.clone()))).await?.marks;
            books.insert(
                assignment.clone(),
                marks.into_iter().map(|mark| (mark.student.to_string(), mark)).collect(),
            );
        }
        row.mark = books[assignment].get(row.student).cloned();
    }
    Ok(())
}

/// A student counts as graded once all their rows are.
fn summary(rows: &[ClassRow], receipts: &[HandInReceipt]) -> String {
    let students: HashSet<&str> = rows.iter().map(|row| row.student).collect();
    let ungraded: HashSet<&str> =
        rows.iter().filter(|row| !row.run.as_ref().is_ok_and(is_graded)).map(|row| row.student).collect();
    let runs = rows.iter().flat_map(|row| &row.run);
    let suites: BTreeSet<String> =
        runs.filter_map(|run| results::versioned(&run.suite, run.suite_version)).collect();
    let mut text =
        format!("Graded {} of {}", students.len() - ungraded.len(), count(students.len(), "student"));
    if !suites.is_empty() {
        text += &format!(" on {}", list(&suites, "and"));
    }
    match receipts
        .iter()
        .filter(|receipt| matches!(receipt.outcome, HandInOutcome::Taken { unchanged: true, .. }))
        .count()
    {
        0 => text,
        unchanged => format!("{text} ({unchanged} unchanged)"),
    }
}

fn report_unreadable(parsed: &ParsedWork, receipts: &[HandInReceipt]) {
    for (sent, receipt) in parsed.sent.iter().zip(receipts) {
        match &receipt.outcome {
            HandInOutcome::Unreadable { cause, resolved: true } => view::note(format_args!(
                "{}: {}; another submission was graded instead",
                sent.label, cause.text
            )),
            HandInOutcome::Unreadable { cause, resolved: false } => {
                view::error(format_args!("{}: {}", sent.label, for_command_line(cause)))
            }
            HandInOutcome::Taken { .. } => {}
        }
    }
    parsed
        .unattributed
        .iter()
        .for_each(|UnattributedFiles { label, cause, .. }| view::error(format_args!("{label}: {cause}")));
}

async fn print_json(client: &Client, row: &ClassRow<'_>, out: &mut Output) -> Result<()> {
    match &row.run {
        Ok(run) if out.json => results::whole_run(out, client, run).await?,
        Err(cause) if out.json => {
            let line = json!({"type": "ungraded", "student": row.student, "part": json::text(row.part), "message": cause});
            out.json_line(&json::object(line))
        }
        _ => {}
    }
    Ok(())
}

//! `snapjudge regrade`.

use anyhow::Result;
use serde_json::json;

use crate::cli::flags::{self, ScopeFlags};
use crate::cli::view::{self, changes, json};
use crate::cli::{Exit, Output, Session};
use crate::model::text::{count, list};
use crate::model::{MarkStatus, Move, Regrade, RegradeProgress, StudentId, SuiteName};

/// Grade stored submissions on the problem's newest version, and show whose mark changes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge regrade --assignment 10A/week3 --dry-run")]
pub struct Args {
    #[command(flatten)]
    scope: ScopeFlags,
    /// With --suite: regrade every assignment that uses the suite
    #[arg(long, conflicts_with = "assignment")]
    all_classes: bool,
    /// Only this part of the assignment
    #[arg(long, value_name = "NAME", value_parser = flags::suite, conflicts_with = "suite")]
    part: Option<SuiteName>,
    /// Only this student's submissions
    #[arg(long, value_name = "ID", value_parser = flags::student)]
    student: Option<StudentId>,
    /// Show which marks would change, without changing them
    #[arg(long)]
    dry_run: bool,
    /// Run every test on every submission, instead of only what has changed
    #[arg(long)]
    force: bool,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    let bar = view::progress(Some(0), "submissions");
    let show = |progress: RegradeProgress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
    };
    let regrade = Regrade {
        scope: args.scope.scope()?,
        all_classes: args.all_classes,
        part: args.part,
        student: args.student,
        dry_run: args.dry_run,
        force: args.force,
        began_after: None,
    };
    let regraded = client.regrade(regrade, show).await?;
    let RegradeProgress { suite_version, total: submissions, .. } = regraded.progress;
    drop(bar);
    view::notes(&regraded.notes);

    // With --student, other students' marks become pending too. They are counted, but not listed as changes or errors.
    let is_waiting = |change: &&Move| change.after.status == MarkStatus::Pending;
    let is_asked = |change: &&Move| {
        regraded.student.as_ref().is_none_or(|student| *student == change.after.student)
            || !is_waiting(change)
    };
    let (asked, others): (Vec<&Move>, Vec<&Move>) = regraded.moves.iter().partition(is_asked);
    let moved: Vec<&Move> = asked.iter().copied().filter(|change| change.changes_the_mark()).collect();
    if out.json {
        moved.iter().for_each(|change| out.json_line(&json::mark_move(change)));
        out.json_line(&json!({
            "type": "regrade",
            "suite_version": suite_version,
            "parts": Vec::from_iter(regraded.parts.iter().map(json::part)),
            "submissions": submissions,
            "moved": moved.len(),
            "dry_run": args.dry_run,
        }));
    } else {
        out.table(&changes::moves_table(&moved, args.all_classes));
        let work = count(submissions, "submission");
        let marks = changes::tally(moved.len(), args.dry_run);
        let on = match &regraded.parts[..] {
            several @ [_, _, ..] => list(several, "and"),
            _ => format!("version {suite_version}"),
        };
        out.line(format_args!("Graded {work} on {on}: {marks}"));
    }
    out.flush();
    if submissions == 0 && !out.json {
        view::note(
            "no submission needed a regrade; if you have corrected the problem's files, add or upload them again first",
        );
    }
    if !others.is_empty() {
        view::note(format_args!(
            "a regrade without --student would also grade {}",
            count(others.len(), "other pending mark")
        ));
    }
    let stuck: Vec<&Move> = asked.into_iter().filter(is_waiting).collect();
    for Move { after, .. } in &stuck {
        view::error(format_args!(
            "{} has no mark: {}",
            after.student,
            after.note.as_deref().unwrap_or("the mark is pending")
        ));
    }
    Ok(Exit::fine_if(stuck.is_empty()))
}

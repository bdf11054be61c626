//! `snapjudge student`.

use anyhow::Result;

use crate::cli::flags::DryRunFlag;
use crate::cli::view::changes;
use crate::cli::{Exit, Output, Session, flags};
use crate::model::StudentId;

/// Correct a student's records in every class at once
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  snapjudge student merge octo-1 s101")]
pub enum StudentCommand {
    /// Merge two ids that belong to the same person; this cannot be undone
    #[command(after_help = "Example:\n  snapjudge student merge octo-1 s101")]
    Merge {
        /// The old id; all of its submissions, marks, classes and tokens move to the new id
        #[arg(value_parser = flags::student)]
        from: StudentId,
        /// The new id, which is kept
        #[arg(value_parser = flags::student)]
        into: StudentId,
        #[command(flatten)]
        preview: DryRunFlag,
    },
}

pub async fn run(
    StudentCommand::Merge { from, into, preview: DryRunFlag { dry_run } }: StudentCommand,
    session: &Session,
    out: &mut Output,
) -> Result<Exit> {
    let summary = format!("Merged {from} into {into}.");
    Ok(changes::print(
        out,
        &session.client().await?.merge_students(from, into, dry_run).await?,
        &summary,
        dry_run,
    ))
}

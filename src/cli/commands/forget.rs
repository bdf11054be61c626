use anyhow::{Result, bail};
use serde_json::json;

use crate::cli::{Exit, Output, Session, flags, view};
use crate::model::StudentId;
use crate::model::text::count;

/// Erase one student's work, marks and tokens for good
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge forget --student s101")]
pub struct Args {
    /// Whose
    #[arg(long, value_name = "ID", value_parser = flags::student)]
    student: StudentId,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
}

pub async fn run(Args { student, yes }: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    if !yes {
        let work = count(client.forget(&student, true).await?, "submission");
        view::note(format_args!(
            "this erases {student} for good, with {work} and every mark and token; type yes to go on"
        ));
        let answer =
            tokio::task::spawn_blocking(|| std::io::stdin().lines().next().and_then(Result::ok)).await?;
        if !matches!(answer.unwrap_or_default().trim().to_lowercase().as_str(), "y" | "yes") {
            bail!("nothing was erased; answer yes, or pass --yes");
        }
    }
    let submissions = client.forget(&student, false).await?;
    if out.json {
        out.json_line(&json!({"type": "forgotten", "student": student.as_str(), "submissions": submissions}));
    } else {
        out.line(format_args!(
            "Erased {student}, with {}. Backups still hold them.",
            count(submissions, "submission")
        ));
    }
    Ok(Exit::Done)
}

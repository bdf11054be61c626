use std::path::PathBuf;

use anyhow::Result;

use crate::cli::flags::{self, ScopeFlags};
use crate::cli::view::{self, json};
use crate::cli::{Outcome, Output, Session};
use crate::formats;
use crate::model::Policy;

/// Print every student's mark
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge gradebook --suite snap > marks.csv")]
pub struct Args {
    #[command(flatten)]
    scope: ScopeFlags,
    /// The kind of file to print
    #[arg(long, value_enum, default_value_t = Format::Csv, ignore_case = true)]
    format: Format,
    /// A class list to use in place of the assignment's
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// How several submissions make one mark [default: the assignment's, or best]
    #[arg(long, value_parser = flags::policy(), ignore_case = true)]
    policy: Option<Policy>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Csv,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Outcome> {
    let roster = args.roster.as_deref().map(formats::read_roster).transpose()?;
    let book = session.client().await?.gradebook(args.scope.scope()?, args.policy, roster).await?;
    match args.format {
        _ if out.json => {
            book.marks.iter().for_each(|mark| out.json_line(&json::mark(&book.assignment.name, mark)))
        }
        Format::Csv => out.raw(&formats::plain_csv(&book.marks)),
    }
    out.flush();
    let unsettled: Vec<_> = book.marks.iter().filter(|mark| !mark.status.is_settled()).collect();
    for mark in &unsettled {
        view::error(format_args!(
            "{} is {}: {}",
            mark.student,
            mark.status,
            mark.note.as_deref().unwrap_or("")
        ));
    }
    Ok(Outcome::fine_if(unsettled.is_empty()))
}

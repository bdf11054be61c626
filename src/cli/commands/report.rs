//! `snapjudge report`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use crate::cli::{Exit, Output, Session, flags};
use crate::formats::files::file_error;
use crate::model::{AssignmentName, ReportSubject, RunId, Scope, SuiteName};

/// Write one self-contained HTML page about a run, or about a class
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("about").required(true), after_help = "Example:\n  snapjudge report 7 --out s106.html\n  snapjudge report --suite snap --out class.html")]
pub struct Args {
    /// One run
    #[arg(value_parser = flags::run, group = "about")]
    run: Option<RunId>,
    /// The class that was graded with this --suite
    #[arg(long, value_name = "NAME", value_parser = flags::suite, group = "about")]
    suite: Option<SuiteName>,
    /// The class of this assignment
    #[arg(long, value_name = "NAME", value_parser = flags::assignment, group = "about")]
    assignment: Option<AssignmentName>,
    /// With --suite: that suite in every assignment that has it
    #[arg(long, requires = "suite", conflicts_with_all = ["run", "assignment"])]
    all_classes: bool,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let subject = match (args.suite, args.assignment) {
        (Some(suite), _) if args.all_classes => ReportSubject::AllClasses(suite),
        (Some(suite), _) => ReportSubject::Class(Scope::Suite(suite)),
        (None, Some(assignment)) => ReportSubject::Class(Scope::Assignment(assignment)),
        (None, None) => ReportSubject::Run(args.run.context("name a run or a class")?),
    };
    let page = session.client().await?.report(subject).await?;
    std::fs::write(&args.out, page).map_err(|error| file_error(&args.out, error))?;
    if out.json {
        out.json_line(&json!({"type": "report", "file": args.out.to_string_lossy()}));
    } else {
        out.line(format_args!("Wrote {}", args.out.display()));
    }
    Ok(Exit::Done)
}

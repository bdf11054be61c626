use std::path::PathBuf;

use anyhow::Result;
use futures_util::TryStreamExt;
use serde_json::json;

use crate::cli::{Exit, Output, Session, flags};
use crate::client::Client;
use crate::formats::files::file_error;
use crate::model::{AssignmentName, RunId, Scope, SuiteName};
use crate::report::{self, Graded};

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
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

async fn graded(client: &Client, run: RunId) -> Result<Graded> {
    Ok(Graded { run: client.run(run).await?, cases: client.run_cases(run, None).try_concat().await? })
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    let page = match args.suite.map(Scope::Suite).or(args.assignment.map(Scope::Assignment)) {
        Some(scope) => {
            let book = client.gradebook(scope, None, None).await?;
            let mut runs = Vec::new();
            for run in book.marks.iter().filter_map(|mark| mark.run) {
                runs.push(graded(client, run).await?);
            }
            report::class_page(&book, &runs)
        }
        None => {
            let graded = graded(client, args.run.unwrap_or(RunId(0))).await?;
            let source = if graded.run.submission.is_some() {
                Some(client.source(graded.run.id).await?)
            } else {
                None
            };
            report::run_page(&graded, source.as_ref())
        }
    };
    std::fs::write(&args.out, page).map_err(|error| file_error(&args.out, error))?;
    if out.json {
        out.json_line(&json!({"type": "report", "file": args.out.to_string_lossy()}));
    } else {
        out.line(format_args!("Wrote {}", args.out.display()));
    }
    Ok(Exit::Done)
}

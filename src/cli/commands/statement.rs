//! `snapjudge statement`.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::cli::{Exit, Output, Session, flags};
use crate::formats::files::{safe_name, write_file};
use crate::model::{self, AssignmentName, Error, Scope, SuiteName};

/// Print the task for students, as Markdown
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge statement snap > task.md")]
pub struct Args {
    /// A suite, for its newest version, or else an assignment
    #[arg(value_parser = flags::suite, required_unless_present = "assignment")]
    suite: Option<SuiteName>,
    /// The version that this assignment is on
    #[arg(long, value_name = "NAME", value_parser = flags::assignment, conflicts_with = "suite")]
    assignment: Option<AssignmentName>,
    /// Save the picture, PDF or attachment that it links to by this name, in the current folder
    #[arg(long, value_name = "NAME")]
    file: Option<String>,
    /// The part whose file that is [default: the first that has one of that name]
    #[arg(long, value_name = "NAME", value_parser = flags::suite, requires = "file")]
    part: Option<SuiteName>,
}

/// Asks about the suite of that name, and failing that about the assignment.
async fn ask<T>(args: &Args, about: impl AsyncFn(Scope) -> model::Result<T>) -> model::Result<T> {
    let Some(suite) = args.suite.clone() else {
        let assignment = args.assignment.clone().map(String::from).unwrap_or_default();
        return about(Scope::Assignment(AssignmentName::new(assignment)?)).await;
    };
    let as_assignment = Scope::Assignment(AssignmentName::new(suite.clone())?);
    match about(Scope::Suite(suite)).await {
        Err(Error::Denied(_)) => about(as_assignment).await,
        Err(first @ Error::NotFound(_)) => about(as_assignment).await.or(Err(first)),
        found => found,
    }
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    if let Some(name) = &args.file {
        let bytes =
            ask(&args, async |scope| client.statement_file(scope, args.part.clone(), name.clone()).await)
                .await?;
        let saved_as = safe_name(name.rsplit('/').next().unwrap_or(name));
        anyhow::ensure!(!Path::new(&saved_as).exists(), "{saved_as} exists already; move it first");
        write_file(Path::new(&saved_as), &bytes)?;
        out.result(
            &json!({"type": "statement_file", "name": name, "path": saved_as}),
            format_args!("Saved {saved_as}"),
        );
        return Ok(Exit::Done);
    }
    let markdown = ask(&args, async |scope| client.statement(scope).await).await?;
    if out.json {
        out.json_line(&json!({"type": "statement", "markdown": markdown}));
    } else {
        markdown.lines().for_each(|line| out.line(line));
    }
    Ok(Exit::Done)
}

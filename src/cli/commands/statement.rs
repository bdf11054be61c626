//! `snapjudge statement`.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::cli::{Exit, Output, Session, flags};
use crate::formats::files::{safe_name, write_file};
use crate::model::paths::base_of;
use crate::model::{self, AssignmentName, Error, Scope, SourceFile, SuiteName};

/// Print the task for students, as Markdown
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge statement snap > task.md")]
pub struct Args {
    /// A problem or suite, in its newest version, or else an assignment
    #[arg(value_parser = flags::suite, required_unless_present = "assignment")]
    suite: Option<SuiteName>,
    /// Use the version that this assignment uses
    #[arg(long, value_name = "NAME", value_parser = flags::assignment, conflicts_with = "suite")]
    assignment: Option<AssignmentName>,
    /// Save the picture, PDF or attachment that the statement links to by this name, in the current folder
    #[arg(long, value_name = "NAME", group = "saved")]
    file: Option<String>,
    /// Save the starter code in the current folder
    #[arg(long, group = "saved")]
    starter: bool,
    /// The part to save files from [default: the first part, or the first with a file of that name]
    #[arg(long, value_name = "NAME", value_parser = flags::suite, requires = "saved")]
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

/// Saves the files in the current folder. Nothing is saved if any of them exists already.
fn save(out: &mut Output, files: &[SourceFile]) -> Result<()> {
    let names = Vec::from_iter(files.iter().map(|file| safe_name(base_of(&file.file_name))));
    for saved_as in &names {
        anyhow::ensure!(!Path::new(saved_as).exists(), "{saved_as} already exists; move it first");
    }
    for (file, saved_as) in files.iter().zip(&names) {
        write_file(Path::new(saved_as), &file.source)?;
        out.result(
            &json!({"type": "statement_file", "name": file.file_name, "path": saved_as}),
            format_args!("Saved {saved_as}"),
        );
    }
    Ok(())
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    if let Some(name) = &args.file {
        let bytes =
            ask(&args, async |scope| client.statement_file(scope, args.part.clone(), name.clone()).await)
                .await?;
        save(out, &[SourceFile { file_name: name.clone(), source: bytes.into() }])?;
        return Ok(Exit::Done);
    }
    if args.starter {
        let starter = ask(&args, async |scope| client.starter(scope, args.part.clone()).await).await?;
        anyhow::ensure!(!starter.files.is_empty(), "this problem has no starter code");
        save(out, &starter.files)?;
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

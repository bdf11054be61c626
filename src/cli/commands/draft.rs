//! `snapjudge draft`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;

use crate::cli::view::submissions::print_sources;
use crate::cli::view::{self, json, local_time};
use crate::cli::{Exit, Output, Session, flags};
use crate::formats::files::read_file;
use crate::model::encoding::{binary_kind, decode};
use crate::model::{AssignmentName, Draft, SourceFile, Sources, StudentId, SuiteName, TaskName};

/// Read or replace what is in a student's editor on the web pages
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  snapjudge draft show --assignment 10A/week3 --student s101")]
pub enum DraftCommand {
    /// Print a draft, for example when a student ran out of time before submitting
    #[command(
        after_help = "Example:\n  snapjudge draft show --assignment 10A/week3 --student s101 > s101.py"
    )]
    Show {
        #[command(flatten)]
        task: TaskFlags,
        /// The student who wrote the draft [default: yourself, for a student]
        #[arg(long, value_name = "ID", value_parser = flags::student)]
        student: Option<StudentId>,
    },
    /// Put a file in your editor on the web pages, without using an attempt
    #[command(after_help = "Example:\n  snapjudge draft save main.py --assignment 10A/week3")]
    Save {
        /// A program
        file: PathBuf,
        #[command(flatten)]
        task: TaskFlags,
    },
}

// The flags that name one part of an assignment.
#[derive(clap::Args)]
pub struct TaskFlags {
    /// The assignment
    #[arg(long, value_name = "NAME", value_parser = flags::assignment)]
    assignment: AssignmentName,
    /// The part [default: the first part]
    #[arg(long, value_name = "NAME", value_parser = flags::suite)]
    part: Option<SuiteName>,
}

impl From<TaskFlags> for TaskName {
    fn from(TaskFlags { assignment, part }: TaskFlags) -> Self {
        Self { assignment, part }
    }
}

pub async fn run(command: DraftCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    match command {
        DraftCommand::Show { task, student } => {
            let Some(Draft { saved, file, .. }) = client.draft(task.into(), student).await? else {
                bail!("there is no such draft; if the assignment has several parts, name one with --part");
            };
            if out.json {
                let other =
                    |file: &SourceFile| json!({"file": file.file_name, "source": decode(&file.source)});
                let others =
                    Some(Vec::from_iter(file.others.iter().map(other))).filter(|all| !all.is_empty());
                out.json_line(&json::object(json!({"type": "draft", "saved": json::time(saved), "file": file.file_name, "source": file.source, "others": others})));
            } else {
                let name = if file.file_name.is_empty() {
                    "the draft has no language, and"
                } else {
                    &file.file_name
                };
                view::note(format_args!("{name} was last changed at {}", local_time(saved)));
                print_sources(out, &file.into());
            }
        }
        DraftCommand::Save { file: path, task } => {
            let source = read_file(&path, session.limits)?;
            if let Some(kind) = binary_kind(&source) {
                bail!("{} is {kind}, not text", path.display());
            }
            let file_name = path.file_name().unwrap_or_default().to_string_lossy().into();
            let saved = client
                .save_draft(
                    task.into(),
                    Sources::from(SourceFile { file_name, source: source.into() }).into(),
                )
                .await?;
            let kept =
                if saved.kept_other { " The previous text is kept with your earlier drafts." } else { "" };
            out.result(
                &json!({"type": "draft_saved", "kept_other": saved.kept_other}),
                format_args!("{} is now in your editor. It has not been submitted.{kept}", path.display()),
            );
        }
    }
    Ok(Exit::Done)
}

//! `snapjudge comment`.

use anyhow::Result;
use serde_json::json;

use crate::cli::session::user_name;
use crate::cli::view::submissions::print_comment;
use crate::cli::{Exit, Output, Session, flags, view};
use crate::model::{CommentId, NewComment, RunId};

/// Comment on a student's submission, or read the comments; no mark changes
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  snapjudge comment add 42 \"this sum can overflow\" --line 7")]
pub enum CommentCommand {
    /// Comment on a submission; the student sees the comment at once, or in an exam when the marks are published
    #[command(after_help = "Example:\n  snapjudge comment add 42 \"this sum can overflow\" --line 7")]
    Add {
        /// The number of any run of the submission
        #[arg(value_parser = flags::run)]
        run: RunId,
        /// The text of the comment
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// The line that the comment is about
        #[arg(long, value_name = "N")]
        line: Option<i64>,
        /// The file that the comment is about
        #[arg(long, value_name = "NAME")]
        file: Option<String>,
    },
    /// List the comments on a submission
    #[command(after_help = "Example:\n  snapjudge comment list 42")]
    List {
        /// The number of any run of the submission
        #[arg(value_parser = flags::run)]
        run: RunId,
    },
    /// Delete a comment
    #[command(after_help = "Example:\n  snapjudge comment remove 3")]
    Remove {
        /// The comment's number, as `comment list` gives it
        id: i64,
    },
}

pub async fn run(command: CommentCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    match command {
        CommentCommand::Add { run, text, line, file } => print_comment(
            out,
            &client.add_comment(NewComment { run, file, line, text, by: user_name() }).await?,
        ),
        CommentCommand::List { run } => {
            let comments = client.comments(run).await?;
            if comments.is_empty() && !out.json {
                view::note(format_args!("run {run} has no comments to show"));
            }
            comments.iter().for_each(|comment| print_comment(out, comment));
        }
        CommentCommand::Remove { id } => {
            client.remove_comment(CommentId(id)).await?;
            out.result(&json!({"type": "deleted", "comment": id}), format_args!("Deleted comment {id}."));
        }
    }
    Ok(Exit::Done)
}

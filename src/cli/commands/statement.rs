//! `snapjudge statement`.

use anyhow::Result;
use serde_json::json;

use crate::cli::{Exit, Output, Session, flags};
use crate::model::{AssignmentName, Error, Scope, SuiteName};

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
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    let markdown = match (args.suite, args.assignment) {
        (Some(suite), _) => match client.statement(Scope::Suite(suite.clone())).await {
            Err(Error::Denied(_)) => client.statement(Scope::Assignment(AssignmentName::new(suite)?)).await?,
            Err(first @ Error::NotFound(_)) => {
                client.statement(Scope::Assignment(AssignmentName::new(suite)?)).await.or(Err(first))?
            }
            found => found?,
        },
        (None, assignment) => {
            client
                .statement(Scope::Assignment(AssignmentName::new(
                    assignment.map(String::from).unwrap_or_default(),
                )?))
                .await?
        }
    };
    if out.json {
        out.json_line(&json!({"type": "statement", "markdown": markdown}));
    } else {
        markdown.lines().for_each(|line| out.line(line));
    }
    Ok(Exit::Done)
}

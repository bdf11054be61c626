//! `snapjudge audit`.

use anyhow::Result;
use serde_json::json;

use crate::api::for_command_line;
use crate::cli::view::{Cell, TextTable, json};
use crate::cli::{Exit, Output, Session, flags};
use crate::model::text::count;
use crate::model::{AuditedMistake, SuiteName, Verdict};

/// List the common mistakes that a problem's tests catch, and those that would get full marks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge audit week3 --fix")]
pub struct Args {
    /// The problem or suite whose tests to check
    #[arg(value_parser = flags::suite)]
    suite: SuiteName,
    /// Save a new version, with a few extra tests that fill the gaps
    #[arg(long)]
    fix: bool,
}

pub async fn run(Args { suite, fix }: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let audit = session.client().await?.audit(&suite, fix).await?;
    if out.json {
        for AuditedMistake { problem, id, text, caught } in &audit.mistakes {
            out.json_line(
                &json!({"type": "mistake", "problem": problem.0, "id": id, "text": text, "caught": caught}),
            );
        }
        out.json_line(&json!({
            "type": "audit",
            "suite": suite.as_str(),
            "suite_version": audit.suite_version,
            "holes": audit.holes(),
            "added": audit.added,
            "constant_score": json::points(audit.constant_score.earned),
            "max_score": json::points(audit.constant_score.max),
            "findings": Vec::from_iter(audit.findings.iter().map(for_command_line)),
        }));
    } else {
        let row = |mistake: &AuditedMistake| {
            let status = if mistake.caught {
                Cell::judged("caught", Verdict::Accepted)
            } else {
                Cell::judged("gap", Verdict::WrongAnswer)
            };
            vec![
                Cell::new(&mistake.problem),
                Cell::new(&mistake.id),
                status,
                Cell::optional(mistake.text.split_inclusive(". ").next().filter(|_| !mistake.caught)),
            ]
        };
        let is_built_in =
            audit.mistakes.iter().all(|mistake| crate::problems::find(&mistake.problem).is_ok());
        out.table(&TextTable::new(
            [
                "PROBLEM",
                "MISTAKE",
                "STATUS",
                if is_built_in { "WHAT THE STUDENT WOULD BE TOLD" } else { "NOTE" },
            ],
            audit.mistakes.iter().map(row),
        ));
        out.line("");
        audit.findings.iter().for_each(|finding| out.line(for_command_line(finding)));
        if audit.added > 0 {
            out.line(format_args!(
                "Added {} in a new version; run `snapjudge regrade` to update the marks.",
                count(audit.added, "test")
            ));
        }
        out.line(format_args!("{suite} v{}: {}.", audit.suite_version, audit.summary()));
        if audit.holes() > 0 {
            out.line(if fix {
                "No input within the problem's bounds can reveal the remaining mistakes."
            } else {
                "--fix adds the missing tests, where the problem's bounds allow."
            });
        }
    }
    Ok(Exit::fine_if(audit.holes() == 0))
}

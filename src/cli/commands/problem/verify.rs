//! `snapjudge problem verify`.

use std::path::Path;

use anyhow::Result;
use futures_util::TryStreamExt;
use serde_json::{Value, json};

use super::seconds;
use crate::cli::view::{self, Cell, TextTable, json};
use crate::cli::{Exit, Output};
use crate::client::Client;
use crate::model::text::count;
use crate::model::{SuiteName, Verdict, VerifiedExample};

pub async fn run(name: &SuiteName, client: &Client, out: &mut Output) -> Result<Exit> {
    if Path::new(name.as_str()).is_dir() && !out.json {
        view::note(format_args!("this is {name} as it was added; after editing its folder, add it again"));
    }
    let progress = view::progress(None, "examples");
    let mut examples = Vec::new();
    let mut graded = std::pin::pin!(client.verify_problem(name).await?);
    while let Some(example) = graded.try_next().await? {
        progress.inc(1);
        examples.push(example);
    }
    progress.finish_and_clear();
    let wrong = examples.iter().filter(|example| !example.ok).count();
    if out.json {
        examples.iter().for_each(|example| out.json_line(&example_as_json(example)));
    } else {
        let header = ["EXAMPLE", "VERDICT", "SCORE", "SLOWEST", "OF LIMIT", "RESULT", "NOTE"];
        out.table(&TextTable::new(header, examples.iter().map(example_row)));
        out.line("");
        let limit = examples.first().map(|example| seconds(example.time_limit_ms)).unwrap_or_default();
        let all = count(examples.len(), "example");
        out.line(format_args!(
            "{name}: {} of {all} as expected, with a time limit of {limit}.",
            examples.len() - wrong
        ));
    }
    Ok(Exit::fine_if(wrong == 0))
}

fn example_as_json(example: &VerifiedExample) -> Value {
    json::object(json!({
        "type": "example",
        "file": example.file,
        "expected": example.expected.to_string(),
        "verdict": example.verdict.to_string(),
        "score": example.score.map(|score| json::points(score.earned)),
        "max_score": example.score.map(|score| json::points(score.max)),
        "ok": example.ok,
        "cpu_ms": example.cpu_ms,
        "time_limit_ms": example.time_limit_ms,
        "message": example.message,
    }))
}

fn example_row(example: &VerifiedExample) -> Vec<Cell> {
    let share = |ms: i64| {
        if ms > example.time_limit_ms {
            "over".into()
        } else {
            format!("{}%", 100 * ms / example.time_limit_ms.max(1))
        }
    };
    vec![
        Cell::new(&example.file),
        Cell::new(example.verdict),
        Cell::optional(example.score),
        Cell::optional(example.cpu_ms.map(|ms| format!("{ms} ms"))),
        Cell::optional(example.cpu_ms.map(share)),
        if example.ok {
            Cell::judged("ok", Verdict::Accepted)
        } else {
            Cell::judged("NOT OK", Verdict::WrongAnswer)
        },
        Cell::optional(example.message.as_ref().filter(|_| !example.ok)),
    ]
}

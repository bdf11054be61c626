//! `snapjudge doctor`.

use anyhow::Result;
use serde_json::json;

use crate::api::for_command_line;
use crate::cli::view::{Cell, TextTable};
use crate::cli::{Exit, Output, Session};
use crate::model::{Check, Verdict};

/// Check the sandbox, the compilers and the database, and say how to get what is missing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge doctor")]
pub struct Args {}

pub async fn run(_: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let checks = session.client().await?.diagnose().await?;
    if out.json {
        for Check { name, ok, required, detail } in &checks {
            out.json_line(
                &json!({"type": "check", "name": name, "ok": ok, "required": required, "detail": for_command_line(detail)}),
            );
        }
    } else {
        let row = |check: &Check| {
            let status = match (check.ok, check.required) {
                (true, _) => Cell::judged("ok", Verdict::Accepted),
                (false, true) => Cell::judged("failed", Verdict::WrongAnswer),
                (false, false) => Cell::judged("missing", Verdict::Skipped),
            };
            vec![Cell::new(&check.name), status, Cell::new(for_command_line(&check.detail))]
        };
        out.table(&TextTable::new(["CHECK", "STATUS", "DETAIL"], checks.iter().map(row)));
    }
    Ok(Exit::fine_if(checks.iter().all(|check| check.ok || !check.required)))
}

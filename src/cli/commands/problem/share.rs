//! `snapjudge problem share`.

use anyhow::Result;
use serde_json::json;

use crate::cli::view::{Cell, TextTable, json};
use crate::cli::{Output, flags};
use crate::client::Client;
use crate::model::{ProblemRight, ProblemShare, ShareChange, SuiteName};

/// Let colleagues see a problem with its hidden tests, and set it for their classes; with nobody named, list who has it
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("whom").multiple(true),
    after_help = "Example:\n  snapjudge problem share pairs --with t2\n  snapjudge problem share pairs --everybody"
)]
pub struct Args {
    /// The problem
    #[arg(value_parser = flags::suite)]
    name: SuiteName,
    /// A colleague's name or email address
    #[arg(long, value_name = "COLLEAGUE", group = "whom")]
    with: Vec<String>,
    /// Share it with every teacher on the server
    #[arg(long, group = "whom")]
    everybody: bool,
    /// Let them change it too
    #[arg(long, requires = "whom")]
    edit: bool,
    /// Stop sharing it with them; a class that has it keeps it
    #[arg(long, requires = "whom", conflicts_with = "edit")]
    undo: bool,
}

pub async fn run(
    Args { name, with, everybody, edit, undo }: Args,
    client: &Client,
    out: &mut Output,
) -> Result<()> {
    let right = (!undo).then_some(if edit { ProblemRight::Edit } else { ProblemRight::Use });
    let shares = client
        .share_problem(ShareChange { problem: name.clone(), colleagues: with, everybody, right })
        .await?;
    if out.json {
        for ProblemShare { account, name: whose, right } in shares {
            out.json_line(&json::object(json!({
                "type": "share", "problem": name.as_str(), "account": account.map(|id| id.0), "name": whose, "right": right.to_string(),
            })));
        }
    } else if shares.is_empty() {
        out.line(format_args!("{name} is not shared with anybody."));
    } else {
        let row = |share: &ProblemShare| vec![Cell::new(&share.name), Cell::new(share.right)];
        out.table(&TextTable::new(["NAME", "RIGHT"], shares.iter().map(row)));
    }
    Ok(())
}

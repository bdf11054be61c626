//! `snapjudge suite`.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, bail};
use futures_util::TryStreamExt;
use serde_json::json;

use crate::cli::view::{self, Cell, TextTable, json, local_time};
use crate::cli::{Exit, Output, Session, flags};
use crate::client::Client;
use crate::formats::suites::SuiteExport;
use crate::model::text::{count, list};
use crate::model::{Suite, SuiteName};

/// List, export, generate and delete suites
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  snapjudge suite list")]
pub enum SuiteCommand {
    /// List the newest version of each suite
    #[command(after_help = "Example:\n  snapjudge suite list")]
    List,
    /// Generate a private suite like a built-in one, from a secret seed
    #[command(after_help = "Example:\n  snapjudge suite create exam --from snap --io files")]
    Create {
        /// A name for the new suite
        #[arg(value_parser = flags::suite)]
        name: SuiteName,
        /// snap, clash or clash-exact
        #[arg(long, value_name = "SUITE", value_parser = flags::suite)]
        from: SuiteName,
        #[command(flatten)]
        limits: flags::LimitFlags,
    },
    /// Write a suite as .in and .ans files, which `upload` can read back unchanged
    #[command(after_help = "Example:\n  snapjudge suite export week3 week3-files")]
    Export {
        /// The suite
        #[arg(value_parser = flags::suite)]
        name: SuiteName,
        /// A new or empty folder
        dir: PathBuf,
        /// Which version [default: the newest]
        #[arg(long, value_name = "N")]
        version: Option<i64>,
    },
    /// Delete every version of a suite that no assignment uses
    #[command(after_help = "Example:\n  snapjudge suite delete week3")]
    Delete {
        /// The suite
        #[arg(value_parser = flags::suite)]
        name: SuiteName,
        /// Do not ask first, even at a terminal
        #[arg(long)]
        yes: bool,
    },
}

pub async fn run(command: SuiteCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    match command {
        SuiteCommand::List => print(out, &client.suites().await?),
        SuiteCommand::Create { name, from, limits } => {
            print(out, &[client.create_suite(name, from, limits.settings()).await?])
        }
        SuiteCommand::Export { name, dir, version } => {
            let suite = client.suite(&name, version).await?;
            export(client, &suite, SuiteExport::begin(&dir)?).await?;
            let cases = count(suite.cases, "test");
            out.result(
                &json::suite(&suite),
                format_args!("Wrote {cases} of {name} v{} to {}", suite.version, dir.display()),
            );
        }
        SuiteCommand::Delete { name, yes } => {
            // It holds nobody's work, so a script is not stopped to be asked.
            if !yes && std::io::stdin().is_terminal() {
                let versions = count(client.delete_suite(&name, true).await?, "version");
                if !view::agrees(format_args!("this permanently deletes {versions} of the suite {name}"))
                    .await?
                {
                    bail!("nothing was deleted; answer yes, or pass --yes");
                }
            }
            let versions = client.delete_suite(&name, false).await?;
            out.result(
                &json!({"type": "deleted", "suite": name.as_str(), "versions": versions}),
                format_args!("Deleted {} of the suite {name}.", count(versions, "version")),
            );
        }
    }
    Ok(Exit::Done)
}

fn print(out: &mut Output, suites: &[Suite]) {
    if out.json {
        return suites.iter().for_each(|suite| out.json_line(&json::suite(suite)));
    }
    let row = |suite: &Suite| {
        let points: Vec<String> = suite.groups.iter().filter_map(|group| json::text(group.points)).collect();
        vec![
            Cell::new(&suite.name),
            Cell::new(suite.version.max(1)),
            Cell::new(list(&suite.problems, "and")),
            Cell::new(suite.cases),
            Cell::new(points.join("+")),
            suite
                .created
                .filter(|_| !suite.built_in)
                .map_or(Cell::new("built in"), |time| Cell::new(local_time(time))),
        ]
    };
    out.table(&TextTable::new(
        ["SUITE", "VERSION", "PROBLEM", "CASES", "POINTS", "SAVED"],
        suites.iter().map(row),
    ));
}

async fn export(client: &Client, suite: &Suite, mut export: SuiteExport) -> Result<()> {
    let progress = view::progress(Some(suite.cases as usize), "tests");
    let mut batches = std::pin::pin!(client.suite_cases(suite).await?);
    while let Some(cases) = batches.try_next().await? {
        progress.inc(cases.len() as u64);
        cases.into_iter().try_for_each(|case| export.add(case))?;
    }
    Ok(export.finish(suite)?)
}

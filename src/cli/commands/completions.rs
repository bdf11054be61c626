//! `snapjudge completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::cli::{Cli, Exit, Output};

/// Print a script that completes commands and flags in your shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(snapjudge completions bash)")]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args, out: &mut Output) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "snapjudge", &mut script);
    if out.json {
        out.json_line(&json!({"type": "completions", "shell": args.shell.to_string(), "script": String::from_utf8_lossy(&script)}));
    } else {
        out.raw(&script);
    }
    Ok(Exit::Done)
}

//! `snapjudge man-pages`, which is for making packages.

use std::path::PathBuf;

use anyhow::Result;
use clap::CommandFactory;

use crate::cli::{Cli, Exit};
use crate::formats::files::file_error;

/// Write a manual page for each command
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// An existing folder to write the pages into
    dir: PathBuf,
}

pub fn run(args: Args) -> Result<Exit> {
    clap_mangen::generate_to(Cli::command(), &args.dir).map_err(|error| file_error(&args.dir, error))?;
    Ok(Exit::Done)
}

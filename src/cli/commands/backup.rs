//! `snapjudge backup`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::json;

use crate::cli::{Exit, Output, Session};
use crate::formats::files::file_error;

/// Write a consistent copy of the history and the language settings, even while a daemon is serving it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge backup marks-2026-03-02.db")]
pub struct Args {
    /// The file to write, which must not exist yet
    file: PathBuf,
}

pub async fn run(Args { file }: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    if file.symlink_metadata().is_ok() {
        bail!("{} already exists, and a backup never overwrites a file; choose another name", file.display());
    }
    let client = session.client().await?;
    let failed = |error| file_error(&file, error);
    // The copy gets its name only once it is whole.
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let copy = tempfile::NamedTempFile::new_in(folder).map_err(|error| file_error(folder, error))?;
    client.back_up(copy.as_file(), copy.path()).await?;
    let bytes = copy.as_file().metadata().map_err(failed)?.len();
    copy.as_file().sync_all().map_err(failed)?;
    copy.persist_noclobber(&file).map_err(|refused| failed(refused.error))?;
    out.result(
        &json!({"type": "backup", "file": file.to_string_lossy(), "bytes": bytes}),
        format_args!("Wrote {bytes} bytes to {}", file.display()),
    );
    Ok(Exit::Done)
}

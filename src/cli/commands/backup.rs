use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use futures_util::TryStreamExt;
use serde_json::json;

use crate::cli::{Exit, Output, Session};
use crate::formats::files::file_error;

/// Write a consistent copy of the history, even while a daemon is serving it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge backup marks-2026-03-02.db")]
pub struct Args {
    /// A file that does not exist yet
    file: PathBuf,
}

pub async fn run(Args { file }: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    if file.symlink_metadata().is_ok() {
        bail!("{} exists already, and a backup replaces nothing; choose another name", file.display());
    }
    let client = session.client().await?;
    let failed = |error| file_error(&file, error);
    // The copy gets its name only once it is whole.
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut copy = tempfile::NamedTempFile::new_in(folder).map_err(|error| file_error(folder, error))?;
    let mut pieces = std::pin::pin!(client.backup().await?);
    let mut bytes = 0;
    while let Some(piece) = pieces.try_next().await? {
        copy.write_all(&piece).map_err(failed)?;
        bytes += piece.len();
    }
    copy.as_file().sync_all().map_err(failed)?;
    copy.persist_noclobber(&file).map_err(|refused| failed(refused.error))?;
    if out.json {
        out.json_line(&json!({"type": "backup", "file": file.to_string_lossy(), "bytes": bytes}));
    } else {
        out.line(format_args!("Wrote {bytes} bytes to {}", file.display()));
    }
    Ok(Exit::Done)
}

//! `snapjudge sources`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::cli::flags::ScopeFlags;
use crate::cli::view::{self, json};
use crate::cli::{Exit, Output, Session};
use crate::formats::files::{empty_folder, write_file};
use crate::formats::sources::{safe_paths, work_folders};
use crate::model::CountedWork;
use crate::model::text::count;

/// Write the submissions that count, in a folder for each student
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge sources --assignment 10A/week3 week3-work")]
pub struct Args {
    #[command(flatten)]
    scope: ScopeFlags,
    /// A new or empty folder
    dir: PathBuf,
}

pub async fn run(Args { scope, dir }: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    let counted = client.counted_work(scope.scope()?).await?;
    empty_folder(&dir)?;
    view::notes(&counted.notes);
    let folders = work_folders(&counted.work);
    let mut files = 0;
    for (CountedWork { student, part, run }, folder) in counted.work.iter().zip(&folders) {
        let sources = client.source(*run).await?;
        for (file, path) in sources.files().zip(safe_paths(&sources)) {
            let path = dir.join(folder).join(path);
            write_file(&path, &file.source)?;
            files += 1;
            if out.json {
                let student = student.as_str();
                let part = json::text(part.as_ref());
                let file = path.to_string_lossy();
                let line =
                    json!({"type": "source", "student": student, "part": part, "run": run.0, "file": file});
                out.json_line(&json::object(line));
            }
        }
    }
    let own_folders = counted
        .work
        .iter()
        .zip(&folders)
        .filter_map(|(work, folder)| Some((&work.student, folder.iter().next()?)));
    let own_folders = BTreeMap::from_iter(own_folders);
    for (student, folder) in own_folders.iter().filter(|(student, folder)| **folder != student.as_str()) {
        view::note(format_args!("the files of {student} are in {}", dir.join(folder).display()));
    }
    if !out.json {
        let files = count(files, "file");
        let students = count(own_folders.len(), "student");
        out.line(format_args!("Wrote {files} from {students} to {}", dir.display()));
    }
    Ok(Exit::Done)
}

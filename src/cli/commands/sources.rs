//! `snapjudge sources`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::cli::flags::ScopeFlags;
use crate::cli::view::{self, json};
use crate::cli::{Exit, Output, Session};
use crate::client::Client;
use crate::formats::files::{empty_folder, safe_name, safe_names, write_file};
use crate::model::text::count;
use crate::model::{CountedWork, Sources};

/// Write the work that counts, in a folder for each student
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
    counted.notes.iter().for_each(view::note);
    let by_student: Vec<&[CountedWork]> = counted.work.chunk_by(|a, b| a.student == b.student).collect();
    let students: Vec<&str> = by_student.iter().map(|own| own[0].student.as_str()).collect();
    let mut files = 0;
    for (own, name) in by_student.iter().zip(safe_names(&students)) {
        let folder = dir.join(&name);
        if name != own[0].student.as_str() {
            view::note(format_args!("the work of {} is in {}", own[0].student, folder.display()));
        }
        files += write_students_work(client, own, &folder, out).await?;
    }
    if !out.json {
        let (files, students) = (count(files, "file"), count(students.len(), "student"));
        out.line(format_args!("Wrote {files} from {students} to {}", dir.display()));
    }
    Ok(Exit::Done)
}

/// Each part has a folder if there are several, and so has each run where several count for one part.
/// Gives how many files it wrote.
async fn write_students_work(
    client: &Client,
    own: &[CountedWork],
    folder: &Path,
    out: &mut Output,
) -> Result<usize> {
    let mut written = 0;
    let by_part: Vec<&[CountedWork]> = own.chunk_by(|a, b| a.part == b.part).collect();
    let parts: Vec<&str> =
        by_part.iter().map(|runs| runs[0].part.as_ref().map_or("", |part| part.as_str())).collect();
    for (runs, part_folder) in by_part.iter().zip(safe_names(&parts)) {
        for CountedWork { student, part, run } in *runs {
            let mut own_folder = folder.to_owned();
            own_folder.extend(part.as_ref().map(|_| &part_folder));
            own_folder.extend((runs.len() > 1).then(|| format!("run-{run}")));
            let sources = client.source(*run).await?;
            for (file, path) in sources.files().zip(safe_paths(&sources)) {
                let path = own_folder.join(path);
                write_file(&path, &file.source)?;
                written += 1;
                if out.json {
                    let (student, part, file) =
                        (student.as_str(), json::text(part.as_ref()), path.to_string_lossy());
                    let line = json!({"type": "source", "student": student, "part": part, "run": run.0, "file": file});
                    out.json_line(&json::object(line));
                }
            }
        }
    }
    Ok(written)
}

/// A program keeps its folders, unless two of its files would then have one name.
fn safe_paths(sources: &Sources) -> Vec<PathBuf> {
    let names: Vec<&str> = sources.files().map(|file| file.file_name.as_str()).collect();
    let paths: Vec<PathBuf> = names.iter().map(|name| name.split('/').map(safe_name).collect()).collect();
    let distinct: HashSet<String> = paths.iter().map(|path| path.to_string_lossy().to_lowercase()).collect();
    if names.len() > 1 && distinct.len() == names.len() {
        paths
    } else {
        safe_names(&names).into_iter().map(PathBuf::from).collect()
    }
}

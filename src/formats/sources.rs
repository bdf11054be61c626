//! Where each file goes, when the work that counts is written out.

use std::collections::HashSet;
use std::path::PathBuf;

use super::files::{safe_name, safe_names};
use crate::model::{CountedWork, Sources};

/// Gives a folder for each item of `work`, inside its student's folder. Each part has a folder if there are several,
/// and so has each run where several count for one part.
pub fn work_folders(work: &[CountedWork]) -> Vec<PathBuf> {
    let by_student: Vec<&[CountedWork]> = work.chunk_by(|a, b| a.student == b.student).collect();
    let students: Vec<&str> = by_student.iter().map(|own| own[0].student.as_str()).collect();
    let mut folders = Vec::new();
    for (own, students_folder) in by_student.iter().zip(safe_names(&students)) {
        let by_part: Vec<&[CountedWork]> = own.chunk_by(|a, b| a.part == b.part).collect();
        let parts: Vec<&str> =
            by_part.iter().map(|runs| runs[0].part.as_ref().map_or("", |part| part.as_str())).collect();
        for (runs, part_folder) in by_part.iter().zip(safe_names(&parts)) {
            for CountedWork { part, run, .. } in *runs {
                let mut folder = PathBuf::from(&students_folder);
                folder.extend(part.as_ref().map(|_| &part_folder));
                folder.extend((runs.len() > 1).then(|| format!("run-{run}")));
                folders.push(folder);
            }
        }
    }
    folders
}

/// A program keeps its folders, unless two of its files would then have one name.
pub fn safe_paths(sources: &Sources) -> Vec<PathBuf> {
    let names: Vec<&str> = sources.files().map(|file| file.file_name.as_str()).collect();
    let paths: Vec<PathBuf> = names.iter().map(|name| name.split('/').map(safe_name).collect()).collect();
    let distinct: HashSet<String> = paths.iter().map(|path| path.to_string_lossy().to_lowercase()).collect();
    if names.len() > 1 && distinct.len() == names.len() {
        paths
    } else {
        safe_names(&names).into_iter().map(PathBuf::from).collect()
    }
}

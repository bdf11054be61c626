//! A class's work: whose each file is.

use std::collections::BTreeMap;
use std::path::Path;

use super::case_names::CaseNames;
use super::student_files::{StudentFiles, is_program};
use super::table::{self, TableSheet};
use crate::formats::files::{Entry, file_error, own_name, tree};
use crate::formats::platforms::{Attribution, Platform};
use crate::formats::tables::is_table;
use crate::model::text::{natural_order, some_of};
use crate::model::{Error, Limits, Result};

/// Files that are in a class's folder for the teacher.
const PAPERWORK: [&str; 8] = ["readme", "notes", "roster", "index", "marks", "grades", "gradebook", "tokens"];

/// Names that students give their work.
const WORK_NAMES: [&str; 6] = ["main", "solution", "answer", "answers", "snap", "clash"];

/// The path that `grade` was given, sorted by student.
pub struct Download {
    pub students: Vec<StudentFiles>,
    /// False if the path was one student's work.
    pub is_class: bool,
    pub notes: Vec<String>,
}

/// False if the suite's case names can have no bearing on how `path` is read. They are slow to fetch.
pub fn needs_case_names(path: &Path, limits: Limits) -> bool {
    tree::is_tree(path) || is_table(&Entry::file(path, limits))
}

/// With a `student`, all that is at `path` is theirs.
pub fn read_download(
    path: &Path,
    student: Option<String>,
    case_names: &CaseNames,
    limits: Limits,
) -> Result<Download> {
    path.metadata().map_err(|error| file_error(path, error))?;
    let (label, file) = (path.display().to_string(), Entry::file(path, limits));
    if student.is_none() && tree::is_tree(path) {
        return from_tree(label, &own_name(path), tree::read(path, limits)?, !path.is_dir(), case_names);
    }
    if student.is_none() && is_table(&file) {
        let sheets = table::read(&file, case_names)?;
        if sheets.iter().all(|sheet| sheet.student.is_some()) {
            let part = |part: TableSheet| StudentFiles::from_table(part, &label);
            return Ok(Download {
                students: sheets.into_iter().map(part).collect(),
                is_class: true,
                notes: Vec::new(),
            });
        }
    }
    let student = student.unwrap_or_else(|| student_of(&file));
    let files = if path.is_dir() { tree::read(path, limits)? } else { vec![file] };
    Ok(Download {
        students: vec![StudentFiles::new(student, label, files)],
        is_class: false,
        notes: Vec::new(),
    })
}

/// `s101.cpp.txt`, as Notepad saves it, is s101's too.
fn student_of(file: &Entry) -> String {
    let has_two_extensions = (file.extension() == "txt" && is_program(file))
        || file.name.to_ascii_lowercase().ends_with(".tar.gz");
    match file.stem().rsplit_once('.') {
        Some((student, _)) if has_two_extensions => student.into(),
        _ => file.stem().into(),
    }
}

pub fn from_tree(
    label: String,
    folder_name: &str,
    entries: Vec<Entry>,
    is_archive: bool,
    case_names: &CaseNames,
) -> Result<Download> {
    let (entries, platform) = without_wrappers(entries, folder_name, is_archive, case_names);
    let mut by_student: BTreeMap<String, StudentFiles> = BTreeMap::new();
    let mut ignored = Vec::new();
    for entry in entries {
        let Some(attribution) = attribute(&entry, platform.as_ref()) else {
            ignored.push(entry.name);
            continue;
        };
        let (entry, top_label) = named_from_its_top(entry, &attribution);
        let student = &attribution.student;
        by_student
            .entry(student.clone())
            .or_insert_with(|| StudentFiles::new(student.clone(), top_label.clone(), Vec::new()))
            .add(entry, &top_label, attribution);
    }
    if by_student.is_empty() {
        let found = if ignored.is_empty() {
            "it is empty".into()
        } else {
            format!("found only {}", some_of(&ignored))
        };
        return Err(Error::invalid("path", format!("{label} holds no submissions: {found}")));
    }
    let mut students: Vec<StudentFiles> = by_student.into_values().collect();
    students.sort_by(|a, b| natural_order(&a.student, &b.student));
    let mut notes = Vec::from_iter(platform.map(|platform| format!("{label}: read as {}", platform.title())));
    if !ignored.is_empty() {
        notes.push(format!("{label}: ignoring {}", some_of(&ignored)));
    }
    Ok(Download { students, is_class: true, notes })
}

/// Goes into a folder that holds everything, unless that is the class's one student.
fn without_wrappers(
    mut entries: Vec<Entry>,
    folder_name: &str,
    is_archive: bool,
    case_names: &CaseNames,
) -> (Vec<Entry>, Option<Platform>) {
    let is_named_as_work = |file: &Entry| {
        !file.is_folder()
            && (WORK_NAMES.contains(&file.stem().to_lowercase().as_str()) || case_names.has(file.stem()))
    };
    // An archive's top folder is likelier to be a wrapper than a folder's is.
    let mut may_be_student = !is_archive;
    let mut platform = Platform::recognise(&entries, folder_name);
    while platform.is_none()
        && let Some(top) = tree::wrapper(&entries)
    {
        let inner = tree::inside(&entries, top);
        platform = Platform::recognise(&inner, top);
        if platform.is_none() && (may_be_student || inner.iter().any(is_named_as_work)) {
            break;
        }
        (entries, may_be_student) = (inner, true);
    }
    (entries, platform)
}

/// Whose an entry is, by the name of its top file or folder. `None` if it is nobody's.
fn attribute(entry: &Entry, platform: Option<&Platform>) -> Option<Attribution> {
    let top = entry.name.split('/').next().unwrap_or(&entry.name);
    if let Some(attribution) = platform.and_then(|platform| platform.read_name(top)) {
        return Some(attribution);
    }
    if entry.is_folder() || top != entry.name {
        return Some(Attribution::plain(top.into()));
    }
    let is_the_teachers = platform.is_some() || PAPERWORK.contains(&entry.stem().to_lowercase().as_str());
    (is_program(entry) || !is_the_teachers).then(|| Attribution::plain(student_of(entry)))
}

/// The entry as its student named it, and the label of their own top file or folder.
fn named_from_its_top(entry: Entry, attribution: &Attribution) -> (Entry, String) {
    match entry.name.split_once('/') {
        Some((_, inner)) => {
            let top_length = entry.label.len().saturating_sub(inner.len() + 1);
            let top_label = entry.label[..entry.label.floor_char_boundary(top_length)].to_owned();
            (Entry { name: inner.into(), ..entry }, top_label)
        }
        None => {
            let top_label = entry.label.clone();
            (Entry { name: attribution.file_name.clone().unwrap_or(entry.name), ..entry }, top_label)
        }
    }
}

//! Works out which student each file in a class's download belongs to.

use std::collections::BTreeMap;
use std::path::Path;

use super::by_part::Parts;
use super::program::holds_code;
use super::student_files::StudentFiles;
use super::table::{self, TableSheet};
use crate::formats::files::{Entry, file_error, own_name, tree};
use crate::formats::platforms::{Attribution, Platform};
use crate::formats::tables::is_table;
use crate::identity::parts::{after_or_before, fits_none, named_exactly, of_path};
use crate::model::text::{natural_order, some_of};
use crate::model::{Advice, Error, Limits, Notes, Result, SuiteName};
use crate::runner::languages::Languages;

/// Files that are in a class's folder for the teacher.
const PAPERWORK: [&str; 8] = ["readme", "notes", "roster", "index", "marks", "grades", "gradebook", "tokens"];

/// Names that students give their work.
const WORK_NAMES: [&str; 6] = ["main", "solution", "answer", "answers", "snap", "clash"];

/// The path that `grade` was given, sorted by student.
pub struct Download {
    pub students: Vec<StudentFiles>,
    /// False if the path was one student's work.
    pub is_class: bool,
    pub notes: Notes,
}

/// False if the suite's case names can have no bearing on how `path` is read. They are slow to fetch.
pub fn needs_case_names(path: &Path, limits: Limits) -> bool {
    tree::is_tree(path) || is_table(&Entry::file(path, limits))
}

/// With a `student`, all that is at `path` is theirs.
pub fn read_download(
    path: &Path,
    student: Option<String>,
    parts: &Parts,
    limits: Limits,
    languages: &Languages,
) -> Result<Download> {
    path.metadata().map_err(|error| file_error(path, error))?;
    let is_named = student.is_some();
    let mut download = sort_by_student(path, student, parts, limits, languages)?;
    let is_a_part = |files: &StudentFiles| named_exactly(&files.student, parts.several()).is_some();
    if !is_named && !download.students.is_empty() && download.students.iter().all(is_a_part) {
        let cause = format!("{} is named only by part", path.display());
        return Err(Error::invalid("student", cause).advising(Advice::NameStudent));
    }
    if let Some(part) = named_exactly(&own_name(path), parts.several()) {
        download.students.iter_mut().for_each(|files| files.found_in(part));
    }
    Ok(download)
}

fn sort_by_student(
    path: &Path,
    student: Option<String>,
    parts: &Parts,
    limits: Limits,
    languages: &Languages,
) -> Result<Download> {
    let label = path.display().to_string();
    let file = Entry::file(path, limits).with_languages(languages);
    if student.is_none() && tree::is_tree(path) {
        return from_tree(
            label,
            &own_name(path),
            tree::read_with_languages(path, limits, languages)?,
            !path.is_dir(),
            parts,
        );
    }
    if student.is_none() && is_table(&file) {
        let part = parts.chosen.as_ref().or(of_path(&file.name, parts.several()));
        if part.is_none() && !parts.several().is_empty() {
            return Err(Error::invalid("part", fits_none(&label, parts.several())));
        }
        let mut notes = Notes::new();
        let sheets = table::read(&file, &parts.contents(part).case_names, &mut notes)?;
        if sheets.iter().all(|sheet| sheet.student.is_some()) {
            let rows = |sheet: TableSheet| StudentFiles::from_table(sheet, &label).all_for(part);
            return Ok(Download { students: sheets.into_iter().map(rows).collect(), is_class: true, notes });
        }
    }
    let student = student.unwrap_or_else(|| plain_attribution(student_of(&file), parts).student);
    let files = if path.is_dir() { tree::read_with_languages(path, limits, languages)? } else { vec![file] };
    // If the teacher names one file and one part, the file is for that part.
    let part = if tree::is_tree(path) { None } else { parts.chosen.as_ref() };
    Ok(Download {
        students: vec![StudentFiles::new(student, label, files).all_for(part)],
        is_class: false,
        notes: Notes::new(),
    })
}

/// For a name that a teacher gave, such as `s101` or `s101_snap`.
fn plain_attribution(name: String, parts: &Parts) -> Attribution {
    match after_or_before(&name, parts.several()) {
        Some((student, part)) => {
            Attribution { part: Some(part.clone()), ..Attribution::plain(student.into()) }
        }
        None => Attribution::plain(name),
    }
}

/// `s101.cpp.txt`, as Notepad saves it, is s101's too, and so are `s101.py.pdf` and `s101.tar.xz`.
fn student_of(file: &Entry) -> String {
    let without_the_last = Entry { name: file.stem().into(), ..file.clone() };
    // In `pupil.c.zip`, one letter is likelier to be an initial.
    let is_a_language = !without_the_last.is_folder()
        && without_the_last.language().is_some()
        && (without_the_last.extension().len() > 1 || file.extension() == "txt");
    let has_two_extensions = is_a_language || without_the_last.extension() == "tar";
    if has_two_extensions { without_the_last.stem() } else { file.stem() }.into()
}

pub fn from_tree(
    label: String,
    folder_name: &str,
    entries: Vec<Entry>,
    is_archive: bool,
    parts: &Parts,
) -> Result<Download> {
    let (mut entries, platform) = without_wrappers(entries, folder_name, is_archive, parts);
    let mut download = Download { students: Vec::new(), is_class: true, notes: Notes::new() };
    // A teacher may keep a folder for each part, with the whole class in each.
    let part_folders: BTreeMap<String, &SuiteName> = entries
        .iter()
        .filter(|entry| !entry.is_folder())
        .filter_map(|entry| part_folder(entry, parts))
        .map(|(folder, part)| (folder.to_owned(), part))
        .collect();
    for (folder, part) in part_folders {
        let inner = tree::inside(&entries, &folder);
        entries.retain(|entry| entry.name.split('/').next() != Some(&folder));
        let mut class = from_tree(format!("{label}/{folder}"), &folder, inner, false, &Parts::default())?;
        class.students.iter_mut().for_each(|files| files.found_in(part));
        download.students.append(&mut class.students);
        download.notes.append(&mut class.notes);
    }

    let mut by_student: BTreeMap<String, StudentFiles> = BTreeMap::new();
    let mut ignored = Vec::new();
    for entry in entries {
        let Some(attribution) = attribute(&entry, platform.as_ref(), parts) else {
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
    download.students.extend(by_student.into_values());
    if download.students.is_empty() {
        let found = if ignored.is_empty() {
            "it is empty".into()
        } else {
            format!("found only {}", some_of(&ignored))
        };
        return Err(Error::invalid("path", format!("{label} holds no submissions: {found}")));
    }
    download.students.sort_by(|a, b| natural_order(&a.student, &b.student));
    download.notes.extend(platform.iter().flat_map(Platform::notes).map(|note| note.about(&label)));
    if !ignored.is_empty() {
        download.notes.push(format!("{label}: ignoring {}", some_of(&ignored)));
    }
    Ok(download)
}

/// An entry's top folder, if that is named as a part is.
fn part_folder<'e, 'p>(entry: &'e Entry, parts: &'p Parts) -> Option<(&'e str, &'p SuiteName)> {
    let (top, _) = entry.name.split_once('/')?;
    Some((top, named_exactly(top, parts.several())?))
}

/// Goes into a folder that holds everything, unless that is the class's one student.
fn without_wrappers(
    mut entries: Vec<Entry>,
    folder_name: &str,
    is_archive: bool,
    parts: &Parts,
) -> (Vec<Entry>, Option<Platform>) {
    let is_named_as_work = |file: &Entry| {
        let stem = file.stem();
        let stem = part_folder(file, parts).map_or(stem, |(folder, _)| &stem[folder.len() + 1..]);
        let is_a_part = named_exactly(stem, parts.several()).is_some();
        !file.is_folder()
            && (WORK_NAMES.contains(&stem.to_lowercase().as_str()) || parts.has_case(stem) || is_a_part)
    };
    // An archive's top folder is likelier to be a wrapper than a folder's is.
    let mut may_be_student = !is_archive;
    let mut platform = Platform::recognise(&entries, folder_name);
    while platform.is_none()
        && let Some(top) = tree::wrapper(&entries)
        && named_exactly(top, parts.several()).is_none()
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

/// Finds an entry's student from the name of its top file or folder. `None` if it is not a student's.
fn attribute(entry: &Entry, platform: Option<&Platform>, parts: &Parts) -> Option<Attribution> {
    let top = entry.name.split('/').next().unwrap_or(&entry.name);
    if let Some(attribution) = platform.and_then(|platform| platform.read_name(top)) {
        return Some(attribution);
    }
    if entry.is_folder() || top != entry.name {
        return Some(plain_attribution(top.into(), parts));
    }
    let is_the_teachers = platform.is_some() || PAPERWORK.contains(&entry.stem().to_lowercase().as_str());
    (!is_the_teachers || holds_code(entry)).then(|| plain_attribution(student_of(entry), parts))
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

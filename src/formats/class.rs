//! A class's work: whose each file is.

use std::collections::BTreeMap;
use std::path::Path;

use super::hand_in::{HandIn, is_program};
use super::platforms::{self, Claim};
use super::tree::{self, Entry};
use super::{file_error, own_name, table, table_sheets};
use crate::model::text::{natural_order, some_of};
use crate::model::{Error, Result};

/// Files that are in a class's folder for the teacher.
const PAPERWORK: [&str; 8] = ["readme", "notes", "roster", "index", "marks", "grades", "gradebook", "tokens"];

/// Names that students give their work.
const WORK_NAMES: [&str; 6] = ["main", "solution", "answer", "answers", "snap", "clash"];

pub struct Class {
    pub hand_ins: Vec<HandIn>,
    /// False if the path was one student's work.
    pub is_many: bool,
    pub notes: Vec<String>,
}

/// `case_names` are those of the suite, by which tables and folders of answers are understood.
pub fn read_class(path: &Path, student: Option<String>, case_names: &[String]) -> Result<Class> {
    path.metadata().map_err(|error| file_error(path, error))?;
    let (label, file) = (path.display().to_string(), Entry::file(path));
    let one = |hand_in| Ok(Class { hand_ins: vec![hand_in], is_many: false, notes: Vec::new() });
    match student {
        Some(student) if path.is_dir() => one(HandIn::new(student, label, tree::read(path)?)),
        Some(student) => one(HandIn::new(student, label, vec![file])),
        None if tree::is_tree(path) => {
            from_tree(label, &own_name(path), tree::read(path)?, !path.is_dir(), case_names)
        }
        None if table::is_table(&file) => match table_sheets::read(&file, case_names)? {
            sheets if sheets.iter().any(|sheet| sheet.student.is_none()) => {
                one(HandIn::new(student_of(&file), label, vec![file]))
            }
            sheets => {
                let hand_in = |sheet: table_sheets::TableSheet| {
                    HandIn::from_sheet(sheet.student.unwrap_or_default(), &label, sheet.sheet)
                };
                Ok(Class {
                    hand_ins: sheets.into_iter().map(hand_in).collect(),
                    is_many: true,
                    notes: Vec::new(),
                })
            }
        },
        None => one(HandIn::new(student_of(&file), label, vec![file])),
    }
}

/// `s101.cpp.txt`, as Notepad saves it, is s101's too.
fn student_of(file: &Entry) -> String {
    let has_two = (file.extension() == "txt" && is_program(file))
        || file.name.to_ascii_lowercase().ends_with(".tar.gz");
    file.stem().rsplit_once('.').filter(|_| has_two).map_or(file.stem(), |(student, _)| student).into()
}

pub(super) fn from_tree(
    label: String,
    folder_name: &str,
    mut entries: Vec<Entry>,
    is_archive: bool,
    case_names: &[String],
) -> Result<Class> {
    // A folder's one subfolder may be its one student.
    let mut may_be_student = !is_archive;
    let mut platform = platforms::recognise(&entries, folder_name);
    while platform.is_none()
        && let Some(top) = tree::wrapper(&entries).map(String::from)
    {
        let inner = tree::inside(&entries, &top);
        platform = platforms::recognise(&inner, &top);
        let is_nobodys_name = |stem: &str| {
            WORK_NAMES.contains(&stem.to_lowercase().as_str()) || case_names.iter().any(|case| case == stem)
        };
        if platform.is_none()
            && (may_be_student || inner.iter().any(|file| !file.is_folder() && is_nobodys_name(file.stem())))
        {
            break;
        }
        (entries, may_be_student) = (inner, true);
    }

    let mut by_student: BTreeMap<String, HandIn> = BTreeMap::new();
    let mut ignored = Vec::new();
    for mut entry in entries {
        let (top, inner) = entry
            .name
            .split_once('/')
            .map_or((entry.name.clone(), None), |(top, inner)| (top.into(), Some(inner.to_owned())));
        let in_folder = inner.is_some() || entry.is_folder();
        let claim = match platform.as_ref().and_then(|platform| platform.claim(&top)) {
            Some(claim) => claim,
            None if in_folder => Claim::by_hand(top.clone()),
            None if !is_program(&entry)
                && (platform.is_some() || PAPERWORK.contains(&entry.stem().to_lowercase().as_str())) =>
            {
                ignored.push(top);
                continue;
            }
            None => Claim::by_hand(student_of(&entry)),
        };
        let cut = entry.label.len().saturating_sub(inner.as_ref().map_or(0, |inner| inner.len() + 1));
        let own = entry.label[..entry.label.floor_char_boundary(cut)].to_owned();
        let hand_in = by_student
            .entry(claim.student.clone())
            .or_insert_with(|| HandIn::new(claim.student.clone(), own.clone(), Vec::new()));
        entry.name = inner.or(claim.file_name.clone()).unwrap_or(top);
        hand_in.add(entry, &own, claim);
    }
    if by_student.is_empty() {
        let found = if ignored.is_empty() {
            "it is empty".into()
        } else {
            format!("found only {}", some_of(&ignored))
        };
        return Err(Error::invalid("path", format!("{label} holds no submissions: {found}")));
    }
    let mut hand_ins: Vec<HandIn> = by_student.into_values().collect();
    let names: Vec<Option<String>> = hand_ins.iter().map(|hand_in| hand_in.author().ok()?.name).collect();
    for (hand_in, name) in hand_ins.iter_mut().zip(&names) {
        if names.iter().filter(|other| *other == name).count() > 1 {
            hand_in.forget_name();
        }
    }
    hand_ins.sort_by(|a, b| natural_order(&a.student, &b.student));
    let notes = [
        platform.map(|platform| format!("read as {}", platform.title())),
        (!ignored.is_empty()).then(|| format!("ignoring {}", some_of(&ignored))),
    ];
    Ok(Class {
        hand_ins,
        is_many: true,
        notes: notes.into_iter().flatten().map(|note| format!("{label}: {note}")).collect(),
    })
}

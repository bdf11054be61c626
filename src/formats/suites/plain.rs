//! The plain layout: `NAME.in` beside `NAME.ans`, with any lists of cases and `snapjudge.json`.

use std::collections::HashMap;

use super::code_tests::{is_a_table_of_calls, is_a_test_file};
use super::json;
use super::layout::{CaseFileRole, CaseFiles, CaseLayout, pair, plain_role};
use super::manifest::{self, ListedCase, Manifest};
use crate::formats::files::Entry;
use crate::formats::tables::is_table;
use crate::identity::names::is_number;
use crate::model::paths::{base_of, folder_of};
use crate::model::text::some_of;
use crate::model::{Error, Result, SAMPLE_GROUP};

/// The folders whose files a program is given on every test.
const DATA_FOLDERS: [&str; 2] = ["files/", "attachments/"];

/// What a data file is for: the stem of its test, unless it is for all, and its path in the working folder.
pub fn data_file_role(name: &str) -> Option<(Option<&str>, &str)> {
    let for_all = DATA_FOLDERS.iter().find_map(|folder| name.strip_prefix(folder));
    for_all
        .map(|path| (None, path))
        .or_else(|| name.split_once(".files/").map(|(stem, path)| (Some(stem), path)))
}

/// A folder named `files` is an ordinary group if it holds inputs with their answers, or the only inputs.
fn take_data_files(files: &mut Vec<Entry>) -> Vec<Entry> {
    let is_shared = |file: &Entry| matches!(data_file_role(&file.name), Some((None, _)));
    let shared = pair(files.iter().filter(|file| is_shared(file)).cloned().collect(), plain_role);
    let numbered = pair(shared.others, text_file_role).cases;
    let has_other_tests =
        files.iter().any(|file| !is_shared(file) && plain_role(file).or(text_file_role(file)).is_some());
    let is_a_group = (shared.cases.iter().chain(&numbered))
        .any(|case| case.input.is_some() && (!case.answers.is_empty() || !has_other_tests));
    files
        .extract_if(.., |file| data_file_role(&file.name).is_some() && !(is_a_group && is_shared(file)))
        .collect()
}

pub fn read(label: &str, mut files: Vec<Entry>) -> Result<CaseLayout> {
    let data_files = take_data_files(&mut files);
    let code_tests =
        Vec::from_iter(files.extract_if(.., |file| is_a_table_of_calls(file) || is_a_test_file(file)));
    let mut layout = CaseLayout { title: "inputs with their answers beside them", ..pair_inputs(files) };
    // A test may have only files, and nothing on standard input.
    for stem in data_files.iter().filter_map(|file| data_file_role(&file.name)?.0) {
        if layout.cases.iter().all(|case| case.stem != stem) {
            let group = folder_of(stem).into();
            layout.cases.push(CaseFiles {
                name: stem.into(),
                stem: stem.into(),
                group,
                ..CaseFiles::default()
            });
        }
    }
    let manifest = layout.others.extract_if(.., |file| file.name == manifest::FILE_NAME).next();
    // Beside input files, a spreadsheet is more likely to hold notes or marks than cases.
    let is_list = |file: &mut Entry| json::is_named_so(file) && file.extension() != "json";
    layout.lists = layout.others.extract_if(.., is_list).collect();
    if layout.cases.is_empty() && layout.lists.is_empty() && code_tests.is_empty() {
        layout.lists =
            layout.others.extract_if(.., |file| json::is_named_so(file) || is_table(file)).collect();
    }
    if layout.cases.is_empty() && layout.lists.is_empty() && code_tests.is_empty() {
        let names: Vec<&String> = layout.others.iter().map(|file| &file.name).collect();
        let found =
            if names.is_empty() { "it is empty".into() } else { format!("found only {}", some_of(&names)) };
        return Err(Error::invalid(
            "path",
            format!("{label} holds no tests: expected NAME.in files or another known layout, but {found}"),
        ));
    }
    if layout.cases.is_empty() {
        layout.title =
            if layout.lists.is_empty() { "an exercise on functions or classes" } else { "lists of cases" };
        if let Some(manifest) = manifest.filter(|_| layout.lists.is_empty()) {
            apply(Manifest::read(&manifest)?, &mut layout);
        }
    } else if let Some(manifest) = manifest {
        apply(Manifest::read(&manifest)?, &mut layout);
    } else if let Some(groups) = flat_groups(&layout.cases) {
        layout.title = "flat groups, named by what comes before the underscore";
        layout.cases.iter_mut().zip(groups).for_each(|(case, group)| case.group = group);
    }
    layout.data_files = data_files;
    layout.code_tests = code_tests;
    Ok(layout)
}

/// Pairs inputs with their answers by whichever way of naming them the folder uses.
fn pair_inputs(files: Vec<Entry>) -> CaseLayout {
    let is_whole = |case: &CaseFiles| case.input.is_some() && !case.answers.is_empty();
    let mut side_by_side = pair(files.clone(), plain_role);
    if side_by_side.cases.is_empty() {
        side_by_side = pair(side_by_side.others, text_file_role);
    }
    if side_by_side.cases.iter().any(is_whole) {
        return side_by_side;
    }
    let in_two_folders = pair(files, |file| two_folders_role(file).or_else(|| plain_role(file)));
    if in_two_folders.cases.iter().any(is_whole) { in_two_folders } else { side_by_side }
}

/// `inputs/1.in` with `outputs/1.out`, or the same with other usual names.
fn two_folders_role(file: &Entry) -> Option<(String, CaseFileRole)> {
    let folder = folder_of(&file.name);
    let role = match base_of(folder).to_lowercase().as_str() {
        "in" | "input" | "inputs" => CaseFileRole::Input,
        "out" | "output" | "outputs" | "ans" | "answer" | "answers" | "expected" => CaseFileRole::Answer,
        _ => return None,
    };
    if !["in", "out", "ans", "txt", ""].contains(&file.extension().as_str()) {
        return None;
    }
    let stem = text_file_role(file).map_or(file.stem().to_owned(), |(stem, _)| stem);
    Some((format!("{}{}", folder.strip_suffix(base_of(folder))?, base_of(&stem)), role))
}

/// Notepad's `1.in.txt` with `1.out.txt`, `input1.txt` with `output1.txt`, or `in1.txt` with `out1.txt`.
fn text_file_role(file: &Entry) -> Option<(String, CaseFileRole)> {
    let without_txt = Entry { name: file.stem().into(), ..file.clone() };
    if file.extension() != "txt" {
        return None;
    }
    let folder = file.name.strip_suffix(file.base())?;
    let numbered = |word: &str, role| {
        let name = without_txt.base().to_lowercase();
        let number = name.strip_prefix(word)?.trim_start_matches(['_', '-', ' ']);
        is_number(number).then(|| (format!("{folder}{number}"), role))
    };
    plain_role(&without_txt)
        .or_else(|| numbered("input", CaseFileRole::Input))
        .or_else(|| numbered("in", CaseFileRole::Input))
        .or_else(|| {
            ["output", "out", "ans", "answer", "expected"]
                .iter()
                .find_map(|word| numbered(word, CaseFileRole::Answer))
        })
}

/// `sub1_00` is in the group `sub1`, if every case is named like that.
fn flat_groups(cases: &[CaseFiles]) -> Option<Vec<String>> {
    let prefix = |case: &CaseFiles| {
        if !case.group.is_empty() {
            return None;
        }
        let (prefix, number) = case.name.rsplit_once('_')?;
        number.starts_with(|c: char| c.is_ascii_digit()).then(|| prefix.to_owned())
    };
    let groups: Vec<String> = cases.iter().map(prefix).collect::<Option<_>>()?;
    let is_numbered = |group: &String| group.starts_with("sub") || group == SAMPLE_GROUP;
    groups.iter().any(|group| *group != groups[0] || is_numbered(group)).then_some(groups)
}

/// Renames and orders the listed cases, with any others last.
fn apply(manifest: Manifest, layout: &mut CaseLayout) {
    let mut listed: HashMap<&str, (usize, &ListedCase)> =
        manifest.cases.iter().enumerate().map(|(place, case)| (case.file.as_str(), (place, case))).collect();
    layout.cases.sort_by_key(|files| listed.get(files.stem.as_str()).map_or(usize::MAX, |(place, _)| *place));
    for files in &mut layout.cases {
        if let Some((_, case)) = listed.remove(files.stem.as_str()) {
            files.name = case.name.clone();
            files.group = case.group.clone();
            files.problem = case.problem.clone();
        }
    }
    let files = manifest.cases.iter().map(|case| case.file.as_str());
    let gone: Vec<&str> = files.filter(|file| listed.contains_key(file)).collect();
    if !gone.is_empty() {
        layout.notes.push(format!(
            "{} lists tests that have no files: {}",
            manifest::FILE_NAME,
            some_of(&gone)
        ));
    }
    layout.points = manifest.points;
    layout.settings = manifest.settings;
    layout.choices = manifest.problem;
}

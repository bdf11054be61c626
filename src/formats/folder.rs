//! A folder of `NAME.in` files with their expected answers.

use std::collections::HashMap;
use std::iter::once;
use std::path::Path;

use super::manifest::{self, Manifest};
use super::source::{Item, Items, Source};
use super::tree::Entry;
use super::{file_error, json_cases};
use crate::model::text::{decode_lossy, some_of};
use crate::model::{Error, NewCase, Result};

const ANSWER_EXTENSIONS: [&str; 2] = ["ans", "out"];

/// The files of one case.
#[derive(Default)]
pub struct CaseFiles {
    /// The path that its files share, without their extensions.
    pub stem: String,
    pub name: String,
    pub group: String,
    pub problem: String,
    input: Option<Entry>,
    answers: Vec<Entry>,
}

/// The folder that a case is in.
pub fn group_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn read(label: String, entries: Vec<Entry>) -> Result<Source> {
    let (mut cases, mut lists, mut others, mut manifest) =
        (Vec::<CaseFiles>::new(), Vec::new(), Vec::new(), None);
    let mut places: HashMap<String, usize> = HashMap::new();
    for entry in entries {
        let is_input = entry.extension() == "in";
        if is_input || ANSWER_EXTENSIONS.contains(&entry.extension().as_str()) {
            let stem = entry.stem().to_owned();
            let place = *places.entry(stem.clone()).or_insert_with(|| {
                cases.push(CaseFiles {
                    name: stem.clone(),
                    group: group_of(&stem).into(),
                    stem,
                    ..CaseFiles::default()
                });
                cases.len() - 1
            });
            if !is_input {
                cases[place].answers.push(entry);
            } else if let Some(twin) = cases[place].input.replace(entry) {
                others.push(twin.name);
            }
        } else if entry.name == manifest::FILE_NAME {
            manifest = Some(Manifest::read(&entry)?);
        } else if json_cases::is_named_so(&entry) {
            lists.push(entry);
        } else {
            others.push(entry.name);
        }
    }
    if cases.is_empty() && lists.is_empty() {
        let found =
            if others.is_empty() { "it is empty".into() } else { format!("found only {}", some_of(&others)) };
        return Err(Error::invalid(
            "path",
            format!("{label} holds no cases: expected NAME.in or NAME.jsonl files, but {found}"),
        ));
    }

    let mut notes = Vec::new();
    if !others.is_empty() {
        notes.push(format!("{label}: ignoring {}", some_of(&others)));
    }
    let (settings, points) = match manifest {
        Some(manifest) => (manifest.settings.clone(), manifest.apply(&mut cases, &mut notes)?),
        None => Default::default(),
    };
    let total = lists.is_empty().then_some(cases.len());
    let items = notes
        .into_iter()
        .map(Item::Note)
        .chain(cases.into_iter().map(|files| Item::Case(files.read())))
        .map(Ok);
    Ok(Source {
        points,
        settings,
        ..Source::new(label, total, items.chain(lists.into_iter().flat_map(read_list)))
    })
}

/// The cases of a JSON Lines file in a folder are named as if the file were a subfolder.
fn read_list(entry: Entry) -> Items {
    let reader = match entry.open() {
        Ok(reader) => reader,
        Err(error) => return Box::new(once(Err(file_error(Path::new(&entry.label()), error)))),
    };
    let mut count = 0;
    Box::new(json_cases::read(entry.label(), reader, false).map(move |mut item| {
        if let Ok(Item::Case(case)) = &mut item {
            count += 1;
            let own = if case.name.is_empty() { count.to_string() } else { case.name.clone() };
            case.name = format!("{}/{own}", entry.stem());
        }
        item
    }))
}

impl CaseFiles {
    fn read(self) -> NewCase {
        let source = self.input.iter().chain(&self.answers).next().map(Entry::label).unwrap_or_default();
        let mut case = NewCase {
            name: self.name,
            group: self.group,
            problem: self.problem,
            source,
            ..NewCase::default()
        };
        add_expected(&mut case, &self.answers);
        match self.input.map(|input| input.read()) {
            Some(Ok(input)) => case.input = input.into(),
            Some(Err(error)) => case.unreadable = Some(error.to_string()),
            None => {
                case.unreadable =
                    Some(format!("this expected answer has no input; add {}.in, or remove it", self.stem))
            }
        }
        case
    }
}

/// The expected answers that lie beside an input file.
pub fn answers_beside(input: &Path) -> Vec<Entry> {
    let spelled = |extension: &str| {
        [extension.to_owned(), extension.to_uppercase()].map(|spelling| input.with_extension(spelling))
    };
    let paths = ANSWER_EXTENSIONS
        .into_iter()
        .filter_map(|extension| spelled(extension).into_iter().find(|path| path.is_file()));
    paths.filter(|path| path != input).map(|path| Entry::file(&path)).collect()
}

pub fn add_expected(case: &mut NewCase, answers: &[Entry]) {
    for answer in answers {
        match answer.read().map(|bytes| decode_lossy(&bytes).trim().to_owned()) {
            Ok(word) if case.expected.as_ref().is_some_and(|other| !other.eq_ignore_ascii_case(&word)) => {
                case.unreadable =
                    Some(format!("its expected answers {} and {} disagree", answers[0].name, answer.name));
            }
            Ok(word) => case.expected = Some(word),
            Err(error) => case.unreadable = Some(format!("cannot read {}: {error}", answer.name)),
        }
    }
}

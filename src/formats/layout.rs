//! Recognises how a suite's files are laid out, and pairs inputs with expected answers.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::manifest::{self, Manifest};
use super::packages::PACKAGES;
use super::tree::{self, Content, Entry};
use super::{json_cases, table};
use crate::model::encoding::decode;
use crate::model::text::{list, quote, some_of};
use crate::model::{Error, NewCase, Points, Result, SAMPLE_GROUP, Settings};
use crate::problems;

const ANSWER_EXTENSIONS: [&str; 2] = ["ans", "out"];

/// The files of one case.
#[derive(Default)]
pub struct CaseFiles {
    /// The path that its files share, without their extensions.
    pub stem: String,
    pub name: String,
    pub group: String,
    pub problem: String,
    pub input: Option<Entry>,
    pub answers: Vec<Entry>,
}

#[derive(Default)]
pub struct Layout {
    pub title: &'static str,
    pub cases: Vec<CaseFiles>,
    /// Files that each hold many cases.
    pub lists: Vec<Entry>,
    /// By group, where the files state them.
    pub points: BTreeMap<String, f64>,
    pub settings: Settings,
    /// Files that are no part of it.
    pub others: Vec<Entry>,
    pub notes: Vec<String>,
}

pub enum Role {
    Input,
    Answer,
}

/// Gathers files into cases by the stem that `role` gives them.
pub fn pair(files: Vec<Entry>, role: impl Fn(&Entry) -> Option<(String, Role)>) -> Layout {
    let mut layout = Layout::default();
    let mut places: HashMap<String, usize> = HashMap::new();
    for file in files {
        let Some((stem, role)) = role(&file) else {
            layout.others.push(file);
            continue;
        };
        let place = *places.entry(stem.clone()).or_insert(layout.cases.len());
        if place == layout.cases.len() {
            let group = stem.rsplit_once('/').map_or("", |(folder, _)| folder).into();
            layout.cases.push(CaseFiles { name: stem.clone(), group, stem, ..CaseFiles::default() });
        }
        match role {
            Role::Answer => layout.cases[place].answers.push(file),
            Role::Input => layout.others.extend(layout.cases[place].input.replace(file)),
        }
    }
    layout
}

/// `NAME.in` with `NAME.ans` or `NAME.out`, or a contest's `snapin.txt` with `snapout.txt`.
pub fn plain_role(file: &Entry) -> Option<(String, Role)> {
    let (extension, stem) = (file.extension(), file.stem());
    let contest = |ending: &str| {
        let is_named = |problem: &&dyn problems::Problem| {
            file.base().eq_ignore_ascii_case(&format!("{}{ending}.txt", problem.id()))
        };
        problems::ALL.iter().any(is_named).then(|| stem[..stem.len() - ending.len()].to_owned())
    };
    match extension.as_str() {
        "in" => Some((stem.into(), Role::Input)),
        answer if ANSWER_EXTENSIONS.contains(&answer) => Some((stem.into(), Role::Answer)),
        _ => contest("in")
            .map(|stem| (stem, Role::Input))
            .or_else(|| contest("out").map(|stem| (stem, Role::Answer))),
    }
}

/// An archive's one top folder is always a wrapper. A folder's may be a group.
pub fn recognise(label: &str, entries: Vec<Entry>, is_archive: bool) -> Result<Layout> {
    let mut files: Vec<Entry> = entries.into_iter().filter(|entry| !entry.is_folder()).collect();
    let is_stray_link =
        |file: &&Entry| matches!(&file.content, Content::Refused(why) if why.contains("outside"));
    if let Some(link) = files.iter().find(is_stray_link) {
        link.bytes()?;
    }
    if files.iter().any(|file| file.name == manifest::FILE_NAME) {
        return plain(label, files);
    }

    let mut found = BTreeSet::new();
    for (kind, package) in PACKAGES.iter().enumerate() {
        for file in &files {
            let folders =
                file.name.match_indices('/').map(|(at, _)| (&file.name[..at], &file.name[at + 1..]));
            let mut splits = [("", file.name.as_str())].into_iter().chain(folders);
            found.extend(
                splits
                    .find(|(_, inner)| (package.is_sign)(&inner.to_ascii_lowercase()))
                    .map(|(root, _)| (root, kind)),
            );
        }
    }
    let describe = |&(root, kind): &(&str, usize)| {
        format!("{} in {}", PACKAGES[kind].title, if root.is_empty() { "its top folder" } else { root })
    };
    let ambiguous = |kinds: Vec<String>| {
        Error::invalid(
            "path",
            format!("{label} is ambiguous: it holds {}; upload one alone", list(kinds, "and")),
        )
    };
    match Vec::from_iter(found)[..] {
        [] => {}
        [(root, kind)] => {
            let mut layout =
                Layout { title: PACKAGES[kind].title, ..(PACKAGES[kind].read)(tree::inside(&files, root))? };
            layout.others.extend(
                files
                    .iter()
                    .filter(|file| !root.is_empty() && !file.name.starts_with(&format!("{root}/")))
                    .cloned(),
            );
            if let Some(loose) =
                layout.others.iter().find(|file| !file.name.contains('/') && file.extension() == "in")
            {
                return Err(ambiguous(vec![
                    describe(&(root, kind)),
                    format!("the loose case {}", loose.name),
                ]));
            }
            return Ok(layout);
        }
        ref several => return Err(ambiguous(several.iter().map(describe).collect())),
    }

    let mut may_be_group = !is_archive;
    while let Some(top) = tree::wrapper(&files).filter(|top| *top != SAMPLE_GROUP) {
        let inner = tree::inside(&files, top);
        if may_be_group
            && !inner.iter().any(|file| file.name.contains('/') || file.name == manifest::FILE_NAME)
        {
            break;
        }
        (files, may_be_group) = (inner, true);
    }
    plain(label, files)
}

pub fn plain(label: &str, files: Vec<Entry>) -> Result<Layout> {
    let mut layout = Layout { title: "inputs with their answers beside them", ..pair(files, plain_role) };
    let manifest = layout.others.extract_if(.., |file| file.name == manifest::FILE_NAME).next();
    // Beside input files, a spreadsheet is more likely to hold notes or marks than cases.
    let is_list = |file: &mut Entry| json_cases::is_named_so(file) && file.extension() != "json";
    layout.lists = layout.others.extract_if(.., is_list).collect();
    if layout.cases.is_empty() && layout.lists.is_empty() {
        layout.lists = layout
            .others
            .extract_if(.., |file| json_cases::is_named_so(file) || table::is_table(file))
            .collect();
    }
    if layout.cases.is_empty() && layout.lists.is_empty() {
        let names: Vec<&String> = layout.others.iter().map(|file| &file.name).collect();
        let found =
            if names.is_empty() { "it is empty".into() } else { format!("found only {}", some_of(&names)) };
        return Err(Error::invalid(
            "path",
            format!("{label} holds no cases: expected NAME.in files or another known layout, but {found}"),
        ));
    }
    if layout.cases.is_empty() {
        layout.title = "lists of cases";
    } else if let Some(manifest) = manifest {
        Manifest::read(&manifest)?.apply(&mut layout);
    } else if let Some(groups) = flat_groups(&layout.cases) {
        layout.title = "flat groups, named by what comes before the underscore";
        layout.cases.iter_mut().zip(groups).for_each(|(case, group)| case.group = group);
    }
    Ok(layout)
}

/// `sub1_00` is in the group `sub1`, if every case is named like that.
fn flat_groups(cases: &[CaseFiles]) -> Option<Vec<String>> {
    let prefix = |case: &CaseFiles| {
        let (prefix, number) = case.name.rsplit_once('_').filter(|_| case.group.is_empty())?;
        number.starts_with(|c: char| c.is_ascii_digit()).then(|| prefix.to_owned())
    };
    let groups: Vec<String> = cases.iter().map(prefix).collect::<Option<_>>()?;
    let is_numbered = |group: &String| group.starts_with("sub") || group == SAMPLE_GROUP;
    groups.iter().any(|group| *group != groups[0] || is_numbered(group)).then_some(groups)
}

impl Layout {
    /// For each group but the samples, in order. Empty if the files state none.
    pub fn points_in_order(&self) -> Result<Vec<Points>> {
        let mut seen = HashSet::from([SAMPLE_GROUP]);
        let groups = self
            .cases
            .iter()
            .map(|case| case.group.as_str())
            .filter(|group| !self.points.is_empty() && seen.insert(group));
        let points_of = |group: &str| match self.points.get(group) {
            Some(&points) => Points::new("points", points),
            None => Err(Error::invalid(
                "points",
                format!(
                    "the files give points for some groups, but none for {}; add them, or pass --points",
                    quote(group)
                ),
            )),
        };
        groups.map(points_of).collect()
    }
}

impl CaseFiles {
    pub fn read(self) -> NewCase {
        let source =
            self.input.iter().chain(&self.answers).next().map(|file| file.label.clone()).unwrap_or_default();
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
            None => case.unreadable = Some("this expected answer has no input; add one, or remove it".into()),
        }
        case
    }
}

/// The expected answers that lie beside an input file.
pub fn answers_beside(input: &Path) -> Vec<Entry> {
    let own = Entry::file(input);
    let stem = plain_role(&own).map_or(own.stem().into(), |(stem, _)| stem);
    let endings =
        [".ans", ".ANS", ".out", ".OUT"].into_iter().chain((stem != own.stem()).then_some("out.txt"));
    let paths = endings.map(|ending| input.with_file_name(format!("{stem}{ending}")));
    paths.filter(|path| path != input && path.is_file()).map(|path| Entry::file(&path)).collect()
}

pub fn add_expected(case: &mut NewCase, answers: &[Entry]) {
    for answer in answers {
        match answer.read().map(|bytes| decode(&bytes).trim().to_owned()) {
            Ok(word) if case.expected.as_ref().is_some_and(|other| !other.eq_ignore_ascii_case(&word)) => {
                case.unreadable =
                    Some(format!("its expected answers {} and {} disagree", answers[0].name, answer.name));
            }
            Ok(word) => case.expected = Some(word),
            Err(error) => case.unreadable = Some(format!("cannot read {}: {error}", answer.name)),
        }
    }
}

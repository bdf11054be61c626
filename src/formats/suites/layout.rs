//! A suite's files, with each input paired to its expected answers.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::manifest::ProblemChoices;
use crate::formats::files::Entry;
use crate::model::encoding::decode;
use crate::model::paths::folder_of;
use crate::model::text::quote;
use crate::model::{
    Advice, Error, GroupRule, Limits, NewCase, Notes, Points, Result, SAMPLE_GROUP, Settings, Worth,
};
use crate::problems;

const ANSWER_EXTENSIONS: [&str; 2] = ["ans", "out"];

/// The files of one case.
#[derive(Clone, Default)]
pub struct CaseFiles {
    /// The path that its files share, without their extensions.
    pub stem: String,
    pub name: String,
    pub group: String,
    pub problem: String,
    pub input: Option<Entry>,
    pub answers: Vec<Entry>,
}

/// All that the files of a suite say.
#[derive(Default)]
pub struct CaseLayout {
    /// What to call it, as in "read as a Polygon package".
    pub title: &'static str,
    /// If it is another judge's package, whose it is and all its files, named from its root.
    pub package: Option<(Judge, Vec<Entry>)>,
    pub cases: Vec<CaseFiles>,
    /// Files that each hold many cases.
    pub lists: Vec<Entry>,
    /// By group, where the files state them.
    pub points: BTreeMap<String, f64>,
    /// The cases whose worth does not follow from `points` and the scoring rules, by their names.
    pub worths: HashMap<String, Worth>,
    /// Why the points are not known, if the files are meant to give some.
    pub points_fault: Option<Error>,
    pub settings: Settings,
    /// Present if the folder was downloaded as a problem.
    pub choices: Option<ProblemChoices>,
    /// The files in `files` and `NAME.files`, which only a teacher's own problem has a use for.
    pub data_files: Vec<Entry>,
    /// Tables of calls and test files, which also only a teacher's own problem uses.
    pub code_tests: Vec<Entry>,
    /// The files that are not part of the suite.
    pub others: Vec<Entry>,
    pub notes: Notes,
}

/// What a file is to its case.
pub enum CaseFileRole {
    Input,
    Answer,
}

/// The judge whose package format a layout is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Judge {
    Kattis,
    Cms,
    Polygon,
    Dmoj,
}

/// Gathers files into cases by the stem that `role` gives them.
pub fn pair(files: Vec<Entry>, role: impl Fn(&Entry) -> Option<(String, CaseFileRole)>) -> CaseLayout {
    let mut layout = CaseLayout::default();
    let mut places: HashMap<String, usize> = HashMap::new();
    for file in files {
        let Some((stem, role)) = role(&file) else {
            layout.others.push(file);
            continue;
        };
        let place = *places.entry(stem.clone()).or_insert(layout.cases.len());
        if place == layout.cases.len() {
            let group = folder_of(&stem).into();
            layout.cases.push(CaseFiles { name: stem.clone(), group, stem, ..CaseFiles::default() });
        }
        match role {
            CaseFileRole::Answer => layout.cases[place].answers.push(file),
            CaseFileRole::Input => layout.others.extend(layout.cases[place].input.replace(file)),
        }
    }
    layout
}

/// `NAME.in` with `NAME.ans` or `NAME.out`, or a contest's `snapin.txt` with `snapout.txt`.
pub fn plain_role(file: &Entry) -> Option<(String, CaseFileRole)> {
    let extension = file.extension();
    let stem = file.stem();
    let contest = |ending: &str| {
        let is_named = |problem: &&dyn problems::Problem| {
            file.base().eq_ignore_ascii_case(&format!("{}{ending}.txt", problem.id()))
        };
        problems::ALL.iter().any(is_named).then(|| stem[..stem.len() - ending.len()].to_owned())
    };
    match extension.as_str() {
        "in" => Some((stem.into(), CaseFileRole::Input)),
        answer if ANSWER_EXTENSIONS.contains(&answer) => Some((stem.into(), CaseFileRole::Answer)),
        _ => contest("in")
            .map(|stem| (stem, CaseFileRole::Input))
            .or_else(|| contest("out").map(|stem| (stem, CaseFileRole::Answer))),
    }
}

impl CaseLayout {
    pub fn add_group(&mut self, points: f64, rule: GroupRule) {
        self.points.insert(rule.group.clone(), points);
        self.settings.scoring.extend((!rule.is_plain()).then_some(rule));
    }

    /// For a scoring rule that the judge cannot follow. The package is refused, unless the teacher gives points of their own.
    pub fn cannot_follow(&mut self, file: &str, what: impl std::fmt::Display) {
        let cause =
            format!("{file}: {what} is not supported, so the scores would differ from the package's own");
        self.points_fault.get_or_insert(Error::invalid("path", cause).advising(Advice::GivePoints));
        self.not_followed(file, what, "the points that you gave are used");
    }

    /// Notes something in a package's file that is no scoring rule, or that its own judge ignores too.
    pub fn not_followed(&mut self, file: &str, what: impl std::fmt::Display, instead: &str) {
        self.notes.push_once(format!("{file}: {what} is not followed; {instead}"));
    }

    /// For each group but the samples, in order. Empty if the files state none.
    pub fn points_in_order(&self) -> Result<Vec<Points>> {
        if let Some(fault) = &self.points_fault {
            return Err(fault.clone());
        }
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
                format!("the files give points for some subtasks, but none for {}", quote(group)),
            )
            .advising(Advice::GivePoints)),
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
pub fn answers_beside(input: &Path, limits: Limits) -> Vec<Entry> {
    let entry = Entry::file(input, limits);
    let stem = plain_role(&entry).map_or(entry.stem().into(), |(stem, _)| stem);
    let endings =
        [".ans", ".ANS", ".out", ".OUT"].into_iter().chain((stem != entry.stem()).then_some("out.txt"));
    let paths = endings.map(|ending| input.with_file_name(format!("{stem}{ending}")));
    paths.filter(|path| path != input && path.is_file()).map(|path| Entry::file(&path, limits)).collect()
}

pub fn add_expected(case: &mut NewCase, answers: &[Entry]) {
    for answer in answers {
        match answer.read().map(|bytes| decode(&bytes).into_owned()) {
            Ok(word)
                if case
                    .expected
                    .as_ref()
                    .is_some_and(|other| !other.trim().eq_ignore_ascii_case(word.trim())) =>
            {
                case.unreadable =
                    Some(format!("its expected answers {} and {} disagree", answers[0].name, answer.name));
            }
            Ok(word) => case.expected = Some(word),
            Err(error) => case.unreadable = Some(format!("cannot read {}: {error}", answer.name)),
        }
    }
}

//! Checks which of the known mistakes a suite would catch.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash, RandomState};

use super::Scheme;
use super::score::{best_constant_score, max_score};
use crate::model::text::{Examples, count};
use crate::model::{
    Audit, AuditedMistake, CaseData, NewCase, Note, Notes, Package, Points, SAMPLE_GROUP, Score, Suite,
    TestCase, has_points,
};
use crate::problems::{self, Bounds, Instance, LARGEST_MODELLED, Problem, Rng, Variant, find_catchers};

/// New cases go into no more than this many of the last groups.
const PATCHED_GROUPS: usize = 8;

/// An audit in progress, of any suite.
///
/// A built-in problem's known mistakes are functions, which the auditor calls on each batch of inputs. A package's
/// are programs, which the caller grades and then reports with [`Self::note_mistake`].
pub struct Auditor {
    suite: Suite,
    survivors: Vec<Survivors>,
    graded_mistakes: Vec<AuditedMistake>,
    other_findings: Notes,
    /// The best that a constant answer earns, if the answers are files.
    constant_with_files: Option<Points>,
    /// The first case with each input, by a 128-bit hash of it.
    first_with: HashMap<[u64; 2], u32>,
    hashers: [RandomState; 2],
    duplicates: Examples,
    out_of_bounds: Examples,
    too_large: Examples,
}

/// For each of one problem's mistakes, the variants that would get full marks so far.
struct Survivors {
    problem: &'static dyn Problem,
    by_mistake: Vec<Vec<&'static Variant>>,
}

impl Auditor {
    pub fn new(suite: Suite) -> Self {
        let every_variant = |problem: &'static dyn Problem| Survivors {
            problem,
            by_mistake: problem.mistakes().iter().map(|mistake| mistake.variants.iter().collect()).collect(),
        };
        let problems = suite.problems.iter().filter_map(|id| problems::find(id).ok());
        let survivors = problems.map(every_variant).collect();
        Self {
            suite,
            survivors,
            graded_mistakes: Vec::new(),
            other_findings: Notes::new(),
            constant_with_files: None,
            first_with: HashMap::new(),
            hashers: Default::default(),
            duplicates: Examples::default(),
            out_of_bounds: Examples::default(),
            too_large: Examples::default(),
        }
    }

    pub fn note_mistake(&mut self, mistake: AuditedMistake) {
        self.graded_mistakes.push(mistake);
    }

    pub fn note_finding(&mut self, finding: impl Into<Note>) {
        self.other_findings.push(finding);
    }

    fn note_input(&mut self, cases: &[TestCase], index: usize, input: impl Hash, has_points: bool) {
        let case = &cases[index];
        // With points, each group stands alone and may well repeat another's case.
        let key = (has_points.then_some(&case.group), input);
        let hash = self.hashers.each_ref().map(|hasher| hasher.hash_one(&key));
        let earliest = *self.first_with.entry(hash).or_insert(index as u32) as usize;
        if earliest != index {
            self.duplicates.add(|| format!("{} repeats {}", case.name, cases[earliest].name));
        }
    }

    /// Examines all the cases of a teacher's own problem.
    pub fn examine_files(&mut self, cases: &[TestCase], files: &[CaseData], package: &Package) {
        let has_points = has_points(&self.suite.groups);
        for (index, case) in files.iter().enumerate() {
            self.note_input(cases, index, (case.input, &case.arguments), has_points);
        }
        // With a checker this is a lower bound, since one output may pass more cases than it is the answer to.
        // A unit test has no answer to repeat.
        let is_unit = |index: usize| files[index].kind.is_unit();
        self.constant_with_files = Some(match package.is_interactive() || (0..files.len()).all(is_unit) {
            true => Points::ZERO,
            false => {
                self.best_constant(cases, |index| (files[index].answer.0, is_unit(index).then_some(index)))
            }
        });
    }

    fn scoring_groups(&self) -> Vec<String> {
        self.suite.groups.iter().filter(|group| group.scores()).map(|group| group.name.clone()).collect()
    }

    /// `instances` are the inputs of `cases` from `first` on, or `None` where one is too large to model.
    pub fn examine(&mut self, cases: &[TestCase], first: usize, instances: &[Option<Instance>]) {
        let scoring_groups: HashSet<String> = self.scoring_groups().into_iter().collect();
        let has_points = has_points(&self.suite.groups);
        let mut scoring = Vec::new();
        for (index, instance) in (first..).zip(instances) {
            let case = &cases[index];
            let Some(instance) = instance else {
                self.too_large.add(|| case.name.to_string());
                continue;
            };
            self.note_input(cases, index, &instance.values, has_points);
            if let Some(breach) = Bounds::of_group(&self.suite.settings.bounds, &case.group).breach(instance)
            {
                self.out_of_bounds.add(|| format!("{} ({breach})", case.name));
            }
            if scoring_groups.contains(&*case.group) {
                scoring.push((case, &instance.values));
            }
        }
        // Nearly every variant fails on a small case, and so never meets a large one.
        scoring.sort_by_key(|(_, values)| values.len());
        for (case, values) in scoring {
            let of_its_problem =
                self.survivors.iter_mut().filter(|survivors| case.problem == survivors.problem.id());
            for variants in of_its_problem.flat_map(|survivors| &mut survivors.by_mistake) {
                variants.retain(|variant| case.answer == variant(values));
            }
        }
    }

    /// Call this once every input has been examined.
    pub fn audit(&self, cases: &[TestCase]) -> Audit {
        let mut mistakes = self.graded_mistakes.clone();
        for Survivors { problem, by_mistake } in &self.survivors {
            mistakes.extend(problem.mistakes().iter().zip(by_mistake).map(|(mistake, survivors)| {
                AuditedMistake {
                    problem: problem.id().into(),
                    id: mistake.id.into(),
                    text: mistake.hint.into(),
                    caught: survivors.is_empty(),
                }
            }));
        }
        let earned = self
            .constant_with_files
            .unwrap_or_else(|| self.best_constant(cases, |index| &*cases[index].answer));
        Audit {
            suite_version: self.suite.version,
            mistakes,
            findings: self.findings(cases),
            constant_score: Score { earned, max: max_score(&self.suite.groups) },
            added: 0,
        }
    }

    fn best_constant<A: Hash + Ord>(&self, cases: &[TestCase], answer_at: impl Fn(usize) -> A) -> Points {
        let scheme = Scheme { groups: &self.suite.groups, rules: &self.suite.settings.scoring, cases };
        best_constant_score(scheme, answer_at).earned
    }

    fn findings(&self, cases: &[TestCase]) -> Notes {
        let too_large = format!("not examined, because they have over {LARGEST_MODELLED} numbers");
        let kinds = [
            ("duplicates", &self.duplicates),
            ("outside their subtask's bounds", &self.out_of_bounds),
            (&too_large, &self.too_large),
        ];
        let found = kinds.into_iter().filter(|(_, examples)| !examples.is_empty());
        let mut findings: Notes = found.map(|(kind, examples)| format!("{kind}: {examples}")).collect();
        for Survivors { problem, .. } in &self.survivors {
            let hidden =
                || cases.iter().filter(|case| case.problem == problem.id() && &*case.group != SAMPLE_GROUP);
            let all = hidden().count();
            for word in problem.words() {
                let with_it = hidden().filter(|case| case.answer == *word).count();
                if 4 * with_it > 3 * all {
                    findings.push(format!(
                        "unbalanced: {word} is the answer to {with_it} of {}",
                        count(all, "hidden test")
                    ));
                }
            }
        }
        findings.extend(self.other_findings.iter().cloned());
        findings
    }

    /// Gives a function that makes a name in a group, which neither `cases` nor an earlier call has used.
    pub fn names_for_new_cases(cases: &[TestCase]) -> impl FnMut(&str) -> String {
        let mut number = 0;
        move |group| loop {
            number += 1;
            let name = format!("{group}/audit-{number}").trim_start_matches('/').to_owned();
            if cases.iter().all(|case| *case.name != name) {
                return name;
            }
        }
    }

    /// A few cases that catch every built-in mistake that can show within the groups' bounds.
    pub fn patches(&self, cases: &[TestCase]) -> Vec<NewCase> {
        let mut rng = Rng::new(format!("{} {}", self.suite.name, self.suite.version).as_bytes());
        let mut groups = self.scoring_groups();
        if self.suite.groups.iter().all(|group| group.name == SAMPLE_GROUP) {
            groups.push("hidden".into());
        }
        let mut name_in = Self::names_for_new_cases(cases);
        let mut patches = Vec::new();
        for &Survivors { problem, ref by_mistake } in &self.survivors {
            let mut open = by_mistake.concat();
            // The last group is the hardest, so a mistake that shows only there costs least.
            for group in groups.iter().rev().take(PATCHED_GROUPS) {
                let bounds = Bounds::of_group(&self.suite.settings.bounds, group);
                let each_once = open.iter().map(|variant| (*variant, 1)).collect();
                for values in find_catchers(problem, &bounds, each_once, &mut rng) {
                    open.retain(|variant| variant(&values) == problem.answer(&values));
                    patches.push(NewCase {
                        name: name_in(group),
                        group: group.clone(),
                        problem: problem.id().to_string(),
                        input: Instance { problem, values }.clean_form().into(),
                        ..NewCase::default()
                    });
                }
            }
        }
        patches
    }
}

//! Holds a suite against the known mistakes.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use super::Scheme;
use super::score::{max_score, score_if};
use crate::model::text::{Examples, count};
use crate::model::{
    Answer, Audit, AuditedMistake, NewCase, Notes, SAMPLE_GROUP, Score, Suite, TestCase, has_points,
};
use crate::problems::{self, Bounds, Instance, LARGEST_MODELLED, Problem, Rng, Variant, find_catchers};

/// New cases go into no more than this many of the last groups.
const PATCHED_GROUPS: usize = 8;

/// An audit in progress. It is shown the inputs a batch at a time, so that they are never all in memory.
pub struct Auditor {
    suite: Suite,
    survivors: Vec<Survivors>,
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
        let (first_with, hashers, duplicates, out_of_bounds, too_large) = Default::default();
        Self { suite, survivors, first_with, hashers, duplicates, out_of_bounds, too_large }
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
            // With points, each group stands alone and may well repeat another's case.
            let input = (has_points.then_some(&case.group), &instance.values);
            let hash = self.hashers.each_ref().map(|hasher| hasher.hash_one(input));
            let earliest = *self.first_with.entry(hash).or_insert(index as u32) as usize;
            if earliest != index {
                self.duplicates.add(|| format!("{} repeats {}", case.name, cases[earliest].name));
            }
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
            let own = self.survivors.iter_mut().filter(|survivors| case.problem == survivors.problem.id());
            for variants in own.flat_map(|survivors| &mut survivors.by_mistake) {
                variants.retain(|variant| case.answer == variant(values));
            }
        }
    }

    /// Call this once every input has been examined.
    pub fn audit(&self, cases: &[TestCase]) -> Audit {
        let mut mistakes = Vec::new();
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
        Audit {
            suite_version: self.suite.version,
            mistakes,
            findings: Notes::from_iter(self.findings(cases)),
            constant_score: self.constant_score(cases),
            added: 0,
        }
    }

    fn constant_score(&self, cases: &[TestCase]) -> Score {
        let groups = &self.suite.groups;
        let scheme = Scheme { groups, rules: &self.suite.settings.scoring, cases };
        let earned_by = |word: &Answer| score_if(scheme, |index| cases[index].answer == *word);
        let words = self.survivors.iter().flat_map(|survivors| survivors.problem.words());
        Score { earned: words.map(earned_by).max().unwrap_or_default(), max: max_score(groups) }
    }

    fn findings(&self, cases: &[TestCase]) -> Vec<String> {
        let too_large = format!("not examined, having over {LARGEST_MODELLED} numbers");
        let kinds = [
            ("duplicates", &self.duplicates),
            ("outside their group's bounds", &self.out_of_bounds),
            (&too_large, &self.too_large),
        ];
        let found = kinds.into_iter().filter(|(_, examples)| !examples.is_empty());
        let mut findings: Vec<String> = found.map(|(kind, examples)| format!("{kind}: {examples}")).collect();
        for Survivors { problem, .. } in &self.survivors {
            let hidden =
                || cases.iter().filter(|case| case.problem == problem.id() && &*case.group != SAMPLE_GROUP);
            let all = hidden().count();
            for word in problem.words() {
                let with_it = hidden().filter(|case| case.answer == *word).count();
                if 4 * with_it > 3 * all {
                    findings.push(format!(
                        "lopsided: {word} is the answer to {with_it} of {}",
                        count(all, "hidden case")
                    ));
                }
            }
        }
        findings
    }

    /// A few cases that close every hole that can show within the groups' bounds.
    pub fn patches(&self, cases: &[TestCase]) -> Vec<NewCase> {
        let mut rng = Rng::new(format!("{} {}", self.suite.name, self.suite.version).as_bytes());
        let mut groups = self.scoring_groups();
        if self.suite.groups.iter().all(|group| group.name == SAMPLE_GROUP) {
            groups.push("hidden".into());
        }
        let mut number = 0;
        let mut unused_name = |group: &str| loop {
            number += 1;
            let name = format!("{group}/audit-{number}").trim_start_matches('/').to_owned();
            if cases.iter().all(|case| *case.name != name) {
                return name;
            }
        };

        let mut patches = Vec::new();
        for &Survivors { problem, ref by_mistake } in &self.survivors {
            let mut open = by_mistake.concat();
            // The last group is the hardest, so a slip that shows only there costs least.
            for group in groups.iter().rev().take(PATCHED_GROUPS) {
                let bounds = Bounds::of_group(&self.suite.settings.bounds, group);
                let each_once = open.iter().map(|variant| (*variant, 1)).collect();
                for values in find_catchers(problem, &bounds, each_once, &mut rng) {
                    open.retain(|variant| variant(&values) == problem.answer(&values));
                    patches.push(NewCase {
                        name: unused_name(group),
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

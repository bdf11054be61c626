//! Holds a suite against the known mistakes.

use std::collections::HashMap;

use super::{compare_typed, max_score, score};
use crate::model::text::{count, some_of};
use crate::model::{Audit, AuditedMistake, CaseResult, NewCase, Points, SAMPLE_GROUP, Score, Suite};
use crate::problems::{self, Bounds, Instance, LARGEST_MODELLED, Problem, Rng, Variant, find_catchers};

/// A suite with the input of each case, or `None` where that is too large to model.
pub struct Audited<'a> {
    pub suite: &'a Suite,
    pub cases: &'a [CaseResult],
    pub instances: &'a [Option<Instance>],
}

impl Audited<'_> {
    fn problems(&self) -> impl Iterator<Item = &'static dyn Problem> {
        self.suite.problems.iter().filter_map(|id| problems::find(id.0).ok())
    }

    fn scoring_groups(&self) -> Vec<&str> {
        let scores =
            |group: &&crate::model::Group| group.name != SAMPLE_GROUP && group.points != Some(Points::ZERO);
        self.suite.groups.iter().filter(scores).map(|group| group.name.as_str()).collect()
    }

    /// For each of a problem's mistakes, the variants that would get full marks.
    fn survivors(&self, problem: &'static dyn Problem) -> Vec<Vec<&'static Variant>> {
        let groups = self.scoring_groups();
        let counts = |(case, _): &(&CaseResult, _)| {
            case.problem == Some(problem.id()) && groups.contains(&case.group.as_str())
        };
        let cases = self
            .cases
            .iter()
            .zip(self.instances)
            .filter(counts)
            .filter_map(|(case, instance)| Some((&instance.as_ref()?.values, case.answer?)));
        let mut cases: Vec<_> = cases.collect();
        cases.sort_by_key(|(values, _)| values.len());
        let survives = |variant: &&Variant| cases.iter().all(|(values, answer)| variant(values) == *answer);
        problem.mistakes().iter().map(|mistake| mistake.variants.iter().filter(survives).collect()).collect()
    }

    pub fn audit(&self) -> Audit {
        let mut mistakes = Vec::new();
        for problem in self.problems() {
            for (mistake, survivors) in problem.mistakes().iter().zip(self.survivors(problem)) {
                mistakes.push(AuditedMistake {
                    problem: problem.id(),
                    id: mistake.id.into(),
                    text: mistake.hint.into(),
                    caught: survivors.is_empty(),
                });
            }
        }
        let always = |word: &crate::model::Answer| {
            let marked = self
                .cases
                .iter()
                .filter_map(|case| Some(compare_typed(case.answer?, word.0).applied_to(case)));
            score(&self.suite.groups, marked.collect()).score.map(|score| score.earned)
        };
        let earned =
            self.problems().flat_map(|problem| problem.words()).filter_map(always).max().unwrap_or_default();
        let constant_score = Score { earned, max: max_score(&self.suite.groups) };
        Audit {
            suite_version: self.suite.version,
            mistakes,
            findings: self.findings(),
            constant_score,
            added: 0,
        }
    }

    fn findings(&self) -> Vec<String> {
        let (mut first_with, mut repeats, mut strays, mut large) =
            (HashMap::new(), Vec::new(), Vec::new(), Vec::new());
        for (case, instance) in self.cases.iter().zip(self.instances) {
            let Some(instance) = instance else {
                large.push(&case.name);
                continue;
            };
            // With points, each group stands alone and may well repeat another's case.
            let within = self.suite.groups.iter().any(|group| group.points.is_some()).then_some(&case.group);
            let first = first_with.entry((within, &instance.values)).or_insert(&case.name);
            if *first != &case.name {
                repeats.push(format!("{} repeats {first}", case.name));
            }
            strays.extend(
                Bounds::of_group(&self.suite.settings.bounds, &case.group)
                    .breach(instance)
                    .map(|breach| format!("{} ({breach})", case.name)),
            );
        }
        let mut findings =
            Vec::from_iter((!repeats.is_empty()).then(|| format!("duplicates: {}", some_of(&repeats))));
        findings.extend(
            (!strays.is_empty()).then(|| format!("outside their group's bounds: {}", some_of(&strays))),
        );
        findings.extend(
            (!large.is_empty()).then(|| {
                format!("not examined, having over {LARGEST_MODELLED} numbers: {}", some_of(&large))
            }),
        );
        for problem in self.problems() {
            let hidden = || {
                self.cases
                    .iter()
                    .filter(|case| case.problem == Some(problem.id()) && case.group != SAMPLE_GROUP)
            };
            for word in problem.words() {
                let (with_it, all) =
                    (hidden().filter(|case| case.answer == Some(*word)).count(), hidden().count());
                findings.extend((4 * with_it > 3 * all).then(|| {
                    format!("lopsided: {word} is the answer to {with_it} of {}", count(all, "hidden case"))
                }));
            }
        }
        findings
    }

    /// A few cases that close every hole that can show within the groups' bounds.
    pub fn patches(&self) -> Vec<NewCase> {
        let mut rng = Rng::new(format!("{} {}", self.suite.name, self.suite.version).as_bytes());
        let (mut groups, mut patches) = (self.scoring_groups(), Vec::new());
        if self.suite.groups.iter().all(|group| group.name == SAMPLE_GROUP) {
            groups.push("hidden");
        }
        let mut numbers = 1u32..;
        for problem in self.problems() {
            let mut open = self.survivors(problem).concat();
            // The last group is the hardest, so a slip that shows only there costs least.
            for group in groups.iter().rev().take(8) {
                let bounds = Bounds::of_group(&self.suite.settings.bounds, group);
                for values in find_catchers(
                    problem,
                    &bounds,
                    open.iter().map(|variant| (*variant, 1)).collect(),
                    &mut rng,
                ) {
                    open.retain(|variant| variant(&values) == problem.answer(&values));
                    let names = numbers
                        .by_ref()
                        .map(|number| format!("{group}/audit-{number}").trim_start_matches('/').to_owned());
                    patches.push(NewCase {
                        name: { names }
                            .find(|name| self.cases.iter().all(|case| case.name != *name))
                            .unwrap_or_default(),
                        group: group.to_string(),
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

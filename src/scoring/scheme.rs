//! What each group earns, by its rule.

use std::collections::{HashMap, HashSet};

use crate::model::text::quote;
use crate::model::{Aggregation, Group, GroupResult, GroupRule, Points, Score, TestCase, Verdict};

/// Shares are added in whole numbers of this many parts, so that the order of cases cannot change a score.
const PARTS: f64 = 1e9;

/// All that says how a suite is scored.
#[derive(Clone, Copy)]
pub struct Scheme<'a> {
    pub groups: &'a [Group],
    pub rules: &'a [GroupRule],
    pub cases: &'a [TestCase],
}

/// One group's cases so far.
struct Tally<'a> {
    rule: Option<&'a GroupRule>,
    verdict: Verdict,
    /// These two count its own cases alone.
    cases: i64,
    passed: i64,
    /// The weight of its own and the shared ones, and how many of those came before it stopped.
    seen: i128,
    counted: i128,
    /// By its aggregation, in [`PARTS`].
    combined: Option<i128>,
}

impl<'a> Tally<'a> {
    fn new(rule: Option<&'a GroupRule>) -> Self {
        Self { rule, verdict: Verdict::Accepted, cases: 0, passed: 0, seen: 0, counted: 0, combined: None }
    }

    fn aggregation(&self) -> Aggregation {
        self.rule.map(|rule| rule.aggregation).unwrap_or_default()
    }

    fn add(&mut self, case: &TestCase, verdict: Verdict, share: f64) {
        let is_a_sum = self.aggregation() == Aggregation::Sum;
        let stated = self.rule.and_then(|rule| rule.weights.get(&*case.name));
        let weight = if is_a_sum { stated.unwrap_or(&Points::whole(1)).hundredths().into() } else { 1 };
        self.seen += weight;
        if !self.verdict.passed() && self.rule.is_some_and(|rule| rule.stops_at_failure) {
            return;
        }
        self.counted += 1;
        if self.verdict.passed() && !verdict.passed() {
            self.verdict = verdict;
        }
        let parts = if verdict.passed() { weight * i128::from((share * PARTS).round() as i64) } else { 0 };
        self.combined = Some(self.combined.map_or(parts, |before| match self.aggregation() {
            Aggregation::Min => before.min(parts),
            Aggregation::Max => before.max(parts),
            Aggregation::Sum | Aggregation::Average => before + parts,
            Aggregation::Product => before * parts.min(PARTS as i128) / PARTS as i128,
        }));
    }

    fn earned(&self, max: Points) -> Points {
        let wholes = match self.aggregation() {
            Aggregation::Sum => self.seen,
            Aggregation::Average => self.counted,
            Aggregation::Min | Aggregation::Max | Aggregation::Product => 1,
        };
        max.share(self.combined.unwrap_or(0), wholes * PARTS as i128)
    }
}

impl<'a> Scheme<'a> {
    pub fn rule(&self, group: &str) -> Option<&'a GroupRule> {
        self.rules.iter().find(|rule| rule.group == group)
    }

    /// What a checker's score for one of this group's cases is out of. `None` if it has no points.
    pub fn case_points(&self, group: &str) -> Option<f64> {
        let group = self.groups.iter().find(|known| known.name == group)?;
        Some(worth_of_a_case(group.points?.as_f64(), group.cases, self.rule(&group.name)))
    }

    /// How each group went that has any of these cases: their places, verdicts and shares, in order.
    pub fn results(&self, outcomes: impl Iterator<Item = (usize, Verdict, f64)>) -> Vec<GroupResult> {
        let mut sharers: HashMap<&str, Vec<&str>> = HashMap::new();
        for rule in self.rules {
            rule.shared_cases.iter().for_each(|case| sharers.entry(case).or_default().push(&rule.group));
        }
        let mut tallies: HashMap<&str, Tally> = HashMap::new();
        for (index, verdict, share) in outcomes {
            let case = &self.cases[index];
            let own = tallies.entry(&case.group).or_insert_with(|| Tally::new(self.rule(&case.group)));
            own.cases += 1;
            own.passed += i64::from(verdict.passed());
            own.add(case, verdict, share);
            for &group in sharers.get(&*case.name).into_iter().flatten() {
                tallies
                    .entry(group)
                    .or_insert_with(|| Tally::new(self.rule(group)))
                    .add(case, verdict, share);
            }
        }
        let blocked = self.blocked(&tallies);
        let result = |group: &Group| {
            let tally = tallies.get(group.name.as_str()).filter(|tally| tally.cases > 0)?;
            let is_blocked = blocked.contains(group.name.as_str());
            let earned = |max| if is_blocked { Points::ZERO } else { tally.earned(max) };
            Some(GroupResult {
                name: group.name.clone(),
                verdict: if is_blocked && tally.verdict.passed() { Verdict::Skipped } else { tally.verdict },
                cases: tally.cases,
                passed: tally.passed,
                score: group.points.map(|max| Score { earned: earned(max), max }),
            })
        };
        self.groups.iter().filter_map(result).collect()
    }

    /// The groups that require one which failed, or which is blocked itself.
    fn blocked(&self, tallies: &HashMap<&str, Tally>) -> HashSet<&'a str> {
        let failed = |group: &str| tallies.get(group).is_some_and(|tally| !tally.verdict.passed());
        let mut blocked = HashSet::new();
        loop {
            let before = blocked.len();
            for rule in self.rules {
                if rule.requires.iter().any(|needed| failed(needed) || blocked.contains(needed.as_str())) {
                    blocked.insert(rule.group.as_str());
                }
            }
            if blocked.len() == before {
                return blocked;
            }
        }
    }
}

/// What a checker's score for one case is out of, in a group with these points and so many cases of its own.
pub fn worth_of_a_case(points: f64, cases: i64, rule: Option<&GroupRule>) -> f64 {
    match rule {
        Some(rule) if rule.aggregation == Aggregation::Sum => {
            points / (cases + rule.shared_cases.len() as i64) as f64
        }
        _ => points,
    }
}

/// Refuses a rule that could not be followed.
pub fn check_rules(groups: &[Group], rules: &[GroupRule]) -> Result<(), String> {
    let by_name: HashMap<&str, &Group> = groups.iter().map(|group| (group.name.as_str(), group)).collect();
    let mut ruled = HashSet::new();
    for rule in rules {
        let mut named = rule.requires.iter().chain([&rule.group]);
        if let Some(unknown) = named.find(|name| !by_name.contains_key(name.as_str())) {
            return Err(format!("a scoring rule names the subtask {}, which has no tests", quote(unknown)));
        }
        if by_name[rule.group.as_str()].points.is_none() {
            return Err(format!("the subtask {} has a scoring rule, but no points", quote(&rule.group)));
        }
        if !ruled.insert(&rule.group) {
            return Err(format!("the subtask {} has more than one scoring rule", quote(&rule.group)));
        }
    }
    Ok(())
}

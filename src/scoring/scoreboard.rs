//! Works out a contest's standings from its submissions.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::lateness::seconds_late;
use super::own_times::{end_as_typed, later};
use super::policy::{Scored, settle};
use super::student_record::StudentRecord;
use super::{Ledger, RunSummaries};
use crate::model::text::natural_order;
use crate::model::{
    Attempt, Component, Digester, GradingState, LateCost, Mark, Part, Points, Policy, Rules, Scoreboard,
    ScoreboardCell, ScoreboardKind, ScoreboardProblem, ScoreboardRow, StudentId, SubmissionKind, Verdict,
};

/// What each rejected submission adds to the time of a problem that is then solved.
const PENALTY_MINUTES: i64 = 20;

const COLOURS: [&str; 16] = [
    "Amber", "Blue", "Bronze", "Copper", "Coral", "Crimson", "Golden", "Green", "Indigo", "Jade", "Lilac",
    "Orange", "Purple", "Silver", "Teal", "Violet",
];
const ANIMALS: [&str; 16] = [
    "Badger", "Beaver", "Dolphin", "Eagle", "Falcon", "Fox", "Gecko", "Heron", "Koala", "Lynx", "Otter",
    "Owl", "Panda", "Puffin", "Raven", "Tiger",
];

/// What a scoreboard needs besides the ledger.
pub struct ContestFacts {
    pub kind: ScoreboardKind,
    /// One for each part.
    pub titles: Vec<String>,
    pub runs: RunSummaries,
    /// A contest with no opening time starts when it is set.
    pub created: Timestamp,
    /// The secret from which aliases are made.
    pub alias_seed: String,
    pub now: Timestamp,
}

/// Who a scoreboard is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Viewer {
    Staff,
    /// Every student, and the projector, sees the same scoreboard.
    Public,
}

/// When the freeze begins for a student whose contest began at `start`.
fn freeze_for(rules: &Rules, start: Timestamp) -> Option<Timestamp> {
    let ends = rules
        .deadline(None)
        .map(end_as_typed)
        .into_iter()
        .chain(rules.duration.map(|length| later(start, length)));
    Some(later(ends.min()?, -rules.freeze?))
}

/// The earliest time from which anybody's results can be frozen. `first_start` is that of the first student to start.
pub fn first_freeze(rules: &Rules, first_start: Option<Timestamp>) -> Option<Timestamp> {
    freeze_for(rules, first_start.unwrap_or(Timestamp::MAX))
}

/// A name such as `Amber Otter 17` for each student. It stays the same when other students join or leave, except that
/// the second of two students who would share one gets another.
pub fn aliases<'a>(
    seed: &str,
    students: impl Iterator<Item = &'a StudentId>,
) -> HashMap<&'a StudentId, String> {
    let mut students = Vec::from_iter(students);
    students.sort();
    let mut taken = HashSet::new();
    let mut alias_of = |student: &StudentId| {
        let bytes = Digester::default().add(seed).add(student.as_str()).finish().0.map(usize::from);
        let colour = COLOURS[bytes[0] % COLOURS.len()];
        let animal = ANIMALS[bytes[1] % ANIMALS.len()];
        let mut candidates = (1 + bytes[2] % 99..).map(|number| format!("{colour} {animal} {number}"));
        candidates.find(|alias| taken.insert(alias.clone())).unwrap_or_default()
    };
    students.into_iter().map(|student| (student, alias_of(student))).collect()
}

/// A cell, with the exact milliseconds that its problem took to solve.
struct TimedCell {
    cell: ScoreboardCell,
    solved_after: Option<i64>,
}

impl Ledger {
    /// The students on the scoreboard: those on the roster or, if there is none, those who have submitted.
    pub fn contestants(&self) -> HashSet<&StudentId> {
        match self.assignment.has_roster() {
            true => self.members.iter().map(|member| &member.id).collect(),
            false => self.attempts.iter().map(|attempt| &attempt.student).collect(),
        }
    }

    pub fn scoreboard(&self, facts: &ContestFacts, viewer: Viewer) -> Scoreboard {
        let rules = &self.assignment.rules;
        let contest_start = rules.opens.unwrap_or(facts.created);
        let contestants = self.contestants();
        let mut aliases = aliases(&facts.alias_seed, contestants.iter().copied().filter(|_| rules.aliases));
        let listed_names = self.members.iter().filter_map(|member| Some((&member.id, member.name.as_ref()?)));
        let names: HashMap<&StudentId, &String> = self.names.iter().chain(listed_names).collect();
        let mut records = self.records();
        let mut is_frozen = false;
        let mut results: Vec<(ScoreboardRow, Vec<TimedCell>)> = Vec::new();
        for student in contestants {
            let record = records.remove(student).unwrap_or_default();
            let start = record.times.started.unwrap_or(contest_start);
            let has_begun =
                rules.duration.is_none() || record.times.started.is_some() || !record.attempts.is_empty();
            let freeze = freeze_for(rules, start).filter(|_| !self.assignment.released.scoreboard);
            is_frozen |= has_begun && freeze.is_some_and(|freeze| freeze <= facts.now);
            let hidden_from = freeze.filter(|_| viewer == Viewer::Public);
            let cells = self.cells_of(student, &record, start, hidden_from, facts);
            let shows_identity = viewer == Viewer::Staff || !rules.aliases;
            let solved = || {
                cells.iter().filter_map(|TimedCell { cell, .. }| Some((cell.solved_minute?, cell.rejections)))
            };
            let row = ScoreboardRow {
                rank: 0,
                student: shows_identity.then(|| student.clone()),
                name: names.get(student).filter(|_| shows_identity).map(|name| name.to_string()),
                alias: aliases.remove(student),
                solved: solved().count() as i64,
                penalty: solved().map(|(minute, rejections)| minute + PENALTY_MINUTES * rejections).sum(),
                score: cells.iter().filter_map(|timed| timed.cell.score).sum(),
                cells: Vec::new(),
            };
            results.push((row, cells));
        }
        let problem = |((part, component), title): ((&Part, &Component), &String)| ScoreboardProblem {
            part: part.suite.clone(),
            title: title.clone(),
            max_score: component.max_score,
        };
        Scoreboard {
            assignment: self.assignment.name.clone(),
            kind: facts.kind,
            problems: self
                .assignment
                .parts
                .iter()
                .zip(&self.components)
                .zip(&facts.titles)
                .map(problem)
                .collect(),
            is_frozen,
            freezes: freeze_for(rules, contest_start)
                .filter(|_| rules.duration.is_none() && !self.assignment.released.scoreboard),
            rows: ranked(with_first_solves(results, self.assignment.parts.len()), facts.kind),
        }
    }

    /// One cell for each problem. Submissions from `hidden_from` on are frozen.
    fn cells_of(
        &self,
        student: &StudentId,
        record: &StudentRecord,
        start: Timestamp,
        hidden_from: Option<Timestamp>,
        facts: &ContestFacts,
    ) -> Vec<TimedCell> {
        let mut cells = Vec::new();
        for (part, component) in self.assignment.parts.iter().zip(&self.components) {
            let mut attempts = record.counted_attempts(&part.suite, &self.assignment.rules);
            attempts.retain(|attempt| seconds_late(attempt.timing, &record.times).is_none());
            // The frozen submissions are only counted, so that none of their verdicts can show.
            let (frozen, shown): (Vec<&Attempt>, Vec<&Attempt>) = attempts
                .into_iter()
                .partition(|attempt| hidden_from.is_some_and(|freeze| attempt.timing.handed_in >= freeze));
            let blank = Mark::missing(student.clone(), component.max_score);
            let mut timed = cell_of(&shown, part, blank, start, facts);
            if timed.solved_after.is_none() {
                timed.cell.pending += frozen.len() as i64;
            }
            cells.push(timed);
        }
        cells
    }
}

/// `attempts` are one student's for one problem, oldest first. `mark` starts out as missing.
fn cell_of(
    attempts: &[&Attempt],
    part: &Part,
    mut mark: Mark,
    start: Timestamp,
    facts: &ContestFacts,
) -> TimedCell {
    let mut cell = ScoreboardCell::default();
    let mut solved_after = None;
    let mut scored = Vec::new();
    for attempt in attempts {
        // During a regrade, a submission keeps its result until it has a newer one on the same tests.
        let results = attempt.runs.iter().filter(|run| run.suite_version == part.version).filter_map(|run| {
            let GradingState::Done(score, groups) = &run.state else { return None };
            Some((run.id, score, groups, facts.runs.get(&run.id)?.verdict))
        });
        let result = results.max_by_key(|(run, ..)| *run);
        if let Some((run, score, groups, _)) = result {
            let raw = score.map_or(Points::ZERO, |score| score.earned);
            scored.push(Scored { run, raw, groups, late_seconds: None, cost: LateCost::default() });
        }
        match result.map(|(.., verdict)| verdict) {
            _ if solved_after.is_some() => {}
            None => cell.pending += 1,
            Some(Verdict::CompileError) => {}
            Some(verdict) if verdict.passed() => {
                solved_after =
                    Some((attempt.timing.handed_in.as_millisecond() - start.as_millisecond()).max(0));
            }
            // The student did not choose to submit a draft, so it costs them no penalty.
            Some(_) if attempt.kind == SubmissionKind::Draft => {}
            Some(_) => cell.rejections += 1,
        }
    }
    settle(&mut mark, &scored, &Rules { policy: Policy::BestPerSubtask, ..Rules::default() }, Points::ZERO);
    let solved_minute = solved_after.map(|milliseconds| milliseconds / 60_000);
    TimedCell { cell: ScoreboardCell { solved_minute, score: mark.score, ..cell }, solved_after }
}

fn with_first_solves(results: Vec<(ScoreboardRow, Vec<TimedCell>)>, problems: usize) -> Vec<ScoreboardRow> {
    let soonest = |problem: usize| results.iter().filter_map(|(_, cells)| cells[problem].solved_after).min();
    let soonest = Vec::from_iter((0..problems).map(soonest));
    let finished = |(TimedCell { cell, solved_after }, soonest): (TimedCell, &Option<i64>)| ScoreboardCell {
        is_first: solved_after.is_some() && solved_after == *soonest,
        ..cell
    };
    let row = |(row, cells): (ScoreboardRow, Vec<TimedCell>)| ScoreboardRow {
        cells: cells.into_iter().zip(&soonest).map(finished).collect(),
        ..row
    };
    results.into_iter().map(row).collect()
}

/// Rows that are level are ordered by what the reader sees of them, so that the order gives no alias away.
fn ranked(mut rows: Vec<ScoreboardRow>, kind: ScoreboardKind) -> Vec<ScoreboardRow> {
    let merit = |row: &ScoreboardRow| match kind {
        ScoreboardKind::Icpc => {
            (Reverse(row.solved), row.penalty, row.cells.iter().filter_map(|cell| cell.solved_minute).max())
        }
        ScoreboardKind::Ioi => (Reverse(row.score.hundredths()), 0, None),
    };
    rows.sort_by(|a, b| merit(a).cmp(&merit(b)).then_with(|| natural_order(a.key(), b.key())));
    for place in 0..rows.len() {
        let is_level = place > 0 && merit(&rows[place]) == merit(&rows[place - 1]);
        rows[place].rank = if is_level { rows[place - 1].rank } else { place as i64 + 1 };
    }
    rows
}

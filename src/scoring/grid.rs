//! Works out from a ledger how far each student has come, and what is in their way.

use std::collections::{HashMap, HashSet};

use super::{Disclosure, Ledger, Rulings, attempt_lateness};
use crate::model::{
    Attempt, AttemptRun, AttemptSummary, GradingState, Grid, GridPart, GridRow, GroupResult, Mark,
    MarkStatus, Obstacle, PartMark, Points, PublishedMark, RunId, RunSummary, StudentId, StudentWork,
    TimeSource, Verdict,
};

pub type RunSummaries = HashMap<RunId, RunSummary>;

/// The newest run of a submission, once that has a result.
struct Outcome<'a> {
    run: RunId,
    earned: Points,
    groups: &'a [GroupResult],
}

fn newest_run(attempt: &Attempt) -> Option<&AttemptRun> {
    attempt.runs.iter().max_by_key(|run| run.id)
}

impl<'a> Outcome<'a> {
    fn of(run: &'a AttemptRun) -> Option<Self> {
        let GradingState::Done(score, groups) = &run.state else { return None };
        Some(Self { run: run.id, earned: score.map_or(Points::ZERO, |score| score.earned), groups })
    }
}

impl Ledger {
    /// `groups` has the names of each part's.
    pub fn grid(
        &self,
        groups: Vec<Vec<String>>,
        runs: &RunSummaries,
        with_drafts: &HashSet<StudentId>,
        disclosure: &Disclosure,
    ) -> Grid {
        let mut records = self.records();
        let row = |mark: Mark| {
            let record = records.remove(&mark.student).unwrap_or_default();
            let mut own = record.attempts;
            own.retain(|attempt| !record.rulings.is_void(attempt.submission));
            own.sort_by_key(|attempt| attempt.sort_key());
            let parts = mark.by_part(self.assignment.first_part());
            GridRow {
                parts: parts.into_iter().map(|part| grid_part(part, &mark, &own, runs)).collect(),
                has_draft: with_drafts.contains(&mark.student),
                last_handed_in: own.last().map(|attempt| attempt.timing.handed_in),
                mark,
            }
        };
        let rows = self.marks().into_iter().map(row).collect();
        Grid {
            assignment: self.assignment.clone(),
            groups,
            max_score: self.max_score(),
            may_be_projected: disclosure.shows_class_results(),
            rows,
        }
    }

    /// For a ledger that is one student's.
    pub fn work(
        mut self,
        mark: Mark,
        published: &[PublishedMark],
        runs: &RunSummaries,
        disclosure: &Disclosure,
    ) -> StudentWork {
        let visible = disclosure.visible_marks(&mark.student, &self, published);
        let standing = published.iter().filter(|given| given.withdrawn.is_none());
        let published = standing.max_by_key(|given| given.created).map(|given| given.mark.clone());
        let times = self.times_of(&mark.student);
        self.attempts.append(&mut self.practice);
        self.attempts.sort_by_key(Attempt::sort_key);
        let rulings = Rulings(self.rulings);
        let summary = |attempt: &Attempt| {
            let run = newest_run(attempt)?;
            Some(AttemptSummary {
                run: run.id,
                all_runs: attempt.runs.iter().map(|run| run.id).collect(),
                part: attempt.part.clone(),
                handed_in: attempt.timing.handed_in,
                late_seconds: attempt_lateness(attempt, &times),
                kind: attempt.kind,
                verdict: runs.get(&run.id).map(|summary| summary.verdict),
                score: if let GradingState::Done(score, _) = run.state { score } else { None },
                is_void: rulings.is_void(attempt.submission),
                counts: attempt.runs.iter().any(|run| mark.comes_from(run.id)),
                partner: (attempt.student != mark.student).then(|| attempt.student.clone()),
                may_be_retimed: attempt.timing.source != TimeSource::Student,
            })
        };
        let attempts = self.attempts.iter().filter_map(summary).collect();
        StudentWork {
            assignment: self.assignment,
            mark,
            published,
            visible,
            attempts,
            rulings: rulings.0,
            times,
        }
    }
}

/// `attempts` are the student's in every part, oldest first.
fn grid_part(part: PartMark, mark: &Mark, attempts: &[&Attempt], runs: &RunSummaries) -> GridPart {
    let own = || attempts.iter().filter(|attempt| attempt.part == part.part);
    let newest = || own().filter_map(|attempt| newest_run(attempt));
    let outcomes: Vec<Outcome> = newest().filter_map(Outcome::of).collect();
    let counted = own().flat_map(|attempt| &attempt.runs).filter(|run| mark.comes_from(run.id));
    let mut groups = best_of(counted.filter_map(Outcome::of));
    if groups.is_empty() {
        groups = outcomes.last().map(|latest| latest.groups.to_vec()).unwrap_or_default();
    }
    let lacks_points = part.raw_score.is_none_or(|earned| earned < part.max_score);
    let is_settled_by_hand = mark.status == MarkStatus::Excused || mark.score == Some(mark.max_score);
    GridPart {
        groups,
        is_being_graded: newest().any(|run| run.state == GradingState::Waiting),
        obstacle: obstacle(&outcomes, runs).filter(|_| lacks_points && !is_settled_by_hand),
        mark: part,
    }
}

/// Each group as it went in the outcome where it went best.
fn best_of<'a>(outcomes: impl Iterator<Item = Outcome<'a>>) -> Vec<GroupResult> {
    let merit = |group: &GroupResult| (group.score.map(|score| score.earned), group.verdict.passed());
    let mut best: Vec<GroupResult> = Vec::new();
    for Outcome { groups, .. } in outcomes {
        if best.is_empty() {
            best = groups.to_vec();
        }
        for (kept, group) in best.iter_mut().zip(groups).filter(|(kept, group)| merit(group) > merit(kept)) {
            *kept = group.clone();
        }
    }
    best
}

/// `None` if the latest attempt passed.
fn obstacle(outcomes: &[Outcome], runs: &RunSummaries) -> Option<Obstacle> {
    let latest = outcomes.last()?;
    let cause = runs.get(&latest.run).filter(|summary| !summary.verdict.passed())?.clone();
    let mut best = Points::ZERO;
    let mut fruitless = 0;
    for Outcome { earned, .. } in outcomes {
        fruitless = if *earned > best { 0 } else { fruitless + 1 };
        best = best.max(*earned);
    }
    // A program that does not compile fails them all alike.
    let failed =
        latest.groups.iter().find(|group| !group.verdict.passed() && cause.verdict != Verdict::CompileError);
    Some(Obstacle { group: failed.map(|group| group.name.clone()), cause, fruitless })
}

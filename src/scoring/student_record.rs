//! All that one student has in one assignment, and what each part's tests add to their mark.

use std::collections::HashSet;

use super::Rulings;
use super::lateness::seconds_late;
use super::policy::{Scored, settle};
use super::remark::{Blank, Remark};
use super::rubric::ScoreLog;
use crate::model::{
    AssignmentName, Attempt, AttemptRun, GradingState, LateCost, Mark, OwnTimes, Part, Points, Policy, Rules,
    RunId, StudentId, SubmissionId, SubmissionKind, SuiteName,
};

/// Which of a submission's runs gives its score.
#[derive(Clone, Copy)]
pub enum RunsCounted {
    /// The newest on the version that its part is on.
    OnCurrentVersion,
    /// The newest that has a result, on any version, up to this run.
    NewestUpTo(RunId),
}

/// All that one student has in one assignment, including what their group has submitted.
#[derive(Default)]
pub struct StudentRecord<'a> {
    pub attempts: Vec<&'a Attempt>,
    pub rulings: Rulings,
    pub times: OwnTimes,
    /// Oldest first.
    pub unreadable: Vec<&'a Unread>,
    pub is_off_roster: bool,
    pub scores: ScoreLog<'a>,
    /// The late days that assignments which are due earlier have left them.
    pub free_days: i64,
    /// An earlier assignment that may yet spend some of those.
    pub free_days_await: Option<&'a AssignmentName>,
}

/// What the tests of one part add to a mark, and why.
pub struct TestsMark<'a> {
    pub mark: Mark,
    pub remarks: Vec<Remark<'a>>,
    /// The percentage that the work which counts loses for being late.
    pub penalty: Points,
}

/// A student's submissions for one part.
struct PartAttempts<'a> {
    /// By hand-in time.
    counted: Vec<&'a Attempt>,
    set_aside: usize,
    over_the_cap: usize,
}

impl StudentRecord<'_> {
    /// Why the student's latest unreadable work could not be read. With no part, it is about work that fits no part.
    pub fn why_unreadable(&self, part: Option<&SuiteName>) -> Option<&str> {
        Some(&self.unreadable.iter().rfind(|work| work.part.as_ref() == part)?.cause)
    }

    /// What a part was out of when its last counted run was graded, for marks that may come from an older version.
    pub fn earlier_max_score(&self, part: &Part, runs: RunsCounted) -> Option<Points> {
        let RunsCounted::NewestUpTo(last) = runs else { return None };
        let of_part = self.attempts.iter().filter(|attempt| attempt.part == part.suite);
        let scored = of_part.flat_map(|attempt| &attempt.runs).filter_map(|run| match run.state {
            GradingState::Done(Some(score), _) if run.id <= last => Some((run.id, score.max)),
            _ => None,
        });
        scored.max().map(|(_, max_score)| max_score)
    }

    /// The runs of a part that are among `counted`, or else the newest run of its latest submission.
    pub fn runs_behind(&self, part: &SuiteName, rules: &Rules, counted: &HashSet<RunId>) -> Vec<RunId> {
        let attempts = self.attempts_for(part, rules).counted;
        let runs = |attempt: &&Attempt| Vec::from_iter(attempt.runs.iter().map(|run| run.id));
        let behind: Vec<RunId> = attempts.iter().flat_map(runs).filter(|run| counted.contains(run)).collect();
        if behind.is_empty() {
            Vec::from_iter(attempts.last().into_iter().flat_map(runs).max())
        } else {
            behind
        }
    }

    /// Oldest first.
    pub fn counted_attempts(&self, part: &SuiteName, rules: &Rules) -> Vec<&Attempt> {
        self.attempts_for(part, rules).counted
    }

    fn attempts_for(&self, part: &SuiteName, rules: &Rules) -> PartAttempts<'_> {
        let of_part = self.attempts.iter().filter(|attempt| attempt.part == *part);
        let (set_aside, mut standing): (Vec<&Attempt>, Vec<&Attempt>) =
            of_part.partition(|attempt| self.rulings.is_void(attempt.submission));
        standing.sort_by_key(|attempt| attempt.sort_key());
        let mut attempts_left = self.rulings.cap(rules, part).unwrap_or(usize::MAX);
        let mut counted: Vec<&Attempt> = Vec::new();
        let mut over_the_cap = 0;
        for attempt in standing {
            // A download may have a copy of a group's work for each member, and those are one attempt.
            if counted
                .last()
                .is_some_and(|last| last.student != attempt.student && last.timing == attempt.timing)
            {
                counted.push(attempt);
                continue;
            }
            if attempts_left == 0 {
                over_the_cap += 1;
                continue;
            }
            // A draft needs an attempt but does not use it up, since the student may yet be given more time.
            attempts_left -= usize::from(attempt.kind != SubmissionKind::Draft);
            counted.push(attempt);
        }
        PartAttempts { counted, set_aside: set_aside.len(), over_the_cap }
    }

    /// The submissions that `mark` comes from, and the latest for each part. A marker has seen all that matters if they
    /// have seen these.
    pub fn work_to_mark(&self, parts: &[Part], rules: &Rules, mark: &Mark) -> Vec<SubmissionId> {
        let mut work = Vec::new();
        for part in parts {
            let counted = self.counted_attempts(&part.suite, rules);
            let is_behind = |attempt: &&&Attempt| attempt.runs.iter().any(|run| mark.comes_from(run.id));
            work.extend(
                counted.iter().filter(is_behind).chain(counted.last()).map(|attempt| attempt.submission),
            );
        }
        work.sort();
        work.dedup();
        work
    }

    pub fn has_late_work(&self) -> bool {
        self.attempts.iter().any(|attempt| seconds_late(attempt.timing, &self.times).is_some())
    }

    /// Fills in `mark`, which starts out as missing.
    pub fn mark_for_tests<'a>(
        &'a self,
        mut mark: Mark,
        part: &Part,
        rules: &Rules,
        runs: RunsCounted,
        rubric_points: Points,
    ) -> TestsMark<'a> {
        let PartAttempts { counted, set_aside, over_the_cap } = self.attempts_for(&part.suite, rules);
        mark.attempts = counted.len() as i64;
        let deciding = match rules.policy {
            // A draft that came after the student's last submission counts only if it is better.
            Policy::Last => {
                &counted
                    [counted.iter().rposition(|attempt| attempt.kind != SubmissionKind::Draft).unwrap_or(0)..]
            }
            Policy::Best | Policy::BestPerSubtask => &counted[..],
        };
        let (mut remarks, penalty) = match self.scores(deciding, part, rules, runs) {
            Ok(scored) => settle(&mut mark, &scored, rules, rubric_points),
            Err(blank) => {
                mark.status = blank.status();
                if let Blank::HowLate(run) = blank {
                    mark.unknown_lateness = Some(run);
                }
                (vec![Remark::Blank(blank)], Points::ZERO)
            }
        };
        let is_counted_draft = |attempt: &&Attempt| {
            attempt.kind == SubmissionKind::Draft && attempt.runs.iter().any(|run| mark.comes_from(run.id))
        };
        remarks.extend(deciding.iter().any(is_counted_draft).then_some(Remark::FromADraft));
        remarks.extend((set_aside > 0).then_some(Remark::SetAside(set_aside)));
        remarks.extend((over_the_cap > 0).then_some(Remark::OverTheCap(over_the_cap)));
        TestsMark { mark, remarks, penalty }
    }

    /// Fails if it cannot be known yet.
    fn late_cost(&self, late_seconds: Option<i64>, run: RunId, rules: &Rules) -> Result<LateCost, Blank<'_>> {
        let Some(seconds) = late_seconds else { return Ok(LateCost::default()) };
        if seconds == 0 && rules.counts_days_late(self.free_days) {
            return Err(Blank::HowLate(run));
        }
        match self.free_days_await.filter(|_| self.free_days > 0) {
            Some(earlier) => Err(Blank::EarlierLateDays(earlier)),
            None => Ok(rules.late_cost(seconds, self.free_days)),
        }
    }

    /// Fails if the mark must be blank.
    fn scores<'a>(
        &'a self,
        attempts: &[&'a Attempt],
        part: &Part,
        rules: &Rules,
        runs: RunsCounted,
    ) -> Result<Vec<Scored<'a>>, Blank<'a>> {
        if let Some(cause) = self.why_unreadable(Some(&part.suite)) {
            return Err(Blank::Unreadable(cause));
        }
        let is_counted = |run: &&AttemptRun| match runs {
            RunsCounted::OnCurrentVersion => run.suite_version == part.version,
            RunsCounted::NewestUpTo(last) => run.id <= last && matches!(run.state, GradingState::Done(..)),
        };
        let mut scored = Vec::new();
        for attempt in attempts {
            let run =
                attempt.runs.iter().filter(is_counted).max_by_key(|run| run.id).ok_or(Blank::SuiteChanged)?;
            match &run.state {
                GradingState::Waiting => return Err(Blank::InTheQueue),
                GradingState::JudgeError => return Err(Blank::JudgeError(run.id)),
                GradingState::Done(None, _) => {}
                GradingState::Done(Some(score), groups) => {
                    let late_seconds = seconds_late(attempt.timing, &self.times);
                    let cost = self.late_cost(late_seconds, run.id, rules)?;
                    scored.push(Scored { run: run.id, raw: score.earned, groups, late_seconds, cost });
                }
            }
        }
        if scored.is_empty() && !attempts.is_empty() {
            return Err(Blank::NoCasesLeft);
        }
        Ok(scored)
    }
}

/// Work that could not be read, and has nothing in its place.
#[derive(Clone)]
pub struct Unread {
    pub student: StudentId,
    /// `None` if it fits no part.
    pub part: Option<SuiteName>,
    pub cause: String,
}

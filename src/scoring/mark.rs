//! The rule for marks. `docs/marks.md` gives it in words.

use std::collections::HashSet;

use super::lateness::{seconds_late, share_kept};
use super::policy::{Scored, settle};
use super::remark::{Audience, Blank, Remark, note};
use super::{Rulings, Unread};
use crate::model::*;

/// What the mark for one part is worked out under.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub rules: &'a Rules,
    pub part: &'a Part,
    pub runs: RunsCounted,
    pub max_score: Points,
}

/// Which of a submission's runs gives its score.
#[derive(Clone, Copy)]
pub enum RunsCounted {
    /// The newest on the version that its part is on.
    OnCurrentVersion,
    /// The newest that has a result, on any version, up to this run.
    NewestUpTo(RunId),
}

/// All that one student has in one assignment.
#[derive(Default)]
pub struct StudentRecord<'a> {
    pub attempts: Vec<&'a Attempt>,
    pub rulings: Rulings,
    /// Oldest first.
    pub unreadable: Vec<&'a Unread>,
    pub is_off_roster: bool,
}

/// A student's submissions for one part.
struct PartAttempts<'a> {
    /// By hand-in time.
    counted: Vec<&'a Attempt>,
    set_aside: usize,
    over_the_cap: usize,
}

impl StudentRecord<'_> {
    pub fn mark(&self, student: &StudentId, parts: &[Terms]) -> Mark {
        let (mut mark, mut remarks) = match parts {
            [only] => self.mark_for_part(student, *only),
            several => self.sum_of_parts(student, several),
        };
        if let Some(cause) = self.why_unreadable(None) {
            (mark.status, mark.score) = (MarkStatus::Ungraded, None);
            remarks.insert(0, Remark::Blank(Blank::Unreadable(cause)));
        }
        if let Some(Ruling { score, reason, comment, .. }) = self.rulings.on_the_mark() {
            let status = if score.is_some() { MarkStatus::Graded } else { MarkStatus::Excused };
            (mark.status, mark.score, mark.comment) = (status, *score, comment.clone());
            remarks.push(Remark::Ruled { is_excused: score.is_none(), reason, comment: comment.as_deref() });
        }
        remarks.extend(self.is_off_roster.then_some(Remark::NotOnTheRoster));
        Mark {
            note: note(&remarks, Audience::Staff),
            student_note: note(&remarks, Audience::Student),
            ..mark
        }
    }

    /// About their latest work for a part, or for none.
    fn why_unreadable(&self, part: Option<&SuiteName>) -> Option<&str> {
        Some(&self.unreadable.iter().rfind(|work| work.part.as_ref() == part)?.cause)
    }

    fn sum_of_parts<'a>(&'a self, student: &StudentId, parts: &[Terms<'a>]) -> (Mark, Vec<Remark<'a>>) {
        let marks: Vec<_> = parts.iter().map(|terms| self.mark_for_part(student, *terms)).collect();
        let each = || marks.iter().map(|(mark, _)| mark);
        let status = [MarkStatus::Ungraded, MarkStatus::Pending, MarkStatus::Graded]
            .into_iter()
            .find(|status| each().any(|mark| mark.status == *status))
            .unwrap_or(MarkStatus::Missing);
        let is_graded = status == MarkStatus::Graded;
        // Of equal scores, the first part's.
        let largest = each().rev().filter(|mark| mark.run.is_some()).max_by_key(|mark| mark.score);
        let mut whole = Mark {
            status,
            score: is_graded.then(|| each().filter_map(|mark| mark.score).sum()),
            raw_score: is_graded.then(|| each().filter_map(|mark| mark.raw_score).sum()),
            late_seconds: each().filter_map(|mark| mark.late_seconds).max(),
            attempts: each().map(|mark| mark.attempts).sum(),
            run: largest.and_then(|mark| mark.run),
            runs: each().flat_map(|mark| mark.runs.clone()).collect(),
            ..Mark::missing(student.clone(), each().map(|mark| mark.max_score).sum())
        };
        let mut remarks = Vec::new();
        for (terms, (mark, own)) in parts.iter().zip(marks) {
            let part = &terms.part.suite;
            let counts_zero =
                (is_graded && mark.status == MarkStatus::Missing).then_some(Remark::NothingHandedIn);
            remarks
                .extend(counts_zero.into_iter().chain(own).map(|remark| Remark::InPart(part, remark.into())));
            whole.parts.push(mark.as_part(part.clone()));
        }
        (whole, remarks)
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

    fn attempts_for(&self, part: &SuiteName, rules: &Rules) -> PartAttempts<'_> {
        let of_part = self.attempts.iter().filter(|attempt| attempt.part == *part);
        let (set_aside, mut counted): (Vec<&Attempt>, Vec<&Attempt>) =
            of_part.partition(|attempt| self.rulings.is_void(attempt.submission));
        counted.sort_by_key(|attempt| (attempt.timing.handed_in, attempt.submission));
        let cap = self.rulings.cap(rules, part).unwrap_or(usize::MAX);
        let over_the_cap = counted.len().saturating_sub(cap);
        counted.truncate(cap);
        PartAttempts { counted, set_aside: set_aside.len(), over_the_cap }
    }

    fn mark_for_part(&self, student: &StudentId, terms: Terms) -> (Mark, Vec<Remark<'_>>) {
        let PartAttempts { counted, set_aside, over_the_cap } =
            self.attempts_for(&terms.part.suite, terms.rules);
        let mut mark =
            Mark { attempts: counted.len() as i64, ..Mark::missing(student.clone(), terms.max_score) };
        let deciding = match terms.rules.policy {
            Policy::Last => &counted[counted.len().saturating_sub(1)..],
            Policy::Best | Policy::BestPerSubtask => &counted[..],
        };
        let mut remarks = match self.scores(deciding, terms) {
            Ok(scored) => settle(&mut mark, &scored, terms.rules),
            Err(blank) => {
                mark.status = blank.status();
                vec![Remark::Blank(blank)]
            }
        };
        remarks.extend((set_aside > 0).then_some(Remark::SetAside(set_aside)));
        remarks.extend((over_the_cap > 0).then_some(Remark::OverTheCap(over_the_cap)));
        (mark, remarks)
    }

    /// Fails if the mark must be blank.
    fn scores<'a>(&'a self, attempts: &[&'a Attempt], terms: Terms) -> Result<Vec<Scored<'a>>, Blank<'a>> {
        if let Some(cause) = self.why_unreadable(Some(&terms.part.suite)) {
            return Err(Blank::Unreadable(cause));
        }
        let is_counted = |run: &&AttemptRun| match terms.runs {
            RunsCounted::OnCurrentVersion => run.suite_version == terms.part.version,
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
                    let late_seconds = seconds_late(attempt.timing, terms.rules, self.rulings.extension());
                    let kept = share_kept(late_seconds.is_some(), terms.rules);
                    scored.push(Scored { run: run.id, raw: score.earned, groups, late_seconds, kept });
                }
            }
        }
        if scored.is_empty() && !attempts.is_empty() {
            return Err(Blank::NoCasesLeft);
        }
        Ok(scored)
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use proptest::prelude::*;

    use super::*;
    use crate::problems::Rng;

    const POLICIES: [Policy; 3] = [Policy::Best, Policy::Last, Policy::BestPerSubtask];
    const DUE: i64 = 5;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// The bits of `passed` are groups worth 20, 30 and 50.
    fn done(passed: u8) -> GradingState {
        let group = |(bit, points): (usize, i64)| {
            let ok = passed >> bit & 1 == 1;
            let score = Some(Score {
                earned: Points::whole(if ok { points } else { 0 }),
                max: Points::whole(points),
            });
            GroupResult {
                name: bit.to_string(),
                verdict: Verdict::Accepted,
                cases: 1,
                passed: ok.into(),
                score,
            }
        };
        let groups: Vec<GroupResult> = [20, 30, 50].into_iter().enumerate().map(group).collect();
        let earned = groups.iter().map(|group| group.score.unwrap().earned).sum();
        GradingState::Done(Some(Score { earned, max: Points::whole(100) }), groups)
    }

    /// Each submission is its hand-in time and the groups that it passes on version 2.
    fn attempts(submissions: &[(i64, u8)]) -> Vec<Attempt> {
        let attempt = |(&(handed_in, passed), id): (&(i64, u8), i64)| Attempt {
            submission: SubmissionId(id),
            student: StudentId::new("s1").unwrap(),
            part: SuiteName::new("w").unwrap(),
            timing: Timing { handed_in: at(handed_in), late: None, source: TimeSource::Teacher },
            runs: vec![
                AttemptRun { id: RunId(id), suite_version: 1, state: done(7) },
                AttemptRun { id: RunId(100 + id), suite_version: 2, state: done(passed) },
            ],
        };
        submissions.iter().zip(1..).map(attempt).collect()
    }

    fn mark(work: &[Attempt], policy: Policy, attempts: Option<i64>) -> Mark {
        let rules = Rules {
            due: Some(at(DUE)),
            late_penalty: Points::whole(10),
            policy,
            attempts,
            ..Rules::default()
        };
        let part = &Part { suite: work[0].part.clone(), version: 2 };
        let terms =
            Terms { rules: &rules, part, runs: RunsCounted::OnCurrentVersion, max_score: Points::whole(100) };
        let record = StudentRecord { attempts: work.iter().collect(), ..StudentRecord::default() };
        Mark { run: None, runs: Vec::new(), ..record.mark(&work[0].student, &[terms]) }
    }

    fn scores(work: &[Attempt], attempts: Option<i64>) -> String {
        POLICIES
            .map(|policy| mark(work, policy, attempts).score.map_or("-".into(), |score| score.to_string()))
            .join(" ")
    }

    #[test]
    fn each_policy_weighs_the_penalty_of_each_submission() {
        assert_eq!(scores(&attempts(&[(1, 0b100), (DUE + 1, 0b011), (DUE, 0b001)]), None), "50 45 97");
        assert_eq!(scores(&attempts(&[(1, 0b100), (DUE + 1, 0b111)]), None), "90 90 95");
    }

    #[test]
    fn only_the_first_attempts_by_hand_in_time_count() {
        assert_eq!(scores(&attempts(&[(3, 0b111), (1, 0b010), (2, 0b001)]), Some(2)), "30 20 50");
    }

    #[test]
    fn a_mark_that_waits_is_blank_and_never_an_older_one() {
        for waiting in [None, Some(GradingState::Waiting), Some(GradingState::JudgeError)] {
            let mut work = attempts(&[(1, 0b001), (2, 0b010)]);
            match waiting {
                Some(state) => work[0].runs.push(AttemptRun { id: RunId(999), suite_version: 2, state }),
                None => work[0].runs.truncate(1),
            }
            assert_eq!(scores(&work, None), "- 30 -");
            assert_eq!(mark(&work, Policy::Best, None).status, MarkStatus::Pending);
        }
    }

    fn submissions() -> impl Strategy<Value = Vec<(i64, u8)>> {
        prop::collection::vec((0..10i64, 0..8u8), 1..6)
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn the_order_of_grading_never_matters(mut work in submissions(), seed: [u8; 4], cap in prop::option::of(1..4i64)) {
            work.sort_unstable();
            work.dedup_by_key(|(handed_in, _)| *handed_in);
            let in_order = attempts(&work);
            let mut rng = Rng::new(&seed);
            rng.shuffle(&mut work);
            let mut shuffled = attempts(&work);
            rng.shuffle(&mut shuffled);
            shuffled.iter_mut().for_each(|attempt| rng.shuffle(&mut attempt.runs));
            for policy in POLICIES {
                prop_assert_eq!(mark(&in_order, policy, cap), mark(&shuffled, policy, cap));
            }
        }

        #[test]
        fn a_regrade_on_an_unchanged_suite_changes_nothing(work in submissions(), cap in prop::option::of(1..4i64)) {
            let before = attempts(&work);
            let mut after = before.clone();
            for (attempt, id) in after.iter_mut().rev().zip(200..) {
                attempt.runs.push(AttemptRun { id: RunId(id), ..attempt.runs[1].clone() });
            }
            for policy in POLICIES {
                prop_assert_eq!(mark(&before, policy, cap), mark(&after, policy, cap));
            }
        }

        #[test]
        fn the_policies_are_ordered_and_a_penalty_never_adds(work in submissions()) {
            let [best, last, per_subtask] = POLICIES.map(|policy| mark(&attempts(&work), policy, None));
            prop_assert!(last.score <= best.score && best.score <= per_subtask.score);
            for mark in [best, last, per_subtask] {
                prop_assert!(mark.score <= mark.raw_score && mark.raw_score <= Some(mark.max_score));
                prop_assert!(mark.score == mark.raw_score || mark.late_seconds.is_some());
            }
        }
    }
}

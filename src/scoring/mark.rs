//! The rule for marks. `docs/marks.md` gives it in words.

use std::collections::{BTreeMap, HashSet};

use super::Rulings;
use super::lateness::{WHOLE, after_penalty, seconds_late, share_kept};
use super::remark::{Audience, Blank, Remark, note};
use super::score::weights;
use crate::model::*;

/// What a mark is worked out under.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub rules: &'a Rules,
    pub runs: RunsCounted,
    pub max_score: Points,
}

/// Which of a submission's runs gives its score.
#[derive(Clone, Copy)]
pub enum RunsCounted {
    /// The newest on this version of the suite.
    OnVersion(i64),
    /// The newest that has a result, on any version, up to this run.
    NewestUpTo(RunId),
}

/// All that one student has in one assignment.
#[derive(Default)]
pub struct StudentRecord<'a> {
    pub attempts: Vec<&'a Attempt>,
    pub rulings: Rulings,
    /// Why their latest work could not be read.
    pub unreadable: Option<&'a str>,
    pub is_off_roster: bool,
}

/// A submission that counts, with its score.
struct Scored<'a> {
    run: RunId,
    raw: Points,
    groups: &'a [GroupResult],
    late_seconds: Option<i64>,
    /// What the penalty leaves, out of [`WHOLE`].
    kept: i128,
}

/// What some scored submissions come to.
struct Combined<'a> {
    raw: Points,
    score: Points,
    /// Those that it takes anything from.
    sources: Vec<&'a Scored<'a>>,
}

impl StudentRecord<'_> {
    pub fn mark(&self, student: StudentId, terms: Terms) -> Mark {
        let mut counted = self.attempts.clone();
        counted.retain(|attempt| !self.rulings.is_void(attempt.submission));
        counted.sort_by_key(|attempt| (attempt.timing.handed_in, attempt.submission));
        let set_aside = self.attempts.len() - counted.len();
        let cap = terms.rules.attempts.map_or(usize::MAX, |cap| cap as usize);
        let over_the_cap = counted.len().saturating_sub(cap);
        counted.truncate(cap);

        let mut mark = Mark { attempts: counted.len() as i64, ..Mark::missing(student, terms.max_score) };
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
        if let Some(Ruling { score, reason, comment, .. }) = self.rulings.set_score() {
            (mark.status, mark.score, mark.comment) = (MarkStatus::Graded, *score, comment.clone());
            remarks.push(Remark::SetByTeacher { reason, comment: comment.as_deref() });
        }
        remarks.extend(self.is_off_roster.then_some(Remark::NotOnTheRoster));
        Mark {
            note: note(&remarks, Audience::Staff),
            student_note: note(&remarks, Audience::Student),
            ..mark
        }
    }

    /// Fails if the mark must be blank.
    fn scores<'a>(&'a self, attempts: &[&'a Attempt], terms: Terms) -> Result<Vec<Scored<'a>>, Blank<'a>> {
        if let Some(cause) = self.unreadable {
            return Err(Blank::Unreadable(cause));
        }
        let is_counted = |run: &&AttemptRun| match terms.runs {
            RunsCounted::OnVersion(version) => run.suite_version == version,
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

/// Fills in the score, if there is one, and says how it came about.
fn settle(mark: &mut Mark, scored: &[Scored], rules: &Rules) -> Vec<Remark<'static>> {
    let mut remarks = Vec::new();
    // Of equal scores, the earliest.
    let Some(best) = scored.iter().rev().max_by_key(|one| after_penalty(one.raw, one.kept)) else {
        return remarks;
    };
    let mut result =
        Combined { raw: best.raw, score: after_penalty(best.raw, best.kept), sources: vec![best] };
    if rules.policy == Policy::BestPerSubtask {
        let by_subtask = best_of_each_group(scored, mark.max_score);
        if by_subtask.score > result.score {
            result = by_subtask;
            remarks.push(Remark::BestOfEachSubtask);
        }
    }
    remarks.extend((result.score < result.raw).then_some(Remark::LatePenalty(rules.late_penalty)));
    mark.status = MarkStatus::Graded;
    mark.run = Some(best.run);
    mark.runs = result.sources.iter().map(|source| RunScore { run: source.run, score: source.raw }).collect();
    mark.late_seconds = result.sources.iter().filter_map(|source| source.late_seconds).max();
    (mark.raw_score, mark.score) = (Some(result.raw), Some(result.score));
    remarks
}

/// The submission that earns most on one group.
struct GroupBest<'a> {
    /// What the group is worth, in points or in cases.
    weight: i128,
    /// How much of the group it has, out of [`GROUP_WHOLE`].
    share: i128,
    from: &'a Scored<'a>,
}

const GROUP_WHOLE: i128 = 1_000_000;

fn best_of_each_group<'a>(scored: &'a [Scored], max_score: Points) -> Combined<'a> {
    let mut groups: BTreeMap<&str, GroupBest> = BTreeMap::new();
    for from in scored {
        for group in from.groups {
            let (earned, weight) = weights(group);
            let (earned, weight) = (i128::from(earned), i128::from(weight));
            let share = if weight == 0 { 0 } else { GROUP_WHOLE * earned / weight };
            let best = groups.entry(&group.name).or_insert(GroupBest { weight, share, from });
            best.weight = best.weight.max(weight);
            if share * from.kept > best.share * best.from.kept {
                (best.share, best.from) = (share, from);
            }
        }
    }
    // The parts are added before any rounding, so the penalty is applied here as each source's `kept`.
    let (mut on_offer, mut earned, mut earned_and_kept) = (0, 0, 0);
    let mut giving_runs = HashSet::new();
    for GroupBest { weight, share, from } in groups.values() {
        on_offer += weight * GROUP_WHOLE * WHOLE;
        earned += weight * share * WHOLE;
        earned_and_kept += weight * share * from.kept;
        if *weight > 0 && *share > 0 {
            giving_runs.insert(from.run);
        }
    }
    Combined {
        raw: max_score.share(earned, on_offer.max(1)),
        score: max_score.share(earned_and_kept, on_offer.max(1)),
        sources: scored.iter().filter(|one| giving_runs.contains(&one.run)).collect(),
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
        let terms = Terms { rules: &rules, runs: RunsCounted::OnVersion(2), max_score: Points::whole(100) };
        let record = StudentRecord { attempts: work.iter().collect(), ..StudentRecord::default() };
        Mark { run: None, runs: Vec::new(), ..record.mark(work[0].student.clone(), terms) }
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

//! The rule for marks: the sum of the tests and the criteria, unless a teacher overrides it. `docs/marks.md` gives it
//! in words.

use super::lateness::{after_penalty, share_kept};
use super::remark::{Audience, Blank, Remark, note};
use super::rubric::criterion_mark;
use super::student_record::{RunsCounted, StudentRecord, TestsMark};
use crate::model::{
    Assignment, Component, ComponentKind, CriterionMark, Mark, MarkStatus, Override, Points, RubricComment,
    Ruling, ScoreOverride, StudentId,
};

/// Everything that a mark depends on, apart from the student's own record.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub assignment: &'a Assignment,
    /// The parts come first, in their order, and then the criteria.
    pub components: &'a [Component],
    pub comments: &'a [RubricComment],
    /// For the mark that a student sees, these stand in for the scores that staff have given.
    pub published_criteria: Option<&'a [CriterionMark]>,
    pub runs: RunsCounted,
}

impl StudentRecord<'_> {
    pub fn mark(&self, student: &StudentId, terms: Terms) -> Mark {
        let standing = self.rulings.standing_override();
        let set = standing.and_then(|(standing, _)| match standing {
            Override::Score(set) => Some(set),
            Override::Excused => None,
        });
        let is_covered =
            set.map_or(vec![false; terms.components.len()], |set| set.coverage(terms.components));

        let mut parts = self.marks_for_tests(student, terms);
        let criteria = self.marks_for_criteria(student, terms);
        let penalty = parts.iter().map(|part| part.penalty).max().unwrap_or_default();
        let unscored = self.status_of_unscored(&parts, &criteria, terms, set.is_some());
        let mut components = Vec::from_iter(parts.iter().map(|part| part.mark.clone()));
        components
            .extend(criteria.iter().map(|criterion| as_component(student, criterion, penalty, unscored)));

        // No penalty comes off an override, so the note must not say that one did.
        let mut of_rubric = components.iter().zip(&is_covered).skip(parts.len());
        let rubric_loses_points = of_rubric.any(|(own, covered)| !covered && own.score < own.raw_score);
        let is_one_penalty = rubric_loses_points && parts.len() == 1;
        for (part, covered) in parts.iter_mut().zip(&is_covered) {
            part.remarks
                .retain(|remark| !(matches!(remark, Remark::LatePenalty(_)) && (*covered || is_one_penalty)));
        }
        let mut mark = Mark { criteria, ..sum(student, &components, terms) };
        let mut remarks = remarks_of_parts(parts, &mark, terms);
        remarks.extend((mark.late_days > 0).then_some(Remark::LateDays(mark.late_days)));
        if rubric_loses_points {
            remarks.push(if is_one_penalty {
                Remark::LatePenalty(penalty)
            } else {
                Remark::RubricPenalty(penalty)
            });
        }

        if let Some(cause) = self.why_unreadable(None) {
            mark.status = MarkStatus::Ungraded;
            mark.score = None;
            remarks.insert(0, Remark::Blank(Blank::Unreadable(cause)));
        }
        if let Some((_, Ruling { reason, comment, .. })) = standing {
            let excused = (MarkStatus::Excused, None);
            (mark.status, mark.score) =
                set.map_or(excused, |set| self.apply_override(set, &is_covered, &components));
            mark.comment = comment.clone();
            let is_rescaled = set.is_some_and(|set| set.out_of != mark.max_score);
            remarks.push(Remark::Overridden { set, is_rescaled, reason, comment: comment.as_deref() });
        }
        if mark.status == MarkStatus::Excused {
            mark.late_days = 0;
            remarks.retain(|remark| !matches!(remark, Remark::LateDays(_)));
        }
        if mark.awaits_scores() {
            let unscored = mark.criteria.iter().filter(|criterion| criterion.score.is_none());
            remarks.push(Remark::Unscored(unscored.map(|criterion| criterion.name.clone()).collect()));
        }
        mark.has_newer_work = standing.is_none() && self.has_newer_work(&mark, terms);
        remarks.extend(mark.has_newer_work.then_some(Remark::NewerWork));
        remarks.extend(self.is_off_roster.then_some(Remark::NotOnTheRoster));
        Mark {
            note: note(&remarks, Audience::Staff),
            student_note: note(&remarks, Audience::Student),
            ..mark
        }
    }

    /// One for each part.
    pub fn marks_for_tests(&self, student: &StudentId, terms: Terms) -> Vec<TestsMark<'_>> {
        let rules = &terms.assignment.rules;
        let rubric_points = terms.assignment.rubric_points();
        let of_part = |component: &Component| {
            let ComponentKind::Tests(part) = &component.kind else { return None };
            let max_score = self.earlier_max_score(part, terms.runs).unwrap_or(component.max_score);
            Some(self.mark_for_tests(
                Mark::missing(student.clone(), max_score),
                part,
                rules,
                terms.runs,
                rubric_points,
            ))
        };
        terms.components.iter().filter_map(of_part).collect()
    }

    fn marks_for_criteria(&self, student: &StudentId, terms: Terms) -> Vec<CriterionMark> {
        let rubric = terms.assignment.rubric.iter();
        match terms.published_criteria {
            Some(published) => published.to_vec(),
            None => rubric
                .map(|criterion| {
                    criterion_mark(
                        criterion,
                        self.scores.counting(student, &criterion.name).as_ref(),
                        terms.comments,
                    )
                })
                .collect(),
        }
    }

    /// A student who has submitted nothing has nothing to be marked on. With no tests, though, the work may have been
    /// handed in on paper or presented, so only a marker can say that there was none.
    fn status_of_unscored(
        &self,
        parts: &[TestsMark],
        criteria: &[CriterionMark],
        terms: Terms,
        is_overridden: bool,
    ) -> MarkStatus {
        let has_work = parts.iter().any(|part| part.mark.status != MarkStatus::Missing)
            || criteria.iter().any(|criterion| criterion.score.is_some());
        if has_work || is_overridden || terms.assignment.has_no_tests() {
            MarkStatus::Pending
        } else {
            MarkStatus::Missing
        }
    }

    fn has_newer_work(&self, mark: &Mark, terms: Terms) -> bool {
        let Assignment { parts, rules, rubric, .. } = terms.assignment;
        if self.scores.entries.is_empty() || terms.published_criteria.is_some() {
            return false;
        }
        let work = self.work_to_mark(parts, rules, mark);
        let mut scores =
            rubric.iter().filter_map(|criterion| self.scores.counting(&mark.student, &criterion.name));
        scores.any(|score| {
            score.start.is_some() && work.iter().any(|submission| !score.work.contains(submission))
        })
    }

    /// The status and score of a mark whose override has its share of the components that it covers, while the other
    /// components keep their own scores.
    fn apply_override(
        &self,
        set: &ScoreOverride,
        is_covered: &[bool],
        components: &[Mark],
    ) -> (MarkStatus, Option<Points>) {
        let mut covered_total = Points::ZERO;
        let mut others = Vec::new();
        for (mark, is_covered) in components.iter().zip(is_covered) {
            if *is_covered {
                covered_total = covered_total + mark.max_score;
            } else {
                others.push(mark);
            }
        }
        // Work that fits no part may have been meant for one of the other components.
        if !others.is_empty() && self.why_unreadable(None).is_some() {
            return (MarkStatus::Ungraded, None);
        }
        match combined_status(others.iter().map(|mark| mark.status)) {
            status if !status.is_settled() => (status, None),
            _ => {
                let earned: Points = others.iter().filter_map(|mark| mark.score).sum();
                (MarkStatus::Graded, Some(set.scaled_to(covered_total) + earned))
            }
        }
    }
}

/// `unscored` is its status if it has no score.
fn as_component(
    student: &StudentId,
    criterion: &CriterionMark,
    penalty: Points,
    unscored: MarkStatus,
) -> Mark {
    Mark {
        status: if criterion.score.is_some() { MarkStatus::Graded } else { unscored },
        score: criterion.score.map(|score| after_penalty(score, share_kept(penalty))),
        raw_score: criterion.score,
        ..Mark::missing(student.clone(), criterion.max_score)
    }
}

/// A mark lacks a score while any of its components does, except that a missing component counts 0.
fn combined_status(statuses: impl Iterator<Item = MarkStatus> + Clone) -> MarkStatus {
    [MarkStatus::Ungraded, MarkStatus::Pending, MarkStatus::Graded]
        .into_iter()
        .find(|status| statuses.clone().any(|own| own == *status))
        .unwrap_or(MarkStatus::Missing)
}

/// Adds up the components. A mark that comes from the tests of one part alone does not list that part.
fn sum(student: &StudentId, components: &[Mark], terms: Terms) -> Mark {
    let has_no_tests = terms.assignment.has_no_tests();
    match components {
        // This is what a student sees until the rubric is published.
        [only] if has_no_tests && only.status == MarkStatus::Graded => {
            return Mark { status: MarkStatus::Pending, score: None, raw_score: None, ..only.clone() };
        }
        [only] => return only.clone(),
        _ => {}
    }
    let each = || components.iter();
    let status = combined_status(each().map(|mark| mark.status));
    let is_graded = status == MarkStatus::Graded;
    // Among equal scores, the first component's run is chosen.
    let largest = each().rev().filter(|mark| mark.run.is_some()).max_by_key(|mark| mark.score);
    let parts = each().zip(&terms.assignment.parts).filter(|_| !has_no_tests);
    Mark {
        status,
        score: is_graded.then(|| each().filter_map(|mark| mark.score).sum()),
        raw_score: is_graded.then(|| each().filter_map(|mark| mark.raw_score).sum()),
        late_seconds: each().filter_map(|mark| mark.late_seconds).max(),
        late_days: each().map(|mark| mark.late_days).max().unwrap_or(0),
        unknown_lateness: each().find_map(|mark| mark.unknown_lateness),
        attempts: each().map(|mark| mark.attempts).sum(),
        run: largest.and_then(|mark| mark.run),
        runs: each().flat_map(|mark| mark.runs.clone()).collect(),
        parts: parts.map(|(mark, part)| mark.as_part(part.suite.clone())).collect(),
        ..Mark::missing(student.clone(), each().map(|mark| mark.max_score).sum())
    }
}

/// Each remark names its part, if there are several.
fn remarks_of_parts<'a>(parts: Vec<TestsMark<'a>>, whole: &Mark, terms: Terms<'a>) -> Vec<Remark<'a>> {
    let has_several = parts.len() > 1;
    let counts_zero = whole.status == MarkStatus::Graded && !terms.assignment.has_no_tests();
    let mut all = Vec::new();
    for (TestsMark { mark, remarks, .. }, part) in parts.into_iter().zip(&terms.assignment.parts) {
        let nothing = (counts_zero && mark.status == MarkStatus::Missing).then_some(Remark::NothingHandedIn);
        for remark in nothing.into_iter().chain(remarks) {
            let names_its_part = has_several || matches!(remark, Remark::NothingHandedIn);
            all.push(if names_its_part { Remark::InPart(&part.suite, remark.into()) } else { remark });
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use proptest::prelude::*;

    use super::*;
    use crate::model::{
        Attempt, AttemptRun, GradingState, GroupResult, OwnTimes, Policy, Rules, RunId, Score, SubmissionId,
        SubmissionKind, SuiteName, TimeSource, Timing, Verdict,
    };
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
            kind: SubmissionKind::Regular,
            order: at(handed_in),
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
        let times = OwnTimes { due: rules.due, ..OwnTimes::default() };
        let assignment = &Assignment { rules, ..Assignment::plain(work[0].part.clone(), 2).unwrap() };
        let kind = ComponentKind::Tests(assignment.first_part().clone());
        let components = &[Component { kind, max_score: Points::whole(100) }];
        let runs = RunsCounted::OnCurrentVersion;
        let terms = Terms { assignment, components, comments: &[], published_criteria: None, runs };
        let record = StudentRecord { attempts: work.iter().collect(), times, ..StudentRecord::default() };
        Mark { run: None, runs: Vec::new(), ..record.mark(&work[0].student, terms) }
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

//! Says how each group went as soon as its last case has run.

use std::collections::HashMap;

use crate::model::{CaseOutcome, ConsoleEvent, Group, GroupProgress, Points, Score, Verdict};
use crate::scoring::Scheme;

/// Hears what a grading has just done. It must be quick.
pub type Listener<'a> = &'a (dyn Fn(GradingStep) + Sync);

/// Something that a grading has done.
pub enum GradingStep<'a> {
    /// The program is compiled, and is to be run on these.
    Compiled(&'a [Group]),
    /// With the group's place among those.
    GroupDone(usize, GroupProgress),
    /// Only a console has these.
    Console(ConsoleEvent),
}

/// Counts each group's cases down.
pub struct Countdown<'a>(HashMap<&'a str, GroupSoFar>);

/// One group of a [`Countdown`].
struct GroupSoFar {
    place: usize,
    /// Present while it is known to be all or nothing. Any other score waits for the whole run.
    points: Option<Points>,
    left: i64,
    /// By the suite's order, in which cases need not end.
    first_failure: Option<(usize, Verdict)>,
}

impl<'a> Countdown<'a> {
    pub fn new(scheme: Scheme<'a>) -> Self {
        let not_begun = |(place, group): (usize, &'a Group)| {
            let points = if scheme.rule(&group.name).is_none() { group.points } else { None };
            (group.name.as_str(), GroupSoFar { place, points, left: group.cases, first_failure: None })
        };
        Self(scheme.groups.iter().enumerate().map(not_begun).collect())
    }

    /// Gives a step if this case was the last of its group to end.
    pub fn note(&mut self, group: &str, outcome: &CaseOutcome) -> Option<GradingStep<'static>> {
        let &CaseOutcome { index, verdict, share, .. } = outcome;
        let so_far = self.0.get_mut(group)?;
        so_far.left -= 1;
        if share < 1.0 {
            so_far.points = None;
        }
        if !verdict.passed() && so_far.first_failure.is_none_or(|(first, _)| index < first) {
            so_far.first_failure = Some((index, verdict));
        }
        (so_far.left == 0).then(|| {
            let verdict = so_far.first_failure.map_or(Verdict::Accepted, |(_, verdict)| verdict);
            let score = so_far
                .points
                .map(|max| Score { earned: if verdict.passed() { max } else { Points::ZERO }, max });
            GradingStep::GroupDone(
                so_far.place,
                GroupProgress { name: group.into(), verdict: Some(verdict), score },
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scoring::Comparison;

    #[test]
    fn a_group_has_the_verdict_of_its_first_failing_case_whichever_ends_first() {
        let groups = [Group { name: "a".into(), cases: 3, points: Some(Points::whole(5)) }];
        let mut countdown = Countdown::new(Scheme { groups: &groups, rules: &[], cases: &[] });
        let mut note =
            |index, verdict| countdown.note("a", &Comparison::unanswered(verdict, None).on_case(index));
        assert!(note(2, Verdict::WrongAnswer).is_none());
        assert!(note(1, Verdict::TimeLimit).is_none());
        let Some(GradingStep::GroupDone(0, done)) = note(0, Verdict::Accepted) else { panic!("not done") };
        assert_eq!((done.verdict, done.score.unwrap().to_string()), (Some(Verdict::TimeLimit), "0/5".into()));
    }
}

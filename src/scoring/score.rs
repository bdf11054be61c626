//! From the verdicts of cases to a score.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use super::Scheme;
use crate::model::{CaseOutcome, Grading, Group, GroupResult, Points, SAMPLE_GROUP, Score, Verdict};

/// Scores a submission on a suite. A case that has no outcome counts neither for nor against.
pub fn grading(scheme: Scheme, outcomes: Vec<CaseOutcome>) -> Grading {
    let mut results =
        scheme.results(outcomes.iter().map(|outcome| (outcome.index, outcome.verdict, outcome.share)));
    let has_judge_error = outcomes.iter().any(|outcome| outcome.verdict == Verdict::JudgeError);
    let (verdict, score) = if has_judge_error {
        results.iter_mut().for_each(|group| group.score = None);
        (Verdict::JudgeError, None)
    } else {
        let first_failure = outcomes.iter().map(|outcome| outcome.verdict).find(|verdict| !verdict.passed());
        (first_failure.unwrap_or(Verdict::Accepted), total(scheme.groups, &results))
    };
    Grading { score, groups: results, outcomes: outcomes.into(), ..Grading::bare(verdict) }
}

/// What a submission earns that passes just these cases, by their places.
fn score_if(scheme: Scheme, passes: impl Fn(usize) -> bool) -> Points {
    let verdict = |index| if passes(index) { Verdict::Accepted } else { Verdict::WrongAnswer };
    let results = scheme.results((0..scheme.cases.len()).map(|index| (index, verdict(index), 1.0)));
    total(scheme.groups, &results).map_or(Points::ZERO, |score| score.earned)
}

/// The most that a program earns by giving one of the commonest answers to every case.
pub fn best_constant_score<A: Hash + Ord>(scheme: Scheme, answer_at: impl Fn(usize) -> A) -> Score {
    const COMMON_ANSWERS: usize = 20;
    let mut counts: HashMap<A, usize> = HashMap::new();
    (0..scheme.cases.len()).for_each(|index| *counts.entry(answer_at(index)).or_default() += 1);
    let mut answers = Vec::from_iter(counts.into_iter().map(|(answer, count)| (Reverse(count), answer)));
    answers.sort();
    let earned_by = |(_, answer): &(_, A)| score_if(scheme, |index| answer_at(index) == *answer);
    let earned = answers.iter().take(COMMON_ANSWERS).map(earned_by).max().unwrap_or_default();
    Score { earned, max: max_score(scheme.groups) }
}

/// `None` if nothing that scores was answered.
fn total(groups: &[Group], results: &[GroupResult]) -> Option<Score> {
    let max = max_score(groups);
    let mut earned = 0;
    let mut on_offer = 0;
    for (got, of) in results.iter().map(weights) {
        (earned, on_offer) = (earned + got, on_offer + of);
    }
    (on_offer > 0 || max == Points::ZERO)
        .then(|| Score { earned: max.share(earned.into(), on_offer.into()), max })
}

/// What a group adds to a score, and the most that it could: points if it has any, or else cases.
pub(super) fn weights(group: &GroupResult) -> (i64, i64) {
    match group.score {
        _ if group.name == SAMPLE_GROUP => (0, 0),
        Some(score) => (score.earned.hundredths(), score.max.hundredths()),
        None => (group.passed, group.cases),
    }
}

pub fn max_score(groups: &[Group]) -> Points {
    if groups.iter().any(|group| group.points.is_none() && group.name != SAMPLE_GROUP) {
        Points::whole(100)
    } else {
        groups.iter().filter_map(|group| group.points).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Aggregation, GroupRule, ProblemId, TestCase};
    use crate::problems::snap::ROSE;
    use crate::scoring::Comparison;

    /// Each group is its name, its points and its cases: `+` passed, `-` failed, `!` judge error, `/` half marks.
    /// A case is named by its place in the suite.
    fn score(suite: &[(&str, Option<i64>, &str)], rules: &[GroupRule]) -> Option<String> {
        let mut groups = Vec::new();
        let mut cases = Vec::new();
        let mut outcomes = Vec::new();
        for &(name, points, marks) in suite {
            groups.push(Group {
                name: name.into(),
                cases: marks.len() as i64,
                points: points.map(Points::whole),
            });
            for mark in marks.chars() {
                let (verdict, share) = match mark {
                    '+' => (Verdict::Accepted, 1.0),
                    '/' => (Verdict::Accepted, 0.5),
                    '-' => (Verdict::WrongAnswer, 1.0),
                    _ => (Verdict::JudgeError, 1.0),
                };
                outcomes.push(CaseOutcome {
                    share,
                    ..Comparison::unanswered(verdict, None).on_case(cases.len())
                });
                let problem = ProblemId("snap").into();
                let answer = ROSE.into();
                cases.push(TestCase {
                    name: cases.len().to_string().into(),
                    group: name.into(),
                    problem,
                    answer,
                    witness: None,
                });
            }
        }
        grading(Scheme { groups: &groups, rules, cases: &cases }, outcomes)
            .score
            .map(|score| score.to_string())
    }

    #[track_caller]
    fn check(suite: &[(&str, Option<i64>, &str)], expected: Option<&str>) {
        assert_eq!(score(suite, &[]).as_deref(), expected);
    }

    #[test]
    fn each_aggregation_makes_its_own_share() {
        use Aggregation::*;
        for (aggregation, stops_at_failure, marks, expected) in [
            (Min, false, "+/+", "30/60"),
            (Product, false, "//+", "15/60"),
            (Sum, false, "+-/", "30/60"),
            (Sum, true, "+-+", "20/60"),
            (Average, true, "+-+", "30/60"),
            (Max, false, "-/-", "30/60"),
            (Max, true, "-++", "0/60"),
        ] {
            let rule = GroupRule { aggregation, stops_at_failure, ..GroupRule::plain("a") };
            assert_eq!(
                score(&[("a", Some(60), marks)], &[rule]).unwrap(),
                expected,
                "{aggregation:?} of {marks}"
            );
        }
    }

    #[test]
    fn a_group_needs_what_it_requires_however_far_back() {
        let needs =
            |group: &str, other: &str| GroupRule { requires: vec![other.into()], ..GroupRule::plain(group) };
        let rules = [needs("a", "b"), needs("b", "sample")];
        let suite = |sample| {
            [("sample", None, sample), ("a", Some(1), "+"), ("b", Some(2), "+"), ("c", Some(4), "+")]
        };
        assert_eq!(score(&suite("+"), &rules).unwrap(), "7/7");
        assert_eq!(score(&suite("-"), &rules).unwrap(), "4/7");
    }

    #[test]
    fn a_shared_case_counts_in_both_groups() {
        let rules = [GroupRule { shared_cases: vec!["1".into()], ..GroupRule::plain("b") }];
        assert_eq!(score(&[("a", Some(30), "-+"), ("b", Some(70), "+")], &rules).unwrap(), "70/100");
        assert_eq!(score(&[("a", Some(30), "+-"), ("b", Some(70), "+")], &rules).unwrap(), "0/100");
    }

    #[test]
    fn without_points_each_case_counts_the_same() {
        check(&[("a", None, "+"), ("b", None, "+-")], Some("66.67/100"));
    }

    #[test]
    fn a_group_with_points_is_all_or_nothing() {
        check(&[("1", Some(30), "++"), ("2", Some(50), "+-+")], Some("30/80"));
    }

    #[test]
    fn samples_score_nothing() {
        check(&[("sample", None, "--"), ("", None, "+")], Some("100/100"));
        check(&[("sample", None, "++"), ("1", Some(10), "-")], Some("0/10"));
        check(&[("sample", None, "++")], Some("0/0"));
    }

    #[test]
    fn one_wrong_case_never_rounds_up_to_full_marks() {
        check(&[("", None, &("+".repeat(50_000) + "-"))], Some("99.99/100"));
    }

    #[test]
    fn a_judge_error_leaves_no_score() {
        check(&[("1", Some(50), "-"), ("2", Some(50), "!")], None);
    }

    #[test]
    fn a_group_that_was_not_answered_counts_neither_way() {
        check(&[("1", Some(20), "+"), ("2", Some(20), "-"), ("3", Some(60), "")], Some("50/100"));
        check(&[("1", Some(100), "")], None);
    }
}

//! From the verdicts of cases to a score.

use std::collections::HashMap;

use crate::model::{
    CaseOutcome, Grading, Group, GroupResult, Points, SAMPLE_GROUP, Score, TestCase, Verdict,
};

/// Scores a submission on a suite. A case that has no outcome counts neither for nor against.
pub fn grading(groups: &[Group], cases: &[TestCase], outcomes: Vec<CaseOutcome>) -> Grading {
    let verdicts = outcomes.iter().map(|outcome| (&*cases[outcome.index].group, outcome.verdict));
    let mut results = group_results(groups, verdicts);
    let has_judge_error = outcomes.iter().any(|outcome| outcome.verdict == Verdict::JudgeError);
    let (verdict, score) = if has_judge_error {
        results.iter_mut().for_each(|group| group.score = None);
        (Verdict::JudgeError, None)
    } else {
        let first_failure = outcomes.iter().map(|outcome| outcome.verdict).find(|verdict| !verdict.passed());
        (first_failure.unwrap_or(Verdict::Accepted), total(groups, &results))
    };
    Grading { score, groups: results, outcomes: outcomes.into(), ..Grading::bare(verdict) }
}

/// How each group went that has any of these `verdicts`, which come with their groups' names.
pub(super) fn group_results<'a>(
    groups: &[Group],
    verdicts: impl Iterator<Item = (&'a str, Verdict)>,
) -> Vec<GroupResult> {
    let mut by_name: HashMap<&str, GroupResult> = HashMap::new();
    for (name, verdict) in verdicts {
        let untried = || GroupResult {
            name: name.into(),
            verdict: Verdict::Accepted,
            cases: 0,
            passed: 0,
            score: None,
        };
        let result = by_name.entry(name).or_insert_with(untried);
        result.cases += 1;
        if verdict.passed() {
            result.passed += 1;
        } else if result.verdict.passed() {
            result.verdict = verdict;
        }
    }
    let with_points = |group: &Group| {
        let result = by_name.remove(group.name.as_str())?;
        Some(GroupResult { score: group_score(group, result.verdict), ..result })
    };
    groups.iter().filter_map(with_points).collect()
}

/// All or nothing. `None` for a group that has no points of its own.
pub fn group_score(group: &Group, verdict: Verdict) -> Option<Score> {
    group.points.map(|max| Score { earned: if verdict.passed() { max } else { Points::ZERO }, max })
}

/// `None` if nothing that scores was answered.
pub(super) fn total(groups: &[Group], results: &[GroupResult]) -> Option<Score> {
    let max = max_score(groups);
    let (mut earned, mut on_offer) = (0, 0);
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
    use crate::model::ProblemId;
    use crate::problems::snap::ROSE;
    use crate::scoring::Comparison;

    /// Each group is its name, its points and its cases: `+` passed, `-` failed, `!` judge error.
    #[track_caller]
    fn check(suite: &[(&str, Option<i64>, &str)], expected: Option<&str>) {
        let mut groups = Vec::new();
        let (mut cases, mut outcomes) = (Vec::new(), Vec::new());
        for &(name, points, marks) in suite {
            groups.push(Group {
                name: name.into(),
                cases: marks.len() as i64,
                points: points.map(Points::whole),
            });
            let verdict = |mark| match mark {
                '+' => Verdict::Accepted,
                '-' => Verdict::WrongAnswer,
                _ => Verdict::JudgeError,
            };
            for mark in marks.chars() {
                outcomes.push(Comparison::unanswered(verdict(mark), None).on_case(cases.len()));
                let (problem, witness) = (ProblemId("snap"), None);
                cases.push(TestCase { name: "".into(), group: name.into(), problem, answer: ROSE, witness });
            }
        }
        assert_eq!(
            grading(&groups, &cases, outcomes).score.map(|score| score.to_string()).as_deref(),
            expected
        );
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

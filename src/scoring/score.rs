//! From the verdicts of cases to a score.

use std::collections::HashMap;

use crate::model::{CaseResult, Grading, Group, GroupResult, Points, SAMPLE_GROUP, Score, Verdict};

/// Scores `cases` on a suite's `groups`. What `cases` leaves out counts neither for nor against.
pub fn score(groups: &[Group], cases: Vec<CaseResult>) -> Grading {
    let mut by_group: HashMap<&str, Vec<Verdict>> = HashMap::new();
    for case in &cases {
        by_group.entry(&case.group).or_default().push(case.verdict);
    }
    let results: Vec<GroupResult> = groups
        .iter()
        .filter_map(|group| Some(group_result(group, by_group.get(group.name.as_str())?)))
        .collect();

    if cases.iter().any(|case| case.verdict == Verdict::JudgeError) {
        let groups = results.into_iter().map(|group| GroupResult { score: None, ..group }).collect();
        return Grading { groups, cases, ..Grading::bare(Verdict::JudgeError) };
    }
    let max = max_score(groups);
    let (mut earned, mut on_offer) = (0, 0);
    for (got, of) in results.iter().map(weights) {
        (earned, on_offer) = (earned + got, on_offer + of);
    }
    let score = (on_offer > 0 || max == Points::ZERO)
        .then(|| Score { earned: max.share(earned.into(), on_offer.into()), max });
    let verdict = first_failure(cases.iter().map(|case| case.verdict));
    Grading { score, groups: results, cases, ..Grading::bare(verdict) }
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

fn first_failure(mut verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    verdicts.find(|verdict| !verdict.passed()).unwrap_or(Verdict::Accepted)
}

fn group_result(group: &Group, verdicts: &[Verdict]) -> GroupResult {
    let verdict = first_failure(verdicts.iter().copied());
    GroupResult {
        name: group.name.clone(),
        verdict,
        cases: verdicts.len() as i64,
        passed: verdicts.iter().filter(|verdict| verdict.passed()).count() as i64,
        score: group
            .points
            .map(|max| Score { earned: if verdict.passed() { max } else { Points::ZERO }, max }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each group is its name, its points and its cases: `+` passed, `-` failed, `!` judge error.
    #[track_caller]
    fn check(suite: &[(&str, Option<i64>, &str)], expected: Option<&str>) {
        let mut groups = Vec::new();
        let mut cases = Vec::new();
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
            cases.extend(
                marks.chars().map(|mark| CaseResult::new(0, String::new(), name.into(), verdict(mark))),
            );
        }
        assert_eq!(score(&groups, cases).score.map(|score| score.to_string()).as_deref(), expected);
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

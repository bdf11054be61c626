//! Names the mistake that explains a submission's answers, if exactly one does.

use crate::model::{CaseResult, Hint, Verdict};
use crate::problems::{self, Instance, LARGEST_MODELLED, Mistake, Problem, Variant};

/// A chance match must be at least this unlikely.
const ODDS: u64 = 200;

pub struct Diagnosis {
    pub hint: Hint,
    /// A function that answers as the submission did.
    pub model: Option<(&'static dyn Problem, &'static Variant)>,
}

/// `instances` has the input of each of `cases`, or `None` where that is too large to model.
pub fn diagnose(
    cases: &[CaseResult],
    instances: &[Option<&Instance>],
    source: Option<&str>,
) -> Option<Diagnosis> {
    if let Some((id, text)) = slip_of_form(cases, source) {
        return Some(Diagnosis { hint: Hint { id: id.into(), text }, model: None });
    }
    let mut found = problems::ALL.into_iter().filter_map(|problem| {
        let answered = cases
            .iter()
            .zip(instances)
            .filter(|(case, _)| case.problem == Some(problem.id()) && case.given.is_some());
        let answered: Option<Vec<_>> = answered
            .map(|(case, instance)| {
                Some((case, instance.filter(|one| one.values.len() <= LARGEST_MODELLED)?))
            })
            .collect();
        let (mistake, variant) = only_match(problem, answered?)?;
        Some(Diagnosis {
            hint: Hint { id: mistake.id.into(), text: mistake.hint.into() },
            model: Some((problem, variant)),
        })
    });
    found.next().filter(|_| found.next().is_none())
}

fn only_match(
    problem: &'static dyn Problem,
    mut answered: Vec<(&CaseResult, &Instance)>,
) -> Option<(&'static Mistake, &'static Variant)> {
    let wrong = answered.iter().filter(|(case, _)| !case.verdict.passed()).count();
    if !means_something(wrong as u64, answered.len() as u64) {
        return None;
    }
    // Nearly every variant fails on a small case, and so never meets a large one.
    answered.sort_by_key(|(_, instance)| instance.values.len());
    let fits = |variant: &&Variant| {
        answered.iter().all(|(case, instance)| case.given.as_deref() == Some(variant(&instance.values).0))
    };
    let mut matches =
        problem.mistakes().iter().filter_map(|mistake| Some((mistake, mistake.variants.iter().find(fits)?)));
    matches.next().filter(|_| matches.next().is_none())
}

/// Whether slips made at random would seldom fall on just these cases.
fn means_something(wrong: u64, answered: u64) -> bool {
    let mut ways = 1;
    for chosen in 0..wrong.min(answered / 2) {
        ways = (ways * (answered - chosen) / (chosen + 1)).min(ODDS);
    }
    wrong >= 2 && ways >= ODDS
}

/// A fault in how the answers are written, which every case that has one shares.
fn slip_of_form(cases: &[CaseResult], source: Option<&str>) -> Option<(&'static str, String)> {
    let own = problems::find(cases.first()?.problem?.0).ok()?;
    let given: Vec<&str> = cases.iter().filter_map(|case| case.given.as_deref()).collect();
    if cases.iter().any(|case| case.verdict.passed() || case.verdict == Verdict::CompileError) {
        return None;
    }
    let all = |test: &dyn Fn(&str) -> bool| !given.is_empty() && given.iter().all(|text| test(text));
    let mentions =
        |problem: &dyn Problem, text: &str| problem.words().iter().any(|word| text.contains(word.0));
    let is_single = cases.iter().all(|case| case.problem == Some(own.id()));
    let solves = |other: &&dyn Problem| {
        let only_its_words = |text: &str| mentions(*other, text) && !mentions(own, text);
        is_single && (all(&only_its_words) || source.is_some_and(only_its_words))
    };
    if let Some(other) = problems::ALL.into_iter().find(solves) {
        Some((
            "wrong-problem",
            format!(
                "This looks like work on {}, but the task is {}. Is it the right file?",
                other.id(),
                own.id()
            ),
        ))
    } else if all(&|text| problems::find_word(text).is_some_and(|word| word.0 != text)) {
        Some(("letter-case", "Write the word in capitals, exactly as the statement spells it.".into()))
    } else if all(&|text| problems::find_word(text).is_none() && mentions(own, text)) {
        Some((
            "extra-output",
            "Write the one word and nothing else: no prompt, label, punctuation or debugging.".into(),
        ))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::built_in::find_built_in;
    use crate::problems::{Cancel, Rng};
    use crate::scoring::{compare_typed, judge_case};

    #[test]
    fn answers_that_are_wrong_at_random_get_no_hint() {
        let (problem, suite) = find_built_in("snap").unwrap();
        let cases = suite.generate(problem, None).cases;
        let solved: Vec<CaseResult> = cases
            .iter()
            .map(|case| judge_case(1, case, Default::default(), &Cancel::default()).unwrap())
            .collect();
        let instances: Vec<Instance> =
            cases.iter().map(|case| problems::parse(&case.input, None).unwrap().instance).collect();
        let instances: Vec<_> = instances.iter().map(Some).collect();
        let mut rng = Rng::new(b"slips");
        for round in 0..600 {
            let mark = |case: &CaseResult| {
                let word = if rng.index(60) <= round % 60 {
                    rng.pick(&problem.words()[..2])
                } else {
                    case.answer.unwrap()
                };
                compare_typed(case.answer.unwrap(), word.0).applied_to(case)
            };
            assert!(
                diagnose(&solved.iter().map(mark).collect::<Vec<_>>(), &instances, None).is_none(),
                "round {round}"
            );
        }
        let constant: Vec<CaseResult> =
            solved.iter().map(|case| compare_typed(case.answer.unwrap(), "ROSE").applied_to(case)).collect();
        assert_eq!(diagnose(&constant, &instances, None).unwrap().hint.id, "constant-answer");
        assert!(diagnose(&constant[..5], &instances, None).is_none());
    }
}

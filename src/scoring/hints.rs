//! Names the mistake that explains a submission's answers, if exactly one does.

use crate::model::{CaseOutcome, Hint, TestCase, Verdict};
use crate::problems::{self, Instance, Mistake, Problem, Variant};

/// A chance match must be at least this unlikely.
const ODDS: u64 = 200;

/// What is likely to be wrong with a submission.
pub struct Diagnosis {
    pub hint: Hint,
    /// A function that answers as the submission did.
    pub model: Option<(&'static dyn Problem, &'static Variant)>,
}

/// The known mistakes that still fit a submission's answers. It is shown the cases a batch at a time.
pub struct MistakeSearch(Vec<Candidates>);

/// One problem's variants of mistakes that still fit.
struct Candidates {
    problem: &'static dyn Problem,
    variants: Vec<(&'static Mistake, &'static Variant)>,
}

impl MistakeSearch {
    pub fn new(cases: &[TestCase], outcomes: &[CaseOutcome]) -> Self {
        let has_enough_to_go_by = |problem: &&dyn Problem| {
            let is_answered = |outcome: &&CaseOutcome| {
                cases[outcome.index].problem == problem.id() && outcome.given.is_some()
            };
            let answered = || outcomes.iter().filter(is_answered);
            let wrong = answered().filter(|outcome| !outcome.verdict.passed()).count();
            means_something(wrong as u64, answered().count() as u64)
        };
        let every_variant = |problem: &'static dyn Problem| {
            let of_mistake =
                |mistake: &'static Mistake| mistake.variants.iter().map(move |variant| (mistake, variant));
            Candidates { problem, variants: problem.mistakes().iter().flat_map(of_mistake).collect() }
        };
        Self(problems::ALL.into_iter().filter(has_enough_to_go_by).map(every_variant).collect())
    }

    /// No mistake is left that could fit.
    pub fn is_over(&self) -> bool {
        self.0.iter().all(|candidates| candidates.variants.is_empty())
    }

    /// Each answer comes with its case, and with the input unless that is too large to model.
    pub fn narrow(&mut self, mut answers: Vec<(&str, &TestCase, Option<&Instance>)>) {
        // Nearly every variant fails on a small case, and so never meets a large one.
        answers.sort_by_key(|(_, _, instance)| instance.map(|instance| instance.values.len()));
        for (given, case, instance) in answers {
            for Candidates { variants, .. } in self.0.iter_mut().filter(|of| case.problem == of.problem.id())
            {
                variants.retain(|(_, variant)| {
                    instance.is_some_and(|instance| variant(&instance.values).0 == given)
                });
            }
        }
    }

    pub fn finish(self) -> Option<Diagnosis> {
        let only_mistake = |Candidates { problem, variants }: Candidates| {
            let &(mistake, variant) = variants.first()?;
            let hint = Hint { id: mistake.id.into(), text: mistake.hint.into() };
            let is_only = variants.iter().all(|(other, _)| other.id == mistake.id);
            is_only.then_some(Diagnosis { hint, model: Some((problem, variant)) })
        };
        let mut found = self.0.into_iter().filter_map(only_mistake);
        found.next().filter(|_| found.next().is_none())
    }
}

/// Whether random errors would be unlikely to fail exactly these cases.
fn means_something(wrong: u64, answered: u64) -> bool {
    let mut ways = 1;
    for chosen in 0..wrong.min(answered / 2) {
        ways = (ways * (answered - chosen) / (chosen + 1)).min(ODDS);
    }
    wrong >= 2 && ways >= ODDS
}

/// A fault in how the answers are written, which every case that has one shares.
pub fn format_error(cases: &[TestCase], outcomes: &[CaseOutcome], source: Option<&str>) -> Option<Hint> {
    if outcomes.iter().any(|outcome| outcome.verdict.passed() || outcome.verdict == Verdict::CompileError) {
        return None;
    }
    let assigned = problems::find(&cases[outcomes.first()?.index].problem).ok()?;
    let has_one_problem = outcomes.iter().all(|outcome| cases[outcome.index].problem == assigned.id());
    let given = || outcomes.iter().filter_map(|outcome| outcome.given.as_deref());
    let every_answer = |test: &dyn Fn(&str) -> bool| given().next().is_some() && given().all(test);
    let mentions =
        |problem: &dyn Problem, text: &str| problem.words().iter().any(|word| text.contains(word.0));
    let is_work_on = |other: &&dyn Problem| {
        let has_only_its_words = |text: &str| mentions(*other, text) && !mentions(assigned, text);
        has_one_problem && (every_answer(&has_only_its_words) || source.is_some_and(has_only_its_words))
    };

    let (id, text) = if let Some(other) = problems::ALL.into_iter().find(is_work_on) {
        let other = other.id();
        let assigned = assigned.id();
        (
            "wrong-problem",
            format!(
                "This looks like a solution to {other}, but the problem is {assigned}. Did you submit the right file?"
            ),
        )
    } else if every_answer(&|text| problems::find_word(text).is_some_and(|word| word.0 != text)) {
        ("letter-case", "Write the word in capitals, exactly as the statement spells it.".into())
    } else if every_answer(&|text| problems::find_word(text).is_none() && mentions(assigned, text)) {
        (
            "extra-output",
            "Write the one word and nothing else: no prompt, label, punctuation or debugging.".into(),
        )
    } else {
        return None;
    };
    Some(Hint { id: id.into(), text })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Answer;
    use crate::problems::Rng;
    use crate::problems::built_in::find_built_in;
    use crate::scoring::compare_typed;

    /// The hint for a submission that gives `answer(right answer)` to each input.
    fn hint(instances: &[Instance], mut answer: impl FnMut(Answer) -> Answer) -> Option<String> {
        let case = |Instance { problem, values }: &Instance| {
            let name = "".into();
            let group = "".into();
            TestCase {
                name,
                group,
                problem: problem.id().into(),
                answer: problem.answer(values).into(),
                witness: None,
            }
        };
        let cases: Vec<TestCase> = instances.iter().map(case).collect();
        let outcome = |(index, case): (usize, &TestCase)| {
            compare_typed(&case.answer, answer(problems::find_word(&case.answer).unwrap()).0).on_case(index)
        };
        let outcomes: Vec<CaseOutcome> = cases.iter().enumerate().map(outcome).collect();
        let mut search = MistakeSearch::new(&cases, &outcomes);
        for batch in outcomes.chunks(20) {
            let answers = batch
                .iter()
                .map(|one| (one.given.as_deref().unwrap(), &cases[one.index], Some(&instances[one.index])));
            search.narrow(answers.collect());
        }
        format_error(&cases, &outcomes, None).or(search.finish().map(|found| found.hint)).map(|hint| hint.id)
    }

    #[test]
    fn answers_that_are_wrong_at_random_get_no_hint() {
        let (problem, suite) = find_built_in("snap").unwrap();
        let cases = suite.generate(problem, None).cases;
        let instances: Vec<Instance> =
            cases.iter().map(|case| problems::parse(&case.input, None).unwrap().instance).collect();
        let mut rng = Rng::new(b"slips");
        for round in 0..600 {
            let slip =
                |right| if rng.index(60) <= round % 60 { rng.pick(&problem.words()[..2]) } else { right };
            assert_eq!(hint(&instances, slip), None, "round {round}");
        }
        assert_eq!(hint(&instances, |_| Answer("ROSE")).unwrap(), "constant-answer");
        assert_eq!(hint(&instances[..5], |_| Answer("ROSE")), None);
    }
}

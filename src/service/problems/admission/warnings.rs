//! What a teacher should know of a new problem before students are marked on it.

use super::{Admission, refusal};
use crate::model::text::gist;
use crate::model::{
    Advice, CaseData, CaseOutcome, Error, MIB, Note, Result, TestCase, TestKind, TimedProgram,
};
use crate::scoring::{Scheme, best_constant_score};

/// The solution is run again on this many of the largest tests, unless it takes longer than this on one.
const RERUN_TESTS: usize = 2;
const RERUN_MS: i64 = 500;

/// What a test file may do that cannot work when each test runs by itself, apart from the student's code.
const OBSTACLES: [(&[&str], &str); 5] = [
    (
        &["subprocess", "os.system", "runpy", "ProcessBuilder"],
        "A test cannot start a program; write such a test as an input with its answer",
    ),
    (
        &["getsource", "ast.parse", ".py\"", ".py'"],
        "A test cannot read the program's source; forbid or require names in the problem's settings instead",
    ),
    (
        &["TestMethodOrder", "FixMethodOrder", "mark.order", "mark.dependency"],
        "Each test runs by itself, so it cannot rely on an earlier one",
    ),
    (
        &["asyncio", "IsolatedAsyncio", "threading"],
        "A test cannot call the program from threads or an event loop",
    ),
    (
        &["caplog", "assertLogs", "assertWarns", "pytest.warns"],
        "The program's logs and warnings do not reach a test",
    ),
];

impl Admission<'_> {
    /// `timed` is absent if the solution has failed a test.
    pub(super) async fn refuse_a_solution_that_varies(
        &self,
        cases: &[(TestCase, CaseData)],
        timed: Option<&TimedProgram>,
    ) -> Result<()> {
        if self.new.package.checker.is_some()
            || timed.is_some_and(|timed| !self.new.package.is_exercise || timed.cpu_ms > RERUN_MS)
        {
            return Ok(());
        }
        let problem = self.problem(cases);
        let settings = self.generous_settings(self.plan.settings.time_limit_ms);
        let mut places = Vec::from_iter(0..cases.len());
        places.retain(|&place| !cases[place].1.kind.is_unit());
        places.sort_by_key(|&place| std::cmp::Reverse(cases[place].1.input_bytes));
        places.truncate(RERUN_TESTS);
        match self.grader.first_varying_case(&problem, &settings, &places).await? {
            Some(place) => {
                let cause = "the solution's output differs between runs on this input, so no output could be marked \
                             fairly; look for random numbers, the clock, or the order of a set";
                Err(refusal(&self.new.cases[place].label, cause))
            }
            None => Ok(()),
        }
    }

    /// If the solution made every expected output and they are all empty, an empty program would get full marks.
    pub fn refuse_a_silent_solution(&self, answered_by_solution: &[String]) -> Result<()> {
        let tests = Vec::from_iter(self.new.cases.iter().filter(|case| case.kind.is_output()));
        if !self.new.package.is_exercise || tests.is_empty() || tests.len() != answered_by_solution.len() {
            return Ok(());
        }
        for answer in tests.iter().filter_map(|case| case.answer) {
            if !self.staging.get(answer)?.excerpt(MIB)?.trim().is_empty() {
                return Ok(());
            }
        }
        let cause = "the solution prints nothing for any input, so an empty program would get full marks. \
                     Make it print its answer, or test its functions with calls instead of inputs";
        Err(refusal(&self.new.source, cause))
    }

    /// Says where the solution failed, if that was in a test file, and why the test may not be able to work here.
    pub(super) fn refusal_of_a_unit_test(&self, outcome: &CaseOutcome) -> Result<Option<Error>> {
        let case = &self.new.cases[outcome.index];
        let TestKind::Unit { file, .. } = &case.kind else { return Ok(None) };
        let mut test_files = self.new.package.code_tests.iter().flat_map(|tests| &tests.test_files);
        let text = test_files
            .find(|known| known.name == *file)
            .map(|known| self.staging.get(known.digest)?.excerpt(MIB))
            .transpose()?;
        let reason = OBSTACLES.iter().find(|(signs, _)| {
            signs.iter().any(|sign| text.as_ref().is_some_and(|text| text.contains(sign)))
        });
        let place = match (
            outcome.judge_message.as_deref().and_then(|words| words.strip_prefix("at ")),
            case.label.rfind(file),
        ) {
            (Some(place), Some(start)) => format!("{}{place}", &case.label[..start]),
            _ => case.label.clone(),
        };
        let message = gist(outcome.message.as_deref().unwrap_or(outcome.verdict.into()));
        let reason = reason.map(|(_, reason)| format!(". {reason}")).unwrap_or_default();
        let cause = format!(
            "{place}: the solution fails the test {}: {message}{reason}; no problem was saved",
            case.name
        );
        Ok(Some(Error::invalid("path", cause)))
    }

    pub async fn warn_of_weak_tests(&mut self, cases: &[(TestCase, CaseData)]) -> Result<()> {
        let package = &self.new.package;
        if !package.is_exercise || cases.iter().any(|(_, files)| files.kind.is_unit()) {
            return Ok(());
        }
        let tests = Vec::from_iter(cases.iter().map(|(case, _)| case.clone()));
        let settings = &self.plan.settings;
        let scheme = Scheme { groups: &self.groups, rules: &settings.scoring, cases: &tests };
        let constant = best_constant_score(scheme, |index| cases[index].1.answer.0);
        // With no input, a constant answer is the task.
        let has_input = cases.iter().any(|(_, files)| files.input_bytes > 0 || !files.data_files.is_empty());
        if has_input && 2 * constant.earned.hundredths() > constant.max.hundredths() {
            self.new.notes.push(format!(
                "a program that always prints the same answer would score at least {constant}; add tests with other answers"
            ));
        }
        if has_input && package.generator.is_none() && tests.iter().any(|test| !settings.shows(&test.group)) {
            let cause = match package.solution {
                None => "there is no solution or generator",
                Some(_) if package.code_tests.is_some() => return Ok(()),
                Some(_) if self.grader.can_infer_inputs(&self.problem(cases), settings).await? => {
                    return Ok(());
                }
                Some(_) => "the tests have no simple shape and there is no generator",
            };
            let text = format!("{cause}, so a student who fails only hidden tests is shown no failing input");
            self.new.notes.push(Note::new(text).advising(Advice::ExplainFailures));
        }
        Ok(())
    }
}

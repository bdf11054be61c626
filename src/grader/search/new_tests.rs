//! Makes a test of an input that is not in the suite of a teacher's own problem.

use std::collections::HashSet;

use crate::grader::case::Test;
use crate::grader::own_problem::{GeneratedTest, OwnProblem, shown_answer};
use crate::grader::tools::ToolRunner;
use crate::model::text::shorten;
use crate::model::{Digest, Digester, Label, Result, Settings};
use crate::scoring::LONGEST_SAMPLE;
use crate::tasks::locked;

/// Nobody would learn from a longer input or answer.
pub const LONGEST: usize = 16 << 10;

/// Validates and solves an input. The inner error says why it cannot be used.
pub async fn answered(
    problem: &OwnProblem,
    settings: &Settings,
    input: String,
    tools: &mut ToolRunner<'_>,
) -> Result<Result<GeneratedTest, String>> {
    let file = problem.file_holding(&input)?;
    let arguments = match tools.validate(problem, &file, &problem.all_arguments()).await? {
        Ok(arguments) => arguments,
        Err(cause) => return Ok(Err(cause)),
    };
    let case = match tools.solve(problem, settings, problem.unanswered(file, arguments, &[]).await?).await? {
        Ok(case) => case,
        Err(cause) => return Ok(Err(cause)),
    };
    let Some(answer) = case.answer.text(LONGEST)? else {
        return Ok(Err("its answer is too long to show".into()));
    };
    let other_answers =
        case.other_answers.iter().map(|other| other.excerpt(4 * LONGEST)).collect::<Result<_>>()?;
    Ok(Ok(GeneratedTest { input, answer, other_answers, arguments: case.arguments }))
}

/// `None` if the input is not valid, or has the words of a test in the suite.
pub async fn if_it_may_be_shown(
    problem: &OwnProblem,
    settings: &Settings,
    input: String,
    tools: &mut ToolRunner<'_>,
) -> Result<Option<GeneratedTest>> {
    let read_all = || async {
        let mut digests = HashSet::new();
        for case in problem.cases.iter().filter(|case| case.input_bytes <= 4 * LONGEST as u64) {
            digests.insert(digest_of_words(&problem.files.file(case.input).await?.excerpt(4 * LONGEST)?));
        }
        Result::<_>::Ok(digests)
    };
    if problem.small_inputs.get_or_try_init(read_all).await?.contains(&digest_of_words(&input)) {
        return Ok(None);
    }
    Ok(answered(problem, settings, input, tools).await?.ok())
}

/// Caches the result of `solve` in the problem, so that the next student's search need not solve the input again.
pub async fn remembered_test(
    problem: &OwnProblem,
    input: &str,
    solve: impl Future<Output = Result<Option<GeneratedTest>>>,
) -> Result<Option<GeneratedTest>> {
    const MOST_REMEMBERED: usize = 5000;
    if let Some(test) = locked(&problem.drawn).get(input) {
        return Ok(test.clone());
    }
    let test = solve.await?;
    let mut drawn = locked(&problem.drawn);
    if drawn.len() < MOST_REMEMBERED {
        drawn.insert(input.into(), test.clone());
    }
    Ok(test)
}

/// `2.50` and `2.5` are the same word.
pub fn digest_of_words(text: &str) -> Digest {
    let mut digester = Digester::default();
    for word in text.split_whitespace() {
        let is_a_decimal = word.contains('.') && word.parse::<f64>().is_ok();
        digester.add(if is_a_decimal { word.trim_end_matches('0').trim_end_matches('.') } else { word });
    }
    digester.finish()
}

impl GeneratedTest {
    pub(super) async fn test<'a>(&self, problem: &'a OwnProblem) -> Result<Test<'a>> {
        let mut case = problem.unanswered_text(&self.input, self.arguments.clone()).await?;
        case.answer = problem.file_holding(&self.answer)?;
        case.other_answers =
            self.other_answers.iter().map(|other| problem.file_holding(other)).collect::<Result<_>>()?;
        Ok(Test::own(problem, case))
    }

    pub(super) fn shown(&self) -> (String, Label) {
        (self.input.clone(), shown_answer(&shorten(&self.answer, LONGEST_SAMPLE)))
    }
}

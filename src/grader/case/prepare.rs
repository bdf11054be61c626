//! Makes tests that are ready to run, from a suite's cases or from an input that a student has typed.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use futures_util::FutureExt;

use super::test::Test;
use crate::grader::job::CustomInput;
use crate::grader::own_problem::{LoadedCase, OwnProblem, shown_answer};
use crate::grader::suite::LoadedSuite;
use crate::grader::tools::ToolRunner;
use crate::local_files::{LocalFile, disk_error};
use crate::model::clean_text::{LastLine, copy_clean};
use crate::model::encoding::decode;
use crate::model::text::quote;
use crate::model::{Arguments, Error, Result, Settings, TestKind, TriedCase, TriedKind};
use crate::problems::{self, ParsedInput};
use crate::scoring::LONGEST_SAMPLE;
use crate::source::split_tokens;
use crate::tasks::blocking;

const INPUT_NOT_ALLOWED: &str = "the problem does not allow this input, so there is no expected output; check the input \
                                 format and the limits in the statement";

/// A test for a try, which the student may see.
pub struct VisibleTest<'a> {
    pub test: Test<'a>,
    /// The test's name, input and answer as the student sees them, with any remark on the input.
    pub shown: TriedCase,
    /// Whether to say if the program is right. If not, the test's answer may be empty.
    pub has_verdict: bool,
    /// Nothing has confirmed that the input is valid, so it may break the checker.
    pub is_unvalidated: bool,
}

/// The suite's case at `index`.
pub async fn case(suite: &Arc<LoadedSuite>, index: usize) -> Result<Test<'_>> {
    let case = &suite.cases[index];
    Ok(match suite.own() {
        Some(problem) => Test::own(problem, problem.load(index).await?),
        None => Test::built_in(problems::find(&case.problem)?, suite.clean_input(index).await?, &case.answer),
    })
}

/// The suite's case at `index`, which students must be allowed to see.
pub async fn sample(suite: &Arc<LoadedSuite>, index: usize) -> Result<VisibleTest<'_>> {
    let test = case(suite, index).await?;
    let [shown_input, shown_output] =
        suite.case_files(index).map(|files| files.shown.clone()).unwrap_or_default();
    let (input, answer) = match &test {
        Test::Word(test) => {
            let input = (test.input.len() <= LONGEST_SAMPLE).then(|| decode(&test.input).into());
            (input, Some(test.answer.to_owned()))
        }
        Test::File(test) => {
            (test.case.input.text(LONGEST_SAMPLE)?, Some(test.case.answer.excerpt(LONGEST_SAMPLE)?))
        }
        Test::Interactive(test) => (test.case.input.text(LONGEST_SAMPLE)?, None),
        Test::Call(test) => {
            (test.case.input.text(LONGEST_SAMPLE)?, Some(test.case.answer.excerpt(LONGEST_SAMPLE)?))
        }
        Test::Unit(_) => (None, None),
    };
    let shown = TriedCase {
        name: suite.cases[index].name.to_string(),
        kind: test.kind(),
        input: shown_input.or(input),
        answer: answer.map(|answer| shown_answer(&shown_output.unwrap_or(answer))),
        ..TriedCase::default()
    };
    Ok(VisibleTest { test, shown, has_verdict: true, is_unvalidated: false })
}

/// An input that is not valid is still run, with a remark and no verdict.
pub async fn custom_input<'a>(
    suite: &'a LoadedSuite,
    input: CustomInput,
    tools: &mut ToolRunner<'_>,
    settings: &Settings,
) -> Result<VisibleTest<'a>> {
    match suite.own() {
        Some(problem) => solved_by_package(suite, problem, input, tools, settings).boxed().await,
        None => solved_by_judge(suite, input).await,
    }
}

/// A valid input is laid out as it would be for grading.
async fn solved_by_judge(suite: &LoadedSuite, input: CustomInput) -> Result<VisibleTest<'static>> {
    let CustomInput { file, judge } = input;
    let first = problems::find(suite.problems.first().map_or("", |problem| problem))?;
    let only_problem = (suite.problems.len() == 1).then_some(first);
    blocking(move |cancel| {
        let mut shown = TriedCase { name: file.file_name, ..TriedCase::default() };
        let test = match problems::parse(&file.source, only_problem) {
            Ok(ParsedInput { instance, .. }) => {
                let solution = if judge { instance.solve(cancel) } else { None };
                shown.answer = solution.map(|solution| solution.answer.into());
                let answer = solution.map_or("", |solution| solution.answer.0);
                Test::built_in(instance.problem, Cow::Owned(instance.clean_form().into()), answer)
            }
            Err(fault) => {
                shown.message = Some(format!("the input is not valid: {}", fault.describe(&shown.name)));
                let problem = fault.problem.map_or(Ok(first), |problem| problems::find(problem.0))?;
                Test::built_in(problem, Cow::Owned(file.source.into()), "")
            }
        };
        Ok(VisibleTest { test, has_verdict: shown.answer.is_some(), shown, is_unvalidated: false })
    })
    .await
}

/// The messages of the validators and the solution may quote their source, so the student never gets them.
async fn solved_by_package<'a>(
    suite: &LoadedSuite,
    problem: &'a OwnProblem,
    CustomInput { file, judge }: CustomInput,
    tools: &mut ToolRunner<'_>,
    settings: &Settings,
) -> Result<VisibleTest<'a>> {
    let package = &problem.package;
    let (input, mut writer) = LocalFile::create(problem.files.scratch())?;
    copy_clean(&file.source[..], &mut writer, LastLine::Ended).map_err(disk_error)?;
    let choices = problem.all_arguments();
    let arguments = choices.first().cloned().unwrap_or_default();
    let data_files = suite.visible_data_files(settings);
    let mut case = problem.unanswered(Arc::new(input), arguments, data_files).await?;
    let mut shown = TriedCase { name: file.file_name, ..TriedCase::default() };
    let validated = validate_or_tidy(problem, &mut case, &file.source, &choices, tools).await?;
    match validated {
        Err(_) if package.is_interactive() => return Err(Error::invalid("input", "the input is not valid")),
        Err(_) => shown.message = Some(INPUT_NOT_ALLOWED.into()),
        Ok(arguments) => case.arguments = arguments,
    }
    let mut is_solved = judge && package.solution.is_some();
    if case.kind == TestKind::Call {
        shown.kind = TriedKind::Call;
        is_solved &= may_be_solved(problem, &case).await?;
    }
    if package.validators.is_empty() && (is_solved || package.is_interactive()) {
        let text = String::from_utf8_lossy(&case.input.head(usize::MAX)?).into_owned();
        if let Some(stranger) = problem.alphabet().await?.first_stranger(&text) {
            let cause = format!("this problem's inputs never contain {stranger}");
            if package.is_interactive() {
                return Err(Error::invalid("input", cause));
            }
            shown.message = Some(format!("there is no expected output, because {cause}"));
        }
    }
    if is_solved && shown.message.is_none() && !package.is_interactive() {
        match tools.solve(problem, settings, case.clone()).await? {
            Ok(solved) => {
                shown.answer = Some(shown_answer(&solved.answer.excerpt(LONGEST_SAMPLE)?));
                case = solved;
            }
            Err(_) => {
                shown.message = Some("the judge could not solve this input, so it may not be valid".into())
            }
        }
    }
    Ok(VisibleTest {
        test: Test::own(problem, case),
        has_verdict: shown.answer.is_some() || (judge && package.is_interactive()),
        shown,
        is_unvalidated: package.validators.is_empty(),
    })
}

/// Validates the case's input, which the student wrote as `typed`. Nobody can see a space at the end of a line or a
/// blank line at the end of the input, so those are removed from the case if that makes it valid.
async fn validate_or_tidy(
    problem: &OwnProblem,
    case: &mut LoadedCase,
    typed: &[u8],
    choices: &[Arguments],
    tools: &mut ToolRunner<'_>,
) -> Result<Result<Arguments, String>> {
    let mut validated = tools.validate(problem, &case.input, choices).await?;
    if validated.is_err() {
        let tidied =
            String::from_iter(decode(typed).trim_end().lines().map(|line| format!("{}\n", line.trim_end())));
        let tidied = problem.file_holding(tidied)?;
        if tidied.size()? < case.input.size()? {
            validated = tools.validate(problem, &tidied, choices).await?;
            if validated.is_ok() {
                case.input = tidied;
            }
        }
    }
    Ok(validated)
}

/// A student's own call runs beside the solution, so it may use nothing that the table of calls does not.
/// Refuses a call that cannot be made at all.
async fn may_be_solved(problem: &OwnProblem, case: &LoadedCase) -> Result<bool> {
    let call = case.call().await?;
    if let Some(statement) = call.only_for_python() {
        let is_python = problem.package.languages() == ["python"];
        let cause =
            format!("expected a call with plain values, such as area(2, 3), found {}", quote(statement));
        return if is_python { Ok(false) } else { Err(Error::invalid("input", cause)) };
    }
    let Some(tests) = &problem.package.code_tests else { return Ok(false) };
    let tables = String::from_iter(
        problem.read_all(&tests.tables).await?.iter().map(|table| decode(&table.source) + "\n"),
    );
    let words = HashSet::<&str>::from_iter(split_tokens(&tables));
    let is_safe =
        |name: &String| tests.knows(name) || ["len", "str", "print", "sorted"].contains(&name.as_str());
    let mut names =
        call.free_names().chain(call.statements.iter().flat_map(|statement| &statement.attributes));
    Ok(names.all(|name| words.contains(name.as_str()) && is_safe(name) && !name.starts_with('_')))
}

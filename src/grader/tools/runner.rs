//! Runs a package's tools, one at a time, and keeps their sandboxes open between runs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::call_run::{CallResult, make_call};
use super::compiler::{Tester, ToolCompiler};
use super::file_run::{FileRun, can_be_typed, conversation_in};
use crate::grader::ending;
use crate::grader::own_problem::{LoadedCase, OwnProblem};
use crate::local_files::LocalFile;
use crate::model::text::shorten;
use crate::model::{Arguments, Digest, Error, Result, Settings, Tool, Validator};
use crate::runner::{Call, Conditions, Executor, diagnostics};
use crate::sandbox::{Attachment, Ending, Outcome, Overrun, Resources};
use crate::scoring::prompts::{Conversation, PromptedAnswer};

/// The solution is not a student's program, so it gets at least this long.
const SOLUTION_TIME: Duration = Duration::from_secs(10);

/// The longest message that is passed on from a tool.
const MESSAGE_BYTES: usize = 1000;

/// It holds no sandbox until a tool is run, so it costs a built-in problem nothing.
pub struct ToolRunner<'a> {
    compiler: &'a ToolCompiler,
    executors: HashMap<Digest, Box<dyn Executor>>,
    /// The total cost of the tools' runs.
    pub cost: Duration,
}

impl<'a> ToolRunner<'a> {
    pub fn new(compiler: &'a ToolCompiler) -> Self {
        Self { compiler, executors: HashMap::new(), cost: Duration::ZERO }
    }

    /// Makes a second runner for the same tools, with no sandboxes open yet.
    pub fn another(&self) -> Self {
        Self::new(self.compiler)
    }

    pub fn close_sandboxes(&mut self) {
        self.executors.clear();
    }

    pub async fn executor(&mut self, problem: &OwnProblem, tool: &Tool) -> Result<&mut dyn Executor> {
        let digest = tool.digest();
        let executor = match self.executors.remove(&digest) {
            Some(executor) => executor,
            None => {
                let refused = |words| Error::Internal(format!("{} does not compile: {words}", tool.name));
                let compiled = self.compiler.compile(problem, tool, None).await?;
                compiled.map_err(|error| refused(error.message))?.executor().await?
            }
        };
        Ok(&mut **self.executors.entry(digest).or_insert(executor))
    }

    /// A sandbox with the problem's unittest and pytest files.
    pub async fn python_tester(&mut self, problem: &OwnProblem, must_be_new: bool) -> Result<Tester> {
        self.compiler.python_tester(problem, must_be_new).await
    }

    /// Takes it back for another test, once its run has ended well.
    pub fn keep_tester(&self, tester: Tester) {
        self.compiler.idle_testers.keep(tester);
    }

    /// Has the solution make the call that is a case's input. The inner error says how it crashed or overran.
    pub async fn call_solution(
        &mut self,
        problem: &OwnProblem,
        settings: &Settings,
        case: &LoadedCase,
    ) -> Result<Result<CallResult, String>> {
        let solution = solution_of(problem)?;
        let conditions = with_time_for_the_solution(problem.call_conditions(settings));
        let (outcome, result) =
            make_call(self.executor(problem, solution).await?, problem, case, &conditions).await?;
        self.cost += outcome.cost();
        Ok(match ending::failure(&outcome, conditions.limits)? {
            Some((_, how)) => Err(how),
            None => result.ok_or_else(|| "ended before the call returned".into()),
        })
    }

    pub async fn call(&mut self, problem: &OwnProblem, tool: &Tool, call: Call) -> Result<Outcome> {
        let conditions = Conditions::plain(problem.tool_limits());
        let outcome = self.executor(problem, tool).await?.call(&conditions, call).await?;
        self.cost += outcome.cost();
        Ok(outcome)
    }

    /// Also gives the tool's whole output.
    pub async fn run(
        &mut self,
        problem: &OwnProblem,
        tool: &Tool,
        run: FileRun<'_>,
    ) -> Result<(Outcome, Arc<LocalFile>)> {
        let (outcome, output) = run.on(self.executor(problem, tool).await?).await?;
        self.cost += outcome.cost();
        Ok((outcome, output))
    }

    /// The case with the solution's answer, or else how the solution failed.
    pub async fn solve(
        &mut self,
        problem: &OwnProblem,
        settings: &Settings,
        mut case: LoadedCase,
    ) -> Result<Result<LoadedCase, String>> {
        let package = &problem.package;
        if !case.kind.is_output() {
            let expected = self
                .call_solution(problem, settings, &case)
                .await?
                .and_then(|result| result.as_expectation());
            return match expected {
                Ok(expected) => {
                    Ok(Ok(LoadedCase { answer: problem.file_holding(expected.to_string())?, ..case }))
                }
                Err(how) => Ok(Err(format!("the solution failed on this input: {how}"))),
            };
        }
        if let Some(known) = &package.solution_prompts
            && let Some(conversation) = self.converse(problem, settings, &case).await?
        {
            let answer = PromptedAnswer::of_solution(conversation, known);
            case.answer = problem.file_holding(answer.bare())?;
            case.other_answers =
                answer.other_forms().iter().map(|form| problem.file_holding(form)).collect::<Result<_>>()?;
            return Ok(Ok(case));
        }
        let solved = self.run_solution(problem, settings, &case, false).await?;
        // A solution, too, may need its input one line at a time.
        if package.takes_typed_input()
            && !solved.as_ref().is_ok_and(|(outcome, _)| !outcome.stdout.is_empty())
            && let Some(conversation) = self.converse(problem, settings, &case).await?
        {
            return Ok(Ok(LoadedCase { answer: problem.file_holding(conversation.output)?, ..case }));
        }
        Ok(solved.map(|(_, answer)| LoadedCase { answer, ..case }))
    }

    /// How the solution runs with typed input. `None` if it fails, or if the input cannot be typed.
    pub async fn converse(
        &mut self,
        problem: &OwnProblem,
        settings: &Settings,
        case: &LoadedCase,
    ) -> Result<Option<Conversation>> {
        if !case.kind.is_output() || !can_be_typed(&case.input, &problem.conditions(settings))? {
            return Ok(None);
        }
        match self.run_solution(problem, settings, case, true).await? {
            Ok((outcome, output)) => conversation_in(&output, &outcome),
            Err(_) => Ok(None),
        }
    }

    async fn run_solution(
        &mut self,
        problem: &OwnProblem,
        settings: &Settings,
        case: &LoadedCase,
        is_typed: bool,
    ) -> Result<Result<(Outcome, Arc<LocalFile>), String>> {
        let solution = solution_of(problem)?;
        let conditions = Conditions { input_on_stdin: true, is_typed, ..problem.conditions(settings) };
        let conditions = with_time_for_the_solution(conditions);
        let (outcome, output) = self.run(problem, solution, FileRun::of(case, &conditions, problem)).await?;
        Ok(match ending::failure(&outcome, conditions.limits)? {
            Some((_, how)) => {
                let line = diagnostics::find(&outcome.stderr)
                    .first()
                    .map(|crash| format!(", at line {}", crash.line));
                Err(format!(
                    "the solution {} failed on this input{}: {how}",
                    solution.name,
                    line.unwrap_or_default()
                ))
            }
            None => Ok((outcome, output)),
        })
    }

    /// The first of `choices` with which every validator accepts the input, or else the first rejection.
    pub async fn validate(
        &mut self,
        problem: &OwnProblem,
        input: &LocalFile,
        choices: &[Arguments],
    ) -> Result<Result<Arguments, String>> {
        let mut first_cause = None;
        for arguments in choices {
            match self.rejection(problem, input, arguments).await? {
                Some(cause) => _ = first_cause.get_or_insert(cause),
                None => return Ok(Ok(arguments.clone())),
            }
        }
        Ok(first_cause.map_or(Ok(Arguments::default()), Err))
    }

    async fn rejection(
        &mut self,
        problem: &OwnProblem,
        input: &LocalFile,
        arguments: &Arguments,
    ) -> Result<Option<String>> {
        for (place, Validator { tool, status }) in problem.package.validators.iter().enumerate() {
            let for_this_validator = arguments.validators.get(place).into_iter().flatten();
            let arguments = for_this_validator.chain(&arguments.program).cloned().collect();
            let call = Call { arguments, files: vec![(Attachment::Input, input.open()?)], ..Call::default() };
            let outcome = self.call(problem, tool, call).await?;
            let cause = match (&outcome.overrun, &outcome.ending) {
                (None, Ending::Status(ended)) if ended == status => continue,
                (None | Some(Overrun::Memory), _) if !outcome.stderr.trim().is_empty() => {
                    tool_message(&outcome.stderr)
                }
                (None, Ending::Status(ended)) => tool_message(&outcome.stdout)
                    .or(Some(format!("it exited with status {ended}, where {status} means valid"))),
                _ => None,
            };
            let cause = cause.map_or_else(|| how_it_ended(&outcome, problem.tool_limits()), Ok)?;
            return Ok(Some(format!("{} rejects the input: {cause}", tool.name)));
        }
        Ok(None)
    }
}

fn solution_of(problem: &OwnProblem) -> Result<&Tool> {
    problem.package.solution.as_ref().ok_or_else(|| Error::Internal("the problem has no solution".into()))
}

fn with_time_for_the_solution(mut conditions: Conditions) -> Conditions {
    conditions.limits.cpu = SOLUTION_TIME.max(2 * conditions.limits.cpu);
    conditions
}

/// Describes how a tool ended, for a message that says the tool failed.
pub fn how_it_ended(outcome: &Outcome, limits: Resources) -> Result<String> {
    let failure = ending::failure(outcome, limits)?;
    Ok(failure.map_or("exited with status 0".into(), |(_, how)| shorten(&how, MESSAGE_BYTES).into()))
}

/// A tool's output as a short message. `None` if it is blank.
pub fn tool_message(output: &str) -> Option<String> {
    let words = output.trim();
    (!words.is_empty()).then(|| shorten(words, MESSAGE_BYTES).into())
}

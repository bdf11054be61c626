//! Runs a student's program, the solution or the validators on one input.

use std::sync::Arc;
use std::time::Duration;

use super::checking::Judged;
use super::{LoadedCase, OwnJudge, how_it_ended, message};
use crate::grader::ending::{self, TimeOut};
use crate::grader::on_core::ProgramOnCore;
use crate::grader::slips::Symptoms;
use crate::local_files::LocalFile;
use crate::model::*;
use crate::runner::{Call, Conditions, Executor};
use crate::sandbox::{Attachment, Ending, Outcome, Overrun};
use crate::scoring::own_file_names;

/// The solution is no student's program, so it gets at least this long.
const SOLUTION_TIME: Duration = Duration::from_secs(10);

/// What a program did on one case, and what the judge makes of that.
pub struct Ran {
    pub judged: Judged,
    pub outcome: Outcome,
    /// Present if it failed.
    pub symptoms: Option<Symptoms>,
}

impl Ran {
    pub(super) fn new(
        judged: Judged,
        outcome: Outcome,
        answer_was_right: bool,
        conditions: &Conditions,
    ) -> Self {
        // A checker calls an empty output wrong, but the slips behind it are those of no answer.
        let wrote_nothing = judged.comparison.given.as_deref().is_none_or(|given| given.trim().is_empty());
        let verdict = match judged.comparison.verdict {
            Verdict::WrongAnswer if wrote_nothing => Verdict::NoAnswer,
            other => other,
        };
        let symptoms = Symptoms::of(verdict, &outcome, answer_was_right, conditions);
        Self { judged: Judged { usage: Some(ending::usage(&outcome)), ..judged }, outcome, symptoms }
    }
}

impl OwnJudge<'_> {
    pub(super) fn conditions(&self) -> Conditions {
        let (input_file, output_file) = own_file_names(&self.problem.package, self.settings.io);
        let input_on_stdin = input_file.is_none() || self.settings.io != Some(Io::Files);
        Conditions {
            input_on_stdin,
            input_file,
            output_file,
            ..Conditions::plain(ending::limits(self.settings, DEFAULT_TIME_LIMIT_MS))
        }
    }

    pub async fn run(
        &mut self,
        program: &mut ProgramOnCore<'_>,
        case: &LoadedCase,
        time_out: TimeOut,
    ) -> Result<Ran> {
        let conditions = self.conditions();
        self.run_under(&conditions, program, case, time_out).await
    }

    pub(super) async fn run_under(
        &mut self,
        conditions: &Conditions,
        program: &mut ProgramOnCore<'_>,
        case: &LoadedCase,
        time_out: TimeOut,
    ) -> Result<Ran> {
        let problem = self.problem;
        if let Some(interactor) =
            problem.package.checker.as_ref().filter(|_| problem.package.is_interactive())
        {
            return self.interact(conditions, program, interactor, case, time_out).await;
        }
        let (mut outcome, mut output) = self.run_in_turn(conditions, program, case).await?;
        if ending::may_not_be_its_fault(&outcome, time_out) {
            (outcome, output) = self.run_in_turn(conditions, program, case).await?;
        }
        let Some((verdict, how)) = ending::failure(&outcome, conditions.limits)? else {
            return Ok(Ran::new(self.check(case, output).await?, outcome, false, conditions));
        };
        let is_forgiven = self.settings.lenient && ending::is_forgivable(&outcome);
        let right = match (is_forgiven, self.explains) {
            (true, _) => self.check_unfinished(case, output, &outcome).await?,
            // Half an answer may be too much for a checker, and this verdict does not rest on it.
            (false, true) => self.check_unfinished(case, output, &outcome).await.unwrap_or(None),
            (false, false) => None,
        };
        let answer_was_right = right.is_some();
        let judged = match right {
            Some(judged) if is_forgiven => judged.ending_badly(&how),
            Some(_) => Judged::unanswered(verdict, ending::after_the_answer(&how)),
            None => Judged::unanswered(verdict, how),
        };
        Ok(Ran::new(judged, outcome, answer_was_right, conditions))
    }

    pub(super) async fn run_in_turn(
        &mut self,
        conditions: &Conditions,
        program: &mut ProgramOnCore<'_>,
        case: &LoadedCase,
    ) -> Result<(Outcome, Arc<LocalFile>)> {
        loop {
            program.take_turn(|| self.close_sandboxes()).await;
            let run = ProgramRun {
                conditions: &program.sliced(conditions),
                input: &case.input,
                arguments: &case.arguments.program,
                scratch: self.problem.files.scratch(),
            };
            let (outcome, output) = run.once(program.executor().await?).await?;
            if program.ran_to_its_end(&outcome) {
                return Ok((outcome, output));
            }
        }
    }

    /// What a program had written when it failed, if that is right.
    async fn check_unfinished(
        &mut self,
        case: &LoadedCase,
        output: Arc<LocalFile>,
        outcome: &Outcome,
    ) -> Result<Option<Judged>> {
        let mut judged = self.check(case, output.clone()).await?;
        if !judged.comparison.verdict.passed()
            && ending::died_reading(outcome)
            && let Some(text) = output.text(self.settings.output_mib() as usize * MIB)?
            && let Some(answer) = ending::without_last_prompt(&text, outcome)
        {
            judged = self.check(case, self.problem.file_holding(&format!("{answer}\n"))?).await?;
        }
        Ok(Some(judged).filter(|judged| judged.comparison.verdict.passed()))
    }

    /// The solution's output, or else how it failed.
    pub(super) async fn solve(
        &mut self,
        input: &LocalFile,
        arguments: &Arguments,
    ) -> Result<Result<Arc<LocalFile>, String>> {
        let problem = self.problem;
        let solution = problem
            .package
            .solution
            .as_ref()
            .ok_or_else(|| Error::Internal("the problem has no solution".into()))?;
        let mut conditions = Conditions { input_on_stdin: true, ..self.conditions() };
        conditions.limits.cpu = SOLUTION_TIME.max(2 * conditions.limits.cpu);
        let run = ProgramRun {
            conditions: &conditions,
            input,
            arguments: &arguments.program,
            scratch: problem.files.scratch(),
        };
        let (outcome, output) = run.once(self.executor(solution).await?).await?;
        self.tools_cost += outcome.cost();
        Ok(match ending::failure(&outcome, conditions.limits)? {
            Some((_, how)) => Err(format!("the solution {} failed on it: {how}", solution.name)),
            None => Ok(output),
        })
    }

    /// The first of these arguments with which every validator takes the input, or else why the first would not do.
    pub(super) async fn validate(
        &mut self,
        input: &LocalFile,
        choices: &[Arguments],
    ) -> Result<Result<Arguments, String>> {
        let mut first_cause = None;
        for arguments in choices {
            match self.rejection(input, arguments).await? {
                Some(cause) => _ = first_cause.get_or_insert(cause),
                None => return Ok(Ok(arguments.clone())),
            }
        }
        Ok(first_cause.map_or(Ok(Arguments::default()), Err))
    }

    async fn rejection(&mut self, input: &LocalFile, arguments: &Arguments) -> Result<Option<String>> {
        let problem = self.problem;
        let limits = self.problem.tool_limits();
        for (place, Validator { tool, status }) in problem.package.validators.iter().enumerate() {
            let own = arguments.validators.get(place).into_iter().flatten();
            let arguments = own.chain(&arguments.program).cloned().collect();
            let call = Call { arguments, files: vec![(Attachment::Input, input.open()?)], ..Call::default() };
            let outcome = self.call(tool, call).await?;
            let cause = match (&outcome.overrun, &outcome.ending) {
                (None, Ending::Status(ended)) if ended == status => continue,
                (None | Some(Overrun::Memory), _) if !outcome.stderr.trim().is_empty() => {
                    message(&outcome.stderr)
                }
                (None, Ending::Status(ended)) => message(&outcome.stdout)
                    .or(Some(format!("it exited with status {ended}, where {status} means valid"))),
                _ => None,
            };
            let cause = cause.map_or_else(|| how_it_ended(&outcome, limits), Ok)?;
            return Ok(Some(format!("{} rejects it: {cause}", tool.name)));
        }
        Ok(None)
    }
}

/// A program's run on one input, whose output is kept whole.
pub(super) struct ProgramRun<'a> {
    pub conditions: &'a Conditions,
    pub input: &'a LocalFile,
    pub arguments: &'a [String],
    pub scratch: &'a std::path::Path,
}

impl ProgramRun<'_> {
    pub async fn once(&self, program: &mut dyn Executor) -> Result<(Outcome, Arc<LocalFile>)> {
        let (printed, to_printed) = LocalFile::create(self.scratch)?;
        let (written, to_written) = self
            .conditions
            .output_file
            .as_ref()
            .map(|_| LocalFile::create(self.scratch))
            .transpose()?
            .unzip();
        let mut files = vec![(Attachment::Input, self.input.open()?), (Attachment::Output, to_printed)];
        files.extend(to_written.map(|file| (Attachment::OutputFile, file)));
        let outcome = program
            .call(self.conditions, Call { arguments: self.arguments.into(), files, ..Call::default() })
            .await?;
        // If it wrote the file, or had to, standard output may hold anything.
        let wrote_the_file = outcome.output_file.as_ref().is_some_and(|words| !words.trim().is_empty());
        let output = written.filter(|_| wrote_the_file || !self.conditions.input_on_stdin).unwrap_or(printed);
        Ok((outcome, Arc::new(output)))
    }
}

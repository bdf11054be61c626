//! A test whose input, answer and output are files of any size. The output is compared, or given to a checker.

use std::io::BufReader;
use std::sync::Arc;

use super::checker;
use super::judgement::Judgement;
use crate::grader::ending;
use crate::grader::own_problem::{LoadedCase, OwnProblem};
use crate::grader::tools::{FileRun, ToolRunner};
use crate::local_files::{LocalFile, disk_error};
use crate::model::{Error, GIVEN_BYTES, MIB, Result, Settings, Verdict};
use crate::runner::{Conditions, Executor};
use crate::sandbox::Outcome;
use crate::scoring::Matching;
use crate::tasks::blocking;

const READ_BYTES: usize = 1 << 16;

pub struct FileTest<'a> {
    pub problem: &'a OwnProblem,
    pub case: LoadedCase,
}

impl FileTest<'_> {
    /// Also gives the program's output.
    pub(super) async fn run(
        &self,
        program: &mut dyn Executor,
        conditions: &Conditions,
    ) -> Result<(Outcome, Arc<LocalFile>)> {
        let run = FileRun {
            conditions,
            input: &self.case.input,
            arguments: &self.case.arguments.program,
            scratch: self.problem.files.scratch(),
        };
        run.on(program).await
    }

    pub async fn check(&self, tools: &mut ToolRunner<'_>, output: &LocalFile) -> Result<Judgement> {
        let mut judgement = match &self.problem.package.checker {
            Some(checker) => {
                let call = checker::call(checker, &self.case, Some(output))?;
                let outcome = tools.call(self.problem, &checker.tool, call).await?;
                checker::judgement(checker, &outcome, self.problem.tool_limits())?
            }
            None => self.compare(output).await?,
        };
        let given = output.excerpt(GIVEN_BYTES)?.trim_end().to_owned();
        judgement.comparison.given = (!given.is_empty()).then_some(given);
        Ok(judgement)
    }

    /// `None` unless the output ends in a prompt, after which the program died waiting for input.
    pub(super) async fn check_without_last_prompt(
        &self,
        tools: &mut ToolRunner<'_>,
        output: &LocalFile,
        outcome: &Outcome,
        settings: &Settings,
    ) -> Result<Option<Judgement>> {
        if ending::died_reading(outcome)
            && let Some(text) = output.text(settings.output_mib() as usize * MIB)?
            && let Some(answer) = ending::without_last_prompt(&text, outcome)
        {
            let output = self.problem.file_holding(&format!("{answer}\n"))?;
            return self.check(tools, &output).await.map(Some);
        }
        Ok(None)
    }

    async fn compare(&self, output: &LocalFile) -> Result<Judgement> {
        let matching = Matching::from_flags(&self.case.arguments.checker).map_err(Error::Internal)?;
        let answer = BufReader::with_capacity(READ_BYTES, self.case.answer.open()?);
        let output = BufReader::with_capacity(READ_BYTES, output.open()?);
        let difference =
            blocking(move |_| matching.first_difference(answer, output).map_err(disk_error)).await?;
        let verdict = if difference.is_some() { Verdict::WrongAnswer } else { Verdict::Accepted };
        Ok(Judgement::new(verdict, difference))
    }
}

//! Lets a teacher try a problem that they are still writing, or a program on a stored problem. No version or run is saved.

use super::ProblemUpload;
use super::admission::{Admission, refusal};
use crate::grader::{Batched, Extent, SolvedInput};
use crate::local_files::Staging;
use crate::model::text::gist;
use crate::model::{
    Grading, NewProblem, NewProblemCase, ProblemTrial, Result, SolutionResult, SourceFile, SuiteName, Tool,
};
use crate::service::Teacher;

/// How much of each output is given back.
const SHOWN_BYTES: usize = 2000;

impl Teacher {
    /// Grades a program on all of a problem's tests, and stores no run.
    pub async fn grade_on_trial(&self, name: &SuiteName, program: SourceFile) -> Result<Grading> {
        let service = self.access.to_problem(name).await?;
        let own = self.own_suite(name).await?;
        let file = self.keep_file(program.file_name.clone(), &program.source).await?;
        let tool = Tool { name: program.file_name, files: vec![file] };
        service.queue.grader().grade_example(&tool, &own.loaded, &own.suite.settings, Extent::Full).await
    }
}

impl ProblemUpload {
    /// Makes every check that adding the problem would, and gives what the solution does on each test.
    pub async fn try_out(self, new: NewProblem, staging: Staging) -> Result<ProblemTrial> {
        let mut trial = ProblemTrial::default();
        match Box::pin(self.fill_in(&mut trial, new, staging)).await {
            Err(error) if error.is_about_the_request() => trial.refusal = Some(error),
            other => other?,
        }
        Ok(trial)
    }

    async fn fill_in(&self, trial: &mut ProblemTrial, new: NewProblem, staging: Staging) -> Result<()> {
        let mut prepared = Box::pin(self.prepare(new, staging)).await?;
        prepared.admission.compile().await?;
        trial.results = prepared.admission.solution_results().await?;
        let is_left_to_solution =
            Vec::from_iter(prepared.admission.new.cases.iter().map(|case| case.answer.is_none()));
        if let Some(SolutionResult { label, outcome: Err(cause), .. }) =
            trial.results.iter().find(|result| result.outcome.is_err())
        {
            return Err(refusal(label, cause));
        }
        Box::pin(self.admit(&mut prepared)).await?;

        // The stored answers are the solution's output without its prompts.
        let Admission { new, staging, .. } = prepared.admission;
        for ((result, case), is_left) in trial.results.iter_mut().zip(&new.cases).zip(is_left_to_solution) {
            if let (Some(answer), true) = (case.answer, is_left) {
                result.outcome = Ok(staging.get(answer)?.excerpt(SHOWN_BYTES)?);
            }
        }
        trial.notes = new.notes;
        Ok(())
    }
}

impl Admission<'_> {
    /// One for each test, in order, or none if there is no solution. They end soon after the first crash, so that an
    /// endless loop does not use up its time on every test.
    async fn solution_results(&self) -> Result<Vec<SolutionResult>> {
        if self.new.package.solution.is_none() {
            return Ok(Vec::new());
        }
        let to_solve = |case: &NewProblemCase| {
            Ok(Batched {
                input: self.staging.get(case.input)?,
                arguments: [case.arguments.clone()].into(),
                data_files: case.data_files.clone(),
                needs_answer: true,
                expected: None,
            })
        };
        let batch = self
            .new
            .cases
            .iter()
            .filter(|case| case.kind.is_output())
            .map(to_solve)
            .collect::<Result<Vec<_>>>()?;
        let settings = self.generous_settings(self.plan.settings.time_limit_ms);
        let mut solved =
            self.grader.solve_batch(&self.problem(&[]), &settings, &batch, true).await?.into_iter();
        let mut results = Vec::new();
        for case in &self.new.cases {
            let outcome = match (case.kind.is_output(), case.answer) {
                (false, Some(answer)) => Ok(self.staging.get(answer)?.excerpt(SHOWN_BYTES)?),
                _ => match solved.next() {
                    Some(SolvedInput::Solved(case, _)) => Ok(case.answer.excerpt(SHOWN_BYTES)?),
                    Some(SolvedInput::Invalid(cause) | SolvedInput::Unsolved(cause)) => Err(gist(&cause)),
                    Some(SolvedInput::Valid) | None => break,
                },
            };
            results.push(SolutionResult { label: case.label.clone(), outcome });
        }
        Ok(results)
    }
}

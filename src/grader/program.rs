//! Grades a program: compiles it once, and spreads its cases over the idle cores.

use std::sync::Arc;

use futures_util::future::try_join_all;

use super::case_queue::{CaseQueue, CasesRun};
use super::progress::{Listener, Step};
use super::skipping::Extent;
use super::slips::{Evidence, Witnesses};
use super::{Core, Grader, Job, JobWork, LoadedSuite, feedback};
use crate::model::encoding::decode;
use crate::model::{Counterexample, Error, Grading, Result, Settings, SourceFile, Tool, Verdict};
use crate::runner::Program;
use crate::scoring::{self, Comparison};
use crate::tasks::contain_panic;

impl Grader {
    pub(super) async fn grade_program(
        &self,
        files: &[SourceFile],
        suite: &Arc<LoadedSuite>,
        settings: &Settings,
        hunt: bool,
        listener: Listener<'_>,
    ) -> Result<Grading> {
        // Any fault in reading the inputs shows again when they are needed.
        let (compiled, _) = tokio::join!(self.runner.compile(files, settings.io), suite.first_inputs());
        let compiled = compiled?;
        let (isolation, mut evidence) = (Some(compiled.isolation), Evidence::new(files, &compiled));
        let program = match &compiled.program {
            Ok(program) => &**program,
            Err(words) => {
                let hint = feedback::slip(evidence).await;
                return Ok(Grading { isolation, hint, ..refused(suite, settings, words.clone()) });
            }
        };
        listener(Step::Compiled(&suite.groups));
        let (grading, witnesses) = self.run_cases(program, suite, settings, Extent::Full, listener).await?;
        let mut grading = Grading { isolation, ..grading };
        let source: String = files.iter().map(|file| decode(&file.source)).collect();
        let model = feedback::add_hint(&mut grading, suite, Some(&source)).await;
        if grading.hint.is_none() && !grading.verdict.passed() {
            evidence.add_cases(witnesses, &grading.outcomes);
            grading.hint = feedback::slip(evidence).await;
            // Such a slip shows on any input, so a failing one would only mislead.
            if grading.hint.is_some() {
                return Ok(grading);
            }
        }
        feedback::add_counterexample(self, &mut grading, program, suite, settings, model, hunt).await;
        Ok(grading)
    }

    /// Looks for an input that fails a program which has passed. It runs no case, so it gives no score.
    pub async fn hunt(&self, job: Job, _own_core: &Core) -> Result<Option<Counterexample>> {
        let JobWork::Program(files) = &job.work else { return Ok(None) };
        contain_panic(async {
            let suite = self.suites.suite(job.suite).await?;
            let no_longer_builds =
                |words| Error::Internal(format!("the program no longer compiles: {words}"));
            let program =
                self.runner.compile(files, job.settings.io).await?.program.map_err(no_longer_builds)?;
            feedback::hunt(self, &*program, &suite, &job.settings).await
        })
        .await
    }

    /// Grades one of a package's own programs, with no feedback. It waits for a core.
    pub async fn grade_example(
        &self,
        tool: &Tool,
        suite: &Arc<LoadedSuite>,
        settings: &Settings,
        extent: Extent,
    ) -> Result<Grading> {
        let problem =
            suite.own().ok_or_else(|| Error::Internal("a built-in problem has no examples".into()))?;
        let _core = self.core_for_a_batch().await?;
        match self.compile_tool(problem, tool).await? {
            Ok(program) => Ok(self.run_cases(&*program, suite, settings, extent, &|_| {}).await?.0),
            Err(words) => Ok(refused(suite, settings, words)),
        }
    }

    /// Its message says so if the program does not read and write as the statement says.
    async fn run_cases(
        &self,
        program: &dyn Program,
        suite: &Arc<LoadedSuite>,
        settings: &Settings,
        extent: Extent,
        listener: Listener<'_>,
    ) -> Result<(Grading, Witnesses)> {
        let cases = CaseQueue::new(self, suite, settings, extent, listener);
        let on_own_core = async {
            let mut worker = cases.worker(program).await?;
            while cases.run_next(&mut worker).await? {}
            Ok(())
        };
        // A spare core is taken for one case at a time, so that other students never wait for it.
        let on_spare_core = |_| cases.help(program, || self.cores.try_acquire().ok());
        // Between quick cases a core waits on the judge, so one more sandbox than cores fills those gaps.
        let in_the_gaps = cases.help(program, || cases.many_quick_ones_are_left().then_some(()));
        tokio::try_join!(on_own_core, try_join_all((1..self.core_count).map(on_spare_core)), in_the_gaps)?;
        let CasesRun { outcomes, io_note: message, witnesses } = cases.finish();
        Ok((Grading { message, ..scoring::grading(suite.scheme(settings), outcomes) }, witnesses))
    }
}

fn refused(suite: &LoadedSuite, settings: &Settings, compilers_words: String) -> Grading {
    let refused = |index| Comparison::unanswered(Verdict::CompileError, None).on_case(index);
    let outcomes = (0..suite.cases.len()).map(refused).collect();
    Grading { message: Some(compilers_words), ..scoring::grading(suite.scheme(settings), outcomes) }
}

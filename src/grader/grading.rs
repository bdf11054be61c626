//! Grades a job. A program is compiled once, and its cases are spread over the idle cores.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::try_join_all;

use super::Grader;
use super::assembly::{self, Built, ProgramRole};
use super::case_queue::{CasePlan, CaseQueue, CasesRun};
use super::common_errors::ErrorEvidence;
use super::cores::Core;
use super::job::{Job, JobWork};
use super::known_results::KnownResults;
use super::progress::{GradingStep, Listener};
use super::reuse::{FeedbackGrounds, Reusable, ReuseRecord};
use super::search::{Aim, Search};
use super::skipping::Extent;
use super::suite::LoadedSuite;
use super::{feedback, varying};
use crate::model::encoding::decode;
use crate::model::{
    Counterexample, Error, Grading, Hint, Result, Settings, SheetAnswer, SourceFile, Tool, Verdict,
};
use crate::runner::{CompileError, Program};
use crate::scoring::{self, Comparison};
use crate::tasks::{blocking, contain_panic};

/// What came of a job.
pub struct Graded {
    pub grading: Grading,
    /// Present if there is a counterexample to look for, which the grading does not wait for.
    pub search: Option<Search>,
}

impl From<Grading> for Graded {
    fn from(grading: Grading) -> Self {
        Self { grading, search: None }
    }
}

impl Grader {
    /// Any failure, even a panic, is a judge error and never a mark.
    pub(super) async fn grade(&self, job: Job, core: &mut Core, listener: Listener<'_>) -> Graded {
        let graded = async {
            let suite = self.suites.suite(job.suite).await?;
            match job.work {
                JobWork::Program(ref files) => self.grade_program(files, suite, &job, core, listener).await,
                JobWork::Sheet(answers) => grade_sheet(answers, suite, job.settings).await.map(Graded::from),
            }
        };
        contain_panic(graded).await.unwrap_or_else(|cause| Grading::judge_error(cause).into())
    }

    /// Builds a student's program for a suite.
    pub(super) async fn build(
        &self,
        files: &[SourceFile],
        suite: &LoadedSuite,
        settings: &Settings,
    ) -> Result<Built> {
        assembly::build(&*self.runner, suite.own(), files, settings, ProgramRole::Student).boxed().await
    }

    async fn grade_program(
        &self,
        files: &[SourceFile],
        suite: Arc<LoadedSuite>,
        job: &Job,
        core: &mut Core,
        listener: Listener<'_>,
    ) -> Result<Graded> {
        let settings = job.settings.clone();
        // Any fault in reading the inputs shows again when they are needed.
        let (built, _) = tokio::join!(self.build(files, &suite, &settings), suite.first_inputs());
        let Built { files, compiled, .. } = built?;
        let files = &files[..];
        let isolation = Some(compiled.isolation);
        let mut evidence = ErrorEvidence::new(files, &compiled, &self.runner.languages(), &suite);
        let program = match compiled.program {
            Ok(program) => program,
            Err(error) => {
                let hint = feedback::common_error(evidence).await;
                return Ok(Grading { isolation, hint, ..refused(&suite, &settings, error) }.into());
            }
        };
        listener(GradingStep::Compiled(&suite.groups));
        let source: String = files.iter().map(|file| decode(&file.source)).collect();
        let is_exercise = suite.is_exercise();
        let may_vary =
            is_exercise && evidence.language().is_some_and(|language| varying::may_vary(language, &source));
        let plan = CasePlan { suite: &suite, settings: &settings, extent: Extent::Full, may_vary, listener };
        let basis = self.basis(files, &suite, &settings, isolation).await?;
        let mut earlier =
            job.earlier.clone().zip(basis).and_then(|(earlier, basis)| Reusable::new(*earlier, basis));
        let mut known =
            earlier.as_ref().map(|earlier| earlier.results(&suite, &settings)).unwrap_or_default();
        let is_shown = |index: usize| settings.shows(&suite.cases[index].group);
        let runs_a_hidden_case = known.lacks_a_hidden_case(&suite, &settings);
        // The loop goes round a second time only in a regrade, to repeat the reused failures that new feedback needs.
        let (mut grading, model, symptom_log) = loop {
            let CasesRun { outcomes, details, symptom_log, varies, .. } =
                self.run_cases(&*program, plan, known, core).await?;
            let message = details.io_note.clone();
            let mut grading =
                Grading { isolation, message, ..scoring::grading(suite.scheme(&settings), outcomes) };
            if varies {
                return Ok(Grading { hint: Some(varying::hint()), ..grading }.into());
            }
            let model = feedback::add_hint(&mut grading, &suite, Some(&source)).await;
            let Some(basis) = basis else { break (grading, model, symptom_log) };
            let record =
                ReuseRecord { basis, details, grounds: FeedbackGrounds::of(&grading, &suite, &settings) };
            grading.reuse_record = record.to_store(&grading.outcomes);
            let Some(earlier) = earlier.take() else { break (grading, model, symptom_log) };
            if let Some((hint, found)) = earlier.feedback(&record) {
                let search =
                    found.map(|found| Search { program, suite, settings, aim: Aim::Keep(found), evidence });
                return Ok(Graded { grading: Grading { hint, ..grading }, search });
            }
            // The feedback has to be worked out again, and the history does not keep enough of a failure for that.
            let mut to_repeat = symptom_log.lacking(&grading.outcomes, &record.grounds.first_failures);
            to_repeat
                .retain(|&index| earlier.has_the_case(index) && !(is_shown(index) && runs_a_hidden_case));
            if to_repeat.is_empty() {
                break (grading, model, symptom_log);
            }
            known = KnownResults::after_a_pass(&grading.outcomes, record.details, symptom_log, &to_repeat);
        };
        evidence.add_cases(symptom_log, &grading.outcomes, is_exercise);
        if grading.hint.is_none() && !grading.verdict.passed() {
            grading.hint = feedback::common_error(evidence.clone()).await;
            // Such an error shows on any input, so a failing one would only mislead.
            if grading.hint.as_ref().is_some_and(|hint| hint.id != Hint::NO_RETURN) {
                return Ok(grading.into());
            }
            if grading.hint.is_none() {
                grading.hint = feedback::unless_it_fails(evidence.clone().explanation()).await.flatten();
            }
        }
        let aim = match grading.verdict.passed() {
            true if job.hunt => Some(Aim::Hunt),
            true => (is_exercise && evidence.may_use_unset_memory()).then_some(Aim::CheckMemory),
            false => Aim::after_failure(&suite, &settings, &grading.outcomes, model, &evidence),
        };
        Ok(Graded { grading, search: aim.map(|aim| Search { program, suite, settings, aim, evidence }) })
    }

    /// Looks for an input that fails a program which has passed. It runs no case, so it gives no score.
    pub(super) async fn hunt(&self, job: Job, core: &mut Core) -> Result<Option<Counterexample>> {
        let JobWork::Program(files) = &job.work else { return Ok(None) };
        contain_panic(async {
            let suite = self.suites.suite(job.suite).await?;
            let no_longer_builds = |error: CompileError| {
                Error::Internal(format!("the program no longer compiles: {}", error.message))
            };
            let Built { files, compiled, .. } = self.build(files, &suite, &job.settings).await?;
            let evidence = ErrorEvidence::new(&files, &compiled, &self.runner.languages(), &suite);
            let program = compiled.program.map_err(no_longer_builds)?;
            let search = Search { program, suite, settings: job.settings, aim: Aim::Hunt, evidence };
            Ok(self.search(&search, core).await?.found)
        })
        .await
    }

    /// Grades one of a package's example submissions, with no feedback. It waits for a core.
    pub async fn grade_example(
        &self,
        tool: &Tool,
        suite: &Arc<LoadedSuite>,
        settings: &Settings,
        extent: Extent,
    ) -> Result<Grading> {
        let problem =
            suite.own().ok_or_else(|| Error::Internal("a built-in problem has no examples".into()))?;
        let mut core = self.core_for_a_batch().await;
        match self.tools.compile(problem, tool, settings.python).await? {
            Ok(program) => {
                let plan = CasePlan { suite, settings, extent, may_vary: false, listener: &|_| {} };
                let outcomes =
                    self.run_cases(&*program, plan, KnownResults::default(), &mut core).await?.outcomes;
                Ok(scoring::grading(suite.scheme(settings), outcomes))
            }
            Err(error) => Ok(refused(suite, settings, error)),
        }
    }

    async fn run_cases(
        &self,
        program: &dyn Program,
        plan: CasePlan<'_>,
        known: KnownResults,
        core: &mut Core,
    ) -> Result<CasesRun> {
        let first = self.run_a_pass(program, CaseQueue::new(plan, known), core).boxed().await?;
        if !first.needs_confirming {
            return Ok(first);
        }
        let known = KnownResults::after_a_pass(&first.outcomes, first.details, first.symptom_log, &[]);
        let second = self.run_a_pass(program, CaseQueue::new(plan, known), core).boxed().await?;
        Ok(CasesRun { varies: first.varies || second.varies, ..second })
    }

    async fn run_a_pass(
        &self,
        program: &dyn Program,
        cases: CaseQueue<'_>,
        core: &mut Core,
    ) -> Result<CasesRun> {
        let mut spare_cores = Vec::from_iter((1..self.core_count()).map(|_| core.another()));
        let on_spare_cores = spare_cores.iter_mut().map(|core| cases.work(self.on_core(program, core), true));
        // Between quick cases a core waits on the judge, so a second sandbox on each fills those gaps.
        let mut gaps = Vec::from_iter((0..self.core_count()).map(|_| core.another()));
        let in_the_gaps = gaps
            .iter_mut()
            .zip(0..)
            .map(|(gap, number)| cases.fill_the_gaps(self.on_core(program, gap), number));
        tokio::try_join!(
            cases.work(self.on_core(program, core), false),
            try_join_all(on_spare_cores),
            try_join_all(in_the_gaps),
        )?;
        cases.complete_the_readings(self.on_core(program, core)).boxed().await?;
        Ok(cases.finish())
    }
}

async fn grade_sheet(
    answers: Vec<SheetAnswer>,
    suite: Arc<LoadedSuite>,
    settings: Settings,
) -> Result<Grading> {
    let marked = suite.clone();
    let mark =
        move || scoring::grading(marked.scheme(&settings), scoring::mark_sheet(answers, &marked.cases));
    let mut grading = blocking(move |_| Ok(mark())).await?;
    feedback::add_hint(&mut grading, &suite, None).await;
    Ok(grading)
}

fn refused(suite: &LoadedSuite, settings: &Settings, error: CompileError) -> Grading {
    let refused = |index| Comparison::unanswered(Verdict::CompileError, None).on_case(index);
    let outcomes = (0..suite.cases.len()).map(refused).collect();
    Grading {
        // An assignment with no tests has no case to take the verdict from.
        verdict: Verdict::CompileError,
        message: Some(error.message),
        compile_timed_out: error.timed_out,
        ..scoring::grading(suite.scheme(settings), outcomes)
    }
}

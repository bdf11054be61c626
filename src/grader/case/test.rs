//! The kinds of test, and what differs between them: how the program gets its input, and how its result is checked.

use std::borrow::Cow;
use std::sync::Arc;

use futures_util::FutureExt;

use super::call::CallTest;
use super::file::FileTest;
use super::interactive::{Interaction, InteractiveTest};
use super::judgement::Judgement;
use super::unit_report::UnitTest;
use super::word::WordTest;
use crate::grader::ending::{self, TimeOut};
use crate::grader::on_core::ProgramOnCore;
use crate::grader::own_problem::{LoadedCase, OwnProblem};
use crate::grader::tools::{ToolRunner, can_be_typed};
use crate::local_files::LocalFile;
use crate::model::{Error, Result, Settings, TestKind, TriedKind, Verdict};
use crate::problems::Problem;
use crate::runner::Conditions;
use crate::sandbox::{Outcome, Resources};

/// One test that is ready to run.
pub enum Test<'a> {
    Word(WordTest<'a>),
    File(FileTest<'a>),
    Interactive(InteractiveTest<'a>),
    Call(CallTest<'a>),
    Unit(UnitTest<'a>),
}

/// One finished run of a program. Running and checking are separate steps, so a run may be checked any number of times.
pub(super) struct Execution<'t> {
    pub outcome: Outcome,
    response: Response<'t>,
}

/// Where a run's result is, together with the test that can check it.
enum Response<'t> {
    /// The outcome itself holds the output.
    Word(&'t WordTest<'t>),
    File(&'t FileTest<'t>, Arc<LocalFile>),
    Interaction(Box<Interaction>),
    /// It was judged as it ended. The flag says that its failure may not have been the program's fault.
    Judged(Box<Judgement>, bool),
}

impl<'a> Test<'a> {
    pub fn built_in(problem: &'static dyn Problem, input: Cow<'a, [u8]>, answer: &'a str) -> Self {
        Self::Word(WordTest { problem, input, answer })
    }

    pub fn own(problem: &'a OwnProblem, case: LoadedCase) -> Self {
        match &problem.package.checker {
            _ if case.kind == TestKind::Call => Self::Call(CallTest { problem, case }),
            _ if case.kind.is_unit() => Self::Unit(UnitTest { problem, case }),
            Some(interactor) if problem.package.is_interactive() => {
                Self::Interactive(InteractiveTest { problem, interactor, case })
            }
            _ => Self::File(FileTest { problem, case }),
        }
    }

    pub(super) fn conditions(&self, settings: &Settings) -> Conditions {
        match self {
            Self::Word(test) => test.conditions(settings),
            Self::File(FileTest { problem, .. }) | Self::Interactive(InteractiveTest { problem, .. }) => {
                problem.conditions(settings)
            }
            Self::Call(test) => test.problem.call_conditions(settings),
            Self::Unit(test) => test.conditions(settings),
        }
    }

    pub fn kind(&self) -> TriedKind {
        match self {
            Self::Word(_) | Self::File(_) | Self::Interactive(_) => TriedKind::Output,
            Self::Call(_) => TriedKind::Call,
            Self::Unit(_) => TriedKind::Unit,
        }
    }

    /// The test, if it is one of those that share a JVM.
    pub fn as_junit(&self) -> Option<&UnitTest<'a>> {
        match self {
            Self::Unit(test) if test.case.kind.junit_folder().is_some() => Some(test),
            _ => None,
        }
    }

    /// Whether [`super::run_together`] may run the two at once.
    pub fn goes_with(&self, other: &Self) -> bool {
        let folder_of =
            |test: &'_ Self| test.as_junit().map(|test| test.case.kind.junit_folder().map(String::from));
        folder_of(self).is_some() && folder_of(self) == folder_of(other)
    }

    /// Whether it only starts the program, with no arguments, and checks its output afterwards.
    pub(super) fn is_a_plain_run(&self) -> bool {
        match self {
            Self::Word(_) => true,
            Self::File(test) => test.case.arguments.program.is_empty(),
            Self::Interactive(_) | Self::Call(_) | Self::Unit(_) => false,
        }
    }

    /// The test, if its program may be run with typed input.
    pub(super) fn for_typing(&self, conditions: &Conditions) -> Result<Option<&FileTest<'a>>> {
        match self {
            Self::File(test) if can_be_typed(&test.case.input, conditions)? => Ok(Some(test)),
            _ => Ok(None),
        }
    }

    /// The names of the data files that the program is given. `None` for a built-in problem.
    pub(super) fn data_file_names(&self) -> Option<Vec<String>> {
        match self {
            Self::Word(_) => None,
            Self::File(FileTest { case, .. })
            | Self::Interactive(InteractiveTest { case, .. })
            | Self::Call(CallTest { case, .. })
            | Self::Unit(UnitTest { case, .. }) => {
                Some(case.data_files.iter().map(|(name, _)| name.clone()).collect())
            }
        }
    }

    /// The larger futures are boxed, here and below, so that tests in memory do not pay for their size.
    pub(super) async fn run_once(
        &self,
        program: &mut ProgramOnCore<'_>,
        conditions: &Conditions,
        is_retry: bool,
    ) -> Result<Execution<'_>> {
        let (executor, tools) = program.sandboxes().await?;
        let (outcome, response) = match self {
            Self::Word(test) => (executor.run(conditions, &test.input).await?, Response::Word(test)),
            Self::File(test) => {
                let (outcome, output) = test.run(executor, conditions).boxed().await?;
                (outcome, Response::File(test, output))
            }
            Self::Interactive(test) => {
                let (outcome, interaction) = test.run(executor, tools, conditions, is_retry).boxed().await?;
                (outcome, Response::Interaction(Box::new(interaction)))
            }
            Self::Call(test) => {
                let (outcome, judgement) = test.run(executor, conditions).boxed().await?;
                (outcome, Response::Judged(judgement.into(), false))
            }
            Self::Unit(test) => {
                let TestKind::Unit { file, id } = &test.case.kind else {
                    return Err(Error::Internal("the test is not in any test file".into()));
                };
                let (outcome, run) =
                    test.run_python(executor, tools, conditions, (file, Some(id)), is_retry).boxed().await?;
                (outcome, Response::Judged(run.judgement.into(), run.deserves_retry))
            }
        };
        Ok(Execution { outcome, response })
    }
}

impl Execution<'_> {
    /// Fails if a program of the judge's ran beside the student's, and broke.
    pub fn ensure_judge_worked(&self) -> Result<()> {
        match &self.response {
            Response::Word(_) | Response::File(..) | Response::Judged(..) => Ok(()),
            Response::Interaction(interaction) => interaction.judgement.clone().map(drop),
        }
    }

    pub fn deserves_retry(&self, time_out: TimeOut) -> bool {
        match &self.response {
            Response::Word(_) | Response::File(..) => ending::may_not_be_its_fault(&self.outcome, time_out),
            Response::Judged(_, was_unlucky) => {
                *was_unlucky || ending::may_not_be_its_fault(&self.outcome, time_out)
            }
            Response::Interaction(interaction) => interaction.deserves_retry(&self.outcome, time_out),
        }
    }

    /// The verdict and its cause, if the program crashed or broke a limit.
    pub fn failure(&self, limits: Resources) -> Result<Option<(Verdict, String)>> {
        match &self.response {
            Response::Word(_) | Response::File(..) | Response::Judged(..) => {
                ending::failure(&self.outcome, limits)
            }
            Response::Interaction(interaction) => interaction.failure(&self.outcome, limits),
        }
    }

    /// Whether checking needs no file and no program.
    pub fn is_cheap_to_check(&self) -> bool {
        !matches!(self.response, Response::File(..))
    }

    pub async fn check(&self, tools: &mut ToolRunner<'_>, settings: &Settings) -> Result<Judgement> {
        match &self.response {
            Response::Word(test) => Ok(test.check(&self.outcome, &self.outcome.stdout, settings)),
            Response::File(test, output) => test.check_run(tools, output, &self.outcome).boxed().await,
            Response::Interaction(interaction) => interaction.judgement.clone(),
            Response::Judged(judgement, _) => Ok((**judgement).clone()),
        }
    }

    /// Checks what a program had written when it failed. Gives the judgement only if that was right.
    pub async fn check_unfinished(
        &self,
        tools: &mut ToolRunner<'_>,
        settings: &Settings,
    ) -> Result<Option<Judgement>> {
        let whole = self.check(tools, settings).await?;
        if whole.passed() {
            return Ok(Some(whole));
        }
        self.check_without_farewell(tools, settings).await
    }

    /// The program may have printed "Press Enter to close" after its answer. Gives the judgement if that was right.
    pub async fn check_without_farewell(
        &self,
        tools: &mut ToolRunner<'_>,
        settings: &Settings,
    ) -> Result<Option<Judgement>> {
        let outcome = &self.outcome;
        let without_prompt = match &self.response {
            Response::Word(test) => ending::without_last_prompt(&outcome.stdout, outcome)
                .map(|stdout| test.check(outcome, stdout, settings)),
            Response::File(test, output) => {
                test.check_without_farewell(tools, output, outcome).boxed().await?
            }
            Response::Interaction(_) | Response::Judged(..) => None,
        };
        Ok(without_prompt.filter(Judgement::passed))
    }
}

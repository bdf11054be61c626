//! All that a grader can be asked to do for a student's work, as values that can travel to another machine.

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};

use super::Grader;
use super::cores::Core;
use super::feedback::unless_it_fails;
use super::grading::Graded;
use super::job::{ConsoleJob, Job, JobWork, TryJob};
use super::progress::Listener;
use super::search::{Search, SearchKind, Searched};
use super::suite::LoadedSuite;
use crate::model::{ConsoleEnding, Digest, Grading, Result, Tried, Verdict};
use crate::runner::languages::Languages;

/// A job, and what is wanted of it.
#[derive(Clone, Serialize, Deserialize)]
pub enum GraderTask {
    Grade(Job),
    /// Only the search that follows a grading. What that starts from is not stored, so the cases are run again.
    SearchAgain(Job),
    /// Only a hunt, in a program that has passed.
    Hunt(Job),
    Try(TryJob),
    Console(ConsoleJob),
}

/// What came of a [`GraderTask`].
#[derive(Serialize, Deserialize)]
pub enum TaskResult {
    /// With the search that is to follow, which the grading does not wait for.
    Graded(Grading, Option<SearchKind>),
    Searched(Searched),
    Tried(Tried),
    ConsoleEnded(ConsoleEnding),
}

impl GraderTask {
    pub fn suite(&self) -> Digest {
        match self {
            Self::Grade(job) | Self::SearchAgain(job) | Self::Hunt(job) => job.suite,
            Self::Try(job) => job.suite,
            Self::Console(job) => job.suite,
        }
    }

    /// Somebody is waiting at their screen for it, and nothing is lost if it is refused.
    pub fn is_practice(&self) -> bool {
        matches!(self, Self::Try(_) | Self::Console(_))
    }

    /// A console whose program has started is never sent again, since the person has already seen its output.
    pub fn cannot_be_repeated(&self) -> bool {
        matches!(self, Self::Console(job) if job.keys.has_started())
    }

    /// The toolchains that it takes, by name: the program's, and those of the problem's tools that it may run.
    pub fn toolchains(&self, suite: &LoadedSuite, languages: &Languages) -> Vec<String> {
        let (files, settings, has_custom_input) = match self {
            Self::Grade(job) | Self::SearchAgain(job) | Self::Hunt(job) => match &job.work {
                JobWork::Program(files) => (files, &job.settings, false),
                JobWork::Sheet(_) => return Vec::new(),
            },
            Self::Try(job) => (&job.files, &job.settings, job.plan.input.is_some()),
            Self::Console(job) => (&job.files, &job.settings, false),
        };
        let mut tools = Vec::new();
        if let Some(problem) = suite.own().filter(|_| !matches!(self, Self::Console(_))) {
            let package = &problem.package;
            tools.extend(package.checker.iter().map(|checker| &checker.tool));
            if has_custom_input || package.generator.is_some() {
                tools.extend(package.validators.iter().map(|validator| &validator.tool));
                tools.extend(package.solution.iter().chain(&package.generator));
            }
        }
        let of_tools = tools.iter().filter_map(|tool| languages.of_file(&tool.files.first()?.name));
        let of_program = files.first().and_then(|entry| languages.of_file(&entry.file_name));
        let all = of_program
            .map(|language| languages.toolchain_for(language, settings.python))
            .into_iter()
            .chain(of_tools);
        let mut names = Vec::from_iter(all.map(|language| language.name.clone()));
        names.sort();
        names.dedup();
        names
    }
}

impl TaskResult {
    /// Its cause, if this is a grading that ended in one.
    pub fn judge_error(&self) -> Option<&str> {
        match self {
            Self::Graded(Grading { verdict: Verdict::JudgeError, message, .. }, _) => {
                Some(message.as_deref().unwrap_or("the judge failed"))
            }
            _ => None,
        }
    }

    /// It is a grading in which the compiler or some case ran out of time.
    pub fn has_a_time_out(&self) -> bool {
        let Self::Graded(grading, _) = self else { return false };
        grading.compile_timed_out
            || grading.outcomes.iter().any(|outcome| outcome.verdict == Verdict::TimeLimit)
    }
}

impl Grader {
    /// After a grading, it also gives any search that is to follow, for [`Self::finish_search`].
    pub async fn perform(
        &self,
        task: GraderTask,
        core: &mut Core,
        listener: Listener<'_>,
    ) -> Result<(TaskResult, Option<Search>)> {
        let is_for_a_score = matches!(task, GraderTask::Grade(_));
        if matches!(task, GraderTask::SearchAgain(_)) {
            core.never_sink();
            core.take_turn().await;
        }
        // Each is boxed, since in a debug build every caller's stack would hold copies of it.
        let done = match task {
            GraderTask::Grade(job) | GraderTask::SearchAgain(job) => {
                match self.grade(job, core, listener).boxed().await {
                    Graded { grading, search }
                        if is_for_a_score || grading.verdict == Verdict::JudgeError =>
                    {
                        return Ok((TaskResult::Graded(grading, search.as_ref().map(Search::kind)), search));
                    }
                    Graded { search: Some(search), .. } => {
                        TaskResult::Searched(self.finish_search(&search, core).await)
                    }
                    Graded { search: None, .. } => TaskResult::Searched(Searched::default()),
                }
            }
            GraderTask::Hunt(job) => TaskResult::Searched(Searched {
                found: self.hunt(job, core).boxed().await?,
                hint: None,
                has_hunted: true,
            }),
            GraderTask::Try(job) => TaskResult::Tried(self.run_try(job, core, listener).boxed().await?),
            GraderTask::Console(job) => {
                TaskResult::ConsoleEnded(self.run_console(job, core, listener).boxed().await?)
            }
        };
        Ok((done, None))
    }

    /// Nothing here changes a score, even by failing.
    pub async fn finish_search(&self, search: &Search, core: &mut Core) -> Searched {
        unless_it_fails(self.search(search, core).boxed()).await.unwrap_or_default()
    }
}

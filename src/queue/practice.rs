//! Tries and consoles. They wait for a core, but not in the queue, and nothing of them is stored.

use super::Queue;
use super::jobs::cause_of;
use super::placement::Requester;
use crate::grader::{
    ConsoleJob, ConsoleKeys, GraderTask, GradingStep, Lane, Listener, TaskResult, TryJob, TryPlan,
};
use crate::model::{
    ConsoleEnding, ConsoleEvent, Digest, Limit, Limits, Part, Result, Settings, Sources, StudentId, Tried,
};

impl Queue {
    /// Staff's tries have no `student`.
    pub async fn run_try(
        &self,
        program: Sources,
        part: &Part,
        plan: TryPlan,
        student: Option<&StudentId>,
    ) -> Result<Tried> {
        let (suite, settings) = self.suite_and_settings(part).await?;
        let task = GraderTask::Try(TryJob { files: program.into_files(), suite, settings, plan });
        match self.practise(task, student, &|_| {}).await {
            Ok(TaskResult::Tried(tried)) => Ok(tried),
            other => Err(cause_of(other)),
        }
    }

    /// Dropping the future stops the program.
    pub async fn run_console(
        &self,
        program: Sources,
        part: &Part,
        keys: &ConsoleKeys,
        limits: Limits,
        student: Option<&StudentId>,
        hear: impl Fn(ConsoleEvent) + Sync,
    ) -> Result<ConsoleEnding> {
        let (suite, settings) = self.suite_and_settings(part).await?;
        let job = ConsoleJob {
            files: program.into_files(),
            suite,
            settings,
            output_bytes: limits.get(Limit::ConsoleBytes),
            shared_memory_bytes: limits.get(Limit::ConsoleMemoryBytes),
            keys: keys.clone(),
        };
        let listener = |step: GradingStep| {
            if let GradingStep::Console(event) = step {
                keys.note_start();
                hear(event);
            }
        };
        match self.practise(GraderTask::Console(job), student, &listener).await {
            Ok(TaskResult::ConsoleEnded(ending)) => Ok(ending),
            other => Err(cause_of(other)),
        }
    }

    async fn suite_and_settings(&self, part: &Part) -> Result<(Digest, Settings)> {
        let settings = self.store.read().await?.suite(&part.suite, Some(part.version)).await?.settings;
        Ok((self.suites.digest(&part.suite, part.version).await?, settings))
    }

    async fn practise(
        &self,
        task: GraderTask,
        student: Option<&StudentId>,
        listener: Listener<'_>,
    ) -> Result<TaskResult> {
        let requester = Requester { listener, ..Requester::unwatched(Lane::Student, None) };
        let performed = match student {
            Some(student) => self.perform_for(student, task, None, requester).await,
            None => self.perform(task, None, requester).await,
        };
        performed.done
    }
}

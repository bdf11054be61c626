//! Makes a [`Job`] of a stored submission, and has it graded.

use super::{Queue, persist};
use crate::grader::{Core, Grader, Job, JobWork, Listener, OwnInput, TryJob};
use crate::model::text::count;
use crate::model::*;
use crate::scoring::carry_over;

impl Queue {
    /// Also gives a note, if a sheet does not answer all of this version.
    async fn job(
        &self,
        submission: SubmissionId,
        suite: &SuiteName,
        version: i64,
        hunt: bool,
    ) -> Result<(Job, Option<String>)> {
        let (work, settings) = {
            let mut db = self.store.read().await?;
            (db.work(submission).await?, db.suite(suite, Some(version)).await?.settings)
        };
        let (work, note) = match work {
            StoredWork::Program(program) => (JobWork::Program(program.into_files()), None),
            StoredWork::Sheet(written_for, answers) if written_for == version => {
                (JobWork::Sheet(answers), None)
            }
            StoredWork::Sheet(written_for, answers) => {
                let (old, new) =
                    (self.suites.load(suite, written_for).await?, self.suites.load(suite, version).await?);
                let answers = carry_over(answers, &old.named_inputs().await?, &new.named_inputs().await?);
                let unanswered = new.cases.len() - answers.len();
                let note = (unanswered > 0).then(|| {
                    let cases = count(unanswered, "case");
                    format!("the sheet was written for version {written_for}, so it is not scored on {cases} changed or added since")
                });
                (JobWork::Sheet(answers), note)
            }
        };
        let suite = persist(|| self.suites.digest(suite, version)).await?;
        Ok((Job { work, suite, settings, hunt }, note))
    }

    pub(super) async fn grade(
        &self,
        submission: SubmissionId,
        suite: &SuiteName,
        version: i64,
        hunt: bool,
        core: &Core,
        listener: Listener<'_>,
    ) -> Result<Grading> {
        let (job, note) = self.job(submission, suite, version, hunt).await?;
        let mut grading = self.grader.grade(job, core, listener).await;
        grading.message = grading.message.or(note);
        Ok(grading)
    }

    /// For a dry run. It waits for a core, but not in the queue.
    pub async fn grade_without_storing(
        &self,
        submission: SubmissionId,
        suite: &SuiteName,
        version: i64,
    ) -> Grading {
        let graded = async {
            self.grade(submission, suite, version, false, &self.grader.free_core().await?, &|_| {}).await
        };
        graded.await.unwrap_or_else(Grading::judge_error)
    }

    /// It waits for a core, but not in the queue.
    pub async fn run_try(&self, program: Sources, part: &Part, input: Option<OwnInput>) -> Result<Tried> {
        let settings = self.store.read().await?.suite(&part.suite, Some(part.version)).await?.settings;
        let suite = self.suites.digest(&part.suite, part.version).await?;
        let job = TryJob { files: program.into_files(), suite, settings, input };
        self.grader.run_try(job, &self.grader.free_core().await?).await
    }

    /// For a teacher's work on a problem, which waits for cores but not in the queue.
    pub fn grader(&self) -> &Grader {
        &self.grader
    }

    /// How many jobs can run at once.
    pub fn width(&self) -> usize {
        self.grader.core_count()
    }

    /// Looks for a counterexample to a program that has passed, unless that has been done.
    pub async fn hunt(&self, run: Run) -> Result<()> {
        let (Some(work), Some(suite), Some(version)) = (run.work(), &run.suite, run.suite_version) else {
            return Ok(());
        };
        if run.verdict != Some(Verdict::Accepted) || self.store.read().await?.was_hunted(run.id).await? {
            return Ok(());
        }
        let core = self.grader.free_core().await?;
        let (job, _) = self.job(work.submission, suite, version, true).await?;
        let found = self.grader.hunt(job, &core).await?;
        let (id, message) = (run.id, Counterexample::after_hunt(&found, run.message));
        self.store
            .write(
                move |mut tx| async move { tx.complete_hunt(id, found.as_ref(), message.as_deref()).await },
            )
            .await
    }
}

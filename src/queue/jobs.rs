//! Makes a [`Job`] of a stored submission, and has it graded.

use super::{Queue, persist};
use crate::grader::{Core, Graded, Grader, Job, JobWork, Lane, Listener, OwnInput, TryJob};
use crate::model::text::count;
use crate::model::*;
use crate::scoring::carry_over;
use crate::store::Claim;

impl Queue {
    /// Also gives a note, if a sheet does not answer all of this version.
    pub(super) async fn job(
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

    async fn grade(
        &self,
        submission: SubmissionId,
        suite: &SuiteName,
        version: i64,
        hunt: bool,
        core: &mut Core,
        listener: Listener<'_>,
    ) -> Result<Graded> {
        let (job, note) = self.job(submission, suite, version, hunt).await?;
        let mut graded = self.grader.grade(job, core, listener).await;
        graded.grading.message = graded.grading.message.or(note);
        Ok(graded)
    }

    pub(super) async fn grade_claimed(
        &self,
        claim: &Claim,
        core: &mut Core,
        listener: Listener<'_>,
    ) -> Result<Graded> {
        self.grade(claim.submission, &claim.suite, claim.suite_version, claim.hunt, core, listener).await
    }

    /// For a dry run. It waits for a core, but not in the queue.
    pub async fn grade_without_storing(
        &self,
        submission: SubmissionId,
        suite: &SuiteName,
        version: i64,
    ) -> Grading {
        let mut core = self.grader.free_core(Lane::Bulk).await;
        let graded = self.grade(submission, suite, version, false, &mut core, &|_| {}).await;
        graded.map_or_else(Grading::judge_error, |graded| graded.grading)
    }

    /// It waits for a core, but not in the queue.
    pub async fn run_try(&self, program: Sources, part: &Part, input: Option<OwnInput>) -> Result<Tried> {
        let settings = self.store.read().await?.suite(&part.suite, Some(part.version)).await?.settings;
        let suite = self.suites.digest(&part.suite, part.version).await?;
        let job = TryJob { files: program.into_files(), suite, settings, input };
        self.grader.run_try(job, &mut self.grader.free_core(Lane::Student).await).await
    }

    /// For a teacher's work on a problem, which waits for cores but not in the queue.
    pub fn grader(&self) -> &Grader {
        &self.grader
    }

    /// How many jobs can run at once.
    pub fn width(&self) -> usize {
        self.grader.core_count()
    }
}

//! Makes a [`Job`] of a stored submission, and has it graded.

use super::{Queue, Requester};
use crate::grader::{Grader, GraderTask, Job, JobWork, Lane, SearchKind, TaskResult};
use crate::model::text::count;
use crate::model::{Error, Grading, RegradeExtent, Result, StoredWork, SubmissionId, SuiteName};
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
        extent: RegradeExtent,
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
                let old = self.suites.load(suite, written_for).await?;
                let new = self.suites.load(suite, version).await?;
                let answers = carry_over(answers, &old.named_inputs().await?, &new.named_inputs().await?);
                let unanswered = new.cases.len() - answers.len();
                let note = (unanswered > 0).then(|| {
                    let cases = count(unanswered, "test");
                    format!("the sheet was written for version {written_for}, so it is not scored on {cases} changed or added since")
                });
                (JobWork::Sheet(answers), note)
            }
        };
        let earlier = match (&work, extent) {
            (JobWork::Program(_), RegradeExtent::ChangedTests) => {
                self.earlier_grading(submission, suite, version, &settings).await?.map(Box::new)
            }
            _ => None,
        };
        let suite = self.suites.digest(suite, version).await?;
        Ok((Job { work, suite, settings, hunt, earlier }, note))
    }

    /// Making a job may store its suite's digest, so this waits for room on the disk.
    pub(super) async fn claimed_job(
        &self,
        claim: &Claim,
        extent: RegradeExtent,
    ) -> Result<(Job, Option<String>)> {
        self.retries
            .persist(|| self.job(claim.submission, &claim.suite, claim.suite_version, claim.hunt, extent))
            .await
    }

    /// For a dry run. It waits for a core, but not in the queue.
    pub async fn grade_without_storing(
        &self,
        submission: SubmissionId,
        suite: &SuiteName,
        version: i64,
        extent: RegradeExtent,
    ) -> Grading {
        let (job, note) = match self.job(submission, suite, version, false, extent).await {
            Ok(job) => job,
            Err(cause) => return Grading::judge_error(cause),
        };
        let performed = self.perform(GraderTask::Grade(job), None, Requester::unwatched(Lane::Bulk, None));
        grading_of(performed.await.done, note).0
    }

    /// For a teacher's work on a problem, which waits for cores but not in the queue.
    pub fn grader(&self) -> &Grader {
        &self.grader
    }

    /// How many jobs can run at once.
    pub fn width(&self) -> usize {
        (self.cores_here() + self.workers.cores()).max(1)
    }

    pub(super) fn cores_here(&self) -> usize {
        if self.grades_here { self.grader.core_count() } else { 0 }
    }
}

/// Why a task did not give what it was for.
pub(super) fn cause_of(done: Result<TaskResult>) -> Error {
    done.map_or_else(
        |cause| cause,
        |done| Error::Internal(done.judge_error().unwrap_or("the judge failed").into()),
    )
}

/// With any search that is to follow. `note` is its message, unless it has one.
pub(super) fn grading_of(done: Result<TaskResult>, note: Option<String>) -> (Grading, Option<SearchKind>) {
    match done {
        Ok(TaskResult::Graded(grading, kind)) => {
            (Grading { message: grading.message.or(note), ..grading }, kind)
        }
        other => (Grading::judge_error(cause_of(other)), None),
    }
}

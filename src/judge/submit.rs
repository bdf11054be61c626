//! Takes in a submission, and grades one.

use super::{Judge, blocking};
use crate::grading::{bind_sheet, mark_sheet, score};
use crate::model::{Error, Grading, NewSubmission, Receipt, Result, Run};

impl Judge {
    pub async fn submit(&self, submission: NewSubmission) -> Result<Receipt> {
        let suite = self.store.suite(&submission.suite, None).await?;
        let cases = self.store.run_cases(suite.run, None, 0, i64::MAX).await?;
        let sheet = blocking(move |_| bind_sheet(submission.sheet, &cases)).await?;
        let receipt = self.store.submit(&suite, submission.student, sheet.answers, sheet.note).await?;
        self.queued.notify_one();
        Ok(receipt)
    }

    pub(super) async fn grade(&self, run: &Run) -> Result<Grading> {
        let (Some(submission), Some(suite)) = (run.submission, &run.suite) else {
            return Err(Error::Internal(format!("run {} is not a grading", run.id)));
        };
        let work = self.store.work(submission).await?;
        let suite = self.store.suite(suite, Some(work.suite_version)).await?;
        let cases = self.store.run_cases(suite.run, None, 0, i64::MAX).await?;
        blocking(move |_| Ok(score(&suite.groups, mark_sheet(&work.answers, &cases)))).await
    }
}

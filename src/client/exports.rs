//! Calls to `ExportService`.

use futures_util::{StreamExt, TryStreamExt, stream};

use super::Client;
use crate::api::{FromWire, ToWire, v1};
use crate::model::{Error, Report, Result, RunFeedback, RunId, Scope, StudentReports};

impl Client {
    pub async fn run_feedback(&self, runs: Vec<RunId>) -> Result<Vec<RunFeedback>> {
        let request = v1::GetRunFeedbackRequest { runs: runs.to_wire() };
        self.call_for_all([request]).await?.to_model()
    }

    pub async fn student_reports(&self, scope: Scope) -> Result<StudentReports> {
        let request = v1::ReadStudentReportsRequest { scope: Some(scope.to_wire()) };
        let mut replies = self.call_for_stream(request).await?.boxed();
        let first = replies.try_next().await?.ok_or(Error::Stopped)?;
        let pages = stream::try_unfold(replies, |mut replies| async move {
            let mut page = Vec::new();
            while let Some(reply) = replies.try_next().await? {
                page.extend_from_slice(&reply.data);
                if reply.ends_page {
                    let report = Report { page: page.into(), notes: reply.notes.to_model()? };
                    return Ok(Some((report, replies)));
                }
            }
            Ok(None)
        });
        Ok(StudentReports {
            students: first.students.to_model()?,
            notes: first.notes.to_model()?,
            pages: pages.boxed(),
        })
    }
}

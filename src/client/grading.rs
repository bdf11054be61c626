//! Calls to `GradingService`.

use futures_util::TryStreamExt;

use super::{Client, replies};
use crate::api::v1::grading_service_client::GradingServiceClient as Service;
use crate::api::{FromWire, ToWire, v1};
use crate::model::{Author, Move, NewSubmission, Receipt, Result, Scope, StudentId};

#[derive(Default)]
pub struct Regraded {
    pub submissions: i64,
    pub suite_version: i64,
    pub moves: Vec<Move>,
}

impl Client {
    pub async fn submit(&self, submission: NewSubmission) -> Result<Receipt> {
        let request: v1::SubmitRequest = submission.to_wire();
        self.call(request, async |to, request| Service::new(to).submit(request).await).await?.to_model()
    }

    /// Gives whether other work has been graded in its place.
    pub async fn report_unreadable(&self, scope: Scope, author: Author, cause: String) -> Result<bool> {
        let request = v1::ReportUnreadableRequest {
            scope: Some(scope.to_wire()),
            author: Some(author.to_wire()),
            cause,
        };
        Ok(self
            .call(request, async |to, request| Service::new(to).report_unreadable(request).await)
            .await?
            .resolved)
    }

    /// `progress` hears how many submissions are done, and of how many.
    pub async fn regrade(
        &self,
        scope: Scope,
        student: Option<StudentId>,
        dry_run: bool,
        force: bool,
        progress: impl Fn(u64, u64),
    ) -> Result<Regraded> {
        let request =
            v1::RegradeRequest { scope: Some(scope.to_wire()), student: student.to_wire(), dry_run, force };
        let mut parts = replies(self.call_once(Service::new(self.channel.clone()).regrade(request)).await?);
        let mut regraded = Regraded::default();
        while let Some(part) = parts.try_next().await? {
            progress(part.done as u64, part.total as u64);
            (regraded.submissions, regraded.suite_version) = (part.total, part.suite_version);
            regraded.moves.append(&mut part.moves.to_model()?);
        }
        Ok(regraded)
    }
}

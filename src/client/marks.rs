//! Calls to `MarkService`.

use futures_util::TryStreamExt;

use super::assignments::wire_roster;
use super::{Client, LARGEST_PAGE, pages, replies};
use crate::api::v1::mark_service_client::MarkServiceClient as Service;
use crate::api::{FromWire, ToWire, required, v1};
use crate::model::{
    Assignment, AssignmentName, Decision, Gradebook, MarkHistory, Member, Policy, Result, Ruling, Scope,
    StudentId,
};

impl Client {
    pub async fn gradebook(
        &self,
        scope: Scope,
        policy: Option<Policy>,
        roster: Option<Vec<Member>>,
    ) -> Result<Gradebook> {
        let request = v1::GetGradebookRequest {
            scope: Some(scope.to_wire()),
            policy: policy.to_wire(),
            roster: wire_roster(roster),
        };
        let parts =
            self.call(request, async |to, request| Service::new(to).get_gradebook(request).await).await?;
        let parts: Vec<v1::GetGradebookResponse> = replies(parts).try_collect().await?;
        let assignment = required("assignment", parts.first().and_then(|part| part.assignment.clone()))?;
        Ok(Gradebook {
            assignment,
            marks: parts.into_iter().flat_map(|part| part.marks).collect::<Vec<_>>().to_model()?,
        })
    }

    pub async fn rule(&self, decision: Decision, reason: String, by: String) -> Result<Ruling> {
        let request = v1::RuleRequest { reason, by, ..decision.to_wire() };
        required("ruling", self.call_once(Service::new(self.channel.clone()).rule(request)).await?.ruling)
    }

    /// Also gives how many marks there were.
    pub async fn publish(&self, assignment: AssignmentName, force: bool) -> Result<(Assignment, i64)> {
        let request = v1::PublishRequest { assignment: assignment.into(), force };
        let reply = self.call_once(Service::new(self.channel.clone()).publish(request)).await?;
        Ok((required("assignment", reply.assignment)?, reply.marks))
    }

    pub async fn marks_of(&self, student: &StudentId) -> Result<Vec<MarkHistory>> {
        let fetch = async |page_token| {
            let request =
                v1::ListMarksRequest { student: student.to_string(), page_size: LARGEST_PAGE, page_token };
            let page =
                self.call(request, async |to, request| Service::new(to).list_marks(request).await).await?;
            Ok((page.marks, page.next_page_token))
        };
        pages(fetch).try_concat().await
    }
}

//! Calls to `AssignmentService`.

use futures_util::TryStreamExt;

use super::{Client, LARGEST_PAGE, pages};
use crate::api::v1::assignment_service_client::AssignmentServiceClient as Service;
use crate::api::{ToWire, required, v1};
use crate::model::{Assignment, AssignmentName, Member, Result, Rules, Scope, SuiteName};

pub fn wire_roster(members: Option<Vec<Member>>) -> Option<v1::Roster> {
    members.map(|members| v1::Roster { members: members.to_wire() })
}

impl Client {
    pub async fn create_assignment(
        &self,
        name: AssignmentName,
        suite: SuiteName,
        rules: Rules,
        roster: Option<Vec<Member>>,
    ) -> Result<Assignment> {
        let request = v1::CreateAssignmentRequest {
            name: name.into(),
            suite: suite.into(),
            rules: Some(rules.to_wire()),
            roster: wire_roster(roster),
        };
        required(
            "assignment",
            self.call_once(Service::new(self.channel.clone()).create_assignment(request)).await?.assignment,
        )
    }

    pub async fn update_assignment(
        &self,
        name: AssignmentName,
        suite: Option<SuiteName>,
        rules: Rules,
        roster: Option<Vec<Member>>,
    ) -> Result<Assignment> {
        let request = v1::UpdateAssignmentRequest {
            name: name.into(),
            suite: suite.to_wire(),
            rules: Some(rules.to_wire()),
            roster: wire_roster(roster),
        };
        required(
            "assignment",
            self.call(request, async |to, request| Service::new(to).update_assignment(request).await)
                .await?
                .assignment,
        )
    }

    pub async fn assignment(&self, scope: Scope) -> Result<Assignment> {
        let request = v1::GetAssignmentRequest { scope: Some(scope.to_wire()) };
        required(
            "assignment",
            self.call(request, async |to, request| Service::new(to).get_assignment(request).await)
                .await?
                .assignment,
        )
    }

    pub async fn assignments(&self) -> Result<Vec<Assignment>> {
        let fetch = async |page_token| {
            let request = v1::ListAssignmentsRequest { page_size: LARGEST_PAGE, page_token };
            let page = self
                .call(request, async |to, request| Service::new(to).list_assignments(request).await)
                .await?;
            Ok((page.assignments, page.next_page_token))
        };
        pages(fetch).try_concat().await
    }

    pub async fn statement(&self, scope: Scope) -> Result<String> {
        let request = v1::GetStatementRequest { scope: Some(scope.to_wire()) };
        Ok(self
            .call(request, async |to, request| Service::new(to).get_statement(request).await)
            .await?
            .markdown)
    }
}

//! `AssignmentService`.

use tonic::{Request, Response};

use super::paging::Page;
use super::{Api, Pass, Reply};
use crate::api::{FromWire, ToWire, required, v1};
use crate::model::{Result, Rules, Scope};
use crate::scoring::Roster;

pub fn checked_roster(roster: Option<v1::Roster>) -> Result<Option<Roster>> {
    roster.map(|roster| Roster::new(roster.members.to_model()?)).transpose()
}

fn checked_rules(rules: Option<v1::Rules>) -> Result<Option<Rules>> {
    let rules: Option<Rules> = rules.to_model()?;
    rules.as_ref().map(Rules::check).transpose()?;
    Ok(rules)
}

#[tonic::async_trait]
impl v1::assignment_service_server::AssignmentService for Api {
    async fn create_assignment(
        &self,
        request: Request<v1::CreateAssignmentRequest>,
    ) -> Reply<v1::CreateAssignmentResponse> {
        let v1::CreateAssignmentRequest { name, suite, rules, roster } = request.into_inner();
        let (name, rules, roster) = (name.to_model()?, checked_rules(rules)?, checked_roster(roster)?);
        let suite = self.0.suite(&suite.to_model()?, None).await?;
        let created = self
            .0
            .store
            .create_assignment(name, suite, rules.unwrap_or_default(), roster.unwrap_or_default())
            .await?;
        Ok(Response::new(v1::CreateAssignmentResponse { assignment: Some(created.to_wire()) }))
    }

    async fn update_assignment(
        &self,
        request: Request<v1::UpdateAssignmentRequest>,
    ) -> Reply<v1::UpdateAssignmentResponse> {
        let v1::UpdateAssignmentRequest { name, suite, rules, roster } = request.into_inner();
        let suite = match suite {
            Some(suite) => Some(self.0.suite(&suite.to_model()?, None).await?),
            None => None,
        };
        let updated = self
            .0
            .store
            .update_assignment(name.to_model()?, suite, checked_rules(rules)?, checked_roster(roster)?)
            .await?;
        Ok(Response::new(v1::UpdateAssignmentResponse { assignment: Some(updated.to_wire()) }))
    }

    async fn get_assignment(
        &self,
        request: Request<v1::GetAssignmentRequest>,
    ) -> Reply<v1::GetAssignmentResponse> {
        let assignment = self.0.assignment(&required("scope", request.into_inner().scope)?).await?;
        Ok(Response::new(v1::GetAssignmentResponse { assignment: Some(assignment.to_wire()) }))
    }

    async fn list_assignments(
        &self,
        request: Request<v1::ListAssignmentsRequest>,
    ) -> Reply<v1::ListAssignmentsResponse> {
        let request = request.into_inner();
        let page: Page<String> = Page::new(request.page_size, &request.page_token, "assignments")?;
        let found = self.0.store.assignments(None, page.after.as_deref().unwrap_or(""), page.fetch()).await?;
        let (assignments, next_page_token) =
            page.finish(found.to_wire(), |assignment: &v1::Assignment| assignment.name.clone());
        Ok(Response::new(v1::ListAssignmentsResponse { assignments, next_page_token }))
    }

    async fn get_statement(
        &self,
        request: Request<v1::GetStatementRequest>,
    ) -> Reply<v1::GetStatementResponse> {
        let of = |assignment: crate::model::Assignment| (assignment.suite, assignment.suite_version);
        let (suite, version) =
            match (Pass::of(&request)?.caller.student, required("scope", request.into_inner().scope)?) {
                (Some(student), scope) => of(self.0.assignment_for(&student, &scope).await?),
                (None, Scope::Suite(name)) => {
                    self.0.suite(&name, None).await.map(|suite| (suite.name, suite.version))?
                }
                (None, scope) => of(self.0.assignment(&scope).await?),
            };
        Ok(Response::new(v1::GetStatementResponse { markdown: self.0.statement(&suite, version).await? }))
    }
}

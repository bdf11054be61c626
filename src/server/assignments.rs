//! `AssignmentService`.

use tonic::{Request, Response};

use super::gate::{from_caller, from_teacher};
use super::paging::Page;
use super::{Api, Reply};
use crate::api::{FromWire, ToWire, required, v1};
use crate::service::Caller;

#[tonic::async_trait]
impl v1::assignment_service_server::AssignmentService for Api {
    async fn create_assignment(
        &self,
        request: Request<v1::CreateAssignmentRequest>,
    ) -> Reply<v1::CreateAssignmentResponse> {
        let (teacher, request) = from_teacher(request)?;
        let request_id = request.request_id.clone();
        let created = teacher.create_assignment(request.to_model()?, &request_id).await?;
        Ok(Response::new(v1::CreateAssignmentResponse { assignment: Some(created.to_wire()) }))
    }

    async fn update_assignment(
        &self,
        request: Request<v1::UpdateAssignmentRequest>,
    ) -> Reply<v1::UpdateAssignmentResponse> {
        let (teacher, request) = from_teacher(request)?;
        let name = request.name.clone().to_model()?;
        Ok(Response::new(teacher.edit_assignment(name, request.to_model()?).await?.to_wire()))
    }

    async fn get_assignment(
        &self,
        request: Request<v1::GetAssignmentRequest>,
    ) -> Reply<v1::GetAssignmentResponse> {
        let (teacher, request) = from_teacher(request)?;
        let assignment = teacher.assignment(&required("scope", request.scope)?).await?;
        Ok(Response::new(v1::GetAssignmentResponse { assignment: Some(assignment.to_wire()) }))
    }

    async fn list_assignments(
        &self,
        request: Request<v1::ListAssignmentsRequest>,
    ) -> Reply<v1::ListAssignmentsResponse> {
        let (teacher, request) = from_teacher(request)?;
        let page: Page<String> = Page::new(request.page_size, &request.page_token, "assignments")?;
        let found = teacher
            .assignments(request.with_archived, page.after.as_deref().unwrap_or(""), page.fetch())
            .await?;
        let (assignments, next_page_token) =
            page.finish(found.to_wire(), |assignment: &v1::Assignment| assignment.name.clone());
        Ok(Response::new(v1::ListAssignmentsResponse { assignments, next_page_token }))
    }

    async fn get_statement(
        &self,
        request: Request<v1::GetStatementRequest>,
    ) -> Reply<v1::GetStatementResponse> {
        let (caller, request) = from_caller(request)?;
        let scope = required("scope", request.scope)?;
        let markdown = match caller {
            Caller::Teacher(teacher) => teacher.statement(&scope).await?,
            Caller::Student(student) => student.statement(&scope).await?,
        };
        Ok(Response::new(v1::GetStatementResponse { markdown }))
    }
}

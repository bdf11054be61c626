//! `MarkService`.

use futures_util::{StreamExt, stream};
use tonic::{Request, Response};

use super::assignments::checked_roster;
use super::paging::{Page, messages};
use super::{Api, Outgoing, Reply};
use crate::api::{FromWire, ToWire, required, v1};
use crate::model::{AssignmentName, StudentId};

#[tonic::async_trait]
impl v1::mark_service_server::MarkService for Api {
    type GetGradebookStream = Outgoing<v1::GetGradebookResponse>;

    async fn get_gradebook(
        &self,
        request: Request<v1::GetGradebookRequest>,
    ) -> Reply<Self::GetGradebookStream> {
        let v1::GetGradebookRequest { scope, policy, roster } = request.into_inner();
        let book =
            self.0.gradebook(&required("scope", scope)?, policy.to_model()?, checked_roster(roster)?).await?;
        let assignment = Some(book.assignment.to_wire());
        let parts = messages(book.marks.to_wire())
            .map(move |marks| v1::GetGradebookResponse { assignment: assignment.clone(), marks });
        Ok(Response::new(stream::iter(parts).map(Ok).boxed()))
    }

    async fn rule(&self, request: Request<v1::RuleRequest>) -> Reply<v1::RuleResponse> {
        let request = request.into_inner();
        let ruling = self.0.rule(request.clone().to_model()?, request.reason, request.by).await?;
        Ok(Response::new(v1::RuleResponse { ruling: Some(ruling.to_wire()) }))
    }

    async fn publish(&self, request: Request<v1::PublishRequest>) -> Reply<v1::PublishResponse> {
        let request = request.into_inner();
        let name: AssignmentName = request.assignment.to_model()?;
        let marks = self.0.publish(name.clone(), request.force).await? as i64;
        Ok(Response::new(v1::PublishResponse {
            assignment: Some(self.0.store.assignment(&name).await?.to_wire()),
            marks,
        }))
    }

    async fn list_marks(&self, request: Request<v1::ListMarksRequest>) -> Reply<v1::ListMarksResponse> {
        let request = request.into_inner();
        let student: StudentId = request.student.to_model()?;
        let page: Page<String> = Page::new(request.page_size, &request.page_token, &student)?;
        let found = self.0.marks_of(&student, page.after.as_deref().unwrap_or(""), page.fetch()).await?;
        let (marks, next_page_token) =
            page.finish(found.to_wire(), |history: &v1::MarkHistory| history.assignment.clone());
        Ok(Response::new(v1::ListMarksResponse { marks, next_page_token }))
    }
}

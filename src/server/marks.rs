//! `MarkService`.

use futures_util::{StreamExt, stream};
use tonic::{Request, Response};

use super::assignments::checked_roster;
use super::paging::{Page, messages};
use super::{Api, Outgoing, Pass, Reply};
use crate::api::{FromWire, ToWire, required, v1};
use crate::model::{AssignmentName, Error, StudentId};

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
        let (caller, request) = (Pass::of(&request)?.caller, request.into_inner());
        // The name is the caller's own word. The token is not.
        let name = crate::model::text::shorten(&request.by, 100);
        let by = caller.token.map_or(name.to_string(), |token| format!("{name} (token {token})"));
        let ruling = self.0.rule(request.clone().to_model()?, request.reason, by).await?;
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
        let (caller, request) = (Pass::of(&request)?.caller, request.into_inner());
        let student: StudentId = request.student.to_model()?;
        if caller.student.as_ref().is_some_and(|own| *own != student) {
            return Err(Error::Denied("a student may see only their own marks".into()).into());
        }
        let page: Page<String> = Page::new(request.page_size, &request.page_token, &student)?;
        let found = self.0.marks_of(&student, page.after.as_deref().unwrap_or(""), page.fetch()).await?;
        let (mut marks, next_page_token) =
            page.finish(found.to_wire(), |history: &v1::MarkHistory| history.assignment.clone());
        if caller.student.is_some() {
            marks.retain(|history| !history.published.is_empty());
            marks.iter_mut().for_each(|history| (history.present, history.rulings) = (None, Vec::new()));
        }
        Ok(Response::new(v1::ListMarksResponse { marks, next_page_token }))
    }
}

//! `MarkService`.

use tonic::{Request, Response};

use super::gate::{from_caller, from_staff, from_teacher};
use super::paging::{PageRequest, messages};
use super::streams::{Outgoing, all_at_once};
use super::{Api, Reply, each_into};
use crate::api::{FromWire, ToWire, required, v1};
use crate::model::{Gradebook, GradebookQuery, NewRuling, StudentId};
use crate::service::Caller;

impl Api {
    pub(super) async fn get_gradebook(
        &self,
        request: Request<v1::GetGradebookRequest>,
    ) -> Reply<Outgoing<v1::GetGradebookResponse>> {
        let (staff, request) = from_staff(request)?;
        let query = GradebookQuery {
            scope: required("scope", request.scope)?,
            student: request.student.to_model()?,
            policy: request.policy.to_model()?,
            roster: request.roster.map(|roster| roster.members).to_model()?,
        };
        let Gradebook { assignment, marks, notes } = staff.gradebook(query).await?;
        let part = v1::GetGradebookResponse {
            assignment: Some(assignment.to_wire()),
            marks: Vec::new(),
            notes: notes.to_wire(),
        };
        all_at_once(
            messages(marks.to_wire()).map(move |marks| v1::GetGradebookResponse { marks, ..part.clone() }),
        )
    }

    pub(super) async fn get_term_gradebook(
        &self,
        request: Request<v1::GetTermGradebookRequest>,
    ) -> Reply<Outgoing<v1::GetTermGradebookResponse>> {
        let (staff, request) = from_staff(request)?;
        let mut book: v1::GetTermGradebookResponse =
            staff.term_gradebook(request.class.to_model()?).await?.to_wire();
        let rows = messages(std::mem::take(&mut book.rows));
        all_at_once(rows.map(move |rows| v1::GetTermGradebookResponse { rows, ..book.clone() }))
    }

    pub(super) async fn get_term_progress(
        &self,
        request: Request<v1::GetTermProgressRequest>,
    ) -> Reply<Outgoing<v1::GetTermProgressResponse>> {
        let (staff, request) = from_staff(request)?;
        let v1::GetTermProgressResponse { topics, students } =
            staff.term_progress(request.classes.to_model()?).await?.to_wire();
        all_at_once(
            messages(students)
                .map(move |students| v1::GetTermProgressResponse { topics: topics.clone(), students }),
        )
    }

    pub(super) async fn list_counted_work(
        &self,
        request: Request<v1::ListCountedWorkRequest>,
    ) -> Reply<Outgoing<v1::ListCountedWorkResponse>> {
        let (staff, request) = from_staff(request)?;
        let v1::ListCountedWorkResponse { work, notes } =
            staff.counted_work(&required("scope", request.scope)?).await?.to_wire();
        all_at_once(
            messages(work).map(move |work| v1::ListCountedWorkResponse { work, notes: notes.clone() }),
        )
    }

    pub(super) async fn rule(&self, request: Request<v1::RuleRequest>) -> Reply<v1::RuleResponse> {
        let (staff, request) = from_staff(request)?;
        let decision = request.clone().to_model()?;
        let v1::RuleRequest { reason, comment, by, request_id, dry_run, .. } = request;
        let new = NewRuling { decision, reason, comment, by, seen: None, dry_run };
        Ok(Response::new(staff.rule(new, &request_id).await?.to_wire()))
    }

    pub(super) async fn publish(&self, request: Request<v1::PublishRequest>) -> Reply<v1::PublishResponse> {
        let (teacher, request) = from_teacher(request)?;
        let publication = teacher.publish(request.clone().to_model()?, &request.request_id).await?;
        Ok(Response::new(publication.to_wire()))
    }

    pub(super) async fn unpublish(
        &self,
        request: Request<v1::UnpublishRequest>,
    ) -> Reply<v1::UnpublishResponse> {
        let (teacher, request) = from_teacher(request)?;
        let assignment = teacher.unpublish(request.assignment.to_model()?, &request.request_id).await?;
        Ok(Response::new(v1::UnpublishResponse { assignment: Some(assignment.to_wire()) }))
    }

    pub(super) async fn list_marks(
        &self,
        request: Request<v1::ListMarksRequest>,
    ) -> Reply<v1::ListMarksResponse> {
        let (caller, request) = from_caller(request)?;
        let whose: StudentId = request.student.to_model()?;
        let page: PageRequest<String> = PageRequest::new(request.page_size, &request.page_token, &whose)?;
        let after = page.after.as_deref().unwrap_or("");
        let most = page.fetch();
        let found = match caller {
            Caller::Student(student) => each_into(student.marks(&whose, after, most).await?),
            staff => staff.staff()?.marks(&whose, after, most).await?,
        };
        let (marks, next_page_token) =
            page.finish(found.to_wire(), |history: &v1::MarkHistory| history.assignment.clone());
        Ok(Response::new(v1::ListMarksResponse { marks, next_page_token }))
    }
}

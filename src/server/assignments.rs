//! `AssignmentService`.

use tonic::{Request, Response};

use super::gate::{from_caller, from_staff, from_teacher};
use super::paging::PageRequest;
use super::streams::Outgoing;
use super::{Api, Reply, each_into};
use crate::api::{FromWire, ToWire, required, v1};
use crate::model::{DraftFile, Edit, ListedAssignment};
use crate::service::Caller;

impl Api {
    pub(super) async fn create_assignment(
        &self,
        request: Request<v1::CreateAssignmentRequest>,
    ) -> Reply<v1::CreateAssignmentResponse> {
        let (teacher, request) = from_teacher(request)?;
        let request_id = request.request_id.clone();
        let created = teacher.create_assignment(request.to_model()?, &request_id).await?;
        Ok(Response::new(v1::CreateAssignmentResponse { assignment: Some(created.to_wire()) }))
    }

    pub(super) async fn set_for_classes(
        &self,
        request: Request<v1::SetForClassesRequest>,
    ) -> Reply<v1::SetForClassesResponse> {
        let (teacher, v1::SetForClassesRequest { assignments, classes, request_id }) = from_teacher(request)?;
        let created =
            teacher.set_for_classes(assignments.to_model()?, classes.to_model()?, &request_id).await?;
        Ok(Response::new(v1::SetForClassesResponse { assignments: created.to_wire() }))
    }

    pub(super) async fn update_assignment(
        &self,
        request: Request<v1::UpdateAssignmentRequest>,
    ) -> Reply<v1::UpdateAssignmentResponse> {
        let (teacher, request) = from_teacher(request)?;
        let name = request.name.clone().to_model()?;
        Ok(Response::new(teacher.edit_assignment(name, request.to_model()?).await?.to_wire()))
    }

    pub(super) async fn rename_assignment(
        &self,
        request: Request<v1::RenameAssignmentRequest>,
    ) -> Reply<v1::RenameAssignmentResponse> {
        let (teacher, v1::RenameAssignmentRequest { name, new_name, request_id }) = from_teacher(request)?;
        let renamed = teacher.rename_assignment(name.to_model()?, new_name.to_model()?, &request_id).await?;
        Ok(Response::new(v1::RenameAssignmentResponse { assignment: Some(renamed.to_wire()) }))
    }

    pub(super) async fn delete_assignment(
        &self,
        request: Request<v1::DeleteAssignmentRequest>,
    ) -> Reply<v1::DeleteAssignmentResponse> {
        let (teacher, v1::DeleteAssignmentRequest { name, deletion, request_id }) = from_teacher(request)?;
        let lost = teacher.delete_assignment(name.to_model()?, deletion.to_model()?, &request_id).await?;
        Ok(Response::new(lost.to_wire()))
    }

    pub(super) async fn get_assignment(
        &self,
        request: Request<v1::GetAssignmentRequest>,
    ) -> Reply<v1::GetAssignmentResponse> {
        let (staff, request) = from_staff(request)?;
        let assignment = staff.assignment(&required("scope", request.scope)?).await?;
        Ok(Response::new(v1::GetAssignmentResponse { assignment: Some(assignment.to_wire()) }))
    }

    pub(super) async fn list_assignments(
        &self,
        request: Request<v1::ListAssignmentsRequest>,
    ) -> Reply<v1::ListAssignmentsResponse> {
        let (caller, request) = from_caller(request)?;
        let page: PageRequest<String> =
            PageRequest::new(request.page_size, &request.page_token, "assignments")?;
        let after = page.after.as_deref().unwrap_or("");
        let most = page.fetch();
        let found = match caller {
            Caller::Student(student) => {
                each_into::<ListedAssignment>(student.assignments(after, most).await?).to_wire()
            }
            staff => staff.staff()?.assignments(request.with_archived, after, most).await?.to_wire(),
        };
        let (assignments, next_page_token) =
            page.finish(found, |assignment: &v1::Assignment| assignment.name.clone());
        Ok(Response::new(v1::ListAssignmentsResponse { assignments, next_page_token }))
    }

    pub(super) async fn get_statement(
        &self,
        request: Request<v1::GetStatementRequest>,
    ) -> Reply<v1::GetStatementResponse> {
        let (caller, request) = from_caller(request)?;
        let scope = required("scope", request.scope)?;
        let markdown = match caller {
            Caller::Student(student) => student.statement(&scope).await?,
            staff => staff.staff()?.statement(&scope).await?,
        };
        Ok(Response::new(v1::GetStatementResponse { markdown }))
    }

    pub(super) async fn get_starter(
        &self,
        request: Request<v1::GetStarterRequest>,
    ) -> Reply<v1::GetStarterResponse> {
        let (caller, v1::GetStarterRequest { scope, part }) = from_caller(request)?;
        let scope = required("scope", scope)?;
        let part = part.to_model()?;
        let starter = match caller {
            Caller::Student(student) => student.starter(&scope, part.as_ref()).await?,
            staff => staff.staff()?.starter(&scope, part.as_ref()).await?,
        };
        Ok(Response::new(starter.to_wire()))
    }

    pub(super) async fn get_statement_file(
        &self,
        request: Request<v1::GetStatementFileRequest>,
    ) -> Reply<Outgoing<v1::GetStatementFileResponse>> {
        let (caller, v1::GetStatementFileRequest { scope, part, name }) = from_caller(request)?;
        let scope = required("scope", scope)?;
        let part = part.to_model()?;
        let file = match caller {
            Caller::Student(student) => student.statement_file(&scope, part.as_ref(), &name).await?,
            staff => staff.staff()?.statement_file(&scope, part.as_ref(), &name).await?,
        };
        self.stream(|outbox| async move {
            outbox.send_in_pieces(file, |data| v1::GetStatementFileResponse { data }).await
        })
    }

    pub(super) async fn get_draft(
        &self,
        request: Request<v1::GetDraftRequest>,
    ) -> Reply<v1::GetDraftResponse> {
        let (caller, v1::GetDraftRequest { task, student: whose }) = from_caller(request)?;
        let task = required("task", task)?;
        let whose = whose.to_model()?;
        let draft = match (caller, whose) {
            (Caller::Student(student), whose) if whose.as_ref().is_none_or(|whose| student.is(whose)) => {
                student.draft(&task, None).await?
            }
            (caller, whose) => caller.teacher()?.draft(&task, whose).await?,
        };
        Ok(Response::new(v1::GetDraftResponse { draft: draft.to_wire() }))
    }

    pub(super) async fn save_draft(
        &self,
        request: Request<v1::SaveDraftRequest>,
    ) -> Reply<v1::SaveDraftResponse> {
        let (caller, v1::SaveDraftRequest { task, file }) = from_caller(request)?;
        let DraftFile { file_name, source, others } = required("file", file)?;
        let student = caller.student()?;
        let file = DraftFile { others, ..DraftFile::new(&file_name, &source) };
        Ok(Response::new(student.save_draft(required("task", task)?, file, Edit::default()).await?.to_wire()))
    }
}

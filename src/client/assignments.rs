//! Calls to `AssignmentService`.

use futures_util::TryStreamExt;

use super::{Client, LARGEST_PAGE, new_request_id, pages};
use crate::api::v1::assignment_service_client::AssignmentServiceClient as Stub;
use crate::api::{FromWire, LARGE_MESSAGE_BYTES, ToWire, required, v1};
use crate::model::*;

impl Client {
    pub async fn create_assignment(&self, new: NewAssignment) -> Result<Assignment> {
        let request = v1::CreateAssignmentRequest { request_id: new_request_id()?, ..new.to_wire() };
        required(
            "assignment",
            self.call(request, async |to, request| Stub::new(to).create_assignment(request).await)
                .await?
                .assignment,
        )
    }

    pub async fn edit_assignment(
        &self,
        name: AssignmentName,
        edit: AssignmentEdit,
    ) -> Result<EditedAssignment> {
        let request = v1::UpdateAssignmentRequest { name: name.into(), ..edit.to_wire() };
        let stub = |to| Stub::new(to).max_decoding_message_size(2 * LARGE_MESSAGE_BYTES);
        self.call(request, async |to, request| stub(to).update_assignment(request).await).await?.to_model()
    }

    pub async fn rename_assignment(
        &self,
        name: AssignmentName,
        new_name: AssignmentName,
    ) -> Result<Assignment> {
        let request = v1::RenameAssignmentRequest {
            name: name.into(),
            new_name: new_name.into(),
            request_id: new_request_id()?,
        };
        let reply =
            self.call(request, async |to, request| Stub::new(to).rename_assignment(request).await).await?;
        required("assignment", reply.assignment)
    }

    pub async fn delete_assignment(&self, name: &AssignmentName, deletion: Deletion) -> Result<Deleted> {
        let request = v1::DeleteAssignmentRequest {
            name: name.to_string(),
            deletion: deletion.to_wire(),
            request_id: new_request_id()?,
        };
        self.call(request, async |to, request| Stub::new(to).delete_assignment(request).await)
            .await?
            .to_model()
    }

    pub async fn assignment(&self, scope: Scope) -> Result<Assignment> {
        let request = v1::GetAssignmentRequest { scope: Some(scope.to_wire()) };
        required(
            "assignment",
            self.call(request, async |to, request| Stub::new(to).get_assignment(request).await)
                .await?
                .assignment,
        )
    }

    pub async fn assignments(&self, with_archived: bool) -> Result<Vec<ListedAssignment>> {
        let fetch = async |page_token| {
            let request = v1::ListAssignmentsRequest { page_size: LARGEST_PAGE, page_token, with_archived };
            let page =
                self.call(request, async |to, request| Stub::new(to).list_assignments(request).await).await?;
            Ok((page.assignments, page.next_page_token))
        };
        pages(fetch).try_concat().await
    }

    pub async fn statement(&self, scope: Scope) -> Result<String> {
        let request = v1::GetStatementRequest { scope: Some(scope.to_wire()) };
        Ok(self.call(request, async |to, request| Stub::new(to).get_statement(request).await).await?.markdown)
    }

    pub async fn statement_file(
        &self,
        scope: Scope,
        part: Option<SuiteName>,
        name: String,
    ) -> Result<Vec<u8>> {
        let request =
            v1::GetStatementFileRequest { scope: Some(scope.to_wire()), part: part.to_wire(), name };
        let pieces = self
            .call_for_all(request, async |to, request| Stub::new(to).get_statement_file(request).await)
            .await?;
        Ok(pieces.iter().flat_map(|piece| &piece.data).copied().collect())
    }

    pub async fn draft(&self, task: TaskName, student: Option<StudentId>) -> Result<Option<Draft>> {
        let request = v1::GetDraftRequest { task: Some(task.to_wire()), student: student.to_wire() };
        self.call(request, async |to, request| Stub::new(to).get_draft(request).await).await?.draft.to_model()
    }

    pub async fn save_draft(&self, task: TaskName, file: DraftFile) -> Result<SavedDraft> {
        let request = v1::SaveDraftRequest { task: Some(task.to_wire()), file: Some(file.to_wire()) };
        self.call(request, async |to, request| Stub::new(to).save_draft(request).await).await?.to_model()
    }
}

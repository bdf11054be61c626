//! Calls to `MarkService`.

use futures_util::TryStreamExt;

use super::{Client, LARGEST_PAGE, new_request_id, pages};
use crate::api::{FromWire, ToWire, required, v1};
use crate::model::{
    Assignment, AssignmentName, ClassName, Gradebook, GradebookQuery, MarkHistory, NewPublication, NewRuling,
    Publication, Result, RulingOutcome, Scope, StudentId, TermGradebook, TermProgress, WorkThatCounts,
};

impl Client {
    pub async fn gradebook(&self, query: GradebookQuery) -> Result<Gradebook> {
        let request = v1::GetGradebookRequest {
            scope: Some(query.scope.to_wire()),
            student: query.student.to_wire(),
            policy: query.policy.to_wire(),
            roster: query.roster.map(|members| v1::Roster { members: members.to_wire() }),
        };
        let parts = self.call_for_all([request]).await?;
        let book = gathered(parts, |part| &mut part.marks);
        Ok(Gradebook {
            assignment: required("assignment", book.assignment)?,
            marks: book.marks.to_model()?,
            notes: book.notes.to_model()?,
        })
    }

    pub async fn term_gradebook(&self, class: ClassName) -> Result<TermGradebook> {
        let request = v1::GetTermGradebookRequest { class: class.into() };
        let parts = self.call_for_all([request]).await?;
        gathered(parts, |part| &mut part.rows).to_model()
    }

    pub async fn term_progress(&self, classes: Vec<ClassName>) -> Result<TermProgress> {
        let parts = self.call_for_all([v1::GetTermProgressRequest { classes: classes.to_wire() }]).await?;
        gathered(parts, |part| &mut part.students).to_model()
    }

    pub async fn counted_work(&self, scope: Scope) -> Result<WorkThatCounts> {
        let request = v1::ListCountedWorkRequest { scope: Some(scope.to_wire()) };
        let parts = self.call_for_all([request]).await?;
        gathered(parts, |part| &mut part.work).to_model()
    }

    pub async fn rule(
        &self,
        NewRuling { decision, reason, comment, by, dry_run, .. }: NewRuling,
    ) -> Result<RulingOutcome> {
        let request = v1::RuleRequest {
            reason,
            comment,
            by,
            dry_run,
            request_id: new_request_id()?,
            ..decision.to_wire()
        };
        self.call(request).await?.to_model()
    }

    pub async fn publish(&self, new: NewPublication) -> Result<Publication> {
        let request = v1::PublishRequest { request_id: new_request_id()?, ..new.to_wire() };
        self.call(request).await?.to_model()
    }

    pub async fn unpublish(&self, assignment: AssignmentName) -> Result<Assignment> {
        let request = v1::UnpublishRequest { assignment: assignment.into(), request_id: new_request_id()? };
        let reply = self.call(request).await?;
        required("assignment", reply.assignment)
    }

    pub async fn marks_of(&self, student: &StudentId) -> Result<Vec<MarkHistory>> {
        let fetch = async |page_token| {
            let request =
                v1::ListMarksRequest { student: student.to_string(), page_size: LARGEST_PAGE, page_token };
            let page = self.call(request).await?;
            Ok((page.marks, page.next_page_token))
        };
        pages(fetch).try_concat().await
    }
}

/// Makes one message of several that differ only in their share of one list.
fn gathered<M: Default, T>(mut parts: Vec<M>, list: impl Fn(&mut M) -> &mut Vec<T>) -> M {
    let all = parts.iter_mut().flat_map(|part| std::mem::take(list(part))).collect();
    let mut whole = parts.pop().unwrap_or_default();
    *list(&mut whole) = all;
    whole
}

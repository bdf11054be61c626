//! `CommentService`.

use tonic::{Request, Response};

use super::gate::{from_caller, from_staff};
use super::paging::PageRequest;
use super::{Api, Reply, each_into};
use crate::api::{FromWire, ToWire, v1};
use crate::model::{Comment, CommentId, RunId};
use crate::service::Caller;

impl Api {
    pub(super) async fn add_comment(
        &self,
        request: Request<v1::AddCommentRequest>,
    ) -> Reply<v1::AddCommentResponse> {
        let (staff, request) = from_staff(request)?;
        let comment = staff.add_comment(request.clone().to_model()?, &request.request_id).await?;
        Ok(Response::new(v1::AddCommentResponse { comment: Some(comment.to_wire()) }))
    }

    pub(super) async fn list_comments(
        &self,
        request: Request<v1::ListCommentsRequest>,
    ) -> Reply<v1::ListCommentsResponse> {
        let (caller, request) = from_caller(request)?;
        let run = RunId(request.run);
        let page = PageRequest::new(request.page_size, &request.page_token, run)?;
        let mut found: Vec<Comment> = match caller {
            Caller::Student(student) => each_into(student.comments(run).await?),
            staff => staff.staff()?.comments(run).await?,
        };
        found.retain(|comment| Some(comment.id.0) > page.after);
        let (comments, next_page_token) = page.finish(found.to_wire(), |comment: &v1::Comment| comment.id);
        Ok(Response::new(v1::ListCommentsResponse { comments, next_page_token }))
    }

    pub(super) async fn remove_comment(
        &self,
        request: Request<v1::RemoveCommentRequest>,
    ) -> Reply<v1::RemoveCommentResponse> {
        let (staff, request) = from_staff(request)?;
        staff.remove_comment(CommentId(request.id), &request.request_id).await?;
        Ok(Response::new(v1::RemoveCommentResponse {}))
    }
}

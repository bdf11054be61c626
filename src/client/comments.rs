//! Calls to `CommentService`.

use futures_util::TryStreamExt;

use super::{Client, LARGEST_PAGE, new_request_id, pages};
use crate::api::{ToWire, required, v1};
use crate::model::{Comment, CommentId, NewComment, Result, RunId};

impl Client {
    pub async fn add_comment(&self, new: NewComment) -> Result<Comment> {
        let request = v1::AddCommentRequest { request_id: new_request_id()?, ..new.to_wire() };
        let reply = self.call(request).await?;
        required("comment", reply.comment)
    }

    pub async fn comments(&self, run: RunId) -> Result<Vec<Comment>> {
        let fetch = async |page_token| {
            let request = v1::ListCommentsRequest { run: run.0, page_size: LARGEST_PAGE, page_token };
            let page = self.call(request).await?;
            Ok((page.comments, page.next_page_token))
        };
        pages(fetch).try_concat().await
    }

    pub async fn remove_comment(&self, id: CommentId) -> Result<()> {
        let request = v1::RemoveCommentRequest { id: id.0, request_id: new_request_id()? };
        self.call(request).await.map(drop)
    }
}

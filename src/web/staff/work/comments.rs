//! Adds and removes staff's comments on an attempt.

use maud::html;

use super::address;
use crate::model::{CommentId, Error, NewComment, Result, RunId};
use crate::report;
use crate::web::staff::confirming::Question;
use crate::web::staff::form::{Form, blame};
use crate::web::staff::staff_request::{Reply, StaffRequest};

pub async fn add(request: &StaffRequest, form: &Form) -> Result<Reply> {
    let run = form.whole_number("run")?.map(RunId).ok_or_else(Form::unknown_action)?;
    let file = form.is_on("file").then(|| form.text("file").into());
    let new = NewComment {
        run,
        file,
        line: form.whole_number("line")?,
        text: form.text("text").trim_end().into(),
        by: request.signature(),
    };
    let added = request.staff.add_comment(new, &form.request_id()).await.map_err(blame("text"))?;
    Ok(Reply::GoTo(format!("{}#comment-{}", address(request)?, added.id)))
}

pub async fn remove(request: &StaffRequest, form: &Form) -> Result<Reply> {
    let id = form.whole_number("comment")?.map(CommentId);
    let run = request.asked.whole_number("run")?.map(RunId);
    let all = request.staff.comments(run.ok_or_else(Form::unknown_action)?).await?;
    let comment = all.iter().find(|comment| Some(comment.id) == id);
    let comment = comment.ok_or_else(|| Error::not_found("that comment has been removed already"))?;
    if !request.staff.removable_comments(comment.run).await?.contains(&comment.id) {
        return Err(Error::denied("an assistant can remove only their own comments"));
    }
    let touches = html! { div.comment { p { (report::typed_text(&comment.text)) } } p { "This cannot be undone. The student may have read the comment already." } };
    let question =
        Question { title: "Remove this comment?", touches, yes: "Remove it", back: address(request)? };
    if let Some(asking) = request.ask_first(form, question).await? {
        return Ok(asking);
    }
    request.staff.remove_comment(comment.id, &form.request_id()).await?;
    request.done(address(request)?, "The comment is removed", &[])
}

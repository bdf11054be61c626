//! The two requests by which `draft.js` saves a draft and fetches the latest one.

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::HeaderMap;
use serde_json::{Value, json};

use super::receiving::receive_program;
use crate::model::{Draft, SavedDraft};
use crate::web::Web;
use crate::web::failure::PageResult;
use crate::web::links::Asked;

/// For the script that saves as they type.
pub async fn save_draft(
    State(web): State<Web>,
    Query(asked): Query<Asked>,
    headers: HeaderMap,
    body: Body,
) -> PageResult<Json<Value>> {
    let (student, typed, form) = receive_program(&web, &headers, body).await?;
    let SavedDraft { id, kept_other } = student.save_draft(asked.task()?, typed, form.edit).await?;
    Ok(Json(json!({"id": id.0, "keptOther": kept_other})))
}

/// For a tab that is looked at again, and may have fallen behind another.
pub async fn latest_draft(
    State(web): State<Web>,
    Query(asked): Query<Asked>,
    headers: HeaderMap,
) -> PageResult<Json<Value>> {
    let student = web.caller(&headers).await?.student()?;
    let draft = student.draft(&asked.task()?, None).await?.map(|Draft { id, file, .. }| {
        let files =
            Vec::from_iter(file.texts().map(|(name, source)| json!({"name": name, "source": source})));
        json!({"id": id.0, "files": files})
    });
    Ok(Json(json!({"student": student.id().as_str(), "draft": draft})))
}

//! A problem's files as a zip, which can be uploaded again.

use axum::response::Response;

use crate::formats::problems::{ExportedFile, export, is_a_script};
use crate::model::Result;
use crate::web::staff::archive;
use crate::web::staff::staff_request::StaffRequest;

pub async fn send(request: StaffRequest) -> Result<Response> {
    let teacher = request.teacher()?;
    let name = request.suite_name()?;
    let exported = export(&teacher.stored_problem(&name).await?, true, request.languages.clone());
    let mut zip = archive::begin(&request)?;
    for (path, content) in exported.files {
        zip.start(path.as_ref(), is_a_script(&path))?;
        match content {
            ExportedFile::Text(text) => zip.append(text.as_bytes())?,
            ExportedFile::Stored(digest) => {
                for position in 0.. {
                    let Some(piece) = teacher.file_piece(digest, position).await? else { break };
                    zip.append(&piece)?;
                }
            }
        }
    }
    archive::send(zip, &format!("{name}.zip"))
}

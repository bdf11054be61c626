//! A problem's files as a zip, which can be uploaded again.

use std::io::{Seek, Write};

use axum::response::Response;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::formats::problems::{ExportedFile, export, is_a_script};
use crate::local_files::disk_error;
use crate::model::{Result, SuiteName};
use crate::web::staff::staff_request::{StaffRequest, attachment, streamed};

pub async fn send(request: StaffRequest) -> Result<Response> {
    let teacher = request.teacher()?;
    let name = SuiteName::new(request.asked.text("suite"))?;
    let exported = export(&teacher.stored_problem(&name).await?, true, request.languages.clone());
    let scratch = request.web.service.scratch();
    let file = std::fs::create_dir_all(scratch).and_then(|()| tempfile::tempfile_in(scratch));
    let mut archive = ZipWriter::new(file.map_err(disk_error)?);
    for (path, content) in exported.files {
        let options =
            SimpleFileOptions::default().unix_permissions(if is_a_script(&path) { 0o755 } else { 0o644 });
        archive.start_file(path, options).map_err(|error| disk_error(error.into()))?;
        match content {
            ExportedFile::Text(text) => archive.write_all(text.as_bytes()).map_err(disk_error)?,
            ExportedFile::Stored(digest) => {
                for position in 0.. {
                    let Some(piece) = teacher.file_piece(digest, position).await? else { break };
                    archive.write_all(&piece).map_err(disk_error)?;
                }
            }
        }
    }
    let mut file = archive.finish().map_err(|error| disk_error(error.into()))?;
    file.rewind().map_err(disk_error)?;
    Ok(attachment(&format!("{name}.zip"), streamed(file)))
}

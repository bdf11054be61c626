//! A zip that is built on disk, and then sent to the browser.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;

use axum::response::Response;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::staff_request::{StaffRequest, attachment, streamed};
use crate::local_files::disk_error;
use crate::model::Result;

pub struct Archive(ZipWriter<File>);

impl Archive {
    pub fn new(request: &StaffRequest) -> Result<Self> {
        let scratch = request.web.service.scratch();
        let file = std::fs::create_dir_all(scratch).and_then(|()| tempfile::tempfile_in(scratch));
        Ok(Self(ZipWriter::new(file.map_err(disk_error)?)))
    }

    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.start(path, false)?;
        self.append(bytes)
    }

    /// Begins a file, whose content is then appended.
    pub fn start(&mut self, path: &Path, is_executable: bool) -> Result<()> {
        let options =
            SimpleFileOptions::default().unix_permissions(if is_executable { 0o755 } else { 0o644 });
        self.0.start_file_from_path(path, options).map_err(|error| disk_error(error.into()))
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.write_all(bytes).map_err(disk_error)
    }

    pub fn finish(self, name: &str) -> Result<Response> {
        let mut file = self.0.finish().map_err(|error| disk_error(error.into()))?;
        file.rewind().map_err(disk_error)?;
        Ok(attachment(name, streamed(file)))
    }
}

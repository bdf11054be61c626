//! The scratch folder in which one program is built and run.

use std::path::{Component, Path, PathBuf};

use crate::model::random_hex;
use crate::model::text::quote;
use crate::sandbox::{self, PROGRAM_FOLDER, SandboxError, SandboxResult};

/// It is removed when this is dropped.
pub struct JobFolder(pub PathBuf);

impl JobFolder {
    pub fn new(scratch: &Path) -> SandboxResult<Self> {
        let name = random_hex(6).map_err(|error| SandboxError(error.to_string()))?;
        let folder = Self(scratch.join(name));
        std::fs::create_dir_all(folder.program_folder())?;
        Ok(folder)
    }

    /// A new one, in the same scratch folder as `other`.
    pub fn beside(other: &Self) -> SandboxResult<Self> {
        Self::new(other.0.parent().unwrap_or(&other.0))
    }

    pub fn program_folder(&self) -> PathBuf {
        self.0.join(PROGRAM_FOLDER)
    }

    /// Into the program's folder, which `name` must not lead out of.
    pub fn write(&self, name: &str, bytes: &[u8]) -> SandboxResult<()> {
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(SandboxError(format!("{} is not a valid name for a program's file", quote(name))));
        }
        let path = self.program_folder().join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        Ok(std::fs::write(path, bytes)?)
    }

    /// Archives lose the files' modes, and nothing in the sandbox can set one.
    pub fn make_executable(&self) -> SandboxResult<()> {
        let entries = walkdir::WalkDir::new(self.program_folder()).into_iter().flatten();
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            crate::data_folder::make_private(file.path())?;
        }
        Ok(())
    }
}

impl Drop for JobFolder {
    fn drop(&mut self) {
        _ = sandbox::remove_folder(&self.0);
    }
}

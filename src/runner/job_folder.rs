//! The scratch folder in which one program is built and run.

use std::path::{Component, Path, PathBuf};

use super::script::SCRIPT;
use super::toolchain::Toolchain;
use crate::model::text::quote;
use crate::model::{Isolation, random_hex};
use crate::sandbox::{self, PROGRAM_FOLDER, Purpose, SandboxError, SandboxResult, Setup};

/// It is removed when this is dropped.
pub struct JobFolder(pub PathBuf);

impl JobFolder {
    pub fn new(scratch: &Path) -> SandboxResult<Self> {
        let name = random_hex(6).map_err(|error| SandboxError(error.to_string()))?;
        let folder = Self(scratch.join(name));
        std::fs::create_dir_all(folder.program_folder())?;
        Ok(folder)
    }

    pub fn program_folder(&self) -> PathBuf {
        self.0.join(PROGRAM_FOLDER)
    }

    /// Into the program's folder, which `name` must not lead out of.
    pub fn write(&self, name: &str, bytes: &[u8]) -> SandboxResult<()> {
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(SandboxError(format!("{} is no name for a program's file", quote(name))));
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

    pub fn setup(&self, isolation: Isolation, purpose: Purpose, toolchain: &Toolchain) -> Setup {
        let path = format!("{}/bin:/usr/bin:/bin", toolchain.home().display());
        let environment = [("PATH", path.as_str()), ("LANG", "C.UTF-8"), ("HOME", "."), ("TMPDIR", ".")];
        // NumPy would start a thread for each core, and spend the program's time on them.
        let one_thread = [("OPENBLAS_NUM_THREADS", "1"), ("OMP_NUM_THREADS", "1")];
        let environment = environment
            .into_iter()
            .chain(one_thread)
            .map(|(name, value)| (name.into(), value.into()))
            .collect();
        let is_script = toolchain.language.id == SCRIPT.id;
        Setup {
            isolation,
            purpose,
            is_script,
            has_fork_server: false,
            needs: toolchain.language.needs,
            readable: toolchain.readable.clone(),
            job: self.0.clone(),
            environment,
        }
    }
}

impl Drop for JobFolder {
    fn drop(&mut self) {
        _ = sandbox::remove_folder(&self.0);
    }
}

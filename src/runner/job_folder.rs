//! The scratch folder in which one program is built and run.

use std::path::{Path, PathBuf};

use super::toolchain::Toolchain;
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

    pub fn setup(&self, isolation: Isolation, purpose: Purpose, toolchain: &Toolchain) -> Setup {
        let path = format!("{}/bin:/usr/bin:/bin", toolchain.home().display());
        let environment = [("PATH", path.as_str()), ("LANG", "C.UTF-8"), ("HOME", "."), ("TMPDIR", ".")];
        let environment = environment.map(|(name, value)| (name.into(), value.into())).into();
        Setup { isolation, purpose, readable: toolchain.readable.clone(), job: self.0.clone(), environment }
    }
}

impl Drop for JobFolder {
    fn drop(&mut self) {
        _ = sandbox::remove_folder(&self.0);
    }
}

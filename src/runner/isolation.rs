//! Finds out which kind of sandbox works on this machine.

use std::path::PathBuf;

use tokio::sync::OnceCell;

use super::job_folder::JobFolder;
use crate::model::Isolation;
use crate::sandbox::{
    ONLY_ON_LINUX, Purpose, Sandbox, SandboxError, SandboxResult, SandboxSetup, ToolchainNeeds,
};

/// Chooses the kind of sandbox once. A failure is not remembered, so a daemon notices when the machine is fixed.
pub struct IsolationChooser {
    scratch: PathBuf,
    /// `None` for the best that the machine has.
    wanted: Option<Isolation>,
    chosen: OnceCell<Isolation>,
}

impl IsolationChooser {
    pub fn new(scratch: PathBuf, wanted: Option<Isolation>) -> Self {
        Self { scratch, wanted, chosen: OnceCell::new() }
    }

    /// The best kind of sandbox that works, unless one was insisted on.
    pub async fn choose(&self) -> SandboxResult<Isolation> {
        let first_that_works = || async {
            if !cfg!(target_os = "linux") {
                return Err(SandboxError(ONLY_ON_LINUX.into()));
            }
            let kinds =
                self.wanted.map_or(vec![Isolation::Namespaces, Isolation::Landlock], |wanted| vec![wanted]);
            let mut causes = Vec::new();
            for isolation in kinds {
                match self.try_isolation(isolation).await {
                    Ok(_) => return Ok(isolation),
                    Err(cause) => causes.push(format!("{isolation}: {cause}")),
                }
            }
            let causes = causes.join("; ");
            Err(SandboxError(format!("programs are refused, since there is no sandbox ({causes})")))
        };
        self.chosen.get_or_try_init(first_that_works).await.copied()
    }

    /// Opens an empty sandbox of this kind. If that works but cannot hide other files' sizes and times, this says why.
    pub async fn try_isolation(&self, isolation: Isolation) -> SandboxResult<Option<String>> {
        let job = JobFolder::new(&self.scratch)?;
        let setup = SandboxSetup {
            isolation,
            purpose: Purpose::Run,
            is_script: false,
            has_fork_server: false,
            has_fixed_addresses: false,
            needs: ToolchainNeeds::NONE,
            job: job.0.clone(),
            readable: Vec::new(),
            environment: Vec::new(),
        };
        Ok(Sandbox::open(&setup).await?.metadata_obstacle)
    }
}

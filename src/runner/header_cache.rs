//! A precompiled `bits/stdc++.h`, which most of a typical C++ compile goes on.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::compile::{COMPILE_LIMITS, bare_task};
use super::job_folder::JobFolder;
use super::languages::CPP_FLAGS;
use super::program::LocalProgram;
use crate::model::MIB;
use crate::sandbox::{Ending, Purpose, Resources, Sandbox, SandboxError, SandboxResult};

const HEADER: &str = "bits/stdc++.h";

/// Building it costs about three compiles, so a single submission should not.
const WORTH_IT_FROM: usize = 3;

/// One precompiled header for each build of g++.
pub struct HeaderCache {
    root: PathBuf,
    /// How many programs have wanted one that was not there.
    wanted: AtomicUsize,
}

impl HeaderCache {
    pub fn new(root: PathBuf) -> Self {
        Self { root, wanted: AtomicUsize::new(0) }
    }

    /// A folder for the include path, in which g++ finds the precompiled header first.
    pub async fn folder_for(&self, program: &LocalProgram, source: &str, scratch: &Path) -> Option<PathBuf> {
        source.find(HEADER)?;
        let toolchain = &program.toolchain;
        // g++ ignores a header that another build of it made, so a stale one only costs time.
        let built = toolchain.tool.metadata().and_then(|tool| tool.modified()).ok()?;
        let key = blake3::hash(format!("{:?} {built:?} {CPP_FLAGS}", toolchain.tool).as_bytes());
        let folder = self.root.join(&key.to_hex()[..16]);
        if folder.exists() {
            return Some(folder);
        }
        // One program builds it. The others do without meanwhile, and so keep their cores busy.
        let is_builder = self.wanted.fetch_add(1, Ordering::Relaxed) + 1 == WORTH_IT_FROM;
        (is_builder && self.build(program, scratch, &folder).await.is_ok()).then_some(folder)
    }

    async fn build(&self, program: &LocalProgram, scratch: &Path, folder: &Path) -> SandboxResult<()> {
        let (job, toolchain) = (JobFolder::new(scratch)?, &program.toolchain);
        std::fs::create_dir(job.program_folder().join("bits"))?;
        std::fs::write(job.program_folder().join("all.h"), format!("#include <{HEADER}>\n"))?;
        let mut command = vec![toolchain.tool.display().to_string()];
        command
            .extend(format!("{CPP_FLAGS} -x c++-header all.h -o {HEADER}.gch").split(' ').map(String::from));
        let limits = Resources { output_bytes: 1024 * MIB as u64, ..COMPILE_LIMITS };
        let setup = job.setup(program.isolation, Purpose::Compile, toolchain);
        let outcome = Sandbox::open(&setup).await?.run(&bare_task(command, limits), &[]).await?;
        if outcome.ending != Ending::Status(0) {
            return Err(SandboxError(outcome.stderr));
        }
        // g++ looks here for the plain header too, as when a program includes it twice.
        std::fs::write(job.program_folder().join(HEADER), format!("#include_next <{HEADER}>\n"))?;
        // After a power cut, the folder must not hold half a header.
        std::fs::File::open(job.program_folder().join(format!("{HEADER}.gch")))?.sync_all()?;
        std::fs::create_dir_all(&self.root)?;
        Ok(std::fs::rename(job.program_folder(), folder)?)
    }
}

//! A precompiled `bits/stdc++.h`, which most of a typical C++ compile goes on.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::languages::CPP_FLAGS;
use super::toolchain::Toolchain;
use super::{COMPILE_LIMITS, Job, Runner, compile_task};
use crate::model::MIB;
use crate::sandbox::{self, Ending, Limits, Purpose, SandboxError};

const HEADER: &str = "bits/stdc++.h";

/// Building it costs about three compiles, so a single submission should not.
const WORTH_IT_FROM: usize = 3;

#[derive(Default)]
pub struct HeaderCache {
    wanted: AtomicUsize,
}

impl Runner {
    /// A folder for the include path, in which g++ finds the precompiled header first.
    pub(super) async fn header_folder(&self, toolchain: &Toolchain, source: &[u8]) -> Option<PathBuf> {
        memchr::memmem::find(source, HEADER.as_bytes())?;
        // g++ ignores a header that another build of it made, so a stale one only costs time.
        let built = toolchain.tool.metadata().and_then(|tool| tool.modified()).ok()?;
        let key = blake3::hash(format!("{:?} {built:?} {CPP_FLAGS}", toolchain.tool).as_bytes());
        let folder = self.cache.join(&key.to_hex()[..16]);
        if folder.exists() {
            return Some(folder);
        }
        // One program builds it. The others do without meanwhile, and so keep their cores busy.
        let is_builder = self.header.wanted.fetch_add(1, Ordering::Relaxed) + 1 == WORTH_IT_FROM;
        (is_builder && self.build_header(toolchain, &folder).await.is_ok()).then_some(folder)
    }

    async fn build_header(&self, toolchain: &Toolchain, folder: &Path) -> Result<(), SandboxError> {
        let job = Job::new(&self.scratch)?;
        std::fs::create_dir(job.program_folder().join("bits"))?;
        std::fs::write(job.program_folder().join("all.h"), format!("#include <{HEADER}>\n"))?;
        let mut command = vec![toolchain.tool.display().to_string()];
        command
            .extend(format!("{CPP_FLAGS} -x c++-header all.h -o {HEADER}.gch").split(' ').map(String::from));
        let limits = Limits { output_bytes: 1024 * MIB as u64, ..COMPILE_LIMITS };
        let plan = job.plan(self.isolation().await?, Purpose::Compile, toolchain);
        let outcome = sandbox::Sandbox::open(&plan).await?.run(&compile_task(command, limits), &[]).await?;
        if outcome.ending != Ending::Status(0) {
            return Err(SandboxError(outcome.stderr));
        }
        // g++ looks here for the plain header too, as when a program includes it twice.
        std::fs::write(job.program_folder().join(HEADER), format!("#include_next <{HEADER}>\n"))?;
        // After a power cut, the folder must not hold half a header.
        std::fs::File::open(job.program_folder().join(format!("{HEADER}.gch")))?.sync_all()?;
        std::fs::create_dir_all(&self.cache)?;
        Ok(std::fs::rename(job.program_folder(), folder)?)
    }
}

//! A precompiled `bits/stdc++.h`, since a typical C++ compile spends most of its time on that header.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::compiler::COMPILE_LIMITS;
use super::diagnostics;
use super::job_folder::JobFolder;
use super::languages::CPP_FLAGS;
use super::program::LocalProgram;
use crate::model::MIB;
use crate::sandbox::{Ending, Purpose, Resources, Sandbox, SandboxError, SandboxResult, SandboxTask};
use crate::source::ParsedSource;
use crate::tasks::locked;

pub const HEADER: &str = "bits/stdc++.h";

/// Building it costs about three compiles, so a single submission should not.
const WORTH_IT_FROM: usize = 3;

/// One precompiled header for each build of g++ and each standard.
pub struct HeaderCache {
    root: PathBuf,
    /// How many programs have wanted each one that was not there.
    wanted: Mutex<HashMap<PathBuf, usize>>,
}

/// Whether the header is on the first line of a file's code.
pub fn is_included_first(entry_point: &ParsedSource) -> bool {
    entry_point.without_comments().trim_start().lines().next().is_some_and(|line| line.contains(HEADER))
}

/// Whether a compiler's `words` might be different without the precompiled header.
///
/// A header that comes first leaves g++ just as the plain one would, so an error in the program's lines is the program's.
pub fn may_be_to_blame(comes_first: bool, words: &str) -> bool {
    let is_named = words.lines().any(|line| {
        let is_in_header = line.contains(&format!("{HEADER}:")) && line.contains("error: ");
        is_in_header || ["PCH", ".gch", "internal compiler error"].iter().any(|sign| line.contains(sign))
    });
    !comes_first || is_named || diagnostics::find(words).is_empty()
}

impl HeaderCache {
    pub fn new(root: PathBuf) -> Self {
        Self { root, wanted: Mutex::default() }
    }

    /// A folder for the include path, in which g++ finds the precompiled header first.
    pub async fn folder_for(&self, program: &LocalProgram, standard: Option<&str>) -> Option<PathBuf> {
        self.find_or_build(program, standard, 1).await
    }

    /// Builds the usual one now, unless it is there or another is building it.
    pub async fn prepare(&self, program: &LocalProgram) {
        self.find_or_build(program, None, WORTH_IT_FROM).await;
    }

    /// The caller counts as this many `programs`.
    async fn find_or_build(
        &self,
        program: &LocalProgram,
        standard: Option<&str>,
        programs: usize,
    ) -> Option<PathBuf> {
        let toolchain = &program.toolchain;
        let flags =
            Vec::from_iter([CPP_FLAGS, &toolchain.language.compile_flags].into_iter().chain(standard))
                .join(" ");
        // g++ ignores a header that another build of it made, so a stale one only costs time.
        let built = toolchain.tool.metadata().and_then(|tool| tool.modified()).ok()?;
        let key = blake3::hash(format!("{:?} {built:?} {flags}", toolchain.tool).as_bytes());
        let folder = self.root.join(&key.to_hex()[..16]);
        if folder.exists() {
            return Some(folder);
        }
        // One program builds it. The others do without meanwhile, and so keep their cores busy.
        let is_builder = {
            let mut all = locked(&self.wanted);
            let wanted = all.entry(folder.clone()).or_default();
            let before = std::mem::replace(wanted, *wanted + programs);
            before < WORTH_IT_FROM && *wanted >= WORTH_IT_FROM
        };
        if !is_builder || Self::build(program, &flags, &folder).await.is_err() {
            return None;
        }
        // The count starts again, so that the header is rebuilt if somebody deletes the cache.
        locked(&self.wanted).remove(&folder);
        Some(folder)
    }

    async fn build(program: &LocalProgram, flags: &str, folder: &Path) -> SandboxResult<()> {
        let job = JobFolder::beside(&program.job)?;
        let toolchain = &program.toolchain;
        std::fs::create_dir(job.program_folder().join("bits"))?;
        std::fs::write(job.program_folder().join("all.h"), format!("#include <{HEADER}>\n"))?;
        let mut command = vec![toolchain.tool.display().to_string()];
        command.extend(
            format!("{flags} -x c++-header all.h -o {HEADER}.gch").split_whitespace().map(String::from),
        );
        let limits = Resources { output_bytes: 1024 * MIB as u64, ..COMPILE_LIMITS };
        let setup = toolchain.sandbox_setup(&job, program.isolation, Purpose::Compile);
        let outcome = Sandbox::open(&setup).await?.run(&SandboxTask::bare(command, limits), &[]).await?;
        if outcome.ending != Ending::Status(0) {
            return Err(SandboxError(outcome.stderr));
        }
        // g++ looks here for the plain header too, as when a program includes it twice.
        std::fs::write(job.program_folder().join(HEADER), format!("#include_next <{HEADER}>\n"))?;
        // After a power cut, the folder must not hold half a header.
        std::fs::File::open(job.program_folder().join(format!("{HEADER}.gch")))?.sync_all()?;
        std::fs::create_dir_all(folder.parent().unwrap_or(folder))?;
        Ok(std::fs::rename(job.program_folder(), folder)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::languages::CPP;

    #[test]
    fn only_an_error_that_the_header_could_have_caused_is_worth_another_compile() {
        let source = "// s101\n\n#include <bits/stdc++.h>\nint x\n";
        let may_be_to_blame = |source: &str, words: &str| {
            may_be_to_blame(is_included_first(&ParsedSource::new(source, CPP)), words)
        };
        let own = "main.cpp:4:6: error: expected ';'";
        assert!(!may_be_to_blame(source, own));
        assert!(may_be_to_blame(&format!("#pragma GCC target(\"avx2\")\n{source}"), own));
        assert!(may_be_to_blame(source, "main.cpp:3:9: fatal error: cannot read PCH file"));
        assert!(may_be_to_blame(source, &format!("/cache/bits/stdc++.h:1:2: error: #error damaged\n{own}")));
        assert!(may_be_to_blame(source, "collect2: error: ld returned 1 exit status"));
    }
}

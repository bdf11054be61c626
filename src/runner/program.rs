//! One submission on disk, and the sandboxes in which it runs.

use std::path::{Path, PathBuf};

use super::languages::{CPP_FLAGS, QUICK_LINKER};
use super::{Result, Toolchain};
use crate::model::{Isolation, MIB};
use crate::sandbox::{
    self, Ending, Limits, Outcome, Overrun, PROGRAM_FOLDER, Plan, Purpose, Sandbox, SandboxError, Task,
};

/// One submission's folder, which is removed when this is dropped.
pub(super) struct Job(pub(super) PathBuf);

pub struct Program {
    pub(super) job: Job,
    pub(super) toolchain: Toolchain,
    pub(super) isolation: Isolation,
    pub(super) source_name: String,
    pub(super) main_class: String,
}

/// How a program gets its input and gives its output, and what it may use.
#[derive(Clone)]
pub struct Conditions {
    pub limits: Limits,
    pub input_on_stdin: bool,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
}

/// A sandbox in which one program runs on one input after another.
pub struct Bench<'a> {
    program: &'a Program,
    sandbox: Sandbox,
}

impl Job {
    pub(super) fn new(scratch: &Path) -> Result<Self> {
        let name = crate::model::random_hex(6).map_err(|error| SandboxError(error.to_string()))?;
        let job = Self(scratch.join(name));
        std::fs::create_dir_all(job.program_folder())?;
        Ok(job)
    }

    pub(super) fn program_folder(&self) -> PathBuf {
        self.0.join(PROGRAM_FOLDER)
    }

    pub(super) fn plan(&self, isolation: Isolation, purpose: Purpose, toolchain: &Toolchain) -> Plan {
        let path = format!("{}/bin:/usr/bin:/bin", toolchain.home().display());
        let environment = [("PATH", path.as_str()), ("LANG", "C.UTF-8"), ("HOME", "."), ("TMPDIR", ".")];
        let environment = environment.map(|(name, value)| (name.into(), value.into())).into();
        Plan { isolation, purpose, readable: toolchain.readable.clone(), job: self.0.clone(), environment }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        _ = sandbox::remove_folder(&self.0);
    }
}

impl Program {
    pub async fn bench(&self) -> Result<Bench<'_>> {
        Ok(Bench {
            program: self,
            sandbox: Sandbox::open(&self.job.plan(self.isolation, Purpose::Run, &self.toolchain)).await?,
        })
    }

    /// The sandbox does not let a linker do this.
    pub(super) fn make_executable(&self) -> Result<()> {
        let binary = self.job.program_folder().join("main");
        if binary.is_file() {
            crate::data_folder::make_private(&binary)?;
        }
        Ok(())
    }

    /// The template is split first, so that a value with spaces stays one argument.
    pub(super) fn command(&self, template: &str, memory_mib: u64) -> Vec<String> {
        let values = [
            ("{tool}", self.toolchain.tool.display().to_string()),
            ("{home}", self.toolchain.home().display().to_string()),
            ("{memory}", memory_mib.to_string()),
            ("{stack}", memory_mib.min(1024).to_string()),
            ("{source}", self.source_name.clone()),
            ("{main}", self.main_class.clone()),
            ("{quick-linker}", QUICK_LINKER.into()),
        ];
        let fill =
            |word: &str| values.iter().fold(word.to_owned(), |word, (name, value)| word.replace(name, value));
        template.replace("{flags}", CPP_FLAGS).split_whitespace().map(fill).collect()
    }
}

impl Bench<'_> {
    pub async fn run(&mut self, conditions: &Conditions, input: &[u8]) -> Result<Outcome> {
        let Conditions { mut limits, input_on_stdin, input_file, output_file } = conditions.clone();
        let language = self.program.toolchain.language;
        let command = self.program.command(language.run, limits.memory_bytes / MIB as u64);
        limits.memory_bytes += language.extra_memory_mib * MIB as u64;
        let mut outcome = self
            .sandbox
            .run(&Task { command, limits, input_on_stdin, input_file, output_file }, input)
            .await?;
        // A request that is refused outright never shows in the memory that is used.
        let last_words = outcome.stderr.trim_end().lines().rev().take(3).chain(outcome.stdout.lines());
        if outcome.ending != Ending::Status(0) && { last_words }
            .any(|line| line.contains(language.out_of_memory))
        {
            outcome.overrun.get_or_insert(Overrun::Memory);
        }
        Ok(outcome)
    }
}

//! One submission on disk, and the sandboxes in which it runs.

use async_trait::async_trait;

use super::job_folder::JobFolder;
use super::languages::{CPP_FLAGS, QUICK_LINKER};
use super::toolchain::Toolchain;
use super::{Conditions, Executor, Program};
use crate::model::{Isolation, MIB};
use crate::sandbox::{Ending, Outcome, Overrun, Purpose, Sandbox, SandboxResult, Task};

/// A program in its folder on this machine.
pub struct LocalProgram {
    pub job: JobFolder,
    pub toolchain: Toolchain,
    pub isolation: Isolation,
    pub source_name: String,
    pub main_class: String,
}

#[async_trait]
impl Program for LocalProgram {
    async fn executor<'a>(&'a self) -> SandboxResult<Box<dyn Executor + 'a>> {
        let sandbox = Sandbox::open(&self.job.setup(self.isolation, Purpose::Run, &self.toolchain)).await?;
        Ok(Box::new(LocalExecutor { program: self, sandbox }))
    }
}

impl LocalProgram {
    /// The sandbox does not let a linker do this.
    pub fn make_executable(&self) -> SandboxResult<()> {
        let binary = self.job.program_folder().join("main");
        if binary.is_file() {
            crate::data_folder::make_private(&binary)?;
        }
        Ok(())
    }

    /// The template is split first, so that a value with spaces stays one argument.
    pub fn command(&self, template: &str, memory_mib: u64) -> Vec<String> {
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

/// Runs a program in one open sandbox.
struct LocalExecutor<'a> {
    program: &'a LocalProgram,
    sandbox: Sandbox,
}

#[async_trait]
impl Executor for LocalExecutor<'_> {
    async fn run(&mut self, conditions: &Conditions, input: &[u8]) -> SandboxResult<Outcome> {
        let Conditions { mut limits, input_on_stdin, input_file, output_file, transcribe } =
            conditions.clone();
        let language = self.program.toolchain.language;
        let command = self.program.command(language.run, limits.memory_bytes / MIB as u64);
        limits.memory_bytes += language.extra_memory_mib * MIB as u64;
        let mut outcome = self
            .sandbox
            .run(&Task { command, limits, input_on_stdin, input_file, output_file, transcribe }, input)
            .await?;
        // A request that is refused outright never shows in the memory that is used.
        let mut last_words = outcome.stderr.trim_end().lines().rev().take(3).chain(outcome.stdout.lines());
        let was_refused_memory = last_words.any(|line| line.contains(language.out_of_memory));
        if outcome.ending != Ending::Status(0) && was_refused_memory {
            outcome.overrun.get_or_insert(Overrun::Memory);
        }
        Ok(outcome)
    }
}

//! Builds one program, and tells the program's faults from the machine's.

use std::path::PathBuf;
use std::time::Duration;

use super::dialect::{Dialect, Writer};
use super::job_folder::JobFolder;
use super::languages::{CPP, PYTHON, QUICK_LINKER};
use super::layout::Layout;
use super::local::LocalRunner;
use super::program::LocalProgram;
use super::toolchain::Toolchain;
use super::{build_cache, diagnostics, header_cache, python, source};
use crate::model::encoding::decode;
use crate::model::{MIB, SourceFile};
use crate::sandbox::{
    Ending, Outcome, Overrun, Purpose, Resources, Sandbox, SandboxError, SandboxResult, Task,
};

pub const COMPILE_LIMITS: Resources = Resources {
    cpu: Duration::from_secs(30),
    memory_bytes: 2048 * MIB as u64,
    output_bytes: 64 * MIB as u64,
};

/// Whether a program that fails to build gets a second chance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Retry {
    Never,
    /// The precompiled header and the quick linker must never be why a program fails.
    WithoutSpeedUps,
}

/// How a refusal begins if the compiler ran out of time, as it would in any other dialect.
pub const OVER_TIME: &str = "compiling went over its limit";

impl LocalRunner {
    /// The inner error is the compiler's words.
    pub(super) async fn build(
        &self,
        toolchain: &Toolchain,
        files: &[SourceFile],
        dialect: Dialect,
        retry: Retry,
    ) -> SandboxResult<Result<LocalProgram, String>> {
        let language = toolchain.language;
        let Layout { files, units, main_class, text } = Layout::new(files, dialect);
        let looks_beside_itself = language.looks_beside_itself.iter().any(|sign| text.contains(sign));
        let mut program = LocalProgram {
            units,
            main_class: main_class.clone().unwrap_or_default(),
            runtime_flag: dialect.runtime_flag(),
            file_names: source::file_names_in(&text, language.id).into_iter().collect(),
            runs_in_work_folder: looks_beside_itself && dialect.writer == Writer::Student,
            ..LocalProgram::new(JobFolder::new(&self.scratch)?, toolchain.clone(), self.isolation().await?)
        };
        for file in &files {
            program.job.write(&file.file_name, &file.source)?;
        }

        if toolchain.compile.is_empty() {
            return Ok(Ok(program));
        }

        let cache = language.cache.zip(toolchain.first_build.as_ref()).map(|(name, first_build)| {
            let own = program.job.program_folder().join(name);
            build_cache::link(&first_build.program_folder().join(name), &own);
            own
        });
        let headers = match language.id {
            CPP => self.header_cache.folder_for(&program, &text, dialect.standard, &self.scratch).await,
            _ => None,
        };
        let template = format!("{} {}", language.compile_variables, toolchain.compile);
        let memory_mib = COMPILE_LIMITS.memory_bytes / MIB as u64;
        let mut command = [program.command(&template, memory_mib), dialect.flags()].concat();
        let mut outcome = run_compiler(&program, command.clone(), headers.clone()).await?;
        let may_be_linker = || {
            command.iter().any(|word| word == QUICK_LINKER)
                && outcome.overrun.is_none()
                && diagnostics::find(&outcome.stderr).is_empty()
        };
        let may_be_header = || headers.is_some() && header_cache::may_be_to_blame(&text, &outcome.stderr);
        let has_failed = outcome.ending != Ending::Status(0);
        if retry == Retry::WithoutSpeedUps && has_failed && (may_be_header() || may_be_linker()) {
            command.retain(|word| word != QUICK_LINKER);
            outcome = run_compiler(&program, command, None).await?;
        }

        program.warnings.clone_from(&outcome.stderr);
        if let Some(cache) = cache {
            _ = std::fs::remove_dir_all(cache);
        }
        // A copy would not heed a teacher's flags.
        if language.name == PYTHON.0 && language.run_flags.is_empty() {
            program.preloads = python::preloads(&decode(&files[0].source), &outcome);
        }
        if let Some(words) = refusal(outcome) {
            return Ok(Err(words));
        }
        if main_class.is_none() {
            return Ok(Err("no class has a method `main`".into()));
        }
        program.job.make_executable()?;
        Ok(Ok(program))
    }
}

/// Fails if the machine, and not the source, may be why the compiler did.
pub async fn run_compiler(
    program: &LocalProgram,
    mut command: Vec<String>,
    headers: Option<PathBuf>,
) -> SandboxResult<Outcome> {
    let mut setup = program.job.setup(program.isolation, Purpose::Compile, &program.toolchain);
    command.extend(headers.iter().map(|headers| format!("-I{}", headers.display())));
    setup.readable.extend(headers);
    let kills_before = out_of_memory_kills();
    let outcome = Sandbox::open(&setup).await?.run(&Task::bare(command, COMPILE_LIMITS), &[]).await?;
    // A compiler is several processes, and the first outlives one that is killed. Its words about that
    // prove nothing, since `#error` can print the same.
    let was_killed = outcome.ending.is_killed() || out_of_memory_kills() != kills_before;
    match outcome.overrun {
        _ if outcome.ending == Ending::Status(0) => Ok(outcome),
        Some(Overrun::Starved) => Err(SandboxError("the machine was too busy to compile the program".into())),
        Some(Overrun::Cpu | Overrun::Idle) => Ok(outcome),
        _ if was_killed => {
            Err(SandboxError("the system killed the compiler, perhaps for want of memory".into()))
        }
        _ => Ok(outcome),
    }
}

/// How many processes Linux has ended for want of memory, on the whole machine.
fn out_of_memory_kills() -> Option<u64> {
    let counters = std::fs::read_to_string("/proc/vmstat").ok()?;
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

/// What to tell the student, if the compiler failed.
pub fn refusal(outcome: Outcome) -> Option<String> {
    let words = format!("{}{}", outcome.stderr, outcome.stdout).trim().to_owned();
    Some(match (outcome.ending, outcome.overrun) {
        (Ending::Status(0), _) => return None,
        (_, Some(Overrun::Cpu)) => {
            format!("{OVER_TIME} of {:?}\n{words}", COMPILE_LIMITS.cpu)
        }
        // The compiler takes this for a fault of its own, and asks for a report.
        _ if words.contains("File size limit exceeded") || words.contains("SIGXFSZ") => {
            format!("error: the compiled program is over {} MiB", COMPILE_LIMITS.output_bytes / MIB as u64)
        }
        (_, Some(Overrun::Idle)) => "the compiler hung, waiting for a device that the source names".into(),
        (Ending::Signal(signal), _) => format!("the compiler was stopped by {signal}\n{words}"),
        (Ending::Status(_), _) => words,
    })
}

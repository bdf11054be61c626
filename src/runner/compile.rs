//! Builds one program, and tells the program's faults from the machine's.

use std::path::PathBuf;
use std::time::Duration;

use super::job_folder::JobFolder;
use super::languages::{self, CPP, JAVA, NEWER_CPP, QUICK_LINKER};
use super::local::LocalRunner;
use super::program::LocalProgram;
use super::toolchain::Toolchain;
use super::{java, source};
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

/// Which C++ a program is taken to be in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standard {
    Students,
    Newer,
}

impl LocalRunner {
    /// The inner error is the compiler's words.
    pub(super) async fn build(
        &self,
        toolchain: &Toolchain,
        files: &[SourceFile],
        standard: Standard,
        retry: Retry,
    ) -> SandboxResult<Result<LocalProgram, String>> {
        let (entry, others) =
            files.split_first().ok_or_else(|| SandboxError("a program has no files".into()))?;
        let (language, source) = (toolchain.language, source::tidy(&entry.source));
        let names = match language.id {
            JAVA => java::names(&source),
            _ => java::Names { file: "main".into(), main: Some(String::new()) },
        };
        let is_source =
            |file: &SourceFile| languages::of_file(&file.file_name).is_some_and(|own| own.id == language.id);
        // The dot keeps a name from being taken for an option.
        let as_argument = |file: &SourceFile| format!("./{}", file.file_name);
        let program = LocalProgram {
            job: JobFolder::new(&self.scratch)?.into(),
            toolchain: toolchain.clone(),
            isolation: self.isolation().await?,
            source_name: match others {
                [] => format!("{}.{}", names.file, language.extensions[0]),
                _ => as_argument(entry),
            },
            other_sources: others.iter().filter(|file| is_source(file)).map(as_argument).collect(),
            main_class: names.main.clone().unwrap_or_default(),
            run: language.run,
        };
        program.job.write(&program.source_name, source.as_bytes())?;
        let mut all_sources = source;
        for file in others {
            if is_source(file) || source::is_header(&file.file_name) {
                let text = source::tidy(&file.source);
                program.job.write(&file.file_name, text.as_bytes())?;
                all_sources += &text;
            } else {
                program.job.write(&file.file_name, &file.source)?;
            }
        }

        let headers = match (language.id, standard) {
            (CPP, Standard::Students) => {
                self.header_cache.folder_for(&program, &all_sources, &self.scratch).await
            }
            _ => None,
        };
        let mut command = program.command(toolchain.compile, 0);
        command.extend((standard == Standard::Newer).then(|| NEWER_CPP.into()));
        let mut outcome = run_compiler(&program, command.clone(), headers.clone()).await?;
        let may_be_linker = command.iter().any(|word| word == QUICK_LINKER) && outcome.overrun.is_none();
        let failed_with_speed_ups =
            outcome.ending != Ending::Status(0) && (headers.is_some() || may_be_linker);
        if retry == Retry::WithoutSpeedUps && failed_with_speed_ups {
            command.retain(|word| word != QUICK_LINKER);
            outcome = run_compiler(&program, command, None).await?;
        }

        if let Some(words) = refusal(outcome) {
            return Ok(Err(words));
        }
        if names.main.is_none() {
            return Ok(Err("no class has a method `main`".into()));
        }
        program.make_executable()?;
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
    let outcome = Sandbox::open(&setup).await?.run(&bare_task(command, COMPILE_LIMITS), &[]).await?;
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
            format!("compiling went over its limit of {:?}\n{words}", COMPILE_LIMITS.cpu)
        }
        (_, Some(Overrun::Idle)) => "the compiler hung, waiting for a device that the source names".into(),
        (Ending::Signal(signal), _) => format!("the compiler was stopped by {signal}\n{words}"),
        (Ending::Status(_), _) => words,
    })
}

/// With no input and no files.
pub fn bare_task(command: Vec<String>, limits: Resources) -> Task {
    let (input_on_stdin, input_file, output_file, transcribe, attachments, read_back, patience) =
        Default::default();
    Task {
        command,
        limits,
        input_on_stdin,
        input_file,
        output_file,
        transcribe,
        attachments,
        read_back,
        patience,
    }
}

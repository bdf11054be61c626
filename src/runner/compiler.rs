//! Runs a compiler in the sandbox, and tells the program's faults from the machine's.

use std::path::PathBuf;
use std::time::Duration;

use super::interface::CompileError;
use super::program::LocalProgram;
use crate::model::MIB;
use crate::sandbox::{
    Ending, Outcome, Overrun, Purpose, Resources, Sandbox, SandboxError, SandboxResult, SandboxTask,
};

pub const COMPILE_LIMITS: Resources = Resources {
    cpu: Duration::from_secs(30),
    memory_bytes: 2048 * MIB as u64,
    output_bytes: 64 * MIB as u64,
};

/// Fails if the machine, and not the source, may be why the compiler did.
pub async fn run_compiler(
    program: &LocalProgram,
    mut command: Vec<String>,
    headers: Option<PathBuf>,
) -> SandboxResult<Outcome> {
    let mut setup = program.toolchain.sandbox_setup(&program.job, program.isolation, Purpose::Compile);
    command.extend(headers.iter().map(|headers| format!("-I{}", headers.display())));
    setup.readable.extend(headers);
    let kills_before = out_of_memory_kills();
    let outcome = Sandbox::open(&setup).await?.run(&SandboxTask::bare(command, COMPILE_LIMITS), &[]).await?;
    // A compiler is several processes, and the first outlives one that is killed. Its words about that
    // prove nothing, since `#error` can print the same.
    let was_killed = outcome.ending.is_killed() || out_of_memory_kills() != kills_before;
    match outcome.overrun {
        _ if outcome.ending == Ending::Status(0) => Ok(outcome),
        Some(Overrun::Starved) => Err(SandboxError("the machine was too busy to compile the program".into())),
        Some(Overrun::Cpu | Overrun::Idle) => Ok(outcome),
        _ if was_killed => {
            Err(SandboxError("the system killed the compiler, perhaps because memory ran out".into()))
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
pub fn refusal(outcome: Outcome) -> Option<CompileError> {
    let words = format!("{}{}", outcome.stderr, outcome.stdout).trim().to_owned();
    let message = match (outcome.ending, outcome.overrun) {
        (Ending::Status(0), _) => return None,
        (_, Some(Overrun::Cpu)) => {
            format!("compiling went over its limit of {:?}\n{words}", COMPILE_LIMITS.cpu)
        }
        // The compiler takes this for a fault of its own, and asks for a report.
        _ if words.contains("File size limit exceeded") || words.contains("SIGXFSZ") => {
            format!("error: the compiled program is over {} MiB", COMPILE_LIMITS.output_bytes / MIB as u64)
        }
        (_, Some(Overrun::Idle)) => "the compiler hung, waiting for a device that the source names".into(),
        (Ending::Signal(signal), _) => format!("the compiler was stopped by {signal}\n{words}"),
        (Ending::Status(_), _) => words,
    };
    Some(CompileError { timed_out: outcome.overrun == Some(Overrun::Cpu), ..CompileError::new(message) })
}

//! From what a program did to a verdict.

use std::time::Duration;

use crate::model::text::count;
use crate::model::{Answer, Error, Io, MIB, Result, Settings, Verdict};
use crate::problems::Problem;
use crate::runner::{Conditions, Executor};
use crate::sandbox::{Ending, Outcome, Overrun, Resources};
use crate::scoring::{Comparison, compare_output, file_names};

/// How programs are run on one problem's cases in one suite.
pub struct Trial {
    problem: &'static dyn Problem,
    io: Option<Io>,
    conditions: Conditions,
}

pub struct Tried {
    pub comparison: Comparison,
    pub cpu: Duration,
    pub memory_kib: u64,
    /// How it departed from the statement's way of reading and writing.
    pub departure: Option<String>,
}

impl Trial {
    pub fn new(problem: &'static dyn Problem, settings: &Settings) -> Self {
        let limits = Resources {
            cpu: Duration::from_millis(
                settings.time_limit_ms.unwrap_or(problem.statement().time_limit_ms) as u64
            ),
            memory_bytes: settings.memory_mib() as u64 * MIB as u64,
            output_bytes: settings.output_mib() as u64 * MIB as u64,
        };
        let [input_file, output_file] = file_names(problem).map(Some);
        let input_file = input_file.filter(|_| settings.io != Some(Io::Stdio));
        let conditions =
            Conditions { limits, input_on_stdin: settings.io != Some(Io::Files), input_file, output_file };
        Self { problem, io: settings.io, conditions }
    }

    /// A `doubtful` time-out is run again even if the machine seemed quiet, since a busy neighbour
    /// can slow a core without taking it.
    pub async fn run(
        &self,
        bench: &mut (dyn Executor + '_),
        input: &[u8],
        answer: Answer,
        doubtful: bool,
    ) -> Result<Tried> {
        let mut outcome = bench.run(&self.conditions, input).await?;
        let not_its_fault = match outcome.overrun {
            Some(Overrun::Cpu) => doubtful || outcome.wall > outcome.cpu.mul_f32(1.5),
            Some(Overrun::Starved) => true,
            Some(_) => false,
            None => outcome.ending == Ending::Signal("SIGKILL".into()),
        };
        if not_its_fault {
            outcome = bench.run(&self.conditions, input).await?;
        }
        let (comparison, departure) = match self.failure(&outcome)? {
            Some((verdict, message)) => (Comparison { verdict, given: None, message: Some(message) }, None),
            None => self.compare(&outcome, answer),
        };
        Ok(Tried { comparison, departure, cpu: outcome.cpu, memory_kib: outcome.memory_kib })
    }

    /// Resources come before signals, so that an overrun is not reported as a crash.
    fn failure(&self, outcome: &Outcome) -> Result<Option<(Verdict, String)>> {
        let Resources { cpu, memory_bytes, output_bytes } = self.conditions.limits;
        let mib = |bytes: u64| bytes / MIB as u64;
        let crash = |how: String| match outcome.stderr.trim() {
            "" => (Verdict::RuntimeError, how),
            last_words => (Verdict::RuntimeError, format!("{how}: {last_words}")),
        };
        Ok(Some(match (outcome.overrun, &outcome.ending) {
            (Some(Overrun::Starved), _) => {
                return Err(Error::Internal("the machine was too busy to run the program".into()));
            }
            (Some(Overrun::Cpu), _) => (Verdict::TimeLimit, format!("used more than {cpu:?} of CPU time")),
            (Some(Overrun::Idle), _) => {
                (Verdict::TimeLimit, format!("was still asleep or waiting, well after the limit of {cpu:?}"))
            }
            (Some(Overrun::Memory), _) => {
                (Verdict::MemoryLimit, format!("needed more than {} MiB of memory", mib(memory_bytes)))
            }
            (Some(Overrun::Output), _) => (
                Verdict::OutputLimit,
                format!("wrote more than {} MiB, or hundreds of files", mib(output_bytes)),
            ),
            (Some(Overrun::Threads), _) => (Verdict::RuntimeError, "went over the limit on threads".into()),
            (None, Ending::Status(0)) => return Ok(None),
            (None, Ending::Status(status)) => crash(format!("exited with status {status}")),
            (None, Ending::Signal(signal)) => crash(format!("killed by {signal}{}", meaning(signal))),
        }))
    }

    fn compare(&self, outcome: &Outcome, answer: Answer) -> (Comparison, Option<String>) {
        let [input_name, output_name] = file_names(self.problem);
        let file = outcome.output_file.as_deref().filter(|words| !words.trim().is_empty());
        // If it wrote the file, standard output may hold anything.
        let output = match self.io {
            Some(Io::Files) => file.unwrap_or(""),
            Some(Io::Stdio) => &outcome.stdout,
            None => file.unwrap_or(&outcome.stdout),
        };
        let mut comparison = compare_output(answer, output);
        let used_stdout = file.is_none() && !outcome.stdout.trim().is_empty();
        let mut departure = None;
        match (self.io, self.problem.statement().uses_files) {
            (Some(Io::Files), _) if used_stdout => {
                comparison.message =
                    Some(format!("the answer must be written to {output_name}, not to standard output"));
            }
            (Some(Io::Stdio), _) if file.is_some() && comparison.verdict == Verdict::NoAnswer => {
                comparison.message =
                    Some(format!("the answer must be written to standard output, not to {output_name}"));
            }
            (None, true) if used_stdout || outcome.read_stdin => {
                departure = Some(format!(
                    "the statement says {input_name} and {output_name}, not standard input and output"
                ));
            }
            (None, false) if file.is_some() => {
                departure = Some(format!("writes {output_name}; the statement says standard output"))
            }
            _ => {}
        }
        (comparison, departure)
    }
}

fn meaning(signal: &str) -> &'static str {
    match signal {
        "SIGSEGV" | "SIGBUS" => " (a bad memory access)",
        "SIGFPE" => " (a division by zero)",
        "SIGABRT" => " (an abort or a failed assertion)",
        _ => "",
    }
}

/// After this many time-outs, cases that cannot change the score are skipped.
pub const MOST_TIME_OUTS: usize = 3;

pub fn skipped() -> Comparison {
    let message =
        format!("not run after {}, since it cannot change the score", count(MOST_TIME_OUTS, "time-out"));
    Comparison { verdict: Verdict::Skipped, given: None, message: Some(message) }
}

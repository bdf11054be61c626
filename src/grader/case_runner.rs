//! Runs a program on one input, and turns what it did into a verdict.

use std::time::Duration;

use crate::model::{Answer, Error, Io, MIB, Result, Settings, Usage, Verdict};
use crate::problems::Problem;
use crate::runner::{Conditions, Executor};
use crate::sandbox::{Ending, Outcome, Overrun, Resources};
use crate::scoring::{Comparison, compare_output, file_names};

/// How programs are run on one problem's cases in one suite.
pub struct CaseRunner {
    problem: &'static dyn Problem,
    io: Option<Io>,
    conditions: Conditions,
}

/// What to make of a time-out on a machine that seemed quiet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimeOut {
    /// Run the case again, since a busy neighbour can slow a core without taking it.
    Confirm,
    Believe,
}

/// What came of one input.
pub struct CaseRun {
    pub comparison: Comparison,
    pub usage: Usage,
    /// How it departed from the statement's way of reading and writing.
    pub io_note: Option<String>,
}

impl CaseRunner {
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
        let conditions = Conditions {
            limits,
            input_on_stdin: settings.io != Some(Io::Files),
            input_file,
            output_file,
            transcribe: false,
        };
        Self { problem, io: settings.io, conditions }
    }

    /// The same, with a transcript in each outcome.
    pub fn transcribing(mut self) -> Self {
        self.conditions.transcribe = true;
        self
    }

    pub async fn run(
        &self,
        executor: &mut dyn Executor,
        input: &[u8],
        answer: Answer,
        time_out: TimeOut,
    ) -> Result<CaseRun> {
        self.judge(&self.execute(executor, input, time_out).await?, answer)
    }

    pub async fn execute(
        &self,
        executor: &mut dyn Executor,
        input: &[u8],
        time_out: TimeOut,
    ) -> Result<Outcome> {
        let mut outcome = executor.run(&self.conditions, input).await?;
        let machine_was_busy = outcome.wall > outcome.cpu.mul_f32(1.5);
        let may_not_be_its_fault = match outcome.overrun {
            Some(Overrun::Cpu) => time_out == TimeOut::Confirm || machine_was_busy,
            Some(Overrun::Starved) => true,
            Some(_) => false,
            None => outcome.ending.is_killed(),
        };
        if may_not_be_its_fault {
            outcome = executor.run(&self.conditions, input).await?;
        }
        Ok(outcome)
    }

    pub fn judge(&self, outcome: &Outcome, answer: Answer) -> Result<CaseRun> {
        let (comparison, io_note) = match self.failure(outcome)? {
            Some((verdict, message)) => (Comparison::unanswered(verdict, Some(message)), None),
            None => self.compare(outcome, answer),
        };
        let usage = Usage { cpu_ms: outcome.cpu.as_millis() as u32, memory_kib: outcome.memory_kib as u32 };
        Ok(CaseRun { comparison, usage, io_note })
    }

    /// Limits come before signals, so that an overrun is not reported as a crash.
    pub fn failure(&self, outcome: &Outcome) -> Result<Option<(Verdict, String)>> {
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
        let mut io_note = None;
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
                io_note = Some(format!(
                    "the statement says {input_name} and {output_name}, not standard input and output"
                ));
            }
            (None, false) if file.is_some() => {
                io_note = Some(format!("writes {output_name}; the statement says standard output"))
            }
            _ => {}
        }
        (comparison, io_note)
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

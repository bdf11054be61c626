//! Turns the way that a program ended into a verdict and a message. The rules are the same for every problem.

use std::time::Duration;

use crate::model::{Error, MIB, Result, Settings, Usage, Verdict};
use crate::sandbox::{Ending, Outcome, Overrun, Resources};

/// What to make of a time-out on a machine that seemed quiet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimeOut {
    /// Run the case again, since a busy neighbour can slow a core without taking it.
    Confirm,
    Believe,
}

pub fn limits(settings: &Settings, default_time_limit_ms: i64) -> Resources {
    Resources {
        cpu: Duration::from_millis(settings.time_limit_ms.unwrap_or(default_time_limit_ms) as u64),
        memory_bytes: settings.memory_mib() as u64 * MIB as u64,
        output_bytes: settings.output_mib() as u64 * MIB as u64,
    }
}

/// Whether the process exited with status 0, within every limit.
pub fn ended_well(outcome: &Outcome) -> bool {
    outcome.overrun.is_none() && outcome.ending == Ending::Status(0)
}

/// Whether the machine starved or killed a process that had broken no limit.
pub fn was_stopped_by_the_machine(outcome: &Outcome) -> bool {
    match outcome.overrun {
        Some(overrun) => overrun == Overrun::Starved,
        None => outcome.ending.is_killed(),
    }
}

/// Whether the program should be run again, because the machine may have caused its failure.
pub fn may_not_be_its_fault(outcome: &Outcome, time_out: TimeOut) -> bool {
    let machine_was_busy = outcome.wall.saturating_sub(outcome.idle) > outcome.cpu.mul_f32(1.5);
    match outcome.overrun {
        Some(Overrun::Cpu) => time_out == TimeOut::Confirm || machine_was_busy,
        _ => was_stopped_by_the_machine(outcome),
    }
}

pub fn usage(outcome: &Outcome) -> Usage {
    Usage { cpu_ms: outcome.cpu.as_millis() as u32, memory_kib: outcome.memory_kib as u32 }
}

/// Limits come before signals, so that an overrun is not reported as a crash.
pub fn failure(outcome: &Outcome, limits: Resources) -> Result<Option<(Verdict, String)>> {
    let Resources { cpu, memory_bytes, output_bytes } = limits;
    let mib = |bytes: u64| bytes / MIB as u64;
    let crash = |how: String| match outcome.stderr.trim() {
        // A try gives its errors whole, so the message need not end with them.
        words if words.is_empty() || outcome.transcript.is_some() => (Verdict::RuntimeError, how),
        last_words => (Verdict::RuntimeError, format!("{how}: {last_words}")),
    };
    Ok(Some(match (outcome.overrun, &outcome.ending) {
        (Some(Overrun::Starved | Overrun::Slice), _) => {
            return Err(Error::Internal("the machine was too busy to run the program".into()));
        }
        (Some(Overrun::Cpu), _) => (Verdict::TimeLimit, format!("used more than {cpu:?} of CPU time")),
        (Some(Overrun::Idle), _) => {
            (Verdict::TimeLimit, format!("was still asleep or waiting, well after the limit of {cpu:?}"))
        }
        (Some(Overrun::Memory), _) => {
            (Verdict::MemoryLimit, format!("needed more than {} MiB of memory", mib(memory_bytes)))
        }
        (Some(Overrun::Output), _) => {
            (Verdict::OutputLimit, format!("wrote more than {} MiB, or hundreds of files", mib(output_bytes)))
        }
        (Some(Overrun::Threads), _) => (Verdict::RuntimeError, "went over the limit on threads".into()),
        (None, Ending::Status(0)) => return Ok(None),
        (None, Ending::Status(status)) => {
            let is_pascals = outcome.stderr.contains(&format!("Runtime error {status} at"));
            crash(format!(
                "exited with status {status}{}",
                if is_pascals { pascal_meaning(*status) } else { "" }
            ))
        }
        (None, Ending::Signal(signal)) => crash(format!("killed by {signal}{}", meaning(signal))),
    }))
}

/// It ended badly, but within every limit.
pub fn is_forgivable(outcome: &Outcome) -> bool {
    outcome.overrun.is_none() && outcome.ending != Ending::Status(0)
}

/// Whether a Python or Java program crashed by reading past the end of its input.
pub fn died_reading(outcome: &Outcome) -> bool {
    let stderr = &outcome.stderr;
    stderr.contains("EOFError")
        || (stderr.contains("NoSuchElementException") && stderr.contains("java.util.Scanner"))
}

/// An output without its last words, such as `Press Enter to close`, if the program then died waiting for that key.
pub fn without_last_prompt<'a>(output: &'a str, outcome: &Outcome) -> Option<&'a str> {
    const FAREWELLS: [&str; 9] =
        ["press", "enter", "key", "exit", "quit", "close", "continue", "bye", "goodbye"];
    if !died_reading(outcome) {
        return None;
    }
    let output = output.trim_end();
    if let Some(before) = prompt_in(&outcome.stderr).and_then(|prompt| output.strip_suffix(prompt.trim())) {
        return Some(before);
    }
    let (before, last) = output.rsplit_once('\n')?;
    let last = last.to_lowercase();
    let says_farewell = last.split(|c: char| !c.is_alphabetic()).any(|word| FAREWELLS.contains(&word));
    (says_farewell && !last.contains(char::is_numeric)).then_some(before)
}

/// The same for a program that did not die of it, since its language lets it read on past the end.
pub fn without_request_for_a_key(output: &str) -> Option<&str> {
    let (before, last) = output.trim_end().rsplit_once('\n')?;
    let last = last.to_lowercase();
    let has_any =
        |wanted: &[&str]| last.split(|c: char| !c.is_alphabetic()).any(|word| wanted.contains(&word));
    (has_any(&["press", "hit"]) && has_any(&["enter", "return", "key"])).then_some(before)
}

/// The words of the `input` that Python's traceback ends in.
fn prompt_in(traceback: &str) -> Option<String> {
    let (_, call) = traceback.rsplit_once("input(")?;
    let quote = call.chars().next().filter(|first| ['"', '\''].contains(first))?;
    Some(call[1..].split(quote).next()?.replace("\\n", "\n")).filter(|prompt| !prompt.trim().is_empty())
}

/// The message for a failure that came after the right answer.
pub fn after_the_answer(how: &str) -> String {
    format!("after the right answer, {how}")
}

fn meaning(signal: &str) -> &'static str {
    match signal {
        "SIGSEGV" | "SIGBUS" => " (a bad memory access)",
        "SIGFPE" => " (a division by zero)",
        "SIGABRT" => " (an abort or a failed assertion)",
        _ => "",
    }
}

/// Free Pascal ends with the number of its run-time error as the status.
fn pascal_meaning(status: i32) -> &'static str {
    match status {
        2 | 3 => " (a file that is not there)",
        5 => " (a file that may not be opened)",
        100 => " (reading past the end of a file)",
        102..=105 => " (a file that is not open)",
        106 => " (text where a number was expected)",
        200 | 208 => " (a division by zero)",
        201 => " (a value or an index that is out of range)",
        202 => " (a stack overflow)",
        204 | 216 => " (a bad memory access)",
        205 | 215 => " (a number that is too large)",
        207 => " (an invalid operation, such as the square root of a negative number)",
        217 => " (an exception that was not handled)",
        _ => "",
    }
}

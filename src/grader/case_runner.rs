//! Runs a program on one input, and turns what it did into a verdict.

use super::ending::{self, TimeOut};
use super::on_core::ProgramOnCore;
use super::slips::Symptoms;
use crate::model::{Io, Result, Settings, Usage, Verdict};
use crate::problems::Problem;
use crate::runner::Conditions;
use crate::sandbox::Outcome;
use crate::scoring::{Comparison, compare_output, file_names};

/// How programs are run on one built-in problem's cases in one suite.
pub struct CaseRunner {
    problem: &'static dyn Problem,
    io: Option<Io>,
    is_lenient: bool,
    conditions: Conditions,
}

/// What came of one input.
pub struct CaseRun {
    pub comparison: Comparison,
    pub usage: Usage,
    /// How it departed from the statement's way of reading and writing.
    pub io_note: Option<String>,
    /// Present if it failed.
    pub symptoms: Option<Symptoms>,
}

impl CaseRunner {
    pub fn new(problem: &'static dyn Problem, settings: &Settings) -> Self {
        let limits = ending::limits(settings, problem.statement().time_limit_ms);
        let [input_file, output_file] = file_names(problem).map(Some);
        let input_file = input_file.filter(|_| settings.io != Some(Io::Stdio));
        let conditions = Conditions {
            input_on_stdin: settings.io != Some(Io::Files),
            input_file,
            output_file,
            ..Conditions::plain(limits)
        };
        Self { problem, io: settings.io, is_lenient: settings.lenient, conditions }
    }

    /// The same, with a transcript in each outcome.
    pub fn transcribing(mut self) -> Self {
        self.conditions.transcribe = true;
        self
    }

    pub async fn run(
        &self,
        program: &mut ProgramOnCore<'_>,
        input: &[u8],
        answer: &str,
        time_out: TimeOut,
    ) -> Result<CaseRun> {
        self.judge(&self.execute(program, input, time_out).await?, answer)
    }

    pub async fn execute(
        &self,
        program: &mut ProgramOnCore<'_>,
        input: &[u8],
        time_out: TimeOut,
    ) -> Result<Outcome> {
        let mut outcome = program.run(&self.conditions, input).await?;
        if ending::may_not_be_its_fault(&outcome, time_out) {
            outcome = program.run(&self.conditions, input).await?;
        }
        Ok(outcome)
    }

    pub fn judge(&self, outcome: &Outcome, answer: &str) -> Result<CaseRun> {
        let (mut comparison, io_note) = self.compare(outcome, &outcome.stdout, answer);
        let mut answer_was_right = false;
        if let Some((verdict, how)) = self.failure(outcome)? {
            if let Some(stdout) = ending::without_last_prompt(&outcome.stdout, outcome) {
                comparison = self.compare(outcome, stdout, answer).0;
            }
            answer_was_right = comparison.verdict.passed();
            let message = Some(if answer_was_right { ending::after_the_answer(&how) } else { how });
            comparison = match answer_was_right && self.is_lenient && ending::is_forgivable(outcome) {
                true => Comparison { message, ..comparison },
                false => Comparison::unanswered(verdict, message),
            };
        }
        let io_note =
            io_note.filter(|_| comparison.given.is_some() || comparison.verdict == Verdict::NoAnswer);
        let symptoms = Symptoms::of(comparison.verdict, outcome, answer_was_right, &self.conditions);
        Ok(CaseRun { comparison, usage: ending::usage(outcome), io_note, symptoms })
    }

    pub fn failure(&self, outcome: &Outcome) -> Result<Option<(Verdict, String)>> {
        ending::failure(outcome, self.conditions.limits)
    }

    fn compare(&self, outcome: &Outcome, stdout: &str, answer: &str) -> (Comparison, Option<String>) {
        let [input_name, output_name] = file_names(self.problem);
        let file = outcome.output_file.as_deref().filter(|words| !words.trim().is_empty());
        // If it wrote the file, standard output may hold anything.
        let output = match self.io {
            Some(Io::Files) => file.unwrap_or(""),
            Some(Io::Stdio) => stdout,
            None => file.unwrap_or(stdout),
        };
        let mut comparison = compare_output(answer, output);
        let used_stdout = file.is_none() && !stdout.trim().is_empty();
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

//! A test of a built-in problem. Its input stays in memory, and its answer is one word.

use std::borrow::Cow;

use super::judgement::Judgement;
use crate::grader::ending;
use crate::model::{Io, Settings, Verdict};
use crate::problems::Problem;
use crate::runner::Conditions;
use crate::sandbox::Outcome;
use crate::scoring::{compare_output, file_names};

pub struct WordTest<'a> {
    pub problem: &'static dyn Problem,
    pub input: Cow<'a, [u8]>,
    pub answer: &'a str,
}

impl WordTest<'_> {
    pub(super) fn conditions(&self, settings: &Settings) -> Conditions {
        let [input_file, output_file] = file_names(self.problem);
        Conditions {
            input_on_stdin: settings.io != Some(Io::Files),
            input_file: (settings.io != Some(Io::Stdio)).then_some(input_file),
            output_file: Some(output_file),
            ..Conditions::plain(ending::limits(settings, self.problem.statement().time_limit_ms))
        }
    }

    /// `stdout` is the part of the outcome's standard output that counts.
    pub(super) fn check(&self, outcome: &Outcome, stdout: &str, settings: &Settings) -> Judgement {
        let file = outcome.output_file.as_deref().filter(|words| !words.trim().is_empty());
        // If the program wrote the file, standard output may hold anything.
        let output = match settings.io {
            Some(Io::Files) => file.unwrap_or(""),
            Some(Io::Stdio) => stdout,
            None => file.unwrap_or(stdout),
        };
        let mut judgement = Judgement::from(compare_output(self.answer, output));
        let used_stdout = file.is_none() && !stdout.trim().is_empty();
        if used_stdout && !judgement.passed() {
            judgement.wrong_byte = Some(0);
        }
        let names = || file_names(self.problem);
        match (settings.io, self.problem.statement().uses_files) {
            (Some(Io::Files), _) if used_stdout => {
                let [_, output] = names();
                judgement.comparison.message =
                    Some(format!("the answer must be written to {output}, not to standard output"));
            }
            (Some(Io::Stdio), _) if file.is_some() && judgement.comparison.verdict == Verdict::NoAnswer => {
                let [_, output] = names();
                judgement.comparison.message =
                    Some(format!("the answer must be written to standard output, not to {output}"));
            }
            (None, true) if used_stdout || outcome.read_stdin => {
                let [input, output] = names();
                judgement.io_note =
                    Some(format!("the statement says {input} and {output}, not standard input and output"));
            }
            (None, false) if file.is_some() => {
                let [_, output] = names();
                judgement.io_note = Some(format!("writes {output}; the statement says standard output"));
            }
            _ => {}
        }
        judgement
    }
}

//! Reads the file that `runner/tracer.py` writes. The student's program can write to that file too, so a record is
//! used only if it is well formed, and reading stops at the first that is not. The sandbox keeps only 1 MiB of it.

use serde::Deserialize;

use crate::model::text::shorten;
use crate::model::{StepKind, Trace, TraceStep, TracedCall, TracedFile, TracedScope, TracedVariable, Turn};

/// Each of these is a little above what the tracer itself writes.
const MOST_STEPS: usize = 4000;
const MOST_CALLS: usize = 16;
const MOST_VARIABLES: usize = 40;
const TEXT_BYTES: usize = 2000;

/// One line of the file.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record {
    /// A function's name, its file's number and its variables. Scopes are numbered in the order of their records.
    Scope(String, u32, Vec<(String, String)>),
    /// Its number, kind, depth and value, and the scope and line of each call on its stack.
    Step(u32, StepKind, u32, Option<String>, Vec<(u32, u32)>),
    /// These three are about the step before them.
    Printed(String),
    Typed(String),
    Wrong(serde::de::IgnoredAny),
    /// This is about the step after it.
    SkippedOutput(String),
    End(RecordedEnding),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordedEnding {
    Finished,
    Crashed,
    Unfinished,
}

/// A trace whose opening step has not been chosen yet.
pub struct Recording {
    pub trace: Trace,
    /// The index of the step that printed the first wrong byte.
    pub wrong_step: Option<usize>,
    pub ending: RecordedEnding,
    skipped_output: String,
}

pub fn read(text: &str, files: Vec<TracedFile>) -> Recording {
    let mut recording = Recording {
        trace: Trace { files, ..Trace::default() },
        wrong_step: None,
        ending: RecordedEnding::Unfinished,
        skipped_output: String::new(),
    };
    _ = text.lines().try_for_each(|line| recording.add(serde_json::from_str(line).ok()?));
    recording
}

fn short(text: &str) -> String {
    shorten(text, TEXT_BYTES).into()
}

impl Recording {
    /// Gives `None` if nothing more is to be read.
    fn add(&mut self, record: Record) -> Option<()> {
        let Trace { files, scopes, steps, .. } = &mut self.trace;
        match record {
            Record::Scope(function, file, variables) => {
                files.get(file as usize)?;
                let variable = |(name, value): &(String, String)| TracedVariable {
                    name: short(name),
                    value: short(value),
                };
                let variables = variables.iter().take(MOST_VARIABLES).map(variable).collect();
                scopes.push(TracedScope { function: short(&function), file, variables });
            }
            Record::Step(number, kind, depth, value, stack) => {
                let is_sound = steps.len() < MOST_STEPS
                    && number > steps.last().map_or(0, |last| last.number)
                    && (1..=MOST_CALLS.min(depth as usize)).contains(&stack.len())
                    && stack.iter().all(|&(scope, _)| (scope as usize) < scopes.len());
                is_sound.then_some(())?;
                steps.push(TraceStep {
                    number,
                    kind,
                    stack: stack.into_iter().map(|(scope, line)| TracedCall { scope, line }).collect(),
                    depth,
                    value: value.as_deref().map(short),
                    skipped_output: std::mem::take(&mut self.skipped_output),
                    turns: Vec::new(),
                });
            }
            Record::Printed(text) => steps.last_mut()?.turns.push(Turn::Printed(text)),
            Record::Typed(text) => steps.last_mut()?.turns.push(Turn::Typed(text)),
            Record::Wrong(_) => self.wrong_step = Some(steps.len().checked_sub(1)?),
            Record::SkippedOutput(text) => self.skipped_output = text,
            Record::End(ending) => {
                self.ending = ending;
                return None;
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOUND: &str =
        "{\"scope\": [\"\", 0, [[\"a\", \"1\"]]]}\n{\"step\": [1, \"line\", 1, null, [[0, 1]]]}\n";

    fn read_after_a_sound_step(more: &str) -> Recording {
        read(&format!("{SOUND}{more}"), vec![TracedFile { name: "main.py".into(), text: String::new() }])
    }

    #[test]
    fn a_forged_record_ends_the_trace_and_keeps_the_steps_before_it() {
        for forged in [
            r#"{"step": [2, "line", 1, null, [[7, 1]]]}"#,
            r#"{"step": [2, "line", 1, null, []]}"#,
            r#"{"step": [1, "line", 1, null, [[0, 1]]]}"#,
            r#"{"step": [2, "line", 0, null, [[0, 1]]]}"#,
            r#"{"step": [2, "<script>", 1, null, [[0, 1]]]}"#,
            r#"{"scope": ["f", 1, []]}"#,
            r#"{"printed": "cut in the mid"#,
        ] {
            let recording = read_after_a_sound_step(&format!("{forged}\n{{\"end\": \"finished\"}}\n"));
            assert_eq!(
                (recording.trace.steps.len(), recording.ending),
                (1, RecordedEnding::Unfinished),
                "{forged}"
            );
        }
        assert_eq!(read_after_a_sound_step("{\"end\": \"finished\"}\n").ending, RecordedEnding::Finished);
    }

    #[test]
    fn the_number_of_steps_and_the_length_of_values_are_limited() {
        let long_scope = format!("{{\"scope\": [\"\", 0, [[\"a\", \"{}\"]]]}}\n", "é".repeat(TEXT_BYTES));
        let steps = (2..2 * MOST_STEPS)
            .map(|number| format!("{{\"step\": [{number}, \"line\", 1, null, [[1, 1]]]}}\n"));
        let trace = read_after_a_sound_step(&(long_scope + &String::from_iter(steps))).trace;
        assert_eq!(trace.steps.len(), MOST_STEPS);
        assert!(trace.scopes[1].variables[0].value.len() <= TEXT_BYTES);
    }
}

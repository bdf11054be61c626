//! Records a Python program's steps on a test that the student may see, and finds the step where it goes wrong.
//!
//! The test has already been run and judged in the usual way. Seeds are fixed, so the traced run does the same again.
//! It is told where the output first went wrong, but never the answer.

mod decode;
mod opening;

use super::case::{Test, run_once};
use super::on_core::ProgramOnCore;
use crate::model::{MIB, Result, Settings, SourceFile, Trace, TracedFile, TriedCase, Verdict};
use crate::runner::Tracing;
use crate::runner::languages::{Languages, PYTHON};
use crate::source::normalize_code;

/// A try traces no more than this many tests, and no further test once its traces have this size together.
const MOST_TRACES: usize = 10;
const ALL_TRACES_BYTES: usize = 2 * MIB;

/// The tracer stops the program after half of this time.
const TIME_LIMIT_MS: i64 = 6000;
/// Room for the tracer and for its file, beyond the problem's own limits.
const EXTRA_MEMORY_MIB: i64 = 128;
const EXTRA_OUTPUT_MIB: i64 = 2;

/// Records the traces of one try.
pub struct Recorder {
    /// The student's Python files, and their places among the files that were compiled.
    files: Vec<TracedFile>,
    places: Vec<usize>,
    traces: usize,
    bytes: usize,
}

impl Recorder {
    pub fn new(handed_in: &[(usize, SourceFile)], languages: &Languages) -> Self {
        let is_python = |file: &SourceFile| languages.can_trace(&file.file_name);
        let (places, files) = handed_in
            .iter()
            .filter(|(_, file)| is_python(file))
            .map(|(place, file)| {
                (
                    *place,
                    TracedFile { name: file.file_name.clone(), text: normalize_code(&file.source, PYTHON) },
                )
            })
            .unzip();
        Self { files, places, traces: 0, bytes: 0 }
    }

    /// `tried` is what came of the usual run. Gives `None` if the try has as many traces as it may.
    pub async fn record(
        &mut self,
        usual: &mut ProgramOnCore<'_>,
        test: &Test<'_>,
        tried: &TriedCase,
        wrong_byte: Option<usize>,
        settings: &Settings,
    ) -> Result<Option<Trace>> {
        if self.traces == MOST_TRACES || self.bytes > ALL_TRACES_BYTES {
            return Ok(None);
        }
        let makes_a_mistake =
            matches!(tried.verdict, Some(Verdict::WrongAnswer | Verdict::NoAnswer | Verdict::RuntimeError));
        let tracing = Tracing { files: self.places.clone(), wrong_byte, makes_a_mistake };
        let Some(traced) = usual.program.traced(&tracing)? else {
            return Ok(None);
        };
        let roomy = Settings {
            time_limit_ms: Some(TIME_LIMIT_MS),
            memory_limit_mib: Some(settings.memory_mib() + EXTRA_MEMORY_MIB),
            output_limit_mib: Some(settings.output_mib() + EXTRA_OUTPUT_MIB),
            ..settings.clone()
        };
        let outcome = run_once(&mut usual.in_its_place(&*traced), test, &roomy).await?;
        let transcript = outcome.transcript.unwrap_or_default();
        let text = transcript.trace.unwrap_or_default();
        self.traces += 1;
        self.bytes += text.len() + self.files.iter().map(|file| file.text.len()).sum::<usize>();
        let recording = decode::read(&text, self.files.clone());
        Ok(Some(opening::choose(recording, tried, &transcript.stdout, wrong_byte.is_some())))
    }
}

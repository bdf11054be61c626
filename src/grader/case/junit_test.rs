//! Runs JUnit tests, as many as it can in each JVM. A test fails for ending its JVM only if it was the first in it.

use std::io::Write;
use std::time::Duration;

use bytes::Bytes;
use regex_lite::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::judgement::Judgement;
use super::unit_report::{UnitReport, UnitTest};
use crate::calls::CallMistake;
use crate::grader::ending;
use crate::grader::on_core::ProgramOnCore;
use crate::grader::tools::how_it_ended;
use crate::local_files::{LocalFile, disk_error};
use crate::model::{Error, MIB, Result, TestKind, Verdict, random_hex};
use crate::runner::{Call, Conditions};
use crate::sandbox::{self, Attachment, Ending, Outcome, Overrun, Resources};

/// What a JVM may use beyond its tests' own limits, for JUnit itself and the JIT compiler.
const FRAMEWORK_TIME: Duration = Duration::from_secs(30);
const FRAMEWORK_BYTES: u64 = 64 * MIB as u64;

/// One line that `TestRunner.java` prints. The student's code can print lines too, but cannot know a token.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RunnerLine {
    started: Option<String>,
    ended: Option<String>,
    token: Option<String>,
    ms: u64,
    asked: bool,
    /// Half of the token, if the failure's message is the compiler's or the runner's, and not the student's own.
    seal: Option<String>,
    /// The test that had started has run out of `cpu` time, or has been `idle` for too long.
    overrun: Option<String>,
    /// These are for a list of the tests. `found` is a test's id.
    pub found: Option<String>,
    pub name: String,
    pub file: String,
    pub skipped: Option<String>,
    pub broken: Option<String>,
    pub done: bool,
    #[serde(flatten)]
    pub report: UnitReport,
}

impl UnitTest<'_> {
    /// Starts one JVM on the tests of this one's folder. With no `wanted` ids and tokens, it lists them.
    pub async fn start_junit(
        &self,
        program: &mut ProgramOnCore<'_>,
        conditions: &Conditions,
        wanted: &[[String; 2]],
    ) -> Result<(Outcome, Vec<RunnerLine>)> {
        let limit = conditions.limits.cpu;
        let mut request = vec![json!(limit.as_millis().to_string())];
        request.extend(wanted.iter().map(|pair| json!(pair)));
        let input = [self.bundle(program)?, Value::Array(request).to_string().into()];
        let limits = Resources {
            cpu: FRAMEWORK_TIME + 4 * limit,
            memory_bytes: conditions.limits.memory_bytes + FRAMEWORK_BYTES,
            ..conditions.limits
        };
        // Stopping a JVM early would waste its start, and it ends by itself after a few seconds of tests.
        let conditions = Conditions { limits, time_slice: None, ..conditions.clone() };
        let (printed, to_printed) = LocalFile::create(self.problem.files.scratch())?;
        // What has been read from a pipe is gone, whereas the program could open a file again.
        let (reader, mut writer) = sandbox::pipe().map_err(disk_error)?;
        tokio::task::spawn_blocking(move || input.iter().try_for_each(|part| writer.write_all(part)));
        let mut files = self.case.data_attachments()?;
        files.extend([(Attachment::StdinPipe, reader), (Attachment::Output, to_printed)]);
        program.take_turn().await;
        let (executor, _) = program.sandboxes().await?;
        let patience = (limit + Duration::from_secs(1)) * wanted.len() as u32;
        let outcome = executor.call(&conditions, Call { files, patience, ..Call::default() }).await?;
        let text = printed.head(usize::MAX)?;
        let lines = text.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        Ok((outcome, lines.collect()))
    }

    fn bundle(&self, program: &ProgramOnCore) -> Result<Bytes> {
        let folders =
            self.problem.package.code_tests.as_ref().map(|tests| tests.junit_folders()).unwrap_or_default();
        let place = folders.iter().position(|folder| Some(*folder) == self.case.kind.junit_folder());
        let bundle =
            program.program.compiled_tests().zip(place).and_then(|(tests, place)| tests.bundles.get(place));
        bundle.cloned().ok_or_else(|| Error::Internal("the JUnit tests were not compiled".into()))
    }
}

/// The tests must be of one folder. Each gets an outcome as if it had had a run to itself.
pub(super) async fn run_all(
    program: &mut ProgramOnCore<'_>,
    tests: &[&UnitTest<'_>],
    conditions: &Conditions,
) -> Result<Vec<(Outcome, Judgement)>> {
    let mut results = Vec::new();
    let mut has_retried = false;
    while let rest @ [first, ..] = &tests[results.len()..] {
        let with_a_token = |test: &&UnitTest| match &test.case.kind {
            TestKind::Unit { id, .. } => Ok([id.clone(), random_hex(16)?]),
            _ => Err(Error::Internal("the test is not a JUnit test".into())),
        };
        let wanted = rest.iter().map(with_a_token).collect::<Result<Vec<_>>>()?;
        let (mut outcome, mut lines) = first.start_junit(program, conditions, &wanted).await?;
        let before = results.len();
        for [id, token] in &wanted {
            let is_its_end = |line: &RunnerLine| line.ended.as_ref() == Some(id);
            let passing = lines.iter().position(|line| line.token.as_ref() == Some(token));
            let Some(place) = passing.or_else(|| lines.iter().rposition(is_its_end)) else { break };
            let mut line = lines.swap_remove(place);
            line.seal.take_if(|seal| *seal != token[..token.len() / 2]);
            results.push(judge(line, passing.is_some(), first, &outcome));
        }
        if results.len() == before {
            outcome.overrun =
                outcome.overrun.or(lines.iter().find_map(|line| match line.overrun.as_deref()? {
                    "idle" => Some(Overrun::Idle),
                    _ => Some(Overrun::Cpu),
                }));
            if ending::was_stopped_by_the_machine(&outcome) && !std::mem::replace(&mut has_retried, true) {
                continue;
            }
            let has_started = lines.iter().any(|line| line.started.is_some());
            results.push(blame_for_the_end(outcome.clone(), has_started, conditions.limits)?);
        }
        program.ran_to_its_end(&outcome);
    }
    Ok(results)
}

fn judge(line: RunnerLine, has_passed: bool, test: &UnitTest, whole: &Outcome) -> (Outcome, Judgement) {
    let cpu = Duration::from_millis(line.ms.min(u32::MAX.into()));
    let mut outcome =
        Outcome { ending: Ending::Status(0), overrun: None, cpu, stderr: String::new(), ..whole.clone() };
    let mistake = if line.asked {
        Some(CallMistake::Asks(String::new()))
    } else {
        mistake_in(&line.report.message).filter(|_| line.seal.is_some())
    };
    let report = UnitReport { passed: has_passed, share: None, mistake, ..line.report };
    let judgement = report.judge(test.problem, &mut outcome);
    (outcome, judgement)
}

/// From what the compiler said of a test that does not compile with the program.
fn mistake_in(message: &str) -> Option<CallMistake> {
    let words = message.strip_prefix("the test does not compile with this program: ")?;
    let first_group =
        |pattern: &str| Some(Regex::new(pattern).ok()?.captures(words)?.get(1)?.as_str().to_owned());
    let missing = first_group(r"^cannot find symbol symbol: \w+ (\w+)").map(CallMistake::Missing);
    missing.or_else(|| {
        let name = first_group(r"^(?:method|constructor) (\w+) in .* cannot be applied")?;
        let found = first_group(r"found: (.*?) reason")?;
        let without_generics = Regex::new(r"<.*?>").ok()?.replace_all(&found, "");
        Some(CallMistake::Arguments(
            name,
            if found == "no arguments" { 0 } else { without_generics.split(',').count() },
        ))
    })
}

fn blame_for_the_end(
    mut outcome: Outcome,
    has_started: bool,
    limits: Resources,
) -> Result<(Outcome, Judgement)> {
    if !has_started && outcome.overrun.is_none() {
        return Err(Error::Internal(format!("JUnit did not start: {}", how_it_ended(&outcome, limits)?)));
    }
    outcome.transcript.iter_mut().for_each(|transcript| transcript.stdout.clear());
    let has_exited = outcome.overrun.is_none() && matches!(outcome.ending, Ending::Status(_));
    let (verdict, how) = ending::failure(&outcome, limits)?.filter(|_| !has_exited).unwrap_or((
        Verdict::RuntimeError,
        "the program ended before the test did, as it would with System.exit".into(),
    ));
    Ok((outcome, Judgement::new(verdict, Some(how))))
}

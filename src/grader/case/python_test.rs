//! Runs one unittest or pytest test. The test and the student's code each have a sandbox, and share only two pipes.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::interactive::take_part;
use super::judgement::Judgement;
use super::unit_report::{UnitReport, UnitTest};
use crate::grader::ending;
use crate::grader::tools::{ToolRunner, how_it_ended};
use crate::local_files::{LocalFile, disk_error};
use crate::model::{Error, MIB, Result, Verdict};
use crate::runner::{Call, Conditions, Executor};
use crate::sandbox::{self, Attachment, Ending, Outcome, Overrun, Resources};

/// `snapjudge_harness/tester.py` has these names too.
const REQUEST_FILE: &str = ".test";
const REPORT_FILE: &str = ".report";

/// If the tests' side took longer than this by itself, it may be why the student's side was kept waiting.
const NOTICEABLE: Duration = Duration::from_millis(500);
/// On a retry, the student's side may wait for this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// Waiting for the tests' side to start must not make a program look slow.
const STARTING_TIME: Duration = Duration::from_secs(1);

const NO_PYTEST: &str = "pytest is not installed; install it, on Debian or Ubuntu with `sudo apt install python3-pytest`, or \
                         with `python3 -m pip install pytest` for the judge's Python";

/// A test, as its file lists it.
#[derive(Deserialize)]
pub struct FoundTest {
    pub name: String,
    pub line: usize,
    pub weight: Option<f64>,
    pub visibility: Option<String>,
    pub is_skipped: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TesterReport {
    #[serde(flatten)]
    test: UnitReport,
    tests: Vec<FoundTest>,
    lacks_pytest: bool,
    /// How long the tests' side spent waiting for the student's.
    waited_ms: u64,
}

/// What came of one run, beside the outcome of the student's side.
pub struct PythonRun {
    pub judgement: Judgement,
    /// The file's tests, if they were asked for.
    pub tests: Vec<FoundTest>,
    /// The machine or the tests' own work may be why it failed.
    pub deserves_retry: bool,
}

impl UnitTest<'_> {
    /// Without an `id`, this lists the tests of the `file`.
    pub async fn run_python(
        &self,
        program: &mut dyn Executor,
        tools: &mut ToolRunner<'_>,
        conditions: &Conditions,
        (file, id): (&str, Option<&str>),
        is_retry: bool,
    ) -> Result<(Outcome, PythonRun)> {
        let problem = self.problem;
        let request = problem.file_holding(json!({"file": file, "test": id}).to_string())?;
        let (report, to_report) = LocalFile::create(problem.files.scratch())?;
        let mut testers_files = self.case.data_attachments()?;
        testers_files.extend([
            (Attachment::Copy(REQUEST_FILE.into()), request.open()?),
            (Attachment::OutputFile, to_report),
        ]);
        let tool_limits = problem.tool_limits();
        let testers_limits =
            Resources { cpu: tool_limits.cpu / 4 + 5 * conditions.limits.cpu, ..tool_limits };
        let testers_conditions =
            Conditions { output_file: Some(REPORT_FILE.into()), ..Conditions::plain(testers_limits) };
        let testers_call = Call {
            files: testers_files,
            patience: 2 * PATIENCE + 10 * conditions.limits.cpu,
            ..Call::default()
        };
        let patience = if is_retry { PATIENCE } else { Duration::ZERO };
        let programs_call = Call { files: self.case.data_attachments()?, patience, ..Call::default() };
        let conditions = Conditions {
            time_slice: conditions.time_slice.map(|slice| slice + STARTING_TIME),
            ..conditions.clone()
        };

        let (to_tester, from_program) = sandbox::pipe().map_err(disk_error)?;
        let (to_program, from_tester) = sandbox::pipe().map_err(disk_error)?;
        let mut sandbox = tools.python_tester(problem, is_retry).await?;
        let began = Instant::now();
        let (outcome, tester) = tokio::join!(
            take_part(program, &conditions, programs_call, to_program, from_program),
            take_part(&mut *sandbox.executor, &testers_conditions, testers_call, to_tester, from_tester),
        );
        let mut outcome = outcome?;
        let tester = match tester {
            // Something may have ended the sandbox while it was idle.
            Err(_) if !is_retry => {
                let judgement = Judgement::new(Verdict::RuntimeError, None);
                return Ok((outcome, PythonRun { judgement, tests: Vec::new(), deserves_retry: true }));
            }
            tester => tester?,
        };
        if ending::ended_well(&tester) {
            tools.keep_tester(sandbox);
        }
        tools.cost += tester.cpu.saturating_sub(tester.startup);

        let report: Option<TesterReport> = serde_json::from_slice(&report.head(16 * MIB)?).ok();
        let own_time = report
            .as_ref()
            .map(|report| began.elapsed().saturating_sub(Duration::from_millis(report.waited_ms)));
        let was_kept_waiting =
            outcome.overrun == Some(Overrun::Idle) && own_time.is_none_or(|time| time > NOTICEABLE);
        let deserves_retry = was_kept_waiting || ending::was_stopped_by_the_machine(&tester);
        let (judgement, tests) = match report.filter(|_| ending::ended_well(&tester)) {
            Some(report) if report.lacks_pytest => return Err(Error::Internal(NO_PYTEST.into())),
            Some(report) => (report.test.judge(problem, &mut outcome), report.tests),
            None if deserves_retry && !is_retry => (Judgement::new(Verdict::RuntimeError, None), Vec::new()),
            None => (without_a_report(&tester, testers_limits)?, Vec::new()),
        };
        Ok((outcome, PythonRun { judgement, tests, deserves_retry }))
    }
}

/// A result can be so large or so deep that the test cannot check it. Any other failure of the tests' side is the judge's.
fn without_a_report(tester: &Outcome, limits: Resources) -> Result<Judgement> {
    let is_the_judges =
        tester.overrun.is_none() && (tester.ending.is_killed() || matches!(tester.ending, Ending::Status(_)));
    match ending::failure(tester, limits)? {
        Some((verdict, _)) if !is_the_judges => Ok(Judgement::new(
            verdict,
            Some("the test could not finish checking the program's result".into()),
        )),
        _ => Err(Error::Internal(format!(
            "the process that runs the tests failed: {}",
            how_it_ended(tester, limits)?
        ))),
    }
}

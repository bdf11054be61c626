//! Asks a new problem's solution and test files what the tests are, and what the calls give.

use super::Grader;
use super::case::UnitTest;
use super::ending;
use super::own_problem::{LoadedCase, OwnProblem};
use super::tools::CallResult;
use crate::model::paths::folder_of;
use crate::model::{Arguments, Error, Result, Settings, TestKind};

/// Finding a file's tests runs its code, and a JUnit file's tests too. This is the limit for each.
const LISTING_MS: i64 = 30_000;

/// One test of a test file.
pub struct ListedTest {
    pub file: String,
    pub name: String,
    pub id: String,
    pub line: Option<usize>,
    /// Gradescope's marks on it.
    pub weight: Option<f64>,
    pub visibility: Option<String>,
}

/// The tests of all of a problem's test files.
#[derive(Default)]
pub struct TestListing {
    pub tests: Vec<ListedTest>,
    /// Those that their files mark as skipped, or as expected to fail.
    pub skipped: Vec<String>,
    /// What a Java solution uses that a program could not otherwise.
    pub allowed: Vec<String>,
}

impl Grader {
    /// The inner error starts with the file and line at fault. It waits for a core.
    pub async fn list_tests(
        &self,
        problem: &OwnProblem,
        settings: &Settings,
    ) -> Result<Result<TestListing, String>> {
        let Some((tests, solution)) =
            problem.package.code_tests.as_ref().zip(problem.package.solution.as_ref())
        else {
            return Err(Error::Internal("test files need a solution".into()));
        };
        let mut core = self.core_for_a_batch().await;
        let solution = match self.tools.compile(problem, solution, None).await? {
            Ok(solution) => solution,
            Err(error) => return Ok(Err(error.message)),
        };
        let mut program = self.on_core(&*solution, &mut core);
        let allowed = solution.compiled_tests().map(|tests| tests.findings.clone()).unwrap_or_default();
        let mut listing = TestListing { allowed, ..TestListing::default() };
        let settings = Settings { time_limit_ms: Some(LISTING_MS), ..settings.clone() };
        let mut listed_folders = Vec::new();
        for file in tests.test_files.iter().map(|file| &file.name) {
            let kind = TestKind::Unit { file: file.clone(), id: String::new() };
            let case = problem.unanswered(problem.file_holding("")?, Arguments::default(), &[]).await?;
            let test = UnitTest { problem, case: LoadedCase { kind, ..case } };
            let conditions = test.conditions(&settings);
            let listed = match test.case.kind.junit_folder() {
                Some(_) if listed_folders.contains(&folder_of(file)) => continue,
                Some(_) => {
                    listed_folders.push(folder_of(file));
                    let (outcome, lines) = test.start_junit(&mut program, &conditions, &[]).await?;
                    let is_done = lines.iter().any(|line| line.done);
                    let broken = lines.iter().find(|line| line.broken.is_some()).map(|line| &line.report);
                    let broken = broken.map(|report| {
                        format!("{}: {}", report.place.as_ref().unwrap_or(file), report.message)
                    });
                    for line in lines {
                        listing.skipped.extend(line.skipped);
                        let is_its_own =
                            folder_of(&line.file) == folder_of(file) && line.file.ends_with(".java");
                        let id = line.found.filter(|id| {
                            is_its_own
                                && listing
                                    .tests
                                    .iter()
                                    .all(|known| (&known.id, &known.file) != (id, &line.file))
                        });
                        let listed = |id| ListedTest {
                            file: line.file,
                            name: line.name,
                            id,
                            line: None,
                            weight: None,
                            visibility: None,
                        };
                        listing.tests.extend(id.map(listed));
                    }
                    let how = ending::failure(&outcome, conditions.limits)?
                        .map_or("ended early, or ran out of time".into(), |(_, how)| how);
                    broken.or((!is_done).then(|| format!("{file}: on these tests, the solution {how}")))
                }
                None => {
                    let (executor, tools) = program.sandboxes().await?;
                    let (outcome, run) =
                        test.run_python(executor, tools, &conditions, (file, None), true).await?;
                    for found in run.tests {
                        if found.is_skipped {
                            listing.skipped.push(found.name);
                            continue;
                        }
                        listing.tests.push(ListedTest {
                            file: file.clone(),
                            id: found.name.clone(),
                            name: found.name,
                            line: Some(found.line),
                            weight: found.weight,
                            visibility: found.visibility,
                        });
                    }
                    let crash = ending::failure(&outcome, conditions.limits)?
                        .map(|(_, how)| format!("{file}: while being imported, the solution {how}"));
                    let judgement = run.judgement;
                    let place = judgement
                        .judge_message
                        .as_deref()
                        .map_or(&**file, |place| place.trim_start_matches("at "));
                    crash.or(judgement
                        .comparison
                        .message
                        .as_ref()
                        .map(|message| format!("{place}: {message}")))
                }
            };
            if let Some(cause) = listed {
                return Ok(Err(cause));
            }
        }
        Ok(Ok(listing))
    }

    /// What the solution does on each call. An inner error says how it crashed. It waits for a core.
    pub async fn try_calls(
        &self,
        problem: &OwnProblem,
        settings: &Settings,
        calls: &[&str],
    ) -> Result<Vec<Result<CallResult, String>>> {
        let _core = self.core_for_a_batch().await;
        let mut tools = self.tool_runner();
        let mut results = Vec::new();
        for call in calls {
            let case = problem.unanswered(problem.file_holding(call)?, Arguments::default(), &[]).await?;
            results.push(tools.call_solution(problem, settings, &case).await?);
        }
        Ok(results)
    }
}

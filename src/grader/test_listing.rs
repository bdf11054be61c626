//! Asks a new problem's solution and test files what the tests are, and what the calls give.

use super::Grader;
use super::case::UnitTest;
use super::ending;
use super::on_core::ProgramOnCore;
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

impl TestListing {
    /// Adds the tests of all the JUnit files in the same folder as `file`. Returns the cause if they cannot be listed.
    async fn add_junit_tests(
        &mut self,
        test: &UnitTest<'_>,
        file: &str,
        solution: &mut ProgramOnCore<'_>,
        settings: &Settings,
    ) -> Result<Option<String>> {
        let conditions = test.conditions(settings);
        let (outcome, lines) = test.start_junit(solution, &conditions, &[]).await?;
        let is_done = lines.iter().any(|line| line.done);
        let broken = lines.iter().find(|line| line.broken.is_some()).map(|line| &line.report);
        let broken =
            broken.map(|report| format!("{}: {}", report.place.as_deref().unwrap_or(file), report.message));
        for line in lines {
            self.skipped.extend(line.skipped);
            let Some(id) = line.found else { continue };
            let is_in_the_folder = folder_of(&line.file) == folder_of(file) && line.file.ends_with(".java");
            let is_listed = self.tests.iter().any(|known| known.id == id && known.file == line.file);
            if is_in_the_folder && !is_listed {
                self.tests.push(ListedTest {
                    file: line.file,
                    name: line.name,
                    id,
                    line: None,
                    weight: None,
                    visibility: None,
                });
            }
        }
        let how = ending::failure(&outcome, conditions.limits)?
            .map_or("ended early, or ran out of time".into(), |(_, how)| how);
        Ok(broken.or((!is_done).then(|| format!("{file}: on these tests, the solution {how}"))))
    }

    /// Adds the tests of one unittest or pytest file. Returns the cause if they cannot be listed.
    async fn add_python_tests(
        &mut self,
        test: &UnitTest<'_>,
        file: &str,
        solution: &mut ProgramOnCore<'_>,
        settings: &Settings,
    ) -> Result<Option<String>> {
        let conditions = test.conditions(settings);
        let (executor, tools) = solution.sandboxes().await?;
        let (outcome, run) = test.run_python(executor, tools, &conditions, (file, None), true).await?;
        for found in run.tests {
            if found.is_skipped {
                self.skipped.push(found.name);
                continue;
            }
            self.tests.push(ListedTest {
                file: file.into(),
                id: found.name.clone(),
                name: found.name,
                line: Some(found.line),
                weight: found.weight,
                visibility: found.visibility,
            });
        }
        if let Some((_, how)) = ending::failure(&outcome, conditions.limits)? {
            return Ok(Some(format!("{file}: while being imported, the solution {how}")));
        }
        let judgement = run.judgement;
        let place = judgement.judge_message.as_deref().map_or(file, |place| place.trim_start_matches("at "));
        Ok(judgement.comparison.message.as_ref().map(|message| format!("{place}: {message}")))
    }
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
            let case = problem.unanswered_text("", Arguments::default()).await?;
            let test = UnitTest { problem, case: LoadedCase { kind, ..case } };
            let failure = if test.case.kind.junit_folder().is_none() {
                listing.add_python_tests(&test, file, &mut program, &settings).await?
            } else if listed_folders.contains(&folder_of(file)) {
                continue;
            } else {
                listed_folders.push(folder_of(file));
                listing.add_junit_tests(&test, file, &mut program, &settings).await?
            };
            if let Some(cause) = failure {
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
            let case = problem.unanswered_text(call, Arguments::default()).await?;
            results.push(tools.call_solution(problem, settings, &case).await?);
        }
        Ok(results)
    }
}

//! Compiles a package's programs, and keeps the recent ones.

use std::sync::Arc;

use crate::cache::Cache;
use crate::grader::assembly::{self, ProgramRole};
use crate::grader::file_plan::included_for;
use crate::grader::own_problem::OwnProblem;
use crate::idle_pool::IdlePool;
use crate::model::{Digest, Digester, Error, Package, Python, Result, Settings, Tool};
use crate::runner::languages::PYTHON;
use crate::runner::{CompileError, Executor, Program, PythonTests, Runner};

/// How many programs are kept compiled.
const KEPT_TOOLS: u64 = 100;

/// An open sandbox for Python test files. It never runs a student's code, and forks a fresh process for each test,
/// so any student's test may use it next.
pub struct Tester {
    /// The digest of the test files that it holds.
    files: Digest,
    pub executor: Box<dyn Executor>,
}

type CompiledTool = Result<Arc<dyn Program>, CompileError>;

pub struct ToolCompiler {
    runner: Arc<dyn Runner>,
    /// The key is a digest of the program, and of all that bears on how it is built.
    compiled: Cache<Digest, CompiledTool>,
    /// Importing pytest takes longer than a whole exercise, so these stay open between tests.
    pub(super) idle_testers: IdlePool<Tester>,
}

impl ToolCompiler {
    pub fn new(runner: Arc<dyn Runner>) -> Self {
        Self { runner, compiled: Cache::new(KEPT_TOOLS), idle_testers: IdlePool::default() }
    }

    /// An example submission stands for a student's program, so it is given the suite's choice of `python`.
    pub async fn compile(
        &self,
        problem: &OwnProblem,
        tool: &Tool,
        python: Option<Python>,
    ) -> Result<CompiledTool> {
        let package = &problem.package;
        let is_an_example = || package.examples.iter().any(|example| example.tool == *tool);
        let role = match package.solution.as_ref() == Some(tool) {
            true => Some(ProgramRole::Solution),
            false => is_an_example().then_some(ProgramRole::Example),
        };
        let mut digester = Digester::default();
        digester.add(tool.digest().0).add([u8::from(python == Some(Python::Pypy))]);
        if let Some(role) = role.filter(|_| package.changes_the_build()) {
            // What the solution is found to use has no bearing on how it is built itself.
            let tests = package.code_tests.as_ref().map(|tests| {
                let allowed = (role == ProgramRole::Example).then_some(&tests.allowed);
                (&tests.module, &tests.test_files, &tests.support, tests.has_output_tests, allowed)
            });
            digester.add_json(&(
                tests,
                &package.included,
                &package.rules,
                problem.known_names(),
                package.solution.as_ref().map(Tool::digest),
            ));
        }
        let key = digester.finish();
        let compile = async {
            let files = problem.read_all(&tool.files).await?;
            let settings = Settings { python, ..Settings::default() };
            let built = assembly::build(
                &*self.runner,
                role.and(Some(problem)),
                &files,
                &settings,
                role.unwrap_or(ProgramRole::Example),
            );
            Result::<_>::Ok(Box::pin(built).await?.compiled.program.map(Arc::from))
        };
        let compiled = self.compiled.get_or_load(key, compile).await?;
        if compiled.is_err() {
            self.compiled.remove(key);
        }
        Ok(compiled)
    }

    /// A sandbox that runs the problem's unittest and pytest files. It may have been used before, unless it `must_be_new`.
    pub(super) async fn python_tester(&self, problem: &OwnProblem, must_be_new: bool) -> Result<Tester> {
        let Package { code_tests: Some(tests), solution: Some(solution), included, .. } = &problem.package
        else {
            return Err(Error::Internal("the problem has no test files".into()));
        };
        let key = Digester::default()
            .add_json(&(&tests.module, &tests.test_files, &tests.support, included, solution))
            .finish();
        if !must_be_new && let Some(tester) = self.idle_testers.take(|idle| idle.files == key) {
            return Ok(tester);
        }
        let lay_out = async {
            let languages = self.runner.languages();
            let included = problem.read_all(included).await?;
            let tests = PythonTests {
                test_files: problem.read_all(&tests.test_files).await?,
                support: problem.read_all(&tests.support).await?,
                included: languages
                    .with_id(PYTHON)
                    .map(|python| included_for(included, python, &languages))
                    .unwrap_or_default(),
                solution: problem.read_all(&solution.files).await?,
                module: tests.module.clone(),
            };
            Result::<_>::Ok(Ok(self.runner.python_tester(&tests).await?.into()))
        };
        let program =
            self.compiled.get_or_load(key, lay_out).await?.map_err(|error| Error::Internal(error.message))?;
        Ok(Tester { files: key, executor: program.executor().await? })
    }
}

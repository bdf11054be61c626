//! Compiles a package's programs, and keeps the recent ones.

use std::sync::Arc;

use crate::cache::Cache;
use crate::grader::own_problem::OwnProblem;
use crate::model::{Digest, PackageFile, Python, Result, SourceFile, Tool};
use crate::runner::{CompileError, Program, Runner};

/// How many programs are kept compiled.
const KEPT_TOOLS: u64 = 100;

type CompiledTool = Result<Arc<dyn Program>, CompileError>;

pub struct ToolCompiler {
    runner: Arc<dyn Runner>,
    /// The key is the program's digest, and whether it is for PyPy.
    compiled: Cache<(Digest, bool), CompiledTool>,
}

impl ToolCompiler {
    pub fn new(runner: Arc<dyn Runner>) -> Self {
        Self { runner, compiled: Cache::new(KEPT_TOOLS) }
    }

    /// An example submission stands for a student's program, so it is given the suite's choice of `python`.
    pub async fn compile(
        &self,
        problem: &OwnProblem,
        tool: &Tool,
        python: Option<Python>,
    ) -> Result<CompiledTool> {
        let key = (tool.digest(), python == Some(Python::Pypy));
        let compile = async {
            let mut files = Vec::new();
            for PackageFile { name, digest } in &tool.files {
                let source = problem.files.file(*digest).await?.head(usize::MAX)?.into();
                files.push(SourceFile { file_name: name.clone(), source });
            }
            Result::<_>::Ok(self.runner.compile_tool(&files, python).await?.program.map(Arc::from))
        };
        let compiled = self.compiled.get_or_load(key, compile).await?;
        if compiled.is_err() {
            self.compiled.remove(key);
        }
        Ok(compiled)
    }
}

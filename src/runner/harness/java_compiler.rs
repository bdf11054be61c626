//! Keeps Java compilers running, since starting one takes ten times as long as compiling a small program.
//!
//! Each has a sandbox and a folder of its own, and sees only the one program that is moved there for it.
//! `java/CompileServer.java` is its code.

use std::time::Duration;

use super::compiled::{CompiledDrivers, version_of};
use super::java::{self, FOR_COMPILING, REFUSED};
use crate::idle_pool::IdlePool;
use crate::runner::compiler::COMPILE_LIMITS;
use crate::runner::program::LocalProgram;
use crate::sandbox::{Ending, Outcome, Purpose, Sandbox, SandboxResult, SandboxTask};

/// A program that takes longer is left to a compiler of its own, which has the full limits.
const MOST_CPU: Duration = Duration::from_secs(5);

/// The compilers that are not in use.
#[derive(Default)]
pub struct JavaCompilers(IdlePool<JavaCompiler>);

struct JavaCompiler {
    sandbox: Sandbox,
    task: SandboxTask,
    /// Its own classes, and the folder that it works in.
    home: LocalProgram,
    /// It is not used once Java has been upgraded.
    installation: String,
}

impl JavaCompilers {
    /// Compiles these sources of the program, or with none follows its plan for JUnit. The outcome's status is 0 or
    /// [`REFUSED`]. `None` means that nothing has been decided, and that a compiler must be started for this program.
    pub async fn compile(
        &self,
        program: &LocalProgram,
        sources: &[String],
        drivers: &CompiledDrivers,
    ) -> SandboxResult<Option<Outcome>> {
        // Java 8, which lacks this file, cannot compile the server.
        if !program.toolchain.home().join("lib/jrt-fs.jar").is_file() {
            return Ok(None);
        }
        let installation = version_of(&program.toolchain.tool);
        let compiler = match self.0.take(|idle| idle.installation == installation) {
            Some(idle) => Ok(idle),
            None => JavaCompiler::open(program, installation, drivers).await,
        };
        let warn = |error: &_| tracing::debug!(%error, "cannot keep a Java compiler running");
        let Ok(mut compiler) = compiler.inspect_err(warn) else { return Ok(None) };

        let own_place = program.job.program_folder();
        let on_loan = compiler.home.job.program_folder().join("job");
        std::fs::rename(&own_place, &on_loan)?;
        let request = serde_json::json!(sources).to_string();
        let outcome = compiler.sandbox.run(&compiler.task, request.as_bytes()).await;
        std::fs::rename(&on_loan, &own_place)?;

        let is_final = |outcome: &Outcome| {
            outcome.overrun.is_none() && [Ending::Status(0), REFUSED].contains(&outcome.ending)
        };
        let outcome = outcome.inspect_err(warn).ok().filter(is_final);
        if outcome.is_some() {
            self.0.keep(compiler);
        }
        Ok(outcome)
    }
}

impl JavaCompiler {
    async fn open(
        program: &LocalProgram,
        installation: String,
        drivers: &CompiledDrivers,
    ) -> SandboxResult<Self> {
        let home = program.empty_sibling()?;
        java::install(&home, drivers, &FOR_COMPILING, &[], &[]).await?;
        let mut setup = home.toolchain.sandbox_setup(&home.job, home.isolation, Purpose::Compile);
        setup.readable.extend(java::system_jar_folder());
        let command = java::tool_command(&home, "snapjudge.CompileServer");
        let task = SandboxTask {
            input_on_stdin: true,
            resident_cpu: Some(MOST_CPU),
            ..SandboxTask::bare(command, COMPILE_LIMITS)
        };
        Ok(Self { sandbox: Sandbox::open(&setup).await?, task, home, installation })
    }
}

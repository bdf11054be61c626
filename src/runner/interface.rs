//! What the grader asks of a runner, and of the programs that it builds.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;

use super::benchmark;
use super::languages::{Language, Languages};
use crate::model::{Check, Hint, Isolation, LanguageVersion, Python, Settings, SourceFile};
use crate::sandbox::{Attachment, Outcome, Resources, SandboxError, SandboxResult};

/// What the grader needs of a machine. `LocalRunner` is the real one.
#[async_trait]
pub trait Runner: Send + Sync {
    /// The first of `files` is the entry point, and its extension gives the language.
    async fn compile(&self, files: &[SourceFile], settings: &Settings) -> SandboxResult<Compiled>;

    /// The same for a checker or another program of a package, which may also be a script or in a newer C++.
    async fn compile_tool(&self, files: &[SourceFile], python: Option<Python>) -> SandboxResult<Compiled> {
        self.compile(files, &Settings { python, ..Settings::default() }).await
    }

    /// The same for a program that a person will talk to. Its random numbers are different in every run.
    async fn compile_for_a_console(
        &self,
        files: &[SourceFile],
        settings: &Settings,
    ) -> SandboxResult<Compiled> {
        self.compile(files, settings).await
    }

    /// Builds a program whose functions are to be called by tests, as well as its `main` if it has one.
    async fn compile_in_harness(
        &self,
        files: &[SourceFile],
        settings: &Settings,
        _: Harness,
    ) -> SandboxResult<Compiled> {
        self.compile(files, settings).await
    }

    /// The program that runs a teacher's unittest and pytest files, one test at a time.
    async fn python_tester(&self, _: &PythonTests) -> SandboxResult<Box<dyn Program>> {
        Err(SandboxError("this runner cannot run test files".into()))
    }

    /// Builds a C or C++ program so that its faults show. `None` for other languages, and if it cannot be done here.
    async fn compile_instrumented(
        &self,
        _: &[SourceFile],
        _: &Settings,
        _: Instrumentation,
    ) -> SandboxResult<Option<Box<dyn Program>>> {
        Ok(None)
    }

    /// The kind of sandbox that programs get.
    async fn isolation(&self) -> SandboxResult<Isolation> {
        Ok(Isolation::None)
    }

    /// The languages as of the last time that the settings were read. This reads no file.
    fn languages(&self) -> Languages;

    /// Brings [`Self::languages`] up to date with the teacher's settings, and gives those or the mistake in them.
    fn read_settings(&self) -> SandboxResult<Bytes> {
        Ok(Bytes::new())
    }

    /// For a worker, whose settings are its daemon's.
    fn replace_settings(&self, _: &[u8]) -> SandboxResult<()> {
        Ok(())
    }

    /// A text that changes with anything on this machine that could change how the language's programs run.
    async fn fingerprint(&self, _: &Arc<Language>) -> SandboxResult<String> {
        Ok(String::new())
    }

    /// Builds and runs a known program, now, and gives the toolchain's version. `None` if it is not installed.
    async fn prove(&self, language: &Arc<Language>) -> Option<SandboxResult<String>>;

    /// How long this machine takes over a fixed piece of work. It keeps a core busy for a moment.
    fn pace(&self) -> Duration {
        benchmark::measure()
    }

    /// What the machine offers, and how to get what it lacks.
    async fn checks(&self) -> Vec<Check>;

    /// The languages that the machine has tools for. It is quick, and compiles nothing.
    async fn installed_languages(&self) -> Vec<LanguageVersion>;

    /// Does now what the first submission in a language would otherwise wait for.
    async fn warm_up(&self, _: &Arc<Language>) {}

    /// Builds what makes compiles quicker. It keeps a core busy for some seconds.
    async fn prepare_speed_ups(&self) {}
}

/// Whose a program is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProgramOwner {
    Student,
    /// It is a checker, an example or another program of a package.
    Package,
}

/// What a program is built with, so that tests can call into it.
pub struct Harness {
    /// What Python's tests import.
    pub module: String,
    /// The program's own files come first, and any after this many are the teacher's.
    pub own_files: usize,
    /// The place of the program's own main file.
    pub main_file: usize,
    pub owner: ProgramOwner,
    pub junit: Option<JunitFiles>,
}

/// A teacher's JUnit tests.
pub struct JunitFiles {
    /// Sources, jars and resources.
    pub files: Vec<SourceFile>,
    /// The sources that are compiled together, by their names.
    pub sets: Vec<Vec<String>>,
    /// What the class check lets pass. `None` for the solution, which decides that.
    pub allowed: Option<Vec<String>>,
}

/// JUnit tests as they were compiled against one program.
pub struct CompiledTests {
    /// One for each set. They are kept off the disk, where the program could read them.
    pub bundles: Vec<Bytes>,
    /// What the class check would refuse in this program.
    pub findings: Vec<String>,
}

/// A teacher's unittest and pytest files.
pub struct PythonTests {
    pub test_files: Vec<SourceFile>,
    /// Their helpers and data files.
    pub support: Vec<SourceFile>,
    /// The modules that the student's side has too.
    pub included: Vec<SourceFile>,
    /// Its entry point comes first, and stands for `module`.
    pub solution: Vec<SourceFile>,
    pub module: String,
}

/// Where a run of a program begins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryPoint {
    Main,
    /// The same, in a JVM that is kept for the next test. Only a pass there may count.
    SharedMain,
    /// A driver makes the call that is in the file `.call`, and writes the file `.reply`.
    Call,
    /// A driver serves a Python test on standard input and output.
    PythonTest,
    Junit,
}

/// Who may learn of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunAudience {
    Student,
    /// It is on a hidden test.
    Staff,
}

/// How a program is built in order to explain a failure. Such a build never decides a verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Instrumentation {
    /// It reports overruns, overflow and other undefined behaviour on standard error.
    Sanitizers,
    /// Its unset variables hold a pattern in place of zeros.
    Pattern,
}

/// What came of compiling.
pub struct Compiled {
    pub program: Result<Box<dyn Program>, CompileError>,
    /// What the compiler said of a program that it built.
    pub warnings: String,
    pub isolation: Isolation,
}

/// Why a program did not build, through a fault of its own.
#[derive(Clone, Debug)]
pub struct CompileError {
    /// For the student. It is mostly the compiler's output.
    pub message: String,
    /// The compiler ran out of time, which it might not have on a faster machine.
    pub timed_out: bool,
    /// Present if the program breaks one of the problem's own rules.
    pub hint: Option<Hint>,
}

impl CompileError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), timed_out: false, hint: None }
    }
}

/// A program that is ready to run.
#[async_trait]
pub trait Program: Send + Sync {
    /// Each executor has a sandbox of its own, so several may run at once.
    async fn executor(&self) -> SandboxResult<Box<dyn Executor>>;

    fn compiled_tests(&self) -> Option<&CompiledTests> {
        None
    }

    /// Whether a test is worth trying with [`EntryPoint::SharedMain`] first.
    fn can_share_a_jvm(&self) -> bool {
        false
    }

    /// The same program, with a trace in the transcript of each run. `None` unless it is in Python.
    fn traced(&self, _: &Tracing) -> SandboxResult<Option<Box<dyn Program>>> {
        Ok(None)
    }
}

/// What a traced program records.
pub struct Tracing {
    /// The places, among the files that were compiled, of those whose lines are recorded. The trace numbers them from 0.
    pub files: Vec<usize>,
    /// The step that prints this byte of standard output is kept and marked, however long the run is.
    pub wrong_byte: Option<usize>,
    /// The usual run gave a wrong answer or crashed, so a long run is followed as far as that mistake.
    pub makes_a_mistake: bool,
}

/// Runs one program on one input after another.
#[async_trait]
pub trait Executor: Send {
    async fn run(&mut self, conditions: &Conditions, input: &[u8]) -> SandboxResult<Outcome>;

    /// For inputs and outputs of any size.
    async fn call(&mut self, conditions: &Conditions, call: Call) -> SandboxResult<Outcome>;
}

/// What one run of a program is given, beyond its [`Conditions`].
#[derive(Default)]
pub struct Call {
    pub arguments: Vec<String>,
    /// Each is read or written from where it stands.
    pub files: Vec<(Attachment, File)>,
    /// Files whose beginnings the outcome is to have.
    pub read_back: Vec<String>,
    /// How much longer than usual it may wait.
    pub patience: Duration,
    /// It may repeat what another program wrote, so its words are no sign of how it ended.
    pub quotes_others: bool,
}

/// How a program gets its input and gives its output, and what it may use.
#[derive(Clone)]
pub struct Conditions {
    pub entry: EntryPoint,
    /// Two runs may share a process only if they have the same audience.
    pub audience: RunAudience,
    pub limits: Resources,
    pub input_on_stdin: bool,
    /// Standard input gets a line or a word each time that the program waits for it.
    pub is_typed: bool,
    /// The data files that were submitted with the program are put in its working folder.
    pub has_own_data_files: bool,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// Also keep its outputs as they were written.
    pub transcribe: bool,
    /// It is stopped after this long, with no verdict.
    pub time_slice: Option<Duration>,
}

impl Conditions {
    /// With standard input and output alone.
    pub fn plain(limits: Resources) -> Self {
        Self {
            entry: EntryPoint::Main,
            audience: RunAudience::Staff,
            limits,
            input_on_stdin: true,
            is_typed: false,
            has_own_data_files: false,
            input_file: None,
            output_file: None,
            transcribe: false,
            time_slice: None,
        }
    }
}

//! The runner for this machine, and how it finds a sandbox and toolchains that work.

use std::collections::HashMap;
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use tokio::sync::{Mutex, OnceCell};

use super::builder::{ProgramBuilder, Retry};
use super::compiler::COMPILE_LIMITS;
use super::dialect::Dialect;
use super::harness::{self, CompiledDrivers, JavaCompilers};
use super::header_cache::HeaderCache;
use super::interface::{
    CompileError, Compiled, Conditions, Harness, Instrumentation, Program, ProgramOwner, PythonTests, Runner,
};
use super::job_folder::JobFolder;
use super::languages::{C, CPP, Language, Languages, PYTHON, SettingsFile};
use super::program::LocalProgram;
use super::toolchain::{self, Toolchain};
use super::{diagnostics, script};
use crate::cache::{Cache, period};
use crate::data_folder::DataFolder;
use crate::model::text::{list, quote};
use crate::model::{Check, Isolation, LanguageVersion, MIB, Python, Settings, SourceFile};
use crate::sandbox::{
    Ending, ONLY_ON_LINUX, Outcome, Purpose, Resources, Sandbox, SandboxError, SandboxResult, SandboxSetup,
    ToolchainNeeds,
};
use crate::tasks::locked;

/// A class that opens a statement at once must not start each compiler once a student.
const VERSIONS_KEPT_FOR: Duration = Duration::from_secs(60);

/// Runs programs here, in a sandbox. No failure is remembered, so a daemon notices when the machine is fixed.
pub struct LocalRunner {
    builder: ProgramBuilder,
    /// A folder that no program may see.
    secret: PathBuf,
    /// `None` for the best that the machine has.
    wanted: Option<Isolation>,
    isolation: OnceCell<Isolation>,
    pub(super) settings: SettingsFile,
    /// By their languages' names.
    toolchains: std::sync::Mutex<HashMap<String, ToolchainSlot>>,
    /// By the revision of the settings, and by the time.
    versions: Cache<(u64, u128), Vec<LanguageVersion>>,
}

/// It is held while a toolchain is looked for.
type ToolchainSlot = Arc<Mutex<Option<KnownToolchain>>>;

/// A toolchain that worked, and what the path held for its language then.
struct KnownToolchain {
    toolchain: Toolchain,
    on_path: Vec<PathBuf>,
}

impl KnownToolchain {
    fn is_current(&self, language: &Language, on_path: &[PathBuf]) -> bool {
        let Toolchain { tool, runtime, language: found_for, .. } = &self.toolchain;
        let is_there = [tool].into_iter().chain(runtime).all(|program| program.is_file());
        std::ptr::eq(&**found_for, language) && self.on_path == on_path && is_there
    }
}

#[async_trait]
impl Runner for LocalRunner {
    async fn compile(&self, files: &[SourceFile], settings: &Settings) -> SandboxResult<Compiled> {
        self.compile_as(files, settings.python, |language| {
            Dialect::usual(language, ProgramOwner::Student, settings.io)
        })
        .await
    }

    async fn compile_for_a_console(
        &self,
        files: &[SourceFile],
        settings: &Settings,
    ) -> SandboxResult<Compiled> {
        self.compile_as(files, settings.python, |language| Dialect {
            fixes_seeds: false,
            ..Dialect::usual(language, ProgramOwner::Student, settings.io)
        })
        .await
    }

    async fn compile_in_harness(
        &self,
        files: &[SourceFile],
        settings: &Settings,
        harness: Harness,
    ) -> SandboxResult<Compiled> {
        self.compile_as(files, settings.python, |language| {
            let usual = Dialect::usual(language, harness.owner, settings.io);
            Dialect { harness: Some(harness.into()), ..usual }
        })
        .await
    }

    async fn python_tester(&self, tests: &PythonTests) -> SandboxResult<Box<dyn Program>> {
        self.read_settings()?;
        let languages = self.languages();
        let python =
            languages.with_id(PYTHON).ok_or_else(|| SandboxError("the judge has no Python".into()))?;
        let job = JobFolder::new(&self.builder.scratch)?;
        let program = LocalProgram::new(job, self.toolchain(python).await?, self.isolation().await?);
        Ok(Box::new(harness::python::tester(program, tests, &self.builder.drivers).await?))
    }

    async fn compile_tool(&self, files: &[SourceFile], python: Option<Python>) -> SandboxResult<Compiled> {
        if script::is_script(files) {
            let job = JobFolder::new(&self.builder.scratch)?;
            return script::build(job, self.script_toolchain().await?, self.isolation().await?, files).await;
        }
        self.compile_as(files, python, |language| Dialect::usual(language, ProgramOwner::Package, None)).await
    }

    async fn compile_instrumented(
        &self,
        files: &[SourceFile],
        settings: &Settings,
        instrumentation: Instrumentation,
    ) -> SandboxResult<Option<Box<dyn Program>>> {
        let languages = self.languages();
        let language = files.first().and_then(|entry| languages.of_file(&entry.file_name));
        let Some(language) = language.filter(|language| [C, CPP].contains(&language.id)) else {
            return Ok(None);
        };
        let usual = Dialect::usual(language, ProgramOwner::Student, settings.io);
        let dialect = Dialect { instrumentation: Some(instrumentation), ..usual };
        let built = self.build_in_any_dialect(files, &dialect, &languages).await?;
        Ok(built.ok().map(|program| Box::new(program) as Box<dyn Program>))
    }

    async fn isolation(&self) -> SandboxResult<Isolation> {
        Self::isolation(self).await
    }

    fn languages(&self) -> Languages {
        self.settings.languages()
    }

    fn read_settings(&self) -> SandboxResult<Bytes> {
        self.settings.reload().map_err(SandboxError)
    }

    fn replace_settings(&self, text: &[u8]) -> SandboxResult<()> {
        self.settings.replace(text)?;
        self.read_settings().map(drop)
    }

    async fn fingerprint(&self, language: &Arc<Language>) -> SandboxResult<String> {
        let toolchain = self.toolchain(language).await?;
        let programs = Vec::from_iter(
            [&toolchain.tool].into_iter().chain(&toolchain.runtime).map(|path| harness::version_of(path)),
        );
        let Language { compile_flags, run, run_flags, extra_memory_mib, reads, .. } = &**language;
        let commands = (toolchain.compile_command(), compile_flags, run, run_flags, extra_memory_mib, reads);
        // Another build of the judge may run or check programs differently. Its size is the same on every worker.
        let judge = (env!("CARGO_PKG_VERSION"), std::fs::metadata("/proc/self/exe")?.len());
        Ok(format!("{programs:?} {commands:?} {judge:?}"))
    }

    async fn prove(&self, language: &Arc<Language>) -> Option<SandboxResult<String>> {
        let is_installed = !toolchain::on_path(&language.tools).is_empty();
        let prove = async {
            // One that is not known is tried as it is found.
            let known = self.slot(language).lock().await.as_ref().map(|found| found.toolchain.clone());
            if let Some(known) = known
                && self.probe(&known, Retry::WithoutSpeedUps).await.is_err()
            {
                self.forget_toolchain(language).await;
            }
            Ok(toolchain::version(language, &self.toolchain(language).await?.tool).await)
        };
        if is_installed { Some(prove.await) } else { None }
    }

    async fn checks(&self) -> Vec<Check> {
        self.check_machine().await
    }

    async fn installed_languages(&self) -> Vec<LanguageVersion> {
        // Students still write in the languages that were there before a mistake.
        _ = self.read_settings();
        let key = (self.settings.revision(), period(VERSIONS_KEPT_FOR));
        let Ok(versions) = self
            .versions
            .get_or_load(key, async { Ok::<_, Infallible>(self.language_versions().await) })
            .await;
        versions
    }

    async fn warm_up(&self, language: &Arc<Language>) {
        match self.toolchain(language).await {
            Ok(Toolchain { tool, .. }) => {
                tracing::info!(language = language.name, tool = %tool.display(), "ready")
            }
            Err(cause) if toolchain::on_path(&language.tools).is_empty() => tracing::info!("{cause}"),
            Err(cause) => tracing::warn!("{cause}"),
        }
    }

    async fn prepare_speed_ups(&self) {
        let prepare = async {
            let toolchain = self.toolchain(self.languages().with_id(CPP)?).await.ok()?;
            let job = JobFolder::new(&self.builder.scratch).ok()?;
            let isolation = self.isolation().await.ok()?;
            self.builder
                .header_cache
                .prepare(&LocalProgram::new(job, toolchain, isolation), &self.builder.scratch)
                .await;
            Some(())
        };
        prepare.await;
    }
}

fn not_installed(tools: &[String], language: &Language) -> String {
    let missing = format!("{} is not on the path", list(tools, "or"));
    match language.packages {
        "" => missing,
        packages => format!("{missing}; install it, on Debian or Ubuntu with `sudo apt install {packages}`"),
    }
}

/// How far a compiler's words show a program to be from building. After a fatal error, it reads no further.
fn distance(CompileError { message, timed_out, .. }: &CompileError) -> (bool, usize) {
    (*timed_out || message.contains("fatal error: "), message.matches("error: ").count())
}

/// No missing part of a toolchain has a compiler begin by saying this of the program's own lines.
fn is_a_syntax_error(words: &str) -> bool {
    let first = diagnostics::first_error(words);
    diagnostics::find(&first)
        .iter()
        .any(|error| error.text.starts_with("expected ") || error.text.ends_with(" expected"))
}

impl LocalRunner {
    pub fn new(scratch: PathBuf, data: &DataFolder, wanted: Option<Isolation>) -> Self {
        Self {
            builder: ProgramBuilder {
                scratch,
                header_cache: HeaderCache::new(data.cache()),
                drivers: CompiledDrivers::new(data.cache()),
                java_compilers: JavaCompilers::default(),
            },
            secret: data.path().canonicalize().unwrap_or_else(|_| data.path().into()),
            wanted,
            isolation: OnceCell::new(),
            settings: SettingsFile::new(data.language_settings()),
            toolchains: Default::default(),
            versions: Cache::new(1),
        }
    }

    /// One that insists on a sandbox, and whose language settings are not the data folder's.
    pub async fn for_a_worker(
        scratch: PathBuf,
        data: &DataFolder,
        wanted: Option<Isolation>,
    ) -> SandboxResult<Self> {
        let settings = SettingsFile::new(scratch.join("languages.yaml"));
        let runner = Self { settings, ..Self::new(scratch, data, wanted) };
        match runner.isolation().await {
            Ok(Isolation::Namespaces | Isolation::Landlock) => Ok(runner),
            Ok(Isolation::None) => Err(SandboxError(
                "a worker never runs without a sandbox, so the sandbox cannot be turned off".into(),
            )),
            Err(_) => Err(SandboxError("a worker never runs without a sandbox, and none works here".into())),
        }
    }

    async fn compile_as(
        &self,
        files: &[SourceFile],
        python: Option<Python>,
        dialect_of: impl FnOnce(&Arc<Language>) -> Dialect,
    ) -> SandboxResult<Compiled> {
        self.read_settings()?;
        let name = files.first().map_or("", |file| &file.file_name);
        let unknown = || SandboxError(format!("{} is not in a known language", quote(name)));
        let languages = self.languages();
        let language = languages.toolchain_for(languages.of_file(name).ok_or_else(unknown)?, python);
        let usual = dialect_of(language).for_entry_point(name);
        let built = match self.build_in_any_dialect(files, &usual, &languages).await {
            Err(_) if self.forget_toolchain(language).await => {
                self.build_in_any_dialect(files, &usual, &languages).await
            }
            built => built,
        };
        Ok(Compiled::new(built?, self.isolation().await?))
    }

    /// If none builds it, it gives the error of the one that came closest.
    async fn build_in_any_dialect(
        &self,
        files: &[SourceFile],
        usual: &Dialect,
        languages: &Languages,
    ) -> SandboxResult<Result<LocalProgram, CompileError>> {
        let toolchain = self.toolchain(&usual.language).await?;
        let mut closest = match self.build(&toolchain, files, usual, Retry::WithoutSpeedUps).await? {
            Err(error) if !error.timed_out => error,
            built => return Ok(built),
        };
        // An upgrade may have taken part of the toolchain away since it was found.
        if !is_a_syntax_error(&closest.message) {
            self.probe(&toolchain, Retry::WithoutSpeedUps).await?;
        }
        for dialect in usual.fallbacks(files, &closest.message, languages) {
            match self
                .build(&self.toolchain(&dialect.language).await?, files, &dialect, Retry::WithoutSpeedUps)
                .await?
            {
                Err(error) if distance(&error) < distance(&closest) => closest = error,
                Err(_) => {}
                built => return Ok(built),
            }
        }
        Ok(Err(closest))
    }

    /// The best kind of sandbox that works, unless one was insisted on.
    pub(super) async fn isolation(&self) -> SandboxResult<Isolation> {
        let choose = || async {
            if !cfg!(target_os = "linux") {
                return Err(SandboxError(ONLY_ON_LINUX.into()));
            }
            let kinds =
                self.wanted.map_or(vec![Isolation::Namespaces, Isolation::Landlock], |wanted| vec![wanted]);
            let mut causes = Vec::new();
            for isolation in kinds {
                match self.try_isolation(isolation).await {
                    Ok(_) => return Ok(isolation),
                    Err(cause) => causes.push(format!("{isolation}: {cause}")),
                }
            }
            let causes = causes.join("; ");
            Err(SandboxError(format!("programs are refused, since there is no sandbox ({causes})")))
        };
        self.isolation.get_or_try_init(choose).await.copied()
    }

    /// If it works, this gives whatever keeps it from hiding other files' sizes and times.
    pub(super) async fn try_isolation(&self, isolation: Isolation) -> SandboxResult<Option<String>> {
        let job = JobFolder::new(&self.builder.scratch)?;
        let setup = SandboxSetup {
            isolation,
            purpose: Purpose::Run,
            is_script: false,
            has_fork_server: false,
            has_fixed_addresses: false,
            needs: ToolchainNeeds::NONE,
            job: job.0.clone(),
            readable: Vec::new(),
            environment: Vec::new(),
        };
        Ok(Sandbox::open(&setup).await?.metadata_obstacle)
    }

    fn slot(&self, language: &Language) -> ToolchainSlot {
        locked(&self.toolchains).entry(language.name.clone()).or_default().clone()
    }

    /// The tool that is in use, or else the first that would be tried.
    pub(super) async fn likely_tool(&self, language: &Language) -> Option<PathBuf> {
        let on_path = toolchain::on_path(&language.tools);
        // No page waits for a test program that is being built.
        if let Ok(Some(found)) = self.slot(language).try_lock().as_deref()
            && found.is_current(language, &on_path)
        {
            return Some(found.toolchain.tool.clone());
        }
        for found in &on_path {
            if let Some(tool) = toolchain::resolve(language, found).await {
                return Some(tool);
            }
        }
        None
    }

    /// Says whether one was known.
    async fn forget_toolchain(&self, language: &Language) -> bool {
        self.slot(language).lock().await.take().is_some()
    }

    /// It is looked for again whenever a tool comes, goes or moves.
    pub(super) async fn toolchain(&self, language: &Arc<Language>) -> SandboxResult<Toolchain> {
        let mut slot = self.slot(language).lock_owned().await;
        let on_path = toolchain::on_path(&language.tools);
        match slot.as_ref() {
            Some(found) if found.is_current(language, &on_path) => Ok(found.toolchain.clone()),
            _ => {
                *slot = None;
                let toolchain = Box::pin(self.first_that_works(language, &on_path)).await?;
                *slot = Some(KnownToolchain { toolchain: toolchain.clone(), on_path });
                Ok(toolchain)
            }
        }
    }

    async fn first_that_works(
        &self,
        language: &Arc<Language>,
        on_path: &[PathBuf],
    ) -> SandboxResult<Toolchain> {
        self.isolation().await?;
        let set_at = language
            .set_at
            .as_ref()
            .map(|place| format!("; its settings are at {place}"))
            .unwrap_or_default();
        let refusal = |cause| SandboxError(format!("{} cannot be graded: {cause}{set_at}", language.title));
        let runtime = match &language.runtime {
            Some(name) if !on_path.is_empty() => {
                let names = std::slice::from_ref(name);
                let found = toolchain::on_path(names).iter().find_map(|found| found.canonicalize().ok());
                Some(found.ok_or_else(|| refusal(not_installed(names, language)))?)
            }
            _ => None,
        };
        let mut tried = Vec::new();
        let mut first_cause = None;
        for found in on_path {
            let Some(tool) = toolchain::resolve(language, found).await.filter(|tool| !tried.contains(tool))
            else {
                continue;
            };
            let mut toolchain = Toolchain::new(language, tool.clone(), runtime.clone());
            for index in 0..language.compile.len() {
                toolchain.compile_index = index;
                // A retry would pass a command that never works as it stands.
                let cause = match self.probe(&toolchain, Retry::Never).await {
                    Ok(job) => {
                        let passed_over = first_cause.filter(|_| !tried.is_empty());
                        return Ok(Toolchain {
                            first_build: language.cache.map(|_| job),
                            passed_over,
                            ..toolchain
                        });
                    }
                    Err(cause) => cause,
                };
                first_cause
                    .get_or_insert(format!("{} does not work in the sandbox: {cause}", tool.display()));
            }
            tried.push(tool);
        }
        Err(refusal(first_cause.unwrap_or_else(|| not_installed(&language.tools, language))))
    }

    /// The system's programs, and the Python that students get.
    async fn script_toolchain(&self) -> SandboxResult<Toolchain> {
        let python = match self.languages().with_id(PYTHON) {
            Some(python) => self.toolchain(python).await.ok(),
            None => None,
        };
        let tool = python.map_or(PathBuf::from("/usr/bin/sh"), |python| python.tool);
        let toolchain = Toolchain::for_scripts(tool);
        self.check_hides_the_data(&toolchain)?;
        Ok(toolchain)
    }

    async fn build(
        &self,
        toolchain: &Toolchain,
        files: &[SourceFile],
        dialect: &Dialect,
        retry: Retry,
    ) -> SandboxResult<Result<LocalProgram, CompileError>> {
        self.builder.build(toolchain, self.isolation().await?, files, dialect, retry).await
    }

    fn check_hides_the_data(&self, toolchain: &Toolchain) -> SandboxResult<()> {
        match toolchain.readable.iter().find(|path| self.secret.starts_with(path)) {
            Some(open) => {
                Err(SandboxError(format!("it reads {}, which holds the data folder", open.display())))
            }
            None => Ok(()),
        }
    }

    /// Builds and runs a tiny program in the sandbox, and gives its folder.
    async fn probe(&self, toolchain: &Toolchain, retry: Retry) -> SandboxResult<Arc<JobFolder>> {
        self.check_hides_the_data(toolchain)?;
        let probe = SourceFile { file_name: String::new(), source: toolchain.language.probe.clone().into() };
        let dialect = Dialect::usual(&toolchain.language, ProgramOwner::Student, None);
        let built = self.build(toolchain, &[probe], &dialect, retry).await?;
        let program = built.map_err(|error| SandboxError(error.message))?;
        let conditions = Conditions::plain(Resources { memory_bytes: 256 * MIB as u64, ..COMPILE_LIMITS });
        let Outcome { ending, stdout, stderr, .. } = program.executor().await?.run(&conditions, &[]).await?;
        if stdout.trim() == "ok" && ending == Ending::Status(0) {
            return Ok(program.job);
        }
        let how = match ending {
            Ending::Status(0) => "did not print ok".into(),
            Ending::Status(status) => format!("exited with status {status}"),
            Ending::Signal(signal) => format!("was killed by {signal}"),
        };
        Err(SandboxError(format!("a test program {how}: {}", format!("{stdout}{stderr}").trim())))
    }
}

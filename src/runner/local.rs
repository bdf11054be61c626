//! The runner for this machine, and how it finds a sandbox and toolchains that work.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use moka::future::Cache;
use tokio::sync::{Mutex, OnceCell};

use super::compile::{COMPILE_LIMITS, OVER_TIME, Retry};
use super::dialect::{Dialect, Writer};
use super::header_cache::HeaderCache;
use super::job_folder::JobFolder;
use super::languages::{self, CPP, Language};
use super::program::LocalProgram;
use super::toolchain::{self, Toolchain};
use super::{Compiled, Conditions, Program, Runner, diagnostics, script};
use crate::model::text::{list, quote};
use crate::model::{Check, Io, Isolation, LanguageVersion, MIB, SourceFile};
use crate::sandbox::{Ending, Outcome, Purpose, Resources, Sandbox, SandboxError, SandboxResult, Setup};

/// A class that opens a statement at once must not start each compiler once a student.
const VERSIONS_KEPT_FOR: Duration = Duration::from_secs(60);

/// Runs programs here, in a sandbox. No failure is remembered, so a daemon notices when the machine is mended.
pub struct LocalRunner {
    /// This process's own folder for jobs.
    pub(super) scratch: PathBuf,
    pub(super) header_cache: HeaderCache,
    /// A folder that no program may see.
    secret: PathBuf,
    /// `None` for the best that the machine has.
    wanted: Option<Isolation>,
    isolation: OnceCell<Isolation>,
    /// In the order of `languages::ALL`.
    toolchains: [Mutex<Option<Found>>; languages::ALL.len()],
    versions: Cache<(), Vec<LanguageVersion>>,
}

/// A toolchain that worked, and what the path held for its language then.
struct Found {
    toolchain: Toolchain,
    on_path: Vec<PathBuf>,
}

#[async_trait]
impl Runner for LocalRunner {
    async fn compile(&self, files: &[SourceFile], io: Option<Io>) -> SandboxResult<Compiled> {
        self.compile_as(files, Dialect::usual(language_of(files)?, Writer::Student, io)).await
    }

    async fn compile_tool(&self, files: &[SourceFile]) -> SandboxResult<Compiled> {
        if script::is_script(files) {
            return self.build_script(files).await;
        }
        self.compile_as(files, Dialect::usual(language_of(files)?, Writer::Package, None)).await
    }

    async fn checks(&self) -> Vec<Check> {
        self.check_machine().await
    }

    async fn languages(&self) -> Vec<LanguageVersion> {
        self.versions.get_with((), self.language_versions()).await
    }

    async fn warm_up(&self) {
        for language in &languages::ALL {
            match self.toolchain(language).await {
                Ok(Toolchain { tool, .. }) => {
                    tracing::info!(language = language.id.0, tool = %tool.display(), "ready")
                }
                Err(cause) => tracing::warn!("{cause}"),
            }
        }
    }

    async fn prepare_speed_ups(&self) {
        let prepare = async {
            let toolchain = self.toolchain(languages::with_id(CPP)?).await.ok()?;
            let (job, isolation) = (JobFolder::new(&self.scratch).ok()?, self.isolation().await.ok()?);
            self.header_cache.prepare(&LocalProgram::new(job, toolchain, isolation), &self.scratch).await;
            Some(())
        };
        prepare.await;
    }
}

fn language_of(files: &[SourceFile]) -> SandboxResult<&'static Language> {
    let name = files.first().map_or("", |file| &file.file_name);
    languages::of_file(name).ok_or_else(|| SandboxError(format!("{} is in no known language", quote(name))))
}

/// How far a compiler's words show a program to be from building. After a fatal error, it reads no further.
fn distance(words: &str) -> (bool, usize) {
    (words.contains("fatal error: ") || words.starts_with(OVER_TIME), words.matches("error: ").count())
}

/// No missing part of a toolchain has a compiler begin by saying this of the program's own lines.
fn is_a_slip_of_syntax(words: &str) -> bool {
    let first = diagnostics::first_error(words);
    diagnostics::find(&first)
        .iter()
        .any(|error| error.text.starts_with("expected ") || error.text.ends_with(" expected"))
}

impl LocalRunner {
    pub fn new(scratch: PathBuf, cache: PathBuf, secret: &Path, wanted: Option<Isolation>) -> Self {
        Self {
            scratch,
            header_cache: HeaderCache::new(cache),
            secret: secret.canonicalize().unwrap_or_else(|_| secret.into()),
            wanted,
            isolation: OnceCell::new(),
            toolchains: Default::default(),
            versions: Cache::builder().time_to_live(VERSIONS_KEPT_FOR).build(),
        }
    }

    async fn compile_as(&self, files: &[SourceFile], usual: Dialect) -> SandboxResult<Compiled> {
        let built = match self.build_in_any_dialect(files, usual).await {
            Err(_) if self.forget_toolchain(usual.language).await => {
                self.build_in_any_dialect(files, usual).await
            }
            built => built,
        };
        Ok(Compiled::new(built?, self.isolation().await?))
    }

    /// If none builds it, it gives the words of the one that came closest.
    async fn build_in_any_dialect(
        &self,
        files: &[SourceFile],
        usual: Dialect,
    ) -> SandboxResult<Result<LocalProgram, String>> {
        let toolchain = self.toolchain(usual.language).await?;
        let mut closest = match self.build(&toolchain, files, usual, Retry::WithoutSpeedUps).await? {
            Err(words) if !words.starts_with(OVER_TIME) => words,
            built => return Ok(built),
        };
        // An upgrade may have taken part of the toolchain away since it was found.
        if !is_a_slip_of_syntax(&closest) {
            self.probe(&toolchain, Retry::WithoutSpeedUps).await?;
        }
        for dialect in usual.fallbacks(files) {
            match self
                .build(&self.toolchain(dialect.language).await?, files, dialect, Retry::WithoutSpeedUps)
                .await?
            {
                Err(words) if distance(&words) < distance(&closest) => closest = words,
                Err(_) => {}
                built => return Ok(built),
            }
        }
        Ok(Err(closest))
    }

    /// The best kind of sandbox that works, unless one was insisted on.
    pub(super) async fn isolation(&self) -> SandboxResult<Isolation> {
        let choose = || async {
            let kinds =
                self.wanted.map_or(vec![Isolation::Namespaces, Isolation::Landlock], |wanted| vec![wanted]);
            let mut causes = Vec::new();
            for isolation in kinds {
                match self.try_isolation(isolation).await {
                    Ok(()) => return Ok(isolation),
                    Err(cause) => causes.push(format!("{isolation}: {cause}")),
                }
            }
            let causes = causes.join("; ");
            Err(SandboxError(format!(
                "programs are refused, since there is no sandbox ({causes}); see `snapjudge doctor`, or pass --no-sandbox"
            )))
        };
        self.isolation.get_or_try_init(choose).await.copied()
    }

    pub(super) async fn try_isolation(&self, isolation: Isolation) -> SandboxResult<()> {
        let job = JobFolder::new(&self.scratch)?;
        let (readable, environment) = Default::default();
        let setup = Setup {
            isolation,
            purpose: Purpose::Run,
            is_script: false,
            has_fork_server: false,
            job: job.0.clone(),
            readable,
            environment,
        };
        Sandbox::open(&setup).await.map(drop)
    }

    fn slot(&self, language: &Language) -> &Mutex<Option<Found>> {
        &self.toolchains[languages::ALL.iter().position(|known| known.id == language.id).unwrap_or(0)]
    }

    /// The tool that is in use, or else the first that would be tried.
    pub(super) async fn likely_tool(&self, language: &Language) -> Option<PathBuf> {
        let on_path = toolchain::on_path(language);
        if let Some(found) =
            self.slot(language).lock().await.as_ref().filter(|found| found.on_path == on_path)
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
    pub(super) async fn toolchain(&self, language: &'static Language) -> SandboxResult<Toolchain> {
        let mut slot = self.slot(language).lock().await;
        let on_path = toolchain::on_path(language);
        match slot.as_ref() {
            Some(found) if found.on_path == on_path && found.toolchain.tool.is_file() => {
                Ok(found.toolchain.clone())
            }
            _ => {
                *slot = None;
                let toolchain = self.first_that_works(language, &on_path).await?;
                *slot = Some(Found { toolchain: toolchain.clone(), on_path });
                Ok(toolchain)
            }
        }
    }

    async fn first_that_works(
        &self,
        language: &'static Language,
        on_path: &[PathBuf],
    ) -> SandboxResult<Toolchain> {
        self.isolation().await?;
        let (mut tried, mut first_cause) = (Vec::new(), None);
        for found in on_path {
            let Some(tool) = toolchain::resolve(language, found).await.filter(|tool| !tried.contains(tool))
            else {
                continue;
            };
            let readable = toolchain::readable(language, &tool);
            for compile in language.compile {
                let toolchain =
                    Toolchain { language, tool: tool.clone(), compile, readable: readable.clone() };
                // A retry would pass a command that never works as it stands.
                let Err(cause) = self.probe(&toolchain, Retry::Never).await else { return Ok(toolchain) };
                first_cause
                    .get_or_insert(format!("{} does not work in the sandbox: {cause}", tool.display()));
            }
            tried.push(tool);
        }
        let (tools, package) = (list(language.tools, "or"), language.package);
        let missing = format!("{tools} is not on the path; install it, on Debian or Ubuntu as `{package}`");
        Err(SandboxError(format!("{} cannot be graded: {}", language.title, first_cause.unwrap_or(missing))))
    }

    pub(super) fn check_hides_the_data(&self, toolchain: &Toolchain) -> SandboxResult<()> {
        match toolchain.readable.iter().find(|path| self.secret.starts_with(path)) {
            Some(open) => {
                Err(SandboxError(format!("it reads {}, which holds the data folder", open.display())))
            }
            None => Ok(()),
        }
    }

    /// Builds and runs a tiny program in the sandbox.
    async fn probe(&self, toolchain: &Toolchain, retry: Retry) -> SandboxResult<()> {
        self.check_hides_the_data(toolchain)?;
        let probe = SourceFile { file_name: String::new(), source: toolchain.language.probe.into() };
        let dialect = Dialect::usual(toolchain.language, Writer::Student, None);
        let program = self.build(toolchain, &[probe], dialect, retry).await?.map_err(SandboxError)?;
        let conditions = Conditions::plain(Resources { memory_bytes: 256 * MIB as u64, ..COMPILE_LIMITS });
        let Outcome { ending, stdout, stderr, .. } = program.executor().await?.run(&conditions, &[]).await?;
        if stdout.trim() == "ok" && ending == Ending::Status(0) {
            return Ok(());
        }
        Err(SandboxError(format!("a test program ended with {ending:?}: {stdout}{stderr}")))
    }
}

//! Finds a toolchain that works for each language, by building and running a test program with it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::Mutex;

use super::builder::{ProgramBuilder, Retry};
use super::compiler::COMPILE_LIMITS;
use super::dialect::Dialect;
use super::interface::{Conditions, Program, ProgramOwner};
use super::job_folder::JobFolder;
use super::languages::{Language, Languages, PYTHON};
use super::toolchain::{self, Toolchain};
use crate::data_folder::DataFolder;
use crate::model::text::list;
use crate::model::{MIB, SourceFile};
use crate::sandbox::{Ending, Outcome, Resources, SandboxError, SandboxResult};
use crate::tasks::locked;

/// Remembers the toolchains that work. A failure is not remembered, so a daemon notices when the machine is fixed.
pub struct ToolchainFinder {
    builder: Arc<ProgramBuilder>,
    /// No program may see this folder.
    data_folder: PathBuf,
    /// By their languages' names.
    known: std::sync::Mutex<HashMap<String, ToolchainSlot>>,
}

/// One language's toolchain, if it has been found. The lock is held during the search.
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

impl ToolchainFinder {
    pub fn new(builder: Arc<ProgramBuilder>, data: &DataFolder) -> Self {
        let data_folder = data.path().canonicalize().unwrap_or_else(|_| data.path().into());
        Self { builder, data_folder, known: Default::default() }
    }

    fn slot(&self, language: &Language) -> ToolchainSlot {
        locked(&self.known).entry(language.name.clone()).or_default().clone()
    }

    /// The tool that is in use, or else the first that would be tried.
    pub async fn likely_tool(&self, language: &Language) -> Option<PathBuf> {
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

    /// Forgets the language's toolchain, and says whether one was known.
    pub async fn forget(&self, language: &Language) -> bool {
        self.slot(language).lock().await.take().is_some()
    }

    /// The language's toolchain, which is looked for again whenever a tool is installed, removed or moved.
    pub async fn find(&self, language: &Arc<Language>) -> SandboxResult<Toolchain> {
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

    /// Tests the language's toolchain now, even if it is known, and gives its version.
    pub async fn prove(&self, language: &Arc<Language>) -> SandboxResult<String> {
        // A toolchain that is not known yet is tested by `find`.
        let known = self.slot(language).lock().await.as_ref().map(|found| found.toolchain.clone());
        if let Some(known) = known
            && self.probe(&known, Retry::WithoutSpeedUps).await.is_err()
        {
            self.forget(language).await;
        }
        let found = self.find(language).await?;
        Ok(toolchain::version(language, &found.tool).await)
    }

    async fn first_that_works(
        &self,
        language: &Arc<Language>,
        on_path: &[PathBuf],
    ) -> SandboxResult<Toolchain> {
        self.builder.isolation.choose().await?;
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

    /// A package's scripts get the system's programs, and the Python that students get.
    pub async fn for_scripts(&self, languages: &Languages) -> SandboxResult<Toolchain> {
        let python = match languages.with_id(PYTHON) {
            Some(python) => self.find(python).await.ok(),
            None => None,
        };
        let tool = python.map_or(PathBuf::from("/usr/bin/sh"), |python| python.tool);
        let toolchain = Toolchain::for_scripts(tool);
        self.check_hides_the_data(&toolchain)?;
        Ok(toolchain)
    }

    fn check_hides_the_data(&self, toolchain: &Toolchain) -> SandboxResult<()> {
        match toolchain.readable.iter().find(|path| self.data_folder.starts_with(path)) {
            Some(open) => {
                Err(SandboxError(format!("it reads {}, which holds the data folder", open.display())))
            }
            None => Ok(()),
        }
    }

    /// Builds and runs a tiny program in the sandbox, and gives its folder.
    pub async fn probe(&self, toolchain: &Toolchain, retry: Retry) -> SandboxResult<Arc<JobFolder>> {
        self.check_hides_the_data(toolchain)?;
        let probe = SourceFile { file_name: String::new(), source: toolchain.language.probe.clone().into() };
        let dialect = Dialect::usual(&toolchain.language, ProgramOwner::Student, None);
        let built = self.builder.build(toolchain, &[probe], &dialect, retry).await?;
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

fn not_installed(tools: &[String], language: &Language) -> String {
    let missing = format!("{} is not on the path", list(tools, "or"));
    match language.packages {
        "" => missing,
        packages => format!("{missing}; install it, on Debian or Ubuntu with `sudo apt install {packages}`"),
    }
}

//! The runner for this machine. It picks a toolchain and a dialect for each program, and has the builder build it.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;

use super::builder::{ProgramBuilder, Retry};
use super::dialect::Dialect;
use super::discovery::ToolchainFinder;
use super::interface::{
    CompileError, Compiled, Harness, Instrumentation, Program, ProgramOwner, PythonTests, Runner,
};
use super::languages::{C, CPP, Language, Languages, PYTHON, SettingsFile};
use super::program::LocalProgram;
use super::toolchain::{self, Toolchain};
use super::{checks, diagnostics, harness, script};
use crate::cache::{Cache, period};
use crate::data_folder::DataFolder;
use crate::model::text::quote;
use crate::model::{Check, Isolation, LanguageVersion, Python, Settings, SourceFile};
use crate::sandbox::{SandboxError, SandboxResult};

/// A whole class may open a statement at once, and the compilers must not be asked for their versions each time.
const VERSIONS_KEPT_FOR: Duration = Duration::from_secs(60);

/// Runs programs here, in a sandbox.
pub struct LocalRunner {
    builder: Arc<ProgramBuilder>,
    toolchains: ToolchainFinder,
    settings: SettingsFile,
    /// By the revision of the settings, and by the time.
    versions: Cache<(u64, u128), Vec<LanguageVersion>>,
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
        let toolchain = self.toolchains.find(python).await?;
        let program = self.builder.empty_program(toolchain).await?;
        Ok(Box::new(harness::python::tester(program, tests, &self.builder.drivers).await?))
    }

    async fn compile_tool(&self, files: &[SourceFile], python: Option<Python>) -> SandboxResult<Compiled> {
        if script::is_script(files) {
            let languages = self.languages();
            let toolchain = self.toolchains.for_scripts(&languages).await?;
            let program = self.builder.empty_program(toolchain).await?;
            return script::build(program, files).await;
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
        self.builder.isolation.choose().await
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
        let toolchain = self.toolchains.find(language).await?;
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
        if toolchain::on_path(&language.tools).is_empty() {
            return None;
        }
        Some(self.toolchains.prove(language).await)
    }

    async fn checks(&self) -> Vec<Check> {
        checks::check_machine(&self.settings, &self.builder.isolation, &self.toolchains).await
    }

    async fn installed_languages(&self) -> Vec<LanguageVersion> {
        // If the settings have a mistake, the languages from before it are still listed.
        _ = self.read_settings();
        let key = (self.settings.revision(), period(VERSIONS_KEPT_FOR));
        let load =
            async { Ok::<_, Infallible>(checks::language_versions(&self.settings, &self.toolchains).await) };
        let Ok(versions) = self.versions.get_or_load(key, load).await;
        versions
    }

    async fn warm_up(&self, language: &Arc<Language>) {
        match self.toolchains.find(language).await {
            Ok(Toolchain { tool, .. }) => {
                tracing::info!(language = language.name, tool = %tool.display(), "ready")
            }
            Err(cause) if toolchain::on_path(&language.tools).is_empty() => tracing::info!("{cause}"),
            Err(cause) => tracing::warn!("{cause}"),
        }
    }

    async fn prepare_speed_ups(&self) {
        let languages = self.languages();
        if let Some(cpp) = languages.with_id(CPP)
            && let Ok(toolchain) = self.toolchains.find(cpp).await
            && let Ok(program) = self.builder.empty_program(toolchain).await
        {
            self.builder.header_cache.prepare(&program).await;
        }
    }
}

/// How far a program is from building, by its count of errors. A fatal error ranks last, since it hides the rest.
fn distance(CompileError { message, timed_out, .. }: &CompileError) -> (bool, usize) {
    (*timed_out || message.contains("fatal error: "), message.matches("error: ").count())
}

/// Whether the first error is a syntax error in the program's own lines, which a broken toolchain cannot cause.
fn is_a_syntax_error(words: &str) -> bool {
    let first = diagnostics::first_error(words);
    diagnostics::find(&first)
        .iter()
        .any(|error| error.text.starts_with("expected ") || error.text.ends_with(" expected"))
}

impl LocalRunner {
    pub fn new(scratch: PathBuf, data: &DataFolder, wanted: Option<Isolation>) -> Self {
        let builder = Arc::new(ProgramBuilder::new(scratch, data, wanted));
        Self {
            toolchains: ToolchainFinder::new(builder.clone(), data),
            builder,
            settings: SettingsFile::new(data.language_settings()),
            versions: Cache::new(1),
        }
    }

    /// A worker's runner insists on a sandbox, and keeps the daemon's language settings in its scratch folder.
    pub async fn for_a_worker(
        scratch: PathBuf,
        data: &DataFolder,
        wanted: Option<Isolation>,
    ) -> SandboxResult<Self> {
        let settings = SettingsFile::new(scratch.join("languages.yaml"));
        let runner = Self { settings, ..Self::new(scratch, data, wanted) };
        match runner.builder.isolation.choose().await {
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
            Err(_) if self.toolchains.forget(language).await => {
                self.build_in_any_dialect(files, &usual, &languages).await
            }
            built => built,
        };
        Ok(Compiled::new(built?, self.builder.isolation.choose().await?))
    }

    /// Tries the usual dialect and then its fallbacks. If all fail, this gives the error of the one that came closest.
    async fn build_in_any_dialect(
        &self,
        files: &[SourceFile],
        usual: &Dialect,
        languages: &Languages,
    ) -> SandboxResult<Result<LocalProgram, CompileError>> {
        let toolchain = self.toolchains.find(&usual.language).await?;
        let mut closest = match self.builder.build(&toolchain, files, usual, Retry::WithoutSpeedUps).await? {
            Err(error) if !error.timed_out => error,
            built => return Ok(built),
        };
        // An upgrade may have taken part of the toolchain away since it was found.
        if !is_a_syntax_error(&closest.message) {
            self.toolchains.probe(&toolchain, Retry::WithoutSpeedUps).await?;
        }
        for dialect in usual.fallbacks(files, &closest.message, languages) {
            let toolchain = self.toolchains.find(&dialect.language).await?;
            match self.builder.build(&toolchain, files, &dialect, Retry::WithoutSpeedUps).await? {
                Err(error) if distance(&error) < distance(&closest) => closest = error,
                Err(_) => {}
                built => return Ok(built),
            }
        }
        Ok(Err(closest))
    }
}

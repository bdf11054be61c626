//! Builds one program in one dialect.

use std::path::PathBuf;

use super::compiler::{COMPILE_LIMITS, refusal, run_compiler};
use super::dialect::Dialect;
use super::harness::{self, CompiledDrivers, JavaCompilers};
use super::header_cache::{self, HeaderCache};
use super::interface::{CompileError, ProgramOwner};
use super::isolation::IsolationChooser;
use super::job_folder::JobFolder;
use super::languages::{JAVA, PYTHON, QUICK_LINKER};
use super::layout::ProgramLayout;
use super::program::LocalProgram;
use super::toolchain::Toolchain;
use super::{build_cache, diagnostics, python, zeroing};
use crate::data_folder::DataFolder;
use crate::model::{Isolation, MIB, SourceFile};
use crate::sandbox::{Ending, Outcome, SandboxError, SandboxResult};
use crate::tasks::blocking;

/// Whether a program that fails to build gets a second chance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Retry {
    Never,
    /// The precompiled header and the quick linker must never be why a program fails.
    WithoutSpeedUps,
}

/// What all of one runner's builds share.
pub struct ProgramBuilder {
    /// This process's own folder for jobs.
    scratch: PathBuf,
    pub isolation: IsolationChooser,
    pub header_cache: HeaderCache,
    pub drivers: CompiledDrivers,
    java_compilers: JavaCompilers,
}

impl ProgramBuilder {
    /// `wanted` is the kind of sandbox to insist on, if any.
    pub fn new(scratch: PathBuf, data: &DataFolder, wanted: Option<Isolation>) -> Self {
        Self {
            isolation: IsolationChooser::new(scratch.clone(), wanted),
            scratch,
            header_cache: HeaderCache::new(data.cache()),
            drivers: CompiledDrivers::new(data.cache()),
            java_compilers: JavaCompilers::default(),
        }
    }

    /// A program in a new folder, with no files yet.
    pub async fn empty_program(&self, toolchain: Toolchain) -> SandboxResult<LocalProgram> {
        let isolation = self.isolation.choose().await?;
        Ok(LocalProgram::new(JobFolder::new(&self.scratch)?, toolchain, isolation))
    }

    /// The inner error is the program's fault, and the outer one the machine's.
    pub async fn build(
        &self,
        toolchain: &Toolchain,
        files: &[SourceFile],
        dialect: &Dialect,
        retry: Retry,
    ) -> SandboxResult<Result<LocalProgram, CompileError>> {
        let layout = layout_of(files, dialect).await?;
        let may_break_it = layout.seedings.iter().any(|step| step.changes_the_build());
        let built = self.build_from(layout, toolchain, dialect, retry).await?;
        if may_break_it && built.as_ref().is_err_and(|error| !error.timed_out) {
            // Fixed seeds must never be why a program fails, and its errors must quote the student's own code.
            let plain = Dialect { fixes_seeds: false, ..dialect.clone() };
            return self.build_from(layout_of(files, &plain).await?, toolchain, &plain, retry).await;
        }
        Ok(built)
    }

    async fn build_from(
        &self,
        layout: ProgramLayout,
        toolchain: &Toolchain,
        dialect: &Dialect,
        retry: Retry,
    ) -> SandboxResult<Result<LocalProgram, CompileError>> {
        let language = &toolchain.language;
        let mut program = self.empty_program(toolchain.clone()).await?;
        lay_out(&mut program, &layout, dialect)?;
        if let Some(harness) = &dialect.harness
            && let Some(tests) = &harness.junit
        {
            return harness::junit::build(
                program,
                &layout,
                harness,
                tests,
                &self.drivers,
                &self.java_compilers,
            )
            .await;
        }
        if toolchain.compile_command().is_empty() {
            return Ok(Ok(program));
        }

        let outcome = self.compile(&mut program, &layout, dialect, retry).await?;
        program.warnings.clone_from(&outcome.stderr);
        // A forked interpreter would ignore a teacher's flags.
        if language.id == PYTHON
            && !language.is_an_alternative()
            && language.run_flags.is_empty()
            && python::may_fork(&outcome)
        {
            program.preloads = Some(layout.common_imports.clone());
        }
        if let Some(error) = refusal(outcome) {
            return Ok(Err(error));
        }
        if let Some(harness) = &dialect.harness {
            harness::add_drivers(&mut program, &layout, harness, &self.drivers).await?;
        } else if language.id == JAVA && layout.main_class.is_none() {
            return Ok(Err(CompileError::new("no class has a method `main`")));
        }
        program.job.make_executable()?;
        Ok(Ok(program))
    }

    /// Runs the compiler. It runs again if a speed-up may have made it fail, or if zeroing would make the program slow.
    async fn compile(
        &self,
        program: &mut LocalProgram,
        layout: &ProgramLayout,
        dialect: &Dialect,
        retry: Retry,
    ) -> SandboxResult<Outcome> {
        let language = program.toolchain.language.clone();
        let cache = language.cache.zip(program.toolchain.first_build.as_ref()).map(|(name, first_build)| {
            let own = program.job.program_folder().join(name);
            build_cache::link(&first_build.program_folder().join(name), &own);
            own
        });
        let mut headers = if layout.mentions_big_header && dialect.instrumentation.is_none() {
            self.header_cache.folder_for(program, dialect.standard).await
        } else {
            None
        };
        let template = format!("{} {}", language.compile_variables, program.toolchain.compile_command());
        let memory_mib = COMPILE_LIMITS.memory_bytes / MIB as u64;
        let mut command = program.command(&template, memory_mib);
        dialect.adapt(&mut command);
        command.extend(layout.seeding_words());
        let mut outcome = match self.compile_while_warm(program, layout).await? {
            Some(outcome) => outcome,
            None => run_compiler(program, command.clone(), headers.clone()).await?,
        };
        let may_be_linker = || {
            command.iter().any(|word| word == QUICK_LINKER)
                && outcome.overrun.is_none()
                && diagnostics::find(&outcome.stderr).is_empty()
        };
        let may_be_header = || {
            headers.is_some() && header_cache::may_be_to_blame(layout.starts_with_big_header, &outcome.stderr)
        };
        let has_failed = outcome.ending != Ending::Status(0);
        if retry == Retry::WithoutSpeedUps && has_failed && (may_be_header() || may_be_linker()) {
            command.retain(|word| word != QUICK_LINKER);
            headers = None;
            outcome = run_compiler(program, command.clone(), None).await?;
        }
        if outcome.ending == Ending::Status(0)
            && dialect.instrumentation.is_none()
            && let Some(command) = zeroing::command_without_zeroing(&command, &program.job.program_folder())
        {
            outcome = run_compiler(program, command, headers).await?;
        }
        if let Some(cache) = cache {
            _ = std::fs::remove_dir_all(cache);
        }
        Ok(outcome)
    }

    /// `None` unless the program is in Java, and a compiler that is already running has dealt with it.
    async fn compile_while_warm(
        &self,
        program: &mut LocalProgram,
        layout: &ProgramLayout,
    ) -> SandboxResult<Option<Outcome>> {
        let language = &program.toolchain.language;
        // That compiler heeds no teacher's settings, and has nothing on its class path.
        let has_class_files = layout.files.iter().any(|file| file.file_name.ends_with(".class"));
        if language.id != JAVA || language.set_at.is_some() || has_class_files {
            return Ok(None);
        }
        let mut sources = Vec::new();
        for source in layout.units.iter().cloned().chain(layout.seeding_words()) {
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        let compiling = Box::pin(self.java_compilers.compile(program, &sources, &self.drivers));
        let Some(mut outcome) = compiling.await? else { return Ok(None) };
        // A teacher's programs are timed to set the limits, so they always get a new JVM.
        if std::mem::take(&mut outcome.stdout) == "true" && program.is_a_students {
            Box::pin(harness::java::add_shared_jvm(program, &self.drivers)).await?;
        }
        Ok(Some(outcome))
    }
}

/// Writes the program's files, and notes what its layout and dialect say about running it.
fn lay_out(program: &mut LocalProgram, layout: &ProgramLayout, dialect: &Dialect) -> SandboxResult<()> {
    program.units.clone_from(&layout.units);
    program.file_names = layout.files.iter().map(|file| file.file_name.clone()).collect();
    program.main_class = layout.main_class.clone().unwrap_or_default();
    program.runtime_flags = Vec::from_iter(dialect.runtime_flag());
    program.is_a_students = dialect.owner == ProgramOwner::Student;
    program.has_data_files = layout.has_data_files;
    program.instrumentation = dialect.instrumentation;
    program.quoted_words.clone_from(&layout.quoted_words);
    program.runs_in_work_folder = layout.looks_beside_itself && program.is_a_students;
    for step in &layout.seedings {
        program.fix_seeds(step);
    }
    for file in &layout.files {
        program.job.write(&file.file_name, &file.source)?;
    }
    Ok(())
}

async fn layout_of(files: &[SourceFile], dialect: &Dialect) -> SandboxResult<ProgramLayout> {
    let files = files.to_vec();
    let dialect = dialect.clone();
    let layout = blocking(move |_| Ok(ProgramLayout::new(&files, &dialect))).await;
    layout.map_err(|error| SandboxError(error.to_string()))
}

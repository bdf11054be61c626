//! One submission on disk, and the sandboxes in which it runs.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;

use super::interface::{
    Call, CompileError, Compiled, CompiledTests, Conditions, EntryPoint, Executor, Instrumentation, Program,
    Tracing,
};
use super::job_folder::JobFolder;
use super::languages::{C, CPP, CPP_FLAGS, JAVA, PYTHON, QUICK_LINKER};
use super::seeding::{JAVA_LAUNCHER, JAVA_MAIN_PROPERTY, Seeding};
use super::shared_jvm::{self, SharingRecord};
use super::toolchain::Toolchain;
use super::{python, tracing};
use crate::model::{Isolation, MIB};
use crate::sandbox::{
    self, Attachment, Ending, Outcome, Overrun, Purpose, Sandbox, SandboxResult, SandboxTask,
};

/// The most other spellings that an input file is given.
const MOST_SPELLINGS: usize = 8;

/// A program in its folder on this machine.
#[derive(Clone)]
pub struct LocalProgram {
    pub job: Arc<JobFolder>,
    pub toolchain: Toolchain,
    pub isolation: Isolation,
    /// The sources that are named to its compiler, with the entry point first.
    pub units: Vec<String>,
    /// The names that its files were written under, in the order in which they were given.
    pub file_names: Vec<String>,
    pub main_class: String,
    /// The command that runs it, if that is not its language's.
    pub run_override: Option<&'static str>,
    pub runtime_flags: Vec<String>,
    /// For its runs, beside those that every sandbox has.
    pub variables: Vec<(String, String)>,
    pub is_a_students: bool,
    pub has_data_files: bool,
    pub is_traced: bool,
    pub instrumentation: Option<Instrumentation>,
    /// The words in the program's strings that could name files.
    pub quoted_words: BTreeSet<String>,
    /// It is run from a copy, so that its input and output files are beside its source.
    pub runs_in_work_folder: bool,
    pub warnings: String,
    /// Present if its runs may be copies of one Python, which loads these modules.
    pub preloads: Option<Vec<String>>,
    /// For a JVM, in place of the usual one.
    pub class_path: Option<String>,
    pub arguments: Vec<String>,
    /// The same files, as they are started for tests that call into them.
    pub drivers: Vec<(EntryPoint, LocalProgram)>,
    pub compiled_tests: Option<Arc<CompiledTests>>,
    /// Present if its tests may share a JVM.
    pub sharing: Option<Arc<SharingRecord>>,
}

#[async_trait]
impl Program for LocalProgram {
    async fn executor(&self) -> SandboxResult<Box<dyn Executor>> {
        let mut setup = self.toolchain.sandbox_setup(&self.job, self.isolation, Purpose::Run);
        setup.has_fork_server = self.preloads.is_some();
        setup.has_fixed_addresses = self.is_a_students;
        setup.needs.own_threads |= self.instrumentation == Some(Instrumentation::Sanitizers);
        setup.environment.extend(self.variables.iter().cloned());
        let sandbox = Sandbox::open(&setup).await?;
        Ok(Box::new(LocalExecutor { sandbox, program: self.clone(), last_arguments: Vec::new() }))
    }

    fn compiled_tests(&self) -> Option<&CompiledTests> {
        self.compiled_tests.as_deref()
    }

    fn can_share_a_jvm(&self) -> bool {
        self.sharing.as_ref().is_some_and(|sharing| sharing.is_worth_trying())
    }

    fn traced(&self, request: &Tracing) -> SandboxResult<Option<Box<dyn Program>>> {
        if self.toolchain.language.id != PYTHON {
            return Ok(None);
        }
        self.job.write(tracing::SCRIPT_NAME, tracing::SCRIPT.as_bytes())?;
        let start_by_the_tracer = |program: &mut Self| {
            program.run_override = Some(tracing::COMMAND);
            program.preloads = None;
        };
        let mut traced = Self { is_traced: true, ..self.clone() };
        traced.variables.push(tracing::settings(request, &self.file_names));
        start_by_the_tracer(&mut traced);
        traced.drivers.iter_mut().for_each(|(_, driver)| start_by_the_tracer(driver));
        Ok(Some(Box::new(traced)))
    }
}

impl LocalProgram {
    /// With no files yet.
    pub fn new(job: JobFolder, toolchain: Toolchain, isolation: Isolation) -> Self {
        Self {
            job: job.into(),
            run_override: None,
            toolchain,
            isolation,
            units: Vec::new(),
            file_names: Vec::new(),
            is_traced: false,
            main_class: String::new(),
            runtime_flags: Vec::new(),
            variables: Vec::new(),
            is_a_students: false,
            has_data_files: false,
            instrumentation: None,
            quoted_words: BTreeSet::new(),
            runs_in_work_folder: false,
            warnings: String::new(),
            preloads: None,
            class_path: None,
            arguments: Vec::new(),
            drivers: Vec::new(),
            compiled_tests: None,
            sharing: None,
        }
    }

    /// A program with no files yet, which has this one's toolchain and a folder beside this one's.
    pub fn empty_sibling(&self) -> SandboxResult<Self> {
        Ok(Self::new(JobFolder::beside(&self.job)?, self.toolchain.clone(), self.isolation))
    }

    /// Adds another way to start it, which `change` makes from the usual one.
    pub fn add_driver(&mut self, entry: EntryPoint, change: impl FnOnce(&mut Self)) {
        let mut driver = Self { drivers: Vec::new(), ..self.clone() };
        change(&mut driver);
        self.drivers.push((entry, driver));
    }

    /// Starts this Java class, after the seeds have been fixed if they are to be.
    pub fn set_main_class(&mut self, name: &str) {
        let property = format!("-D{JAVA_MAIN_PROPERTY}=");
        match self.runtime_flags.iter_mut().find(|flag| flag.starts_with(&property)) {
            Some(flag) => *flag = property + name,
            None => self.main_class = name.into(),
        }
    }

    /// Adds the flags and the variable that one step of fixing the seeds needs.
    pub fn fix_seeds(&mut self, step: &Seeding) {
        self.runtime_flags.extend(step.runtime_flags.iter().map(|flag| flag.to_string()));
        self.variables.extend(step.variable.map(|(name, value)| (name.into(), value.into())));
        if self.toolchain.language.id == JAVA && step.file.is_some() {
            let own_main = std::mem::replace(&mut self.main_class, JAVA_LAUNCHER.into());
            self.runtime_flags.push(format!("-D{JAVA_MAIN_PROPERTY}={own_main}"));
        }
    }

    /// The template is split first, so that a value with spaces stays one argument.
    pub fn command(&self, template: &str, memory_mib: u64) -> Vec<String> {
        let values = [
            ("{tool}", self.toolchain.tool.display().to_string()),
            ("{home}", self.toolchain.home().display().to_string()),
            ("{runtime}", self.toolchain.runtime.clone().unwrap_or_default().display().to_string()),
            ("{memory}", memory_mib.to_string()),
            ("{stack}", memory_mib.min(1024).to_string()),
            ("{source}", self.units.first().cloned().unwrap_or_default()),
            ("{main}", self.main_class.clone()),
            ("{quick-linker}", QUICK_LINKER.into()),
        ];
        let fill =
            |word: &str| values.iter().fold(word.to_owned(), |word, (name, value)| word.replace(name, value));
        let language = self.toolchain.language.id;
        let words = |word: &str| match word {
            // Their own names may have any ending.
            "{sources}" if language == C || language == CPP => {
                let as_language = |name: &str| vec!["-x".into(), name.into()];
                [
                    as_language(if language == C { "c" } else { "c++" }),
                    self.units.clone(),
                    as_language("none"),
                ]
                .concat()
            }
            "{sources}" => self.units.clone(),
            "../program:." if let Some(own) = &self.class_path => vec![own.clone()],
            "../program/{source}" if self.runs_in_work_folder => vec![fill("{source}")],
            _ => vec![fill(word)],
        };
        let template = template
            .replace("{cpp-flags}", CPP_FLAGS)
            .replace("{compile-flags}", &self.toolchain.language.compile_flags)
            .replace("{run-flags}", &self.toolchain.language.run_flags);
        template.split_whitespace().flat_map(words).collect()
    }

    fn run_command(&self, memory_mib: u64, is_typed: bool) -> Vec<String> {
        let language = &self.toolchain.language;
        let run = self.run_override.unwrap_or(&language.run);
        let mut command = self.command(&format!("{} {run}", language.run_variables), memory_mib);
        command.extend(self.arguments.iter().cloned());
        let mut flags = self.runtime_flags.clone();
        // Python would hold back what it prints to a pipe, which it does not do at a terminal.
        if is_typed && language.id == PYTHON {
            flags.push("-u".into());
        }
        let after_the_runtime = language.run_variables.split_whitespace().count() + 1;
        command.splice(after_the_runtime..after_the_runtime, flags);
        command
    }

    /// The ways in which the program writes a file's name in other letter cases, which work on Windows and macOS.
    fn other_spellings_of(&self, exact: &str) -> Vec<String> {
        let extension = exact.rfind('.').map_or("", |dot| &exact[dot..]);
        let spelling = |word: &String| {
            [word.clone(), format!("{word}{extension}")]
                .into_iter()
                .find(|name| name.as_str() != exact && name.eq_ignore_ascii_case(exact))
        };
        let spellings = BTreeSet::from_iter(self.quoted_words.iter().filter_map(spelling));
        spellings.into_iter().take(MOST_SPELLINGS).collect()
    }
}

impl Compiled {
    pub(super) fn new(built: Result<LocalProgram, CompileError>, isolation: Isolation) -> Self {
        let warnings = built.as_ref().map(|program| program.warnings.clone()).unwrap_or_default();
        Self { program: built.map(|program| Box::new(program) as Box<dyn Program>), warnings, isolation }
    }
}

/// Runs a program in one open sandbox.
struct LocalExecutor {
    sandbox: Sandbox,
    program: LocalProgram,
    last_arguments: Vec<String>,
}

#[async_trait]
impl Executor for LocalExecutor {
    async fn run(&mut self, conditions: &Conditions, input: &[u8]) -> SandboxResult<Outcome> {
        let outcome = self.sandbox.run(&self.task(conditions), input).await?;
        self.note_sharing(conditions, &outcome);
        Ok(self.with_refused_memory(outcome))
    }

    async fn call(&mut self, conditions: &Conditions, call: Call) -> SandboxResult<Outcome> {
        let Call { arguments, mut files, read_back, patience, quotes_others } = call;
        // Without a terminal, such a program prints its prompts only as it ends, and they count as output.
        if conditions.is_typed
            && self.program.toolchain.language.needs_a_terminal
            && let Ok((terminal, keyboard)) = sandbox::terminal()
        {
            files.extend([(Attachment::Terminal, terminal), (Attachment::Keyboard, keyboard)]);
        }
        let (attachments, files) = files.into_iter().unzip();
        let mut task = SandboxTask { attachments, read_back, patience, ..self.task(conditions) };
        // A fork server serves one set of arguments, so it is not worth starting for arguments that keep changing.
        if arguments != self.last_arguments {
            task.preloads = None;
            self.last_arguments.clone_from(&arguments);
        }
        if task.attachments.contains(&Attachment::Console) {
            // The program runs only once, so a fork server would only take memory.
            task.preloads = None;
            // Node's prelude looks at this.
            task.command.insert(0, "SNAPJUDGE_CONSOLE=1".into());
        }
        task.command.extend(arguments);
        let outcome = self.sandbox.run_on_files(&task, files).await?;
        self.note_sharing(conditions, &outcome);
        Ok(if quotes_others { outcome } else { self.with_refused_memory(outcome) })
    }
}

impl LocalExecutor {
    fn task(&self, conditions: &Conditions) -> SandboxTask {
        let Conditions {
            entry,
            audience,
            mut limits,
            input_on_stdin,
            is_typed,
            has_own_data_files,
            input_file,
            output_file,
            transcribe,
            time_slice,
        } = conditions.clone();
        let driver = self.program.drivers.iter().find(|(its_entry, _)| *its_entry == entry);
        let program = driver.map_or(&self.program, |(_, driver)| driver);
        let language = &program.toolchain.language;
        let command = program.run_command(limits.memory_bytes / MIB as u64, is_typed);
        let input_spellings =
            input_file.as_ref().map(|name| self.program.other_spellings_of(name)).unwrap_or_default();
        let signs = if language.gives_the_cause_first { &language.out_of_memory[..] } else { &[] };
        let copies_program =
            self.program.runs_in_work_folder || (has_own_data_files && self.program.has_data_files);
        limits.memory_bytes += language.extra_memory_mib * MIB as u64;
        let has_room_to_fork = limits.memory_bytes >= python::LEAST_MEMORY_BYTES;
        let mut task = SandboxTask {
            input_on_stdin,
            typing: is_typed.then_some(language.typing),
            input_file,
            input_spellings,
            copies_program,
            output_file,
            transcribe,
            trace_file: self.program.is_traced.then(|| tracing::TRACE_FILE.into()),
            time_slice,
            signs: signs.to_vec(),
            preloads: if has_room_to_fork { program.preloads.clone() } else { None },
            ..SandboxTask::bare(command, limits)
        };
        if entry == EntryPoint::SharedMain {
            shared_jvm::share(&mut task, audience);
        }
        task
    }

    fn note_sharing(&self, conditions: &Conditions, outcome: &Outcome) {
        if let (EntryPoint::SharedMain, Some(sharing)) = (conditions.entry, &self.program.sharing) {
            sharing.note(outcome);
        }
    }

    /// Marks a run that crashed because an allocation was refused. Such an allocation never shows in its peak memory.
    fn with_refused_memory(&self, mut outcome: Outcome) -> Outcome {
        let signs = &self.program.toolchain.language.out_of_memory;
        let mut last_words = outcome.stderr.trim_end().lines().rev().take(3).chain(outcome.stdout.lines());
        let was_refused_memory =
            outcome.showed_a_sign || last_words.any(|line| signs.iter().any(|sign| line.contains(sign)));
        if outcome.ending != Ending::Status(0) && was_refused_memory {
            outcome.overrun.get_or_insert(Overrun::Memory);
        }
        outcome
    }
}

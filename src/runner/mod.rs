//! Compiles and runs students' programs. It knows no database and no answers, and reports only what
//! a program did.

mod header_cache;
pub mod java;
pub mod languages;
mod program;
pub mod source;
mod toolchain;

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::sync::OnceCell;

use self::header_cache::HeaderCache;
use self::languages::{CPP, JAVA, Language, QUICK_LINKER};
use self::program::Job;
pub use self::program::{Bench, Conditions, Program};
pub use self::toolchain::Toolchain;
use crate::model::text::list;
use crate::model::{Isolation, MIB};
use crate::sandbox::{Ending, Limits, Outcome, Overrun, Plan, Purpose, Sandbox, SandboxError, Task};

type Result<T> = std::result::Result<T, SandboxError>;

const COMPILE_LIMITS: Limits =
    Limits { cpu: Duration::from_secs(30), memory_bytes: 2048 * MIB as u64, output_bytes: 64 * MIB as u64 };

pub struct Runner {
    /// This process's own folder for jobs.
    scratch: PathBuf,
    cache: PathBuf,
    /// A folder that no program may see.
    secret: PathBuf,
    /// `None` for the best that the machine has.
    wanted: Option<Isolation>,
    // Failures are not remembered, so a daemon notices when the machine is mended.
    isolation: OnceCell<Isolation>,
    toolchains: [OnceCell<Toolchain>; languages::ALL.len()],
    header: HeaderCache,
}

pub enum Compiled {
    Program(Program),
    /// With the compiler's words.
    Refused(String),
}

impl Runner {
    pub fn new(scratch: PathBuf, cache: PathBuf, secret: &Path, wanted: Option<Isolation>) -> Self {
        let secret = secret.canonicalize().unwrap_or_else(|_| secret.into());
        let (isolation, toolchains, header) = Default::default();
        Self { scratch, cache, secret, wanted, isolation, toolchains, header }
    }

    pub async fn isolation(&self) -> Result<Isolation> {
        let choose = || async {
            let mut causes = Vec::new();
            for isolation in
                self.wanted.map_or(vec![Isolation::Namespaces, Isolation::Landlock], |wanted| vec![wanted])
            {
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

    pub async fn try_isolation(&self, isolation: Isolation) -> Result<()> {
        let job = Job::new(&self.scratch)?;
        let plan = Plan {
            isolation,
            purpose: Purpose::Run,
            readable: Vec::new(),
            job: job.0.clone(),
            environment: Vec::new(),
        };
        Sandbox::open(&plan).await.map(drop)
    }

    /// The first toolchain on the path that compiles and runs a tiny program in the sandbox.
    pub async fn toolchain(&self, language: &'static Language) -> Result<&Toolchain> {
        let place = languages::ALL.iter().position(|known| known.id == language.id).unwrap_or(0);
        let find = || async {
            self.isolation().await?;
            let (mut tried, mut first_cause) = (Vec::new(), None);
            for found in toolchain::on_path(language) {
                let Some(tool) =
                    toolchain::resolve(language, &found).await.filter(|tool| !tried.contains(tool))
                else {
                    continue;
                };
                let readable = toolchain::readable(language, &tool);
                for compile in language.compile {
                    let toolchain =
                        Toolchain { language, tool: tool.clone(), compile, readable: readable.clone() };
                    match self.probe(&toolchain, false).await {
                        Ok(()) => return Ok(toolchain),
                        Err(cause) => {
                            _ = first_cause.get_or_insert(format!(
                                "{} does not work in the sandbox: {cause}",
                                tool.display()
                            ))
                        }
                    }
                }
                tried.push(tool);
            }
            let missing = format!(
                "{} is not on the path; install it, on Debian or Ubuntu as `{}`",
                list(language.tools, "or"),
                language.package
            );
            Err(SandboxError(format!(
                "{} cannot be graded: {}",
                language.title,
                first_cause.unwrap_or(missing)
            )))
        };
        self.toolchains[place].get_or_try_init(find).await
    }

    async fn probe(&self, toolchain: &Toolchain, may_retry: bool) -> Result<()> {
        if let Some(open) = toolchain.readable.iter().find(|path| self.secret.starts_with(path)) {
            return Err(SandboxError(format!("it reads {}, which holds the data folder", open.display())));
        }
        let program =
            match self.compile_with(toolchain, toolchain.language.probe.as_bytes(), may_retry).await? {
                Compiled::Program(program) => program,
                Compiled::Refused(words) => return Err(SandboxError(words)),
            };
        let limits = Limits { memory_bytes: 256 * MIB as u64, ..COMPILE_LIMITS };
        let conditions = Conditions { limits, input_on_stdin: true, input_file: None, output_file: None };
        match program.bench().await?.run(&conditions, &[]).await? {
            outcome if outcome.stdout.trim() == "ok" && outcome.ending == Ending::Status(0) => Ok(()),
            Outcome { ending, stdout, stderr, .. } => {
                Err(SandboxError(format!("a test program ended with {ending:?}: {stdout}{stderr}")))
            }
        }
    }

    pub async fn compile(&self, language: &'static Language, source: &[u8]) -> Result<Compiled> {
        let toolchain = self.toolchain(language).await?;
        let compiled = self.compile_with(toolchain, source, true).await?;
        // An upgrade may have taken part of the toolchain away since it was found.
        if matches!(compiled, Compiled::Refused(_)) {
            self.probe(toolchain, true).await?;
        }
        Ok(compiled)
    }

    /// The search for a toolchain may not retry, or it would pass a command that never works as it stands.
    async fn compile_with(&self, toolchain: &Toolchain, source: &[u8], may_retry: bool) -> Result<Compiled> {
        let (language, source) = (toolchain.language, source::tidy(source));
        let names = match language.id {
            JAVA => java::names(&source),
            _ => java::Names { file: "main".into(), main: Some(String::new()) },
        };
        let program = Program {
            job: Job::new(&self.scratch)?,
            toolchain: toolchain.clone(),
            isolation: self.isolation().await?,
            source_name: format!("{}.{}", names.file, language.extensions[0]),
            main_class: names.main.clone().unwrap_or_default(),
        };
        std::fs::write(program.job.program_folder().join(&program.source_name), &source)?;

        let compile = async |mut command: Vec<String>, headers: Option<PathBuf>| {
            let mut plan = program.job.plan(program.isolation, Purpose::Compile, toolchain);
            command.extend(headers.iter().map(|headers| format!("-I{}", headers.display())));
            plan.readable.extend(headers);
            Sandbox::open(&plan).await?.run(&compile_task(command, COMPILE_LIMITS), &[]).await
        };
        let headers =
            if language.id == CPP { self.header_folder(toolchain, source.as_bytes()).await } else { None };
        let mut command = program.command(toolchain.compile, 0);
        let mut outcome = compile(command.clone(), headers.clone()).await?;
        // The cache and the linker are only for speed, so they must never be why a program fails.
        let may_be_linker = command.iter().any(|word| word == QUICK_LINKER) && outcome.overrun.is_none();
        if may_retry && (headers.is_some() || may_be_linker) && outcome.ending != Ending::Status(0) {
            command.retain(|word| word != QUICK_LINKER);
            outcome = compile(command, None).await?;
        }
        let words = format!("{}{}", outcome.stderr, outcome.stdout).trim().to_owned();
        Ok(match (outcome.ending, outcome.overrun) {
            (Ending::Status(0), _) if names.main.is_none() => {
                Compiled::Refused("no class has a method `main`".into())
            }
            (Ending::Status(0), _) => {
                program.make_executable()?;
                Compiled::Program(program)
            }
            (_, Some(Overrun::Starved)) => {
                return Err(SandboxError("the machine was too busy to compile the program".into()));
            }
            (_, Some(Overrun::Cpu)) => Compiled::Refused(format!(
                "compiling went over its limit of {:?}\n{words}",
                COMPILE_LIMITS.cpu
            )),
            (_, Some(Overrun::Idle)) => {
                Compiled::Refused("the compiler hung, waiting for a device that the source names".into())
            }
            // Nothing in a source file can make the system do that.
            (ending, _)
                if ending == Ending::Signal("SIGKILL".into())
                    || words.contains("fatal error: Killed signal terminated") =>
            {
                return Err(SandboxError(
                    "the system killed the compiler, perhaps for want of memory".into(),
                ));
            }
            (Ending::Signal(signal), _) => {
                Compiled::Refused(format!("the compiler was stopped by {signal}\n{words}"))
            }
            (Ending::Status(_), _) => Compiled::Refused(words),
        })
    }
}

fn compile_task(command: Vec<String>, limits: Limits) -> Task {
    Task { command, limits, input_on_stdin: false, input_file: None, output_file: None }
}

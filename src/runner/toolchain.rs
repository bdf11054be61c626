//! Finds a language's tools, and the files that they need to read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use super::job_folder::JobFolder;
use super::languages::{JAVA, Language};
use crate::model::{Isolation, LanguageId};
use crate::sandbox::{Purpose, SandboxSetup};

/// Where every toolchain finds the C library, the assembler, the linker and the time zones.
const SYSTEM: [&str; 16] = [
    "/usr/bin",
    "/usr/lib",
    "/usr/lib32",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/include",
    "/usr/share/zoneinfo",
    "/usr/local/lib",
    "/usr/local/include",
    "/bin",
    "/lib",
    "/lib64",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/nix/store",
    "/gnu/store",
];

/// Only these parts of a toolchain's home, which may be a folder such as `~/.local`.
const HOME_PARTS: [&str; 9] =
    ["bin", "lib", "lib64", "libexec", "include", "conf", "release", "jre", "share/zoneinfo"];

/// A teacher's own tool may take `--version` for something else, and never end.
const ANSWER_TIME: Duration = Duration::from_secs(60);

const VENV_MARKER: &str = "pyvenv.cfg";

/// The language of a package's scripts. Students cannot use it.
const SCRIPT: LanguageId = LanguageId::BuiltIn("script");

/// One installation of a language.
#[derive(Clone)]
pub struct Toolchain {
    pub language: Arc<Language>,
    /// The real program, behind any links and shims, but for a virtual environment's own link.
    pub tool: PathBuf,
    pub runtime: Option<PathBuf>,
    /// Which of the language's compile commands works here.
    pub compile_index: usize,
    pub readable: Vec<PathBuf>,
    /// The test program's folder, if that holds the language's cache.
    pub first_build: Option<Arc<JobFolder>>,
    /// Why the first installation on the path is not used, if it is not.
    pub passed_over: Option<String>,
}

impl Toolchain {
    /// With the first of the language's commands.
    pub fn new(language: &Arc<Language>, tool: PathBuf, runtime: Option<PathBuf>) -> Self {
        let readable = readable(language, [&tool].into_iter().chain(&runtime));
        Self {
            language: language.clone(),
            tool,
            runtime,
            compile_index: 0,
            readable,
            first_build: None,
            passed_over: None,
        }
    }

    /// For a package's scripts, which may call `tool`.
    pub fn for_scripts(tool: PathBuf) -> Self {
        let language = Language {
            run: "../program/run".into(),
            out_of_memory: vec!["Cannot allocate memory".into()],
            ..Language::new(SCRIPT, "script", "A script")
        };
        Self::new(&Arc::new(language), tool, None)
    }

    pub fn compile_command(&self) -> &str {
        &self.language.compile[self.compile_index]
    }

    pub fn home(&self) -> &Path {
        home_of(&self.tool)
    }

    pub fn sandbox_setup(&self, job: &JobFolder, isolation: Isolation, purpose: Purpose) -> SandboxSetup {
        let path = format!("{}/bin:/usr/bin:/bin", self.home().display());
        let environment = [("PATH", path.as_str()), ("LANG", "C.UTF-8"), ("HOME", "."), ("TMPDIR", ".")];
        // NumPy would start a thread for each core, and spend the program's time on them.
        let one_thread = [("OPENBLAS_NUM_THREADS", "1"), ("OMP_NUM_THREADS", "1")];
        let environment = environment
            .into_iter()
            .chain(one_thread)
            .map(|(name, value)| (name.into(), value.into()))
            .collect();
        let is_script = self.language.id == SCRIPT;
        SandboxSetup {
            isolation,
            purpose,
            is_script,
            has_fork_server: false,
            has_fixed_addresses: false,
            needs: self.language.needs,
            readable: self.readable.clone(),
            job: job.0.clone(),
            environment,
        }
    }
}

pub async fn version(language: &Language, tool: &Path) -> String {
    let mut printed = ask(tool, &[language.version]).await;
    if printed.is_none() && language.id == JAVA {
        // Java 8 knows only this flag.
        printed = ask(tool, &["-version"]).await;
    }
    let printed = printed.unwrap_or_default();
    printed.trim_start().lines().next().unwrap_or("").into()
}

fn home_of(tool: &Path) -> &Path {
    tool.ancestors().nth(2).unwrap_or(tool)
}

/// Every program on the path that might serve, best first. Each may yet be a shim.
pub fn on_path(names: &[String]) -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders: Vec<PathBuf> = std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect();
    let all = names.iter().flat_map(|tool| folders.iter().map(move |folder| folder.join(tool)));
    all.filter(|tool| tool.is_file()).collect()
}

/// The program that really does the work.
pub async fn resolve(language: &Language, tool: &Path) -> Option<PathBuf> {
    let located = match &language.locate {
        Some(locate) => PathBuf::from(ask(tool, locate.arguments).await?.trim().to_owned() + locate.suffix),
        None => tool.into(),
    };
    // Python finds a virtual environment's packages by the link that it was started through.
    let in_its_folder = located.parent()?.canonicalize().ok()?.join(located.file_name()?);
    if home_of(&in_its_folder).join(VENV_MARKER).is_file() {
        Some(in_its_folder)
    } else {
        located.canonicalize().ok()
    }
}

/// A path, and each link that it leads through.
fn links_from(path: PathBuf) -> impl Iterator<Item = PathBuf> {
    const MOST_LINKS: usize = 40;
    let target = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path), target).take(MOST_LINKS)
}

/// What the Python of a virtual environment needs from outside it: each link on its way, and its base installation.
fn beyond_the_venv(tool: &Path) -> Vec<PathBuf> {
    let marker = home_of(tool).join(VENV_MARKER);
    let Ok(settings) = std::fs::read_to_string(&marker) else { return Vec::new() };
    let mut paths = Vec::from_iter(links_from(tool.into()));
    let stated =
        settings.lines().filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == "home");
    let bases = stated.map(|(_, folder)| Path::new(folder.trim()).join("python3"));
    for base in bases.into_iter().chain(tool.canonicalize().ok()) {
        paths.extend(HOME_PARTS.map(|part| home_of(&base).join(part)));
    }
    paths.push(marker);
    paths
}

async fn ask(tool: &Path, arguments: &[&str]) -> Option<String> {
    // In a student's folder, a file such as rust-toolchain.toml could choose what a shim runs.
    let mut command = tokio::process::Command::new(tool);
    command.args(arguments).current_dir("/").stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(ANSWER_TIME, command.output()).await.ok()?.ok()?;
    let printed = if output.stdout.is_empty() { &output.stderr } else { &output.stdout };
    output.status.success().then(|| String::from_utf8_lossy(printed).into())
}

/// Distributions move Java's configuration to /etc, and leave links.
fn javas_configuration(home: &Path) -> Vec<PathBuf> {
    if !home.join("lib/jrt-fs.jar").is_file() && !home.join("jre").is_dir() {
        return Vec::new();
    }
    let files = ["conf", "lib", "jre/lib"]
        .into_iter()
        .flat_map(|part| walkdir::WalkDir::new(home.join(part)).follow_links(true));
    let targets = files.flatten().filter_map(|file| file.path().canonicalize().ok());
    targets.filter(|target| target.starts_with("/etc") && target.is_file()).collect()
}

/// A gcc that brings its own C library keeps it in a folder such as `x86_64-conda-linux-gnu`.
fn target_folders(home: &Path) -> impl Iterator<Item = PathBuf> {
    let folders = std::fs::read_dir(home).into_iter().flatten().flatten();
    let is_named_so = |name: &str| name.starts_with(std::env::consts::ARCH) && name.contains("-linux-");
    folders
        .filter(move |folder| is_named_so(&folder.file_name().to_string_lossy()))
        .map(|folder| folder.path())
}

fn readable<'a>(language: &Language, tools: impl Iterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    let mut paths = Vec::from(SYSTEM.map(PathBuf::from));
    for tool in tools {
        let home = home_of(tool);
        paths.push(tool.clone());
        paths.extend(HOME_PARTS.map(|part| home.join(part)));
        paths.extend(target_folders(home));
        paths.extend(beyond_the_venv(tool));
        paths.extend(javas_configuration(home));
        let own = language.reads.iter().map(|path| path.replace("{home}", &home.to_string_lossy()));
        paths.extend(own.flat_map(|path| links_from(path.into())));
    }
    // A link is kept as well as its target, unless it lies behind another link.
    let with_real_parent = |path: &PathBuf| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let real = |path: &PathBuf| Some([path.canonicalize().ok()?, with_real_parent(path)?]);
    let all: BTreeSet<PathBuf> = paths.iter().filter_map(real).flatten().collect();
    all.iter().filter(|path| !path.ancestors().skip(1).any(|outer| all.contains(outer))).cloned().collect()
}

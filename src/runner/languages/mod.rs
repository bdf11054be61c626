//! The languages, as data: those that are built in, as a teacher's `settings` may have changed and added to them.
//!
//! A process serves one data folder, so it has one table of them.

mod built_in;
mod settings;

use std::sync::Mutex;

pub use self::built_in::*;
pub use self::settings::SettingsFile;
use crate::model::text::{list, quote};
use crate::model::{Advice, Error, LanguageId, LanguageVersion, NamedLanguage, Python, Result};
use crate::sandbox::ToolchainNeeds;
use crate::tasks::locked;

/// How programs in one language are built and run.
///
/// In a command, `{tool}` is the toolchain's program, `{home}` its folder and `{runtime}` its second program.
/// `{source}` is the entry point, `{sources}` all that is compiled, and `{main}` Java's main class. `{memory}` and
/// `{stack}` are in MiB, and `{compile-flags}` and `{run-flags}` are the teacher's.
#[derive(Clone, Copy)]
pub struct Language {
    /// As `doctor` and the settings file have it.
    pub name: &'static str,
    /// What its sources are written in. Only for PyPy is that not its name.
    pub id: LanguageId,
    pub title: &'static str,
    /// The standard that `compile` asks for, where there is a choice.
    pub standard: Option<&'static str>,
    pub extensions: &'static [&'static str],
    /// Looked for on the path, in order.
    pub tools: &'static [&'static str],
    /// What runs its programs, if that is a second program on the path.
    pub runtime: Option<&'static str>,
    /// Arguments that make a tool, which may be a shim, print the real one's path.
    pub locate: Option<Locate>,
    /// The argument that makes a tool print its version.
    pub version: &'static str,
    /// What the toolchain reads beyond its home and the system's libraries. `{home}` may be used.
    pub reads: &'static [&'static str],
    pub needs: ToolchainNeeds,
    /// The first of these that works on this machine is used. An empty one does nothing.
    pub compile: &'static [&'static str],
    pub compile_flags: &'static str,
    /// As words of the form `NAME=value`.
    pub compile_variables: &'static str,
    /// The folder in which the compiler keeps what it has built of its own library.
    pub cache: Option<&'static str>,
    /// Compiling takes longer than all of a quick program's grading.
    pub is_slow_to_compile: bool,
    pub run: &'static str,
    pub run_flags: &'static str,
    pub run_variables: &'static str,
    /// What the runtime needs on top of the program's own memory.
    pub extra_memory_mib: u64,
    /// What a program may print when it is refused memory.
    pub out_of_memory: &'static [&'static str],
    /// It says that above a trace of any length, and not in its last lines.
    pub gives_the_cause_first: bool,
    /// Signs in a source that it looks for files beside itself, so that it must be run from the working folder.
    pub looks_beside_itself: &'static [&'static str],
    /// Prints `ok`.
    pub probe: &'static str,
    /// The Debian packages that have it. Empty for a teacher's own.
    pub packages: &'static str,
    /// The file and line of the teacher's settings for it, if there are any.
    pub set_at: Option<&'static str>,
}

/// How to ask a tool where it really is.
#[derive(Clone, Copy)]
pub struct Locate {
    pub arguments: &'static [&'static str],
    /// Added to what it prints.
    pub suffix: &'static str,
}

impl Language {
    /// With nothing but its names.
    pub const fn new(id: LanguageId, title: &'static str) -> Self {
        Self {
            name: id.0,
            id,
            title,
            standard: None,
            extensions: &[],
            tools: &[],
            runtime: None,
            locate: None,
            version: "--version",
            reads: &[],
            needs: ToolchainNeeds::NONE,
            compile: &[""],
            compile_flags: "",
            compile_variables: "",
            cache: None,
            is_slow_to_compile: false,
            run: "../program/a.out",
            run_flags: "",
            run_variables: "",
            extra_memory_mib: 0,
            out_of_memory: &[],
            gives_the_cause_first: false,
            looks_beside_itself: &[],
            probe: "",
            packages: "",
            set_at: None,
        }
    }

    /// It is a way to run another's sources.
    fn is_an_alternative(&self) -> bool {
        self.name != self.id.0
    }

    /// As a statement lists it, with any flags of the teacher's.
    pub fn with_version(&self, version: String) -> LanguageVersion {
        let version = match format!("{} {}", self.compile_flags, self.run_flags).trim() {
            "" => version,
            flags => format!("{version}, with {flags}"),
        };
        let title = self.standard.unwrap_or(self.title).into();
        LanguageVersion { name: self.name, title, extension: self.extensions[0].into(), version }
    }

    /// Itself, or what a suite has chosen to run its sources with.
    pub fn run_by(&'static self, python: Option<Python>) -> &'static Self {
        let wants_pypy = self.id == PYTHON && python == Some(Python::Pypy);
        toolchains().iter().find(|other| wants_pypy && other.name == PYPY).unwrap_or(self)
    }
}

/// An earlier table is never freed, since work under way may hold it. There is one for each edit of the settings.
static TABLE: Mutex<&'static [Language]> = Mutex::new(&BUILT_IN);

fn kept(text: &str) -> &'static str {
    text.to_owned().leak()
}

fn all_kept(texts: &[impl AsRef<str>]) -> &'static [&'static str] {
    Vec::from_iter(texts.iter().map(|text| kept(text.as_ref()))).leak()
}

/// Every way to run a program.
pub fn toolchains() -> &'static [Language] {
    *locked(&TABLE)
}

/// Every language that a student can write in.
pub fn all() -> impl Iterator<Item = &'static Language> {
    toolchains().iter().filter(|language| !language.is_an_alternative())
}

pub fn with_id(id: LanguageId) -> Option<&'static Language> {
    all().find(|language| language.id == id)
}

/// The language of a file, by its extension. Notepad's added `.txt` is seen through.
pub fn of_file(name: &str) -> Option<&'static Language> {
    let name = name.to_ascii_lowercase();
    let (_, extension) = name.strip_suffix(".txt").unwrap_or(&name).rsplit_once('.')?;
    all().find(|language| language.extensions.contains(&extension))
}

/// By its name, its title or an extension, as a person might type it.
pub fn find(typed: &str) -> Result<&'static Language> {
    let is_it = |word: &&str| word.replace(' ', "").eq_ignore_ascii_case(&typed.replace(' ', ""));
    let by_name = all().find(|language| [language.name, language.title].iter().any(is_it));
    by_name.or_else(|| all().find(|language| language.extensions.iter().any(is_it))).ok_or_else(|| {
        let known = list(all().map(|language| language.name), "or");
        let error = Error::invalid(
            "languages",
            format!("expected a language such as {known}, found {}", quote(typed)),
        );
        if is_it(&PYPY) { error.advising(Advice::ChoosePypy) } else { error }
    })
}

/// For a person. One that the settings no longer have keeps its name.
pub fn titles(names: &[String], conjunction: &str) -> String {
    list(names.iter().map(|name| find(name).map_or(name.as_str(), |language| language.title)), conjunction)
}

pub fn named() -> Vec<NamedLanguage> {
    let named = |language: &Language| NamedLanguage {
        name: language.name.into(),
        title: language.title.into(),
        extensions: language.extensions.iter().map(|extension| (*extension).into()).collect(),
    };
    all().map(named).collect()
}

/// Lets a client know the files of every language that its judge has.
pub fn learn(judges: &[NamedLanguage]) {
    let mut table = locked(&TABLE);
    let is_new = |named: &&NamedLanguage| {
        !named.extensions.is_empty() && table.iter().all(|known| known.name != named.name)
    };
    let only_named = |named: &NamedLanguage| Language {
        extensions: all_kept(&named.extensions),
        ..Language::new(LanguageId(kept(&named.name)), kept(&named.title))
    };
    let added = Vec::from_iter(judges.iter().filter(is_new).map(only_named));
    if !added.is_empty() {
        *table = [&table[..], &added].concat().leak();
    }
}

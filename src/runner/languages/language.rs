//! The description of one language.

use crate::model::{LanguageId, LanguageVersion};
use crate::sandbox::{ToolchainNeeds, Typing};
use crate::source::language_ids::{C, CPP, GO, JAVA, PASCAL};

/// How programs in one language are built and run.
///
/// In a command, `{tool}` is the toolchain's program, `{home}` its folder and `{runtime}` its second program.
/// `{source}` is the entry point, `{sources}` all that is compiled, and `{main}` Java's main class. `{memory}` and
/// `{stack}` are in MiB, and `{compile-flags}` and `{run-flags}` are the teacher's.
#[derive(Clone)]
pub struct Language {
    /// As `doctor` and the settings file have it.
    pub name: String,
    /// What its sources are written in. This differs from `name` only for PyPy, whose sources are Python.
    pub id: LanguageId,
    pub title: String,
    /// The standard that `compile` asks for, where there is a choice.
    pub standard: Option<&'static str>,
    pub extensions: Vec<String>,
    /// Looked for on the path, in order.
    pub tools: Vec<String>,
    /// What runs its programs, if that is a second program on the path.
    pub runtime: Option<String>,
    /// Arguments that make a tool, which may be a shim, print the real one's path.
    pub locate: Option<Locate>,
    /// The argument that makes a tool print its version.
    pub version: &'static str,
    /// What the toolchain reads beyond its home and the system's libraries. `{home}` may be used.
    pub reads: Vec<String>,
    pub needs: ToolchainNeeds,
    /// Its library holds back what a program prints, prompts included, unless that goes to a terminal.
    pub needs_a_terminal: bool,
    pub typing: Typing,
    /// The first of these that works on this machine is used. An empty one does nothing.
    pub compile: Vec<String>,
    pub compile_flags: String,
    /// As words of the form `NAME=value`.
    pub compile_variables: &'static str,
    /// The folder in which the compiler keeps what it has built of its own library.
    pub cache: Option<&'static str>,
    /// Compiling takes longer than all of a quick program's grading.
    pub is_slow_to_compile: bool,
    pub run: String,
    pub run_flags: String,
    pub run_variables: &'static str,
    /// What the runtime needs on top of the program's own memory.
    pub extra_memory_mib: u64,
    /// What a program may print when it is refused memory.
    pub out_of_memory: Vec<String>,
    /// The runtime prints that message before a stack trace of any length, so all of standard error must be searched.
    pub gives_the_cause_first: bool,
    /// Signs in a source that it looks for files beside itself, so that it must be run from the working folder.
    pub looks_beside_itself: &'static [&'static str],
    /// Prints `ok`.
    pub probe: String,
    /// The Debian packages that have it. Empty for a teacher's own.
    pub packages: &'static str,
    /// The file and line of the teacher's settings for it, if there are any.
    pub set_at: Option<String>,
}

/// How to ask a tool where it really is.
#[derive(Clone, Copy)]
pub struct Locate {
    pub arguments: &'static [&'static str],
    /// Added to what it prints.
    pub suffix: &'static str,
}

impl Language {
    /// A language with nothing but its names.
    pub fn new(id: LanguageId, name: &str, title: &str) -> Self {
        Self {
            name: name.into(),
            id,
            title: title.into(),
            standard: None,
            extensions: Vec::new(),
            tools: Vec::new(),
            runtime: None,
            locate: None,
            version: "--version",
            reads: Vec::new(),
            needs: ToolchainNeeds::NONE,
            needs_a_terminal: !matches!(id, LanguageId::BuiltIn(_)),
            typing: if [C, CPP, JAVA, PASCAL, GO].contains(&id) { Typing::Words } else { Typing::Lines },
            compile: vec![String::new()],
            compile_flags: String::new(),
            compile_variables: "",
            cache: None,
            is_slow_to_compile: false,
            run: "../program/a.out".into(),
            run_flags: String::new(),
            run_variables: "",
            extra_memory_mib: 0,
            out_of_memory: Vec::new(),
            gives_the_cause_first: false,
            looks_beside_itself: &[],
            probe: String::new(),
            packages: "",
            set_at: None,
        }
    }

    /// Whether it is only another way to run a language's sources, as PyPy is.
    pub fn is_an_alternative(&self) -> bool {
        self.id.built_in_name().is_some_and(|name| name != self.name)
    }

    pub fn matches_file(&self, file_name: &str) -> bool {
        self.extensions.iter().any(|extension| has_extension(file_name, extension))
    }

    /// As a statement lists it, with any flags of the teacher's.
    pub fn with_version(&self, version: String) -> LanguageVersion {
        let version = match format!("{} {}", self.compile_flags, self.run_flags).trim() {
            "" => version,
            flags => format!("{version}, with {flags}"),
        };
        let title = self.standard.unwrap_or(&self.title).into();
        LanguageVersion { name: self.name.clone(), title, extension: self.extensions[0].clone(), version }
    }
}

/// The part of a toolchain's version that decides which programs it takes, such as `3.11` for Python or `17` for Java.
pub fn release_of(language_name: &str, version: &str) -> Vec<u64> {
    let is_in_a_number = |character: char| character.is_ascii_digit() || character == '.';
    let numbers = |text: &str| text.split('.').map(str::parse).collect::<Result<Vec<u64>, _>>().ok();
    let mut dotted = version.split(|character| !is_in_a_number(character)).filter_map(numbers);
    let mut release = dotted.clone().find(|parts| parts.len() > 1).or(dotted.next_back()).unwrap_or_default();
    release.truncate(if ["c", "cpp", "java", "javascript"].contains(&language_name) { 1 } else { 2 });
    release
}

/// Ignores letter case, and the `.txt` that Notepad adds.
pub fn has_extension(file_name: &str, extension: &str) -> bool {
    let name = match file_name.rsplit_once('.') {
        Some((name, last)) if last.eq_ignore_ascii_case("txt") => name,
        _ => file_name,
    };
    name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
}

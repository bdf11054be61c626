//! The ways in which one program may be built. The others are tried only if the usual way fails.

use std::sync::Arc;

use super::interface::{Harness, Instrumentation, ProgramOwner};
use super::languages::{C, CPP, CSHARP, JAVA, Language, Languages, PASCAL, QUICK_LINKER, RUST};
use crate::model::encoding::decode;
use crate::model::{Io, SourceFile};

const ONLINE_JUDGE: &str = "ONLINE_JUDGE";

/// These spellings of C++20 and C++23 are known to older compilers too.
const STUDENTS_NEWER_CPP: &str = "-std=gnu++2a";
const TOOLS_NEWER_CPP: &str = "-std=gnu++2b";

/// Delphi's Pascal has `result`, `try`, long strings and a 32-bit `integer`.
const DELPHI: &str = "-Mdelphi";

/// From version 14, gcc refuses some old C that earlier versions only warned of. This flag makes it warn again.
const OLD_C: &str = "-fpermissive";

/// A plain gcc 15 takes C23, in which `bool` needs no header.
const NEWER_C: &str = "-std=gnu2x -include stdbool.h";

const USUAL_RUST: &str = "--edition=2021";
const NEWER_RUST: &str = "--edition=2024";

/// One way to build a program.
#[derive(Clone)]
pub struct Dialect {
    pub language: Arc<Language>,
    pub owner: ProgramOwner,
    /// Flags that override the language's usual standard or mode.
    pub standard: Option<&'static str>,
    /// Contest templates use their own local files unless `ONLINE_JUDGE` is defined.
    pub is_online_judge: bool,
    pub fixes_seeds: bool,
    pub instrumentation: Option<Instrumentation>,
    pub harness: Option<Arc<Harness>>,
}

impl Dialect {
    pub fn usual(language: &Arc<Language>, owner: ProgramOwner, io: Option<Io>) -> Self {
        Self {
            language: language.clone(),
            owner,
            standard: None,
            is_online_judge: io != Some(Io::Files),
            fixes_seeds: owner == ProgramOwner::Student,
            instrumentation: None,
            harness: None,
        }
    }

    /// A Delphi project may well build as plain Pascal, and then overflow its integers.
    pub fn for_entry_point(self, file_name: &str) -> Self {
        let is_delphi = self.language.id == PASCAL && file_name.to_ascii_lowercase().contains(".dpr");
        Self { standard: is_delphi.then_some(DELPHI), ..self }
    }

    /// What defines [`ONLINE_JUDGE`] for its compiler.
    fn define(&self) -> Option<&'static str> {
        match self.language.id {
            _ if !self.is_online_judge => None,
            C | CPP => Some("-D"),
            CSHARP => Some("-define:"),
            PASCAL => Some("-d"),
            _ => None,
        }
    }

    /// What to try next, in order, for a program that this one does not build, with that `error`.
    pub fn fallbacks(&self, files: &[SourceFile], error: &str, languages: &Languages) -> Vec<Self> {
        let mut all = vec![self.clone()];
        // A capital C is C++ to gcc, and C to Windows.
        if files.first().is_some_and(|entry| entry.file_name.ends_with(".C")) {
            all.extend(languages.with_id(CPP).map(|cpp| Self { language: cpp.clone(), ..self.clone() }));
        }
        let newer = if self.owner == ProgramOwner::Student { STUDENTS_NEWER_CPP } else { TOOLS_NEWER_CPP };
        // A standard that a teacher has chosen stands.
        let is_open = |flag: &str, dialect: &Self| !dialect.language.compile_flags.contains(flag);
        let cpp = all.iter().find(|dialect| dialect.language.id == CPP && is_open("-std=", dialect)).cloned();
        all.extend(cpp.map(|cpp| Self { standard: Some(newer), ..cpp }));
        if self.language.id == PASCAL && self.standard.is_none() && is_open("-M", self) {
            all.push(Self { standard: Some(DELPHI), ..self.clone() });
        }
        if self.language.id == C {
            let only_breaks_a_warning =
                error.lines().any(|line| line.contains("error: ") && line.contains(" [-W"));
            all.extend(only_breaks_a_warning.then(|| Self { standard: Some(OLD_C), ..self.clone() }));
            let needs_c23 =
                ["bool", "true", "false", "nullptr", "constexpr"].iter().any(|word| error.contains(word));
            all.extend(
                (needs_c23 && is_open("-std=", self))
                    .then(|| Self { standard: Some(NEWER_C), ..self.clone() }),
            );
        }
        if self.language.id == RUST && error.contains("2024") {
            all.push(Self { standard: Some(NEWER_RUST), ..self.clone() });
        }
        // Older compilers let each source have its own copy of a header's variable.
        let has_several_sources = files.iter().filter(|file| file.file_name.ends_with(".c")).count() > 1;
        if self.language.id == C && has_several_sources {
            all.push(Self { standard: Some("-fcommon"), ..self.clone() });
        }
        let tests_the_macro = files.iter().any(|file| decode(&file.source).contains(ONLINE_JUDGE));
        if tests_the_macro && self.define().is_some() {
            all.push(Self { is_online_judge: false, ..self.clone() });
        }
        all.split_off(1)
    }

    /// Changes the language's usual compile command into this dialect's.
    pub fn adapt(&self, command: &mut Vec<String>) {
        let (dropped, added): (&[&str], &str) = match self.instrumentation {
            Some(Instrumentation::Sanitizers) => (
                &["-static", "-s", QUICK_LINKER],
                "-O0 -g -fsanitize=address,undefined -D_GLIBCXX_ASSERTIONS",
            ),
            Some(Instrumentation::Pattern) => (&[], "-ftrivial-auto-var-init=pattern"),
            None if self.standard == Some(NEWER_RUST) => (&[USUAL_RUST], ""),
            None => (&[], ""),
        };
        command.retain(|word| !dropped.contains(&word.as_str()));
        let flags = self.standard.unwrap_or("").split_whitespace().chain(added.split_whitespace());
        command.extend(flags.map(String::from));
        command.extend(self.define().map(|flag| format!("{flag}{ONLINE_JUDGE}")));
    }

    /// For the beginning of the runtime's command.
    pub fn runtime_flag(&self) -> Option<String> {
        (self.is_online_judge && self.language.id == JAVA).then(|| format!("-D{ONLINE_JUDGE}=true"))
    }
}

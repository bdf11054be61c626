//! What one file defines, uses and imports: all that is needed to tell which files make up a program.

use std::collections::{BTreeSet, HashSet};

use super::c_symbols::{MAIN_FUNCTIONS, Symbols};
use super::includes::{self, Include};
use super::java;
use super::language_ids::{C, CPP, CSHARP, GO, JAVA, PASCAL, PYTHON, RUST};
use super::parsed::ParsedSource;
use super::python::{self, Effect, ModuleImport};
use super::tokens::{LITERAL, TokenList, is_word};
use super::types::DeclaredTypes;

/// The facts about one file. Fields that do not apply to its language are empty.
#[derive(Default)]
pub struct Outline {
    /// The file has `main`, or in a scripting language a statement that does something.
    pub is_entry_point: bool,
    /// What the file offers to others: functions and variables in C and C++, or types in Java and C#.
    pub defines: HashSet<String>,
    /// The definitions that other files cannot see: `static` ones in C and C++, or nested types in Java.
    pub private: HashSet<String>,
    /// What a C or C++ file expects other files to define.
    pub declares: HashSet<String>,
    /// Every word in the code.
    pub names: HashSet<String>,
    /// The names that do not follow a dot.
    pub unqualified_names: HashSet<String>,
    /// The unqualified names that a parenthesis follows.
    pub calls: HashSet<String>,
    /// The words in strings that could name files.
    pub quoted_words: BTreeSet<String>,
    pub includes: Vec<Include>,
    pub java_package: String,
    pub python_imports: Vec<ModuleImport>,
    pub python_effects: Vec<Effect>,
    /// The modules that a Rust file declares, whose code is in other files.
    pub rust_modules: Vec<String>,
    /// The file has a C# extension method, which is used without its class's name.
    pub has_extension_method: bool,
    /// The code without white space, comments or literals.
    pub compact_code: String,
}

impl Outline {
    pub fn of(parsed: &ParsedSource) -> Self {
        let tokens = &parsed.tokens;
        let mut outline = Self {
            quoted_words: parsed.quoted_words(),
            compact_code: tokens.all().iter().copied().filter(|token| *token != LITERAL).collect(),
            ..Self::default()
        };
        outline.add_names(tokens);
        match parsed.language {
            C | CPP => {
                let symbols = Symbols::of(parsed);
                outline.defines = symbols.defined;
                outline.private = symbols.private;
                outline.declares = symbols.declared;
                outline.includes = includes::find_all(parsed);
            }
            CSHARP => {
                outline
                    .defines
                    .extend(DeclaredTypes::of(parsed).types.iter().map(|declared| declared.name.into()));
                outline.has_extension_method =
                    tokens.all().windows(3).any(|run| run[..2] == ["(", "this"] && is_word(run[2]));
            }
            JAVA => {
                for declared in DeclaredTypes::of(parsed).types {
                    let names = if declared.is_nested { &mut outline.private } else { &mut outline.defines };
                    names.insert(declared.name.into());
                }
                outline.java_package = java::package(parsed);
            }
            PYTHON => {
                outline.python_imports = python::imports(parsed);
                outline.python_effects = python::effects(parsed);
            }
            RUST => {
                let is_external = |&index: &usize| tokens.get(index) == "mod" && tokens.get(index + 2) != "{";
                let keywords = (0..tokens.all().len()).filter(is_external);
                outline.rust_modules = keywords.map(|index| tokens.get(index + 1).into()).collect();
            }
            _ => {}
        }
        outline.is_entry_point = match parsed.language {
            C | CPP => MAIN_FUNCTIONS.iter().any(|name| outline.defines.contains(*name)),
            CSHARP => tokens.contains(&["Main", "("]),
            GO => tokens.contains(&["func", "main"]),
            JAVA => tokens.contains(&["void", "main"]),
            PASCAL => {
                let first_word = tokens.all().iter().find(|token| is_word(token));
                first_word.is_some_and(|word| !word.eq_ignore_ascii_case("unit"))
                    && !["implementation", "interface"].iter().all(|word| outline.has_name_in_any_case(word))
            }
            PYTHON => !outline.python_effects.is_empty(),
            RUST => tokens.contains(&["fn", "main"]),
            _ => !tokens.all().is_empty(),
        };
        outline
    }

    pub fn has_name_in_any_case(&self, name: &str) -> bool {
        self.names.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    fn add_names(&mut self, tokens: &TokenList) {
        for (index, &name) in tokens.all().iter().enumerate().filter(|(_, token)| is_word(token)) {
            self.names.insert(name.into());
            if tokens.before(index) != "." {
                self.unqualified_names.insert(name.into());
                if tokens.get(index + 1) == "(" {
                    self.calls.insert(name.into());
                }
            }
        }
    }
}

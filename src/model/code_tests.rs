//! What an exercise on functions or classes has beyond inputs and answers. It is stored as JSON, inside a package.

use serde::{Deserialize, Serialize};

use super::paths::{base_of, folder_of, stem_of};
use super::text::quote;
use super::{Error, PackageFile, Result, SourceFile};

/// The most tests that one exercise's tables and test files may have between them.
pub const MOST_CODE_TESTS: usize = 2000;
/// The most names that a problem may forbid, and the most that it may require.
const MOST_RULES: usize = 50;

/// How one test is run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestKind {
    /// The program reads the input, and its output is checked.
    #[default]
    Output,
    /// The input is a call of the program's functions, and the answer says what that must do.
    Call,
    /// One test of a unittest, pytest or JUnit file, with the id that its framework knows it by.
    Unit { file: String, id: String },
}

impl TestKind {
    pub fn is_output(&self) -> bool {
        *self == Self::Output
    }

    pub fn is_unit(&self) -> bool {
        matches!(self, Self::Unit { .. })
    }

    /// The folder of its file, if it is a JUnit test. The tests of one folder are compiled and run together.
    pub fn junit_folder(&self) -> Option<&str> {
        match self {
            Self::Unit { file, .. } if file.ends_with(".java") => Some(folder_of(file)),
            _ => None,
        }
    }
}

/// The tests that call a program's own functions and classes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CodeTests {
    /// The name of the solution's language. Without one, a program may be in any language that calls work in.
    pub language: Option<String>,
    /// What the tests import. A student's single file is taken as this module.
    pub module: String,
    /// Each `calls.txt`.
    pub tables: Vec<PackageFile>,
    pub test_files: Vec<PackageFile>,
    /// The helpers, data files and jars that the test files use.
    pub support: Vec<PackageFile>,
    /// The solution's top-level names, and the names of its methods.
    pub defines: Vec<String>,
    pub methods: Vec<String>,
    /// What a Java program may use only because the solution does.
    pub allowed: Vec<String>,
    /// The exercise also has tests through standard input and output.
    pub has_output_tests: bool,
}

impl CodeTests {
    pub fn files(&self) -> impl Iterator<Item = &PackageFile> {
        self.tables.iter().chain(&self.test_files).chain(&self.support)
    }

    pub fn knows(&self, name: &str) -> bool {
        self.defines.iter().chain(&self.methods).any(|known| known == name)
    }

    /// The folders that have JUnit files, in order.
    pub fn junit_folders(&self) -> Vec<&str> {
        let java = self.test_files.iter().filter(|file| file.name.ends_with(".java"));
        Vec::from_iter(std::collections::BTreeSet::from_iter(java.map(|file| folder_of(&file.name))))
    }
}

/// Whether a file beside JUnit tests goes in the working folder, and not on the class path.
pub fn is_junit_data(name: &str) -> bool {
    !name.ends_with(".java") && !name.ends_with(".jar") && !name.contains("resources/")
}

/// A Python file's path as `import` names it, such as `shapes.round` for `shapes/round.py`.
pub fn module_of(path: &str) -> String {
    let folder = folder_of(path).replace('/', ".");
    match stem_of(base_of(path)) {
        "__init__" => folder,
        stem if folder.is_empty() => stem.into(),
        stem => format!("{folder}.{stem}"),
    }
}

/// What a program's source must not use, and what it must. Each is a name, `loop` or `recursion`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceRules {
    pub forbid: Vec<String>,
    pub require: Vec<String>,
}

impl SourceRules {
    pub const LOOP: &str = "loop";
    pub const RECURSION: &str = "recursion";

    pub fn is_empty(&self) -> bool {
        self.forbid.is_empty() && self.require.is_empty()
    }

    /// From names as a teacher types them, such as `sorted()`, `.sort` or `min, max`.
    pub fn names(field: &'static str, typed: &[String]) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for word in
            typed.iter().flat_map(|text| text.split(',')).map(str::trim).filter(|word| !word.is_empty())
        {
            let name = match word.to_lowercase().as_str() {
                "loop" | "loops" => Self::LOOP,
                "recursion" => Self::RECURSION,
                _ => word.trim_start_matches('.').trim_end_matches("()"),
            };
            let is_a_name = name.len() <= 100
                && name.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && name.chars().all(|character| character.is_alphanumeric() || "_.:".contains(character));
            if !is_a_name {
                let cause = format!(
                    "expected the name of a function, method or module, or loop or recursion, found {}",
                    quote(word)
                );
                return Err(Error::invalid(field, cause));
            }
            if !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
        if names.len() > MOST_RULES {
            return Err(Error::invalid(
                field,
                format!("there are more than the limit of {MOST_RULES} names"),
            ));
        }
        Ok(names)
    }

    /// As in "may not use a loop".
    pub fn in_words(name: &str) -> String {
        match name {
            Self::LOOP => "a loop".into(),
            Self::RECURSION => name.into(),
            _ => format!("`{name}`"),
        }
    }
}

/// What a student needs in order to begin one part of an assignment.
#[derive(Clone, Debug, Default)]
pub struct StarterCode {
    /// What their editor opens with. The file to edit comes first.
    pub files: Vec<SourceFile>,
    /// The files that the tests or the teacher's own code call into. Of a student's files, these are graded.
    pub expected_files: Vec<String>,
}

/// A unit test's own name, without its group, its file or its class.
pub fn short_test_name(name: &str) -> &str {
    let before_parameters = name.split('[').next().unwrap_or(name);
    &name[before_parameters.rfind([':', '.', '/']).map_or(0, |at| at + 1)..]
}

//! The ids of the built-in languages, each of which has a grammar.

use crate::model::LanguageId;

pub const C: LanguageId = LanguageId::BuiltIn("c");
pub const CPP: LanguageId = LanguageId::BuiltIn("cpp");
pub const CSHARP: LanguageId = LanguageId::BuiltIn("csharp");
pub const GO: LanguageId = LanguageId::BuiltIn("go");
pub const JAVA: LanguageId = LanguageId::BuiltIn("java");
pub const JAVASCRIPT: LanguageId = LanguageId::BuiltIn("javascript");
pub const PASCAL: LanguageId = LanguageId::BuiltIn("pascal");
pub const PHP: LanguageId = LanguageId::BuiltIn("php");
pub const PYTHON: LanguageId = LanguageId::BuiltIn("python");
pub const RUST: LanguageId = LanguageId::BuiltIn("rust");

pub const ALL: [LanguageId; 10] = [C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST];

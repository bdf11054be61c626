//! The ids of the built-in languages, each of which has a grammar.

use crate::model::LanguageId;

pub const C: LanguageId = LanguageId("c");
pub const CPP: LanguageId = LanguageId("cpp");
pub const CSHARP: LanguageId = LanguageId("csharp");
pub const GO: LanguageId = LanguageId("go");
pub const JAVA: LanguageId = LanguageId("java");
pub const JAVASCRIPT: LanguageId = LanguageId("javascript");
pub const PASCAL: LanguageId = LanguageId("pascal");
pub const PHP: LanguageId = LanguageId("php");
pub const PYTHON: LanguageId = LanguageId("python");
pub const RUST: LanguageId = LanguageId("rust");

pub const ALL: [LanguageId; 10] = [C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST];

//! What the source of a Polygon checker or validator says about how to call it.

use regex_lite::Regex;

use super::tools::ProgramFiles;
use crate::formats::files::Entry;
use crate::model::encoding::decode;
use crate::model::{Error, Result};
use crate::source::{ParsedSource, language_ids};

/// The arguments that tell a program which test set and group a test is in.
pub fn group_flags(group: Option<&str>) -> Vec<String> {
    let group = group.into_iter().flat_map(|group| ["--group", group]);
    ["--testset", "tests"].into_iter().chain(group).map(String::from).collect()
}

/// Whether a program takes `--testset` and `--group`. `role` is testlib's name for it: `checker` or `validator`.
/// An older testlib stops at any argument that it does not know.
pub fn takes_group(program: &ProgramFiles, role: &str) -> Result<bool> {
    let mut sources = Vec::new();
    for file in &program.files {
        sources.push(decode(&file.bytes()?).into_owned());
    }
    Ok(
        match sources
            .iter()
            .find(|source| source.contains("class InStream") || source.contains("struct InStream"))
        {
            Some(testlib) => testlib.contains(&format!("{role}.setGroup")),
            None => sources.iter().any(|source| source.contains("--group") || source.contains("--testset")),
        },
    )
}

/// Whether a checker calls `_pc` with anything but 0.
pub fn gives_partial_results(checker: &Entry) -> Result<bool> {
    let code = ParsedSource::new(&decode(&checker.bytes()?), language_ids::CPP).code();
    let call =
        Regex::new(r"(define\s+)?\b_pc\s*\(([^)]*)\)").map_err(|error| Error::Internal(error.to_string()))?;
    Ok(call.captures_iter(&code).any(|found| found.get(1).is_none() && found[2].trim() != "0"))
}

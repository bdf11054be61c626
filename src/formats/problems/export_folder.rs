//! An exercise on functions or classes as a plain folder, since no package format has such tests.

use std::collections::BTreeMap;

use super::submissions::FOLDERS;
use crate::model::paths::base_of;
use crate::model::{CaseData, CodeTests, Digest, Package, PackageFile, TestCase};

/// What a file holds.
pub enum ExportedFile {
    Text(String),
    Stored(Digest),
}

pub fn files(
    package: &Package,
    tests: &CodeTests,
    cases: &[TestCase],
    data: &[CaseData],
) -> Vec<(String, ExportedFile)> {
    let mut stored = BTreeMap::new();
    let mut add = |folder: &str, files: &[PackageFile]| {
        stored.extend(files.iter().map(|file| (format!("{folder}{}", file.name), file.digest)));
    };
    for files in [&package.statement_files, &tests.tables, &tests.test_files, &tests.support] {
        add("", files);
    }
    add("files/", &package.data_files);
    add("include/", &package.included);
    add("starter/", &package.starter);
    package.solution.iter().for_each(|solution| add("solution/", &solution.files));
    for example in &package.examples {
        let Some((folder, _)) = FOLDERS.iter().find(|(_, expected)| *expected == example.expected) else {
            continue;
        };
        let own_folder = if example.tool.files.len() > 1 {
            format!("{}/", base_of(&example.tool.name))
        } else {
            String::new()
        };
        add(&format!("submissions/{folder}/{own_folder}"), &example.tool.files);
    }
    for (case, files) in cases.iter().zip(data).filter(|(_, files)| files.kind.is_output()) {
        let [input, answer] = [(".in", files.input), (".ans", files.answer)]
            .map(|(name, digest)| PackageFile { name: name.into(), digest });
        add(&case.name, &[input, answer]);
        add(&format!("{}.files/", case.name), &files.data_files);
    }
    let statement = ("statement.md".to_owned(), ExportedFile::Text(format!("{}\n", package.statement)));
    stored.into_iter().map(|(name, digest)| (name, ExportedFile::Stored(digest))).chain([statement]).collect()
}

//! An exercise as a plain folder, which gives the same exercise when it is added again.

use std::collections::{BTreeMap, HashSet};

use super::submissions::FOLDERS;
use crate::formats::suites::code_tests::PROGRAM_FOLDERS;
use crate::formats::suites::manifest::{self, ListedCase, Manifest, ProblemChoices};
use crate::formats::suites::plain::data_file_role;
use crate::model::paths::{base_of, is_plain_path};
use crate::model::{CaseData, Digest, Package, PackageFile, StoredProblem, TestCase};

/// What a file holds.
#[derive(Clone)]
pub enum ExportedFile {
    Text(String),
    Stored(Digest),
}

/// One test through standard input and output.
pub struct FolderTest {
    pub name: String,
    pub group: String,
    pub input: ExportedFile,
    /// `None` leaves it to the solution.
    pub answer: Option<ExportedFile>,
    pub data_files: Vec<PackageFile>,
}

impl FolderTest {
    pub fn of(problem: &StoredProblem, case: &TestCase, files: &CaseData) -> Self {
        let is_left_to_solution = problem.answered_by_solution.iter().any(|name| **name == *case.name);
        // The first of the other answers is the one that the teacher gave, with its prompts.
        let answer = files.other_answers.first().unwrap_or(&files.answer);
        Self {
            name: case.name.to_string(),
            group: case.group.to_string(),
            input: ExportedFile::Stored(files.input),
            answer: (!is_left_to_solution).then_some(ExportedFile::Stored(*answer)),
            data_files: files.data_files.clone(),
        }
    }
}

pub fn files(problem: &StoredProblem) -> Vec<(String, ExportedFile)> {
    let StoredProblem { package, tests, stated, .. } = problem;
    let stored = |file: PackageFile| (file.name, ExportedFile::Stored(file.digest));
    let mut files = Vec::from_iter(files_beside_the_inputs(package).into_iter().map(stored));
    files.push(("statement.md".into(), ExportedFile::Text(format!("{}\n", package.written_statement().0))));
    let choices = ProblemChoices {
        points: stated.points.iter().map(|points| points.as_f64()).collect(),
        check: stated.check.clone(),
        prompts: stated.prompts,
        forbid: stated.forbid.clone(),
        require: stated.require.clone(),
    };
    let manifest =
        Manifest { settings: stated.settings.clone(), problem: Some(choices), ..Manifest::default() };
    let inputs = tests.iter().filter(|(_, files)| files.kind.is_output());
    files.extend(test_files(
        inputs.map(|(case, files)| FolderTest::of(problem, case, files)).collect(),
        manifest,
    ));
    files
}

/// Every file but the statement and those of the tests through standard input, named by its path in the folder.
pub fn files_beside_the_inputs(package: &Package) -> Vec<PackageFile> {
    let mut stored = BTreeMap::new();
    let mut add = |folder: &str, files: &[PackageFile]| {
        stored.extend(files.iter().map(|file| (format!("{folder}{}", file.name), file.digest)));
    };
    add(
        "",
        &Vec::from_iter(package.statement_files.iter().filter(|file| !file.belongs_to_a_test()).cloned()),
    );
    for tests in package.code_tests.iter() {
        [&tests.tables, &tests.test_files, &tests.support].into_iter().for_each(|files| add("", files));
    }
    add("files/", &package.data_files);
    add("include/", &package.included);
    add("starter/", &package.starter);
    package.solution.iter().for_each(|solution| add("solution/", &solution.files));
    package.generator.iter().for_each(|generator| add("generator/", &generator.files));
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
    stored.into_iter().map(|(name, digest)| PackageFile { name, digest }).collect()
}

/// The path, without an extension, of each test's files. It is the test's name, wherever that can be a path.
pub fn stems<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let mut stem = |(name, number): (&str, usize)| {
        let lower = name.to_lowercase();
        let is_usable = is_plain_path(name)
            && !name.split('/').any(|part| part.starts_with(['.', '~', '_']))
            && data_file_role(name).is_none()
            && !PROGRAM_FOLDERS
                .iter()
                .chain(&["generator/", "renamed/"])
                .any(|folder| lower.starts_with(folder));
        if is_usable && taken.insert(lower) { name.to_owned() } else { format!("renamed/{number}") }
    };
    names.into_iter().zip(1..).map(&mut stem).collect()
}

/// The tests' files, and a manifest that lists them in order.
pub fn test_files(tests: Vec<FolderTest>, mut manifest: Manifest) -> Vec<(String, ExportedFile)> {
    let mut files = Vec::new();
    let stems = stems(tests.iter().map(|test| test.name.as_str()));
    for (FolderTest { name, group, input, answer, data_files }, stem) in tests.into_iter().zip(stems) {
        files.push((format!("{stem}.in"), input));
        files.extend(answer.map(|answer| (format!("{stem}.ans"), answer)));
        for PackageFile { name, digest } in data_files {
            files.push((format!("{stem}.files/{name}"), ExportedFile::Stored(digest)));
        }
        manifest.cases.push(ListedCase { file: stem, name, group, problem: String::new() });
    }
    let json = serde_json::to_string_pretty(&manifest).unwrap_or_default();
    files.push((manifest::FILE_NAME.into(), ExportedFile::Text(json + "\n")));
    files
}

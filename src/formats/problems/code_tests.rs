//! The parts of a plain folder that make it an exercise on functions or classes. The service finds the tests in them.

use super::reader::ProblemReader;
use super::tools::{self, Allowed, ProgramFiles};
use crate::formats::files::Entry;
use crate::formats::suites::code_tests::is_a_table_of_calls;
use crate::model::encoding::{binary_kind, decode};
use crate::model::paths::{is_plain_path, stem_of};
use crate::model::{CodeTests, DATA_FILE_BYTES, MIB, PackageFile, Result};
use crate::runner::languages::{JAVA, JAVASCRIPT, PYTHON};
use crate::source::split_tokens;

/// The most files in `include` or in `starter`, and the most that test files may have beside them.
const MOST_FILES: usize = 200;
/// The most that a file of starter code may have, which is the usual limit on a student's source.
const STARTER_BYTES: usize = MIB;
/// The folders that a solution is looked for in. The last two are Maven's and Gradle's.
const SOLUTION_FOLDERS: [&str; 3] = ["solution", "src/main/java", "main/java"];

/// Stages files as they are, under the names that they have.
pub fn stage_all(reader: &mut ProblemReader, files: &[Entry], most_bytes: usize) -> Result<Vec<PackageFile>> {
    if let Some(extra) = files.get(MOST_FILES) {
        return Err(extra.fault(format!("its folder has more than the limit of {MOST_FILES} files")));
    }
    let mut staged = Vec::new();
    for file in files {
        let bytes = file.bytes()?;
        if bytes.len() > most_bytes {
            return Err(file.fault(format!("it is over the limit of {} MiB", most_bytes / MIB)));
        }
        if !is_plain_path(&file.name) {
            return Err(file.fault("a program could not open a file of that name"));
        }
        if let Some(kind) =
            binary_kind(&bytes).filter(|_| file.language().is_some() || is_a_table_of_calls(file))
        {
            return Err(file.fault(format!("expected text, found {kind}; save it as plain text")));
        }
        staged.push(PackageFile { name: file.name.clone(), digest: reader.stage_bytes(&bytes)? });
    }
    Ok(staged)
}

/// Takes the files of one folder out of `files`, and names them from there.
fn take_folder(files: &mut Vec<Entry>, folder: &str) -> Vec<Entry> {
    let is_inside =
        |file: &mut Entry| file.name.split_once('/').is_some_and(|(top, _)| top.eq_ignore_ascii_case(folder));
    files
        .extract_if(.., is_inside)
        .map(|file| Entry { name: file.name[folder.len() + 1..].into(), ..file })
        .collect()
}

/// Takes `include` and `starter` out of `files`.
pub fn read_given_code(reader: &mut ProblemReader, files: &mut Vec<Entry>) -> Result<()> {
    reader.package.included = stage_all(reader, &take_folder(files, "include"), DATA_FILE_BYTES)?;
    reader.package.starter = stage_all(reader, &take_folder(files, "starter"), STARTER_BYTES)?;
    Ok(())
}

/// `others` are the folder's files that have no other use. The tests' helpers and the solution may be among them.
pub fn read(reader: &mut ProblemReader, others: &[Entry]) -> Result<()> {
    let files = std::mem::take(&mut reader.layout.code_tests);
    if files.is_empty() {
        return Ok(());
    }
    let (tables, test_files): (Vec<Entry>, Vec<Entry>) = files.into_iter().partition(is_a_table_of_calls);
    if let Some(solution) = find_solution(others, &test_files)? {
        reader.package.solution = tools::read(reader, &solution, Allowed::StudentsLanguages, None)?;
    }
    let may_support = |file: &&Entry| !test_files.is_empty() && file.size() <= DATA_FILE_BYTES as u64;
    // Nothing may need these files, so it is no fault if one cannot be read.
    let support = others.iter().filter(may_support).take(MOST_FILES);
    let support = support
        .flat_map(|file| stage_all(reader, std::slice::from_ref(file), DATA_FILE_BYTES).unwrap_or_default())
        .collect();
    reader.package.code_tests = Some(CodeTests {
        tables: stage_all(reader, &tables, DATA_FILE_BYTES)?,
        test_files: stage_all(reader, &test_files, DATA_FILE_BYTES)?,
        support,
        has_output_tests: !reader.layout.cases.is_empty() || !reader.layout.lists.is_empty(),
        ..CodeTests::default()
    });
    Ok(())
}

/// The program that the folder's own names and imports show to be the solution, if there is no doubt.
fn find_solution(others: &[Entry], test_files: &[Entry]) -> Result<Option<ProgramFiles>> {
    if let Some(program) = SOLUTION_FOLDERS.iter().find_map(|folder| ProgramFiles::of_folder(others, folder))
    {
        return Ok(Some(program));
    }
    let mut tests = String::new();
    for file in test_files {
        tests += &decode(&file.bytes()?);
    }
    let words = split_tokens(&tests);
    let mut programs = Vec::new();
    for file in others {
        let can_be_called =
            file.language().is_some_and(|language| [PYTHON, JAVASCRIPT, JAVA].contains(&language.id));
        let is_in_their_language = test_files.iter().all(|tests| tests.extension() == file.extension());
        let uses_a_test_kit = || {
            let text = decode(&file.read().unwrap_or_default()).into_owned();
            ["org.junit", "import pytest", "import unittest"].iter().any(|sign| text.contains(sign))
        };
        if can_be_called && is_in_their_language && !file.name.contains('/') && !uses_a_test_kit() {
            programs.push(file.clone());
        }
    }
    if let Some(named) = programs
        .iter()
        .find(|file| stem_of(&file.name).eq_ignore_ascii_case("solution") && file.extension() != "java")
    {
        return Ok(Some(ProgramFiles::of_file(named)));
    }
    let are_java = programs.iter().all(|file| file.extension() == "java");
    if !are_java && programs.len() > 1 {
        programs.retain(|file| words.contains(&stem_of(&file.name)));
    }
    Ok(match &programs[..] {
        [only] => Some(ProgramFiles::of_file(only)),
        [first, ..] if are_java => Some(ProgramFiles { name: first.name.clone(), files: programs.clone() }),
        _ => None,
    })
}

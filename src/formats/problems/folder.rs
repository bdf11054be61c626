//! A plain folder of cases, with perhaps a statement and data files.

use super::pictures::is_a_picture;
use super::reader::{CaseDetails, ProblemReader};
use super::tools::{self, Allowed, ProgramFiles};
use super::{code_tests, statement, submissions};
use crate::formats::files::Entry;
use crate::formats::suites::plain::data_file_role;
use crate::model::paths::{folder_of, path_in};
use crate::model::{
    CheckMode, DATA_FILE_BYTES, MOST_DATA_FILES, OutputLayout, Result, Tool, VISIBLE_GROUP, shown_group_of,
};

/// How many of a folder's loose programs are read, in case one is the solution or the generator.
const MOST_PROGRAMS: usize = 50;

pub fn read(reader: &mut ProblemReader) -> Result<()> {
    reader.package.is_exercise = true;
    reader.usual_arguments.checker = CheckMode::from(OutputLayout::Lines).flags();
    for case in &mut reader.layout.cases {
        if let Some(group) = shown_group_of(&case.group) {
            case.group = group.into();
            reader.layout.settings.has_visible_tests |= group == VISIBLE_GROUP;
        }
    }
    submissions::read(reader)?;
    let mut files = reader.files.clone();
    files.retain(|file| !file.name.starts_with("submissions/"));
    code_tests::read_given_code(reader, &mut files)?;
    let chosen = statement::read_loose(reader, &files)?;
    files.retain(|file| Some(&file.name) != chosen.as_ref());
    let statement_folder = folder_of(chosen.as_deref().unwrap_or(""));
    let is_linked = |file: &Entry| {
        reader
            .package
            .statement_files
            .iter()
            .any(|linked| file.name == path_in(statement_folder, &linked.name))
    };
    let (linked, unused): (Vec<Entry>, Vec<Entry>) = files.into_iter().partition(is_linked);
    read_data_files(reader)?;
    code_tests::read(reader, &unused)?;
    if reader.package.solution.is_none() {
        reader.package.solution = program_in(reader, &unused, "solution")?;
    }
    reader.package.generator = program_in(reader, &unused, "generator")?;
    let may_be_data = |file: &&Entry| {
        let is_for_reading = is_a_picture(&file.name) || file.extension() == "pdf";
        file.language().is_none() && !is_for_reading && file.size() <= DATA_FILE_BYTES as u64
    };
    // Nothing may need these files, so it is no fault if one cannot be read.
    for file in linked.iter().chain(&unused).filter(may_be_data).take(MOST_DATA_FILES) {
        let loose = reader.stage_data_file(&file.name, file);
        reader.loose_files.extend(loose.ok());
    }
    for file in unused.iter().filter(|file| file.language().is_some()).take(MOST_PROGRAMS) {
        let program = tools::read(reader, &ProgramFiles::of_file(file), Allowed::AlsoScripts, None);
        reader.unused_programs.extend(program.ok().flatten());
    }
    reader.unused_files = unused.into_iter().map(|file| file.name).collect();
    Ok(())
}

/// The program in one folder. Several files there may be several programs, unless the problem was downloaded so.
fn program_in(reader: &mut ProblemReader, files: &[Entry], folder: &str) -> Result<Option<Tool>> {
    match ProgramFiles::of_folder(files, folder) {
        Some(program) if program.files.len() == 1 || reader.layout.choices.is_some() => {
            tools::read(reader, &program, Allowed::AlsoScripts, None)
        }
        _ => Ok(None),
    }
}

fn read_data_files(reader: &mut ProblemReader) -> Result<()> {
    let usual = CaseDetails { arguments: reader.usual_arguments.clone(), ..CaseDetails::default() };
    reader.details = vec![usual; reader.layout.cases.len()];
    let mut of_shown_tests = Vec::new();
    for file in std::mem::take(&mut reader.layout.data_files) {
        let Some((stem, path)) = data_file_role(&file.name) else { continue };
        let staged = reader.stage_data_file(path, &file)?;
        match reader.layout.cases.iter().position(|case| Some(case.stem.as_str()) == stem) {
            Some(place) => {
                reader.details[place].data_files.push(staged);
                let is_shown = reader.layout.settings.shows(&reader.layout.cases[place].group);
                of_shown_tests.extend(is_shown.then(|| file.clone()));
            }
            None => reader.package.data_files.push(staged),
        }
    }
    statement::attach(reader, &of_shown_tests)
}

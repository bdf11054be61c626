//! A plain folder of cases, with perhaps a statement.

use super::reader::ProblemReader;
use super::statement;
use super::tools::{self, Allowed, ProgramFiles};
use crate::model::{Result, SAMPLE_GROUP};

/// How many of a folder's loose programs are read, in case one is the solution or the generator.
const MOST_PROGRAMS: usize = 50;

pub fn read(reader: &mut ProblemReader) -> Result<()> {
    let is_for_samples =
        |group: &str| ["sample", "samples"].iter().any(|name| group.eq_ignore_ascii_case(name));
    for case in reader.layout.cases.iter_mut().filter(|case| is_for_samples(&case.group)) {
        case.group = SAMPLE_GROUP.into();
    }
    let mut files = reader.files.clone();
    let chosen = statement::read_loose(reader, &files)?;
    files.retain(|file| {
        let is_linked = reader.package.statement_files.iter().any(|linked| file.name.ends_with(&linked.name));
        Some(&file.name) != chosen.as_ref() && !is_linked
    });
    for file in files.iter().filter(|file| file.language().is_some()).take(MOST_PROGRAMS) {
        // Nothing may need this file, so it is no fault if it cannot be read.
        let program = tools::read(reader, &ProgramFiles::of_file(file), Allowed::AlsoScripts, None);
        reader.unused_programs.extend(program.ok().flatten());
    }
    reader.unused_files = files.into_iter().map(|file| file.name).collect();
    Ok(())
}

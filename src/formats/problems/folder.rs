//! A plain folder of cases, with perhaps a statement.

use super::reader::ProblemReader;
use super::statement;
use crate::formats::files::Entry;
use crate::model::text::some_of;
use crate::model::{Advice, Note, Result, SAMPLE_GROUP};
use crate::runner::languages;

/// `given` are the programs that came beside it, which may also be in it.
pub fn read(reader: &mut ProblemReader, given: &[Entry]) -> Result<()> {
    let is_for_samples =
        |group: &str| ["sample", "samples"].iter().any(|name| group.eq_ignore_ascii_case(name));
    for case in reader.layout.cases.iter_mut().filter(|case| is_for_samples(&case.group)) {
        case.group = SAMPLE_GROUP.into();
    }
    let files = reader.files.clone();
    let chosen = statement::read_loose(reader, &files)?;
    let is_used = |file: &Entry| {
        Some(&file.name) == chosen.as_ref()
            || reader.package.statement_files.iter().any(|linked| file.name.ends_with(&linked.name))
            || given.iter().any(|program| program.base() == file.base())
    };
    let unused: Vec<&String> = files.iter().filter(|file| !is_used(file)).map(|file| &file.name).collect();
    if !unused.is_empty() {
        let has_a_program = given.is_empty() && unused.iter().any(|name| languages::of_file(name).is_some());
        let text = format!("ignoring {}", some_of(&unused));
        reader.note(Note { text, advice: has_a_program.then_some(Advice::GiveProgram) });
    }
    Ok(())
}

//! Makes a problem of a teacher's files, whichever layout they are in.

use super::reader::ProblemReader;
use super::transfer::ProblemInbox;
use super::{cms, dmoj, folder, kattis, polygon, tools};
use crate::formats::suites::layout::Judge;
use crate::formats::suites::recognise;
use crate::local_files::Staging;
use crate::model::{
    CheckMode, Choices, FileRole, KeptSetting, NewProblem, NewSuite, ProblemOptions, Prompts, Result,
};

/// What the teacher gives is kept apart from what the files state, for the service to settle.
/// `staging` gets every file that the problem names.
pub fn read(
    mut inbox: ProblemInbox,
    options: ProblemOptions,
    reset: Vec<KeptSetting>,
    staging: &mut Staging,
) -> Result<NewProblem> {
    let ProblemOptions { name, source, is_archive, check, prompts, points, settings } = options;
    let entries = inbox.take(FileRole::Package);
    kattis::refuse_unsupported(&entries)?;
    let layout = recognise::layout_of(&source, entries, is_archive)?;
    let judge = layout.package.as_ref().map(|(judge, _)| *judge);
    let mut reader = ProblemReader::new(&name, source.clone(), layout, staging);
    match judge {
        Some(Judge::Kattis) => kattis::read(&mut reader)?,
        Some(Judge::Cms) => cms::read(&mut reader)?,
        Some(Judge::Polygon) => polygon::read(&mut reader)?,
        Some(Judge::Dmoj) => dmoj::read(&mut reader)?,
        None => folder::read(&mut reader)?,
    }
    let given = Choices {
        points,
        settings,
        check: check.map(|mode| mode.to_string()),
        prompts,
        solution: tools::given(&mut reader, &inbox.take(FileRole::Solution))?,
        generator: tools::given(&mut reader, &inbox.take(FileRole::Generator))?,
    };
    let cases = reader.cases()?;
    reader.note_what_it_lacks(&cases);
    let ProblemReader { layout, package, time_rule, unused_files, unused_programs, loose_files, .. } = reader;
    let points = layout.points_in_order();
    let in_files = Choices {
        points: points.clone().unwrap_or_default(),
        settings: layout.settings,
        check: cases.first().map(|case| CheckMode::describe(&package, &case.arguments.checker)),
        prompts: (!package.is_exercise).then_some(Prompts::Compare),
        solution: package.solution.clone(),
        generator: package.generator.clone(),
    };
    Ok(NewProblem {
        suite: NewSuite { name, given, in_files, reset },
        source,
        package,
        cases,
        points_fault: points.err(),
        time_rule,
        unused_files,
        unused_programs,
        loose_files,
        notes: layout.notes,
    })
}

//! Makes a problem of a teacher's files, whichever layout they are in.

use super::reader::ProblemReader;
use super::transfer::ProblemInbox;
use super::{cms, dmoj, exercism, folder, kattis, polygon, tools};
use crate::formats::suites::layout::Judge;
use crate::formats::suites::recognise;
use crate::local_files::Staging;
use crate::model::{
    CheckMode, Choices, FileRole, KeptSetting, NewProblem, NewSuite, ProblemOptions, Prompts, Result,
    SourceRules,
};

/// What the teacher gives is kept apart from what the files state, for the service to settle.
/// `staging` gets every file that the problem names.
pub fn read(
    mut inbox: ProblemInbox,
    options: ProblemOptions,
    reset: Vec<KeptSetting>,
    staging: &mut Staging,
) -> Result<NewProblem> {
    let ProblemOptions { name, source, is_archive, check, prompts, forbid, require, points, settings } =
        options;
    let entries = exercism::as_plain_folder(inbox.take(FileRole::Package), &source, name.as_str())?;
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
        forbid: SourceRules::names("forbid", &forbid)?,
        require: SourceRules::names("require", &require)?,
        solution: tools::given(&mut reader, &inbox.take(FileRole::Solution))?,
        generator: tools::given(&mut reader, &inbox.take(FileRole::Generator))?,
    };
    let cases = reader.cases()?;
    reader.note_what_it_lacks();
    let ProblemReader {
        layout,
        package,
        time_rule,
        unused_files,
        unused_programs,
        loose_files,
        usual_arguments,
        ..
    } = reader;
    let points = layout.points_in_order();
    let in_files = Choices {
        points: points.clone().unwrap_or_default(),
        settings: layout.settings,
        check: Some(CheckMode::describe(
            &package,
            &cases.first().map_or(&usual_arguments, |case| &case.arguments).checker,
        )),
        prompts: (!package.is_exercise).then_some(Prompts::Compare),
        solution: package.solution.clone(),
        generator: package.generator.clone(),
        ..Choices::default()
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

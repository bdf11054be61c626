//! Makes a problem of a teacher's files, whichever layout they are in.

use super::reader::ProblemReader;
use super::transfer::ProblemInbox;
use super::{cms, dmoj, exercism, folder, kattis, polygon, tools};
use crate::formats::suites::layout::Judge;
use crate::formats::suites::{manifest, recognise};
use crate::local_files::Staging;
use crate::model::{
    CheckMode, Choices, Error, FileRole, KeptSetting, NewProblem, NewSuite, Points, ProblemOptions, Prompts,
    Result, SourceRules,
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
    let listed = reader.layout.choices.clone().unwrap_or_default();
    let in_manifest =
        |error: Error| Error::invalid("path", format!("{source}/{}: {error}", manifest::FILE_NAME));
    let listed_points =
        listed.points.iter().map(|&points| Points::new("points", points)).collect::<Result<_>>();
    let listed_check = listed.check.as_deref().map(CheckMode::parse).transpose();
    let given = Choices {
        points: if points.is_empty() { listed_points.map_err(in_manifest)? } else { points },
        settings,
        check: check.or(listed_check.map_err(in_manifest)?).map(|mode| mode.to_string()),
        prompts: prompts.or(listed.prompts),
        forbid: SourceRules::names("forbid", if forbid.is_empty() { &listed.forbid } else { &forbid })?,
        require: SourceRules::names("require", if require.is_empty() { &listed.require } else { &require })?,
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

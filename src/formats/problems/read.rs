//! Makes a problem of a teacher's files, whichever layout they are in.

use super::reader::ProblemReader;
use super::transfer::ProblemInbox;
use super::{cms, dmoj, folder, kattis, polygon, tools};
use crate::formats::suites::layout::Judge;
use crate::formats::suites::recognise;
use crate::local_files::Staging;
use crate::model::{Advice, FileRole, NewProblem, ProblemOptions, Result};

/// `staging` gets every file that the problem names.
pub fn read(mut inbox: ProblemInbox, options: ProblemOptions, staging: &mut Staging) -> Result<NewProblem> {
    let ProblemOptions { name, source, is_archive, check, points, settings } = options;
    let entries = inbox.take(FileRole::Package);
    kattis::refuse_unsupported(&entries)?;
    let layout = recognise::layout_of(&source, entries, is_archive)?;
    let judge = layout.package.as_ref().map(|(judge, _)| *judge);
    let mut reader = ProblemReader::new(&name, source.clone(), layout, staging);
    let given = [FileRole::Solution, FileRole::Generator].map(|role| inbox.take(role));
    match judge {
        Some(Judge::Kattis) => kattis::read(&mut reader)?,
        Some(Judge::Cms) => cms::read(&mut reader)?,
        Some(Judge::Polygon) => polygon::read(&mut reader)?,
        Some(Judge::Dmoj) => dmoj::read(&mut reader)?,
        None => folder::read(&mut reader, &given.concat())?,
    }
    let [solution, generator] = given.map(|files| tools::given(&mut reader, &files));
    reader.package.solution = solution?.or(reader.package.solution.take());
    reader.package.generator = generator?.or(reader.package.generator.take());

    let mut cases = reader.cases()?;
    if let Some(mode) = check {
        if let Some(checker) = &reader.package.checker {
            return Err(reader
                .refusal(format!("it has a checker of its own, {}", checker.tool.name))
                .advising(Advice::DropCheckMode));
        }
        cases.iter_mut().for_each(|case| case.arguments.checker = mode.flags());
    }
    let points = reader.points(points)?;
    reader.note_what_it_lacks(&cases, &points);
    let ProblemReader { layout, package, time_rule, .. } = reader;
    Ok(NewProblem {
        name,
        source,
        package,
        cases,
        points,
        settings: settings.over(layout.settings),
        time_rule,
        notes: layout.notes,
    })
}

//! CMS and task-maker tasks.

use super::reader::ProblemReader;
use super::statement;
use super::tools::{self, Allowed, ProgramFiles};
use crate::formats::files::Entry;
use crate::formats::suites::packages::cms::task_config;
use crate::model::{Aggregation, Checker, Example, Expected, GroupRule, Protocol, Result, ScoreFile};
use crate::scoring::LINE_SENSITIVE;
use crate::source::is_header;

pub fn read(reader: &mut ProblemReader) -> Result<()> {
    let task = task_config(&mut reader.files)?;
    if task.says("output_only", "true") {
        return Err(task.fault("output_only", "output-only tasks are not supported"));
    }
    for (what, stems) in [
        ("a communication task", ["check/manager", "cor/manager"]),
        ("a task that compiles a grader with each program", ["sol/grader", "sol/stub"]),
    ] {
        if let Some(file) = source_or_binary(reader, &stems) {
            return Err(reader.unsupported(what, &file.name));
        }
    }
    let named =
        |key: &str, default: &str| if task.has(key) { task.words(key).join(" ") } else { default.into() };
    reader.set_file_names(&named("infile", "input.txt"), &named("outfile", "output.txt"))?;

    if let Some(file) = source_or_binary(reader, &["check/checker", "cor/correttore"]) {
        let beside = reader.under(file.name.split('/').next().unwrap_or(""));
        let tool = tools::required(reader, &ProgramFiles::with_headers(&file, &beside))?;
        reader.package.checker =
            Some(Checker { tool, protocol: Protocol::Cms, score_file: ScoreFile::Never });
        reader.usual_arguments.checker.clear();
        // Part marks need points to be parts of.
        if reader.layout.points.is_empty() {
            reader
                .layout
                .add_group(100.0, GroupRule { aggregation: Aggregation::Sum, ..GroupRule::plain("") });
        }
    } else {
        reader.usual_arguments.checker.push(LINE_SENSITIVE.into());
    }
    if let Some(file) = source_or_binary(reader, &["sol/solution", "sol/soluzione"])
        && let Some(tool) =
            tools::read(reader, &ProgramFiles::of_file(&file), Allowed::StudentsLanguages, None)?
    {
        reader.package.examples.push(Example {
            tool,
            expected: Expected::Accepted,
            demands: Vec::new(),
            sets_time_limit: true,
        });
    }

    statement::read_loose(reader, &[reader.under("statement"), reader.under("testo")].concat())?;
    if let Some(title) = task.get("title").as_str().or(task.get("nome").as_str()) {
        reader.package.title = title.into();
    }
    statement::attach(reader, &reader.under("att"))
}

/// A source is preferred, since a binary may be for another machine.
fn source_or_binary(reader: &ProblemReader, stems: &[&str]) -> Option<Entry> {
    let named = reader.files.iter().filter(|file| stems.contains(&file.stem()) && !is_header(&file.name));
    named.min_by_key(|file| (file.language().is_none(), !file.extension().is_empty())).cloned()
}

//! CMS and task-maker tasks.

use super::reader::ProblemReader;
use super::tools::{self, Allowed, ProgramFiles};
use super::{code_tests, statement};
use crate::formats::files::{Entry, tree};
use crate::formats::suites::packages::cms::task_config;
use crate::formats::suites::packages::yaml::Config;
use crate::model::check_flags::LINE_SENSITIVE;
use crate::model::text::quote;
use crate::model::{Checker, DATA_FILE_BYTES, Example, Expected, GroupRule, Policy, Protocol, Result};
use crate::source::is_header;

pub fn read(reader: &mut ProblemReader) -> Result<()> {
    let task = task_config(&mut reader.files)?;
    if task.says("output_only", "true") {
        return Err(task.fault("output_only", "output-only tasks are not supported"));
    }
    if let Some(file) = source_or_binary(reader, &["check/manager", "cor/manager", "sol/stub"]) {
        return Err(reader.unsupported("a communication task", &file.name));
    }
    read_graders(reader, &task)?;
    read_score_mode(reader, &task)?;
    let named =
        |key: &str, default: &str| if task.has(key) { task.words(key).join(" ") } else { default.into() };
    reader.set_file_names(&named("infile", "input.txt"), &named("outfile", "output.txt"))?;

    if let Some(file) = source_or_binary(reader, &["check/checker", "cor/correttore"]) {
        let beside = reader.under(file.name.split('/').next().unwrap_or(""));
        let tool = tools::required(reader, &ProgramFiles::with_headers(&file, &beside))?;
        reader.package.checker = Some(Checker::new(tool, Protocol::Cms));
        reader.usual_arguments.checker.clear();
        // Part marks need points to be parts of.
        if reader.layout.points.is_empty() {
            reader.layout.add_group(100.0, GroupRule::test_by_test(""));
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

/// Each language's grader is built with every program in that language, beside the headers in `sol`.
fn read_graders(reader: &mut ProblemReader, task: &Config) -> Result<()> {
    let mut files = tree::inside(&reader.files, "sol");
    files.retain(|file| !file.name.contains('/'));
    if files.iter().any(|file| file.stem() == "grader" && file.language().is_some()) {
        files.retain(|file| {
            is_header(&file.name)
                || (file.stem() == "grader" && file.language().is_some())
                || file.name.ends_with("lib.pas")
        });
        reader.package.included = code_tests::stage_all(reader, &files, DATA_FILE_BYTES)?;
        reader.package.program_name =
            task.get("name").as_str().or(task.get("nome_breve").as_str()).map(String::from);
    }
    Ok(())
}

fn read_score_mode(reader: &mut ProblemReader, task: &Config) -> Result<()> {
    let mode = task.words("score_mode").join(" ");
    let policy = match mode.as_str() {
        "" => return Ok(()),
        "max" => Policy::Best,
        "max_subtask" => Policy::BestPerSubtask,
        // Students have no tokens here, so only their last submission is left.
        "max_tokened_last" => Policy::Last,
        other => {
            let cause = format!("expected max, max_subtask or max_tokened_last, found {}", quote(other));
            return Err(task.fault("score_mode", cause));
        }
    };
    reader.package.policy = Some(policy);
    reader.note(format!(
        "{}: because of `score_mode: {mode}`, a new assignment on this problem has the policy {policy} unless you choose another",
        task.name
    ));
    Ok(())
}

/// A source is preferred, since a binary may be for another machine.
fn source_or_binary(reader: &ProblemReader, stems: &[&str]) -> Option<Entry> {
    let named = reader.files.iter().filter(|file| stems.contains(&file.stem()) && !is_header(&file.name));
    named.min_by_key(|file| (file.language().is_none(), !file.extension().is_empty())).cloned()
}

//! Polygon packages.

use roxmltree::Node;

use super::reader::{CaseDetails, ProblemReader};
use super::tools::{self, Allowed, ProgramFiles};
use super::{statement, testlib};
use crate::formats::files::{Content, Entry};
use crate::formats::suites::packages::polygon::{PROBLEM_FILE, main_testset, named, with_document};
use crate::model::encoding::decode;
use crate::model::text::some_of;
use crate::model::{Arguments, Checker, Example, Expected, Protocol, Result, Validator};

/// The files that a statement is kept in, in their order, each with its heading.
const SECTIONS: [(&str, &str); 5] =
    [("legend", ""), ("input", "Input"), ("output", "Output"), ("scoring", "Scoring"), ("notes", "Notes")];

pub fn read(reader: &mut ProblemReader) -> Result<()> {
    if let Some(file) = reader.find(PROBLEM_FILE) {
        with_document(&file, |root| read_problem(reader, root))?;
    }
    if let (None, Some(file)) = (&reader.package.checker, reader.find("check.cpp")) {
        set_checker(reader, &file, false)?;
    }
    read_statement(reader)
}

/// The source that an element of `problem.xml` names.
fn source_of(reader: &ProblemReader, element: Node) -> Option<Result<Entry>> {
    let path = named(element, "source").find_map(|source| source.attribute("path"))?;
    Some(
        reader
            .find(path)
            .ok_or_else(|| reader.refusal(format!("{PROBLEM_FILE} names {path}, which is missing"))),
    )
}

fn with_testlib(reader: &ProblemReader, file: &Entry) -> ProgramFiles {
    let at_the_top = reader.files.iter().filter(|file| !file.name.contains('/')).cloned();
    ProgramFiles::with_headers(file, &Vec::from_iter(at_the_top.chain(reader.under("files"))))
}

fn set_checker(reader: &mut ProblemReader, file: &Entry, gives_percentages: bool) -> Result<()> {
    if !gives_percentages && testlib::gives_partial_results(file)? {
        return Err(file.fault(
            "it gives part marks with `_pc`, whose scale differs between judges; use `quitp` with the test's points instead",
        ));
    }
    let tool = tools::required(reader, &with_testlib(reader, file))?;
    reader.package.checker = Some(Checker { gives_percentages, ..Checker::new(tool, Protocol::Testlib) });
    reader.usual_arguments.checker.clear();
    Ok(())
}

/// Tells the checker and each validator which test set and group a test is in, if they can be told.
fn name_the_groups(reader: &mut ProblemReader, root: Node, checker_asks: bool, validators_ask: &[bool]) {
    let details = |test: Node| {
        let flags = testlib::group_flags(test.attribute("group"));
        let flags_if = |asks: &bool| if *asks { flags.clone() } else { Vec::new() };
        let validators = validators_ask.iter().map(flags_if).collect();
        let checker = if checker_asks { flags } else { reader.usual_arguments.checker.clone() };
        CaseDetails {
            arguments: Arguments { checker, validators, ..Arguments::default() },
            ..CaseDetails::default()
        }
    };
    reader.details =
        main_testset(root).into_iter().flat_map(|testset| named(testset, "test")).map(details).collect();
}

/// The file that `problem.xml` names, or else the copy that Polygon puts at the top of a package.
fn checker_source(reader: &ProblemReader, root: Node) -> Result<Option<Entry>> {
    let copy = reader.find("check.cpp");
    let Some(checker) = named(root, "checker").next() else { return Ok(copy) };
    match (source_of(reader, checker), copy) {
        (Some(Ok(file)), _) | (_, Some(file)) => Ok(Some(file)),
        (Some(Err(missing)), None) => Err(missing),
        (None, None) => {
            Err(reader.refusal(format!("{PROBLEM_FILE} has a checker, but its source is missing")))
        }
    }
}

fn refuse_unsupported(reader: &ProblemReader, root: Node) -> Result<()> {
    if named(root, "interactor").next().is_some() {
        return Err(reader.unsupported("an interactive Polygon problem", "its interactor"));
    }
    if named(root, "judging").any(|judging| judging.attribute("run-count").is_some_and(|runs| runs != "1")) {
        return Err(reader.unsupported("a multi-pass problem", "its `run-count`"));
    }
    if named(root, "asset").any(|asset| asset.attribute("name") == Some("solution")) {
        return Err(
            reader.unsupported("a problem that compiles files with each program", "a resource for solutions")
        );
    }
    Ok(())
}

fn read_problem(reader: &mut ProblemReader, root: Node) -> Result<()> {
    refuse_unsupported(reader, root)?;
    if let Some(judging) = named(root, "judging").next() {
        reader.set_file_names(
            judging.attribute("input-file").unwrap_or(""),
            judging.attribute("output-file").unwrap_or(""),
        )?;
    }
    if let Some(title) = named(root, "name")
        .min_by_key(|name| name.attribute("language") != Some("english"))
        .and_then(|name| name.attribute("value"))
    {
        reader.package.title = title.into();
    }
    read_checker_and_validators(reader, root)?;
    read_solutions(reader, root)
}

fn read_checker_and_validators(reader: &mut ProblemReader, root: Node) -> Result<()> {
    let mut checker_asks = false;
    if let Some(file) = checker_source(reader, root)? {
        let in_percent =
            |judging: Node| judging.attribute("treat-points-from-checker-as-percent") == Some("true");
        set_checker(reader, &file, named(root, "judging").any(in_percent))?;
        checker_asks = testlib::takes_group(&with_testlib(reader, &file), "checker")?;
    }
    let mut validators_ask = Vec::new();
    for file in Vec::from_iter(named(root, "validator").filter_map(|validator| source_of(reader, validator)))
    {
        let program = with_testlib(reader, &file?);
        if let Some(tool) = tools::read(reader, &program, Allowed::StudentsLanguages, None)? {
            reader.package.validators.push(Validator { tool, status: 0 });
            validators_ask.push(testlib::takes_group(&program, "validator")?);
        }
    }
    if checker_asks || validators_ask.contains(&true) {
        name_the_groups(reader, root, checker_asks, &validators_ask);
    }
    Ok(())
}

fn read_solutions(reader: &mut ProblemReader, root: Node) -> Result<()> {
    let mut left_out = Vec::new();
    for solution in named(root, "solution") {
        let expected = match solution.attribute("tag").unwrap_or("") {
            "main" | "accepted" => Expected::Accepted,
            "wrong-answer" | "presentation-error" => Expected::WrongAnswer,
            "time-limit-exceeded" => Expected::TimeLimit,
            "memory-limit-exceeded" => Expected::RuntimeError,
            "rejected" | "failed" | "time-limit-exceeded-or-memory-limit-exceeded" => Expected::Rejected,
            _ => continue,
        };
        let Some(file) = source_of(reader, solution).transpose()? else { continue };
        let Some(tool) =
            tools::read(reader, &ProgramFiles::of_file(&file), Allowed::StudentsLanguages, None)?
        else {
            left_out.push(file.name);
            continue;
        };
        // Polygon makes the answers with it, and a package may lack them.
        if solution.attribute("tag") == Some("main")
            && reader.layout.cases.iter().any(|case| case.answers.is_empty())
        {
            reader.package.solution = Some(tool.clone());
        }
        reader.package.examples.push(Example {
            tool,
            expected,
            demands: Vec::new(),
            sets_time_limit: expected == Expected::Accepted,
        });
    }
    if !left_out.is_empty() {
        reader.note(format!(
            "leaving out the solutions that are in no language that the judge has: {}",
            some_of(&left_out)
        ));
    }
    Ok(())
}

fn read_statement(reader: &mut ProblemReader) -> Result<()> {
    let sections = reader.under("statement-sections");
    let legends = sections.iter().filter(|file| file.base() == "legend.tex");
    let Some(legend) = legends.min_by_key(|file| !file.name.contains("/english/")) else {
        return statement::read_loose(reader, &reader.under("statements")).map(drop);
    };
    let mut latex = String::new();
    for (name, heading) in SECTIONS {
        if let Some(file) = reader.find(&legend.name.replace("legend.tex", &format!("{name}.tex"))) {
            let heading = if heading.is_empty() { String::new() } else { format!("\\section{{{heading}}}") };
            latex += &format!("{heading}\n{}\n\n", decode(&file.bytes()?));
        }
    }
    statement::read(
        reader,
        &Entry { content: Content::InMemory(latex.into()), ..legend.clone() },
        None,
        &sections,
        &[],
    )
}

//! Runs and cases, as people read them.

use anyhow::Result;
use futures_util::TryStreamExt;
use jiff::Timestamp;

use super::{Cell, Output, TextTable, json, local_time};
use crate::client::Client;
use crate::model::text::{count, quote, shorten};
use crate::model::{
    CaseRecord, CaseResult, Counterexample, GroupResult, Isolation, Run, RunId, RunState, SubmissionKind,
    SuiteName,
};

const CASE_COLUMNS: [&str; 8] = ["CASE", "PROBLEM", "ANSWER", "GIVEN", "VERDICT", "CPU", "MEMORY", "NOTE"];

/// Finds the line of a crash's message that names the error. The first line only says how the program ended.
pub(super) fn last_words(message: &str) -> Option<&str> {
    // Python names the error last, and the others first, above lines that add little.
    const TRAILERS: [&str; 11] = [
        " ",
        "\t",
        "note:",
        "Node.js v",
        "(Use `node",
        "Require stack:",
        "- ",
        "}",
        "#",
        "Stack trace:",
        "[signal ",
    ];
    let said = message.lines().skip(1).take_while(|line| !line.starts_with("goroutine "));
    let adds_little = |line: &&str| line.is_empty() || TRAILERS.iter().any(|start| line.starts_with(start));
    said.filter(|line| !adds_little(line)).last().map(str::trim)
}

/// The first and last lines, which for a crash are how it ended and why.
fn one_line(message: &str) -> String {
    let first = message.lines().next().unwrap_or("");
    last_words(message)
        .map_or(first.into(), |last| format!("{} … {}", shorten(first, 60), shorten(last, 100)))
}

/// The beginning of an output, with its lines side by side.
fn in_a_cell(output: &str) -> String {
    shorten(&output.replace('\n', " "), 20).into()
}

fn case_cells(case: &CaseResult) -> Vec<Cell> {
    let said = [&case.message, &case.judge_message].into_iter().flatten().map(|message| one_line(message));
    let note = said
        .reduce(|first, second| format!("{first}; {second}"))
        .or(case.witness.map(|witness| witness.to_string()));
    vec![
        Cell::new(&case.name),
        Cell::optional(case.problem.as_ref()),
        Cell::optional(case.answer.as_deref().map(in_a_cell)),
        Cell::optional(case.given.as_deref().map(in_a_cell)),
        Cell::verdict(case.verdict),
        Cell::optional(case.cpu_ms.map(|ms| format!("{ms} ms"))),
        Cell::optional(case.memory_kib.map(|kib| format!("{:.1} MiB", kib as f64 / 1024.0))),
        Cell::optional(note),
    ]
}

pub fn cases_table<'a>(cases: impl IntoIterator<Item = &'a CaseResult>) -> TextTable {
    TextTable::new(CASE_COLUMNS, cases.into_iter().map(case_cells))
}

fn run_cell(run: RunId, is_regrade: bool) -> Cell {
    Cell::new(format_args!("{run}{}", if is_regrade { " (regrade)" } else { "" }))
}

/// The hand-in time, which is left empty if the work was graded within a minute of it.
fn handed_in_cell(created: Timestamp, handed_in: Option<Timestamp>) -> Cell {
    let differs = |time: &Timestamp| time.as_second().abs_diff(created.as_second()) >= 60;
    Cell::optional(handed_in.filter(differs).map(local_time))
}

pub fn records_table(records: &[CaseRecord]) -> TextTable {
    let row = |record: &CaseRecord| {
        let mut cells = vec![
            run_cell(record.run, record.is_regrade),
            Cell::new(local_time(record.created)),
            handed_in_cell(record.created, record.handed_in),
            Cell::optional(record.student.as_ref()),
            Cell::optional(versioned(&record.suite, record.suite_version)),
        ];
        cells.extend(case_cells(&record.result));
        cells
    };
    TextTable::new(
        ["RUN", "WHEN", "HANDED IN", "STUDENT", "SUITE"].into_iter().chain(CASE_COLUMNS),
        records.iter().map(row),
    )
}

pub fn runs_table(runs: &[Run]) -> TextTable {
    let row = |run: &Run| {
        vec![
            match run.submission_kind() {
                SubmissionKind::Regular => run_cell(run.id, run.is_regrade()),
                kind => Cell::new(format_args!("{} ({kind})", run.id)),
            },
            Cell::new(local_time(run.created)),
            handed_in_cell(run.created, run.work().and_then(|work| work.handed_in)),
            Cell::optional(run.student()),
            Cell::optional(
                run.work()
                    .map(|work| &work.assignment)
                    .filter(|name| Some(name.as_str()) != run.suite.as_ref().map(SuiteName::as_str)),
            ),
            Cell::optional(versioned(&run.suite, run.suite_version)),
            outcome(run),
            Cell::new(format_args!("{}/{}", run.passed, run.cases)),
            Cell::optional(run.score()),
            Cell::optional(run.source()),
        ]
    };
    let header = [
        "RUN",
        "WHEN",
        "HANDED IN",
        "STUDENT",
        "ASSIGNMENT",
        "SUITE",
        "VERDICT",
        "PASSED",
        "SCORE",
        "SOURCE",
    ];
    TextTable::new(header, runs.iter().map(row))
}

/// A run's verdict, or its state until it is complete.
pub(super) fn outcome(run: &Run) -> Cell {
    run.verdict.filter(|_| run.state == RunState::Complete).map_or(Cell::new(run.state), Cell::verdict)
}

pub fn versioned(suite: &Option<SuiteName>, version: Option<i64>) -> Option<String> {
    suite
        .as_ref()
        .map(|name| version.map_or(format!("{name} (not saved)"), |version| format!("{name} v{version}")))
}

/// The lines that follow a run's cases.
pub fn summary(out: &mut Output, run: &Run) {
    if out.json {
        return out.json_line(&json::run(run));
    }
    if run.hides_cases() || run.groups().iter().any(|group| group.score.is_some()) {
        let row = |group: &GroupResult| {
            let passed =
                Cell::optional((group.cases > 0).then(|| format!("{}/{}", group.passed, group.cases)));
            vec![Cell::new(&group.name), passed, Cell::optional(group.score), Cell::verdict(group.verdict)]
        };
        out.table(&TextTable::new(["SUBTASK", "PASSED", "SCORE", "VERDICT"], run.groups().iter().map(row)));
        out.line("");
    }
    let whose = run.student().map(|student| {
        format!(", {student} on {}", versioned(&run.suite, run.suite_version).unwrap_or_default())
    });
    let outcome = run
        .verdict
        .filter(|_| run.state == RunState::Complete)
        .map_or(run.state.to_string(), |verdict| verdict.to_string());
    let score = run.score().map(|score| format!(", score {score}"));
    out.line(format_args!(
        "Run {}{}: {outcome}, {} of {} passed{}",
        run.id,
        whose.unwrap_or_default(),
        run.passed,
        count(run.cases, run.what_its_cases_are()),
        score.unwrap_or_default()
    ));
    if let Some(hint) = run.hint() {
        out.line(format_args!("  Hint: {}", hint.text));
    }
    if let Some(found) = run.counterexample() {
        failure(out, "this input", found);
    }
    if let Some(test) = run.failed_test() {
        failure(out, &format!("the hidden test {}", quote(&test.name)), &test.failure);
        out.line("  Expected:");
        out.indented(4, &test.failure.answer);
        out.line("  Output:");
        out.indented(4, test.failure.given.as_deref().unwrap_or(""));
    }
    if run.is_searching() {
        out.line("  still looking for a small input that the program fails on");
    }
    if let Some(worker) = run.work().and_then(|work| work.worker.as_ref()) {
        out.line(format_args!("  graded by the worker {}", one_line(worker)));
    }
    if run.work().is_some_and(|work| work.isolation == Some(Isolation::None)) {
        out.line("  the program ran with no sandbox");
    }
    run.message.iter().for_each(|message| out.indented(2, message));
}

fn failure(out: &mut Output, what: &str, Counterexample { input, message, .. }: &Counterexample) {
    out.line(format_args!(
        "  The program fails on {what} ({}):",
        message.as_deref().map(one_line).unwrap_or_default()
    ));
    out.indented(4, input);
}

/// A page of one run's cases.
pub fn cases(out: &mut Output, run: &Run, page: &[CaseResult]) {
    if out.json {
        page.iter().for_each(|case| out.json_line(&json::case(run.id, case)));
    } else if !page.is_empty() {
        out.table(&cases_table(page));
        out.line("");
    }
}

/// A run with all its cases.
pub async fn whole_run(out: &mut Output, client: &Client, run: &Run) -> Result<()> {
    let mut pages = std::pin::pin!(client.run_cases(run.id, None));
    while !out.is_closed()
        && let Some(page) = pages.try_next().await?
    {
        cases(out, run, &page);
    }
    summary(out, run);
    Ok(())
}

/// The cases of a run that is too long to read to its end, with the failures first.
pub async fn failures_first(out: &mut Output, client: &Client, run: &Run) -> Result<()> {
    let mut failures = std::pin::pin!(client.failed_cases(run.id));
    let mut left = run.cases - run.passed;
    if left > 0 {
        out.line(format_args!("{} did not pass:", count(left, run.what_its_cases_are())));
    }
    out.flush();
    while left > 0
        && !out.is_closed()
        && let Some(page) = failures.try_next().await?
    {
        left -= page.len() as i64;
        cases(out, run, &page);
        out.flush();
    }
    if run.passed > 0 {
        out.line(format_args!("{} passed:", count(run.passed, run.what_its_cases_are())));
    }
    let mut pages = std::pin::pin!(client.run_cases(run.id, None));
    while run.passed > 0
        && !out.is_closed()
        && let Some(mut page) = pages.try_next().await?
    {
        page.retain(|case| case.verdict.passed());
        cases(out, run, &page);
    }
    Ok(())
}

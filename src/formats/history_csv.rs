//! Writes the history as CSV, a page at a time. Each column has the name and the value of a field in `--json`.

use jiff::Timestamp;

use super::tables::{optional_cell, write_more_csv};
use crate::model::{CaseRecord, Count, Run};

/// Something that is one row of an export.
pub trait CsvRow {
    const COLUMNS: &[&str];

    fn cells(&self) -> Vec<String>;
}

pub fn header<T: CsvRow>() -> Vec<u8> {
    write_more_csv([T::COLUMNS.iter().map(ToString::to_string).collect()].into_iter())
}

pub fn rows<T: CsvRow>(page: &[T]) -> Vec<u8> {
    write_more_csv(page.iter().map(T::cells))
}

fn time(time: Timestamp) -> String {
    format!("{time:.0}")
}

impl CsvRow for Run {
    const COLUMNS: &[&str] = &[
        "run",
        "state",
        "created",
        "handed_in",
        "regrade",
        "source",
        "submission",
        "student",
        "assignment",
        "suite",
        "suite_version",
        "verdict",
        "cases",
        "passed",
        "score",
        "max_score",
        "message",
    ];

    fn cells(&self) -> Vec<String> {
        let work = self.work();
        vec![
            self.id.to_string(),
            self.state.to_string(),
            time(self.created),
            optional_cell(work.and_then(|work| work.handed_in).map(time)),
            optional_cell(self.is_regrade().then_some(true)),
            optional_cell(self.source()),
            optional_cell(work.map(|work| work.submission.0)),
            optional_cell(self.student()),
            optional_cell(work.map(|work| &work.assignment)),
            optional_cell(self.suite.as_ref()),
            optional_cell(self.suite_version),
            optional_cell(self.verdict),
            self.cases.to_string(),
            self.passed.to_string(),
            optional_cell(self.score().map(|score| score.earned)),
            optional_cell(self.score().map(|score| score.max)),
            optional_cell(self.message.as_ref()),
        ]
    }
}

impl CsvRow for CaseRecord {
    const COLUMNS: &[&str] = &[
        "run",
        "created",
        "handed_in",
        "regrade",
        "student",
        "assignment",
        "suite",
        "suite_version",
        "name",
        "group",
        "problem",
        "answer",
        "given",
        "verdict",
        "message",
        "judge_message",
        "cpu_ms",
        "memory_kib",
    ];

    fn cells(&self) -> Vec<String> {
        let case = &self.result;
        vec![
            self.run.to_string(),
            time(self.created),
            optional_cell(self.handed_in.map(time)),
            optional_cell(self.is_regrade.then_some(true)),
            optional_cell(self.student.as_ref()),
            optional_cell(self.assignment.as_ref()),
            optional_cell(self.suite.as_ref()),
            optional_cell(self.suite_version),
            case.name.clone(),
            case.group.clone(),
            optional_cell(case.problem.as_ref()),
            optional_cell(case.answer.as_ref()),
            optional_cell(case.given.as_ref()),
            case.verdict.to_string(),
            optional_cell(case.message.as_ref()),
            optional_cell(case.judge_message.as_ref()),
            optional_cell(case.cpu_ms),
            optional_cell(case.memory_kib),
        ]
    }
}

impl CsvRow for Count {
    const COLUMNS: &[&str] = &["key", "total", "passed"];

    fn cells(&self) -> Vec<String> {
        vec![self.key.clone(), self.total.to_string(), self.passed.to_string()]
    }
}

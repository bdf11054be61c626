//! Writes the history as CSV, a page at a time. Each column has the name and the value of a field in `--json`.

use jiff::Timestamp;

use super::tables::write_more_csv;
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

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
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
            cell(work.and_then(|work| work.handed_in).map(time)),
            cell(self.is_regrade().then_some(true)),
            cell(self.source()),
            cell(work.map(|work| work.submission.0)),
            cell(self.student()),
            cell(work.map(|work| &work.assignment)),
            cell(self.suite.as_ref()),
            cell(self.suite_version),
            cell(self.verdict),
            self.cases.to_string(),
            self.passed.to_string(),
            cell(self.score().map(|score| score.earned)),
            cell(self.score().map(|score| score.max)),
            cell(self.message.as_ref()),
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
            cell(self.handed_in.map(time)),
            cell(self.is_regrade.then_some(true)),
            cell(self.student.as_ref()),
            cell(self.assignment.as_ref()),
            cell(self.suite.as_ref()),
            cell(self.suite_version),
            case.name.clone(),
            case.group.clone(),
            cell(case.problem.as_ref()),
            cell(case.answer.as_ref()),
            cell(case.given.as_ref()),
            case.verdict.to_string(),
            cell(case.message.as_ref()),
            cell(case.judge_message.as_ref()),
            cell(case.cpu_ms),
            cell(case.memory_kib),
        ]
    }
}

impl CsvRow for Count {
    const COLUMNS: &[&str] = &["key", "total", "passed"];

    fn cells(&self) -> Vec<String> {
        vec![self.key.clone(), self.total.to_string(), self.passed.to_string()]
    }
}

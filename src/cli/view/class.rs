//! The table that `grade` prints for a class.

use super::results::{last_words, outcome};
use super::{Cell, TextTable};
use crate::model::text::{how_late, shorten};
use crate::model::{CaseResult, GroupResult, Mark, Run, SuiteName, Verdict};
use crate::runner::diagnostics;

/// A suite with more groups than this gets no column for each.
const MOST_GROUP_COLUMNS: usize = 12;

const LONGEST_NOTE: usize = 80;

/// One student's work for one part.
pub struct ClassRow<'a> {
    pub student: &'a str,
    pub name: Option<&'a str>,
    /// Given only where there are several.
    pub part: Option<&'a SuiteName>,
    pub late_seconds: Option<i64>,
    /// The run, or the reason why the work could not be graded.
    pub run: Result<Run, &'a str>,
    pub first_failure: Option<CaseResult>,
    /// The student's mark for the whole assignment.
    pub mark: Option<Mark>,
}

impl<'a> ClassRow<'a> {
    pub fn new(student: &'a str, run: Result<Run, &'a str>) -> Self {
        Self { student, name: None, part: None, late_seconds: None, run, first_failure: None, mark: None }
    }
}

pub fn class_table(rows: &[ClassRow]) -> TextTable {
    let mut groups: Vec<&str> = Vec::new();
    for group in rows.iter().flat_map(|row| &row.run).flat_map(Run::groups) {
        if groups.len() <= MOST_GROUP_COLUMNS && !groups.contains(&group.name.as_str()) {
            groups.push(&group.name);
        }
    }
    if !(2..=MOST_GROUP_COLUMNS).contains(&groups.len()) {
        groups.clear();
    }
    let cells = |row: &ClassRow| {
        let run = row.run.as_ref().ok();
        let result_in =
            |name: &&str| run?.groups().iter().find(|result| result.name == *name).map(group_cell);
        let mut cells = vec![
            Cell::new(row.student),
            Cell::optional(row.name),
            Cell::optional(row.part),
            Cell::optional(run.map(|run| run.id)),
        ];
        cells.extend(groups.iter().map(|name| result_in(name).unwrap_or_default()));
        cells.extend([
            Cell::optional(run.and_then(Run::score)),
            Cell::optional(row.late_seconds.map(how_late)),
            Cell::optional(row.mark.as_ref().map(mark_text)),
            run.map_or(Cell::new("ungraded"), outcome),
            Cell::optional(cause(row).as_deref().map(|cause| shorten(cause, LONGEST_NOTE))),
        ]);
        cells
    };
    let titles = groups.iter().map(|name| if name.is_empty() { "other" } else { name });
    let header = ["STUDENT", "NAME", "PART", "RUN"]
        .into_iter()
        .chain(titles)
        .chain(["SCORE", "LATE", "MARK", "VERDICT", "NOTE"]);
    TextTable::new(header, rows.iter().map(cells))
}

/// If there are several parts or a rubric, the mark shows its maximum, which differs from that of the score beside it.
fn mark_text(mark: &Mark) -> String {
    match mark.score {
        Some(score) if !mark.parts.is_empty() || !mark.criteria.is_empty() => {
            format!("{score}/{}", mark.max_score)
        }
        _ => mark.score_or_status(),
    }
}

/// A group's points, or how many of its cases passed.
fn group_cell(group: &GroupResult) -> Cell {
    let text =
        group.score.map_or(format!("{}/{}", group.passed, group.cases), |score| score.earned.to_string());
    Cell::judged(text, group.verdict)
}

/// Whether its note comes from [`ClassRow::first_failure`].
pub fn is_explained_by_a_case(run: &Run) -> bool {
    run.hint().is_none() && !matches!(run.verdict, Some(Verdict::Accepted | Verdict::CompileError))
}

/// What went wrong, in one line. Work that passed needs none.
fn cause(row: &ClassRow) -> Option<String> {
    let run = match &row.run {
        Ok(run) => run,
        Err(cause) => return Some(cause.to_string()),
    };
    if let Some(hint) = run.hint() {
        return Some(format!("{}: {}", hint.id, hint.text));
    }
    let mut lines = run.message.iter().flat_map(|message| message.lines());
    match run.verdict? {
        Verdict::Accepted => run.counterexample().map(|_| "the hunt found an input that it fails".into()),
        Verdict::CompileError => run.message.as_deref().map(diagnostics::first_error),
        _ => row.first_failure.as_ref().map(failure).or(lines.next().map(String::from)),
    }
}

fn failure(case: &CaseResult) -> String {
    let what = match (&case.message, &case.given, &case.answer) {
        (Some(message), ..) => last_words(message).or(message.lines().next()).unwrap_or("").into(),
        (None, Some(given), Some(answer)) => format!("{}, not {answer}", shorten(given, 20)),
        _ => case.verdict.to_string().replace('_', " "),
    };
    format!("{}: {what}", shorten(&case.name, 24))
}

//! From the bytes of a file to a valid instance of a problem.

mod commas;
mod lexemes;
mod numbers;
#[cfg(test)]
mod tests;

use std::fmt::Write;

use self::numbers::Numbers;
use super::{ALL, Cancel, Flaw, Problem, Solution};
use crate::model::ProblemId;
use crate::model::encoding::{binary_kind, decode};
use crate::model::text::count;

/// A valid input.
#[derive(Clone)]
pub struct Instance {
    pub problem: &'static dyn Problem,
    pub values: Vec<i64>,
}

impl Instance {
    /// `None` if it was cancelled.
    pub fn solve(&self, cancel: &Cancel) -> Option<Solution> {
        let solution = self.problem.solve(&self.values, cancel);
        (!cancel.is_set()).then_some(solution)
    }

    /// The input exactly as the statement lays it out.
    pub fn clean_form(&self) -> String {
        let mut text = String::new();
        let mut row = 0;
        let mut column = 0;
        for value in &self.values {
            _ = write!(text, "{value}");
            column += 1;
            if column == self.problem.row_length(row) {
                row += 1;
                column = 0;
            }
            text.push(if column == 0 { '\n' } else { ' ' });
        }
        text
    }
}

/// What came of reading a valid input.
pub struct ParsedInput {
    pub instance: Instance,
    /// What was odd about the layout.
    pub note: Option<String>,
}

/// How an input's numbers are laid out.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub total: usize,
    pub rows: usize,
    pub first_value: i64,
    pub first_line: u32,
    pub first_row_length: usize,
}

/// Why an input is invalid.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The problem that the input was read as.
    pub problem: Option<ProblemId>,
    line_and_column: Option<(usize, usize)>,
    cause: String,
}

impl Fault {
    fn new(cause: String) -> Self {
        Self { problem: None, line_and_column: None, cause }
    }

    fn at(text: &[u8], offset: usize, cause: String) -> Self {
        let before = &text[..offset];
        let is_break = |byte: &u8| matches!(byte, b'\r' | b'\n');
        let breaks = before.iter().filter(|byte| is_break(byte)).count();
        let crlfs = before.windows(2).filter(|pair| pair == b"\r\n").count();
        let line_start = before.iter().rposition(is_break).map_or(0, |at| at + 1);
        let columns = String::from_utf8_lossy(&before[line_start..]).chars().count();
        Self { line_and_column: Some((1 + breaks - crlfs, 1 + columns)), ..Self::new(cause) }
    }

    /// `file:line:column: cause`, as compilers write it.
    pub fn describe(&self, file: &str) -> String {
        match self.line_and_column {
            Some((line, column)) => format!("{file}:{line}:{column}: {}", self.cause),
            None => format!("{file}: {}", self.cause),
        }
    }
}

fn read_numbers(bytes: &[u8], text: &[u8]) -> Result<Numbers, Fault> {
    let numbers = Numbers::read(text);
    // The start of a file that is not text can pass for a title.
    let is_suspect = !numbers.as_ref().is_ok_and(|numbers| numbers.skipped.is_none());
    match is_suspect.then(|| binary_kind(bytes)).flatten() {
        Some(kind) => Err(Fault::new(format!("expected integers as plain text, but this is {kind}"))),
        None => numbers,
    }
}

/// The problem whose input this looks most like. A tie goes to the earlier one.
fn likeliest_problem(shape: Shape) -> &'static dyn Problem {
    ALL.into_iter()
        .fold(ALL[0], |best, next| if next.likeness(shape) > best.likeness(shape) { next } else { best })
}

/// Describes the first row whose length is not the one that the statement gives.
fn first_uneven_row(numbers: &Numbers, problem: &dyn Problem) -> Option<String> {
    numbers.rows.iter().enumerate().find_map(|(index, row)| {
        let expected = problem.row_length(index);
        if row.length as usize == expected {
            return None;
        }
        let found = count(row.length, "number");
        Some(format!("line {} has {found}, not {expected}, but the total is right", row.line))
    })
}

/// Reads an input as `problem`, or else as the problem that it looks most like.
pub fn parse(bytes: &[u8], problem: Option<&'static dyn Problem>) -> Result<ParsedInput, Fault> {
    let text = decode(bytes);
    let text = text.as_bytes();
    let numbers =
        read_numbers(bytes, text).map_err(|fault| Fault { problem: problem.map(Problem::id), ..fault })?;
    let shape = numbers.shape();
    let problem = problem.unwrap_or_else(|| likeliest_problem(shape));
    let skipped = numbers.skipped.as_ref().map(|lines| match (lines.start(), lines.end()) {
        (first, last) if first == last => format!("skipped line {first} as a title"),
        (first, last) => format!("skipped lines {first} to {last} as titles"),
    });

    if let Err(Flaw { number, cause }) = problem.validate(&numbers.values, shape) {
        let fault = match (number, skipped) {
            (Some(index), _) => Fault::at(text, numbers.offset_of(text, index), cause),
            (None, Some(skipped)) => numbers.doubt.unwrap_or(Fault::new(format!("{cause} ({skipped})"))),
            (None, None) => numbers.doubt.unwrap_or(Fault::new(cause)),
        };
        return Err(Fault { problem: Some(problem.id()), ..fault });
    }

    let uneven = first_uneven_row(&numbers, problem);
    let note = skipped.into_iter().chain(uneven).reduce(|first, second| format!("{first}; {second}"));
    Ok(ParsedInput { instance: Instance { problem, values: numbers.values }, note })
}

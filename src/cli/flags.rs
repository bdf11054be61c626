//! Parsers for the values of flags that several commands share.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::IntoEnumIterator;

use crate::model::text::quote;
use crate::model::{AssignmentName, Error, Points, Result, RunId, StudentId, SuiteName, Verdict};
use crate::problems::{self, Problem};

/// Use with `ignore_case`.
pub fn problem() -> impl TypedValueParser<Value = &'static dyn Problem> {
    PossibleValuesParser::new(problems::ALL.map(|problem| problem.id().0))
        .try_map(|name| problems::find(&name))
}

/// Use with `ignore_case`.
pub fn verdict() -> impl TypedValueParser<Value = Verdict> {
    PossibleValuesParser::new(Verdict::iter().map(<&str>::from)).try_map(|name| name.parse::<Verdict>())
}

pub fn student(text: &str) -> Result<StudentId> {
    StudentId::new(text)
}

pub fn suite(text: &str) -> Result<SuiteName> {
    SuiteName::new(text)
}

pub fn assignment(text: &str) -> Result<AssignmentName> {
    AssignmentName::new(text)
}

pub fn run(text: &str) -> Result<RunId> {
    text.parse()
        .map(RunId)
        .map_err(|_| Error::invalid("run", "expected the number of a run; `snapjudge history` lists them"))
}

pub fn points(text: &str) -> Result<Points> {
    let number = text
        .trim()
        .parse()
        .map_err(|_| Error::invalid("points", format!("expected a number, found {}", quote(text))))?;
    Points::new("points", number)
}

//! What a form or a query holds, and what was wrong with it.

use std::fmt::Display;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::uploaded_files::Uploads;
use crate::formats::tables::points_in_cell;
use crate::model::when::span_seconds;
use crate::model::{Digester, Error, Note, Points, Result, text, zone};

/// Fields by name, in the order that they came.
#[derive(Clone, Default)]
pub struct Form {
    pub values: Vec<(String, String)>,
    pub uploads: Arc<Uploads>,
    /// Why it was refused, with the field that is at fault.
    pub fault: Option<(&'static str, Note)>,
}

/// Attaches the error to the form field that caused it.
pub fn blame(field: &'static str) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::Invalid { cause, .. }
        | Error::NotFound(cause)
        | Error::Conflict(cause)
        | Error::Limit(cause) => Error::Invalid { field, cause },
        other => other,
    }
}

/// Formats a time for a `datetime-local` field.
pub fn clock_text(time: Option<Timestamp>, zone: &TimeZone) -> String {
    time.map(|time| time.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%dT%H:%M").to_string())
        .unwrap_or_default()
}

/// Formats a length of time for a field that takes minutes.
pub fn minutes_text(seconds: Option<i64>) -> String {
    let text =
        |seconds: i64| if seconds % 60 == 0 { (seconds / 60).to_string() } else { text::duration(seconds) };
    seconds.map(text).unwrap_or_default()
}

/// A deduction may be typed with its minus sign.
pub fn deduction(typed: &str) -> Result<Points> {
    let no_number = || {
        Error::invalid(
            "deduction",
            format!("expected the points to take off, such as 2, found {}", text::quote(typed)),
        )
    };
    points_in_cell(typed.trim_start_matches(['-', '\u{2212}'])).ok_or_else(no_number)
}

impl Form {
    pub fn of_query(query: &str) -> Self {
        Self {
            values: url::form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            ..Self::default()
        }
    }

    /// Fails if part of the form, such as a file, was refused while it was being received.
    pub fn whole(&self) -> Result<&Self> {
        self.fault.clone().map_or(Ok(self), |(field, cause)| Err(Error::Invalid { field, cause }))
    }

    /// A copy of the form with `error` attached, to be shown again. An error that the user cannot fix by editing the
    /// form is returned instead.
    pub fn refusing(&self, error: Error) -> Result<Self> {
        let field = if let Error::Invalid { field, .. } = error { field } else { "" };
        match blame(field)(error) {
            Error::Invalid { field, cause } => Ok(Self {
                fault: Some((field, cause.reworded(|text| self.uploads.unprefixed(text)))),
                ..self.clone()
            }),
            other => Err(other),
        }
    }

    /// On a page with several forms, this one if it was sent by `action`, or else an empty one.
    pub fn of(&self, action: &str) -> Self {
        if self.action() == action { self.clone() } else { Self::default().with("do", action) }
    }

    pub fn action(&self) -> &str {
        self.text("do")
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.values.retain(|(old, _)| old != name);
        self.values.push((name.into(), value.to_string()));
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.set(name, value);
        self
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.values.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// The field's last value, so that a button's value overrides a hidden field's. It is empty if there is none.
    pub fn text(&self, name: &str) -> &str {
        self.all(name).last().unwrap_or("")
    }

    pub fn is_on(&self, name: &str) -> bool {
        !self.text(name).is_empty()
    }

    /// Free text, without the space around it.
    pub fn words(&self, name: &str) -> Option<String> {
        Some(self.text(name).trim().to_owned()).filter(|words| !words.is_empty())
    }

    /// Text of several lines. The first keeps its indentation, as the others do.
    pub fn paragraphs(&self, name: &str) -> Option<String> {
        Some(self.text(name).trim_end().to_owned()).filter(|text| !text.is_empty())
    }

    pub fn unknown_action() -> Error {
        Error::invalid("do", "the form is not one that this site made")
    }

    /// `None` if it is blank.
    pub fn optional<'a, T, E: Display>(
        &'a self,
        field: &'static str,
        parse: impl Fn(&'a str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let typed = Some(self.text(field).trim()).filter(|typed| !typed.is_empty());
        typed.map(parse).transpose().map_err(|cause| Error::invalid(field, cause.to_string()))
    }

    pub fn required<'a, T, E: Display>(
        &'a self,
        field: &'static str,
        parse: impl Fn(&'a str) -> Result<T, E>,
    ) -> Result<T> {
        self.optional(field, parse)?.ok_or_else(|| Error::invalid(field, "this must be filled in"))
    }

    pub fn whole_number(&self, field: &'static str) -> Result<Option<i64>> {
        self.optional(field, |typed| {
            typed.parse().map_err(|_| format!("expected a whole number, found {}", text::quote(typed)))
        })
    }

    /// Reads a number of minutes, or a length with its unit such as `90s`, and gives it in seconds.
    pub fn minutes(&self, field: &'static str) -> Result<Option<i64>> {
        self.optional(field, |typed| {
            let seconds = span_seconds(typed).or_else(|_| span_seconds(&format!("{typed}m")));
            seconds.map_err(|_| format!("expected a number of minutes, found {}", text::quote(typed)))
        })
    }

    /// The zone in which the form's times were shown and typed. A form cannot name the server's own if that has no name.
    pub fn zone(&self, otherwise: &TimeZone) -> TimeZone {
        match self.all("zone").last() {
            Some("") => zone::local(),
            Some(name) => zone::named(name),
            None => otherwise.clone(),
        }
    }

    /// An id that stays the same if the form is sent twice, and changes if anything in the form does.
    pub fn request_id(&self) -> String {
        let mut digester = Digester::default();
        for (name, value) in self.values.iter().filter(|(name, _)| name != "held") {
            digester.add(name).add(value);
        }
        digester.add(self.uploads.name("files").unwrap_or_default());
        if self.is_on("request") { hex::encode(digester.finish().0) } else { String::new() }
    }
}

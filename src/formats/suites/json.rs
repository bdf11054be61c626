//! Cases as JSON Lines, or as a JSON array.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};

use super::item::Item;
use crate::formats::files::{Entry, file_error};
use crate::model::encoding::{binary_kind, decode, decode_stream};
use crate::model::text::{self, list, quote};
use crate::model::{Error, Limit, Limits, MIB, NewCase, Result};

const FIELDS: [&str; 6] = ["name", "problem", "group", "input", "answer", "type"];

/// One case as JSON holds it.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with the field `input`")]
pub struct JsonCase {
    #[serde(default, deserialize_with = "text_or_number", skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(default, deserialize_with = "text_or_number", skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    pub input: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
}

fn text_or_number<'de, D: Deserializer<'de>>(field: D) -> Result<Option<String>, D::Error> {
    match serde_json::Value::deserialize(field)? {
        serde_json::Value::Null => Ok(None),
        serde_json::Value::String(text) => Ok(Some(text)),
        serde_json::Value::Number(number) => Ok(Some(number.to_string())),
        _ => Err(serde::de::Error::custom("expected text or a number")),
    }
}

pub fn is_named_so(entry: &Entry) -> bool {
    matches!(entry.extension().as_str(), "jsonl" | "ndjson" | "json")
}

/// A stream whose first character has been looked at.
pub struct Sniffed {
    pub is_json: bool,
    /// Starts again from the first byte.
    pub reader: Box<dyn Read + Send>,
}

/// Reads only as far as the first character that is not blank.
pub fn sniff(mut reader: Box<dyn Read + Send>) -> io::Result<Sniffed> {
    // A read may end in the middle of a character.
    let is_content = |c: &char| !c.is_whitespace() && *c != char::REPLACEMENT_CHARACTER;
    let mut head = Vec::new();
    let mut chunk = [0; 4096];
    let first = loop {
        let read = reader.read(&mut chunk)?;
        head.extend_from_slice(&chunk[..read]);
        let first = decode(&head).chars().find(is_content);
        if first.is_some() || read == 0 || head.len() > MIB {
            break first;
        }
    };
    let is_json = matches!(first, Some('{' | '[')) && binary_kind(&head).is_none();
    Ok(Sniffed { is_json, reader: Box::new(Cursor::new(head).chain(reader)) })
}

pub fn read(
    label: String,
    reader: Box<dyn Read + Send>,
    may_block: bool,
    limits: Limits,
) -> impl Iterator<Item = Result<Item>> + Send {
    let reader = BufReader::with_capacity(MIB / 4, decode_stream(reader));
    CaseReader {
        label,
        reader,
        may_block,
        limits,
        paused: true,
        line: Vec::new(),
        number: 0,
        cases: 0,
        held: None,
        ended: false,
        array: None,
    }
}

/// Reads one case at a time, so that a bad one spoils no other.
struct CaseReader<R> {
    label: String,
    reader: BufReader<R>,
    limits: Limits,
    /// It is a pipe, whose next line may be long in coming.
    may_block: bool,
    paused: bool,
    line: Vec<u8>,
    number: u64,
    cases: u64,
    /// A case that comes after a note about it.
    held: Option<NewCase>,
    ended: bool,
    /// Once the file is seen to be an array: how many of its line breaks have been read.
    array: Option<u64>,
}

impl<R: Read> Iterator for CaseReader<R> {
    type Item = Result<Item>;

    fn next(&mut self) -> Option<Result<Item>> {
        if let Some(case) = self.held.take() {
            return Some(Ok(Item::Case(case)));
        }
        while !self.ended {
            if self.may_block && !self.paused && !self.reader.buffer().contains(&b'\n') {
                self.paused = true;
                return Some(Ok(Item::Pause));
            }
            let read = if self.array.is_some() { self.read_element() } else { self.read_line() };
            let fits = match read {
                Ok(fits) => fits,
                Err(error) => {
                    self.ended = true;
                    self.cases = 1;
                    return Some(Err(file_error(Path::new(&self.label), error)));
                }
            };
            if fits && matches!(self.line.trim_ascii(), b"" | b"\x1a") {
                continue;
            }
            self.cases += 1;
            self.paused = false;
            let case = self.case(fits);
            return Some(Ok(match (self.cases == 1).then(|| self.unknown_fields()).flatten() {
                Some(note) => {
                    self.held = Some(case);
                    Item::Note(note.into())
                }
                None => Item::Case(case),
            }));
        }
        let empty = std::mem::replace(&mut self.cases, 1) == 0;
        empty.then(|| Err(Error::invalid("path", format!("{} holds no cases", self.label))))
    }
}

impl<R: Read> CaseReader<R> {
    /// Reads up to an LF, a CRLF or a CR. False if the line was too long to keep whole.
    fn read_line(&mut self) -> io::Result<bool> {
        let after_cr = self.line.last() == Some(&b'\r');
        self.line.clear();
        if after_cr && self.reader.fill_buf()?.first() == Some(&b'\n') {
            self.reader.consume(1);
        }
        self.number += 1;
        if self.cases == 0 && self.reader.fill_buf()?.trim_ascii_start().starts_with(b"[") {
            let opening = self.reader.buffer().iter().position(|&byte| byte == b'[').unwrap_or(0);
            self.array = Some(
                self.number - 1 + memchr::memchr_iter(b'\n', &self.reader.buffer()[..opening]).count() as u64,
            );
            self.reader.consume(opening + 1);
            return self.read_element();
        }
        let mut fits = true;
        loop {
            let buffer = self.reader.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let taken = end.map_or(buffer.len(), |end| end + 1);
            fits &= self.line.len() + end.unwrap_or(taken) <= self.limits.get(Limit::LineBytes);
            if fits {
                self.line.extend_from_slice(&buffer[..taken]);
            }
            self.ended = buffer.is_empty();
            self.reader.consume(taken);
            if end.is_some() || self.ended {
                return Ok(fits);
            }
        }
    }

    /// Reads up to the array's next comma, or its end, without holding the whole array.
    fn read_element(&mut self) -> io::Result<bool> {
        self.line.clear();
        let mut depth = 0usize;
        let mut in_string = false;
        let mut escaped = false;
        let mut fits = true;
        let breaks = self.array.get_or_insert(0);
        loop {
            let Some(&byte) = self.reader.fill_buf()?.first() else {
                return Err(io::Error::other(
                    "the array has no closing bracket, so the file may have been cut short",
                ));
            };
            self.reader.consume(1);
            *breaks += u64::from(byte == b'\n');
            match byte {
                _ if std::mem::take(&mut escaped) => {}
                b'\\' if in_string => escaped = true,
                b'"' => in_string = !in_string,
                _ if in_string => {}
                b',' if depth == 0 => return Ok(fits),
                b']' if depth == 0 => {
                    let rest = io::read_to_string(self.reader.by_ref().take(MIB as u64))?;
                    self.ended = rest.trim_matches(|c: char| c.is_whitespace() || c == '\x1a').is_empty();
                    return if self.ended {
                        Ok(fits)
                    } else {
                        Err(io::Error::other("something follows the array's closing bracket"))
                    };
                }
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth = depth.saturating_sub(1),
                _ if self.line.is_empty() && byte.is_ascii_whitespace() => continue,
                _ => {}
            }
            if self.line.is_empty() {
                self.number = *breaks + 1;
            }
            fits &= self.line.len() < self.limits.get(Limit::LineBytes);
            self.line.extend(fits.then_some(byte));
        }
    }

    fn case(&self, fits: bool) -> NewCase {
        // Files that were joined end to end have a BOM at each seam.
        let line = self.line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&self.line).trim_ascii_end();
        let line = line.strip_suffix(b"\x1a").unwrap_or(line);
        let line = line.strip_suffix(b",").filter(|line| line.ends_with(b"}")).unwrap_or(line);
        let located =
            NewCase { source: self.label.clone(), source_line: Some(self.number), ..NewCase::default() };
        let unreadable = |why: String| {
            let most = self.limits.get(Limit::CaseBytes);
            let kept = if line.len() > most { &line[..most.min(MIB)] } else { line };
            NewCase { input: kept.to_vec().into(), unreadable: Some(why), ..located.clone() }
        };
        if !fits {
            return unreadable(self.limits.refusal(Limit::LineBytes, "the line").to_string());
        }
        if !line.trim_ascii_start().starts_with(b"{") {
            let found = quote(&decode(&line[..line.len().min(100)]));
            return unreadable(format!("expected a JSON object with the field `input`, found {found}"));
        }
        match serde_json::from_slice::<JsonCase>(line) {
            Ok(case) if case.input.len() > self.limits.get(Limit::CaseBytes) => {
                unreadable(self.limits.refusal(Limit::CaseBytes, "the input").to_string())
            }
            Ok(case) => NewCase {
                name: case.name.unwrap_or_default(),
                group: case.group.unwrap_or_default(),
                problem: case.problem.unwrap_or_default(),
                input: case.input.into(),
                expected: case.answer,
                ..located
            },
            Err(error) => {
                let described = error.to_string();
                let cause = described.rsplit_once(" at line ").map_or(described.as_str(), |(cause, _)| cause);
                unreadable(format!("not a case in JSON, at column {}: {cause}", error.column()))
            }
        }
    }

    /// A misspelled `answer` would otherwise leave every expected answer unchecked, in silence.
    fn unknown_fields(&self) -> Option<String> {
        let fields: BTreeMap<String, IgnoredAny> = serde_json::from_slice(&self.line).ok()?;
        let unknown: Vec<String> =
            fields.keys().filter(|key| !FIELDS.contains(&key.as_str())).map(|key| quote(key)).collect();
        (!unknown.is_empty()).then(|| {
            format!(
                "{}: ignoring {}; the fields are {}",
                self.label,
                text::some_of(&unknown),
                list(&FIELDS[..5], "and")
            )
        })
    }
}

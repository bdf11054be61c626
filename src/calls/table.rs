//! Reads `calls.txt`, which has one call on each line, and perhaps examples in the form of Python's doctest.

use super::expectation::Expectation;
use super::syntax::{Assertion, MAY_RAISE, TestCall, claim_in};
use super::value::Value;
use crate::model::text::quote;

/// The most that one call may have, with the statements that set it up.
const CALL_BYTES: usize = 256 << 10;

/// What the teacher has written about a call's result.
#[derive(Clone, Debug, PartialEq)]
pub enum Stated {
    /// The solution gives the result.
    Nothing,
    Exactly(Expectation),
    /// The result is the value of this expression, which the solution works out.
    SameAs(String),
    /// A doctest's lines, which may be printed text, a value, or both.
    Output(String),
}

/// One test of a table.
#[derive(Debug)]
pub struct WrittenCall {
    /// From 1.
    pub line: usize,
    pub source: String,
    pub stated: Stated,
    /// The earlier statements that it seems to depend on, each with a line end.
    pub setup: String,
    /// Every earlier statement, for a call that turns out to depend on the program's own variables.
    pub history: String,
}

/// One line of a table, or one example.
struct Entry {
    line: usize,
    source: String,
    stated: Stated,
    is_an_example: bool,
    paragraph: usize,
    call: TestCall,
}

impl Entry {
    fn names(&self) -> impl Iterator<Item = &String> {
        self.call.statements.iter().flat_map(|statement| statement.uses.iter().chain(&statement.sets))
    }

    fn sets(&self) -> impl Iterator<Item = &String> {
        self.call.statements.iter().flat_map(|statement| &statement.sets)
    }

    fn as_setup(&self) -> String {
        match &self.stated {
            Stated::Exactly(Expectation::Raises { kind, .. }) => {
                format!("{}  {MAY_RAISE} {kind}\n", self.source)
            }
            _ => format!("{}\n", self.source),
        }
    }
}

/// An error has the number of its line, and the cause.
pub fn read_table(text: &str) -> Result<Vec<WrittenCall>, (usize, String)> {
    let entries = read_entries(text)?;
    let mut variables: Vec<&String> = Vec::new();
    let mut imported: Vec<&String> = Vec::new();
    let mut history = String::new();
    let mut calls = Vec::new();
    for (place, entry) in entries.iter().enumerate() {
        let uses_a_variable = entry.names().any(|name| variables.contains(&name));
        let only_sets_up = entry.stated == Stated::Nothing
            && (!entry.call.last().has_a_value || (entry.is_an_example && uses_a_variable));
        if !only_sets_up {
            let setup = setup_of(entry, &entries[..place], &variables, &imported);
            if setup.len() + entry.source.len() > CALL_BYTES {
                return Err((entry.line, too_long()));
            }
            let has_a_history = entry.is_an_example && history.len() < CALL_BYTES / 16;
            let history = if has_a_history { history.clone() } else { setup.clone() };
            let Entry { line, source, stated, .. } = entry;
            calls.push(WrittenCall {
                line: *line,
                source: source.clone(),
                stated: stated.clone(),
                setup,
                history,
            });
        }
        history += &entry.as_setup();
        if entry.call.last().is_an_import { &mut imported } else { &mut variables }.extend(entry.sets());
    }
    Ok(calls)
}

/// The variables of an example's paragraph that were made in the same way as one that it uses. Such objects may share
/// state by mistake, which is often what the paragraph tests.
fn objects_of_the_same_class<'a>(entry: &Entry, earlier: &'a [Entry]) -> Vec<&'a String> {
    let paragraph =
        earlier.iter().rev().take_while(|other| entry.is_an_example && other.paragraph == entry.paragraph);
    let statements = Vec::from_iter(paragraph.flat_map(|other| &other.call.statements));
    let sets_its_variable = |sets: &[String]| entry.names().any(|name| sets.contains(name));
    let classes = Vec::from_iter(
        statements.iter().filter(|one| sets_its_variable(&one.sets)).flat_map(|one| &one.uses),
    );
    let made_alike = statements.into_iter().filter(|one| one.uses.iter().any(|name| classes.contains(&name)));
    made_alike.flat_map(|one| &one.sets).collect()
}

fn setup_of(entry: &Entry, earlier: &[Entry], variables: &[&String], imported: &[&String]) -> String {
    let is_known = |name: &&String| variables.contains(name) || imported.contains(name);
    let mut wanted = Vec::from_iter(entry.names().filter(is_known));
    let mut needed = Vec::new();
    let related = objects_of_the_same_class(entry, earlier);
    let mut set_later: Vec<&String> = Vec::new();
    for other in earlier
        .iter()
        .rev()
        .take_while(|_| entry.is_an_example || !variables.is_empty() || !imported.is_empty())
    {
        let is_for_its_effect = other.is_an_example
            && other.stated == Stated::Nothing
            && other.paragraph == entry.paragraph
            && !other.names().any(|name| is_known(&name));
        let touches_a_variable =
            other.names().any(|name| wanted.contains(&name) && variables.contains(&name));
        let may_share_state = other.paragraph == entry.paragraph
            && other.names().any(|name| related.contains(&name) && !set_later.contains(&name));
        set_later.extend(other.sets());
        if is_for_its_effect
            || may_share_state
            || touches_a_variable
            || other.sets().any(|name| wanted.contains(&name))
        {
            // What happened to a variable before it was set afresh no longer matters.
            wanted.retain(|name| !other.sets().any(|set| set == *name));
            wanted
                .extend(other.call.statements.iter().flat_map(|statement| &statement.uses).filter(is_known));
            needed.push(other.as_setup());
        }
    }
    needed.into_iter().rev().collect()
}

fn read_entries(text: &str) -> Result<Vec<Entry>, (usize, String)> {
    let mut lines = text.lines().zip(1..).peekable();
    let mut entries = Vec::new();
    let mut paragraph = 0;
    while let Some((line, number)) = lines.next() {
        let trimmed = line.trim();
        let example = trimmed.strip_prefix(">>>").map(str::trim);
        paragraph += usize::from(trimmed.is_empty());
        if example.unwrap_or(trimmed).is_empty() || example.unwrap_or(trimmed).starts_with('#') {
            continue;
        }
        let read = match example {
            Some(first) => {
                let indent = &line[..line.len() - line.trim_start().len()];
                let mut source = first.to_owned();
                while let Some((more, _)) = lines.next_if(|(line, _)| line.trim_start().starts_with("...")) {
                    source += &format!("\n{}", more.trim_start().get(4..).unwrap_or(""));
                }
                let mut output = String::new();
                while let Some((more, _)) = lines.next_if(|(line, _)| !ends_an_example(line)) {
                    output += &format!(
                        "{}\n",
                        more.strip_prefix(indent).unwrap_or(more).replace("<BLANKLINE>", "")
                    );
                }
                read_example(source.trim_end(), output)
            }
            None => read_line(trimmed),
        };
        let (source, stated) = read.map_err(|cause| (number, cause))?;
        let call = TestCall::parse(&source).ok_or_else(|| (number, not_a_call(&source)))?;
        entries.push(Entry {
            line: number,
            source,
            stated,
            is_an_example: example.is_some(),
            paragraph,
            call,
        });
    }
    Ok(entries)
}

/// A line of the table may follow an example with no blank line between them.
fn ends_an_example(line: &str) -> bool {
    let line = line.trim();
    let is_a_claim = || match claim_in(line) {
        Some((Assertion::Comparison(left, "==", _), _)) => {
            left.ends_with(')') && Value::parse(left).is_none()
        }
        Some((_, is_asserted)) => is_asserted,
        None => false,
    };
    line.is_empty()
        || line.starts_with(">>>")
        || ((line.contains("==") || line.starts_with("assert ")) && is_a_claim())
}

fn too_long() -> String {
    format!("the call is over the limit of {} KiB", CALL_BYTES >> 10)
}

fn not_a_call(line: &str) -> String {
    if line.len() > CALL_BYTES {
        return too_long();
    }
    let has_curly_quotes = line.contains(['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}']);
    let cause = if has_curly_quotes {
        "; the line has curly quotes, so replace them with straight quotes"
    } else {
        ""
    };
    format!("expected a call such as area(2, 3) == 6, found {}{cause}", quote(line))
}

fn not_comparable(line: &str) -> String {
    format!(
        "{} would be judged inside the student's program; write it as CALL == VALUE, and give the problem a \
         tolerance if its numbers are not exact",
        quote(line)
    )
}

fn read_example(source: &str, output: String) -> Result<(String, Stated), String> {
    if output.starts_with("Traceback (") {
        let error = output.lines().skip(1).find(|line| line.starts_with(char::is_alphabetic));
        let error =
            error.ok_or("the traceback does not end with an exception, such as ValueError: too small")?;
        return Ok((source.into(), Stated::Exactly(Expectation::raising(error))));
    }
    let is_a_literal = |side| Value::parse(side).is_some();
    match claim_in(source) {
        Some((_, true)) => read_line(source),
        Some((Assertion::Comparison(left, operator, right), _))
            if operator != "in" && operator != "not in" && (is_a_literal(left) || is_a_literal(right)) =>
        {
            if output.trim() == "True" {
                read_line(source)
            } else {
                Err(not_comparable(source))
            }
        }
        _ if output.is_empty() => Ok((source.into(), Stated::Nothing)),
        _ => Ok((source.into(), Stated::Output(output))),
    }
}

fn read_line(line: &str) -> Result<(String, Stated), String> {
    let returns = |call: &str, value| Ok((call.to_owned(), Stated::Exactly(Expectation::Returns(value))));
    let is_a_call = |text: &str| Value::parse(text).is_none() && text.contains(['(', '=', ' ', '.', '[']);
    match claim_in(line).ok_or_else(|| not_a_call(line))? {
        (Assertion::Comparison(left, "==" | "is", right), _) => {
            match (Value::parse(left), Value::parse(right)) {
                (Some(_), Some(_)) => Err(not_a_call(line)),
                (None, Some(value)) => returns(left, value),
                (Some(value), None) => returns(right, value),
                (None, None) => Ok((left.into(), Stated::SameAs(right.into()))),
            }
        }
        (Assertion::Comparison(..) | Assertion::Several, _) => Err(not_comparable(line)),
        (Assertion::Not(call), _) => returns(call, Value::Bool(false)),
        (Assertion::Plain(call), true) => returns(call, Value::Bool(true)),
        (Assertion::Plain(call), false) if is_a_call(call) => Ok((call.into(), Stated::Nothing)),
        (Assertion::Plain(_), false) => Err(not_a_call(line)),
    }
}

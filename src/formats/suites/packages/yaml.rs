//! The YAML files of a package, which are not trusted.

use serde_yaml_ng::Value;

use super::shared::fault;
use crate::formats::files::Entry;
use crate::model::Result;
use crate::model::encoding::decode;

// The parser's time grows with the size times the depth, and no honest file comes near these.
const MOST_KIB: usize = 256;
const MOST_DEPTH: usize = 64;

pub fn read(file: &Entry) -> Result<Value> {
    let bytes = file.bytes()?;
    if bytes.len() > MOST_KIB << 10 {
        return Err(fault(file, format!("it is over the limit of {MOST_KIB} KiB")));
    }
    let text = decode(&bytes);
    if let Some(line) = first_line_too_deep(&text) {
        return Err(fault(
            file,
            format!("line {line}: its nesting is over the limit of {MOST_DEPTH} brackets"),
        ));
    }
    serde_yaml_ng::from_str(&text).map_err(|error| fault(file, error))
}

/// Counts the brackets that are open, leaving out those in quotes and comments.
fn first_line_too_deep(text: &str) -> Option<usize> {
    let mut depth = 0usize;
    for (line, number) in text.lines().zip(1..) {
        let (mut open_quote, mut before) = (None, ' ');
        for c in line.chars() {
            match (c, open_quote) {
                (_, Some(quote)) if c == quote && before != '\\' => open_quote = None,
                (_, Some(_)) => {}
                ('"' | '\'', None) if " :,[{".contains(before) => open_quote = Some(c),
                ('#', None) if before.is_whitespace() => break,
                ('[' | '{', None) => depth += 1,
                (']' | '}', None) => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth > MOST_DEPTH {
                return Some(number);
            }
            before = c;
        }
    }
    None
}

pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

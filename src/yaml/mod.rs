//! Parses YAML in time and memory that are in proportion to its size.

mod expansion;
mod scanner;

use serde::de::DeserializeSeed;
use serde_yaml_ng::Value;

use self::expansion::Expansion;
use self::scanner::{YamlScanner, YamlToken};

// The parser's time grows with the size times the depth, and no honest file comes near these.
const MOST_KIB: usize = 256;
const MOST_DEPTH: usize = 64;
const MOST_EXPANDED_BYTES: usize = 32 << 20;

/// Why a text cannot be read as YAML.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct YamlError {
    pub line: usize,
    /// It names the line too, if the fault has one.
    cause: String,
}

impl From<serde_yaml_ng::Error> for YamlError {
    fn from(error: serde_yaml_ng::Error) -> Self {
        Self { line: error.location().map_or(1, |location| location.line()), cause: error.to_string() }
    }
}

pub fn parse(text: &str) -> Result<Value, YamlError> {
    if text.len() > MOST_KIB << 10 {
        return Err(YamlError { line: 1, cause: format!("it is over the limit of {MOST_KIB} KiB") });
    }
    check_tokens(text)?;
    let mut room = MOST_EXPANDED_BYTES;
    Expansion(&mut room).deserialize(serde_yaml_ng::Deserializer::from_str(text))?;
    Ok(serde_yaml_ng::from_str(text)?)
}

/// Refuses what the parser would be slow over, as soon as it comes.
fn check_tokens(text: &str) -> Result<(), YamlError> {
    let mut depth = 0usize;
    for (token, line) in YamlScanner::new(text) {
        let refuse = |cause: String| Err(YamlError { line, cause: format!("line {line}: {cause}") });
        match token {
            YamlToken::OpeningBracket if depth == MOST_DEPTH => {
                return refuse(format!("its nesting is over the limit of {MOST_DEPTH} brackets"));
            }
            YamlToken::OpeningBracket => depth += 1,
            YamlToken::ClosingBracket => depth = depth.saturating_sub(1),
            // Its prefix would be copied for each tag that uses it.
            YamlToken::TagDirective => return refuse("the directive %TAG is not supported".into()),
            YamlToken::Other => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_brackets_count_towards_the_depth() {
        let deep = "[".repeat(100) + &"]".repeat(100);
        for text in [
            format!("a: x\nb: [don 't, {deep}]"),
            format!("a: x\nb: {}", "[\"]\", ".repeat(100)),
            format!("a: x\nb: ['\\', {deep}]"),
        ] {
            let error = parse(&text).unwrap_err();
            assert_eq!((error.line, error.to_string().contains("64 brackets")), (2, true), "{text}");
        }
        for text in [format!("a: '{deep}'"), format!("a: |\n  {deep}"), format!("a: it's {deep} # {deep}")] {
            assert!(parse(&text).is_ok(), "{text}");
        }
        assert!(parse("%TAG ! tag:x,\n---\na: !b c").unwrap_err().to_string().contains("%TAG"));
    }
}

//! The Markdown that statements are kept in.

mod hidden;

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

pub use self::hidden::without_hidden_text;

pub const EXTENSIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_MATH).union(Options::ENABLE_STRIKETHROUGH);

/// Escapes the dollar signs that the parser would take for a formula's, but that belong to prices.
pub fn with_prices_escaped(markdown: &str) -> String {
    let mut escaped = String::new();
    let mut copied = 0;
    for (event, place) in Parser::new_ext(markdown, EXTENSIONS).into_offset_iter() {
        if matches!(event, Event::InlineMath(_)) && lies_between_prices(markdown, &place) {
            for dollar in [place.start, place.end - 1] {
                escaped += &markdown[copied..dollar];
                escaped.push('\\');
                copied = dollar;
            }
        }
    }
    escaped + &markdown[copied..]
}

/// As in Pandoc, a dollar sign with a digit after it ends no formula, so `$2-$3` is text. So is a price with a few words
/// after it, as in `$5 or its worth in US$`. A TeX command outweighs both.
fn lies_between_prices(markdown: &str, formula: &Range<usize>) -> bool {
    let is_a_digit_at = |place: usize| markdown.as_bytes().get(place).is_some_and(u8::is_ascii_digit);
    let tex = &markdown[formula.clone()];
    let words = tex
        .split([' ', '\n', ',', '.'])
        .filter(|word| word.len() > 2 && word.chars().all(char::is_alphabetic));
    !tex.contains('\\')
        && (is_a_digit_at(formula.end) || (is_a_digit_at(formula.start + 1) && words.count() > 1))
}

/// The heading that a statement begins with, and the rest of it.
pub fn split_title(statement: &str) -> Option<(&str, &str)> {
    let rest = statement.trim_start().strip_prefix("# ")?;
    let (title, body) = rest.split_once('\n').unwrap_or((rest, ""));
    Some((title.trim(), body.trim_start_matches('\n')))
}

//! Tells a program's code from its comments and literals. It takes any text, and only ever needs to be right
//! about one that compiles.

use super::languages::{self, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};
use crate::model::LanguageId;

/// What a stretch of source is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    Code,
    Comment,
    Literal,
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(is_name_char)
}

pub fn is_keyword(word: &str, language: LanguageId) -> bool {
    let own = match language {
        PYTHON => {
            "and as assert async await class def del elif except False finally from global import in is lambda None \
             nonlocal not or pass raise True try with yield"
        }
        RUST => {
            "as const enum false fn impl in let loop match mod move mut pub ref self static struct trait true type use"
        }
        JAVA => {
            "abstract boolean byte case catch char class default do double enum extends false final finally float \
             implements import instanceof int interface long new null package private protected public record short \
             static super switch this throw throws true try void"
        }
        JAVASCRIPT => {
            "async await case catch class const default delete do export extends false finally from function import in \
             instanceof let new null of switch this throw true try typeof undefined var yield"
        }
        CSHARP => {
            "bool case catch char class const decimal default do double enum false finally foreach in int interface is \
             long namespace new null out private public readonly ref static string struct switch this throw true try \
             using var void"
        }
        PASCAL => {
            "and array begin case const div do downto end false function implementation in interface mod not of or \
             procedure program record repeat then to true type unit until uses var with"
        }
        PHP => {
            "array as case catch class const default do echo elseif false fn foreach function include list match new \
             null print private public require static switch throw true try use"
        }
        GO => {
            "case chan const default defer false func go import interface map nil package range select struct switch \
             true type var"
        }
        _ if !languages::is_built_in(language) => "",
        _ => {
            "auto bool case catch char class const constexpr default define delete do double enum extern false float \
             goto include inline int long namespace new nullptr operator private public short signed sizeof static \
             struct switch template this throw true try typedef typename unsigned using void"
        }
    };
    "break continue else for if return while".split(' ').chain(own.split(' ')).any(|keyword| keyword == word)
}

/// All of the text, in order.
pub fn spans(text: &str, language: LanguageId) -> Vec<(Span, &str)> {
    if !languages::is_built_in(language) {
        return vec![(Span::Code, text)];
    }
    let mut spans = Vec::new();
    let mut code_from = 0;
    let mut at = 0;
    while let Some(next) = text[at..].chars().next() {
        let before = &text[code_from..at];
        let rest = &text[at..];
        let found = match next {
            '#' | '/' | '{' | '(' => comment(rest, language).map(|length| (Span::Comment, length)),
            '`' if language == GO => Some((Span::Literal, through(rest, 1, "`"))),
            '`' if language == JAVASCRIPT => Some((Span::Literal, escaped(rest, "`", true))),
            '"' | '\'' => literal(before, rest, language).map(|length| (Span::Literal, length)),
            _ => None,
        };
        at += found.map_or(next.len_utf8(), |(_, length)| length);
        if let Some((span, length)) = found {
            spans.extend([(Span::Code, before), (span, &rest[..length])]);
            code_from = at;
        }
    }
    spans.push((Span::Code, &text[code_from..]));
    spans
}

/// The text with a space for each comment, and `""` for each literal.
pub fn code(text: &str, language: LanguageId) -> String {
    let shown = |(span, text)| match span {
        Span::Code => text,
        Span::Comment => " ",
        Span::Literal => "\"\"",
    };
    spans(text, language).into_iter().map(shown).collect()
}

pub fn without_comments(text: &str, language: LanguageId) -> String {
    spans(text, language)
        .into_iter()
        .map(|(span, text)| if span == Span::Comment { " " } else { text })
        .collect()
}

/// The names, numbers and single marks of punctuation in some [`code`].
pub fn tokens(mut rest: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let length = if is_name_char(first) {
            rest.find(|c| !is_name_char(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        if !first.is_whitespace() {
            tokens.push(&rest[..length]);
        }
        rest = &rest[length..];
    }
    tokens
}

/// The length of the comment that `rest` begins with, if it does.
fn comment(rest: &str, language: LanguageId) -> Option<usize> {
    let (to_the_lines_end, brackets): (&[&str], &[[&str; 2]]) = match language {
        PYTHON => (&["#"], &[]),
        PHP => (&["#", "//"], &[["/*", "*/"]]),
        PASCAL => (&["//"], &[["{", "}"], ["(*", "*)"]]),
        _ => (&["//"], &[["/*", "*/"]]),
    };
    if to_the_lines_end.iter().any(|opening| rest.starts_with(opening)) {
        return Some(rest.find('\n').unwrap_or(rest.len()));
    }
    let [opening, closing] = brackets.iter().find(|[opening, _]| rest.starts_with(opening))?;
    Some(through(rest, opening.len(), closing))
}

/// The same for a string or a character. `before` is the code that leads up to its quote.
fn literal(before: &str, rest: &str, language: LanguageId) -> Option<usize> {
    const LONGEST_PREFIX: usize = 20;
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_PREFIX))..];
    let prefix = &near[near.trim_end_matches(|c| is_name_char(c) || c == '#').len()..];
    let quote = &rest[..1];
    match language {
        PYTHON | JAVA if rest.starts_with(&quote.repeat(3)) => Some(escaped(rest, &rest[..3], true)),
        // Neither has escapes. A quote that is doubled reads here as two strings, side by side.
        PASCAL => (quote == "'").then(|| through(rest, 1, quote).min(rest.find('\n').unwrap_or(rest.len()))),
        CSHARP if near.trim_end_matches('$').ends_with('@') => Some(through(rest, 1, quote)),
        PYTHON | JAVA | JAVASCRIPT | CSHARP | GO => Some(escaped(rest, quote, false)),
        PHP => Some(escaped(rest, quote, true)),
        RUST if quote == "'" => {
            let is_lifetime = !rest.starts_with("'\\") && rest.chars().nth(2) != Some('\'');
            (!is_lifetime).then(|| escaped(rest, quote, false))
        }
        RUST => Some(match prefix.trim_start_matches('b').strip_prefix('r') {
            Some(hashes) => through(rest, 1, &format!("\"{hashes}")),
            None => escaped(rest, quote, true),
        }),
        // As in 1'000'000.
        _ if quote == "'" && prefix.starts_with(|c: char| c.is_ascii_digit()) => None,
        _ if quote == "\"" && ["R", "LR", "uR", "UR", "u8R"].contains(&prefix) => {
            let delimiter = rest[1..].split('(').next().unwrap_or("");
            Some(through(rest, 1, &format!("){delimiter}\"")))
        }
        _ => Some(escaped(rest, quote, false)),
    }
}

/// The length up to the end of the first `closing` after `from`, or else of everything.
fn through(rest: &str, from: usize, closing: &str) -> usize {
    rest[from..].find(closing).map_or(rest.len(), |at| from + at + closing.len())
}

/// The length of a literal that opens and closes with `quote`, and may hold one behind a backslash.
fn escaped(rest: &str, quote: &str, spans_lines: bool) -> usize {
    let mut chars = rest.char_indices().skip(quote.len());
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            '\n' if !spans_lines => return at,
            _ if rest[at..].starts_with(quote) => return at + quote.len(),
            _ => {}
        }
    }
    rest.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::runner::languages::CPP;

    #[test]
    fn each_language_has_its_own_comments_and_literals() {
        for (language, text, expected) in [
            (CPP, "a = 1'000; b = '\"'; // c\nR\"x(\")x\" d /* e */", "a = 1'000; b = \"\";  \nR\"\" d  "),
            (PYTHON, "a // b # 'c\n'''d\n'e''' f '\\'' g", "a // b  \n\"\" f \"\" g"),
            (JAVA, "a(\"\"\"\n\"b\"\n\"\"\", '}')", "a(\"\", \"\")"),
            (RUST, "f::<'a>('x', r#\"\"\\\"#, \"\n\")", "f::<'a>(\"\", r#\"\", \"\")"),
            (JAVASCRIPT, "a(`\n\\``, 1'b') // c", "a(\"\", 1\"\")  "),
            (CSHARP, "a(@\"\\\", '\"') /* b */", "a(@\"\", \"\")  "),
            (PASCAL, "a('\\', 'b''c') { d } (* e *) f", "a(\"\", \"\"\"\")     f"),
            (PHP, "a('\nb') # c", "a(\"\")  "),
            (GO, "a(`\\`, '`')", "a(\"\", \"\")"),
        ] {
            assert_eq!(code(text, language), expected);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn the_spans_of_any_text_are_that_text(text in "[rRb1é`@{}#/*'\"\\\\\n()]{0,40}") {
            for language in languages::all() {
                let joined: String = spans(&text, language.id).into_iter().map(|(_, text)| text).collect();
                prop_assert_eq!(&joined, &text);
            }
        }
    }
}

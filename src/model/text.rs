//! Other people's text: shortening it, listing it and making it safe to show.

use std::borrow::Cow;
use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

/// True of characters that a terminal acts on instead of showing.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}')
}

/// The text on one line, with unprintable characters spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    for c in text.chars() {
        if is_unprintable(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// With plain letters and digits for the full-width ones that an East Asian keyboard types.
pub fn narrow(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { Cow::Borrowed(text) } else { Cow::Owned(text.nfkc().collect()) }
}

/// The text, cut between characters to at most `bytes`.
pub fn shorten(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return Cow::Borrowed(text);
    }
    let kept = &text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))];
    Cow::Owned(format!("{kept}…"))
}

/// A short excerpt in quotes, for a message.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", printable(&shorten(text, 60)))
}

/// Keeps a teacher's text from being read as Markdown or HTML.
pub fn plain_markdown(text: &str) -> String {
    printable(text)
        .chars()
        .flat_map(|c| "\\`*_[]<>|&$".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}

/// A Markdown link to a file beside a statement.
pub fn file_link(name: &str) -> String {
    format!(
        "[{}](<{}>)",
        plain_markdown(name.rsplit('/').next().unwrap_or(name)),
        name.replace('<', "\\<").replace('>', "\\>")
    )
}

/// In Markdown, with a fence that nothing in the text can close.
pub fn code_block(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", text.trim_end_matches('\n'))
}

/// What a program or a compiler said, on one line: its first line, and the one that most likely says why.
pub fn gist(words: &str) -> String {
    let words = words.replace("Traceback (most recent call last):", "");
    let lines: Vec<&str> = words.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let why = lines.iter().find(|line| line.contains("error: ")).or(lines.last());
    match (lines.first(), why) {
        (Some(first), Some(why)) if first != why && first.ends_with(':') => {
            format!("{} {}", shorten(first, 200), shorten(why, 300))
        }
        (Some(first), Some(why)) if first != why => {
            format!("{} … {}", shorten(first, 200), shorten(why, 300))
        }
        (first, _) => shorten(first.unwrap_or(&""), 500).into(),
    }
}

/// `1 case`, `2 cases`.
pub fn count(n: impl TryInto<u64>, noun: &str) -> String {
    match n.try_into().unwrap_or(0) {
        1 => format!("1 {noun}"),
        n => format!("{n} {noun}s"),
    }
}

/// A name in lower case and without leading zeros, which a spreadsheet drops.
pub fn loose_name(name: &str) -> String {
    let part =
        |part: &str| part.parse::<u64>().map_or_else(|_| part.to_lowercase(), |number| number.to_string());
    name.split('/').map(part).collect::<Vec<_>>().join("/")
}

/// `1d 2h 5s`.
pub fn duration(seconds: i64) -> String {
    let parts =
        [(seconds / 86_400, 'd'), (seconds / 3600 % 24, 'h'), (seconds / 60 % 60, 'm'), (seconds % 60, 's')];
    parts.iter().filter(|(n, _)| *n > 0).map(|(n, unit)| format!("{n}{unit}")).collect::<Vec<_>>().join(" ")
}

/// `1 hour 30 minutes`.
pub fn long_duration(seconds: i64) -> String {
    let parts = [
        (seconds / 86_400, "day"),
        (seconds / 3600 % 24, "hour"),
        (seconds / 60 % 60, "minute"),
        (seconds % 60, "second"),
    ];
    Vec::from_iter(parts.iter().filter(|(n, _)| *n > 0).map(|(n, unit)| count(*n, unit))).join(" ")
}

/// `2h 5m late`, in the two largest units, or just `late` for 0, which means that the amount is not known.
pub fn how_late(seconds: i64) -> String {
    let smallest_unit = if seconds >= 86_400 {
        3600
    } else if seconds >= 3600 {
        60
    } else {
        1
    };
    if seconds == 0 { "late".into() } else { format!("{} late", duration(seconds - seconds % smallest_unit)) }
}

/// `a`, `a or b`, `a, b or c`.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => items.concat(),
    }
}

/// The first few items, and how many more there are.
pub fn some_of<T: ToString>(items: &[T]) -> String {
    let mut examples = Examples::default();
    items.iter().for_each(|item| examples.add(|| item.to_string()));
    examples.to_string()
}

/// Counts things, and keeps only the first few to name.
#[derive(Default)]
pub struct Examples {
    first: Vec<String>,
    more: usize,
}

impl Examples {
    const NAMED: usize = 5;

    pub fn add(&mut self, name: impl FnOnce() -> String) {
        if self.first.len() < Self::NAMED { self.first.push(name()) } else { self.more += 1 }
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_empty()
    }
}

impl std::fmt::Display for Examples {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let more = (self.more > 0).then(|| format!("{} more", self.more));
        list(self.first.iter().chain(&more), "and").fmt(f)
    }
}

/// Compares paths as people would: `2` comes before `10`, and letter case only breaks ties.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    /// Runs of digits become their length and value, so that they compare as numbers of any size.
    fn key(path: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        path.as_bytes().chunk_by(|x, y| x.is_ascii_digit() && y.is_ascii_digit()).map(|run| match run[0] {
            b'0'..=b'9' => {
                let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
                (b'0', digits.len(), digits)
            }
            b'/' => (0, 0, &run[..0]),
            other => (other.to_ascii_lowercase(), 0, &run[..0]),
        })
    }
    key(a).cmp(key(b)).then_with(|| a.cmp(b))
}

/// Such as `5 minutes` or `90 seconds`.
pub fn in_minutes_or_seconds(time: std::time::Duration) -> String {
    match time.as_secs() {
        seconds if seconds.is_multiple_of(60) => count(seconds / 60, "minute"),
        seconds => count(seconds, "second"),
    }
}

pub fn is_email_address(text: &str) -> bool {
    let has_both_parts = |(user, domain): (&str, &str)| !user.is_empty() && domain.contains('.');
    text.split_once('@').is_some_and(has_both_parts) && !text.contains(char::is_whitespace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_names_sort_by_value() {
        let sorted =
            ["01", "1", "1/9", "1/10", "1-a", "2", "09", "10", "100000000000000000000", "a2", "A10", "b"];
        let mut names = sorted;
        names.reverse();
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, sorted);
    }

    #[test]
    fn escape_sequences_are_spelled_out() {
        assert_eq!(printable("é\x1b[2J\n\u{202E}"), "é\\u{1b}[2J\\n\\u{202e}");
    }

    #[test]
    fn text_is_never_cut_inside_a_character() {
        assert_eq!(shorten("ééééé", 8), "éé…");
        assert_eq!(shorten("ééééé", 10), "ééééé");
    }
}

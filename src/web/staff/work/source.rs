//! A program's text: coloured, with its comments under their lines, and against an earlier attempt's.

use std::collections::BTreeSet;
use std::time::Duration;

use maud::{Markup, html};
use similar::{ChangeTag, TextDiff};

use crate::model::encoding::decode;
use crate::model::text::printable;
use crate::model::{LanguageId, Result, SourceFile, Sources};
use crate::report::shown_line;
use crate::runner::languages::Languages;
use crate::source::{Highlight, highlight};
use crate::tasks::blocking;

/// Each line makes the page larger, so those past this are shown plainly.
const MOST_LINES: usize = 5000;

/// The lines that stand around a change.
const CONTEXT: usize = 2;

/// After this long the diff stops looking for the smallest set of changes, and may mark more lines than it needs to.
const TIME_TO_COMPARE: Duration = Duration::from_millis(200);

/// A stretch of one line, with its class in the style sheet.
type Piece<'a> = (Option<&'static str>, &'a str);

fn pieces(language: Option<LanguageId>, text: &str) -> Vec<Piece<'_>> {
    let Some(language) = language else { return vec![(None, text)] };
    let class_of = |highlight| match highlight {
        Highlight::Plain => None,
        Highlight::Keyword => Some("keyword"),
        Highlight::Literal => Some("literal"),
        Highlight::Comment => Some("remark"),
    };
    highlight(text, language)
        .into_iter()
        .map(|(highlight, bytes)| (class_of(highlight), &text[bytes]))
        .collect()
}

/// A file with its syntax highlighted.
pub struct HighlightedFile {
    lines: Vec<Markup>,
    /// The text past [`MOST_LINES`].
    rest: String,
}

impl HighlightedFile {
    /// Parses the file on a blocking thread.
    pub async fn of(file: &SourceFile, languages: &Languages) -> Result<Self> {
        let language = languages.syntax_of(&file.file_name);
        let file = file.clone();
        blocking(move |_| Ok(Self::new(&file, language))).await
    }

    fn new(file: &SourceFile, language: Option<LanguageId>) -> Self {
        let text = decode(&file.source).replace("\r\n", "\n");
        let cut = text.match_indices('\n').nth(MOST_LINES - 1).map_or(text.len(), |(at, _)| at + 1);
        let (head, rest) = text.split_at(cut);
        let mut lines: Vec<Vec<Piece>> = vec![Vec::new()];
        for (class, text) in pieces(language, head.strip_suffix('\n').unwrap_or(head)) {
            for (place, part) in text.split('\n').enumerate() {
                lines.extend((place > 0).then(Vec::new));
                lines.last_mut().into_iter().for_each(|line| line.push((class, part)));
            }
        }
        let render = |line: &Vec<Piece>| {
            html! { @for (class, text) in line {
                @match class { Some(class) => span class=(class) { (shown_line(text)) }, None => (shown_line(text)) }
            } }
        };
        Self { lines: lines.iter().map(render).collect(), rest: rest.into() }
    }

    /// The lines with their numbers, and with no links or comments.
    pub fn plain_listing(&self) -> Markup {
        self.listing(|line| html! { span { (line) } }, |_| None)
    }

    /// `number` writes a line's number, and `under` whatever stands under that line.
    pub fn listing(&self, number: impl Fn(i64) -> Markup, under: impl Fn(i64) -> Option<Markup>) -> Markup {
        html! {
            div.listing { @for (line, at) in self.lines.iter().zip(1..) {
                div.line { (number(at)) code { (line) } }
                @if let Some(notes) = under(at) { div.under { (notes) } }
            } }
            @if !self.rest.is_empty() { (crate::report::block(&self.rest)) }
        }
    }
}

pub fn changes(old: &Sources, new: &Sources) -> Markup {
    // A file that is alone may have had another name.
    let is_one_file = old.others.is_empty() && new.others.is_empty();
    let text_in = |sources: &Sources, name: &str| {
        let file = sources.files().find(|file| is_one_file || file.file_name == name);
        file.map(|file| decode(&file.source).lines().flat_map(|line| [line, "\n"]).collect::<String>())
            .unwrap_or_default()
    };
    let named = new.files().chain(old.files().filter(|_| !is_one_file)).map(|file| file.file_name.as_str());
    let texts =
        BTreeSet::from_iter(named).into_iter().map(|name| (name, text_in(old, name), text_in(new, name)));
    let changed = Vec::from_iter(texts.filter(|(_, before, after)| before != after));
    html! {
        @if changed.is_empty() { p { "The code is the same." } }
        @for (name, before, after) in &changed {
            @if !is_one_file { p { (printable(name)) } }
            (differences(before, after))
        }
    }
}

fn differences(before: &str, after: &str) -> Markup {
    let diff = TextDiff::configure().timeout(TIME_TO_COMPARE).diff_lines(before, after);
    html! { @for stretch in diff.grouped_ops(CONTEXT) { div.listing {
        @for change in stretch.iter().flat_map(|step| diff.iter_changes(step)).take(MOST_LINES) {
            @let text = html! { code { (shown_line(change.value().trim_end_matches('\n'))) } };
            @match change.tag() {
                ChangeTag::Delete => div.line.removed { span { "−" } del { (text) } },
                ChangeTag::Insert => div.line.added { span { "+" } ins { (text) } },
                ChangeTag::Equal => div.line { span { @if let Some(at) = change.new_index() { (at + 1) } } (text) },
            }
        }
    } } }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(text: &'static str) -> SourceFile {
        SourceFile { file_name: "a.py".into(), source: text.into() }
    }

    #[test]
    fn a_string_keeps_its_colour_over_lines_and_markup_stays_text() {
        let shown = HighlightedFile::new(
            &program("if 1: '''<b>\r\nif'''\n"),
            Some(crate::source::language_ids::PYTHON),
        )
        .listing(|at| html! { (at) }, |_| None)
        .into_string();
        let lines = r#"<div class="line">1<code><span class="keyword">if</span> <span class="literal">1</span>: <span class="literal">'''&lt;b&gt;</span></code></div><div class="line">2<code><span class="literal">if'''</span></code></div>"#;
        assert_eq!(shown, format!(r#"<div class="listing">{lines}</div>"#));
    }

    #[test]
    fn only_lines_that_differ_are_changes() {
        let between = |old, new| changes(&program(old).into(), &program(new).into()).into_string();
        assert_eq!(between("a\r\nb", "a\nb\n"), "<p>The code is the same.</p>");
        let shown = between("a\nb\n", "a\nc\n");
        assert!(
            shown.contains("<del><code>b</code></del>") && shown.contains("<ins><code>c</code></ins>"),
            "{shown}"
        );
        assert_eq!(shown.matches("<ins>").count(), 1);
    }
}

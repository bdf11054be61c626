//! Inputs and outputs side by side, with the place marked where a wrong output differs from the expected one.

use std::ops::Range;

use maud::{Markup, html};

use crate::model::Verdict;
use crate::model::text::{count, printable};
use crate::scoring::Difference;

/// How many lines are shown before a mark. Any earlier ones are left out, so that the mark is in view.
const LINES_BEFORE_A_MARK: usize = 6;

pub fn shown_line(line: &str) -> String {
    printable(&line.replace('\t', "    ")).into()
}

pub fn block(text: &str) -> Markup {
    // A parser drops a line end that comes straight after the tag.
    html! { pre { "\n" @for line in text.lines() { (shown_line(line)) "\n" } } }
}

/// A text under a heading.
pub struct MarkedText<'a> {
    heading: &'a str,
    text: &'a str,
    mark: Option<Range<usize>>,
    is_expected: bool,
}

impl<'a> MarkedText<'a> {
    pub fn plain(heading: &'a str, text: &'a str) -> Self {
        Self { heading, text, mark: None, is_expected: false }
    }
}

/// A wrong output and the expected one. `message` is what the comparison said.
pub fn marked_texts<'a>(
    heading: &'a str,
    output: &'a str,
    answer: &'a str,
    message: Option<&str>,
) -> [MarkedText<'a>; 2] {
    let difference = Difference::find(output, answer, message);
    let (in_output, in_answer) = difference.map(|found| (found.in_output, found.in_answer)).unzip();
    [
        MarkedText { heading, text: output, mark: in_output, is_expected: false },
        MarkedText { heading: "Expected", text: answer, mark: in_answer, is_expected: true },
    ]
}

/// A test's output and its expected answer, where it has them. The difference is marked only if the verdict is a wrong answer.
pub fn output_and_answer<'a>(
    heading: &'a str,
    output: Option<&'a str>,
    answer: Option<&'a str>,
    verdict: Option<Verdict>,
    message: Option<&str>,
) -> Vec<MarkedText<'a>> {
    if let (Some(output), Some(answer), Some(Verdict::WrongAnswer)) = (output, answer, verdict) {
        return marked_texts(heading, output, answer, message).into();
    }
    let texts = [(heading, output), ("Expected", answer)];
    texts.into_iter().filter_map(|(heading, text)| Some(MarkedText::plain(heading, text?))).collect()
}

/// Each text under its heading, side by side where there is room.
pub fn side_by_side<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Markup {
    marked_side_by_side(texts.into_iter().map(|(heading, text)| MarkedText::plain(heading, text)).collect())
}

pub fn marked_side_by_side(texts: Vec<MarkedText>) -> Markup {
    let has_marks = texts.iter().any(|text| text.mark.is_some());
    html! {
        dl.texts.with-marks[has_marks] { @for MarkedText { heading, text, mark, is_expected } in texts {
            div.compared[mark.is_some()].expected[is_expected] {
                dt { (heading) }
                dd { @match mark {
                    _ if text.is_empty() => p.nothing { "Nothing" },
                    None => div.scroll tabindex="0" { (block(text)) },
                    Some(mark) => div.scroll tabindex="0" { (marked_block(text, mark)) },
                } }
            }
        } }
        @if has_marks { p.aside { "The first difference is marked." } }
    }
}

fn marked_block(text: &str, mark: Range<usize>) -> Markup {
    let shown = |part: &str| {
        Vec::from_iter(part.split('\n').map(|line| shown_line(line.trim_end_matches('\r')))).join("\n")
    };
    let before = &text[..mark.start];
    let marked = &text[mark.clone()];
    let left_out =
        before.rmatch_indices('\n').nth(LINES_BEFORE_A_MARK + 1).map_or("", |(end, _)| &before[..=end]);
    html! { pre {
        "\n"
        @if !left_out.is_empty() { span.left-out { "… " (count(left_out.matches('\n').count(), "earlier line")) "\n" } }
        (shown(&before[left_out.len()..]))
        // The style sheet draws a sign for a line end and for a gap, which could not be seen otherwise.
        mark.difference.missing[marked.is_empty()].line-end[marked.contains('\n')] { (shown(marked)) }
        (shown(text[mark.end..].trim_end())) "\n"
    } }
}

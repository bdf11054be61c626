//! Removes the text that a Markdown viewer would not show, since teachers keep notes and answers there.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex_lite::Regex;

use super::{EXTENSIONS, lies_between_prices};

/// Removing one thing can change how its neighbours parse, so the text is read again, up to this many times.
const MOST_PASSES: usize = 8;

/// Only these can be hidden. Any other word in angle brackets, as in `<n hidden tests>`, is part of the statement.
#[rustfmt::skip]
const ELEMENTS: [&str; 42] = [
    "a", "article", "aside", "b", "blockquote", "center", "code", "dd", "details", "div", "dl", "em", "figure", "font",
    "footer", "h1", "h2", "h3", "h4", "h5", "h6", "i", "label", "li", "mark", "ol", "p", "pre", "s", "section", "small", "span",
    "strong", "sub", "sup", "table", "td", "template", "th", "tr", "u", "ul",
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static FRONT_MATTER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)\A\s*---[ \t]*\n(#.*\n)*\w[\w-]*:.*\n(.*\n)*?(---|\.\.\.)[ \t]*$"));
static HTML_TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"<!--|<\?|<!\[CDATA\[|<![A-Za-z]|<(/?)([A-Za-z][\w-]*)((?:[^<>"']|"[^<"]*"|'[^<']*')*)>"#)
});
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([\w-]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S+))?"#));
static HIDING_STYLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden"));
static COMMENT_LINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t>]*\[[^\[\]\n]*\]:[ \t]*(#|<>|//)[ \t]+\S.*$"));
static HIDDEN_TEX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\\[hv]?phantom\s*\{([^{}]|\{[^{}]*\})*\}|%[^\n$]*|\\."));

/// What the parser makes of one byte.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ByteRole {
    /// The parser reports nothing for it: it is white space, a list's or a quotation's mark, or a link's definition.
    Unreported,
    Text,
    Html,
    /// Code or a formula, in which HTML means nothing.
    Literal,
    Hidden,
}

pub fn without_hidden_text(markdown: &str) -> String {
    let mut text = markdown.to_owned();
    for _ in 0..MOST_PASSES {
        let mut marked = MarkedText::parse(&text);
        marked.hide_html();
        marked.hide_definitions();
        if !marked.roles.contains(&ByteRole::Hidden) {
            break;
        }
        text = marked.visible();
    }
    text
}

struct MarkedText<'a> {
    text: &'a str,
    roles: Vec<ByteRole>,
}

impl<'a> MarkedText<'a> {
    /// Also hides front matter, unused footnotes, links with no text, and the comments in formulas.
    fn parse(text: &'a str) -> Self {
        let mut marked = Self { text, roles: vec![ByteRole::Unreported; text.len()] };
        let mut events = Parser::new_ext(text, EXTENSIONS | Options::ENABLE_FOOTNOTES).into_offset_iter();
        let mut hidden = Vec::from_iter(FRONT_MATTER.find(text).map(|found| found.range()));
        let mut footnotes = Vec::new();
        let mut last_cell_end = 0;
        let mut used_labels = HashSet::new();
        for (event, place) in events.by_ref() {
            let role = match event {
                Event::Text(_)
                    if marked.roles.get(place.start).is_some_and(|role| *role != ByteRole::Unreported) =>
                {
                    continue;
                }
                Event::Start(Tag::FootnoteDefinition(label)) => {
                    footnotes.push((format!("^{}", label.to_lowercase()), place.clone()));
                    ByteRole::Text
                }
                Event::FootnoteReference(label) => {
                    used_labels.insert(format!("^{}", label.to_lowercase()));
                    ByteRole::Text
                }
                // A table shows no more cells in a row than it has columns.
                Event::End(TagEnd::TableCell) => {
                    last_cell_end = place.end;
                    continue;
                }
                Event::End(TagEnd::TableRow) => {
                    let surplus = text.get(last_cell_end..place.end).unwrap_or("").trim_end();
                    if surplus.starts_with('|') && surplus.len() > 1 {
                        hidden.push(last_cell_end + 1..last_cell_end + surplus.len());
                    }
                    continue;
                }
                Event::Start(Tag::Link { .. })
                    if text[place.clone()]
                        .strip_prefix('[')
                        .is_some_and(|rest| rest.trim_start().starts_with(']')) =>
                {
                    hidden.push(place.clone());
                    ByteRole::Text
                }
                Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => {
                    used_labels.insert(id.to_string());
                    ByteRole::Text
                }
                Event::InlineMath(_) if lies_between_prices(text, &place) => ByteRole::Text,
                Event::InlineMath(_) | Event::DisplayMath(_) => {
                    let found = hidden_in_formula(&text[place.clone()]);
                    hidden.extend(found.map(|tex| place.start + tex.start..place.start + tex.end));
                    ByteRole::Literal
                }
                Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => ByteRole::Literal,
                Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => ByteRole::Html,
                Event::Start(Tag::List(_) | Tag::Item | Tag::BlockQuote(_))
                | Event::End(_)
                | Event::Html(_) => continue,
                _ => ByteRole::Text,
            };
            // Filling each of many nested elements again would take quadratic time.
            if marked.roles.get(place.start) != Some(&role) {
                marked.roles[place].fill(role);
            }
        }
        for definition in used_labels.iter().filter_map(|label| events.reference_definitions().get(label)) {
            marked.roles[definition.span.clone()].fill(ByteRole::Text);
        }
        hidden.extend(
            footnotes.into_iter().filter(|(label, _)| !used_labels.contains(label)).map(|(_, place)| place),
        );
        hidden.into_iter().for_each(|place| marked.hide(place));
        marked
    }

    fn hide(&mut self, place: Range<usize>) {
        self.roles[place].fill(ByteRole::Hidden);
    }

    /// Comments, and the elements that a browser would not display.
    fn hide_html(&mut self) {
        let text = self.text;
        let last_comment_end = text.rfind("-->");
        let mut closings = None;
        let mut from = 0;
        while let Some(tag) = HTML_TAG.captures_at(text, from) {
            let Range { start, end } = tag.get(0).map_or(0..text.len(), |whole| whole.range());
            let is_html = self.roles[start] == ByteRole::Html;
            // A comment with a blank line in it is no HTML to the parser, unless it begins a line. It is meant as one.
            let is_a_loose_comment = self.roles[start] == ByteRole::Text
                && !text[..start].ends_with('\\')
                && last_comment_end > Some(start);
            let through = |closing: &str| {
                Some(text[start + 2..].find(closing).map_or(text.len(), |at| start + 2 + at + closing.len()))
            };
            let hidden_until = match &tag[0] {
                "<!--" if is_html || is_a_loose_comment => through("-->"),
                "<?" if is_html => through("?>"),
                "<![CDATA[" if is_html => through("]]>"),
                declaration if is_html && declaration.starts_with("<!") => through(">"),
                _ if is_html
                    && tag.get(1).is_some_and(|slash| slash.is_empty())
                    && hides_its_content(&tag[2], &tag[3]) =>
                {
                    end_of_element(text, &tag[2], end, closings.get_or_insert_with(|| last_closings(text)))
                }
                _ => None,
            };
            from = hidden_until.unwrap_or(start + 1);
            if hidden_until.is_some() {
                self.hide(start..from);
            }
        }
    }

    /// The definitions that no link uses, such as `[//]: # (a note)`.
    fn hide_definitions(&mut self) {
        let mut start = 0;
        let mut is_in_one = false;
        for line in self.text.split_inclusive('\n') {
            let place = start..start + line.trim_end().len();
            start += line.len();
            let is_unreported = self.roles[place.clone()].iter().all(|role| *role == ByteRole::Unreported);
            let bracket = line.find('[');
            is_in_one = is_unreported && !place.is_empty() && (is_in_one || bracket.is_some());
            if is_in_one {
                self.hide(place.start + bracket.unwrap_or(0)..place.end);
            }
        }
        // Straight after a paragraph, the parser takes such a line for text. It is meant as a comment.
        for line in COMMENT_LINE.find_iter(self.text) {
            if self.roles[line.end() - 1] != ByteRole::Literal {
                self.hide(line.range());
            }
        }
    }

    fn visible(&self) -> String {
        self.text
            .char_indices()
            .filter(|(at, _)| self.roles[*at] != ByteRole::Hidden)
            .map(|(_, kept)| kept)
            .collect()
    }
}

/// The `%` comments and phantoms in a formula. In an inline formula, `n % 2` is meant as a remainder.
fn hidden_in_formula(formula: &str) -> impl Iterator<Item = Range<usize>> {
    let has_lines = formula.starts_with("$$") && formula.contains('\n');
    let is_hidden = move |tex: &regex_lite::Match| match tex.as_str().strip_prefix('%') {
        Some(rest) => {
            let has_a_word =
                rest.split_whitespace().any(|word| word.len() > 3 && word.chars().all(char::is_alphabetic));
            has_lines || (has_a_word && formula[..tex.start()].ends_with(' '))
        }
        None => tex.as_str().contains("phantom"),
    };
    HIDDEN_TEX.find_iter(formula).filter(is_hidden).map(|tex| tex.range())
}

fn hides_its_content(element: &str, attributes: &str) -> bool {
    let element = element.to_ascii_lowercase();
    let hides = |attribute: regex_lite::Captures| match attribute[1].to_ascii_lowercase().as_str() {
        "hidden" => true,
        "style" => attribute.get(2).is_some_and(|style| HIDING_STYLE.is_match(style.as_str())),
        _ => false,
    };
    ELEMENTS.contains(&element.as_str())
        && (element == "template" || ATTRIBUTE.captures_iter(attributes).any(hides))
}

/// Where the last closing tag of each element ends, by the element's name in lower case.
fn last_closings(text: &str) -> HashMap<String, usize> {
    let closing = |tag: regex_lite::Captures| {
        (!tag.get(1)?.is_empty()).then_some((tag[2].to_ascii_lowercase(), tag.get(0)?.end()))
    };
    HTML_TAG.captures_iter(text).filter_map(closing).collect()
}

/// Where an element ends whose opening tag ends at `from`. `None` if it is never closed, and is probably no element.
fn end_of_element(
    text: &str,
    name: &str,
    from: usize,
    last_closings: &HashMap<String, usize>,
) -> Option<usize> {
    let name = name.to_ascii_lowercase();
    let Some(&last_closing) = last_closings.get(&name).filter(|end| **end > from) else {
        return match name.as_str() {
            "div" | "section" => Some(text.len()),
            "p" | "span" => Some(text[from..].find("\n\n").map_or(text.len(), |at| from + at)),
            _ => None,
        };
    };
    let mut depth = 1;
    for tag in HTML_TAG.captures_iter(&text[from..last_closing]) {
        if tag.get(2).is_some_and(|own| own.as_str().eq_ignore_ascii_case(&name)) {
            depth += if tag[1].is_empty() { 1 } else { -1 };
            if depth == 0 {
                return Some(from + tag.get(0)?.end());
            }
        }
    }
    Some(last_closing)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn what_a_viewer_hides_is_removed_and_the_rest_stays() {
        for hidden in [
            "<!-- SECRET -->",
            "<!--\nSECRET\n\n```\nSECRET\n```\n-->",
            "<!--><!-- SECRET --><!-- SECRET -->",
            "[//]: # (SECRET)\n[//]: # (SECRET)\n[comment]: <> (SECRET)",
            "[note]: #\n  \"SECRET\nSECRET\"",
            "> [a]: SECRET",
            "[^unused]: the SECRET answer",
            "[](SECRET)",
            "<div hidden>\n\n<div>SECRET</div>\n\n[a](SECRET.py)\n\n</div>",
            "<p STYLE='display: none'>SECRET</p>",
            "<template>SECRET</template>",
            "<?note SECRET ?>",
            "<!SECRET a>",
            "<span title='a>b' hidden>SECRET</span>",
            "[ ](SECRET)",
            "<p hidden>SECRET",
        ] {
            let visible = without_hidden_text(&format!("before\n\n{hidden}\n\nafter"));
            assert_eq!(
                Vec::from_iter(visible.split_whitespace().filter(|word| *word != ">")),
                ["before", "after"],
                "{hidden}"
            );
        }
        for (markdown, visible) in [
            ("a <!-- SECRET --> b <span hidden>SECRET</span>c", "a  b c"),
            ("a <!-- SECRET\n\nSECRET --> b", "a  b"),
            ("| a |\n| - |\n| b <!-- SECRET --> |", "| a |\n| - |\n| b  |"),
            ("- a <!-- SECRET -->\n- b", "- a \n- b"),
            ("- a\n[x]: # (SECRET)", "- a\n"),
            ("a\n[comment]: // (SECRET)", "a\n"),
            ("a<sup hidden>SECRET</sup>", "a"),
            ("---\nAnswer: SECRET\n---\n# a", "\n# a"),
            ("| a |\n| - |\n| b | SECRET |\n", "| a |\n| - |\n| b |\n"),
            ("$x % SECRET$", "$x $"),
            ("--- \nanswer: SECRET\n\nb: c\n--- \n# a", "\n# a"),
            ("$$x \\% % SECRET\n\\phantom{SECRET}+ \\}1$$", "$$x \\% \n+ \\}1$$"),
            ("a\n\n<!-- SECRET", "a\n\n"),
        ] {
            assert_eq!(without_hidden_text(markdown), visible);
        }
    }

    #[test]
    fn what_a_viewer_shows_is_left_as_it_is() {
        for markdown in [
            "`<!-- a -->` and \\<!-- b -->\n\n```html\n<!-- c -->\n[//]: # (d)\n```\n\n    <!-- e -->",
            "See [the rules][r] and ![a].\n\n[R]: https://example.org \"Rules\"\n[a]: a.png",
            "It costs 5$, plus 10% more, so 5.5$. $n % 2 = 0$",
            "Print <n hidden tests>, a vector<template> or <p title=\"the hidden tests\">this</p>",
            "---\n\nInput: a\n\n---\n\n$n % 2\n= 0$\n\n| a | b |\n| - | - |\n| 1 |\n| 1 | 2 |\n1 | 2",
            "One[^1]\n\n[^1]: A note",
            "a <!-- b, 10<sup>9</sup>, <b title='hiddenness'>c</b>, 5% of $2(10%)-$3",
            "- [ ] a\n- [b]\n\n> [c]\n\n---\n\n[1, 2]: not a definition at all",
        ] {
            assert_eq!(without_hidden_text(markdown), markdown);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn no_text_breaks_it(markdown in r"(<!--|-->|<\?|<a hidden>|</a>|\[a\]|\[\^a\]|: b|\(c\)|---\n|\n\n|[`$%é>\\\n -]){0,16}") {
            prop_assert!(without_hidden_text(&markdown).len() <= markdown.len());
            prop_assert!(super::super::with_prices_escaped(&markdown).len() >= markdown.len());
        }
    }
}

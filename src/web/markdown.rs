//! A statement's Markdown as HTML that can run nothing, and fetch nothing but its own files.

use maud::{Markup, PreEscaped};
use pulldown_cmark::{Alignment, Event, HeadingLevel, Parser, Tag, TagEnd};

use crate::model::markdown::{EXTENSIONS, with_prices_escaped};

const PICTURE_KINDS: [&str; 4] = ["png", "jpeg", "gif", "webp"];

/// Formulas are left as TeX in `span.math`, for a script to set. A relative link is to one of the statement's own files.
pub fn render(markdown: &str, address_of: &dyn Fn(&str) -> String) -> Markup {
    let markdown = &with_prices_escaped(markdown);
    // Whether each link or picture that is open was left out.
    let mut left_out = Vec::new();
    let clean = |event| {
        Some(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Start(Tag::Heading { level, .. }) => Event::Start(Tag::Heading {
                level: below(level),
                id: None,
                classes: Vec::new(),
                attrs: Vec::new(),
            }),
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(below(level))),
            // Alignment would be an inline style, which the pages' policy forbids.
            Event::Start(Tag::Table(columns)) => {
                Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
            }
            Event::Start(mut tag @ (Tag::Link { .. } | Tag::Image { .. })) => {
                let mut is_kept = is_safe(&tag);
                if let Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } = &mut tag
                    && is_relative(dest_url)
                {
                    (*dest_url, is_kept) = (address_of(dest_url.trim_start_matches("./")).into(), true);
                }
                left_out.push(!is_kept);
                is_kept.then_some(Event::Start(tag))?
            }
            Event::End(TagEnd::Link | TagEnd::Image) if left_out.pop() == Some(true) => return None,
            other => other,
        })
    };
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, Parser::new_ext(markdown, EXTENSIONS).filter_map(clean));
    PreEscaped(html)
}

/// The page has a first heading of its own.
fn below(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 1).unwrap_or(HeadingLevel::H6)
}

fn is_relative(address: &str) -> bool {
    !address.is_empty() && !address.contains([':', '@']) && !address.starts_with(['/', '#'])
}

fn is_safe(tag: &Tag) -> bool {
    match tag {
        Tag::Link { dest_url, .. } => {
            ["https://", "http://"].iter().any(|scheme| dest_url.starts_with(scheme))
        }
        Tag::Image { dest_url, .. } => {
            PICTURE_KINDS.iter().any(|kind| dest_url.starts_with(&format!("data:image/{kind};")))
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_statement_can_run_or_fetch() {
        for (markdown, html) in [
            ("<script>go()</script>", "<p>&lt;script&gt;go()&lt;/script&gt;</p>"),
            ("a <img src=x onerror=go()>", "<p>a &lt;img src=x onerror=go()&gt;</p>"),
            ("[a](javascript:go()) [b](https://b.example)", "<p>a <a href=\"https://b.example\">b</a></p>"),
            (
                "[![a](https://a.example/a.png)](http://b.example)",
                "<p><a href=\"http://b.example\">a</a></p>",
            ),
            ("![a](data:image/svg+xml;base64,AA)", "<p>a</p>"),
            (
                "![a\"](data:image/png;base64,AA)",
                "<p><img src=\"data:image/png;base64,AA\" alt=\"a&quot;\" /></p>",
            ),
            ("![a](./a.png) [b](//b.example)", "<p><img src=\"/f?a.png\" alt=\"a\" /> b</p>"),
            (
                "$2-$3 *or* $2, in US$2; $n$ and $\\times$2",
                "<p>$2-$3 <em>or</em> $2, in US$2; <span class=\"math math-inline\">n</span> and <span class=\"math math-inline\">\\times</span>2</p>",
            ),
            ("$5, with 10% off, in US$.", "<p>$5, with 10% off, in US$.</p>"),
            ("# $a<b$", "<h2><span class=\"math math-inline\">a&lt;b</span></h2>"),
        ] {
            assert_eq!(render(markdown, &|file| format!("/f?{file}")).0.trim(), html);
        }
    }
}

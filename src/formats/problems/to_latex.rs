//! A statement as LaTeX, which is all that the legacy format takes.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::model::markdown::with_prices_escaped;

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".into(),
        '^' | '~' => format!("\\{c}{{}}"),
        '<' | '>' => format!("${c}$"),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}

/// `picture` gives the file beside it that a picture's address stands for, if LaTeX can show that.
pub fn convert(title: &str, markdown: &str, picture: impl Fn(&str) -> Option<String>) -> String {
    let markdown = markdown
        .strip_prefix("# ")
        .map_or(markdown, |titled| titled.split_once('\n').map_or("", |(_, rest)| rest));
    let mut latex = format!("\\problemname{{{}}}\n\n", escaped(title));
    let mut is_verbatim = false;
    let mut is_in_picture = false;
    for event in
        Parser::new_ext(&with_prices_escaped(markdown), Options::ENABLE_TABLES | Options::ENABLE_MATH)
    {
        match &event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => is_verbatim = !is_verbatim,
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => is_in_picture = !is_in_picture,
            _ if is_in_picture => continue,
            // The last cell of a row has no sign after it.
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {
                latex.truncate(latex.trim_end_matches(" & ").len())
            }
            _ => {}
        }
        latex += &match event {
            Event::Text(text) if is_verbatim => text.to_string(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => escaped(&text),
            Event::Code(text) => format!("\\texttt{{{}}}", escaped(&text)),
            Event::InlineMath(tex) => format!("${tex}$"),
            Event::DisplayMath(tex) => format!("\\[{tex}\\]"),
            Event::Start(Tag::Table(columns)) => {
                format!("\\begin{{tabular}}{{{}}}\n", "l".repeat(columns.len()))
            }
            Event::Start(Tag::Image { dest_url, .. }) => picture(&dest_url)
                .map(|file| format!("\\includegraphics[width=0.5\\textwidth]{{{file}}}"))
                .unwrap_or_default(),
            other => markup(other).into(),
        };
    }
    latex.trim_end().to_owned() + "\n"
}

fn markup(event: Event) -> &'static str {
    match event {
        Event::SoftBreak | Event::End(TagEnd::Item) => "\n",
        Event::HardBreak | Event::End(TagEnd::TableRow) => " \\\\\n",
        Event::Rule | Event::End(TagEnd::Paragraph) => "\n\n",
        Event::Start(Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. }) => "\\section*{",
        Event::Start(Tag::Heading { .. }) => "\\subsection*{",
        Event::End(TagEnd::Heading(_)) => "}\n\n",
        Event::Start(Tag::Emphasis) => "\\emph{",
        Event::Start(Tag::Strong) => "\\textbf{",
        Event::End(TagEnd::Emphasis | TagEnd::Strong) => "}",
        Event::Start(Tag::CodeBlock(_)) => "\\begin{verbatim}\n",
        Event::End(TagEnd::CodeBlock) => "\\end{verbatim}\n\n",
        Event::Start(Tag::List(None)) => "\\begin{itemize}\n",
        Event::Start(Tag::List(Some(_))) => "\\begin{enumerate}\n",
        Event::End(TagEnd::List(false)) => "\\end{itemize}\n\n",
        Event::End(TagEnd::List(true)) => "\\end{enumerate}\n\n",
        Event::Start(Tag::Item) => "\\item ",
        Event::End(TagEnd::TableCell) => " & ",
        Event::End(TagEnd::TableHead) => " \\\\ \\hline\n",
        Event::End(TagEnd::Table) => "\\end{tabular}\n\n",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::super::from_latex;
    use super::*;

    #[test]
    fn a_statement_comes_back_from_latex_as_it_was() {
        let markdown = "Add *two* **50%** `a_b` numbers, $a \\le 10^9$.\n\n## Input\n\n- one\n- two\n\n| a | b |\n| --- | --- |\n\
                        | 1 | 2 |\n\n![a.png](<a.png>)\n\n```text\n1 {\n```";
        let latex = convert("A & B", &format!("# A & B\n\n{markdown}"), |name| Some(name.into()));
        let back = from_latex::convert(&latex, &[], &|name| name.into()).unwrap();
        assert_eq!((back.title.as_deref(), back.markdown.as_str()), (Some("A & B"), markdown));
    }
}

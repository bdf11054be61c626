//! The LaTeX that statements commonly use, as Markdown. Formulas stay as they are.

use unicode_normalization::UnicodeNormalization;

use super::hidden_latex::{NOTHING, VERBATIM, inline_code, visible_latex};
use super::latex_cursor::Cursor;
use super::pictures::is_a_picture;
use crate::model::text::{code_block, file_link, plain_markdown};

/// These bound what braces and constants can cost.
const MOST_DEPTH: usize = 40;
const MOST_EXPANSIONS: usize = 2000;
const LONGEST_CONSTANT: usize = 500;
const LONGEST_TEXT: usize = 1 << 20;

/// Commands that only lay a page out, with how many arguments each takes.
#[rustfmt::skip]
const LAYOUT: [(&str, usize); 39] = [
    ("noindent", 0), ("centering", 0), ("hline", 0), ("toprule", 0), ("midrule", 0), ("bottomrule", 0), ("newpage", 0),
    ("clearpage", 0), ("pagebreak", 0), ("smallskip", 0), ("medskip", 0), ("bigskip", 0), ("hfill", 0), ("vfill", 0),
    ("small", 0), ("footnotesize", 0), ("normalsize", 0), ("large", 0), ("Large", 0), ("relax", 0), ("maketitle", 0),
    ("nextsample", 0), ("remainingsamples", 0), ("em", 0), ("bf", 0), ("it", 0), ("tt", 0), ("vspace", 1), ("hspace", 1),
    ("label", 1), ("ref", 1), ("cline", 1), ("usepackage", 1), ("documentclass", 1), ("setlength", 2), ("multicolumn", 2),
    ("textcolor", 1), ("color", 1), ("DeclareMathOperator", 2),
];

#[rustfmt::skip]
const SYMBOLS: [(&str, &str); 22] = [
    ("ldots", "…"), ("dots", "…"), ("enspace", " "), ("quad", " "), ("qquad", " "), (" ", " "), (",", " "), (";", " "),
    ("\n", " "), ("-", ""), ("/", ""), ("textbackslash", "\\\\"), ("aa", "å"), ("AA", "Å"), ("o", "ø"), ("ss", "ß"),
    ("LaTeX", "LaTeX"), ("par", "\n\n"), ("textless", "\\<"), ("textgreater", "\\>"), ("pounds", "£"), ("euro", "€"),
];

/// Each with its combining mark.
const ACCENTS: [(&str, char); 7] = [
    ("\"", '\u{308}'),
    ("'", '\u{301}'),
    ("`", '\u{300}'),
    ("^", '\u{302}'),
    ("~", '\u{303}'),
    ("c", '\u{327}'),
    ("v", '\u{30C}'),
];

/// A statement that has been converted.
pub struct Converted {
    pub markdown: String,
    pub title: Option<String>,
    /// The commands and environments that were left out.
    pub unknown: Vec<String>,
}

/// `picture` gives the file that a picture's name stands for.
pub fn convert(
    latex: &str,
    constants: &[(String, String)],
    picture: &dyn Fn(&str) -> String,
) -> Result<Converted, String> {
    let mut latex = visible_latex(latex)?;
    for (name, value) in constants.iter().filter(|(_, value)| value.len() <= LONGEST_CONSTANT) {
        latex = latex.replacen(&format!("\\constant{{{name}}}"), value, MOST_EXPANSIONS);
        if latex.len() > LONGEST_TEXT {
            break;
        }
    }
    let mut converter = Converter { picture, title: None, unknown: Vec::new(), depth: 0 };
    let markdown = converter.text(&latex);
    Ok(Converted { markdown, title: converter.title, unknown: converter.unknown })
}

struct Converter<'a> {
    picture: &'a dyn Fn(&str) -> String,
    title: Option<String>,
    unknown: Vec<String>,
    depth: usize,
}

/// Adds a piece, with no doubled spaces and no more than one blank line.
fn push(markdown: &mut String, piece: &str) {
    if piece.starts_with("\n\n") {
        markdown.truncate(markdown.trim_end_matches("\\\n").trim_end().len());
    }
    let is_after_a_space = markdown.is_empty() || markdown.ends_with([' ', '\n']);
    *markdown += if is_after_a_space { piece.trim_start_matches(' ') } else { piece };
}

fn paragraph(text: &str) -> String {
    format!("\n\n{text}\n\n")
}

fn on_one_line(text: &str) -> String {
    text.replace("\\\n", " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Converter<'_> {
    fn text(&mut self, latex: &str) -> String {
        if self.depth == MOST_DEPTH {
            return plain_markdown(latex);
        }
        self.depth += 1;
        let mut markdown = String::new();
        let mut rest = Cursor(latex);
        while !rest.0.is_empty() {
            let piece = self.piece(&mut rest);
            push(&mut markdown, &piece);
        }
        self.depth -= 1;
        markdown.trim_end_matches("\\\n").trim().into()
    }

    fn piece(&mut self, rest: &mut Cursor) -> String {
        let space = rest.take(rest.0.len() - rest.0.trim_start().len());
        if !space.is_empty() {
            return if space.matches('\n').count() > 1 { "\n\n" } else { " " }.into();
        }
        for (opening, closing, is_apart) in
            [("$$", "$$", true), ("\\[", "\\]", true), ("$", "$", false), ("\\(", "\\)", false)]
        {
            if rest.skip(opening) {
                let tex = rest.until(closing, None);
                // In Markdown, a digit straight after a formula would make a price of it.
                let digits = if is_apart { 0 } else { rest.0.bytes().take_while(u8::is_ascii_digit).count() };
                return self.formula(&format!("{tex}{}", rest.take(digits)), is_apart);
            }
        }
        if let Some((length, text)) = inline_code(rest.0) {
            rest.take(length);
            return code(text);
        }
        let ligatures = [
            ("---", "—"),
            ("--", "–"),
            ("``", "“"),
            ("''", "”"),
            ("`", "‘"),
            ("~", "\u{A0}"),
            ("}", ""),
            ("#", "\\#"),
        ];
        if let Some((_, sign)) = ligatures.iter().find(|(typed, _)| rest.skip(typed)) {
            return (*sign).into();
        }
        match rest.next_char() {
            "\\" => self.command(rest),
            "{" => {
                let mut group = Cursor(rest.until("}", Some("{")));
                let switch = [("\\em ", "*"), ("\\it ", "*"), ("\\bf ", "**"), ("\\tt ", "`")]
                    .into_iter()
                    .find(|(name, _)| group.skip(name));
                self.styled(group.0, switch.map_or("", |(_, mark)| mark))
            }
            other => plain_markdown(other),
        }
    }

    fn styled(&mut self, latex: &str, mark: &str) -> String {
        let text = self.text(latex);
        match mark {
            _ if text.is_empty() || (mark == "`" && latex.contains('$')) => text,
            // Nothing is escaped in code, and its quotes and dashes are meant as they are typed.
            "`" => code(
                &text
                    .replace("\\\\", "\0")
                    .replace('\\', "")
                    .replace('\0', "\\")
                    .replace('–', "--")
                    .replace('—', "---"),
            ),
            _ => format!("{mark}{text}{mark}"),
        }
    }

    fn formula(&self, tex: &str, is_apart: bool) -> String {
        let mut expanded = String::new();
        let mut rest = Cursor(tex);
        while !rest.0.is_empty() {
            expanded += &match rest.next_char() {
                "\\" => format!("\\{}", rest.command()),
                // A bar would end a table's cell.
                "|" => "\\vert ".into(),
                other => other.into(),
            };
        }
        match expanded.split_whitespace().collect::<Vec<_>>().join(" ") {
            tex if tex.is_empty() || tex == NOTHING => String::new(),
            tex if is_apart => paragraph(&format!("$${tex}$$")),
            tex => format!("${tex}$"),
        }
    }

    fn leave_out(&mut self, what: String) -> String {
        if !self.unknown.contains(&what) && self.unknown.len() < 100 {
            self.unknown.push(what);
        }
        String::new()
    }

    fn image(&mut self, name: &str) -> String {
        let file = (self.picture)(name.trim());
        paragraph(&format!("{}{}", if is_a_picture(&file) { "!" } else { "" }, file_link(&file)))
    }

    fn command(&mut self, rest: &mut Cursor) -> String {
        let name = rest.command();
        if let Some(&(_, arguments)) = LAYOUT.iter().find(|(known, _)| *known == name) {
            (0..arguments).for_each(|_| _ = rest.argument());
            return String::new();
        }
        if let Some((_, symbol)) = SYMBOLS.iter().find(|(known, _)| *known == name) {
            return (*symbol).into();
        }
        if let Some(&(_, mark)) = ACCENTS.iter().find(|(known, _)| *known == name) {
            let letter = self.text(rest.argument());
            return if letter.is_empty() {
                plain_markdown(name)
            } else {
                letter.chars().chain([mark]).nfc().collect()
            };
        }
        match name {
            "begin" => self.environment(rest),
            "problemname" | "title" => {
                self.title = Some(self.text(rest.argument()).replace('\\', ""));
                String::new()
            }
            "section" => paragraph(&format!("## {}", on_one_line(&self.text(rest.argument())))),
            "subsection" | "subsubsection" | "paragraph" => {
                paragraph(&format!("### {}", on_one_line(&self.text(rest.argument()))))
            }
            "textbf" => self.styled(rest.argument(), "**"),
            "emph" | "textit" | "textsl" | "underline" => self.styled(rest.argument(), "*"),
            "texttt" | "t" => self.styled(rest.argument(), "`"),
            "text" | "textrm" | "textsf" | "textsc" | "mbox" | "centerline" => self.text(rest.argument()),
            "url" => format!("<{}>", rest.argument()),
            "href" => {
                let address = rest.argument();
                format!("[{}](<{address}>)", self.text(rest.argument()))
            }
            "footnote" => format!(" ({})", on_one_line(&self.text(rest.argument()))),
            "includegraphics" => self.image(rest.argument()),
            "illustration" => {
                let _width = rest.argument();
                let picture = self.image(rest.argument());
                picture + &self.styled(&rest.argument().replace('~', " "), "*") + "\n\n"
            }
            "caption" => paragraph(&self.styled(rest.argument(), "*")),
            "\\" | "newline" => {
                rest.option();
                "\\\n".into()
            }
            "question" | "part" | "subpart" | "choice" | "CorrectChoice" | "correctchoice" => {
                let points = rest.option().map(|points| format!("({} points) ", self.text(points)));
                let bullet = if name.ends_with("hoice") { "- " } else { "" };
                format!("\n\n{bullet}{}", points.unwrap_or_default())
            }
            _ if !name.starts_with(|c: char| c.is_ascii_alphabetic()) => plain_markdown(name),
            // Its arguments are then read as text.
            _ => self.leave_out(format!("\\{name}")),
        }
    }

    fn environment(&mut self, rest: &mut Cursor) -> String {
        let name = rest.argument();
        let mut body = Cursor(rest.until(&format!("\\end{{{name}}}"), Some(&format!("\\begin{{{name}}}"))));
        match name.trim_end_matches('*') {
            code if VERBATIM.contains(&code) => {
                match code {
                    "minted" => _ = body.argument(),
                    "lstlisting" | "Verbatim" => _ = body.option(),
                    _ => {}
                }
                paragraph(code_block(body.0.trim_matches('\n')).trim_end())
            }
            "equation" | "displaymath" => self.formula(body.0, true),
            "align" | "eqnarray" | "gather" => {
                self.formula(&format!("\\begin{{aligned}}{}\\end{{aligned}}", body.0), true)
            }
            "itemize" | "description" => self.list(body, "- "),
            "enumerate" => self.list(body, "1. "),
            "tabular" => {
                body.argument();
                self.table(body)
            }
            "tikzpicture" | "pspicture" | "picture" => self.leave_out(format!("its {name}")),
            other => {
                body.option();
                let arguments = [("minipage", 1), ("subfigure", 1), ("wrapfigure", 2)]
                    .iter()
                    .find(|(known, _)| *known == other);
                (0..arguments.map_or(0, |(_, count)| *count)).for_each(|_| _ = body.argument());
                let heading = if ["Input", "Output", "Interaction"].contains(&other) {
                    format!("## {other}\n\n")
                } else {
                    String::new()
                };
                paragraph(&(heading + &self.text(body.0)))
            }
        }
    }

    fn list(&mut self, body: Cursor, bullet: &str) -> String {
        let mut items = Vec::new();
        for mut item in body.split("\\item").into_iter().skip(1).map(Cursor) {
            let label = item.option().map(|label| self.styled(label, "**") + " ").unwrap_or_default();
            let indented = self.text(item.0).replace('\n', &format!("\n{:1$}", "", bullet.len()));
            items.push(format!("{bullet}{label}{indented}"));
        }
        paragraph(&items.join("\n"))
    }

    fn table(&mut self, body: Cursor) -> String {
        let mut cells = |row| {
            Vec::from_iter(Cursor(row).split("&").into_iter().map(|cell| on_one_line(&self.text(cell))))
        };
        let mut rows = Vec::from_iter(
            body.split("\\\\").into_iter().map(&mut cells).filter(|row| !row.concat().is_empty()),
        );
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        if let Some(heading) = rows.first_mut() {
            heading.resize(columns, String::new());
            rows.insert(1, vec!["---".into(); columns]);
        }
        paragraph(&Vec::from_iter(rows.iter().map(|row| format!("| {} |", row.join(" | ")))).join("\n"))
    }
}

fn code(text: &str) -> String {
    if text.contains('`') { format!("`` {text} ``") } else { format!("`{text}`") }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn converted(latex: &str) -> Converted {
        convert(latex, &[("n".into(), "10".into())], &|name| format!("{name}.png")).unwrap()
    }

    #[test]
    fn the_common_commands_become_markdown() {
        for (latex, markdown) in [
            ("a  b % c\n d\n\n\n\\section*{In}\ne", "a b d\n\n## In\n\ne"),
            ("\\textbf{a \\emph{b}} {\\em c} \\texttt{x\\_1--} \\verb|%_|", "**a *b*** *c* `x_1--` `%_`"),
            ("``5\\%'' --- a*b <i> \\\"o\\'{e}", "“5%” — a\\*b \\<i\\> öé"),
            (
                "\\newcommand{\\m}{10^5}$ |a| \\le\n\\m $ \\[\\constant{n}\\]",
                "$\\vert a\\vert \\le {10^5}$\n\n$$10$$",
            ),
            (
                "\\begin{enumerate}\\item a\\begin{itemize}\\item b\\end{itemize}\\item c\\end{enumerate}",
                "1. a\n   \n   - b\n1. c",
            ),
            (
                "\\begin{tabular}{|l|l|}\\hline a & b \\\\ \\hline $1$ & \\& \\\\ \\hline\\end{tabular}",
                "| a | b |\n| --- | --- |\n| $1$ | \\& |",
            ),
            (
                "\\begin{figure}[h]\\centering\\includegraphics[width=3cm]{a}\\caption{b}\\end{figure}",
                "![a.png](<a.png>)\n\n*b*",
            ),
            ("\\begin{verbatim}\n 1 % {\n\\end{verbatim}", "```text\n 1 % {\n```"),
        ] {
            assert_eq!(converted(latex).markdown, markdown, "{latex}");
        }
    }

    #[test]
    fn what_is_left_out_is_named_and_its_text_is_kept() {
        let Converted { markdown, title, unknown } =
            converted("\\problemname{A\\&B}\\odd{text}\\begin{tikzpicture}x\\end{tikzpicture}");
        assert_eq!(
            (&*markdown, title.unwrap(), unknown.join(", ")),
            ("text", "A&B".into(), "\\odd, its tikzpicture".into())
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1000))]

        #[test]
        fn no_text_grows_without_bound(latex in r"(\\def\\a\{\\a\\a\}|\\a|\\begin\{tabular\}|\\begin\{itemize\}|\\item|\\verb|[\\{}$&%\[é\n ]){0,20}") {
            let length = convert(&latex, &[], &|name| name.into()).map_or(0, |converted| converted.markdown.len());
            prop_assert!(length < 100_000);
        }
    }
}

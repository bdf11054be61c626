//! Works out what a LaTeX statement prints, before it is converted. It expands the file's macros, and removes the text
//! that LaTeX would not print or that is plainly not for students.

mod macros;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use self::macros::Macro;
use super::latex_cursor::Cursor;

/// The environments whose contents are printed as they are typed.
pub const VERBATIM: [&str; 5] = ["verbatim", "Verbatim", "lstlisting", "minted", "alltt"];

/// These are hidden even where a document would print them, since it may be the teacher's copy.
#[rustfmt::skip]
const HIDDEN_ENVIRONMENTS: [&str; 12] = [
    "comment", "solution", "solutions", "solutionorbox", "solutionorlines", "solutionordottedlines", "solutionorgrid",
    "solutionbox", "answer", "answers", "CCSXML", "filecontents",
];

#[rustfmt::skip]
const HIDDEN_COMMANDS: [&str; 16] = [
    "phantom", "hphantom", "vphantom", "todo", "missingfigure", "fixme", "fxnote", "pdfcomment", "index", "typeout",
    "message", "ignore", "comment", "hide", "solution", "answer",
];

/// The ways to name white, after `\color` or `\textcolor`.
const WHITE: [&str; 6] =
    ["{white}", "{White}", "[rgb]{1,1,1}", "[RGB]{255,255,255}", "[HTML]{FFFFFF}", "[gray]{1}"];

/// White text is visible in the rest of a paragraph or table that has one of these.
const BACKGROUNDS: [&str; 5] = ["rowcolor", "cellcolor", "columncolor", "colorbox", "fcolorbox"];

/// An empty group stands for what is removed, so that `$\phantom{a}$` does not become `$$`.
pub const NOTHING: &str = "{}";

/// These bound what conditionals and macros can cost.
const MOST_DEPTH: usize = 40;
const MOST_EXPANDED: usize = 256 << 10;

/// It fails if a conditional or a hidden environment has no end, since nobody could say what that hides,
/// or if a limit is reached.
pub fn visible_latex(latex: &str) -> Result<String, String> {
    let mut filter = Filter {
        hidden_environments: HIDDEN_ENVIRONMENTS.map(String::from).into(),
        macros: HashMap::new(),
        unreadable: HashSet::new(),
        room_to_expand: MOST_EXPANDED,
        switches: HashMap::from([
            ("iftrue".into(), true),
            ("iffalse".into(), false),
            ("ifprintanswers".into(), false),
        ]),
        aliases: HashMap::new(),
        has_a_background: false,
        fault: None,
        depth: 0,
    };
    let visible = filter.visible(&without_comments(latex));
    filter.fault.map_or(Ok(visible), Err)
}

/// If the cursor is at something that is printed as it is typed, such as `\verb|%|`, takes all of that.
fn take_verbatim<'a>(rest: &mut Cursor<'a>) -> Option<&'a str> {
    let mut ahead = Cursor(rest.0);
    let closing = match ahead.skip("\\").then(|| ahead.command())? {
        "verb" | "lstinline" | "mintinline" => {
            return inline_code(rest.0).map(|(length, _)| rest.take(length));
        }
        "url" | "href" => "}".to_owned(),
        "begin" => {
            let is_next =
                |name: &&str| ahead.0.strip_prefix('{').is_some_and(|inner| inner.starts_with(name));
            format!("\\end{{{}", VERBATIM.into_iter().find(is_next)?)
        }
        _ => return None,
    };
    let left = ahead.0.find(&closing).map_or(0, |at| ahead.0.len() - at - closing.len());
    Some(rest.take(rest.0.len() - left))
}

/// If the text begins with a command such as `\verb|code|`, gives the length of all that, and the code.
/// The code ends with its line at the latest.
pub fn inline_code(text: &str) -> Option<(usize, &str)> {
    let mut rest = Cursor(text.strip_prefix('\\')?);
    match rest.command() {
        "verb" => _ = rest.skip("*"),
        "lstinline" => _ = rest.option(),
        "mintinline" => _ = rest.argument(),
        _ => return None,
    }
    let closing = match rest.next_char().chars().next()? {
        '{' => '}',
        same => same,
    };
    let code = rest.take(rest.0.find([closing, '\n']).unwrap_or(rest.0.len()));
    rest.next_char();
    Some((text.len() - rest.0.len(), code))
}

fn without_comments(latex: &str) -> String {
    let mut kept = String::new();
    let mut rest = Cursor(latex);
    while !rest.0.is_empty() {
        if let Some(verbatim) = take_verbatim(&mut rest) {
            kept += verbatim;
        } else if rest.skip("%") {
            rest.take(rest.0.find('\n').unwrap_or(rest.0.len()));
            // A comment takes its line end with it, but a blank line after it still ends the paragraph.
            if !rest.0.starts_with("\n\n") {
                rest.skip("\n");
            }
        } else if rest.skip("\\") {
            kept.push('\\');
            kept += rest.next_char();
        } else {
            kept += rest.next_char();
        }
    }
    kept
}

/// What a document has defined so far.
struct Filter {
    hidden_environments: HashSet<String>,
    macros: HashMap<String, Rc<Macro>>,
    /// The macros whose arguments end at a delimiter, as after `\def\note#1\end`.
    unreadable: HashSet<String>,
    room_to_expand: usize,
    /// The conditionals whose values are known, such as `ifsolutions`.
    switches: HashMap<String, bool>,
    /// Other names for the commands that begin, end or set a conditional.
    aliases: HashMap<String, String>,
    has_a_background: bool,
    /// The first reason why the document cannot be read.
    fault: Option<String>,
    depth: usize,
}

impl Filter {
    fn visible(&mut self, latex: &str) -> String {
        if self.depth == MOST_DEPTH {
            self.fault
                .get_or_insert(format!("its macros and conditionals are nested over {MOST_DEPTH} deep"));
        }
        if self.fault.is_some() {
            return String::new();
        }
        self.depth += 1;
        let mut kept = String::new();
        let mut rest = Cursor(latex);
        while !rest.0.is_empty() {
            if let Some(verbatim) = take_verbatim(&mut rest) {
                kept += verbatim;
            } else if rest.skip("\\") {
                kept += &self.command(&mut rest);
            } else {
                self.has_a_background &= !rest.0.starts_with("\n\n");
                kept += rest.next_char();
            }
        }
        self.depth -= 1;
        kept
    }

    /// What is to stand for the command whose backslash has just been read.
    fn command(&mut self, rest: &mut Cursor) -> String {
        let name = self.meaning(rest.command());
        let name = name.as_str();
        if let Some(known) = self.macros.get(name).cloned() {
            return self.expand(&known, rest);
        }
        if self.unreadable.contains(name) {
            self.fault.get_or_insert(format!(
                "\\{name} has delimited arguments, which cannot be read; define it with \\newcommand"
            ));
        }
        if let Some((switch, value)) = self.switch_set_by(name) {
            self.switches.insert(switch, value);
            return String::new();
        }
        self.has_a_background |= BACKGROUNDS.contains(&name);
        match name {
            "begin" => return self.begin(rest),
            "end" if rest.0.starts_with("{document}") => {
                rest.0 = "";
                return "\\end{document}".into();
            }
            "endinput" => rest.0 = "",
            "newif" => _ = self.switches.insert(defined_name(rest).into(), false),
            "let" => {
                let alias = defined_name(rest);
                rest.0 = rest.0.trim_start_matches([' ', '=']);
                let target = defined_name(rest);
                if target == "@" && rest.skip("gobble") {
                    self.add_macro(alias, vec![None; 1 + usize::from(rest.skip("two"))], "");
                } else if !self.add_alias(alias, target)
                    && let Some(known) = self.macros.get(target).cloned()
                {
                    self.macros.insert(alias.into(), known);
                }
            }
            "unless" => {
                let conditional = self.meaning(defined_name(rest));
                return self.conditional(&conditional, true, rest);
            }
            "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand" | "def" | "gdef" => {
                self.define(name, rest);
            }
            "NewDocumentCommand" | "RenewDocumentCommand" | "DeclareDocumentCommand" => {
                self.define_by_letters(rest)
            }
            "color" if self.takes_invisible_colour(rest) => skip_coloured_text(rest),
            "newenvironment" | "renewenvironment" | "NewEnviron" | "RenewEnviron" => {
                self.define_environment(name, rest)
            }
            "excludecomment" | "excludeversion" => {
                _ = self.hidden_environments.insert(rest.argument().into())
            }
            "textcolor" if self.takes_invisible_colour(rest) => _ = rest.argument(),
            "fillin" | "answerline" => {
                rest.option();
                rest.option();
                return r"\_\_\_\_".into();
            }
            "newboolean" | "newtoggle" | "togglefalse" | "toggletrue" => {
                _ = self.switches.insert(format!("if{}", rest.argument()), name == "toggletrue")
            }
            "setboolean" => {
                _ = self.switches.insert(format!("if{}", rest.argument()), rest.argument() == "true")
            }
            "iftoggle" | "ifthenelse" => {
                let test = rest.argument().trim();
                let switch =
                    test.strip_prefix("\\boolean{").and_then(|inner| inner.strip_suffix('}')).unwrap_or(test);
                let branches = (rest.argument(), rest.argument());
                return self.choose(name, self.switches.get(&format!("if{switch}")).copied(), branches);
            }
            _ if HIDDEN_COMMANDS.contains(&name) => {
                rest.argument();
                return NOTHING.into();
            }
            _ if self.is_a_conditional(name, rest) => return self.conditional(name, false, rest),
            // Which branch of a macro such as `\ifstrempty` is printed depends on more than this file says.
            _ if name.starts_with("if") && name != "iff" => {
                while rest.0.trim_start().starts_with('{') {
                    rest.argument();
                }
                return format!("\\{name}{NOTHING}");
            }
            _ => return format!("\\{name}"),
        }
        String::new()
    }

    fn takes_invisible_colour(&self, rest: &mut Cursor) -> bool {
        !self.has_a_background && WHITE.iter().any(|white| rest.skip(white))
    }

    fn meaning(&self, command: &str) -> String {
        self.aliases.get(command).map_or(command, String::as_str).into()
    }

    /// False if `target` has nothing to do with conditionals.
    fn add_alias(&mut self, alias: &str, target: &str) -> bool {
        let target = self.meaning(target);
        let matters = self.switches.contains_key(&target)
            || self.switch_set_by(&target).is_some()
            || ["fi", "else"].contains(&target.as_str());
        if matters {
            self.aliases.insert(alias.into(), target);
        }
        matters
    }

    /// A command that begins with `if` needs a `\fi`, unless it is a macro with arguments in braces, or the sign `\iff`.
    fn is_a_conditional(&self, command: &str, rest: &Cursor) -> bool {
        let may_be_one = command.starts_with("if") && command != "iff" && !self.macros.contains_key(command);
        self.switches.contains_key(command) || (may_be_one && !rest.0.starts_with('{'))
    }

    /// Reads up to a conditional's `\fi`, and gives what comes before and after its `\else`. `None` if it has no `\fi`.
    fn branches<'a>(&self, rest: &mut Cursor<'a>) -> Option<(&'a str, &'a str)> {
        let all = rest.0;
        let mut depth = 0;
        let mut else_place = None;
        while let Some(backslash) = rest.0.find('\\') {
            rest.take(backslash + 1);
            let start = all.len() - rest.0.len() - 1;
            match self.meaning(rest.command()).as_str() {
                "fi" if depth == 0 => {
                    let in_two = |(before, after)| (&all[..before], &all[after..start]);
                    return Some(else_place.map_or((&all[..start], ""), in_two));
                }
                "fi" => depth -= 1,
                "else" if depth == 0 => else_place = Some((start, all.len() - rest.0.len())),
                "newif" => _ = defined_name(rest),
                command if self.is_a_conditional(command, rest) => depth += 1,
                _ => {}
            }
        }
        rest.0 = "";
        None
    }

    /// `\solutionstrue` sets `\ifsolutions`.
    fn switch_set_by(&self, command: &str) -> Option<(String, bool)> {
        let (stem, value) = command
            .strip_suffix("true")
            .zip(Some(true))
            .or(command.strip_suffix("false").zip(Some(false)))?;
        let switch = format!("if{stem}");
        self.switches.contains_key(&switch).then_some((switch, value))
    }

    fn begin(&mut self, rest: &mut Cursor) -> String {
        let name = rest.argument();
        if !self.hidden_environments.contains(name.trim_end_matches('*')) {
            return format!("\\begin{{{name}}}");
        }
        let all = rest.0.len();
        if rest.until(&format!("\\end{{{name}}}"), Some(&format!("\\begin{{{name}}}"))).len() == all {
            self.fault.get_or_insert(format!("\\begin{{{name}}} has no \\end{{{name}}}"));
        }
        String::new()
    }

    fn conditional(&mut self, name: &str, is_negated: bool, rest: &mut Cursor) -> String {
        let value = match name {
            "ifdefined" => Some(self.macros.contains_key(defined_name(rest))),
            "if" if rest.skip("0") => Some(false),
            _ => self.switches.get(name).copied(),
        };
        let Some(branches) = self.branches(rest) else {
            self.fault.get_or_insert(format!("\\{name} has no \\fi to end it"));
            return String::new();
        };
        self.choose(name, value.map(|value| value != is_negated), branches)
    }

    /// A conditional whose value is not known loses both its branches, and its name is left for the note on that.
    fn choose(&mut self, name: &str, value: Option<bool>, (if_true, if_false): (&str, &str)) -> String {
        match value {
            Some(value) => self.visible(if value { if_true } else { if_false }),
            None => format!("\\{name}{NOTHING}"),
        }
    }

    fn define_environment(&mut self, command: &str, rest: &mut Cursor) {
        let name = rest.argument();
        rest.option();
        let opening = rest.argument();
        let hides = if command.ends_with("Environ") {
            !self.visible(opening).contains("\\BODY")
        } else {
            rest.argument();
            let chooses = opening.matches("\\if").count() > opening.matches("\\fi").count();
            chooses
                || ["\\comment", "\\setbox", "\\lrbox", "{lrbox}"].iter().any(|sign| opening.contains(sign))
        };
        if hides {
            self.hidden_environments.insert(name.into());
        }
    }
}

/// Skips the text that a `\color` applies to: up to the next one, or the end of its group or environment.
fn skip_coloured_text(rest: &mut Cursor) {
    while !rest.0.is_empty()
        && !["}", "\\color{", "\\color[", "\\normalcolor", "\\end{"].iter().any(|end| rest.0.starts_with(end))
    {
        if rest.skip("\\begin") {
            rest.until("\\end", Some("\\begin"));
            rest.argument();
        } else if rest.skip("{") {
            rest.until("}", Some("{"));
        } else if rest.next_char() == "\\" {
            rest.next_char();
        }
    }
}

/// The name in `\name` or `{\name}`.
fn defined_name<'a>(rest: &mut Cursor<'a>) -> &'a str {
    rest.0 = rest.0.trim_start();
    if rest.skip("\\") { rest.command() } else { rest.argument().trim().trim_start_matches('\\') }
}

#[cfg(test)]
mod tests {
    use super::super::from_latex::convert;

    fn shown(latex: &str) -> String {
        convert(latex, &[], &|name| name.into()).unwrap().markdown
    }

    #[test]
    fn nothing_hidden_reaches_the_statement() {
        for hidden in [
            "% SECRET \\begin{verbatim}\n",
            "\\newif\\ifkey \\newcommand{\\show}{\\keytrue} \\def\\more{\\keytrue{}} \\ifkey SECRET \\fi \\unless\\ifkey \\else SECRET \\fi",
            "\\let\\ifkey\\iffalse \\ifkey SECRET \\newif\\ifq \\fi \\newcommand{\\off}{\\iffalse} \\off SECRET \\fi \\ifstrempty{x}{SECRET}{SECRET}",
            "\\todo [inline] {SECRET} {\\color{white}SECRET} \\NewDocumentCommand{\\mine}{O{m} m}{} \\mine[SECRET]{SECRET}",
            "\\color{White}SECRET {SECRET} \\begin{center}SECRET\\end{center} SECRET\\color{black} \\textcolor[rgb]{1,1,1}{SECRET}",
            "\\let\\mine\\@gobble \\providecommand{\\mine}[1]{#1} \\mine{SECRET}",
            "\\iffalse SECRET \\ifx\\a\\b SECRET \\else SECRET \\fi $a \\iff b$ SECRET \\fi",
            "\\if0 SECRET \\fi \\iftrue \\else SECRET \\fi \\ifdefined\\key SECRET \\fi \\ifx\\key\\undefined \\else SECRET \\fi",
            "\\newif\\ifkey \\ifkey SECRET \\fi \\keytrue \\ifkey \\else SECRET \\fi \\ifprintanswers SECRET \\fi",
            "\\begin{comment} { SECRET \\end{comment} \\begin{solution}[2cm] SECRET \\end{solution}",
            "\\excludecomment{key} \\begin{key} SECRET \\end{key} \\NewEnviron{staff}{} \\begin{staff} SECRET \\end{staff}",
            "\\newenvironment{key}{\\comment}{\\endcomment} \\begin{key} SECRET \\end{key}",
            "\\todo[inline]{SECRET {SECRET}} \\phantom{SECRET} \\textcolor{white}{SECRET} $\\vphantom{SECRET}$",
            "\\newcommand{\\mine}[1]{} \\mine{SECRET} \\long\\def\\also#1#2{} \\also{SECRET}{SECRET} $\\mine{SECRET}$",
            "\\newif\\ifkey \\newcommand\\key[2][x]{\\ifkey #2\\fi} \\key[SECRET]{SECRET} \\ifthenelse{\\boolean{key}}{SECRET}{}",
        ] {
            assert_eq!(shown(&format!("a {hidden} b")), "a b", "{hidden}");
        }
        assert_eq!(shown("\\begin{document}a\\end{document} SECRET"), "a");
    }

    #[test]
    fn a_percent_sign_begins_a_comment_wherever_latex_says_so() {
        for (latex, markdown) in [
            ("see https://example.org % SECRET", "see https://example.org"),
            ("\\verb|5%| \\url{https://example.org/a%20b} % SECRET", "`5%` <https://example.org/a%20b>"),
            ("\\lstinline[language=C]|a % b| \\mintinline{c}{c % d} % SECRET", "`a % b` `c % d`"),
            ("a\\\\% SECRET\nb 5\\% % SECRET\n\nc", "a\\\nb 5%\n\nc"),
            (
                "\\begin{lstlisting}\na % b \\iffalse\n\\end{lstlisting} % SECRET",
                "```text\na % b \\iffalse\n```",
            ),
        ] {
            assert_eq!(shown(latex), markdown);
        }
    }

    #[test]
    fn what_latex_prints_is_kept() {
        let latex = "\\newcommand{\\pair}[2]{\\textbf{#1}} \\pair{a}{SECRET} \\iffalse SECRET \\else b \\fi \\def\\answer{c} \\answer{} $x$2";
        assert_eq!(shown(latex), "**a** b c $x2$");
        assert_eq!(shown("\\newcommand{\\answer}[1]{\\textbf{#1}} print \\answer{YES}"), "print **YES**");
        assert_eq!(
            shown("\\newcommand{\\range}[2][1]{from #1 to \\$#2} \\range{9}, \\answerline[SECRET]"),
            "from 1 to \\$9, \\_\\_\\_\\_"
        );
        assert_eq!(
            shown(
                "\\newboolean{key} \\ifthenelse{\\boolean{key}}{SECRET}{a} \\textcolor{red}{b} \\textless{} c"
            ),
            "a b \\< c"
        );
        let on_black = shown("\\colorbox{black}{\\textcolor{white}{heading}}\n\n\\textcolor{white}{SECRET}");
        assert!(on_black.contains("heading") && !on_black.contains("SECRET"), "{on_black}");
        assert_eq!(shown("\\newenvironment{hint}{\\ifmmode\\fi}{} \\begin{hint}a\\end{hint}"), "a");
        assert_eq!(
            shown("\\def\\bi{\\begin{itemize}} \\def\\ei{\\end{itemize}} \\bi \\item a \\item b \\ei"),
            shown("\\begin{itemize} \\item a \\item b \\end{itemize}")
        );
    }

    #[test]
    fn a_statement_is_refused_if_nobody_could_say_what_it_hides() {
        for (latex, cause) in [
            ("a \\iffalse b", "\\iffalse has no \\fi to end it"),
            ("a \\begin{solution} b", "\\begin{solution} has no \\end{solution}"),
            ("\\def\\note#1\\stop{} \\note b \\stop", "\\note has delimited arguments"),
        ] {
            let fault = convert(latex, &[], &|name| name.into()).err().unwrap();
            assert!(fault.starts_with(cause), "{fault}");
        }
    }
}

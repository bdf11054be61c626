//! Works out what a LaTeX statement prints, before it is converted. It expands the file's macros, and removes the text
//! that LaTeX would not print or that is plainly not for students.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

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

/// These are hidden even if the document defines them to be printed.
const ALWAYS_HIDDEN_COMMANDS: [&str; 2] = ["solution", "todo"];

/// An empty group stands for what is removed, so that `$\phantom{a}$` does not become `$$`.
pub const NOTHING: &str = "{}";

/// These bound what conditionals and macros can cost. Even an empty expansion counts as a few bytes.
const MOST_DEPTH: usize = 40;
const MOST_EXPANDED: usize = 256 << 10;
const LEAST_EXPANSION: usize = 16;

/// It fails if a conditional has no end, since nobody could say what that hides, or if a limit is reached.
pub fn visible_latex(latex: &str) -> Result<String, String> {
    let mut filter = Filter {
        hidden_environments: HIDDEN_ENVIRONMENTS.map(String::from).into(),
        macros: HashMap::new(),
        room_to_expand: MOST_EXPANDED,
        switches: HashMap::from([
            ("iftrue".into(), true),
            ("iffalse".into(), false),
            ("ifprintanswers".into(), false),
        ]),

        aliases: HashMap::new(),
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

struct Macro {
    /// One for each parameter. An optional one has its default.
    defaults: Vec<Option<String>>,
    body: String,
}

/// What a document has defined so far.
struct Filter {
    hidden_environments: HashSet<String>,
    macros: HashMap<String, Rc<Macro>>,
    room_to_expand: usize,
    /// The conditionals whose values are known, such as `ifsolutions`.
    switches: HashMap<String, bool>,

    /// Other names for the commands that begin, end or set a conditional.
    aliases: HashMap<String, String>,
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
        if let Some((switch, value)) = self.switch_set_by(name) {
            self.switches.insert(switch, value);
            return String::new();
        }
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
                if !self.add_alias(alias, target)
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
                self.define(rest);
            }
            "NewDocumentCommand" | "RenewDocumentCommand" | "DeclareDocumentCommand" => {
                self.define_by_letters(rest)
            }
            "color" if rest.skip("{white}") => {
                rest.until("}", Some("{"));
                return "}".into();
            }
            "newenvironment" | "renewenvironment" | "NewEnviron" | "RenewEnviron" => {
                self.define_environment(name, rest)
            }
            "excludecomment" | "excludeversion" => {
                _ = self.hidden_environments.insert(rest.argument().into())
            }
            "textcolor" if rest.skip("{white}") => _ = rest.argument(),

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
        rest.until(&format!("\\end{{{name}}}"), Some(&format!("\\begin{{{name}}}")));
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

    fn define(&mut self, rest: &mut Cursor) {
        rest.skip("*");
        let name = defined_name(rest);
        // `\newcommand` counts its parameters, and `\def` lists them.
        let counted = rest.option().and_then(|count| count.trim().parse::<usize>().ok());
        let default = rest.option();
        let listed = rest.take(rest.0.find('{').unwrap_or(rest.0.len())).matches('#').count();
        let mut defaults = vec![None; counted.unwrap_or(listed).min(9)];
        if let Some(first) = defaults.first_mut() {
            *first = default.map(String::from);
        }
        self.add_macro(name, defaults, rest.argument());
    }

    /// `\NewDocumentCommand` has a letter for each parameter, which is `m` if the argument is in braces.
    fn define_by_letters(&mut self, rest: &mut Cursor) {
        let name = defined_name(rest);
        let mut letters = Cursor(rest.argument());
        let mut defaults = Vec::new();
        while !letters.0.is_empty() && defaults.len() < 9 {
            match letters.next_char() {
                "m" => defaults.push(None),
                "O" => defaults.push(Some(letters.argument().into())),
                "o" | "s" => defaults.push(Some(String::new())),
                _ => {}
            }
        }
        self.add_macro(name, defaults, rest.argument());
    }

    fn add_macro(&mut self, name: &str, defaults: Vec<Option<String>>, body: &str) {
        let is_an_alias = defaults.is_empty()
            && body.trim().strip_prefix('\\').is_some_and(|target| self.add_alias(name, target));
        if !is_an_alias {
            let body = if ALWAYS_HIDDEN_COMMANDS.contains(&name) { "" } else { body };
            self.macros.insert(name.into(), Rc::new(Macro { defaults, body: body.into() }));
        }
    }

    fn expand(&mut self, Macro { defaults, body }: &Macro, rest: &mut Cursor) -> String {
        let mut arguments = Vec::new();
        for default in defaults {
            arguments.push(match default {
                Some(default) => rest.option().unwrap_or(default),
                None => rest.argument(),
            });
        }
        let mut expanded = String::new();
        for (place, piece) in body.split('#').enumerate() {
            let number =
                if place == 0 { None } else { piece.chars().next().and_then(|digit| digit.to_digit(10)) };
            let argument = number.and_then(|number| arguments.get((number as usize).checked_sub(1)?));
            let pieces = match argument {
                Some(argument) => [argument, &piece[1..]],
                None => [if place == 0 { "" } else { "#" }, piece],
            };
            let Some(room) =
                self.room_to_expand.checked_sub(LEAST_EXPANSION + pieces[0].len() + pieces[1].len())
            else {
                self.fault.get_or_insert(format!("its macros expand to over {} KiB", MOST_EXPANDED >> 10));
                return String::new();
            };
            self.room_to_expand = room;
            expanded.extend(pieces);
        }
        format!("{{{}}}", self.visible(&expanded))
    }

    fn define_environment(&mut self, command: &str, rest: &mut Cursor) {
        let name = rest.argument();
        rest.option();
        let opening = rest.argument();
        let hides = if command.ends_with("Environ") {
            !self.visible(opening).contains("\\BODY")
        } else {
            rest.argument();
            ["\\comment", "\\if", "\\setbox", "\\lrbox", "{lrbox}"].iter().any(|sign| opening.contains(sign))
        };
        if hides {
            self.hidden_environments.insert(name.into());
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
        assert_eq!(
            convert("a \\iffalse b", &[], &|name| name.into()).err().unwrap(),
            "\\iffalse has no \\fi to end it"
        );
    }
}

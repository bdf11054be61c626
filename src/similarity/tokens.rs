//! Reads one file into its words and marks, with where its statements and functions are. It takes any text.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};

use tree_sitter::{Node, ParseOptions, Parser, Tree};

use super::grammar::{Grammar, Role};
use crate::model::LanguageId;

/// The parser reports after each hundred steps. An ordinary program takes about one step a byte, and noise can take thousands.
const BYTES_A_REPORT: usize = 10;

/// What a token is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    String,
    SimpleType,
    /// A keyword, a number or punctuation.
    Fixed,
}

/// One word or mark of the code.
pub struct Token<'a> {
    pub kind: Kind,
    /// In lower case, where the language takes no notice of that.
    pub text: Cow<'a, str>,
    pub bytes: Range<usize>,
}

/// Some tokens in a row, by their places.
pub type Span = Range<usize>;

/// One file, as it is compared.
#[derive(Default)]
pub struct Parsed<'a> {
    pub tokens: Vec<Token<'a>>,
    /// In bytes.
    pub comments: Vec<Range<usize>>,
    /// Each with the number of the node that holds it, in the order that they end.
    pub statements: Vec<(Span, usize)>,
    /// In the order that they end.
    pub functions: Vec<Span>,
    /// The first line that does not parse, from 1.
    pub fault: Option<usize>,
    pub source: &'a str,
    ignores_case: bool,
}

impl<'a> Parsed<'a> {
    pub fn new(text: &'a str, language: LanguageId) -> Self {
        let ignores_case = language.0 == "pascal";
        let mut parsed = Self { source: text, ignores_case, ..Self::default() };
        let grammar = Grammar::of(language);
        match grammar.and_then(|grammar| Some((grammar, parse(grammar, text)?))) {
            Some((grammar, tree)) => parsed.walk(grammar, &tree),
            None => {
                parsed.fault = grammar.map(|_| 1);
                parsed.split(0..text.len());
            }
        }
        parsed
    }

    fn add(&mut self, kind: Kind, bytes: Range<usize>) {
        let Some(text) = self.source.get(bytes.clone()).filter(|text| !text.trim().is_empty()) else {
            return;
        };
        let text = if self.ignores_case { text.to_lowercase().into() } else { text.into() };
        self.tokens.push(Token { kind, text, bytes });
    }

    /// With no grammar, every word is a name, and every other character a mark.
    fn split(&mut self, bytes: Range<usize>) {
        let mut at = bytes.start;
        let is_of_a_word = |c: char| c.is_alphanumeric() || c == '_';
        while let Some(rest) = self.source.get(at..bytes.end)
            && let Some(first) = rest.chars().next()
        {
            let length = rest.find(|c| !is_of_a_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
            let is_a_name = is_of_a_word(first) && !first.is_ascii_digit();
            self.add(if is_a_name { Kind::Name } else { Kind::Fixed }, at..at + length);
            at += length;
        }
    }

    /// With no recursion, since a tree may be as deep as its file is long.
    fn walk(&mut self, grammar: &Grammar, tree: &Tree) {
        let mut cursor = tree.walk();
        // The nodes above the cursor, each with its role, its number and its first token.
        let mut above = Vec::new();
        let mut nodes = 0;
        let mut open_strings = 0;
        loop {
            let node = cursor.node();
            let role = grammar.role(node.kind_id());
            let first = self.tokens.len();
            if self.fault.is_none() && (node.is_error() || node.is_missing()) {
                self.fault = Some(node.start_position().row + 1);
            }
            let is_whole = self.enter(node, role, open_strings > 0);
            if !is_whole && cursor.goto_first_child() {
                nodes += 1;
                open_strings += usize::from(role == Role::String);
                above.push((role, nodes, first));
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some((role, _, first)) = above.pop().filter(|_| cursor.goto_parent()) else { return };
                let span = first..self.tokens.len();
                match role {
                    Role::String => open_strings -= 1,
                    _ if span.is_empty() => {}
                    Role::Function => self.functions.push(span),
                    Role::Statement => {
                        self.statements.push((span, above.last().map_or(0, |parent| parent.1)))
                    }
                    _ => {}
                }
            }
        }
    }

    /// True if there is nothing more to be had from the node's children.
    fn enter(&mut self, node: Node, role: Role, is_in_a_string: bool) -> bool {
        let bytes = node.byte_range();
        let is_a_leaf = node.child_count() == 0;
        match role {
            Role::Name if is_a_leaf => self.add(Kind::Name, bytes),
            // Of what a string has in it, only names count.
            _ if is_in_a_string => return is_a_leaf,
            Role::String => {
                self.add(Kind::String, bytes);
                return is_a_leaf;
            }
            Role::Comment => self.comments.push(bytes),
            Role::SimpleType => self.add(Kind::SimpleType, bytes),
            Role::Unimportant => {}
            Role::Unparsed => self.split(bytes),
            _ if !is_a_leaf => return false,
            _ if node.is_error() => self.split(bytes),
            _ => self.add(Kind::Fixed, bytes),
        }
        true
    }
}

/// `None` if that takes far more work than any program does.
fn parse(grammar: &Grammar, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&grammar.language).ok()?;
    let mut reports_left = 1000 + text.len() / BYTES_A_REPORT;
    let mut count_down = |_: &_| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut count_down);
    parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
}

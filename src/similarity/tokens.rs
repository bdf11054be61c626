//! Splits one file into tokens, and finds its statements and functions. It accepts any text, even if it does not parse.

use std::borrow::Cow;
use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::node_roles::{NodeRole, RoleTable};
use crate::model::LanguageId;
use crate::source::language_ids::PASCAL;
use crate::source::parser::parse;

/// What a token is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    String,
    SimpleType,
    /// A keyword, a number or punctuation.
    Fixed,
}

/// One word or mark of the code.
pub struct CodeToken<'a> {
    pub kind: TokenKind,
    /// In lower case, if the language is not case-sensitive.
    pub text: Cow<'a, str>,
    pub bytes: Range<usize>,
}

/// The indices of some consecutive tokens.
pub type TokenRange = Range<usize>;

/// One file, as it is compared.
#[derive(Default)]
pub struct TokenizedFile<'a> {
    pub tokens: Vec<CodeToken<'a>>,
    /// In bytes.
    pub comments: Vec<Range<usize>>,
    /// Each with the number of the node that holds it, in the order that they end.
    pub statements: Vec<(TokenRange, usize)>,
    /// In the order that they end.
    pub functions: Vec<TokenRange>,
    /// The first line that does not parse, from 1.
    pub fault: Option<usize>,
    pub source: &'a str,
    ignores_case: bool,
}

impl<'a> TokenizedFile<'a> {
    pub fn new(text: &'a str, language: LanguageId) -> Self {
        let ignores_case = language == PASCAL;
        let mut parsed = Self { source: text, ignores_case, ..Self::default() };
        let roles = RoleTable::of(language);
        match roles.zip(parse(text, language)) {
            Some((roles, tree)) => parsed.walk(roles, &tree),
            None => {
                parsed.fault = roles.map(|_| 1);
                parsed.split(0..text.len());
            }
        }
        parsed
    }

    fn add(&mut self, kind: TokenKind, bytes: Range<usize>) {
        let Some(text) = self.source.get(bytes.clone()).filter(|text| !text.trim().is_empty()) else {
            return;
        };
        let text = if self.ignores_case { text.to_lowercase().into() } else { text.into() };
        self.tokens.push(CodeToken { kind, text, bytes });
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
            self.add(if is_a_name { TokenKind::Name } else { TokenKind::Fixed }, at..at + length);
            at += length;
        }
    }

    /// Uses no recursion, since a tree may be as deep as its file is long.
    fn walk(&mut self, roles: &RoleTable, tree: &Tree) {
        let mut cursor = tree.walk();
        // The nodes above the cursor, each with its role, its number and its first token.
        let mut above = Vec::new();
        let mut nodes = 0;
        let mut open_strings = 0;
        loop {
            let node = cursor.node();
            let role = roles.role(node.kind_id());
            let first = self.tokens.len();
            if self.fault.is_none() && (node.is_error() || node.is_missing()) {
                self.fault = Some(node.start_position().row + 1);
            }
            let is_whole = self.enter(node, role, open_strings > 0);
            if !is_whole && cursor.goto_first_child() {
                nodes += 1;
                open_strings += usize::from(role == NodeRole::String);
                above.push((role, nodes, first));
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some((role, _, first)) = above.pop() else { return };
                cursor.goto_parent();
                let span = first..self.tokens.len();
                match role {
                    NodeRole::String => open_strings -= 1,
                    _ if span.is_empty() => {}
                    NodeRole::Function => self.functions.push(span),
                    NodeRole::Statement => {
                        self.statements.push((span, above.last().map_or(0, |parent| parent.1)))
                    }
                    _ => {}
                }
            }
        }
    }

    /// Records the node, and returns true if its children need not be visited.
    fn enter(&mut self, node: Node, role: NodeRole, is_in_a_string: bool) -> bool {
        let bytes = node.byte_range();
        let is_a_leaf = node.child_count() == 0;
        match role {
            NodeRole::Name if is_a_leaf => self.add(TokenKind::Name, bytes),
            // Inside a string, only interpolated names count.
            _ if is_in_a_string => return is_a_leaf,
            NodeRole::String => {
                self.add(TokenKind::String, bytes);
                return is_a_leaf;
            }
            NodeRole::Comment => self.comments.push(bytes),
            NodeRole::SimpleType => self.add(TokenKind::SimpleType, bytes),
            NodeRole::Unimportant => {}
            NodeRole::Unparsed => self.split(bytes),
            _ if !is_a_leaf => return false,
            _ if node.is_error() => self.split(bytes),
            _ => self.add(TokenKind::Fixed, bytes),
        }
        true
    }
}

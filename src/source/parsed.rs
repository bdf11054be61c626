//! One parsed file, and the questions that apply to every language.

use std::collections::BTreeSet;

use tree_sitter::{Node, Tree};

use super::parser;
use super::regions::{self, Region, RegionKind};
use super::tokens::{LITERAL, TokenList};
use crate::model::LanguageId;

/// A source file with its syntax tree. Any text can be parsed.
pub struct ParsedSource<'a> {
    pub text: &'a str,
    pub language: LanguageId,
    pub tokens: TokenList<'a>,
    pub(super) regions: Vec<Region>,
    /// Absent if the language has no grammar, or parsing reached a limit.
    tree: Option<Tree>,
}

impl<'a> ParsedSource<'a> {
    pub fn new(text: &'a str, language: LanguageId) -> Self {
        let tree = parser::parse(text, language);
        let regions = regions::find(text, language, tree.as_ref());
        let tokens = TokenList::new(text, &regions);
        Self { text, language, tokens, regions, tree }
    }

    /// Whether the whole file fits its grammar, so that the tree can be trusted.
    pub fn is_well_formed(&self) -> bool {
        self.tree.as_ref().is_some_and(|tree| !tree.root_node().has_error())
    }

    /// Walks the tree, if there is one, as [`parser::walk`] does.
    pub(super) fn walk<'t>(&'t self, visit: impl FnMut(Node<'t>, usize) -> bool) {
        if let Some(tree) = &self.tree {
            parser::walk(tree, visit);
        }
    }

    pub(super) fn text_of(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or("")
    }

    /// The text with a space for each comment.
    pub fn without_comments(&self) -> String {
        self.replace_regions(|kind, text| if kind == RegionKind::Comment { " " } else { text })
    }

    /// The text with a space for each comment, and `""` for each literal.
    pub fn code(&self) -> String {
        self.replace_regions(|kind, _| if kind == RegionKind::Comment { " " } else { LITERAL })
    }

    /// The text, with `rewrite` applied to each stretch of code between its comments and literals.
    pub fn with_code_rewritten(&self, rewrite: impl Fn(&str) -> String) -> String {
        let mut rewritten = String::with_capacity(self.text.len());
        let mut copied = 0;
        for region in &self.regions {
            rewritten += &rewrite(&self.text[copied..region.bytes.start]);
            rewritten += &self.text[region.bytes.clone()];
            copied = region.bytes.end;
        }
        rewritten + &rewrite(&self.text[copied..])
    }

    fn replace_regions(&self, replacement: impl Fn(RegionKind, &'a str) -> &'a str) -> String {
        let mut replaced = String::with_capacity(self.text.len());
        let mut copied = 0;
        for region in &self.regions {
            replaced += &self.text[copied..region.bytes.start];
            replaced += replacement(region.kind, &self.text[region.bytes.clone()]);
            copied = region.bytes.end;
        }
        replaced + &self.text[copied..]
    }

    /// The words in the file's strings that could be the names of files, or their stems.
    pub fn quoted_words(&self) -> BTreeSet<String> {
        let literals = self.regions.iter().filter(|region| region.kind == RegionKind::Literal);
        let mut quoted = Vec::from_iter(literals.map(|literal| &self.text[literal.bytes.clone()]));
        if self.regions.iter().any(|region| !region.is_closed) {
            quoted = vec![self.text];
        }
        let words = quoted
            .into_iter()
            .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c)));
        words.filter(|word| !word.is_empty()).map(String::from).collect()
    }

    /// Whether a JavaScript file has an `import` statement or `import.meta`, which only a module may have.
    pub fn is_javascript_module(&self) -> bool {
        let tokens = &self.tokens;
        (0..tokens.all().len()).any(|index| {
            tokens.get(index) == "import"
                && tokens.before(index) != "."
                && !["(", ":", ""].contains(&tokens.get(index + 1))
        })
    }
}

//! What a Python file imports, and what it does when it is run.

use std::collections::HashSet;

use tree_sitter::Node;

use super::language_ids::PYTHON;
use super::parsed::ParsedSource;
use super::tokens::{is_word, split_tokens};

/// No file lies deeper than this in a package.
const MAX_MODULE_DEPTH: usize = 20;

/// A statement's names each repeat its package, so without a limit a file's imports could be far larger than the file.
const MAX_IMPORTS: usize = 10_000;

/// How much of a file with a syntax error is parsed a second time for its imports.
const MAX_IMPORT_LINES_BYTES: usize = 32 << 10;

/// One module that an import statement may mean.
#[derive(Debug, PartialEq, Eq)]
pub struct ModuleImport {
    /// How many dots come before the module's name.
    pub level: usize,
    /// For example, `rules/grid`.
    pub path: String,
    /// The statement is outside any block, so it always runs.
    pub is_top_level: bool,
}

/// What a top-level statement does, beyond defining something.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// It reads input, or calls one of the file's own functions, and keeps the result.
    Assignment,
    /// For example, `sys.setrecursionlimit(…)`.
    Setting,
    Command,
}

/// In `from a import b`, both `a` and `a/b` may be modules, so both are listed.
pub fn imports(parsed: &ParsedSource) -> Vec<ModuleImport> {
    let mut imports = imports_in_tree(parsed);
    if !parsed.is_well_formed() && imports.len() < MAX_IMPORTS {
        let recovered = imports_in_tree(&ParsedSource::new(&import_lines(parsed), PYTHON));
        imports.extend(recovered.into_iter().map(|import| ModuleImport { is_top_level: false, ..import }));
    }
    imports
}

/// A syntax error can hide the statements around it. This gives the lines with imports, to be parsed on their own.
fn import_lines(parsed: &ParsedSource) -> String {
    let mut text = String::new();
    for line in parsed.tokens.lines() {
        let tokens = &parsed.tokens.all()[line];
        let Some(keyword) = tokens.iter().position(|token| *token == "import") else { continue };
        let start = tokens[..keyword].iter().rposition(|token| *token == "from").unwrap_or(keyword);
        let kept = tokens[start..].iter().copied().filter(|token| is_word(token) || ".,;*".contains(token));
        let kept = kept.take(MAX_IMPORTS);
        let statement = Vec::from_iter(kept).join(" ");
        text += statement.trim_end_matches([',', ' ']);
        // The names in brackets may all be on later lines.
        text += if statement.ends_with(" import") { " *\n" } else { "\n" };
        if text.len() > MAX_IMPORT_LINES_BYTES {
            break;
        }
    }
    text
}

fn imports_in_tree(parsed: &ParsedSource) -> Vec<ModuleImport> {
    let tokens_of = |node: Node| split_tokens(parsed.text_of(node));
    let mut imports = Vec::new();
    parsed.walk(|node, depth| {
        if imports.len() >= MAX_IMPORTS {
            return false;
        }
        if !["import_statement", "import_from_statement"].contains(&node.kind()) {
            return true;
        }
        let from = node.child_by_field_name("module_name").map(tokens_of).unwrap_or_default();
        let level = from.iter().take_while(|token| **token == ".").count();
        let package = Vec::from_iter(from.into_iter().filter(|token| is_word(token)).take(MAX_MODULE_DEPTH));
        let mut add = |names: &[&str]| {
            if imports.len() < MAX_IMPORTS {
                imports.push(ModuleImport { level, path: names.join("/"), is_top_level: depth == 1 });
            }
        };
        (1..=package.len()).for_each(|length| add(&package[..length]));
        // Each name repeats its package, so a name that no file could have is not repeated.
        if package.iter().map(|name| name.len()).sum::<usize>() > crate::model::NAME_BYTES {
            return false;
        }
        for item in node.children_by_field_name("name", &mut node.walk()) {
            let without_alias = item.child_by_field_name("name").unwrap_or(item);
            let mut names = package.clone();
            for name in
                tokens_of(without_alias).into_iter().filter(|token| is_word(token)).take(MAX_MODULE_DEPTH)
            {
                names.push(name);
                add(&names);
            }
        }
        false
    });
    imports
}

/// The effects of the file's top-level statements.
pub fn effects(parsed: &ParsedSource) -> Vec<Effect> {
    let own_functions = parsed.tokens.all().windows(2).filter(|pair| pair[0] == "def").map(|pair| pair[1]);
    let active: HashSet<&str> = own_functions.chain(["input", "raw_input", "open", "main"]).collect();
    let effect = |tokens: &[&str]| {
        let is_assignment = tokens.iter().take_while(|token| **token != "(").any(|token| *token == "=");
        let is_active = || {
            tokens.contains(&"stdin")
                || tokens.windows(2).any(|pair| pair[1] == "(" && active.contains(pair[0]))
        };
        match tokens {
            [] | ["import" | "from" | "def" | "async" | "class", ..] => None,
            [first, ..] if !is_word(first) && !["(", "["].contains(first) => None,
            ["if" | "for" | "while" | "with" | "try", ..] => Some(Effect::Command),
            _ if is_assignment => is_active().then_some(Effect::Assignment),
            ["sys", ".", function, ..] if function.starts_with("set") => Some(Effect::Setting),
            _ => Some(Effect::Command),
        }
    };
    top_level_statements(parsed).into_iter().filter_map(effect).collect()
}

/// The tokens of each statement. In a file with a syntax error, each unindented line starts a statement.
fn top_level_statements<'p, 'a>(parsed: &'p ParsedSource<'a>) -> Vec<&'p [&'a str]> {
    let tokens = &parsed.tokens;
    let mut starts = Vec::new();
    if parsed.is_well_formed() {
        parsed.walk(|node, depth| {
            if depth == 1 && node.is_named() && !node.is_extra() {
                starts.push(node.start_byte());
            }
            depth == 0
        });
    } else {
        let unindented = tokens.lines().filter(|line| tokens.is_unindented(line.start));
        starts.extend(unindented.map(|line| tokens.offset(line.start)));
    }
    starts.push(parsed.text.len());
    starts.windows(2).map(|pair| tokens.within(pair[0]..pair[1])).collect()
}

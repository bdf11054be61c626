//! The functions and variables that a C or C++ file offers to other files, and those that it expects of them.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::Node;

use super::parsed::ParsedSource;
use super::tokens::{TokenList, is_word};

pub const MAIN_FUNCTIONS: [&str; 3] = ["main", "_tmain", "wmain"];

/// How far to look for the end of a function's head.
const MAX_HEAD_TOKENS: usize = 200;

/// The names that a file has outside any function or class.
#[derive(Default)]
pub struct Symbols {
    /// A member is named with its class, as in `Grid::at`.
    pub defined: HashSet<String>,
    /// The definitions that are `static`.
    pub private: HashSet<String>,
    pub declared: HashSet<String>,
}

impl Symbols {
    pub fn of(parsed: &ParsedSource) -> Self {
        let not_compiled = not_compiled(&parsed.tokens);
        let mut symbols = Self::default();
        let mut class_bodies = Vec::new();
        parsed.walk(|node, _| match node.kind() {
            "field_declaration_list" => {
                // A class that lacks its closing brace may have taken in the rest of the file.
                if !node.has_error() {
                    class_bodies.push(node.byte_range());
                }
                false
            }
            "compound_statement" | "initializer_list" | "parameter_list" => false,
            "function_definition" | "declaration" => {
                if !covers(&not_compiled, node.start_byte()) {
                    symbols.add_declaration(parsed, node);
                }
                true
            }
            _ => true,
        });

        let tokens = &parsed.tokens;
        let is_global = |index: &usize| {
            let offset = tokens.offset(*index);
            !covers(&not_compiled, offset) && !covers(&class_bodies, offset)
        };
        // The grammar misreads an old-style `main` with no type, and one with a macro before it.
        let mains = (0..tokens.all().len()).filter(|&index| defines_main(tokens, index)).filter(is_global);
        symbols.defined.extend(mains.map(|index| tokens.get(index).into()));
        if !parsed.is_well_formed() {
            let starts = tokens.lines().map(|line| line.start).filter(|&start| tokens.is_unindented(start));
            for start in starts.filter(is_global) {
                symbols.recover_function(tokens, start);
            }
        }
        symbols
    }

    fn add(&mut self, name: String, is_definition: bool, is_static: bool) {
        match (is_definition, is_static) {
            (false, _) => self.declared.insert(name),
            (true, true) => self.private.insert(name),
            (true, false) => self.defined.insert(name),
        };
    }

    fn add_declaration(&mut self, parsed: &ParsedSource, node: Node) {
        let mut cursor = node.walk();
        let storage = node.children(&mut cursor).filter(|child| child.kind() == "storage_class_specifier");
        let storage = Vec::from_iter(storage.map(|child| parsed.text_of(child)));
        let is_static = storage.contains(&"static");
        let is_extern = storage.contains(&"extern");
        for declarator in node.children_by_field_name("declarator", &mut cursor) {
            let Some((name, is_function)) = declared_name(parsed, declarator) else { continue };
            if !parsed.is_well_formed() && !looks_global(&parsed.tokens, node, is_function) {
                continue;
            }
            let has_body =
                declarator.kind() == "init_declarator" || is_function_body_next(parsed, node, declarator);
            self.add(name, has_body || !(is_function || is_extern), is_static);
        }
    }

    /// Reads the head of a function, such as `static int *find(`, from an unindented line that starts at this token.
    fn recover_function(&mut self, tokens: &TokenList, start: usize) {
        let rest = &tokens.all()[start..];
        let rest = &rest[..rest.len().min(MAX_HEAD_TOKENS)];
        let is_in_head =
            |token: &&&str| is_word(token) || ["*", "&", ":", "<", ">", ",", "~"].contains(token);
        let (head, after_head) = rest.split_at(rest.iter().take_while(is_in_head).count());
        let name = match head {
            _ if after_head.first() != Some(&"(") => return,
            ["return" | "else" | "typedef" | "case", ..] => return,
            [.., scope, ":", ":", name] | [.., scope, ":", ":", "~", name] => format!("{scope}::{name}"),
            [.., before, name] if is_word(name) && (is_word(before) || ["*", "&", ">"].contains(before)) => {
                (*name).into()
            }
            _ => return,
        };
        // A body may lack its opening brace, and a prototype its semicolon.
        let parenthesis = start + head.len();
        let ends_head = |&index: &usize| {
            ["{", ";"].contains(&tokens.get(index))
                || tokens.is_unindented(index)
                || (tokens.starts_line(index) && tokens.before(index) == ")")
        };
        let end = (parenthesis..start + rest.len()).find(ends_head);
        let has_body = end.is_some_and(|end| {
            tokens.get(end) == "{" || (tokens.get(end) != ";" && !tokens.is_unindented(end))
        });
        self.add(name, has_body, head.contains(&"static"));
    }
}

/// Error recovery can move a function's variables, or a loop macro, to the top of the tree. Their indentation remains.
fn looks_global(tokens: &TokenList, declaration: Node, is_function: bool) -> bool {
    (is_function && declaration.child_by_field_name("type").is_some())
        || tokens.is_unindented(tokens.index_at(declaration.start_byte()))
}

/// A prototype that lacks its semicolon can be given the body of the next function, which starts a new line.
fn is_function_body_next(parsed: &ParsedSource, node: Node, declarator: Node) -> bool {
    if node.kind() != "function_definition" {
        return false;
    }
    let mut nested = std::iter::successors(Some(declarator), |outer| outer.child_by_field_name("declarator"));
    let parameters = nested.find_map(|inner| inner.child_by_field_name("parameters"));
    let tokens = &parsed.tokens;
    let next = tokens.index_at(parameters.unwrap_or(declarator).end_byte());
    let is_old_style = node.named_children(&mut node.walk()).any(|child| child.kind() == "declaration");
    is_old_style || !is_word(tokens.get(next)) || !tokens.is_unindented(next)
}

/// Whether the token at this index is the name in a definition of `main`, and not in a call or a prototype.
fn defines_main(tokens: &TokenList, index: usize) -> bool {
    let is_a_member = matches!(tokens.all()[..index], [.., "."] | [.., "-", ">"] | [.., ":", ":"]);
    if !MAIN_FUNCTIONS.contains(&tokens.get(index)) || is_a_member {
        return false;
    }
    let closing = (index..index + MAX_HEAD_TOKENS).find(|&at| [")", "{"].contains(&tokens.get(at)));
    tokens.get(index + 1) == "(" && closing.is_some_and(|at| ![";", ")", ","].contains(&tokens.get(at + 1)))
}

/// The name inside a declarator such as `*Grid::at(int)`, and whether it names a function.
fn declared_name(parsed: &ParsedSource, mut node: Node) -> Option<(String, bool)> {
    let mut is_function = false;
    let mut scope = None;
    loop {
        node = match node.kind() {
            "identifier" | "operator_name" | "destructor_name" => break,
            "qualified_identifier" => {
                scope = node.child_by_field_name("scope");
                node.child_by_field_name("name")?
            }
            "template_function" => node.child_by_field_name("name")?,
            "parenthesized_declarator" | "attributed_declarator" => node.named_child(0)?,
            kind if kind.ends_with("declarator") => {
                is_function = kind == "function_declarator";
                node.child_by_field_name("declarator").or_else(|| node.named_child(0))?
            }
            _ => return None,
        };
    }
    let name = parsed.text_of(node).trim_start_matches('~').replace(char::is_whitespace, "");
    let class = scope.and_then(|scope| parsed.tokens.within(scope.byte_range()).first());
    Some((class.map_or(name.clone(), |class| format!("{class}::{name}")), is_function))
}

/// Whether one of these ranges, which are in order and apart, contains the offset.
fn covers(ranges: &[Range<usize>], offset: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= offset)).is_some_and(|range| range.start <= offset)
}

/// The bytes of directives, and of lines under `#if 0` or under `#ifdef` of a macro that nothing sets, such as `TESTING`.
fn not_compiled(tokens: &TokenList) -> Vec<Range<usize>> {
    let definitions = tokens.all().windows(2).filter(|pair| pair[0] == "define").map(|pair| pair[1]);
    let macros: HashSet<&str> = definitions.chain(["ONLINE_JUDGE", "EVAL", "linux", "unix"]).collect();
    let is_unset = |name: &str| !name.starts_with('_') && !macros.contains(name);
    let mut ranges = Vec::new();
    let mut depth = 0usize;
    // The depth of the outermost conditional whose current branch is left out.
    let mut skipped_at = None;
    let mut continues_directive = false;
    for line in tokens.lines() {
        let words = &tokens.all()[line.clone()];
        let is_directive = continues_directive || words[0] == "#";
        continues_directive = is_directive && words.last() == Some(&"\\");
        if is_directive || skipped_at.is_some() {
            ranges.push(tokens.offset(line.start)..tokens.offset(line.end));
        }
        match words {
            ["#", "if" | "ifdef" | "ifndef", ..] => {
                depth += 1;
                let is_false = match words[1..] {
                    ["ifdef", name] | ["if", "defined", "(", name, ")"] => is_unset(name),
                    ["if", "0"] => true,
                    _ => false,
                };
                skipped_at = skipped_at.or(is_false.then_some(depth));
            }
            ["#", directive @ ("else" | "elif" | "endif"), ..] => {
                skipped_at.take_if(|at| *at == depth);
                depth = depth.saturating_sub(usize::from(*directive == "endif"));
            }
            _ => {}
        }
    }
    ranges
}

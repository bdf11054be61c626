//! The classes and other types that a Java or C# file declares, and the `main` methods in them.

use tree_sitter::Node;

use super::parsed::ParsedSource;
use super::tokens::{TokenList, is_word};

const TYPE_KEYWORDS: [&str; 5] = ["class", "interface", "enum", "record", "struct"];

/// Each holds the names of all its enclosing types, so their number is limited.
const MAX_MAIN_METHODS: usize = 100;

pub struct DeclaredType<'a> {
    pub name: &'a str,
    pub is_public: bool,
    /// It is inside another type, or inside a method.
    pub is_nested: bool,
}

/// A Java method `void main`.
pub struct MainMethod<'a> {
    /// The types around the method, outermost first.
    pub types: Vec<&'a str>,
    pub has_parameters: bool,
}

#[derive(Default)]
pub struct DeclaredTypes<'a> {
    pub types: Vec<DeclaredType<'a>>,
    pub main_methods: Vec<MainMethod<'a>>,
}

impl<'a> DeclaredTypes<'a> {
    pub fn of(parsed: &ParsedSource<'a>) -> Self {
        if parsed.is_well_formed() { Self::in_tree(parsed) } else { Self::recover(&parsed.tokens) }
    }

    fn in_tree(parsed: &ParsedSource<'a>) -> Self {
        let mut found = Self::default();
        // The enclosing scopes, each with its depth in the tree, and its name if it is a type.
        let mut scopes: Vec<(usize, Option<&str>)> = Vec::new();
        parsed.walk(|node, depth| {
            while scopes.pop_if(|(own_depth, _)| *own_depth >= depth).is_some() {}
            let field = |name| node.child_by_field_name(name).map_or("", |child| parsed.text_of(child));
            match node.kind() {
                "annotation_type_declaration"
                | "class_declaration"
                | "delegate_declaration"
                | "enum_declaration"
                | "interface_declaration"
                | "record_declaration"
                | "struct_declaration" => {
                    let name = field("name");
                    found.types.push(DeclaredType {
                        name,
                        is_public: is_public(node),
                        is_nested: !scopes.is_empty(),
                    });
                    scopes.push((depth, Some(name)));
                }
                "method_declaration" if field("name") == "main" && field("type") == "void" => {
                    let parameters = node.child_by_field_name("parameters");
                    let has_parameters =
                        parameters.is_some_and(|list| parsed.tokens.within(list.byte_range()).len() > 2);
                    found.add_main(scopes.iter().map(|(_, name)| *name), has_parameters);
                }
                "block" | "constructor_body" | "enum_constant" | "object_creation_expression" => {
                    scopes.push((depth, None));
                }
                _ => {}
            }
            true
        });
        found
    }

    /// Follows the braces of a file that does not fit its grammar.
    fn recover(tokens: &TokenList<'a>) -> Self {
        let count = |brace| tokens.all().iter().filter(|token| **token == brace).count();
        let lacks_a_closing_brace = count("{") > count("}");
        let mut found = Self::default();
        let mut scopes: Vec<Option<&str>> = Vec::new();
        let mut awaiting_body = None;
        let mut is_public = false;
        for line in tokens.lines() {
            let is_unindented = tokens.is_unindented(line.start);
            let mut is_before_any_brace = true;
            for index in line {
                let next = tokens.get(index + 1);
                match tokens.get(index) {
                    "public" => is_public = true,
                    keyword
                        if TYPE_KEYWORDS.contains(&keyword)
                            && is_word(next)
                            && tokens.before(index) != "." =>
                    {
                        if lacks_a_closing_brace && is_unindented && is_before_any_brace {
                            scopes.clear();
                        }
                        found.types.push(DeclaredType {
                            name: next,
                            is_public,
                            is_nested: !scopes.is_empty(),
                        });
                        awaiting_body = Some(next);
                    }
                    "delegate" => {
                        let mut head = (index + 2..index + 20).take_while(|&at| tokens.get(at - 1) != "(");
                        let name = head.find(|&at| tokens.get(at) == "(").map(|at| tokens.before(at));
                        found.types.extend(name.map(|name| DeclaredType {
                            name,
                            is_public: false,
                            is_nested: true,
                        }));
                    }
                    "void" if next == "main" => {
                        found.add_main(scopes.iter().copied(), tokens.get(index + 3) != ")")
                    }
                    "{" => {
                        scopes.push(awaiting_body.take());
                        is_before_any_brace = false;
                    }
                    "}" => _ = scopes.pop(),
                    _ => {}
                }
                is_public &= !["{", "}", ";"].contains(&tokens.get(index));
            }
        }
        found
    }

    /// Java cannot start a method of a local or anonymous class, so one of those is left out.
    fn add_main(&mut self, scopes: impl Iterator<Item = Option<&'a str>>, has_parameters: bool) {
        const MAX_NESTING: usize = 100;
        if self.main_methods.len() < MAX_MAIN_METHODS
            && let Some(types) = scopes.take(MAX_NESTING).collect()
        {
            self.main_methods.push(MainMethod { types, has_parameters });
        }
    }
}

fn is_public(declaration: Node) -> bool {
    let modifiers = declaration.child(0).filter(|first| first.kind() == "modifiers");
    modifiers.is_some_and(|modifiers| {
        modifiers.children(&mut modifiers.walk()).any(|word| word.kind() == "public")
    })
}

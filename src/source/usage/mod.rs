//! What a file defines, and where it uses a name, a loop or recursion. Comments and strings count for nothing.

mod recursion;

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::Node;

use super::language_ids::{PASCAL, PHP};
use super::parsed::ParsedSource;
use super::tokens::{is_word, split_tokens};

const FUNCTIONS: &str = "function_definition function_declaration generator_function_declaration method_definition \
                         method_declaration constructor_declaration local_function_statement function_item defProc";
const ANONYMOUS_FUNCTIONS: &str =
    "lambda arrow_function function_expression lambda_expression closure_expression";
const CLASSES: &str = "class_definition class_declaration enum_declaration interface_declaration record_declaration \
                       class_specifier struct_item";
const LOOPS: &str = "for_statement while_statement do_statement for_in_statement enhanced_for_statement for_range_loop \
                     foreach_statement for_expression while_expression loop_expression for_in_clause for while repeat \
                     foreach";
const IMPORTS: &str = "import_statement import_from_statement import_declaration preproc_include using_directive \
                       use_declaration declUses";
/// These turn a string into the thing that it names.
const LOOK_UPS: &str =
    "getattr eval exec __import__ import_module __builtins__ require import forName getMethod Function";

fn is_one_of(kinds: &str, word: &str) -> bool {
    kinds.split_whitespace().any(|kind| kind == word)
}

/// A function, a method or a class.
pub struct Definition<'a> {
    pub name: &'a str,
    pub is_a_class: bool,
    /// It is inside a class.
    pub is_a_member: bool,
    /// It is inside a function.
    pub is_local: bool,
    /// The words of each parameter, without Python's `self`.
    pub parameters: Vec<Vec<&'a str>>,
    bytes: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum LeafKind {
    Code,
    /// It is a variable or a function where that is declared or set.
    Binding,
    Imported,
    Text,
}

#[derive(Clone, Copy)]
struct Leaf<'a> {
    text: &'a str,
    start: usize,
    kind: LeafKind,
}

/// One file, ready for questions.
pub struct CodeUsage<'a> {
    pub definitions: Vec<Definition<'a>>,
    text: &'a str,
    ignores_case: bool,
    leaves: Vec<Leaf<'a>>,
    first_loop: Option<usize>,
}

/// The identifier that names a definition, however deep its declarator is.
fn name_of(mut node: Node) -> Option<Node> {
    while let Some(inner) = ["name", "declarator", "header", "left", "pattern"]
        .iter()
        .find_map(|field| node.child_by_field_name(field))
    {
        node = inner;
    }
    (node.child_count() == 0).then_some(node)
}

impl<'a> CodeUsage<'a> {
    pub fn of(parsed: &ParsedSource<'a>) -> Self {
        let ignores_case = [PASCAL, PHP].contains(&parsed.language);
        let mut usage = Self {
            definitions: Vec::new(),
            text: parsed.text,
            ignores_case,
            leaves: Vec::new(),
            first_loop: None,
        };
        let mut ancestors: Vec<Node> = Vec::new();
        let mut names = HashSet::new();
        parsed.walk(|node, depth| {
            ancestors.truncate(depth);
            names.extend(usage.note_definition(parsed, node, &ancestors));
            let has_more = usage.note(parsed, node, ancestors.last(), names.contains(&node.id()));
            ancestors.push(node);
            has_more
        });
        if usage.leaves.is_empty() {
            // A teacher's own language has only tokens.
            let tokens = &parsed.tokens;
            let leaf =
                |index| Leaf { text: tokens.get(index), start: tokens.offset(index), kind: LeafKind::Code };
            usage.leaves = (0..tokens.all().len()).map(leaf).collect();
            usage.first_loop =
                usage.leaves.iter().find(|leaf| is_one_of(LOOPS, leaf.text)).map(|leaf| leaf.start);
        }
        usage
    }

    /// Gives the id of the definition's name, if the node is one.
    fn note_definition(
        &mut self,
        parsed: &ParsedSource<'a>,
        node: Node,
        ancestors: &[Node],
    ) -> Option<usize> {
        let is_a_class = is_one_of(CLASSES, node.kind());
        let value = || node.child_by_field_name("value").or(node.child_by_field_name("right"));
        let function = match node.kind() {
            "variable_declarator" | "assignment" | "init_declarator" | "let_declaration" => {
                value().filter(|value| is_one_of(ANONYMOUS_FUNCTIONS, value.kind()))?
            }
            kind if is_a_class || is_one_of(FUNCTIONS, kind) => node,
            _ => return None,
        };
        let name = name_of(node)?;
        let list = function.child_by_field_name("parameters");
        let listed = list.iter().flat_map(|list| Vec::from_iter(list.named_children(&mut list.walk())));
        let parameters =
            listed.chain(function.child_by_field_name("parameter")).filter(|one| !one.is_extra());
        let is_inside = |kinds| ancestors.iter().rev().take(100).any(|outer| is_one_of(kinds, outer.kind()));
        self.definitions.push(Definition {
            name: parsed.text_of(name),
            is_a_class,
            is_a_member: is_inside(CLASSES),
            is_local: is_inside(FUNCTIONS),
            parameters: parameters
                .map(|one| split_tokens(parsed.text_of(one)))
                .filter(|words| words[..] != ["self"])
                .collect(),
            bytes: node.byte_range(),
        });
        Some(name.id())
    }

    /// Records the node if it is a loop, an import or a leaf. Returns whether its children need a visit.
    fn note(
        &mut self,
        parsed: &ParsedSource<'a>,
        node: Node,
        parent: Option<&Node>,
        is_a_name: bool,
    ) -> bool {
        let kind = node.kind();
        let start = node.start_byte();
        let text = parsed.text_of(node);
        if node.is_named() && is_one_of(LOOPS, kind) {
            self.first_loop.get_or_insert(start);
        }
        if is_one_of(IMPORTS, kind) {
            self.leaves.extend(split_tokens(text).into_iter().map(|text| Leaf {
                text,
                start,
                kind: LeafKind::Imported,
            }));
            return false;
        }
        if kind.contains("comment") || node.child_count() > 0 {
            return !kind.contains("comment");
        }
        let around = parent.map_or("", Node::kind);
        let is_text =
            [kind, around].iter().any(|kind| kind.to_lowercase().contains("string") || kind.contains("char"));
        let is_declared = ["parameter", "declarator", "pattern"].iter().any(|word| around.contains(word))
            && parent.is_some_and(|parent| {
                ["type", "value"].iter().all(|field| parent.child_by_field_name(field) != Some(node))
            });
        let follows_for = self.leaves.last().is_some_and(|last| last.text == "for");
        if let (Some(last), "=" | ":=") = (self.leaves.last_mut(), text) {
            last.kind = LeafKind::Binding;
        }
        let kind = if is_text {
            LeafKind::Text
        } else if is_a_name || is_declared || follows_for {
            LeafKind::Binding
        } else {
            LeafKind::Code
        };
        self.leaves.push(Leaf { text, start, kind });
        false
    }

    fn same(&self, one: &str, other: &str) -> bool {
        one == other || (self.ignores_case && one.eq_ignore_ascii_case(other))
    }

    fn line_at(&self, byte: usize) -> usize {
        1 + self.text.as_bytes()[..byte].iter().filter(|byte| **byte == b'\n').count()
    }

    fn word_at(&self, place: Option<usize>) -> &'a str {
        place.and_then(|place| self.leaves.get(place)).map_or("", |leaf| leaf.text)
    }

    /// What stands before the dot, if the leaf is a member of something.
    fn owner_of(&self, place: usize) -> Option<&'a str> {
        let is_a_dot =
            |back: usize| [".", "::", "->", "?.", ":"].contains(&self.word_at(place.checked_sub(back)));
        let is_a_member = is_a_dot(1) && (self.word_at(place.checked_sub(1)) != ":" || is_a_dot(2));
        is_a_member.then(|| self.word_at(place.checked_sub(if is_a_dot(2) { 3 } else { 2 })))
    }

    pub fn first_loop(&self) -> Option<usize> {
        self.first_loop.map(|byte| self.line_at(byte))
    }

    /// Whether the name is anywhere in the code. Of a name such as `math.sqrt`, only the last part is looked for.
    pub fn mentions(&self, name: &str) -> bool {
        let word = split_tokens(name).into_iter().rfind(|token| is_word(token)).unwrap_or(name);
        self.leaves.iter().any(|leaf| leaf.kind != LeafKind::Text && self.same(leaf.text, word))
    }

    /// The first line that uses a library's function, method or module of this name. The program's own variable or
    /// function of that name does not count. `own` are the definitions in all of its files.
    pub fn first_use(&self, name: &str, own: &[&Definition]) -> Option<usize> {
        let words = Vec::from_iter(split_tokens(name).into_iter().filter(|token| is_word(token)));
        let (word, qualifiers) = words.split_last()?;
        if qualifiers.last().is_some_and(|last| !self.mentions(last)) {
            return None;
        }
        let is_named_so = |leaf: &Leaf| self.same(leaf.text, word);
        let is_a_variable =
            self.leaves.iter().any(|leaf| leaf.kind == LeafKind::Binding && is_named_so(leaf));
        let definitions = Vec::from_iter(own.iter().filter(|definition| self.same(definition.name, word)));
        let is_a_use = |place: usize| {
            let leaf = &self.leaves[place];
            let is_called = self.word_at(Some(place + 1)) == "(";
            match (leaf.kind, self.owner_of(place)) {
                (LeafKind::Text, _) => {
                    let is_looked_up =
                        (1..=6).any(|back| is_one_of(LOOK_UPS, self.word_at(place.checked_sub(back))));
                    is_looked_up && split_tokens(leaf.text).iter().any(|token| self.same(token, word))
                }
                _ if !is_named_so(leaf) => false,
                (LeafKind::Imported, _) => true,
                (LeafKind::Binding, _) => false,
                (_, Some(owner)) if qualifiers.last().is_some_and(|last| self.same(last, owner)) => true,
                (_, Some("self" | "this")) => false,
                (_, Some(owner)) => {
                    let is_a_method = definitions.iter().any(|definition| definition.is_a_member);
                    let is_own_class =
                        own.iter().any(|definition| definition.is_a_class && definition.name == owner);
                    // As in `def sort(items): items.sort()`, or `Arrays.sort(items)`.
                    let is_a_librarys = owner.starts_with(char::is_uppercase)
                        || self.definitions.iter().any(|around| {
                            around.bytes.contains(&leaf.start)
                                && self.same(around.name, word)
                                && around.parameters.iter().any(|words| words.contains(&owner))
                        });
                    !is_own_class && (is_a_librarys || (!is_a_method && (is_called || !is_a_variable)))
                }
                (_, None) => {
                    let hides_it = |definition: &&&Definition| {
                        !definition.is_a_member || !self.leaves.iter().any(|leaf| leaf.text == "self")
                    };
                    !definitions.iter().any(hides_it) && (is_called || !is_a_variable)
                }
            }
        };
        let is_qualified_otherwise = |place: usize| {
            let owner = self
                .owner_of(place)
                .filter(|owner| self.leaves[place].kind == LeafKind::Code && !self.is_an_alias(owner));
            owner.zip(qualifiers.last()).is_some_and(|(owner, last)| !self.same(owner, last))
        };
        let place = (0..self.leaves.len()).find(|&place| is_a_use(place) && !is_qualified_otherwise(place));
        place.map(|place| self.line_at(self.leaves[place].start))
    }

    /// Whether the word is another name for a module, as `m` is after `import math as m`.
    fn is_an_alias(&self, word: &str) -> bool {
        self.leaves
            .windows(2)
            .any(|pair| pair[0].kind == LeafKind::Imported && pair[0].text == "as" && pair[1].text == word)
    }

    /// The names of the functions and classes that are not inside another one.
    pub fn top_level_names(&self) -> impl Iterator<Item = &str> {
        self.definitions.iter().filter(|one| !one.is_local && !one.is_a_member).map(|one| one.name)
    }
}

//! The statements of one test, parsed as Python.

use std::collections::HashSet;

use tree_sitter::Node;

use super::value::{MOST_DEPTH, Value};
use crate::source::language_ids::PYTHON;
use crate::source::parser;

/// After a statement that sets a test up, this comment says that it is meant to raise an exception.
pub const MAY_RAISE: &str = "# raises";

/// The part of Python that every language's driver can carry out.
#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Literal(Value),
    Name(String),
    Attribute(Box<Expression>, String),
    Index(Box<Expression>, Box<Expression>),
    Call(Box<Expression>, Vec<Expression>),
    /// A list or a tuple with something in it that is no literal.
    Items(Vec<Expression>),
    Assignment(String, Box<Expression>),
}

#[derive(Clone, Debug)]
pub struct CallStatement {
    pub source: String,
    pub may_raise: bool,
    /// `None` if only Python can run it.
    pub expression: Option<Expression>,
    pub has_a_value: bool,
    pub is_an_import: bool,
    /// The names that it uses, apart from attributes, and the names that it sets.
    pub uses: Vec<String>,
    pub sets: Vec<String>,
    pub attributes: Vec<String>,
    /// Each function or method that it calls, with the number of arguments. The outermost comes first.
    pub calls: Vec<(String, usize)>,
}

/// One test's input. Its last statement is the one under test, and the others set that up.
#[derive(Clone, Debug)]
pub struct TestCall {
    pub statements: Vec<CallStatement>,
}

impl TestCall {
    /// `None` if the text is empty, or is not Python.
    pub fn parse(text: &str) -> Option<Self> {
        let tree = parser::parse(text, PYTHON).filter(|tree| !tree.root_node().has_error())?;
        let root = tree.root_node();
        let mut statements: Vec<CallStatement> = Vec::new();
        for node in root.named_children(&mut root.walk()) {
            match statements.last_mut() {
                _ if node.kind() != "comment" => statements.push(CallStatement::new(node, text)),
                Some(last) => last.may_raise |= text[node.byte_range()].starts_with(MAY_RAISE),
                None => {}
            }
        }
        (!statements.is_empty()).then_some(Self { statements })
    }

    pub fn last(&self) -> &CallStatement {
        &self.statements[self.statements.len() - 1]
    }

    /// The names that it uses before it has set them itself.
    pub fn free_names(&self) -> impl Iterator<Item = &String> {
        let mut set = HashSet::new();
        let mut free = Vec::new();
        for statement in &self.statements {
            // In `for item in items: print(item)`, the name is set before it is used.
            let is_a_block = statement.expression.is_none();
            free.extend(
                statement
                    .uses
                    .iter()
                    .filter(|name| !(set.contains(name) || (is_a_block && statement.sets.contains(name)))),
            );
            set.extend(&statement.sets);
        }
        free.into_iter()
    }

    /// The first statement that only Python can run.
    pub fn only_for_python(&self) -> Option<&str> {
        self.statements
            .iter()
            .find(|statement| statement.expression.is_none())
            .map(|statement| &*statement.source)
    }

    /// The function and its arguments, if this is one call with only literals in it.
    pub fn as_plain_call(&self) -> Option<(&str, Vec<Value>)> {
        let [CallStatement { expression: Some(Expression::Call(_, arguments)), source, calls, .. }] =
            &self.statements[..]
        else {
            return None;
        };
        let literal = |argument: &Expression| match argument {
            Expression::Literal(value) => Some(value.clone()),
            _ => None,
        };
        let (function, _) = source.split_once('(')?;
        function
            .trim_end()
            .ends_with(&calls.first()?.0)
            .then_some((function, arguments.iter().map(literal).collect::<Option<_>>()?))
    }
}

impl CallStatement {
    fn new(node: Node, text: &str) -> Self {
        let inner = node
            .named_child(0)
            .filter(|_| node.kind() == "expression_statement" && node.named_child_count() == 1);
        let mut statement = Self {
            source: text[node.byte_range()].into(),
            may_raise: false,
            expression: inner.and_then(|inner| expression(inner, text, 0)),
            has_a_value: node.kind() == "expression_statement"
                && !inner.is_some_and(|inner| inner.kind().ends_with("assignment")),
            is_an_import: node.kind().starts_with("import"),
            uses: Vec::new(),
            sets: Vec::new(),
            attributes: Vec::new(),
            calls: Vec::new(),
        };
        statement.note_names(node, text);
        statement
    }

    /// What a function or a class does inside is left out of `sets`.
    fn note_names(&mut self, root: Node, text: &str) {
        let mut waiting = vec![(root, false, false)];
        while let Some((node, is_a_target, is_inside)) = waiting.pop() {
            let own_text = |node: Node| text[node.byte_range()].to_owned();
            let field = |name| node.child_by_field_name(name);
            let mut skipped = None;
            let mut target = None;
            match node.kind() {
                "identifier" if is_a_target => self.sets.extend((!is_inside).then(|| own_text(node))),
                "identifier" => self.uses.push(own_text(node)),
                "attribute" => {
                    skipped = field("attribute");
                    self.attributes.extend(skipped.map(own_text));
                }
                "keyword_argument" => skipped = field("name"),
                "call" => {
                    let function = field("function")
                        .map(|function| function.child_by_field_name("attribute").unwrap_or(function));
                    let arguments = field("arguments").map_or(0, |list| list.named_child_count());
                    self.calls.extend(function.map(|function| (own_text(function), arguments)));
                }
                "assignment" | "for_statement" => target = field("left"),
                "function_definition" | "class_definition" => {
                    skipped = field("name");
                    self.sets.extend(skipped.map(own_text).filter(|_| !is_inside));
                }
                "import_statement" | "import_from_statement" => {
                    for name in node.children_by_field_name("name", &mut node.walk()) {
                        let bound = name.child_by_field_name("alias").or(name.named_child(0));
                        self.sets.extend(bound.map(own_text).filter(|_| !is_inside));
                    }
                    continue;
                }
                _ => {}
            }
            let stays_a_target = is_a_target && !["attribute", "subscript"].contains(&node.kind());
            let is_inside = is_inside || ["function_definition", "class_definition"].contains(&node.kind());
            let children = Vec::from_iter(node.named_children(&mut node.walk()));
            let kept = children.into_iter().rev().filter(|child| Some(*child) != skipped);
            waiting.extend(kept.map(|child| (child, stays_a_target || Some(child) == target, is_inside)));
        }
    }
}

fn expression(node: Node, text: &str, depth: usize) -> Option<Expression> {
    if let Some(value) = Value::parse(&text[node.byte_range()]) {
        return Some(Expression::Literal(value));
    }
    if depth == MOST_DEPTH {
        return None;
    }
    let field = |name| Some(Box::new(expression(node.child_by_field_name(name)?, text, depth + 1)?));
    let all_in = |list: Node| {
        let items = Vec::from_iter(list.named_children(&mut list.walk()).filter(|item| !item.is_extra()));
        items.into_iter().map(|item| expression(item, text, depth + 1)).collect::<Option<Vec<_>>>()
    };
    Some(match node.kind() {
        "identifier" => Expression::Name(text[node.byte_range()].into()),
        "attribute" => Expression::Attribute(
            field("object")?,
            text[node.child_by_field_name("attribute")?.byte_range()].into(),
        ),
        "subscript" if node.named_child_count() == 2 => {
            Expression::Index(field("value")?, field("subscript")?)
        }
        "call" => {
            let arguments =
                node.child_by_field_name("arguments").filter(|list| list.kind() == "argument_list")?;
            Expression::Call(field("function")?, all_in(arguments)?)
        }
        "list" | "tuple" => Expression::Items(all_in(node)?),
        "parenthesized_expression" => all_in(node)?.pop()?,
        "assignment" => match *field("left")? {
            Expression::Name(name) => Expression::Assignment(name, field("right")?),
            _ => return None,
        },
        _ => return None,
    })
}

/// The outermost operation of one line of a table.
pub enum Assertion<'a> {
    /// The two sides, and the operator between them.
    Comparison(&'a str, &'a str, &'a str),
    Not(&'a str),
    /// It joins several claims, as `and` does.
    Several,
    Plain(&'a str),
}

/// Also says whether the line starts with `assert`. `None` if it is not one statement of Python.
pub fn claim_in(line: &str) -> Option<(Assertion<'_>, bool)> {
    let tree = parser::parse(line, PYTHON).filter(|tree| !tree.root_node().has_error())?;
    let root = tree.root_node();
    let statements = Vec::from_iter(root.named_children(&mut root.walk()).filter(|node| !node.is_extra()));
    let [statement] = statements[..] else { return None };
    let is_asserted = statement.kind() == "assert_statement";
    let is_one_expression = statement.kind() == "expression_statement" && statement.named_child_count() == 1;
    let mut node = if is_asserted || is_one_expression { statement.named_child(0)? } else { statement };
    while node.kind() == "parenthesized_expression" && node.named_child(0)?.kind() == "comparison_operator" {
        node = node.named_child(0)?;
    }
    let text = |node: Node| &line[node.byte_range()];
    let claim = match node.kind() {
        "comparison_operator" if node.named_child_count() == 2 => {
            let [left, right] = [node.named_child(0)?, node.named_child(1)?];
            Assertion::Comparison(text(left), line[left.end_byte()..right.start_byte()].trim(), text(right))
        }
        "comparison_operator" | "boolean_operator" => Assertion::Several,
        "not_operator" => Assertion::Not(text(node.named_child(0)?)),
        _ => Assertion::Plain(text(node)),
    };
    Some((claim, is_asserted))
}

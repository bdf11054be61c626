//! Classifies the nodes of a syntax tree by their role in a comparison.

use std::sync::OnceLock;

use tree_sitter::Language;

use crate::model::LanguageId;
use crate::source::language_ids::ALL;
use crate::source::parser::grammar;

/// What a kind of node is. The grammars use similar names for their kinds, so one list serves them all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NodeRole {
    Comment,
    String,
    Name,
    /// Such as `int` or `long long`, which are easily swapped for each other.
    SimpleType,
    /// Imports and modifiers, which say little and are easily changed.
    Unimportant,
    /// A macro's body, which the grammar leaves as text.
    Unparsed,
    Function,
    Statement,
    Other,
}

impl NodeRole {
    fn of(kind: &str) -> Self {
        let is_among = |kinds: &str| kinds.split_whitespace().any(|other| other == kind);
        match kind {
            _ if kind.ends_with("comment") => Self::Comment,
            _ if kind.ends_with("string_literal") || kind.ends_with("string") => Self::String,
            "literalString" | "interpolated_string_expression" | "heredoc" => Self::String,
            _ if kind.ends_with("identifier") || kind.ends_with("identifier_pattern") || kind == "name" => {
                Self::Name
            }
            "preproc_arg" => Self::Unparsed,
            _ if is_among(SIMPLE_TYPES) => Self::SimpleType,
            _ if is_among(UNIMPORTANT) => Self::Unimportant,
            _ if is_among(FUNCTIONS) => Self::Function,
            _ if kind.ends_with("statement") || kind.ends_with("declaration") => Self::Statement,
            "assignment" | "declVar" | "if" | "while" | "if_expression" | "preproc_if" => Self::Statement,
            _ => Self::Other,
        }
    }
}

const SIMPLE_TYPES: &str =
    "primitive_type integral_type floating_point_type sized_type_specifier predefined_type
    placeholder_type_specifier implicit_type";

const UNIMPORTANT: &str = "import_declaration import_statement import_from_statement package_declaration
    package_clause preproc_include using_directive using_declaration use_declaration namespace_use_declaration
    declUses php_tag modifiers modifier visibility_modifier type_qualifier storage_class_specifier access_specifier
    mutable_specifier throws pass_statement";

const FUNCTIONS: &str = "function_definition function_declaration method_declaration constructor_declaration
    local_function_statement function_item method_definition defProc";

/// The role of each kind of node in one grammar, by the kind's number.
pub struct RoleTable(Vec<NodeRole>);

impl RoleTable {
    /// `None` for a teacher's own language.
    pub fn of(language: LanguageId) -> Option<&'static Self> {
        static TABLES: [OnceLock<RoleTable>; ALL.len()] = [const { OnceLock::new() }; ALL.len()];
        let index = ALL.iter().position(|&id| id == language)?;
        let grammar = grammar(language)?;
        Some(TABLES[index].get_or_init(|| Self::new(&grammar)))
    }

    fn new(language: &Language) -> Self {
        let role = |kind| match language.node_kind_for_id(kind) {
            Some(name) if language.node_kind_is_named(kind) => NodeRole::of(name),
            _ => NodeRole::Other,
        };
        Self((0..language.node_kind_count() as u16).map(role).collect())
    }

    pub fn role(&self, kind: u16) -> NodeRole {
        self.0.get(usize::from(kind)).copied().unwrap_or(NodeRole::Other)
    }
}

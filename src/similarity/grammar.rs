//! Each language's tree-sitter grammar, and what the kinds of node in it are to a comparison.

use std::sync::OnceLock;

use tree_sitter::Language;

use crate::model::LanguageId;

/// What a kind of node is. The grammars name their kinds alike, so one list serves them all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Comment,
    String,
    Name,
    /// Such as `int` or `long long`, of which one is soon swapped for another.
    SimpleType,
    /// Imports and modifiers, which say little and are easily changed.
    Unimportant,
    /// A macro's body, which the grammar leaves as text.
    Unparsed,
    Function,
    Statement,
    Other,
}

impl Role {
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

/// One language's.
pub struct Grammar {
    pub language: Language,
    /// By the number of the kind.
    roles: Vec<Role>,
}

impl Grammar {
    /// `None` for a teacher's own language.
    pub fn of(language: LanguageId) -> Option<&'static Self> {
        static GRAMMARS: [OnceLock<Grammar>; 10] = [const { OnceLock::new() }; 10];
        let (place, language) = match language.0 {
            "c" => (0, tree_sitter_c::LANGUAGE),
            "cpp" => (1, tree_sitter_cpp::LANGUAGE),
            "csharp" => (2, tree_sitter_c_sharp::LANGUAGE),
            "go" => (3, tree_sitter_go::LANGUAGE),
            "java" => (4, tree_sitter_java::LANGUAGE),
            "javascript" => (5, tree_sitter_javascript::LANGUAGE),
            "pascal" => (6, tree_sitter_pascal::LANGUAGE),
            "php" => (7, tree_sitter_php::LANGUAGE_PHP),
            "python" => (8, tree_sitter_python::LANGUAGE),
            "rust" => (9, tree_sitter_rust::LANGUAGE),
            _ => return None,
        };
        Some(GRAMMARS[place].get_or_init(|| Self::new(language.into())))
    }

    fn new(language: Language) -> Self {
        let role = |kind| match language.node_kind_for_id(kind) {
            Some(name) if language.node_kind_is_named(kind) => Role::of(name),
            _ => Role::Other,
        };
        Self { roles: (0..language.node_kind_count() as u16).map(role).collect(), language }
    }

    pub fn role(&self, kind: u16) -> Role {
        self.roles.get(usize::from(kind)).copied().unwrap_or(Role::Other)
    }
}

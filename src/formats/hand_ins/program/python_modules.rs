//! Python's statements, and the modules that they import.

use crate::runner::lexer::{is_name, tokens};

/// One module that a file may mean.
pub struct Import {
    /// How many dots come before it.
    pub level: usize,
    /// As in `rules/grid`.
    pub path: String,
}

/// The logical lines of some code without comments and strings, each with its indentation.
pub fn statements(code: &str) -> Vec<String> {
    let mut statements = Vec::new();
    let mut open = String::new();
    let mut depth = 0usize;
    for line in code.lines() {
        depth = (depth + line.matches(['(', '[', '{']).count())
            .saturating_sub(line.matches([')', ']', '}']).count());
        open += line.strip_suffix('\\').unwrap_or(line);
        open.push(' ');
        if depth == 0 && !line.ends_with('\\') {
            statements.push(std::mem::take(&mut open));
        }
    }
    statements.push(open);
    statements.retain(|statement| !statement.trim().is_empty());
    statements
}

/// A statement at the top of a file that does more than define something.
#[derive(PartialEq)]
pub enum Action {
    /// It reads, or calls one of the file's own functions, and keeps the result.
    Assignment,
    /// As `sys.setrecursionlimit` does.
    Setting,
    Command,
}

pub fn actions(code: &str) -> Vec<Action> {
    let all = tokens(code);
    let own_functions = all.windows(2).filter(|run| run[0] == "def").map(|run| run[1]);
    let active: Vec<&str> = ["input", "raw_input", "open", "main"].into_iter().chain(own_functions).collect();
    let action = |statement: &String| {
        let tokens = tokens(statement);
        let is_active = tokens.windows(2).any(|run| active.contains(&run[0]) && run[1] == "(")
            || tokens.contains(&"stdin");
        let is_an_assignment = tokens.iter().take_while(|token| **token != "(").any(|token| *token == "=");
        match tokens[..] {
            _ if statement.starts_with([' ', '\t']) => None,
            [] | ["import" | "from" | "def" | "async" | "class" | "@" | "\"", ..] => None,
            ["if" | "for" | "while" | "with" | "try", ..] => Some(Action::Command),
            _ if is_an_assignment => is_active.then_some(Action::Assignment),
            ["sys", ".", function, ..] if function.starts_with("set") => Some(Action::Setting),
            _ => Some(Action::Command),
        }
    };
    statements(code).iter().filter_map(action).collect()
}

/// In `from a import b`, both `a` and `a/b` may be modules.
pub fn imports(code: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    for statement in statements(code) {
        for tokens in tokens(&statement).split(|token| [";", ":"].contains(token)) {
            let Some(at) = tokens.iter().position(|token| *token == "import") else { continue };
            let from = tokens[..at].strip_prefix(&["from"]).unwrap_or(&[]);
            let level = from.iter().take_while(|token| **token == ".").count();
            for item in tokens[at + 1..].split(|token| *token == ",") {
                let item = item.iter().take_while(|token| **token != "as");
                let names: Vec<&str> =
                    from.iter().chain(item).copied().filter(|token| is_name(token)).collect();
                imports.extend(
                    (1..=names.len()).map(|length| Import { level, path: names[..length].join("/") }),
                );
            }
        }
    }
    imports
}

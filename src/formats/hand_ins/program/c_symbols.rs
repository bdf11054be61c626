//! The functions and variables that a C or C++ file offers to others, and those that it expects of them.

use std::collections::HashSet;

use crate::runner::lexer::{self, is_name};

/// What a file has outside any function or class.
#[derive(Default)]
pub struct Symbols {
    /// A member is named with its class, as in `Grid::at`.
    pub defined: HashSet<String>,
    /// Those that are `static`.
    pub private: HashSet<String>,
    pub declared: HashSet<String>,
}

impl Symbols {
    /// `code` has no comments or strings.
    pub fn of(code: &str) -> Self {
        let compiled = compiled_lines(code);
        let mut symbols = Self::default();
        let mut depth = 0usize;
        // The tokens since the last declaration ended.
        let mut head: Vec<&str> = Vec::new();
        for token in lexer::tokens(&compiled) {
            match token {
                "{" if depth == 0 && (head.contains(&"namespace") || head == ["extern", "\"", "\""]) => {
                    head.clear()
                }
                "{" | ";" if depth == 0 => {
                    symbols.add(&std::mem::take(&mut head), token == "{");
                    depth += usize::from(token == "{");
                }
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                _ if depth == 0 => head.push(token),
                _ => {}
            }
        }
        symbols
    }

    fn add(&mut self, head: &[&str], has_a_body: bool) {
        let is_a_function = head
            .iter()
            .find(|token| ["(", "=", "operator"].contains(token))
            .is_some_and(|first| *first != "=");
        let is_a_type = head.iter().any(|token| ["typedef", "using"].contains(token))
            || (has_a_body && !head.contains(&"="));
        let (names, is_elsewhere) = match is_a_function {
            true => (Vec::from_iter(function_name(head)), !has_a_body),
            false if is_a_type => return,
            false => (variable_names(head), head.contains(&"extern") && !head.contains(&"=")),
        };
        match is_elsewhere {
            true => self.declared.extend(names),
            false if head.contains(&"static") => self.private.extend(names),
            false => self.defined.extend(names),
        }
    }
}

fn function_name(head: &[&str]) -> Option<String> {
    // A macro may stand before it, with brackets of its own.
    if head.windows(2).any(|run| run == ["main", "("]) {
        return Some("main".into());
    }
    let before = &head[..head.iter().position(|token| *token == "(")?];
    Some(match before.iter().position(|token| *token == "operator") {
        Some(at) => qualified(&before[..=at])? + &before[at + 1..].concat(),
        None => qualified(before)?,
    })
}

fn variable_names(head: &[&str]) -> Vec<String> {
    let name = |item: &[&str]| qualified(item.split(|token| ["=", "["].contains(token)).next()?);
    head.split(|token| *token == ",").filter_map(name).collect()
}

/// The name that `tokens` end with.
fn qualified(tokens: &[&str]) -> Option<String> {
    match tokens {
        [.., scope, ":", ":", name] | [.., scope, ":", ":", "~", name] if is_name(scope) => {
            Some(format!("{scope}::{name}"))
        }
        [.., name] if is_name(name) => Some((*name).into()),
        _ => None,
    }
}

/// Without directives, or what is under `#if 0` or under `#ifdef` of a switch that nothing sets, such as `TESTING`.
fn compiled_lines(code: &str) -> String {
    let may_be_set = |name: &str| {
        name.starts_with('_')
            || ["ONLINE_JUDGE", "EVAL", "linux", "unix"].contains(&name)
            || code.contains(&format!("define {name}"))
    };
    let mut compiled = String::new();
    let mut left_out = Vec::new();
    for line in code.split_inclusive('\n') {
        if !line.trim_start().starts_with('#') {
            compiled.extend((!left_out.contains(&true)).then_some(line));
            continue;
        }
        match lexer::tokens(line)[1..] {
            ["ifdef", name] | ["if", "defined", "(", name, ")"] => left_out.push(!may_be_set(name)),
            ["if", "0"] => left_out.push(true),
            ["if" | "ifdef" | "ifndef", ..] => left_out.push(false),
            ["else" | "elif", ..] => left_out.last_mut().into_iter().for_each(|innermost| *innermost = false),
            ["endif", ..] => _ = left_out.pop(),
            _ => {}
        }
    }
    compiled
}

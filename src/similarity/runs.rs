//! Reduces a program to tokens that are unaffected by renaming, comments, layout, moved functions and dead code.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::dead_code::uses;
use super::tokens::{CodeToken, TokenKind, TokenRange, TokenizedFile};

/// Tokens that can be added or removed with little or no change to what a program does.
const LAYOUT_MARKS: [&str; 10] = ["{", "}", ";", "begin", "end", "$", "(", ")", ",", "void"];

/// Qualifiers that a writer may add or leave out, as in `std::cout`.
const OPTIONAL_QUALIFIERS: [[&str; 2]; 4] = [["std", "::"], ["this", "."], ["this", "->"], ["self", "."]];

/// Syntax that follows from the code around it, and so says nothing about the writer's method.
const SYNTAX: [&str; 22] = [
    "[", "]", ".", ":", "::", "->", "=", ":=", "&", "++", "<<", ">>", "in", "new", "class", "then", "do",
    "var", "let", "const", "True", "False",
];

pub fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// One function, or all the code of a file that is outside any function.
pub struct CodeUnit {
    pub file: usize,
    pub tokens: Vec<RunToken>,
    /// It is a function that nothing calls.
    pub is_unused: bool,
}

/// One token of a [`CodeUnit`].
pub struct RunToken {
    /// Its index among all the tokens of its file.
    pub token: usize,
    symbol: Symbol,
    /// It is an operator, a keyword, a library call or a small number, and so is part of the method.
    pub is_a_decision: bool,
}

#[derive(Clone, Copy)]
enum Symbol {
    Fixed(u64),
    /// A character, or a number other than 0, 1 and 2. These usually come from the task.
    Data(u64),
    /// A name that the program defines, with the distance in tokens back to its last use, or 0 for its first use.
    Name(usize),
}

/// The same for two runs that differ only in their names, if the names are repeated in the same places.
pub fn hash_of_run(run: &[RunToken]) -> u64 {
    hash_with(run, |data| data)
}

/// Like [`hash_of_run`], but also the same for runs that differ in their data, such as `== 4 ||` and `== 6 ||`.
pub fn hash_of_pattern(run: &[RunToken]) -> u64 {
    hash_with(run, |_| u64::MAX)
}

fn hash_with(run: &[RunToken], hash_of_data: impl Fn(u64) -> u64) -> u64 {
    let symbol = |(token, place): (&RunToken, usize)| match token.symbol {
        Symbol::Fixed(hash) => hash,
        Symbol::Data(hash) => hash_of_data(hash),
        Symbol::Name(back) if back <= place => back as u64,
        Symbol::Name(_) => 0,
    };
    let mix =
        |so_far: u64, symbol: u64| (so_far.rotate_left(23) ^ symbol).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    run.iter().zip(0..).map(symbol).fold(1, mix)
}

/// Splits the files into units, leaving out the tokens that are `dead`.
pub fn code_units(files: &[TokenizedFile], dead: &[Vec<bool>]) -> Vec<CodeUnit> {
    let uses = uses(files, dead);
    let own_names = own_names(files, dead);
    let mut units = Vec::new();
    let is_unused = |name: &str| uses.get(name) == Some(&1) && !name.eq_ignore_ascii_case("main");
    for (file, TokenizedFile { tokens, functions, .. }) in files.iter().enumerate() {
        // An inner function ends first, so it takes its tokens before the function around it does.
        let mut left = Vec::from_iter((0..tokens.len()).rev().filter(|&at| !dead[file][at]));
        let mut passed: Vec<usize> = Vec::new();
        for function in functions {
            passed.extend(std::iter::from_fn(|| left.pop_if(|at| *at < function.end)));
            let own = passed.split_off(passed.partition_point(|&at| at < function.start));
            let is_unused = name_of(tokens, function).is_some_and(is_unused);
            units.push(CodeUnit { file, tokens: run_tokens(tokens, own, &own_names), is_unused });
        }
        passed.extend(left.into_iter().rev());
        units.push(CodeUnit { file, tokens: run_tokens(tokens, passed, &own_names), is_unused: false });
    }
    units
}

fn is_called(tokens: &[CodeToken], at: usize) -> bool {
    tokens.get(at + 1).is_some_and(|next| next.text == "(" || next.text == "!")
}

fn name_of<'a>(tokens: &'a [CodeToken], function: &TokenRange) -> Option<&'a str> {
    // A function's name needs no brackets after it in Pascal, and may follow a receiver in Go.
    const HEADING: usize = 12;
    let mut names = function.clone().take(HEADING).filter(|&at| tokens[at].kind == TokenKind::Name);
    let is_pascals = ["procedure", "function"].contains(&&*tokens.get(function.start)?.text);
    Some(&tokens[names.find(|&at| is_pascals || is_called(tokens, at))?].text)
}

/// The names that the writer could change. A name that is called but never defined belongs to a library.
fn own_names<'a>(files: &'a [TokenizedFile], dead: &[Vec<bool>]) -> HashSet<&'a str> {
    let mut own = HashSet::default();
    for (TokenizedFile { tokens, functions, .. }, dead) in files.iter().zip(dead) {
        own.extend(functions.iter().filter_map(|function| name_of(tokens, function)));
        let is_defined =
            |at: usize| at > 0 && ["#define", "sub", "def", "function"].contains(&&*tokens[at - 1].text);
        let is_own = |&at: &usize| {
            tokens[at].kind == TokenKind::Name && !dead[at] && (!is_called(tokens, at) || is_defined(at))
        };
        own.extend((0..tokens.len()).filter(is_own).map(|at| &*tokens[at].text));
    }
    own
}

/// Whether a token is one that rewording often changes while the method stays the same.
pub fn is_optional(tokens: &[CodeToken], at: usize) -> bool {
    let is_a_qualifier = |start: usize| match tokens.get(start..start + 2) {
        Some([name, mark]) => OPTIONAL_QUALIFIERS.contains(&[&name.text, &mark.text]),
        _ => false,
    };
    tokens[at].kind == TokenKind::SimpleType
        || LAYOUT_MARKS.contains(&&*tokens[at].text)
        || is_a_qualifier(at)
        || at.checked_sub(1).is_some_and(is_a_qualifier)
}

fn is_data(tokens: &[CodeToken], at: usize) -> bool {
    let text = &*tokens[at].text;
    // Some grammars split a character from its quotes.
    let is_quoted =
        at > 0 && tokens[at - 1].text == "'" && tokens.get(at + 1).is_some_and(|next| next.text == "'");
    let is_a_number = text.starts_with(|c: char| c.is_ascii_digit());
    is_quoted || text.starts_with('\'') || (is_a_number && !["0", "1", "2"].contains(&text))
}

fn run_tokens(tokens: &[CodeToken], mut places: Vec<usize>, own_names: &HashSet<&str>) -> Vec<RunToken> {
    places.retain(|&at| !is_optional(tokens, at));
    let mut last_used = HashMap::default();
    // Choosing a library function is one decision, however often it is called.
    let mut library_names = HashSet::default();
    let run_token = |(place, token): (usize, usize)| {
        let CodeToken { kind, text, .. } = &tokens[token];
        let symbol = match kind {
            TokenKind::Name if own_names.contains(&**text) => {
                Symbol::Name(last_used.insert(&**text, place).map_or(0, |last| place - last))
            }
            TokenKind::Fixed if is_data(tokens, token) => Symbol::Data(hash(text)),
            TokenKind::Name | TokenKind::Fixed => Symbol::Fixed(hash(text)),
            TokenKind::String | TokenKind::SimpleType => Symbol::Fixed(hash(*kind as u8)),
        };
        let is_a_decision = match (kind, symbol) {
            (TokenKind::Name, Symbol::Fixed(_)) => library_names.insert(&**text),
            (TokenKind::Fixed, Symbol::Fixed(_)) => !SYNTAX.contains(&&**text),
            _ => false,
        };
        RunToken { token, symbol, is_a_decision }
    };
    places.into_iter().enumerate().map(run_token).collect()
}

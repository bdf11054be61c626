//! The grammars, and parsing with a limit on its work.
//!
//! The limits count steps, allocations and bytes, never time, so a file gets the same tree however busy the machine is.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{Language, Node, ParseOptions, Parser, Tree};

use super::allocations;
use super::language_ids::{C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};
use crate::model::{LanguageId, MIB};

/// An ordinary program takes about one parser step for each byte, and noise can take thousands.
const STEPS_PER_BYTE: usize = 10;
const BASE_STEPS: usize = 100_000;
const MAX_STEPS: usize = 1_000_000;
/// How often tree-sitter calls the progress callback.
const STEPS_PER_CALLBACK: usize = 100;

/// A step through ambiguous text can do the work of a hundred ordinary ones, which its allocations show.
const ALLOCATIONS_PER_BYTE: usize = 30;
const BASE_ALLOCATIONS: usize = 300_000;
const MAX_ALLOCATIONS: usize = 1_000_000;

/// One step can scan to the end of the file, as each unclosed `/*` does, so the bytes read have a limit too.
/// It is generous because Python's grammar scans a block of comments once for each of its lines.
const READS_PER_BYTE: usize = 1024;
const MAX_BYTES_READ: usize = 64 * MIB;
const CHUNK_BYTES: usize = 128;

/// A level of nesting or an `else if` takes up to four nodes, and each of a run of comments takes one.
const MAX_STACK_NODES: usize = 1000;

/// Returns `None` for a teacher's own language.
pub fn grammar(language: LanguageId) -> Option<Language> {
    let grammar = match language {
        C => tree_sitter_c::LANGUAGE,
        CPP => tree_sitter_cpp::LANGUAGE,
        CSHARP => tree_sitter_c_sharp::LANGUAGE,
        GO => tree_sitter_go::LANGUAGE,
        JAVA => tree_sitter_java::LANGUAGE,
        JAVASCRIPT => tree_sitter_javascript::LANGUAGE,
        PASCAL => tree_sitter_pascal::LANGUAGE,
        PHP => tree_sitter_php::LANGUAGE_PHP,
        PYTHON => tree_sitter_python::LANGUAGE,
        RUST => tree_sitter_rust::LANGUAGE,
        _ => return None,
    };
    Some(grammar.into())
}

pub fn has_grammar(language: LanguageId) -> bool {
    grammar(language).is_some()
}

/// Returns `None` if the language has no grammar, or if parsing reaches a limit.
pub fn parse(text: &str, language: LanguageId) -> Option<Tree> {
    if language == PYTHON && may_overflow_python_scanner(text) {
        return None;
    }
    allocations::start();
    let mut parser = Parser::new();
    parser.set_language(&grammar(language)?).ok()?;

    let max_bytes_read = (MIB + READS_PER_BYTE * text.len()).min(MAX_BYTES_READ);
    let bytes_read = Cell::new(0);
    let has_read_too_much = || bytes_read.get() > max_bytes_read;
    let mut read = |offset: usize, _| {
        let rest = text.as_bytes().get(offset..).unwrap_or_default();
        let length = if has_read_too_much() { 0 } else { rest.len().min(CHUNK_BYTES) };
        bytes_read.set(bytes_read.get() + length);
        &rest[..length]
    };

    let max_steps = (BASE_STEPS + STEPS_PER_BYTE * text.len()).min(MAX_STEPS);
    let max_allocations = (BASE_ALLOCATIONS + ALLOCATIONS_PER_BYTE * text.len()).min(MAX_ALLOCATIONS);
    let mut steps = 0;
    let mut check_limits = |_: &_| {
        steps += STEPS_PER_CALLBACK;
        if steps >= max_steps
            || has_read_too_much()
            || allocations::count() > max_allocations
            || allocations::stack_nodes() > MAX_STACK_NODES
        {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };

    let options = ParseOptions::new().progress_callback(&mut check_limits);
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    if has_read_too_much() { None } else { tree }
}

/// Python's grammar overruns a buffer, and aborts the process, with 384 or more blocks open. Python itself allows 100.
///
/// Each open block is indented further than the last, so that takes many very wide indents.
fn may_overflow_python_scanner(text: &str) -> bool {
    const WIDE_INDENT: usize = 350;
    const MAX_WIDE_INDENTS: usize = 32;
    let mut wide_indents = 0;
    let mut width = 0;
    let mut is_continued = false;
    for byte in text.bytes() {
        let was_wide = width >= WIDE_INDENT;
        match byte {
            b' ' => width += 1,
            b'\t' => width += 8,
            b'\\' | b'\r' | b'\x0C' => {}
            b'\n' if is_continued => {}
            _ => width = 0,
        }
        is_continued = byte == b'\\' || (is_continued && byte == b'\r');
        wide_indents += usize::from(!was_wide && width >= WIDE_INDENT);
    }
    wide_indents > MAX_WIDE_INDENTS
}

/// Calls `visit` with each node and its depth, in source order. It returns whether to visit the node's children.
///
/// This does not recurse, since a tree may be as deep as its file is long.
pub fn walk<'t>(tree: &'t Tree, mut visit: impl FnMut(Node<'t>, usize) -> bool) {
    let mut cursor = tree.walk();
    let mut depth = 0;
    loop {
        if visit(cursor.node(), depth) && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            depth -= 1;
        }
    }
}

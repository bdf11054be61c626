//! Code that is not in a source file: in a notebook, in a platform's text box, or in a plain text.

use std::collections::HashSet;

use html5gum::{DefaultEmitter, Token, Tokenizer};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::formats::files::Entry;
use crate::formats::hand_ins::reading::read_text;
use crate::model::{LanguageId, Limit};
use crate::runner::languages::{C, CPP, CSHARP, GO, JAVA, Language, PHP, PYTHON, RUST};
use crate::source::{ParsedSource, is_word, normalize_code, split_tokens};

/// What Canvas and Moodle name the text that a student has typed in.
const TEXT_BOXES: [&str; 2] = ["text.html", "onlinetext.html"];

/// A notebook holds its pictures too, so it may be this much larger than a source.
const NOTEBOOK_GROWTH: u64 = 16;

/// A text with none of these is data or prose.
const WORDS_OF_A_PROGRAM: [&str; 5] = ["main", "Main", "print", ".write(", "<?php"];

const PYTHON_WORDS: &str = "and as assert async await case class def del elif else except finally for from global if \
                            import in is lambda match nonlocal not or print raise return while with yield";

/// The kind of file that some code was found in.
#[derive(Clone, Copy)]
pub enum Container {
    Notebook,
    TextBox,
    Text,
}

/// The code in a file, if its language is plain.
pub fn extract_code(file: &Entry) -> Option<(&Language, String, Container)> {
    let (text, container) = possible_code(file)?;
    let language = if matches!(container, Container::Notebook) { PYTHON } else { plain_language(&text)? };
    Some((file.languages.with_id(language)?, text, container))
}

/// The text in a file that could be code. Finding it parses no code.
pub fn possible_code(file: &Entry) -> Option<(String, Container)> {
    let is_within = |growth: u64| file.size() <= growth * file.limits.get(Limit::SourceBytes) as u64;
    let (text, container) = match file.extension().as_str() {
        "ipynb" if is_within(NOTEBOOK_GROWTH) => {
            return Some((code_cells(&read_text(file).ok()?)?, Container::Notebook));
        }
        "html" if is_within(1) => (text_box(file)?, Container::TextBox),
        "txt" | "" if is_within(1) => (read_text(file).ok()?, Container::Text),
        _ => return None,
    };
    WORDS_OF_A_PROGRAM.iter().any(|word| text.contains(word)).then_some((text, container))
}

/// The parts of a notebook that matter. The rest, which may be much larger, is never held in memory.
#[derive(Deserialize)]
struct Notebook {
    #[serde(default)]
    metadata: NotebookMetadata,
    cells: Vec<NotebookCell>,
}

#[derive(Default, Deserialize)]
struct NotebookMetadata {
    kernelspec: Option<Kernel>,
    language_info: Option<KernelLanguage>,
}

#[derive(Deserialize)]
struct Kernel {
    language: Option<String>,
}

#[derive(Deserialize)]
struct KernelLanguage {
    name: Option<String>,
}

#[derive(Deserialize)]
struct NotebookCell {
    cell_type: String,
    /// A text, or a list of lines.
    source: Option<Box<RawValue>>,
}

/// In order, and without the lines that are IPython's own. `None` unless it is a Python notebook with code in it.
fn code_cells(json: &str) -> Option<String> {
    let Notebook { metadata, cells } = serde_json::from_str(json).ok()?;
    let stated = [
        metadata.kernelspec.and_then(|kernel| kernel.language),
        metadata.language_info.and_then(|language| language.name),
    ];
    if stated.iter().flatten().any(|name| !name.to_lowercase().starts_with("python")) {
        return None;
    }
    let mut program = String::new();
    let mut modules = HashSet::new();
    for cell in cells.iter().filter(|cell| cell.cell_type == "code") {
        let source = cell.source.as_ref()?.get();
        let lines = serde_json::from_str::<Vec<Box<str>>>(source).map(|lines| lines.concat());
        let text: String = lines.or_else(|_| serde_json::from_str(source)).ok()?;
        let first_line = text.trim_start().lines().next().unwrap_or("").trim_end();
        let wraps_python = first_line.starts_with("%%time")
            || first_line.starts_with("%%capture")
            || first_line.ends_with(".py");
        if first_line.starts_with("%%") && !wraps_python {
            continue;
        }
        let written = first_line.strip_prefix("%%writefile").and_then(|rest| rest.trim().strip_suffix(".py"));
        modules.extend(written.map(String::from));
        for line in text.lines() {
            program += &as_plain_python(line, &modules);
        }
        program.push('\n');
    }
    let has_code = program.lines().any(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    has_code.then_some(program)
}

/// The cells that wrote `modules` are in the same program, so that is what their imports now mean.
fn as_plain_python(line: &str, modules: &HashSet<String>) -> String {
    let is_magic =
        line.strip_prefix('%').is_some_and(|rest| rest.starts_with(|c: char| c.is_alphabetic() || c == '%'));
    let is_a_command = (line.starts_with('!') && !line.starts_with("!=")) || line.starts_with("pip install ");
    let is_own = |name: &str| modules.contains(name);
    match Vec::from_iter(line.splitn(3, ' '))[..] {
        _ if is_magic || is_a_command => format!("# {line}\n"),
        ["from", module, rest] if is_own(module) => format!("from __main__ {rest}\n"),
        ["import", module, rest] if is_own(module) => format!("import __main__ {rest}\n"),
        ["import", module] if is_own(module) => format!("import __main__ as {module}\n"),
        _ => format!("{line}\n"),
    }
}

/// What a student typed, if the file is a platform's text box.
pub fn text_box(file: &Entry) -> Option<String> {
    let html = read_text(Some(file).filter(|file| TEXT_BOXES.contains(&file.base()))?).ok()?;
    let mut text = String::new();
    let mut hidden_by = None;
    let mut in_pre = false;
    // Where tags end the lines, the line ends of the HTML itself do not show.
    let has_own_lines = ["<br", "<p", "<li"].iter().any(|tag| html.contains(tag));
    let mut after_break = false;
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    for token in Tokenizer::new_with_emitter(html.as_str(), emitter).flatten() {
        let (name, opens) = match &token {
            Token::StartTag(tag) => (String::from_utf8_lossy(&tag.name), true),
            Token::EndTag(tag) => (String::from_utf8_lossy(&tag.name), false),
            Token::String(words) if hidden_by.is_none() => {
                let words = String::from_utf8_lossy(words);
                match in_pre || !has_own_lines {
                    true => text += &words,
                    false if words.trim_ascii().is_empty() && words.contains('\n') && !after_break => {}
                    false => text += &words.replace(['\r', '\n'], ""),
                }
                continue;
            }
            _ => continue,
        };
        after_break = name == "br";
        match &*name {
            // Canvas puts the assignment's name and the student's in a heading.
            "title" | "style" | "script" | "h1" => hidden_by = opens.then_some(()),
            "br" => text.push('\n'),
            "p" | "div" | "pre" | "li" | "tr" | "h2" | "h3" | "h4" => {
                in_pre = if name == "pre" { opens } else { in_pre };
                if !text.is_empty() && !text.ends_with('\n') {
                    text.push('\n');
                }
                text += &" ".repeat(indentation(&token));
            }
            _ => {}
        }
    }
    Some(text.replace('\u{A0}', " ").trim().to_owned() + "\n")
}

/// An editor's indent button moves a paragraph by 30 or 40 pixels, which stand for as many spaces by ten.
fn indentation(token: &Token) -> usize {
    let Token::StartTag(tag) = token else { return 0 };
    let style =
        tag.attributes.get(&b"style"[..]).map(|style| String::from_utf8_lossy(style)).unwrap_or_default();
    let pixels =
        style.split_once("-left:").and_then(|(_, rest)| rest.split_once("px")?.0.trim().parse::<u8>().ok());
    usize::from(pixels.unwrap_or(0)) / 10
}

/// How to recognise a whole program in a language with braces.
struct BracedLanguage {
    id: LanguageId,
    /// Only a text that contains this is parsed, since most texts are answer sheets.
    clue: &'static str,
    main: &'static [&'static str],
    first_tokens: &'static [&'static str],
}

const BRACED_LANGUAGES: [BracedLanguage; 5] = [
    BracedLanguage { id: CPP, clue: "include", main: &["main", "("], first_tokens: &["#"] },
    BracedLanguage {
        id: JAVA,
        clue: "static",
        main: &["static", "void", "main", "("],
        first_tokens: &["package", "import", "public", "class", "final"],
    },
    BracedLanguage {
        id: RUST,
        clue: "fn",
        main: &["fn", "main", "(", ")"],
        first_tokens: &["use", "fn", "#", "const", "struct", "mod"],
    },
    BracedLanguage {
        id: CSHARP,
        clue: "Main",
        main: &["Main", "("],
        first_tokens: &["using", "namespace", "public", "class"],
    },
    BracedLanguage { id: GO, clue: "func", main: &["func", "main", "(", ")"], first_tokens: &["package"] },
];

/// The words that tell C++ from C.
const CPP_WORDS: [&str; 7] = ["std", "iostream", "namespace", "class", "cstdio", "bits", "template"];

impl BracedLanguage {
    fn recognize(&self, text: &str) -> Option<LanguageId> {
        if !text.contains(self.clue) || !(text.contains("main") || text.contains("Main")) {
            return None;
        }
        let text = normalize_code(text.as_bytes(), self.id);
        let tokens = ParsedSource::new(&text, self.id).tokens;
        let is_whole = tokens.contains(self.main)
            && self.first_tokens.contains(&tokens.get(0))
            && matches!(tokens.all().last(), Some(&("}" | ";")));
        match self.id {
            _ if !is_whole => None,
            CPP if !tokens.contains(&["#", "include"]) => None,
            CPP if !CPP_WORDS.iter().any(|word| tokens.all().contains(word)) => Some(C),
            id => Some(id),
        }
    }
}

/// The language of a text that is a whole program, with no prose around it.
fn plain_language(text: &str) -> Option<LanguageId> {
    match BRACED_LANGUAGES.iter().find_map(|language| language.recognize(text)) {
        Some(id) => Some(id),
        None if text.trim_start().starts_with("<?php") => Some(PHP),
        None => is_python(text).then_some(PYTHON),
    }
}

/// Prose and other languages soon put two plain words side by side, which Python never does.
fn is_python(text: &str) -> bool {
    let has_output =
        |code: &str| ["print(", "print (", "print \"", ".write("].iter().any(|call| code.contains(call));
    if !text.contains("print") && !text.contains(".write(") {
        return false;
    }
    let code = ParsedSource::new(&normalize_code(text.as_bytes(), PYTHON), PYTHON).code();
    let is_plain_word = |token: &str| is_word(token) && !PYTHON_WORDS.split(' ').any(|word| word == token);
    let could_be_python = |line: &str| {
        let tokens = split_tokens(line);
        let has_two_words = tokens.windows(2).any(|pair| is_plain_word(pair[0]) && is_plain_word(pair[1]));
        let is_a_heading = matches!(tokens[..], [word, ":"] if is_plain_word(word) && word != "try")
            && !line.starts_with([' ', '\t']);
        !has_two_words && !is_a_heading && !line.contains(['$', '`', '?']) && !line.contains("<-")
    };
    code.lines().all(could_be_python) && has_output(&code)
}

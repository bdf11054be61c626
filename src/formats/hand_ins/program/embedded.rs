//! Code that is not in a source file: in a notebook, in a platform's text box, or in a plain text.

use super::notebook::code_cells;
use super::text_box::text_box;
use crate::formats::files::Entry;
use crate::formats::hand_ins::reading::read_text;
use crate::model::{LanguageId, Limit};
use crate::runner::languages::{C, CPP, CSHARP, GO, JAVA, Language, PHP, PYTHON, RUST};
use crate::source::{ParsedSource, is_word, normalize_code, split_tokens};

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

/// The code in a file that is not a source file, if there is no doubt about its language.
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

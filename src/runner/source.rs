//! A source file as compilers want it.

use regex_lite::Regex;

use super::languages::{self, CPP, PASCAL, PHP};
use super::lexer::{self, Span};
use crate::model::encoding::decode;
use crate::model::{LanguageId, SourceFile, SourceText};

/// UTF-8 with LF line ends and no byte-order mark.
pub fn tidy(source: &[u8]) -> String {
    let text = decode(source).replace("\r\n", "\n").replace('\r', "\n");
    let mut lines = text.split_inclusive('\n');
    let head: String = lines.by_ref().take(2).map(without_encoding_declaration).collect();
    head + &lines.collect::<String>()
}

/// Like [`tidy`], and with plain spaces for the unseen ones that come with code from a web page or a document.
/// Strings stay as they are.
pub fn tidy_code(source: &[u8], language: LanguageId) -> String {
    let text = tidy(source);
    // Nothing says where the strings of a teacher's own language are.
    if !languages::is_built_in(language) {
        return text;
    }
    let plain = |c: char| match c {
        '\u{AD}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}' | '\u{FEFF}' => None,
        _ if c.is_whitespace() && !c.is_ascii() => Some(' '),
        _ => Some(c),
    };
    let mut tidied = String::with_capacity(text.len());
    for (span, text) in lexer::spans(&text, language) {
        match span {
            Span::Code => tidied.extend(text.chars().filter_map(plain)),
            Span::Comment | Span::Literal => tidied.push_str(text),
        }
    }
    tidied
}

/// For comparing it with others.
pub fn as_text(file: &SourceFile) -> SourceText {
    let name = file.file_name.clone();
    let language = language_of(&name);
    let text = language.map_or_else(|| tidy(&file.source), |language| tidy_code(&file.source, language));
    SourceText { name, language, text }
}

/// C++ for a header.
pub fn language_of(file_name: &str) -> Option<LanguageId> {
    languages::of_file(file_name).map(|language| language.id).or(is_header(file_name).then_some(CPP))
}

/// Rewrites the few things that work on a student's own machine, and would not here as they stand.
pub fn as_at_home(text: String, language: LanguageId) -> String {
    let rewrites: &[(&str, &str)] = match language {
        // PHP follows those links itself, and finds no file at their ends.
        PHP => &[(r#"(["'])/dev/(std(?:in|out|err)["'])"#, "${1}php://$2")],
        // An IDE's project has an icon in its resources, and Delphi has longer names for the same units.
        PASCAL => &[
            (r"(?i)\{\$R +\*\.res *\}", ""),
            (r"(?i)\bSystem\.(SysUtils|Math|Classes|StrUtils|Types|Generics)\b", "$1"),
        ],
        _ => &[],
    };
    rewrites.iter().fold(text, |text, (pattern, replacement)| match Regex::new(pattern) {
        Ok(pattern) => pattern.replace_all(&text, *replacement).into(),
        Err(_) => text,
    })
}

/// The words in its strings that may be files' names, or their stems.
pub fn file_names_in(text: &str, language: LanguageId) -> Vec<String> {
    let literals = lexer::spans(text, language).into_iter().filter(|(span, _)| *span == Span::Literal);
    let is_in_a_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let words = literals.flat_map(|(_, literal)| literal.split(move |c| !is_in_a_name(c)));
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Python would decode the file a second time, by a comment such as `# coding: cp1251` at its top.
fn without_encoding_declaration(line: &str) -> String {
    let is_comment = line.trim_start().starts_with('#');
    if is_comment { line.replace("coding:", "coding :").replace("coding=", "coding =") } else { line.into() }
}

pub fn is_header(file_name: &str) -> bool {
    [".h", ".hh", ".hpp", ".hxx", ".tpp", ".tcc", ".ipp", ".inl", ".inc"]
        .iter()
        .any(|ending| file_name.to_ascii_lowercase().ends_with(ending))
}

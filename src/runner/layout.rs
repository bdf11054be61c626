//! A program's files, named and written as its compiler wants them, and what their code says about running it.

use std::collections::BTreeSet;

use bytes::Bytes;
use regex_lite::Regex;

use super::dialect::Dialect;
use super::interface::ProgramOwner;
use super::languages::{C, CPP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, has_extension};
use super::seeding::{self, Seeding};
use super::{header_cache, python};
use crate::model::paths::{folder_of, stem_of};
use crate::model::{LanguageId, SourceFile};
use crate::source::{ParsedSource, includes, is_header, java, normalize_code};

/// What is to be written into a program's folder.
#[derive(Default)]
pub struct ProgramLayout {
    /// The entry point comes first.
    pub files: Vec<SourceFile>,
    /// The sources to name to the compiler, in the same order.
    pub units: Vec<String>,
    /// The Java class to run, if any has `main`.
    pub main_class: Option<String>,
    /// The words in the program's strings that could name files.
    pub quoted_words: BTreeSet<String>,
    /// The program looks for files beside its own source.
    pub looks_beside_itself: bool,
    /// Some file mentions the C++ header that can be precompiled.
    pub mentions_big_header: bool,
    /// The entry point includes that header before anything else.
    pub starts_with_big_header: bool,
    /// The Python modules that may be loaded before the program starts.
    pub common_imports: Vec<String>,
    /// Some of the files are not code.
    pub has_data_files: bool,
    /// The steps that fix the program's seeds. Their files and rewriting are already in `files`.
    pub seedings: Vec<&'static Seeding>,
}

impl ProgramLayout {
    /// Parses each source file, so it may be slow. `files` must not be empty.
    pub fn new(files: &[SourceFile], dialect: &Dialect) -> Self {
        let language = &dialect.language;
        let is_source = |index: usize| {
            let name = &files[index].file_name;
            let is_c_among_cpp = language.id == CPP && has_extension(name, "c");
            index == 0
                || language.matches_file(name)
                || (is_c_among_cpp && dialect.owner == ProgramOwner::Student)
        };
        let is_alone = files.len() == 1;
        let paths: Vec<&str> = files.iter().map(|file| file.file_name.as_str()).collect();
        let mut layout = Self::default();
        let mut included = Vec::new();
        let mut support_files = Vec::new();
        for (index, file) in files.iter().enumerate() {
            if !is_source(index) && !is_header(&file.file_name) {
                layout.has_data_files = true;
                layout.files.push(file.clone());
                continue;
            }
            let text = make_portable(normalize_code(&file.source, language.id), language.id);
            let text = if dialect.fixes_seeds { layout.fix_seeds(text, language.id) } else { text };
            let parsed = ParsedSource::new(&text, language.id);
            layout.quoted_words.extend(parsed.quoted_words());
            layout.looks_beside_itself |= language.looks_beside_itself.iter().any(|sign| text.contains(sign));
            layout.mentions_big_header |= language.id == CPP && text.contains(header_cache::HEADER);
            match language.id {
                _ if index > 0 => {}
                CPP => layout.starts_with_big_header = header_cache::is_included_first(&parsed),
                JAVASCRIPT => support_files.extend(node_support_files(&file.file_name, &parsed)),
                PYTHON => layout.common_imports = python::common_imports(&parsed),
                _ => {}
            }

            let mut name = file.file_name.clone();
            let mut rewritten = None;
            if language.id == JAVA {
                let names = java::class_names(&parsed, if is_alone { "Main" } else { stem_of(&name) });
                let folder = if is_alone { "" } else { folder_of(&name) };
                name = format!("{folder}/{}.java", names.file).trim_start_matches('/').into();
                if index == 0 {
                    layout.main_class = names.main;
                }
            } else if is_alone {
                name = format!("main.{}", language.extensions[0]);
            } else if [C, CPP].contains(&language.id) {
                let (exact, indexes) = includes::with_exact_paths(&parsed, &name, &paths);
                rewritten = Some(exact);
                included.extend(indexes);
            } else if [GO, PASCAL].contains(&language.id) {
                // Go wants its extension as it is, and Pascal finds a unit in lower case however it is written.
                name = name.to_ascii_lowercase().trim_end_matches(".txt").into();
            }
            layout.files.push(SourceFile { file_name: name, source: Bytes::from(rewritten.unwrap_or(text)) });
        }
        let is_unit = |index: &usize| *index == 0 || (is_source(*index) && !included.contains(index));
        // The dot keeps a name from being taken for an option.
        let dot = if is_alone { "" } else { "./" };
        let argument = |index: usize| format!("{dot}{}", layout.files[index].file_name);
        layout.units = (0..files.len()).filter(is_unit).map(argument).collect();
        layout.files.extend(support_files);
        // The program's own module of that name must be the one that it imports. A lone file has been renamed.
        if !is_alone && paths.contains(&"random.py") {
            layout.seedings.retain(|step| step.file.is_none());
        }
        let seeding_files = layout.seedings.iter().filter_map(|step| step.file);
        layout.files.extend(
            seeding_files.map(|(name, text)| SourceFile { file_name: name.into(), source: text.into() }),
        );
        layout
    }

    /// What the steps that fix the seeds add to the compiler's command.
    pub fn seeding_words(&self) -> Vec<String> {
        self.seedings.iter().flat_map(|step| step.compiler_words).map(|word| word.to_string()).collect()
    }

    /// Notes the steps that one source file needs, and gives its text as they would have it.
    fn fix_seeds(&mut self, mut text: String, language: LanguageId) -> String {
        // Most programs need no step that depends on their code, and are then not parsed again.
        let may_depend_on_code =
            seeding::steps_for(language, &text).any(|step| step.changes_the_build() || step.file.is_some());
        let code = if may_depend_on_code { ParsedSource::new(&text, language).code() } else { String::new() };
        for step in seeding::steps_for(language, &code) {
            if let Some((Ok(pattern), replacement)) =
                step.rewrite.map(|(pattern, new)| (Regex::new(pattern), new))
            {
                text = ParsedSource::new(&text, language)
                    .with_code_rewritten(|code| pattern.replace_all(code, replacement).into());
            }
            if !self.seedings.iter().any(|known| std::ptr::eq(*known, step)) {
                self.seedings.push(step);
            }
        }
        text
    }
}

/// Rewrites the few things that work on a student's own machine, and would not here as they stand.
fn make_portable(text: String, language: LanguageId) -> String {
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

/// Node needs the prelude beside a program. Older versions must also be told whether the program is a module.
fn node_support_files(entry_name: &str, entry: &ParsedSource) -> [SourceFile; 2] {
    let is_a_module = entry_name.to_ascii_lowercase().contains(".mjs") || entry.is_javascript_module();
    let package = if is_a_module { r#"{"type": "module"}"# } else { "{}" };
    [("package.json", package), (".prelude.cjs", include_str!("prelude.cjs"))]
        .map(|(name, text)| SourceFile { file_name: name.into(), source: text.into() })
}

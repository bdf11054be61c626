//! A program's files, as its compiler wants them named and written.

use bytes::Bytes;

use super::dialect::{Dialect, Writer};
use super::languages::{self, C, CPP, GO, JAVA, JAVASCRIPT, PASCAL};
use super::{includes, java, lexer, source};
use crate::model::SourceFile;
use crate::model::paths::{folder_of, stem_of};

/// What is to be written into a program's folder.
pub struct Layout {
    /// The entry point comes first.
    pub files: Vec<SourceFile>,
    /// The sources to name to the compiler, in the same order.
    pub units: Vec<String>,
    /// Empty but in Java, where it is `None` if no class has `main`.
    pub main_class: Option<String>,
    /// All the code, end to end.
    pub text: String,
}

impl Layout {
    /// `files` is not empty.
    pub fn new(files: &[SourceFile], dialect: Dialect) -> Self {
        let language = dialect.language;
        let is_alone = files.len() == 1;
        let is_source = |place: usize| match languages::of_file(&files[place].file_name) {
            _ if place == 0 => true,
            Some(own) if own.id == C && language.id == CPP => dialect.writer == Writer::Student,
            own => own.is_some_and(|own| own.id == language.id),
        };
        let paths: Vec<&str> = files.iter().map(|file| file.file_name.as_str()).collect();
        let mut layout = Self {
            files: Vec::new(),
            units: Vec::new(),
            main_class: Some(String::new()),
            text: String::new(),
        };
        let mut included = Vec::new();
        for (place, file) in files.iter().enumerate() {
            if !is_source(place) && !source::is_header(&file.file_name) {
                layout.files.push(file.clone());
                continue;
            }
            let mut name = file.file_name.clone();
            let mut text = source::tidy_code(&file.source, language.id);
            text = source::as_at_home(text, language.id);
            if language.id == JAVA {
                let names = java::names(&text, if is_alone { "Main" } else { stem_of(&name) });
                let folder = if is_alone { "" } else { folder_of(&name) };
                name = format!("{folder}/{}.java", names.file).trim_start_matches('/').into();
                if place == 0 {
                    layout.main_class = names.main;
                }
            } else if is_alone {
                name = format!("main.{}", language.extensions[0]);
            } else if [C, CPP].contains(&language.id) {
                let (exact, places) = includes::made_exact(&text, &name, &paths);
                text = exact;
                included.extend(places);
            } else if [GO, PASCAL].contains(&language.id) {
                // Go wants its extension as it is, and Pascal finds a unit in lower case however it is written.
                name = name.to_ascii_lowercase().trim_end_matches(".txt").into();
            }
            layout.text += &text;
            layout.files.push(SourceFile { file_name: name, source: Bytes::from(text) });
        }
        let is_unit = |place: &usize| *place == 0 || (is_source(*place) && !included.contains(place));
        // The dot keeps a name from being taken for an option.
        let dot = if is_alone { "" } else { "./" };
        let argument = |place: usize| format!("{dot}{}", layout.files[place].file_name);
        layout.units = (0..files.len()).filter(is_unit).map(argument).collect();
        if language.id == JAVASCRIPT {
            layout.files.extend(nodes_files(&files[0]));
        }
        layout
    }
}

/// What Node needs beside a program: whether it is a module, which older ones cannot tell, and the prelude.
fn nodes_files(entry: &SourceFile) -> [SourceFile; 2] {
    let code = lexer::code(&source::tidy(&entry.source), JAVASCRIPT);
    let is_an_import = |run: &[&str]| run[0] != "." && run[1] == "import" && !["(", ":"].contains(&run[2]);
    let is_a_module = entry.file_name.to_ascii_lowercase().contains(".mjs")
        || lexer::tokens(&format!("; {code}")).windows(3).any(is_an_import);
    let package = if is_a_module { r#"{"type": "module"}"# } else { "{}" };
    [("package.json", package), (".prelude.cjs", include_str!("prelude.cjs"))]
        .map(|(name, text)| SourceFile { file_name: name.into(), source: text.into() })
}

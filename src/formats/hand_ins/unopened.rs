//! Files that may well hold a student's work, but that the judge cannot use. Each is named for what it is.

use crate::formats::files::Entry;
use crate::model::text::list;

const UNPACK: &str = "unpack it, or send a .zip";
pub const SAVE_AS_TEXT: &str = "save the code as a plain text file, such as main.py, and hand that in";

/// Extensions, what they stand for, and what to do.
const CONTAINERS: [(&str, &str, &str); 12] = [
    ("7z", "a 7z archive", UNPACK),
    ("rar", "a RAR archive", UNPACK),
    ("xz txz", "an xz archive", UNPACK),
    ("bz2 tbz2 tbz", "a bzip2 archive", UNPACK),
    ("zst", "a Zstandard archive", UNPACK),
    ("gz", "a gzip archive", UNPACK),
    ("docx doc", "a Word document", SAVE_AS_TEXT),
    ("odt pages", "a word processor's document", SAVE_AS_TEXT),
    ("pptx ppt", "a PowerPoint document", SAVE_AS_TEXT),
    ("jpg jpeg heic", "a picture", SAVE_AS_TEXT),
    ("exe class jar pyc", "a compiled program", "submit its source file"),
    ("lnk url webloc", "a shortcut", "submit the file that it points to"),
];

const FOREIGN_LANGUAGES: [(&str, &str); 11] = [
    ("ts", "TypeScript"),
    ("kt", "Kotlin"),
    ("rb", "Ruby"),
    ("swift", "Swift"),
    ("hs", "Haskell"),
    ("scala", "Scala"),
    ("lua", "Lua"),
    ("r", "R"),
    ("jl", "Julia"),
    ("vb bas", "Visual Basic"),
    ("sb3", "Scratch"),
];

/// Lists the languages that `file` could have been written in.
pub fn known_languages(file: &Entry) -> String {
    list(file.languages.all().map(|language| &language.title), "or")
}

fn has_extension(file: &Entry, extensions: &str) -> bool {
    let own = file.extension();
    extensions.split(' ').any(|extension| extension == own)
}

pub fn foreign_program(file: &Entry) -> Option<String> {
    // A teacher may have added its language.
    if file.language().is_some() {
        return None;
    }
    let (_, language) = FOREIGN_LANGUAGES.iter().find(|(extensions, _)| has_extension(file, extensions))?;
    Some(format!(
        "{} is in {language}, which is not supported; the judge takes {}",
        file.name,
        known_languages(file)
    ))
}

/// Why a file cannot be graded, if its name tells. It holds no code that could be found.
pub fn cause(file: &Entry) -> Option<String> {
    let name = &file.name;
    if let Some((_, kind, advice)) =
        CONTAINERS.iter().find(|(extensions, ..)| has_extension(file, extensions))
    {
        return Some(format!("{name} is {kind}, which the judge cannot open; {advice}"));
    }
    match file.base() {
        "link.html" => {
            Some(format!("{name} is a link, which the judge does not follow; submit the source file itself"))
        }
        _ if file.extension() == "ipynb" => {
            Some(format!("{name} is not a notebook with Python code in it; {SAVE_AS_TEXT}"))
        }
        _ => foreign_program(file),
    }
}

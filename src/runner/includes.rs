//! Which of a program's own files a C or C++ `#include` means. At home, an IDE's settings and a file system that
//! ignores letter case may have found it anywhere.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::languages::CPP;
use super::lexer::{self, Span};
use crate::model::paths::{folder_of, shared_folders};

/// One `#include`.
pub struct Include<'a> {
    pub name: &'a str,
    /// Where the name is in the text, with its quotes or angle brackets.
    pub place: Range<usize>,
    is_quoted: bool,
}

pub fn all_in(text: &str) -> Vec<Include<'_>> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^[ \t]*#[ \t]*include[ \t]*("[^"\n]+"|<[^>\n]+>)"#).expect("it is valid")
    });
    let mut includes = Vec::new();
    let mut line_start = 0;
    // A comment is blanked byte for byte, so that places stay the same.
    let blanked = |(span, text): (Span, &str)| match span {
        Span::Comment => text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect(),
        Span::Code | Span::Literal => text.to_owned(),
    };
    let code: String = lexer::spans(text, CPP).into_iter().map(blanked).collect();
    for line in code.split_inclusive('\n') {
        let found =
            Some(line).filter(|line| line.contains("include")).and_then(|line| LINE.captures(line)?.get(1));
        includes.extend(found.map(|found| Include {
            name: &text[line_start + found.start() + 1..line_start + found.end() - 1],
            place: line_start + found.start()..line_start + found.end(),
            is_quoted: found.as_str().starts_with('"'),
        }));
        line_start += line.len();
    }
    includes
}

impl Include<'_> {
    /// The place among `paths` of the file that it means in the file `from`. Of several, it is the one whose path
    /// ends most like it, and then the nearest.
    pub fn find(&self, from: &str, paths: &[&str]) -> Option<usize> {
        let wanted: Vec<&str> = self.name.rsplit(['/', '\\']).collect();
        let likeness = |path: &str| {
            let alike = path.rsplit('/').zip(&wanted).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
            let is_beside =
                path.strip_suffix(self.name).is_some_and(|rest| folder_of(rest) == folder_of(from));
            let depth = std::cmp::Reverse(path.matches('/').count());
            // `<math.h>` is the system's, whatever else has that name.
            let may_be_it = self.is_quoted || !is_a_system_header(self.name);
            (alike > 0 && may_be_it && path != from).then_some((
                is_beside,
                alike,
                shared_folders(path, from),
                depth,
            ))
        };
        let candidates =
            paths.iter().enumerate().rev().filter_map(|(place, path)| Some((place, likeness(path)?)));
        candidates.max_by_key(|(_, likeness)| *likeness).map(|(place, _)| place)
    }
}

fn is_a_system_header(name: &str) -> bool {
    const STANDARD: &str = "assert complex ctype errno float inttypes limits locale math memory signal stdarg stdbool \
                            stddef stdint stdio stdlib string strings time unistd wchar";
    name.contains('/')
        || name.strip_suffix(".h").is_some_and(|stem| STANDARD.split(' ').any(|known| known == stem))
}

/// The text of the file `from`, in which each include of one of `paths` names it exactly. Also gives their places.
pub fn made_exact(text: &str, from: &str, paths: &[&str]) -> (String, Vec<usize>) {
    let mut exact = String::new();
    let mut copied = 0;
    let mut included = Vec::new();
    for include in all_in(text) {
        let Some(place) = include.find(from, paths) else { continue };
        let up = "../".repeat(from.matches('/').count());
        exact += &format!("{}\"{up}{}\"", &text[copied..include.place.start], paths[place]);
        copied = include.place.end;
        included.push(place);
    }
    (exact + &text[copied..], included)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_include_finds_the_nearest_file_of_its_name() {
        let paths = ["src/main.c", "old/rule.h", "src/rule.h", "include/Grid.h", "math.h"];
        let text = "#include \"rule.h\"\n #include \"..\\include\\grid.H\" // x\n#include <math.h>\n#include \"x.h\"";
        let exact = "#include \"../src/rule.h\"\n #include \"../include/Grid.h\" // x\n#include <math.h>\n#include \"x.h\"";
        assert_eq!(made_exact(text, paths[0], &paths), (exact.into(), vec![2, 3]));
    }
}

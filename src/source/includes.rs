//! Finds which of a program's own files a C or C++ `#include` means. On the student's machine, an IDE's settings
//! and a file system that ignores letter case may have found it anywhere.

use std::ops::Range;

use super::parsed::ParsedSource;
use crate::model::paths::{folder_of, shared_folders};

/// One `#include` directive.
pub struct Include {
    pub name: String,
    /// Where the name is in the text, with its quotes or angle brackets. `None` if one of those is missing.
    bytes: Option<Range<usize>>,
    is_quoted: bool,
}

/// This reads tokens, since a directive may stand where the grammar allows none, as in an array's initialiser.
pub fn find_all(parsed: &ParsedSource) -> Vec<Include> {
    let tokens = &parsed.tokens;
    let directives =
        tokens.lines().filter(|line| matches!(tokens.all()[line.clone()], ["#", "include", _, ..]));
    directives.filter_map(|line| read_name(parsed.text, tokens.offset(line.start + 2))).collect()
}

fn read_name(text: &str, start: usize) -> Option<Include> {
    let line = text[start..].lines().next()?;
    let is_quoted = !line.starts_with('<');
    let after_opening = line.strip_prefix(['"', '<']);
    let closed = after_opening.unwrap_or(line).split_once(if is_quoted { '"' } else { '>' });
    let (name, bytes) = match (after_opening, closed) {
        (Some(_), Some((name, _))) => (name, Some(start..start + name.len() + 2)),
        (Some(rest), None) => (rest.split_whitespace().next()?, None),
        (None, Some((name, _))) => (name, None),
        // The name is a macro.
        (None, None) => return None,
    };
    Some(Include { name: name.into(), bytes, is_quoted })
}

impl Include {
    /// The index in `paths` of the file that this include means, when it is written in the file `from`. If several
    /// fit, the longest match of the path wins, and then the nearest file.
    pub fn resolve(&self, from: &str, paths: &[&str]) -> Option<usize> {
        let wanted: Vec<&str> = self.name.rsplit(['/', '\\']).collect();
        let rank = |path: &str| {
            let matching =
                path.rsplit('/').zip(&wanted).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
            let is_beside =
                path.strip_suffix(&self.name).is_some_and(|rest| folder_of(rest) == folder_of(from));
            let depth = std::cmp::Reverse(path.matches('/').count());
            // `<math.h>` is the system's, whatever else has that name.
            let may_be_own_file = self.is_quoted || !is_a_system_header(&self.name);
            (matching > 0 && may_be_own_file && path != from).then_some((
                is_beside,
                matching,
                shared_folders(path, from),
                depth,
            ))
        };
        let candidates =
            paths.iter().enumerate().rev().filter_map(|(index, path)| Some((index, rank(path)?)));
        candidates.max_by_key(|(_, rank)| *rank).map(|(index, _)| index)
    }
}

fn is_a_system_header(name: &str) -> bool {
    const STANDARD: &str = "assert complex ctype errno float inttypes limits locale math memory signal stdarg stdbool \
                            stddef stdint stdio stdlib string strings time unistd wchar";
    name.contains('/')
        || name.strip_suffix(".h").is_some_and(|stem| STANDARD.split(' ').any(|known| known == stem))
}

/// Rewrites the file `from` so that each include of one of `paths` names it exactly. Also gives the indexes of those
/// paths. A syntax error is left for the compiler to report.
pub fn with_exact_paths(parsed: &ParsedSource, from: &str, paths: &[&str]) -> (String, Vec<usize>) {
    let up = "../".repeat(from.matches('/').count());
    let mut exact = String::new();
    let mut copied = 0;
    let mut included = Vec::new();
    for include in find_all(parsed) {
        let Some(index) = include.resolve(from, paths) else { continue };
        included.push(index);
        if let Some(bytes) = include.bytes.filter(|bytes| bytes.start >= copied) {
            exact += &format!("{}\"{up}{}\"", &parsed.text[copied..bytes.start], paths[index]);
            copied = bytes.end;
        }
    }
    (exact + &parsed.text[copied..], included)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::language_ids::C;

    #[test]
    fn an_include_finds_the_nearest_file_of_its_name() {
        let paths = ["src/main.c", "old/rule.h", "src/rule.h", "include/Grid.h", "math.h"];
        let text = "#include \"rule.h\"\n #include \"..\\include\\grid.H\" // x\n#include <math.h>\n#include \"x.h\"";
        let exact = "#include \"../src/rule.h\"\n #include \"../include/Grid.h\" // x\n#include <math.h>\n#include \"x.h\"";
        assert_eq!(
            with_exact_paths(&ParsedSource::new(text, C), paths[0], &paths),
            (exact.into(), vec![2, 3])
        );
    }
}

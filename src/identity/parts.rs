//! Which part of an assignment a file is for, going by its name alone.

use super::names::fold;
use crate::model::text::list;
use crate::model::{Advice, Note, SuiteName};

/// A part with a shorter name, such as `a` or `2`, is in too many names by chance.
const SHORTEST_INSIDE_A_NAME: usize = 3;

/// `SnapMain_v2` has the words `snap`, `main`, `v` and `2`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for c in name.chars() {
        if (last.is_lowercase() && c.is_uppercase()) || last.is_numeric() != c.is_numeric() {
            spaced.push(' ');
        }
        spaced.push(c);
        last = c;
    }
    let folded = fold(&spaced);
    folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect()
}

fn only<'a>(mut parts: impl Iterator<Item = &'a SuiteName>) -> Option<&'a SuiteName> {
    let first = parts.next()?;
    parts.all(|other| other == first).then_some(first)
}

/// The part whose name this is, in any letter case and with any punctuation.
pub fn named_exactly<'a>(name: &str, parts: &'a [SuiteName]) -> Option<&'a SuiteName> {
    let letters = |name: &str| words(name).concat();
    let wanted = Some(letters(name)).filter(|letters| !letters.is_empty());
    let is_alike = |part: &&SuiteName| Some(letters(part.as_str())) == wanted;
    parts.iter().find(|part| part.as_str() == name).or_else(|| only(parts.iter().filter(is_alike)))
}

/// The one part whose name stands in this one as whole words.
fn named_within<'a>(name: &str, parts: &'a [SuiteName]) -> Option<&'a SuiteName> {
    let holds = |outer: &[String], inner: &[String]| outer.windows(inner.len()).any(|run| run == inner);
    let name = words(name);
    let mut found: Vec<_> = parts.iter().map(|part| (part, words(part.as_str()))).collect();
    found.retain(|(_, part)| part.concat().chars().count() >= SHORTEST_INSIDE_A_NAME && holds(&name, part));
    // `clash-exact` holds `clash`, and means only itself.
    let is_inside_another =
        |inner: &[String]| found.iter().any(|(_, outer)| outer.len() > inner.len() && holds(outer, inner));
    only(found.iter().filter(|(_, words)| !is_inside_another(words)).map(|(part, _)| *part))
}

/// The part that a file or any of its folders is named for. `None` if they name none, or disagree.
pub fn of_path<'a>(path: &str, parts: &'a [SuiteName]) -> Option<&'a SuiteName> {
    let named = |name: &str| {
        let before_extensions = name.split('.').next().unwrap_or(name);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        [name, stem, before_extensions]
            .into_iter()
            .find_map(|name| named_exactly(name, parts))
            .or_else(|| named_within(stem, parts))
    };
    only(path.split('/').filter_map(named))
}

/// Splits a name such as `s101_snap` or `snap-s101` into the student and the part.
pub fn after_or_before<'n, 'p>(name: &'n str, parts: &'p [SuiteName]) -> Option<(&'n str, &'p SuiteName)> {
    const SEPARATORS: [char; 4] = ['_', '-', ' ', '.'];
    if named_exactly(name, parts).is_some() {
        return None;
    }
    let halves = name.match_indices(SEPARATORS).map(|(at, _)| (&name[..at], &name[at + 1..]));
    let split = |(student, part): (&'n str, &str)| {
        let student = Some(student.trim_matches(SEPARATORS)).filter(|student| !student.is_empty())?;
        // In `s101-2`, the number is likelier to count copies.
        if part.contains(char::is_alphabetic) { Some((student, named_exactly(part, parts)?)) } else { None }
    };
    let splits = halves.flat_map(|(before, after)| [(before, after), (after, before)]).filter_map(split);
    splits.min_by_key(|(student, _)| student.len())
}

/// Explains why work that names no part is not graded, and how to fix that.
pub fn fits_none(what: &str, parts: &[SuiteName]) -> Note {
    Note::new(format!("{what} fits no part; name its file or folder just {}", list(parts, "or")))
        .advising(Advice::NamePart)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts() -> Vec<SuiteName> {
        ["snap", "clash", "clash-exact", "p1", "2"].map(|name| SuiteName::new(name).unwrap()).into()
    }

    #[test]
    fn a_name_gives_a_part_only_if_it_leaves_no_doubt() {
        for (path, part) in [
            ("Snap.java", "snap"),
            ("snap.cpp.txt", "snap"),
            ("work/SNAP/src/main.rs", "snap"),
            ("SnapSolution.java", "snap"),
            ("s101_clash (1).py", "clash"),
            ("snap-and-clash/clash.c", "clash"),
            ("clash_exact.py", "clash-exact"),
            ("my-clash-exact-v2.py", "clash-exact"),
            ("P1.py", "p1"),
            ("2/main.py", "2"),
            ("main.py", "-"),
            ("snapshot.py", "-"),
            ("snapin.txt", "-"),
            ("snap_and_clash.py", "-"),
            ("snap/clash.py", "-"),
            ("p10.py", "-"),
            ("main-2.py", "-"),
        ] {
            assert_eq!(of_path(path, &parts()).map_or("-", SuiteName::as_str), part, "{path}");
        }
    }

    #[test]
    fn a_file_in_a_class_may_name_its_student_and_its_part() {
        for (name, split) in [
            ("s101_snap", "s101 snap"),
            ("snap - Pupil One", "Pupil One snap"),
            ("octo-1-clash-exact", "octo-1 clash-exact"),
            ("clash-exact", "-"),
            ("s101-2", "-"),
            ("s101", "-"),
        ] {
            let parts = parts();
            let found = after_or_before(name, &parts).map(|(student, part)| format!("{student} {part}"));
            assert_eq!(found.as_deref().unwrap_or("-"), split, "{name}");
        }
    }
}

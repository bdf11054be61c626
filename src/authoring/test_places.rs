//! The service names the files of an exercise's folder, which the teacher never sees. This finds which of the editor's
//! tests a result or a message is about.

use std::ops::Range;

use crate::model::{Note, Notes};

/// What messages call the folder. The history also has this as the source of each version.
pub const SOURCE: &str = "the exercise editor";

/// Where one of the editor's tests is in the folder.
pub struct TestPlace {
    pub file: String,
    /// Only a call shares its file with other tests.
    pub lines: Option<Range<usize>>,
    /// The stored name of a test through standard input, and empty for any other.
    pub name: String,
}

/// One place for each test, in the editor's order.
pub struct TestPlaces(pub Vec<TestPlace>);

impl TestPlaces {
    /// The test whose file, and perhaps line, a text begins with. Also gives the line within that test, and the rest of the text.
    pub fn named_at_start_of<'a>(&self, text: &'a str) -> Option<(usize, (Option<usize>, &'a str))> {
        let text = text.strip_prefix(SOURCE)?.strip_prefix('/')?;
        self.0.iter().enumerate().find_map(|(test, place)| {
            let rest =
                text.strip_prefix(&place.file).filter(|rest| rest.is_empty() || rest.starts_with(':'))?;
            let after_colon = rest.trim_start_matches(':');
            let rest = after_colon.trim_start_matches(|character: char| character.is_ascii_digit());
            let line: Option<usize> = after_colon[..after_colon.len() - rest.len()].parse().ok();
            let line = match (&place.lines, line) {
                (Some(lines), Some(line)) if !lines.contains(&line) => return None,
                (Some(lines), line) => line.filter(|_| lines.len() > 1).map(|line| line + 1 - lines.start),
                (None, line) => line,
            };
            Some((test, (line, rest.trim_start_matches([':', ' ']))))
        })
    }

    /// Rewords a message about a file as one about a test, and gives that test's place if there is one.
    pub fn reword(&self, text: &str) -> (Option<usize>, String) {
        if let Some((test, (line, cause))) = self.named_at_start_of(text) {
            let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
            return (Some(test), format!("test {}{line}: {cause}", test + 1));
        }
        let text = text.strip_prefix(SOURCE).map_or(text, |rest| rest.trim_start_matches([':', ' ', '/']));
        for (test, place) in self.0.iter().enumerate().filter(|(_, place)| !place.name.is_empty()) {
            if let Some((_, how)) = text.split_once(&format!(" fails on test {}: ", place.name)) {
                let fix =
                    "Correct one of them, or empty the expected output so that the solution fills it in";
                return (
                    Some(test),
                    format!(
                        "test {}: the solution does not give the expected output ({how}). {fix}",
                        test + 1
                    ),
                );
            }
        }
        (None, text.replace(&format!("{SOURCE}/"), ""))
    }

    /// Leaves out the notes that are about how a folder was read, or that repeat what the editor shows.
    pub fn worth_telling(&self, notes: &Notes) -> Notes {
        const ROUTINE: [&str; 5] = [
            "read as ",
            "no points are stated",
            "the time limit is ",
            "there is no accepted submission",
            "ignoring ",
        ];
        let unusual = notes.iter().filter(|note| !ROUTINE.iter().any(|start| note.text.starts_with(start)));
        unusual.map(|note| Note::new(self.reword(&note.text).1)).collect()
    }
}

//! The words that go to a student with their mark.

use crate::model::text::how_late;
use crate::model::{GroupResult, Mark, Run, SAMPLE_GROUP};

pub fn group_title(group: &GroupResult) -> String {
    match group.name.as_str() {
        "" => "Cases".into(),
        SAMPLE_GROUP => "Samples".into(),
        name => format!("Group {name}"),
    }
}

/// It holds only what a student may see. `run` is the one that the mark comes from.
pub fn feedback(mark: &Mark, run: Option<&Run>) -> String {
    let describe = |group: &GroupResult| match group.score {
        Some(score) => format!("{}: {} ({score})", group_title(group), group.verdict),
        None => format!("{}: {}", group_title(group), group.verdict),
    };
    let mut sentences: Vec<String> = run.iter().flat_map(|run| run.groups()).map(describe).collect();
    sentences.extend(mark.late_seconds.map(|seconds| format!("Handed in: {}", how_late(seconds))));
    sentences.extend(mark.student_note.clone());
    sentences.extend(run.and_then(Run::hint).map(|hint| format!("Hint: {}", hint.text)));
    sentences.join(". ")
}

//! The words that go to a student with their mark.

use std::collections::HashMap;

use crate::model::text::how_late;
use crate::model::{GroupResult, Mark, Run, RunId, SAMPLE_GROUP, SuiteName};

/// `part` is given only where there are several.
pub fn group_title(part: Option<&SuiteName>, group: &GroupResult) -> String {
    let title = match group.name.as_str() {
        "" => "Cases".into(),
        SAMPLE_GROUP => "Samples".into(),
        name => format!("Group {name}"),
    };
    part.map_or(title.clone(), |part| format!("{title} of {part}"))
}

/// The runs that a mark comes from, each with its part if there are several.
pub fn runs_behind<'a>(mark: &Mark, runs: &'a HashMap<RunId, Run>) -> Vec<(Option<&'a SuiteName>, &'a Run)> {
    let with_part = |run: &'a Run| (run.suite.as_ref().filter(|_| !mark.parts.is_empty()), run);
    mark.main_runs().iter().filter_map(|id| runs.get(id)).map(with_part).collect()
}

/// It holds only what a student may see.
pub fn feedback(mark: &Mark, runs: &HashMap<RunId, Run>) -> String {
    let (runs, mut sentences) = (runs_behind(mark, runs), Vec::new());
    for (part, run) in &runs {
        sentences.extend(run.groups().iter().map(|group| match group.score {
            Some(score) => format!("{}: {} ({score})", group_title(*part, group), group.verdict),
            None => format!("{}: {}", group_title(*part, group), group.verdict),
        }));
    }
    sentences.extend(mark.late_seconds.map(|seconds| format!("Handed in: {}", how_late(seconds))));
    sentences.extend(mark.student_note.clone());
    sentences
        .extend(runs.iter().filter_map(|(_, run)| run.hint()).map(|hint| format!("Hint: {}", hint.text)));
    sentences.join(". ")
}

//! The words that go to a student with their mark.

use std::collections::HashMap;

use crate::model::text::{gist, how_late, shorten};
use crate::model::{
    CriterionMark, FailedSample, GroupResult, Mark, RunFeedback, RunId, SAMPLE_GROUP, SuiteName, Verdict,
};
use crate::runner::diagnostics::first_error;

/// The most that is quoted of a sample's input, or of a compiler's line.
const LONGEST_QUOTE: usize = 300;

/// `part` is given only where there are several.
pub fn group_title(part: Option<&SuiteName>, group: &GroupResult) -> String {
    let title = match group.name.as_str() {
        "" => "Cases".into(),
        SAMPLE_GROUP => "Samples".into(),
        name => format!("Subtask {name}"),
    };
    part.map_or(title.clone(), |part| format!("{title} of {part}"))
}

/// The runs that a mark comes from, each with its part if there are several.
pub fn runs_behind<'a>(
    mark: &Mark,
    runs: &'a HashMap<RunId, RunFeedback>,
) -> Vec<(Option<&'a SuiteName>, &'a RunFeedback)> {
    let with_part = |report: &'a RunFeedback| {
        let part = if mark.parts.len() < 2 { None } else { report.run.suite.as_ref() };
        (part, report)
    };
    mark.main_runs().iter().filter_map(|id| runs.get(id)).map(with_part).collect()
}

/// The scores on one line, and then the reasons for them. It holds only what a student may see.
pub fn feedback(mark: &Mark, runs: &HashMap<RunId, RunFeedback>) -> String {
    let runs = runs_behind(mark, runs);
    let mut sentences = Vec::new();
    for (part, RunFeedback { run, .. }) in &runs {
        sentences.extend(run.groups().iter().map(|group| match group.score {
            Some(score) => format!("{}: {} ({score})", group_title(*part, group), group.verdict),
            None => format!("{}: {}", group_title(*part, group), group.verdict),
        }));
    }
    sentences.extend(mark.late_seconds.map(|seconds| format!("Submitted: {}", how_late(seconds))));
    sentences.extend(mark.student_note.clone());
    let mut lines = vec![sentences.join(". ")];
    lines.extend(mark.criteria.iter().map(CriterionMark::in_words));
    for (part, report) in runs {
        let of_part = part.map(|part| format!(" in {part}")).unwrap_or_default();
        lines
            .extend(reasons(report).into_iter().map(|(heading, text)| format!("{heading}{of_part}: {text}")));
    }
    lines.join("\n")
}

/// The hint for a run, and its compile error or first failed sample. Each comes with its heading.
fn reasons(RunFeedback { run, failed_sample }: &RunFeedback) -> Vec<(&'static str, String)> {
    let quoted = |text: &str| shorten(text.trim_end(), LONGEST_QUOTE).into_owned();
    let mut reasons = Vec::from_iter(run.hint().map(|hint| ("Hint", hint.text.clone())));
    if run.verdict == Some(Verdict::CompileError) {
        reasons.extend(
            run.message.as_deref().map(|words| ("The compiler's first error", quoted(&first_error(words)))),
        );
    } else if let Some(FailedSample { case, input }) = failed_sample {
        let what_happened = case.message.as_deref().map_or(case.verdict.to_string(), gist);
        reasons.push(("The first sample that failed", format!("{}: {what_happened}", case.name)));
        reasons.push(("Its input", quoted(input)));
        reasons.extend(case.answer.as_deref().map(|answer| ("Its answer", quoted(answer))));
    }
    reasons
}

//! Gradescope, whose autograder reports one student's mark in `results.json`.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::formats::gradebooks::feedback::{feedback, group_title, runs_behind};
use crate::model::{Error, GroupResult, Mark, Points, Result, Run, RunId, SAMPLE_GROUP, SuiteName, Verdict};

/// `runs` has those that the mark comes from.
pub fn results(mark: &Mark, runs: &HashMap<RunId, Run>, out_of: Option<Points>) -> Result<Value> {
    let scaled = mark.clone().out_of(out_of);
    let no_mark = || Error::Conflict(format!("{} has no mark yet: it is {}", mark.student, mark.status));
    let score = scaled.score.ok_or_else(no_mark)?;
    let (mut output, mut tests) = (feedback(mark, runs), Vec::new());
    for (part, run) in runs_behind(mark, runs) {
        let worth = |mark: &Mark| {
            mark.parts.iter().find(|own| Some(&own.part) == part).map_or(mark.max_score, |own| own.max_score)
        };
        tests.extend(tests_of(run, part, worth(mark), worth(&scaled)));
        if let (Some(Verdict::CompileError), Some(words)) = (run.verdict, &run.message) {
            output = format!("{output}\n{words}");
        }
    }
    Ok(json!({"score": score.as_f64(), "output": output.trim_end(), "output_format": "text", "tests": tests}))
}

/// One for each group of a run that is out of `own`, and is shown as out of `shown`.
fn tests_of(run: &Run, part: Option<&SuiteName>, own: Points, shown: Points) -> Vec<Value> {
    let hidden_cases: i64 =
        run.groups().iter().filter(|group| group.name != SAMPLE_GROUP).map(|group| group.cases).sum();
    let of_points = |points: Points| shown.share(points.hundredths().into(), own.hundredths().into());
    let of_cases = |cases: i64| shown.share(cases.into(), hidden_cases.into());
    let test = |group: &GroupResult| {
        let [earned, most] = match group.score {
            _ if group.name == SAMPLE_GROUP => [Points::ZERO; 2],
            Some(score) => [score.earned, score.max].map(of_points),
            None => [group.passed, group.cases].map(of_cases),
        };
        json!({
            "name": group_title(part, group),
            "score": earned.as_f64(),
            "max_score": most.as_f64(),
            "status": if group.verdict.passed() { "passed" } else { "failed" },
            "output": group.verdict.to_string(),
            "visibility": "visible",
        })
    };
    run.groups().iter().map(test).collect()
}

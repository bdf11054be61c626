//! Gradescope, whose autograder reports one student's mark in `results.json`.

use serde_json::{Value, json};

use crate::formats::gradebooks::feedback::{feedback, group_title};
use crate::model::{Error, GroupResult, Mark, Points, Result, Run, SAMPLE_GROUP, Verdict};

/// `run` is the one that the mark comes from.
pub fn results(mark: &Mark, run: Option<&Run>, out_of: Option<Points>) -> Result<Value> {
    let scaled = mark.clone().out_of(out_of);
    let no_mark = || Error::Conflict(format!("{} has no mark yet: it is {}", mark.student, mark.status));
    let score = scaled.score.ok_or_else(no_mark)?;
    let groups = run.map_or(&[][..], Run::groups);
    let hidden_cases: i64 =
        groups.iter().filter(|group| group.name != SAMPLE_GROUP).map(|group| group.cases).sum();
    let of_points = |points: Points| {
        scaled.max_score.share(points.hundredths().into(), mark.max_score.hundredths().into())
    };
    let of_cases = |cases: i64| scaled.max_score.share(cases.into(), hidden_cases.into());
    let test = |group: &GroupResult| {
        let [earned, most] = match group.score {
            _ if group.name == SAMPLE_GROUP => [Points::ZERO; 2],
            Some(score) => [score.earned, score.max].map(of_points),
            None => [group.passed, group.cases].map(of_cases),
        };
        json!({
            "name": group_title(group),
            "score": earned.as_f64(),
            "max_score": most.as_f64(),
            "status": if group.verdict.passed() { "passed" } else { "failed" },
            "output": group.verdict.to_string(),
            "visibility": "visible",
        })
    };
    let compiler =
        run.filter(|run| run.verdict == Some(Verdict::CompileError)).and_then(|run| run.message.as_deref());
    let output = format!("{}\n{}", feedback(mark, run), compiler.unwrap_or(""));
    let tests: Value = groups.iter().map(test).collect();
    Ok(json!({"score": score.as_f64(), "output": output.trim_end(), "output_format": "text", "tests": tests}))
}

//! The objects that `--json` prints. Their fields are a promise to scripts: add, never change.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use crate::model::{CaseRecord, CaseResult, GroupResult, Points, Run, RunId, Suite, Witness};

/// Leaves out the fields that do not apply.
pub fn object(mut value: Value) -> Value {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
    }
    value
}

/// A whole number has no decimal point.
pub fn points(points: Points) -> Value {
    match points.hundredths() {
        whole if whole % 100 == 0 => (whole / 100).into(),
        _ => points.as_f64().into(),
    }
}

pub fn time(time: Timestamp) -> String {
    format!("{time:.0}")
}

pub fn text(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}

pub fn witness(witness: Witness) -> Value {
    json!({"first": witness.first, "second": witness.second, "time": witness.time.to_string()})
}

/// A struct, since an upload prints millions.
#[derive(Serialize)]
#[serde(tag = "type", rename = "case")]
pub struct Case<'a> {
    run: i64,
    name: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    group: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    given: Option<&'a str>,
    verdict: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<Value>,
    #[serde(flatten)]
    context: Option<Value>,
}

pub fn case(run: RunId, case: &CaseResult) -> Case<'_> {
    Case {
        run: run.0,
        name: &case.name,
        group: &case.group,
        problem: case.problem.map(|problem| problem.0),
        answer: case.answer.map(|answer| answer.0),
        given: case.given.as_deref(),
        verdict: case.verdict.into(),
        message: case.message.as_deref(),
        witness: case.witness.map(witness),
        context: None,
    }
}

pub fn record(record: &CaseRecord) -> Case<'_> {
    let context = object(json!({
        "created": time(record.created),
        "student": text(record.student.as_ref()),
        "suite": text(record.suite.as_ref()),
        "suite_version": record.suite_version,
    }));
    Case { context: Some(context), ..case(record.run, &record.result) }
}

pub fn run(run: &Run) -> Value {
    let group = |group: &GroupResult| {
        object(json!({
            "name": group.name,
            "verdict": group.verdict.to_string(),
            "cases": group.cases,
            "passed": group.passed,
            "score": group.score.map(|score| points(score.earned)),
            "max_score": group.score.map(|score| points(score.max)),
        }))
    };
    object(json!({
        "type": "run",
        "run": run.id.0,
        "state": run.state.to_string(),
        "created": time(run.created),
        "source": run.source,
        "submission": run.submission.map(|submission| submission.0),
        "student": text(run.student.as_ref()),
        "assignment": text(run.assignment.as_ref()),
        "suite": text(run.suite.as_ref()),
        "suite_version": run.suite_version,
        "verdict": text(run.verdict),
        "cases": run.cases,
        "passed": run.passed,
        "score": run.score.map(|score| points(score.earned)),
        "max_score": run.score.map(|score| points(score.max)),
        "groups": (!run.groups.is_empty()).then(|| run.groups.iter().map(group).collect::<Value>()),
        "message": run.message,
    }))
}

pub fn suite(suite: &Suite) -> Value {
    let groups = suite.groups.iter();
    object(json!({
        "type": "suite",
        "name": suite.name.as_str(),
        "version": suite.version,
        "created": time(suite.created),
        "cases": suite.cases,
        "problems": suite.problems.iter().map(|problem| problem.0).collect::<Value>(),
        "groups": groups
            .map(|group| object(json!({"name": group.name, "cases": group.cases, "points": group.points.map(points)})))
            .collect::<Value>(),
    }))
}

//! The objects that `--json` prints. Their fields are a promise to scripts: add, never change.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use crate::model::{
    Assignment, AssignmentName, CaseRecord, CaseResult, Class, Comment, Count, Counterexample, Criterion,
    CriterionMark, GivenComment, GroupResult, Hint, Mark, MarkHistory, Move, Part, PartMark, PartStanding,
    Points, PublishedMark, Rules, Ruling, RulingColumns, Run, RunId, RunScore, Standing, SubmissionKind,
    Suite, TermColumn, TermGradebook, TermMark, TermRow, Witness,
};

/// Leaves out the fields that do not apply.
pub fn object(mut value: Value) -> Value {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
    }
    value
}

/// A whole number has no decimal point.
fn number(number: f64) -> Value {
    if number.fract() == 0.0 { (number as i64).into() } else { number.into() }
}

pub fn points(points: Points) -> Value {
    number(points.as_f64())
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

/// One case. An upload prints millions of these, and a struct is faster to write than a map.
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
    judge_message: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cpu_ms: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory_kib: Option<i64>,
    #[serde(flatten)]
    context: Option<Value>,
}

pub fn case(run: RunId, case: &CaseResult) -> Case<'_> {
    Case {
        run: run.0,
        name: &case.name,
        group: &case.group,
        problem: case.problem.as_deref(),
        answer: case.answer.as_deref(),
        given: case.given.as_deref(),
        verdict: case.verdict.into(),
        message: case.message.as_deref(),
        judge_message: case.judge_message.as_deref(),
        witness: case.witness.map(witness),
        cpu_ms: case.cpu_ms,
        memory_kib: case.memory_kib,
        context: None,
    }
}

pub fn record(record: &CaseRecord) -> Case<'_> {
    let context = object(json!({
        "created": time(record.created),
        "handed_in": record.handed_in.map(time),
        "regrade": record.is_regrade.then_some(true),
        "student": text(record.student.as_ref()),
        "assignment": text(record.assignment.as_ref()),
        "suite": text(record.suite.as_ref()),
        "suite_version": record.suite_version,
    }));
    Case { context: Some(context), ..case(record.run, &record.result) }
}

pub fn count(Count { key, total, passed }: &Count) -> Value {
    json!({"type": "count", "key": key, "total": total, "passed": passed})
}

pub fn hint(hint: &Hint) -> Value {
    json!({"id": hint.id, "text": hint.text})
}

pub fn run(run: &Run) -> Value {
    let group = |group: &GroupResult| {
        object(json!({
            "name": group.name,
            "verdict": group.verdict.to_string(),
            "cases": (group.cases > 0).then_some(group.cases),
            "passed": (group.cases > 0).then_some(group.passed),
            "score": group.score.map(|score| points(score.earned)),
            "max_score": group.score.map(|score| points(score.max)),
        }))
    };
    object(json!({
        "type": "run",
        "run": run.id.0,
        "state": run.state.to_string(),
        "created": time(run.created),
        "handed_in": run.work().and_then(|work| work.handed_in).map(time),
        "regrade": run.is_regrade().then_some(true),
        "practice": (run.submission_kind() == SubmissionKind::Practice).then_some(true),
        "from_draft": (run.submission_kind() == SubmissionKind::Draft).then_some(true),
        "source": run.source(),
        "submission": run.work().map(|work| work.submission.0),
        "student": text(run.student()),
        "assignment": run.work().map(|work| work.assignment.as_str()),
        "part": text(run.work().and(run.suite.as_ref())),
        "suite": text(run.suite.as_ref()),
        "suite_version": run.suite_version,
        "verdict": text(run.verdict),
        "cases": run.cases,
        "passed": run.passed,
        "score": run.score().map(|score| points(score.earned)),
        "max_score": run.score().map(|score| points(score.max)),
        "groups": (!run.groups().is_empty()).then(|| run.groups().iter().map(group).collect::<Value>()),
        "message": run.message,
        "sandbox": text(run.work().and_then(|work| work.isolation)),
        "worker": run.work().and_then(|work| work.worker.as_ref()),
        "hint": run.hint().map(hint),
        "searching": run.is_searching().then_some(true),
        "counterexample": run.counterexample().map(|found| failure(found, None)),
        "failed_test": run.failed_test().map(|test| failure(&test.failure, Some(&test.name))),
    }))
}

fn failure(Counterexample { input, answer, given, message }: &Counterexample, name: Option<&str>) -> Value {
    object(json!({"name": name, "input": input, "answer": answer.0, "given": given, "message": message}))
}

pub fn suite(suite: &Suite) -> Value {
    let groups = suite.groups.iter();
    object(json!({
        "type": "suite",
        "name": suite.name.as_str(),
        "version": suite.version.max(1),
        "created": suite.created.map(time),
        "built_in": suite.built_in,
        "time_limit_ms": suite.settings.time_limit_ms,
        "memory_limit_mib": suite.settings.memory_mib(),
        "output_limit_mib": suite.settings.output_mib(),
        "io": text(suite.settings.io),
        "lenient": suite.settings.lenient.then_some(true),
        "python": text(suite.settings.python),
        "cases": suite.cases,
        "problems": suite.problems.iter().map(|problem| &**problem).collect::<Value>(),
        "groups": groups
            .map(|group| object(json!({"name": group.name, "cases": group.cases, "points": group.points.map(points)})))
            .collect::<Value>(),
    }))
}

pub fn class(class: &Class) -> Value {
    object(json!({
        "type": "class",
        "name": class.name.as_str(),
        "students": class.students,
        "assignments": class.assignments,
        "created": time(class.created),
        "archived": class.archived.map(time),
        "late_days": class.late_days,
    }))
}

pub fn part(part: &Part) -> Value {
    json!({"part": part.suite.as_str(), "suite_version": part.version})
}

pub fn assignment(assignment: &Assignment) -> Value {
    let Assignment { name, class, parts, rules, released, rubric, .. } = assignment;
    // Every rule is named here, so that the compiler points to this list when a rule is added.
    let Rules {
        opens,
        due,
        closes,
        late_penalty,
        late_penalty_per_day,
        attempts,
        policy,
        weight,
        exam,
        sheets,
        feedback,
        languages,
        duration,
        password,
        any_browser,
        open_book,
        scoreboard,
        freeze,
        aliases,
        practice: _,
    } = rules;
    let mut fields = json!({
        "type": "assignment",
        "name": name.as_str(),
        "class": text(class.as_ref()),
        "suite": assignment.first_part().suite.as_str(),
        "suite_version": assignment.first_part().version,
        "parts": parts.iter().map(part).collect::<Value>(),
        "archived": assignment.archived.then_some(true),
        "plain": assignment.plain,
        "rostered": assignment.rostered,
        "opens": opens.map(time),
        "due": due.map(time),
        "closes": closes.map(time),
        "late_penalty": points(*late_penalty),
        "attempts": attempts,
        "policy": policy.to_string(),
        "exam": exam,
        "allow_sheets": sheets,
        "feedback": feedback.to_string(),
        "languages": Some(languages).filter(|names| !names.is_empty()),
        "weight": number(weight.as_f64()),
        "published": assignment.published.map(time),
        "duration_seconds": duration,
        "password": password,
        "any_browser": any_browser.then_some(true),
        "open_book": open_book.then_some(true),
        "scoreboard": text(*scoreboard),
        "freeze_seconds": freeze,
        "aliases": aliases.then_some(true),
        "practice": rules.has_practice().then_some(true),
        "revealed": released.scoreboard.then_some(true),
        "solution_released": released.solution.then_some(true),
        "tests_released": released.tests.then_some(true),
        "unanswered_questions": Some(assignment.unanswered).filter(|questions| *questions > 0),
    });
    fields["late_penalty_per_day"] = late_penalty_per_day.then_some(true).into();
    fields["late_days"] = assignment.takes_late_days().then_some(assignment.late_days).into();
    fields["rubric"] = (!rubric.is_empty()).then(|| rubric.iter().map(criterion).collect::<Value>()).into();
    fields["groups"] = assignment.has_teams.then_some(true).into();
    fields["regrade_requests"] = Some(assignment.open_requests).filter(|requests| *requests > 0).into();
    object(fields)
}

pub fn criterion(Criterion { name, points: worth, description }: &Criterion) -> Value {
    let description = Some(description).filter(|text| !text.is_empty());
    object(json!({"criterion": name, "points": points(*worth), "description": description}))
}

/// An assignment as one student sees it, with their own times, attempts and score.
pub fn own_assignment(set: &Assignment, own: &Standing) -> Value {
    let in_part = |(set, own): (&Part, &PartStanding)| {
        let mut fields = part(set);
        fields["attempts_used"] = own.attempts.into();
        fields["attempts_left"] = own.attempts_left.into();
        fields["score"] = own.score.map(points).into();
        fields["max_score"] = points(own.max_score);
        object(fields)
    };
    let mut fields = assignment(set);
    fields["due"] = own.due.map(time).into();
    fields["closes"] = own.closes.map(time).into();
    fields["open"] = own.is_open.into();
    fields["rostered"] = Value::Null;
    fields["attempts_left"] = own.parts.iter().map(|part| part.attempts_left).sum::<Option<i64>>().into();
    fields["status"] = text(own.status).into();
    fields["score"] = own.score.map(points).into();
    fields["max_score"] = points(own.max_score);
    fields["started"] = own.started.map(time).into();
    fields["seconds_allowed"] = own.seconds_allowed.into();
    fields["needs_password"] = own.needs_password.then_some(true).into();
    fields["may_practise"] = own.may_practise.then_some(true).into();
    fields["unpublished_points"] =
        (own.unpublished_points > Points::ZERO).then(|| points(own.unpublished_points)).into();
    fields["group"] = own.group.clone().into();
    fields["partners"] = own.group.as_ref().map(|_| own.partners.clone()).into();
    fields["late_days_left"] = own.late_days.map(|days| days.left).into();
    fields["late_days_available"] = own.late_days.map(|days| days.available).into();
    fields["published_status"] = text(own.published.map(|mark| mark.status)).into();
    fields["published_score"] = own.published.and_then(|mark| mark.score).map(points).into();
    fields["parts"] = set.parts.iter().zip(&own.parts).map(in_part).collect();
    object(fields)
}

pub fn mark(assignment: &AssignmentName, mark: &Mark) -> Value {
    let source = |source: &RunScore| json!({"run": source.run.0, "score": points(source.score)});
    object(json!({
        "type": "mark",
        "assignment": assignment.as_str(),
        "student": mark.student.as_str(),
        "name": mark.name,
        "status": mark.status.to_string(),
        "score": mark.score.map(points),
        "max_score": points(mark.max_score),
        "raw_score": mark.raw_score.map(points),
        "late_seconds": mark.late_seconds,
        "attempts": mark.attempts,
        "run": mark.run.map(|run| run.0),
        "runs": (!mark.runs.is_empty()).then(|| mark.runs.iter().map(source).collect::<Value>()),
        "note": mark.note,
        "comment": mark.comment,
        "parts": (!mark.parts.is_empty()).then(|| mark.parts.iter().map(part_mark).collect::<Value>()),
        "criteria": (!mark.criteria.is_empty()).then(|| mark.criteria.iter().map(criterion_mark).collect::<Value>()),
        "newer_work": mark.has_newer_work.then_some(true),
        "group": mark.group,
        "late_days": Some(mark.late_days).filter(|days| *days > 0),
        "unknown_lateness_run": mark.unknown_lateness.map(|run| run.0),
    }))
}

fn criterion_mark(mark: &CriterionMark) -> Value {
    let comment = |given: &GivenComment| json!({"text": given.text, "deduction": points(given.deduction)});
    object(json!({
        "criterion": mark.name,
        "score": mark.score.map(points),
        "max_score": points(mark.max_score),
        "comments": mark.comments.iter().map(comment).collect::<Value>(),
        "by": mark.by,
    }))
}

fn part_mark(mark: &PartMark) -> Value {
    object(json!({
        "part": mark.part.as_str(),
        "status": mark.status.to_string(),
        "score": mark.score.map(points),
        "max_score": points(mark.max_score),
        "raw_score": mark.raw_score.map(points),
        "late_seconds": mark.late_seconds,
        "attempts": mark.attempts,
        "run": mark.run.map(|run| run.0),
    }))
}

pub fn term_row(book: &TermGradebook, row: &TermRow) -> Value {
    let mark = |(column, mark): (&TermColumn, &TermMark)| {
        object(json!({
            "assignment": column.assignment.as_str(),
            "status": mark.status.to_string(),
            "score": mark.score.map(points),
            "max_score": points(column.max_score),
            "weight": number(column.weight.as_f64()),
            "opened": (!column.has_opened).then_some(false),
            "changed_since_publishing": mark.changed_since_publishing.then_some(true),
        }))
    };
    object(json!({
        "type": "term",
        "class": book.class.as_str(),
        "student": row.student.as_str(),
        "name": row.name,
        "marks": book.columns.iter().zip(&row.marks).map(mark).collect::<Value>(),
        "total": row.total.map(points),
        "max_total": points(row.max_total),
    }))
}

pub fn mark_move(Move { assignment, from, before, after }: &Move) -> Value {
    object(json!({
        "type": "move",
        "assignment": assignment.as_str(),
        "from": text(from.as_ref()),
        "student": after.student.as_str(),
        "before": before.score.map(points),
        "after": after.score.map(points),
        "max_score": points(after.max_score),
        "before_max_score": points(before.max_score),
        "status": after.status.to_string(),
        "before_status": before.status.to_string(),
        "run": after.run.filter(|run| *run != RunId::UNSTORED).map(|run| run.0),
    }))
}

pub fn ruling(ruling: &Ruling) -> Value {
    let RulingColumns { kind, score, out_of, run, due, attempts, seconds, part, .. } =
        ruling.effect.clone().into();
    object(json!({
        "type": "ruling",
        "assignment": ruling.assignment.as_str(),
        "student": ruling.student.as_str(),
        "kind": kind.to_string(),
        "score": score.map(points),
        "out_of": out_of.map(points),
        "run": run.map(|run| run.0),
        "due": due.map(time),
        "attempts": attempts,
        "seconds": seconds,
        "part": text(part),
        "reason": Some(&ruling.reason).filter(|reason| !reason.is_empty()),
        "comment": ruling.comment,
        "by": ruling.by,
        "label": ruling.label,
        "created": time(ruling.created),
    }))
}

/// Marks an object as the result of a dry run, if it is one.
pub fn with_dry_run(mut value: Value, dry_run: bool) -> Value {
    if dry_run {
        value["dry_run"] = true.into();
    }
    value
}

pub fn comment(comment: &Comment) -> Value {
    object(json!({
        "type": "comment",
        "id": comment.id.0,
        "run": comment.run.0,
        "file": comment.file,
        "line": comment.line,
        "text": comment.text,
        "by": comment.by,
        "label": comment.label,
        "created": time(comment.created),
    }))
}

/// A student's current mark, with their published marks and the rulings on it.
pub fn mark_history(MarkHistory { student, assignment, present, published, rulings }: &MarkHistory) -> Value {
    let given = |given: &PublishedMark| {
        let mut fields = mark(assignment, &given.mark);
        fields["created"] = time(given.created).into();
        fields["suite_version"] = given.suite_version.into();
        fields["withdrawn"] = given.withdrawn.map(time).into();
        object(fields)
    };
    let bare = || json!({"type": "mark", "assignment": assignment.as_str(), "student": student.as_str()});
    let mut fields = present.as_ref().map_or_else(bare, |present| mark(assignment, present));
    fields["published_score"] = published
        .iter()
        .rfind(|given| given.withdrawn.is_none())
        .and_then(|last| last.mark.score)
        .map(points)
        .into();
    fields["published"] = published.iter().map(given).collect();
    fields["rulings"] = rulings.iter().map(ruling).collect();
    object(fields)
}

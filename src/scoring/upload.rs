//! Judges the cases of an upload, and shares out a suite's points.

use super::compare_typed;
use crate::model::text::{count, quote, shorten, some_of};
use crate::model::{CaseResult, Group, Limit, Limits, NAME_BYTES, NewCase, Points, SAMPLE_GROUP, Verdict};
use crate::problems::{self, Cancel, ParsedInput};

/// Solves a case and checks its expected answer. `None` if it was cancelled.
pub fn judge_case(sequence: i64, case: &NewCase, limits: Limits, cancel: &Cancel) -> Option<CaseResult> {
    let mut result = unjudged(sequence, case);
    let Some(ParsedInput { instance, note }) = read(case, limits, &mut result) else {
        return Some(result);
    };
    let solution = instance.solve(cancel)?;
    result.problem = Some(instance.problem.id().into());
    result.answer = Some(solution.answer.into());
    result.witness = solution.witness;
    result.verdict = Verdict::Solved;
    if let Some(expected) = &case.expected {
        let comparison = compare_typed(solution.answer.0, expected);
        (result.verdict, result.given, result.message) =
            (comparison.verdict, comparison.given, comparison.message);
    }
    result.message = result.message.into_iter().chain(note).reduce(|why, note| format!("{why}; {note}"));
    Some(result)
}

/// A result for a case that has not been judged yet. Its verdict starts as `InvalidInput`.
pub fn unjudged(sequence: i64, case: &NewCase) -> CaseResult {
    let name =
        if case.name.is_empty() { sequence.to_string() } else { shorten(&case.name, NAME_BYTES).into() };
    CaseResult::new(sequence, name, shorten(&case.group, NAME_BYTES).into(), Verdict::InvalidInput)
}

/// Where a case came from, to begin a message with.
pub fn place_of(case: &NewCase, result: &CaseResult) -> String {
    let file = shorten(if case.source.is_empty() { &result.name } else { &case.source }, NAME_BYTES);
    case.source_line.map_or_else(|| file.to_string(), |line| format!("{file}:{line}"))
}

/// Why the case is invalid, for a reason that does not depend on its problem.
pub fn fault_of_any_case(case: &NewCase, limits: Limits) -> Option<String> {
    let has_long_name = case.name.len().max(case.group.len()) > limits.get(Limit::NameBytes);
    let unreadable = case.unreadable.as_ref().map(|why| shorten(why, 2 * NAME_BYTES).into());
    unreadable.or(has_long_name
        .then(|| limits.refusal(Limit::NameBytes, "the name of the test or its subtask").to_string()))
}

/// The case's input, or else `None` with the reason written into `result`.
fn read(case: &NewCase, limits: Limits, result: &mut CaseResult) -> Option<ParsedInput> {
    let insisted = (!case.problem.is_empty()).then(|| problems::find(&case.problem)).transpose();
    let cause = match (fault_of_any_case(case, limits), insisted) {
        (Some(why), _) => why,
        (_, Err(unknown)) => unknown.to_string(),
        (None, Ok(problem)) => match problems::parse(&case.input, problem) {
            Ok(parsed) if parsed.instance.values.len() / 6 > limits.get(Limit::Creatures) => {
                limits.refusal(Limit::Creatures, "the number of creatures").to_string()
            }
            Ok(parsed) => return Some(parsed),
            Err(fault) => {
                let place = place_of(case, result) + if case.source_line.is_some() { ": input" } else { "" };
                (result.problem, result.message) =
                    (fault.problem.map(Into::into), Some(fault.describe(&place)));
                return None;
            }
        },
    };
    result.message = Some(format!("{}: {cause}", place_of(case, result)));
    None
}

/// In the order of their first cases, and with no points yet.
pub fn groups_named<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for name in names {
        match groups.iter_mut().rev().find(|group| group.name == name) {
            Some(group) => group.cases += 1,
            None => groups.push(Group { name: name.into(), cases: 1, points: None }),
        }
    }
    groups
}

/// Gives each group but the samples its points, in order.
pub fn assign_points(groups: &mut [Group], points: &[Points]) -> Result<(), String> {
    let scored: Vec<&mut Group> = groups.iter_mut().filter(|group| group.name != SAMPLE_GROUP).collect();
    if !points.is_empty() && points.len() != scored.len() {
        let names: Vec<String> = scored.iter().map(|group| quote(&group.name)).collect();
        return Err(format!(
            "points were given for {}, but the tests are in {} besides the samples{}{}",
            count(points.len(), "subtask"),
            scored.len(),
            if names.is_empty() { "" } else { ": " },
            some_of(&names),
        ));
    }
    for (group, &points) in scored.into_iter().zip(points) {
        group.points = Some(points);
    }
    Ok(())
}

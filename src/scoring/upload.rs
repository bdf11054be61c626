//! Judges the cases of an upload, and shares out a suite's points.

use super::compare_typed;
use crate::model::text::{count, quote, shorten, some_of};
use crate::model::{CaseResult, Group, Limit, Limits, NAME_BYTES, NewCase, Points, SAMPLE_GROUP, Verdict};
use crate::problems::{self, Cancel, Parsed};

/// Solves a case and checks its expected answer. `None` if it was cancelled.
pub fn judge_case(sequence: i64, case: &NewCase, limits: Limits, cancel: &Cancel) -> Option<CaseResult> {
    let name =
        if case.name.is_empty() { sequence.to_string() } else { shorten(&case.name, NAME_BYTES).into() };
    let mut result =
        CaseResult::new(sequence, name, shorten(&case.group, NAME_BYTES).into(), Verdict::InvalidInput);
    let Some(Parsed { instance, note }) = read(case, limits, &mut result) else {
        return Some(result);
    };
    let solution = instance.solve(cancel)?;
    result.problem = Some(instance.problem.id());
    result.answer = Some(solution.answer);
    result.witness = solution.witness;
    result.verdict = Verdict::Solved;
    if let Some(expected) = &case.expected {
        let comparison = compare_typed(solution.answer, expected);
        (result.verdict, result.given, result.message) =
            (comparison.verdict, comparison.given, comparison.message);
    }
    result.message = result.message.into_iter().chain(note).reduce(|why, note| format!("{why}; {note}"));
    Some(result)
}

/// The case's input, or else `None` with the reason written into `result`.
fn read(case: &NewCase, limits: Limits, result: &mut CaseResult) -> Option<Parsed> {
    let file = if case.source.is_empty() { &result.name } else { &case.source };
    let place = || match case.source_line {
        Some(line) => format!("{}:{line}", shorten(file, NAME_BYTES)),
        None => shorten(file, NAME_BYTES).into(),
    };
    let insisted = (!case.problem.is_empty()).then(|| problems::find(&case.problem)).transpose();
    let message = match (&case.unreadable, insisted) {
        (Some(why), _) => format!("{}: {}", place(), shorten(why, 2 * NAME_BYTES)),
        (_, Err(unknown)) => format!("{}: {unknown}", place()),
        _ if case.name.len().max(case.group.len()) > limits.get(Limit::NameBytes) => {
            format!("{}: {}", place(), limits.refusal(Limit::NameBytes, "the name of the case or its group"))
        }
        (None, Ok(problem)) => match problems::parse(&case.input, problem) {
            Ok(parsed) if parsed.instance.values.len() / 6 > limits.get(Limit::Creatures) => {
                format!("{}: {}", place(), limits.refusal(Limit::Creatures, "the number of creatures"))
            }
            Ok(parsed) => return Some(parsed),
            Err(fault) => {
                result.problem = fault.problem;
                fault.describe(&if case.source_line.is_some() { place() + ": input" } else { place() })
            }
        },
    };
    result.message = Some(message);
    None
}

/// Gives each group but the samples its points, in order.
pub fn assign_points(groups: &mut [Group], points: &[Points]) -> Result<(), String> {
    let scored: Vec<&mut Group> = groups.iter_mut().filter(|group| group.name != SAMPLE_GROUP).collect();
    if !points.is_empty() && points.len() != scored.len() {
        let names: Vec<String> = scored.iter().map(|group| quote(&group.name)).collect();
        return Err(format!(
            "points were given for {}, but the cases are in {} besides the samples{}{}",
            count(points.len(), "group"),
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

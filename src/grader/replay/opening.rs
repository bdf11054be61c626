//! Chooses the step at which a replay opens.

use std::collections::HashMap;

use super::decode::{RecordedEnding, Recording};
use crate::model::{StepKind, Trace, TraceFinding, TraceStep, TriedCase, TriedKind, Turn, Verdict};

/// `tried` is the result of the ordinary run, and `output` is what the traced run printed. `knows_the_wrong_byte` says
/// whether the tracer was told where the output goes wrong.
pub fn choose(recording: Recording, tried: &TriedCase, output: &str, knows_the_wrong_byte: bool) -> Trace {
    let (mut finding, mut opening) = find_the_mistake(&recording, tried, output, knows_the_wrong_byte);
    let Recording { trace, ending, .. } = recording;
    let mut same_as = None;
    if finding == TraceFinding::OutOfTime
        && let Some((first, again)) = repeated_state(&trace.steps)
    {
        finding = TraceFinding::RepeatedState;
        opening = again;
        same_as = Some(first as u32);
    }
    let is_unfinished = ending == RecordedEnding::Unfinished;
    Trace { finding, opening: opening as u32, same_as, is_unfinished, ..trace }
}

/// Gives what went wrong, and the index of the step that shows it.
fn find_the_mistake(
    recording: &Recording,
    tried: &TriedCase,
    output: &str,
    knows_the_wrong_byte: bool,
) -> (TraceFinding, usize) {
    let steps = &recording.trace.steps;
    if steps.is_empty() || tried.verdict.is_some_and(Verdict::passed) {
        return (TraceFinding::Nothing, 0);
    }
    let last = steps.len() - 1;
    let is_wrong = matches!(tried.verdict, Some(Verdict::WrongAnswer | Verdict::NoAnswer));
    if is_wrong && let Some(step) = recording.wrong_step {
        return (TraceFinding::WrongOutput, step);
    }
    if recording.ending == RecordedEnding::Unfinished {
        let ordinary_run_ended =
            is_wrong || tried.message.is_none() || tried.verdict == Some(Verdict::RuntimeError);
        return (if ordinary_run_ended { TraceFinding::StillRunning } else { TraceFinding::OutOfTime }, last);
    }
    if let Some(step) = crash(steps, recording.ending, tried) {
        return (TraceFinding::Crash, step);
    }
    if tried.kind == TriedKind::Output {
        return match steps.iter().rposition(prints) {
            _ if !tried.is_cut && output != tried.output => (TraceFinding::Differs, last),
            _ if !is_wrong => (TraceFinding::Nothing, 0),
            Some(step) if !knows_the_wrong_byte => (TraceFinding::LastOutput, step),
            _ => (TraceFinding::MissingOutput, last),
        };
    }
    match steps.iter().rposition(|step| step.kind == StepKind::Return && step.depth == 1) {
        _ if tried.verdict.is_none() => (TraceFinding::Nothing, 0),
        Some(step) if is_wrong && is_the_calls_result(&steps[step], tried) => {
            (TraceFinding::WrongValue, step)
        }
        step => (TraceFinding::LastCall, step.unwrap_or(last)),
    }
}

fn prints(step: &TraceStep) -> bool {
    step.turns.iter().any(|turn| matches!(turn, Turn::Printed(_)))
}

/// A call may end in an attribute, as `box.add(2); box.total` does, and then the last return is not its result.
fn is_the_calls_result(step: &TraceStep, tried: &TriedCase) -> bool {
    let gives_none = |value: Option<&str>| value.is_none_or(|value| value == "None");
    tried.kind == TriedKind::Call && gives_none(step.value.as_deref()) == gives_none(tried.given.as_deref())
}

/// A test catches the exceptions of the code that it calls, so the tracer does not see those as crashes.
fn crash(steps: &[TraceStep], ending: RecordedEnding, tried: &TriedCase) -> Option<usize> {
    let raised = steps.iter().rposition(|step| step.kind == StepKind::Exception)?;
    let was_never_caught = match tried.kind {
        TriedKind::Output => {
            ending == RecordedEnding::Crashed
                && tried.message.is_some()
                && tried.verdict != Some(Verdict::WrongAnswer)
        }
        _ => ending == RecordedEnding::Crashed || raised == steps.len() - 1,
    };
    was_never_caught.then_some(raised)
}

/// Finds the cycle that the program is in when the recording ends, and gives the first two steps in it that have the same
/// state. Only steps after the last input count. An earlier repeat may belong to a loop that ended, such as one over `[1, 1]`.
fn repeated_state(steps: &[TraceStep]) -> Option<(usize, usize)> {
    let reads = |step: &TraceStep| step.turns.iter().any(|turn| matches!(turn, Turn::Typed(_)));
    let after_the_last_read = steps.iter().rposition(reads).map_or(0, |last| last + 1);
    let lines = || (after_the_last_read..steps.len()).filter(|&place| steps[place].kind == StepKind::Line);
    let state = |place: usize| (&steps[place].stack, steps[place].depth);

    // The cycle is all that lies between the last line and the previous step with that line's state.
    let last = lines().next_back()?;
    let cycle_start = lines().rev().skip(1).find(|&place| state(place) == state(last))?;
    let mut first_seen =
        HashMap::<_, Option<usize>>::from_iter((cycle_start..last).map(|place| (state(place), None)));
    lines().find_map(|place| Some((first_seen.get_mut(&state(place))?.replace(place)?, place)))
}

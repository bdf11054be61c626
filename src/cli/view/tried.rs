//! The results of a try or a replay.

use serde_json::json;

use super::{Output, json, trace};
use crate::model::text::count;
use crate::model::{MIB, SuiteName, TRY_BYTES, Tried, TriedCase, TriedKind, Verdict};

pub fn print(out: &mut Output, part: Option<&SuiteName>, tried: &Tried) {
    if out.json {
        print_json(out, part, tried)
    } else {
        print_text(out, part, tried);
        tried.hint.iter().for_each(|hint| out.line(format_args!("  Hint: {}", hint.text)));
    }
    out.flush();
}

fn print_json(out: &mut Output, part: Option<&SuiteName>, tried: &Tried) {
    for case in &tried.cases {
        case.trace.iter().for_each(|steps| trace::print(out, steps));
        out.json_line(&json::object(json!({
            "type": "case",
            "part": json::text(part),
            "name": case.name,
            "kind": (case.kind != TriedKind::Output).then(|| case.kind.to_string()),
            "input": case.input,
            "answer": case.answer.as_deref(),
            "given": case.given,
            "verdict": json::text(case.verdict),
            "message": case.message,
            "output": case.output,
            "file_output": case.file_output,
            "errors": case.errors,
            "cut": case.is_cut.then_some(true),
            "cpu_ms": case.cpu_ms,
            "memory_kib": case.memory_kib,
        })));
    }
    out.json_line(&json::object(json!({
        "type": "try",
        "part": json::text(part),
        "verdict": json::text(tried.verdict()),
        "cases": tried.cases.len(),
        "passed": tried.verdict().map(|_| tried.passed()),
        "message": tried.compile_error,
        "hint": tried.hint.as_ref().map(json::hint),
    })));
}

fn print_text(out: &mut Output, part: Option<&SuiteName>, tried: &Tried) {
    let title = part.map_or("Try".into(), |part| format!("Try of {part}"));
    if let Some(words) = &tried.compile_error {
        out.indented(2, words);
        return out.line(format_args!("{title}: {}. No attempt was used.", Verdict::CompileError));
    }
    tried.cases.iter().for_each(|case| print_case(out, case));
    let outcome = match tried.verdict() {
        Some(verdict) => {
            format!("{verdict}, {} of {} passed", tried.passed(), count(tried.cases.len(), "test"))
        }
        None => "your program ran. There is no expected output to compare it with".into(),
    };
    out.line(format_args!("{title}: {outcome}. No attempt was used."));
}

fn print_case(out: &mut Output, case: &TriedCase) {
    case.trace.iter().for_each(|steps| trace::print(out, steps));
    let verdict = case.verdict.map(|verdict| format!("{verdict}, ")).unwrap_or_default();
    let memory_mib = case.memory_kib.unwrap_or(0) as f64 / 1024.0;
    out.line(format_args!("{}: {verdict}{} ms, {memory_mib:.1} MiB", case.name, case.cpu_ms.unwrap_or(0)));
    case.message.iter().for_each(|message| out.indented(2, message));
    let has_failed = case.verdict.is_some_and(|verdict| !verdict.passed());
    let wrote_a_file = case.file_output.is_some();
    let is_a_whole_run = case.kind == TriedKind::Output;
    // The message of a failed call has the call and its value already, but not what was done before it.
    let shows_input = has_failed
        && (is_a_whole_run
            || case.input.as_ref().is_some_and(|input| {
                input.lines().count() > 1 || case.verdict != Some(Verdict::WrongAnswer)
            }));
    let sections = [
        ("input", case.input.as_deref().filter(|_| shows_input)),
        ("result", case.given.as_deref().filter(|_| case.kind == TriedKind::Call && case.message.is_none())),
        ("expected", case.answer.as_deref().filter(|_| has_failed && is_a_whole_run)),
        (
            "output",
            Some(&*case.output).filter(|output| !output.is_empty() || (is_a_whole_run && !wrote_a_file)),
        ),
        ("output file", case.file_output.as_deref()),
        ("errors", Some(&*case.errors).filter(|errors| !errors.is_empty())),
    ];
    for (heading, text) in sections {
        match text {
            None => {}
            Some("") => out.line(format_args!("  {heading}: nothing")),
            Some(text) => {
                out.line(format_args!("  {heading}:"));
                out.indented(4, text);
            }
        }
    }
    if case.is_cut {
        out.line(format_args!("  (the program wrote more than the {}MiB that a try shows)", TRY_BYTES / MIB));
    }
    out.line("");
}

//! A Python program's steps, as text and as JSON Lines.

use serde_json::{Map, Value, json};

use super::{Output, json};
use crate::model::{StepKind, Trace, TraceStep, TracedScope, Turn};

/// Each line has the output so far, but only this much of its end.
const OUTPUT_BYTES: usize = 4096;

pub fn print(out: &mut Output, trace: &Trace) {
    let mut output = String::new();
    let mut next_number = 1;
    for (index, step) in trace.steps.iter().enumerate() {
        let skipped = step.number.saturating_sub(next_number);
        next_number = step.number.saturating_add(1);
        if skipped > 0 {
            out.result(
                &json!({"type": "gap", "steps": skipped}),
                format_args!("  … {skipped} steps are left out"),
            );
        }
        output += &step.skipped_output;
        output.drain(..output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_BYTES)));
        let finding = trace.finding.in_words().filter(|_| index == trace.opening as usize);
        if out.json {
            print_json(out, trace, step, &output, finding.is_some());
        } else {
            print_text(out, trace, step);
            finding.iter().for_each(|words| out.line(format_args!("  ^ {words}")));
        }
        for turn in &step.turns {
            if let Turn::Printed(text) = turn {
                output += text;
            }
        }
    }
    if trace.is_unfinished {
        let words = "  … the program was still running when the recording stopped";
        out.result(&json!({"type": "gap", "unfinished": true}), words);
    }
}

fn variables(scope: &TracedScope) -> Map<String, Value> {
    scope.variables.iter().map(|variable| (variable.name.clone(), variable.value.clone().into())).collect()
}

fn print_json(out: &mut Output, trace: &Trace, step: &TraceStep, output: &str, is_the_finding: bool) {
    let calls =
        Vec::from_iter(step.stack.iter().filter_map(|&call| Some((trace.scope_of(call)?, call.line))));
    let Some(&((scope, file), line)) = calls.last() else { return };
    let stack = calls.iter().map(|&((scope, file), line)| {
        json::object(json!({"function": (!scope.function.is_empty()).then_some(&scope.function), "file": file, "line": line}))
    });
    let top_level =
        calls.first().map(|&((outermost, _), _)| outermost).filter(|outermost| outermost.function.is_empty());
    out.json_line(&json::object(json!({
        "type": if step.kind == StepKind::Line { "step".into() } else { step.kind.to_string() },
        "line": line,
        "file": file,
        "variables": variables(scope),
        "output": output,
        "globals": top_level.filter(|_| calls.len() > 1).map(variables),
        "stack": Vec::from_iter(stack),
        "value": step.value,
        "finding": is_the_finding.then(|| trace.finding.to_string()),
    })));
}

fn print_text(out: &mut Output, trace: &Trace, step: &TraceStep) {
    let Some((&call, (scope, file))) =
        step.stack.last().and_then(|call| Some((call, trace.scope_of(*call)?)))
    else {
        return;
    };
    let values = Vec::from_iter(
        scope.variables.iter().map(|variable| format!("{} = {}", variable.name, variable.value)),
    );
    let values = if values.is_empty() { String::new() } else { format!("  [{}]", values.join(", ")) };
    let value = step.value.as_deref().unwrap_or("");
    let source =
        || trace.files.get(scope.file as usize)?.text.lines().nth(call.line.checked_sub(1)? as usize);
    let what = match step.kind {
        StepKind::Line | StepKind::Resume => format!("{}{values}", source().unwrap_or("").trim()),
        StepKind::Return => format!("{} returns {value}", scope.function),
        StepKind::Exception => format!("raises {value}"),
        StepKind::End => format!("the program ends{values}"),
    };
    out.line(format_args!("  {file}:{}: {what}", call.line));
    for turn in &step.turns {
        match turn {
            Turn::Printed(text) => out.line(format_args!("      prints {text:?}")),
            Turn::Typed(text) => out.line(format_args!("      reads {text:?}")),
        }
    }
}

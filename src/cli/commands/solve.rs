//! `snapjudge solve`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::cli::view::{self, json};
use crate::cli::{Exit, Output, flags};
use crate::formats::files::{file_error, own_name, read_bounded, read_file};
use crate::model::{Limits, Verdict};
use crate::problems::{self, Cancel, Parsed, Problem};

/// Print the answer to one case, storing nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 2 3 1 1 2 3 | snapjudge solve --explain")]
pub struct Args {
    /// The input [default: standard input]
    file: Option<PathBuf>,
    /// Insist on this problem instead of recognising it
    #[arg(long, value_name = "P", value_parser = flags::problem(), ignore_case = true)]
    problem: Option<&'static dyn Problem>,
    /// Also say why: the meeting, or the distance and its parity
    #[arg(long)]
    explain: bool,
}

pub fn run(args: Args, limits: Limits, out: &mut Output) -> Result<Exit> {
    let (name, label, bytes) = match args.file.filter(|file| file != Path::new("-")) {
        Some(file) => (own_name(&file), file.display().to_string(), read_file(&file, limits)?),
        None => {
            let label = "standard input";
            if std::io::stdin().is_terminal() {
                view::note("type a case, then press Ctrl-D");
            }
            let bytes = read_bounded(std::io::stdin(), limits)
                .map_err(|error| file_error(Path::new(label), error))?;
            ("stdin".into(), label.into(), bytes)
        }
    };
    let Parsed { instance, note } = match problems::parse(&bytes, args.problem) {
        Ok(parsed) => parsed,
        Err(fault) => {
            let message = fault.describe(&label);
            view::error(&message);
            if out.json {
                let (problem, verdict) = (json::text(fault.problem), Verdict::InvalidInput.to_string());
                out.json_line(&json::object(
                    json!({"type": "case", "name": name, "problem": problem, "verdict": verdict, "message": message}),
                ));
            }
            return Ok(Exit::SomethingToFix);
        }
    };
    drop(bytes);

    let solution = instance.problem.solve(&instance.values, &Cancel::default());
    let explanation = args.explain.then(|| instance.problem.explain(&instance.values, &solution));
    if out.json {
        out.json_line(&json::object(json!({
            "type": "case",
            "name": name,
            "problem": instance.problem.id().0,
            "answer": solution.answer.0,
            "verdict": Verdict::Solved.to_string(),
            "message": note,
            "witness": solution.witness.map(json::witness),
            "explanation": explanation,
        })));
    } else {
        note.inspect(|note| view::note(format_args!("{label}: {note}")));
        out.line(solution.answer);
        explanation.inspect(|explanation| out.line(explanation));
    }
    Ok(Exit::Done)
}

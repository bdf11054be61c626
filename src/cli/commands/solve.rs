//! `snapjudge solve`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::cli::view::{self, json};
use crate::cli::{Exit, Output, Session};
use crate::formats::files::{file_error, own_name, read_bounded, read_file};
use crate::model::{Label, Limits, Solved, Verdict};
use crate::problems::{self, Cancel, ParsedInput};

/// Print the answer to one case, storing nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 2 3 1 1 2 3 | snapjudge solve --explain")]
pub struct Args {
    /// The input [default: standard input]
    file: Option<PathBuf>,
    /// snap, clash or a problem of your own [default: snap or clash, recognised from the input]
    #[arg(long, value_name = "P", value_parser = problems::any_name)]
    problem: Option<Label>,
    /// Also explain the answer: the meeting, or the distance and its parity
    #[arg(long)]
    explain: bool,
}

impl Args {
    /// A teacher's own problem is stored, and its solution needs the sandbox.
    pub fn needs_the_judge(&self) -> bool {
        self.problem.as_ref().is_some_and(|problem| problems::find(problem).is_err())
    }
}

/// The case's name, its file for messages, and its bytes.
fn read_input(file: Option<PathBuf>, limits: Limits) -> Result<(String, String, Vec<u8>)> {
    if let Some(file) = file.filter(|file| file != Path::new("-")) {
        return Ok((own_name(&file), file.display().to_string(), read_file(&file, limits)?));
    }
    let label = "standard input";
    if std::io::stdin().is_terminal() {
        view::note("type a case, then press Ctrl-D");
    }
    let bytes =
        read_bounded(std::io::stdin(), limits).map_err(|error| file_error(Path::new(label), error))?;
    Ok(("stdin".into(), label.into(), bytes))
}

fn invalid(out: &mut Output, name: &str, problem: Option<impl ToString>, message: &str) -> Exit {
    view::error(message);
    if out.json {
        let problem = json::text(problem);
        let verdict = Verdict::InvalidInput.to_string();
        out.json_line(&json::object(
            json!({"type": "case", "name": name, "problem": problem, "verdict": verdict, "message": message}),
        ));
    }
    Exit::SomethingToFix
}

pub async fn run_own(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    let problem = args.problem.as_deref().unwrap_or("");
    client.problem(problem).await?;
    if args.explain {
        anyhow::bail!("only the answers of the built-in problems can be explained; drop --explain");
    }
    let limits = session.limits;
    let (name, label, bytes) = tokio::task::spawn_blocking(move || read_input(args.file, limits)).await??;
    match client.solve(problem, bytes.into()).await? {
        Solved::Invalid(cause) => {
            return Ok(invalid(out, &name, Some(problem), &format!("{label}: {cause}")));
        }
        Solved::Answer(output) if out.json => {
            let answer = String::from_utf8_lossy(&output);
            let verdict = Verdict::Solved.to_string();
            out.json_line(&json!({"type": "case", "name": name, "problem": problem, "answer": answer.trim_end(), "verdict": verdict}));
        }
        Solved::Answer(output) => out.file(&output),
    }
    Ok(Exit::Done)
}

pub fn run(args: Args, limits: Limits, out: &mut Output) -> Result<Exit> {
    let (name, label, bytes) = read_input(args.file, limits)?;
    let insisted = args.problem.map(|problem| problems::find(&problem)).transpose()?;
    let ParsedInput { instance, note } = match problems::parse(&bytes, insisted) {
        Ok(parsed) => parsed,
        Err(fault) => return Ok(invalid(out, &name, fault.problem, &fault.describe(&label))),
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

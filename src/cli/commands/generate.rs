//! `snapjudge gen`.

use anyhow::Result;
use serde::Serialize;

use crate::cli::{Exit, Output, flags};
use crate::formats::suites::JsonCase;
use crate::model::random_hex;
use crate::problems::{Cancel, Instance, Problem, Rng};

/// Print random valid cases with their answers, as JSON Lines
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  snapjudge gen clash --count 50 --seed 7 | snapjudge upload - --suite practice"
)]
pub struct Args {
    #[arg(value_parser = flags::problem(), ignore_case = true)]
    problem: &'static dyn Problem,
    /// How many cases to generate
    #[arg(long, value_name = "N", default_value_t = 10)]
    count: u64,
    /// Any text; the same seed gives the same cases [default: a random seed]
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    seed: Option<String>,
}

/// A case with the `type` that every line of `--json` has.
#[derive(Serialize)]
#[serde(tag = "type", rename = "case")]
struct CaseLine {
    #[serde(flatten)]
    case: JsonCase,
}

pub fn run(Args { problem, count, seed }: Args, out: &mut Output) -> Result<Exit> {
    let mut rng = Rng::new(seed.map_or_else(|| random_hex(16), Ok)?.as_bytes());
    let never = Cancel::default();
    for number in 1..=count {
        let instance = Instance { problem, values: problem.generate(&mut rng) };
        let case = JsonCase {
            name: Some(format!("{}-{number}", problem.id())),
            problem: Some(problem.id().to_string()),
            group: None,
            input: instance.clean_form(),
            answer: Some(problem.solve(&instance.values, &never).answer.to_string()),
        };
        if out.json {
            out.json_line(&CaseLine { case });
        } else {
            out.json_line(&case);
        }
        if out.is_closed() {
            break;
        }
    }
    Ok(Exit::Done)
}

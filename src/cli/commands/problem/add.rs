//! `snapjudge problem add`.

use std::path::PathBuf;

use anyhow::Result;

use super::{as_json, print_list};
use crate::cli::flags::{self, SuiteFlags};
use crate::cli::{Output, view};
use crate::client::Client;
use crate::formats::files::own_name;
use crate::formats::problems::ProblemOutbox;
use crate::model::text::count;
use crate::model::{AddedProblem, CheckMode, Limits, ProblemOptions, Prompts, Suite, SuiteName};

#[derive(clap::Args)]
pub struct Args {
    /// A folder or archive of inputs and answers, calls or test files; an Exercism exercise; or a Kattis, CMS, Polygon
    /// or DMOJ package
    path: PathBuf,
    /// What to call the problem [default: the folder's name]
    #[arg(long, value_parser = flags::suite)]
    name: Option<SuiteName>,
    /// How outputs are compared: lines, tokens, exact or contains, perhaps with caseless and float:TOLERANCE, as in
    /// lines,float:0.01 [default: the package's, or lines]
    #[arg(long, value_name = "MODES", value_parser = CheckMode::parse)]
    check: Option<CheckMode>,
    /// Whether what a program prints to ask for input is checked: ignore or compare [default: ignore, except for a
    /// package or an exact check]
    #[arg(long, value_name = "HOW", value_parser = Prompts::parse)]
    prompts: Option<Prompts>,
    /// A right program, which makes any answers that are missing, solves students' own inputs, and finds failing inputs
    #[arg(long, value_name = "FILE")]
    solution: Option<PathBuf>,
    /// A program that is given a seed and a size and prints an input, for counterexamples
    #[arg(long, value_name = "FILE")]
    generator: Option<PathBuf>,
    /// A function, method or module that programs must not use, or loop or recursion; it may be repeated
    #[arg(long, value_name = "NAME")]
    forbid: Vec<String>,
    /// A function, method or module that programs must use, or loop or recursion; it may be repeated
    #[arg(long, value_name = "WHAT")]
    require: Vec<String>,
    #[command(flatten)]
    suite_flags: SuiteFlags,
}

pub async fn run(args: Args, client: &Client, limits: Limits, out: &mut Output) -> Result<()> {
    let Args { path, name, check, prompts, solution, generator, forbid, require, suite_flags } = args;
    let name = name.map_or_else(|| SuiteName::new(own_name(&path)), Ok)?;
    let source = path.display().to_string();
    let open = move || ProblemOutbox::open(&path, solution.as_deref(), generator.as_deref(), limits);
    let files = tokio::task::spawn_blocking(open).await??;
    let points = suite_flags.points;
    let settings = suite_flags.limits.settings();
    let options = ProblemOptions {
        name,
        source: source.clone(),
        is_archive: files.is_archive,
        check,
        prompts,
        forbid,
        require,
        points,
        settings,
    };

    let progress = view::progress(None, "pieces sent; its programs are then tried");
    let AddedProblem { problem, unchanged, statement_only, notes } =
        client.add_problem(options, suite_flags.reset, progress.clone().wrap_iter(files)).await?;
    progress.finish_and_clear();
    view::notes(&Vec::from_iter(notes.iter().map(|note| note.about(&source))));
    if out.json {
        let mut line = as_json(&problem);
        line["unchanged"] = unchanged.into();
        line["statement_only"] = statement_only.into();
        out.json_line(&line);
        return Ok(());
    }
    let Suite { name, version, .. } = &problem.suite;
    print_list(out, std::slice::from_ref(&problem));
    out.line("");
    out.line(match (unchanged, version) {
        (true, _) => format!("It is the same as version {version} of {name}."),
        _ if statement_only => {
            format!("Corrected the statement of version {version} of {name}. Students see it at once.")
        }
        (false, 1) => {
            format!("Saved {name}. Set it with `snapjudge assignment create`, or grade on it with --suite.")
        }
        (false, _) => format!("Saved version {version} of {name}; `snapjudge regrade` moves marks to it."),
    });
    if problem.examples > 0 {
        out.line(format_args!(
            "`snapjudge problem verify` grades its {}.",
            count(problem.examples, "example submission")
        ));
    }
    Ok(())
}

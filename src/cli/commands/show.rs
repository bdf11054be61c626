//! `snapjudge show`.

use anyhow::{Result, bail};
use futures_util::TryStreamExt;

use crate::cli::view::submissions::{print_comment, print_sources};
use crate::cli::view::{self, local_time, results};
use crate::cli::{Exit, Output, Session, flags};
use crate::model::text::quote;
use crate::model::{Run, RunId};

/// With more cases than this, a run's totals and failures come first.
const MOST_CASES_IN_ORDER: i64 = 200;

/// Show one run with all its cases; for a long run, the totals and failures come first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge show 7\n  snapjudge show 7 --case 4/03 --input > 03.in")]
pub struct Args {
    /// The run's number, as `history` lists it
    #[arg(value_parser = flags::run)]
    run: RunId,
    /// Only this case
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    case: Option<String>,
    /// Write that case's input, byte for byte
    #[arg(long, requires = "case")]
    input: bool,
    /// Write what the student submitted; if there are several files, each is headed by its name
    #[arg(long, conflicts_with = "case")]
    source: bool,
    /// Run a Python submission again on its failing input, or on a visible --case, and print each step
    #[arg(long, conflicts_with_all = ["source", "input"])]
    trace: bool,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    let run = client.run(args.run).await?;
    if args.source {
        print_sources(out, &client.source(run.id).await?);
        return Ok(Exit::Done);
    }
    if args.trace {
        view::tried::print(out, None, &client.replay(run.id, args.case).await?);
        return Ok(Exit::Done);
    }
    let Some(name) = args.case else {
        let is_huge = run.cases > MOST_CASES_IN_ORDER && !out.json;
        if is_huge {
            results::summary(out, &run);
        } else {
            results::whole_run(out, client, &run).await?;
        }
        if !out.json {
            print_origin(out, &run);
            if run.work().is_some() {
                client.comments(run.id).await?.iter().for_each(|found| print_comment(out, found));
            }
        }
        if is_huge {
            out.line("");
            results::failures_first(out, client, &run).await?;
            // On a terminal, the first lines have scrolled away by now.
            results::summary(out, &run);
        }
        return Ok(Exit::Done);
    };

    let cases = client.run_cases(run.id, Some(name.clone())).try_concat().await?;
    let Some(first) = cases.first() else {
        bail!("run {0} has no case named {1}; `snapjudge show {0}` lists them", run.id, quote(&name));
    };
    if args.input {
        if cases.len() > 1 {
            view::note(format_args!("{} cases have that name; this is the first", cases.len()));
        }
        out.file(&client.input(run.id, first.sequence).await?);
    } else {
        results::cases(out, &run, &cases);
        if !out.json {
            let messages = cases.iter().filter_map(|case| case.message.as_ref());
            messages.filter(|text| text.contains('\n')).for_each(|text| out.indented(2, text));
        }
        results::summary(out, &run);
    }
    Ok(Exit::Done)
}

fn print_origin(out: &mut Output, run: &Run) {
    let made = local_time(run.created);
    match (run.source(), run.work().and_then(|work| work.handed_in)) {
        (Some(source), _) => out.line(format_args!("  made {made} from {source}")),
        (None, Some(handed_in)) if run.is_regrade() => {
            out.line(format_args!(
                "  made {made}, as a regrade of the submission from {}",
                local_time(handed_in)
            ));
        }
        (None, _) => match run.submission_kind().in_words() {
            Some(kind) => out.line(format_args!("  made {made} ({kind})")),
            None => out.line(format_args!("  made {made}")),
        },
    }
}

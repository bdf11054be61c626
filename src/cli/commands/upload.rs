//! `snapjudge upload`.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::ProgressBar;

use crate::cli::flags::{self, SuiteFlags};
use crate::cli::view::{self, json, results};
use crate::cli::{Exit, Output, Session};
use crate::client::{CaseSender, UploadEvent, UploadRequest, case_channel};
use crate::formats::suites::{Item, Items, Source};
use crate::model::{self, CaseResult, Label, MOST_AUDITED, Run, RunId, SuiteName, SuitePlan};
use crate::problems;

/// An upload of more cases than this prints only its failures.
const SHORT: usize = 100;

/// Solve and store cases, and check any expected answers
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  snapjudge upload examples/suite
  snapjudge upload week3/ --suite week3 --points 25,25,40,10")]
pub struct Args {
    /// An input, a folder or archive of them, a JSON or spreadsheet list, or - for standard input
    pub path: PathBuf,
    /// Save the cases as the next version of this suite, to grade students on
    #[arg(long, value_name = "NAME", value_parser = flags::suite)]
    pub suite: Option<SuiteName>,
    /// snap, clash or a problem of your own [default: snap or clash, recognised from each case]
    #[arg(long, value_name = "P", value_parser = problems::any_name)]
    pub problem: Option<Label>,
    #[command(flatten, next_help_heading = "With --suite")]
    pub suite_flags: SuiteFlags,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let mut held = Vec::new();
    let mut seen = 0;
    let mut is_built_in = false;
    let has_problem = args.problem.is_some();
    let sent = send(args, session, |run, cases, progress| {
        seen += cases.len();
        is_built_in |= cases
            .iter()
            .any(|case| case.problem.as_ref().is_some_and(|problem| problems::find(problem).is_ok()));
        if out.json {
            let print = |out: &mut Output| {
                cases.iter().for_each(|case| out.json_line(&json::case(run, case)));
                out.flush();
            };
            return progress.suspend(|| print(out));
        }
        held.extend(cases);
        if seen > SHORT {
            held.retain(|case| !case.verdict.passed());
        }
        if held.len() > SHORT {
            progress.suspend(|| {
                out.table(&results::cases_table(&std::mem::take(&mut held)));
                out.flush();
            });
        }
    })
    .await;
    if !held.is_empty() {
        out.table(&results::cases_table(&held));
        out.line("");
    }
    let run = sent?;
    results::summary(out, &run);
    if run.cases > 1 && run.passed == 0 && run.verdict == Some(model::Verdict::InvalidInput) && !has_problem {
        view::note("for a problem of your own, pass --problem, or first use `snapjudge problem add`");
    }
    // The audit of a teacher's own problem runs programs, so it too is left until it is asked for.
    if let Some(suite) =
        run.suite.as_ref().filter(|_| is_built_in && run.suite_version.is_some() && run.cases <= MOST_AUDITED)
    {
        let line = format!(
            "{}; see `snapjudge audit`",
            session.client().await?.audit(suite, false).await?.summary()
        );
        if out.json { view::note(line) } else { out.line(format_args!("  {line}")) }
    }
    Ok(Exit::fine_if(run.passed == run.cases && run.suite.is_some() == run.suite_version.is_some()))
}

/// Uploads a path, giving `judged` the results as they are committed.
pub async fn send(
    args: Args,
    session: &Session,
    mut judged: impl FnMut(RunId, Vec<CaseResult>, &ProgressBar),
) -> Result<Run> {
    let Args { path, suite, problem, suite_flags } = args;
    if suite.is_none() && suite_flags != SuiteFlags::default() {
        anyhow::bail!("points and limits belong to a suite, so name one with --suite");
    }
    let SuiteFlags { points, limits, reset } = suite_flags;
    let file_limits = session.limits;
    let source = crate::tasks::blocking(move |_| Source::open(&path, file_limits)).await?;
    let client = session.client().await?;
    if let Some(own) = problem.as_ref().filter(|problem| problems::find(problem).is_err()) {
        client.problem(own).await?;
    }
    let given = suite.map(|name| SuitePlan { name, points, settings: limits.settings() });
    let suite = given.map(|given| source.request(given, reset)).transpose()?;
    let request = UploadRequest { source: source.label, suite };

    let progress = view::progress(source.total, "cases");
    let (mut sender, receiver) = case_channel();
    let notes = progress.clone();
    std::thread::spawn(move || {
        let outcome = feed(source.items, problem, &mut sender, &notes);
        sender.finish(outcome);
    });
    let run = client.upload(request, receiver, |event| match event {
        UploadEvent::Judged(run, cases) => {
            progress.inc(cases.len() as u64);
            judged(run, cases, &progress);
        }
        UploadEvent::Reconnecting => {
            progress.suspend(|| view::note("the connection to the daemon was lost; waiting to reconnect"))
        }
    });
    let run = run.await;
    progress.finish_and_clear();
    Ok(run?)
}

fn feed(
    items: Items,
    problem: Option<Label>,
    sender: &mut CaseSender,
    progress: &ProgressBar,
) -> model::Result<()> {
    for item in items {
        match item? {
            Item::Case(mut case) => {
                if let Some(problem) = &problem {
                    case.problem = problem.to_string();
                }
                sender.send(case)?;
            }
            Item::Pause => sender.flush()?,
            Item::Note(note) => progress.suspend(|| view::notes(&[note])),
        }
    }
    Ok(())
}

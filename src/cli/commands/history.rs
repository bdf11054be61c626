//! `snapjudge history`.

use anyhow::Result;
use futures_util::{Stream, TryStreamExt};

use crate::cli::view::{self, json, results};
use crate::cli::{Exit, Output, Session, flags};
use crate::model::when::When;
use crate::model::{self, AssignmentName, Filter, Label, StudentId, SuiteName, Verdict};
use crate::problems;

/// List past runs, or single cases, newest first
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  snapjudge history --student s101 --since 7d
  snapjudge history --cases --verdict wrong_answer --suite week3")]
pub struct Args {
    /// List cases instead of runs
    #[arg(long)]
    cases: bool,
    /// Only this student's results
    #[arg(long, value_name = "ID", value_parser = flags::student)]
    student: Option<StudentId>,
    /// Only cases of this problem, or runs that include such a case
    #[arg(long, value_name = "P", value_parser = problems::any_name)]
    problem: Option<Label>,
    /// Only results on this suite
    #[arg(long, value_name = "NAME", value_parser = flags::suite)]
    suite: Option<SuiteName>,
    /// Only results for this assignment
    #[arg(long, value_name = "NAME", value_parser = flags::assignment)]
    assignment: Option<AssignmentName>,
    /// Only results with this verdict
    #[arg(long, value_name = "V", value_parser = flags::verdict(), ignore_case = true)]
    verdict: Option<Verdict>,
    /// From this time on: 2026-03-02, 2026-03-02T09:15:00Z, or 7d for a week ago
    #[arg(long, value_name = "T", value_parser = flags::past_time)]
    since: Option<When>,
    /// Up to this time; a date includes its whole day
    #[arg(long, value_name = "T", value_parser = flags::past_time)]
    until: Option<When>,
    /// The maximum number to list; 0 lists all
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let filter = Filter {
        student: args.student,
        assignment: args.assignment,
        suite: args.suite,
        problem: args.problem,
        verdict: args.verdict,
        since: args.since.map(|since| since.first),
        until: args.until.map(|until| until.last),
    };
    let limit = if args.limit == 0 { usize::MAX } else { args.limit };
    // One extra shows whether there are more.
    let page_size = limit.saturating_add(1).min(1000) as i32;
    let client = session.client().await?;
    if args.cases {
        list(client.cases(filter, page_size, view::note), limit, "cases", out, |out, page| match out.json {
            true => page.iter().for_each(|record| out.json_line(&json::record(record))),
            false => out.table(&results::records_table(page)),
        })
        .await
    } else {
        list(client.runs(filter, page_size, view::note), limit, "runs", out, |out, page| match out.json {
            true => page.iter().for_each(|run| out.json_line(&json::run(run))),
            false => out.table(&results::runs_table(page)),
        })
        .await
    }
}

async fn list<T>(
    pages: impl Stream<Item = model::Result<Vec<T>>>,
    limit: usize,
    things: &str,
    out: &mut Output,
    print: impl Fn(&mut Output, &[T]),
) -> Result<Exit> {
    let mut pages = std::pin::pin!(pages);
    let mut seen = 0;
    while seen <= limit
        && !out.is_closed()
        && let Some(page) = pages.try_next().await?
    {
        print(out, &page[..page.len().min(limit - seen)]);
        seen += page.len();
    }
    out.flush();
    if !out.json && seen == 0 {
        view::note(format_args!("no {things} match"));
    } else if !out.json && seen > limit {
        view::note(format_args!("there are more {things}; --limit 0 lists all"));
    }
    Ok(Exit::Done)
}

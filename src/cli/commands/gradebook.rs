//! `snapjudge gradebook`.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use futures_util::TryStreamExt;

use crate::cli::flags::{self, ScopeFlags};
use crate::cli::view::{self, json};
use crate::cli::{Exit, Output, Session};
use crate::client::Client;
use crate::formats::gradebooks::{Column, FailedSample, RunReport, plain_csv, term_csv};
use crate::formats::platforms::{blackboard, canvas, gradescope, moodle};
use crate::model::encoding::decode;
use crate::model::text::list;
use crate::model::{ClassName, GradebookQuery, Mark, Points, Policy, RunId, StudentId, TermGradebook};

/// Print every student's mark
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  snapjudge gradebook --suite snap > marks.csv\n  snapjudge gradebook --class 10A > term.csv"
)]
pub struct Args {
    #[command(flatten)]
    scope: ScopeFlags,
    /// All of this class's assignments, a column each, and their total
    #[arg(long, value_parser = flags::class, group = "ScopeFlags", conflicts_with_all = ["roster", "policy", "student", "out_of", "column"])]
    class: Option<ClassName>,
    /// The kind of file to print
    #[arg(long, value_enum, default_value_t = Format::Csv, ignore_case = true)]
    format: Format,
    /// For canvas, moodle and blackboard, their export to fill in; else a class list to use in place of the assignment's
    #[arg(long, value_name = "FILE", required_if_eq_any = [("format", "canvas"), ("format", "moodle"), ("format", "blackboard")])]
    roster: Option<PathBuf>,
    /// How several submissions make one mark [default: the assignment's, or best]
    #[arg(long, value_parser = flags::policy(), ignore_case = true)]
    policy: Option<Policy>,
    /// Only this student's mark
    #[arg(long, value_name = "ID", value_parser = flags::student, required_if_eq("format", "gradescope"))]
    student: Option<StudentId>,
    /// Scale the marks to be out of this [default: what the export says, or the suite's total]
    #[arg(long, value_name = "N", value_parser = Points::parse)]
    out_of: Option<Points>,
    /// The column of a Canvas or Blackboard export to fill [default: one named like the assignment]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
}

/// What `--format` can ask for.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Csv,
    Canvas,
    Moodle,
    Blackboard,
    Gradescope,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let is_for_gradescope = args.format == Format::Gradescope;
    let printed = print(args, session, out).await;
    // With an empty file, its student would be told nothing.
    if printed.is_err() && is_for_gradescope {
        out.json_line(&gradescope::without_a_mark());
        out.flush();
    }
    printed
}

async fn print(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    if let Some(class) = args.class {
        ensure!(
            args.format == Format::Csv,
            "a term's gradebook is plain CSV; for a platform, name an --assignment"
        );
        return Ok(print_term(&client.term_gradebook(class).await?, out));
    }
    let is_export = matches!(args.format, Format::Canvas | Format::Moodle | Format::Blackboard);
    let roster = session.read_roster(args.roster.as_deref().filter(|_| !is_export))?;
    let book = client
        .gradebook(GradebookQuery {
            scope: args.scope.scope()?,
            student: args.student,
            policy: args.policy,
            roster,
        })
        .await?;
    view::notes(&book.notes);
    let mut runs = HashMap::new();
    if matches!(args.format, Format::Moodle | Format::Gradescope) {
        for run in book.marks.iter().flat_map(Mark::main_runs) {
            runs.insert(run, report_of(client, run).await?);
        }
    }
    let export = args.roster.unwrap_or_default();
    let name = &book.assignment.name;
    let scaled: Vec<_> = book.marks.iter().map(|mark| mark.clone().out_of(args.out_of)).collect();
    let column = args.column.as_deref().map_or(Column::ForAssignment(name.as_str()), Column::Named);
    let marks = &book.marks;
    let out_of = args.out_of;
    let limits = session.limits;
    let mut filled = None;
    match args.format {
        Format::Canvas => filled = Some(canvas::fill(&export, marks, column, out_of, limits)?),
        Format::Blackboard => filled = Some(blackboard::fill(&export, marks, column, out_of, limits)?),
        Format::Moodle => {
            filled = Some(moodle::fill(&export, marks, &runs, &book.assignment.rules, out_of, limits)?)
        }
        Format::Gradescope => out.json_line(&gradescope::results(
            marks.first().context("the judge gave no mark")?,
            &runs,
            out_of,
        )),
        Format::Csv if out.json => scaled.iter().for_each(|mark| out.json_line(&json::mark(name, mark))),
        Format::Csv => out.raw(&plain_csv(&scaled)),
    }
    if let Some(filled) = &filled {
        out.raw(&filled.bytes);
        view::notes(&filled.notes);
    }
    let matches_nobody = filled.is_some_and(|filled| filled.matches_nobody);
    if matches_nobody {
        view::error(format_args!(
            "no row of {} matches anybody's work in {name}, so nothing is filled in; is it the right class's?",
            export.display()
        ));
    }
    out.flush();
    let unsettled: Vec<String> = book.marks.iter().filter_map(Mark::why_unsettled).collect();
    unsettled.iter().for_each(view::error);
    Ok(Exit::fine_if(unsettled.is_empty() && !matches_nobody))
}

async fn report_of(client: &Client, run: RunId) -> Result<RunReport> {
    let run = client.run(run).await?;
    let mut failed_sample = None;
    if FailedSample::is_in(&run) {
        let mut pages = std::pin::pin!(client.run_cases(run.id, None));
        while failed_sample.is_none()
            && let Some(page) = pages.try_next().await?
        {
            if let Some(case) = FailedSample::first_of(page) {
                let input = decode(&client.input(run.id, case.sequence).await?).into();
                failed_sample = Some(FailedSample { case, input });
            }
        }
    }
    Ok(RunReport { run, failed_sample })
}

fn print_term(book: &TermGradebook, out: &mut Output) -> Exit {
    view::notes(&book.notes);
    if out.json {
        book.rows.iter().for_each(|row| out.json_line(&json::term_row(book, row)));
    } else {
        out.raw(&term_csv(book));
    }
    out.flush();
    for row in book.rows.iter().filter(|row| row.total.is_none()) {
        let unsettled = book.columns.iter().zip(&row.marks).filter(|(_, mark)| !mark.status.is_settled());
        let causes = unsettled.map(|(column, mark)| format!("{} is {}", column.assignment, mark.status));
        view::error(format_args!("{} has no total, since {}", row.student, list(causes, "and")));
    }
    Exit::fine_if(book.rows.iter().all(|row| row.total.is_some()))
}

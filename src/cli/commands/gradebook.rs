//! `snapjudge gradebook`.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::cli::flags::{self, ScopeFlags};
use crate::cli::view::{self, json};
use crate::cli::{Exit, Output, Session};
use crate::formats::gradebooks::{Filled, plain_csv, term_csv};
use crate::formats::platforms::{canvas, gradescope, moodle};
use crate::model::text::list;
use crate::model::{ClassName, GradebookQuery, Mark, Points, Policy, StudentId, TermGradebook};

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
    /// For canvas and moodle, their export to fill in; else a class list to use in place of the assignment's
    #[arg(long, value_name = "FILE", required_if_eq_any = [("format", "canvas"), ("format", "moodle")])]
    roster: Option<PathBuf>,
    /// How several submissions make one mark [default: the assignment's, or best]
    #[arg(long, value_parser = flags::policy(), ignore_case = true)]
    policy: Option<Policy>,
    /// Only this student's mark
    #[arg(long, value_name = "ID", value_parser = flags::student, required_if_eq("format", "gradescope"))]
    student: Option<StudentId>,
    /// Scale the marks to be out of this [default: what the export says, or the suite's total]
    #[arg(long, value_name = "N", value_parser = flags::points)]
    out_of: Option<Points>,
    /// The column of a Canvas export to fill [default: one named like the assignment, or a new one]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
}

/// What `--format` can ask for.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Csv,
    Canvas,
    Moodle,
    Gradescope,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    if let Some(class) = args.class {
        ensure!(
            args.format == Format::Csv,
            "a term's gradebook is plain CSV; for a platform, name an --assignment"
        );
        return Ok(print_term(&client.term_gradebook(class).await?, out));
    }
    let is_export = matches!(args.format, Format::Canvas | Format::Moodle);
    let roster = session.read_roster(args.roster.as_deref().filter(|_| !is_export))?;
    let book = client
        .gradebook(GradebookQuery {
            scope: args.scope.scope()?,
            student: args.student,
            policy: args.policy,
            roster,
        })
        .await?;
    book.notes.iter().for_each(view::note);
    let mut runs = HashMap::new();
    if matches!(args.format, Format::Moodle | Format::Gradescope) {
        for run in book.marks.iter().flat_map(Mark::main_runs) {
            runs.insert(run, client.run(run).await?);
        }
    }
    let (export, name) = (args.roster.unwrap_or_default(), &book.assignment.name);
    let scaled: Vec<_> = book.marks.iter().map(|mark| mark.clone().out_of(args.out_of)).collect();
    let column =
        args.column.as_deref().map_or(canvas::Column::ForAssignment(name.as_str()), canvas::Column::Named);
    let mut write = |filled: Filled| {
        out.raw(&filled.bytes);
        filled.notes.iter().for_each(view::note);
    };
    match args.format {
        Format::Canvas => write(canvas::fill(&export, &book.marks, column, args.out_of, session.limits)?),
        Format::Moodle => write(moodle::fill(&export, &book.marks, &runs, args.out_of, session.limits)?),
        Format::Gradescope => {
            let mark = book.marks.first().context("the judge gave no mark")?;
            // With no results, Gradescope reports a fault instead of giving a zero.
            if mark.status.is_settled() {
                out.json_line(&gradescope::results(mark, &runs, args.out_of)?)
            }
        }
        Format::Csv if out.json => scaled.iter().for_each(|mark| out.json_line(&json::mark(name, mark))),
        Format::Csv => out.raw(&plain_csv(&scaled)),
    }
    out.flush();
    let unsettled: Vec<_> = book.marks.iter().filter(|mark| !mark.status.is_settled()).collect();
    for mark in &unsettled {
        view::error(format_args!(
            "{} is {}: {}",
            mark.student,
            mark.status,
            mark.note.as_deref().unwrap_or("")
        ));
    }
    Ok(Exit::fine_if(unsettled.is_empty()))
}

fn print_term(book: &TermGradebook, out: &mut Output) -> Exit {
    book.notes.iter().for_each(view::note);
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

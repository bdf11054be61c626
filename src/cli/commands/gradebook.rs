//! `snapjudge gradebook`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use crate::cli::flags::{self, ScopeFlags};
use crate::cli::view::{self, json};
use crate::cli::{Exit, Output, Session};
use crate::formats::gradebooks::term_csv;
use crate::formats::mark_export::{MarkExport, MarkFormat};
use crate::formats::platforms::gradescope;

use crate::model::{ClassName, GradebookQuery, Points, Policy, StudentId, TermGradebook, zone};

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
    /// With --class, say in each heading what the marks are out of, and always add the column out_of
    #[arg(long, requires = "class")]
    maximums: bool,
    /// The kind of file to print
    #[arg(long, value_parser = format_parser(), default_value = "csv", ignore_case = true)]
    format: MarkFormat,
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

fn format_parser() -> impl TypedValueParser<Value = MarkFormat> {
    PossibleValuesParser::new(MarkFormat::VARIANTS).try_map(|name| name.parse::<MarkFormat>())
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let is_for_gradescope = args.format == MarkFormat::Gradescope;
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
            args.format == MarkFormat::Csv,
            "a term's gradebook is plain CSV; for a platform, name an --assignment"
        );
        return Ok(print_term(&client.term_gradebook(class).await?, args.maximums, out));
    }
    let (template, class_list) = match args.format.fills_a_template() {
        true => (args.roster, None),
        false => (None, args.roster),
    };
    let query = GradebookQuery {
        scope: args.scope.scope()?,
        student: args.student,
        policy: args.policy,
        roster: session.read_roster(class_list.as_deref())?,
    };
    let export = MarkExport {
        format: args.format,
        template,
        column: args.column,
        out_of: args.out_of,
        zone: zone::local(),
        limits: session.limits,
    };
    let book = client.gradebook(query).await?;
    let feedback = client.run_feedback(export.feedback_runs(&book)).await?;
    let exported = export.write(&book, feedback)?;
    if out.json && export.format == MarkFormat::Csv {
        export.scaled(&book).iter().for_each(|mark| out.json_line(&json::mark(&book.assignment.name, mark)));
    } else {
        out.raw(&exported.bytes);
    }
    out.flush();
    view::notes(&exported.notes);
    exported.wrong_template.iter().for_each(view::error);
    exported.unsettled.iter().for_each(view::error);
    Ok(Exit::fine_if(exported.unsettled.is_empty() && exported.wrong_template.is_none()))
}

fn print_term(book: &TermGradebook, with_maximums: bool, out: &mut Output) -> Exit {
    view::notes(&book.notes);
    if out.json {
        book.rows.iter().for_each(|row| out.json_line(&json::term_row(book, row)));
    } else {
        out.raw(&term_csv(book, with_maximums));
    }
    out.flush();
    book.missing_totals().for_each(view::error);
    Exit::fine_if(book.rows.iter().all(|row| row.total.is_some()))
}

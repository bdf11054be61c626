//! `snapjudge report`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use futures_util::TryStreamExt;
use serde_json::json;

use crate::cli::{Exit, Output, Session, flags, view};
use crate::client::Client;
use crate::formats::files::{file_error, write_file};
use crate::formats::reports::{ReportFile, report_files};
use crate::model::text::count;
use crate::model::{AssignmentName, ReportSubject, RunId, Scope, SuiteName};

/// Write one self-contained HTML page about a run or a class, or one for each student
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("about").required(true), after_help = "\
Example:
  snapjudge report 7 --out s106.html
  snapjudge report --suite snap --out class.html
  snapjudge report --assignment 10A/week3 --for-students --out pages")]
pub struct Args {
    /// The number of the run to report on
    #[arg(value_parser = flags::run, group = "about")]
    run: Option<RunId>,
    /// The class that was graded with this --suite
    #[arg(long, value_name = "NAME", value_parser = flags::suite, group = "about")]
    suite: Option<SuiteName>,
    /// The class of this assignment
    #[arg(long, value_name = "NAME", value_parser = flags::assignment, group = "about")]
    assignment: Option<AssignmentName>,
    /// With --suite: include every assignment that uses the suite
    #[arg(long, requires = "suite", conflicts_with_all = ["run", "assignment"])]
    all_classes: bool,
    /// Show only what the student may see; for a class, write ID.html for each student into a folder
    #[arg(long, conflicts_with = "all_classes")]
    for_students: bool,
    /// The file to write, or the folder for the students' pages
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    let subject = match args.suite.map(Scope::Suite).or(args.assignment.map(Scope::Assignment)) {
        Some(scope) if args.for_students => return for_each_student(client, scope, &args.out, out).await,
        Some(Scope::Suite(suite)) if args.all_classes => ReportSubject::AllClasses(suite),
        Some(scope) => ReportSubject::Class(scope),
        None => {
            let run = args.run.context("name a run or a class")?;
            if args.for_students { ReportSubject::RunForStudent(run) } else { ReportSubject::Run(run) }
        }
    };
    let report = client.report(subject).await?;
    std::fs::write(&args.out, report.page).map_err(|error| file_error(&args.out, error))?;
    out.result(
        &json!({"type": "report", "file": args.out.to_string_lossy()}),
        format_args!("Wrote {}", args.out.display()),
    );
    Ok(Exit::Done)
}

async fn for_each_student(client: &Client, scope: Scope, folder: &Path, out: &mut Output) -> Result<Exit> {
    let reports = client.student_reports(scope).await?;
    view::notes(&reports.notes);
    let total = reports.students.len();
    let progress = view::progress(Some(total), "pages");
    let mut files = report_files(reports);
    while let Some(ReportFile { student, file_name, report }) = files.try_next().await? {
        let file = folder.join(file_name);
        write_file(&file, &report.page)?;
        progress.suspend(|| view::notes(&report.notes));
        if out.json {
            out.json_line(
                &json!({"type": "report", "student": student.as_str(), "file": file.to_string_lossy()}),
            );
        }
        progress.inc(1);
    }
    drop(progress);
    if !out.json {
        out.line(format_args!("Wrote {} to {}", count(total, "page"), folder.display()));
    }
    Ok(Exit::Done)
}

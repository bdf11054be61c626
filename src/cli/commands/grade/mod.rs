//! `snapjudge grade`.

mod dry_run;
mod results;
mod suite;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use futures_util::TryStreamExt;

use self::suite::{SuiteArgument, find_suite};
use super::upload::SuiteFlags;
use crate::cli::when::{self, When};
use crate::cli::{Exit, Output, Session, flags, view};
use crate::client::Client;
use crate::formats::files::file_error;
use crate::formats::hand_ins::{CaseNames, Parts, needs_case_names, read_download};
use crate::model::{
    AssignmentName, HandIn, HandInReceipt, Import, ImportMode, Part, Scope, StudentId, SuiteName,
};

/// Grade one student's program or answer sheet, or a whole class's
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  snapjudge grade examples/class --suite snap
  snapjudge grade main.cpp --assignment 10A/week3 --student s101 --handed-in 2026-03-02T09:15")]
pub struct Args {
    /// One student's file; or a class, as a folder, an archive, a platform's download or a table
    path: PathBuf,
    /// A stored or built-in suite, or else a path to upload first under its own name
    #[arg(long, value_name = "SUITE", required_unless_present = "assignment")]
    suite: Option<String>,
    /// The assignment that the work is for
    #[arg(long, value_name = "NAME", value_parser = flags::assignment, conflicts_with_all = ["suite", "points", "LimitFlags"])]
    assignment: Option<AssignmentName>,
    /// The part that it is for [default: the one that each file or folder is named for]
    #[arg(long, value_name = "NAME", value_parser = flags::suite, conflicts_with = "suite")]
    part: Option<SuiteName>,
    /// PATH is this one student's work, even if it is a folder
    #[arg(long, value_name = "ID", value_parser = flags::student)]
    student: Option<StudentId>,
    /// When the work was handed in [default: now]
    #[arg(long, value_name = "T", value_parser = when::past)]
    handed_in: Option<When>,
    /// Try generated cases on programs that pass, and report any that fails; no score changes
    #[arg(long)]
    hunt: bool,
    /// Show who is matched to which file, and grade nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten, next_help_heading = "When SUITE is a path")]
    suite_flags: SuiteFlags,
}

/// What is shown of one student's files, once the work in them has been sent.
struct Sent {
    /// Their file or folder.
    label: String,
    /// Where the work is in that.
    work_label: String,
    /// Given only where there are several.
    part: Option<SuiteName>,
    handed_in: Option<jiff::Timestamp>,
}

/// Files whose name cannot be a student's id, so that they are nobody's.
struct Nameless {
    student: String,
    label: String,
    cause: String,
}

/// The path's work, read for one assignment.
#[derive(Default)]
struct Reading {
    is_class: bool,
    hand_ins: Vec<HandIn>,
    /// One for each of `hand_ins`.
    sent: Vec<Sent>,
    nameless: Vec<Nameless>,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    args.path.metadata().map_err(|error| file_error(&args.path, error))?;
    let client = session.client().await?;
    let own = client.caller().await?.student;
    let (scope, has_suite) = match (args.assignment, args.suite.unwrap_or_default()) {
        (Some(assignment), _) => (Scope::Assignment(assignment), true),
        _ if own.is_some() => bail!("a student must name an assignment, with --assignment"),
        (None, suite) => match find_suite(&suite, args.suite_flags, args.dry_run, session).await? {
            SuiteArgument::Stored(name) => (Scope::Suite(name), true),
            SuiteArgument::NotUploaded(name) => (Scope::Suite(name), false),
        },
    };
    let parts = match (has_suite, &own) {
        (false, _) => Parts::default(),
        (true, Some(_)) => own_parts(client, &scope, args.part).await?,
        (true, None) => {
            parts(client, &scope, args.part, needs_case_names(&args.path, session.limits)).await?
        }
    };
    let mut reading = read(&args.path, args.student.or(own.clone()), parts, session)?;

    let mode = match (args.dry_run, has_suite, reading.is_class) {
        (false, ..) => ImportMode::Store,
        (true, false, _) => ImportMode::MatchOnly,
        (true, true, true) => ImportMode::DryRun,
        (true, true, false) => ImportMode::DryRunSingly,
    };
    let import = Import { scope, handed_in: args.handed_in.map(|when| when.first), hunt: args.hunt, mode };
    match (args.dry_run, reading.is_class) {
        (true, _) if own.is_some() => Ok(dry_run::show(&reading, &dry_run::own_receipts(&reading), out)),
        (true, _) => {
            let receipts = send(client, import, &mut reading).await?;
            Ok(dry_run::show(&reading, &receipts, out))
        }
        (false, true) => {
            let receipts = send(client, import, &mut reading).await?;
            results::of_class(client, &reading, &receipts, out).await
        }
        (false, false) => results::of_one(client, import, reading, out).await,
    }
}

fn read(path: &Path, student: Option<StudentId>, parts: Parts, session: &Session) -> Result<Reading> {
    let download = read_download(path, student.map(String::from), &parts, session.limits)?;
    download.notes.iter().for_each(view::note);
    let mut reading = Reading { is_class: download.is_class, ..Reading::default() };
    for files in download.students {
        let (student, label) = (files.student.clone(), files.label.clone());
        match files.read(&parts) {
            Ok(work) => {
                work.notes.iter().for_each(view::note);
                for (hand_in, work_label) in work.hand_ins {
                    let HandIn { label, part, handed_in, .. } = &hand_in;
                    reading.sent.push(Sent {
                        label: label.clone(),
                        work_label,
                        part: part.clone(),
                        handed_in: *handed_in,
                    });
                    reading.hand_ins.push(hand_in);
                }
            }
            Err(cause) => reading.nameless.push(Nameless { student, label, cause: cause.to_string() }),
        }
    }
    if reading.hand_ins.is_empty() && reading.nameless.is_empty() {
        bail!("{} holds no work for that part", path.display());
    }
    Ok(reading)
}

async fn parts(
    client: &Client,
    scope: &Scope,
    chosen: Option<SuiteName>,
    with_case_names: bool,
) -> Result<Parts> {
    let assignment = client.assignment(scope.clone()).await?;
    chosen.as_ref().map(|part| assignment.part(part)).transpose()?;
    let mut parts = Vec::new();
    for part in &assignment.parts {
        let names = if with_case_names { case_names(client, part).await? } else { Vec::new() };
        parts.push((part.suite.clone(), CaseNames::new(names)));
    }
    Ok(Parts::new(parts, chosen))
}

/// A student may know no case's name. If the assignment is not open to them, submitting will say why.
pub async fn own_parts(_client: &Client, _scope: &Scope, chosen: Option<SuiteName>) -> Result<Parts> {
    Ok(Parts::new(Vec::new(), chosen))
}

async fn case_names(client: &Client, part: &Part) -> Result<Vec<String>> {
    let suite = client.suite(&part.suite, Some(part.version)).await?;
    let names = client
        .run_cases(suite.run, None)
        .map_ok(|page| Vec::from_iter(page.into_iter().map(|case| case.name)));
    Ok(names.try_concat().await?)
}

/// Imports the hand-ins, and prints the judge's notes, which are the same for a dry run.
async fn send(client: &Client, import: Import, reading: &mut Reading) -> Result<Vec<HandInReceipt>> {
    let imported = client.import(import, std::mem::take(&mut reading.hand_ins)).await?;
    imported.notes.iter().for_each(view::note);
    for (sent, receipt) in reading.sent.iter().zip(&imported.receipts) {
        print_notes(&sent.label, receipt.off_roster.then_some(&receipt.student), &receipt.notes);
    }
    Ok(imported.receipts)
}

fn print_notes(label: &str, off_roster: Option<&StudentId>, notes: &[String]) {
    let off_roster = off_roster.map(|student| format!("{student} is not on the roster"));
    off_roster.iter().chain(notes).for_each(|note| view::note(format_args!("{label}: {note}")));
}

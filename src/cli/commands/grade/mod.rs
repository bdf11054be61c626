//! `snapjudge grade`.

mod dry_run;
mod results;
mod suite;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use self::suite::{SuiteArgument, find_suite};
use super::upload::SuiteFlags;
use crate::cli::work::{own_parts, parts, read};
use crate::cli::{Exit, Output, Session, flags, view};
use crate::client::Client;
use crate::formats::files::file_error;
use crate::formats::hand_ins::{Parts, Reading, needs_case_names};
use crate::model::Note;
use crate::model::when::{self, When};
use crate::model::{
    AssignmentName, HandIn, HandInReceipt, Import, ImportMode, Rematched, Scope, StudentId, SuiteName,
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
    /// The work that has come under ID is this student's, whatever its name says
    #[arg(long = "match", num_args = 2, value_names = ["ID", "STUDENT"], value_parser = flags::student, conflicts_with = "student")]
    settled: Vec<StudentId>,
    /// Show who is matched to which file, and grade nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten, next_help_heading = "When SUITE is a path")]
    suite_flags: SuiteFlags,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    args.path.metadata().map_err(|error| file_error(&args.path, error))?;
    let client = session.client_for_programs().await?;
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
    let as_pair = |[from, to]: &[StudentId; 2]| Rematched { from: from.clone(), to: to.clone() };
    let settled = Vec::from_iter(args.settled.as_chunks().0.iter().map(as_pair));
    ensure!(
        settled.is_empty() || reading.is_class,
        "--match is for a class; say whose one file is with --student"
    );
    let import =
        Import { scope, handed_in: args.handed_in.map(|when| when.first), hunt: args.hunt, mode, settled };
    match (args.dry_run, reading.is_class) {
        (true, _) if own.is_some() => Ok(dry_run::show(&reading, &dry_run::own_receipts(&reading), out)),
        (true, _) => {
            let receipts = send(client, import, &mut reading).await?;
            Ok(dry_run::show(&reading, &receipts, out))
        }
        (false, true) => {
            let receipts = send(client, import.clone(), &mut reading).await?;
            results::of_class(client, import.scope, &reading, &receipts, out).await
        }
        (false, false) => {
            // A folder is all that a student has sent, as on Gradescope, so their mark must tell why it has no score.
            if own.is_none()
                && args.path.is_dir()
                && let [HandIn { author, work: Err(cause), .. }] = &reading.hand_ins[..]
            {
                client.report_unreadable(import.scope.clone(), author.clone(), cause.clone()).await?;
            }
            results::of_one(client, import, reading, out).await
        }
    }
}

/// Imports the hand-ins, and prints the judge's notes, which are the same for a dry run.
async fn send(client: &Client, import: Import, reading: &mut Reading) -> Result<Vec<HandInReceipt>> {
    let imported = client.import(import, std::mem::take(&mut reading.hand_ins)).await?;
    view::notes(&imported.notes);
    let mut receipts = Vec::new();
    for (sent, receipt) in Reading::with_receipts(std::mem::take(&mut reading.sent), imported.receipts) {
        print_notes(&sent.label, receipt.off_roster.then_some(&receipt.student), &receipt.notes);
        reading.sent.push(sent);
        receipts.push(receipt);
    }
    Ok(receipts)
}

fn print_notes(label: &str, off_roster: Option<&StudentId>, notes: &[Note]) {
    let off_roster = off_roster.map(|student| Note::new(format!("{student} is not on the roster")));
    view::notes(&Vec::from_iter(off_roster.iter().chain(notes).map(|note| note.about(label))));
}

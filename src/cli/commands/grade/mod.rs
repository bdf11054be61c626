//! `snapjudge grade`.

mod dry_run;
mod results;
mod suite;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use self::suite::{SuiteArgument, find_suite};
use crate::cli::flags::{self, SuiteFlags};
use crate::cli::work::{own_parts, parts, read};
use crate::cli::{Exit, Output, Session, view};
use crate::client::Client;
use crate::formats::files::file_error;
use crate::formats::hand_ins::{ParsedWork, Parts, UnattributedFiles, needs_case_names};
use crate::model::when::When;
use crate::model::{
    AssignmentName, Error, HandIn, HandInOutcome, HandInReceipt, Import, ImportMode, NewSubmission, Note,
    Receipt, Rematched, Scope, StaffRole, StudentId, SuiteName, TokenHolder,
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
    /// The problem or suite to grade on, or a path to tests, which are first uploaded under the path's name
    #[arg(long, value_name = "SUITE", required_unless_present = "assignment")]
    suite: Option<String>,
    /// The assignment that the submissions are for
    #[arg(long, value_name = "NAME", value_parser = flags::assignment, conflicts_with_all = ["suite", "points", "LimitFlags"])]
    assignment: Option<AssignmentName>,
    /// The part of the assignment [default: the part that each file or folder is named after]
    #[arg(long, value_name = "NAME", value_parser = flags::suite, conflicts_with = "suite")]
    part: Option<SuiteName>,
    /// Treat PATH as this student's submission, even if it is a folder
    #[arg(long, value_name = "ID", value_parser = flags::student)]
    student: Option<StudentId>,
    /// When the submission was made [default: now]
    #[arg(long, value_name = "T", value_parser = flags::past_time)]
    handed_in: Option<When>,
    /// Run generated tests on programs that pass, and report any failures; scores do not change
    #[arg(long)]
    hunt: bool,
    /// Give the submissions filed under ID to this student, whatever name they carry
    #[arg(long = "match", num_args = 2, value_names = ["ID", "STUDENT"], value_parser = flags::student, conflicts_with = "student")]
    manual_matches: Vec<StudentId>,
    /// Confirm a --match that gives a student a second account on a platform
    #[arg(long, requires = "manual_matches")]
    same_person: bool,
    /// Show who is matched to which file, and grade nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten, next_help_heading = "When SUITE is a path")]
    suite_flags: SuiteFlags,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    args.path.metadata().map_err(|error| file_error(&args.path, error))?;
    let languages = session.languages().await?;
    let client = session.client().await?;
    let TokenHolder { student: own, role, .. } = client.caller().await?;
    let (scope, has_suite) = match (args.assignment, args.suite.unwrap_or_default()) {
        (Some(assignment), _) => (Scope::Assignment(assignment), true),
        _ if own.is_some() => bail!("a student must name an assignment, with --assignment"),
        _ if role != Some(StaffRole::Administrator) => {
            return Err(Error::denied("only an administrator may grade by suite; name one of your classes' assignments, with --assignment").into());
        }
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
    let mut parsed = read(&args.path, args.student.or(own.clone()), parts, &languages, session)?;

    let as_pair = |[from, to]: &[StudentId; 2]| Rematched { from: from.clone(), to: to.clone() };
    let manual_matches = Vec::from_iter(args.manual_matches.as_chunks().0.iter().map(as_pair));
    ensure!(
        manual_matches.is_empty() || parsed.is_class,
        "--match is for a whole class; for a single file, name the student with --student"
    );
    if !parsed.is_class
        && !args.dry_run
        && let Some(UnattributedFiles { label, cause, .. }) = parsed.unattributed.first()
    {
        bail!("{label}: {cause}");
    }
    let mut import = Import {
        handed_in: args.handed_in.map(|when| when.first),
        hunt: args.hunt,
        manual_matches,
        same_person: args.same_person,
        ..parsed.import(scope, args.dry_run)
    };
    if !has_suite {
        import.mode = ImportMode::MatchOnly;
    }
    match (args.dry_run, own.is_some()) {
        (true, true) => Ok(dry_run::show(&parsed, &dry_run::own_receipts(&parsed), out)),
        (true, false) => {
            let receipts = send(client, import, &mut parsed).await?;
            Ok(dry_run::show(&parsed, &receipts, out))
        }
        (false, true) => {
            let receipts = submit_own(client, &import, &mut parsed).await?;
            results::of_one(client, &parsed, &receipts, out).await
        }
        (false, false) if parsed.is_class => {
            let receipts = send(client, import.clone(), &mut parsed).await?;
            results::of_class(client, import.scope, &parsed, &receipts, out).await
        }
        (false, false) => {
            let receipts = send(client, import, &mut parsed).await?;
            results::of_one(client, &parsed, &receipts, out).await
        }
    }
}

/// Submits a student's own work. All its parts are sent first, so that none is late for waiting on another.
async fn submit_own(client: &Client, import: &Import, parsed: &mut ParsedWork) -> Result<Vec<HandInReceipt>> {
    let mut receipts = dry_run::own_receipts(parsed);
    for (hand_in, receipt) in std::mem::take(&mut parsed.hand_ins).into_iter().zip(&mut receipts) {
        let HandIn { author, part, label, work, .. } = hand_in;
        let Ok(work) = work else { continue };
        let Import { scope, handed_in, hunt, .. } = import.clone();
        let submission = NewSubmission { scope, part, author, handed_in, work, hunt };
        receipt.outcome = match client.submit(submission).await {
            Ok(Receipt { run, unchanged, notes, .. }) => {
                print_notes(&label, None, &notes);
                HandInOutcome::Taken { run: Some(run.id), unchanged }
            }
            Err(error) if error.is_about_the_request() => {
                HandInOutcome::Unreadable { cause: error.note(), resolved: false }
            }
            Err(error) => return Err(error.into()),
        };
    }
    Ok(receipts)
}

/// Imports the hand-ins, and prints the judge's notes, which are the same for a dry run.
async fn send(client: &Client, import: Import, parsed: &mut ParsedWork) -> Result<Vec<HandInReceipt>> {
    let imported = client.import(import, std::mem::take(&mut parsed.hand_ins)).await?;
    view::notes(&imported.notes);
    let mut receipts = Vec::new();
    for (sent, receipt) in ParsedWork::with_receipts(std::mem::take(&mut parsed.sent), imported.receipts) {
        print_notes(&sent.label, receipt.off_roster.then_some(&receipt.student), &receipt.notes);
        parsed.sent.push(sent);
        receipts.push(receipt);
    }
    Ok(receipts)
}

fn print_notes(label: &str, off_roster: Option<&StudentId>, notes: &[Note]) {
    let off_roster = off_roster.map(|student| Note::new(format!("{student} is not on the roster")));
    view::notes(&Vec::from_iter(off_roster.iter().chain(notes).map(|note| note.about(label))));
}

//! The subcommands of `snapjudge assignment` that run a timed test or a contest.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;

use crate::cli::session::user_name;
use crate::cli::view::{self, Cell, TextTable, json, local_time};
use crate::cli::{Output, flags};
use crate::client::Client;
use crate::formats::files::file_error;
use crate::model::text::{duration, list};
use crate::model::{
    AssignmentName, LabEvent, LabStatus, LabStudent, ListedAssignment, NewRelease, Released, StudentId,
    SuiteName, TaskName,
};

#[derive(clap::Subcommand)]
pub enum TimedTestCommand {
    /// As a student, start your clock in a timed test
    #[command(after_help = "Example:\n  snapjudge assignment start 10A/test --password maple")]
    Start {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// The password that your teacher gives you, if the test has one
        #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
        password: String,
    },
    /// Show each student's times in a test, and the log of starts and sign-ins
    #[command(after_help = "Example:\n  snapjudge assignment log 10A/test")]
    Log {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
    },
    /// Let a student continue a timed test in another browser
    #[command(after_help = "Example:\n  snapjudge assignment unlock 10A/test --student s104")]
    Unlock {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// Who may change browser
        #[arg(long, value_name = "ID", value_parser = flags::student)]
        student: StudentId,
    },
    /// End a scoreboard's freeze, so that students see the final standings
    #[command(after_help = "Example:\n  snapjudge assignment reveal club/round1")]
    Reveal {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        #[command(flatten)]
        how: ReleaseFlags,
    },
    /// Give students the solution, the hidden tests or both, once nobody can submit for a mark
    #[command(
        group = clap::ArgGroup::new("what").required(true).multiple(true),
        after_help = "Example:\n  snapjudge assignment release club/round1 --solution --tests"
    )]
    Release {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// Each problem's solution
        #[arg(long, group = "what")]
        solution: bool,
        /// Each problem's tests
        #[arg(long, group = "what")]
        tests: bool,
        #[command(flatten)]
        how: ReleaseFlags,
    },
    /// As a student, save the solution and the tests that your teacher has released
    #[command(
        after_help = "Example:\n  snapjudge assignment download club/round1 --part snap --out snap.zip"
    )]
    Download {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// Which problem [default: the first]
        #[arg(long, value_name = "NAME", value_parser = flags::suite)]
        part: Option<SuiteName>,
        /// The zip to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
}

// The flags that `reveal` and `release` share.
#[derive(clap::Args)]
pub struct ReleaseFlags {
    /// Hide it from students again
    #[arg(long)]
    undo: bool,
    /// Do not ask first, even if there is a warning
    #[arg(long)]
    yes: bool,
}

pub async fn run(command: TimedTestCommand, client: &Client, out: &mut Output) -> Result<()> {
    match command {
        TimedTestCommand::Start { name, password } => {
            let ListedAssignment { assignment, standing } = client.start_test(name, password).await?;
            let Some(own) = standing else { bail!("the daemon did not say when your time runs out") };
            let name = &assignment.name;
            let text = match own.closes.filter(|_| own.is_open) {
                Some(end) => {
                    let left = duration(end.duration_since(own.as_of).as_secs_f64().ceil() as i64);
                    format!(
                        "Your clock is running in {name}. You have {left} left, until {}.",
                        local_time(end)
                    )
                }
                None => format!("Your time in {name} is up."),
            };
            out.result(&json::own_assignment(&assignment, &own), text);
        }
        TimedTestCommand::Log { name } => print_status(out, &client.lab_status(name).await?),
        TimedTestCommand::Unlock { name, student } => {
            client.unlock_test(&name, &student, user_name()).await?;
            out.result(
                &json!({"type": "unlocked", "assignment": name.as_str(), "student": student.as_str()}),
                format_args!("{student} can now continue {name} in another browser."),
            );
        }
        TimedTestCommand::Reveal { name, how } => {
            release(client, name, Released { scoreboard: true, ..Released::default() }, how, out).await?
        }
        TimedTestCommand::Release { name, solution, tests, how } => {
            release(client, name, Released { scoreboard: false, solution, tests }, how, out).await?
        }
        TimedTestCommand::Download { name, part, out: file } => {
            let zip = client.released_zip(TaskName { assignment: name, part }).await?;
            std::fs::write(&file, zip).map_err(|error| file_error(&file, error))?;
            out.result(
                &json!({"type": "download", "file": file.to_string_lossy()}),
                format_args!("Wrote {}.", file.display()),
            );
        }
    }
    Ok(())
}

/// The warnings come before students can see anything. A person at a terminal is also asked, but a script is not.
async fn release(
    client: &Client,
    name: AssignmentName,
    what: Released,
    ReleaseFlags { undo, yes }: ReleaseFlags,
    out: &mut Output,
) -> Result<()> {
    let new = NewRelease { assignment: name.clone(), what, undo, dry_run: true };
    let things = list(what.in_words(), "and");
    let preview = client.release(new.clone()).await?;
    view::notes(&preview.notes);
    view::warnings(&preview.warnings);
    let must_ask = !preview.warnings.is_empty() && !yes && std::io::stdin().is_terminal();
    if must_ask && !view::agrees(format_args!("this shows students {things} of {name}")).await? {
        bail!("nothing was released; answer yes, or pass --yes");
    }
    let released = client.release(NewRelease { dry_run: false, ..new }).await?;
    let can = if undo { "can no longer" } else { "can now" };
    out.result(
        &json::assignment(&released.assignment),
        format_args!("Students {can} see {things} of {name}."),
    );
    Ok(())
}

fn print_status(out: &mut Output, LabStatus { assignment, as_of, students, log, .. }: &LabStatus) {
    let name = assignment.name.as_str();
    if out.json {
        for LabStudent { student, name: student_name, times, is_locked } in students {
            out.json_line(&json::object(json!({
                "type": "sitting",
                "assignment": name,
                "student": student.as_str(),
                "name": student_name,
                "started": times.started.map(json::time),
                "closes": times.closes.map(json::time),
                "seconds_allowed": times.seconds_allowed,
                "extra_seconds": times.extra_seconds,
                "locked": is_locked,
            })));
        }
        for LabEvent { student, kind, detail, created } in log {
            out.json_line(&json::object(json!({
                "type": "event",
                "assignment": name,
                "student": student.as_str(),
                "kind": kind.to_string(),
                "detail": Some(detail).filter(|detail| !detail.is_empty()),
                "created": json::time(*created),
            })));
        }
        return;
    }
    let student_row = |LabStudent { student, name, times, .. }: &LabStudent| {
        vec![
            Cell::new(student),
            Cell::optional(name.as_ref()),
            Cell::new(times.state_at(*as_of, assignment.rules.opens)),
            Cell::optional(times.started.map(local_time)),
            Cell::optional(times.closes.map(local_time)),
            Cell::new(duration(times.extra_seconds)),
        ]
    };
    out.table(&TextTable::new(
        ["STUDENT", "NAME", "STATE", "STARTED", "ENDS", "EXTRA TIME"],
        students.iter().map(student_row),
    ));
    if log.is_empty() {
        return view::note(format_args!("the log of {name} is empty so far"));
    }
    let log_row = |event: &LabEvent| {
        vec![Cell::new(local_time(event.created)), Cell::new(&event.student), Cell::new(event.in_words())]
    };
    out.line("");
    out.table(&TextTable::new(["TIME", "STUDENT", "WHAT HAPPENED"], log.iter().map(log_row)));
}

//! `snapjudge assignment`.

mod rule_flags;
mod timed_test;

use std::io::IsTerminal;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use self::rule_flags::Changes;
use self::timed_test::TimedTestCommand;
use super::{deletion, mark};
use crate::cli::flags::DryRunFlag;
use crate::cli::view::assignments::{print, print_groups, print_own};
use crate::cli::view::{self, changes, json};
use crate::cli::{Exit, Output, Session, flags};
use crate::client::Client;
use crate::model::text::{count, list, natural_order};
use crate::model::when::{When, span_seconds};
use crate::model::{
    AssignmentEdit, AssignmentName, Decision, EditedAssignment, GradebookQuery, NewAssignment,
    NewPublication, Rules, Scope, SetFor, StudentId, SuiteName,
};

/// Set one or more problems for a class, with dates and rules
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  snapjudge assignment create 10A/week3 --suite snap --due 2026-03-02")]
pub enum AssignmentCommand {
    /// Set the newest version of one or more problems for one or more classes
    #[command(
        after_help = "Example:\n  snapjudge assignment create 10A/week3 --class 10A --suite snap --due 2026-03-02 --late-penalty 20"
    )]
    Create {
        /// Any name, such as 2026/10A/week3
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// A problem, or another suite of its tests; each one that you give is a part, and the mark is their sum
        #[arg(long, value_parser = flags::suite, required_unless_present = "rubric")]
        suite: Vec<SuiteName>,
        #[command(flatten)]
        changes: Changes,
    },
    /// Change an assignment; `none` takes away a date, a duration, a password, a scoreboard, a rubric, the groups or the cap on attempts
    #[command(after_help = "Example:\n  snapjudge assignment edit 10A/week3 --due 2026-03-09 --closes none")]
    Edit {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// All the problems that it is to have; one with submissions must stay
        #[arg(long, value_parser = flags::suite)]
        suite: Vec<SuiteName>,
        /// Make the same changes in the other classes that it was set for
        #[arg(long, conflicts_with_all = ["class", "roster"])]
        all_classes: bool,
        #[command(flatten)]
        changes: Changes,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// List the assignments; a student sees their own, with attempts left and score so far
    #[command(after_help = "Example:\n  snapjudge assignment list")]
    List {
        /// Also list those of archived classes
        #[arg(long)]
        all: bool,
    },
    /// List the groups of an assignment, with their members
    #[command(after_help = "Example:\n  snapjudge assignment groups 10A/project")]
    Groups {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
    },
    /// Give every student more time in a test that is running
    #[command(after_help = "Example:\n  snapjudge assignment add-time 10A/test 10m")]
    AddTime {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// How much to add to the duration, the due time and the closing time
        #[arg(value_parser = span_seconds)]
        span: i64,
        /// Also add it in the other classes that it was set for
        #[arg(long)]
        all_classes: bool,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    #[command(flatten)]
    TimedTest(TimedTestCommand),
    /// Give one student a later due time, or more time in a test
    #[command(
        group = clap::ArgGroup::new("how_long").required(true),
        after_help = "Example:\n  snapjudge assignment extend 10A/week3 --student s104 --due 2026-03-05"
    )]
    Extend {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// Who gets the extension
        #[arg(long, value_name = "ID", value_parser = flags::student)]
        student: StudentId,
        /// Their own due time
        #[arg(long, value_name = "T", value_parser = flags::future_time, group = "how_long")]
        due: Option<When>,
        /// Or how much longer they get, such as 10m; -10m takes that back
        #[arg(long, value_name = "SPAN", value_parser = span_seconds, allow_hyphen_values = true, group = "how_long")]
        by: Option<i64>,
        /// Why, for staff only
        #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
        reason: String,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// Give one student another attempt
    #[command(after_help = "Example:\n  snapjudge assignment add-attempt 10A/week3 --student s104")]
    AddAttempt {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// Who gets it
        #[arg(long, value_name = "ID", value_parser = flags::student)]
        student: StudentId,
        /// Only on this part [default: on each]
        #[arg(long, value_name = "NAME", value_parser = flags::suite)]
        part: Option<SuiteName>,
        /// Take one back instead
        #[arg(long)]
        undo: bool,
        /// Why, for staff only
        #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
        reason: String,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// Erase the submissions of somebody who is not on the class list; later imports leave their files out
    #[command(after_help = "Example:\n  snapjudge assignment remove-stranger 10A/week3 --student test-user")]
    RemoveStranger {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// The id under which their submissions are kept
        #[arg(long, value_name = "ID", value_parser = flags::student)]
        student: StudentId,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
    /// Keep a snapshot of the marks as they are given out
    #[command(after_help = "Example:\n  snapjudge assignment publish 10A/week3")]
    Publish {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// Publish even though some marks are pending or ungraded, and do not ask about any warning
        #[arg(long)]
        force: bool,
        /// Show any warnings, and publish nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Hide the published marks from students again, and an exam's results too
    #[command(after_help = "Example:\n  snapjudge assignment unpublish 10A/week3")]
    Unpublish {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
    },
    /// Give an assignment another name; its work and marks go with it
    #[command(after_help = "Example:\n  snapjudge assignment rename 10A/wek3 10A/week3")]
    Rename {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// A name that no assignment has
        #[arg(value_parser = flags::assignment)]
        new_name: AssignmentName,
    },
    /// Delete an assignment for good, with its work and marks
    #[command(after_help = "Example:\n  snapjudge assignment delete 10A/practice")]
    Delete {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// Do not ask first, even if it holds work
        #[arg(long)]
        yes: bool,
    },
}

pub async fn run(command: AssignmentCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    match command {
        AssignmentCommand::Create { name, suite, changes } => {
            let students = changes.students(session)?.unwrap_or(SetFor::Roster(Vec::new()));
            let classes = changes.class.clone();
            let rubric = changes.rubric(session)?.unwrap_or_default();
            let teams = changes.teams(session)?.unwrap_or_default();
            let chosen = changes.rules();
            let new = NewAssignment {
                name,
                suites: suite,
                rubric,
                teams,
                rules: chosen.applied_to(&Rules::default()),
                is_policy_chosen: chosen.policy.is_some(),
                is_feedback_chosen: chosen.feedback.is_some(),
                students,
            };
            if classes.len() > 1 {
                print(out, &client.set_for_classes(new, classes).await?);
            } else {
                print(out, &[client.create_assignment(new).await?]);
            }
        }
        AssignmentCommand::Edit { name, suite, all_classes, changes, preview: DryRunFlag { dry_run } } => {
            ensure!(
                changes.class.len() <= 1,
                "an assignment is for one class; to change it in several, pass --all-classes"
            );
            let students = changes.students(session)?;
            let edit = AssignmentEdit {
                suites: suite,
                students,
                rubric: changes.rubric(session)?,
                teams: changes.teams(session)?,
                rules: changes.rules(),
                all_classes,
                dry_run,
                ..AssignmentEdit::default()
            };
            edit_and_print(client, name, edit, out).await?
        }
        AssignmentCommand::AddTime { name, span, all_classes, preview: DryRunFlag { dry_run } } => {
            let edit = AssignmentEdit {
                added_seconds: Some(span),
                all_classes,
                dry_run,
                ..AssignmentEdit::default()
            };
            edit_and_print(client, name, edit, out).await?
        }
        AssignmentCommand::Groups { name } => {
            print_groups(out, &client.gradebook(GradebookQuery::all(Scope::Assignment(name))).await?)
        }
        AssignmentCommand::TimedTest(command) => timed_test::run(command, client, out).await?,
        AssignmentCommand::List { all } => {
            let mut listed = client.assignments(all).await?;
            listed.sort_by(|a, b| natural_order(a.assignment.name.as_str(), b.assignment.name.as_str()));
            match client.caller().await?.student {
                Some(_) => print_own(out, &listed),
                None => print(out, &Vec::from_iter(listed.into_iter().map(|listed| listed.assignment))),
            }
        }
        AssignmentCommand::Extend { name, student, due, by, reason, preview } => {
            let decision = match due {
                Some(due) => Decision::Extend(name, student, due.last),
                None => Decision::Time(name, student, by.unwrap_or_default()),
            };
            mark::rule(client, mark::new_ruling(decision, reason, preview), out).await?
        }
        AssignmentCommand::AddAttempt { name, student, part, undo, reason, preview } => {
            let decision = Decision::Attempts(name, student, if undo { -1 } else { 1 }, part);
            mark::rule(client, mark::new_ruling(decision, reason, preview), out).await?
        }
        AssignmentCommand::RemoveStranger { name, student, yes } => {
            let question = format!("this erases everything from {student} in {name}");
            ensure!(yes || view::agrees(question).await?, "nothing was removed; answer yes, or pass --yes");
            client.remove_stranger(&name, &student).await?;
            out.result(
                &json!({"type": "deleted", "assignment": name.as_str(), "student": student.as_str()}),
                format_args!("Removed {student} from {name}."),
            );
        }
        AssignmentCommand::Publish { name, force, dry_run } => {
            publish(client, NewPublication { assignment: name, force, dry_run }, out).await?
        }
        AssignmentCommand::Unpublish { name } => {
            let assignment = client.unpublish(name.clone()).await?;
            out.result(
                &json::assignment(&assignment),
                format_args!("Students no longer see the published marks of {name}."),
            );
        }
        AssignmentCommand::Rename { name, new_name } => {
            print(out, &[client.rename_assignment(name, new_name).await?])
        }
        AssignmentCommand::Delete { name, yes } => {
            let delete_it = async |how| client.delete_assignment(&name, how).await;
            deletion::delete("assignment", name.as_str(), yes, delete_it, out).await?
        }
    }
    Ok(Exit::Done)
}

pub(super) async fn edit_and_print(
    client: &Client,
    name: AssignmentName,
    edit: AssignmentEdit,
    out: &mut Output,
) -> Result<()> {
    let dry_run = edit.dry_run;
    let edited = client.edit_assignment(name, edit).await?;
    note_roster_changes(&edited, dry_run);
    if out.json {
        out.json_line(&json::with_dry_run(json::assignment(&edited.assignment), dry_run));
    } else {
        print(out, &[edited.assignment]);
    }
    changes::print_moves(out, &edited.moves, &edited.warnings, dry_run);
    Ok(())
}

/// The warnings come before students can see anything. A person at a terminal is also asked, but a script is not.
async fn publish(client: &Client, new: NewPublication, out: &mut Output) -> Result<()> {
    let NewPublication { assignment: name, force, dry_run } = new.clone();
    let mut publication = client.publish(NewPublication { dry_run: true, ..new.clone() }).await?;
    view::notes(&publication.notes);
    view::warnings(&publication.warnings);
    if !dry_run {
        let must_ask = !publication.warnings.is_empty() && !force && std::io::stdin().is_terminal();
        if must_ask && !view::agrees(format_args!("this publishes the marks of {name}")).await? {
            bail!("nothing was published; answer yes, or pass --force");
        }
        publication = client.publish(new).await?;
    }
    let verb = if dry_run { "This would publish" } else { "Published" };
    out.result(
        &json::with_dry_run(json::assignment(&publication.assignment), dry_run),
        format_args!("{verb} {} for {name}.", count(publication.marks, "mark")),
    );
    Ok(())
}

fn note_roster_changes(EditedAssignment { dropped, rematched, notes, .. }: &EditedAssignment, dry_run: bool) {
    if !dropped.is_empty() {
        view::note(format_args!(
            "the new roster replaces the old, and drops {}, whose work is kept: {}",
            count(dropped.len(), "student"),
            list(dropped, "and")
        ));
    }
    changes::note_rematched(rematched, dry_run);
    view::notes(notes);
}

//! `snapjudge assignment`.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use jiff::Timestamp;
use serde_json::json;

use super::mark;
use crate::cli::flags::DryRunFlag;

use crate::cli::view::assignments::{print, print_own};
use crate::cli::view::{self, changes, json};
use crate::cli::{Exit, Output, Session, flags};
use crate::client::Client;
use crate::model::text::{count, list, natural_order};
use crate::model::when::When;
use crate::model::{
    AssignmentEdit, AssignmentName, ClassName, Decision, Deleted, Deletion, EditedAssignment, FeedbackLevel,
    Member, NewAssignment, NewPublication, Points, Policy, RuleChanges, Rules, SetFor, StudentId, SuiteName,
    Weight,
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
        #[arg(long, value_parser = flags::suite, required = true)]
        suite: Vec<SuiteName>,
        #[command(flatten)]
        changes: Changes,
    },
    /// Change an assignment; `none` takes a date or the cap on attempts away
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
    /// Give one student a later due time
    #[command(
        after_help = "Example:\n  snapjudge assignment extend 10A/week3 --student s104 --due 2026-03-05"
    )]
    Extend {
        #[arg(value_parser = flags::assignment)]
        name: AssignmentName,
        /// Who gets the extension
        #[arg(long, value_name = "ID", value_parser = flags::student)]
        student: StudentId,
        /// Their own due time
        #[arg(long, value_name = "T", value_parser = flags::future_time)]
        due: When,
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
        /// Publish even though some marks are pending or ungraded, and do not ask about an exam that is still open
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

/// A value, or the word `none`.
#[derive(Clone)]
pub struct OrNone<T>(Option<T>);

fn time_or_none(text: &str) -> Result<OrNone<When>, &'static str> {
    (!text.eq_ignore_ascii_case("none")).then(|| flags::future_time(text)).transpose().map(OrNone)
}

fn count_or_none(text: &str) -> Result<OrNone<i64>, &'static str> {
    (!text.eq_ignore_ascii_case("none"))
        .then(|| text.parse().map_err(|_| "expected a number, or none"))
        .transpose()
        .map(OrNone)
}

fn weight(text: &str) -> Result<Weight> {
    Ok(Weight::new(text.trim().parse().map_err(|_| anyhow!("expected a number, such as 2 or 0.25"))?)?)
}

// The flags that `create` and `edit` share.
#[derive(clap::Args)]
pub struct Changes {
    /// The class that it is for; `create` takes several, and sets an assignment named CLASS/NAME for each
    #[arg(long, value_parser = flags::class, conflicts_with = "roster")]
    class: Vec<ClassName>,
    /// Or a list of its own: a table with the columns id and name, and any ids on other platforms
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Confirm that an id which is known under another name is the same person's
    #[arg(long, requires = "roster")]
    same_person: bool,
    /// When students may start to submit: 2026-03-02, 2026-03-02T09:15, or 7d from now
    #[arg(long, value_name = "T", value_parser = time_or_none)]
    opens: Option<OrNone<When>>,
    /// A submission after this is late; a date includes its whole day
    #[arg(long, value_name = "T", value_parser = time_or_none)]
    due: Option<OrNone<When>>,
    /// After this, only a teacher can add a submission
    #[arg(long, value_name = "T", value_parser = time_or_none)]
    closes: Option<OrNone<When>>,
    /// The share of its score that late work loses
    #[arg(long, value_name = "PERCENT", value_parser = |text: &str| Points::parse(text.trim_end_matches('%')))]
    late_penalty: Option<Points>,
    /// Only each student's first N submissions for a part count
    #[arg(long, value_name = "N", value_parser = count_or_none)]
    attempts: Option<OrNone<i64>>,
    /// How several submissions make one mark [default: best, unless a CMS package has a score_mode]
    #[arg(long, value_parser = flags::policy(), ignore_case = true)]
    policy: Option<Policy>,
    /// Students see only the samples' results until the marks are published
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    exam: Option<bool>,
    /// What students see of the hidden tests: only scores; also hints and a small failing input; or also the first
    /// test that fails [default: hints]
    #[arg(long, value_name = "LEVEL", value_parser = flags::feedback(), ignore_case = true)]
    feedback: Option<FeedbackLevel>,
    /// Students may submit answer sheets as well as programs
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    allow_sheets: Option<bool>,
    /// What its marks are multiplied by in `gradebook --class` [default: 1]
    #[arg(long, value_name = "N", value_parser = weight)]
    weight: Option<Weight>,
    /// The only languages that it takes, such as python,java; `any` for all [default: any]
    #[arg(long, alias = "language", value_name = "NAMES", value_delimiter = ',')]
    languages: Option<Vec<String>>,
}

impl Changes {
    fn students(&self, session: &Session) -> Result<Option<SetFor>> {
        let roster = session.read_roster(self.roster.as_deref())?;
        Ok(self
            .class
            .first()
            .cloned()
            .map(SetFor::Class)
            .or(roster.map(|members| SetFor::Roster(Member::confirmed(members, self.same_person)))))
    }

    fn rules(self) -> RuleChanges {
        let time =
            |change: Option<OrNone<When>>, end: fn(When) -> Timestamp| change.map(|change| change.0.map(end));
        RuleChanges {
            opens: time(self.opens, |when| when.first),
            due: time(self.due, |when| when.last),
            closes: time(self.closes, |when| when.last),
            late_penalty: self.late_penalty,
            attempts: self.attempts.map(|change| change.0),
            policy: self.policy,
            exam: self.exam,
            sheets: self.allow_sheets,
            feedback: self.feedback,
            weight: self.weight,
            languages: self
                .languages
                .map(|names| if names.concat().eq_ignore_ascii_case("any") { Vec::new() } else { names }),
        }
    }
}

pub async fn run(command: AssignmentCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    match command {
        AssignmentCommand::Create { name, suite, changes } => {
            let students = changes.students(session)?.unwrap_or(SetFor::Roster(Vec::new()));
            let is_policy_chosen = changes.policy.is_some();
            let classes = changes.class.clone();
            let rules = changes.rules().applied_to(&Rules::default());
            let new = NewAssignment { name, suites: suite, rules, is_policy_chosen, students };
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
                rules: changes.rules(),
                all_classes,
                seen: None,
                dry_run,
            };
            let edited = client.edit_assignment(name, edit).await?;
            note_roster_changes(&edited, dry_run);
            if out.json {
                out.json_line(&json::with_dry_run(json::assignment(&edited.assignment), dry_run));
            } else {
                print(out, &[edited.assignment]);
            }
            changes::print_moves(out, &edited.moves, &edited.warnings, dry_run);
        }
        AssignmentCommand::List { all } => {
            let mut listed = client.assignments(all).await?;
            listed.sort_by(|a, b| natural_order(a.assignment.name.as_str(), b.assignment.name.as_str()));
            match client.caller().await?.student {
                Some(_) => print_own(out, &listed),
                None => print(out, &Vec::from_iter(listed.into_iter().map(|listed| listed.assignment))),
            }
        }
        AssignmentCommand::Extend { name, student, due, reason, preview } => {
            mark::rule(
                client,
                mark::new_ruling(Decision::Extend(name, student, due.last), reason, preview),
                out,
            )
            .await?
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
            let delete_it = async |deletion| client.delete_assignment(&name, deletion).await;
            delete("assignment", name.as_str(), yes, delete_it, out).await?
        }
    }
    Ok(Exit::Done)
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

/// Deletes an assignment or a class, as `kind` says, and asks first if that would lose any work.
pub(super) async fn delete(
    kind: &str,
    name: &str,
    yes: bool,
    delete_it: impl AsyncFn(Deletion) -> crate::model::Result<Deleted>,
    out: &mut Output,
) -> Result<()> {
    let work = |lost: &Deleted| {
        format!(
            "{} and the marks of {}",
            count(lost.submissions, "submission"),
            count(lost.students, "student")
        )
    };
    let deletion = if yes {
        Deletion::WithItsWork
    } else {
        let at_stake = delete_it(Deletion::DryRun).await?;
        // A class has a list of students to lose even if it has no work, so a person is always asked.
        let asks_anyway = kind == "class" && std::io::stdin().is_terminal();
        if at_stake.students == 0 && !asks_anyway {
            Deletion::IfEmpty
        } else if view::agrees(format_args!("this deletes {name} for good, with {}", work(&at_stake))).await?
        {
            Deletion::WithItsWork
        } else {
            bail!("nothing was deleted; answer yes, or pass --yes");
        }
    };
    let lost = delete_it(deletion).await?;
    let with_work = if lost.students > 0 { format!(", with {}", work(&lost)) } else { String::new() };
    out.result(
        &json!({"type": "deleted", kind: name, "students": lost.students, "submissions": lost.submissions}),
        format_args!("Deleted {name}{with_work}."),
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

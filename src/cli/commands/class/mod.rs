//! `snapjudge class`.

mod codes;
mod sign_in;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::deletion;
use crate::cli::flags::DryRunFlag;
use crate::cli::view::{self, Cell, TextTable, changes, json, local_time};
use crate::cli::{Exit, Output, Session, flags};
use crate::model::text::{count, some_of};
use crate::model::{
    Alias, AssignmentName, AssignmentPair, Class, ClassCopy, ClassName, Enrolment, MOST_LATE_DAYS, Member,
    StudentChanges, StudentId, Transfer, zone,
};

/// Keep a list of students for a term
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  snapjudge class create 10A --roster 10a.csv")]
pub enum ClassCommand {
    /// Make a class
    #[command(after_help = "Example:\n  snapjudge class create 10A --roster 10a.csv")]
    Create {
        /// Any name, such as 2026/10A
        #[arg(value_parser = flags::class)]
        name: ClassName,
        /// A list of names, names with email addresses, or a table with the columns id and name [default: nobody yet]
        #[arg(long, value_name = "FILE")]
        roster: Option<PathBuf>,
        /// Confirm that an id which is known under another name is the same person's
        #[arg(long)]
        same_person: bool,
        /// The free days that each student has for the term, which are spent before any late penalty [default: 0]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(0..=MOST_LATE_DAYS))]
        late_days: Option<i64>,
    },
    /// Change a class's late days, which also apply to the work that is already in
    #[command(after_help = "Example:\n  snapjudge class edit 10A --late-days 3")]
    Edit {
        /// The class
        #[arg(value_parser = flags::class)]
        name: ClassName,
        /// The free days that each student has for the term
        #[arg(long, value_name = "N")]
        late_days: i64,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// List the classes, or one class's students
    #[command(after_help = "Example:\n  snapjudge class list 10A")]
    List {
        /// List this class's students
        #[arg(value_parser = flags::class)]
        name: Option<ClassName>,
        /// Also list archived classes
        #[arg(long, conflicts_with = "name")]
        all: bool,
    },
    /// Add students, correct their names everywhere, or give one a section or extra time
    #[command(
        group = clap::ArgGroup::new("who").required(true),
        after_help = "Example:\n  snapjudge class add 10A --student s131"
    )]
    Add {
        /// The class
        #[arg(value_name = "NAME", value_parser = flags::class)]
        class: ClassName,
        /// One student
        #[arg(long, value_name = "ID", value_parser = flags::student, group = "who")]
        student: Option<StudentId>,
        /// That student's name
        #[arg(long, value_name = "TEXT", conflicts_with = "roster")]
        name: Option<String>,
        /// That student's email address, by which school sign-in finds them
        #[arg(long, value_name = "ADDRESS", conflicts_with = "roster")]
        email: Option<String>,
        /// That student's extra time in every timed test, such as 25; 0 takes it away
        #[arg(long, value_name = "PERCENT", value_parser = Member::parse_extra_time, conflicts_with = "roster")]
        extra_time: Option<i64>,
        /// That student's section or lab group; an empty text takes it away
        #[arg(long, value_name = "NAME", conflicts_with = "roster")]
        section: Option<String>,
        /// Every student of a roster; nobody is dropped
        #[arg(long, value_name = "FILE", group = "who")]
        roster: Option<PathBuf>,
        /// Confirm that an id which is known under another name is the same person's
        #[arg(long)]
        same_person: bool,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// Take a student out of a class, and keep their work
    #[command(after_help = "Example:\n  snapjudge class remove 10A --student s131")]
    Remove {
        /// The class
        #[arg(value_parser = flags::class)]
        name: ClassName,
        /// Who leaves
        #[arg(long, value_name = "ID", value_parser = flags::student)]
        student: StudentId,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// Move a student with their work and marks, to assignments on the same problems
    #[command(after_help = "Example:\n  snapjudge class move --student s104 --from 10A --to 10B")]
    Move {
        /// Who moves
        #[arg(long, value_name = "ID", value_parser = flags::student)]
        student: StudentId,
        /// The class that they leave
        #[arg(long, value_name = "CLASS", value_parser = flags::class)]
        from: ClassName,
        /// The class that they join
        #[arg(long, value_name = "CLASS", value_parser = flags::class)]
        to: ClassName,
        /// Take the work in one assignment to another, where several have the same problems
        #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], value_parser = flags::assignment)]
        pair: Vec<AssignmentName>,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    Codes(codes::Args),
    /// Make a class that has another class's assignments, with their dates moved, and no students
    #[command(after_help = "Example:\n  snapjudge class copy 2026/10A 2027/10A --shift 52w")]
    Copy {
        /// The class to copy
        #[arg(value_parser = flags::class)]
        old: ClassName,
        /// The new class; give several to set the same term for each
        #[arg(value_parser = flags::class, required = true)]
        new: Vec<ClassName>,
        /// How much later the dates are, such as 52w, which keeps the days of the week [default: the same dates]
        #[arg(long, value_name = "SPAN", value_parser = ClassCopy::parse_shift, allow_hyphen_values = true)]
        shift: Option<jiff::Span>,
    },
    /// Give a class another name; its assignments named CLASS/NAME are renamed too
    #[command(after_help = "Example:\n  snapjudge class rename 10A 2026/10A")]
    Rename {
        /// The class
        #[arg(value_parser = flags::class)]
        name: ClassName,
        /// A name that no other class has
        #[arg(value_parser = flags::class)]
        new_name: ClassName,
    },
    /// Delete a class for good, with its assignments, submissions and marks
    #[command(after_help = "Example:\n  snapjudge class delete practice")]
    Delete {
        /// The class
        #[arg(value_parser = flags::class)]
        name: ClassName,
        /// Do not ask first, even if it holds work
        #[arg(long)]
        yes: bool,
    },
    SignIn(sign_in::Args),
    /// End a class's term: it leaves the lists and takes no more work, and its marks stay
    #[command(after_help = "Example:\n  snapjudge class archive 10A")]
    Archive {
        /// The class
        #[arg(value_parser = flags::class)]
        name: ClassName,
        /// Bring it back
        #[arg(long)]
        undo: bool,
    },
}

pub async fn run(command: ClassCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    match command {
        ClassCommand::Create { name, roster, same_person, late_days } => {
            let members = session.read_roster(roster.as_deref())?.unwrap_or_default();
            let (mut class, notes) =
                client.create_class(name, Member::confirmed(members, same_person)).await?;
            view::notes(&notes);
            if let Some(days) = late_days {
                client.set_late_days(&class.name, days, false).await?;
                class.late_days = days;
            }
            print(out, &[class]);
        }
        ClassCommand::Edit { name, late_days, preview: DryRunFlag { dry_run } } => {
            let summary =
                format!("Each student of {name} has {} for the term.", count(late_days, "late day"));
            let changed = client.set_late_days(&name, late_days, dry_run).await?;
            return Ok(changes::print(out, &changed, &summary, dry_run));
        }
        ClassCommand::List { name: Some(class), .. } => {
            print_members(out, &class, &client.members(&class).await?)
        }
        ClassCommand::List { name: None, all } => {
            let (shown, archived): (Vec<_>, Vec<_>) =
                client.classes().await?.into_iter().partition(|class| all || class.archived.is_none());
            if !archived.is_empty() {
                view::note(format_args!("--all also lists the {} that are archived", archived.len()));
            } else if shown.is_empty() {
                view::note("there are no classes yet; make one with `snapjudge class create`");
            }
            print(out, &shown);
        }
        ClassCommand::Add {
            class,
            student,
            name,
            email,
            extra_time,
            section,
            roster,
            same_person,
            preview: DryRunFlag { dry_run },
        } => {
            let name = name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
            let section = section.map(|section| section.trim().to_owned());
            let mut one = student.map(|id| Member { extra_time, section, ..Member::new(id, name) });
            if let Some(address) = email {
                one = one.map(|member| member.with_address(&address)).transpose()?;
            }
            let is_one = one.is_some();
            let members = session.read_roster(roster.as_deref())?.unwrap_or(Vec::from_iter(one));
            let members = Member::confirmed(members, same_person);
            let changed = client
                .add_students(Enrolment { class: class.clone(), members, must_change: is_one, dry_run })
                .await?;
            return Ok(changes::print(out, &changed, &additions(&changed, &class), dry_run));
        }
        ClassCommand::Remove { name, student, preview: DryRunFlag { dry_run } } => {
            let summary = format!("Removed {student} from {name}. Any work of theirs is kept.");
            let changed = client.remove_student(&name, student, dry_run).await?;
            return Ok(changes::print(out, &changed, &summary, dry_run));
        }
        ClassCommand::Move { student, from, to, pair, preview: DryRunFlag { dry_run } } => {
            let summary = format!("Moved {student} from {from} to {to}.");
            let as_pair =
                |[from, to]: &[AssignmentName; 2]| AssignmentPair { from: from.clone(), to: to.clone() };
            let pairs = pair.as_chunks().0.iter().map(as_pair).collect();
            return Ok(changes::print(
                out,
                &client.move_student(Transfer { student, from, to, pairs, dry_run }).await?,
                &summary,
                dry_run,
            ));
        }
        ClassCommand::SignIn(args) => sign_in::run(args, client, out).await?,
        ClassCommand::Codes(args) => codes::run(args, client, out).await?,
        ClassCommand::Copy { old, new, shift } => {
            let copy =
                ClassCopy { from: old, to: new, shift: shift.unwrap_or_default(), zone: zone::local() };
            print(out, &client.copy_class(copy).await?)
        }
        ClassCommand::Rename { name, new_name } => {
            let class = client.rename_class(name.clone(), new_name).await?;
            if class.assignments > 0 {
                view::note(format_args!("any assignment named {name}/NAME is now named {}/NAME", class.name));
            }
            print(out, &[class])
        }
        ClassCommand::Delete { name, yes } => {
            let delete_it = async |how| client.delete_class(&name, how).await;
            deletion::delete("class", name.as_str(), yes, delete_it, out).await?
        }
        ClassCommand::Archive { name, undo } => print(out, &[client.archive_class(name, undo).await?]),
    }
    Ok(Exit::Done)
}

fn additions(StudentChanges { added, corrected, .. }: &StudentChanges, class: &ClassName) -> String {
    let who = |students: &[StudentId]| match students {
        [only] => only.to_string(),
        several => format!("{} ({})", count(several.len(), "student"), some_of(several)),
    };
    match (&added[..], &corrected[..]) {
        ([], []) => format!("Nothing changed in {class}."),
        (added, []) => format!("Added {} to {class}.", who(added)),
        ([], corrected) => format!("Corrected {}.", who(corrected)),
        (added, corrected) => format!("Added {} to {class}, and corrected {}.", who(added), who(corrected)),
    }
}

fn print(out: &mut Output, classes: &[Class]) {
    if out.json {
        return classes.iter().for_each(|class| out.json_line(&json::class(class)));
    }
    let row = |class: &Class| {
        let archived = Cell::optional(class.archived.map(local_time));
        vec![
            Cell::new(&class.name),
            Cell::new(class.students),
            Cell::new(class.assignments),
            Cell::optional(Some(class.late_days).filter(|days| *days > 0)),
            archived,
        ]
    };
    out.table(&TextTable::new(
        ["CLASS", "STUDENTS", "ASSIGNMENTS", "LATE DAYS", "ARCHIVED"],
        classes.iter().map(row),
    ));
}

fn print_members(out: &mut Output, class: &ClassName, members: &[Member]) {
    if members.is_empty() {
        view::note(format_args!("{class} has no students; add them with `snapjudge class add`"));
    }
    if out.json {
        for Member { id, name, aliases, extra_time, section, .. } in members {
            let aliases: Vec<_> =
                aliases.iter().map(|alias| json!({"platform": alias.platform, "id": alias.id})).collect();
            let line = json!({"type": "student", "class": class.as_str(), "student": id.as_str(), "name": name, "aliases": aliases, "extra_time": extra_time, "section": section});
            out.json_line(&json::object(line));
        }
        return;
    }
    let row = |Member { id, name, aliases, extra_time, section, .. }: &Member| {
        let aliases: Vec<String> =
            aliases.iter().map(|Alias { platform, id }| format!("{platform} {id}")).collect();
        vec![
            Cell::new(id),
            Cell::optional(name.as_ref()),
            Cell::optional(section.as_ref()),
            Cell::optional(extra_time.map(|percent| format!("{percent}%"))),
            Cell::new(aliases.join(", ")),
        ]
    };
    out.table(&TextTable::new(
        ["STUDENT", "NAME", "SECTION", "EXTRA TIME", "ALSO KNOWN AS"],
        members.iter().map(row),
    ));
}

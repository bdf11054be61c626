//! `snapjudge class`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::cli::flags::DryRunFlag;
use crate::cli::view::{self, Cell, TextTable, changes, json, local_time};
use crate::cli::{Exit, Output, Session, flags};
use crate::model::text::{count, some_of};
use crate::model::{
    Alias, AssignmentName, AssignmentPair, Class, ClassName, Enrolment, Member, StudentChanges, StudentId,
    Transfer,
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
        /// A table with the columns id and name, and any ids on other platforms [default: nobody yet]
        #[arg(long, value_name = "FILE")]
        roster: Option<PathBuf>,
        /// Confirm that an id which is known under another name is the same person's
        #[arg(long)]
        same_person: bool,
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
    /// Add students, or correct their names everywhere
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
    /// Move a student with their work and marks, to assignments on the same suites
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
        /// Take the work in one assignment to another, where several have the same suites
        #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], value_parser = flags::assignment)]
        pair: Vec<AssignmentName>,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    Codes(super::codes::Args),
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
        ClassCommand::Create { name, roster, same_person } => {
            let members = session.read_roster(roster.as_deref())?.unwrap_or_default();
            let (class, notes) = client.create_class(name, Member::confirmed(members, same_person)).await?;
            view::notes(&notes);
            print(out, &[class]);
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
        ClassCommand::Add { class, student, name, roster, same_person, preview: DryRunFlag { dry_run } } => {
            let name = name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
            let one = student.map(|id| Member::new(id, name));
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
        ClassCommand::Codes(args) => super::codes::run(args, client, out).await?,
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
        vec![Cell::new(&class.name), Cell::new(class.students), Cell::new(class.assignments), archived]
    };
    out.table(&TextTable::new(["CLASS", "STUDENTS", "ASSIGNMENTS", "ARCHIVED"], classes.iter().map(row)));
}

fn print_members(out: &mut Output, class: &ClassName, members: &[Member]) {
    if members.is_empty() {
        view::note(format_args!("{class} has no students; add them with `snapjudge class add`"));
    }
    if out.json {
        for Member { id, name, aliases, .. } in members {
            let aliases: Vec<_> =
                aliases.iter().map(|alias| json!({"platform": alias.platform, "id": alias.id})).collect();
            let line = json!({"type": "student", "class": class.as_str(), "student": id.as_str(), "name": name, "aliases": aliases});
            out.json_line(&json::object(line));
        }
        return;
    }
    let row = |Member { id, name, aliases, .. }: &Member| {
        let aliases: Vec<String> =
            aliases.iter().map(|Alias { platform, id }| format!("{platform} {id}")).collect();
        vec![Cell::new(id), Cell::optional(name.as_ref()), Cell::new(aliases.join(", "))]
    };
    out.table(&TextTable::new(["STUDENT", "NAME", "ALSO KNOWN AS"], members.iter().map(row)));
}

//! `snapjudge problem`.

mod add;
mod share;
mod verify;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use futures_util::TryStreamExt;
use serde_json::{Value, json};

use crate::cli::view::{self, Cell, TextTable, json, local_time};
use crate::cli::{Exit, Output, Session, flags};
use crate::client::{Client, Exported};
use crate::formats::files::{own_name, read_file};
use crate::formats::problems::PackageWriter;
use crate::model::encoding::{binary_kind, decode};
use crate::model::text::{count, list, shorten};
use crate::model::{ProblemSummary, SAMPLE_GROUP, Suite, SuiteName};

/// Add, check and export problems of your own
#[derive(clap::Subcommand)]
#[command(
    after_help = "Example:\n  snapjudge problem new pairs\n  snapjudge problem add pairs\n  snapjudge problem verify pairs"
)]
pub enum ProblemCommand {
    /// Store a problem with its tests; a new version keeps the settings of the previous one
    #[command(after_help = "\
Example:
  snapjudge problem add week3/ --solution solution.py --generator generator.py
  snapjudge problem add package.zip --name week4 --time-limit 2")]
    Add(Box<add::Args>),
    /// Write a small working problem to edit
    #[command(
        after_help = "Example:\n  snapjudge problem new pairs\n  snapjudge problem new shapes --kind calls"
    )]
    New {
        /// A new or empty folder
        dir: PathBuf,
        /// How it is tested: package (Kattis's format), io (inputs and answers), calls (a table of calls), unittest,
        /// pytest, junit, or include (your own driver around a student's function) [default: package]
        #[arg(long, value_name = "KIND")]
        kind: Option<String>,
    },
    /// List the newest version of each problem
    #[command(after_help = "Example:\n  snapjudge problem list")]
    List,
    Share(share::Args),
    /// Grade a package's example submissions, and see that each does what its folder says
    #[command(after_help = "Example:\n  snapjudge problem verify pairs")]
    Verify {
        /// The problem
        #[arg(value_parser = flags::suite)]
        name: SuiteName,
    },
    /// Correct a problem's statement, which students see at once; to change its tests, add it again
    #[command(after_help = "Example:\n  snapjudge problem edit pairs --statement statement.md")]
    Edit {
        /// The problem
        #[arg(value_parser = flags::suite)]
        name: SuiteName,
        /// The new statement, in Markdown
        #[arg(long, value_name = "FILE")]
        statement: PathBuf,
    },
    /// Replace a problem's tags, which are the topics that `progress` reports on
    #[command(after_help = "Example:\n  snapjudge problem tag pairs loops lists")]
    Tag {
        /// The problem
        #[arg(value_parser = flags::suite)]
        name: SuiteName,
        /// All of its tags; give none to remove them
        tags: Vec<String>,
    },
    /// Store a copy of a problem under a new name
    #[command(after_help = "Example:\n  snapjudge problem copy pairs pairs-retake")]
    Copy {
        /// The problem
        #[arg(value_parser = flags::suite)]
        name: SuiteName,
        /// A name that no problem has
        #[arg(value_parser = flags::suite)]
        new_name: SuiteName,
    },
    /// Write a problem as a Kattis package, or as a plain folder if its tests call functions
    #[command(after_help = "Example:\n  snapjudge problem export pairs shared/pairs")]
    Export {
        /// The problem
        #[arg(value_parser = flags::suite)]
        name: SuiteName,
        /// A new or empty folder
        dir: PathBuf,
        /// Write a plain folder with all of its settings, if the problem is not a contest package
        #[arg(long)]
        folder: bool,
    },
}

pub async fn run(command: ProblemCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    match command {
        ProblemCommand::Add(args) => {
            // The judge reads its language settings again, and reports any mistake before a file is sent.
            session.languages().await?;
            add::run(*args, client, session.limits, out).await?
        }
        ProblemCommand::Share(args) => share::run(args, client, out).await?,
        ProblemCommand::List => print_list(out, &client.problems().await?),
        ProblemCommand::Verify { name } => return verify::run(&name, client, out).await,
        ProblemCommand::New { dir, kind } => {
            let files = client.new_problem(kind).await?;
            let mut writer = PackageWriter::begin(&dir)?;
            files.iter().try_for_each(|piece| writer.add(piece))?;
            out.result(&wrote(&dir, &writer), format_args!("Wrote a problem to {}", dir.display()));
            if !out.json {
                files.iter().for_each(|file| out.line(format_args!("  {}", file.name)));
                out.line(format_args!("Edit it, then run `snapjudge problem add {}`.", dir.display()));
            }
        }
        ProblemCommand::Edit { name, statement } => {
            let bytes = read_file(&statement, session.limits)?;
            if let Some(kind) = binary_kind(&bytes) {
                bail!("{}: expected a statement in Markdown, found {kind}", statement.display());
            }
            print_list(out, &[client.update_problem(name, Some(decode(&bytes).into()), None).await?]);
        }
        ProblemCommand::Tag { name, tags } => {
            print_list(out, &[client.update_problem(name, None, Some(tags)).await?])
        }
        ProblemCommand::Copy { name, new_name } => {
            print_list(out, &[client.copy_problem(name, new_name).await?])
        }
        ProblemCommand::Export { name, dir, folder } => export(&name, &dir, folder, client, out).await?,
    }
    Ok(Exit::Done)
}

fn as_json(problem: &ProblemSummary) -> Value {
    let mut line = json::suite(&problem.suite);
    let if_any = |names: &Vec<String>| Some(names.clone()).filter(|names| !names.is_empty());
    let own = json::object(json!({
        "type": "problem",
        "title": problem.title,
        "check": problem.check,
        "prompts": problem.prompts.to_string(),
        "data_files": if_any(&problem.data_files),
        "language": problem.language,
        "forbid": if_any(&problem.forbid),
        "require": if_any(&problem.require),
        "included": if_any(&problem.included),
        "starter": if_any(&problem.starter),
        "tags": if_any(&problem.tags),
        "interactive": problem.interactive,
        "solution": problem.solution,
        "generator": problem.generator,
        "validators": problem.validators,
        "examples": problem.examples,
    }));
    own.as_object().into_iter().flatten().for_each(|(name, value)| line[name] = value.clone());
    line
}

fn seconds(ms: i64) -> String {
    format!("{} s", ms as f64 / 1000.0)
}

fn print_list(out: &mut Output, problems: &[ProblemSummary]) {
    if out.json {
        return problems.iter().for_each(|problem| out.json_line(&as_json(problem)));
    }
    if problems.is_empty() {
        let built_in = list(crate::problems::ALL.map(|problem| problem.id()), "and");
        return out.line(format_args!(
            "There are only the built-in {built_in}; `snapjudge problem add` adds your own, and `snapjudge library list` has ready-made ones."
        ));
    }
    let row = |problem: &ProblemSummary| {
        let Suite { name, version, groups, settings, created, .. } = &problem.suite;
        let samples =
            groups.iter().find(|group| group.name == SAMPLE_GROUP).map_or(0, |samples| samples.cases);
        let hidden: i64 =
            groups.iter().filter(|group| !settings.shows(&group.name)).map(|group| group.cases).sum();
        let points: Vec<String> = groups.iter().filter_map(|group| json::text(group.points)).collect();
        vec![
            Cell::new(name),
            Cell::new(version),
            Cell::new(samples),
            Cell::new(hidden),
            Cell::new(shorten(&points.join("+"), 40)),
            Cell::optional(settings.time_limit_ms.map(seconds)),
            Cell::new(format_args!("{} MiB", settings.memory_mib())),
            Cell::new(if problem.interactive { "interactive" } else { &problem.check }),
            Cell::optional(created.map(local_time)),
            Cell::new(problem.tags.join(", ")),
        ]
    };
    let header =
        ["PROBLEM", "VERSION", "SAMPLES", "HIDDEN", "POINTS", "TIME", "MEMORY", "CHECK", "SAVED", "TAGS"];
    out.table(&TextTable::new(header, problems.iter().map(row)));
}

fn wrote(dir: &Path, writer: &PackageWriter) -> Value {
    json!({"type": "package", "path": dir.display().to_string(), "files": writer.files})
}

async fn export(name: &SuiteName, dir: &Path, folder: bool, client: &Client, out: &mut Output) -> Result<()> {
    let mut parts = std::pin::pin!(client.export_problem(name, folder).await?);
    let mut writer = PackageWriter::begin(dir)?;
    let mut is_a_package = false;
    while let Some(part) = parts.try_next().await? {
        match part {
            Exported::File(piece) => {
                is_a_package |= piece.name == "problem.yaml";
                writer.add(&piece)?
            }
            Exported::Note(note) => view::note(note),
        }
    }
    if is_a_package && !own_name(dir).bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        view::note("Kattis takes only a folder whose name is of lower-case letters and digits");
    }
    out.result(
        &wrote(dir, &writer),
        format_args!("Wrote {name} to {}, in {}", dir.display(), count(writer.files, "file")),
    );
    Ok(())
}

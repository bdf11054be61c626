//! `snapjudge progress`.

use anyhow::Result;
use serde_json::{Map, json};

use crate::cli::view::{self, Cell, TextTable, json};
use crate::cli::{Exit, Output, Session, flags};
use crate::model::{ClassName, StudentProgress, TopicProgress};

/// Show who is falling behind: each student's marks as a percentage of what has been due, and their trend
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge progress\n  snapjudge progress --class 10A --class 10B")]
pub struct Args {
    /// Only this class; it may be repeated [default: every class that is not archived]
    #[arg(long, value_parser = flags::class)]
    class: Vec<ClassName>,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let students = session.client().await?.term_progress(args.class).await?.students;
    if students.iter().all(|student| student.percent.is_none()) {
        view::note("nothing has been due yet");
    }
    if out.json {
        students.iter().for_each(|student| out.json_line(&as_json(student)));
    } else {
        let header =
            ["STUDENT", "NAME", "CLASS", "OF WHAT IS DUE", "TREND", "MISSING", "WEAKEST TOPIC", "BEHIND"];
        out.table(&TextTable::new(header, students.iter().map(row)));
    }
    Ok(Exit::Done)
}

fn as_json(progress: &StudentProgress) -> serde_json::Value {
    let topics = Map::from_iter(progress.topics.iter().map(|own| (own.topic.clone(), own.percent.into())));
    json::object(json!({
        "type": "progress",
        "class": progress.class.as_str(),
        "student": progress.student.as_str(),
        "name": progress.name,
        "percent": progress.percent,
        "trend": progress.trend,
        "history": progress.history,
        "missing": progress.missing,
        "unfinished": progress.unfinished,
        "topics": topics,
        "behind": progress.is_behind,
    }))
}

fn row(progress: &StudentProgress) -> Vec<Cell> {
    let weakest = progress.topics.iter().min_by(|a, b| a.percent.total_cmp(&b.percent));
    vec![
        Cell::new(&progress.student),
        Cell::optional(progress.name.as_ref()),
        Cell::new(&progress.class),
        Cell::optional(progress.percent.map(|percent| format!("{percent}%"))),
        Cell::optional(progress.trend.map(|trend| format!("{trend:+}"))),
        Cell::new(progress.missing),
        Cell::optional(weakest.map(|TopicProgress { topic, percent }| format!("{topic} {percent}%"))),
        Cell::new(if progress.is_behind { "yes" } else { "" }),
    ]
}

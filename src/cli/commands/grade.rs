use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use serde_json::json;

use super::upload;
use crate::cli::view::{self, Cell, Table, results};
use crate::cli::{Outcome, Output, Session, flags};
use crate::client::Client;
use crate::formats::{self, HandIn};
use crate::model::text::{count, quote};
use crate::model::{self, Error, NewSubmission, Points, Receipt, Run, StudentId, Suite, SuiteName, Verdict};

/// A suite with more groups than this gets no column for each.
const MOST_GROUP_COLUMNS: usize = 12;

/// Grade one student's answer sheet, or a whole class's
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  snapjudge grade answers.txt --suite week3 --student s101
  snapjudge grade class/ --suite week3")]
pub struct Args {
    /// One student's file, or a folder with a file or a subfolder for each student
    path: PathBuf,
    /// A suite's name, or else a path to upload first under its own name
    #[arg(long, value_name = "SUITE")]
    suite: String,
    /// PATH is this one student's work, even if it is a folder
    #[arg(long, value_name = "ID", value_parser = flags::student)]
    student: Option<StudentId>,
    /// When SUITE is a path, what each of its groups is worth
    #[arg(long, value_name = "N,N,…", value_delimiter = ',', value_parser = flags::points)]
    points: Vec<Points>,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Outcome> {
    if args.student.is_none() && args.path.is_dir() {
        let class = formats::read_class(&args.path)?;
        let suite = find_suite(&args.suite, args.points, session).await?;
        return grade_class(&class, &suite, session.client().await?, out).await;
    }
    let hand_in = formats::read_one(&args.path, args.student.map(String::from))?;
    let suite = find_suite(&args.suite, args.points, session).await?;
    let client = session.client().await?;
    let receipt = submit(&hand_in, &suite, client).await?.map_err(|refusal| anyhow!(refusal))?;
    if receipt.unchanged {
        view::note(format_args!("{} is unchanged since run {}", hand_in.label, receipt.run.id));
    }
    let run = client.finished_run(receipt.run.id).await?;
    results::whole_run(out, client, &run).await?;
    Ok(Outcome::fine_if(is_graded(&run)))
}

fn is_graded(run: &Run) -> bool {
    run.verdict != Some(Verdict::JudgeError)
}

/// A stored suite, or else the one at that path.
async fn find_suite(named: &str, points: Vec<Points>, session: &Session) -> Result<Suite> {
    let (client, path) = (session.client().await?, Path::new(named));
    match client.suite(&SuiteName::new(named)?, None).await {
        Ok(_) if !points.is_empty() => {
            bail!("{named} is a stored suite, whose points only `snapjudge upload` can change")
        }
        Ok(suite) => {
            if path.exists() {
                view::note(format_args!(
                    "using the stored suite {named}; for the files of that name, say --suite ./{named}"
                ));
            }
            return Ok(suite);
        }
        Err(Error::NotFound(_)) if path.exists() => {}
        Err(Error::NotFound(_)) => {
            bail!("there is no suite or path named {}; `snapjudge suite list` lists the suites", quote(named))
        }
        Err(error) => return Err(error.into()),
    }
    let name = SuiteName::new(formats::own_name(path))?;
    let args = upload::Args { path: path.into(), suite: Some(name.clone()), problem: None, points };
    let run = upload::send(args, session, |_, cases, progress| {
        for case in cases.into_iter().filter(|case| !case.verdict.passed()) {
            progress.suspend(|| {
                view::error(format_args!("case {}: {}", case.name, case.message.unwrap_or_default()))
            });
        }
    })
    .await?;
    let message = run.message.unwrap_or_default();
    if run.suite_version.is_none() {
        bail!("nobody was graded, since {message}");
    }
    view::note(format_args!("{named}: {message}"));
    Ok(client.suite(&name, run.suite_version).await?)
}

/// The inner error is about this student's work alone, and stops nobody else.
async fn submit(hand_in: &HandIn, suite: &Suite, client: &Client) -> Result<Result<Receipt, String>> {
    let submitted: model::Result<Receipt> = async {
        let student = StudentId::new(&hand_in.student)?;
        client.submit(NewSubmission { suite: suite.name.clone(), student, sheet: hand_in.read()? }).await
    }
    .await;
    match submitted {
        Ok(receipt) => Ok(Ok(receipt)),
        Err(error @ (Error::Invalid { .. } | Error::Limit(_))) => {
            Ok(Err(format!("{}: {error}", hand_in.label)))
        }
        Err(error) => Err(error.into()),
    }
}

async fn grade_class(class: &[HandIn], suite: &Suite, client: &Client, out: &mut Output) -> Result<Outcome> {
    let progress = view::progress(Some(class.len()), "students");
    let mut receipts = Vec::new();
    for hand_in in class {
        let receipt = submit(hand_in, suite, client).await?;
        if let Err(refusal) = &receipt {
            progress.suspend(|| view::error(refusal));
        }
        receipts.push(receipt);
    }
    let unchanged = receipts.iter().flatten().filter(|receipt| receipt.unchanged).count();

    let mut runs = Vec::new();
    for (hand_in, receipt) in class.iter().zip(receipts) {
        let run = match receipt {
            Ok(receipt) => Ok(client.finished_run(receipt.run.id).await?),
            Err(refusal) => Err(refusal),
        };
        if out.json {
            match &run {
                Ok(run) => results::whole_run(out, client, run).await?,
                Err(refusal) => out
                    .json_line(&json!({"type": "ungraded", "student": hand_in.student, "message": refusal})),
            }
            progress.suspend(|| out.flush());
        }
        progress.inc(1);
        runs.push(run.ok());
    }
    progress.finish_and_clear();

    let graded = runs.iter().flatten().filter(|run| is_graded(run)).count();
    if !out.json {
        out.table(&class_table(class, &runs, suite));
        let unchanged = if unchanged > 0 { format!(" ({unchanged} unchanged)") } else { String::new() };
        out.line("");
        out.line(format_args!(
            "Graded {graded} of {} on {} v{}{unchanged}. `snapjudge show RUN` gives the details.",
            count(class.len(), "student"),
            suite.name,
            suite.version
        ));
    }
    Ok(Outcome::fine_if(graded == class.len()))
}

fn class_table(class: &[HandIn], runs: &[Option<Run>], suite: &Suite) -> Table {
    let groups = if (2..=MOST_GROUP_COLUMNS).contains(&suite.groups.len()) { &suite.groups[..] } else { &[] };
    let titles = groups.iter().map(|group| if group.name.is_empty() { "other" } else { &group.name });
    let row = |(hand_in, run): (&HandIn, &Option<Run>)| {
        let run = run.as_ref();
        let mut cells = vec![Cell::new(&hand_in.student), Cell::optional(run.map(|run| run.id))];
        cells.extend(groups.iter().map(|group| {
            let result = run.and_then(|run| run.groups.iter().find(|result| result.name == group.name));
            result.map(results::group_cell).unwrap_or_default()
        }));
        cells.push(Cell::optional(run.and_then(|run| run.score)));
        cells.push(run.map_or(Cell::new("ungraded"), results::outcome));
        cells.push(Cell::optional(run.and_then(|run| run.message.as_ref()?.lines().next())));
        cells
    };
    let header = ["STUDENT", "RUN"].into_iter().chain(titles).chain(["SCORE", "VERDICT", "NOTE"]);
    Table::new(header, class.iter().zip(runs).map(row))
}

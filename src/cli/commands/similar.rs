//! `snapjudge similar`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;

use crate::cli::view::{self, Cell, TextTable};
use crate::cli::{Exit, Output, Session, flags};
use crate::formats::files::{file_error, own_name};
use crate::formats::hand_ins::{read_code, read_starter};
use crate::model::text::{count, list, printable};
use crate::model::{AssignmentName, Notes, Scope, SimilarPair, Similarity, SimilarityQuery, SuiteName};
use crate::report::similar_page;
use crate::runner::languages::Languages;
use crate::similarity::{KnownCode, compare};

/// Rank a class's programs by how similar they are; no mark changes
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("whose").required(true), after_help = "\
Example:
  snapjudge similar examples/class
  snapjudge similar --assignment 10A/week3 --starter skeleton.py --out similar.html")]
pub struct Args {
    /// A class, as a folder, an archive or a platform's download; nothing is stored
    #[arg(group = "whose")]
    path: Option<PathBuf>,
    /// The submissions that count in this assignment
    #[arg(long, value_name = "NAME", value_parser = flags::assignment, group = "whose")]
    assignment: Option<AssignmentName>,
    /// The submissions that were graded with this --suite
    #[arg(long, value_name = "NAME", value_parser = flags::suite, group = "whose")]
    suite: Option<SuiteName>,
    /// Also compare with every other class and year that had the same problem
    #[arg(long, conflicts_with = "path")]
    all_classes: bool,
    /// Code that the students were given, which is ignored; a file or a folder, and the flag may be repeated
    #[arg(long, value_name = "FILE")]
    starter: Vec<PathBuf>,
    /// How many pairs to list, flagged pairs first; 0 for all [default: 20, and every flagged pair]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Also write the evidence, as one HTML page
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    // Only a teacher's own languages need a judge to name them.
    let languages = if args.path.is_none() || session.may_have_own_languages() {
        session.languages().await?
    } else {
        Languages::built_in()
    };
    let mut starter = Vec::new();
    for path in &args.starter {
        starter.append(&mut read_starter(path, session.limits, &languages)?);
    }
    let limit = args.limit;
    let with_evidence = args.out.is_some();
    let (similarity, page) = match &args.path {
        Some(path) => {
            let mut notes = Notes::new();
            let candidates = read_code(path, session.limits, &languages, &mut |note| notes.push(note))?;
            let starter = Vec::from_iter(starter.iter().map(|file| languages.source_text(file)));
            let known = KnownCode { starter, solutions: Vec::new() };
            let mut findings =
                crate::tasks::blocking(move |_| Ok(compare(candidates, known, limit, with_evidence))).await?;
            findings.similarity.notes.splice(..0, notes);
            let page = if with_evidence { similar_page(&own_name(path), &findings) } else { String::new() };
            (findings.similarity, page.into())
        }
        None => {
            let scope = args
                .suite
                .map(Scope::Suite)
                .or(args.assignment.map(Scope::Assignment))
                .context("name a class")?;
            let query =
                SimilarityQuery { scope, all_classes: args.all_classes, starter, limit, with_evidence };
            session.client().await?.similar(query).await?
        }
    };
    view::notes(&similarity.notes);
    if let Some(file) = &args.out {
        std::fs::write(file, page).map_err(|error| file_error(file, error))?;
    }
    if out.json {
        print_json(&similarity, out);
    } else {
        print_table(&similarity, args.out.is_some(), out);
    }
    if let Some(file) = &args.out {
        out.result(
            &json!({"type": "report", "file": file.to_string_lossy()}),
            format_args!("Wrote {}", file.display()),
        );
    }
    Ok(Exit::Done)
}

/// One pair as JSON. There may be millions of pairs, and a struct is faster to write than a map.
#[derive(Serialize)]
struct PairLine<'a> {
    r#type: &'static str,
    first: &'a str,
    second: &'a str,
    score: f64,
    flagged: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    identical: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    too_short: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assignments: Option<[&'a str; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    runs: Option<[i64; 2]>,
}

fn print_json(similarity: &Similarity, out: &mut Output) {
    for pair in &similarity.pairs {
        let [first, second] = similarity.both(pair);
        let assignments = first.assignment.as_ref().zip(second.assignment.as_ref());
        out.json_line(&PairLine {
            r#type: "pair",
            first: &first.student,
            second: &second.student,
            score: (pair.score * 1e4).round() / 1e4,
            flagged: pair.is_flagged,
            identical: pair.is_identical,
            too_short: similarity.is_too_short(pair),
            part: first.part.as_ref().map(SuiteName::as_str),
            assignments: assignments.map(|(first, second)| [first.as_str(), second.as_str()]),
            runs: first.run.zip(second.run).map(|(first, second)| [first.0, second.0]),
        });
    }
    for group in &similarity.groups {
        let students = Vec::from_iter(similarity.members(group).into_iter().map(|program| &program.student));
        out.json_line(&json!({"type": "group", "students": students}));
    }
}

fn print_table(similarity: &Similarity, has_a_page: bool, out: &mut Output) {
    let row = |pair: &SimilarPair| {
        let [first, second] = similarity.both(pair);
        let part = Cell::optional(first.part.as_ref());
        let rest = [Cell::new(format!("{:.2}", pair.score)), Cell::new(similarity.remark(pair))];
        [Cell::new(first), Cell::new(second), part].into_iter().chain(rest).collect()
    };
    let header = ["FIRST", "SECOND", "PART", "SIMILARITY", "NOTE"];
    out.table(&TextTable::new(header, similarity.pairs.iter().map(row)));
    if !similarity.pairs.is_empty() {
        out.line("");
    }
    for group in &similarity.groups {
        out.line(printable(&format!(
            "A group of similar programs: {}.",
            list(similarity.members(group), "and")
        )));
    }
    let flagged = match similarity.flagged {
        0 => "no pair is".into(),
        1 => "1 pair is".into(),
        many => format!("{many} pairs are"),
    };
    let advice =
        if has_a_page || similarity.flagged == 0 { "" } else { " --out FILE shows them side by side." };
    out.line(format_args!(
        "Of {}, {flagged} worth a look.{advice}",
        count(similarity.programs.len(), "program")
    ));
}

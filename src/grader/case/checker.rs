//! How each judge's checkers are called, and how they answer. A checker that breaks its protocol is a judge error.

use std::fs::File;
use std::io::Seek;

use super::judgement::{Credit, Judgement};
use crate::grader::own_problem::LoadedCase;
use crate::grader::tools::{how_it_ended, tool_message};
use crate::local_files::{LocalFile, disk_error};
use crate::model::text::quote;
use crate::model::{Checker, Error, Protocol, Result, ScoreFile};
use crate::runner::Call;
use crate::sandbox::{Attachment, Ending, Outcome, Resources, WORK_FOLDER};
use crate::scoring::BYTE_ORDER_MARK;

/// What a Kattis checker may write in its feedback folder.
const FEEDBACK_FILES: [&str; 5] =
    ["teammessage.txt", "judgemessage.txt", "judgeerror.txt", "score.txt", "score_multiplier.txt"];

const KATTIS_ACCEPTS: i32 = 42;
pub const KATTIS_REJECTS: i32 = 43;

/// An interactor gets no `output`.
pub fn call(checker: &Checker, case: &LoadedCase, output: Option<&LocalFile>) -> Result<Call> {
    let copy = |name: &str, file: &LocalFile| Ok::<_, Error>((Attachment::Copy(name.into()), file.open()?));
    let mut call =
        Call { files: vec![copy("input", &case.input)?, copy("answer", &case.answer)?], ..Call::default() };
    call.quotes_others = true;
    let paths = match checker.protocol {
        Protocol::Kattis | Protocol::Interactive => {
            call.files.extend(output.map(past_any_mark).transpose()?.map(|file| (Attachment::Input, file)));
            call.read_back = FEEDBACK_FILES.map(|name| format!("feedback/{name}")).into();
            ["input", "answer", "feedback/"]
        }
        Protocol::Cms | Protocol::Testlib => {
            let output = output.map(past_any_mark).transpose()?;
            call.files.extend(output.map(|file| (Attachment::Copy("output".into()), file)));
            if checker.protocol == Protocol::Cms {
                ["input", "answer", "output"]
            } else {
                ["input", "output", "answer"]
            }
        }
    };
    call.arguments = paths
        .iter()
        .map(|path| format!("{WORK_FOLDER}/{path}"))
        .chain(case.arguments.checker.clone())
        .collect();
    Ok(call)
}

/// Opens an output after any byte-order mark, which Mono writes though the program did not ask for it.
fn past_any_mark(output: &LocalFile) -> Result<File> {
    let mut file = output.open()?;
    if output.head(BYTE_ORDER_MARK.len())? == BYTE_ORDER_MARK.as_bytes() {
        file.seek_relative(BYTE_ORDER_MARK.len() as i64).map_err(disk_error)?;
    }
    Ok(file)
}

/// What a checker has said, by how it ended and what it wrote.
pub fn judgement(checker: &Checker, outcome: &Outcome, limits: Resources) -> Result<Judgement> {
    let status = match outcome.ending {
        Ending::Status(status) if outcome.overrun.is_none() => Some(status),
        _ => None,
    };
    let said = tool_message(&outcome.stderr);
    let judgement = match (checker.protocol, status) {
        (Protocol::Kattis | Protocol::Interactive, Some(status @ (KATTIS_ACCEPTS | KATTIS_REJECTS))) => {
            let [for_student, for_teachers, _, score, multiplier] = feedback_files(outcome);
            let credit = (status == KATTIS_ACCEPTS)
                .then(|| kattis_credit(checker.score_file, score, multiplier))
                .transpose();
            credit.map(|credit| Judgement::checked(credit, for_student, for_teachers))
        }
        // CMS shows a checker's words to contestants.
        (Protocol::Cms, Some(0)) => number("its output", &outcome.stdout, 1.0).map(|share| {
            let for_student = said.filter(|words| !words.starts_with("translate:"));
            Judgement::checked((share > 0.0).then_some(Credit::Share(share)), for_student, None)
        }),
        // testlib's `_pc(n)` ends with the status n, so only its words tell it from the other results.
        (Protocol::Testlib, Some(_))
            if let Some(rest) = outcome.stderr.trim_start().strip_prefix("partially correct (") =>
        {
            testlib_credit(checker, rest.split(')').next().unwrap_or("")).and_then(|credit| match credit {
                Some(Credit::Points(_)) => {
                    Err("it gives part marks with `_pc`, whose scale differs between judges".into())
                }
                credit => Ok(Judgement::checked(credit, None, said)),
            })
        }
        (Protocol::Testlib, Some(0)) => Ok(Judgement::checked(Some(Credit::Share(1.0)), None, None)),
        // A wrong answer, a wrong format, something left over, and an early end.
        (Protocol::Testlib, Some(1 | 2 | 4 | 8)) => Ok(Judgement::checked(None, None, said)),
        (Protocol::Testlib, Some(7)) => {
            let points = outcome.stderr.split_whitespace().skip_while(|word| *word != "points").nth(1);
            testlib_credit(checker, points.unwrap_or("")).map(|credit| Judgement::checked(credit, None, said))
        }
        (protocol, _) => {
            let [_, for_teachers, error, ..] = feedback_files(outcome);
            let is_kattis = matches!(protocol, Protocol::Kattis | Protocol::Interactive);
            let rule = if is_kattis && status == Some(0) { ", where it must exit with 42 or 43" } else { "" };
            let words = error.or(for_teachers).map(|words| format!(": {words}")).unwrap_or_default();
            Err(format!("{}{rule}{words}", how_it_ended(outcome, limits)?))
        }
    };
    judgement.map_err(|cause| Error::Internal(format!("the checker {} failed: {cause}", checker.tool.name)))
}

/// In the order of [`FEEDBACK_FILES`].
fn feedback_files(outcome: &Outcome) -> [Option<String>; FEEDBACK_FILES.len()] {
    std::array::from_fn(|place| tool_message(outcome.read_back.get(place)?.as_ref()?))
}

/// An output that earns no points is a wrong answer.
fn testlib_credit(checker: &Checker, points: &str) -> Result<Option<Credit>, String> {
    let points = number("its points", points, if checker.gives_percentages { 100.0 } else { f64::MAX })?;
    let credit =
        if checker.gives_percentages { Credit::Share(points / 100.0) } else { Credit::Points(points) };
    Ok((points > 0.0).then_some(credit))
}

fn kattis_credit(
    score_file: ScoreFile,
    score: Option<String>,
    multiplier: Option<String>,
) -> Result<Credit, String> {
    match (score, multiplier) {
        (None, None) if score_file == ScoreFile::Required => {
            Err("it accepted the output, but wrote no score.txt".into())
        }
        (None, None) => Ok(Credit::Share(1.0)),
        _ if score_file == ScoreFile::Never => {
            Err("it wrote a score, but problem.yaml does not say that it scores".into())
        }
        (Some(score), None) => number("score.txt", &score, f64::MAX).map(Credit::Points),
        (None, Some(multiplier)) => number("score_multiplier.txt", &multiplier, 1.0).map(Credit::Share),
        (Some(_), Some(_)) => Err("it wrote both score.txt and score_multiplier.txt".into()),
    }
}

fn number(what: &str, text: &str, most: f64) -> Result<f64, String> {
    let range = if most == f64::MAX { "of 0 or more".into() } else { format!("from 0 to {most}") };
    let found = text
        .split_whitespace()
        .next()
        .and_then(|word| word.parse().ok())
        .filter(|number| (0.0..=most).contains(number));
    found.ok_or_else(|| format!("expected a number {range} in {what}, found {}", quote(text.trim())))
}

//! `snapjudge try`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::json;

use crate::cli::flags::{self, ScopeFlags};
use crate::cli::view::{self, json};
use crate::cli::{Exit, Output, Session, work};
use crate::formats::files::{file_error, read_bounded, read_file};
use crate::model::text::count;
use crate::model::{
    HandIn, Limits, MIB, NewTry, SourceFile, StudentId, SuiteName, TRY_BYTES, Tried, TriedCase, TriedKind,
    Verdict, Work,
};

/// Run a program on the samples and visible tests, or on your own input; it uses no attempt
#[derive(clap::Args)]
#[command(after_help = "\
A student may make 20 tries a minute, unless the daemon sets another limit.

Example:
  snapjudge try main.py --assignment 10A/week3
  snapjudge try main.py --assignment 10A/week3 --input mine.txt")]
pub struct Args {
    /// A program, or a folder or archive with a program for each part
    path: PathBuf,
    #[command(flatten)]
    scope: ScopeFlags,
    /// The part of the assignment [default: the part that each file or folder is named after]
    #[arg(long, value_name = "NAME", value_parser = flags::suite)]
    part: Option<SuiteName>,
    /// Run on this file, or on standard input for -, instead of the samples
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    args.path.metadata().map_err(|error| file_error(&args.path, error))?;
    let input = args.input.as_deref().map(|path| read_input(path, session.limits)).transpose()?;
    let languages = session.languages().await?;
    let client = session.client().await?;
    let scope = args.scope.scope()?;
    let parts = match client.caller().await?.student {
        Some(_) => work::own_parts(client, &scope, args.part).await?,
        None => work::parts(client, &scope, args.part, false).await?,
    };
    // Whose work it is does not matter, only that it is one person's.
    let hand_ins = work::read(&args.path, Some(StudentId::new("me")?), parts, &languages, session)?.hand_ins;
    let mut programs = Vec::new();
    for HandIn { label, part, work, .. } in hand_ins {
        match work {
            Ok(Work::Program(program)) => programs.push((part, program)),
            Ok(Work::Sheet(_)) => bail!("{label}: this is an answer sheet, and only a program can be tried"),
            Err(cause) => bail!("{label}: {cause}"),
        }
    }
    if input.is_some() && programs.len() > 1 {
        bail!(
            "{} has programs for several parts; use --part to say which part the input is for",
            args.path.display()
        );
    }
    for (part, program) in programs {
        let progress = view::progress(Some(1), "try");
        let tried = client
            .try_program(NewTry { scope: scope.clone(), part: part.clone(), program, input: input.clone() })
            .await?;
        drop(progress);
        if out.json {
            print_json(out, part.as_ref(), &tried)
        } else {
            print(out, part.as_ref(), &tried);
            tried.hint.iter().for_each(|hint| out.line(format_args!("  Hint: {}", hint.text)));
        }
        out.flush();
    }
    Ok(Exit::Done)
}

fn read_input(path: &Path, limits: Limits) -> Result<SourceFile> {
    let (file_name, bytes) = if path == "-" {
        (
            "standard input".into(),
            read_bounded(std::io::stdin(), limits).map_err(|error| file_error(path, error))?,
        )
    } else {
        (path.display().to_string(), read_file(path, limits)?)
    };
    if bytes.len() > TRY_BYTES {
        bail!("{file_name}: the input is over the limit of {}MiB for a try", TRY_BYTES / MIB);
    }
    Ok(SourceFile { file_name, source: bytes.into() })
}

fn print_json(out: &mut Output, part: Option<&SuiteName>, tried: &Tried) {
    for case in &tried.cases {
        out.json_line(&json::object(json!({
            "type": "case",
            "part": json::text(part),
            "name": case.name,
            "kind": (case.kind != TriedKind::Output).then(|| case.kind.to_string()),
            "input": case.input,
            "answer": case.answer.as_deref(),
            "given": case.given,
            "verdict": json::text(case.verdict),
            "message": case.message,
            "output": case.output,
            "file_output": case.file_output,
            "errors": case.errors,
            "cut": case.is_cut.then_some(true),
            "cpu_ms": case.cpu_ms,
            "memory_kib": case.memory_kib,
        })));
    }
    out.json_line(&json::object(json!({
        "type": "try",
        "part": json::text(part),
        "verdict": json::text(tried.verdict()),
        "cases": tried.cases.len(),
        "passed": tried.verdict().map(|_| tried.passed()),
        "message": tried.compile_error,
        "hint": tried.hint.as_ref().map(json::hint),
    })));
}

fn print(out: &mut Output, part: Option<&SuiteName>, tried: &Tried) {
    let title = part.map_or("Try".into(), |part| format!("Try of {part}"));
    if let Some(words) = &tried.compile_error {
        out.indented(2, words);
        return out.line(format_args!("{title}: {}. No attempt was used.", Verdict::CompileError));
    }
    tried.cases.iter().for_each(|case| print_case(out, case));
    let outcome = match tried.verdict() {
        Some(verdict) => {
            format!("{verdict}, {} of {} passed", tried.passed(), count(tried.cases.len(), "test"))
        }
        None => "your program ran. There is no expected output to compare it with".into(),
    };
    out.line(format_args!("{title}: {outcome}. No attempt was used."));
}

fn print_case(out: &mut Output, case: &TriedCase) {
    let verdict = case.verdict.map(|verdict| format!("{verdict}, ")).unwrap_or_default();
    let memory_mib = case.memory_kib.unwrap_or(0) as f64 / 1024.0;
    out.line(format_args!("{}: {verdict}{} ms, {memory_mib:.1} MiB", case.name, case.cpu_ms.unwrap_or(0)));
    case.message.iter().for_each(|message| out.indented(2, message));
    let has_failed = case.verdict.is_some_and(|verdict| !verdict.passed());
    let wrote_a_file = case.file_output.is_some();
    let is_a_whole_run = case.kind == TriedKind::Output;
    // The message of a failed call has the call and its value already, but not what was done before it.
    let shows_input = has_failed
        && (is_a_whole_run
            || case.input.as_ref().is_some_and(|input| {
                input.lines().count() > 1 || case.verdict != Some(Verdict::WrongAnswer)
            }));
    let sections = [
        ("input", case.input.as_deref().filter(|_| shows_input)),
        ("result", case.given.as_deref().filter(|_| case.kind == TriedKind::Call && case.message.is_none())),
        ("expected", case.answer.as_deref().filter(|_| has_failed && is_a_whole_run)),
        (
            "output",
            Some(&*case.output).filter(|output| !output.is_empty() || (is_a_whole_run && !wrote_a_file)),
        ),
        ("output file", case.file_output.as_deref()),
        ("errors", Some(&*case.errors).filter(|errors| !errors.is_empty())),
    ];
    for (heading, text) in sections {
        match text {
            None => {}
            Some("") => out.line(format_args!("  {heading}: nothing")),
            Some(text) => {
                out.line(format_args!("  {heading}:"));
                out.indented(4, text);
            }
        }
    }
    if case.is_cut {
        out.line(format_args!("  (the program wrote more than the {}MiB that a try shows)", TRY_BYTES / MIB));
    }
    out.line("");
}

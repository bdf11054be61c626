//! `snapjudge try`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::cli::flags::{self, ScopeFlags};
use crate::cli::view::{self, console};
use crate::cli::{Exit, Output, Session, work};
use crate::formats::files::{file_error, read_bounded, read_file};
use crate::model::{
    HandIn, Limits, MIB, NewConsole, NewTry, SourceFile, StudentId, SuiteName, TRY_BYTES, Work,
};

/// Run a program on the samples and visible tests, or on your own input; it uses no attempt
#[derive(clap::Args)]
#[command(after_help = "\
A student may make 20 tries a minute, unless the daemon sets another limit.

Example:
  snapjudge try main.py --assignment 10A/week3
  snapjudge try main.py --assignment 10A/week3 --input mine.txt
  snapjudge try main.py --assignment 10A/week3 --interactive
  snapjudge try main.py --assignment 10A/week3 --input mine.txt --trace")]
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
    /// Run only this sample or visible test
    #[arg(long, value_name = "NAME", conflicts_with = "input")]
    case: Option<String>,
    /// Talk to the program: see its prompts, and type its input. Ctrl-D ends the input, and Ctrl-C stops it
    #[arg(long, conflicts_with_all = ["input", "case", "trace"])]
    interactive: bool,
    /// Print each line of a Python program before it runs, with its variables
    #[arg(long)]
    trace: bool,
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
    if (input.is_some() || args.case.is_some() || args.interactive) && programs.len() > 1 {
        bail!("{} has programs for several parts; use --part to say which part to run", args.path.display());
    }
    for (part, program) in programs {
        if args.interactive {
            console::talk(client, NewConsole { scope: scope.clone(), part, program }, out).await?;
            continue;
        }
        let progress = view::progress(Some(1), "try");
        let on_all_tests = NewTry::new(scope.clone(), part.clone(), program);
        let new = NewTry { input: input.clone(), test: args.case.clone(), trace: args.trace, ..on_all_tests };
        let tried = client.try_program(new).await?;
        drop(progress);
        view::tried::print(out, part.as_ref(), &tried);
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

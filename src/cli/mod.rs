//! The command line: flags in, text out. The only module that prints.

mod commands;
mod flags;
mod session;
mod view;
mod work;

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{Parser, Subcommand};

use self::commands::*;
use self::session::{GlobalFlags, Session};
use self::view::Output;

/// A judge for your own programming problems and for `snap` and `clash`, with a history of all that it has graded.
#[derive(Parser)]
#[command(
    name = "snapjudge",
    version,
    max_term_width = 100,
    after_help = "\
Example:
  snapjudge open
  snapjudge problem add week3/ --solution solution.py
  snapjudge grade class/ --suite week3
  snapjudge history --student s101

Exit status: 0 done; 1 done, but you have something to fix; 2 could not be done."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: GlobalFlags,
    /// Print JSON Lines
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
}

// One variant a command. Each takes its help from its flags' type.
#[derive(Subcommand)]
enum Command {
    Solve(solve::Args),
    Upload(upload::Args),
    Grade(grade::Args),
    Try(try_program::Args),
    #[command(subcommand)]
    Draft(draft::DraftCommand),
    Regrade(regrade::Args),
    Gradebook(gradebook::Args),
    History(history::Args),
    Show(show::Args),
    #[command(subcommand)]
    Problem(problem::ProblemCommand),
    #[command(subcommand)]
    Suite(suite::SuiteCommand),
    #[command(subcommand)]
    Class(class::ClassCommand),
    #[command(subcommand)]
    Student(student::StudentCommand),
    #[command(subcommand)]
    Assignment(assignment::AssignmentCommand),
    #[command(subcommand)]
    Mark(mark::MarkCommand),
    #[command(subcommand)]
    Comment(comment::CommentCommand),
    Statement(statement::Args),
    Audit(audit::Args),
    Report(report::Args),
    Sources(sources::Args),
    Gen(generate::Args),
    Open(open::Args),
    Serve(serve::Args),
    Demo(demo::Args),
    #[command(subcommand)]
    Token(token::TokenCommand),
    Backup(backup::Args),
    Forget(forget::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
}

/// How a command that could be done has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done,
    SomethingToFix,
}

impl Exit {
    fn fine_if(fine: bool) -> Self {
        if fine { Self::Done } else { Self::SomethingToFix }
    }
}

pub fn main() -> ExitCode {
    if let Some(status) = crate::sandbox::act_as_helper() {
        return status;
    }
    let cli = Cli::parse();
    let mut out = Output::new(cli.json);
    let outcome = run(cli.command, cli.flags, &mut out);
    match out.finish().and(outcome) {
        Ok(Exit::Done) => ExitCode::SUCCESS,
        Ok(Exit::SomethingToFix) => ExitCode::from(1),
        Err(error) => {
            view::error(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(command: Command, flags: GlobalFlags, out: &mut Output) -> Result<Exit> {
    let session = Session::new(flags);
    match command {
        Command::Solve(args) if args.needs_the_judge() => {
            as_client(&session, solve::run_own(args, &session, out))
        }
        Command::Solve(args) => solve::run(args, session.limits, out),
        Command::Gen(args) => generate::run(args, out),
        Command::Completions(args) => completions::run(args, out),
        Command::Serve(args) => block_on(serve::run(args, &session, out)),
        Command::Open(args) => block_on(open::run(args, &session, out)),
        Command::Demo(args) => block_on(demo::run(args, &session, out)),
        Command::Draft(args) => as_client(&session, draft::run(args, &session, out)),
        Command::Upload(args) => as_client(&session, upload::run(args, &session, out)),
        Command::Grade(args) => as_client(&session, grade::run(args, &session, out)),
        Command::Try(args) => as_client(&session, try_program::run(args, &session, out)),
        Command::Comment(args) => as_client(&session, comment::run(args, &session, out)),
        Command::History(args) => as_client(&session, history::run(args, &session, out)),
        Command::Show(args) => as_client(&session, show::run(args, &session, out)),
        Command::Regrade(args) => as_client(&session, regrade::run(args, &session, out)),
        Command::Gradebook(args) => as_client(&session, gradebook::run(args, &session, out)),
        Command::Assignment(args) => as_client(&session, assignment::run(args, &session, out)),
        Command::Class(args) => as_client(&session, class::run(args, &session, out)),
        Command::Student(args) => as_client(&session, student::run(args, &session, out)),
        Command::Mark(args) => as_client(&session, mark::run(args, &session, out)),
        Command::Statement(args) => as_client(&session, statement::run(args, &session, out)),
        Command::Doctor(args) => as_client(&session, doctor::run(args, &session, out)),
        Command::Token(args) => as_client(&session, token::run(args, &session, out)),
        Command::Backup(args) => as_client(&session, backup::run(args, &session, out)),
        Command::Forget(args) => as_client(&session, forget::run(args, &session, out)),
        Command::Audit(args) => as_client(&session, audit::run(args, &session, out)),
        Command::Report(args) => as_client(&session, report::run(args, &session, out)),
        Command::Sources(args) => as_client(&session, sources::run(args, &session, out)),
        Command::Problem(command) => as_client(&session, problem::run(command, &session, out)),
        Command::Suite(command) => as_client(&session, suite::run(command, &session, out)),
    }
}

/// Whatever ends the command, a judge that it started stops in good order.
fn as_client(session: &Session, command: impl Future<Output = Result<Exit>>) -> Result<Exit> {
    block_on(async {
        let stop = stop_signal()?;
        let outcome = tokio::select! {
            outcome = command => outcome,
            never = session.explain_any_wait() => never,
            () = stop => Err(anyhow!("interrupted; all that was judged so far is stored")),
        };
        session.close().await;
        outcome
    })
}

fn block_on(work: impl Future<Output = Result<Exit>>) -> Result<Exit> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(work);
    // A thread may still be waiting on standard input.
    runtime.shutdown_background();
    outcome
}

/// Listens from now on for Ctrl-C and SIGTERM.
fn stop_signal() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        Ok(async move {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        })
    }
    #[cfg(not(unix))]
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

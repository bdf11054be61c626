//! The command line: flags in, text out. The only module that prints.

mod commands;
mod flags;
mod help;
mod logging;
mod session;
#[cfg(test)]
mod tests;
mod view;
mod work;

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{CommandFactory, Parser, Subcommand};
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use self::commands::*;
use self::session::{GlobalFlags, Session};
use self::view::Output;
use crate::model::MIB;

/// A batch-judging daemon and its client. It solves `snap` and `clash` exactly, keeps a history of every verdict, and
/// grades students' programs on those problems or your own.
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
    Progress(progress::Args),
    History(history::Args),
    Show(show::Args),
    #[command(subcommand)]
    Problem(problem::ProblemCommand),
    #[command(subcommand)]
    Library(library::LibraryCommand),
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
    Rubric(rubric::RubricCommand),
    #[command(subcommand)]
    Comment(comment::CommentCommand),
    Scoreboard(scoreboard::Args),
    #[command(subcommand)]
    Question(question::QuestionCommand),
    Announce(question::AnnounceArgs),
    Statement(statement::Args),
    Audit(audit::Args),
    Report(report::Args),
    Similar(similar::Args),
    Sources(sources::Args),
    Gen(generate::Args),
    Open(open::Args),
    Serve(serve::Args),
    Worker(worker::Args),
    Queue(queue::Args),
    Demo(demo::Args),
    #[command(subcommand)]
    Staff(staff::StaffCommand),
    #[command(subcommand)]
    Token(token::TokenCommand),
    #[command(subcommand)]
    Lti(lti::LtiCommand),
    Backup(backup::Args),
    Forget(forget::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
    ManPages(man_pages::Args),
}

/// How a command ended, if it did not fail: with the exit status 0 or 1.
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
    // Only a command line that is refused, or that asks for help, pays for laying out the help.
    let Ok(cli) = Cli::try_parse() else {
        help::grouped_by_task(Cli::command()).get_matches();
        return ExitCode::from(2);
    };
    let mut out = Output::new(cli.json);
    let outcome = run(cli.command, cli.flags, &mut out);
    match out.finish().and(outcome) {
        Ok(Exit::Done) => ExitCode::SUCCESS,
        Ok(Exit::SomethingToFix) => ExitCode::from(1),
        Err(error) => {
            view::failure(&error);
            ExitCode::from(2)
        }
    }
}

fn run(command: Command, flags: GlobalFlags, out: &mut Output) -> Result<Exit> {
    let session = &Session::new(flags);
    let runs_until_stopped = matches!(&command, Command::History(args) if args.follow);
    let as_client = match command {
        Command::Solve(args) if args.needs_the_judge() => solve::run_own(args, session, out).boxed_local(),
        Command::Solve(args) => return solve::run(args, session.limits, out),
        Command::Gen(args) => return generate::run(args, out),
        Command::Completions(args) => return completions::run(args, out),
        Command::ManPages(args) => return man_pages::run(args),
        Command::Serve(args) => return block_on(serve::run(args, session, out).boxed_local()),
        Command::Worker(args) => return block_on(worker::run(args, session, out).boxed_local()),
        Command::Open(args) => return block_on(open::run(args, session, out).boxed_local()),
        Command::Demo(args) => return block_on(demo::run(args, session, out).boxed_local()),
        Command::Draft(args) => draft::run(args, session, out).boxed_local(),
        Command::Upload(args) => upload::run(args, session, out).boxed_local(),
        Command::Grade(args) => grade::run(args, session, out).boxed_local(),
        Command::Try(args) => try_program::run(args, session, out).boxed_local(),
        Command::Comment(args) => comment::run(args, session, out).boxed_local(),
        Command::Scoreboard(args) => scoreboard::run(args, session, out).boxed_local(),
        Command::Question(args) => question::run(args, session, out).boxed_local(),
        Command::Announce(args) => question::announce(args, session, out).boxed_local(),
        Command::History(args) => history::run(args, session, out).boxed_local(),
        Command::Show(args) => show::run(args, session, out).boxed_local(),
        Command::Regrade(args) => regrade::run(args, session, out).boxed_local(),
        Command::Gradebook(args) => gradebook::run(args, session, out).boxed_local(),
        Command::Assignment(args) => assignment::run(args, session, out).boxed_local(),
        Command::Class(args) => class::run(args, session, out).boxed_local(),
        Command::Student(args) => student::run(args, session, out).boxed_local(),
        Command::Mark(args) => mark::run(args, session, out).boxed_local(),
        Command::Rubric(args) => rubric::run(args, session, out).boxed_local(),
        Command::Statement(args) => statement::run(args, session, out).boxed_local(),
        Command::Queue(args) => queue::run(args, session, out).boxed_local(),
        Command::Doctor(args) => doctor::run(args, session, out).boxed_local(),
        Command::Staff(args) => staff::run(args, session, out).boxed_local(),
        Command::Lti(args) => lti::run(args, session, out).boxed_local(),
        Command::Token(args) => token::run(args, session, out).boxed_local(),
        Command::Backup(args) => backup::run(args, session, out).boxed_local(),
        Command::Forget(args) => forget::run(args, session, out).boxed_local(),
        Command::Audit(args) => audit::run(args, session, out).boxed_local(),
        Command::Report(args) => report::run(args, session, out).boxed_local(),
        Command::Similar(args) => similar::run(args, session, out).boxed_local(),
        Command::Sources(args) => sources::run(args, session, out).boxed_local(),
        Command::Library(args) => library::run(args, session, out).boxed_local(),
        Command::Progress(args) => progress::run(args, session, out).boxed_local(),
        Command::Problem(args) => problem::run(args, session, out).boxed_local(),
        Command::Suite(args) => suite::run(args, session, out).boxed_local(),
    };
    block_on(to_its_end(session, as_client, runs_until_stopped).boxed_local())
}

type Running<'a> = LocalBoxFuture<'a, Result<Exit>>;

/// Runs the command until it ends or is interrupted, and then stops any judge that it started in this process.
async fn to_its_end(session: &Session, command: Running<'_>, runs_until_stopped: bool) -> Result<Exit> {
    let stop = stop_signal()?;
    let outcome = tokio::select! {
        outcome = command => outcome,
        never = session.explain_any_wait() => never,
        () = stop => match runs_until_stopped {
            true => Ok(Exit::Done),
            false => Err(anyhow!("interrupted; all that was judged so far is stored")),
        },
    };
    session.close().await;
    outcome
}

fn block_on(work: Running) -> Result<Exit> {
    // In a debug build, the calls from a page down to a compiler need more than the usual 2 MiB.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(8 * MIB).build()?;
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
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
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

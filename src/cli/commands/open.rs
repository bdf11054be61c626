//! `snapjudge open`.

use anyhow::Result;
use serde_json::json;

use super::serve::{self, DaemonFlags};
use crate::cli::{Exit, Output, Session, stop_signal, view};

/// Sign in to the web pages in your browser, and serve them until Ctrl-C if no daemon does
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  snapjudge open
  snapjudge open --listen 0.0.0.0:50051 --insecure")]
pub struct Args {
    /// Only print the link, as --json does
    #[arg(long)]
    no_browser: bool,
    #[command(flatten, next_help_heading = "If no daemon is serving")]
    flags: DaemonFlags,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    if session.has_daemon()? {
        if args.flags.are_given() {
            view::note(
                "a daemon is already running, and keeps its settings; to change how it listens, stop it first",
            );
        }
        sign_in(args.no_browser, session, out).await?;
        return Ok(Exit::Done);
    }
    let stop = stop_signal()?;
    let daemon = serve::start(args.flags, session, out).await?;
    let signed_in = sign_in(args.no_browser, session, out).await;
    if signed_in.is_ok() {
        view::note("the pages are served until you press Ctrl-C");
        stop.await;
    }
    daemon.stop().await;
    signed_in.map(|()| Exit::Done)
}

async fn sign_in(no_browser: bool, session: &Session, out: &mut Output) -> Result<()> {
    let link = session.client().await?.create_sign_in_link().await?;
    out.result(&json!({"type": "open", "link": link}), format_args!("Sign in within ten minutes at {link}"));
    out.flush();
    // Another machine's daemon chose the link, and the system would open a file or run a program just as readily.
    let is_a_page = ["http://", "https://"].iter().any(|scheme| link.starts_with(scheme));
    let wants_a_browser = !no_browser && !out.json;
    if wants_a_browser && !(is_a_page && open::that_detached(&link).is_ok()) {
        view::note("no browser could be started, so copy the link into your browser");
    }
    Ok(())
}

use std::io::IsTerminal;

use anyhow::Result;
use serde_json::json;
use tracing::Level;

use crate::cli::{Outcome, Output, Session, stop_signal};
use crate::server::Daemon;

/// Run the daemon, until Ctrl-C or SIGTERM
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge serve --listen 127.0.0.1:50051")]
pub struct Args {
    /// The address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:50051")]
    listen: String,
    /// How much to log on standard error: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info", env = "SNAPJUDGE_LOG")]
    log: Level,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Outcome> {
    let stop = stop_signal()?;
    tracing_subscriber::fmt()
        .with_max_level(args.log)
        .with_target(false)
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .init();
    let daemon = Daemon::start(session.folder()?, &args.listen, session.options()?).await?;
    let url = format!("http://{}", daemon.address);
    if out.json {
        out.json_line(&json!({"type": "listening", "url": url}));
    } else {
        out.line(format_args!("listening on {url}"));
    }
    out.flush();
    stop.await;
    daemon.stop().await;
    Ok(Outcome::Done)
}

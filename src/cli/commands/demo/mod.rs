//! `snapjudge demo`.

mod class;
mod example_suite;

use anyhow::{Context, Result};
use serde_json::json;

use crate::cli::view::{self, json, results};
use crate::cli::{Exit, Output, Session, stop_signal};
use crate::client::{Client, Connection};
use crate::data_folder::DataFolder;
use crate::model::Card;
use crate::server::{Daemon, Listening};

/// Stream the example cases through a temporary daemon, then serve a class to look around in a browser
#[derive(clap::Args)]
#[command(after_help = "\
It uses a temporary folder, which goes when you press Ctrl-C, and never your data folder.

Example:
  snapjudge demo")]
pub struct Args {
    /// The address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0")]
    listen: String,
    /// Listen beyond loopback, as for trying it from a phone
    #[arg(long)]
    insecure: bool,
}

pub async fn run(Args { listen, insecure }: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let stop = stop_signal()?;
    let temporary = tempfile::Builder::new()
        .prefix("snapjudge-demo-")
        .tempdir()
        .context("cannot make a temporary folder")?;
    let folder = DataFolder::open(temporary.path())?;
    let listening = Listening { address: listen, tls: None, insecure, metrics: None, public_url: None };
    let daemon = Daemon::start(folder.clone(), listening, session.options()?).await?;
    let served = tokio::select! {
        failed = serve(&daemon, &folder, out) => failed,
        () = stop => Ok(Exit::Done),
    };
    daemon.stop().await;
    served
}

/// Sets up the demo and prints its links, and then waits for ever. It returns only with an error.
async fn serve(daemon: &Daemon, folder: &DataFolder, out: &mut Output) -> Result<Exit> {
    let token = folder.teacher_token().context("the demo has no teacher's token")?;
    let connection =
        Connection::connect_folder(folder).await?.context("cannot reach the demo's own daemon")?;
    let client = Client::new(connection, Some(&token))?;

    view::note(format_args!("streaming the example cases to the daemon at {}", daemon.site));
    let (cases, run) = example_suite::upload(&client).await?;
    if !out.json {
        out.table(&results::cases_table(&cases));
        out.line("");
        results::summary(out, &run);
        out.line("");
        out.flush();
    }

    view::note("making a class and grading its work");
    let Card { student, code, link, .. } = class::make(&client).await?;
    let teachers_link = daemon.site.sign_in_link(&token);
    if out.json {
        out.json_line(&json::object(json!({
            "type": "demo",
            "url": daemon.site.to_string(),
            "teacher_link": teachers_link,
            "student_link": link,
            "student": student.as_str(),
            "code": code,
        })));
        // A script reads the links from the first line, so the verdicts follow it.
        cases.iter().for_each(|case| out.json_line(&json::case(run.id, case)));
        results::summary(out, &run);
    } else {
        out.line(format_args!("Student: {link}"));
        out.line(format_args!("Teacher: {teachers_link}"));
        out.line("Open either in a browser. Ctrl-C ends the demo, and throws it away.");
    }
    out.flush();
    std::future::pending().await
}

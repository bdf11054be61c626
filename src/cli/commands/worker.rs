//! `snapjudge worker`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use serde_json::json;

use crate::cli::logging::LogFlag;
use crate::cli::{Exit, Output, Session, stop_signal};
use crate::formats::files::read_file;
use crate::model::text::{count, is_unprintable, list};
use crate::nats::NatsServer;
use crate::worker::{Worker, WorkerOptions};

const VARIABLE: &str = "SNAPJUDGE_NATS";
const NAME_BYTES: usize = 100;

/// Grade for a daemon on another machine, until Ctrl-C or SIGTERM
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge worker --nats nats://judge.example:4222 --name lab-2")]
pub struct Args {
    #[command(flatten)]
    nats: NatsFlags,
    /// The worker's name, as teachers see it [default: this machine's name]
    #[arg(long)]
    name: Option<String>,
    /// How many cores to grade on [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Grade only these languages, named as `doctor` lists them [default: all that work]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    languages: Vec<String>,
    /// How much disk space to use for cached test files
    #[arg(long, value_name = "SIZE", default_value = "2GiB")]
    cache: ByteSize,
    #[command(flatten)]
    log: LogFlag,
}

// The flags that say how to reach NATS.
#[derive(clap::Args)]
pub struct NatsFlags {
    /// The NATS server that joins a daemon and its workers, as nats://[USER:PASSWORD@]HOST:PORT or tls://…; for a
    /// cluster, its addresses with commas between them
    // It is text here, since clap would quote a bad one with its password.
    #[arg(long, value_name = "URL", env = VARIABLE, hide_env_values = true)]
    nats: Option<String>,
    /// Trust this certificate for NATS, in place of the system's
    #[arg(long, value_name = "FILE")]
    nats_ca: Option<PathBuf>,
    /// A certificate to show NATS, in PEM
    #[arg(long, value_name = "FILE", requires = "nats_key")]
    nats_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "nats_cert")]
    nats_key: Option<PathBuf>,
}

impl NatsFlags {
    /// Whether `--nats` was given on the command line, and not only in the environment.
    pub fn are_given(&self) -> bool {
        self.nats.is_some() && self.nats != std::env::var(VARIABLE).ok()
    }

    pub fn server(&self, session: &Session) -> Result<Option<NatsServer>> {
        let Some(url) = self.nats.as_ref().filter(|url| !url.is_empty()) else { return Ok(None) };
        let mut server = NatsServer::parse(url)?;
        // The client reads them again for each connection, but would not name one that is missing.
        for file in [&self.nats_ca, &self.nats_cert, &self.nats_key].into_iter().flatten() {
            read_file(file, session.limits)?;
        }
        (server.authority, server.identity) =
            (self.nats_ca.clone(), self.nats_cert.clone().zip(self.nats_key.clone()));
        Ok(Some(server))
    }
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let nats = args
        .nats
        .server(session)?
        .context("a worker needs --nats URL, the NATS server that its daemon uses")?;
    let name = args.name.unwrap_or_else(host_name);
    let is_plain = !name.trim().is_empty() && name.len() <= NAME_BYTES && !name.contains(is_unprintable);
    ensure!(is_plain, "expected a --name on one line, of 1 to {NAME_BYTES} bytes");
    let options = WorkerOptions {
        nats,
        name: name.clone(),
        cores: args.jobs.map(usize::from),
        languages: args.languages.iter().map(|name| name.trim().to_lowercase()).collect(),
        cache_bytes: args.cache.as_u64(),
        isolation: session.options()?.isolation,
        runner: None,
    };
    let mut stop = Box::pin(stop_signal()?);
    args.log.start();
    let worker = Worker::start(session.folder()?, options).await?;
    tokio::select! {
        languages = worker.toolchains() => {
            let can_run = if languages.is_empty() { "nothing".into() } else { list(&languages, "and") };
            out.result(
                &json!({"type": "worker", "name": name, "jobs": worker.cores(), "languages": languages}),
                format_args!("{name} has {}, and can run {can_run}", count(worker.cores(), "core")),
            );
            out.flush();
            stop.await;
        }
        () = &mut stop => {}
    }
    worker.stop(stop_signal()?).await;
    Ok(Exit::Done)
}

fn host_name() -> String {
    #[cfg(unix)]
    if let Ok(name) = nix::unistd::gethostname() {
        return name.to_string_lossy().into();
    }
    "worker".into()
}

//! `snapjudge serve`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::worker::NatsFlags;
use crate::cli::logging::LogFlag;
use crate::cli::view::json;
use crate::cli::{Exit, Output, Session, stop_signal};
use crate::formats::files::read_file;
use crate::model::{DEFAULT_ADDRESS, SCHOOL_CALLBACK_PATH, SchoolProvider, SiteUrl};
use crate::server::{Daemon, Listening};
use crate::service::{Machines, Options};

/// Run the daemon and its web pages, until Ctrl-C or SIGTERM
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  snapjudge serve --listen 127.0.0.1:50051\n  snapjudge serve --nats nats://localhost:4222"
)]
pub struct Args {
    #[command(flatten)]
    flags: DaemonFlags,
}

// The flags of any command that starts a daemon.
#[derive(clap::Args)]
pub struct DaemonFlags {
    /// The address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
    listen: String,
    /// The address that people use, such as a reverse proxy's https://judge.example
    #[arg(long, value_name = "URL", value_parser = SiteUrl::parse)]
    public_url: Option<SiteUrl>,
    /// The certificate chain, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Listen beyond loopback without TLS
    #[arg(long)]
    insecure: bool,
    /// Let anybody on this machine act as an administrator, with no token
    #[arg(long)]
    no_auth: bool,
    /// Offer Prometheus metrics at /metrics on this address
    #[arg(long, value_name = "ADDR")]
    metrics_listen: Option<String>,
    /// How many cores to grade on here; 0 leaves all grading to workers [default: all]
    #[arg(long, value_name = "N")]
    jobs: Option<u16>,
    /// Check each language when a program first needs it, instead of soon after starting
    #[arg(long, env = "SNAPJUDGE_NO_WARM_UP", value_parser = clap::builder::FalseyValueParser::new())]
    no_warm_up: bool,
    #[command(flatten)]
    school: SchoolFlags,
    #[command(flatten)]
    nats: NatsFlags,
    #[command(flatten)]
    log: LogFlag,
}

const SECRET_VARIABLE: &str = "SNAPJUDGE_OIDC_SECRET";

// The flags for school sign-in.
#[derive(clap::Args)]
struct SchoolFlags {
    /// Let people sign in with this OpenID Connect provider; its client secret goes in SNAPJUDGE_OIDC_SECRET
    #[arg(long, value_name = "URL", requires = "oidc_client_id", conflicts_with = "no_auth")]
    oidc_issuer: Option<String>,
    /// The client id that the provider gave this server
    #[arg(long, value_name = "ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// With Google, the school's Workspace domain; accounts of any other are refused
    #[arg(long, value_name = "DOMAIN", requires = "oidc_issuer")]
    oidc_domain: Vec<String>,
    /// A claim that holds each student's id, and that students cannot change
    #[arg(long, value_name = "NAME", requires = "oidc_issuer")]
    oidc_id_claim: Option<String>,
}

impl SchoolFlags {
    fn provider(self) -> Result<Option<SchoolProvider>> {
        let Some((issuer, client_id)) = self.oidc_issuer.zip(self.oidc_client_id) else { return Ok(None) };
        let secret = std::env::var(SECRET_VARIABLE).unwrap_or_default().trim().to_owned();
        if secret.is_empty() {
            anyhow::bail!("--oidc-issuer needs the provider's client secret in {SECRET_VARIABLE}");
        }
        let domains = self.oidc_domain.iter().map(|domain| domain.trim_start_matches('@').into()).collect();
        Ok(Some(SchoolProvider { issuer, client_id, secret, domains, id_claim: self.oidc_id_claim }))
    }
}

impl DaemonFlags {
    /// Whether any flag says where to listen, where to grade or how to sign in. A running daemon ignores them.
    pub fn are_given(&self) -> bool {
        let has_other_address = self.listen != DEFAULT_ADDRESS || self.public_url.is_some();
        let has_other_machines = self.jobs.is_some() || self.nats.are_given();
        has_other_address
            || has_other_machines
            || self.tls_cert.is_some()
            || self.no_auth
            || self.school.oidc_issuer.is_some()
            || self.metrics_listen.is_some()
    }
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    let stop = stop_signal()?;
    let daemon = start(args.flags, session, out).await?;
    stop.await;
    daemon.stop().await;
    Ok(Exit::Done)
}

/// Starts the daemon, and prints its addresses.
pub async fn start(args: DaemonFlags, session: &Session, out: &mut Output) -> Result<Daemon> {
    let machines = Machines {
        cores: args.jobs.map(usize::from),
        nats: args.nats.server(session)?,
        no_warm_up: args.no_warm_up,
    };
    let school = args.school.provider()?;
    let has_school_sign_in = school.is_some();
    args.log.start();
    if machines.cores == Some(0) && machines.nats.is_none() {
        tracing::warn!("with --jobs 0 and no --nats, submissions are accepted but nothing is graded");
    }
    let read = |file: Option<PathBuf>| file.map(|file| read_file(&file, session.limits)).transpose();
    let tls = read(args.tls_cert)?.zip(read(args.tls_key)?);
    let listening = Listening {
        address: args.listen,
        tls,
        insecure: args.insecure,
        metrics: args.metrics_listen,
        public_url: args.public_url,
    };
    let daemon = Daemon::start(
        session.folder()?,
        listening,
        Options { no_auth: args.no_auth, machines, school, ..session.options()? },
    )
    .await?;
    let redirect_uri = has_school_sign_in.then(|| format!("{}{SCHOOL_CALLBACK_PATH}", daemon.site));
    if out.json {
        out.json_line(&json::object(
            json!({"type": "listening", "url": daemon.url, "metrics_url": daemon.metrics_url, "web_url": daemon.site.to_string(), "oidc_redirect_uri": redirect_uri}),
        ));
    } else {
        out.line(format_args!("listening on {}", daemon.url));
        daemon.metrics_url.iter().for_each(|url| out.line(format_args!("metrics on {url}")));
        out.line(format_args!("web pages at {}", daemon.site));
        redirect_uri.iter().for_each(|uri| out.line(format_args!("school sign-in redirects to {uri}")));
    }
    out.flush();
    Ok(daemon)
}

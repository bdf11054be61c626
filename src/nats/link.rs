//! Connects to a NATS server, and says in one sentence why that failed. No credential is ever shown.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::connection::State;
use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::response::Response;
use async_nats::{
    Client, ConnectError, ConnectErrorKind, ConnectOptions, HeaderMap, RequestErrorKind, jetstream,
};
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use serde::de::IgnoredAny;
use tokio::sync::{Semaphore, SemaphorePermit};
use url::Url;

use crate::model::{Advice, Error, Note, Result, root_cause};

const DEFAULT_PORT: u16 = 4222;
const SCHEMES: [&str; 2] = ["nats://", "tls://"];

/// The smallest `max_payload` that leaves room for headers and for JetStream's own requests.
const LEAST_MAX_PAYLOAD: usize = 1024;

/// Together, these two keep the wait behind file transfers to about a quarter of a second on a link of 1 MB/s.
const MOST_MESSAGE_BYTES: usize = 128 * 1024;
const TRANSFERS_AT_ONCE: usize = 2;

/// How often one message is written or read before JetStream is taken to have failed.
pub(super) const TRIES: u32 = 3;

/// How long a cluster is given to choose new leaders after it loses a node.
pub const FAILOVER: Duration = Duration::from_secs(30);

const NO_JETSTREAM: &str = "has no JetStream; start it with `nats-server -js`, or, if it runs as a service, add the line \
     `jetstream {}` to its configuration (/etc/nats-server.conf on Debian) and restart it";

/// How long any one answer is waited for.
const PATIENCE: Duration = Duration::from_secs(5);

/// A connection is given up after a few of these go unanswered.
const BETWEEN_PINGS: Duration = Duration::from_secs(3);

/// Where a NATS server or cluster is, and how to be let in. It shows as its addresses alone.
#[derive(Clone)]
pub struct NatsServer {
    addresses: Vec<String>,
    /// `USER:PASSWORD` or a token, as in a URL.
    credentials: Option<String>,
    /// A certificate to trust in place of the system's.
    pub authority: Option<PathBuf>,
    /// A certificate and key of one's own.
    pub identity: Option<(PathBuf, PathBuf)>,
}

/// Which end of the work this process is. Each has its own subjects for answers, so rights can tell them apart.
#[derive(Clone, Copy)]
pub enum Side {
    Daemon,
    Worker,
}

/// A connection that reconnects by itself.
#[derive(Clone)]
pub struct NatsLink {
    pub client: Client,
    pub jetstream: jetstream::Context,
    pub server: NatsServer,
    side: Side,
    transfers: Arc<Semaphore>,
}

impl NatsLink {
    /// Whether it is connected. While it is not, the client only queues what is sent.
    pub fn is_up(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Fails if the link is down. The client does not say why, so a second connection is tried to learn the cause.
    pub async fn check(&self) -> Result<()> {
        if self.is_up() {
            return Ok(());
        }
        Box::pin(self.server.connect(self.side)).await?;
        Err(Error::unreachable(format!("reconnecting to the NATS server at {}", self.server)))
    }

    /// The most that one message should hold, with room for its headers.
    pub fn message_bytes(&self) -> usize {
        (self.client.max_payload() / 2).clamp(1, MOST_MESSAGE_BYTES)
    }

    pub fn is_to_a_cluster(&self) -> bool {
        self.client.server_info().cluster.is_some()
    }

    /// The error for a request to JetStream that failed.
    pub fn failure(&self, cause: impl fmt::Display) -> Error {
        Error::unreachable(format!("JetStream at {} failed: {cause}", self.server))
    }

    /// Hold the result while one piece of a file is written or read.
    pub(super) async fn turn_to_transfer(&self) -> Option<SemaphorePermit<'_>> {
        self.transfers.acquire().await.ok()
    }

    /// Adds a message to a stream, and gives its sequence number. It is sent again if the answer is lost, as happens
    /// while a cluster replaces a lost node.
    pub async fn store_message(&self, subject: String, headers: HeaderMap, body: Bytes) -> Result<u64> {
        let began = Instant::now();
        let mut tries = 1;
        loop {
            let may_try_again = tries < TRIES || (self.is_to_a_cluster() && began.elapsed() < FAILOVER);
            let sent = self.jetstream.publish_with_headers(subject.clone(), headers.clone(), body.clone());
            match async { sent.await?.await }.await {
                Ok(stored) => return Ok(stored.sequence),
                Err(error) if !may_try_again || error.kind() == PublishErrorKind::Other => {
                    return Err(self.failure(error));
                }
                Err(_) => tries += 1,
            }
            tokio::time::sleep(PATIENCE / 10).await;
        }
    }
}

impl fmt::Display for NatsServer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.addresses.join(",").fmt(f)
    }
}

/// Splits a list at each comma that a scheme follows. Any other comma may be part of a password.
fn split_urls(mut list: &str) -> Vec<&str> {
    let begins_a_url = |text: &str| SCHEMES.iter().any(|scheme| text.trim_start().starts_with(scheme));
    let mut urls = Vec::new();
    while let Some((comma, _)) = list.match_indices(',').find(|(comma, _)| begins_a_url(&list[comma + 1..])) {
        urls.push(list[..comma].trim());
        list = &list[comma + 1..];
    }
    urls.push(list.trim());
    urls
}

/// `place` is a host, with or without a port.
fn full_address(scheme: &str, place: &str) -> Option<String> {
    let url = Url::parse(&format!("{scheme}://{}", place.trim())).ok()?;
    let is_bare = ["nats", "tls"].contains(&url.scheme()) && ["", "/"].contains(&url.path());
    let address = format!("{}://{}:{}", url.scheme(), url.host_str()?, url.port().unwrap_or(DEFAULT_PORT));
    is_bare.then_some(address)
}

impl NatsServer {
    /// Takes one address, or a cluster's addresses with commas between them. Credentials that are given with one
    /// address are used for all. A refusal never quotes the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Self> {
        let mut server = Self { addresses: Vec::new(), credentials: None, authority: None, identity: None };
        for url in split_urls(text) {
            let (scheme, mut places) = url.split_once("://").unwrap_or(("nats", url));
            // Split by hand, so that a password needs no escapes for its slashes.
            if let Some((credentials, rest)) = places.rsplit_once('@') {
                if server.credentials.get_or_insert_with(|| credentials.into()) != credentials {
                    return Err(Error::invalid(
                        "nats",
                        "expected the same credentials for every NATS address",
                    ));
                }
                places = rest;
            }
            for place in places.split(',') {
                let expected = "expected the address of a NATS server, such as nats://HOST:4222 or \
                                tls://USER:PASSWORD@HOST:4222, or several with commas between them";
                server
                    .addresses
                    .push(full_address(scheme, place).ok_or_else(|| Error::invalid("nats", expected))?);
            }
        }
        Ok(server)
    }

    fn options(&self, side: Side) -> ConnectOptions {
        let side = match side {
            Side::Daemon => "daemon",
            Side::Worker => "worker",
        };
        let mut options = ConnectOptions::new()
            .name(format!("snapjudge {side}"))
            .custom_inbox_prefix(format!("snapjudge.inbox.{side}"))
            .no_echo()
            .connection_timeout(PATIENCE)
            .request_timeout(Some(PATIENCE))
            .ping_interval(BETWEEN_PINGS)
            .reconnect_delay_callback(|attempts| {
                Duration::from_millis(100) * attempts.saturating_sub(1).min(10) as u32
            });
        let plain = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        if let Some(credentials) = &self.credentials {
            options = match credentials.split_once(':') {
                Some((user, password)) => options.user_and_password(plain(user), plain(password)),
                None => options.token(plain(credentials)),
            };
        }
        if let Some(authority) = &self.authority {
            options = options.add_root_certificates(authority.clone()).require_tls(true);
        }
        if let Some((certificate, key)) = &self.identity {
            options = options.add_client_certificate(certificate.clone(), key.clone()).require_tls(true);
        }
        options
    }

    /// Also makes sure that the server can be used.
    pub async fn connect(&self, side: Side) -> Result<NatsLink> {
        let client =
            self.options(side).connect(&self.addresses).await.map_err(|error| self.refusal(&error))?;
        if let Some(cause) = why_unusable(&client).await {
            return Err(Error::unreachable(format!("the NATS server at {self} {cause}")));
        }
        let mut jetstream = jetstream::new(client.clone());
        jetstream.set_timeout(PATIENCE);
        let transfers = Arc::new(Semaphore::new(TRANSFERS_AT_ONCE));
        Ok(NatsLink { client, jetstream, server: self.clone(), side, transfers })
    }

    fn refusal(&self, error: &ConnectError) -> Error {
        let cause = root_cause(error);
        let note = match error.kind() {
            ConnectErrorKind::AuthorizationViolation | ConnectErrorKind::Authentication => {
                if self.credentials.is_some() {
                    Note::new(format!(
                        "the NATS server at {self} refused the credentials; check the user and password"
                    ))
                } else {
                    Note::new(format!("the NATS server at {self} needs credentials"))
                        .advising(Advice::GiveNatsCredentials)
                }
            }
            kind if kind == ConnectErrorKind::Tls || cause.to_lowercase().contains("certificate") => {
                Note::new(format!("TLS with the NATS server at {self} failed ({cause})"))
                    .advising(Advice::GiveNatsCertificates)
            }
            _ => Note::new(format!(
                "no NATS server answers at {self} ({cause}); check the address, and that it runs there \
                 with JetStream"
            )),
        };
        Error::Unreachable(note)
    }
}

/// A cluster that is choosing a new leader counts as usable, since it soon will be.
async fn why_unusable(client: &Client) -> Option<&'static str> {
    if client.max_payload() < LEAST_MAX_PAYLOAD {
        return Some("takes only very small messages; raise its max_payload to 1KB or more");
    }
    let server = client.server_info();
    let is_in_a_cluster = server.jetstream && server.cluster.is_some();
    // The client's own way to ask fails on a 2.9 server.
    match client.request("$JS.API.INFO", "".into()).await.map_err(|error| error.kind()) {
        Ok(answer) => match serde_json::from_slice::<Response<IgnoredAny>>(&answer.payload) {
            Ok(Response::Err { error }) if error.error_code() != ErrorCode::CLUSTER_NOT_AVAILABLE => {
                Some(if server.jetstream {
                    "gives this account no JetStream; enable it there"
                } else {
                    NO_JETSTREAM
                })
            }
            _ => None,
        },
        Err(_) if is_in_a_cluster => None,
        Err(RequestErrorKind::NoResponders) => Some(NO_JETSTREAM),
        Err(_) => {
            Some("does not answer for JetStream; check that this user has the rights in docs/workers.md")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_shown_without_its_credentials_and_a_bad_one_not_at_all() {
        let parsed = |text| NatsServer::parse(text).map(|server| (server.to_string(), server.credentials));
        assert_eq!(parsed("lab-1").unwrap(), ("nats://lab-1:4222".into(), None));
        assert_eq!(
            parsed("tls://w:se/cr@et#@[::1]:7/").unwrap(),
            ("tls://[::1]:7".into(), Some("w:se/cr@et#".into()))
        );
        for list in [
            "tls://w:se,cret@a,tls://w:se,cret@b:7",
            "tls://a, tls://w:se,cret@b:7",
            "tls://w:se,cret@a, b:7",
        ] {
            assert_eq!(parsed(list).unwrap(), ("tls://a:4222,tls://b:7".into(), Some("w:se,cret".into())));
        }
        let two_users = "nats://w:secret@a,nats://v:secret@b";
        for bad in ["", "http://w:secret@lab-1", "nats://w:secret", "nats://w:secret@", "a,,b", two_users] {
            assert!(!parsed(bad).unwrap_err().to_string().contains("secret"), "{bad}");
        }
    }
}

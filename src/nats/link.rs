//! Connects to a NATS server, and says in one sentence why that failed. No credential is ever shown.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions, RequestErrorKind, jetstream};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use crate::model::{Advice, Error, Note, Result, root_cause};

const DEFAULT_PORT: u16 = 4222;

/// How long any one answer is waited for.
const PATIENCE: Duration = Duration::from_secs(5);

/// A connection is given up after a few of these go unanswered.
const BETWEEN_PINGS: Duration = Duration::from_secs(3);

/// Where a NATS server is, and how to be let in. It shows as its address alone.
#[derive(Clone)]
pub struct NatsServer {
    address: String,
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

/// A connection that mends itself.
#[derive(Clone)]
pub struct NatsLink {
    pub client: Client,
    pub jetstream: jetstream::Context,
    pub server: NatsServer,
    side: Side,
}

impl NatsLink {
    /// While it is not, what is sent only piles up.
    pub fn is_up(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// The client keeps its failures to itself, so a second connection finds out.
    pub async fn check(&self) -> Result<()> {
        if self.is_up() {
            return Ok(());
        }
        Box::pin(self.server.connect(self.side)).await?;
        Err(Error::unreachable(format!(
            "the connection to the NATS server at {} is being made again",
            self.server
        )))
    }

    /// The most that one message should hold, with room for its headers.
    pub fn message_bytes(&self) -> usize {
        self.client.max_payload() / 2
    }
}

impl fmt::Display for NatsServer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.address.fmt(f)
    }
}

impl NatsServer {
    /// A refusal never quotes the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Self> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("nats", text.trim()));
        // Split by hand, so that a password needs no escapes for its slashes.
        let (credentials, place) =
            rest.rsplit_once('@').map_or((None, rest), |(credentials, place)| (Some(credentials), place));
        let is_bare = |url: &Url| ["nats", "tls"].contains(&url.scheme()) && ["", "/"].contains(&url.path());
        let url = Url::parse(&format!("{scheme}://{place}")).ok().filter(is_bare);
        let address = url.and_then(|url| {
            Some(format!("{}://{}:{}", url.scheme(), url.host_str()?, url.port().unwrap_or(DEFAULT_PORT)))
        });
        let expected = "expected one address of a NATS server, such as nats://HOST:4222 or tls://USER:PASSWORD@HOST:4222";
        let address = address.ok_or_else(|| Error::invalid("nats", expected))?;
        Ok(Self { address, credentials: credentials.map(String::from), authority: None, identity: None })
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

    /// Also makes sure that the server has JetStream.
    pub async fn connect(&self, side: Side) -> Result<NatsLink> {
        let client = self.options(side).connect(&self.address).await.map_err(|error| self.refusal(&error))?;
        let mut jetstream = jetstream::new(client.clone());
        jetstream.set_timeout(PATIENCE);
        // The client's own way to ask fails on a 2.9 server.
        let account = client.request("$JS.API.INFO", "".into()).await;
        let is_refusal = |answer: &[u8]| {
            serde_json::from_slice(answer).is_ok_and(|answer: Value| answer["error"].is_object())
        };
        let cause = match account.map_err(|error| error.kind()) {
            Ok(answer) if !is_refusal(&answer.payload) => {
                return Ok(NatsLink { client, jetstream, server: self.clone(), side });
            }
            Ok(_) | Err(RequestErrorKind::NoResponders) => {
                "has no JetStream; start it with `nats-server -js`"
            }
            Err(_) => "does not answer for JetStream; check that this user has the rights in docs/workers.md",
        };
        Err(Error::unreachable(format!("the NATS server at {self} {cause}")))
    }

    fn refusal(&self, error: &ConnectError) -> Error {
        let cause = root_cause(error);
        Error::Unreachable(match error.kind() {
            ConnectErrorKind::AuthorizationViolation | ConnectErrorKind::Authentication => {
                match self.credentials {
                    Some(_) => Note::new(format!(
                        "the NATS server at {self} refused the credentials; check the user and password"
                    )),
                    None => Note::new(format!(
                        "the NATS server at {self} wants credentials"
                    )).advising(Advice::GiveNatsCredentials),
                }
            }
            kind if kind == ConnectErrorKind::Tls || cause.to_lowercase().contains("certificate") => Note::new(format!(
                "TLS with the NATS server at {self} failed ({cause})"
            )).advising(Advice::GiveNatsCertificates),
            _ => format!(
                "no NATS server answers at {self} ({cause}); check the address, and that it runs there with JetStream").into(),
        })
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
        for bad in
            ["", "http://w:secret@lab-1", "nats://w:secret", "nats://w:secret@", "nats://a:1,nats://b:2"]
        {
            assert!(!parsed(bad).unwrap_err().to_string().contains("secret"), "{bad}");
        }
    }
}

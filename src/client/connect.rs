//! The three ways to reach the services.

use std::io;
use std::time::Duration;

use hyper_util::rt::TokioIo;
use tokio::io::DuplexStream;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use super::Connection;
use crate::api::transport::Socket;
use crate::api::{REVISION, REVISION_HEADER};
use crate::data_folder::DataFolder;
use crate::model::text::quote;
use crate::model::{Error, Result, root_cause};

/// `connect` is called for each connection.
async fn local_channel(
    mut connect: Box<dyn FnMut() -> io::Result<Socket> + Send>,
) -> Result<Channel, tonic::transport::Error> {
    let connector = tower::service_fn(move |_| std::future::ready(connect().map(TokioIo::new)));
    // HTTP/2 needs an address, even where the connector ignores it.
    Endpoint::from_static("http://localhost").connect_with_connector(connector).await
}

/// rustls reports all that it refuses as invalid data, which no failure to connect is.
fn is_tls_fault(error: &(dyn std::error::Error + 'static)) -> bool {
    let mut causes = std::iter::successors(Some(error), |error| error.source());
    causes.any(|cause| {
        cause.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::InvalidData)
    })
}

/// Returns whether a daemon answers. A daemon that is older than this client is an error.
async fn check_daemon(channel: &Channel) -> Result<bool> {
    let Ok(reply) = HealthClient::new(channel.clone()).check(HealthCheckRequest::default()).await else {
        return Ok(false);
    };
    let revision = reply.metadata().get(REVISION_HEADER).and_then(|value| value.to_str().ok()?.parse().ok());
    if revision < Some(REVISION) {
        return Err(Error::conflict(
            "the daemon is an older version of snapjudge than this command, so nothing was done; \
             upgrade the daemon and restart it",
        ));
    }
    Ok(true)
}

impl Connection {
    /// `authority` is a certificate in PEM, to trust in place of the system's.
    pub async fn connect_url(url: &str, authority: Option<Vec<u8>>) -> Result<Self> {
        let scheme = if authority.is_some() { "https" } else { "http" };
        let url = if url.contains("://") { url.to_owned() } else { format!("{scheme}://{url}") };
        if authority.is_some() && !url.starts_with("https:") {
            return Err(Error::invalid("server", format!("--tls-ca needs an https:// address, not {url}")));
        }
        let endpoint =
            Endpoint::from_shared(url.clone()).ok().filter(|_| url.starts_with("http")).ok_or_else(|| {
                Error::invalid(
                    "server",
                    format!("expected a URL such as http://127.0.0.1:50051, found {}", quote(&url)),
                )
            })?;
        let mut endpoint = endpoint
            .connect_timeout(Duration::from_secs(5))
            .http2_keep_alive_interval(Duration::from_secs(10))
            .keep_alive_timeout(Duration::from_secs(20));
        let no_tls = |error: &dyn std::error::Error| {
            Error::unreachable(format!("cannot set up TLS with {url}: {}; check --tls-ca", root_cause(error)))
        };
        if url.starts_with("https:") {
            let tls = ClientTlsConfig::new().timeout(Duration::from_secs(10));
            let tls = match authority {
                Some(pem) => tls.ca_certificate(Certificate::from_pem(pem)),
                None => tls.with_native_roots(),
            };
            endpoint = endpoint.tls_config(tls).map_err(|error| no_tls(&error))?;
        }
        let channel = endpoint.connect().await.map_err(|error| match is_tls_fault(&error) {
            true => no_tls(&error),
            false => Error::unreachable(format!(
                "no daemon answers at {url}; start one with `snapjudge serve`, or drop --server"
            )),
        })?;
        let has_daemon = check_daemon(&channel).await?;
        Ok(Self { channel, is_local: false, has_daemon })
    }

    /// The daemon that serves this folder, if there is one.
    #[cfg(unix)]
    pub async fn connect_folder(folder: &DataFolder) -> Result<Option<Self>> {
        use std::os::unix::net::UnixStream;
        let connect = |folder: &DataFolder| {
            let socket = folder.at_socket(|path| UnixStream::connect(path))?;
            socket.set_nonblocking(true)?;
            Ok(Box::new(tokio::net::UnixStream::from_std(socket)?) as Socket)
        };
        // A daemon has its lock a moment before its socket. If no socket comes, sharing the folder is safe.
        for _ in 0..40 {
            if !folder.has_daemon()? {
                break;
            }
            let folder = folder.clone();
            if let Ok(channel) = local_channel(Box::new(move || connect(&folder))).await {
                check_daemon(&channel).await?;
                return Ok(Some(Self { channel, is_local: true, has_daemon: true }));
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok(None)
    }

    #[cfg(not(unix))]
    pub async fn connect_folder(_folder: &DataFolder) -> Result<Option<Self>> {
        Ok(None)
    }

    /// Talks to services in this same process.
    pub async fn connect_pipe(pipe: DuplexStream) -> Result<Self> {
        let mut pipe = Some(Box::new(pipe) as Socket);
        let channel =
            local_channel(Box::new(move || pipe.take().ok_or(io::Error::other("the judge has stopped"))))
                .await;
        let channel = channel.map_err(|error| Error::Internal(format!("cannot reach the judge: {error}")))?;
        Ok(Self { channel, is_local: true, has_daemon: false })
    }
}

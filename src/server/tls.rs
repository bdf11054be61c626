//! TLS for the daemon's port. tonic's own offers only HTTP/2, which many schools' proxies do not speak.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};
use tokio_rustls::server::TlsStream;

use crate::model::{Error, Result};

const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(10);
const HANDSHAKES_AT_ONCE: usize = 10_000;

/// Both are in PEM.
pub fn acceptor(chain: &[u8], key: &[u8]) -> Result<TlsAcceptor> {
    let configure = || -> Result<ServerConfig, Box<dyn std::error::Error>> {
        let chain = CertificateDer::pem_slice_iter(chain).collect::<Result<_, _>>()?;
        #[allow(deprecated, reason = "the client uses ring too, and aws-lc would add minutes to the build")]
        let provider = Arc::new(crypto::ring::default_provider());
        Ok(ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, PrivateKeyDer::from_pem_slice(key)?)?)
    };
    let mut config = configure().map_err(|error| {
        Error::invalid("tls", format!("expected a certificate and its key in PEM: {error}"))
    })?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Arc::new(config).into())
}

/// The connections whose handshake succeeds.
pub fn secured(
    connections: impl Stream<Item = io::Result<TcpStream>>,
    acceptor: TlsAcceptor,
) -> impl Stream<Item = io::Result<TlsStream<TcpStream>>> {
    let shake_hands = move |connection: io::Result<TcpStream>| {
        let accept = connection.map(|connection| acceptor.accept(connection));
        tokio::spawn(async { tokio::time::timeout(HANDSHAKE_PATIENCE, accept?).await? })
    };
    connections.map(shake_hands).buffer_unordered(HANDSHAKES_AT_ONCE).filter_map(async |shaken| match shaken
        .ok()?
    {
        Ok(secured) => Some(Ok(secured)),
        Err(error) => {
            tracing::debug!(%error, "a handshake failed");
            None
        }
    })
}

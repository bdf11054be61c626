//! The daemon: the services and the web pages on a TCP port, and the services on the data folder's socket.

use std::fs::File;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;

use super::{gate, port, tls};
use crate::api::DESCRIPTORS;
use crate::data_folder::DataFolder;
use crate::model::{Error, Result, SiteUrl};
use crate::service::{Options, ProcessKind, Service};
use crate::tasks::blocking;
use crate::web::{self, Site};

/// How long clients get to hear that the daemon is stopping.
const FAREWELL: Duration = Duration::from_secs(1);

/// A service with its listeners, until it is stopped.
pub struct Daemon {
    pub url: String,
    /// Where browsers find the pages.
    pub site: SiteUrl,
    pub metrics_url: Option<String>,
    service: Arc<Service>,
    folder: DataFolder,
    listeners: JoinSet<Result<(), tonic::transport::Error>>,
    _lock: File,
}

/// Where and how a daemon listens.
pub struct Listening {
    pub address: String,
    /// A certificate chain and its key, in PEM.
    pub tls: Option<(Vec<u8>, Vec<u8>)>,
    /// Allows an address beyond loopback without TLS.
    pub insecure: bool,
    pub metrics: Option<String>,
    /// The address that people use, if that is not the one that it listens on.
    pub public_url: Option<SiteUrl>,
}

/// `check` sees each address before any is opened.
async fn listen(
    address: &str,
    check: impl Fn(SocketAddr) -> Result<()>,
) -> Result<(TcpListener, SocketAddr)> {
    let cannot_listen = |error: std::io::Error| {
        Error::conflict(match error.kind() {
            ErrorKind::AddrInUse => format!("{address} is already in use; choose another port"),
            ErrorKind::InvalidInput => {
                format!("expected an address such as 127.0.0.1:50051, found {address}")
            }
            _ => format!("cannot listen on {address}: {error}"),
        })
    };
    let resolved: Vec<SocketAddr> = tokio::net::lookup_host(address).await.map_err(cannot_listen)?.collect();
    resolved.iter().copied().try_for_each(check)?;
    let listener = TcpListener::bind(&resolved[..]).await.map_err(cannot_listen)?;
    let bound = listener.local_addr().map_err(cannot_listen)?;
    Ok((listener, bound))
}

/// Refuses an address beyond loopback if tokens are not required, or would be sent in the clear without permission.
fn check_exposure(address: SocketAddr, listening: &Listening, no_auth: bool) -> Result<()> {
    if address.ip().is_loopback() {
        return Ok(());
    }
    if no_auth {
        return Err(Error::conflict(format!("--no-auth is allowed only on loopback, not on {address}")));
    }
    if listening.tls.is_none() && !listening.insecure {
        return Err(Error::conflict(format!(
            "on {address}, tokens and marks would cross the network in the clear; give --tls-cert and --tls-key, or pass --insecure"
        )));
    }
    Ok(())
}

impl Daemon {
    /// Calls are answered from the moment that this returns.
    pub async fn start(folder: DataFolder, listening: Listening, options: Options) -> Result<Self> {
        let check = |address| check_exposure(address, &listening, options.no_auth);
        if options.no_auth && listening.public_url.is_some() {
            return Err(Error::conflict(
                "--no-auth cannot be used with --public-url, because everyone who reached that address \
                 would be a teacher",
            ));
        }
        let acceptor = listening.tls.as_ref().map(|(chain, key)| tls::acceptor(chain, key)).transpose()?;
        let (tcp, address) = listen(&listening.address, check).await?;
        let scheme = if acceptor.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{address}");
        let own_url = || SiteUrl::parse(&format!("{scheme}://{}", port::reachable(address)));
        let site = listening.public_url.clone().map_or_else(own_url, Ok)?;
        let no_auth = options.no_auth;
        let metrics = match &listening.metrics {
            Some(address) => Some(listen(address, |_| Ok(())).await?),
            None => None,
        };
        let lock = {
            let folder = folder.clone();
            blocking(move |_| folder.lock_daemon()).await?
        };
        let options = Options { site: Some(site.clone()), ..options };
        let service = Service::start(folder.clone(), ProcessKind::Daemon, options).await?;
        // It is only for cards that are printed while no daemon serves, and the history can be read on a full disk.
        _ = folder.write_last_site(&site);
        let pages = Site {
            has_tls: acceptor.is_some(),
            port: address.port(),
            public_url: listening.public_url,
            no_auth,
            folder_id: service.folder_id().into(),
        };
        let gate = gate(&service, standard_services().await?);
        let metrics_url = metrics.map(|(listener, address)| {
            service.tasks().spawn_until_stopped(super::metrics::serve(service.clone(), listener));
            format!("http://{address}/metrics")
        });
        let stop = Some(service.tasks());

        let mut listeners = JoinSet::new();
        #[cfg(unix)]
        match socket::bind(&folder) {
            Ok(socket) => {
                listeners.spawn(port::serve(
                    server(),
                    gate.clone().local(),
                    None,
                    port::sockets(socket),
                    stop,
                ));
            }
            Err(error) => {
                tracing::warn!(%error, "no local socket; commands will open the data folder themselves")
            }
        }
        let incoming = TcpIncoming::from(tcp).with_nodelay(Some(true));
        let incoming = match acceptor {
            Some(acceptor) => port::sockets(tls::secured(incoming, acceptor)),
            None => port::sockets(incoming),
        };
        let pages = Some(web::router(service.clone(), pages));
        port::allow_many_connections();
        listeners.spawn(port::serve(server().accept_http1(true), gate, pages, incoming, stop));
        tracing::info!(%address, data = %folder.path().display(), "serving");
        Ok(Self { url, site, metrics_url, service, folder, listeners, _lock: lock })
    }

    pub async fn stop(self) {
        #[cfg(unix)]
        let _ = self.folder.at_socket(|path| std::fs::remove_file(path));
        self.service.stop().await;
        _ = tokio::time::timeout(FAREWELL, self.listeners.join_all()).await;
        tracing::info!(data = %self.folder.path().display(), "stopped");
    }
}

fn server() -> Server {
    // Pings find a client that has vanished, so that its run does not stay `running`.
    Server::builder().http2_keepalive_interval(Some(Duration::from_secs(30))).max_concurrent_streams(256)
}

/// Health, and both versions of reflection.
async fn standard_services() -> Result<Routes> {
    let failed =
        |error: &dyn std::error::Error| Error::Internal(format!("the API's descriptors are broken: {error}"));
    let descriptors: prost_types::FileDescriptorSet =
        prost::Message::decode(DESCRIPTORS).map_err(|error| failed(&error))?;
    let (reporter, health) = tonic_health::server::health_reporter();
    for file in &descriptors.file {
        for service in &file.service {
            reporter
                .set_service_status(format!("{}.{}", file.package(), service.name()), ServingStatus::Serving)
                .await;
        }
    }
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            // With these, grpcurl can print an error's details.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let v1 = reflection().build_v1().map_err(|error| failed(&error))?;
    let v1alpha = reflection().build_v1alpha().map_err(|error| failed(&error))?;
    // A client that is told to compress does so in every call.
    let routes = Routes::new(health.accept_compressed(Gzip));
    Ok(routes.add_service(v1.accept_compressed(Gzip)).add_service(v1alpha.accept_compressed(Gzip)))
}

#[cfg(unix)]
mod socket {
    use tokio::net::UnixListener;
    use tokio_stream::wrappers::UnixListenerStream;

    use crate::data_folder::{DataFolder, make_private};

    /// The caller holds the daemon's lock, so any socket there is a dead daemon's.
    pub fn bind(folder: &DataFolder) -> std::io::Result<UnixListenerStream> {
        folder.at_socket(|path| {
            _ = std::fs::remove_file(path);
            let listener = UnixListener::bind(path)?;
            make_private(path)?;
            Ok(UnixListenerStream::new(listener))
        })
    }
}

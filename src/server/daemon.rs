//! The daemon: the services on a TCP port and on the data folder's socket.

use std::fs::File;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;

use super::{routes, server};
use crate::api::DESCRIPTORS;
use crate::data_folder::DataFolder;
use crate::judge::{Judge, Options, Role, blocking};
use crate::model::{Error, Result};

/// How long clients get to hear that the daemon is stopping.
const FAREWELL: Duration = Duration::from_secs(1);

pub struct Daemon {
    pub address: SocketAddr,
    judge: Arc<Judge>,
    folder: DataFolder,
    listeners: JoinSet<Result<(), tonic::transport::Error>>,
    _lock: File,
}

impl Daemon {
    /// Calls are answered from the moment that this returns.
    pub async fn start(folder: DataFolder, listen: &str, options: Options) -> Result<Self> {
        let cannot_listen = |error: std::io::Error| {
            Error::Conflict(match error.kind() {
                ErrorKind::AddrInUse => {
                    format!("{listen} is already in use; choose another port with --listen")
                }
                ErrorKind::InvalidInput => {
                    format!("expected an address such as 127.0.0.1:50051, found {listen}")
                }
                _ => format!("cannot listen on {listen}: {error}"),
            })
        };
        let tcp = TcpListener::bind(listen).await.map_err(cannot_listen)?;
        let address = tcp.local_addr().map_err(cannot_listen)?;
        let lock = {
            let folder = folder.clone();
            blocking(move |_| folder.lock_daemon()).await?
        };
        let judge = Judge::start(folder.clone(), Role::Daemon, options).await?;
        let routes = with_standard_services(routes(&judge)).await?;
        let stopped = || judge.stopping.clone().cancelled_owned();

        let mut listeners = JoinSet::new();
        #[cfg(unix)]
        match socket::bind(&folder) {
            Ok(socket) => {
                listeners.spawn(
                    server().add_routes(routes.clone()).serve_with_incoming_shutdown(socket, stopped()),
                );
            }
            Err(error) => {
                tracing::warn!(%error, "no local socket; commands will open the data folder themselves")
            }
        }
        let incoming = TcpIncoming::from(tcp).with_nodelay(Some(true));
        listeners.spawn(server().add_routes(routes).serve_with_incoming_shutdown(incoming, stopped()));
        tracing::info!(%address, data = %folder.path().display(), "serving");
        Ok(Self { address, judge, folder, listeners, _lock: lock })
    }

    pub async fn stop(self) {
        #[cfg(unix)]
        let _ = self.folder.at_socket(|path| std::fs::remove_file(path));
        self.judge.stop().await;
        _ = tokio::time::timeout(FAREWELL, self.listeners.join_all()).await;
        tracing::info!(data = %self.folder.path().display(), "stopped");
    }
}

/// Adds health, and both versions of reflection.
async fn with_standard_services(routes: Routes) -> Result<Routes> {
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
    Ok(routes
        .add_service(health)
        .add_service(reflection().build_v1().map_err(|error| failed(&error))?)
        .add_service(reflection().build_v1alpha().map_err(|error| failed(&error))?))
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

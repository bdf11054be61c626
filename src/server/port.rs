//! Shares one port between gRPC and the web pages.

use std::io;
use std::net::{IpAddr, SocketAddr};

use axum::Router;
use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, Stream, StreamExt, TryFutureExt, TryStreamExt};
use tonic::body::Body;
use tonic::codegen::http::{Request, Version, header};
use tonic::transport::Server;
use tower::ServiceExt;

use super::gate::Gate;
use crate::api::transport::{Duplex, Socket};
use crate::tasks::Tasks;

/// Another site's page can have a browser send a request here, but not with both of these.
fn is_grpc(request: &Request<Body>) -> bool {
    let kind = request.headers().get(header::CONTENT_TYPE);
    request.version() == Version::HTTP_2
        && kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
}

/// The connections that come to one listener.
pub type Sockets = BoxStream<'static, io::Result<Socket>>;

pub fn sockets<T: Duplex + 'static>(incoming: impl Stream<Item = io::Result<T>> + Send + 'static) -> Sockets {
    incoming.map_ok(|socket| Box::new(socket) as Socket).boxed()
}

/// Answers until the tasks `stop`, if there are any. With no `pages`, all that comes is taken for gRPC.
pub fn serve(
    server: Server,
    gate: Gate,
    pages: Option<Router>,
    incoming: Sockets,
    stop: Option<&Tasks>,
) -> BoxFuture<'static, Result<(), tonic::transport::Error>> {
    let answer = move |request: Request<Body>| match &pages {
        Some(pages) if !is_grpc(&request) => {
            pages.clone().oneshot(request).map_ok(|page| page.map(Body::new)).boxed()
        }
        _ => gate.clone().serve(request).boxed(),
    };
    let stopped = stop.map_or_else(|| std::future::pending().boxed(), |tasks| tasks.stopped().boxed());
    server.serve_with_incoming_shutdown(tower::service_fn(answer), incoming, stopped).boxed()
}

/// For a daemon that listens on every address, the one that others on the network most likely reach it by.
pub fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(network_address().unwrap_or(IpAddr::from([127, 0, 0, 1])));
    }
    address
}

#[cfg(unix)]
fn network_address() -> Option<IpAddr> {
    use nix::net::if_::InterfaceFlags;
    let in_use = nix::ifaddrs::getifaddrs()
        .ok()?
        .filter(|interface| interface.flags.contains(InterfaceFlags::IFF_RUNNING));
    let mut addresses = in_use.filter_map(|interface| Some(interface.address?.as_sockaddr_in()?.ip()));
    addresses.find(|address| !address.is_loopback() && !address.is_link_local()).map(IpAddr::from)
}

#[cfg(not(unix))]
fn network_address() -> Option<IpAddr> {
    None
}

/// Each browser keeps several connections, and the usual limit of 1,024 open files is not enough for a year group.
pub fn allow_many_connections() {
    #[cfg(unix)]
    {
        use nix::sys::resource::{Resource, getrlimit, setrlimit};
        if let Ok((usual, most)) = getrlimit(Resource::RLIMIT_NOFILE) {
            _ = setrlimit(Resource::RLIMIT_NOFILE, most.min(65_536).max(usual), most);
        }
    }
}

//! Shares one port between gRPC and the web pages.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use axum::Router;
use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, Stream, StreamExt, TryFutureExt, TryStreamExt};
#[cfg(unix)]
use nix::net::if_::InterfaceFlags;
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
        address.set_ip(network_address().unwrap_or(Ipv4Addr::LOCALHOST.into()));
    }
    address
}

#[cfg(unix)]
fn network_address() -> Option<IpAddr> {
    let interfaces = nix::ifaddrs::getifaddrs().ok()?;
    first_network_address(
        interfaces.filter_map(|interface| Some((interface.flags, interface.address?.as_sockaddr_in()?.ip()))),
    )
}

/// The interface matters as well as the address: WSL 2 puts 10.255.255.254 on the loopback interface.
#[cfg(unix)]
fn first_network_address(addresses: impl IntoIterator<Item = (InterfaceFlags, Ipv4Addr)>) -> Option<IpAddr> {
    let is_reachable = |(flags, address): &(InterfaceFlags, Ipv4Addr)| {
        let is_connected =
            flags.contains(InterfaceFlags::IFF_RUNNING) && !flags.contains(InterfaceFlags::IFF_LOOPBACK);
        is_connected && !address.is_loopback() && !address.is_link_local()
    };
    addresses.into_iter().find(is_reachable).map(|(_, address)| address.into())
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

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn an_address_on_the_loopback_interface_is_never_given_to_students() {
        let running = InterfaceFlags::IFF_RUNNING;
        let loopback = running | InterfaceFlags::IFF_LOOPBACK;
        let as_in_wsl = [
            (loopback, Ipv4Addr::LOCALHOST),
            (loopback, Ipv4Addr::new(10, 255, 255, 254)),
            (running, Ipv4Addr::new(192, 0, 2, 7)),
        ];
        assert_eq!(first_network_address(as_in_wsl), Some([192, 0, 2, 7].into()));
        assert_eq!(first_network_address(as_in_wsl.into_iter().take(2)), None);
    }
}

//! Shares one port between gRPC and the web pages.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};

use axum::Router;
use futures_util::TryFutureExt;
use futures_util::future::BoxFuture;
use tonic::body::Body;
use tonic::codegen::http::{Request, Response, Version, header};
use tower::ServiceExt;

use super::gate::Gate;

/// Another site's page can have a browser send a request here, but not with both of these.
fn is_grpc(request: &Request<Body>) -> bool {
    let kind = request.headers().get(header::CONTENT_TYPE);
    request.version() == Version::HTTP_2
        && kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
}

/// What is to come of one request.
type Answer = BoxFuture<'static, Result<Response<Body>, Infallible>>;

pub fn shared(
    gate: Gate,
    pages: Router,
) -> impl tower::Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future = Answer> + Clone
{
    tower::service_fn(move |request: Request<Body>| -> Answer {
        if is_grpc(&request) {
            Box::pin(gate.clone().oneshot(request))
        } else {
            Box::pin(pages.clone().oneshot(request).map_ok(|page| page.map(Body::new)))
        }
    })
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

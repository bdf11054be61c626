//! The client's end of the API. It takes and gives the model's types.

mod admin;
mod assignments;
mod classes;
mod comments;
mod connect;
mod contests;
mod exports;
mod grading;
mod history;
mod lti;
mod marks;
mod problems;
mod questions;
mod rubrics;
mod staff;
mod suites;
mod upload;

use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::metadata::{Ascii, MetadataValue};
use tonic::service::interceptor::InterceptedService;
use tonic::{Request, Status, Streaming};

pub use self::history::FollowEvent;
pub use self::problems::Exported;
pub use self::upload::{CaseSender, UploadEvent, UploadRequest, case_channel};
use crate::api::transport::{Incoming, Method, Raw, decoded, encoded, only_message};
use crate::api::{FromWire, LARGE_MESSAGE_BYTES, error_from};
use crate::model::{Error, Result, random_hex};

/// How long a daemon that has gone away gets to come back.
const PATIENCE: Duration = Duration::from_secs(30);

const LARGEST_PAGE: i32 = 1000;

type Channel = InterceptedService<tonic::transport::Channel, Bearer>;

/// Puts a token on every call.
#[derive(Clone)]
struct Bearer(Option<MetadataValue<Ascii>>);

impl tonic::service::Interceptor for Bearer {
    fn call(&mut self, mut request: tonic::Request<()>) -> Result<tonic::Request<()>, Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.clone());
        }
        Ok(request)
    }
}

/// A way to the judge, which becomes a client once it has a token.
pub struct Connection {
    channel: tonic::transport::Channel,
    is_local: bool,
    /// A daemon is known to be at the other end, so if it goes it may well come back.
    has_daemon: bool,
}

/// Makes calls, and rides out a restart of the daemon.
#[derive(Clone)]
pub struct Client {
    channel: Channel,
    /// The judge has the same files as this process.
    is_local: bool,
    has_daemon: bool,
}

/// When the connection to the daemon was lost, if it has been.
#[derive(Default)]
struct Outage(Option<Instant>);

impl Client {
    pub fn new(connection: Connection, token: Option<&str>) -> Result<Self> {
        let value = token.map(|token| format!("Bearer {token}").parse::<MetadataValue<Ascii>>()).transpose();
        let mut value = value.map_err(|_| {
            Error::invalid(
                "token",
                "the token is not valid, because it contains characters that tokens never have",
            )
        })?;
        value.iter_mut().for_each(|value| value.set_sensitive(true));
        let Connection { channel, is_local, has_daemon } = connection;
        Ok(Self { channel: InterceptedService::new(channel, Bearer(value)), is_local, has_daemon })
    }

    /// Pauses before another try, or gives the error back if there should be none.
    async fn wait_out(&self, outage: &mut Outage, error: Error) -> Result<()> {
        if !matches!(error, Error::Stopped | Error::Unreachable(_)) || !self.has_daemon {
            return Err(error);
        }
        if outage.0.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return Err(Error::unreachable(format!(
                "the connection to the daemon was lost and could not be restored within {PATIENCE:?}"
            )));
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
        Ok(())
    }

    /// Repeats `attempt`, which must be safe to repeat, for as long as the daemon may be restarting.
    async fn retrying<T>(&self, mut attempt: impl AsyncFnMut() -> Result<T>) -> Result<T> {
        let mut outage = Outage::default();
        loop {
            let began = Instant::now();
            let error = match attempt().await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            // A call that was held open for long shows that the daemon was there.
            if began.elapsed() > PATIENCE {
                outage = Outage::default();
            }
            self.wait_out(&mut outage, error).await?;
        }
    }

    /// Begins a call, once.
    async fn open(
        &self,
        path: &'static str,
        requests: BoxStream<'static, Bytes>,
    ) -> Result<Streaming<Bytes>, Status> {
        // An answer may name every student of the largest roster.
        let mut grpc = Grpc::new(self.channel.clone()).max_decoding_message_size(2 * LARGE_MESSAGE_BYTES);
        grpc.ready().await.map_err(|error| Status::unknown(error.to_string()))?;
        let request = Request::new(requests);
        let path = PathAndQuery::from_static(path);
        Ok(grpc.streaming(request, path, Raw).await?.into_inner())
    }

    /// Begins a call, once, whose requests are still to come.
    async fn exchange<M: Method>(
        &self,
        requests: impl Stream<Item = M> + Send + 'static,
    ) -> Result<Incoming<M::Reply>> {
        self.open(M::PATH, requests.map(encoded).boxed()).await.map(Incoming::new).map_err(error_from)
    }

    /// Makes a call, once, that has one message each way.
    async fn ask(&self, path: &'static str, request: Bytes) -> Result<Bytes, Status> {
        only_message(self.open(path, stream::iter(vec![request]).boxed()).await?).await
    }

    async fn call<M: Method>(&self, request: M) -> Result<M::Reply> {
        decoded(self.call_in_bytes(M::PATH, encoded(request)).await?).map_err(error_from)
    }

    async fn call_in_bytes(&self, path: &'static str, request: Bytes) -> Result<Bytes> {
        self.retrying(async || self.ask(path, request.clone()).await.map_err(error_from)).await
    }

    /// Gives a streamed reply as it comes. Only its beginning is tried again.
    async fn call_for_stream<M: Method>(
        &self,
        request: M,
    ) -> Result<impl Stream<Item = Result<M::Reply>> + use<M>> {
        let request = encoded(request);
        let open = async || {
            self.open(M::PATH, stream::iter(vec![request.clone()]).boxed()).await.map_err(error_from)
        };
        Ok(self.retrying(open).await?.map(|reply| reply.and_then(decoded).map_err(error_from)))
    }

    /// Gathers all of a streamed reply, and begins again if that is cut short.
    async fn call_for_all<M: Method>(&self, requests: impl IntoIterator<Item = M>) -> Result<Vec<M::Reply>> {
        let replies =
            self.call_for_all_in_bytes(M::PATH, requests.into_iter().map(encoded).collect()).await?;
        replies.into_iter().map(|reply| decoded(reply).map_err(error_from)).collect()
    }

    async fn call_for_all_in_bytes(&self, path: &'static str, requests: Vec<Bytes>) -> Result<Vec<Bytes>> {
        let gather =
            async || self.open(path, stream::iter(requests.clone()).boxed()).await?.try_collect().await;
        self.retrying(async || gather().await.map_err(error_from)).await
    }
}

/// With a request id, a call that changes something can safely be sent twice.
fn new_request_id() -> Result<String> {
    random_hex(16)
}

fn joined<T>(pieces: Vec<T>, data: impl Fn(T) -> Bytes) -> Vec<u8> {
    Vec::from_iter(pieces.into_iter().map(data)).concat()
}

/// Follows page tokens. `fetch` gives a page's items and the next token.
fn pages<W: FromWire<M>, M>(
    fetch: impl AsyncFn(String) -> Result<(Vec<W>, String)>,
) -> impl Stream<Item = Result<Vec<M>>> {
    stream::try_unfold((fetch, Some(String::new())), |(fetch, token)| async move {
        let Some(token) = token else { return Ok(None) };
        let (items, next) = fetch(token).await?;
        Ok(Some((items.to_model()?, (fetch, Some(next).filter(|next| !next.is_empty())))))
    })
}

//! The client's end of the API. It takes and gives the model's types.

mod admin;
mod assignments;
mod classes;
mod comments;
mod connect;
mod grading;
mod history;
mod marks;
mod problems;
mod suites;
mod upload;

use std::time::{Duration, Instant};

use futures_util::{Stream, TryStreamExt, stream};
use tonic::metadata::{Ascii, MetadataValue};
use tonic::service::interceptor::InterceptedService;
use tonic::{Response, Status};

pub use self::problems::Exported;
pub use self::upload::{CaseSender, UploadEvent, UploadRequest, case_channel};
use crate::api::{FromWire, error_from};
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

/// Counts how long the daemon has been away.
#[derive(Default)]
struct Outage(Option<Instant>);

impl Client {
    pub fn new(connection: Connection, token: Option<&str>) -> Result<Self> {
        let value = token.map(|token| format!("Bearer {token}").parse::<MetadataValue<Ascii>>()).transpose();
        let mut value = value.map_err(|_| {
            Error::invalid("token", "that is not a token, since it has characters that none has")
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
            return Err(Error::Unreachable(format!(
                "the daemon went away and did not come back within {PATIENCE:?}"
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

    async fn call<R: Clone, T>(
        &self,
        request: R,
        send: impl AsyncFn(Channel, R) -> Result<Response<T>, Status>,
    ) -> Result<T> {
        self.retrying(async || answer(send(self.channel.clone(), request.clone())).await).await
    }

    /// Gathers all of a streamed reply, and begins again if that is cut short.
    async fn call_for_all<R: Clone, T>(
        &self,
        request: R,
        send: impl AsyncFn(Channel, R) -> Result<Response<tonic::Streaming<T>>, Status>,
    ) -> Result<Vec<T>> {
        self.retrying(async || {
            replies(answer(send(self.channel.clone(), request.clone())).await?).try_collect().await
        })
        .await
    }
}

async fn answer<T>(call: impl Future<Output = Result<Response<T>, Status>>) -> Result<T> {
    call.await.map(Response::into_inner).map_err(error_from)
}

/// Lets a call that changes something be sent again.
fn new_request_id() -> Result<String> {
    random_hex(16)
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

fn replies<T>(stream: tonic::Streaming<T>) -> impl Stream<Item = Result<T>> {
    stream.map_err(error_from)
}

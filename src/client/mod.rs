//! The client's end of the API. It takes and gives the model's types.

mod admin;
mod assignments;
mod connect;
mod grading;
mod history;
mod marks;
mod suites;
mod upload;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures_util::{Stream, TryStreamExt, stream};
use tonic::metadata::{Ascii, MetadataValue};
use tonic::service::interceptor::InterceptedService;
use tonic::{Response, Status};

pub use self::upload::{CaseSender, UploadEvent, UploadRequest, case_channel};
use crate::api::{FromWire, error_from};
use crate::model::{Error, Result};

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
pub struct Connection(tonic::transport::Channel);

#[derive(Clone)]
pub struct Client {
    channel: Channel,
    /// A daemon that has never answered is not waited for.
    has_answered: Arc<AtomicBool>,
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
        Ok(Self {
            channel: InterceptedService::new(connection.0, Bearer(value)),
            has_answered: Arc::default(),
        })
    }

    /// Pauses before another try, or gives the error back if there should be none.
    async fn wait_out(&self, outage: &mut Outage, error: Error) -> Result<()> {
        if !matches!(error, Error::Stopped | Error::Unreachable(_))
            || !self.has_answered.load(Ordering::Relaxed)
        {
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

    async fn call_once<T>(&self, call: impl Future<Output = Result<Response<T>, Status>>) -> Result<T> {
        let reply = call.await.map_err(error_from)?;
        self.has_answered.store(true, Ordering::Relaxed);
        Ok(reply.into_inner())
    }

    /// Makes a call that is safe to repeat, riding out a restart of the daemon.
    async fn call<R: Clone, T>(
        &self,
        request: R,
        send: impl AsyncFn(Channel, R) -> Result<Response<T>, Status>,
    ) -> Result<T> {
        let mut outage = Outage::default();
        loop {
            let began = Instant::now();
            match self.call_once(send(self.channel.clone(), request.clone())).await {
                Ok(reply) => return Ok(reply),
                Err(error) => {
                    // A call that was held open for long shows that the daemon was there.
                    if began.elapsed() > PATIENCE {
                        outage = Outage::default();
                    }
                    self.wait_out(&mut outage, error).await?;
                }
            }
        }
    }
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

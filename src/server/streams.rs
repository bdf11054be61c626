//! Replies that are streamed, and the waits on a client that go with them.

use bytes::Bytes;
use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Response, Status};

use super::{Api, Reply};
use crate::api::transport::{Incoming, is_too_large};
use crate::model::{Error, Limits, PIECE_BYTES, Result};
use crate::tasks::Tasks;

pub type Outgoing<T> = BoxStream<'static, Result<T, Status>>;

/// The sending end of a streamed reply.
pub struct Outbox<T> {
    sender: mpsc::Sender<T>,
    tasks: Tasks,
    pub limits: Limits,
}

impl<T> Clone for Outbox<T> {
    fn clone(&self) -> Self {
        Self { sender: self.sender.clone(), tasks: self.tasks.clone(), limits: self.limits }
    }
}

impl<T> Outbox<T> {
    /// Waits until the client has room.
    pub async fn send(&self, message: T) -> Result<()> {
        unless_idle(self.limits, self.sender.send(message)).await?.map_err(|_| Error::Stopped)
    }

    /// Sends at least one piece, even of nothing.
    pub async fn send_in_pieces(&self, mut data: Bytes, message: impl Fn(Bytes) -> T) -> Result<()> {
        while data.len() > PIECE_BYTES {
            self.send(message(data.split_to(PIECE_BYTES))).await?;
        }
        self.send(message(data)).await
    }

    /// Does `work` unless the service stops or the client goes first.
    pub async fn while_wanted<R>(&self, work: impl Future<Output = Result<R>>) -> Result<R> {
        tokio::select! {
            done = self.tasks.unless_stopped(work) => done,
            () = self.sender.closed() => Err(Error::Stopped),
        }
    }
}

impl Api {
    /// Streams what `produce` sends, and then its error if it fails. It is dropped once it is not wanted.
    pub fn stream<T, F>(&self, produce: impl FnOnce(Outbox<T>) -> F) -> Reply<Outgoing<T>>
    where
        T: Send + 'static,
        F: Future<Output = Result<()>> + Send + 'static,
    {
        self.stream_to_its_end(|outbox| {
            let work = produce(outbox.clone());
            async move { outbox.while_wanted(work).await }
        })
    }

    /// Like [`Self::stream`], but the producer is never dropped early, so it can clean up. It must notice for itself
    /// that the client has gone.
    pub fn stream_to_its_end<T, F>(&self, produce: impl FnOnce(Outbox<T>) -> F) -> Reply<Outgoing<T>>
    where
        T: Send + 'static,
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let (sender, messages) = mpsc::channel(2);
        let tasks = self.0.tasks();
        let ended =
            tasks.spawn_to_its_end(produce(Outbox { sender, tasks: tasks.clone(), limits: self.0.limits() }));
        let failure =
            stream::once(ended).filter_map(|ended| async { ended.err().map(|error| Err(error.into())) });
        Ok(Response::new(ReceiverStream::new(messages).map(Ok).chain(failure).boxed()))
    }
}

/// Streams messages that are all at hand.
pub fn all_at_once<T: Send + 'static>(
    messages: impl Iterator<Item = T> + Send + 'static,
) -> Reply<Outgoing<T>> {
    Ok(Response::new(stream::iter(messages).map(Ok).boxed()))
}

/// Waits on a client, but not for ever.
async fn unless_idle<T>(limits: Limits, wait: impl Future<Output = T>) -> Result<T> {
    tokio::time::timeout(limits.idle_time(), wait).await.map_err(|_| limits.idle_refusal())
}

/// `None` at the stream's end. `too_large` is the error for a message that tonic will not take.
pub async fn next_message<T: prost::Message + Default>(
    inbound: &mut Incoming<T>,
    limits: Limits,
    too_large: impl FnOnce() -> String,
) -> Result<Option<T>> {
    unless_idle(limits, inbound.message()).await?.map_err(|status| match is_too_large(&status) {
        true => Error::limit(too_large()),
        false => Error::invalid("step", format!("a message could not be read: {}", status.message())),
    })
}

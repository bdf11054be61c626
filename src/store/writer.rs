//! The one writer. Jobs that are waiting share a transaction, and so one flush to disk; each has a
//! savepoint, so that a job that fails takes no other with it.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use sqlx::{Connection, SqliteConnection};
use tokio::sync::{Mutex, OwnedMutexGuard, mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::model::{Error, Result};

/// The writer's connection, inside a transaction.
pub type Db = OwnedMutexGuard<SqliteConnection>;

/// A result that is ready once it is on disk.
pub type Pending<T> = BoxFuture<'static, Result<T>>;

/// Tells a job's caller how the commit went.
type Reply = Box<dyn FnOnce(Result<()>) + Send>;

struct Job {
    work: Box<dyn FnOnce(Db) -> BoxFuture<'static, Result<()>> + Send>,
    reply: Reply,
}

const SMALL_JOBS_A_COMMIT: usize = 256;
const BULK_JOBS_A_COMMIT: usize = 16;

#[derive(Clone)]
pub struct Writer {
    small: mpsc::Sender<Job>,
    bulk: mpsc::Sender<Job>,
    closing: CancellationToken,
    closed: CancellationToken,
}

impl Writer {
    pub fn spawn(connection: SqliteConnection) -> Self {
        let (small, small_jobs) = mpsc::channel(SMALL_JOBS_A_COMMIT);
        let (bulk, bulk_jobs) = mpsc::channel(BULK_JOBS_A_COMMIT);
        let writer =
            Self { small, bulk, closing: CancellationToken::new(), closed: CancellationToken::new() };
        let task = Task { connection: Arc::new(Mutex::new(connection)), small: small_jobs, bulk: bulk_jobs };
        let closed = writer.closed.clone().drop_guard();
        tokio::spawn(task.run(writer.closing.clone()).map(move |()| drop(closed)));
        writer
    }

    /// Commits a small job, ahead of any bulk ones.
    pub async fn write<T, F>(&self, work: impl FnOnce(Db) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        enqueue(&self.small, work).await.await
    }

    /// Queues a large job, waiting only for room. Bulk jobs are done in order.
    pub async fn write_bulk<T, F>(&self, work: impl FnOnce(Db) -> F + Send + 'static) -> Pending<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        enqueue(&self.bulk, work).await
    }

    pub async fn close(&self) {
        self.closing.cancel();
        self.closed.cancelled().await;
    }
}

async fn enqueue<T, F>(lane: &mpsc::Sender<Job>, work: impl FnOnce(Db) -> F + Send + 'static) -> Pending<T>
where
    T: Send + 'static,
    F: Future<Output = Result<T>> + Send + 'static,
{
    let (send_value, value) = oneshot::channel();
    let (send_outcome, outcome) = oneshot::channel();
    let job = Job {
        work: Box::new(|db| work(db).map(|done| done.map(|value| _ = send_value.send(value))).boxed()),
        reply: Box::new(|outcome| _ = send_outcome.send(outcome)),
    };
    // If the writer has gone, the job is dropped and both receivers say so.
    _ = lane.send(job).await;
    Box::pin(async move {
        outcome.await.map_err(|_| Error::Stopped)??;
        value.await.map_err(|_| Error::Stopped)
    })
}

struct Task {
    connection: Arc<Mutex<SqliteConnection>>,
    small: mpsc::Receiver<Job>,
    bulk: mpsc::Receiver<Job>,
}

impl Task {
    async fn run(mut self, closing: CancellationToken) {
        loop {
            let (first, is_bulk) = tokio::select! {
                biased;
                Some(job) = self.small.recv() => (job, false),
                Some(job) = self.bulk.recv() => (job, true),
                () = closing.cancelled() => break,
            };
            let mut replies = Vec::new();
            let outcome = self.commit_group(first, is_bulk, &mut replies).await;
            if outcome.is_err() {
                _ = self.execute("ROLLBACK").await;
            }
            for reply in replies {
                reply(outcome.clone());
            }
        }
        if let Some(connection) = Arc::into_inner(self.connection) {
            _ = connection.into_inner().close().await;
        }
    }

    async fn commit_group(&mut self, first: Job, is_bulk: bool, replies: &mut Vec<Reply>) -> Result<()> {
        let mut next = Some(first);
        let mut done = 0;
        while let Some(Job { work, reply }) = next {
            replies.push(reply);
            self.execute(if done == 0 {
                "BEGIN IMMEDIATE; SAVEPOINT job"
            } else {
                "RELEASE job; SAVEPOINT job"
            })
            .await?;
            if let Err(error) = work(self.connection.clone().lock_owned().await).await {
                // Some failures, such as a full disk, have ended the whole transaction.
                self.execute("ROLLBACK TO job").await.map_err(|_| error.clone())?;
                if let Some(reply) = replies.pop() {
                    reply(Err(error));
                }
            }
            done += 1;
            next = if is_bulk {
                (done < BULK_JOBS_A_COMMIT && self.small.is_empty())
                    .then(|| self.bulk.try_recv().ok())
                    .flatten()
            } else {
                (done < SMALL_JOBS_A_COMMIT).then(|| self.small.try_recv().ok()).flatten()
            };
        }
        self.execute("COMMIT").await
    }

    async fn execute(&self, sql: &'static str) -> Result<()> {
        sqlx::query(sql).execute(&mut *self.connection.lock().await).await?;
        Ok(())
    }
}

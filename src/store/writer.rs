//! The one writer. Writes that are waiting share a transaction, and so one flush to disk; each has a
//! savepoint, so that one that fails takes no other with it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use sqlx::{Connection, SqliteConnection};
use tokio::sync::{Mutex, OwnedMutexGuard, mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

use crate::model::{Error, Result};
use crate::tasks::{Parcel, contain_panic};

/// How long a write waits for those of other processes.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A wait for the lock that is longer than this is shown to the user, and is given up if the process is stopping.
const LONG_WAIT: Duration = Duration::from_secs(1);

const SMALL_WRITES_A_COMMIT: usize = 256;
const BULK_WRITES_A_COMMIT: usize = 16;
/// No more bulk writes join a transaction that is this old.
const BULK_COMMIT_AFTER: Duration = Duration::from_millis(20);

/// A result that is ready once it is on disk.
pub type Pending<T> = BoxFuture<'static, Result<T>>;

type HeldConnection = OwnedMutexGuard<SqliteConnection>;

/// What one write does.
pub type WriteWork = Box<dyn FnOnce(HeldConnection) -> BoxFuture<'static, Result<Parcel>> + Send>;

/// Shows whether this process has been waiting for a lock that another holds.
#[derive(Clone, Default)]
pub struct LockWait(Arc<AtomicBool>);

impl LockWait {
    pub fn is_waiting(&self) -> bool {
        self.0.load(Relaxed)
    }

    /// Shows as waiting for as long as `work` is overdue.
    pub async fn during<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        if let Ok(done) = tokio::time::timeout(LONG_WAIT, &mut work).await {
            return done;
        }
        self.0.store(true, Relaxed);
        work.inspect(|_| self.0.store(false, Relaxed)).await
    }
}

/// How a write takes its turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WriteLane {
    /// Ahead of bulk writes.
    Small,
    /// Like a small write, but it is rolled back.
    Rehearsal,
    /// In order, and even if its caller has gone.
    Bulk,
}

/// A write that waits for its turn.
struct Write {
    lane: WriteLane,
    asked: Instant,
    work: Box<dyn FnOnce(HeldConnection) -> BoxFuture<'static, Result<()>> + Send>,
    committed: oneshot::Sender<Result<()>>,
}

impl Write {
    fn is_abandoned(&self) -> bool {
        self.lane != WriteLane::Bulk && self.committed.is_closed()
    }
}

/// The way to hand writes to the [`WriteLoop`].
#[derive(Clone)]
pub struct Writer {
    small: mpsc::Sender<Write>,
    bulk: mpsc::Sender<Write>,
    stopping: CancellationToken,
    closing: CancellationToken,
    closed: CancellationToken,
    /// Changes with each commit.
    pub commits: watch::Receiver<()>,
}

impl Writer {
    /// The connection's own wait for a lock must be short, since nothing can break into it.
    pub fn spawn(connection: SqliteConnection, lock_wait: LockWait) -> Self {
        let (small, small_writes) = mpsc::channel(SMALL_WRITES_A_COMMIT);
        let (bulk, bulk_writes) = mpsc::channel(BULK_WRITES_A_COMMIT);
        let (stopping, closing, closed) = Default::default();
        let (committed, commits) = watch::channel(());
        let writer = Self { small, bulk, stopping, closing, closed, commits };
        let write_loop = WriteLoop {
            connection: Arc::new(Mutex::new(connection)),
            small: small_writes,
            bulk: bulk_writes,
            lock_wait,
            stopping: writer.stopping.clone(),
            committed,
        };
        let closed = writer.closed.clone().drop_guard();
        tokio::spawn(write_loop.run(writer.closing.clone()).map(move |()| drop(closed)));
        writer
    }

    /// Waits only for room in the lane.
    pub async fn enqueue(&self, lane: WriteLane, work: WriteWork) -> Pending<Parcel> {
        let (send_value, value) = oneshot::channel();
        let (committed, outcome) = oneshot::channel();
        let work = |connection| {
            let keep_value = async move { work(connection).await.map(|value| _ = send_value.send(value)) };
            contain_panic(keep_value).boxed()
        };
        let write = Write { lane, asked: Instant::now(), work: Box::new(work), committed };
        // If the loop has ended, the write is dropped and both receivers say so.
        _ = if lane == WriteLane::Bulk { &self.bulk } else { &self.small }.send(write).await;
        Box::pin(async move {
            outcome.await.map_err(|_| Error::Stopped)??;
            value.await.map_err(|_| Error::Stopped)
        })
    }

    /// From now on, a write that another process holds up for long fails.
    pub fn stop_waiting(&self) {
        self.stopping.cancel();
    }

    pub async fn close(&self) {
        self.closing.cancel();
        self.closed.cancelled().await;
    }
}

/// Owns the connection that writes.
struct WriteLoop {
    connection: Arc<Mutex<SqliteConnection>>,
    small: mpsc::Receiver<Write>,
    bulk: mpsc::Receiver<Write>,
    lock_wait: LockWait,
    stopping: CancellationToken,
    committed: watch::Sender<()>,
}

impl WriteLoop {
    async fn run(mut self, closing: CancellationToken) {
        loop {
            let first = tokio::select! {
                biased;
                Some(write) = self.small.recv() => write,
                Some(write) = self.bulk.recv() => write,
                () = closing.cancelled() => break,
            };
            let Some(first) = self.lock_wait.during(self.begin(first)).await else { continue };
            let mut callers = Vec::new();
            let outcome = self.commit_group(first, &mut callers).await;
            if outcome.is_err() {
                _ = execute(&self.connection, "ROLLBACK").await;
            }
            self.committed.send_replace(());
            for caller in callers {
                _ = caller.send(outcome.clone());
            }
        }
        if let Some(connection) = Arc::into_inner(self.connection) {
            _ = connection.into_inner().close().await;
        }
    }

    /// Takes the database's lock for `first`, and gives it back unless it has failed or is no longer wanted.
    async fn begin(&self, first: Write) -> Option<Write> {
        // A savepoint's journal goes to a file once it has eight pages. A bulk write changes a few dozen old pages,
        // which are quicker kept in memory, but any other write may change a whole table.
        let begin = match first.lane {
            WriteLane::Bulk => "PRAGMA temp_store = MEMORY; BEGIN IMMEDIATE; SAVEPOINT write",
            _ => "PRAGMA temp_store = DEFAULT; BEGIN IMMEDIATE; SAVEPOINT write",
        };
        while !first.is_abandoned() {
            let is_stopping = self.stopping.is_cancelled();
            let error = match execute(&self.connection, begin).await {
                Ok(()) => return Some(first),
                Err(Error::Locked) if is_stopping && first.asked.elapsed() > LONG_WAIT => Error::Stopped,
                Err(Error::Locked) if first.asked.elapsed() < PATIENCE => continue,
                Err(error) => error,
            };
            _ = first.committed.send(Err(error));
            break;
        }
        None
    }

    async fn commit_group(
        &mut self,
        first: Write,
        callers: &mut Vec<oneshot::Sender<Result<()>>>,
    ) -> Result<()> {
        let is_bulk = first.lane == WriteLane::Bulk;
        let mut next = Some(first);
        let mut done = 0;
        let began = Instant::now();
        while let Some(write) = next {
            if !write.is_abandoned() {
                callers.push(write.committed);
                if done > 0 {
                    execute(&self.connection, "RELEASE write; SAVEPOINT write").await?;
                }
                if let Err(error) = (write.work)(self.connection.clone().lock_owned().await).await {
                    // Some failures, such as a full disk, have ended the whole transaction.
                    execute(&self.connection, "ROLLBACK TO write").await.map_err(|_| error.clone())?;
                    _ = callers.pop().map(|caller| caller.send(Err(error)));
                } else if write.lane == WriteLane::Rehearsal {
                    execute(&self.connection, "ROLLBACK TO write").await?;
                }
            }
            done += 1;
            next = match is_bulk {
                true if done < BULK_WRITES_A_COMMIT
                    && began.elapsed() < BULK_COMMIT_AFTER
                    && self.small.is_empty() =>
                {
                    self.bulk.try_recv().ok()
                }
                false if done < SMALL_WRITES_A_COMMIT => self.small.try_recv().ok(),
                _ => None,
            };
        }
        execute(&self.connection, "COMMIT").await
    }
}

async fn execute(connection: &Mutex<SqliteConnection>, sql: &'static str) -> Result<()> {
    sqlx::query(sql).execute(&mut *connection.lock().await).await?;
    Ok(())
}

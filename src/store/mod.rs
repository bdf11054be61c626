//! The SQLite database. This is the only module with SQL. It does not decide which work counts, or whose it is.
//!
//! Reads are methods of [`Db`], and writes of [`Tx`].

mod accounts;
mod assignments;
mod authors;
mod case_rows;
mod cases;
mod clarifications;
mod classes;
mod clocks;
mod columns;
mod comments;
mod courses;
mod disclosure;
mod drafts;
mod exercise_drafts;
mod files;
mod gradings;
mod history;
mod identities;
mod lab;
mod late_days;
mod ledger;
mod left_out;
mod open;
mod outbox;
mod packages;
mod platforms;
mod problem_access;
mod program_files;
mod publications;
mod queue;
mod requests;
mod rosters;
mod rubrics;
mod rulings;
mod runs;
mod sign_ins;
mod students;
mod submissions;
mod suites;
mod tags;
mod teams;
mod terms;
mod tidying;
mod tokens;
mod transfers;
mod tries;
mod unreadable;
mod upkeep;
mod uploads;
mod writer;

use std::ops::{Deref, DerefMut};

use futures_util::{FutureExt, TryFutureExt};
use jiff::Timestamp;
use sqlx::pool::PoolConnection;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Sqlite, SqliteConnection, SqlitePool, Transaction};
use tokio::sync::OwnedMutexGuard;

pub use self::cases::CaseQuery;
pub use self::courses::{Activity, PlatformCourse};
pub use self::files::FileChunk;
pub use self::history::HistorySearch;
pub use self::identities::{Identity, NewIdentity};
pub use self::outbox::OutboxEntry;
pub use self::queue::{Claim, Handover, Line};
pub use self::rosters::RosterState;
pub use self::runs::Lease;
pub use self::sign_ins::{Credential, CredentialHolder};
pub use self::submissions::{SubmissionRecord, WorkKey};
pub use self::unreadable::Unreadable;
pub use self::upkeep::Chore;
pub use self::uploads::{NewUpload, UploadEnd};
pub use self::writer::{LockWait, Pending};
use self::writer::{WriteLane, Writer};
use crate::model::{Clock, Error, OwnerId, Result};
use crate::tasks::Parcel;

/// One database, with one writer and several readers.
#[derive(Clone)]
pub struct Store {
    readers: SqlitePool,
    writer: Writer,
    /// For the rare work that needs a connection of its own.
    options: SqliteConnectOptions,
    /// The process that this is, for the runs that it begins.
    owner: OwnerId,
    clock: Clock,
}

/// A connection to read from. There are only a few, so never wait for another while you hold one.
pub struct Db {
    held: Held,
    clock: Clock,
}

/// Where a [`Db`]'s connection comes from.
enum Held {
    Reader(PoolConnection<Sqlite>),
    Snapshot(Transaction<'static, Sqlite>),
    Writer(OwnedMutexGuard<SqliteConnection>),
}

/// The writer's connection, inside a transaction. Nothing else changes while it is held.
pub struct Tx {
    db: Db,
    owner: OwnerId,
}

impl Db {
    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn sql(&mut self) -> &mut SqliteConnection {
        match &mut self.held {
            Held::Reader(connection) => connection,
            Held::Snapshot(transaction) => transaction,
            Held::Writer(connection) => connection,
        }
    }
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Db {
        &mut self.db
    }
}

impl Store {
    /// Each read sees all that was committed before it.
    pub async fn read(&self) -> Result<Db> {
        Ok(Db { held: Held::Reader(self.readers.acquire().await?), clock: self.clock.clone() })
    }

    /// All reads see the same moment.
    pub async fn snapshot(&self) -> Result<Db> {
        Ok(Db { held: Held::Snapshot(self.readers.begin().await?), clock: self.clock.clone() })
    }

    /// Changes with each commit of this process.
    pub fn commits(&self) -> tokio::sync::watch::Receiver<()> {
        self.writer.commits.clone()
    }

    /// Commits all that `work` does, or none of it if it fails. It is not begun once its caller has gone.
    pub async fn write<T, F>(&self, work: impl FnOnce(Tx) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.enqueue(WriteLane::Small, work).await.await
    }

    /// Does all that [`Self::write`] would, and then undoes it.
    pub async fn rehearse<T, F>(&self, work: impl FnOnce(Tx) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.enqueue(WriteLane::Rehearsal, work).await.await
    }

    /// Rehearses `work` in a dry run, and otherwise writes it.
    pub async fn write_unless<T, F>(
        &self,
        dry_run: bool,
        work: impl FnOnce(Tx) -> F + Send + 'static,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.enqueue(if dry_run { WriteLane::Rehearsal } else { WriteLane::Small }, work).await.await
    }

    async fn enqueue<T, F>(&self, lane: WriteLane, work: impl FnOnce(Tx) -> F + Send + 'static) -> Pending<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let owner = self.owner.clone();
        let clock = self.clock.clone();
        let work = |connection| {
            work(Tx { db: Db { held: Held::Writer(connection), clock }, owner }).map_ok(Parcel::new).boxed()
        };
        self.writer.enqueue(lane, Box::new(work)).await.map(|committed| committed?.open()).boxed()
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        const BUSY: i32 = 5;
        const FULL: i32 = 13;
        const CANNOT_GROW_INDEX: i32 = 4874;
        let Some(database) = error.as_database_error() else {
            return match error {
                sqlx::Error::PoolClosed => Self::Stopped,
                _ => Self::Internal(format!("the database failed: {error}")),
            };
        };
        match database.code().and_then(|code| code.parse::<i32>().ok()) {
            Some(FULL | CANNOT_GROW_INDEX) => Self::DiskFull,
            Some(code) if code & 0xFF == BUSY => Self::Locked,
            _ => Self::Internal(format!("the database failed: {}", database.message())),
        }
    }
}

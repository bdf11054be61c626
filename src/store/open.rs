//! Opens the database, creating or migrating it.

use std::path::Path;

use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, SqliteConnection};

use super::Store;
use super::writer::{LockWait, PATIENCE, Writer};
use crate::model::{Clock, Error, OwnerId, Result};

static MIGRATOR: Migrator = sqlx::migrate!();

impl Store {
    /// The caller must hold the data folder's setup lock: sqlx takes none on SQLite.
    pub async fn open(path: &Path, owner: OwnerId, lock_wait: LockWait, clock: Clock) -> Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename(path)
            .busy_timeout(PATIENCE)
            .foreign_keys(true)
            // A whole page of rows crosses from SQLite's thread without a wait.
            .row_buffer_size(1024)
            .synchronous(SqliteSynchronous::Full)
            .disable_statement_logging();
        let connection = prepare(&options).await.map_err(|error| match error {
            Error::Internal(cause) => Error::Internal(format!("cannot open {}: {cause}", path.display())),
            other => other,
        })?;
        let readers = SqlitePoolOptions::new()
            .max_connections(4)
            .test_before_acquire(false)
            .acquire_timeout(PATIENCE)
            .connect_lazy_with(options.clone().pragma("query_only", "ON"));
        Ok(Self { readers, writer: Writer::spawn(connection, lock_wait), options, owner, clock })
    }

    /// From now on, a write that another process holds up for long fails, so that stopping is quick.
    pub fn stop_waiting(&self) {
        self.writer.stop_waiting();
    }

    /// Finishes the writes that are queued, and leaves the database in its one file.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

async fn prepare(options: &SqliteConnectOptions) -> Result<SqliteConnection> {
    let mut db = options.connect().await?;
    let applied = applied_migrations(&mut db).await?;
    if applied.iter().any(|&version| !MIGRATOR.version_exists(version)) {
        return Err(Error::Internal("a newer snapjudge wrote it; upgrade this one".into()));
    }
    // Larger pages halve an upload's system calls. Only a new file takes this up.
    sqlx::raw_sql("PRAGMA page_size = 8192").execute(&mut db).await?;
    // After a large upload, the size limit gives the log's disk space back.
    sqlx::raw_sql("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864").execute(&mut db).await?;
    MIGRATOR.run_direct(None, &mut db, false).await.map_err(|error| match error {
        MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
        other => Error::Internal(other.to_string()),
    })?;
    // The writer tries again by itself, for as long as its caller still waits.
    sqlx::raw_sql("PRAGMA busy_timeout = 200").execute(&mut db).await?;
    Ok(db)
}

/// Reads only, so that a file that is not ours is left as it is.
async fn applied_migrations(db: &mut SqliteConnection) -> Result<Vec<i64>> {
    let tables: Vec<String> =
        sqlx::query_scalar("SELECT name FROM sqlite_schema WHERE type = 'table'").fetch_all(&mut *db).await?;
    let has = |name: &str| tables.iter().any(|table| table == name);
    match tables.len() {
        0 => Ok(Vec::new()),
        n if has("_sqlx_migrations") && (n == 1 || has("case_blocks")) => {
            Ok(sqlx::query_scalar("SELECT version FROM _sqlx_migrations").fetch_all(db).await?)
        }
        _ => Err(Error::Internal("it is not a snapjudge database".into())),
    }
}

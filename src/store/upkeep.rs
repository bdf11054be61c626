//! Looking after the database as a whole.

use std::path::Path;
use std::time::Duration;

use sqlx::{ConnectOptions, Connection};
use strum::IntoStaticStr;

use super::{Db, Store, Tx};
use crate::model::{Error, Result};

/// Writes stand still while a scrub waits for readers, so it does not wait long.
const SCRUB_PATIENCE: Duration = Duration::from_secs(5);

/// Work that is owed to the database, and that one transaction of SQL cannot do.
#[derive(Clone, Copy, IntoStaticStr)]
pub enum Chore {
    /// Work from an older format is to be put under the ids that its rosters give.
    #[strum(serialize = "match students")]
    MatchStudents,
    /// Rows were deleted that must not linger in the file.
    #[strum(serialize = "scrub")]
    Scrub,
}

impl Store {
    /// `path` must be missing or empty.
    pub async fn copy_to(&self, path: &Path) -> Result<()> {
        let mut db = self.options.connect().await?;
        sqlx::query("VACUUM INTO ?").bind(path.to_string_lossy().as_ref()).execute(&mut db).await?;
        Ok(db.close().await?)
    }

    /// Clears deleted rows out of the file's free pages and out of its log.
    pub async fn scrub(&self) -> Result<()> {
        let mut db = self.options.clone().busy_timeout(SCRUB_PATIENCE).connect().await?;
        sqlx::query("VACUUM").execute(&mut db).await?;
        let was_held_up: bool =
            sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut db).await?;
        db.close().await?;
        if was_held_up { Err(Error::Locked) } else { Ok(()) }
    }
}

impl Db {
    /// What SQLite finds wrong with the file, if anything.
    pub async fn faults(&mut self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok'
             UNION ALL SELECT DISTINCT 'a row of ' || \"table\" || ' has lost its row of ' || parent FROM pragma_foreign_key_check LIMIT 5",
        );
        Ok(query.fetch_all(self.sql()).await?)
    }

    pub async fn has_chore(&mut self, chore: Chore) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM chores WHERE name = ?");
        Ok(query.bind(<&str>::from(chore)).fetch_optional(self.sql()).await?.is_some())
    }
}

impl Tx {
    pub async fn add_chore(&mut self, chore: Chore) -> Result<()> {
        sqlx::query("INSERT OR IGNORE INTO chores VALUES (?)")
            .bind(<&str>::from(chore))
            .execute(self.sql())
            .await?;
        Ok(())
    }

    pub async fn finish_chore(&mut self, chore: Chore) -> Result<()> {
        sqlx::query("DELETE FROM chores WHERE name = ?")
            .bind(<&str>::from(chore))
            .execute(self.sql())
            .await?;
        Ok(())
    }
}

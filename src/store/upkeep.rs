//! Looking after the database as a whole.

use std::path::Path;
use std::time::Duration;

use sqlx::{ConnectOptions, Connection};
use strum::IntoStaticStr;

use super::outbox::HELD;
use super::{Db, Store, Tx};
use crate::model::{Error, Result};

/// Writes stand still while a scrub waits for readers, so it does not wait long.
const SCRUB_PATIENCE: Duration = Duration::from_secs(5);

/// Maintenance that has yet to be done, because it does not fit in one SQL transaction.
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
    /// Writes a backup, which also holds the language settings if there are any. `path` must be missing or empty.
    pub async fn copy_to(&self, path: &Path, language_settings: Option<&[u8]>) -> Result<()> {
        let path = path.to_string_lossy();
        let mut db = self.options.connect().await?;
        sqlx::query("VACUUM INTO ?").bind(path.as_ref()).execute(&mut db).await?;
        sqlx::query("ATTACH ? AS backup").bind(path.as_ref()).execute(&mut db).await?;
        // An unfinished backup is thrown away, so it needs no journal file beside it.
        sqlx::query("PRAGMA backup.journal_mode = MEMORY").execute(&mut db).await?;
        // By the time that a backup is restored, a platform may have newer marks, which these must not replace.
        sqlx::query(
            "UPDATE backup.mark_outbox SET accepted = NULL;
             UPDATE backup.mark_outbox SET due = ?, trouble = ? WHERE due IS NOT NULL",
        )
        .bind(HELD)
        .bind("it comes from a backup, and the platform may have a newer mark; check it, and then try again")
        .execute(&mut db)
        .await?;
        if let Some(content) = language_settings {
            sqlx::query("INSERT INTO backup.backed_up_language_settings VALUES (?)")
                .bind(content)
                .execute(&mut db)
                .await?;
        }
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

    /// Present only in a backup that has just been restored.
    pub async fn backed_up_language_settings(&mut self) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar("SELECT content FROM backed_up_language_settings");
        Ok(query.fetch_optional(self.sql()).await?)
    }

    pub async fn folder_id(&mut self) -> Result<String> {
        Ok(sqlx::query_scalar("SELECT id FROM folder").fetch_one(self.sql()).await?)
    }

    pub async fn has_chore(&mut self, chore: Chore) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM chores WHERE name = ?");
        Ok(query.bind(<&str>::from(chore)).fetch_optional(self.sql()).await?.is_some())
    }
}

impl Tx {
    pub async fn remove_backed_up_language_settings(&mut self) -> Result<()> {
        sqlx::query("DELETE FROM backed_up_language_settings").execute(self.sql()).await?;
        Ok(())
    }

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

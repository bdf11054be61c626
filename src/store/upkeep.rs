//! Looking after the database as a whole.

use std::path::Path;

use sqlx::{ConnectOptions, Connection};

use super::Store;
use super::writer::Db;
use crate::model::{Error, Result, StudentId};

impl Store {
    pub async fn copy_to(&self, path: &Path) -> Result<()> {
        let mut db = self.options.connect().await?;
        sqlx::query("VACUUM INTO ?").bind(path.to_string_lossy().as_ref()).execute(&mut db).await?;
        Ok(db.close().await?)
    }

    /// Erases a student, and gives how many submissions they had.
    pub async fn forget(&self, student: StudentId, dry_run: bool) -> Result<i64> {
        let work = move |mut db: Db| async move {
            // Work that came before the roster is stored under the id that it came with.
            let query = sqlx::query_scalar(
                "SELECT id FROM students WHERE id = ?1
                 UNION SELECT submissions.student FROM roster_aliases JOIN submissions USING (assignment)
                       WHERE roster_aliases.student = ?1 AND lower(submissions.student) = lower(alias)
                         AND submissions.student NOT IN (SELECT student FROM rosters)",
            );
            let ids: Vec<StudentId> = query.bind(&student).fetch_all(&mut *db).await?;
            if ids.is_empty() {
                return Err(Error::NotFound(format!("nothing is stored about {student}")));
            }
            let mut submissions = 0;
            for id in ids {
                let theirs = "SELECT id FROM submissions WHERE student = ?1
                              AND (?1 = ?2 OR assignment IN (SELECT assignment FROM rosters WHERE student = ?2))";
                let found: Vec<i64> =
                    sqlx::query_scalar(theirs).bind(&id).bind(&student).fetch_all(&mut *db).await?;
                submissions += found.len() as i64;
                for submission in found.into_iter().filter(|_| !dry_run) {
                    sqlx::query("DELETE FROM submissions WHERE id = ?")
                        .bind(submission)
                        .execute(&mut *db)
                        .await?;
                }
                if !dry_run && id != student {
                    let query = sqlx::query(
                        "DELETE FROM students WHERE id = ?1 AND id NOT IN (SELECT student FROM submissions)",
                    );
                    query.bind(&id).execute(&mut *db).await?;
                }
            }
            if !dry_run {
                sqlx::query("DELETE FROM students WHERE id = ?").bind(&student).execute(&mut *db).await?;
            }
            Ok(submissions)
        };
        let submissions = self.writer.write(work).await?;
        if !dry_run {
            // Deleted rows linger in free pages and in the log.
            let mut db = self.options.connect().await?;
            sqlx::query("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)").execute(&mut db).await?;
            db.close().await?;
        }
        Ok(submissions)
    }

    /// What SQLite finds wrong with the file, if anything.
    pub async fn faults(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok'
             UNION ALL SELECT DISTINCT 'a row of ' || \"table\" || ' has lost its row of ' || parent FROM pragma_foreign_key_check LIMIT 5",
        );
        Ok(query.fetch_all(&self.readers).await?)
    }
}

//! What teachers have typed into the exercise editor and not yet saved.

use jiff::{SignedDuration, Timestamp};

use super::columns::{Time, json_rows};
use super::{Db, Tx};
use crate::model::{Digest, Result};

/// A draft that nobody has touched for this long is deleted.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(24 * 90);

impl Db {
    /// The newest, if several tabs have each left one.
    pub async fn exercise_draft(
        &mut self,
        owner: &str,
        problem: &str,
    ) -> Result<Option<(Timestamp, String)>> {
        let query = sqlx::query_as(
            "SELECT saved, content FROM exercise_drafts WHERE owner = ? AND problem = ? ORDER BY saved DESC LIMIT 1",
        );
        let found: Option<(Time, String)> =
            query.bind(owner).bind(problem).fetch_optional(self.sql()).await?;
        Ok(found.map(|(saved, content)| (saved.0, content)))
    }
}

impl Tx {
    pub async fn set_exercise_draft(
        &mut self,
        [owner, problem, id]: [&str; 3],
        content: &str,
        files: &[Digest],
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT OR REPLACE INTO exercise_drafts VALUES (?1, ?2, ?3, ?4, ?5, ?6);
             DELETE FROM exercise_drafts WHERE saved < ?7",
        );
        let query = query
            .bind(owner)
            .bind(problem)
            .bind(id)
            .bind(Time(self.now()))
            .bind(content)
            .bind(json_rows(files));
        query.bind(Time(self.now() - KEPT_FOR)).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn remove_exercise_draft(&mut self, [owner, problem, id]: [&str; 3]) -> Result<()> {
        let query = sqlx::query("DELETE FROM exercise_drafts WHERE owner = ? AND problem = ? AND id = ?");
        query.bind(owner).bind(problem).bind(id).execute(self.sql()).await?;
        Ok(())
    }
}

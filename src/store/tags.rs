//! Problems' tags.

use super::columns::json_rows;
use super::{Db, Tx};
use crate::model::{Result, SuiteName};

impl Db {
    /// In the order that the teacher gave them.
    pub async fn tags(&mut self, problem: &SuiteName) -> Result<Vec<String>> {
        let query = sqlx::query_scalar("SELECT tag FROM problem_tags WHERE problem = ? ORDER BY position");
        Ok(query.bind(problem).fetch_all(self.sql()).await?)
    }
}

impl Tx {
    pub async fn set_tags(&mut self, problem: &SuiteName, tags: &[String]) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM problem_tags WHERE problem = ?1;
             INSERT INTO problem_tags SELECT ?1, key, value FROM json_each(?2)",
        );
        query.bind(problem).bind(json_rows(tags)).execute(self.sql()).await?;
        Ok(())
    }
}

//! The requests that have been done, so that one which is sent again is not done twice.

use super::{Db, Tx};
use crate::model::{RequestId, Result};

impl Db {
    /// The number that was kept with a request, if it has been done.
    pub async fn done_request(&mut self, request: Option<&RequestId>) -> Result<Option<i64>> {
        let query = sqlx::query_scalar("SELECT made FROM requests WHERE id = ?");
        Ok(query.bind(request).fetch_optional(self.sql()).await?)
    }
}

impl Tx {
    /// `made` is a number, such as a new row's id, from which the same answer can be given again.
    pub async fn add_request(&mut self, request: Option<&RequestId>, made: i64) -> Result<()> {
        let query = sqlx::query("INSERT INTO requests SELECT ?1, ?2 WHERE ?1 IS NOT NULL");
        query.bind(request).bind(made).execute(self.sql()).await?;
        Ok(())
    }

    /// Whether a request has been done. If not, it counts as done once this transaction commits.
    pub async fn was_done(&mut self, request: Option<&RequestId>) -> Result<bool> {
        let was_done = self.done_request(request).await?.is_some();
        if !was_done {
            self.add_request(request, 0).await?;
        }
        Ok(was_done)
    }
}

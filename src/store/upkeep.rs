//! Looking after the database as a whole.

use super::Store;
use crate::model::Result;

impl Store {
    /// What SQLite finds wrong with the file, if anything.
    pub async fn faults(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok'
             UNION ALL SELECT DISTINCT 'a row of ' || \"table\" || ' has lost its row of ' || parent FROM pragma_foreign_key_check LIMIT 5",
        );
        Ok(query.fetch_all(&self.readers).await?)
    }
}

//! When students' recent tries began.

use jiff::Timestamp;

use super::Tx;
use super::columns::Time;
use crate::model::{Result, StudentId};

impl Tx {
    /// Forgets everybody's tries from outside this span, and gives the times of one student's within it, oldest first.
    pub async fn tries_between(
        &mut self,
        student: &StudentId,
        since: Timestamp,
        now: Timestamp,
    ) -> Result<Vec<Timestamp>> {
        let query = sqlx::query("DELETE FROM tries WHERE created NOT BETWEEN ? AND ?");
        query.bind(Time(since)).bind(Time(now)).execute(self.sql()).await?;
        let query =
            sqlx::query_scalar::<_, Time>("SELECT created FROM tries WHERE student = ? ORDER BY created");
        Ok(query.bind(student).fetch_all(self.sql()).await?.into_iter().map(|time| time.0).collect())
    }

    pub async fn add_try(&mut self, student: &StudentId, now: Timestamp) -> Result<()> {
        sqlx::query("INSERT INTO tries VALUES (?, ?)")
            .bind(student)
            .bind(Time(now))
            .execute(self.sql())
            .await?;
        Ok(())
    }
}

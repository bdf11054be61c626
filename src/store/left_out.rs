//! The files that a teacher has left out of an assignment's imports.

use std::collections::HashSet;

use super::{Db, Tx};
use crate::model::{AssignmentName, Digest, Result, StudentId};

impl Db {
    pub async fn left_out(&mut self, assignment: &AssignmentName) -> Result<HashSet<Digest>> {
        let query = sqlx::query_scalar("SELECT digest FROM left_out WHERE assignment = ?");
        Ok(query.bind(assignment).fetch_all(self.sql()).await?.into_iter().collect())
    }

    /// The id that each of a student's imported submissions came with, and the fingerprint of its files.
    pub async fn imported_files(
        &mut self,
        assignment: &AssignmentName,
        student: &StudentId,
    ) -> Result<Vec<(StudentId, Digest)>> {
        let query = sqlx::query_as(
            "SELECT coalesce(authors.given_id, ?2), fingerprint FROM (
                 SELECT author, fingerprint FROM submissions WHERE assignment = ?1 AND student = ?2
                 UNION SELECT author, fingerprint FROM unreadable WHERE assignment = ?1 AND student = ?2)
             LEFT JOIN authors ON authors.id = author WHERE fingerprint IS NOT NULL",
        );
        Ok(query.bind(assignment).bind(student).fetch_all(self.sql()).await?)
    }
}

impl Tx {
    pub async fn add_left_out(&mut self, assignment: &AssignmentName, digest: Digest) -> Result<()> {
        let query = sqlx::query("INSERT OR IGNORE INTO left_out VALUES (?, ?)");
        query.bind(assignment).bind(digest).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn remove_left_out(&mut self, assignment: &AssignmentName, digest: Digest) -> Result<()> {
        let query = sqlx::query("DELETE FROM left_out WHERE assignment = ? AND digest = ?");
        query.bind(assignment).bind(digest).execute(self.sql()).await?;
        Ok(())
    }
}

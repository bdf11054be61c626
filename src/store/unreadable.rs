//! Work that was handed in, but could not be read.

use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{Time, whose};
use super::{Db, Tx};
use crate::model::{AssignmentName, AuthorId, Digest, Result, StudentId, SuiteName};

/// One hand-in that could not be read.
#[derive(FromRow)]
pub struct Unreadable {
    pub student: StudentId,
    /// `None` if it fits no part.
    pub part: Option<SuiteName>,
    pub author: Option<AuthorId>,
    pub attachment: Option<String>,
    pub fingerprint: Option<Digest>,
    pub cause: String,
    /// Other work stands in its place.
    pub resolved: bool,
}

impl Db {
    /// An assignment's, or one student's there. Oldest first.
    pub async fn unreadable(
        &mut self,
        assignment: &AssignmentName,
        student: Option<&StudentId>,
    ) -> Result<Vec<Unreadable>> {
        let sql = format!("SELECT * FROM unreadable WHERE {} ORDER BY id", whose("unreadable", student));
        Ok(sqlx::query_as(AssertSqlSafe(sql)).bind(assignment).bind(student).fetch_all(self.sql()).await?)
    }
}

impl Tx {
    pub async fn add_unreadable(&mut self, assignment: &AssignmentName, work: &Unreadable) -> Result<()> {
        sqlx::query(
            "INSERT INTO unreadable (assignment, student, part, author, attachment, fingerprint, cause, created, resolved)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(assignment)
        .bind(&work.student)
        .bind(&work.part)
        .bind(work.author)
        .bind(&work.attachment)
        .bind(work.fingerprint)
        .bind(&work.cause)
        .bind(Time::now())
        .bind(work.resolved)
        .execute(self.sql())
        .await?;
        Ok(())
    }

    /// Puts other work in the place of a student's for one part, or of theirs that fits none.
    pub async fn resolve_unreadable(
        &mut self,
        assignment: &AssignmentName,
        student: &StudentId,
        part: Option<&SuiteName>,
    ) -> Result<()> {
        let query = sqlx::query(
            "UPDATE unreadable SET resolved = TRUE WHERE assignment = ? AND student = ? AND part IS ?",
        );
        query.bind(assignment).bind(student).bind(part).execute(self.sql()).await?;
        Ok(())
    }
}

//! Authors: the ids and names that work has come with, and the student to whom each was matched.

use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{json_rows, whose};
use super::students::ARE_LISTED;
use super::{Db, Tx};
use crate::identity::names::fold;
use crate::model::{AssignmentName, Author, AuthorId, KnownAuthor, Result, StudentId};

/// A row of `authors`.
#[derive(FromRow)]
struct AuthorRow {
    id: AuthorId,
    assignment: AssignmentName,
    platform: String,
    given_id: StudentId,
    name: Option<String>,
    student: StudentId,
    matched: bool,
    inherited: bool,
}

impl From<AuthorRow> for KnownAuthor {
    fn from(row: AuthorRow) -> Self {
        let platform = Some(row.platform).filter(|platform| !platform.is_empty());
        let author = Author { id: row.given_id, name: row.name, platform };
        Self { key: row.id, author, student: row.student, matched: row.matched, inherited: row.inherited }
    }
}

impl Db {
    /// All of an assignment's, or one student's there.
    pub async fn authors(
        &mut self,
        assignment: &AssignmentName,
        student: Option<&StudentId>,
    ) -> Result<Vec<KnownAuthor>> {
        let sql = format!("SELECT * FROM authors WHERE {} ORDER BY id", whose("authors", student));
        let query = sqlx::query_as::<_, AuthorRow>(AssertSqlSafe(sql)).bind(assignment).bind(student);
        Ok(query.fetch_all(self.sql()).await?.into_iter().map(Into::into).collect())
    }

    /// Those of an assignment who gave this id, in any spelling and on any platform.
    pub async fn authors_with_id(
        &mut self,
        assignment: &AssignmentName,
        id: &StudentId,
    ) -> Result<Vec<KnownAuthor>> {
        let query = sqlx::query_as::<_, AuthorRow>(
            "SELECT * FROM authors WHERE folded = ? AND assignment = ? ORDER BY id",
        );
        let rows = query.bind(fold(id.as_str())).bind(assignment).fetch_all(self.sql()).await?;
        Ok(rows.into_iter().map(Into::into).collect())
    }

    /// The platform accounts that no roster has claimed, whose work is kept under any of these ids.
    pub async fn unclaimed_accounts(
        &mut self,
        ids: &[&StudentId],
    ) -> Result<Vec<(AssignmentName, KnownAuthor)>> {
        let query = sqlx::query_as::<_, AuthorRow>(
            "SELECT * FROM authors WHERE student IN (SELECT value FROM json_each(?)) AND NOT matched AND platform != ''",
        );
        let rows = query.bind(json_rows(ids.iter().map(|id| id.as_str()))).fetch_all(self.sql()).await?;
        Ok(rows.into_iter().map(|row| (row.assignment.clone(), row.into())).collect())
    }
}

impl Tx {
    /// An author who is stored already keeps their student.
    pub async fn add_author(
        &mut self,
        assignment: &AssignmentName,
        author: &Author,
        student: &StudentId,
        matched: bool,
    ) -> Result<KnownAuthor> {
        let row: AuthorRow = sqlx::query_as(
            "INSERT INTO authors (assignment, platform, given_id, folded, name, student, matched) VALUES (?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET matched = matched OR excluded.matched RETURNING *",
        )
        .bind(assignment)
        .bind(author.platform.as_deref().unwrap_or(""))
        .bind(&author.id)
        .bind(fold(author.id.as_str()))
        .bind(&author.name)
        .bind(student)
        .bind(matched)
        .fetch_one(self.sql())
        .await?;
        Ok(row.into())
    }

    /// Marks every author as having been made from an older format's rows. Only the upgrade calls this.
    pub async fn mark_authors_inherited(&mut self) -> Result<()> {
        sqlx::query("UPDATE authors SET inherited = TRUE").execute(self.sql()).await?;
        Ok(())
    }

    /// Notes that the roster has the students of these authors.
    pub async fn mark_authors_matched(&mut self, assignment: &AssignmentName) -> Result<()> {
        let query = sqlx::query(AssertSqlSafe(format!(
            "UPDATE authors SET matched = TRUE
             WHERE assignment = ?1 AND NOT matched AND student IN (SELECT student FROM ({ARE_LISTED}) WHERE assignment = ?1)"
        )));
        query.bind(assignment).execute(self.sql()).await?;
        Ok(())
    }

    /// Sets the author of any of the student's work in the assignment that has no author yet.
    pub async fn give_author(
        &mut self,
        assignment: &AssignmentName,
        student: &StudentId,
        author: AuthorId,
    ) -> Result<()> {
        let query = sqlx::query(
            "UPDATE submissions SET author = ?3 WHERE assignment = ?1 AND student = ?2 AND author IS NULL;
             UPDATE unreadable SET author = ?3 WHERE assignment = ?1 AND student = ?2 AND author IS NULL",
        );
        query.bind(assignment).bind(student).bind(author).execute(self.sql()).await?;
        Ok(())
    }

    /// Moves only the work that came from one author, with the rulings on that work.
    pub async fn move_author(&mut self, author: AuthorId, to: &StudentId) -> Result<()> {
        let query = sqlx::query(
            "UPDATE authors SET student = ?2 WHERE id = ?1;
             UPDATE unreadable SET student = ?2 WHERE author = ?1;
             UPDATE submissions SET student = ?2 WHERE author = ?1;
             UPDATE runs SET student = ?2 WHERE submission IN (SELECT id FROM submissions WHERE author = ?1);
             UPDATE rulings SET student = ?2 WHERE submission IN (SELECT id FROM submissions WHERE author = ?1)",
        );
        query.bind(author).bind(to).execute(self.sql()).await?;
        Ok(())
    }
}

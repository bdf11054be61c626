//! Comments on students' work.

use sqlx::FromRow;

use super::columns::{Time, of_their_team};
use super::teams::HAS_LEFT;
use super::{Db, Tx};
use crate::model::{
    AccountId, Advice, AssignmentName, Comment, CommentId, Error, NewComment, Result, RunId, StudentId,
    SubmissionId,
};

/// A row of `comments`.
#[derive(FromRow)]
struct CommentRow {
    id: CommentId,
    run: RunId,
    file: Option<String>,
    line: Option<i64>,
    text: String,
    written_by: String,
    account: Option<AccountId>,
    label: Option<String>,
    created: Time,
}

impl From<CommentRow> for Comment {
    fn from(CommentRow { id, run, file, line, text, written_by, label, created, .. }: CommentRow) -> Self {
        Self { id, run, file, line, text, by: written_by, label, created: created.0 }
    }
}

impl Db {
    /// Oldest first.
    pub async fn comments(&mut self, submission: SubmissionId) -> Result<Vec<Comment>> {
        let query =
            sqlx::query_as::<_, CommentRow>("SELECT * FROM comments WHERE submission = ? ORDER BY id");
        Ok(query.bind(submission).fetch_all(self.sql()).await?.into_iter().map(Into::into).collect())
    }

    /// Each of a student's submissions that has a comment, with its newest run.
    pub async fn commented_work(
        &mut self,
        assignment: &AssignmentName,
        student: &StudentId,
    ) -> Result<Vec<(SubmissionId, RunId)>> {
        let of_their_team = of_their_team();
        let query = sqlx::query_as(sqlx::AssertSqlSafe(format!(
            "SELECT id, (SELECT max(id) FROM runs WHERE submission = submissions.id) FROM submissions
             WHERE {of_their_team} AND (student = ?2 OR NOT EXISTS (
                 SELECT 1 FROM teams WHERE assignment = ?1 AND student = ?2 AND left_after < submissions.id AND {HAS_LEFT}))
             AND EXISTS (SELECT 1 FROM comments WHERE submission = submissions.id)
             ORDER BY id"
        )));
        Ok(query.bind(assignment).bind(student).fetch_all(self.sql()).await?)
    }

    /// With the account that wrote it.
    pub async fn comment(&mut self, id: CommentId) -> Result<(Comment, Option<AccountId>)> {
        let query = sqlx::query_as::<_, CommentRow>("SELECT * FROM comments WHERE id = ?");
        let unknown = || Error::not_found(format!("there is no comment {id}")).advising(Advice::ListComments);
        let row = query.bind(id).fetch_optional(self.sql()).await?.ok_or_else(unknown)?;
        let account = row.account;
        Ok((row.into(), account))
    }
}

impl Tx {
    pub async fn add_comment(
        &mut self,
        submission: SubmissionId,
        comment: &NewComment,
        account: Option<AccountId>,
        label: Option<&str>,
    ) -> Result<CommentId> {
        let inserted = sqlx::query("INSERT INTO comments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
            .bind(submission)
            .bind(comment.run)
            .bind(&comment.file)
            .bind(comment.line)
            .bind(&comment.text)
            .bind(&comment.by)
            .bind(account)
            .bind(label)
            .bind(Time(self.now()))
            .execute(self.sql())
            .await?;
        Ok(CommentId(inserted.last_insert_rowid()))
    }

    pub async fn remove_comment(&mut self, id: CommentId) -> Result<()> {
        sqlx::query("DELETE FROM comments WHERE id = ?").bind(id).execute(self.sql()).await?;
        Ok(())
    }
}

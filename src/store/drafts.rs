//! Students' drafts.

use jiff::Timestamp;
use sqlx::FromRow;

use super::columns::Time;
use super::program_files::FileOwner;
use super::submissions::HAS_KEY;
use super::{Db, Tx, WorkKey};
use crate::model::{
    AssignmentName, Draft, DraftFile, DraftId, EARLIER_DRAFTS, EarlierDraft, Edit, Result, StudentId,
};

const PREVIEW_CHARACTERS: usize = 1500;

/// A row of `drafts`.
#[derive(FromRow)]
struct DraftRow {
    id: DraftId,
    saved: Time,
    editor: String,
    edits: i64,
    file_name: String,
    source: String,
}

impl Db {
    /// The one with this id, or else the newest. Also gives the editor that saved it.
    pub async fn draft(&mut self, key: WorkKey<'_>, id: Option<DraftId>) -> Result<Option<(Draft, Edit)>> {
        let query = key.query_as(format!(
            "SELECT * FROM drafts WHERE {HAS_KEY} AND id = coalesce(?4, id) ORDER BY id DESC LIMIT 1"
        ));
        let found = query.bind(id).fetch_optional(self.sql()).await?;
        let Some(DraftRow { id, saved, editor, edits, file_name, source }) = found else { return Ok(None) };
        let file = DraftFile { file_name, source, others: self.other_files(FileOwner::Draft(id)).await? };
        Ok(Some((Draft { id, saved: saved.0, file }, Edit { base: None, editor, edits })))
    }

    /// Newest first.
    pub async fn earlier_drafts(&mut self, key: WorkKey<'_>) -> Result<Vec<EarlierDraft>> {
        let query = key.query_as::<(DraftId, Time, String, i64, String, Option<String>)>(format!(
            "SELECT id, saved, file_name, lines, substr(source, 1, {PREVIEW_CHARACTERS}),
                 (SELECT group_concat(file_name, char(10)) FROM draft_files WHERE draft = drafts.id)
             FROM drafts WHERE {HAS_KEY} ORDER BY id DESC LIMIT -1 OFFSET 1"
        ));
        let earlier =
            |(id, Time(saved), file_name, lines, preview, others): (_, _, _, _, _, Option<String>)| {
                EarlierDraft {
                    id,
                    saved,
                    file_name,
                    lines,
                    preview,
                    other_files: others.iter().flat_map(|names| names.lines()).map(String::from).collect(),
                }
            };
        Ok(query.fetch_all(self.sql()).await?.into_iter().map(earlier).collect())
    }

    /// The file name of the student's newest draft that has a name, in any assignment.
    pub async fn last_file_name(&mut self, student: &StudentId) -> Result<Option<String>> {
        let query = sqlx::query_scalar(
            "SELECT file_name FROM drafts WHERE student = ? AND file_name != '' ORDER BY id DESC LIMIT 1",
        );
        Ok(query.bind(student).fetch_optional(self.sql()).await?)
    }

    /// The students who have a draft that is waiting for their time to run out.
    pub async fn students_with_awaiting_drafts(
        &mut self,
        assignment: &AssignmentName,
    ) -> Result<Vec<StudentId>> {
        let query =
            sqlx::query_scalar("SELECT DISTINCT student FROM drafts WHERE assignment = ? AND awaits_the_end");
        Ok(query.bind(assignment).fetch_all(self.sql()).await?)
    }

    /// With `since`, only those who have saved a draft from that time on.
    pub async fn students_with_drafts(
        &mut self,
        assignment: &AssignmentName,
        since: Option<Timestamp>,
    ) -> Result<Vec<StudentId>> {
        let query = sqlx::query_scalar(
            "SELECT DISTINCT student FROM drafts WHERE assignment = ? AND lines > 0 AND saved >= coalesce(?, '')",
        );
        Ok(query.bind(assignment).bind(since.map(Time)).fetch_all(self.sql()).await?)
    }
}

impl Tx {
    /// Also deletes any earlier copy of the same draft, and the oldest drafts once there are too many.
    pub async fn add_draft(&mut self, key: WorkKey<'_>, file: &DraftFile, edit: &Edit) -> Result<DraftId> {
        let query = key.query_as::<(DraftId,)>(format!(
            "DELETE FROM drafts WHERE {HAS_KEY} AND file_name = ?7 AND source = ?9
                 AND id NOT IN (SELECT draft FROM draft_files);
             DELETE FROM drafts WHERE id IN (
                 SELECT id FROM drafts WHERE {HAS_KEY} ORDER BY id DESC LIMIT -1 OFFSET {EARLIER_DRAFTS});
             INSERT INTO drafts (assignment, student, suite, saved, editor, edits, file_name, lines, source)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) RETURNING id"
        ));
        let query = query.bind(Time(self.now())).bind(&edit.editor).bind(edit.edits).bind(&file.file_name);
        let query = query
            .bind(file.texts().map(|(_, text)| text.lines().count() as i64).sum::<i64>())
            .bind(&file.source);
        let (id,) = query.fetch_all(self.sql()).await?.pop().ok_or(sqlx::Error::RowNotFound)?;
        self.add_other_files(FileOwner::Draft(id), &file.others).await?;
        Ok(id)
    }

    /// Says whether a student's drafts are to be submitted when their time runs out. Gives whether that changed any.
    pub async fn set_drafts_awaiting(
        &mut self,
        assignment: &AssignmentName,
        student: &StudentId,
        awaits_the_end: bool,
    ) -> Result<bool> {
        let query = sqlx::query(
            "UPDATE drafts SET awaits_the_end = ?3 WHERE student = ?2 AND assignment = ?1 AND awaits_the_end != ?3",
        );
        Ok(query
            .bind(assignment)
            .bind(student)
            .bind(awaits_the_end)
            .execute(self.sql())
            .await?
            .rows_affected()
            > 0)
    }

    pub async fn remove_draft(&mut self, id: DraftId) -> Result<()> {
        sqlx::query("DELETE FROM drafts WHERE id = ?").bind(id).execute(self.sql()).await?;
        Ok(())
    }
}

//! Work that was handed in, but could not be read.

use jiff::Timestamp;
use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{Time, from_json, json_rows, whose};
use super::submissions::TimingColumns;
use super::{Db, Tx};
use crate::model::{AssignmentName, AuthorId, Digest, Result, SourceFile, StudentId, SuiteName, Timing};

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

/// When a hand-in that could not be read was handed in, and what it held.
pub struct UnreadableOrigin {
    pub timing: Timing,
    /// When it reached the judge.
    pub received: Timestamp,
    pub work: Unreadable,
    /// A hash of each of its files.
    pub files: Vec<Digest>,
}

/// A row of `unreadable` that has a hand-in time.
#[derive(FromRow)]
struct UnreadableOriginRow {
    #[sqlx(flatten)]
    timing: TimingColumns,
    created: Time,
    #[sqlx(flatten)]
    work: Unreadable,
    file_digests: String,
}

impl Db {
    /// Those of a student's that came in an import, oldest first.
    pub async fn unreadable_origins(
        &mut self,
        assignment: &AssignmentName,
        student: &StudentId,
    ) -> Result<Vec<UnreadableOrigin>> {
        let query = sqlx::query_as(
            "SELECT * FROM unreadable WHERE assignment = ? AND student = ? AND handed_in IS NOT NULL ORDER BY id",
        );
        let origin = |row: UnreadableOriginRow| {
            let files = from_json(&row.file_digests)?;
            Ok(UnreadableOrigin { timing: row.timing.into(), received: row.created.0, work: row.work, files })
        };
        query.bind(assignment).bind(student).fetch_all(self.sql()).await?.into_iter().map(origin).collect()
    }

    /// The source files that were kept of one of a student's submissions.
    pub async fn unreadable_files(
        &mut self,
        assignment: &AssignmentName,
        work: &Unreadable,
    ) -> Result<Vec<SourceFile>> {
        let query = sqlx::query_as(
            "SELECT DISTINCT file_name, source FROM unreadable_files JOIN unreadable ON id = unreadable_files.unreadable
             WHERE assignment = ? AND student = ? AND fingerprint = ? ORDER BY file_name",
        );
        let rows: Vec<(String, Vec<u8>)> =
            query.bind(assignment).bind(&work.student).bind(work.fingerprint).fetch_all(self.sql()).await?;
        Ok(rows
            .into_iter()
            .map(|(file_name, source)| SourceFile { file_name, source: source.into() })
            .collect())
    }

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
        .bind(Time(self.now()))
        .bind(work.resolved)
        .execute(self.sql())
        .await?;
        Ok(())
    }

    /// Notes when the work was handed in, and which files it held. It must be stored already, with a fingerprint.
    pub async fn set_unreadable_origin(
        &mut self,
        assignment: &AssignmentName,
        work: &Unreadable,
        timing: Timing,
        files: &[Digest],
    ) -> Result<()> {
        sqlx::query(
            "UPDATE unreadable SET handed_in = ?, late = ?, time_source = ?, file_digests = ?
             WHERE assignment = ? AND student = ? AND part IS ? AND attachment IS ? AND fingerprint = ?",
        )
        .bind(Time(timing.handed_in))
        .bind(timing.late)
        .bind(timing.source)
        .bind(json_rows(files))
        .bind(assignment)
        .bind(&work.student)
        .bind(&work.part)
        .bind(&work.attachment)
        .bind(work.fingerprint)
        .execute(self.sql())
        .await?;
        Ok(())
    }

    /// Does nothing unless the student has a submission with this fingerprint that could not be graded.
    pub async fn add_unreadable_file(
        &mut self,
        assignment: &AssignmentName,
        student: &StudentId,
        fingerprint: Digest,
        file: &SourceFile,
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT OR IGNORE INTO unreadable_files
             SELECT id, ?, ? FROM unreadable WHERE assignment = ? AND student = ? AND fingerprint = ?",
        );
        let query = query.bind(&file.file_name).bind(&file.source[..]);
        query.bind(assignment).bind(student).bind(fingerprint).execute(self.sql()).await?;
        Ok(())
    }

    /// Records that other work replaces the student's unreadable work for this part, or their work that fits no part.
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

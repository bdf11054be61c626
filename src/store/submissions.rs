//! Students' work.

use futures_util::TryStreamExt;
use jiff::Timestamp;
use sqlx::query::QueryAs;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{AssertSqlSafe, FromRow, Sqlite};

use super::columns::{Time, json_rows, of_their_team, whose};
use super::program_files::FileOwner;
use super::{Db, Tx};
use crate::model::{
    Assignment, AssignmentName, AuthorId, Digest, Origin, Part, Result, SheetAnswer, SourceFile, Sources,
    StoredSubmission, StoredWork, StudentId, SubmissionId, SubmissionKind, SuiteName, TimeSource, Timing,
};

/// The most answers of a sheet that one statement writes.
const ANSWERS_AN_INSERT: usize = 16_384;

const COLUMNS: &str =
    "id, digest, attachment, fingerprint, handed_in, late, time_source, received, suite_version";

/// Picks out one student's drafts for one part, or the submissions of their group.
#[derive(Clone, Copy)]
pub struct WorkKey<'a> {
    pub assignment: &'a Assignment,
    pub student: &'a StudentId,
    pub part: &'a Part,
}

/// A condition on the parameters that [`WorkKey::query_as`] binds.
pub(super) const HAS_KEY: &str = "assignment = ?1 AND student = ?2 AND suite = ?3";

/// Work that counts is never taken for a repeat of work that was submitted for practice.
const COUNTS: &str = "kind != 'practice'";

impl<'a> WorkKey<'a> {
    /// Like [`HAS_KEY`], but it also picks out the partners' submissions.
    fn condition(self) -> String {
        if self.assignment.has_teams { format!("{} AND suite = ?3", of_their_team()) } else { HAS_KEY.into() }
    }

    fn query(self, sql: String) -> QueryAs<'a, Sqlite, SubmissionRow, SqliteArguments> {
        self.query_as(sql)
    }

    pub(super) fn query_as<R>(self, sql: String) -> QueryAs<'a, Sqlite, R, SqliteArguments>
    where
        R: for<'r> FromRow<'r, SqliteRow>,
    {
        sqlx::query_as(AssertSqlSafe(sql))
            .bind(&self.assignment.name)
            .bind(self.student)
            .bind(&self.part.suite)
    }
}

/// All that is stored with a new submission but its content.
pub struct SubmissionRecord<'a> {
    pub key: WorkKey<'a>,
    pub author: Option<AuthorId>,
    pub digest: Digest,
    pub attachment: Option<&'a str>,
    pub fingerprint: Option<Digest>,
    pub timing: Timing,
    pub received: Timestamp,
    pub kind: SubmissionKind,
}

/// The three columns of `submissions` that make a [`Timing`].
#[derive(FromRow)]
pub(super) struct TimingColumns {
    handed_in: Time,
    late: Option<bool>,
    time_source: TimeSource,
}

impl From<TimingColumns> for Timing {
    fn from(columns: TimingColumns) -> Self {
        Self { handed_in: columns.handed_in.0, late: columns.late, source: columns.time_source }
    }
}

/// A row of `submissions`, without its work.
#[derive(FromRow)]
struct SubmissionRow {
    id: SubmissionId,
    digest: Digest,
    attachment: Option<String>,
    fingerprint: Option<Digest>,
    #[sqlx(flatten)]
    timing: TimingColumns,
    received: Time,
    suite_version: i64,
}

impl From<SubmissionRow> for StoredSubmission {
    fn from(row: SubmissionRow) -> Self {
        let SubmissionRow { id, digest, attachment, fingerprint, timing, received, suite_version } = row;
        Self {
            id,
            digest,
            attachment,
            fingerprint,
            timing: timing.into(),
            received: received.0,
            suite_version,
        }
    }
}

impl Db {
    /// When the student's submissions for a suite arrived within a span, in any assignment, oldest first.
    pub async fn submission_times(
        &mut self,
        student: &StudentId,
        suite: &SuiteName,
        since: Timestamp,
        now: Timestamp,
    ) -> Result<Vec<Timestamp>> {
        let query = sqlx::query_scalar::<_, Time>(
            "SELECT received FROM submissions WHERE student = ? AND suite = ? AND received BETWEEN ? AND ? ORDER BY received",
        );
        let times =
            query.bind(student).bind(suite).bind(Time(since)).bind(Time(now)).fetch_all(self.sql()).await?;
        Ok(times.into_iter().map(|time| time.0).collect())
    }

    /// The size of all a student's submissions outside archived classes. Each counts as at least `least` bytes.
    pub async fn stored_bytes_of(&mut self, student: &StudentId, least: usize) -> Result<usize> {
        let query = sqlx::query_scalar(
            "SELECT CAST(total(max(?, coalesce(length(source), 0)
                 + (SELECT total(length(source)) FROM submission_files WHERE submission = submissions.id)
                 + (SELECT total(length(given)) FROM sheet_answers WHERE submission = submissions.id))) AS INTEGER)
             FROM submissions WHERE student = ? AND assignment NOT IN (
                 SELECT assignments.name FROM assignments JOIN classes USING (roster) WHERE archived IS NOT NULL
             )",
        );
        let bytes: i64 = query.bind(least as i64).bind(student).fetch_one(self.sql()).await?;
        Ok(bytes as usize)
    }

    /// The submissions that have this work, or that came as these files.
    pub async fn same_content(
        &mut self,
        key: WorkKey<'_>,
        digest: Option<Digest>,
        fingerprint: Option<Digest>,
    ) -> Result<Vec<StoredSubmission>> {
        let has_key = key.condition();
        let query = key.query(format!(
            "SELECT {COLUMNS} FROM submissions WHERE {has_key} AND {COUNTS} AND digest = ?4
             UNION SELECT {COLUMNS} FROM submissions WHERE {has_key} AND {COUNTS} AND fingerprint = ?5"
        ));
        let rows = query.bind(digest).bind(fingerprint).fetch_all(self.sql()).await?;
        Ok(rows.into_iter().map(Into::into).collect())
    }

    pub async fn stored_last(&mut self, key: WorkKey<'_>) -> Result<Option<StoredSubmission>> {
        let has_key = key.condition();
        let query = key.query(format!(
            "SELECT {COLUMNS} FROM submissions WHERE {has_key} AND {COUNTS} ORDER BY id DESC LIMIT 1"
        ));
        Ok(query.fetch_optional(self.sql()).await?.map(Into::into))
    }

    /// The newest submission, if it has this work. It may be one for practice.
    pub async fn newest_with(
        &mut self,
        key: WorkKey<'_>,
        digest: Digest,
    ) -> Result<Option<StoredSubmission>> {
        let has_key = key.condition();
        let query = key.query(format!(
            "SELECT {COLUMNS} FROM submissions WHERE id = (SELECT max(id) FROM submissions WHERE {has_key}) AND digest = ?4"
        ));
        Ok(query.bind(digest).fetch_optional(self.sql()).await?.map(Into::into))
    }

    /// The submissions that use up an attempt, in the order that they were handed in.
    pub async fn regular_submissions(&mut self, key: WorkKey<'_>) -> Result<Vec<SubmissionId>> {
        let has_key = key.condition();
        let query = key.query_as(format!(
            "SELECT id FROM submissions WHERE {has_key} AND kind = 'regular' ORDER BY order_time, id"
        ));
        Ok(query.fetch_all(self.sql()).await?.into_iter().map(|(id,)| id).collect())
    }

    /// A submission that the judge stamped before its clock was set back counts as handed in already.
    pub async fn handed_in_last(
        &mut self,
        key: WorkKey<'_>,
        by: Timestamp,
    ) -> Result<Option<StoredSubmission>> {
        let has_key = key.condition();
        let query = key.query(format!(
            "SELECT {COLUMNS} FROM submissions WHERE {has_key} AND {COUNTS}
             AND (order_time <= ?4 OR (order_time > ?5 AND time_source IN ('arrival', 'student')))
             ORDER BY order_time DESC, id DESC LIMIT 1"
        ));
        Ok(query.bind(Time(by)).bind(Time(self.now())).fetch_optional(self.sql()).await?.map(Into::into))
    }

    /// Everybody's for one part, or those of one student's group, in the order that they were handed in. It leaves out practice.
    pub async fn submissions(
        &mut self,
        assignment: &AssignmentName,
        part: &SuiteName,
        student: Option<&StudentId>,
    ) -> Result<Vec<SubmissionId>> {
        let whose = if student.is_some() { of_their_team() } else { whose("submissions", None) };
        let sql = format!(
            "SELECT id FROM submissions WHERE {whose} AND suite = ?3 AND {COUNTS} ORDER BY order_time, id"
        );
        let query = sqlx::query_scalar(AssertSqlSafe(sql)).bind(assignment).bind(student).bind(part);
        Ok(query.fetch_all(self.sql()).await?)
    }

    pub async fn submissions_in(&mut self, assignment: &AssignmentName) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT count(*) FROM submissions WHERE assignment = ?");
        Ok(query.bind(assignment).fetch_one(self.sql()).await?)
    }

    /// Over all assignments.
    pub async fn submission_count(&mut self, student: &StudentId) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT count(*) FROM submissions WHERE student = ?");
        Ok(query.bind(student).fetch_one(self.sql()).await?)
    }

    pub async fn work(&mut self, submission: SubmissionId) -> Result<StoredWork> {
        let query = sqlx::query_as("SELECT suite_version, file_name, source FROM submissions WHERE id = ?");
        let (version, file_name, source): (i64, Option<String>, Option<Vec<u8>>) =
            query.bind(submission).fetch_one(self.sql()).await?;
        if let Some(file_name) = file_name {
            let entry = SourceFile { file_name, source: source.unwrap_or_default().into() };
            let others = self.other_files(FileOwner::Submission(submission)).await?;
            return Ok(StoredWork::Program(Sources { entry, others }));
        }
        let query = sqlx::query_as(
            "SELECT sequence, given FROM sheet_answers WHERE submission = ? ORDER BY sequence",
        );
        let answer = |(sequence, given): (i64, String)| SheetAnswer {
            index: sequence as usize - 1,
            given: given.into(),
        };
        let answers = query.bind(submission).fetch(self.sql()).map_ok(answer).try_collect().await?;
        Ok(StoredWork::Sheet(version, answers))
    }
}

impl Tx {
    pub async fn add_submission(
        &mut self,
        record: SubmissionRecord<'_>,
        work: &StoredWork,
    ) -> Result<SubmissionId> {
        let (version, program, answers) = match work {
            StoredWork::Sheet(version, answers) => (*version, None, &answers[..]),
            StoredWork::Program(program) => (record.key.part.version, Some(program), &[][..]),
        };
        // If the judge has stamped a submission with a time that is still to come, its clock has been set back since.
        let inserted = sqlx::query(
            "INSERT INTO submissions (assignment, student, author, received, handed_in, late, time_source, suite,
                                      suite_version, digest, attachment, fingerprint, file_name, source, kind, order_time)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?16, coalesce((
                 SELECT max(order_time) FROM submissions
                 WHERE student = ?2 AND assignment = ?1 AND order_time > max(?5, ?15)
                   AND time_source IN ('arrival', 'student') AND ?7 IN ('arrival', 'student')
             ), ?5))",
        )
        .bind(&record.key.assignment.name)
        .bind(record.key.student)
        .bind(record.author)
        .bind(Time(record.received))
        .bind(Time(record.timing.handed_in))
        .bind(record.timing.late)
        .bind(record.timing.source)
        .bind(&record.key.part.suite)
        .bind(version)
        .bind(record.digest)
        .bind(record.attachment)
        .bind(record.fingerprint)
        .bind(program.map(|program| &program.entry.file_name))
        .bind(program.map(|program| &program.entry.source[..]))
        .bind(Time(self.now()))
        .bind(record.kind)
        .execute(self.sql())
        .await?;
        let submission = SubmissionId(inserted.last_insert_rowid());
        if let Some(program) = program {
            self.add_other_files(FileOwner::Submission(submission), &program.others).await?;
        }
        for answers in answers.chunks(ANSWERS_AN_INSERT) {
            let rows = json_rows(answers.iter().map(|answer| (answer.index + 1, &answer.given)));
            let query =
                sqlx::query("INSERT INTO sheet_answers SELECT ?, value ->> 0, value ->> 1 FROM json_each(?)");
            query.bind(submission).bind(rows).execute(self.sql()).await?;
        }
        Ok(submission)
    }

    /// Gives a student a copy of a submission, with its files and its time. The copy has no run yet.
    pub async fn copy_submission(
        &mut self,
        original: SubmissionId,
        student: &StudentId,
    ) -> Result<SubmissionId> {
        const COPIED: &str =
            "assignment, received, handed_in, late, time_source, suite, suite_version, digest, attachment,
                              fingerprint, file_name, source, kind, order_time";
        let query = sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO submissions (student, {COPIED}) SELECT ?2, {COPIED} FROM submissions WHERE id = ?1"
        )));
        let copy =
            SubmissionId(query.bind(original).bind(student).execute(self.sql()).await?.last_insert_rowid());
        let query = sqlx::query(
            "INSERT INTO submission_files SELECT ?2, file_name, source FROM submission_files WHERE submission = ?1;
             INSERT INTO sheet_answers SELECT ?2, sequence, given FROM sheet_answers WHERE submission = ?1",
        );
        query.bind(original).bind(copy).execute(self.sql()).await?;
        Ok(copy)
    }

    pub async fn set_timing(&mut self, submission: SubmissionId, timing: Timing) -> Result<()> {
        let query = sqlx::query(
            "UPDATE submissions SET handed_in = ?1, order_time = ?1, late = ?2, time_source = ?3 WHERE id = ?4",
        );
        query
            .bind(Time(timing.handed_in))
            .bind(timing.late)
            .bind(timing.source)
            .bind(submission)
            .execute(self.sql())
            .await?;
        Ok(())
    }

    /// For work that was stored before any import had it.
    pub async fn set_origin(&mut self, submission: SubmissionId, origin: &Origin) -> Result<()> {
        let query = sqlx::query("UPDATE submissions SET attachment = ?, fingerprint = ? WHERE id = ?");
        query.bind(&origin.attachment).bind(origin.fingerprint).bind(submission).execute(self.sql()).await?;
        Ok(())
    }

    /// Gives whether it is new.
    pub async fn add_download(&mut self, assignment: &AssignmentName, digest: Digest) -> Result<bool> {
        let query = sqlx::query("INSERT OR IGNORE INTO downloads VALUES (?, ?)");
        Ok(query.bind(assignment).bind(digest).execute(self.sql()).await?.rows_affected() > 0)
    }
}

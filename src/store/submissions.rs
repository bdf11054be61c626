//! Students' work.

use jiff::Timestamp;
use sqlx::{Row, SqliteConnection};

use super::columns::Time;
use super::writer::Db;
use super::{Store, assignments, queue, runs};
use crate::model::{Assignment, Result, Run, SheetAnswer, SourceFile, StudentId, SubmissionId};

/// Work in the form that it is kept in.
pub enum StoredWork {
    /// With the suite version whose cases the answers are numbered by.
    Sheet(i64, Vec<SheetAnswer>),
    Program(SourceFile),
}

/// All about a submission but its content.
#[derive(Clone)]
pub struct Cover {
    pub assignment: Assignment,
    pub student: StudentId,
    pub name: Option<String>,
    pub handed_in: Option<Timestamp>,
    pub late: Option<bool>,
    pub modified: Option<Timestamp>,
    /// When it reached the judge, before any waiting.
    pub arrived: Timestamp,
    pub hunt: bool,
    pub digest: [u8; 32],
}

/// The stored submission that this one repeats, with the suite version that it was made on.
async fn twin(db: &mut SqliteConnection, cover: &Cover) -> Result<Option<(SubmissionId, i64)>> {
    // Going back to earlier work is a new submission, unless the times show that it is the old one again.
    let query = sqlx::query_as(
        "SELECT id, suite_version FROM submissions
         WHERE student = ?1 AND assignment = ?2 AND digest = ?3 AND (?5 IS NULL OR late = ?5) AND CASE
             WHEN ?4 IS NOT NULL THEN handed_in IN (?4, received)
             ELSE received >= ?6 OR id = (SELECT max(id) FROM submissions WHERE student = ?1 AND assignment = ?2) END
         ORDER BY handed_in IS ?4 DESC, id DESC",
    );
    let query = query.bind(&cover.student).bind(&cover.assignment.name).bind(&cover.digest[..]);
    Ok(query
        .bind(cover.handed_in.map(Time))
        .bind(cover.late)
        .bind(cover.modified.map(Time))
        .fetch_optional(db)
        .await?)
}

async fn insert(db: &mut SqliteConnection, cover: &Cover, work: &StoredWork) -> Result<SubmissionId> {
    let (version, program) = match work {
        StoredWork::Sheet(version, _) => (*version, None),
        StoredWork::Program(program) => (cover.assignment.suite_version, Some(program)),
    };
    let now = Time(cover.arrived);
    let inserted = sqlx::query(
        "INSERT INTO submissions (assignment, student, received, handed_in, late, suite, suite_version, digest, file_name, source)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )
    .bind(&cover.assignment.name)
    .bind(&cover.student)
    .bind(now)
    .bind(cover.handed_in.map_or(now, Time))
    .bind(cover.late)
    .bind(&cover.assignment.suite)
    .bind(version)
    .bind(&cover.digest[..])
    .bind(program.map(|program| &program.file_name))
    .bind(program.map(|program| &program.source[..]))
    .execute(&mut *db)
    .await?;
    let submission = SubmissionId(inserted.last_insert_rowid());
    if let StoredWork::Sheet(_, answers) = work {
        let answers: Vec<_> = answers.iter().map(|answer| (answer.sequence, &answer.given)).collect();
        let query =
            sqlx::query("INSERT INTO sheet_answers SELECT ?, value ->> 0, value ->> 1 FROM json_each(?)");
        query.bind(submission).bind(serde_json::json!(answers).to_string()).execute(db).await?;
    }
    Ok(submission)
}

impl Store {
    pub async fn twin(&self, cover: &Cover) -> Result<Option<(SubmissionId, i64)>> {
        twin(&mut *self.readers.acquire().await?, cover).await
    }

    /// Stores work unless it has a twin, and sees that it has a run on its assignment's version.
    /// Gives the run, and whether that was there before.
    pub async fn submit(&self, cover: Cover, work: StoredWork, note: Option<String>) -> Result<(Run, bool)> {
        let owner = self.owner.clone();
        let job = move |mut db: Db| async move {
            assignments::ensure_student(&mut db, &cover.student, cover.name.as_deref()).await?;
            assignments::ensure_plain(&mut db, &cover.assignment).await?;
            let answers_the_same_inputs = |(_, made_on): &(_, i64)| match work {
                StoredWork::Sheet(version, _) => version == *made_on,
                StoredWork::Program(_) => true,
            };
            let submission = match twin(&mut db, &cover).await?.filter(answers_the_same_inputs) {
                Some((submission, _)) => submission,
                None => insert(&mut db, &cover, &work).await?,
            };
            // Work that was entered with no hand-in time gets the one that is now given. `received` keeps the other.
            if let Some(handed_in) = cover.handed_in {
                let query = sqlx::query("UPDATE submissions SET handed_in = ?, late = ? WHERE id = ?");
                query.bind(Time(handed_in)).bind(cover.late).bind(submission).execute(&mut *db).await?;
            }
            let query =
                sqlx::query("UPDATE unreadable SET resolved = TRUE WHERE assignment = ? AND student = ?");
            query.bind(&cover.assignment.name).bind(&cover.student).execute(&mut *db).await?;
            // A regrade may have moved the assignment since the cover was made.
            let version = assignments::get(&mut db, &cover.assignment.name).await?.suite_version;
            let mut standing = queue::standing_run(&mut db, submission, version).await?;
            if cover.hunt {
                let query = sqlx::query_scalar(
                    "SELECT id FROM runs WHERE id = ? AND (hunt OR verdict != 'accepted')",
                );
                standing = query.bind(standing).fetch_optional(&mut *db).await?;
            }
            let run = match standing {
                Some(run) => run,
                None => queue::enqueue(&mut db, submission, version, &owner, note).await?,
            };
            sqlx::query("UPDATE runs SET hunt = TRUE WHERE id = ? AND ?")
                .bind(run)
                .bind(cover.hunt)
                .execute(&mut *db)
                .await?;
            Ok((runs::get(&mut db, run).await?, standing.is_some()))
        };
        self.writer.write(job).await
    }

    /// Gives whether the same was reported before and has been resolved.
    pub async fn report_unreadable(
        &self,
        assignment: Assignment,
        student: StudentId,
        name: Option<String>,
        cause: String,
    ) -> Result<bool> {
        let job = move |mut db: Db| async move {
            assignments::ensure_student(&mut db, &student, name.as_deref()).await?;
            assignments::ensure_plain(&mut db, &assignment).await?;
            let query = sqlx::query_scalar(
                "INSERT INTO unreadable VALUES (?, ?, ?, ?, FALSE) ON CONFLICT DO UPDATE SET resolved = resolved RETURNING resolved",
            );
            let resolved: Vec<bool> = query
                .bind(&assignment.name)
                .bind(&student)
                .bind(cause)
                .bind(Time::now())
                .fetch_all(&mut *db)
                .await?;
            Ok(resolved == [true])
        };
        self.writer.write(job).await
    }

    pub async fn work(&self, submission: SubmissionId) -> Result<StoredWork> {
        let row = sqlx::query("SELECT * FROM submissions WHERE id = ?")
            .bind(submission)
            .fetch_one(&self.readers)
            .await?;
        if let Some(file_name) = row.try_get("file_name")? {
            return Ok(StoredWork::Program(SourceFile {
                file_name,
                source: row.try_get::<Vec<u8>, _>("source")?.into(),
            }));
        }
        let query = sqlx::query_as(
            "SELECT sequence, given FROM sheet_answers WHERE submission = ? ORDER BY sequence",
        );
        let answers = query.bind(submission).fetch_all(&self.readers).await?;
        let answers = answers.into_iter().map(|(sequence, given)| SheetAnswer { sequence, given }).collect();
        Ok(StoredWork::Sheet(row.try_get("suite_version")?, answers))
    }
}

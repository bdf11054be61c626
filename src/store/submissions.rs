//! Students' work.

use sqlx::SqliteConnection;

use super::columns::Time;
use super::writer::Db;
use super::{Store, queue};
use crate::model::{AssignmentName, Receipt, Result, SheetAnswer, StudentId, SubmissionId, Suite};

/// Work in the form that it is kept in.
pub struct StoredWork {
    /// The version whose cases the answers are numbered by.
    pub suite_version: i64,
    pub answers: Vec<SheetAnswer>,
}

impl Store {
    /// Stores and queues a submission, unless it is the same as the student's last.
    pub async fn submit(
        &self,
        suite: &Suite,
        student: StudentId,
        answers: Vec<SheetAnswer>,
        note: Option<String>,
    ) -> Result<Receipt> {
        let (suite, owner) = (suite.clone(), self.owner.clone());
        let assignment = AssignmentName::new(suite.name.as_str())?;
        let answers = serde_json::json!(
            answers.iter().map(|answer| (answer.sequence, &answer.given)).collect::<Vec<_>>()
        )
        .to_string();
        let digest = blake3::hash(format!("{} {answers}", suite.version).as_bytes());
        let work = move |mut db: Db| async move {
            sqlx::query("INSERT OR IGNORE INTO students (id) VALUES (?)")
                .bind(&student)
                .execute(&mut *db)
                .await?;
            sqlx::query("INSERT OR IGNORE INTO assignments (name, suite, created) VALUES (?1, ?1, ?2)")
                .bind(&assignment)
                .bind(Time::now())
                .execute(&mut *db)
                .await?;
            let submission = match same_as_last(&mut db, &assignment, &student, digest.as_bytes()).await? {
                Some(submission) => submission,
                None => {
                    let inserted = sqlx::query(
                        "INSERT INTO submissions (assignment, student, handed_in, suite, suite_version, digest)
                         VALUES (?, ?, ?, ?, ?, ?)",
                    )
                    .bind(&assignment)
                    .bind(&student)
                    .bind(Time::now())
                    .bind(&suite.name)
                    .bind(suite.version)
                    .bind(&digest.as_bytes()[..])
                    .execute(&mut *db)
                    .await?;
                    let submission = SubmissionId(inserted.last_insert_rowid());
                    sqlx::query(
                        "INSERT INTO sheet_answers SELECT ?, value ->> 0, value ->> 1 FROM json_each(?)",
                    )
                    .bind(submission)
                    .bind(answers)
                    .execute(&mut *db)
                    .await?;
                    submission
                }
            };
            queue::ensure_run(&mut db, submission, suite.version, &owner, note).await
        };
        self.writer.write(work).await
    }

    pub async fn work(&self, submission: SubmissionId) -> Result<StoredWork> {
        let query = sqlx::query_scalar("SELECT suite_version FROM submissions WHERE id = ?");
        let suite_version = query.bind(submission).fetch_one(&self.readers).await?;
        let query = sqlx::query_as(
            "SELECT sequence, given FROM sheet_answers WHERE submission = ? ORDER BY sequence",
        );
        let answers = query.bind(submission).fetch_all(&self.readers).await?;
        let answers = answers.into_iter().map(|(sequence, given)| SheetAnswer { sequence, given }).collect();
        Ok(StoredWork { suite_version, answers })
    }
}

async fn same_as_last(
    db: &mut SqliteConnection,
    assignment: &AssignmentName,
    student: &StudentId,
    digest: &[u8],
) -> Result<Option<SubmissionId>> {
    let query = sqlx::query_scalar(
        "SELECT id FROM submissions
         WHERE id = (SELECT max(id) FROM submissions WHERE student = ? AND assignment = ?) AND digest = ?",
    );
    Ok(query.bind(student).bind(assignment).bind(digest).fetch_optional(db).await?)
}

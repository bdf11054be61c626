//! The marks that are on their way to learning platforms. Triggers on `published_marks` fill the outbox.

use jiff::Timestamp;
use sqlx::{AssertSqlSafe, FromRow};

use super::columns::Time;
use super::courses::PlatformCourse;
use super::{Db, Tx};
use crate::model::{ActivityStatus, AssignmentName, ClassName, PlatformId, Result, StudentId, UnsentMark};

/// The due time of a mark that waits for a teacher to send it.
pub(super) const HELD: &str = "9999-01-01T00:00:00Z";

/// A condition on a row of the outbox and its activity: the student is still on the assignment's roster.
const IS_LISTED: &str = "EXISTS (SELECT 1 FROM assignments JOIN members USING (roster)
    WHERE assignments.name = activities.assignment AND members.student = mark_outbox.student)";

/// One student's place in one of a platform's columns, which may be out of date.
#[derive(Clone, FromRow)]
pub struct OutboxEntry {
    activity: i64,
    revision: i64,
    pub student: StudentId,
    pub assignment: AssignmentName,
    pub class: ClassName,
    /// The student is on the class's roster.
    pub is_listed: bool,
    pub line_item: String,
    pub tries: i64,
    stamped: Option<Time>,
    /// What the platform is known to have.
    pub accepted: Option<String>,
}

impl OutboxEntry {
    /// The timestamp of the last request. It is `None` if nothing has ever been sent.
    pub fn stamped(&self) -> Option<Timestamp> {
        self.stamped.map(|time| time.0)
    }
}

impl Db {
    pub async fn platforms_with_due_marks(&mut self) -> Result<Vec<PlatformId>> {
        let query = sqlx::query_scalar(
            "SELECT DISTINCT platform FROM mark_outbox CROSS JOIN activities ON activities.id = activity
             CROSS JOIN courses ON courses.id = course WHERE due <= ?",
        );
        Ok(query.bind(Time(self.now())).fetch_all(self.sql()).await?)
    }

    /// Those that have waited longest come first.
    pub async fn due_marks(&mut self, platform: PlatformId, most: i64) -> Result<Vec<OutboxEntry>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT mark_outbox.*, assignment, class, line_item, {IS_LISTED} AS is_listed
             FROM mark_outbox CROSS JOIN activities ON activities.id = activity
             CROSS JOIN courses ON courses.id = course WHERE due <= ? AND platform = ? ORDER BY due LIMIT ?"
        )));
        Ok(query.bind(Time(self.now())).bind(platform).bind(most).fetch_all(self.sql()).await?)
    }

    pub async fn activity_statuses(&mut self, course: &PlatformCourse) -> Result<Vec<ActivityStatus>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT assignment, line_item IS NOT NULL,
                    count(student) FILTER (WHERE due IS NULL AND accepted ->> 'score' IS NOT NULL), count(due) FILTER (WHERE {IS_LISTED})
             FROM activities LEFT JOIN mark_outbox ON activity = id WHERE course = ? AND NOT is_disconnected GROUP BY id ORDER BY assignment, id"
        )));
        let rows = query.bind(course.id).fetch_all(self.sql()).await?;
        let status = |(assignment, takes_marks, delivered, unsent)| ActivityStatus {
            assignment,
            takes_marks,
            delivered,
            unsent,
        };
        Ok(rows.into_iter().map(status).collect())
    }

    /// A mark's reason is empty if it has not been tried yet. Students who have left the class are left out.
    pub async fn unsent_marks(&mut self, course: &PlatformCourse) -> Result<Vec<UnsentMark>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT assignment, student, coalesce(trouble, ''), tries FROM activities JOIN mark_outbox ON activity = id
             WHERE course = ? AND due IS NOT NULL AND {IS_LISTED} ORDER BY assignment, student"
        )));
        let rows = query.bind(course.id).fetch_all(self.sql()).await?;
        Ok(rows
            .into_iter()
            .map(|(assignment, student, reason, tries)| UnsentMark { assignment, student, reason, tries })
            .collect())
    }
}

impl Tx {
    /// For just before a request. From now on it is not known what the platform has.
    pub async fn stamp_mark(&mut self, entry: &OutboxEntry, stamp: Timestamp) -> Result<()> {
        let query = sqlx::query(
            "UPDATE mark_outbox SET stamped = ?, accepted = NULL WHERE activity = ? AND student = ?",
        );
        query.bind(Time(stamp)).bind(entry.activity).bind(&entry.student).execute(self.sql()).await?;
        Ok(())
    }

    /// Records what the platform has. The entry stays due if its mark has changed since it was read.
    pub async fn settle_mark(&mut self, entry: &OutboxEntry, accepted: Option<&str>) -> Result<()> {
        let query = sqlx::query(
            "UPDATE mark_outbox SET accepted = ?1, due = iif(revision = ?2, NULL, due), tries = 0, trouble = NULL
             WHERE activity = ?3 AND student = ?4",
        );
        query
            .bind(accepted)
            .bind(entry.revision)
            .bind(entry.activity)
            .bind(&entry.student)
            .execute(self.sql())
            .await?;
        Ok(())
    }

    /// It does nothing if the mark has changed since it was read.
    pub async fn postpone_mark(
        &mut self,
        entry: &OutboxEntry,
        until: Timestamp,
        tries: i64,
        trouble: &str,
    ) -> Result<()> {
        let query = sqlx::query(
            "UPDATE mark_outbox SET due = ?, tries = ?, trouble = ? WHERE revision = ? AND activity = ? AND student = ?",
        );
        let query = query.bind(Time(until)).bind(tries).bind(trouble).bind(entry.revision);
        query.bind(entry.activity).bind(&entry.student).execute(self.sql()).await?;
        Ok(())
    }

    /// Makes a course's unsent marks due at once, or with `all` those that the platform has accepted too. Gives how many.
    pub async fn resend_marks(&mut self, course: &PlatformCourse, all: bool) -> Result<i64> {
        let query = sqlx::query(
            "UPDATE mark_outbox SET revision = revision + 1, due = '', tries = 0, trouble = NULL, accepted = iif(?2, NULL, accepted)
             WHERE activity IN (SELECT id FROM activities WHERE course = ?1) AND (due IS NOT NULL OR (?2 AND stamped IS NOT NULL))",
        );
        Ok(query.bind(course.id).bind(all).execute(self.sql()).await?.rows_affected() as i64)
    }
}

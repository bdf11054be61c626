//! Moves a student's records to another assignment, or to another id.

use sqlx::AssertSqlSafe;

use super::columns::{Time, json_rows};
use super::outbox::HELD;
use super::{Db, Tx};
use crate::identity::names::fold;
use crate::model::platform::{FORMER_ID, MOODLE};
use crate::model::{AssignmentName, Rematched, Result, StudentId};

/// The tables whose rows are one student's, in one assignment.
const STUDENTS_RECORDS: [&str; 9] = [
    "sittings",
    "lab_events",
    "submissions",
    "runs",
    "rulings",
    "unreadable",
    "published_marks",
    "drafts",
    "criterion_scores",
];

impl Db {
    /// Each student who has left this assignment's class, with the one that their work for it goes to.
    pub async fn moved_work(
        &mut self,
        assignment: &AssignmentName,
    ) -> Result<Vec<(StudentId, AssignmentName)>> {
        let query = sqlx::query_as("SELECT student, moved_to FROM moved_work WHERE assignment = ?");
        Ok(query.bind(assignment).fetch_all(self.sql()).await?)
    }
}

impl Tx {
    /// The old assignment keeps their authors, so that it still knows their files.
    pub async fn move_work(
        &mut self,
        student: &StudentId,
        from: &AssignmentName,
        to: &AssignmentName,
    ) -> Result<()> {
        const THEIRS: &str = "student = ?1 AND assignment = ?2";
        let records = STUDENTS_RECORDS
            .map(|table| format!("UPDATE {table} SET assignment = ?3 WHERE {THEIRS};"))
            .concat();
        let query = sqlx::query(AssertSqlSafe(format!(
            "UPDATE submissions SET author = NULL WHERE {THEIRS};
             UPDATE unreadable SET author = NULL WHERE {THEIRS};
             UPDATE rulings SET moved = ?5 WHERE {THEIRS};
             UPDATE clarifications SET assignment = ?3 WHERE {THEIRS} AND is_regrade;
             DELETE FROM teams WHERE {THEIRS};
             {records}
             INSERT OR IGNORE INTO authors (assignment, platform, given_id, folded, name, student, matched)
             SELECT ?3, platform, given_id, folded, name, student, TRUE FROM authors WHERE {THEIRS} AND platform != ?4"
        )));
        // Moodle's numbers belong to one assignment.
        query
            .bind(student)
            .bind(from)
            .bind(to)
            .bind(MOODLE)
            .bind(Time(self.now()))
            .execute(self.sql())
            .await?;
        Ok(())
    }

    /// Notes where work of theirs that comes later for `from` is to go, and sends their drafts and their clock there now.
    pub async fn forward_work(
        &mut self,
        student: &StudentId,
        from: &AssignmentName,
        to: &AssignmentName,
    ) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM moved_work WHERE student = ?1 AND assignment = ?3;
             UPDATE moved_work SET moved_to = ?3 WHERE student = ?1 AND moved_to = ?2;
             UPDATE drafts SET assignment = ?3 WHERE student = ?1 AND assignment = ?2;
             UPDATE sittings SET assignment = ?3 WHERE student = ?1 AND assignment = ?2;
             INSERT OR REPLACE INTO moved_work VALUES (?2, ?1, ?3)",
        );
        query.bind(student).bind(from).bind(to).execute(self.sql()).await?;
        Ok(())
    }

    /// Moves all that each student has in an assignment. The moves are made at once, so two may swap.
    pub async fn move_records(&mut self, assignment: &AssignmentName, moves: &[Rematched]) -> Result<()> {
        let pairs = json_rows(moves.iter().map(|moved| [moved.from.as_str(), moved.to.as_str()]));
        for table in STUDENTS_RECORDS.into_iter().chain(["authors", "clarifications", "teams"]) {
            // A student who has a group under both ids keeps that of the new one.
            let conflict = if table == "teams" { "OR IGNORE" } else { "" };
            let sql = format!(
                "WITH moves AS MATERIALIZED (SELECT value ->> 0 AS old_id, value ->> 1 AS new_id FROM json_each(?2))
                 UPDATE {conflict} {table} SET student = new_id FROM moves WHERE student = old_id AND +assignment = ?1"
            );
            sqlx::query(AssertSqlSafe(sql)).bind(assignment).bind(&pairs).execute(self.sql()).await?;
        }
        Ok(())
    }

    /// Gives `into` all that `from` has anywhere. Every roster that then has them keeps the old id as an alias.
    pub async fn merge_students(&mut self, from: &StudentId, into: &StudentId) -> Result<()> {
        let tables = STUDENTS_RECORDS.into_iter().chain([
            "authors",
            "moved_work",
            "tokens",
            "codes",
            "identities",
            "clarifications",
            "extra_time",
            "teams",
        ]);
        let records: String = tables
            .map(|table| format!("UPDATE OR IGNORE {table} SET student = ?2 WHERE student = ?1;"))
            .collect();
        let query = sqlx::query(AssertSqlSafe(format!(
            "{records}
             UPDATE students SET name = coalesce(name, (SELECT name FROM students WHERE id = ?1)) WHERE id = ?2;
             INSERT OR IGNORE INTO members SELECT roster, ?2, NULL, group_name, handed_in, extension, section FROM members WHERE student = ?1;
             UPDATE members SET name = coalesce(name, (SELECT name FROM students WHERE id = ?2)) WHERE student = ?2;
             INSERT OR IGNORE INTO aliases SELECT roster, ?2, platform, alias, folded FROM aliases WHERE student = ?1;
             INSERT OR IGNORE INTO aliases SELECT roster, ?2, ?3, ?1, ?4 FROM members WHERE student = ?2;
             UPDATE mark_outbox SET revision = revision + 1, due = '', tries = 0, trouble = NULL WHERE student = ?2 AND due IS NOT '{HELD}';
             DELETE FROM students WHERE id = ?1"
        )));
        query.bind(from).bind(into).bind(FORMER_ID).bind(fold(from.as_str())).execute(self.sql()).await?;
        Ok(())
    }
}

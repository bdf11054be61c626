//! Renames and deletes assignments, and deletes suites, with all the rows that name them.

use sqlx::AssertSqlSafe;

use super::Tx;
use super::columns::json_rows;
use crate::model::{AssignmentName, Result, RunId, StudentId, SuiteName};

/// Each table and column that names an assignment. A row comes before any that it refers to.
const REFERENCES: [(&str, &str); 20] = [
    ("criterion_scores", "assignment"),
    ("rubric_comments", "assignment"),
    ("criteria", "assignment"),
    ("teams", "assignment"),
    ("clarifications", "assignment"),
    ("lab_events", "assignment"),
    ("sittings", "assignment"),
    ("drafts", "assignment"),
    ("rulings", "assignment"),
    ("published_marks", "assignment"),
    ("publications", "assignment"),
    ("unreadable", "assignment"),
    ("runs", "assignment"),
    ("submissions", "assignment"),
    ("authors", "assignment"),
    ("downloads", "assignment"),
    ("moved_work", "assignment"),
    ("moved_work", "moved_to"),
    ("parts", "assignment"),
    ("assignments", "name"),
];

impl Tx {
    pub async fn rename_assignment(
        &mut self,
        name: &AssignmentName,
        new_name: &AssignmentName,
    ) -> Result<()> {
        // No order of the updates keeps every reference whole, so they are checked at the commit.
        sqlx::raw_sql("PRAGMA defer_foreign_keys = ON").execute(self.sql()).await?;
        let sql = REFERENCES
            .map(|(table, column)| format!("UPDATE {table} SET {column} = ?2 WHERE {column} = ?1;"));
        sqlx::query(AssertSqlSafe(sql.concat())).bind(name).bind(new_name).execute(self.sql()).await?;
        Ok(())
    }

    /// With a roster of its own, and any student who is known from nowhere else.
    pub async fn remove_assignment(&mut self, name: &AssignmentName) -> Result<()> {
        let query = sqlx::query_scalar(
            "SELECT student FROM authors WHERE assignment = ?1
             UNION SELECT student FROM members JOIN assignments USING (roster) WHERE assignments.name = ?1",
        );
        let mut students: Vec<StudentId> = query.bind(name).fetch_all(self.sql()).await?;
        students.extend(self.students_in(name, None).await?.into_iter().map(|(student, _)| student));
        self.set_roster(name, None).await?;
        let sql = REFERENCES.map(|(table, column)| format!("DELETE FROM {table} WHERE {column} = ?1;"));
        sqlx::query(AssertSqlSafe(sql.concat())).bind(name).execute(self.sql()).await?;
        for student in &students {
            self.remove_if_unused(student).await?;
        }
        Ok(())
    }

    /// With the uploads that it was saved from. No assignment may have it.
    pub async fn remove_suite(&mut self, name: &SuiteName) -> Result<()> {
        // A version and its upload refer to each other, so one link is cut first.
        let query = sqlx::query_scalar(
            "UPDATE runs SET suite_version = NULL WHERE suite = ? AND suite_version IS NOT NULL AND submission IS NULL
             RETURNING id",
        );
        let uploads: Vec<RunId> = query.bind(name).fetch_all(self.sql()).await?;
        // Its drafts go first, since they would keep its files.
        sqlx::query("DELETE FROM exercise_drafts WHERE problem = ?").bind(name).execute(self.sql()).await?;
        self.remove_files_of(&uploads).await?;
        let query = sqlx::query(
            "DELETE FROM suite_groups WHERE suite = ?1;
             DELETE FROM suites WHERE name = ?1;
             DELETE FROM problem_access WHERE problem = ?1;
             DELETE FROM problem_tags WHERE problem = ?1;
             DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?2))",
        );
        query.bind(name).bind(json_rows(uploads.iter().map(|run| run.0))).execute(self.sql()).await?;
        Ok(())
    }
}

//! Students: their ids and names, and the assignments in which they have records.

use sqlx::AssertSqlSafe;

use super::columns::{class_list, student_list, whose};
use super::{Db, Tx};
use crate::identity::names::fold;
use crate::model::platform::bare_id;
use crate::model::{AssignmentName, ClassName, IdHolder, Result, StudentId};

/// Each student with each assignment in which they have work, a ruling or a score.
pub(super) const HAVE_RECORDS: &str = "SELECT student, assignment FROM submissions
                  UNION ALL SELECT student, assignment FROM rulings
                  UNION ALL SELECT student, assignment FROM unreadable
    UNION ALL SELECT student, assignment FROM criterion_scores";

const WERE_PUBLISHED: &str = "SELECT student, assignment FROM published_marks";

/// Each student with each assignment whose roster has them.
pub(super) const ARE_LISTED: &str =
    "SELECT student, assignments.name AS assignment FROM members JOIN assignments USING (roster)";

impl Db {
    /// Every stored id that differs from this one in no more than letter case or Unicode form.
    pub async fn spellings(&mut self, id: &StudentId) -> Result<Vec<StudentId>> {
        let query = sqlx::query_scalar("SELECT id FROM students WHERE folded = ? ORDER BY id != ?, id");
        Ok(query.bind(fold(id.as_str())).bind(id).fetch_all(self.sql()).await?)
    }

    /// The students to whom a roster gives this alias, or whose work has come under it.
    pub async fn also_known_as(&mut self, id: &StudentId) -> Result<Vec<StudentId>> {
        let query = sqlx::query_scalar(
            "SELECT student FROM aliases WHERE folded = ?1 UNION SELECT student FROM authors WHERE folded = ?1",
        );
        Ok(query.bind(fold(id.as_str())).fetch_all(self.sql()).await?)
    }

    /// Whoever is stored under any spelling of this id.
    pub async fn holders(&mut self, id: &StudentId, here: &AssignmentName) -> Result<Vec<IdHolder>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT id, name,
                 EXISTS (SELECT 1 FROM ({HAVE_RECORDS}) WHERE student = students.id AND assignment = ?2),
                 EXISTS (SELECT 1 FROM members WHERE student = students.id
                         UNION ALL SELECT 1 FROM tokens WHERE student = students.id
                         UNION ALL SELECT 1 FROM codes WHERE student = students.id
                         UNION ALL SELECT 1 FROM authors WHERE student = students.id AND matched),
                 (SELECT platform FROM authors WHERE student = students.id AND NOT matched AND platform != '')
             FROM students WHERE folded = ?1"
        )));
        let rows = query.bind(fold(id.as_str())).bind(here).fetch_all(self.sql()).await?;
        let holder =
            |(id, name, is_here, is_schools, platform)| IdHolder { id, name, is_here, is_schools, platform };
        Ok(rows.into_iter().map(holder).collect())
    }

    pub async fn all_students(&mut self) -> Result<Vec<(StudentId, Option<String>)>> {
        Ok(sqlx::query_as("SELECT id, name FROM students").fetch_all(self.sql()).await?)
    }

    pub async fn names_of(&mut self, ids: &[StudentId]) -> Result<Vec<(StudentId, String)>> {
        let query = sqlx::query_as(
            "SELECT id, name FROM students WHERE id IN (SELECT value FROM json_each(?)) AND name IS NOT NULL",
        );
        Ok(query.bind(student_list(ids)).fetch_all(self.sql()).await?)
    }

    /// Each student of a class who has work in a current class that they are no longer in, with that class.
    pub async fn work_left_behind(&mut self, class: &ClassName) -> Result<Vec<(StudentId, ClassName)>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT DISTINCT records.student, old.name FROM ({HAVE_RECORDS}) AS records
             JOIN assignments ON assignments.name = records.assignment
             JOIN classes AS old ON old.roster = assignments.roster
             WHERE records.student IN (SELECT student FROM members JOIN classes USING (roster) WHERE classes.name = ?)
               AND old.archived IS NULL
               AND NOT EXISTS (SELECT 1 FROM members WHERE roster = old.roster AND student = records.student)
             ORDER BY records.student, old.name"
        )));
        Ok(query.bind(class).fetch_all(self.sql()).await?)
    }

    /// The names that rosters give to any of these, in every roster or only in those of some classes.
    pub async fn listed_names(
        &mut self,
        ids: &[StudentId],
        classes: Option<&[ClassName]>,
    ) -> Result<Vec<(StudentId, String)>> {
        let query = sqlx::query_as(
            "SELECT DISTINCT student, name FROM members WHERE student IN (SELECT value FROM json_each(?1)) AND name IS NOT NULL
             AND (?2 IS NULL OR roster IN (SELECT roster FROM classes WHERE name IN (SELECT value FROM json_each(?2))))",
        );
        let query = query.bind(student_list(ids)).bind(class_list(classes));
        Ok(query.fetch_all(self.sql()).await?)
    }

    /// Everybody with work, a ruling or a published mark in an assignment, with their name if it is known. A
    /// teacher must not learn a name from a colleague's roster by entering work under its id.
    pub async fn students_in(
        &mut self,
        assignment: &AssignmentName,
        only: Option<&StudentId>,
    ) -> Result<Vec<(StudentId, Option<String>)>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "WITH delegated AS (
                 SELECT roster FROM assignments JOIN classes USING (roster) WHERE assignments.name = ?1 AND is_delegated)
             SELECT id, iif(EXISTS (SELECT 1 FROM delegated, members WHERE student = students.id AND members.roster != delegated.roster),
                            (SELECT max(name) FROM authors WHERE student = students.id AND assignment = ?1), name)
             FROM students
             WHERE id IN (SELECT student FROM ({HAVE_RECORDS} UNION ALL {WERE_PUBLISHED}) AS records WHERE {})",
            whose("records", only)
        )));
        Ok(query.bind(assignment).bind(only).fetch_all(self.sql()).await?)
    }

    /// The assignments in which a student has or had a mark.
    pub async fn assignments_of(&mut self, student: &StudentId) -> Result<Vec<AssignmentName>> {
        let query = sqlx::query_scalar(AssertSqlSafe(format!(
            "SELECT DISTINCT assignment
             FROM ({HAVE_RECORDS} UNION ALL {WERE_PUBLISHED} UNION ALL {ARE_LISTED})
             WHERE student = ?"
        )));
        Ok(query.bind(student).fetch_all(self.sql()).await?)
    }

    /// The assignments in which a student has work, a ruling or a score, or in which their group has submitted.
    pub async fn assignments_with_work(&mut self, student: &StudentId) -> Result<Vec<AssignmentName>> {
        let sql = format!(
            "SELECT assignment FROM ({HAVE_RECORDS}) WHERE student = ?1
             UNION SELECT assignment FROM teams AS own JOIN teams AS partner USING (assignment, name)
             WHERE own.student = ?1
                 AND EXISTS (SELECT 1 FROM submissions WHERE student = partner.student AND assignment = own.assignment)
             ORDER BY 1"
        );
        Ok(sqlx::query_scalar(AssertSqlSafe(sql)).bind(student).fetch_all(self.sql()).await?)
    }
}

impl Tx {
    /// A name that is stored already stays.
    pub async fn add_student(&mut self, id: &StudentId, name: Option<&str>) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO students VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET name = ?2 WHERE name IS NULL AND ?2 IS NOT NULL",
        );
        query.bind(id).bind(name).bind(fold(id.as_str())).execute(self.sql()).await?;
        Ok(())
    }

    /// Clears the student's name if it is `name`, because the id no longer belongs to that person.
    pub async fn remove_name(&mut self, student: &StudentId, name: Option<&str>) -> Result<()> {
        let query = sqlx::query("UPDATE students SET name = NULL WHERE id = ? AND name = ?");
        query.bind(student).bind(name).execute(self.sql()).await?;
        Ok(())
    }

    /// Removes a student of whom nothing is left but the id.
    pub async fn remove_if_unused(&mut self, student: &StudentId) -> Result<()> {
        let query = sqlx::query(AssertSqlSafe(format!(
            "DELETE FROM students WHERE id = ?1 AND NOT EXISTS (
                 SELECT 1 FROM ({HAVE_RECORDS} UNION ALL {WERE_PUBLISHED}) WHERE student = ?1
                 UNION ALL SELECT 1 FROM members WHERE student = ?1
                 UNION ALL SELECT 1 FROM tokens WHERE student = ?1
                 UNION ALL SELECT 1 FROM drafts WHERE student = ?1
                 UNION ALL SELECT 1 FROM sittings WHERE student = ?1
                 UNION ALL SELECT 1 FROM teams WHERE student = ?1
                 UNION ALL SELECT 1 FROM clarifications WHERE student = ?1
                 UNION ALL SELECT 1 FROM authors WHERE student = ?1)"
        )));
        query.bind(student).execute(self.sql()).await?;
        Ok(())
    }

    /// Erases all that a student has in one assignment.
    pub async fn remove_records(&mut self, assignment: &AssignmentName, student: &StudentId) -> Result<()> {
        // A row is deleted before any that it refers to.
        let tables = [
            "criterion_scores",
            "teams",
            "clarifications",
            "lab_events",
            "sittings",
            "drafts",
            "rulings",
            "published_marks",
            "unreadable",
            "runs",
            "submissions",
            "authors",
        ];
        let sql = tables.map(|table| format!("DELETE FROM {table} WHERE assignment = ?1 AND student = ?2;"));
        sqlx::query(AssertSqlSafe(sql.concat())).bind(assignment).bind(student).execute(self.sql()).await?;
        Ok(())
    }

    /// Deletes the student and all of their records.
    pub async fn remove_student(&mut self, student: &StudentId) -> Result<()> {
        sqlx::query("DELETE FROM students WHERE id = ?").bind(student).execute(self.sql()).await?;
        Ok(())
    }

    /// Fills in the `folded` columns of rows that an older format wrote.
    pub async fn fold_old_ids(&mut self) -> Result<()> {
        let query = sqlx::query_scalar("SELECT id FROM students WHERE folded IS NULL");
        let ids: Vec<String> = query.fetch_all(self.sql()).await?;
        for id in ids {
            sqlx::query("UPDATE students SET folded = ? WHERE id = ?")
                .bind(fold(&id))
                .bind(&id)
                .execute(self.sql())
                .await?;
        }
        let query = sqlx::query_as("SELECT roster, student, alias FROM aliases WHERE folded IS NULL");
        let aliases: Vec<(i64, String, String)> = query.fetch_all(self.sql()).await?;
        for (roster, student, alias) in aliases {
            let query =
                sqlx::query("UPDATE aliases SET folded = ? WHERE roster = ? AND student = ? AND alias = ?");
            query
                .bind(fold(bare_id(&alias)))
                .bind(roster)
                .bind(student)
                .bind(&alias)
                .execute(self.sql())
                .await?;
        }
        Ok(())
    }
}

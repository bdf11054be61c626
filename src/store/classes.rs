//! Classes. Their students are in `rosters`.

use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{Time, class_list, json_rows, student_list};
use super::students::HAVE_RECORDS;
use super::{Db, RosterState, Tx};
use crate::identity::names::fold;
use crate::model::text::quote;
use crate::model::{Advice, Class, ClassName, Error, Result, RosterId, StudentId, is_among_classes};

const CLASSES: &str = "
    SELECT classes.*, size, (SELECT count(*) FROM assignments WHERE roster = id) AS assignments
    FROM classes JOIN rosters ON id = classes.roster";

/// A row of `classes`, with what other tables say of it.
#[derive(FromRow)]
struct ClassColumns {
    name: ClassName,
    size: i64,
    assignments: i64,
    created: Time,
    archived: Option<Time>,
    late_days: i64,
}

impl From<ClassColumns> for Class {
    fn from(ClassColumns { name, size, assignments, created, archived, late_days }: ClassColumns) -> Self {
        Self {
            name,
            students: size,
            assignments,
            created: created.0,
            archived: archived.map(|time| time.0),
            late_days,
        }
    }
}

/// A name that is stored for an id.
#[derive(FromRow)]
pub struct KnownName {
    pub id: StudentId,
    pub name: String,
    /// It is `None` if the name is from an assignment's own roster, or from the work of a student who is on no roster.
    pub class: Option<ClassName>,
}

impl KnownName {
    /// Whether the name comes from one of these classes. With no list, this is always true.
    pub fn is_within(&self, classes: Option<&[ClassName]>) -> bool {
        is_among_classes(self.class.as_ref(), classes)
    }
}

fn no_such_class(name: &ClassName) -> Error {
    Error::not_found(format!("there is no class named {}", quote(name.as_str())))
        .advising(Advice::ListClasses)
}

impl Db {
    pub async fn class(&mut self, name: &ClassName) -> Result<Class> {
        let query = sqlx::query_as::<_, ClassColumns>(AssertSqlSafe(format!("{CLASSES} WHERE name = ?")));
        query.bind(name).fetch_optional(self.sql()).await?.map(Into::into).ok_or_else(|| no_such_class(name))
    }

    /// All whose names sort after `after`.
    pub async fn classes(&mut self, after: &str) -> Result<Vec<Class>> {
        let query = sqlx::query_as::<_, ClassColumns>(AssertSqlSafe(format!(
            "{CLASSES} WHERE name > ? ORDER BY name"
        )));
        Ok(query.bind(after).fetch_all(self.sql()).await?.into_iter().map(Into::into).collect())
    }

    /// The classes that a student is in, except those that are archived.
    pub async fn current_classes_of(&mut self, student: &StudentId) -> Result<Vec<ClassName>> {
        let query = sqlx::query_scalar(
            "SELECT classes.name FROM members JOIN classes USING (roster) WHERE student = ? AND archived IS NULL",
        );
        Ok(query.bind(student).fetch_all(self.sql()).await?)
    }

    pub async fn class_roster(&mut self, name: &ClassName) -> Result<RosterState> {
        let query = sqlx::query_as(
            "SELECT id, stamp, TRUE AS is_a_class FROM classes JOIN rosters ON id = roster WHERE name = ?",
        );
        query.bind(name).fetch_optional(self.sql()).await?.ok_or_else(|| no_such_class(name))
    }

    /// Every name that is known for any spelling of these ids. Those from classes come first.
    pub async fn known_names(&mut self, ids: &[&StudentId]) -> Result<Vec<KnownName>> {
        let query = sqlx::query_as(
            "WITH wanted AS (SELECT * FROM students WHERE folded IN (SELECT value FROM json_each(?1)))
             SELECT wanted.id, members.name, classes.name AS class FROM wanted
             JOIN members ON student = wanted.id LEFT JOIN classes USING (roster)
             WHERE members.name IS NOT NULL
             UNION ALL SELECT id, name, NULL FROM wanted
             WHERE name IS NOT NULL AND NOT EXISTS (SELECT 1 FROM members WHERE student = wanted.id)
                 AND EXISTS (SELECT 1 FROM submissions WHERE student = wanted.id)
             ORDER BY class NULLS LAST",
        );
        let folded = json_rows(ids.iter().map(|id| fold(id.as_str())));
        Ok(query.bind(folded).fetch_all(self.sql()).await?)
    }

    /// The students who are in these classes or have work there, or `only` some of them. None has a name that is known
    /// only from another class's roster.
    pub async fn students_of(
        &mut self,
        classes: &[ClassName],
        only: Option<&[StudentId]>,
    ) -> Result<Vec<(StudentId, Option<String>)>> {
        let query = sqlx::query_as(
            "WITH own AS (SELECT roster FROM classes WHERE name IN (SELECT value FROM json_each(?1)))
             SELECT id, coalesce(
                 (SELECT max(name) FROM members WHERE student = students.id AND +roster IN own),
                 iif(EXISTS (SELECT 1 FROM members WHERE student = students.id AND +roster NOT IN own), NULL, name))
             FROM students WHERE (?2 IS NULL OR id IN (SELECT value FROM json_each(?2))) AND EXISTS (
                 SELECT 1 FROM members WHERE student = students.id AND +roster IN own
                 UNION ALL SELECT 1 FROM submissions
                           WHERE student = students.id AND +assignment IN (SELECT name FROM assignments WHERE roster IN own))",
        );
        let only = only.map(student_list);
        Ok(query.bind(class_list(Some(classes))).bind(only).fetch_all(self.sql()).await?)
    }

    /// Whether any of these students is on a roster, or has work in an assignment, outside these classes.
    pub async fn is_known_beyond(&mut self, students: &[StudentId], classes: &[ClassName]) -> Result<bool> {
        let query = sqlx::query(AssertSqlSafe(format!(
            "WITH own AS (SELECT roster FROM classes WHERE name IN (SELECT value FROM json_each(?2)))
             SELECT 1 FROM json_each(?1) AS ids WHERE EXISTS (
                 SELECT 1 FROM members WHERE student = ids.value AND roster NOT IN own
                 UNION ALL SELECT 1 FROM ({HAVE_RECORDS}) JOIN assignments ON assignments.name = assignment
                           WHERE student = ids.value AND coalesce(roster, 0) NOT IN own)"
        )));
        let query = query.bind(student_list(students)).bind(class_list(Some(classes)));
        Ok(query.fetch_optional(self.sql()).await?.is_some())
    }

    /// Whether any of the classes has one of these students, or work of theirs.
    pub async fn is_or_was_in(&mut self, students: &[StudentId], classes: &[ClassName]) -> Result<bool> {
        let query = sqlx::query(
            "SELECT 1 FROM classes, json_each(?1) AS ids WHERE classes.name IN (SELECT value FROM json_each(?2)) AND EXISTS (
                 SELECT 1 FROM members WHERE roster = classes.roster AND student = ids.value
                 UNION ALL SELECT 1 FROM submissions JOIN assignments ON assignments.name = assignment
                 WHERE student = ids.value AND roster = classes.roster)",
        );
        let query = query.bind(student_list(students));
        Ok(query.bind(class_list(Some(classes))).fetch_optional(self.sql()).await?.is_some())
    }
}

impl Tx {
    pub async fn add_class(&mut self, name: &ClassName, roster: RosterId) -> Result<()> {
        let query = sqlx::query("INSERT INTO classes (name, roster, created) VALUES (?, ?, ?)");
        query.bind(name).bind(roster).bind(Time(self.now())).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn rename_class(&mut self, name: &ClassName, new_name: &ClassName) -> Result<()> {
        let query = sqlx::query("UPDATE classes SET name = ?2 WHERE name = ?1");
        query.bind(name).bind(new_name).execute(self.sql()).await?;
        Ok(())
    }

    /// Also removes each of its students who is known from nowhere else. The class must have no assignments.
    pub async fn remove_class(&mut self, name: &ClassName) -> Result<()> {
        let roster = self.class_roster(name).await?.id;
        let members = self.members(roster, None).await?;
        let query = sqlx::query("DELETE FROM classes WHERE name = ?1; DELETE FROM rosters WHERE id = ?2");
        query.bind(name).bind(roster).execute(self.sql()).await?;
        for member in &members {
            self.remove_if_unused(&member.id).await?;
        }
        Ok(())
    }

    pub async fn correct_name_in(
        &mut self,
        classes: &[ClassName],
        ids: &[StudentId],
        name: &str,
    ) -> Result<()> {
        let query = sqlx::query(
            "UPDATE members SET name = ?3 WHERE student IN (SELECT value FROM json_each(?2))
             AND roster IN (SELECT roster FROM classes WHERE name IN (SELECT value FROM json_each(?1)))",
        );
        let query = query.bind(class_list(Some(classes))).bind(student_list(ids));
        query.bind(name).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn set_late_days(&mut self, name: &ClassName, days: i64) -> Result<()> {
        sqlx::query("UPDATE classes SET late_days = ? WHERE name = ?")
            .bind(days)
            .bind(name)
            .execute(self.sql())
            .await?;
        Ok(())
    }

    pub async fn set_archived(&mut self, name: &ClassName, archived: bool) -> Result<()> {
        let query =
            sqlx::query("UPDATE classes SET archived = iif(?, coalesce(archived, ?), NULL) WHERE name = ?");
        query.bind(archived).bind(Time(self.now())).bind(name).execute(self.sql()).await?;
        Ok(())
    }
}

//! Questions, answers and announcements.

use sqlx::{AssertSqlSafe, FromRow};

use super::columns::Time;
use super::{Db, Tx};
use crate::model::{
    Advice, AssignmentName, Clarification, ClarificationId, ClassName, Error, NewAnnouncement, NewAnswer,
    NewQuestion, Recipients, Result, StudentId, SuiteName,
};

const CLARIFICATIONS: &str = "
    SELECT clarifications.*, classes.name AS class,
           coalesce((SELECT members.name FROM assignments JOIN members USING (roster)
                     WHERE (assignments.name, members.student) = (clarifications.assignment, clarifications.student)),
                    (SELECT students.name WHERE NOT EXISTS (
                         SELECT 1 FROM assignments JOIN classes USING (roster)
                         WHERE assignments.name = clarifications.assignment AND is_delegated))) AS name
    FROM clarifications LEFT JOIN classes USING (roster) LEFT JOIN students ON students.id = student";

/// A row of `clarifications`, with what other tables say of it.
#[derive(FromRow)]
struct ClarificationRow {
    id: ClarificationId,
    assignment: Option<AssignmentName>,
    class: Option<ClassName>,
    part: Option<SuiteName>,
    student: Option<StudentId>,
    name: Option<String>,
    question: Option<String>,
    answer: Option<String>,
    is_public: bool,
    answered_by: Option<String>,
    created: Time,
    answered: Option<Time>,
    is_regrade: bool,
    criterion: Option<String>,
}

impl From<ClarificationRow> for Clarification {
    fn from(row: ClarificationRow) -> Self {
        let ClarificationRow {
            id, assignment, class, part, student, name, question, answer, is_public, ..
        } = row;
        let by = row.answered_by;
        let created = row.created.0;
        let answered = row.answered.map(|time| time.0);
        Self {
            id,
            assignment,
            class,
            part,
            student,
            name,
            question,
            answer,
            is_public,
            by,
            created,
            answered,
            is_regrade: row.is_regrade,
            criterion: row.criterion,
        }
    }
}

impl Db {
    pub async fn clarification(&mut self, id: ClarificationId) -> Result<Clarification> {
        let query = sqlx::query_as::<_, ClarificationRow>(AssertSqlSafe(format!(
            "{CLARIFICATIONS} WHERE clarifications.id = ?"
        )));
        let unknown = || {
            Error::not_found(format!("there is no question or announcement {id}"))
                .advising(Advice::ListQuestions)
        };
        Ok(query.bind(id).fetch_optional(self.sql()).await?.ok_or_else(unknown)?.into())
    }

    /// Those of an assignment, with the announcements to a whole class, oldest first. With a `reader`, it gives only
    /// the public ones and that student's own.
    pub async fn clarifications(
        &mut self,
        assignment: Option<&AssignmentName>,
        class: Option<&ClassName>,
        reader: Option<&StudentId>,
    ) -> Result<Vec<Clarification>> {
        let in_assignment = match reader {
            Some(_) => {
                "(assignment = ?1 AND is_public = TRUE) OR (assignment = ?1 AND is_public = FALSE AND student = ?3)"
            }
            None => "(assignment = ?1 AND ?3 IS NULL)",
        };
        let query = sqlx::query_as::<_, ClarificationRow>(AssertSqlSafe(format!(
            "{CLARIFICATIONS} WHERE {in_assignment} OR clarifications.roster = (SELECT roster FROM classes WHERE name = ?2)
             ORDER BY clarifications.id"
        )));
        let rows = query.bind(assignment).bind(class).bind(reader).fetch_all(self.sql()).await?;
        Ok(rows.into_iter().map(Into::into).collect())
    }
}

impl Tx {
    pub async fn add_question(&mut self, new: &NewQuestion, student: &StudentId) -> Result<ClarificationId> {
        let query = sqlx::query(
            "INSERT INTO clarifications (assignment, part, student, question, is_regrade, criterion, is_public, created)
             VALUES (?, ?, ?, ?, ?, ?, FALSE, ?)",
        );
        let query = query.bind(&new.task.assignment).bind(&new.task.part).bind(student).bind(&new.text);
        let query = query.bind(new.is_regrade).bind(&new.criterion);
        Ok(ClarificationId(query.bind(Time(self.now())).execute(self.sql()).await?.last_insert_rowid()))
    }

    pub async fn set_answer(&mut self, new: &NewAnswer) -> Result<()> {
        let query = sqlx::query(
            "UPDATE clarifications SET answer = ?, is_public = ?, answered_by = ?, answered = ? WHERE id = ?",
        );
        let query = query.bind(&new.text).bind(new.is_public).bind(&new.by).bind(Time(self.now()));
        query.bind(new.question).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn add_announcement(&mut self, new: &NewAnnouncement) -> Result<ClarificationId> {
        let (assignment, class) = match &new.to {
            Recipients::Assignment(name) => (Some(name), None),
            Recipients::Class(name) => (None, Some(name)),
        };
        let query = sqlx::query(
            "INSERT INTO clarifications (assignment, roster, answer, is_public, answered_by, created, answered)
             VALUES (?1, (SELECT roster FROM classes WHERE name = ?2), ?3, TRUE, ?4, ?5, ?5)",
        );
        let query = query.bind(assignment).bind(class).bind(&new.text).bind(&new.by).bind(Time(self.now()));
        Ok(ClarificationId(query.execute(self.sql()).await?.last_insert_rowid()))
    }

    pub async fn remove_clarification(&mut self, id: ClarificationId) -> Result<()> {
        sqlx::query("DELETE FROM clarifications WHERE id = ?").bind(id).execute(self.sql()).await?;
        Ok(())
    }
}

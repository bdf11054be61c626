//! Assignments, with their parts and rules.

use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{Time, from_json, json_rows};
use super::{Db, Tx};
use crate::model::text::quote;
use crate::model::{
    Advice, Assignment, AssignmentName, ClassName, Error, FeedbackLevel, Part, Points, Policy, Result, Rules,
    StudentId, SuiteName, Weight, random_hex,
};

/// Gives an [`AssignmentRow`] for each assignment. It is no view, since older SQLite tools could not read it.
const ASSIGNMENTS: &str = "
    SELECT assignments.*, classes.name AS class, archived IS NOT NULL AS archived, coalesce(size, 0) AS rostered,
        (SELECT max(created) FROM publications WHERE assignment = assignments.name AND withdrawn IS NULL) AS published,
        EXISTS (SELECT 1 FROM parts WHERE assignment = assignments.name AND suite_version IS NULL) AS plain,
        (SELECT json_group_array(
             json_array(suite, coalesce(suite_version, (SELECT max(version) FROM suites WHERE name = suite)))
             ORDER BY position)
         FROM parts WHERE assignment = assignments.name) AS parts
    FROM assignments LEFT JOIN rosters ON rosters.id = assignments.roster LEFT JOIN classes USING (roster)";

/// A row of `assignments`, with what other tables say of it.
#[derive(FromRow)]
struct AssignmentRow {
    name: AssignmentName,
    class: Option<ClassName>,
    archived: bool,
    parts: String,
    plain: bool,
    rostered: i64,
    published: Option<Time>,
    opens: Option<Time>,
    due: Option<Time>,
    closes: Option<Time>,
    late_penalty: Points,
    attempts: Option<i64>,
    policy: Policy,
    exam: bool,
    sheets: bool,
    feedback: FeedbackLevel,
    weight: Option<Weight>,
    languages: String,
}

fn assignment(row: AssignmentRow) -> Result<Assignment> {
    let AssignmentRow {
        name,
        class,
        archived,
        plain,
        rostered,
        late_penalty,
        attempts,
        policy,
        exam,
        sheets,
        feedback,
        ..
    } = row;
    let [published, opens, due, closes] =
        [row.published, row.opens, row.due, row.closes].map(|time| Some(time?.0));
    let weight = row.weight.unwrap_or_default();
    let languages = from_json(&row.languages)?;
    let rules = Rules {
        opens,
        due,
        closes,
        late_penalty,
        attempts,
        policy,
        exam,
        sheets,
        feedback,
        weight,
        languages,
    };
    let part = |(suite, version): (String, i64)| Ok(Part { suite: SuiteName::new(suite)?, version });
    let parts = from_json::<Vec<_>>(&row.parts)?.into_iter().map(part).collect::<Result<_>>()?;
    Ok(Assignment { name, class, parts, plain, rules, rostered, published, archived })
}

impl Db {
    /// `rest` follows the tables, and has one parameter.
    async fn assignments_with(&mut self, rest: &str, parameter: &str) -> Result<Vec<Assignment>> {
        let query = sqlx::query_as(AssertSqlSafe(format!("{ASSIGNMENTS} {rest}")));
        query.bind(parameter).fetch_all(self.sql()).await?.into_iter().map(assignment).collect()
    }

    pub async fn find_assignment(&mut self, name: &AssignmentName) -> Result<Option<Assignment>> {
        Ok(self.assignments_with("WHERE assignments.name = ?", name.as_str()).await?.pop())
    }

    pub async fn assignment(&mut self, name: &AssignmentName) -> Result<Assignment> {
        self.find_assignment(name).await?.ok_or_else(|| {
            let name = quote(name.as_str());
            Error::not_found(format!("there is no assignment named {name}")).advising(Advice::ListAssignments)
        })
    }

    /// All whose names sort after `after`.
    pub async fn assignments(&mut self, after: &str) -> Result<Vec<Assignment>> {
        self.assignments_with("WHERE assignments.name > ? ORDER BY assignments.name", after).await
    }

    /// Those that have the suite as a part.
    pub async fn assignments_on(&mut self, suite: &SuiteName) -> Result<Vec<AssignmentName>> {
        let query = sqlx::query_scalar("SELECT assignment FROM parts WHERE suite = ? ORDER BY assignment");
        Ok(query.bind(suite).fetch_all(self.sql()).await?)
    }

    /// In the order that they were set.
    pub async fn assignments_of_class(&mut self, class: &ClassName) -> Result<Vec<Assignment>> {
        self.assignments_with(
            "WHERE classes.name = ? ORDER BY assignments.created, assignments.rowid",
            class.as_str(),
        )
        .await
    }

    /// The other assignments that were set together with this one, except those of archived classes.
    pub async fn set_together_with(&mut self, name: &AssignmentName) -> Result<Vec<Assignment>> {
        let rest = "WHERE set_together = (SELECT set_together FROM assignments WHERE name = ?1)
                    AND assignments.name != ?1 AND classes.archived IS NULL ORDER BY assignments.name";
        self.assignments_with(rest, name.as_str()).await
    }

    /// By name: those whose roster has any of these ids, and those with no roster.
    pub async fn assignments_for(&mut self, ids: &[StudentId]) -> Result<Vec<Assignment>> {
        self.assignments_for_where("TRUE", ids).await
    }

    /// The exams among those.
    pub async fn exams_for(&mut self, ids: &[StudentId]) -> Result<Vec<Assignment>> {
        self.assignments_for_where("exam", ids).await
    }

    async fn assignments_for_where(&mut self, condition: &str, ids: &[StudentId]) -> Result<Vec<Assignment>> {
        let rest = format!(
            "WHERE {condition} AND (
                 assignments.roster IN (SELECT roster FROM members WHERE student IN (SELECT value FROM json_each(?)))
                 OR (classes.name IS NULL AND rostered = 0)
             ) ORDER BY assignments.name"
        );
        self.assignments_with(&rest, &json_rows(ids.iter().map(StudentId::as_str))).await
    }
}

impl Tx {
    /// With the default rules, and no roster. It must then be given its parts.
    pub async fn add_assignment(&mut self, name: &AssignmentName) -> Result<()> {
        let query = sqlx::query("INSERT INTO assignments (name, created) VALUES (?, ?)");
        query.bind(name).bind(Time(self.now())).execute(self.sql()).await?;
        Ok(())
    }

    /// Records that these assignments are the same work for different classes.
    pub async fn set_together(&mut self, names: &[AssignmentName]) -> Result<()> {
        let query = sqlx::query(
            "UPDATE assignments SET set_together = ? WHERE name IN (SELECT value FROM json_each(?))",
        );
        query
            .bind(random_hex(8)?)
            .bind(json_rows(names.iter().map(AssignmentName::as_str)))
            .execute(self.sql())
            .await?;
        Ok(())
    }

    /// With `plain`, they follow their suites' newest versions. Unreadable work for a part that goes then fits none.
    pub async fn set_parts(
        &mut self,
        assignment: &AssignmentName,
        parts: &[Part],
        plain: bool,
    ) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM parts WHERE assignment = ?1;
             INSERT INTO parts SELECT ?1, value ->> 0, value ->> 1, key FROM json_each(?2);
             UPDATE unreadable SET part = NULL WHERE assignment = ?1 AND part NOT IN (SELECT suite FROM parts WHERE assignment = ?1)",
        );
        let rows =
            json_rows(parts.iter().map(|part| (part.suite.as_str(), (!plain).then_some(part.version))));
        query.bind(assignment).bind(rows).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn set_rules(&mut self, assignment: &AssignmentName, rules: &Rules) -> Result<()> {
        let Rules {
            opens,
            due,
            closes,
            late_penalty,
            attempts,
            policy,
            weight,
            exam,
            sheets,
            feedback,
            languages,
        } = rules;
        sqlx::query( "UPDATE assignments SET opens = ?, due = ?, closes = ?, late_penalty = ?, attempts = ?, policy = ?, exam = ?, sheets = ?,
             feedback = ?, weight = ?, languages = ? WHERE name = ?",
        )
        .bind(opens.map(Time))
        .bind(due.map(Time))
        .bind(closes.map(Time))
        .bind(late_penalty)
        .bind(attempts)
        .bind(policy)
        .bind(exam)
        .bind(sheets)
.bind(feedback)
        .bind(weight)
        .bind(json_rows(languages))
        .bind(assignment)
        .execute(self.sql())
        .await?;
        Ok(())
    }
}

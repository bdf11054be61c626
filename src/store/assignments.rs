//! Assignments and their rules.

use sqlx::FromRow;

use super::columns::Time;
use super::{Db, Tx};
use crate::model::text::quote;
use crate::model::{Assignment, AssignmentName, Error, Points, Policy, Result, Rules, Suite, SuiteName};

/// A row of the view `assignment_states`.
#[derive(FromRow)]
struct AssignmentRow {
    name: AssignmentName,
    suite: SuiteName,
    suite_version: Option<i64>,
    current_version: i64,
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
}

impl From<AssignmentRow> for Assignment {
    fn from(row: AssignmentRow) -> Self {
        let AssignmentRow { name, suite, rostered, late_penalty, attempts, policy, exam, sheets, .. } = row;
        let [published, opens, due, closes] =
            [row.published, row.opens, row.due, row.closes].map(|time| Some(time?.0));
        let rules = Rules { opens, due, closes, late_penalty, attempts, policy, exam, sheets };
        let (suite_version, plain) = (row.current_version, row.suite_version.is_none());
        Self { name, suite, suite_version, plain, rules, rostered, published }
    }
}

impl Db {
    pub async fn find_assignment(&mut self, name: &AssignmentName) -> Result<Option<Assignment>> {
        let query = sqlx::query_as::<_, AssignmentRow>("SELECT * FROM assignment_states WHERE name = ?");
        Ok(query.bind(name).fetch_optional(self.sql()).await?.map(Into::into))
    }

    pub async fn assignment(&mut self, name: &AssignmentName) -> Result<Assignment> {
        self.find_assignment(name).await?.ok_or_else(|| {
            let name = quote(name.as_str());
            Error::NotFound(format!(
                "there is no assignment named {name}; `snapjudge assignment list` lists them"
            ))
        })
    }

    /// Up to `most` whose names sort after `after`.
    pub async fn assignments(&mut self, after: &str, most: i64) -> Result<Vec<Assignment>> {
        let query = sqlx::query_as::<_, AssignmentRow>(
            "SELECT * FROM assignment_states WHERE name > ? ORDER BY name LIMIT ?",
        );
        Ok(query.bind(after).bind(most).fetch_all(self.sql()).await?.into_iter().map(Into::into).collect())
    }

    pub async fn assignments_on(&mut self, suite: &SuiteName) -> Result<Vec<AssignmentName>> {
        let query = sqlx::query_scalar("SELECT name FROM assignments WHERE suite = ? ORDER BY name");
        Ok(query.bind(suite).fetch_all(self.sql()).await?)
    }
}

impl Tx {
    /// With the default rules. Without a version it is a plain one. Does nothing if the name is in use.
    pub async fn add_assignment(
        &mut self,
        name: &AssignmentName,
        suite: &SuiteName,
        version: Option<i64>,
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT OR IGNORE INTO assignments (name, suite, suite_version, created) VALUES (?, ?, ?, ?)",
        );
        query.bind(name).bind(suite).bind(version).bind(Time::now()).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn set_suite(&mut self, assignment: &AssignmentName, suite: &Suite) -> Result<()> {
        let query = sqlx::query("UPDATE assignments SET suite = ?, suite_version = ? WHERE name = ?");
        query.bind(&suite.name).bind(suite.version).bind(assignment).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn set_rules(&mut self, assignment: &AssignmentName, rules: &Rules) -> Result<()> {
        sqlx::query(
            "UPDATE assignments SET opens = ?, due = ?, closes = ?, late_penalty = ?, attempts = ?, policy = ?, exam = ?, sheets = ?
             WHERE name = ?",
        )
        .bind(rules.opens.map(Time))
        .bind(rules.due.map(Time))
        .bind(rules.closes.map(Time))
        .bind(rules.late_penalty)
        .bind(rules.attempts)
        .bind(rules.policy)
        .bind(rules.exam)
        .bind(rules.sheets)
        .bind(assignment)
        .execute(self.sql())
        .await?;
        Ok(())
    }
}

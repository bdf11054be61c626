//! Assignments and their rosters.

use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use super::Store;
use super::columns::{self, Time};
use super::writer::Db;
use crate::model::text::quote;
use crate::model::{
    Alias, Assignment, AssignmentName, Error, Member, Result, Rules, StudentId, Suite, SuiteName,
};
use crate::scoring::Roster;

pub fn no_such_assignment(name: &AssignmentName) -> Error {
    Error::NotFound(format!(
        "there is no assignment named {}; `snapjudge assignment list` lists them",
        quote(name.as_str())
    ))
}

fn assignment_from(row: SqliteRow) -> sqlx::Result<Assignment> {
    Ok(Assignment {
        name: row.try_get("name")?,
        suite: row.try_get("suite")?,
        suite_version: row.try_get("current_version")?,
        plain: row.try_get::<Option<i64>, _>("suite_version")?.is_none(),
        rostered: row.try_get("rostered")?,
        published: columns::optional_time(&row, "published")?,
        rules: Rules {
            opens: columns::optional_time(&row, "opens")?,
            due: columns::optional_time(&row, "due")?,
            closes: columns::optional_time(&row, "closes")?,
            late_penalty: row.try_get("late_penalty")?,
            attempts: row.try_get("attempts")?,
            policy: row.try_get("policy")?,
            exam: row.try_get("exam")?,
            sheets: row.try_get("sheets")?,
        },
    })
}

pub async fn find(db: &mut SqliteConnection, name: &AssignmentName) -> Result<Option<Assignment>> {
    let query = sqlx::query("SELECT * FROM assignment_states WHERE name = ?");
    Ok(query.bind(name).try_map(assignment_from).fetch_optional(db).await?)
}

pub async fn get(db: &mut SqliteConnection, name: &AssignmentName) -> Result<Assignment> {
    find(db, name).await?.ok_or_else(|| no_such_assignment(name))
}

/// Does nothing if it is stored already.
pub async fn ensure_plain(db: &mut SqliteConnection, assignment: &Assignment) -> Result<()> {
    let query = sqlx::query("INSERT OR IGNORE INTO assignments (name, suite, created) VALUES (?, ?, ?)");
    query.bind(&assignment.name).bind(&assignment.suite).bind(Time::now()).execute(db).await?;
    Ok(())
}

pub async fn ensure_student(
    db: &mut SqliteConnection,
    student: &StudentId,
    name: Option<&str>,
) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO students VALUES (?1, ?2) ON CONFLICT DO UPDATE SET name = ?2 WHERE ?2 IS NOT NULL",
    );
    query.bind(student).bind(name).execute(db).await?;
    Ok(())
}

pub async fn roster(db: &mut SqliteConnection, assignment: &AssignmentName) -> Result<Roster> {
    type Listed = (StudentId, Option<String>, Option<String>, Option<String>);
    let query = sqlx::query_as(
        "SELECT student, name, platform, alias FROM rosters LEFT JOIN roster_aliases USING (assignment, student)
         WHERE assignment = ? ORDER BY student",
    );
    let rows: Vec<Listed> = query.bind(assignment).fetch_all(db).await?;
    let member = |rows: &[Listed]| Member {
        id: rows[0].0.clone(),
        name: rows[0].1.clone(),
        aliases: rows
            .iter()
            .filter_map(|(_, _, platform, id)| Some(Alias { platform: platform.clone()?, id: id.clone()? }))
            .collect(),
    };
    Roster::new(rows.chunk_by(|a, b| a.0 == b.0).map(member).collect())
}

async fn set_roster(db: &mut SqliteConnection, assignment: &AssignmentName, roster: &Roster) -> Result<()> {
    sqlx::query("DELETE FROM rosters WHERE assignment = ?").bind(assignment).execute(&mut *db).await?;
    for member in roster.members() {
        ensure_student(db, &member.id, member.name.as_deref()).await?;
        let query = sqlx::query("INSERT INTO rosters VALUES (?, ?, ?)");
        query.bind(assignment).bind(&member.id).bind(&member.name).execute(&mut *db).await?;
        for alias in &member.aliases {
            let query = sqlx::query("INSERT OR IGNORE INTO roster_aliases VALUES (?, ?, ?, ?)");
            query
                .bind(assignment)
                .bind(&member.id)
                .bind(&alias.platform)
                .bind(&alias.id)
                .execute(&mut *db)
                .await?;
        }
    }
    Ok(())
}

async fn set_rules(db: &mut SqliteConnection, assignment: &AssignmentName, rules: &Rules) -> Result<()> {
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
    .execute(db)
    .await?;
    Ok(())
}

impl Store {
    pub async fn find_assignment(&self, name: &AssignmentName) -> Result<Option<Assignment>> {
        find(&mut *self.readers.acquire().await?, name).await
    }

    pub async fn assignment(&self, name: &AssignmentName) -> Result<Assignment> {
        get(&mut *self.readers.acquire().await?, name).await
    }

    /// Up to `most` whose names sort after `after`.
    pub async fn assignments(
        &self,
        suite: Option<&SuiteName>,
        after: &str,
        most: i64,
    ) -> Result<Vec<Assignment>> {
        let query = sqlx::query(
            "SELECT * FROM assignment_states WHERE name > ? AND suite = coalesce(?, suite) ORDER BY name LIMIT ?",
        );
        Ok(query.bind(after).bind(suite).bind(most).try_map(assignment_from).fetch_all(&self.readers).await?)
    }

    pub async fn roster(&self, assignment: &AssignmentName) -> Result<Roster> {
        roster(&mut *self.readers.acquire().await?, assignment).await
    }

    pub async fn create_assignment(
        &self,
        name: AssignmentName,
        suite: Suite,
        rules: Rules,
        roster: Roster,
    ) -> Result<Assignment> {
        let work = move |mut db: Db| async move {
            if find(&mut db, &name).await?.is_some() {
                return Err(Error::Conflict(format!(
                    "the assignment {name} exists already; change it with `snapjudge assignment edit`"
                )));
            }
            let query = sqlx::query(
                "INSERT INTO assignments (name, suite, suite_version, created) VALUES (?, ?, ?, ?)",
            );
            query
                .bind(&name)
                .bind(&suite.name)
                .bind(suite.version)
                .bind(Time::now())
                .execute(&mut *db)
                .await?;
            set_rules(&mut db, &name, &rules).await?;
            set_roster(&mut db, &name, &roster).await?;
            get(&mut db, &name).await
        };
        self.writer.write(work).await
    }

    pub async fn update_assignment(
        &self,
        name: AssignmentName,
        suite: Option<Suite>,
        rules: Option<Rules>,
        roster: Option<Roster>,
    ) -> Result<Assignment> {
        let work = move |mut db: Db| async move {
            let old = get(&mut db, &name).await?;
            if let Some(suite) = suite.filter(|suite| suite.name != old.suite) {
                let query = sqlx::query(
                    "UPDATE assignments SET suite = ?2, suite_version = ?3
                     WHERE name = ?1 AND NOT EXISTS (SELECT 1 FROM submissions WHERE assignment = ?1)",
                );
                if query
                    .bind(&name)
                    .bind(&suite.name)
                    .bind(suite.version)
                    .execute(&mut *db)
                    .await?
                    .rows_affected()
                    == 0
                {
                    return Err(Error::Conflict(format!(
                        "{name} has submissions, so it must stay on the suite {}",
                        old.suite
                    )));
                }
            }
            if let Some(rules) = rules {
                set_rules(&mut db, &name, &rules).await?;
            }
            if let Some(roster) = roster {
                set_roster(&mut db, &name, &roster).await?;
            }
            get(&mut db, &name).await
        };
        self.writer.write(work).await
    }
}

//! Suites and their versions.

use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use super::Store;
use super::columns::{self, Time};
use crate::model::text::quote;
use crate::model::{Error, Group, Result, RunId, SUITE_GROUPS, Suite, SuiteName, SuitePlan};
use crate::problems;

impl Store {
    /// The newest version, unless one is named.
    pub async fn suite(&self, name: &SuiteName, version: Option<i64>) -> Result<Suite> {
        let found = find(&mut *self.readers.acquire().await?, name, version).await?;
        found.ok_or_else(|| {
            let version = version.map(|version| format!("version {version} of a ")).unwrap_or_default();
            let name = quote(name.as_str());
            Error::NotFound(format!(
                "there is no {version}suite named {name}; `snapjudge suite list` lists them"
            ))
        })
    }

    /// Up to `most` names that sort after `after`.
    pub async fn suite_names(&self, after: &str, most: i64) -> Result<Vec<SuiteName>> {
        let query =
            sqlx::query_scalar("SELECT DISTINCT name FROM suites WHERE name > ? ORDER BY name LIMIT ?");
        Ok(query.bind(after).bind(most).fetch_all(&self.readers).await?)
    }

    /// An upload's groups in the order of their first cases, up to one over the limit.
    pub async fn uploaded_groups(&self, run: RunId) -> Result<Vec<Group>> {
        let query = sqlx::query(
            "SELECT group_name AS name, count(*) AS cases, NULL AS points FROM cases WHERE run = ?
             GROUP BY group_name ORDER BY min(sequence) LIMIT ?",
        );
        Ok(query.bind(run).bind(SUITE_GROUPS as i64 + 1).try_map(group_from).fetch_all(&self.readers).await?)
    }

    pub async fn repeated_case_name(&self, run: RunId) -> Result<Option<String>> {
        let query = sqlx::query_scalar(
            "SELECT name FROM cases WHERE run = ? GROUP BY name HAVING count(*) > 1 LIMIT 1",
        );
        Ok(query.bind(run).fetch_optional(&self.readers).await?)
    }
}

fn group_from(row: SqliteRow) -> sqlx::Result<Group> {
    Ok(Group { name: row.try_get("name")?, cases: row.try_get("cases")?, points: row.try_get("points")? })
}

pub async fn find(
    db: &mut SqliteConnection,
    name: &SuiteName,
    version: Option<i64>,
) -> Result<Option<Suite>> {
    let query = sqlx::query(
        "SELECT * FROM suites WHERE name = ?1 AND (?2 IS NULL OR version = ?2) ORDER BY version DESC LIMIT 1",
    );
    let Some(row) = query.bind(name).bind(version).fetch_optional(&mut *db).await? else {
        return Ok(None);
    };
    let (version, run): (i64, RunId) = (row.try_get("version")?, row.try_get("run")?);
    let query =
        sqlx::query("SELECT * FROM suite_groups WHERE suite = ? AND suite_version = ? ORDER BY position");
    let groups = query.bind(name).bind(version).try_map(group_from).fetch_all(&mut *db).await?;
    let held: Vec<String> = sqlx::query_scalar("SELECT DISTINCT holds FROM case_blocks WHERE run = ?")
        .bind(run)
        .fetch_all(db)
        .await?;
    Ok(Some(Suite {
        name: name.clone(),
        version,
        run,
        created: Some(columns::time(&row, "created")?),
        built_in: problems::built_in::find_built_in(name.as_str()).is_some(),
        settings: row.try_get("settings")?,
        cases: groups.iter().map(|group| group.cases).sum(),
        problems: problems::ALL
            .iter()
            .map(|problem| problem.id())
            .filter(|id| held.iter().any(|name| name == id.0))
            .collect(),
        groups,
    }))
}

/// Gives the version that has the run's cases, and whether it is new.
pub async fn save(
    db: &mut SqliteConnection,
    plan: &SuitePlan,
    run: RunId,
    groups: &[Group],
) -> Result<(i64, bool)> {
    let name = &plan.name;
    let newest = find(db, name, None).await?;
    if let Some(newest) = &newest
        && newest.groups == groups
        && newest.settings == plan.settings
        && same_cases(db, newest.run, run).await?
    {
        return Ok((newest.version, false));
    }
    let version = newest.map_or(1, |newest| newest.version + 1);
    sqlx::query("INSERT INTO suites (name, version, run, settings, created) VALUES (?, ?, ?, ?, ?)")
        .bind(name)
        .bind(version)
        .bind(run)
        .bind(&plan.settings)
        .bind(Time::now())
        .execute(&mut *db)
        .await?;
    for (position, group) in (1i64..).zip(groups) {
        sqlx::query("INSERT INTO suite_groups (suite, suite_version, position, name, cases, points) VALUES (?, ?, ?, ?, ?, ?)")
            .bind(name)
            .bind(version)
            .bind(position)
            .bind(&group.name)
            .bind(group.cases)
            .bind(group.points)
            .execute(&mut *db)
            .await?;
    }
    Ok((version, true))
}

/// The runs must have as many cases as each other.
async fn same_cases(db: &mut SqliteConnection, old: RunId, new: RunId) -> Result<bool> {
    let query = sqlx::query_scalar(
        "SELECT NOT EXISTS (
             SELECT 1 FROM cases AS a JOIN cases AS b ON b.run = ?2 AND b.sequence = a.sequence
             WHERE a.run = ?1
               AND (a.name, a.group_name, a.problem, a.input) IS NOT (b.name, b.group_name, b.problem, b.input)
         ) AND NOT EXISTS (
             SELECT 1 FROM input_chunks AS a
             LEFT JOIN input_chunks AS b ON (b.run, b.sequence, b.position) = (?2, a.sequence, a.position)
             WHERE a.run = ?1 AND a.data IS NOT b.data
         ) AND (SELECT count(*) FROM input_chunks WHERE run = ?1) = (SELECT count(*) FROM input_chunks WHERE run = ?2)",
    );
    Ok(query.bind(old).bind(new).fetch_one(db).await?)
}

//! Suites and their versions.

use sqlx::FromRow;

use super::columns::{Time, from_json, json_rows};
use super::{Db, Tx};
use crate::model::text::quote;
use crate::model::{
    Advice, Digest, Error, Group, Label, NO_TESTS, Points, ProblemRight, Provenance, Result, Run, RunId,
    SUITE_GROUPS, Settings, Suite, SuiteName, SuitePlan,
};
use crate::problems;

/// A row of `suites`.
#[derive(FromRow)]
struct SuiteRow {
    version: i64,
    run: RunId,
    created: Time,
    settings: Settings,
}

fn group((name, cases, points): (String, i64, Option<Points>)) -> Group {
    Group { name, cases, points }
}

pub(super) fn was_deleted() -> Error {
    Error::not_found("the problem has just been deleted")
}

impl Db {
    /// The newest version, unless one is named.
    pub async fn find_suite(&mut self, name: &SuiteName, version: Option<i64>) -> Result<Option<Suite>> {
        let query = sqlx::query_as(
            "SELECT * FROM suites WHERE name = ?1 AND (?2 IS NULL OR version = ?2) ORDER BY version DESC LIMIT 1",
        );
        let found = query.bind(name).bind(version).fetch_optional(self.sql()).await?;
        let Some(SuiteRow { version, run, created, settings }) = found else { return Ok(None) };
        let groups = self.suite_groups(name, version).await?;
        let query = sqlx::query_scalar("SELECT problem FROM packages WHERE run = ?");
        let mut problems: Vec<Label> = query.bind(run).fetch_all(self.sql()).await?;
        for problem in problems::ALL.map(|problem| Label::from(problem.id())) {
            let query = sqlx::query("SELECT 1 FROM case_blocks WHERE holds = ? AND run = ? LIMIT 1");
            problems
                .extend(query.bind(&problem).bind(run).fetch_optional(self.sql()).await?.map(|_| problem));
        }
        Ok(Some(Suite {
            name: name.clone(),
            version,
            run,
            created: Some(created.0),
            built_in: problems::built_in::find_built_in(name.as_str()).is_some(),
            settings,
            cases: groups.iter().map(|group| group.cases).sum(),
            problems,
            groups,
        }))
    }

    pub async fn suite(&mut self, name: &SuiteName, version: Option<i64>) -> Result<Suite> {
        self.find_suite(name, version).await?.ok_or_else(|| {
            let version = version.map(|version| format!("version {version} of a ")).unwrap_or_default();
            let name = quote(name.as_str());
            Error::not_found(format!("there is no {version}problem named {name}"))
                .advising(Advice::ListSuites)
        })
    }

    pub async fn suite_groups(&mut self, name: &SuiteName, version: i64) -> Result<Vec<Group>> {
        let query = sqlx::query_as(
            "SELECT name, cases, points FROM suite_groups WHERE suite = ? AND suite_version = ? ORDER BY position",
        );
        Ok(query.bind(name).bind(version).fetch_all(self.sql()).await?.into_iter().map(group).collect())
    }

    /// Up to `most` names that sort after `after`. The stand-in for assignments with no tests is left out.
    pub async fn suite_names(&mut self, after: &str, most: i64) -> Result<Vec<SuiteName>> {
        let query = sqlx::query_scalar(
            "SELECT DISTINCT name FROM suites WHERE name != ? AND name > ? ORDER BY name LIMIT ?",
        );
        Ok(query.bind(NO_TESTS).bind(after).bind(most).fetch_all(self.sql()).await?)
    }

    /// The upload that a version was saved from. Unlike a name, its number is never used again.
    pub async fn suite_upload(&mut self, name: &SuiteName, version: i64) -> Result<RunId> {
        let query = sqlx::query_scalar("SELECT run FROM suites WHERE name = ? AND version = ?");
        query.bind(name).bind(version).fetch_optional(self.sql()).await?.ok_or_else(was_deleted)
    }

    pub async fn suite_saved_from(&mut self, upload: RunId) -> Result<Suite> {
        let query = sqlx::query_as("SELECT name, version FROM suites WHERE run = ?");
        let (name, version) = query.bind(upload).fetch_optional(self.sql()).await?.ok_or_else(was_deleted)?;
        self.suite(&name, Some(version)).await
    }

    /// A version's provenance, if that was recorded, and how many of its last cases were added by audits.
    pub async fn provenance(&mut self, upload: RunId) -> Result<(Option<Provenance>, usize)> {
        let query = sqlx::query_as("SELECT provenance, added_tests FROM suites WHERE run = ?");
        let row = query.bind(upload).fetch_optional(self.sql()).await?;
        let (json, added_tests): (Option<String>, i64) = row.ok_or_else(was_deleted)?;
        Ok((json.as_deref().map(from_json).transpose()?, added_tests as usize))
    }

    /// Whether an upload has a case of this problem in this group.
    pub async fn has_case_in(&mut self, run: RunId, group: &str, problem: &Label) -> Result<bool> {
        let query =
            sqlx::query("SELECT 1 FROM cases WHERE run = ? AND group_name = ? AND problem = ? LIMIT 1");
        Ok(query.bind(run).bind(group).bind(problem).fetch_optional(self.sql()).await?.is_some())
    }

    /// `None` until it has been worked out.
    pub async fn suite_digest(&mut self, upload: RunId) -> Result<Option<Digest>> {
        let query = sqlx::query_scalar("SELECT digest FROM suites WHERE run = ?");
        query.bind(upload).fetch_optional(self.sql()).await?.ok_or_else(was_deleted)
    }

    /// The upload of any one of the suites that have this digest.
    pub async fn upload_with_digest(&mut self, digest: Digest) -> Result<RunId> {
        let query = sqlx::query_scalar("SELECT run FROM suites WHERE digest = ? LIMIT 1");
        query.bind(digest).fetch_optional(self.sql()).await?.ok_or_else(was_deleted)
    }

    /// An upload's groups in the order of their first cases, up to one over the limit.
    pub async fn uploaded_groups(&mut self, run: RunId) -> Result<Vec<Group>> {
        let query = sqlx::query_as(
            "SELECT group_name, count(*), NULL FROM cases WHERE run = ? GROUP BY group_name ORDER BY min(sequence) LIMIT ?",
        );
        Ok(query
            .bind(run)
            .bind(SUITE_GROUPS as i64 + 1)
            .fetch_all(self.sql())
            .await?
            .into_iter()
            .map(group)
            .collect())
    }

    pub async fn repeated_case_name(&mut self, run: RunId) -> Result<Option<String>> {
        let query = sqlx::query_scalar(
            "SELECT name FROM cases WHERE run = ? GROUP BY name HAVING count(*) > 1 LIMIT 1",
        );
        Ok(query.bind(run).fetch_optional(self.sql()).await?)
    }

    /// One of `names` that no case of the run has.
    pub async fn missing_case_name(&mut self, run: RunId, names: Vec<String>) -> Result<Option<String>> {
        let query = sqlx::query_scalar(
            "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT name FROM cases WHERE run = ?) LIMIT 1",
        );
        Ok(query.bind(json_rows(names)).bind(run).fetch_optional(self.sql()).await?)
    }

    /// The runs must have as many cases as each other.
    async fn same_cases(&mut self, old: RunId, new: RunId) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT NOT EXISTS (
                 SELECT 1 FROM cases AS a JOIN cases AS b ON b.run = ?2 AND b.sequence = a.sequence
                 WHERE a.run = ?1
                   AND (a.name, a.group_name, a.problem, a.input) IS NOT (b.name, b.group_name, b.problem, b.input)
             ) AND NOT EXISTS (
                 SELECT 1 FROM input_chunks AS a
                 LEFT JOIN input_chunks AS b ON (b.run, b.sequence, b.position) = (?2, a.sequence, a.position)
                 WHERE a.run = ?1 AND a.data IS NOT b.data
             ) AND (SELECT count(*) FROM input_chunks WHERE run = ?1) = (SELECT count(*) FROM input_chunks WHERE run = ?2)
               AND (SELECT definition FROM packages WHERE run = ?1) IS (SELECT definition FROM packages WHERE run = ?2)
               AND NOT EXISTS (
                 SELECT sequence, definition FROM case_files WHERE run = ?1
                 EXCEPT SELECT sequence, definition FROM case_files WHERE run = ?2
             )",
        );
        Ok(query.bind(old).bind(new).fetch_one(self.sql()).await?)
    }
}

impl Tx {
    /// Saves a run's cases as a suite, unless its newest version is the same. Gives the version, and what to say.
    pub(super) async fn save_suite(
        &mut self,
        plan: &SuitePlan,
        run: RunId,
        groups: &[Group],
    ) -> Result<(i64, String)> {
        let name = &plan.name;
        let newest = self.find_suite(name, None).await?;
        if let Some(newest) = &newest
            && newest.groups == groups
            && newest.settings == plan.settings
            && self.same_cases(newest.run, run).await?
        {
            return Ok((
                newest.version,
                format!("the same as version {} of the suite {name}", newest.version),
            ));
        }
        let version = newest.as_ref().map_or(1, |newest| newest.version + 1);
        let query =
            sqlx::query("INSERT INTO suites (name, version, run, settings, created) VALUES (?, ?, ?, ?, ?)");
        query
            .bind(name)
            .bind(version)
            .bind(run)
            .bind(&plan.settings)
            .bind(Time(self.now()))
            .execute(self.sql())
            .await?;
        if let Some(owner) = self.uploader(run).await?.filter(|_| version == 1) {
            self.share_problem(name, Some(owner), Some(ProblemRight::Own)).await?;
        }
        for (position, group) in (1i64..).zip(groups) {
            let query =
                sqlx::query("INSERT INTO suite_groups VALUES (?, ?, ?, ?, ?, ?)").bind(name).bind(version);
            query
                .bind(position)
                .bind(&group.name)
                .bind(group.cases)
                .bind(group.points)
                .execute(self.sql())
                .await?;
        }
        Ok((version, format!("saved as version {version} of the suite {name}")))
    }

    /// Records how the version that `upload` was saved as, or found to equal, came by its settings and last cases.
    pub async fn set_provenance(
        &mut self,
        upload: &Run,
        provenance: &Provenance,
        added_tests: usize,
    ) -> Result<()> {
        let json = serde_json::to_string(provenance).map_err(|error| Error::Internal(error.to_string()))?;
        let query =
            sqlx::query("UPDATE suites SET provenance = ?, added_tests = ? WHERE name = ? AND version = ?");
        let query = query.bind(json).bind(added_tests as i64).bind(&upload.suite).bind(upload.suite_version);
        query.execute(self.sql()).await?;
        Ok(())
    }

    /// Adds a sentence to what an upload says of the suite that it saved.
    pub async fn add_to_message(&mut self, upload: RunId, text: &str) -> Result<()> {
        let query = sqlx::query("UPDATE runs SET message = message || '; ' || ? WHERE id = ?");
        query.bind(text).bind(upload).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn set_suite_digest(&mut self, upload: RunId, digest: Digest) -> Result<()> {
        let query = sqlx::query("UPDATE suites SET digest = ? WHERE run = ?");
        query.bind(digest).bind(upload).execute(self.sql()).await?;
        Ok(())
    }
}

//! What a suite of a teacher's own problem has beyond any other suite.

use super::case_rows::CaseRows;
use super::columns::{from_json, json_rows};
use super::{Db, NewUpload, Tx, UploadEnd};
use crate::model::{Admitted, CaseData, CaseResult, Digest, Package, Policy, Result, Run, RunId, SuiteName};

impl Db {
    /// Releases of format 11 stored a statement's hidden text along with the rest, so it is removed here.
    pub async fn package(&mut self, upload: RunId) -> Result<Option<Package>> {
        let query = sqlx::query_scalar("SELECT definition FROM packages WHERE run = ?");
        Ok(query.bind(upload).fetch_optional(self.sql()).await?.map(Package::without_hidden_text))
    }

    pub async fn package_policy(&mut self, suite: &SuiteName, version: i64) -> Result<Option<Policy>> {
        let query = sqlx::query_scalar(
            "SELECT definition ->> 'policy' FROM suites JOIN packages USING (run) WHERE name = ? AND version = ?",
        );
        Ok(query.bind(suite).bind(version).fetch_optional(self.sql()).await?.flatten())
    }

    /// The title of a teacher's own problem in its newest version, or else the name.
    pub async fn problem_title(&mut self, problem: &SuiteName) -> Result<String> {
        let query = sqlx::query_scalar(
            "SELECT definition ->> 'title' FROM suites JOIN packages USING (run)
             WHERE name = ? AND name = problem ORDER BY version DESC LIMIT 1",
        );
        let title: Option<String> = query.bind(problem).fetch_optional(self.sql()).await?.flatten();
        Ok(title.filter(|title| !title.is_empty()).unwrap_or_else(|| problem.to_string()))
    }

    /// Where the first version of a problem came from.
    pub async fn first_source(&mut self, problem: &SuiteName) -> Result<Option<String>> {
        let query = sqlx::query_scalar(
            "SELECT source FROM suites JOIN runs ON runs.id = suites.run WHERE name = ? ORDER BY version LIMIT 1",
        );
        Ok(query.bind(problem).fetch_optional(self.sql()).await?.flatten())
    }

    pub async fn admitted(&mut self, upload: RunId) -> Result<Admitted> {
        let query = sqlx::query_as("SELECT fingerprint, timings FROM packages WHERE run = ?");
        let found: Option<(_, String)> = query.bind(upload).fetch_optional(self.sql()).await?;
        found.map_or(Ok(Admitted::default()), |(fingerprint, timings)| {
            Ok(Admitted { fingerprint, timings: from_json(&timings)? })
        })
    }

    /// The first `most`, of one group if asked.
    pub async fn case_data(
        &mut self,
        upload: RunId,
        group: Option<&str>,
        most: i64,
    ) -> Result<Vec<CaseData>> {
        let query = sqlx::query_scalar(
            "SELECT definition FROM case_files JOIN cases USING (run, sequence)
             WHERE run = ?1 AND (?2 IS NULL OR group_name = ?2) ORDER BY sequence LIMIT ?3",
        );
        Ok(query.bind(upload).bind(group).bind(most).fetch_all(self.sql()).await?)
    }

    pub async fn data_of_case(&mut self, upload: RunId, sequence: i64) -> Result<Option<CaseData>> {
        let query = sqlx::query_scalar("SELECT definition FROM case_files WHERE run = ? AND sequence = ?");
        Ok(query.bind(upload).bind(sequence).fetch_optional(self.sql()).await?)
    }

    /// The checker's flags for the first case, which are taken as those of the whole problem.
    pub async fn checker_flags(&mut self, upload: RunId) -> Result<Vec<String>> {
        let first = self.case_data(upload, None, 1).await?.pop();
        Ok(first.map(|case| case.arguments.checker).unwrap_or_default())
    }

    /// Up to `most` that sort after `after`.
    pub async fn own_problem_names(&mut self, after: &str, most: i64) -> Result<Vec<SuiteName>> {
        let query = sqlx::query_scalar(
            "SELECT DISTINCT name FROM suites JOIN packages USING (run) WHERE name = problem AND name > ? ORDER BY name LIMIT ?",
        );
        Ok(query.bind(after).bind(most).fetch_all(self.sql()).await?)
    }

    /// Whether any case of the history is of this problem.
    pub async fn has_cases_of(&mut self, problem: &str) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM case_blocks WHERE holds = ? LIMIT 1");
        Ok(query.bind(problem).fetch_optional(self.sql()).await?.is_some())
    }

    pub async fn problems_in(&mut self, run: RunId) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT count(DISTINCT problem) FROM cases WHERE run = ?");
        Ok(query.bind(run).fetch_one(self.sql()).await?)
    }
}

impl Tx {
    /// `cases` come with their sequence numbers. Every file that they and the package name must be stored.
    pub async fn set_package(
        &mut self,
        run: RunId,
        package: &Package,
        admitted: Admitted,
        cases: &[(i64, CaseData)],
    ) -> Result<()> {
        let query = sqlx::query("INSERT OR REPLACE INTO packages VALUES (?, ?, ?, ?, ?)")
            .bind(run)
            .bind(&package.name);
        query
            .bind(admitted.fingerprint)
            .bind(package)
            .bind(json_rows(admitted.timings))
            .execute(self.sql())
            .await?;
        for (sequence, case) in cases {
            let query = sqlx::query("INSERT OR REPLACE INTO case_files VALUES (?, ?, ?, ?)");
            query.bind(run).bind(sequence).bind(case.input).bind(case).execute(self.sql()).await?;
        }
        let of_cases = cases.iter().flat_map(|(_, case)| case.digests());
        let digests: Vec<Digest> = package.files().map(|file| file.digest).chain(of_cases).collect();
        self.link_files(run, digests.into_iter()).await
    }

    /// Corrects a stored version's statement. Nothing that grading uses may differ, since loaded versions are cached.
    pub async fn correct_statement(
        &mut self,
        upload: RunId,
        package: &Package,
        fingerprint: Option<Digest>,
    ) -> Result<()> {
        let query = sqlx::query("UPDATE packages SET definition = ?, fingerprint = ? WHERE run = ?");
        query.bind(package).bind(fingerprint).bind(upload).execute(self.sql()).await?;
        self.link_files(upload, package.statement_files.iter().map(|file| file.digest)).await
    }

    /// Stores a version of a problem in one go, as an upload whose cases are files.
    pub async fn upload_problem(
        &mut self,
        upload: NewUpload,
        package: &Package,
        admitted: Admitted,
        cases: Vec<(CaseResult, CaseData)>,
        end: UploadEnd,
    ) -> Result<Run> {
        let (lease, _) = self.open_upload(upload).await?;
        let (results, data): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        self.set_package(lease.run, package, admitted, &Vec::from_iter((1..).zip(data))).await?;
        self.append(lease, &results, CaseRows::new(lease.run, &results, &[])?).await?;
        self.complete_upload(lease, end).await
    }
}

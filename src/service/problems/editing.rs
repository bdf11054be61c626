//! Reads a stored problem back, and makes the changes to it that need none of its programs to be run.

use bytes::Bytes;

use super::carry_over::PreviousVersion;
use super::{NewVersion, check_replacing, revision_of};
use crate::grader::FileSource;
use crate::model::encoding::decode;
use crate::model::markdown::{split_title, without_hidden_text};
use crate::model::{
    Admitted, Choices, DATA_FILE_BYTES, Digest, Error, GroupRule, MIB, Package, PackageFile, ProblemRight,
    ProblemSummary, Replacing, Result, STATEMENT_BYTES, StoredProblem, Suite, SuiteName, TestKind,
};
use crate::service::{Staff, Teacher};
use crate::store::Tx;

/// The most tags that a problem may have, and the most characters in one.
const MOST_TAGS: usize = 10;
const TAG_LENGTH: usize = 40;

impl Staff {
    /// What pages call a problem: the title of its statement, or else its name.
    pub async fn problem_title(&self, name: &SuiteName) -> Result<String> {
        self.access.to_title_of(name).await?.store.read().await?.problem_title(name).await
    }
}

impl Teacher {
    /// The problem as it is written out or edited. Calls that an audit added are put into its tables of calls.
    pub async fn stored_problem(&self, name: &SuiteName) -> Result<StoredProblem> {
        let (mut problem, added_tests) = self.newest_version(name).await?;
        let added = &problem.tests[problem.tests.len().saturating_sub(added_tests)..];
        let Some(code_tests) = &mut problem.package.code_tests else { return Ok(problem) };
        for (case, files) in added.iter().filter(|(_, files)| files.kind == TestKind::Call) {
            let table =
                if case.group.is_empty() { "calls.txt".into() } else { format!("{}/calls.txt", case.group) };
            let mut text = String::new();
            for earlier in code_tests.tables.extract_if(.., |file| file.name == table).collect::<Vec<_>>() {
                text += &decode(&self.file_head(earlier.digest, usize::MAX).await?);
            }
            text += "\n\n";
            text += &decode(&self.file_head(files.input, usize::MAX).await?);
            code_tests.tables.push(self.keep_file(table, text.trim_start().as_bytes()).await?);
        }
        Ok(problem)
    }

    /// Gives `None` for the built-in problems' tests.
    pub async fn package(&self, suite: &Suite) -> Result<Option<Package>> {
        self.access.to_problem(&suite.name).await?.store.read().await?.package(suite.run).await
    }

    /// Also gives how many of its last tests were added by audits.
    async fn newest_version(&self, name: &SuiteName) -> Result<(StoredProblem, usize)> {
        let service = self.access.to_problem(name).await?;
        let own = self.own_suite(name).await?;
        let version = service.describe_version(own.suite.clone()).await?;
        let stated = stated_settings(&version);
        let problem = own.problem()?;
        let PreviousVersion { suite, package, provenance, added_tests } = version;
        let package = package.unwrap_or_else(|| problem.package.clone());
        let stored = StoredProblem {
            revision: revision_of(&suite, &package),
            tests: own.cases().iter().cloned().zip(problem.cases.clone()).collect(),
            answered_by_solution: provenance.answered_by_solution,
            suite,
            package,
            stated,
        };
        Ok((stored, added_tests))
    }

    /// Where the problem's first version came from, or `None` if nothing has that name.
    pub async fn problem_source(&self, name: &SuiteName) -> Result<Option<String>> {
        let mut db = self.access.to_filter().store.read().await?;
        if db.find_suite(name, None).await?.is_none() || self.access.right_to(&mut db, name).await?.is_none()
        {
            return Ok(None);
        }
        Ok(Some(db.first_source(name).await?.unwrap_or_default()))
    }

    /// Replaces the statement of the newest version, whose students see it at once. A first heading becomes the title.
    pub async fn set_statement(
        &self,
        name: &SuiteName,
        markdown: &str,
        replacing: Replacing,
    ) -> Result<ProblemSummary> {
        let service = self.access.to_problem_with(ProblemRight::Edit, name).await?;
        if markdown.len() > STATEMENT_BYTES {
            return Err(Error::invalid(
                "statement",
                format!("the statement is over the limit of {} KiB", STATEMENT_BYTES >> 10),
            ));
        }
        let version = service.describe_version(self.own_suite(name).await?.suite).await?;
        check_replacing(&mut service.store.read().await?, name, replacing).await?;
        let mut package = version.package.clone().unwrap_or_default();
        let written = without_hidden_text(&markdown.replace("\r\n", "\n").replace('\r', "\n"));
        if written.trim().is_empty() {
            return Err(Error::invalid("statement", "the new statement is empty, so the old one was kept"));
        }
        let (_, attachments) = package.written_statement();
        package.statement = format!("{}{attachments}", written.trim().trim_end_matches(attachments));
        if let Some((title, _)) = split_title(&written) {
            package.title = title.into();
        }
        service.correct_statement(&version, package, None).await?;
        service.summary(version.suite).await
    }

    /// Replaces all of a problem's tags. They are stored in lower case, without repeats.
    pub async fn set_tags(&self, name: &SuiteName, typed: &[String]) -> Result<Vec<String>> {
        let service = self.access.to_problem_with(ProblemRight::Edit, name).await?;
        let name = self.suite(name, None).await?.name;
        let tags = checked_tags(typed)?;
        let store = move |mut tx: Tx| async move {
            tx.suite(&name, None).await?;
            tx.set_tags(&name, &tags).await?;
            Ok(tags)
        };
        service.store.write(store).await
    }

    pub async fn tags(&self, name: &SuiteName) -> Result<Vec<String>> {
        self.access.to_problem(name).await?.store.read().await?.tags(name).await
    }

    /// The copy is version 1 of a new problem, with the original's tests, settings and tags.
    pub async fn copy_problem(&self, name: &SuiteName, new_name: SuiteName) -> Result<ProblemSummary> {
        let service = self.access.to_problem(name).await?;
        service.check_problem_name(&new_name).await?;
        let (StoredProblem { suite, package, tests: mut cases, .. }, added_tests) =
            self.newest_version(name).await?;
        let PreviousVersion { provenance, .. } = service.describe_version(suite.clone()).await?;
        cases.iter_mut().for_each(|(case, _)| case.problem = new_name.to_string().into());
        let mut plan = suite.plan();
        plan.name = new_name.clone();
        let version = NewVersion {
            source: format!("a copy of {name}"),
            plan,
            groups: suite.groups,
            package: Package { name: new_name.to_string(), ..package },
            admitted: Admitted::default(),
            cases,
            provenance,
            added_tests,
        };
        let (copy, _) =
            service.save_version(Some(&self.access), version, &self.staging(), Replacing::Nothing).await?;
        self.set_tags(&new_name, &self.tags(name).await?).await?;
        service.summary(copy).await
    }

    /// Stores a file for an exercise that is being written. It stays for a day, or as long as a draft or a problem has it.
    pub async fn keep_file(&self, name: String, bytes: &[u8]) -> Result<PackageFile> {
        let service = self.access.to_common_things();
        if bytes.len() > DATA_FILE_BYTES {
            return Err(Error::limit(format!(
                "{name} is over the limit of {} MiB for a file",
                DATA_FILE_BYTES / MIB
            )));
        }
        let mut staging = self.staging();
        let digest = staging.add_bytes(bytes)?;
        service.files.store(&staging).await?;
        Ok(PackageFile { name, digest })
    }

    /// The start of a stored file.
    pub async fn file_head(&self, digest: Digest, most_bytes: usize) -> Result<Bytes> {
        Ok(self.access.to_common_things().files.file(digest).await?.head(most_bytes)?.into())
    }
}

pub fn checked_tags(typed: &[String]) -> Result<Vec<String>> {
    let mut tags = Vec::new();
    for tag in typed.iter().flat_map(|typed| typed.split(',')) {
        let tag = Vec::from_iter(tag.split_whitespace()).join(" ").to_lowercase();
        if tag.chars().count() > TAG_LENGTH || tag.contains(crate::model::text::is_unprintable) {
            return Err(Error::invalid(
                "tags",
                format!("a tag is up to {TAG_LENGTH} printable characters; separate tags with commas"),
            ));
        }
        if !tag.is_empty() && !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    if tags.len() > MOST_TAGS {
        return Err(Error::invalid("tags", format!("a problem may have at most {MOST_TAGS} tags")));
    }
    Ok(tags)
}

/// The settings that, with the same files, would give this version again.
fn stated_settings(version: &PreviousVersion) -> Choices {
    let PreviousVersion { suite, package, provenance, .. } = version;
    let in_files = provenance.in_files.clone().unwrap_or_default();
    let mut stated = provenance.given.clone();
    stated.settings = stated.settings.over(in_files.settings);
    // A test file's weights and the visible tests are found again from the files.
    if stated.points.is_empty() && package.as_ref().is_none_or(|package| package.code_tests.is_none()) {
        stated.points = in_files.points;
    }
    stated.settings.has_visible_tests = false;
    if provenance.measured_by.is_some() {
        stated.settings.time_limit_ms = None;
    }
    if stated.points.len() == 1 && suite.settings.scoring.is_empty() {
        let scored = suite.groups.iter().filter(|group| group.points.is_some());
        stated.settings.scoring = scored.map(|group| GroupRule::plain(&group.name)).collect();
    }
    stated
}

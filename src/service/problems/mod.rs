//! Teachers' own problems. Each version is a suite of the same name, with a package.

mod add;
mod admission;
pub(super) mod audit;
pub(super) mod carry_over;
mod code_tests;
pub(super) mod console_session;
pub(super) mod consoles;
mod editing;
mod examples;
mod exercise_drafts;
mod no_tests;
mod provided;
mod settings;
mod sharing;
mod solve;
pub(super) mod starter;
pub(super) mod statements;
pub(super) mod suites;
mod trial;
pub(super) mod tries;

use std::sync::Arc;

use bytes::Bytes;

pub use self::add::ProblemUpload;
pub use self::editing::checked_tags;
pub(super) use self::solve::UploadSolver;
use super::{Service, Teacher};
use crate::grader::{FileSource, LoadedSuite, OwnProblem};
use crate::local_files::Staging;
use crate::model::text::{list, quote};
use crate::model::{
    Admitted, Advice, CaseData, CaseResult, CheckMode, Digest, Digester, Error, Group, Limits, Package,
    PackageFile, ProblemSummary, Provenance, Replacing, Result, Suite, SuiteName, SuitePlan, TestCase,
    Verdict,
};
use crate::problems;
use crate::service::access::reach::Access;
use crate::service::marks::changes::MarkTracker;
use crate::store::{Db, NewUpload, Tx, UploadEnd};

/// One version of a suite that is known to be of a teacher's own problem.
#[derive(Clone)]
pub struct OwnSuite {
    pub suite: Suite,
    loaded: Arc<LoadedSuite>,
}

impl OwnSuite {
    pub fn problem(&self) -> Result<&OwnProblem> {
        self.loaded.own().ok_or_else(|| {
            Error::conflict(format!(
                "{} has tests for the built-in problems, and is not a problem of your own",
                self.suite.name
            ))
        })
    }

    pub fn cases(&self) -> &[TestCase] {
        &self.loaded.cases
    }
}

pub(super) fn no_such_problem(name: &str) -> Error {
    let built_in = list(problems::ALL.map(|problem| problem.id()), "or");
    Error::invalid(
        "problem",
        format!("expected the problem {built_in}, or one of your own, found {}", quote(name)),
    )
    .advising(Advice::ListProblems)
}

/// Why a suite cannot have a version of this problem, or with `None` of the built-in ones. Its marks would lose their meaning.
pub(super) async fn change_of_problem(
    db: &mut Db,
    name: &SuiteName,
    package: Option<&Package>,
) -> Result<Option<String>> {
    let Some(suite) = db.find_suite(name, None).await? else { return Ok(None) };
    let own = suite.problems.iter().find(|problem| problems::find(problem).is_err());
    let is_same = own.map(|problem| &**problem) == package.map(|package| package.name.as_str());
    Ok((!is_same).then(|| {
        format!(
            "{name} already has tests for the problem {}; choose another name",
            list(&suite.problems, "and")
        )
    }))
}

fn revision_of(suite: &Suite, package: &Package) -> Digest {
    Digester::default().add_json(&(suite.run.0, &package.title, &package.statement)).finish()
}

/// Refuses to save over anything other than what the teacher expects.
async fn check_replacing(db: &mut Db, name: &SuiteName, replacing: Replacing) -> Result<()> {
    let stored = db.find_suite(name, None).await?;
    match (replacing, stored) {
        (Replacing::Anything, _) | (Replacing::Nothing, None) => Ok(()),
        (Replacing::Nothing, Some(_)) => Err(Error::invalid(
            "name",
            format!("there is already a problem named {name}; choose another name"),
        )),
        (Replacing::Revision(_), None) => Err(Error::conflict(format!("{name} has just been deleted"))),
        (Replacing::Revision(seen), Some(suite)) => match db.package(suite.run).await? {
            Some(package) if revision_of(&suite, &package) == seen => Ok(()),
            _ => Err(Error::conflict(format!(
                "another teacher has just saved {name}, so your changes were not saved; save again to see what they changed"
            ))),
        },
    }
}

/// The newest version of the problem with this name, if the teacher may use it.
async fn find_own(access: &Access, name: &str) -> Result<Option<OwnSuite>> {
    let Ok(name) = SuiteName::new(name) else { return Ok(None) };
    let service = access.to_filter();
    let mut db = service.store.read().await?;
    let found = db.find_suite(&name, None).await?;
    let may_use = access.right_to(&mut db, &name).await?.is_some();
    drop(db);
    match found.filter(|suite| may_use && suite.problems.iter().any(|problem| **problem == *name.as_str())) {
        Some(suite) => service.load_own(suite).await.map(Some),
        None => Ok(None),
    }
}

impl Service {
    pub(super) async fn load_own(&self, suite: Suite) -> Result<OwnSuite> {
        let own = OwnSuite { loaded: self.suites.load(&suite.name, suite.version).await?, suite };
        own.problem()?;
        Ok(own)
    }

    async fn summary(&self, suite: Suite) -> Result<ProblemSummary> {
        let mut db = self.store.read().await?;
        let package = db.package(suite.run).await?.unwrap_or_default();
        let flags = db.checker_flags(suite.run).await?;
        let names = |files: Vec<PackageFile>| files.into_iter().map(|file| file.name).collect();
        Ok(ProblemSummary {
            tags: db.tags(&suite.name).await?,
            suite,
            interactive: package.is_interactive(),
            check: CheckMode::describe(&package, &flags),
            prompts: package.prompts(),
            data_files: names(package.data_files),
            language: package.code_tests.and_then(|tests| tests.language),
            forbid: package.rules.forbid,
            require: package.rules.require,
            included: names(package.included),
            starter: names(package.starter),
            title: package.title,
            solution: package.solution.map(|tool| tool.name),
            generator: package.generator.map(|tool| tool.name),
            validators: package.validators.into_iter().map(|validator| validator.tool.name).collect(),
            examples: package.examples.len() as i64,
        })
    }

    /// Stores the next version, with any files of it that are in `staging`. Also returns a note if marks change.
    /// There is no author if the server makes the problem itself.
    async fn save_version(
        &self,
        author: Option<&Access>,
        version: NewVersion,
        staging: &Staging,
        replacing: Replacing,
    ) -> Result<(Suite, Option<String>)> {
        let NewVersion { source, plan, groups, package, admitted, cases, provenance, added_tests } = version;
        self.files.store(staging).await?;
        let result = |((case, data), sequence): ((TestCase, CaseData), i64)| {
            let known = CaseResult::new(sequence, case.name.into(), case.group.to_string(), Verdict::Solved);
            (CaseResult { problem: Some(case.problem), answer: Some(case.answer), ..known }, data)
        };
        let cases = cases.into_iter().zip(1..).map(result).collect();
        let author = author.cloned();
        let save = move |mut tx: Tx| async move {
            let name = plan.name.clone();
            if let Some(author) = &author {
                author.check_may_save(&mut tx, &name).await?;
            }
            let account = author.and_then(|author| author.account());
            check_replacing(&mut tx, &name, replacing).await?;
            if let Some(clash) = change_of_problem(&mut tx, &name, Some(&package)).await? {
                return Err(Error::conflict(clash));
            }
            let mut tracker = MarkTracker::default();
            tracker.watch_plain_assignment(&mut tx, &name).await?;
            let upload =
                NewUpload { account, request_id: None, source: Some(source), suite: Some(name.clone()) };
            let run =
                tx.upload_problem(upload, &package, admitted, cases, UploadEnd::Saved(plan, groups)).await?;
            tx.set_provenance(&run, &provenance, added_tests).await?;
            let note = tracker.finish(&mut tx).await?.note_on_new_version();
            Ok((tx.suite(&name, run.suite_version).await?, note))
        };
        self.store.write(save).await
    }
}

/// A version of a problem that has passed every check.
struct NewVersion {
    source: String,
    plan: SuitePlan,
    groups: Vec<Group>,
    package: Package,
    admitted: Admitted,
    cases: Vec<(TestCase, CaseData)>,
    provenance: Provenance,
    /// How many of the last cases were added by audits.
    added_tests: usize,
}

impl Teacher {
    /// The newest version of a problem, or of another suite of its cases.
    pub async fn own_suite(&self, name: &SuiteName) -> Result<OwnSuite> {
        let service = self.access.to_problem(name).await?;
        let unknown = || {
            Error::not_found(format!("there is no problem of your own named {}", quote(name.as_str())))
                .advising(Advice::ListProblems)
        };
        let found = service.store.read().await?.find_suite(name, None).await?;
        service.load_own(found.ok_or_else(unknown)?).await
    }

    pub async fn problem(&self, name: &str) -> Result<ProblemSummary> {
        let service =
            self.access.to_problem(&SuiteName::new(name).map_err(|_| no_such_problem(name))?).await?;
        let own = find_own(&self.access, name).await?.ok_or_else(|| no_such_problem(name))?;
        service.summary(own.suite).await
    }

    /// The newest versions of up to `most` problems whose names sort after `after`.
    pub async fn problems(&self, after: &str, most: i64) -> Result<Vec<ProblemSummary>> {
        let service = self.access.to_filter();
        let mut db = service.store.read().await?;
        let only = self.access.only_problems(&mut db).await?;
        let mut names = db.own_problem_names(after, if only.is_some() { i64::MAX } else { most }).await?;
        drop(db);
        names.retain(|name| only.as_ref().is_none_or(|only| only.contains_key(name)));
        names.truncate(most as usize);
        let mut problems = Vec::new();
        for name in names {
            problems.push(service.summary(self.suite(&name, None).await?).await?);
        }
        Ok(problems)
    }

    /// One piece of a problem's file, counted from 0, or `None` past its end.
    pub async fn file_piece(&self, digest: Digest, position: i64) -> Result<Option<Bytes>> {
        self.access.to_common_things().store.read().await?.file_chunk(digest, position).await
    }

    pub fn limits(&self) -> Limits {
        self.access.to_common_things().limits()
    }

    /// A place for files on their way in.
    pub fn staging(&self) -> Staging {
        Staging::new(self.access.to_common_things().files.scratch())
    }
}

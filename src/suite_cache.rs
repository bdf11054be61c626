//! The store's suites as grading needs them, with the recent ones kept in memory.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;

use crate::cache::Cache;
use crate::file_cache::FileCache;
use crate::grader::{InputSource, LoadedSuite, OwnProblem, SuiteContent, SuiteSource};
use crate::model::{Digest, Digester, Result, RunId, SuiteName};
use crate::store::Store;
use crate::tasks::blocking;

/// A version is known here by its upload, since a deleted suite's name can be used again. Only a version's statement
/// ever changes, so read that from the store.
#[derive(Clone)]
pub struct SuiteCache {
    store: Store,
    files: Arc<FileCache>,
    loaded: Arc<Cache<RunId, Arc<LoadedSuite>>>,
    digests: Arc<Cache<RunId, Digest>>,
}

impl SuiteCache {
    pub fn new(store: Store, files: Arc<FileCache>) -> Self {
        Self { store, files, loaded: Arc::new(LoadedSuite::cache()), digests: Arc::new(Cache::new(1000)) }
    }

    pub async fn load(&self, name: &SuiteName, version: i64) -> Result<Arc<LoadedSuite>> {
        let upload = self.store.read().await?.suite_upload(name, version).await?;
        self.load_upload(upload).await
    }

    async fn load_upload(&self, upload: RunId) -> Result<Arc<LoadedSuite>> {
        let load = async {
            let mut db = self.store.read().await?;
            let suite = db.suite_saved_from(upload).await?;
            let cases = db.test_cases(&suite).await?;
            let content = match db.package(upload).await? {
                Some(package) => {
                    let data = db.case_data(upload, None, i64::MAX).await?;
                    SuiteContent::Own(Box::new(OwnProblem::new(package, data, self.files.clone())))
                }
                None => SuiteContent::BuiltIn(Box::new(StoredInputs { store: self.store.clone(), upload })),
            };
            Ok(Arc::new(LoadedSuite::new(suite.groups, suite.problems, cases, content)))
        };
        self.loaded.get_or_load(upload, load).await
    }

    /// Returns the digest by which a job refers to this version. The first call stores the digest, so do not call this
    /// inside a write.
    pub async fn digest(&self, name: &SuiteName, version: i64) -> Result<Digest> {
        let upload = self.store.read().await?.suite_upload(name, version).await?;
        let find = async {
            if let Some(digest) = self.store.read().await?.suite_digest(upload).await? {
                return Ok(digest);
            }
            let digest = digest_of(self.load_upload(upload).await?).await?;
            self.store.write(move |mut tx| async move { tx.set_suite_digest(upload, digest).await }).await?;
            Ok(digest)
        };
        self.digests.get_or_load(upload, find).await
    }
}

async fn digest_of(suite: Arc<LoadedSuite>) -> Result<Digest> {
    let mut digester = Digester::default();
    for group in &suite.groups {
        digester.add(&group.name).add(group.points.map(|points| points.to_string()).unwrap_or_default());
    }
    if let Some(problem) = suite.own() {
        digester.add_json(&problem.package);
        for (case, data) in suite.cases.iter().zip(&problem.cases) {
            digester.add(&*case.name).add(&*case.group).add_json(data);
        }
        return Ok(digester.finish());
    }
    let mut next = 0;
    while next < suite.cases.len() {
        let (suite, inputs) = (suite.clone(), suite.stored_inputs(next).await?);
        let first = next;
        next += inputs.len();
        let add_batch = move || {
            for (case, input) in suite.cases[first..].iter().zip(inputs) {
                digester.add(&*case.name).add(&*case.group).add(&*case.problem).add(&*case.answer).add(input);
            }
            digester
        };
        digester = blocking(move |_| Ok(add_batch())).await?;
    }
    Ok(digester.finish())
}

#[async_trait]
impl SuiteSource for SuiteCache {
    async fn suite(&self, digest: Digest) -> Result<Arc<LoadedSuite>> {
        let upload = self.store.read().await?.upload_with_digest(digest).await?;
        self.load_upload(upload).await
    }
}

/// The inputs of the upload that a suite was saved from.
struct StoredInputs {
    store: Store,
    upload: RunId,
}

#[async_trait]
impl InputSource for StoredInputs {
    async fn read(&self, first: usize, most: usize) -> Result<Vec<Bytes>> {
        self.store.read().await?.inputs(self.upload, first as i64, most).await
    }
}

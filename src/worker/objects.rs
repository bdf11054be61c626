//! A worker's suites and their files, which it fetches from the object store as it needs them, and keeps by digest.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;

use crate::cache::Cache;
use crate::grader::{FileSource, InputSource, LoadedSuite, OwnProblem, SuiteContent, SuiteSource};
use crate::local_files::{LocalFile, disk_error};
use crate::model::{Digest, Error, PIECE_BYTES, Result};
use crate::nats::packed_suite::{InputBatch, PackedContent, PackedSuite, file_name, suite_name};
use crate::nats::protocol::{self, BEAT, TaskId};
use crate::nats::{NatsLink, ObjectStore};
use crate::tasks::blocking;

/// NATS may be starting again, and the daemon sending its suites again. The daemon gives up sooner if NATS stays away.
const TRIES: u32 = 30;

/// The object stores, and the files that are kept from them.
pub struct Objects {
    link: NatsLink,
    scratch: PathBuf,
    files: Cache<Digest, Arc<LocalFile>>,
}

impl Objects {
    pub fn new(link: NatsLink, scratch: PathBuf, cache_bytes: u64) -> Self {
        Self { link, scratch, files: LocalFile::cache(cache_bytes) }
    }

    pub fn check_the_disk(&self) -> Result<()> {
        LocalFile::holding(&self.scratch, &vec![0; PIECE_BYTES]).map(drop)
    }

    pub async fn large_task(&self, id: TaskId) -> Result<Vec<u8>> {
        self.fetch(ObjectStore::Tasks, &id.to_string()).await?.head(usize::MAX)
    }

    /// The teacher's language settings. They do not go through the disk, so that a broken disk can still be reported.
    pub async fn settings(&self, digest: Digest) -> Result<Bytes> {
        let mut settings = Vec::new();
        Box::pin(ObjectStore::Tasks.get(&self.link, &file_name(digest), &mut settings)).await?;
        Ok(settings.into())
    }

    async fn fetch(&self, store: ObjectStore, name: &str) -> Result<LocalFile> {
        let mut tries = 1;
        loop {
            match Box::pin(self.fetch_once(store, name)).await {
                Err(Error::Unreachable(_)) if tries < TRIES => tries += 1,
                Err(Error::Unreachable(cause)) => return Err(Error::Internal(cause.text)),
                fetched => return fetched,
            }
            tokio::time::sleep(BEAT).await;
        }
    }

    async fn fetch_once(&self, store: ObjectStore, name: &str) -> Result<LocalFile> {
        self.link.check().await?;
        let (local, file) = LocalFile::create(&self.scratch)?;
        store.get(&self.link, name, &mut tokio::fs::File::from_std(file)).await?;
        Ok(local)
    }
}

#[async_trait]
impl FileSource for Objects {
    async fn file(&self, digest: Digest) -> Result<Arc<LocalFile>> {
        let fetch = async {
            let file = self.fetch(ObjectStore::Suites, &file_name(digest)).await?;
            blocking(move |_| match file.digest()? == digest {
                true => Ok(Arc::new(file)),
                false => Err(Error::Internal("one of the problem's files arrived damaged".into())),
            })
            .await
        };
        self.files.get_or_load(digest, fetch).await
    }

    fn scratch(&self) -> &Path {
        &self.scratch
    }
}

/// The suites that tasks name, with the recent ones kept in memory.
pub struct Suites {
    objects: Arc<Objects>,
    loaded: Cache<Digest, Arc<LoadedSuite>>,
}

impl Suites {
    pub fn new(objects: Arc<Objects>) -> Self {
        Self { objects, loaded: LoadedSuite::cache() }
    }
}

#[async_trait]
impl SuiteSource for Suites {
    async fn suite(&self, digest: Digest) -> Result<Arc<LoadedSuite>> {
        let load = async {
            let file = self.objects.fetch(ObjectStore::Suites, &suite_name(digest)).await?;
            let objects = self.objects.clone();
            let packed = blocking(move |_| protocol::decode(&file.head(usize::MAX)?)).await?;
            let PackedSuite { groups, problems, cases, content } = packed;
            let content = match content {
                PackedContent::BuiltIn(batches) => {
                    SuiteContent::BuiltIn(Box::new(BatchedInputs { objects, batches }))
                }
                PackedContent::Own(package, cases) => {
                    SuiteContent::Own(Box::new(OwnProblem::new(*package, cases, objects)))
                }
            };
            Ok(Arc::new(LoadedSuite::new(groups, problems, cases, content)))
        };
        self.loaded.get_or_load(digest, load).await
    }
}

/// The inputs of a suite of the built-in problems.
struct BatchedInputs {
    objects: Arc<Objects>,
    batches: Vec<InputBatch>,
}

#[async_trait]
impl InputSource for BatchedInputs {
    async fn read(&self, first: usize, most: usize) -> Result<Vec<Bytes>> {
        let begun = &self.batches[..self.batches.partition_point(|batch| batch.first <= first)];
        let split = begun
            .last()
            .and_then(|batch| Some((batch.file, batch.lengths.split_at_checked(first - batch.first)?)));
        let Some((digest, (before, wanted))) = split else { return Ok(Vec::new()) };
        let wanted = &wanted[..most.min(wanted.len())];
        let mut bytes = vec![0; wanted.iter().sum()];
        let mut file = self.objects.file(digest).await?.open()?;
        let start = SeekFrom::Start(before.iter().sum::<usize>() as u64);
        file.seek(start).and_then(|_| file.read_exact(&mut bytes)).map_err(disk_error)?;
        let mut bytes = Bytes::from(bytes);
        Ok(wanted.iter().map(|&length| bytes.split_to(length)).collect())
    }
}

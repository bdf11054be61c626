//! All that a daemon keeps in NATS. None of it is a record, so whenever it is in doubt it is cleared and made again.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use async_nats::jetstream::consumer::pull;
use async_nats::jetstream::context::GetStreamErrorKind;
use async_nats::jetstream::object_store::{self, ObjectStore};
use async_nats::jetstream::stream::{self, RetentionPolicy, StorageType, Stream};
use bytes::Bytes;
use futures_util::future::BoxFuture;
use tokio::io::AsyncRead;

use super::registry::Pool;
use super::table::TaskRoute;
use crate::cache::Cache;
use crate::grader::{Lane, LoadedSuite, OwnProblem};
use crate::model::{Digest, Error, Package, Result, random_hex};
use crate::nats::NatsLink;
use crate::nats::packed_suite::{InputBatch, PackedContent, PackedSuite, file_name, suite_name};
use crate::nats::protocol::{self, Header, Queues, TaskId, WorkerId, encode};
use crate::tasks::{blocking, locked};

/// How many workers can wait on one queue, which is far more than a daemon can feed.
const MOST_WAITING: i64 = 10_000;

/// One life of the work queue and the object stores.
pub struct NatsSession {
    pub link: NatsLink,
    /// Each queue's name has it, so that nothing from an earlier session is taken for this one's.
    name: String,
    stream: Stream,
    suites: ObjectStore,
    large_tasks: ObjectStore,
    sent_suites: Cache<Digest, ()>,
    sent_files: Cache<Digest, ()>,
    queues: Mutex<HashSet<String>>,
    holds_suites: AtomicBool,
    is_spoilt: AtomicBool,
}

/// A task that is in NATS.
pub struct Published {
    id: TaskId,
    sequence: u64,
    is_large: bool,
}

/// Spoils the session that it still has when it is dropped.
struct SpoilOnDrop<'a>(Option<&'a NatsSession>);

impl Drop for SpoilOnDrop<'_> {
    fn drop(&mut self) {
        self.0.into_iter().for_each(NatsSession::spoil);
    }
}

pub fn failed(link: &NatsLink, error: impl std::fmt::Display) -> Error {
    Error::unreachable(format!("JetStream at {} failed: {error}", link.server))
}

/// Any that is not there gives an error, and any other error shows again when they are made.
pub async fn clear(link: &NatsLink) {
    _ = link.jetstream.delete_stream(protocol::STREAM).await;
    for store in [protocol::SUITES, protocol::LARGE_TASKS] {
        _ = link.jetstream.delete_object_store(store).await;
    }
}

impl NatsSession {
    pub async fn open(link: &NatsLink) -> Result<Self> {
        clear(link).await;
        let name = random_hex(4)?;
        let make_store = async |bucket: &str, storage| {
            let config = object_store::Config { bucket: bucket.into(), storage, ..Default::default() };
            link.jetstream.create_object_store(config).await.map_err(|error| failed(link, error))
        };
        let suites = make_store(protocol::SUITES, StorageType::File).await?;
        let large_tasks = make_store(protocol::LARGE_TASKS, StorageType::Memory).await?;
        let config = stream::Config {
            name: protocol::STREAM.into(),
            description: Some(name.clone()),
            subjects: vec![format!("{}.{name}.*", protocol::TASKS)],
            retention: RetentionPolicy::WorkQueue,
            storage: StorageType::Memory,
            ..Default::default()
        };
        let stream = link.jetstream.create_stream(config).await.map_err(|error| failed(link, error))?;
        let sent_suites = Cache::new(u64::MAX);
        let sent_files = Cache::new(u64::MAX);
        let link = link.clone();
        Ok(Self {
            link,
            name,
            stream,
            suites,
            large_tasks,
            sent_suites,
            sent_files,
            queues: Default::default(),
            holds_suites: Default::default(),
            is_spoilt: Default::default(),
        })
    }

    /// Has it replaced.
    pub fn spoil(&self) {
        self.is_spoilt.store(true, Relaxed);
    }

    pub fn holds_suites(&self) -> bool {
        self.holds_suites.load(Relaxed)
    }

    /// An error means that NATS did not say.
    pub async fn is_sound(&self) -> Result<bool> {
        match self.link.jetstream.get_stream(protocol::STREAM).await {
            Ok(stream) => {
                let is_this = stream.cached_info().config.description.as_ref() == Some(&self.name);
                Ok(is_this && !self.is_spoilt.load(Relaxed))
            }
            Err(error) if matches!(error.kind(), GetStreamErrorKind::JetStream(_)) => Ok(false),
            Err(error) => Err(failed(&self.link, error)),
        }
    }

    /// A consumer's name, and the subject that it takes.
    fn queue(&self, route: TaskRoute, lane: Lane) -> (String, String) {
        let queue = match route {
            TaskRoute::Pool(pool) if lane == Lane::Student => format!("students-{pool:x}"),
            TaskRoute::Pool(pool) => format!("bulk-{pool:x}"),
            TaskRoute::Worker(worker) => format!("own-{worker:x}"),
        };
        (format!("{}-{queue}", self.name), format!("{}.{}.{queue}", protocol::TASKS, self.name))
    }

    /// Makes those that are not there yet. A worker has no right to.
    pub async fn queues(&self, pool: Pool, worker: WorkerId) -> Result<Queues> {
        let make = async |route, lane| {
            let (name, filter_subject) = self.queue(route, lane);
            if !locked(&self.queues).contains(&name) {
                let config = pull::Config {
                    durable_name: Some(name.clone()),
                    filter_subject,
                    ack_wait: protocol::ACK_WAIT,
                    max_waiting: MOST_WAITING,
                    max_ack_pending: -1,
                    ..Default::default()
                };
                self.stream.create_consumer(config).await.map_err(|error| failed(&self.link, error))?;
                locked(&self.queues).insert(name.clone());
            }
            Result::<_>::Ok(name)
        };
        Ok(Queues {
            students: make(TaskRoute::Pool(pool), Lane::Student).await?,
            bulk: make(TaskRoute::Pool(pool), Lane::Bulk).await?,
            own: make(TaskRoute::Worker(worker), Lane::Bulk).await?,
        })
    }

    pub async fn publish(
        &self,
        id: TaskId,
        route: TaskRoute,
        lane: Lane,
        mut body: Bytes,
    ) -> Result<Published> {
        let is_large = body.len() > self.link.message_bytes();
        // If this is given up half way, only clearing the store takes the task out of it.
        let mut unfinished = SpoilOnDrop(is_large.then_some(self));
        if is_large {
            self.put(&self.large_tasks, id.to_string(), &std::mem::take(&mut body)[..]).await?;
        }
        let subject = self.queue(route, lane).1;
        let headers = protocol::headers(&[(Header::Task, id)]);
        let stored = async { self.link.jetstream.publish_with_headers(subject, headers, body).await?.await };
        let sequence = stored.await.map_err(|error| failed(&self.link, error))?.sequence;
        unfinished.0.take();
        Ok(Published { id, sequence, is_large })
    }

    /// A worker's acknowledgement may have been there first.
    pub async fn withdraw(&self, Published { id, sequence, is_large }: Published) {
        _ = self.stream.delete_message(sequence).await;
        if is_large && self.large_tasks.delete(id.to_string()).await.is_err() {
            self.spoil();
        }
    }

    /// It is boxed, since in a debug build every caller's stack would hold copies of it.
    fn put<'a>(
        &'a self,
        store: &'a ObjectStore,
        name: String,
        mut content: impl AsyncRead + Send + Unpin + 'a,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let mut content: &mut (dyn AsyncRead + Send + Unpin) = &mut content;
            store.put(name.as_str(), &mut content).await.map(drop).map_err(|error| failed(&self.link, error))
        })
    }

    /// Unless it is there already. Its files go first, so a worker that finds it finds them.
    pub async fn send_suite(&self, digest: Digest, suite: &Arc<LoadedSuite>) -> Result<()> {
        self.holds_suites.store(true, Relaxed);
        let send = async {
            let content = match suite.own() {
                Some(problem) => self.send_problem(problem).await?,
                None => self.send_inputs(suite).await?,
            };
            let suite = suite.clone();
            let packed = blocking(move |_| {
                let groups = suite.groups.clone();
                let problems = suite.problems.clone();
                let cases = suite.cases.clone();
                Ok(encode(&PackedSuite { groups, problems, cases, content }))
            });
            self.put(&self.suites, suite_name(digest), &packed.await?[..]).await
        };
        self.sent_suites.get_or_load(digest, send).await
    }

    async fn send_problem(&self, problem: &OwnProblem) -> Result<PackedContent> {
        let package = Package {
            statement: Default::default(),
            statement_files: Default::default(),
            examples: Default::default(),
            ..problem.package.clone()
        };
        let of_cases = problem.cases.iter().flat_map(|case| [case.input, case.answer]);
        for digest in Vec::from_iter(package.files().map(|file| file.digest).chain(of_cases)) {
            let send = async {
                let file = tokio::fs::File::from_std(problem.files.file(digest).await?.open()?);
                self.put(&self.suites, file_name(digest), file).await
            };
            self.sent_files.get_or_load(digest, send).await?;
        }
        Ok(PackedContent::Own(Box::new(package), problem.cases.clone()))
    }

    async fn send_inputs(&self, suite: &LoadedSuite) -> Result<PackedContent> {
        let mut batches = Vec::new();
        let mut first = 0;
        while first < suite.cases.len() {
            let inputs = suite.stored_inputs(first).await?;
            let bytes = inputs.concat();
            let file = Digest::of(&bytes);
            self.sent_files.get_or_load(file, self.put(&self.suites, file_name(file), &bytes[..])).await?;
            batches.push(InputBatch { first, file, lengths: inputs.iter().map(Bytes::len).collect() });
            first += inputs.len();
        }
        Ok(PackedContent::BuiltIn(batches))
    }
}

//! All that a daemon keeps in NATS. None of it is a record, so whenever it is in doubt it is cleared and made again.
//!
//! On a cluster the streams have replicas, so the loss of a node needs no new session. Making them again would not do:
//! for some minutes NATS goes on placing new streams on the lost node.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use async_nats::header::NATS_MESSAGE_ID;
use async_nats::jetstream::consumer::pull;
use async_nats::jetstream::context::{CreateStreamErrorKind, DeleteStreamErrorKind, GetStreamErrorKind};
use async_nats::jetstream::stream::{self, RetentionPolicy, StorageType};
use async_nats::jetstream::{self, ErrorCode};
use bytes::Bytes;
use futures_util::future::{BoxFuture, join_all, try_join_all, try_join3};
use tokio::io::AsyncRead;

use super::registry::Pool;
use super::table::TaskRoute;
use crate::cache::Cache;
use crate::grader::{Lane, LoadedSuite, OwnProblem};
use crate::model::{Digest, Package, Result, random_hex};
use crate::nats::packed_suite::{InputBatch, PackedContent, PackedSuite, file_name, suite_name};
use crate::nats::protocol::{self, Header, Queues, TaskId, WorkerId, encode};
use crate::nats::{NatsLink, ObjectStore};
use crate::tasks::blocking;

/// How many workers can wait on one queue, which is far more than a daemon can feed.
const MOST_WAITING: i64 = 10_000;

const REPLICAS: usize = 3;

/// A cluster answers for a new stream or consumer only once that has a leader, which may take an election or two.
const TO_CREATE: Duration = Duration::from_secs(20);

/// One life of the work queue and the object stores.
pub struct NatsSession {
    pub link: NatsLink,
    /// Each queue's name has it, so that nothing from an earlier session is taken for this one's.
    name: String,
    sent_suites: Cache<Digest, ()>,
    sent_files: Cache<Digest, ()>,
    sent_settings: Cache<Digest, ()>,
    /// By the digest of its name.
    queues: Cache<Digest, ()>,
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

fn stream_names() -> [String; 3] {
    [protocol::STREAM.into(), ObjectStore::Suites.stream_name(), ObjectStore::Tasks.stream_name()]
}

/// Deletes those of the streams that are there.
pub async fn clear(link: &NatsLink) -> Result<()> {
    for deleted in join_all(stream_names().map(|name| link.jetstream.delete_stream(name))).await {
        let Err(error) = deleted else { continue };
        match error.kind() {
            DeleteStreamErrorKind::JetStream(cause) if cause.error_code() == ErrorCode::STREAM_NOT_FOUND => {}
            _ => return Err(link.failure(error)),
        }
    }
    Ok(())
}

fn for_creating(link: &NatsLink) -> jetstream::Context {
    let mut jetstream = link.jetstream.clone();
    jetstream.set_timeout(TO_CREATE);
    jetstream
}

/// A cluster that knows it has too few nodes for the replicas gets a stream without any.
async fn create_stream(link: &NatsLink, session_name: &str, config: stream::Config) -> Result<()> {
    let jetstream = for_creating(link);
    let config = stream::Config { description: Some(session_name.into()), ..config };
    if link.is_to_a_cluster() {
        let replicated = stream::Config { num_replicas: REPLICAS, ..config.clone() };
        let Err(error) = jetstream.create_stream(replicated).await else { return Ok(()) };
        match error.kind() {
            CreateStreamErrorKind::JetStream(cause)
                if cause.error_code() != ErrorCode::CLUSTER_NOT_AVAILABLE => {}
            _ => return Err(link.failure(error)),
        }
    }
    jetstream.create_stream(config).await.map(drop).map_err(|error| link.failure(error))
}

impl NatsSession {
    pub async fn open(link: &NatsLink) -> Result<Self> {
        clear(link).await?;
        let name = random_hex(4)?;
        let work_queue = stream::Config {
            name: protocol::STREAM.into(),
            subjects: vec![format!("{}.{name}.*", protocol::TASKS)],
            retention: RetentionPolicy::WorkQueue,
            storage: StorageType::Memory,
            ..Default::default()
        };
        let configs = [work_queue, ObjectStore::Suites.stream_config(), ObjectStore::Tasks.stream_config()];
        try_join_all(configs.map(|config| create_stream(link, &name, config))).await?;
        Ok(Self {
            link: link.clone(),
            name,
            sent_suites: Cache::new(u64::MAX),
            sent_files: Cache::new(u64::MAX),
            sent_settings: Cache::new(u64::MAX),
            queues: Cache::new(u64::MAX),
            holds_suites: Default::default(),
            is_spoilt: Default::default(),
        })
    }

    /// Marks the session as unusable, so that it is replaced at the next check.
    pub fn spoil(&self) {
        self.is_spoilt.store(true, Relaxed);
    }

    pub fn holds_suites(&self) -> bool {
        self.holds_suites.load(Relaxed)
    }

    /// Whether NATS still has all of this session's streams, which a cluster may keep on different nodes. An error
    /// means that NATS could not say.
    pub async fn is_sound(&self) -> Result<bool> {
        if self.is_spoilt.load(Relaxed) {
            return Ok(false);
        }
        let answers = try_join_all(stream_names().map(|name| self.has_stream(name))).await?;
        Ok(!answers.contains(&false))
    }

    async fn has_stream(&self, name: String) -> Result<bool> {
        let error = match self.link.jetstream.get_stream(name).await {
            Ok(stream) => return Ok(stream.cached_info().config.description.as_ref() == Some(&self.name)),
            Err(error) => error,
        };
        match error.kind() {
            GetStreamErrorKind::JetStream(cause) if cause.error_code() == ErrorCode::STREAM_NOT_FOUND => {
                Ok(false)
            }
            _ => Err(self.link.failure(error)),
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
            let config = pull::Config {
                durable_name: Some(name.clone()),
                filter_subject,
                ack_wait: protocol::ACK_WAIT,
                max_waiting: MOST_WAITING,
                max_ack_pending: -1,
                ..Default::default()
            };
            let create = async {
                let created =
                    for_creating(&self.link).create_consumer_on_stream(config, protocol::STREAM).await;
                created.map(drop).map_err(|error| self.link.failure(error))
            };
            self.queues.get_or_load(Digest::of(name.as_bytes()), Box::pin(create)).await.map(|()| name)
        };
        let (students, bulk, own) = try_join3(
            make(TaskRoute::Pool(pool), Lane::Student),
            make(TaskRoute::Pool(pool), Lane::Bulk),
            make(TaskRoute::Worker(worker), Lane::Bulk),
        )
        .await?;
        Ok(Queues { students, bulk, own })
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
            self.put_bytes(ObjectStore::Tasks, id.to_string(), &std::mem::take(&mut body)).await?;
        }
        let subject = self.queue(route, lane).1;
        let mut headers = protocol::headers(&[(Header::Task, id)]);
        // With this, JetStream keeps one copy of a task that has to be sent twice.
        headers.insert(NATS_MESSAGE_ID, id.to_string());
        let sequence = self.link.store_message(subject, headers, body).await?;
        unfinished.0.take();
        Ok(Published { id, sequence, is_large })
    }

    /// A worker's acknowledgement may have been there first.
    pub async fn withdraw(&self, Published { id, sequence, is_large }: Published) {
        if let Ok(stream) = self.link.jetstream.get_stream_no_info(protocol::STREAM).await {
            _ = stream.delete_message(sequence).await;
        }
        if is_large && ObjectStore::Tasks.delete(&self.link, &id.to_string()).await.is_err() {
            self.spoil();
        }
    }

    /// It is boxed, since in a debug build every caller's stack would hold copies of it.
    fn put<'a>(
        &'a self,
        store: ObjectStore,
        name: String,
        length: u64,
        mut content: impl AsyncRead + Send + Unpin + 'a,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move { store.put(&self.link, &name, length, &mut content).await })
    }

    fn put_bytes<'a>(
        &'a self,
        store: ObjectStore,
        name: String,
        bytes: &'a [u8],
    ) -> BoxFuture<'a, Result<()>> {
        self.put(store, name, bytes.len() as u64, bytes)
    }

    /// Stores the teacher's language settings unless they are there already, and gives their digest.
    pub async fn send_settings(&self, settings: &[u8]) -> Result<Digest> {
        let digest = Digest::of(settings);
        let send = self.put_bytes(ObjectStore::Tasks, file_name(digest), settings);
        self.sent_settings.get_or_load(digest, send).await.map(|()| digest)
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
            self.put_bytes(ObjectStore::Suites, suite_name(digest), &packed.await?).await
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
        let of_cases = problem.cases.iter().flat_map(|case| case.digests());
        for digest in Vec::from_iter(package.files().map(|file| file.digest).chain(of_cases)) {
            let send = async {
                let file = problem.files.file(digest).await?;
                let content = tokio::fs::File::from_std(file.open()?);
                self.put(ObjectStore::Suites, file_name(digest), file.size()?, content).await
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
            let send = self.put_bytes(ObjectStore::Suites, file_name(file), &bytes);
            self.sent_files.get_or_load(file, send).await?;
            batches.push(InputBatch { first, file, lengths: inputs.iter().map(Bytes::len).collect() });
            first += inputs.len();
        }
        Ok(PackedContent::BuiltIn(batches))
    }
}

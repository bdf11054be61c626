//! The subjects and messages between a daemon and its workers. Each message is JSON.
//!
//! A task is a message of a JetStream work queue. All that a worker says is a plain request to the daemon, so
//! no result is ever kept in NATS.

use std::time::Duration;

use async_nats::{HeaderMap, Message};
use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::grader::{GraderTask, Lane, TaskResult};
use crate::model::{ConsoleEvent, ConsoleInput, Digest, Error, GroupProgress, Result, random_bytes};

/// Another version may grade differently, so the two ends must be of the same one.
pub const FORMAT: &str = concat!(env!("CARGO_PKG_VERSION"), "/3");

/// It is in memory, so students' work never reaches the NATS server's disk.
pub const STREAM: &str = "snapjudge";

/// A queue's name follows.
pub const TASKS: &str = "snapjudge.tasks";
pub const TO_THE_DAEMON: &str = "snapjudge.daemon.*";
pub const STATUS: &str = "snapjudge.daemon.status";
pub const REPORT: &str = "snapjudge.daemon.report";

/// Only a daemon answers, so that a second one knows to keep out.
pub const IS_ANYBODY_THERE: &str = "snapjudge.daemon.ping";

/// The daemon sends [`TypedInput`] here. A worker may listen only to subjects that begin like its answers'.
pub fn console_subject(task: TaskId) -> String {
    format!("snapjudge.inbox.worker.console.{task}")
}

/// How often a worker sends its status, and tells JetStream that it is still at work.
pub const BEAT: Duration = Duration::from_secs(1);

/// JetStream gives a task to another worker once it has heard nothing of it for this long.
pub const ACK_WAIT: Duration = Duration::from_secs(8);

/// A task gets a new id each time that it is offered, so that a late answer to an earlier offer is ignored.
pub type TaskId = u64;

/// It is new each time that a worker starts.
pub type WorkerId = u64;

/// A random 56-bit id. Ids that are counted up from it are very unlikely to meet another process's.
pub fn random_id() -> Result<u64> {
    Ok(random_bytes(7)?.into_iter().fold(0, |id, byte| id << 8 | u64::from(byte)))
}

/// The headers that messages have.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(prefix = "Snapjudge-")]
pub enum Header {
    Format,
    Task,
    Worker,
    /// Anything long comes in pieces: where this one begins, and how long the whole is.
    Offset,
    Length,
}

impl Header {
    fn name(self) -> &'static str {
        self.into()
    }

    fn text(self, message: &Message) -> Option<&str> {
        Some(message.headers.as_ref()?.get(self.name())?.as_str())
    }

    pub fn number(self, message: &Message) -> Option<u64> {
        self.number_in(message.headers.as_ref()?)
    }

    pub fn number_in(self, headers: &HeaderMap) -> Option<u64> {
        headers.get(self.name())?.as_str().parse().ok()
    }
}

/// The headers for these numbers, together with the header that names the format.
pub fn headers(numbers: &[(Header, u64)]) -> HeaderMap {
    let mut headers = HeaderMap::new();
    headers.insert(Header::Format.name(), FORMAT);
    numbers.iter().for_each(|(header, number)| headers.insert(header.name(), number.to_string()));
    headers
}

pub fn is_of_this_format(message: &Message) -> bool {
    Header::Format.text(message) == Some(FORMAT)
}

/// The format that a message says it has, for telling a person about a mismatch.
pub fn format_of(message: &Message) -> &str {
    Header::Format.text(message).unwrap_or("none")
}

pub fn encode(value: &impl Serialize) -> Bytes {
    serde_json::to_vec(value).unwrap_or_default().into()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes)
        .map_err(|error| Error::Internal(format!("a message cannot be read: {error}")))
}

/// What the daemon offers. A message with no body has it in the object store for tasks, under its id.
#[derive(Serialize, Deserialize)]
pub struct Offer {
    pub lane: Lane,
    pub toolchains: Vec<String>,
    pub task: GraderTask,
}

/// What a worker says of itself. Whatever its format, it has a name.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Heartbeat {
    pub name: String,
    pub cores: usize,
    /// Absent until its first checks have ended.
    pub checked: Option<Checked>,
    /// The best that it has measured lately.
    pub pace: Duration,
    pub is_stopping: bool,
    pub under_way: Vec<TaskId>,
}

/// What a worker found when it tried its toolchains.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    /// Of the language settings that it tried them with.
    pub settings: Digest,
    /// Each name, with its version.
    pub toolchains: Vec<(String, String)>,
    pub faults: Vec<String>,
}

/// The daemon's answer to a [`Heartbeat`].
#[derive(Default, Serialize, Deserialize)]
pub struct Orders {
    /// Absent while it may take no work.
    pub queues: Option<Queues>,
    /// The digest of the teacher's language settings, if the worker has others. They are in the object store for tasks.
    pub settings: Option<Digest>,
    /// Those of its tasks that nobody waits for any more, or as many of them as fit.
    pub unwanted: Vec<TaskId>,
}

/// The consumers that one worker takes tasks from. Workers with the same toolchains share the first two.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Queues {
    pub students: String,
    pub bulk: String,
    /// For a task that some of the others must not get.
    pub own: String,
}

/// What a worker says of one task.
#[derive(Serialize, Deserialize)]
pub enum TaskReport {
    Begun,
    /// The program has turned out slow, so there is room beside it.
    Sunk,
    Compiled,
    GroupDone(usize, GroupProgress),
    /// What has happened in a console, after so many earlier events. A report that is sent again is thus recognised.
    Console(usize, Vec<ConsoleEvent>),
    /// How many of a console's inputs have arrived in all.
    InputTaken(usize),
    /// After a grading that has a search, another follows.
    Done(TaskResult),
    /// The student's own input cannot be used, for this reason.
    BadInput(String),
    /// For the judge's own reasons.
    Failed(String),
    HandedBack,
}

/// What a person has typed into a console. The daemon repeats it until the worker reports that it has arrived.
#[derive(Serialize, Deserialize)]
pub struct TypedInput {
    /// How many inputs came before these.
    pub earlier: usize,
    pub inputs: Vec<ConsoleInput>,
}

/// The daemon's answer to each piece of a [`TaskReport`].
#[derive(PartialEq, Serialize, Deserialize)]
pub enum PieceReceipt {
    Taken,
    /// A piece was lost.
    StartAgain,
    Unwanted,
}

//! What waits, what runs, and where. None of it is stored.

use super::{AssignmentName, RunId, RunState, StudentId, SuiteName};

/// What everybody who waits for a result is told while the disk is full.
pub const WAITS_FOR_THE_DISK: &str = "grading is paused, because the disk that holds the data folder is full; all submissions are safe, \
    and grading continues as soon as there is room";

/// The queue at one moment.
#[derive(Clone, Debug)]
pub struct QueueStatus {
    pub queued: i64,
    /// Uploads count too.
    pub running: i64,
    /// How many cores of its own machine the judge grades on.
    pub jobs: i64,
    /// The address of the NATS server, with no credentials, if workers are used.
    pub nats: Option<String>,
    /// Why no work can go to workers now.
    pub trouble: Option<String>,
    /// No result can be stored until there is room on the disk.
    pub disk_full: bool,
    pub workers: Vec<WorkerStatus>,
    /// Those that are under way come first. A long queue is cut short.
    pub runs: Vec<UnfinishedRun>,
}

/// One machine that grades for the daemon.
#[derive(Clone, Debug)]
pub struct WorkerStatus {
    pub name: String,
    pub state: WorkerState,
    /// How many cores it grades on.
    pub jobs: i64,
    /// How many gradings, tries and searches it has under way.
    pub running: i64,
    /// Like `failed`, since the daemon or the worker started.
    pub done: i64,
    pub failed: i64,
    /// Those that it has shown it can run.
    pub languages: Vec<String>,
    /// How many times as long as the daemon's machine it takes.
    pub slowness: f64,
    /// What a teacher should know of it.
    pub trouble: Option<String>,
}

/// Whether a worker takes work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum WorkerState {
    /// It is trying its compilers.
    Checking,
    Ready,
    /// It has failed its checks, or is of another version.
    Unfit,
    Stopping,
    /// It has not been heard from for some seconds.
    Silent,
}

/// A submission that waits or is being graded.
#[derive(Clone, Debug)]
pub struct UnfinishedRun {
    pub run: RunId,
    pub state: RunState,
    pub student: StudentId,
    pub assignment: AssignmentName,
    pub part: SuiteName,
    pub worker: Option<String>,
    /// What it waits for, if that is more than its turn.
    pub note: Option<String>,
}

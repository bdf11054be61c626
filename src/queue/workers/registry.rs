//! The workers that have been heard from, and what each can do.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::releases::Releases;
use super::timing::{RequiredSpeed, Slowness};
use crate::model::text::{printable, shorten};
use crate::model::{Digest, Digester, LanguageVersion, WorkerState, WorkerStatus};
use crate::nats::protocol::{FORMAT, Heartbeat, WorkerId};
use crate::runner::languages::release_of;

/// A worker gets no more work after missing so many beats, and is forgotten after so many.
const SILENT_BEATS: u32 = 4;
const FORGOTTEN_BEATS: u32 = 600;

const PACES_KEPT: usize = 15;

/// Limits on what a worker's status message may claim.
const MOST_CORES: usize = 4096;
const MOST_TEXT_BYTES: usize = 500;

/// Workers with the same toolchains and settings, who share their queues.
pub type Pool = u64;

/// What a task asks of a worker.
#[derive(Clone, Default, PartialEq)]
pub struct TaskNeeds {
    pub toolchains: Vec<String>,
    /// It has failed on these.
    pub avoid: Vec<WorkerId>,
    pub speed: RequiredSpeed,
    /// NATS has lately had no room for its suite.
    pub is_refused: bool,
    /// It also waits for a core of the daemon's.
    pub may_run_here: bool,
}

/// One worker.
#[derive(Default)]
pub struct KnownWorker {
    pub status: Heartbeat,
    pub pool: Pool,
    /// Each of its toolchains that is not of the release in use, with what a teacher is told of it.
    mismatches: BTreeMap<String, String>,
    /// Its message format, if that is not the daemon's.
    other_format: Option<String>,
    silent_beats: u32,
    pub slowness: Slowness,
    pub done: i64,
    pub failed: i64,
}

impl KnownWorker {
    fn all_toolchains(&self) -> impl Iterator<Item = &(String, String)> {
        self.status.checked.iter().flat_map(|checked| &checked.toolchains)
    }

    /// Those that it may be given work in.
    fn toolchains(&self) -> impl Iterator<Item = &(String, String)> {
        self.all_toolchains().filter(|(name, _)| !self.mismatches.contains_key(name))
    }

    fn has(&self, toolchains: &[String]) -> bool {
        toolchains.iter().all(|needed| self.toolchains().any(|(name, _)| name == needed))
    }

    pub fn meets(&self, id: WorkerId, needs: &TaskNeeds) -> bool {
        let is_ruled_out = needs.is_refused || needs.avoid.contains(&id) || !self.slowness.meets(needs.speed);
        self.has(&needs.toolchains) && !is_ruled_out
    }

    fn state(&self, settings: Digest) -> WorkerState {
        match &self.status.checked {
            _ if self.silent_beats > SILENT_BEATS => WorkerState::Silent,
            _ if self.other_format.is_some() => WorkerState::Unfit,
            _ if self.status.is_stopping => WorkerState::Stopping,
            Some(checked) if checked.settings == settings && checked.toolchains.is_empty() => {
                WorkerState::Unfit
            }
            Some(checked) if checked.settings == settings => WorkerState::Ready,
            _ => WorkerState::Checking,
        }
    }

    fn trouble(&self) -> Option<String> {
        if let Some(format) = &self.other_format {
            return Some(format!(
                "this worker has version {format} and the server has version {FORMAT}; install the same \
                 version on both"
            ));
        }
        let faults = self.status.checked.iter().flat_map(|checked| &checked.faults).map(|fault| tidy(fault));
        let slow = self.slowness.is_much_slower().then(|| {
            "this worker is slow, so a program that runs out of time on it is run again elsewhere".to_owned()
        });
        faults
            .chain(self.mismatches.values().cloned())
            .chain(slow)
            .reduce(|first, second| format!("{first}; {second}"))
    }
}

fn tidy(text: &str) -> String {
    printable(&shorten(text, MOST_TEXT_BYTES)).into()
}

/// All the workers.
pub struct WorkerRegistry {
    members: BTreeMap<WorkerId, KnownWorker>,
    /// Of the teacher's language settings.
    pub settings: Digest,
    /// While NATS is out of reach, nobody is ready.
    pub is_open: bool,
    releases: Releases,
    /// What the daemon's machine has measured lately.
    daemon_paces: VecDeque<Duration>,
}

impl Default for WorkerRegistry {
    fn default() -> Self {
        Self {
            members: Default::default(),
            settings: Digest::of(b""),
            is_open: Default::default(),
            releases: Default::default(),
            daemon_paces: Default::default(),
        }
    }
}

impl WorkerRegistry {
    pub fn note_daemon_pace(&mut self, pace: Duration) {
        self.daemon_paces.push_front(pace);
        self.daemon_paces.truncate(PACES_KEPT);
    }

    /// A worker's best is set against the daemon's median, since a busy neighbour can slow either by half for a while.
    fn slowness(&self, best_pace: Duration) -> Slowness {
        let mut paces = Vec::from(self.daemon_paces.clone());
        paces.sort();
        let usual = paces.get(paces.len() / 2).filter(|usual| !usual.is_zero());
        Slowness(usual.map_or(1.0, |usual| best_pace.div_duration_f64(*usual)))
    }

    pub fn note_status(&mut self, id: WorkerId, status: Heartbeat, format: &str) {
        let status = Heartbeat { name: tidy(&status.name), cores: status.cores.min(MOST_CORES), ..status };
        if status.is_stopping && status.under_way.is_empty() {
            self.members.remove(&id).inspect(|_| tracing::info!(worker = status.name, "a worker has left"));
            return;
        }
        if !self.members.contains_key(&id) {
            tracing::info!(worker = status.name, "a worker has joined");
        }
        // A silent worker with the same name is this one, from before it was restarted.
        self.members.retain(|&other, member| {
            other == id || member.silent_beats <= SILENT_BEATS || member.status.name != status.name
        });
        let slowness = self.slowness(status.pace);
        let member = self.members.entry(id).or_default();
        member.slowness = slowness;
        member.other_format = (format != FORMAT).then(|| tidy(format));
        member.status = status;
        member.silent_beats = 0;
        let mut pool = Digester::default();
        pool.add(member.status.checked.as_ref().map_or([0; 32], |checked| checked.settings.0));
        for (name, version) in member.all_toolchains() {
            pool.add(name).add_json(&release_of(name, version));
            if member.other_format.is_none() {
                self.releases.note_on_a_worker(name, &tidy(version));
            }
        }
        member.pool = Pool::from_le_bytes(pool.finish().0.as_chunks().0[0]);
        self.find_mismatches();
    }

    pub fn note_daemons_toolchains(&mut self, toolchains: &[LanguageVersion], grades_here: bool) {
        if self.releases.note_on_the_daemon(toolchains, grades_here) {
            self.find_mismatches();
        }
    }

    fn find_mismatches(&mut self) {
        for member in self.members.values_mut() {
            let mismatch = |(name, version): &(String, String)| {
                Some((name.clone(), self.releases.mismatch(&tidy(name), &tidy(version))?))
            };
            let mismatches: BTreeMap<_, _> = member.all_toolchains().filter_map(mismatch).collect();
            if mismatches != member.mismatches {
                mismatches
                    .values()
                    .for_each(|mismatch| tracing::warn!(worker = member.status.name, "{mismatch}"));
            }
            member.mismatches = mismatches;
        }
    }

    /// Each that some worker has had in the release that is in use, with its version.
    pub fn toolchains(&self) -> BTreeMap<String, String> {
        self.releases.on_workers()
    }

    pub fn beat(&mut self) {
        self.members.retain(|_, member| {
            member.silent_beats += 1;
            if member.silent_beats == SILENT_BEATS + 1 {
                tracing::warn!(worker = member.status.name, "a worker has stopped responding");
            }
            member.silent_beats < FORGOTTEN_BEATS
        });
    }

    pub fn get_mut(&mut self, id: WorkerId) -> Option<&mut KnownWorker> {
        self.members.get_mut(&id)
    }

    pub fn name(&self, id: WorkerId) -> Option<&str> {
        Some(&self.members.get(&id)?.status.name)
    }

    pub fn if_ready(&self, id: WorkerId) -> Option<&KnownWorker> {
        self.members.get(&id).filter(|member| self.is_ready(member))
    }

    fn is_ready(&self, member: &KnownWorker) -> bool {
        self.is_open && member.state(self.settings) == WorkerState::Ready
    }

    /// Whether any worker could, once it has room.
    pub fn can_take(&self, needs: &TaskNeeds) -> bool {
        self.ready().any(|(id, member)| member.meets(id, needs))
    }

    /// The cores of all the workers that are ready.
    pub fn cores(&self) -> usize {
        self.ready().map(|(_, member)| member.status.cores).sum()
    }

    /// Those that take work.
    pub fn ready(&self) -> impl Iterator<Item = (WorkerId, &KnownWorker)> {
        self.members.iter().map(|(&id, member)| (id, member)).filter(|(_, member)| self.is_ready(member))
    }

    /// By name. `running` counts one worker's tasks.
    pub fn statuses(&self, running: impl Fn(WorkerId) -> usize) -> Vec<WorkerStatus> {
        let status = |(&id, member): (&WorkerId, &KnownWorker)| WorkerStatus {
            name: member.status.name.clone(),
            state: member.state(self.settings),
            jobs: member.status.cores as i64,
            running: running(id) as i64,
            done: member.done,
            failed: member.failed,
            languages: member.toolchains().map(|(name, _)| tidy(name)).collect(),
            slowness: (member.slowness.0 * 100.0).round() / 100.0,
            trouble: member.trouble(),
        };
        let mut statuses = Vec::from_iter(self.members.iter().map(status));
        statuses.sort_by(|a, b| crate::model::text::natural_order(&a.name, &b.name));
        statuses
    }
}

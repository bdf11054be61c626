//! Tracks how far each run has come. A whole class may be watching, so most answers come from memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use tokio::sync::broadcast;

use super::{Change, Queue, TICK, hear};
use crate::cache::{Cache, period};
use crate::grader::GradingStep;
use crate::model::{Error, Group, GroupProgress, Progress, Result, RunId, RunState, Stage};
use crate::tasks::locked;

/// What this process knows of unfinished runs.
pub struct ProgressBoard {
    running: Mutex<HashMap<RunId, Progress>>,
    /// What some of those wait for, since no machine can take them.
    waits: Mutex<HashMap<RunId, String>>,
    /// Each queued run's place. Another process may change those, so they are not kept for long.
    places: Cache<u128, Arc<HashMap<RunId, i64>>>,
}

impl Default for ProgressBoard {
    fn default() -> Self {
        Self { running: Mutex::default(), waits: Mutex::default(), places: Cache::new(1) }
    }
}

impl ProgressBoard {
    fn running(&self) -> MutexGuard<'_, HashMap<RunId, Progress>> {
        locked(&self.running)
    }

    pub fn note_wait(&self, run: Option<RunId>, wait: Option<String>) {
        match (run, wait) {
            (Some(run), Some(wait)) => locked(&self.waits).insert(run, wait),
            (Some(run), None) => locked(&self.waits).remove(&run),
            (None, _) => None,
        };
    }

    pub fn wait_of(&self, run: RunId) -> Option<String> {
        locked(&self.waits).get(&run).cloned()
    }

    pub fn forget_places(&self) {
        self.places.remove(period(TICK));
    }
}

/// One run is on the board for as long as this lives.
pub struct RunOnBoard<'a> {
    queue: &'a Queue,
    run: RunId,
}

impl RunOnBoard<'_> {
    pub fn note(&self, step: GradingStep) {
        let not_run = |group: &Group| GroupProgress { name: group.name.clone(), verdict: None, score: None };
        if let Some(progress) = self.queue.board.running().get_mut(&self.run) {
            match step {
                GradingStep::Compiled(groups) => progress.groups = groups.iter().map(not_run).collect(),
                GradingStep::GroupDone(place, group) if place < progress.groups.len() => {
                    progress.groups[place] = group
                }
                GradingStep::GroupDone(..) | GradingStep::Console(_) => {}
            }
        }
        self.queue.announce(Change::Progressed(self.run));
    }
}

impl Drop for RunOnBoard<'_> {
    fn drop(&mut self) {
        self.queue.board.running().remove(&self.run);
    }
}

/// Follows one run.
pub struct Watch {
    queue: Arc<Queue>,
    run: RunId,
    heard: broadcast::Receiver<Change>,
}

impl Watch {
    pub async fn now(&self) -> Result<Progress> {
        let progress = self.queue.progress(self.run).await?;
        let disk_full = !progress.has_reached(Stage::Scored) && self.queue.waits_for_the_disk();
        Ok(Progress { disk_full, ..progress })
    }

    /// Waits until the run may have moved on.
    pub async fn changed(&mut self) -> Result<()> {
        // A suite may have thousands of groups, and nobody can read that fast.
        tokio::time::sleep(TICK / 20).await;
        let of_this_run = [Change::Progressed(self.run), Change::Graded(self.run)];
        tokio::select! {
            () = hear(&mut self.heard, &of_this_run) => Ok(()),
            () = tokio::time::sleep(TICK) => Ok(()),
            () = self.queue.tasks.stopped() => Err(Error::Stopped),
        }
    }
}

impl Queue {
    pub(super) fn put_on_board(&self, run: RunId) -> RunOnBoard<'_> {
        self.board.running().insert(run, Progress::bare(RunState::Running));
        self.board.forget_places();
        self.announce(Change::Progressed(run));
        RunOnBoard { queue: self, run }
    }

    pub fn watch(self: &Arc<Self>, run: RunId) -> Watch {
        Watch { queue: self.clone(), run, heard: self.changes.subscribe() }
    }

    async fn progress(&self, run: RunId) -> Result<Progress> {
        if self.board.wait_of(run).is_some() && self.board.running().contains_key(&run) {
            return Ok(Progress::bare(RunState::Queued));
        }
        if let Some(progress) = self.board.running().get(&run) {
            return Ok(progress.clone());
        }
        let count_places = async {
            let queued = self.store.read().await?.queued_runs().await?;
            Result::<_>::Ok(Arc::new(queued.into_iter().zip(1..).collect()))
        };
        let places = self.board.places.get_or_load(period(TICK), count_places).await?;
        Ok(match places.get(&run) {
            Some(&place) => Progress { place: Some(place), ..Progress::bare(RunState::Queued) },
            None => {
                let run = self.store.read().await?.run(run).await?;
                Progress { searching: run.is_searching(), ..Progress::bare(run.state) }
            }
        })
    }
}

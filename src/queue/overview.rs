//! What a teacher is told of the queue and the workers.

use std::collections::HashMap;

use super::Queue;
use super::workers::Overview;
use crate::model::{LanguageVersion, QueueStatus, Result, RunState, WorkerStatus};

/// So that the answer fits one message.
const MOST_LISTED: usize = 1000;

impl Queue {
    pub async fn status(&self) -> Result<QueueStatus> {
        let mut db = self.store.snapshot().await?;
        let (queued, running) = db.unfinished_counts().await?;
        let mut runs = db.unfinished_gradings(MOST_LISTED).await?;
        let Overview { nats, trouble, workers, runs: on_workers } = self.workers.overview();
        let mut on_workers = HashMap::<_, _>::from_iter(on_workers);
        // A run that has been claimed but that no machine can take is shown as queued.
        let mut stuck = 0;
        for run in &mut runs {
            run.worker = on_workers.remove(&run.run);
            run.note = self.board.wait_of(run.run);
            if run.note.is_some() && run.state == RunState::Running {
                run.state = RunState::Queued;
                stuck += 1;
            }
        }
        runs.sort_by_key(|run| run.state == RunState::Queued);
        let queued = queued as i64 + stuck;
        let running = running as i64 - stuck;
        let jobs = self.cores_here() as i64;
        let disk_full = self.waits_for_the_disk();
        Ok(QueueStatus { queued, running, jobs, nats, trouble, disk_full, workers, runs })
    }

    /// Whether work can go to workers, or `None` if none are used, and the status of each worker.
    pub fn workers(&self) -> (Option<bool>, Vec<WorkerStatus>) {
        let Overview { nats, trouble, workers, .. } = self.workers.overview();
        (nats.map(|_| trouble.is_none()), workers)
    }

    /// This machine's languages together with those that workers have.
    pub fn with_workers_languages(&self, here: Vec<LanguageVersion>) -> Vec<LanguageVersion> {
        let languages = self.runner.languages();
        let of_workers = self.workers.toolchains().into_iter().filter_map(|(name, version)| {
            Some(languages.toolchains().iter().find(|language| language.name == name)?.with_version(version))
        });
        // The first of each name is shown.
        if self.grades_here {
            here.into_iter().chain(of_workers).collect()
        } else {
            of_workers.chain(here).collect()
        }
    }

    /// After a suite has been deleted.
    pub async fn remove_suites_from_nats(&self) {
        self.workers.remove_suites().await;
    }
}

//! Serves the grading queue, one submission a core.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Judge, Role, TICK, persist};
use crate::model::{Error, Grading, Result, Run, RunId, RunState, Verdict};
use crate::store::Lease;

impl Judge {
    pub(super) async fn serve_queue(self: Arc<Self>) {
        if self.role == Role::Embedded {
            self.queued.notified().await;
        }
        while let Ok(core) = self.cores.clone().acquire_owned().await {
            match self.store.claim(self.role == Role::Daemon).await {
                Ok(Some((lease, run))) => {
                    let judge = self.clone();
                    self.spawn_until_stopped(async move {
                        judge.finish(lease, run).await;
                        drop(core);
                    });
                }
                Ok(None) => {
                    drop(core);
                    self.queued.notified().await;
                }
                Err(error) => {
                    tracing::error!(%error, "cannot take from the queue");
                    tokio::time::sleep(TICK).await;
                }
            }
        }
    }

    async fn finish(&self, lease: Lease, run: Run) {
        let grading = Arc::new(match (run.submission, &run.suite, run.suite_version) {
            (Some(submission), Some(suite), Some(version)) => {
                self.grade(submission, suite, version, lease.hunt).await
            }
            _ => Grading::judge_error("the run has no submission"),
        });
        persist(|| self.store.complete_grading(lease, grading.clone())).await;
        self.counters.gradings.fetch_add(1, Relaxed);
        self.counters.judge_errors.fetch_add(u64::from(grading.verdict == Verdict::JudgeError), Relaxed);
        tracing::info!(run = run.id.0, verdict = %grading.verdict, "graded");
        self.finished.notify_waiters();
    }

    /// The run, once it is neither queued nor running.
    pub async fn wait_for(&self, id: RunId) -> Result<Run> {
        loop {
            let finished = pin!(self.finished.notified());
            let run = self.store.run(id).await?;
            if matches!(run.state, RunState::Complete | RunState::Interrupted) {
                return Ok(run);
            }
            tokio::select! {
                () = finished => {}
                () = self.stopping.cancelled() => return Err(Error::Stopped),
                // Another process may have the run, and may have died with it.
                () = tokio::time::sleep(TICK / 4) => if self.role == Role::Embedded {
                    self.recover().await?;
                    self.store.adopt(id).await?;
                    self.queued.notify_one();
                }
            }
        }
    }
}

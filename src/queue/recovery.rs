//! Takes back the runs of processes that have gone.

use std::sync::Arc;

use super::{Change, Placement, ProcessKind, Queue, TICK};
use crate::data_folder::{DataFolder, Owner};
use crate::grader::Lane;
use crate::model::{Result, Run};
use crate::sandbox::remove_folder;
use crate::store::Handover;
use crate::tasks::blocking;

/// This process's place among those that share a data folder.
pub struct Membership {
    pub kind: ProcessKind,
    pub folder: DataFolder,
    pub owner: Owner,
}

impl Queue {
    async fn recover(&self) -> Result<()> {
        // In this order, an owner that starts in between is not taken for dead.
        let busy = self.store.read().await?.busy_owners().await?;
        let folder = self.member.folder.clone();
        let alive = blocking(move |_| folder.sweep_owners(|scratch| _ = remove_folder(scratch))).await?;
        for owner in busy.into_iter().filter(|owner| *owner != self.member.owner.id && !alive.contains(owner))
        {
            tracing::info!(%owner, "recovering the runs of a process that died");
            self.store.write(move |mut tx| async move { tx.release(&owner, Handover::Died).await }).await?;
        }
        Ok(())
    }

    pub(super) async fn try_to_recover(&self) {
        if let Err(error) = self.recover().await {
            tracing::warn!(%error, "cannot recover unfinished runs");
        }
    }

    pub(super) async fn keep_recovering(self: Arc<Self>) {
        loop {
            // A command that stops cleanly, too, leaves its queued runs to nobody.
            self.announce(Change::Queued);
            tokio::time::sleep(TICK).await;
            self.try_to_recover().await;
        }
    }

    /// Grades a run here if no living process has it.
    pub(super) async fn take_over(self: &Arc<Self>, run: &Run) -> Result<()> {
        self.recover().await?;
        if run.is_searching() {
            return self
                .resume_search(run.id, Placement::Here(self.grader.ask_for_a_core(Lane::BulkSearch)))
                .await;
        }
        let run = run.id;
        self.store.write(move |mut tx| async move { tx.adopt(run).await }).await?;
        self.announce(Change::Queued);
        Ok(())
    }

    /// Interrupts this process's uploads, and leaves its submissions to others. Its tasks must have ended.
    pub async fn hand_over(&self) -> Result<()> {
        self.workers.close().await;
        let this_process = self.member.owner.id.clone();
        if !self.store.read().await?.busy_owners().await?.contains(&this_process) {
            return Ok(());
        }
        self.store
            .write(move |mut tx| async move { tx.release(&this_process, Handover::Stopped).await })
            .await
    }
}

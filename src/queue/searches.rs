//! Looks for a counterexample once a run's score is stored. Nothing here changes a score, even by failing.

use std::sync::Arc;

use super::{Change, MOST_TRIES, Queue, TICK};
use crate::grader::{Core, Lane, Search};
use crate::model::{Error, Result, Run, RunId, Verdict};
use crate::store::Claim;

impl Queue {
    /// Ends a run's search, whatever comes of it.
    pub(super) async fn search(&self, run: RunId, search: Option<Search>, mut core: Core) {
        let (mut found, mut has_hunted) = (None, false);
        if let Some(search) = search {
            match self.grader.search(&search, &mut core).await {
                Ok(example) => (found, has_hunted) = (example, search.is_hunt()),
                Err(error) => tracing::warn!(%error, "the score stands, but its feedback is incomplete"),
            }
        }
        drop(core);
        let write = || {
            let found = found.clone();
            self.store.write(move |mut tx| async move {
                if has_hunted {
                    tx.end_hunt(run, found.as_ref()).await
                } else {
                    tx.end_search(run, found.as_ref()).await
                }
            })
        };
        while let Err(error @ (Error::DiskFull | Error::Locked | Error::Internal(_))) = write().await {
            tracing::error!(%error, "cannot write to the history; trying again");
            tokio::time::sleep(TICK).await;
        }
        self.announce(Change::Graded(run));
    }

    /// Goes on with a search that another process left, if nobody else has.
    pub(super) async fn resume_search(self: &Arc<Self>, run: RunId, core: Core) -> Result<()> {
        if let Some(claim) = self.store.write(move |mut tx| async move { tx.claim_search(run).await }).await?
        {
            self.tasks.spawn_until_stopped(self.clone().search_again(claim, core));
        }
        Ok(())
    }

    /// What a search starts from is not stored, so the cases are run again. Their results are not kept.
    async fn search_again(self: Arc<Self>, claim: Claim, mut core: Core) {
        core.never_sink();
        core.take_turn().await;
        let search = match claim.tries > MOST_TRIES {
            true => None,
            false => {
                self.grade_claimed(&claim, &mut core, &|_| {}).await.ok().and_then(|graded| graded.search)
            }
        };
        self.search(claim.lease.run, search, core).await;
    }

    pub(super) async fn keep_resuming_searches(self: Arc<Self>) {
        let resume_all = async || {
            loop {
                let Some(run) = self.store.read().await?.search_left_behind().await? else { return Ok(()) };
                self.resume_search(run, self.grader.free_core(Lane::BulkSearch).await).await?;
            }
        };
        loop {
            if let Err::<(), Error>(error) = resume_all().await {
                tracing::warn!(%error, "cannot go on looking for counterexamples");
            }
            tokio::time::sleep(TICK).await;
        }
    }

    /// Looks for a counterexample to a program that has passed, unless that has been done.
    pub async fn hunt(&self, run: Run) -> Result<()> {
        let (Some(work), Some(suite), Some(version)) = (run.work(), &run.suite, run.suite_version) else {
            return Ok(());
        };
        if run.verdict != Some(Verdict::Accepted) || self.store.read().await?.was_hunted(run.id).await? {
            return Ok(());
        }
        let mut core = self.grader.free_core(Lane::BulkSearch).await;
        let (job, _) = self.job(work.submission, suite, version, true).await?;
        let found = self.grader.hunt(job, &mut core).await?;
        self.store.write(move |mut tx| async move { tx.end_hunt(run.id, found.as_ref()).await }).await
    }
}

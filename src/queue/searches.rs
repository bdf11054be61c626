//! Looks for a counterexample once a run's score is stored. Nothing here changes a score, even by failing.

use std::sync::Arc;

use super::jobs::cause_of;
use super::placement::Searching;
use super::{Change, MOST_TRIES, Placement, Queue, Requester, TICK};
use crate::grader::{GraderTask, Lane, Searched, TaskResult};
use crate::model::{Error, RegradeExtent, Result, Run, RunId, Verdict};
use crate::store::Claim;

impl Queue {
    /// For a run whose score has just been stored. It begins again if a worker leaves it unfinished.
    pub(super) async fn follow_search(&self, claim: &Claim, search: Searching, lane: Lane) {
        let searched = match search {
            Searching::Here(search, mut core) => {
                core.begin_a_search(lane);
                Some(self.grader.finish_search(&search, &mut core).await)
            }
            Searching::OnAWorker(ticket) => ticket.searched().await,
        };
        let searched = match searched {
            Some(searched) => searched,
            None => self.search_again(claim, None, lane).await,
        };
        self.end_search(claim.lease.run, searched).await;
    }

    async fn end_search(&self, run: RunId, searched: Searched) {
        _ = self.retries.insist(|| self.store_search(run, searched.clone())).await;
        self.announce(Change::Graded(run));
    }

    async fn store_search(&self, run: RunId, Searched { found, hint, has_hunted }: Searched) -> Result<()> {
        let write = self.store.write(move |mut tx| async move {
            if let Some(hint) = &hint {
                tx.replace_hint(run, hint).await?;
            }
            if has_hunted {
                tx.end_hunt(run, found.as_ref()).await
            } else {
                tx.end_search(run, found.as_ref()).await
            }
        });
        write.await
    }

    /// Goes on with a search that another process left, if nobody else has.
    pub(super) async fn resume_search(self: &Arc<Self>, run: RunId, placement: Placement) -> Result<()> {
        let Some(claim) = self.store.write(move |mut tx| async move { tx.claim_search(run).await }).await?
        else {
            return Ok(());
        };
        let queue = self.clone();
        self.tasks.spawn_until_stopped(async move {
            let searched = queue.search_again(&claim, Some(placement), Lane::BulkSearch).await;
            queue.end_search(run, searched).await;
        });
        Ok(())
    }

    async fn search_again(&self, claim: &Claim, placement: Option<Placement>, lane: Lane) -> Searched {
        let job = self.claimed_job(claim, RegradeExtent::EveryTest).await;
        let Some((job, _)) = job.ok().filter(|_| claim.tries <= MOST_TRIES) else {
            return Searched::default();
        };
        let requester = Requester::unwatched(lane, Some(claim.lease.run));
        match self.perform(GraderTask::SearchAgain(job), placement, requester).await.done {
            Ok(TaskResult::Searched(searched)) => searched,
            _ => Searched::default(),
        }
    }

    pub(super) async fn keep_resuming_searches(self: Arc<Self>) {
        let resume_all = async || {
            loop {
                let Some(run) = self.store.read().await?.search_left_behind().await? else { return Ok(()) };
                let placement =
                    self.free_placement(Lane::BulkSearch, &mut self.ask_for_a_core(Lane::BulkSearch)).await;
                self.resume_search(run, placement).await?;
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
        let (job, _) = self.job(work.submission, suite, version, true, RegradeExtent::EveryTest).await?;
        let requester = Requester::unwatched(Lane::BulkSearch, Some(run.id));
        match self.perform(GraderTask::Hunt(job), None, requester).await.done {
            Ok(TaskResult::Searched(searched)) => self.store_search(run.id, searched).await,
            other => Err(cause_of(other)),
        }
    }
}

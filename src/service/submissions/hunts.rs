//! Hunts for counterexamples in work that a teacher has sent again.

use futures_util::{StreamExt, TryStreamExt, stream};

use crate::model::{Error, HandInOutcome, HandInReceipt, Note, Result, RunId, Stage};
use crate::service::Service;

impl Service {
    /// Hunts in work that was stored before, which is not graded again. Gives a note if that fails.
    pub(super) async fn hunt_in(&self, run: RunId) -> Result<Option<Note>> {
        let run = self.queue.wait_for(run, Stage::Explained).await?;
        match self.tasks.unless_stopped(Box::pin(self.queue.hunt(run))).await {
            Ok(()) => Ok(None),
            Err(Error::Stopped) => Err(Error::Stopped),
            Err(error) => {
                Ok(Some(format!("the hunt failed, which does not affect any score: {error}").into()))
            }
        }
    }

    pub(super) async fn hunt_in_repeats(&self, receipts: &mut [HandInReceipt]) -> Result<()> {
        let repeat = |(place, receipt): (usize, &HandInReceipt)| match receipt.outcome {
            HandInOutcome::Taken { run: Some(run), unchanged: true } => Some((place, run)),
            _ => None,
        };
        let repeats: Vec<(usize, RunId)> = receipts.iter().enumerate().filter_map(repeat).collect();
        let hunt = |(place, run)| async move { self.hunt_in(run).await.map(|note| (place, note)) };
        let mut hunts = stream::iter(repeats).map(hunt).buffer_unordered(self.queue.width());
        while let Some((place, note)) = hunts.try_next().await? {
            receipts[place].notes.extend(note);
        }
        Ok(())
    }
}

//! What an assistant does otherwise than a teacher. They see a run as its student would outside an exam.

use bytes::Bytes;

use super::queries::{sample_input_piece, samples};
use crate::model::{Filter, HistoryUnit, Restriction, Result, RunId, Stage};
use crate::service::student::standing::restricted;
use crate::service::student::view::{SampleResult, StudentRun};
use crate::service::{Assistant, CaseQuery};

impl Assistant {
    pub async fn run(&self, id: RunId) -> Result<StudentRun> {
        let mut db = self.service.store.read().await?;
        let run = self.reach_run(&mut db, id).await?;
        restricted(&mut db, &run, Restriction::None).await
    }

    pub async fn wait_for(&self, id: RunId, stage: Stage) -> Result<StudentRun> {
        self.run(id).await?;
        self.service.queue.wait_for(id, stage).await?;
        self.run(id).await
    }

    /// Up to `most` of their classes' runs that are older than `before`.
    pub async fn runs(&self, filter: Filter, before: RunId, most: i64) -> Result<Vec<StudentRun>> {
        let search = self.history_search(filter, HistoryUnit::Runs).await?;
        let mut db = self.service.store.read().await?;
        let runs = db.list_runs(&search, before, most).await?;
        let mut seen = Vec::new();
        for run in &runs {
            seen.push(restricted(&mut db, run, Restriction::None).await?);
        }
        Ok(seen)
    }

    pub async fn samples(&self, wanted: CaseQuery<'_>) -> Result<Vec<SampleResult>> {
        let mut db = self.service.store.read().await?;
        self.reach_run(&mut db, wanted.run).await?;
        samples(&mut db, wanted).await
    }

    /// One piece of a sample's input, counted from 0, or `None` past its end.
    pub async fn input_piece(&self, run: RunId, sequence: i64, position: i64) -> Result<Option<Bytes>> {
        let mut db = self.service.store.read().await?;
        self.reach_run(&mut db, run).await?;
        sample_input_piece(&mut db, run, sequence, position).await
    }
}

//! A class's progress, and one student's, as staff follow them.

use std::collections::HashSet;

use tokio::sync::{OwnedSemaphorePermit, watch};

use crate::model::{Assignment, Error, Grid, Limit, Result, Scope, StudentId, StudentWork};
use crate::scoring::Ledger;
use crate::service::Staff;
use crate::store::Db;

/// Says when anything has been stored. It tells nothing of what.
pub struct Commits {
    heard: watch::Receiver<()>,
    _stream: OwnedSemaphorePermit,
}

impl Commits {
    /// Waits for any since the last call.
    pub async fn next(&mut self) -> Result<()> {
        self.heard.changed().await.map_err(|_| Error::Stopped)
    }
}

pub(in crate::service) async fn grid_of(db: &mut Db, ledger: &Ledger) -> Result<Grid> {
    let Assignment { name, parts, .. } = &ledger.assignment;
    let mut groups = Vec::new();
    for part in parts {
        groups.push(
            db.suite_groups(&part.suite, part.version).await?.into_iter().map(|group| group.name).collect(),
        );
    }
    let with_drafts = HashSet::from_iter(db.students_with_drafts(name, None).await?);
    let disclosure = db.disclosure(&ledger.assignment).await?;
    Ok(ledger.grid(groups, &db.run_summaries(name, None).await?, &with_drafts, &disclosure))
}

impl Staff {
    pub async fn grid(&self, scope: &Scope) -> Result<Grid> {
        let service = self.access.to_scope(scope).await?;
        let assignment = self.assignment(scope).await?;
        let mut db = service.store.snapshot().await?;
        let ledger = service.ledger(&mut db, &assignment, None).await?;
        grid_of(&mut db, &ledger).await
    }

    pub async fn student_work(&self, scope: &Scope, typed: &StudentId) -> Result<StudentWork> {
        let service = self.access.to_scope(scope).await?;
        let assignment = self.assignment(scope).await?;
        let mut db = service.store.snapshot().await?;
        let (ledger, mark) = service.place_of(&mut db, &assignment, typed).await?;
        let published = db.published_marks_in(&assignment.name, &mark.student).await?;
        let disclosure = db.disclosure(&ledger.assignment).await?;
        let runs = db.run_summaries(&assignment.name, Some(&mark.student)).await?;
        Ok(ledger.work(mark, &published, &runs, &disclosure))
    }

    /// The first comes at once, since something may have been stored just before.
    pub fn commits(&self) -> Result<Commits> {
        let service = self.access.to_common_things();
        let _stream = self.open_live_stream()?;
        let mut heard = service.store.commits();
        heard.mark_changed();
        Ok(Commits { heard, _stream })
    }

    /// Counts a live page, or a follower of the history, against the limit on those.
    pub(in crate::service) fn open_live_stream(&self) -> Result<OwnedSemaphorePermit> {
        let service = self.access.to_common_things();
        let what = "the number of live pages and followers of the history";
        let too_many = |_| service.limits().refusal(Limit::Streams, what);
        service.live_pages.clone().try_acquire_owned().map_err(too_many)
    }
}

//! The one way to make a change that can move marks.
//!
//! A change runs in one transaction, with a [`MarkTracker`] that reads the marks before and after it. A dry run is the
//! same transaction, rolled back, so it reports exactly what the real change would do.

use std::collections::{HashMap, HashSet};

use futures_util::{StreamExt, stream};

use super::comparison::{Consequences, Listing, MarkKey, Watched, compare};
use crate::model::text::count;
use crate::model::{
    Assignment, AssignmentName, ClassName, GradingState, MarkStatus, Move, Part, RegradeExtent, Rematched,
    Result, RunId, Stage, StudentChanges, StudentId, SubmissionId, SuiteName, Verdict,
};
use crate::queue::{Change, early_publication};
use crate::scoring::{Disclosure, LateDaysSpent, Ledger, spending_order};
use crate::service::Service;
use crate::store::{Db, Tx};

/// Notes the marks that a change may move. Call [`Self::watch`] before the change, and [`Self::finish`] after it.
#[derive(Default)]
pub struct MarkTracker {
    listing: Listing,
    /// For a regrade, the last run from before it began.
    last_old_run: Option<RunId>,
    extent: RegradeExtent,
    /// The other assignments that spend late days are not watched, so each ledger looks those up for itself.
    moves_no_late_days: bool,
    watched: Vec<Watched>,
    relocations: HashMap<MarkKey, MarkKey>,
    awaited: HashSet<RunId>,
    /// For each submission that the change has made as a copy, the original.
    originals: HashMap<SubmissionId, SubmissionId>,
}

/// The records from both sides of a change. Some gradings that the new marks depend on may not be finished.
#[derive(Default)]
pub struct TrackedChange {
    tracker: MarkTracker,
    /// One for each entry that the tracker watched.
    after: Vec<(Ledger, Disclosure)>,
}

impl MarkTracker {
    pub fn listing(listing: Listing) -> Self {
        Self { listing, ..Self::default() }
    }

    /// A regrade starts from the last marks that students had, even if those came from an older version of a suite.
    /// Work that arrives while it runs is no part of what it did.
    pub fn for_regrade(last_old_run: RunId, extent: RegradeExtent) -> Self {
        Self { last_old_run: Some(last_old_run), extent, ..Self::listing(Listing::All) }
    }

    /// Watches one student's mark with those of their group, or with `None` everybody's. It also watches their other
    /// marks that spend late days.
    pub async fn watch(
        &mut self,
        db: &mut Db,
        assignment: &Assignment,
        student: Option<&StudentId>,
    ) -> Result<()> {
        let Some(student) = student else {
            return self.watch_all(db, std::slice::from_ref(assignment), None).await;
        };
        for member in db.team_of(assignment, student).await? {
            self.watch_all(db, std::slice::from_ref(assignment), Some(&member)).await?;
        }
        Ok(())
    }

    /// Watches several assignments of one class.
    pub async fn watch_all(
        &mut self,
        db: &mut Db,
        assignments: &[Assignment],
        student: Option<&StudentId>,
    ) -> Result<()> {
        let mut others = match assignments.first().and_then(|assignment| assignment.class.as_ref()) {
            Some(class) => db.assignments_spending_late_days(class, student).await?,
            None => Vec::new(),
        };
        others.retain(|other| assignments.iter().all(|assignment| assignment.name != other.name));
        let mut read = Vec::new();
        for assignment in assignments.iter().chain(&others) {
            read.push(self.read(db, assignment, student).await?);
        }
        spend_late_days(&mut read);
        for (place, (ledger, disclosure)) in read.into_iter().enumerate() {
            self.add(ledger, disclosure, place >= assignments.len());
        }
        Ok(())
    }

    /// Like [`Self::watch`], but quicker, for a change that cannot alter which work counts or how late it is.
    pub async fn watch_without_late_days(
        &mut self,
        db: &mut Db,
        assignment: &Assignment,
        student: Option<&StudentId>,
    ) -> Result<()> {
        self.moves_no_late_days = true;
        let students = match student {
            Some(student) => Vec::from_iter(db.team_of(assignment, student).await?.into_iter().map(Some)),
            None => vec![None],
        };
        for student in students {
            let (ledger, disclosure) = self.read(db, assignment, student.as_ref()).await?;
            self.add(ledger, disclosure, false);
        }
        Ok(())
    }

    /// Marks that are watched already keep their earlier reading.
    fn add(&mut self, ledger: Ledger, disclosure: Disclosure, is_indirect: bool) {
        let is_same =
            |old: &&mut Watched| old.assignment.name == ledger.assignment.name && old.student == ledger.only;
        if let Some(old) = self.watched.iter_mut().find(is_same) {
            old.is_indirect &= is_indirect;
            return;
        }
        let marks = self.last_old_run.map_or_else(|| ledger.marks(), |run| ledger.marks_up_to(run));
        self.watched.push(Watched {
            assignment: ledger.assignment,
            student: ledger.only,
            marks,
            disclosure,
            is_indirect,
        });
    }

    /// Watches the assignment that follows a suite's newest version, if the suite has one.
    pub async fn watch_plain_assignment(&mut self, db: &mut Db, suite: &SuiteName) -> Result<()> {
        let Ok(name) = AssignmentName::new(suite.as_str()) else { return Ok(()) };
        match db.find_assignment(&name).await?.filter(|assignment| assignment.plain) {
            Some(assignment) => self.watch(db, &assignment, None).await,
            None => Ok(()),
        }
    }

    /// Says where the work behind a mark has gone. Both places must be watched.
    pub fn relocate(&mut self, from: MarkKey, to: MarkKey) {
        self.relocations.insert(from, to);
    }

    /// Does the same for work that a roster has put under other ids, in every assignment that is watched.
    pub fn rematch(&mut self, rematched: &[Rematched]) {
        for Watched { assignment, .. } in &self.watched {
            let key = |student: &StudentId| (assignment.name.clone(), student.clone());
            self.relocations.extend(rematched.iter().map(|Rematched { from, to }| (key(from), key(to))));
        }
    }

    /// A dry run stores no copy of a submission, so it grades the original. `copies` maps each original to its copy.
    pub fn note_copies(&mut self, copies: HashMap<SubmissionId, SubmissionId>) {
        self.originals.extend(copies.into_iter().map(|(original, copy)| (copy, original)));
    }

    /// Names unfinished runs that the new marks depend on.
    pub fn wait_for(&mut self, runs: impl IntoIterator<Item = RunId>) {
        self.awaited.extend(runs);
    }

    /// If an exam's marks are published but have not come out yet, the change goes into them too.
    pub async fn finish(self, tx: &mut Tx) -> Result<TrackedChange> {
        let mut after = Vec::new();
        for Watched { assignment, student, .. } in &self.watched {
            let (ledger, disclosure) = self.read(tx, assignment, student.as_ref()).await?;
            let is_waiting = |published| disclosure.was_waiting_at(published, disclosure.now);
            // A regrade's ledger lacks the newest work, and each of its results is published as it comes.
            if ledger.assignment.published.is_some_and(is_waiting) && self.last_old_run.is_none() {
                early_publication::republish(tx, ledger.clone()).await?;
            }
            after.push((ledger, disclosure));
        }
        if !self.moves_no_late_days {
            spend_late_days(&mut after);
        }
        Ok(TrackedChange { tracker: self, after })
    }

    async fn read(
        &self,
        db: &mut Db,
        assignment: &Assignment,
        student: Option<&StudentId>,
    ) -> Result<(Ledger, Disclosure)> {
        // A plain assignment is not stored until it has work.
        let assignment = db.find_assignment(&assignment.name).await?.unwrap_or_else(|| assignment.clone());
        let disclosure = db.disclosure(&assignment).await?;
        let mut ledger = match self.moves_no_late_days {
            true => db.ledger(assignment, student).await?,
            false => db.records(assignment, student).await?,
        };
        if let Some(last_old_run) = self.last_old_run {
            ledger.attempts.retain(|attempt| attempt.runs.iter().any(|run| run.id <= last_old_run));
        }
        Ok((ledger, disclosure))
    }
}

/// Goes through the ledgers of each class, and of each student who is watched singly, in order of due date.
fn spend_late_days(ledgers: &mut [(Ledger, Disclosure)]) {
    let mut in_order = Vec::from_iter(ledgers.iter_mut().map(|(ledger, _)| ledger));
    in_order.sort_by(|a, b| spending_order(&a.assignment, &b.assignment));
    let mut spent: HashMap<(Option<ClassName>, Option<StudentId>), LateDaysSpent> = HashMap::new();
    for ledger in in_order {
        ledger.spend_late_days(
            spent.entry((ledger.assignment.class.clone(), ledger.only.clone())).or_default(),
        );
    }
}

impl Service {
    /// Makes a change, or with `dry_run` only tries it, and finds out what it does to marks.
    pub(in crate::service) async fn change_marks<T, F>(
        &self,
        dry_run: bool,
        change: impl FnOnce(Tx) -> F + Send + 'static,
    ) -> Result<(T, Consequences)>
    where
        T: Send + 'static,
        F: Future<Output = Result<(T, TrackedChange)>> + Send + 'static,
    {
        let (value, tracked) = self.store.write_unless(dry_run, change).await?;
        Ok((value, self.consequences(tracked, dry_run, |_, _| async { Ok(()) }).await?))
    }

    /// Does the same for a change to who the students are.
    pub(in crate::service) async fn change_students<F>(
        &self,
        dry_run: bool,
        change: impl FnOnce(Tx) -> F + Send + 'static,
    ) -> Result<StudentChanges>
    where
        F: Future<Output = Result<(StudentChanges, TrackedChange)>> + Send + 'static,
    {
        let (mut changes, Consequences { moves, warnings }) = self.change_marks(dry_run, change).await?;
        changes.warnings.extend(warnings);
        Ok(StudentChanges { moves, ..changes })
    }

    /// Finishes the gradings that a change needs. `report` hears how many are done, and how many there are.
    pub(in crate::service) async fn consequences<F>(
        &self,
        mut change: TrackedChange,
        dry_run: bool,
        report: impl Fn(i64, i64) -> F,
    ) -> Result<Consequences>
    where
        F: Future<Output = Result<()>>,
    {
        let gradings = change.unfinished_gradings();
        let total = gradings.len() as i64;
        if !dry_run && total > 0 {
            self.queue.announce(Change::Queued);
        }
        report(0, total).await?;
        let finish = |grading: UnfinishedGrading| async move {
            (grading.run, self.finish_grading(grading, dry_run).await)
        };
        let at_once = if dry_run { self.queue.width() } else { 1 };
        let mut finished = stream::iter(gradings).map(finish).buffer_unordered(at_once);
        let mut results = HashMap::new();
        while let Some((run, state)) = finished.next().await {
            results.insert(run, state?);
            report(results.len() as i64, total).await?;
        }
        if !dry_run {
            // A command that has no daemon must not stop while searches for counterexamples are running.
            for run in results.keys() {
                self.queue.wait_for(*run, Stage::Explained).await?;
            }
        }
        change.fill_in(results, dry_run);
        Ok(change.consequences())
    }

    async fn finish_grading(&self, grading: UnfinishedGrading, dry_run: bool) -> Result<GradingState> {
        let UnfinishedGrading { run, submission, part, extent } = grading;
        let (verdict, score, groups) = if dry_run {
            let grading =
                self.queue.grade_without_storing(submission, &part.suite, part.version, extent).await;
            (Some(grading.verdict), grading.score, grading.groups)
        } else {
            let run = self.queue.wait_for(run, Stage::Scored).await?;
            (run.verdict, run.score(), run.groups().to_vec())
        };
        Ok(if verdict == Some(Verdict::JudgeError) {
            GradingState::JudgeError
        } else {
            GradingState::Done(score, groups)
        })
    }
}

struct UnfinishedGrading {
    run: RunId,
    submission: SubmissionId,
    part: Part,
    extent: RegradeExtent,
}

impl TrackedChange {
    /// For work that is handed in: a sentence for each mark that moves for another reason than that work's grading,
    /// such as a corrected match, a new hand-in time or an extension.
    pub fn moves_besides_new_work(&self, dry_run: bool) -> Vec<String> {
        let is_of_old_work = |Move { before, after, .. }: &&Move| {
            after.status != MarkStatus::Pending && (before.score.is_some() || after.score.is_some())
        };
        self.consequences()
            .moves
            .iter()
            .filter(is_of_old_work)
            .map(|change| change.sentence(dry_run))
            .collect()
    }

    /// For a new version of a suite: says how many marks it changes.
    pub fn note_on_new_version(&self) -> Option<String> {
        let moves = self.consequences().moves;
        let assignment = &moves.first()?.assignment;
        Some(format!(
            "this changes {} in the assignment {assignment}, which always uses the newest version; \
             earlier submissions have no mark until you regrade them",
            count(moves.len(), "mark")
        ))
    }

    /// In the order in which they were queued.
    fn unfinished_gradings(&self) -> Vec<UnfinishedGrading> {
        let mut gradings = Vec::new();
        for attempt in self.after.iter().flat_map(|(ledger, _)| &ledger.attempts) {
            for run in attempt.runs.iter().filter(|run| self.tracker.awaited.contains(&run.id)) {
                let part = Part { suite: attempt.part.clone(), version: run.suite_version };
                let submission =
                    *self.tracker.originals.get(&attempt.submission).unwrap_or(&attempt.submission);
                gradings.push(UnfinishedGrading {
                    run: run.id,
                    submission,
                    part,
                    extent: self.tracker.extent,
                });
            }
        }
        gradings.sort_by_key(|grading| grading.run);
        gradings.dedup_by_key(|grading| grading.run);
        gradings
    }

    fn fill_in(&mut self, results: HashMap<RunId, GradingState>, dry_run: bool) {
        if results.is_empty() {
            return;
        }
        let attempts = self.after.iter_mut().flat_map(|(ledger, _)| &mut ledger.attempts);
        for run in attempts.flat_map(|attempt| &mut attempt.runs) {
            if let Some(state) = results.get(&run.id) {
                run.state = state.clone();
                if dry_run {
                    run.id = RunId::UNSTORED;
                }
            }
        }
        spend_late_days(&mut self.after);
    }

    fn consequences(&self) -> Consequences {
        let MarkTracker { listing, watched, relocations, .. } = &self.tracker;
        compare(watched, &self.after, relocations, *listing)
    }
}

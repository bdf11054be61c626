//! Who is left to mark.
//!
//! Working that out reads the whole class's ledger. So that going to the next student costs the same in any class, the
//! last queue of each assignment is kept for a while, and each score corrects its own student's entry.

use std::collections::HashMap;
use std::sync::Mutex;

use jiff::{SignedDuration, Timestamp};

use crate::identity::Roster;
use crate::model::{
    AccountId, Assignment, AssignmentName, Digester, Error, Mark, MarkStatus, MarkingEntry, MarkingState,
    Result, StudentId,
};
use crate::service::{Service, Staff};
use crate::store::{Db, RosterState};
use crate::tasks::locked;

/// How long a queue is kept, and how long a marker is taken to be busy with the student whom they last opened.
const KEPT_FOR: SignedDuration = SignedDuration::from_mins(10);

/// The queues that are being worked through.
#[derive(Default)]
pub(in crate::service) struct MarkingQueues(Mutex<HashMap<AssignmentName, KeptQueue>>);

/// One assignment's queue, in the order of the students' ids.
pub(super) struct KeptQueue {
    /// The queue is out of date once any of these has changed.
    assignment: Assignment,
    roster: Option<RosterState>,
    made: Timestamp,
    pub entries: Vec<MarkingEntry>,
    /// Where each marker is. These outlast the entries.
    pub markers: HashMap<Option<AccountId>, MarkerPlace>,
}

/// The student whom a marker last opened.
pub(super) struct MarkerPlace {
    pub student: StudentId,
    pub marker: String,
    pub since: Timestamp,
}

pub(super) fn is_recent(time: Timestamp, now: Timestamp) -> bool {
    now.duration_since(time).abs() < KEPT_FOR
}

impl MarkingQueues {
    pub fn forget_queues(&self) {
        locked(&self.0).clear();
    }
}

impl KeptQueue {
    /// Corrects the entry of the student's group from their mark.
    pub fn update(&mut self, mark: &Mark) {
        let is_theirs = |entry: &&mut MarkingEntry| {
            entry.student == mark.student || entry.partners.contains(&mark.student)
        };
        if let Some(entry) = self.entries.iter_mut().find(is_theirs) {
            entry.state = state_of(mark);
        }
    }
}

fn state_of(mark: &Mark) -> MarkingState {
    let lacks_a_score = mark.criteria.iter().any(|criterion| criterion.score.is_none());
    match mark.status {
        MarkStatus::Missing => MarkingState::Missing,
        MarkStatus::Pending | MarkStatus::Ungraded if lacks_a_score => MarkingState::ToMark,
        _ if mark.has_newer_work => MarkingState::NewerWork,
        _ => MarkingState::Done,
    }
}

/// `secret` keeps anybody from working out whose each code is.
fn entries_of(marks: Vec<Mark>, roster: &Roster, secret: &str) -> Vec<MarkingEntry> {
    let mut entries: Vec<MarkingEntry> = Vec::new();
    let mut place_of_group: HashMap<String, usize> = HashMap::new();
    for mark in marks {
        let state = state_of(&mark);
        let Mark { student, name, group, .. } = mark;
        let section = roster.member(&student).and_then(|member| member.section.clone());
        // A member who has left the roster is no longer marked with their group.
        let group = group.filter(|_| !roster.shuts_out(&student));
        if let Some(&place) = group.as_ref().and_then(|group| place_of_group.get(group)) {
            let entry = &mut entries[place];
            entry.state = entry.state.min(state);
            entry.partners.push(student);
            entry.sections.extend(section.filter(|section| !entry.sections.contains(section)));
            continue;
        }
        place_of_group.extend(group.clone().map(|group| (group, entries.len())));
        let code = hex::encode(
            &Digester::default().add(secret).add("marking").add(student.as_str()).finish().0[..5],
        );
        entries.push(MarkingEntry {
            student,
            name,
            code,
            group,
            partners: Vec::new(),
            sections: Vec::from_iter(section),
            state,
        });
    }
    entries
}

impl Service {
    /// Works the queue out afresh, and keeps it.
    async fn read_marking_queue(&self, db: &mut Db, assignment: &Assignment) -> Result<Vec<MarkingEntry>> {
        let name = &assignment.name;
        if assignment.rubric.is_empty() {
            return Err(Error::conflict(format!(
                "{name} has no rubric, so there is nothing to mark by hand"
            )));
        }
        let marks = db.ledger(assignment.clone(), None).await?.marks();
        let (_, secret) = db.creation_and_alias_seed(name).await?;
        let entries = entries_of(marks, &*self.rosters.get(db, name).await?, &secret);
        let roster = db.roster_of(name).await?;
        let now = self.now();

        let mut all = locked(&self.marking.0);
        let markers = all.remove(name).map(|old| old.markers).unwrap_or_default();
        all.retain(|_, queue| is_recent(queue.made, now));
        all.insert(
            name.clone(),
            KeptQueue {
                assignment: assignment.clone(),
                roster,
                made: now,
                entries: entries.clone(),
                markers,
            },
        );
        Ok(entries)
    }

    /// Gives `look` the kept queue. If that is out of date, or `look` finds nothing in it, it is worked out afresh.
    pub(super) async fn in_marking_queue<T>(
        &self,
        db: &mut Db,
        assignment: &Assignment,
        mut look: impl FnMut(&mut KeptQueue) -> Option<T>,
    ) -> Result<Option<T>> {
        let roster = db.roster_of(&assignment.name).await?;
        let now = self.now();
        let is_good = |queue: &&mut KeptQueue| {
            queue.assignment == *assignment && queue.roster == roster && is_recent(queue.made, now)
        };
        let found = locked(&self.marking.0).get_mut(&assignment.name).filter(is_good).and_then(&mut look);
        if found.is_some() {
            return Ok(found);
        }
        self.read_marking_queue(db, assignment).await?;
        Ok(locked(&self.marking.0).get_mut(&assignment.name).and_then(look))
    }

    /// Call this after the scores of one student, or with `None` of several, have changed.
    pub(super) async fn update_marking_queue(
        &self,
        name: &AssignmentName,
        student: Option<&StudentId>,
    ) -> Result<()> {
        let is_kept = locked(&self.marking.0).contains_key(name);
        let Some(student) = student.filter(|_| is_kept) else {
            locked(&self.marking.0).remove(name);
            return Ok(());
        };
        let mut db = self.store.snapshot().await?;
        let assignment = db.assignment(name).await?;
        let mark = db.ledger(assignment, Some(student)).await?.mark_of(student);
        locked(&self.marking.0).get_mut(name).into_iter().for_each(|queue| queue.update(&mark));
        Ok(())
    }
}

impl Staff {
    /// Everybody whom the caller may mark, in the order of their ids.
    pub async fn marking_queue(&self, name: &AssignmentName) -> Result<Vec<MarkingEntry>> {
        let service = self.access.to_assignment(name).await?;
        let mut db = service.store.snapshot().await?;
        let assignment = db.assignment(name).await?;
        let mut entries = service.read_marking_queue(&mut db, &assignment).await?;
        entries.retain(|entry| self.marks_any_of(&assignment, &entry.sections));
        Ok(entries)
    }
}

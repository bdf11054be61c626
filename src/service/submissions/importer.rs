//! The part of an import that runs in its transaction: it matches each hand-in to a student, and stores what is new.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::checked_work::CheckedWork;
use super::extensions::copy_extension;
use super::intake::{AcceptedWork, Intake, is_same_unreadable, keep_unreadable};
use crate::identity::repeats::{Retiming, imported_before, retiming};
use crate::identity::{NamedBy, Roster, worksheet};
use crate::model::text::{count, shorten, some_of};
use crate::model::{
    Assignment, Author, Digest, Error, HandIn, HandInOutcome, HandInReceipt, Import, ImportMode, NAME_BYTES,
    Notes, Result, StoredSubmission, StoredWork, StudentId, SubmissionKind, SuiteName, TimeSource, Timing,
};
use crate::scoring::seconds_late;
use crate::service::Service;
use crate::service::assignments::teams::match_groups_by_name;
use crate::service::classes::matching::{Matcher, StudentMatch, record_manual_matches};
use crate::store::{Line, Tx, Unreadable};

/// A hand-in whose work has been checked, or else has a cause for being unreadable.
/// Its part is `None` only if it fits none.
pub(super) type CheckedHandIn = HandIn<CheckedWork>;

/// One import, inside its transaction.
pub(super) struct Importer {
    pub service: Arc<Service>,
    pub assignment: Assignment,
    pub moved_to: HashMap<StudentId, Assignment>,
    pub import: Import,
    pub arrived: Timestamp,
    /// No earlier download said the same about lateness.
    pub is_new_download: bool,
}

/// What is to be done with one hand-in.
enum HandInPlan<'a> {
    Repeat(StoredSubmission),
    Store(&'a CheckedWork),
    /// With the cause.
    Refuse(String),
}

impl Importer {
    pub async fn take_all(&self, tx: &mut Tx, hand_ins: &[CheckedHandIn]) -> Result<Vec<HandInReceipt>> {
        let found = self.match_all(tx, hand_ins).await?;
        let mut plans = Vec::new();
        for (hand_in, found) in hand_ins.iter().zip(&found) {
            plans.push(self.plan(tx, hand_in, found).await?);
        }
        refuse_conflicting_work(&mut plans, hand_ins, &found);

        // Readable work goes first, since it stands in for whatever else of its student's cannot be read.
        let mut order: Vec<usize> = (0..plans.len()).collect();
        order.sort_by_key(|&place| matches!(plans[place], HandInPlan::Refuse(_)));
        let mut receipts = vec![None; plans.len()];
        let mut have_work = HashSet::new();
        let teams = tx.teams(&self.assignment, None).await?;
        for place in order {
            let hand_in = &hand_ins[place];
            let found = &found[place];
            // The members of a group have their work in common.
            let owner = teams.get(&found.student).ok_or(&found.student);
            let has_work = |part: &SuiteName| have_work.contains(&(owner, part));
            let has_other_work = match &hand_in.part {
                Some(part) => has_work(part),
                None => self.assignment.parts.iter().all(|part| has_work(&part.suite)),
            };
            let receipt = self.carry_out(tx, &plans[place], hand_in, found, has_other_work).await?;
            if let (HandInOutcome::Taken { .. }, Some(part)) = (&receipt.outcome, &hand_in.part) {
                have_work.insert((owner, part));
            }
            receipts[place] = Some(receipt);
        }
        Ok(receipts.into_iter().flatten().collect())
    }

    async fn match_all(&self, tx: &mut Tx, hand_ins: &[CheckedHandIn]) -> Result<Vec<StudentMatch>> {
        let name = &self.assignment.name;
        let roster = self.roster(tx).await?;
        let authors: Vec<&Author> = hand_ins.iter().map(|hand_in| &hand_in.author).collect();
        record_manual_matches(tx, name, &roster, &authors, &self.import).await?;
        match_groups_by_name(tx, &self.assignment, &roster, &authors).await?;
        let mut matcher = Matcher::for_class(tx, name, &roster, &authors).await?;
        let mut found = Vec::new();
        for hand_in in hand_ins {
            let mut matched = matcher.record(tx, &hand_in.author, NamedBy::File).await?;
            if let Some(Assignment { name, .. }) = self.moved_to.get(&matched.student) {
                (matched.off_roster, matched.author) = (false, None);
                matched.notes.push(format!("{} has changed class, so it counts in {name}", matched.student));
            }
            if let Some(due) = worksheet::extension(&matched.student, hand_in.handed_in, &roster) {
                let note =
                    copy_extension(tx, self.assignment_of(&matched), &matched.student, due, self.arrived)
                        .await?;
                matched.notes.extend(note);
            }
            found.push(matched);
        }
        Ok(found)
    }

    /// With those who have changed class, since a download from before the move still has them.
    async fn roster(&self, tx: &mut Tx) -> Result<Arc<Roster>> {
        let present = self.service.rosters.get(tx, &self.assignment.name).await?;
        if self.moved_to.is_empty() {
            return Ok(present);
        }
        let mut members = present.members().to_vec();
        for (student, assignment) in &self.moved_to {
            members.extend(self.service.rosters.get(tx, &assignment.name).await?.member(student).cloned());
        }
        Ok(Arc::new(Roster::new(members).of_a_class()))
    }

    fn assignment_of(&self, found: &StudentMatch) -> &Assignment {
        self.moved_to.get(&found.student).unwrap_or(&self.assignment)
    }

    fn timing(&self, hand_in: &CheckedHandIn) -> Timing {
        match (self.import.handed_in, hand_in.handed_in, hand_in.late) {
            (Some(time), ..) => Timing::new(time, None, TimeSource::Class),
            (None, Some(time), _) => Timing::new(time, None, TimeSource::Platform),
            (None, None, Some(late)) => Timing::new(self.arrived, Some(late), TimeSource::Platform),
            // The day of the import says nothing about when work was handed to a platform.
            (None, None, None) => Timing::new(
                self.arrived,
                hand_in.author.platform.as_ref().map(|_| false),
                TimeSource::Arrival,
            ),
        }
    }

    /// `None` for work that fits no part.
    fn intake<'a>(&'a self, hand_in: &CheckedHandIn, found: &'a StudentMatch) -> Option<Intake<'a>> {
        let is_program = matches!(hand_in.work, Ok(CheckedWork { stored: Ok(StoredWork::Program(_)), .. }));
        let assignment = self.assignment_of(found);
        Some(Intake {
            assignment,
            part: assignment.find_part(hand_in.part.as_ref()?)?,
            student: &found.student,
            author: found.author,
            timing: self.timing(hand_in),
            arrived: self.arrived,
            hunt: self.import.hunt && is_program,
            line: Line::Bulk,
            is_from_staff: true,
            kind: SubmissionKind::Regular,
        })
    }

    async fn plan<'a>(
        &self,
        tx: &mut Tx,
        hand_in: &'a CheckedHandIn,
        found: &StudentMatch,
    ) -> Result<HandInPlan<'a>> {
        if let Some(earlier) = self.earlier(tx, hand_in, found).await? {
            return Ok(HandInPlan::Repeat(earlier));
        }
        let work = match &hand_in.work {
            Ok(CheckedWork { stored: Err(misfit), .. }) => return Ok(HandInPlan::Refuse(misfit.to_string())),
            Ok(work) => work,
            Err(cause) => return Ok(HandInPlan::Refuse(cause.clone())),
        };
        // Files that other work has stood in for stay out, even if they could be read today.
        let refused = tx.unreadable(&self.assignment_of(found).name, Some(&found.student)).await?;
        let again = unreadable(hand_in, found, "", false);
        if refused.iter().any(|old| old.resolved && is_same_unreadable(old, &again)) {
            return Ok(HandInPlan::Refuse("it could not be graded when it first came".into()));
        }
        Ok(HandInPlan::Store(work))
    }

    async fn earlier(
        &self,
        tx: &mut Tx,
        hand_in: &CheckedHandIn,
        found: &StudentMatch,
    ) -> Result<Option<StoredSubmission>> {
        let Some(intake) = self.intake(hand_in, found) else { return Ok(None) };
        let work = hand_in.work.as_ref().ok();
        let digest = work.map(|work| work.digest);
        let fingerprint = Some(hand_in.origin.fingerprint);
        let same_content = tx.same_content(intake.key(), digest, fingerprint).await?;
        Ok(imported_before(&hand_in.origin, self.timing(hand_in), &same_content).cloned())
    }

    /// The time is kept for a teacher who then chooses among the files. It changes as that of readable work would.
    async fn keep_time_of_unreadable(
        &self,
        tx: &mut Tx,
        work: &Unreadable,
        hand_in: &CheckedHandIn,
        found: &StudentMatch,
    ) -> Result<()> {
        let assignment @ Assignment { name, .. } = self.assignment_of(found);
        let mut timing = self.timing(hand_in);
        let origins = tx.unreadable_origins(name, &found.student).await?;
        if let Some(old) = origins.iter().find(|old| is_same_unreadable(&old.work, work)) {
            let is_late =
                seconds_late(old.timing, &tx.own_times(assignment, &found.student).await?).is_some();
            match retiming(old.timing, old.received, is_late, timing, self.is_new_download) {
                Retiming::Change(changed) => timing = changed,
                Retiming::Keep | Retiming::HadItBy(_) => return Ok(()),
            }
        }
        tx.set_unreadable_origin(name, work, timing, &hand_in.origin.files).await
    }

    /// `has_other_work` if this import has already given its student some that can be read.
    async fn carry_out(
        &self,
        tx: &mut Tx,
        plan: &HandInPlan<'_>,
        hand_in: &CheckedHandIn,
        found: &StudentMatch,
        has_other_work: bool,
    ) -> Result<HandInReceipt> {
        let receipt = |outcome, late_seconds, notes: Notes| HandInReceipt {
            student: found.student.clone(),
            name: found.name.clone(),
            off_roster: found.off_roster,
            late: self.timing(hand_in).late,
            late_seconds,
            notes: found.notes.iter().cloned().chain(notes).collect(),
            outcome,
            teammates: Vec::new(),
        };
        let intake =
            || self.intake(hand_in, found).ok_or_else(|| Error::Internal("work has lost its part".into()));
        let AcceptedWork { run, unchanged, late_seconds, notes } = match plan {
            HandInPlan::Refuse(cause) => {
                let work = unreadable(hand_in, found, cause, has_other_work);
                let assignment = &self.assignment_of(found).name;
                let resolved = keep_unreadable(tx, assignment, &work).await?;
                for file in &hand_in.ungraded_files {
                    tx.add_unreadable_file(assignment, &found.student, hand_in.origin.fingerprint, file)
                        .await?;
                }
                self.keep_time_of_unreadable(tx, &work, hand_in, found).await?;
                return Ok(receipt(
                    HandInOutcome::Unreadable { cause: cause.as_str().into(), resolved },
                    None,
                    Notes::new(),
                ));
            }
            // The teacher hears of it, but a limit or a suite that has changed since must not move a mark.
            HandInPlan::Repeat(_) if let Err(cause) = &hand_in.work => {
                let note = "it could be read when it first came, and still counts";
                return Ok(receipt(
                    HandInOutcome::Unreadable { cause: cause.as_str().into(), resolved: false },
                    None,
                    Notes::from_iter([note]),
                ));
            }
            HandInPlan::Repeat(earlier) => {
                if earlier.fingerprint.is_none() {
                    tx.set_origin(earlier.id, &hand_in.origin).await?;
                }
                intake()?.repeat(tx, earlier, self.is_new_download).await?
            }
            // Its student may have had a copy of it under another name, in this same import.
            HandInPlan::Store(_)
                if has_other_work && let Some(copy) = self.earlier(tx, hand_in, found).await? =>
            {
                intake()?.repeat(tx, &copy, false).await?
            }
            HandInPlan::Store(_) if self.import.mode == ImportMode::MatchOnly => {
                return Ok(receipt(HandInOutcome::Taken { run: None, unchanged: false }, None, Notes::new()));
            }
            HandInPlan::Store(work) => intake()?.store_new(tx, work, Some(&hand_in.origin)).await?,
        };
        let run = (self.import.mode == ImportMode::Store).then_some(run);
        Ok(receipt(HandInOutcome::Taken { run, unchanged }, late_seconds, notes))
    }
}

/// Where one student has different new work for a part under two names, which of them counts is not guessed at.
fn refuse_conflicting_work(plans: &mut [HandInPlan], hand_ins: &[CheckedHandIn], found: &[StudentMatch]) {
    let mut new_work: HashMap<_, Vec<(usize, Digest)>> = HashMap::new();
    for (place, plan) in plans.iter().enumerate() {
        if let HandInPlan::Store(work) = plan {
            new_work
                .entry((&found[place].student, &hand_ins[place].part))
                .or_default()
                .push((place, work.digest));
        }
    }
    for ((student, _), rivals) in new_work {
        if rivals.iter().any(|(_, digest)| *digest != rivals[0].1) {
            let labels: Vec<&str> = rivals.iter().map(|(place, _)| hand_ins[*place].label.as_str()).collect();
            let cause = format!("cannot tell which of {} to grade for {student}", some_of(&labels));
            rivals.iter().for_each(|(place, _)| plans[*place] = HandInPlan::Refuse(cause.clone()));
        }
    }
}

fn unreadable(hand_in: &CheckedHandIn, found: &StudentMatch, cause: &str, resolved: bool) -> Unreadable {
    Unreadable {
        student: found.student.clone(),
        part: hand_in.part.clone(),
        author: found.author,
        attachment: hand_in.origin.attachment.clone(),
        fingerprint: Some(hand_in.origin.fingerprint),
        cause: shorten(&format!("{cause} ({} submitted)", count(hand_in.bytes, "byte")), NAME_BYTES).into(),
        resolved,
    }
}

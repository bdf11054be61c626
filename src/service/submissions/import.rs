//! Takes in a class's work, all of it or none. A dry run does the same, and is then undone.

use std::collections::HashMap;

use jiff::Timestamp;

use super::checked_work::CheckedWork;
use super::importer::{CheckedHandIn, Importer};
use super::intake::part_for;
use super::left_out::left_out_digest;
use crate::identity::repeats::download_digest;
use crate::identity::worksheet::with_worksheet;
use crate::model::{
    Assignment, Author, Error, HandIn, HandInOutcome, HandInReceipt, Import, ImportMode, Imported, Limit,
    Notes, Result, Scope, StudentId, Work, files_to_keep,
};
use crate::queue::Change;
use crate::service::assignments::lookup::{current, note_on_classes};
use crate::service::marks::changes::MarkTracker;
use crate::service::{Service, Teacher};
use crate::store::Tx;

impl Teacher {
    /// `arrived` is when the request reached the judge. Files that a teacher has left out of an earlier import are
    /// skipped, unless this one says whose they are.
    pub async fn import(
        &self,
        import: Import,
        hand_ins: Vec<HandIn>,
        arrived: Timestamp,
    ) -> Result<Imported> {
        let (Scope::Assignment(assignment), ImportMode::Store | ImportMode::DryRun) =
            (&import.scope, import.mode)
        else {
            return self.import_all(import, hand_ins, arrived).await;
        };
        let were_left_out = self.were_left_out(assignment, &hand_ins).await?;
        let mut included = Vec::new();
        let mut skipped = Vec::new();
        for (place, (hand_in, was_left_out)) in hand_ins.into_iter().zip(were_left_out).enumerate() {
            if was_left_out && import.manual_matches.iter().all(|chosen| chosen.from != hand_in.author.id) {
                skipped.push((place, left_out_receipt(hand_in.author)));
            } else {
                included.push(hand_in);
            }
        }
        let mut imported = self.import_all(import, included, arrived).await?;
        for (place, receipt) in skipped {
            imported.receipts.insert(place, receipt);
        }
        Ok(imported)
    }

    /// Like [`Self::import`], but it also takes files that were left out before, and forgets that they were.
    pub async fn import_all(
        &self,
        import: Import,
        hand_ins: Vec<HandIn>,
        arrived: Timestamp,
    ) -> Result<Imported> {
        let service = self.access.to_scope(&import.scope).await?;
        let in_write = service.clone();
        let mode = import.mode;
        let hunt = import.hunt;
        if matches!(mode, ImportMode::StoreSingly | ImportMode::DryRunSingly) {
            return self.submit_each(import, hand_ins, arrived).await;
        }
        let assignment = match (service.assignment(&import.scope).await, &import.scope) {
            (Err(Error::NotFound(_)), Scope::Suite(suite)) if mode == ImportMode::MatchOnly => {
                Assignment::plain(suite.clone(), 0)?
            }
            (found, _) => found?,
        };
        let roster = service.rosters.get(&mut service.store.read().await?, &assignment.name).await?;
        let copies: Vec<Vec<HandIn>> =
            hand_ins.into_iter().map(|hand_in| with_worksheet(hand_in, &roster)).collect();
        let download = download_digest(copies.iter().flatten());
        let counts = Vec::from_iter(copies.iter().map(Vec::len));
        let mut checked = Vec::new();
        for hand_in in copies.into_iter().flatten() {
            checked.push(service.check_hand_in(hand_in, &assignment, mode).await?);
        }
        let access = self.access.clone();
        let take = move |mut tx: Tx| async move {
            let assignment = current(&mut tx, &assignment).await?;
            let is_new_download = tx.add_download(&assignment.name, download).await?;
            let left_out = tx.left_out(&assignment.name).await?;
            for digest in checked.iter().map(left_out_digest).filter(|digest| left_out.contains(digest)) {
                tx.remove_left_out(&assignment.name, digest).await?;
            }
            let mut notes = Notes::from_iter(note_on_classes(&mut tx, &import.scope).await?);
            let mut moved_to = moved_to(&mut tx, &assignment).await?;
            moved_to.retain(|_, target| access.reaches(target.class.as_ref()));
            let mut tracker = MarkTracker::default();
            if mode != ImportMode::MatchOnly {
                tracker.watch(&mut tx, &assignment, None).await?;
            }
            for (student, assignment) in &moved_to {
                tracker.watch(&mut tx, assignment, Some(student)).await?;
            }
            let importer =
                Importer { service: in_write, assignment, moved_to, import, arrived, is_new_download };
            let receipts = importer.take_all(&mut tx, &checked).await?;
            notes.extend(tracker.finish(&mut tx).await?.moves_besides_new_work(mode != ImportMode::Store));
            Ok(Imported { receipts, notes })
        };
        if mode != ImportMode::Store {
            return Ok(by_hand_in(service.store.rehearse(take).await?, &counts));
        }
        let mut imported = service.store.write(take).await?;
        service.queue.announce(Change::Queued);
        if hunt {
            service.hunt_in_repeats(&mut imported.receipts).await?;
        }
        Ok(by_hand_in(imported, &counts))
    }
}

fn left_out_receipt(author: Author) -> HandInReceipt {
    let cause = "a teacher left these files out of an earlier import".into();
    HandInReceipt {
        student: author.id,
        name: author.name,
        off_roster: false,
        late: None,
        late_seconds: None,
        notes: Notes::new(),
        outcome: HandInOutcome::Unreadable { cause, resolved: true },
        teammates: Vec::new(),
    }
}

/// A group's hand-in is copied for each member, and `counts` says how many copies each has. This puts their receipts
/// back together, so that there is one for each hand-in that came.
fn by_hand_in(Imported { receipts, notes }: Imported, counts: &[usize]) -> Imported {
    let mut receipts = receipts.into_iter();
    let with_teammates = |&count: &usize| {
        let first = receipts.next()?;
        Some(HandInReceipt { teammates: receipts.by_ref().take(count - 1).collect(), ..first })
    };
    Imported { receipts: counts.iter().filter_map(with_teammates).collect(), notes }
}

impl Service {
    async fn check_hand_in(
        &self,
        hand_in: HandIn,
        assignment: &Assignment,
        mode: ImportMode,
    ) -> Result<CheckedHandIn> {
        let HandIn { author, part, label, origin, bytes, handed_in, late, work, ungraded_files } = hand_in;
        let only = (assignment.parts.len() == 1).then(|| &assignment.first_part().suite);
        let mut part = part.as_ref().or(only).map(|name| assignment.part(name)).transpose()?;
        let checked = match work {
            Err(cause) => Err(cause),
            // There is no suite to hold a sheet against, so it stands as one with no answers.
            Ok(Work::Sheet(_)) if mode == ImportMode::MatchOnly => {
                Ok(CheckedWork::unread(origin.fingerprint))
            }
            Ok(work) => {
                let checked = match part.map_or_else(|| part_for(assignment, None, &work), Ok) {
                    Ok(found) => self.check_work(work, assignment, part.insert(found)).await,
                    Err(fits_none) => Err(fits_none),
                };
                match checked {
                    Err(error) if error.is_about_the_request() => Err(error.to_string()),
                    checked => Ok(checked?),
                }
            }
        };
        let checked = match checked {
            Err(_) if assignment.has_no_tests() && ungraded_files.is_empty() => {
                Ok(CheckedWork::to_mark_by_hand(origin.fingerprint, assignment.first_part()))
            }
            checked => checked,
        };
        let part = part.map(|part| part.suite.clone());
        let id_fits = self.limits().check(Limit::NameBytes, author.id.as_str().len(), "a student id");
        let work = id_fits.map_err(|refusal| refusal.to_string()).and(checked);
        let ungraded_files = files_to_keep(ungraded_files, self.limits());
        Ok(HandIn { author, part, label, origin, bytes, handed_in, late, work, ungraded_files })
    }
}

/// Where the work now goes of those who have left the assignment's class for another.
async fn moved_to(tx: &mut Tx, assignment: &Assignment) -> Result<HashMap<StudentId, Assignment>> {
    let mut moved_to = HashMap::new();
    for (student, name) in tx.moved_work(&assignment.name).await? {
        let is_back = match tx.roster_of(&assignment.name).await? {
            Some(roster) => !tx.members(roster.id, Some(&student)).await?.is_empty(),
            None => true,
        };
        let target = tx.assignment(&name).await?;
        if !is_back && assignment.parts.iter().all(|part| target.find_part(&part.suite).is_some()) {
            moved_to.insert(student, target);
        }
    }
    Ok(moved_to)
}

//! Work that a teacher enters for one student.

use jiff::Timestamp;

use super::intake::{Intake, Taken, keep_unreadable, part_for, single_timing};
use crate::identity::NamedBy;
use crate::model::text::shorten;
use crate::model::*;
use crate::queue::Change;
use crate::service::assignments::settings::{current, note_on_classes};
use crate::service::classes::matching::{Match, Matcher};
use crate::service::{Service, Teacher};
use crate::store::{Line, Tx, Unreadable};

impl Service {
    pub(in crate::service) async fn match_one(
        &self,
        tx: &mut Tx,
        assignment: &AssignmentName,
        author: &Author,
        named_by: NamedBy,
    ) -> Result<Match> {
        self.limits().check(Limit::NameBytes, author.id.as_str().len(), "a student id")?;
        let roster = self.rosters.get(tx, assignment).await?;
        Matcher::for_one(tx, assignment, &roster, &author.id).await?.record(tx, author, named_by).await
    }

    /// Hunts in work that was stored before, which is not graded again. Gives a note if that fails.
    pub(in crate::service) async fn hunt_in(&self, run: RunId) -> Result<Option<Note>> {
        let run = self.queue.wait_for(run, Stage::Explained).await?;
        match self.tasks.unless_stopped(self.queue.hunt(run)).await {
            Ok(()) => Ok(None),
            Err(Error::Stopped) => Err(Error::Stopped),
            Err(error) => Ok(Some(format!("the hunt failed, which changes no score: {error}").into())),
        }
    }
}

impl Teacher {
    /// `arrived` is when the request reached the judge.
    pub async fn submit(&self, submission: NewSubmission, arrived: Timestamp) -> Result<Receipt> {
        let NewSubmission { scope, part, author, handed_in, late, modified, work, hunt } = submission;
        let service = self.service.clone();
        let hunt = hunt && matches!(work, Work::Program(_));
        let assignment = service.assignment(&scope).await?;
        let part = part_for(&assignment, part.as_ref(), &work)?.clone();
        let work = service.check_work(work, &assignment, &part).await?;
        let take = move |mut tx: Tx| async move {
            let assignment = current(&mut tx, &assignment).await?;
            let found = service.match_one(&mut tx, &assignment.name, &author, NamedBy::Person).await?;
            let timing = single_timing(handed_in, late, arrived);
            let intake = Intake {
                assignment: &assignment,
                part: assignment.part(&part.suite)?,
                student: &found.student,
                author: found.author,
                timing,
                arrived,
                hunt,
                line: Line::Single,
                is_from_staff: true,
            };
            let earlier = intake.earlier(&mut tx, &work, modified, &service.suites).await?;
            let is_repeat = earlier.is_some();
            let Taken { run, unchanged, mut notes, .. } = intake.take_singly(&mut tx, &work, earlier).await?;
            notes.extend(see_to_misfits(&mut tx, &assignment.name, &found.student, is_repeat).await?);
            let notes =
                found.notes.into_iter().chain(notes).chain(note_on_classes(&mut tx, &scope).await?).collect();
            Ok(Receipt { run: tx.run(run).await?, unchanged, off_roster: found.off_roster, notes })
        };
        let mut receipt = self.service.store.write(take).await?;
        self.service.queue.announce(Change::Queued);
        if hunt && receipt.unchanged {
            receipt.notes.extend(self.service.hunt_in(receipt.run.id).await?);
            receipt.run = self.run(receipt.run.id).await?;
        }
        Ok(receipt)
    }

    /// Gives whether the same was reported before, and other work has come since.
    /// With `only_if_first`, it holds up no mark that other work has earned.
    pub async fn report_unreadable(
        &self,
        scope: &Scope,
        author: Author,
        cause: &str,
        only_if_first: bool,
    ) -> Result<bool> {
        let service = self.service.clone();
        let cause = shorten(cause, NAME_BYTES).into();
        let assignment = service.assignment(scope).await?;
        let report = move |mut tx: Tx| async move {
            let Assignment { name, parts, .. } = current(&mut tx, &assignment).await?;
            let part = (parts.len() == 1).then(|| parts[0].suite.clone());
            let Match { student, author, .. } =
                service.match_one(&mut tx, &name, &author, NamedBy::File).await?;
            for Part { suite, .. } in parts.iter().filter(|_| only_if_first) {
                if !tx.submissions(&name, suite, Some(&student)).await?.is_empty() {
                    return Ok(true);
                }
            }
            let work = Unreadable {
                student,
                part,
                author,
                attachment: None,
                fingerprint: None,
                cause,
                resolved: false,
            };
            keep_unreadable(&mut tx, &name, work).await
        };
        self.service.store.write(report).await
    }
}

/// By entering work that is there already, a teacher says that whatever fitted no part is to be left out.
/// Gives a note if there is any such.
async fn see_to_misfits(
    tx: &mut Tx,
    assignment: &AssignmentName,
    student: &StudentId,
    is_repeat: bool,
) -> Result<Option<Note>> {
    let unreadable = tx.unreadable(assignment, Some(student)).await?;
    if unreadable.iter().all(|work| work.resolved || work.part.is_some()) {
        return Ok(None);
    }
    if !is_repeat {
        return Ok(Some(
            Note::new("their work that fits no part still holds up their mark")
                .advising(Advice::ResolveUnassignedWork),
        ));
    }
    tx.resolve_unreadable(assignment, student, None).await?;
    Ok(Some("their work that fitted no part no longer holds up their mark, and is not graded".into()))
}

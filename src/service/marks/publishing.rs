//! Gives marks out, and takes them back.

use std::collections::{BTreeSet, HashMap};

use crate::model::text::{count, some_of};
use crate::model::{
    Advice, Assignment, AssignmentName, Error, LabEventKind, Mark, MarkStatus, NewPublication, Note, Notes,
    Publication, Result, StudentId,
};
use crate::service::{Staff, Teacher};
use crate::store::{Db, Tx};

/// A mark that is no longer the one that was published.
pub struct ChangedMark {
    /// `None` for a student who joined after the marks were published.
    pub published: Option<Mark>,
    /// It has the student's id and name.
    pub current: Mark,
}

impl Staff {
    /// The marks that publishing again would change, in the order of the students' ids.
    /// It is empty if the assignment is not published.
    pub async fn changed_since_publishing(&self, name: &AssignmentName) -> Result<Vec<ChangedMark>> {
        let service = self.access.to_assignment(name).await?;
        let mut db = service.store.snapshot().await?;
        let assignment = db.assignment(name).await?;
        if assignment.published.is_none() {
            return Ok(Vec::new());
        }
        let marks = db.ledger(assignment.clone(), None).await?.marks();
        changed_marks(&mut db, &assignment, &marks).await
    }
}

impl Teacher {
    /// Keeps a snapshot of the marks as they stand, which students then see.
    pub async fn publish(&self, new: NewPublication, request_id: &str) -> Result<Publication> {
        let service = self.access.to_assignment(&new.assignment).await?;
        let NewPublication { assignment: name, force, dry_run } = new;
        let request = self.request_for("publish", request_id)?;
        service.submit_due_drafts().await?;
        let publish = move |mut tx: Tx| async move {
            let assignment = tx.assignment(&name).await?;
            if let Some(marks) = tx.done_request(request.as_ref()).await? {
                return publication(&mut tx, &name, marks).await;
            }
            let marks = tx.ledger(assignment.clone(), None).await?.marks();
            let unsettled: Vec<&StudentId> =
                marks.iter().filter(|mark| !mark.status.is_settled()).map(|mark| &mark.student).collect();
            if !force && !unsettled.is_empty() {
                return Err(Error::conflict(format!(
                    "nothing was published, with {} pending or ungraded ({})",
                    count(unsettled.len(), "mark"),
                    some_of(&unsettled)
                ))
                .advising(Advice::PublishAnyway));
            }
            let mut notes = changes_since_publication(&mut tx, &assignment, &marks).await?;
            notes.extend(note_on_drafts(&mut tx, &assignment).await?);
            tx.add_publication(&assignment, &marks).await?;
            tx.add_request(request.as_ref(), marks.len() as i64).await?;
            let mut published = publication(&mut tx, &name, marks.len() as i64).await?;
            published.warnings.extend(newer_work_warning(&marks));
            Ok(Publication { notes, ..published })
        };
        service.store.write_unless(dry_run, publish).await
    }

    /// Students no longer see any of its published marks. Staff still do, as withdrawn.
    pub async fn unpublish(&self, name: AssignmentName, request_id: &str) -> Result<Assignment> {
        let service = self.access.to_assignment(&name).await?;
        let request = self.request_for("unpublish", request_id)?;
        let withdraw = move |mut tx: Tx| async move {
            tx.assignment(&name).await?;
            if !tx.was_done(request.as_ref()).await? && !tx.withdraw_publications(&name).await? {
                return Err(Error::conflict(format!("the marks of {name} are not published")));
            }
            tx.assignment(&name).await
        };
        service.store.write(withdraw).await
    }
}

pub(super) async fn changed_marks(
    db: &mut Db,
    assignment: &Assignment,
    marks: &[Mark],
) -> Result<Vec<ChangedMark>> {
    if assignment.published.is_none() {
        return Ok(Vec::new());
    }
    let standing = db.standing_published_marks(&assignment.name).await?.into_iter();
    let mut standing: HashMap<StudentId, Mark> = standing.map(|mark| (mark.student.clone(), mark)).collect();
    let change = |current: &Mark| {
        let published = standing.remove(&current.student);
        let is_same = published.as_ref().map_or(current.status == MarkStatus::Missing, |old| {
            old.amounts_to(current) && old.has_same_rubric(current)
        });
        (!is_same).then(|| ChangedMark { published, current: current.clone() })
    };
    Ok(marks.iter().filter_map(change).collect())
}

/// A sentence for each student whose published mark is about to be replaced by a different one.
async fn changes_since_publication(db: &mut Db, assignment: &Assignment, marks: &[Mark]) -> Result<Notes> {
    let sentence = |ChangedMark { published, current }| {
        let published: Mark = published.filter(|old: &Mark| !old.amounts_to(&current))?;
        Some(format!(
            "the published mark of {} changes from {} to {}",
            current.student,
            published.fraction_or_status(),
            current.fraction_or_status()
        ))
    };
    Ok(changed_marks(db, assignment, marks).await?.into_iter().filter_map(sentence).collect())
}

fn newer_work_warning(marks: &[Mark]) -> Option<String> {
    let students = Vec::from_iter(marks.iter().filter(|mark| mark.has_newer_work).map(|mark| &mark.student));
    (!students.is_empty())
        .then(|| format!("there is newer work than what was marked by hand, from {}", some_of(&students)))
}

/// A draft that could not be submitted, such as an answer sheet, may be work that the teacher wants to enter by hand.
async fn note_on_drafts(db: &mut Db, assignment: &Assignment) -> Result<Option<String>> {
    let refused = db.lab_events(&assignment.name).await?.into_iter().filter(|event| {
        event.kind == LabEventKind::DraftNotSubmitted && Some(event.created) > assignment.published
    });
    let students = Vec::from_iter(BTreeSet::from_iter(refused.map(|event| event.student)));
    Ok((!students.is_empty()).then(|| {
        format!(
            "time ran out on a draft that was not submitted, for {}; the test's log says why",
            some_of(&students)
        )
    }))
}

async fn publication(db: &mut Db, name: &AssignmentName, marks: i64) -> Result<Publication> {
    let assignment = db.assignment(name).await?;
    let disclosure = db.disclosure(&assignment).await?;
    let shown_from = disclosure.shown_from(disclosure.now);
    let mut warnings = Notes::new();
    if disclosure.publishing_reveals_results_early() {
        let text = format!(
            "the exam {name} is still open, with no closing time, so students can go on submitting while they see their scores and hints"
        );
        warnings.push(Note::new(text).advising(Advice::SetClosingTime));
    } else if shown_from > disclosure.now {
        warnings.push(format!(
            "the exam {name} is still open, so students see nothing new until {shown_from:.0}; \
             work that they submit before then will count in the published marks"
        ));
    }
    Ok(Publication { assignment, marks, warnings, notes: Notes::new() })
}

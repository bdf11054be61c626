//! Gives marks out, and takes them back.

use crate::model::text::{count, some_of};
use crate::model::{
    Advice, Assignment, AssignmentName, Error, Mark, NewPublication, Note, Notes, Publication, Result,
    StudentId,
};
use crate::service::Teacher;
use crate::store::{Db, Tx};

impl Teacher {
    /// Keeps a snapshot of the marks as they stand, which students then see.
    pub async fn publish(&self, new: NewPublication, request_id: &str) -> Result<Publication> {
        let NewPublication { assignment: name, force, dry_run } = new;
        let request = self.request_for("publish", request_id)?;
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
            let notes = changes_since_publication(&mut tx, &assignment, &marks).await?;
            tx.add_publication(&assignment, &marks).await?;
            tx.add_request(request.as_ref(), marks.len() as i64).await?;
            Ok(Publication { notes, ..publication(&mut tx, &name, marks.len() as i64).await? })
        };
        self.service.store.write_unless(dry_run, publish).await
    }

    /// Students no longer see any of its published marks. Staff still do, as withdrawn.
    pub async fn unpublish(&self, name: AssignmentName, request_id: &str) -> Result<Assignment> {
        let request = self.request_for("unpublish", request_id)?;
        let withdraw = move |mut tx: Tx| async move {
            tx.assignment(&name).await?;
            if !tx.was_done(request.as_ref()).await? && !tx.withdraw_publications(&name).await? {
                return Err(Error::conflict(format!("the marks of {name} are not published")));
            }
            tx.assignment(&name).await
        };
        self.service.store.write(withdraw).await
    }
}

/// A sentence for each student whose published mark is about to be replaced by a different one.
async fn changes_since_publication(db: &mut Db, assignment: &Assignment, marks: &[Mark]) -> Result<Notes> {
    let mut notes = Notes::new();
    if assignment.published.is_none() {
        return Ok(notes);
    }
    for mark in marks {
        let published = db.published_marks_in(&assignment.name, &mark.student).await?;
        let standing = published.iter().rfind(|published| published.withdrawn.is_none());
        if let Some(old) = standing.filter(|old| !old.mark.amounts_to(mark)) {
            notes.push(format!(
                "the published mark of {} changes from {} to {}",
                mark.student,
                old.mark.fraction_or_status(),
                mark.fraction_or_status()
            ));
        }
    }
    Ok(notes)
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

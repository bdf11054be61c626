//! Gives marks out, and takes them back.

use crate::model::text::{count, some_of};
use crate::model::{
    Advice, Assignment, AssignmentName, Error, NewPublication, Note, Notes, Publication, Result, StudentId,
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
            tx.add_publication(&assignment, &marks).await?;
            tx.add_request(request.as_ref(), marks.len() as i64).await?;
            publication(&mut tx, &name, marks.len() as i64).await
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

async fn publication(db: &mut Db, name: &AssignmentName, marks: i64) -> Result<Publication> {
    let assignment = db.assignment(name).await?;
    let disclosure = db.disclosure(&assignment).await?;
    let shown_from = disclosure.shown_from(disclosure.now);
    let mut warnings = Notes::new();
    if disclosure.publishing_reveals_results_early() {
        let text = format!(
            "{name} is an exam that is still open, with no closing time, so students can go on submitting while they see their scores and hints"
        );
        warnings.push(Note::new(text).advising(Advice::SetClosingTime));
    } else if shown_from > disclosure.now {
        warnings.push(format!(
            "{name} is an exam that is still open, so students see nothing new until {shown_from:.0}"
        ));
    }
    Ok(Publication { assignment, marks, warnings })
}

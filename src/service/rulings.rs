//! Checks a teacher's ruling, and logs it.

use jiff::Timestamp;

use super::Teacher;
use crate::identity::NamedBy;
use crate::model::text::shorten;
use crate::model::*;
use crate::scoring::{Ledger, Rulings};
use crate::store::Tx;

impl Teacher {
    pub async fn rule(&self, new: NewRuling, request_id: &str) -> Result<Ruling> {
        let NewRuling { decision, reason, comment, by } = new;
        let (service, request) = (self.service.clone(), self.request_id(request_id)?);
        let comment = comment.filter(|comment| !comment.trim().is_empty());
        // The name is the caller's own word. The token is not.
        let name = shorten(&by, 100);
        let by = self.token.map_or(name.to_string(), |token| format!("{name} (token {token})"));
        let rule = move |mut tx: Tx| async move {
            if let Some(ruling) = tx.done_request(request.as_ref()).await? {
                return tx.ruling(ruling).await;
            }
            let (assignment, student, run, submission) = match &decision {
                Decision::Score(name, typed, _) | Decision::Extend(name, typed, _) => {
                    let assignment = tx.assignment(name).await?;
                    let found =
                        service.match_one(&mut tx, name, &typed.clone().into(), NamedBy::Person).await?;
                    (assignment, found.student, None, None)
                }
                &Decision::Void(id) | &Decision::Restore(id) => {
                    let RunKind::Grading(work) = tx.run(id).await?.kind else {
                        return Err(Error::Conflict(format!("run {id} is an upload, not a student's work")));
                    };
                    (tx.assignment(&work.assignment).await?, work.student, Some(id), Some(work.submission))
                }
            };
            let ledger = tx.ledger(assignment, Some(&student)).await?;
            let (kind, score, due) = allowed(decision, &ledger, &student, submission)?;
            check_words(kind, &reason, comment.as_deref())?;
            let (assignment, created) = (ledger.assignment.name, Timestamp::now());
            let ruling = Ruling {
                assignment,
                student,
                kind,
                score,
                run,
                submission,
                due,
                reason,
                comment,
                by,
                created,
            };
            let id = tx.add_ruling(&ruling).await?;
            tx.add_request(request.as_ref(), id).await?;
            Ok(ruling)
        };
        self.service.store.write(rule).await
    }
}

/// The kind of ruling that a decision makes, with its score and due time, if it fits the student's `ledger`.
fn allowed(
    decision: Decision,
    ledger: &Ledger,
    student: &StudentId,
    submission: Option<SubmissionId>,
) -> Result<(RulingKind, Option<Points>, Option<Timestamp>)> {
    let Assignment { name, rules, .. } = &ledger.assignment;
    if ledger.assignment.has_roster() && ledger.marks().is_empty() {
        return Err(Error::NotFound(format!("{student} is not on the roster of {name}")));
    }
    let earlier = Rulings(ledger.rulings.clone());
    let is_void = submission.is_some_and(|submission| earlier.is_void(submission));
    let refuse = |why: String| Err(Error::Conflict(why));
    match decision {
        Decision::Score(.., Some(score)) if score > ledger.max_score() => Err(Error::invalid(
            "score",
            format!("{name} is out of {}, which is less than {score}", ledger.max_score()),
        )),
        Decision::Score(.., Some(score)) => Ok((RulingKind::Set, Some(score), None)),
        Decision::Score(.., None) if earlier.set_score().is_none() => {
            refuse(format!("no score is set for {student} in {name}"))
        }
        Decision::Score(.., None) => Ok((RulingKind::Clear, None, None)),
        Decision::Void(run) if is_void => refuse(format!("the submission of run {run} is set aside already")),
        Decision::Void(_) => Ok((RulingKind::Void, None, None)),
        Decision::Restore(run) if !is_void => refuse(format!("the submission of run {run} is not set aside")),
        Decision::Restore(_) => Ok((RulingKind::Restore, None, None)),
        Decision::Extend(.., due) => match rules.deadline(None) {
            None => refuse(format!("{name} has no due time to extend")),
            Some(usual) if due.as_second() < usual.as_second() => {
                refuse(format!("an extension cannot end before the due time, {usual:.0}"))
            }
            Some(_) => Ok((RulingKind::Extend, None, Some(due))),
        },
    }
}

fn check_words(kind: RulingKind, reason: &str, comment: Option<&str>) -> Result<()> {
    if reason.trim().is_empty() && matches!(kind, RulingKind::Set | RulingKind::Void) {
        return Err(Error::invalid("reason", "this ruling needs a reason"));
    }
    if comment.is_some() && kind != RulingKind::Set {
        return Err(Error::invalid(
            "comment",
            "only a ruling that sets a score has a comment for the student",
        ));
    }
    match [("reason", reason), ("comment", comment.unwrap_or(""))]
        .iter()
        .find(|(_, words)| words.len() > REASON_BYTES)
    {
        Some((what, _)) => Err(Error::Limit(format!("the {what} is over the limit of {REASON_BYTES} bytes"))),
        None => Ok(()),
    }
}

//! Checks a ruling, and logs it.

use jiff::Timestamp;

use crate::identity::NamedBy;
use crate::model::text::count;
use crate::model::*;
use crate::scoring::{Ledger, Rulings};
use crate::service::Staff;
use crate::store::Tx;

/// The most attempts that one ruling adds or takes back.
const MOST_ATTEMPTS: i64 = 1000;

impl Staff {
    /// The only ruling that an assistant may make is an extension.
    pub async fn rule(&self, new: NewRuling, request_id: &str) -> Result<Ruling> {
        if let Decision::Extend(assignment, ..) = &new.decision {
            self.reach_scope(&Scope::Assignment(assignment.clone())).await?;
        } else if !self.is_a_teacher() {
            return self
                .service
                .deny("an assistant may give extensions, and only a teacher may make other rulings");
        }
        let NewRuling { decision, reason, comment, by, seen } = new;
        let staff = self.clone();
        let request = self.request_for("rule", request_id)?;
        let comment = comment.filter(|comment| !comment.trim().is_empty());
        let by = self.signature(&by);
        let label = self.label.clone();
        let rule = move |mut tx: Tx| async move {
            if let Some(ruling) = tx.done_request(request.as_ref()).await? {
                // Its student may have changed class since.
                let ruling = tx.ruling(ruling).await?;
                tx.assignment(&ruling.assignment)
                    .await?
                    .class
                    .iter()
                    .try_for_each(|class| staff.reach_class(class))?;
                return Ok(ruling);
            }
            let (assignment, student, run, submission) = match &decision {
                Decision::Score(name, typed, _)
                | Decision::Extend(name, typed, _)
                | Decision::Excuse(name, typed)
                | Decision::Attempts(name, typed, ..) => {
                    let assignment = tx.assignment(name).await?;
                    let found = staff
                        .service
                        .match_one(&mut tx, name, &typed.clone().into(), NamedBy::Person)
                        .await?;
                    (assignment, found.student, None, None)
                }
                &Decision::Void(id) | &Decision::Restore(id) => {
                    let work = tx.run(id).await?.students_work()?.clone();
                    (tx.assignment(&work.assignment).await?, work.student, Some(id), Some(work.submission))
                }
            };
            let ledger = tx.ledger(assignment, Some(&student)).await?;
            if seen.is_some_and(|seen| seen != ledger.rulings.len()) {
                return Err(Error::conflict(format!(
                    "there has been another ruling on {student} since you looked, so yours was not made; read it, and send yours again if it still stands"
                )));
            }
            let Effect { kind, score, due, attempts, part } =
                allowed(decision, &ledger, &student, submission)?;
            check_words(kind, &reason, comment.as_deref())?;
            let assignment = ledger.assignment.name;
            let created = Timestamp::now();
            let ruling = Ruling {
                assignment,
                student,
                kind,
                score,
                run,
                submission,
                due,
                attempts,
                part,
                reason,
                comment,
                by,
                label,
                created,
            };
            let id = tx.add_ruling(&ruling).await?;
            tx.add_request(request.as_ref(), id).await?;
            Ok(ruling)
        };
        self.service.store.write(rule).await
    }
}

/// The fields of a [`Ruling`] that say what it does.
struct Effect {
    kind: RulingKind,
    score: Option<Points>,
    due: Option<Timestamp>,
    attempts: Option<i64>,
    part: Option<SuiteName>,
}

fn only(kind: RulingKind) -> Effect {
    Effect { kind, score: None, due: None, attempts: None, part: None }
}

/// What a decision does, if it fits the student's `ledger`.
fn allowed(
    decision: Decision,
    ledger: &Ledger,
    student: &StudentId,
    submission: Option<SubmissionId>,
) -> Result<Effect> {
    let Assignment { name, rules, .. } = &ledger.assignment;
    if ledger.assignment.has_roster() && ledger.marks().is_empty() {
        return Err(Error::not_found(format!("{student} is not on the roster of {name}")));
    }
    let earlier = Rulings(ledger.rulings.clone());
    let is_void = submission.is_some_and(|submission| earlier.is_void(submission));
    let refuse = |why: String| Err(Error::conflict(why));
    match decision {
        Decision::Score(.., Some(score)) if score > ledger.max_score() => Err(Error::invalid(
            "score",
            format!("{name} is out of {}, which is less than {score}", ledger.max_score()),
        )),
        Decision::Score(.., Some(score)) => Ok(Effect { score: Some(score), ..only(RulingKind::Set) }),
        Decision::Score(.., None) if earlier.on_the_mark().is_none() => {
            refuse(format!("no score is set for {student} in {name}"))
        }
        Decision::Score(.., None) => Ok(only(RulingKind::Clear)),
        Decision::Void(run) if is_void => refuse(format!("the submission of run {run} is set aside already")),
        Decision::Void(_) => Ok(only(RulingKind::Void)),
        Decision::Restore(run) if !is_void => refuse(format!("the submission of run {run} is not set aside")),
        Decision::Restore(_) => Ok(only(RulingKind::Restore)),
        Decision::Extend(.., due) => match rules.deadline(None) {
            None => refuse(format!("{name} has no due time to extend")),
            Some(usual) if due.as_second() < usual.as_second() => {
                Err(Error::conflict(format!("an extension cannot end before the due time, {usual:.0}"))
                    .advising(Advice::ChooseLaterTime))
            }
            Some(_) => Ok(Effect { due: Some(due), ..only(RulingKind::Extend) }),
        },
        Decision::Excuse(..)
            if earlier.on_the_mark().is_some_and(|ruling| ruling.kind == RulingKind::Excuse) =>
        {
            refuse(format!("{student} is excused from {name} already"))
        }
        Decision::Excuse(..) => Ok(only(RulingKind::Excuse)),
        Decision::Attempts(..) if rules.attempts.is_none() => {
            refuse(format!("{name} has no limit on attempts"))
        }
        Decision::Attempts(_, _, more, _) if more == 0 || more.unsigned_abs() > MOST_ATTEMPTS as u64 => {
            Err(Error::invalid(
                "attempts",
                format!("expected from 1 to {MOST_ATTEMPTS} attempts to add or take back"),
            ))
        }
        Decision::Attempts(_, _, more, part) => {
            let parts = match &part {
                Some(part) => vec![ledger.assignment.part(part)?.suite.clone()],
                None => ledger.assignment.part_names(),
            };
            match parts.iter().map(|part| earlier.extra_attempts(part)).min() {
                Some(extra) if extra + more < 0 => {
                    refuse(format!("{student} has {} in {name} to take back", count(extra, "extra attempt")))
                }
                _ => Ok(Effect { attempts: Some(more), part, ..only(RulingKind::Attempts) }),
            }
        }
    }
}

fn check_words(kind: RulingKind, reason: &str, comment: Option<&str>) -> Result<()> {
    if reason.trim().is_empty() && matches!(kind, RulingKind::Set | RulingKind::Void | RulingKind::Excuse) {
        return Err(Error::invalid("reason", "this ruling needs a reason"));
    }
    if comment.is_some() && !matches!(kind, RulingKind::Set | RulingKind::Excuse) {
        return Err(Error::invalid(
            "comment",
            "only a ruling that sets a score or excuses has a comment for the student",
        ));
    }
    match [("reason", reason), ("comment", comment.unwrap_or(""))]
        .iter()
        .find(|(_, words)| words.len() > REASON_BYTES)
    {
        Some((what, _)) => Err(Error::limit(format!("the {what} is over the limit of {REASON_BYTES} bytes"))),
        None => Ok(()),
    }
}

//! Checks a teacher's decision about one student, and logs it as a ruling.

use jiff::Timestamp;

use super::changes::{MarkTracker, TrackedChange};
use super::comparison::Consequences;
use super::lateness;
use crate::identity::NamedBy;
use crate::model::text::{count, duration};
use crate::model::{
    Advice, Assignment, Decision, Error, LONGEST_SPAN_SECONDS, NewRuling, Notes, Override, REASON_BYTES,
    Result, Ruling, RulingEffect, RulingOutcome, RunId, ScoreOverride, StaffRole, StudentId,
};
use crate::scoring::{Ledger, Rulings};
use crate::service::assignments::times::surprises;
use crate::service::submissions::time_out::flag_drafts;
use crate::service::{Service, Staff};
use crate::store::Tx;

/// The most attempts that one ruling can add or take back.
const MOST_ATTEMPTS: i64 = 1000;

/// An extension that adds more than this to a clock, and more than the test's duration, is another day to sit the test.
const LONG_SITTING_SECONDS: i64 = 6 * 3600;

impl Staff {
    /// The only rulings that an assistant may make are those that give a student more time.
    pub async fn rule(&self, new: NewRuling, request_id: &str) -> Result<RulingOutcome> {
        let teaching = self.access.as_a_teacher();
        let service = match &new.decision {
            Decision::Extend(name, ..) | Decision::Time(name, ..) => self.access.to_assignment(name).await?,
            _ if self.role() == StaffRole::Assistant => {
                return self.access.deny("an assistant may give extensions, but only a teacher may make other changes to marks or attempts");
            }
            Decision::Score(name, ..) | Decision::Excuse(name, _) | Decision::Attempts(name, ..) => {
                teaching.to_assignment(name).await?
            }
            Decision::Void(run) | Decision::Restore(run) | Decision::Lateness(run, _) => {
                teaching.to_run(*run).await?.0
            }
        };
        let in_write = service.clone();
        let NewRuling { decision, reason, comment, by, seen, dry_run } = new;
        let staff = self.clone();
        let request = self.request_for("rule", request_id)?;
        let comment = comment.filter(|comment| !comment.trim().is_empty());
        let by = self.signature_for_staff(&by);
        let label = self.label.clone();
        let rule = move |mut tx: Tx| async move {
            if let Some(ruling) = tx.done_request(request.as_ref()).await? {
                // The student may have changed class since the ruling was made.
                let ruling = tx.ruling(ruling).await?;
                if let Some(class) = tx.assignment(&ruling.assignment).await?.class {
                    staff.access.to_class(&class)?;
                }
                return Ok(((ruling, Notes::new()), TrackedChange::default()));
            }
            let (assignment, student) = Self::subject_of(&in_write, &mut tx, &decision).await?;
            let ledger = tx.ledger(assignment, Some(&student)).await?;
            if seen.is_some_and(|seen| seen != ledger.rulings.len()) {
                return Err(Error::conflict(format!(
                    "somebody has made another change for {student} since you looked, so your change was not saved; read theirs, and send yours again if you still want it"
                )));
            }
            let effect = effect_of(decision, &ledger, &student, tx.now())?;
            check_words(&effect, &reason, comment.as_deref())?;
            let mut tracker = MarkTracker::default();
            tracker.watch(&mut tx, &ledger.assignment, Some(&student)).await?;
            let assignment = ledger.assignment.name.clone();
            let ruling =
                Ruling { assignment, student, effect, reason, comment, by, label, created: tx.now() };
            let id = tx.add_ruling(&ruling).await?;
            tx.add_request(request.as_ref(), id).await?;
            let more_warnings = apply_new_times(&mut tx, &ledger, &ruling).await?;
            Ok(((ruling, more_warnings), tracker.finish(&mut tx).await?))
        };
        let ((ruling, more_warnings), Consequences { moves, mut warnings }) =
            service.change_marks(dry_run, rule).await?;
        warnings.extend(more_warnings);
        Ok(RulingOutcome { ruling, moves, warnings })
    }

    /// The assignment and the student that a decision is about.
    async fn subject_of(
        service: &Service,
        tx: &mut Tx,
        decision: &Decision,
    ) -> Result<(Assignment, StudentId)> {
        match decision {
            Decision::Score(name, typed, _)
            | Decision::Extend(name, typed, _)
            | Decision::Time(name, typed, _)
            | Decision::Excuse(name, typed)
            | Decision::Attempts(name, typed, ..) => {
                let assignment = tx.assignment(name).await?;
                let found = service.match_one(tx, name, &typed.clone().into(), NamedBy::Person).await?;
                Ok((assignment, found.student))
            }
            Decision::Void(run) | Decision::Restore(run) | Decision::Lateness(run, _) => {
                let work = tx.run(*run).await?.students_work()?.clone();
                Ok((tx.assignment(&work.assignment).await?, work.student))
            }
        }
    }
}

/// What a decision does, if it fits the student's `ledger`.
fn effect_of(
    decision: Decision,
    ledger: &Ledger,
    student: &StudentId,
    now: Timestamp,
) -> Result<RulingEffect> {
    let Assignment { name, rules, .. } = &ledger.assignment;
    if ledger.assignment.has_roster() && ledger.marks().is_empty() {
        return Err(Error::not_found(format!("{student} is not on the roster of {name}")));
    }
    let earlier = Rulings(ledger.rulings.clone());
    let standing = earlier.standing_override().map(|(standing, _)| standing);
    let submission_of = |wanted: RunId| {
        let found = ledger.attempts.iter().find(|attempt| attempt.runs.iter().any(|run| run.id == wanted));
        found.map(|attempt| attempt.submission).ok_or_else(|| Error::no_such_run(wanted))
    };
    let refuse = |why: String| Err(Error::conflict(why));
    match decision {
        Decision::Score(.., Some(score)) if score > ledger.max_score() => Err(Error::invalid(
            "score",
            format!("the assignment {name} is out of {}, which is less than {score}", ledger.max_score()),
        )),
        Decision::Score(.., Some(score)) => {
            Ok(RulingEffect::Override(Override::Score(ScoreOverride::new(score, &ledger.components))))
        }
        Decision::Score(.., None) if standing.is_none() => {
            refuse(format!("no score is set for {student} in {name}"))
        }
        Decision::Score(.., None) => Ok(RulingEffect::Clear),
        Decision::Void(run) => match submission_of(run)? {
            submission if earlier.is_void(submission) => {
                refuse(format!("this submission (run {run}) is already void"))
            }
            submission => Ok(RulingEffect::Void { run, submission }),
        },
        Decision::Restore(run) => match submission_of(run)? {
            submission if earlier.is_void(submission) => Ok(RulingEffect::Restore { run, submission }),
            _ => refuse(format!("this submission (run {run}) is not void")),
        },
        Decision::Lateness(run, seconds) => lateness::effect_of(ledger, student, run, seconds, now),
        Decision::Time(..) if rules.duration.is_none() && rules.deadline(None).is_none() => {
            refuse(format!("{name} has no duration or due time to extend"))
        }
        Decision::Time(.., seconds) => extra_time(seconds, &earlier, student),
        Decision::Extend(.., due) if let Some(seconds) = seconds_to_reach(due, ledger, &earlier, student) => {
            match seconds {
                0 => refuse(format!("the time of {student} in {name} ends then already")),
                _ => extra_time(seconds, &earlier, student),
            }
        }
        Decision::Extend(.., due) => match rules.deadline(None) {
            None => refuse(format!("{name} has no due time to extend")),
            Some(usual) if due.as_second() < usual.as_second() => {
                let cause = format!("an extension cannot end before the due time, {usual:.0}");
                Err(Error::conflict(cause).advising(Advice::ChooseLaterTime))
            }
            Some(_) => Ok(RulingEffect::Extend(due)),
        },
        Decision::Excuse(..) if standing == Some(&Override::Excused) => {
            refuse(format!("{student} is already excused from {name}"))
        }
        Decision::Excuse(..) => Ok(RulingEffect::Override(Override::Excused)),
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
                _ => Ok(RulingEffect::Attempts { more, part }),
            }
        }
    }
}

/// In a timed test, an extension lengthens a student's clock if it ends soon after that clock does, or within one
/// duration of the usual end. This gives the seconds that it adds. A later extension is another day to sit the test.
fn seconds_to_reach(due: Timestamp, ledger: &Ledger, earlier: &Rulings, student: &StudentId) -> Option<i64> {
    let rules = &ledger.assignment.rules;
    let duration = rules.duration?;
    let times = ledger.times_of(student);
    if times.started.is_some() {
        let seconds = due.duration_since(times.due?).as_secs();
        return (seconds <= duration.max(LONG_SITTING_SECONDS)).then_some(seconds);
    }
    let beyond = due.duration_since(rules.deadline(None)?).as_secs();
    ((0..=duration).contains(&beyond) && times.extension.is_none()).then(|| beyond - earlier.extra_seconds())
}

fn extra_time(seconds: i64, earlier: &Rulings, student: &StudentId) -> Result<RulingEffect> {
    let given = earlier.extra_seconds();
    if seconds == 0 || given.saturating_add(seconds) > LONGEST_SPAN_SECONDS {
        return Err(Error::invalid("seconds", "a student's extra time must be from 1 second to 30 days"));
    }
    if given.saturating_add(seconds) < 0 {
        let has = if given == 0 { "no".into() } else { format!("only {} of", duration(given)) };
        return Err(Error::conflict(format!(
            "that would shorten the time of {student}, who has {has} extra time to take back"
        )));
    }
    Ok(RulingEffect::Time(seconds))
}

/// Does what follows from a ruling that changes a student's times, and gives the warnings. `before` is their ledger.
async fn apply_new_times(tx: &mut Tx, before: &Ledger, ruling: &Ruling) -> Result<Notes> {
    let Ruling { student, effect, .. } = ruling;
    let assignment = &before.assignment;
    match effect {
        // In a timed test, this is another day to sit it.
        RulingEffect::Extend(_) => tx.forget_sitting(&assignment.name, student).await?,
        RulingEffect::Time(_) => {}
        RulingEffect::HandInTime { submission, time, .. } => {
            return lateness::retime(tx, before, *submission, *time).await.map(|()| Notes::new());
        }
        _ => return Ok(Notes::new()),
    }
    flag_drafts(tx, assignment).await?;
    let after = tx.ledger(assignment.clone(), Some(student)).await?;
    let now = tx.now();
    let mut warnings = surprises(before, &after, now, matches!(effect, RulingEffect::Time(_)));
    let times = after.times_of(student);
    let seconds_left = times.closes.map_or(0, |closes| closes.duration_since(now).as_secs());
    if times.is_running_at(now) && !assignment.rules.open_book && seconds_left > LONG_SITTING_SECONDS {
        warnings.push(format!(
            "the clock of {student} runs for another {}, and their other work is hidden until it stops",
            duration(seconds_left)
        ));
    }
    Ok(warnings)
}

fn check_words(effect: &RulingEffect, reason: &str, comment: Option<&str>) -> Result<()> {
    let is_an_override = matches!(effect, RulingEffect::Override(_));
    if reason.trim().is_empty() && (is_an_override || matches!(effect, RulingEffect::Void { .. })) {
        return Err(Error::invalid("reason", "this change needs a reason"));
    }
    if comment.is_some() && !is_an_override {
        return Err(Error::invalid(
            "comment",
            "a comment for the student can be added only when you override a score or excuse the student",
        ));
    }
    for (what, words) in [("reason", reason), ("comment", comment.unwrap_or(""))] {
        if words.len() > REASON_BYTES {
            return Err(Error::limit(format!("the {what} is over the limit of {REASON_BYTES} bytes")));
        }
    }
    Ok(())
}

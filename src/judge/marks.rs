//! Assignments, gradebooks, rulings and publishing.

use jiff::Timestamp;

use super::Judge;
use crate::model::text::{count, some_of};
use crate::model::*;
use crate::scoring::Roster;

impl Judge {
    /// A plain assignment that has had no work yet is given as it will be.
    pub async fn assignment(&self, scope: &Scope) -> Result<Assignment> {
        let suite = match scope {
            Scope::Assignment(name) => return self.store.assignment(name).await,
            Scope::Suite(suite) => self.suite(suite, None).await?,
        };
        let name = AssignmentName::new(suite.name.as_str())?;
        match self.store.find_assignment(&name).await? {
            Some(found) if found.suite == suite.name => Ok(found),
            Some(found) => Err(Error::Conflict(format!(
                "the assignment {name} is on the suite {}, so work on the suite {name} needs an assignment of another name",
                found.suite
            ))),
            None => {
                let (rules, rostered, published) = Default::default();
                Ok(Assignment {
                    name,
                    suite: suite.name,
                    suite_version: suite.version,
                    plain: true,
                    rules,
                    rostered,
                    published,
                })
            }
        }
    }

    /// Refuses a suite whose work is all in named assignments, where an empty answer would mislead.
    pub(super) async fn used_assignment(&self, scope: &Scope) -> Result<Assignment> {
        let assignment = self.assignment(scope).await?;
        let on_suite = self.store.assignments(Some(&assignment.suite), "", i64::MAX).await?;
        let names: Vec<AssignmentName> = on_suite.into_iter().map(|other| other.name).collect();
        if names.is_empty() || names.contains(&assignment.name) {
            return Ok(assignment);
        }
        Err(Error::Conflict(format!(
            "the suite {} is set as {}; name one with --assignment",
            assignment.suite,
            some_of(&names)
        )))
    }

    pub async fn gradebook(
        &self,
        scope: &Scope,
        policy: Option<Policy>,
        roster: Option<Roster>,
    ) -> Result<Gradebook> {
        let mut book = self.store.book(&self.used_assignment(scope).await?, None).await?;
        book.assignment.rules.policy = policy.unwrap_or(book.assignment.rules.policy);
        book.ledger.roster = roster.unwrap_or(book.ledger.roster);
        Ok(Gradebook { marks: book.marks(), assignment: book.assignment })
    }

    pub async fn rule(&self, decision: Decision, reason: String, by: String) -> Result<Ruling> {
        let (assignment, student, run) = match &decision {
            Decision::Score(assignment, student, _) | Decision::Extend(assignment, student, _) => {
                (assignment.clone(), student.clone(), None)
            }
            Decision::Void(run) | Decision::Restore(run) => {
                let run = self.store.run(*run).await?;
                let whose = run.assignment.clone().zip(run.student.clone());
                let (assignment, student) = whose.ok_or_else(|| {
                    Error::Conflict(format!("run {} is an upload, not a student's work", run.id))
                })?;
                (assignment, student, Some(run))
            }
        };
        let book = self.store.book(&self.store.assignment(&assignment).await?, None).await?;
        let student = book.ledger.roster.id_of(&student);
        if book.ledger.roster.shuts_out(&student.clone().into())
            && book.marks().iter().all(|mark| mark.student != student)
        {
            return Err(Error::NotFound(format!("{student} is not on the roster of {assignment}")));
        }
        let record = book.ledger.record(&student);
        let submission = run.as_ref().and_then(|run| run.submission);
        let is_void = submission.is_some_and(|submission| record.is_void(submission));
        let refuse = |why: String| Err(Error::Conflict(why));
        let (kind, score, due) = match decision {
            Decision::Score(.., Some(score)) if score > book.max_score => {
                return Err(Error::invalid(
                    "score",
                    format!("{assignment} is out of {}, which is less than {score}", book.max_score),
                ));
            }
            Decision::Score(.., Some(score)) => (RulingKind::Set, Some(score), None),
            Decision::Score(.., None) if record.overruling().is_none() => {
                return refuse(format!("no score is set for {student} in {assignment}"));
            }
            Decision::Score(.., None) => (RulingKind::Clear, None, None),
            Decision::Void(run) if is_void => {
                return refuse(format!("the submission of run {run} is set aside already"));
            }
            Decision::Void(_) => (RulingKind::Void, None, None),
            Decision::Restore(run) if !is_void => {
                return refuse(format!("the submission of run {run} is not set aside"));
            }
            Decision::Restore(_) => (RulingKind::Restore, None, None),
            Decision::Extend(.., due) => match book.assignment.rules.deadline(None) {
                None => return refuse(format!("{assignment} has no due time to extend")),
                Some(usual) if due.as_second() < usual.as_second() => {
                    return refuse(format!("an extension cannot end before the due time, {usual:.0}"));
                }
                Some(_) => (RulingKind::Extend, None, Some(due)),
            },
        };
        if reason.trim().is_empty() && matches!(kind, RulingKind::Set | RulingKind::Void) {
            return Err(Error::invalid("reason", "this ruling needs a reason"));
        }
        if reason.len() > REASON_BYTES {
            return Err(Error::Limit(format!("the reason is over the limit of {REASON_BYTES} bytes")));
        }
        let (run, by) = (run.map(|run| run.id), text::shorten(&by, NAME_BYTES).into());
        self.store
            .add_ruling(Ruling {
                assignment,
                student,
                kind,
                score,
                run,
                submission,
                due,
                reason,
                by,
                created: Timestamp::now(),
            })
            .await
    }

    /// Gives how many marks were published.
    pub async fn publish(&self, assignment: AssignmentName, force: bool) -> Result<usize> {
        let approve = move |marks: &[Mark]| {
            let unsettled: Vec<&StudentId> =
                marks.iter().filter(|mark| !mark.status.is_settled()).map(|mark| &mark.student).collect();
            if force || unsettled.is_empty() {
                return Ok(());
            }
            Err(Error::Conflict(format!(
                "nothing was published, with {} pending or ungraded ({}); see the gradebook, or pass --force",
                count(unsettled.len(), "mark"),
                some_of(&unsettled)
            )))
        };
        self.store.publish(assignment, approve).await
    }

    /// Up to `most` of a student's assignments, whose names sort after `after`.
    pub async fn marks_of(&self, student: &StudentId, after: &str, most: i64) -> Result<Vec<MarkHistory>> {
        let mut histories = Vec::new();
        for assignment in self.store.assignments_of(student, after, most).await? {
            let book = self.store.book(&self.store.assignment(&assignment).await?, None).await?;
            let known_as = book.ledger.roster.id_of(student);
            histories.push(MarkHistory {
                present: book.marks().into_iter().find(|mark| mark.student == known_as),
                published: self.store.published_marks(&assignment, student).await?,
                rulings: book.ledger.record(student).rulings(),
                assignment,
            });
        }
        Ok(histories)
    }
}

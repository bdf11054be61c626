//! Grades stored submissions again, on their suites' newest versions.

use std::collections::HashMap;

use futures_util::{StreamExt, stream};

use crate::model::*;
use crate::queue::Change;
use crate::scoring::{Ledger, max_score};
use crate::service::{Service, Teacher};
use crate::store::{Line, Tx};

impl Teacher {
    /// `report` hears how far it has come. The work stays queued if this is dropped.
    pub async fn regrade<F>(
        &self,
        regrade: Regrade,
        report: impl Fn(RegradeProgress) -> F,
    ) -> Result<Regraded>
    where
        F: Future<Output = Result<()>>,
    {
        let service = &self.service;
        let (assignments, notes) = service.assignments_covered(&regrade.scope, regrade.all_classes).await?;
        let suites = match (&regrade.part, &regrade.scope) {
            (Some(suite), _) | (None, Scope::Suite(suite)) => vec![suite.clone()],
            (None, Scope::Assignment(_)) => assignments[0].part_names(),
        };
        let mut newest = Vec::new();
        for suite in &suites {
            newest.push(service.suite(&assignments[0].part(suite)?.suite, None).await?);
        }
        let (plans, mut ledgers) = service.plan_regrade(&regrade, &assignments, &newest).await?;
        let RegradePlan { student, began_after, .. } = plans[0].clone();
        // A plain assignment has moved already, so its last marks are on an older version.
        let before: Vec<Vec<Mark>> = ledgers.iter().map(|ledger| ledger.marks_up_to(began_after)).collect();

        let mut progress =
            RegradeProgress { suite_version: newest[0].version, began_after, done: 0, total: 0 };
        report(progress).await?;
        if regrade.dry_run {
            for (plan, ledger) in plans.iter().zip(&mut ledgers) {
                service.grade_in_ledger(plan, ledger, &mut progress, &report).await?;
            }
        } else {
            service.grade_and_store(plans, &mut progress, &report).await?;
            let mut db = service.store.snapshot().await?;
            for ledger in &mut ledgers {
                *ledger = service.ledger(&mut db, &ledger.assignment, None).await?;
                leave_out_later_work(ledger, began_after);
            }
        }
        let moves =
            before.into_iter().zip(&ledgers).flat_map(|(before, after)| moves(before, after)).collect();
        let parts =
            newest.into_iter().map(|suite| Part { suite: suite.name, version: suite.version }).collect();
        Ok(Regraded { progress, parts, student, moves, notes })
    }
}

/// Work that arrives during a regrade is no part of what the regrade did.
fn leave_out_later_work(ledger: &mut Ledger, began_after: RunId) {
    ledger.attempts.retain(|attempt| attempt.runs.iter().any(|run| run.id <= began_after));
}

fn moves(before: Vec<Mark>, ledger: &Ledger) -> Vec<Move> {
    let mut before: HashMap<StudentId, Mark> =
        before.into_iter().map(|mark| (mark.student.clone(), mark)).collect();
    let to_move = |after: Mark| Move {
        assignment: ledger.assignment.name.clone(),
        from: None,
        before: before.remove(&after.student).unwrap_or_else(|| after.clone()),
        after,
    };
    ledger.marks().into_iter().map(to_move).collect()
}

/// The regrade of one assignment, with all its names looked up.
#[derive(Clone)]
struct RegradePlan {
    assignment: AssignmentName,
    /// One for each part that it covers.
    newest: Vec<Suite>,
    student: Option<StudentId>,
    force: bool,
    began_after: RunId,
}

impl RegradePlan {
    fn newest_of(&self, part: &SuiteName) -> Option<&Suite> {
        self.newest.iter().find(|suite| suite.name == *part)
    }

    /// Moves the assignment and queues its work in one commit, so work that arrives meanwhile is either
    /// queued here or graded on the new version at once. Gives the runs to wait for.
    async fn enqueue(&self, tx: &mut Tx) -> Result<Vec<RunId>> {
        if let Some(mut now) = tx.find_assignment(&self.assignment).await?.filter(|now| !now.plain) {
            for part in &mut now.parts {
                part.version = part.version.max(self.newest_of(&part.suite).map_or(0, |suite| suite.version));
            }
            tx.set_parts(&now.name, &now.parts, false).await?;
        }
        let mut runs = Vec::new();
        for Suite { name, version, .. } in &self.newest {
            for submission in tx.submissions(&self.assignment, name, self.student.as_ref()).await? {
                let newest_run = tx.newest_run(submission, *version).await?;
                match newest_run.filter(|run| run.verdict != Some(Verdict::JudgeError)) {
                    // It is under way, or this regrade queued it before it was cut short.
                    Some(run) if !run.is_finished() || run.id > self.began_after => runs.push(run.id),
                    Some(_) if !self.force => {}
                    _ => runs.push(tx.enqueue(submission, *version, Line::Bulk, false, None).await?),
                }
            }
        }
        Ok(runs)
    }

    /// The suite that a submission needs grading on, if it does.
    fn needed_for(&self, attempt: &Attempt) -> Option<&Suite> {
        let newest = self.newest_of(&attempt.part)?;
        let on_newest = attempt.runs.iter().filter(|run| run.suite_version == newest.version);
        let has_score =
            on_newest.max_by_key(|run| run.id).is_some_and(|run| matches!(run.state, GradingState::Done(..)));
        let is_asked = self.student.as_ref().is_none_or(|student| *student == attempt.student);
        (is_asked && (self.force || !has_score)).then_some(newest)
    }
}

impl Service {
    /// Gives at least one plan, each with its assignment's ledger as it was before the regrade.
    async fn plan_regrade(
        &self,
        regrade: &Regrade,
        assignments: &[Assignment],
        newest: &[Suite],
    ) -> Result<(Vec<RegradePlan>, Vec<Ledger>)> {
        let mut db = self.store.snapshot().await?;
        let began_after = regrade.began_after.unwrap_or(db.last_run().await?);
        let mut plans = Vec::new();
        let mut ledgers = Vec::new();
        for assignment in assignments {
            let mut ledger = self.ledger(&mut db, assignment, None).await?;
            let student = match &regrade.student {
                Some(typed) => Some(self.student_in(&mut db, &assignment.name, typed).await?),
                None => None,
            };
            if student.as_ref().is_some_and(|id| ledger.attempts.iter().all(|attempt| attempt.student != *id))
            {
                continue;
            }
            leave_out_later_work(&mut ledger, began_after);
            ledgers.push(ledger);
            let assignment = assignment.name.clone();
            let newest = newest.to_vec();
            plans.push(RegradePlan { assignment, newest, student, force: regrade.force, began_after });
        }
        if let Some(student) = regrade.student.as_ref().filter(|_| plans.is_empty()) {
            let names = text::list(assignments.iter().map(|assignment| &assignment.name), "or");
            return Err(Error::not_found(format!("{student} has handed in nothing for {names}")));
        }
        Ok((plans, ledgers))
    }

    async fn grade_and_store<F>(
        &self,
        plans: Vec<RegradePlan>,
        progress: &mut RegradeProgress,
        report: impl Fn(RegradeProgress) -> F,
    ) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        let enqueue = move |mut tx: Tx| async move {
            let mut runs = Vec::new();
            for plan in plans {
                runs.extend(plan.enqueue(&mut tx).await?);
            }
            Ok(runs)
        };
        let runs = self.store.write(enqueue).await?;
        self.queue.announce(Change::Queued);
        progress.total = runs.len() as i64;
        for &run in &runs {
            report(*progress).await?;
            self.queue.wait_for(run, Stage::Scored).await?;
            progress.done += 1;
        }
        for run in runs {
            self.queue.wait_for(run, Stage::Explained).await?;
        }
        Ok(())
    }

    /// Changes `ledger` as a regrade would change what is stored.
    async fn grade_in_ledger<F>(
        &self,
        plan: &RegradePlan,
        ledger: &mut Ledger,
        progress: &mut RegradeProgress,
        report: impl Fn(RegradeProgress) -> F,
    ) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        for (part, out_of) in ledger.assignment.parts.iter_mut().zip(&mut ledger.max_scores) {
            if let Some(newest) = plan.newest_of(&part.suite) {
                (part.version, *out_of) = (newest.version, max_score(&newest.groups));
            }
        }
        let mut needed = Vec::new();
        for (place, attempt) in ledger.attempts.iter().enumerate() {
            let on = plan.needed_for(attempt);
            needed.extend(on.map(|suite| (place, attempt.submission, suite.name.clone(), suite.version)));
        }
        progress.total += needed.len() as i64;
        report(*progress).await?;
        let grade = |(place, submission, suite, version)| async move {
            (place, version, self.queue.grade_without_storing(submission, &suite, version).await)
        };
        let mut graded = stream::iter(needed).map(grade).buffer_unordered(self.queue.width());
        while let Some((place, suite_version, grading)) = graded.next().await {
            let state = match grading.verdict {
                Verdict::JudgeError => GradingState::JudgeError,
                _ => GradingState::Done(grading.score, grading.groups),
            };
            ledger.attempts[place].runs.push(AttemptRun { id: RunId::UNSTORED, suite_version, state });
            progress.done += 1;
            report(*progress).await?;
        }
        Ok(())
    }
}

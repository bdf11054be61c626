//! Grades an assignment's submissions again, on its suite's newest version.

use std::collections::HashMap;

use futures_util::{StreamExt, stream};

use super::{Service, Teacher};
use crate::model::*;
use crate::queue::Change;
use crate::scoring::{Ledger, max_score};
use crate::store::Tx;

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
        let (assignment, notes) = service.used_assignment(&regrade.scope).await?;
        let newest = service.suite(&assignment.suite, None).await?;
        let (student, began_after, mut ledger) = {
            let mut db = service.store.snapshot().await?;
            let student = match &regrade.student {
                Some(typed) => Some(service.student_in(&mut db, &assignment.name, typed).await?),
                None => None,
            };
            let began_after = regrade.began_after.unwrap_or(db.last_run().await?);
            (student, began_after, service.ledger(&mut db, &assignment, None).await?)
        };
        if let Some(student) = student
            .as_ref()
            .filter(|student| ledger.attempts.iter().all(|attempt| attempt.student != **student))
        {
            return Err(Error::NotFound(format!("{student} has handed in nothing for {}", assignment.name)));
        }
        leave_out_later_work(&mut ledger, began_after);
        // A plain assignment has moved already, so its last marks are on an older version.
        let before = ledger.marks_up_to(began_after);

        let mut progress = RegradeProgress { suite_version: newest.version, began_after, done: 0, total: 0 };
        report(progress).await?;
        let plan = RegradePlan { assignment, newest, student, force: regrade.force, began_after };
        if regrade.dry_run {
            service.grade_in_ledger(&plan, &mut ledger, &mut progress, &report).await?;
        } else {
            let queued = plan.clone();
            let runs =
                service.store.write(move |mut tx| async move { queued.enqueue(&mut tx).await }).await?;
            service.queue.announce(Change::Queued);
            progress.total = runs.len() as i64;
            for run in runs {
                report(progress).await?;
                service.queue.wait_for(run).await?;
                progress.done += 1;
            }
            ledger = service.ledger(&mut service.store.snapshot().await?, &plan.assignment, None).await?;
            leave_out_later_work(&mut ledger, began_after);
        }
        Ok(Regraded { progress, student: plan.student, moves: moves(before, ledger.marks()), notes })
    }
}

/// Work that arrives during a regrade is no part of what the regrade did.
fn leave_out_later_work(ledger: &mut Ledger, began_after: RunId) {
    ledger.attempts.retain(|attempt| attempt.runs.iter().any(|run| run.id <= began_after));
}

fn moves(before: Vec<Mark>, after: Vec<Mark>) -> Vec<Move> {
    let mut before: HashMap<StudentId, Mark> =
        before.into_iter().map(|mark| (mark.student.clone(), mark)).collect();
    after
        .into_iter()
        .map(|after| Move { before: before.remove(&after.student).unwrap_or_else(|| after.clone()), after })
        .collect()
}

/// A regrade whose names have all been looked up.
#[derive(Clone)]
struct RegradePlan {
    assignment: Assignment,
    newest: Suite,
    student: Option<StudentId>,
    force: bool,
    began_after: RunId,
}

impl RegradePlan {
    /// Moves the assignment and queues its work in one commit, so work that arrives meanwhile is either
    /// queued here or graded on the new version at once. Gives the runs to wait for.
    async fn enqueue(&self, tx: &mut Tx) -> Result<Vec<RunId>> {
        let (name, version) = (&self.assignment.name, self.newest.version);
        if tx
            .find_assignment(name)
            .await?
            .is_some_and(|now| !now.plain && now.suite == self.newest.name && now.suite_version < version)
        {
            tx.set_suite(name, &self.newest).await?;
        }
        let mut runs = Vec::new();
        for submission in tx.submissions(name, self.student.as_ref()).await? {
            match tx
                .newest_run(submission, version)
                .await?
                .filter(|run| run.verdict != Some(Verdict::JudgeError))
            {
                // It is under way, or this regrade queued it before it was cut short.
                Some(run) if !run.is_finished() || run.id > self.began_after => runs.push(run.id),
                Some(_) if !self.force => {}
                _ => runs.push(tx.enqueue(submission, version, false, None).await?),
            }
        }
        Ok(runs)
    }

    fn needs_grading(&self, attempt: &Attempt) -> bool {
        let on_newest = attempt.runs.iter().filter(|run| run.suite_version == self.newest.version);
        let has_score =
            on_newest.max_by_key(|run| run.id).is_some_and(|run| matches!(run.state, GradingState::Done(..)));
        self.student.as_ref().is_none_or(|student| *student == attempt.student) && (self.force || !has_score)
    }
}

impl Service {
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
        let Suite { name, version, groups, .. } = &plan.newest;
        (ledger.assignment.suite_version, ledger.max_score) = (*version, max_score(groups));
        let needed = ledger.attempts.iter().enumerate().filter(|(_, attempt)| plan.needs_grading(attempt));
        let needed: Vec<(usize, SubmissionId)> =
            needed.map(|(place, attempt)| (place, attempt.submission)).collect();
        progress.total = needed.len() as i64;
        report(*progress).await?;
        let grade = |(place, submission)| async move {
            (place, self.queue.grade_without_storing(submission, name, *version).await)
        };
        let mut graded = stream::iter(needed).map(grade).buffer_unordered(self.queue.width());
        while let Some((place, grading)) = graded.next().await {
            let state = match grading.verdict {
                Verdict::JudgeError => GradingState::JudgeError,
                _ => GradingState::Done(grading.score, grading.groups),
            };
            ledger.attempts[place].runs.push(AttemptRun {
                id: RunId::UNSTORED,
                suite_version: *version,
                state,
            });
            progress.done += 1;
            report(*progress).await?;
        }
        Ok(())
    }
}

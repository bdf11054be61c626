//! Grades stored submissions again, on their suites' newest versions.

use crate::model::{
    Assignment, AssignmentName, Error, Part, Regrade, RegradeExtent, RegradeProgress, Regraded, Result,
    RunId, Scope, StudentId, Suite, SuiteName, Verdict, text,
};
use crate::service::marks::changes::MarkTracker;
use crate::service::marks::comparison::Consequences;
use crate::service::{Service, Teacher};
use crate::store::{Line, Tx};

impl Teacher {
    /// `report` hears how far the regrade has come. The work stays queued if this future is dropped.
    pub async fn regrade<F>(
        &self,
        regrade: Regrade,
        report: impl Fn(RegradeProgress) -> F,
    ) -> Result<Regraded>
    where
        F: Future<Output = Result<()>>,
    {
        let service = self.access.to_coverage(&regrade.scope, regrade.all_classes).await?;
        let (assignments, notes) =
            service.assignments_covered(&self.access, &regrade.scope, regrade.all_classes).await?;
        let suites = match (&regrade.part, &regrade.scope) {
            (Some(suite), _) | (None, Scope::Suite(suite)) => vec![suite.clone()],
            (None, Scope::Assignment(_)) => assignments[0].part_names(),
        };
        let mut newest = Vec::new();
        for suite in &suites {
            newest.push(service.suite(&assignments[0].part(suite)?.suite, None).await?);
        }
        let (plans, mut tracker) = service.plan_regrade(&regrade, &assignments, &newest).await?;
        let RegradePlan { student, began_after, .. } = plans[0].clone();
        let suite_version = newest[0].version;
        let progress = |done, total| RegradeProgress { suite_version, began_after, done, total };
        // A client needs `began_after` to carry on after a restart, so it is sent before anything is stored.
        report(progress(0, 0)).await?;

        let enqueue = move |mut tx: Tx| async move {
            let mut total = 0;
            for plan in plans {
                let runs = plan.enqueue(&mut tx).await?;
                total += runs.len() as i64;
                tracker.wait_for(runs);
            }
            Ok((total, tracker.finish(&mut tx).await?))
        };
        let (total, tracked) = service.store.write_unless(regrade.dry_run, enqueue).await?;
        let Consequences { moves, .. } = service
            .consequences(tracked, regrade.dry_run, |done, total| report(progress(done, total)))
            .await?;
        let parts =
            newest.into_iter().map(|suite| Part { suite: suite.name, version: suite.version }).collect();
        Ok(Regraded { progress: progress(total, total), parts, student, moves, notes })
    }
}

/// The regrade of one assignment, with all its names looked up.
#[derive(Clone)]
struct RegradePlan {
    assignment: AssignmentName,
    /// The newest version of each part that the regrade covers.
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
                    _ => {
                        let run = tx.enqueue(submission, *version, Line::Bulk, false, None).await?;
                        if self.force {
                            tx.force(run).await?;
                        }
                        runs.push(run);
                    }
                }
            }
        }
        Ok(runs)
    }
}

impl Service {
    /// Gives at least one plan, and a tracker that watches their assignments.
    async fn plan_regrade(
        &self,
        regrade: &Regrade,
        assignments: &[Assignment],
        newest: &[Suite],
    ) -> Result<(Vec<RegradePlan>, MarkTracker)> {
        let mut db = self.store.snapshot().await?;
        let began_after = regrade.began_after.unwrap_or(db.last_run().await?);
        let mut plans = Vec::new();
        let mut tracker = MarkTracker::for_regrade(began_after, RegradeExtent::forced_if(regrade.force));
        for assignment in assignments {
            let mut student = None;
            if let Some(typed) = &regrade.student {
                let ledger = self.ledger(&mut db, assignment, Some(typed)).await?;
                if ledger.attempts.is_empty() {
                    continue;
                }
                student = ledger.only;
            }
            tracker.watch(&mut db, assignment, None).await?;
            let assignment = assignment.name.clone();
            let newest = newest.to_vec();
            plans.push(RegradePlan { assignment, newest, student, force: regrade.force, began_after });
        }
        if let (Some(student), []) = (&regrade.student, &plans[..]) {
            let names = text::list(assignments.iter().map(|assignment| &assignment.name), "or");
            return Err(Error::not_found(format!("{student} has submitted nothing for {names}")));
        }
        Ok((plans, tracker))
    }
}

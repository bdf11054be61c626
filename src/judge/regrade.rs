//! Grades an assignment's submissions again, on its suite's newest version.

use futures_util::{StreamExt, stream};

use super::Judge;
use crate::model::*;
use crate::scoring::{Terms, max_score};
use crate::store::Book;

pub struct Regrade {
    pub scope: Scope,
    pub student: Option<StudentId>,
    pub dry_run: bool,
    pub force: bool,
}

impl Judge {
    /// `report` hears the new version, how many submissions are done, and of how many.
    pub async fn regrade<F>(
        &self,
        request: Regrade,
        report: impl Fn(i64, usize, usize) -> F,
    ) -> Result<Vec<Move>>
    where
        F: Future<Output = Result<()>>,
    {
        let assignment = self.used_assignment(&request.scope).await?;
        let newest = self.suite(&assignment.suite, None).await?;
        let mut book = self.store.book(&assignment, None).await?;
        let student = request.student.map(|student| book.ledger.roster.id_of(&student));
        let is_chosen = |book: &Book, id: &StudentId| {
            student.as_ref().is_none_or(|student| book.ledger.roster.id_of(id) == *student)
        };
        let chosen = book.ledger.attempts.iter().filter(|attempt| is_chosen(&book, &attempt.student));
        let chosen: Vec<SubmissionId> = chosen.map(|attempt| attempt.submission).collect();
        if let Some(student) = student.as_ref().filter(|_| chosen.is_empty()) {
            return Err(Error::NotFound(format!("{student} has handed in nothing for {}", assignment.name)));
        }
        // A plain assignment has moved already, so its last marks are on an older version.
        let before = book.ledger.marks(Terms { suite_version: None, ..book.terms() });

        if request.dry_run {
            self.pretend(&mut book, &chosen, &newest, request.force, &report).await?;
        } else {
            let only = student.is_some().then_some(chosen);
            let runs = self
                .store
                .queue_regrade(assignment.name.clone(), newest.version, only, request.force)
                .await?;
            self.queued.notify_one();
            report(newest.version, 0, runs.len()).await?;
            for (&run, done) in runs.iter().zip(1..) {
                self.wait_for(run).await?;
                report(newest.version, done, runs.len()).await?;
            }
            book = self.store.book(&assignment, None).await?;
        }
        let paired = |after: Mark| {
            let before = before.iter().find(|mark| mark.student == after.student).unwrap_or(&after).clone();
            Move { before, after }
        };
        Ok(book.marks().into_iter().map(paired).collect())
    }

    /// Changes `book` as a regrade would change what is stored.
    async fn pretend<F>(
        &self,
        book: &mut Book,
        chosen: &[SubmissionId],
        newest: &Suite,
        force: bool,
        report: impl Fn(i64, usize, usize) -> F,
    ) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        (book.assignment.suite_version, book.max_score) = (newest.version, max_score(&newest.groups));
        let has_score = |attempt: &Attempt| {
            let runs = attempt.runs.iter().filter(|run| run.suite_version == newest.version);
            runs.max_by_key(|run| run.id).is_some_and(|run| matches!(run.progress, Progress::Done(..)))
        };
        let attempts = &mut book.ledger.attempts;
        let needed = attempts
            .iter()
            .enumerate()
            .filter(|(_, attempt)| chosen.contains(&attempt.submission) && (force || !has_score(attempt)));
        let needed: Vec<(usize, SubmissionId)> =
            needed.map(|(place, attempt)| (place, attempt.submission)).collect();
        let total = needed.len();
        let grade = |(place, submission)| async move {
            let _core = self.cores.acquire().await;
            (place, self.grade(submission, &newest.name, newest.version, false).await)
        };
        let mut graded = stream::iter(needed).map(grade).buffer_unordered(super::core_count()).enumerate();
        report(newest.version, 0, total).await?;
        while let Some((done, (place, grading))) = graded.next().await {
            let progress = match grading.verdict {
                Verdict::JudgeError => Progress::JudgeError,
                _ => Progress::Done(grading.score, grading.groups),
            };
            attempts[place].runs.push(AttemptRun {
                id: RunId::UNSTORED,
                suite_version: newest.version,
                progress,
            });
            report(newest.version, done + 1, total).await?;
        }
        Ok(())
    }
}

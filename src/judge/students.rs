//! What a student may do and see.
//!
//! With two possible answers, a verdict on a hidden case gives away its key, and a program's output,
//! status, time or memory can carry its input. So of hidden cases a student learns only each group's
//! verdict and score.

use jiff::Timestamp;

use super::Judge;
use crate::model::*;
use crate::store::Cover;

fn deny<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Denied(why.into()))
}

impl Judge {
    /// An assignment that a teacher has set for this student, and that has opened.
    pub async fn assignment_for(&self, student: &StudentId, scope: &Scope) -> Result<Assignment> {
        let Scope::Assignment(name) = scope else {
            return deny("a student must name an assignment, with --assignment");
        };
        let Some(assignment) = self.store.find_assignment(name).await?.filter(|assignment| !assignment.plain)
        else {
            return deny(format!("no assignment named {name} is set for students"));
        };
        let roster = self.store.roster(name).await?;
        if !roster.members().is_empty() && roster.members().iter().all(|member| member.id != *student) {
            return deny(format!("{student} is not on the roster of {name}"));
        }
        match assignment.rules.opens {
            Some(opens) if Timestamp::now() < opens => deny(format!("{name} does not open until {opens:.0}")),
            _ => Ok(assignment),
        }
    }

    /// The checks on a student's submission that do not depend on what is stored.
    pub(super) fn vet_own_work(
        &self,
        student: &StudentId,
        submission: &NewSubmission,
        assignment: &Assignment,
    ) -> Result<()> {
        if submission.author.id != *student
            || submission.author.name.is_some()
            || submission.author.platform.is_some()
        {
            return deny(format!("this token submits only as {student}"));
        }
        if submission.handed_in.is_some() || submission.late.is_some() {
            return deny("only a teacher may say when work was handed in");
        }
        if submission.hunt {
            return deny("only a teacher may ask for a hunt");
        }
        match submission.work {
            Work::Sheet(_) if !assignment.rules.sheets => {
                deny(format!("{} takes programs, not answer sheets", assignment.name))
            }
            Work::Program(_) if self.options.isolation == Some(Isolation::None) => {
                deny("this daemon has no sandbox, so it runs no programs from students")
            }
            _ => Ok(()),
        }
    }

    /// The checks that do. The caller lets in one submission at a time.
    pub(super) async fn admit(&self, cover: &Cover) -> Result<()> {
        let Cover { assignment, student, arrived, .. } = cover;
        let book = self.store.book(assignment, Some(student)).await?;
        let (record, rules) = (book.ledger.record(student), &book.assignment.rules);
        // Sending stored work again, as after a lost connection, is always harmless.
        if self.store.twin(cover).await?.is_some() {
            return Ok(());
        }
        if let Some(closes) = rules
            .closes
            .map(|closes| closes.max(record.extension().unwrap_or(closes)))
            .filter(|closes| arrived > closes)
        {
            return deny(format!(
                "{} closed at {closes:.0}; only a teacher can enter work now",
                assignment.name
            ));
        }
        if let Some(cap) = rules.attempts.filter(|&cap| record.standing().len() as i64 >= cap) {
            return Err(Error::Limit(format!(
                "{} has a limit of {}, and none is left",
                assignment.name,
                text::count(cap, "attempt")
            )));
        }
        self.limits.check(
            Limit::Queued,
            self.store.unfinished_runs_of(student).await? + 1,
            "the number of your submissions that are waiting",
        )
    }

    /// A run, with only what `caller` may see of it.
    pub async fn run_for(&self, caller: &Caller, mut run: Run) -> Result<Run> {
        let Some(student) = &caller.student else { return Ok(run) };
        let Some(assignment) = run.assignment.as_ref().filter(|_| run.student.as_ref() == Some(student))
        else {
            return deny(format!("run {} is not yours", run.id));
        };
        let samples = run.groups.iter().find(|group| group.name == SAMPLE_GROUP).cloned();
        (run.cases, run.passed) = samples.as_ref().map_or((0, 0), |samples| (samples.cases, samples.passed));
        for hidden in run.groups.iter_mut().filter(|group| group.name != SAMPLE_GROUP) {
            (hidden.cases, hidden.passed) = (0, 0);
        }
        // Only a compiler has seen no case.
        run.message = match run.verdict {
            Some(Verdict::CompileError) => run.message,
            Some(Verdict::JudgeError) => {
                Some("the judge failed, which costs you nothing; tell your teacher".into())
            }
            _ => None,
        };
        let assignment = self.store.assignment(assignment).await?;
        if assignment.rules.exam && assignment.published.is_none() && run.state == RunState::Complete {
            if !matches!(run.verdict, Some(Verdict::CompileError | Verdict::JudgeError)) {
                run.verdict = samples.as_ref().map(|samples| samples.verdict);
                run.message =
                    Some("this is an exam: only the samples are shown until the marks are published".into());
            }
            (run.score, run.hint, run.counterexample) = (None, None, None);
            run.groups = samples.into_iter().collect();
        }
        Ok(run)
    }
}

//! Tries. Nothing is kept of one but when it began, for the limit on their rate.

use crate::grader::CustomInput;
use crate::model::text::shorten;
use crate::model::{
    Assignment, Error, Limit, MIB, NAME_BYTES, NewTry, Part, Restriction, Result, SourceFile, Sources,
    StudentId, TRY_BYTES, Tried, Work,
};
use crate::scoring::{Disclosure, TryFeedback};
use crate::service::access::rates::{MINUTE, check_rate};
use crate::service::student::standing::is_sitting_an_exam_on;
use crate::service::submissions::intake::part_for;
use crate::service::{Service, Staff, Student};
use crate::store::Tx;

/// A try that has passed the checks that are the same for everybody.
struct CheckedTry {
    part: Part,
    program: Sources,
    input: Option<CustomInput>,
    gives_hints: bool,
}

impl CheckedTry {
    fn limit_to(&mut self, feedback: TryFeedback) {
        self.gives_hints = feedback.gives_hints;
        if let Some(input) = &mut self.input {
            input.judge = feedback.judges_own_input;
        }
    }
}

impl Service {
    fn check_try(&self, new: NewTry, assignment: &Assignment) -> Result<CheckedTry> {
        let part = part_for(assignment, new.part.as_ref(), &Work::Program(new.program.clone()))?.clone();
        self.check_program(new.program.clone(), assignment, &[])?.stored?;
        if new.input.as_ref().is_some_and(|input| input.source.len() > TRY_BYTES) {
            return Err(Error::limit(format!(
                "the input is over the limit of {}MiB for a try",
                TRY_BYTES / MIB
            )));
        }
        let feedback = Disclosure::try_feedback(&assignment.rules);
        let custom = |SourceFile { file_name, source }| {
            let file_name =
                if file_name.is_empty() { "input".into() } else { shorten(&file_name, NAME_BYTES).into() };
            CustomInput { file: SourceFile { file_name, source }, judge: feedback.judges_own_input }
        };
        Ok(CheckedTry {
            part,
            program: new.program,
            input: new.input.map(custom),
            gives_hints: feedback.gives_hints,
        })
    }

    async fn run_try(
        &self,
        CheckedTry { part, program, input, gives_hints }: CheckedTry,
        student: Option<&StudentId>,
    ) -> Result<Tried> {
        let mut tried =
            self.tasks.unless_stopped(Box::pin(self.queue.run_try(program, &part, input, student))).await?;
        if !gives_hints {
            tried.hint = None;
        }
        Ok(tried)
    }
}

impl Staff {
    /// They see what a student would, with no limit on how often.
    pub async fn try_program(&self, new: NewTry) -> Result<Tried> {
        let assignment = self.assignment(&new.scope).await?;
        self.service.run_try(self.service.check_try(new, &assignment)?, None).await
    }
}

impl Student {
    /// It still works once the assignment has closed.
    pub async fn try_program(&self, new: NewTry) -> Result<Tried> {
        let (assignment, id) =
            self.assignment(&mut self.service.store.read().await?, &new.scope, self.service.now()).await?;
        self.check_sandbox()?;
        let mut checked = self.service.check_try(new, &assignment)?;
        self.count_try().await?;
        let _only_one = self.trying.lock().await;
        let has_an_exam_open =
            is_sitting_an_exam_on(&mut self.service.store.read().await?, &id, &checked.part).await?;
        if has_an_exam_open {
            checked.limit_to(TryFeedback::NONE);
        }
        let mut tried = self.service.run_try(checked, Some(&id)).await.map_err(|error| match error {
            // The cause may name the machine's folders.
            Error::Internal(cause) => {
                tracing::error!(%cause, "a try failed");
                Error::Internal(
                    "the judge could not run your program, which costs you nothing; tell your teacher".into(),
                )
            }
            other => other,
        })?;
        for case in &mut tried.cases {
            if has_an_exam_open && case.verdict.is_none() {
                case.message.get_or_insert(Restriction::WHY_NO_HELP.into());
            }
        }
        Ok(tried)
    }

    async fn count_try(&self) -> Result<()> {
        let student = self.id.clone();
        let most = self.service.limits().get(Limit::TriesAMinute);
        let count_it = move |mut tx: Tx| async move {
            let now = tx.now();
            let recent = tx.tries_between(&student, now - MINUTE, now).await?;
            check_rate("tries", most, &recent, now)?;
            tx.add_try(&student, now).await
        };
        self.service.store.write(count_it).await
    }
}

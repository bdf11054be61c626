//! Tries, and replays of submissions. Nothing is kept of either but when it began, for the limit on their rate.

use crate::grader::{CustomInput, TryPlan};
use crate::model::encoding::decode;
use crate::model::text::shorten;
use crate::model::{
    Assignment, Error, Limit, MIB, NAME_BYTES, NewTry, Part, Restriction, Result, Rules, Run, RunId, Scope,
    SourceFile, Sources, StudentId, SuiteName, TRY_BYTES, Tried, Work,
};
use crate::report::ShownRun;
use crate::scoring::{Disclosure, TryFeedback};
use crate::service::access::rates::{MINUTE, check_rate};
use crate::service::student::standing::{cut_down, is_sitting_an_exam_on, standing_in};
use crate::service::submissions::intake::part_for;
use crate::service::{Caller, Service, Staff, Student};
use crate::store::Tx;

/// How many of a student's latest submissions are searched for a failing input that they have been shown.
const SUBMISSIONS_SEARCHED: usize = 20;

/// A try that has passed the checks that are the same for everybody.
struct CheckedTry {
    part: Part,
    program: Sources,
    plan: TryPlan,
    gives_hints: bool,
}

impl CheckedTry {
    fn custom_input(&self) -> Option<String> {
        self.plan.input.as_ref().map(|input| decode(&input.file.source).into())
    }

    fn limit_to(&mut self, feedback: TryFeedback) {
        self.gives_hints = feedback.gives_hints;
        if let Some(input) = &mut self.plan.input {
            input.judge = feedback.judges_own_input;
        }
    }
}

/// The cause of the judge's own failure may name the machine's folders, so a student gets another sentence.
pub(super) fn for_a_student(error: Error) -> Error {
    match error {
        Error::Internal(cause) => {
            tracing::error!(%cause, "a student's program could not be run");
            Error::Internal(
                "the judge could not run your program, which costs you nothing; tell your teacher".into(),
            )
        }
        other => other,
    }
}

impl Service {
    /// Gives the part that a program is for, if it may be run there.
    pub(super) fn part_to_run(
        &self,
        program: &Sources,
        part: Option<&SuiteName>,
        assignment: &Assignment,
    ) -> Result<Part> {
        let part = part_for(assignment, part, &Work::Program(program.clone()))?.clone();
        self.check_program(program.clone(), assignment, &[])?.stored?;
        Ok(part)
    }

    fn check_traceable(&self, program: &Sources) -> Result<()> {
        match self.languages().can_trace(&program.entry.file_name) {
            true => Ok(()),
            false => Err(Error::invalid("trace", "only a Python program can be stepped through")),
        }
    }

    fn check_try(&self, new: NewTry, assignment: &Assignment) -> Result<CheckedTry> {
        let NewTry { part, program, input, test, trace, .. } = new;
        let part = self.part_to_run(&program, part.as_ref(), assignment)?;
        if input.as_ref().is_some_and(|input| input.source.len() > TRY_BYTES) {
            return Err(Error::limit(format!(
                "the input is over the limit of {}MiB for a try",
                TRY_BYTES / MIB
            )));
        }
        if input.is_some() && test.is_some() {
            return Err(Error::invalid("test", "give either an input or the name of a test, not both"));
        }
        if trace {
            self.check_traceable(&program)?;
        }
        let feedback = Disclosure::try_feedback(&assignment.rules);
        let custom = |SourceFile { file_name, source }| {
            let file_name =
                if file_name.is_empty() { "input".into() } else { shorten(&file_name, NAME_BYTES).into() };
            CustomInput { file: SourceFile { file_name, source }, judge: feedback.judges_own_input }
        };
        let plan = TryPlan { input: input.map(custom), test, trace };
        Ok(CheckedTry { part, program, plan, gives_hints: feedback.gives_hints })
    }

    /// `shown` has only what the caller may see of the run, so a failing input that is withheld cannot be replayed.
    async fn check_replay(&self, shown: ShownRun, mut test: Option<String>) -> Result<CheckedTry> {
        let ShownRun { run, cases, source, .. } = shown;
        let (Some(program), Some(suite), Some(version)) = (source, run.suite.clone(), run.suite_version)
        else {
            return Err(Error::conflict(format!("run {} is not a student's program", run.id)));
        };
        self.check_traceable(&program)?;
        let failing_input = run.counterexample().filter(|_| test.is_none());
        let input = failing_input.map(|example| CustomInput {
            file: SourceFile { file_name: "failing input".into(), source: example.input.clone().into() },
            judge: true,
        });
        if input.is_none() && test.is_none() {
            let settings = self.store.read().await?.suite(&suite, Some(version)).await?.settings;
            let mut visible = cases.into_iter().filter(|case| settings.shows(&case.group));
            let failed = visible.find(|case| case.verdict.failed());
            let nothing = "that submission has no failing input and fails no visible test, so there is nothing to replay";
            test = Some(failed.ok_or_else(|| Error::conflict(nothing))?.name);
        }
        let plan = TryPlan { input, test, trace: true };
        Ok(CheckedTry { part: Part { suite, version }, program, plan, gives_hints: false })
    }

    async fn run_try(
        &self,
        CheckedTry { part, program, plan, gives_hints }: CheckedTry,
        student: Option<&StudentId>,
    ) -> Result<Tried> {
        let mut tried =
            self.tasks.unless_stopped(Box::pin(self.queue.run_try(program, &part, plan, student))).await?;
        if !gives_hints {
            tried.hint = None;
        }
        Ok(tried)
    }
}

impl Staff {
    /// They see what a student would, with no limit on how often.
    pub async fn try_program(&self, new: NewTry) -> Result<Tried> {
        let service = self.access.to_problems_of(&new.scope).await?;
        let assignment = self.assignment(&new.scope).await?;
        service.run_try(service.check_try(new, &assignment)?, None).await
    }
}

impl Caller {
    /// Traces a submitted program on the sample or visible test that is named. The default is its failing input, or
    /// else the first visible test that it fails. For a student, it counts as a try.
    pub async fn replay(self, run: RunId, test: Option<String>) -> Result<Tried> {
        if let Self::Student(student) = self {
            let shown = student.shown_run(run).await?;
            let submitter = &shown.run.students_work()?.student;
            let id = if student.is(submitter) { submitter } else { student.id() }.clone();
            student.check_sandbox()?;
            let checked = student.service.check_replay(shown, test).await?;
            let input = checked.custom_input();
            return Ok(showing_input(student.run_checked(checked, &id).await?, input));
        }
        let staff = self.staff()?;
        let (service, _) = staff.access.to_run(run).await?;
        let checked = service.check_replay(staff.shown_run(run).await?, test).await?;
        let input = checked.custom_input();
        Ok(showing_input(service.run_try(checked, None).await?, input))
    }
}

/// A try does not give back a custom input, but the caller of a replay did not supply it and needs to see it.
fn showing_input(mut tried: Tried, input: Option<String>) -> Tried {
    if let Some(case) = tried.cases.first_mut() {
        case.input = case.input.take().or(input);
    }
    tried
}

impl Student {
    /// It still works once the assignment has closed.
    pub async fn try_program(&self, new: NewTry) -> Result<Tried> {
        let (assignment, id, rules) = self.assignment_to_try(&new.scope).await?;
        let mut checked = self.service.check_try(new, &Assignment { rules, ..assignment.clone() })?;
        if let Some(input) = checked.plan.input.as_mut().filter(|input| !input.judge) {
            input.judge = self.has_seen_the_answer_to(&input.file, assignment, &id, &checked.part).await?;
        }
        self.run_checked(checked, &id).await
    }

    /// The assignment, the id that they have in it, and the rules that decide their feedback now.
    pub(super) async fn assignment_to_try(&self, scope: &Scope) -> Result<(Assignment, StudentId, Rules)> {
        let mut db = self.service.store.read().await?;
        let (assignment, id) = self.assignment(&mut db, scope, self.service.now()).await?;
        self.check_sandbox()?;
        let rules = db.disclosure(&assignment).await?.rules_for(&id);
        Ok((assignment, id, rules))
    }

    /// Whether the input is the failing input of one of their submissions, which they may see with its answer.
    async fn has_seen_the_answer_to(
        &self,
        input: &SourceFile,
        assignment: Assignment,
        id: &StudentId,
        part: &Part,
    ) -> Result<bool> {
        let typed = decode(&input.source);
        let mut db = self.service.store.read().await?;
        let own = standing_in(&mut db, assignment, id).await?;
        let latest = own.submissions().iter().rev().filter(|submission| submission.part == part.suite);
        for submission in Vec::from_iter(latest.take(SUBMISSIONS_SEARCHED)) {
            let run = db.run(submission.run).await?;
            if run.counterexample().is_some_and(|example| example.input.trim_end() == typed.trim_end()) {
                return Ok(Run::from(cut_down(&mut db, &run).await?).counterexample().is_some());
            }
        }
        Ok(false)
    }

    async fn run_checked(&self, mut checked: CheckedTry, id: &StudentId) -> Result<Tried> {
        self.count_try().await?;
        let _only_one = self.trying.lock().await;
        let has_an_exam_open =
            is_sitting_an_exam_on(&mut self.service.store.read().await?, id, &checked.part).await?;
        if has_an_exam_open {
            checked.limit_to(TryFeedback::NONE);
        }
        let mut tried = self.service.run_try(checked, Some(id)).await.map_err(for_a_student)?;
        for case in &mut tried.cases {
            if has_an_exam_open && case.verdict.is_none() {
                case.message.get_or_insert(Restriction::WHY_NO_HELP.into());
            }
        }
        Ok(tried)
    }

    pub(super) async fn count_try(&self) -> Result<()> {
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

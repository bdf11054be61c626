//! All that a student may do. What they get back is cut down in `student_view`.

use bytes::Bytes;
use jiff::Timestamp;

use super::intake::{Intake, Taken, part_for};
use super::marks::published_by_assignment;
use super::matching::spellings_of;
use super::student_view::{SampleResult, StudentMarks, StudentRun};
use super::submit::single_timing;
use super::{CaseQuery, Student};
use crate::identity::names::fold;
use crate::identity::strangers::usual_spelling;
use crate::model::text::count;
use crate::model::*;
use crate::queue::Change;
use crate::report;
use crate::store::{Db, Tx};

fn deny<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Denied(why.into()))
}

impl Student {
    fn is(&self, id: &StudentId) -> bool {
        fold(id.as_str()) == fold(self.id.as_str())
    }

    /// An assignment that is set for this student and is open at `now`, with the id that they have in it.
    async fn assignment(
        &self,
        db: &mut Db,
        scope: &Scope,
        now: Timestamp,
    ) -> Result<(Assignment, StudentId)> {
        let Scope::Assignment(name) = scope else {
            return deny("a student must name an assignment, with --assignment");
        };
        let Some(assignment) = db.find_assignment(name).await?.filter(|assignment| !assignment.plain) else {
            return deny(format!("no assignment named {name} is set for students"));
        };
        let roster = self.service.rosters.get(db, name).await?;
        // A token is never matched by an alias or a name, which may be somebody else's.
        let id = match roster.with_id(self.id.as_str()) {
            Some(member)
                if member.id == self.id || spellings_of(db, &self.id).await?.contains(&member.id) =>
            {
                member.id.clone()
            }
            _ if roster.is_open_to_all() => self.id_without_roster(db, name).await?,
            _ => return deny(format!("{} is not on the roster of {name}", self.id)),
        };
        match assignment.rules.opens {
            _ if assignment.archived => deny(format!("{name} is over, since its class is archived")),
            Some(opens) if now < opens => deny(format!("{name} does not open until {opens:.0}")),
            _ => Ok((assignment, id)),
        }
    }

    /// A teacher may have entered their work here under another spelling, which their own must then join.
    async fn id_without_roster(&self, db: &mut Db, assignment: &AssignmentName) -> Result<StudentId> {
        if spellings_of(db, &self.id).await?.len() <= 1 {
            return Ok(self.id.clone());
        }
        Ok(usual_spelling(&self.id, &db.holders(&self.id, assignment).await?, &Default::default()))
    }

    pub async fn statement(&self, scope: &Scope) -> Result<String> {
        let (assignment, _) =
            self.assignment(&mut self.service.store.read().await?, scope, Timestamp::now()).await?;
        self.service.statement(&assignment.parts).await
    }

    /// `arrived` is when the request reached the judge, which is the hand-in time however long it then waits.
    pub async fn submit(&self, submission: NewSubmission, arrived: Timestamp) -> Result<Receipt<StudentRun>> {
        let (assignment, _) =
            self.assignment(&mut self.service.store.read().await?, &submission.scope, arrived).await?;
        self.check_submission(&submission, &assignment)?;
        let NewSubmission { scope, part, modified, work, .. } = submission;
        let part = part_for(&assignment, part.as_ref(), &work)?.clone();
        let work = self.service.check_work(work, &part).await?;
        let caller = self.clone();
        let take = move |mut tx: Tx| async move {
            super::assignments::current(&mut tx, &assignment).await?;
            let (assignment, student) = caller.assignment(&mut tx, &scope, arrived).await?;
            let timing = single_timing(None, None, arrived);
            let intake = Intake {
                assignment: &assignment,
                part: assignment.part(&part.suite)?,
                student: &student,
                author: None,
                timing,
                arrived,
                hunt: false,
            };
            // Sending their latest work again, as after a lost connection, is always harmless.
            let earlier = intake.earlier(&mut tx, &work, modified, &caller.service.suites).await?;
            if earlier.is_none() {
                caller.admit(&mut tx, &intake).await?;
            }
            let Taken { run, unchanged, notes, .. } = intake.take_singly(&mut tx, &work, earlier).await?;
            let run = tx.run(run).await?;
            Ok(Receipt { run: view(&run, &assignment)?, unchanged, off_roster: false, notes })
        };
        let receipt = self.service.store.write(take).await?;
        self.service.queue.announce(Change::Queued);
        Ok(receipt)
    }

    /// The checks that do not depend on what is stored.
    fn check_submission(&self, submission: &NewSubmission, assignment: &Assignment) -> Result<()> {
        let Author { id, name, platform } = &submission.author;
        if !self.is(id) || name.is_some() || platform.is_some() {
            return deny(format!("this token submits only as {}", self.id));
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
            Work::Program(_) if self.service.options.isolation == Some(Isolation::None) => {
                deny("this daemon has no sandbox, so it runs no programs from students")
            }
            _ => Ok(()),
        }
    }

    /// The checks on new work that do. They are made in its transaction, so the limits are exact.
    async fn admit(&self, tx: &mut Tx, intake: &Intake<'_>) -> Result<()> {
        let Assignment { name, rules, parts, .. } = intake.assignment;
        let rulings = intake.rulings(tx).await?;
        if let Some(closes) =
            rules.closing_time(rulings.extension()).filter(|closes| intake.timing.handed_in > *closes)
        {
            return deny(format!("{name} closed at {closes:.0}; only a teacher can enter work now"));
        }
        if let Some(cap) = rules.attempts
            && intake.standing(tx, &rulings).await?.len() as i64 >= cap
        {
            let on_part = if parts.len() > 1 { format!(" on {}", intake.part.suite) } else { String::new() };
            let attempts = count(cap, "attempt");
            return Err(Error::Limit(format!("{name} has a limit of {attempts}{on_part}, and none is left")));
        }
        let waiting = tx.unfinished_runs_of(intake.student).await? + 1;
        self.service.limits().check(Limit::Queued, waiting, "the number of your submissions that are waiting")
    }

    /// Refuses a run that is not this student's.
    async fn own_run(&self, db: &mut Db, id: RunId) -> Result<Run> {
        let run = db.run(id).await?;
        match run.student() {
            Some(student) if *student == self.id || spellings_of(db, &self.id).await?.contains(student) => {
                Ok(run)
            }
            _ => deny(format!("run {id} is not yours")),
        }
    }

    pub async fn run(&self, id: RunId) -> Result<StudentRun> {
        let mut db = self.service.store.read().await?;
        let run = self.own_run(&mut db, id).await?;
        cut_down(&mut db, &run).await
    }

    /// Waits while the run is queued or running.
    pub async fn finished_run(&self, id: RunId) -> Result<StudentRun> {
        self.own_run(&mut self.service.store.read().await?, id).await?;
        self.service.queue.wait_for(id).await?;
        self.run(id).await
    }

    /// Up to `most` of their runs that are older than `before`.
    pub async fn runs(&self, filter: Filter, before: RunId, most: i64) -> Result<Vec<StudentRun>> {
        // A filter on verdicts would tell what an exam hides.
        if filter.student.as_ref().is_some_and(|student| !self.is(student)) || filter.verdict.is_some() {
            return deny("a student may list only their own runs, and not by verdict");
        }
        let mut db = self.service.store.read().await?;
        let own = filter.with_student(Some(spellings_of(&mut db, &self.id).await?));
        let mut runs = Vec::new();
        for run in db.list_runs(&own, before, most).await? {
            runs.push(cut_down(&mut db, &run).await?);
        }
        Ok(runs)
    }

    pub async fn samples(&self, wanted: CaseQuery<'_>) -> Result<Vec<SampleResult>> {
        let mut db = self.service.store.read().await?;
        self.own_run(&mut db, wanted.run).await?;
        Ok(db
            .run_cases(wanted, Some(SAMPLE_GROUP))
            .await?
            .into_iter()
            .filter_map(SampleResult::new)
            .collect())
    }

    /// One piece of a sample's input, counted from 0, or `None` past its end.
    pub async fn input_piece(&self, run: RunId, sequence: i64, position: i64) -> Result<Option<Bytes>> {
        let next =
            self.samples(CaseQuery { run, name: None, after: sequence.saturating_sub(1), most: 1 }).await?;
        let is_sample = next.into_iter().any(|sample| CaseResult::from(sample).sequence == sequence);
        if !is_sample {
            return deny("a student may see only the inputs of samples");
        }
        self.service.store.read().await?.input_piece(run, sequence, position).await
    }

    pub async fn source(&self, run: RunId) -> Result<SourceFile> {
        let mut db = self.service.store.read().await?;
        let run = self.own_run(&mut db, run).await?;
        super::history::source(&mut db, &run).await
    }

    /// An HTML page about one of their runs.
    pub async fn report(&self, subject: ReportSubject) -> Result<String> {
        let ReportSubject::Run(id) = subject else { return deny("only a teacher may do that") };
        let cases = self.samples(CaseQuery::all(id)).await?.into_iter().map(Into::into).collect();
        let graded = report::RunWithCases { run: self.run(id).await?.into(), cases };
        Ok(report::run_page(&graded, Some(&self.source(id).await?)))
    }

    /// Up to `most` of the assignments with marks published for `student`, whose names sort after `after`.
    pub async fn marks(&self, student: &StudentId, after: &str, most: i64) -> Result<Vec<StudentMarks>> {
        if !self.is(student) {
            return deny("a student may see only their own marks");
        }
        let mut db = self.service.store.read().await?;
        let ids = spellings_of(&mut db, &self.id).await?;
        let published = published_by_assignment(&mut db, &ids).await?;
        let page =
            published.into_iter().filter(|(assignment, _)| assignment.as_str() > after).take(most as usize);
        Ok(page.map(|(assignment, marks)| StudentMarks::new(self.id.clone(), assignment, marks)).collect())
    }
}

async fn cut_down(db: &mut Db, run: &Run) -> Result<StudentRun> {
    view(run, &db.assignment(&work_of(run)?.assignment).await?)
}

fn view(run: &Run, assignment: &Assignment) -> Result<StudentRun> {
    Ok(StudentRun::new(run, work_of(run)?, assignment))
}

fn work_of(run: &Run) -> Result<&GradedWork> {
    run.work().ok_or_else(|| Error::Denied(format!("run {} is not yours", run.id)))
}

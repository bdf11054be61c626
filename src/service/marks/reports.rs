//! Gathers what a report shows.

use super::grid::grid_of;
use crate::model::{
    Gradebook, Mark, Notes, Report, ReportSubject, Restriction, Result, Run, RunId, Scope, SuiteName,
};
use crate::report::{RunWithCases, ShownClass, ShownRun, class_page, run_page};
use crate::service::access::reach::ReachedRun;
use crate::service::history::queries::{samples, source};
use crate::service::student::standing::{restricted, restriction};
use crate::service::student::view::StudentComment;
use crate::service::{CaseQuery, Staff};
use crate::store::Db;
use crate::tasks::blocking;

/// What a run's own student may see of it now.
pub async fn shown_to_student(db: &mut Db, run: &Run) -> Result<ShownRun> {
    let restriction = restriction(db, run).await?;
    shown_with(db, run, restriction).await
}

/// Made only of the student's own types, so it cannot hold a hidden case.
async fn shown_with(db: &mut Db, run: &Run, restriction: Restriction) -> Result<ShownRun> {
    let comments =
        StudentComment::all(db.comments(run.students_work()?.submission).await?, restriction.withheld());
    Ok(ShownRun {
        run: restricted(db, run, restriction).await?.into(),
        cases: samples(db, CaseQuery::all(run.id)).await?.into_iter().map(Into::into).collect(),
        source: Some(source(db, run).await?),
        comments: comments.into_iter().map(Into::into).collect(),
    })
}

async fn shown_in_full(db: &mut Db, run: Run) -> Result<ShownRun> {
    let (source, comments) = match run.work() {
        Some(work) => (Some(source(db, &run).await?), db.comments(work.submission).await?),
        None => (None, Vec::new()),
    };
    Ok(ShownRun { cases: db.run_cases(CaseQuery::all(run.id), None).await?, run, source, comments })
}

impl Staff {
    pub async fn report(&self, subject: ReportSubject) -> Result<Report> {
        let of_run = |shown| blocking(move |_| Ok(run_page(&shown).into()));
        let of_class = |shown| blocking(move |_| Ok(class_page(&shown).into()));
        match subject {
            ReportSubject::Run(id) => of_run(self.shown_run(id).await?).await,
            ReportSubject::RunForStudent(id) => of_run(self.as_its_student_sees(id).await?).await,
            ReportSubject::Student(scope, student) => self.student_report(&scope, &student).await,
            ReportSubject::Class(scope) => of_class(self.shown_class(&scope, None).await?).await,
            ReportSubject::AllClasses(suite) => {
                of_class(self.shown_class(&Scope::Suite(suite.clone()), Some(suite)).await?).await
            }
        }
    }

    pub async fn shown_run(&self, id: RunId) -> Result<ShownRun> {
        let (service, ReachedRun { run, in_full }) = self.access.to_run(id).await?;
        let mut db = service.store.read().await?;
        if in_full {
            shown_in_full(&mut db, run).await
        } else {
            shown_with(&mut db, &run, Restriction::None).await
        }
    }

    async fn as_its_student_sees(&self, id: RunId) -> Result<ShownRun> {
        let (service, ReachedRun { run, .. }) = self.access.to_run(id).await?;
        let mut db = service.store.read().await?;
        shown_to_student(&mut db, &run).await
    }

    /// With `in_all_classes`, it is about that suite wherever it is set.
    pub async fn shown_class(&self, scope: &Scope, in_all_classes: Option<SuiteName>) -> Result<ShownClass> {
        let service = self.access.to_coverage(scope, in_all_classes.is_some()).await?;
        let (assignments, _) =
            service.assignments_covered(&self.access, scope, in_all_classes.is_some()).await?;
        let mut books = Vec::new();
        let mut runs = Vec::new();
        let mut grids = Vec::new();
        for assignment in &assignments {
            let mut db = service.store.snapshot().await?;
            let ledger = service.ledger(&mut db, assignment, None).await?;
            grids.push(grid_of(&mut db, &ledger).await?);
            drop(db);
            let mut book =
                Gradebook { marks: ledger.marks(), assignment: ledger.assignment, notes: Notes::new() };
            if let Some(suite) = &in_all_classes {
                book = book.of_part(suite);
            }
            for run in book.marks.iter().flat_map(Mark::main_runs) {
                runs.push(self.with_failures(run).await?);
            }
            books.push(book);
        }
        let about =
            in_all_classes.map_or(assignments[0].name.to_string(), |suite| format!("{suite} in all classes"));
        Ok(ShownClass { about, books, runs, grids, with_cases: self.teaches(assignments[0].class.as_ref()) })
    }

    /// A class's page counts only the cases that failed.
    async fn with_failures(&self, id: RunId) -> Result<RunWithCases> {
        let (service, ReachedRun { run, in_full }) = self.access.to_run(id).await?;
        let mut db = service.store.read().await?;
        if !in_full {
            return Ok(RunWithCases {
                run: restricted(&mut db, &run, Restriction::None).await?.into(),
                cases: Vec::new(),
            });
        }
        let cases = db.run_cases(CaseQuery { only_failed: true, ..CaseQuery::all(id) }, None).await?;
        Ok(RunWithCases { run, cases })
    }
}

//! What a student may read. What they get back is cut down in `view`.

use bytes::Bytes;

use super::permissions::deny;
use super::standing::{cut_down, restriction, standing_in};
use super::view::{SampleResult, StudentAssignment, StudentComment, StudentMarks, StudentRun};
use crate::identity::names::fold;
use crate::model::{
    Filter, HistoryUnit, PublishedMark, Report, ReportSubject, Result, Run, RunId, Scope, Sources, Stage,
    StudentId,
};
use crate::report::{self, ShownMark, ShownRun};
use crate::service::access::reach::ONLY_A_TEACHER;
use crate::service::classes::matching::spellings_of;
use crate::service::history::queries::{sample_input_piece, samples, source};
use crate::service::marks::gradebook::published_by_assignment;
use crate::service::marks::hand_back::own_mark;
use crate::service::marks::reports::shown_to_student;
use crate::service::{CaseQuery, ProcessKind, Student};

impl Student {
    pub fn id(&self) -> &StudentId {
        &self.id
    }

    /// As a roster has it.
    pub async fn name(&self) -> Result<Option<String>> {
        let mut names = self
            .service
            .store
            .read()
            .await?
            .listed_names(std::slice::from_ref(&self.id), self.only_classes.as_deref())
            .await?;
        Ok(names.pop().map(|(_, name)| name))
    }

    /// Under any spelling.
    pub fn is(&self, id: &StudentId) -> bool {
        fold(id.as_str()) == fold(self.id.as_str())
    }

    /// Up to `most` of those that have opened and are not archived, whose names sort after `after`.
    pub async fn assignments(&self, after: &str, most: i64) -> Result<Vec<StudentAssignment>> {
        let mut db = self.service.store.snapshot().await?;
        let mut opened = self.opened(&mut db).await?;
        opened.retain(|(found, _)| found.name.as_str() > after && !found.archived);
        let mut listed = Vec::new();
        for (assignment, id) in opened.into_iter().take(most as usize) {
            listed.push(standing_in(&mut db, assignment, &id).await?);
        }
        Ok(listed)
    }

    /// With their own due time and attempts.
    pub async fn statement(&self, scope: &Scope) -> Result<String> {
        let mut db = self.service.store.read().await?;
        let (assignment, id) = self.assignment(&mut db, scope, self.service.now()).await?;
        let rulings = db.rulings_on(&assignment.name, &id).await?;
        let times = db.own_times(&assignment, &id).await?;
        drop(db);
        self.service.statement(&assignment.parts, Some((&assignment, &rulings, times))).await
    }

    pub async fn run(&self, id: RunId) -> Result<StudentRun> {
        let mut db = self.service.store.read().await?;
        let run = self.own_run(&mut db, id).await?;
        cut_down(&mut db, &run).await
    }

    pub async fn wait_for(&self, id: RunId, stage: Stage) -> Result<StudentRun> {
        self.own_run(&mut self.service.store.read().await?, id).await?;
        self.service.queue.wait_for(id, Stage::Scored).await?;
        // In an exam, the wait for a counterexample would tell that there is one to look for.
        // But a command with no daemon must see its search to the end.
        if self.service.queue.kind() == ProcessKind::Embedded || Run::from(self.run(id).await?).is_searching()
        {
            self.service.queue.wait_for(id, stage).await?;
        }
        self.run(id).await
    }

    /// Up to `most` of their runs that are older than `before`.
    pub async fn runs(&self, filter: Filter, before: RunId, most: i64) -> Result<Vec<StudentRun>> {
        let search = self.history_search(filter, HistoryUnit::Runs).await?;
        let mut db = self.service.store.read().await?;
        let mut runs = Vec::new();
        for run in db.list_runs(&search, before, most).await? {
            runs.push(cut_down(&mut db, &run).await?);
        }
        Ok(runs)
    }

    pub async fn samples(&self, wanted: CaseQuery<'_>) -> Result<Vec<SampleResult>> {
        let mut db = self.service.store.read().await?;
        self.own_run(&mut db, wanted.run).await?;
        samples(&mut db, wanted).await
    }

    /// One piece of a sample's input, counted from 0, or `None` past its end.
    pub async fn input_piece(&self, run: RunId, sequence: i64, position: i64) -> Result<Option<Bytes>> {
        let mut db = self.service.store.read().await?;
        self.own_run(&mut db, run).await?;
        sample_input_piece(&mut db, run, sequence, position).await
    }

    pub async fn source(&self, run: RunId) -> Result<Sources> {
        let mut db = self.service.store.read().await?;
        let run = self.own_run(&mut db, run).await?;
        source(&mut db, &run).await
    }

    /// Those on any run of the same submission, oldest first.
    pub async fn comments(&self, run: RunId) -> Result<Vec<StudentComment>> {
        let mut db = self.service.store.read().await?;
        let run = self.own_run(&mut db, run).await?;
        let withheld = restriction(&mut db, &run).await?.withheld();
        Ok(StudentComment::all(db.comments(run.students_work()?.submission).await?, withheld))
    }

    pub async fn shown_run(&self, id: RunId) -> Result<ShownRun> {
        let mut db = self.service.store.snapshot().await?;
        let run = self.own_run(&mut db, id).await?;
        shown_to_student(&mut db, &run).await
    }

    /// Their mark in an assignment, and the work behind it.
    pub async fn shown_mark(&self, scope: &Scope) -> Result<ShownMark> {
        let mut db = self.service.store.snapshot().await?;
        let (assignment, id) = self.assignment_even_if_archived(&mut db, scope, self.service.now()).await?;
        own_mark(&mut db, assignment, &id).await
    }

    /// A page about one of their runs, or about all their work for an assignment.
    pub async fn report(&self, subject: ReportSubject) -> Result<Report> {
        match subject {
            ReportSubject::Run(id) | ReportSubject::RunForStudent(id) => {
                Ok(report::run_page(&self.shown_run(id).await?).into())
            }
            ReportSubject::Student(scope, student) if self.is(&student) => {
                Ok(report::student_page(&self.shown_mark(&scope).await?).into())
            }
            _ => deny(ONLY_A_TEACHER),
        }
    }

    /// Up to `most` of the assignments with marks published for `student`, whose names sort after `after`.
    pub async fn marks(&self, student: &StudentId, after: &str, most: i64) -> Result<Vec<StudentMarks>> {
        if !self.is(student) {
            return deny("a student may see only their own marks");
        }
        let mut db = self.service.store.snapshot().await?;
        let ids = spellings_of(&mut db, &self.id).await?;
        let mut published = published_by_assignment(&mut db, &ids).await?;
        if let Some(only) = self.confined_to(&mut db).await? {
            published.retain(|name, _| only.contains(name));
        }
        let mut page = Vec::new();
        for (name, marks) in published.into_iter().filter(|(name, _)| name.as_str() > after) {
            if page.len() as i64 == most {
                break;
            }
            let assignment = db.assignment(&name).await?;
            if !self.reaches(assignment.class.as_ref()) {
                continue;
            }
            let disclosure = db.disclosure(&assignment).await?;
            let Some(PublishedMark { mark, .. }) = marks.first() else { continue };
            // A mark names the problems.
            if !disclosure.hides_problems_from(&db.own_times(&assignment, &mark.student).await?) {
                page.extend(StudentMarks::new(self.id.clone(), name, marks, &disclosure));
            }
        }
        Ok(page)
    }
}

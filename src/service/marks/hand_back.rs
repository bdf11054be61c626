//! The work behind the marks: for staff to read, and on a page for each student.

use std::collections::HashSet;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::reports::shown_to_student;
use crate::model::text::some_of;
use crate::model::{
    Assignment, Gradebook, GradebookQuery, MarkStatus, Note, Notes, Report, Result, Scope, StudentId,
    StudentReports, Withheld, WorkThatCounts,
};
use crate::report::{ShownMark, student_page};
use crate::service::Staff;
use crate::service::student::standing::standing_in;
use crate::store::Db;

/// Made only of the student's own types, so it cannot hold a hidden case or a ruling's reason.
pub async fn own_mark(db: &mut Db, assignment: Assignment, student: &StudentId) -> Result<ShownMark> {
    let name = assignment.name.clone();
    let own = standing_in(db, assignment, student).await?;
    let withheld = own.mark().err();
    let mut counted = Vec::new();
    for run in own.runs() {
        let run = db.run(*run).await?;
        counted.push(shown_to_student(db, &run).await?);
    }
    // A comment was written to be read, even if later work counts in place of what it is on.
    let mut commented = Vec::new();
    let with_comments =
        if withheld.is_none() { db.commented_work(&name, student).await? } else { Vec::new() };
    for (submission, run) in with_comments {
        let is_counted =
            counted.iter().any(|shown| shown.run.work().is_some_and(|work| work.submission == submission));
        if !is_counted {
            let run = db.run(run).await?;
            commented.push(shown_to_student(db, &run).await?);
        }
    }
    Ok(ShownMark {
        assignment: name,
        whose: own.whose(),
        marks: own.marks().clone(),
        unpublished_points: own.standing().unpublished_points,
        counted,
        commented,
    })
}

impl Staff {
    /// Exactly what the student is shown. Also gives any note for staff on what that leaves out.
    pub async fn shown_mark(&self, scope: &Scope, typed: &StudentId) -> Result<(ShownMark, Option<String>)> {
        let service = self.access.to_scope(scope).await?;
        let (assignment, _) = service.used_assignment(scope).await?;
        let mut db = service.store.snapshot().await?;
        let (ledger, present) = service.place_of(&mut db, &assignment, typed).await?;
        let name = &assignment.name;
        let shown = own_mark(&mut db, ledger.assignment, &present.student).await?;
        let note = match &shown.marks.current {
            Err(Withheld::UntilPublished) => Some(format!(
                "{name} is an exam whose marks are not published, so students' pages show only the samples"
            )),
            Err(Withheld::UntilClosed) => {
                Some(format!("the exam {name} is still open, so some pages show only the samples"))
            }
            Ok(shown) => (shown.score_or_status() != present.score_or_status()).then(|| {
                format!(
                    "the page for {} says {}, not {}, because overrides and rubrics are shown only after they are published",
                    present.student,
                    shown.score_or_status(),
                    present.score_or_status()
                )
            }),
        };
        Ok((shown, note))
    }

    pub(in crate::service) async fn student_report(
        &self,
        scope: &Scope,
        typed: &StudentId,
    ) -> Result<Report> {
        let (shown, note) = self.shown_mark(scope, typed).await?;
        Ok(Report { page: student_page(&shown).into(), notes: Notes::from_iter(note) })
    }

    /// A report for everybody who has a place in the assignment.
    pub async fn student_reports(&self, scope: Scope) -> Result<StudentReports> {
        let Gradebook { marks, notes, .. } = self.gradebook(GradebookQuery::all(scope.clone())).await?;
        let students = Vec::from_iter(marks.into_iter().map(|mark| mark.student));
        let staff = self.clone();
        let report = move |student: StudentId| {
            let staff = staff.clone();
            let scope = scope.clone();
            async move { staff.student_report(&scope, &student).await }
        };
        let mut noted: HashSet<String> = notes.iter().map(|note| note.text.clone()).collect();
        let without_repeated_notes = move |report: Report| {
            let is_new = |note: &Note| noted.insert(note.text.clone());
            Report { page: report.page, notes: report.notes.into_iter().filter(is_new).collect() }
        };
        let pages = stream::iter(students.clone()).then(report).map_ok(without_repeated_notes).boxed();
        Ok(StudentReports { students, notes, pages })
    }

    pub async fn counted_work(&self, scope: &Scope) -> Result<WorkThatCounts> {
        let service = self.access.to_scope(scope).await?;
        let (assignment, mut notes) = service.used_assignment(scope).await?;
        let ledger = service.ledger(&mut service.store.snapshot().await?, &assignment, None).await?;
        let marks = ledger.marks();
        for (status, what_follows) in [
            (MarkStatus::Missing, "there is no submission that counts from"),
            (
                MarkStatus::Pending,
                "these students' marks are still pending, so their latest submission is used:",
            ),
            (MarkStatus::Ungraded, "submissions that could not be graded are left out, for these students:"),
        ] {
            let students: Vec<&StudentId> = marks
                .iter()
                .filter(|mark| mark.status == status && !mark.awaits_scores())
                .map(|mark| &mark.student)
                .collect();
            notes.extend((!students.is_empty()).then(|| format!("{what_follows} {}", some_of(&students))));
        }
        Ok(WorkThatCounts { work: ledger.work_behind(&marks), notes })
    }
}

//! Stores the scores that staff give on criteria, one at a time or from a table.

use std::collections::HashMap;

use super::marker::{Marker, Target};
use crate::model::text::quote;
use crate::model::{
    Assignment, Criterion, Error, MarkingOutcome, NewScores, Result, ScoreChange, StudentCells, StudentId,
};
use crate::service::marks::changes::MarkTracker;
use crate::service::marks::comparison::Consequences;
use crate::service::{Service, Staff};
use crate::store::{Db, Tx};

/// The most scores in one request.
const MOST_CHANGES: usize = 100_000;

impl Staff {
    /// A score goes to every member of the student's group, except one who has been given a score of their own.
    pub async fn score_criteria(&self, new: NewScores) -> Result<MarkingOutcome> {
        let service = self.access.to_assignment(&new.assignment).await?;
        if new.changes.len() > MOST_CHANGES {
            return Err(Error::limit(format!("at most {MOST_CHANGES} scores can be given at once")));
        }
        let staff = self.clone();
        let in_write = service.clone();
        let dry_run = new.dry_run;
        let name = new.assignment.clone();
        let apply = move |mut tx: Tx| async move {
            let assignment = tx.assignment(&new.assignment).await?;
            let targets = staff.targets(&in_write, &mut tx, &assignment, &new.changes).await?;
            let only = targets.first().map(|(student, _)| student);
            let only = only.filter(|only| targets.iter().all(|(student, _)| student == *only));
            let mut tracker = MarkTracker::default();
            tracker.watch_without_late_days(&mut tx, &assignment, only).await?;

            let ledger = tx.ledger(assignment.clone(), only).await?;
            let roster = in_write.rosters.get(&mut tx, &assignment.name).await?;
            let targets = Vec::from_iter(
                targets.iter().zip(&new.changes).map(|((student, criterion), change)| Target {
                    student,
                    criterion,
                    change,
                }),
            );
            let outcome =
                Marker::new(&staff, &new, &ledger, &roster, &targets).apply_all(&mut tx, &targets).await?;
            Ok(((outcome, only.cloned()), tracker.finish(&mut tx).await?))
        };
        let ((mut outcome, only), Consequences { moves, warnings }) =
            service.change_marks(dry_run, apply).await?;
        outcome.warnings.extend(warnings);
        if !dry_run {
            service.update_marking_queue(&name, only.as_ref()).await?;
        }
        Ok(MarkingOutcome { moves, ..outcome })
    }

    /// The student and the criterion that each change is about.
    async fn targets(
        &self,
        service: &Service,
        db: &mut Db,
        assignment: &Assignment,
        changes: &[ScoreChange],
    ) -> Result<Vec<(StudentId, Criterion)>> {
        let mut targets = Vec::new();
        let mut places: HashMap<(StudentId, String), &str> = HashMap::new();
        for ScoreChange { student: cells, criterion, .. } in changes {
            let criterion =
                Criterion::among(&assignment.rubric, criterion).map_err(|error| cells.locate(error))?;
            let student = self
                .student_to_mark(service, db, assignment, cells)
                .await
                .map_err(|error| cells.locate(error))?;
            if let Some(earlier) = places.insert((student.clone(), criterion.name.clone()), &cells.place) {
                let earlier =
                    if earlier.is_empty() { String::new() } else { format!(", here and at {earlier}") };
                let cause = format!("{student} has two scores for {}{earlier}", criterion.name);
                return Err(cells.locate(Error::invalid("student", cause)));
            }
            targets.push((student, criterion.clone()));
        }
        Ok(targets)
    }

    async fn student_to_mark(
        &self,
        service: &Service,
        db: &mut Db,
        assignment: &Assignment,
        cells: &StudentCells,
    ) -> Result<StudentId> {
        let name = &assignment.name;
        let roster = service.rosters.get(db, name).await?;
        let unknown =
            || Error::not_found(format!("{} matches no single student of {name}", quote(cells.label())));
        let student = match roster.in_row(cells) {
            Some(member) => member.id.clone(),
            None => {
                let typed = StudentId::new(cells.label()).map_err(|_| unknown())?;
                let (_, mark) =
                    service.place_of(db, assignment, &typed).await.map_err(|error| match error {
                        Error::NotFound(_) => unknown(),
                        other => other,
                    })?;
                mark.student
            }
        };
        if !self.marks_student(db, assignment, &student).await? {
            return self.access.deny(format!("{student} is not in your sections"));
        }
        Ok(student)
    }
}

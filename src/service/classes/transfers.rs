//! Moves a student to another class, or one id into another, with all their work and marks.

use super::members::{add_to_class, done_before, not_in_class, remove_from_class};
use super::rosters::roster_of_class;
use crate::identity::names::names_differ;
use crate::identity::routes::{Routes, routes};
use crate::model::text::list;
use crate::model::*;
use crate::queue::Change;
use crate::service::{Service, Teacher};
use crate::store::{Db, Line, Tx};

impl Teacher {
    /// The work then counts under its new assignments' rules, and on their versions of the suites.
    pub async fn move_student(&self, transfer: Transfer, request_id: &str) -> Result<StudentChanges> {
        let request = self.request_for("move_student", request_id)?;
        let carry_out = move |mut tx: Tx| async move {
            if tx.was_done(request.as_ref()).await? {
                return Ok((done_before(), Vec::new()));
            }
            change_class(&mut tx, &transfer).await
        };
        let (changes, runs) = self.service.store.write(carry_out).await?;
        self.service.queue.announce(Change::Queued);
        for run in runs {
            self.service.queue.wait_for(run, Stage::Explained).await?;
        }
        self.service.with_marks_after(changes).await
    }

    /// `from` is gone afterwards, and work that comes under it goes to `into`.
    pub async fn merge_students(
        &self,
        from: StudentId,
        into: StudentId,
        request_id: &str,
    ) -> Result<StudentChanges> {
        let request = self.request_for("merge_students", request_id)?;
        let merge = move |mut tx: Tx| async move {
            if tx.was_done(request.as_ref()).await? {
                return Ok(done_before());
            }
            let from = stored_id(&mut tx, &from).await?;
            let into = stored_id(&mut tx, &into).await?;
            if from == into {
                return Err(Error::conflict(format!("both ids are {into}, so there is nothing to merge")));
            }
            let assignments = tx.assignments_with_work(&from).await?;
            let mut moves = Vec::new();
            let mut standing = Vec::new();
            for name in &assignments {
                standing.push(standing_ruling(&mut tx, [(name, &from), (name, &into)]).await?);
                for student in [&from, &into] {
                    moves.extend(move_of(&mut tx, (name, student), (name, &into)).await?);
                }
                // A file with the old id in its name must go on meaning this student.
                tx.add_author(name, &from.clone().into(), &from, false).await?;
            }
            tx.merge_students(&from, &into).await?;
            for (name, standing) in assignments.iter().zip(standing) {
                uphold(&mut tx, standing, name, &into).await?;
                tx.mark_authors_matched(name).await?;
            }
            Ok(StudentChanges {
                rematched: vec![Rematched { from, to: into }],
                moves,
                ..StudentChanges::default()
            })
        };
        self.service.with_marks_after(self.service.store.write(merge).await?).await
    }
}

impl Service {
    /// Fills in each move's mark as it is now.
    async fn with_marks_after(&self, mut changes: StudentChanges) -> Result<StudentChanges> {
        let mut db = self.store.snapshot().await?;
        for Move { assignment, after, .. } in &mut changes.moves {
            if let Some(mark) = mark_of(&mut db, assignment, &after.student).await? {
                *after = mark;
            }
        }
        Ok(changes)
    }
}

async fn mark_of(db: &mut Db, assignment: &AssignmentName, student: &StudentId) -> Result<Option<Mark>> {
    let assignment = db.assignment(assignment).await?;
    Ok(db.ledger(assignment, Some(student)).await?.marks().pop())
}

/// The mark that is about to go from one place to another, if there is one. Its `after` is yet to be filled in.
async fn move_of(
    db: &mut Db,
    (from, old_id): (&AssignmentName, &StudentId),
    (to, new_id): (&AssignmentName, &StudentId),
) -> Result<Option<Move>> {
    let before = mark_of(db, from, old_id).await?.filter(|mark| mark.status != MarkStatus::Missing);
    Ok(before.map(|before| Move {
        assignment: to.clone(),
        from: (from != to).then(|| from.clone()),
        after: Mark::missing(new_id.clone(), before.max_score),
        before,
    }))
}

/// A merge cannot be undone, so no alias or name will do.
async fn stored_id(db: &mut Db, typed: &StudentId) -> Result<StudentId> {
    match &db.spellings(typed).await?[..] {
        [] => Err(Error::not_found(format!(
            "there is no student with the id {typed}; give it as a gradebook shows it"
        ))),
        [only] => Ok(only.clone()),
        several if several.contains(typed) => Ok(typed.clone()),
        several => {
            Err(Error::conflict(format!("{typed} may be {}; spell it as one of those", list(several, "or"))))
        }
    }
}

/// Also gives the runs that the new marks wait for.
async fn change_class(tx: &mut Tx, transfer: &Transfer) -> Result<(StudentChanges, Vec<RunId>)> {
    let Transfer { student: typed, from, to, .. } = transfer;
    for class in [from, to] {
        tx.class(class).await?.refuse_if_archived()?;
    }
    if from == to {
        return Err(Error::invalid("to", format!("both classes are {to}, so there is nowhere to move to")));
    }
    let old_class = roster_of_class(tx, from).await?;
    let new_class = roster_of_class(tx, to).await?;
    let [leaver, joined] = [&old_class, &new_class].map(|class| class.with_id_now_or_before(typed.as_str()));
    // One who has moved already may come back for work that had nowhere to go then.
    let member = leaver.or(joined).ok_or_else(|| not_in_class(typed, from))?;
    let student = &member.id;
    if let Some(other) = joined.filter(|other| other.id != *student) {
        return Err(Error::conflict(format!("the class {to} has {student} as {}", other.id))
            .advising(Advice::MergeStudents));
    }
    if let Some(other) = joined.filter(|other| names_differ(other.name.as_deref(), member.name.as_deref())) {
        let [here, there] = [member, other].map(|member| member.name.as_deref().unwrap_or(""));
        return Err(Error::conflict(format!(
            "{student} is {here} in {from} but {there} in {to}, so they may not be one person"
        ))
        .advising(Advice::CorrectName));
    }
    let with_work = tx.assignments_with_work(student).await?;
    let sources = tx.assignments_of_class(from).await?;
    let targets = tx.assignments_of_class(to).await?;
    let Routes { moves, forwards, notes } = routes(transfer, &sources, &targets, &with_work)?;
    if leaver.is_none() && moves.is_empty() {
        return Err(not_in_class(typed, from));
    }

    let mut changes = StudentChanges::default();
    if joined.is_none() {
        changes = add_to_class(tx, to, vec![Member { same_person: true, ..member.clone() }]).await?;
    }
    let mut runs = Vec::new();
    for (source, target) in &moves {
        for before in [source, target] {
            changes.moves.extend(move_of(tx, (&before.name, student), (&target.name, student)).await?);
        }
        let standing = standing_ruling(tx, [(&source.name, student), (&target.name, student)]).await?;
        withdraw_marks_held_back(tx, source, student).await?;
        tx.move_work(student, &source.name, &target.name).await?;
        uphold(tx, standing, &target.name, student).await?;
        runs.extend(grade_on_its_versions(tx, target, student).await?);
    }
    for (source, target) in moves.iter().chain(&forwards) {
        tx.forward_work(student, &source.name, &target.name).await?;
    }
    if leaver.is_some() {
        changes.removed = remove_from_class(tx, from, &old_class, student).await?.removed;
    }
    changes.notes.extend(notes);
    Ok((changes, runs))
}

/// An exam's mark that is published, and not yet shown, must not come out under another assignment's dates.
async fn withdraw_marks_held_back(tx: &mut Tx, assignment: &Assignment, student: &StudentId) -> Result<()> {
    let disclosure = tx.disclosure(assignment).await?;
    for (_, given) in tx.published_marks(student, Some(&assignment.name)).await? {
        if !disclosure.shows(&given) {
            tx.withdraw_mark(&assignment.name, student, given.created).await?;
        }
    }
    Ok(())
}

/// The ruling that decides the mark in either of two records that are about to be one. Two that disagree are refused.
async fn standing_ruling(db: &mut Db, records: [(&AssignmentName, &StudentId); 2]) -> Result<Option<Ruling>> {
    let mut standing = Vec::new();
    for (assignment, student) in records {
        standing.extend(db.rulings_on(assignment, student).await?.on_the_mark().cloned());
    }
    match &standing[..] {
        [one, other] if one.score != other.score => Err(Error::conflict(format!(
            "the marks of {} in {} and of {} in {} have rulings that disagree",
            one.student, one.assignment, other.student, other.assignment
        ))
        .advising(Advice::ClearOverride)),
        _ => Ok(standing.pop()),
    }
}

/// Logs a ruling again if, in the joined log, the undoing of another now comes after it.
async fn uphold(
    tx: &mut Tx,
    standing: Option<Ruling>,
    assignment: &AssignmentName,
    student: &StudentId,
) -> Result<()> {
    if let Some(ruling) = standing
        && tx.rulings_on(assignment, student).await?.on_the_mark().is_none()
    {
        tx.add_ruling(&Ruling { assignment: assignment.clone(), student: student.clone(), ..ruling }).await?;
    }
    Ok(())
}

/// Gives the runs that are not finished.
async fn grade_on_its_versions(
    tx: &mut Tx,
    assignment: &Assignment,
    student: &StudentId,
) -> Result<Vec<RunId>> {
    let mut runs = Vec::new();
    for part in &assignment.parts {
        for submission in tx.submissions(&assignment.name, &part.suite, Some(student)).await? {
            match tx.newest_run(submission, part.version).await? {
                Some(run) if run.is_finished() => {}
                Some(run) => runs.push(run.id),
                None => runs.push(tx.enqueue(submission, part.version, Line::Bulk, false, None).await?),
            }
        }
    }
    Ok(runs)
}

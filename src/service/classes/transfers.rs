//! Moves a student to another class, or one id into another, with all their work and marks.

use super::enrolment::{add_to_class, remove_from_class};
use super::members::{done_before, not_in_class};
use super::rosters::roster_of_class;
use crate::identity::names::names_differ;
use crate::identity::routes::{Routes, have_the_same_suites, routes};
use crate::model::text::list;
use crate::model::{
    Advice, Assignment, AssignmentName, ClassName, CriterionMark, CriterionScore, Error, Member, Rematched,
    Result, Ruling, RunId, StudentChanges, StudentId, Transfer, is_same_criterion,
};
use crate::service::Teacher;
use crate::service::access::reach::Access;
use crate::service::assignments::teams::leave_team;
use crate::service::marks::changes::{MarkTracker, TrackedChange};
use crate::service::marks::comparison::Listing;
use crate::service::rubrics::comments::bring_scores;
use crate::store::{Db, Line, Tx};

/// An assignment in which a student has work, and where that work could go in another class.
pub struct MoveChoice {
    pub from: Assignment,
    /// The other class's assignments on the same problems.
    pub options: Vec<Assignment>,
}

impl Teacher {
    /// One choice for each assignment of the class `from` in which the student has work.
    pub async fn move_choices(
        &self,
        student: &StudentId,
        from: &ClassName,
        to: &ClassName,
    ) -> Result<Vec<MoveChoice>> {
        let mut db = self.access.to_class(from)?.store.read().await?;
        self.access.to_class(to)?;
        let with_work = db.assignments_with_work(student).await?;
        let targets = db.assignments_of_class(to).await?;
        let choice = |from: Assignment| MoveChoice {
            options: targets.iter().filter(|target| have_the_same_suites(&from, target)).cloned().collect(),
            from,
        };
        let sources = db.assignments_of_class(from).await?.into_iter();
        Ok(sources.filter(|source| with_work.contains(&source.name)).map(choice).collect())
    }

    /// Each student of the class who still has work in a class that they have left, with that class.
    /// Moving them from it again brings the work over.
    pub async fn work_left_behind(&self, class: &ClassName) -> Result<Vec<(StudentId, ClassName)>> {
        let mut left = self.access.to_class(class)?.store.read().await?.work_left_behind(class).await?;
        left.retain(|(_, old)| self.access.reaches(Some(old)));
        Ok(left)
    }

    /// The student's work then counts under its new assignments' rules, and on their versions of the suites.
    pub async fn move_student(&self, transfer: Transfer, request_id: &str) -> Result<StudentChanges> {
        let service = self.access.to_class(&transfer.from)?;
        let request = self.request_for("move_student", request_id)?;
        self.access.to_class(&transfer.to)?;
        let access = self.access.clone();
        let dry_run = transfer.dry_run;
        let carry_out = move |mut tx: Tx| async move {
            if tx.was_done(request.as_ref()).await? {
                return Ok((done_before(), TrackedChange::default()));
            }
            change_class(&mut tx, access.only_classes(), &transfer).await
        };
        service.change_students(dry_run, carry_out).await
    }

    /// The id `from` is gone afterwards, and work that arrives under it goes to `into`.
    pub async fn merge_students(
        &self,
        from: StudentId,
        into: StudentId,
        dry_run: bool,
        request_id: &str,
    ) -> Result<StudentChanges> {
        let service = self.access.to_filter();
        let request = self.request_for("merge_students", request_id)?;
        let access = self.access.clone();
        let merge = move |mut tx: Tx| async move {
            if tx.was_done(request.as_ref()).await? {
                return Ok((done_before(), TrackedChange::default()));
            }
            merge_ids(&mut tx, &access, &from, &into).await
        };
        service.change_students(dry_run, merge).await
    }
}

async fn merge_ids(
    tx: &mut Tx,
    access: &Access,
    from: &StudentId,
    into: &StudentId,
) -> Result<(StudentChanges, TrackedChange)> {
    for typed in [from, into] {
        check_is_theirs_alone(tx, access, typed).await?;
    }
    let from = stored_id(tx, from).await?;
    let into = stored_id(tx, into).await?;
    if from == into {
        return Err(Error::conflict(format!("both ids are {into}, so there is nothing to merge")));
    }
    let mut assignments = tx.assignments_with_work(&from).await?;
    assignments.extend(shared_teams(tx, &from, &into).await?);
    assignments.sort();
    assignments.dedup();
    let mut tracker = MarkTracker::listing(Listing::AlsoRelocated);
    let mut standing = Vec::new();
    let mut scores = Vec::new();
    for name in &assignments {
        standing.push(standing_override(tx, [(name, &from), (name, &into)]).await?);
        let assignment = tx.assignment(name).await?;
        for pair in [[&from, &into], [&into, &from]] {
            scores.push((
                assignment.clone(),
                agreeing_scores(tx, pair.map(|student| (&assignment, student))).await?,
            ));
        }
        for student in [&from, &into] {
            tracker.watch(tx, &assignment, Some(student)).await?;
        }
        tracker.relocate((name.clone(), from.clone()), (name.clone(), into.clone()));
        // A file with the old id in its name must go on meaning this student.
        tx.add_author(name, &from.clone().into(), &from, false).await?;
    }
    if !access.is_an_administrator() {
        tx.confine_identities(&from).await?;
    }
    tx.merge_students(&from, &into).await?;
    // In the joined log, one id's cleared score may come after the other's standing one.
    for (assignment, scores) in scores {
        for score in scores {
            tx.add_criterion_score(&assignment.name, &CriterionScore { student: into.clone(), ..score })
                .await?;
        }
    }
    for (name, standing) in assignments.iter().zip(standing) {
        uphold(tx, standing, name, &into).await?;
        tx.mark_authors_matched(name).await?;
    }
    let changes =
        StudentChanges { rematched: vec![Rematched { from, to: into }], ..StudentChanges::default() };
    Ok((changes, tracker.finish(tx).await?))
}

/// The assignments in which the id `from` has a group. It refuses two ids that are in different groups.
async fn shared_teams(db: &mut Db, from: &StudentId, into: &StudentId) -> Result<Vec<AssignmentName>> {
    let kept = db.teams_of(into).await?;
    let mut assignments = Vec::new();
    for (assignment, team) in db.teams_of(from).await? {
        if let Some((_, other)) = kept.iter().find(|(name, other)| *name == assignment && *other != team) {
            return Err(Error::conflict(format!(
                "in {assignment}, {from} is in the group {team} and {into} is in the group {other}; correct the groups first"
            )));
        }
        assignments.push(assignment);
    }
    Ok(assignments)
}

/// A merge cannot be undone, so it takes only ids, and not aliases or names.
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

/// A merge joins two students in every class, and their cards too.
async fn check_is_theirs_alone(db: &mut Db, access: &Access, typed: &StudentId) -> Result<()> {
    let Some(classes) = access.only_classes() else { return Ok(()) };
    let ids = db.spellings(typed).await?;
    if !db.is_or_was_in(&ids, classes).await? {
        return access.deny(format!("{typed} is not in the classes that you teach"));
    }
    if db.is_known_beyond(&ids, classes).await? {
        return access.deny(format!(
            "{typed} is also in a class that is not yours, so only an administrator may merge them"
        ));
    }
    Ok(())
}

async fn change_class(
    tx: &mut Tx,
    only_classes: Option<&[ClassName]>,
    transfer: &Transfer,
) -> Result<(StudentChanges, TrackedChange)> {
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

    let mut tracker = MarkTracker::listing(Listing::AlsoRelocated);
    for (source, target) in &moves {
        for assignment in [source, target] {
            tracker.watch(tx, assignment, Some(student)).await?;
        }
        tracker.relocate((source.name.clone(), student.clone()), (target.name.clone(), student.clone()));
    }
    let mut changes = StudentChanges::default();
    if joined.is_none() {
        changes = add_to_class(
            tx,
            only_classes,
            to,
            vec![Member { same_person: true, section: None, ..member.clone() }],
        )
        .await?;
        tx.pass_on_delegation(from, to).await?;
    }
    let [left, entered] = [tx.class_roster(from).await?.id, tx.class_roster(to).await?.id];
    tx.copy_extra_time(Some(student), left, entered).await?;
    for (source, _) in moves.iter().chain(&forwards) {
        tx.close_finished_sitting(source, student).await?;
    }
    for (source, target) in &moves {
        let standing = standing_override(tx, [(&source.name, student), (&target.name, student)]).await?;
        withdraw_marks_held_back(tx, source, student).await?;
        let mut scores = agreeing_scores(tx, [(source, student), (target, student)]).await?;
        let copies = leave_team(tx, source, student, true).await?;
        for submission in scores.iter_mut().flat_map(|score| &mut score.work) {
            *submission = copies.get(submission).copied().unwrap_or(*submission);
        }
        tracker.note_copies(copies);
        tx.move_work(student, &source.name, &target.name).await?;
        bring_scores(tx, &source.name, target, scores).await?;
        uphold(tx, standing, &target.name, student).await?;
        tracker.wait_for(grade_on_its_versions(tx, target, student).await?);
    }
    for (source, target) in moves.iter().chain(&forwards) {
        tx.forward_work(student, &source.name, &target.name).await?;
    }
    if leaver.is_some() {
        changes.removed = remove_from_class(tx, from, &old_class, student).await?.removed;
    }
    changes.notes.extend(notes);
    Ok((changes, tracker.finish(tx).await?))
}

/// An exam's mark that is published, and not yet shown, must not come out under another assignment's dates.
async fn withdraw_marks_held_back(tx: &mut Tx, assignment: &Assignment, student: &StudentId) -> Result<()> {
    let disclosure = tx.disclosure(assignment).await?;
    for given in tx.published_marks_in(&assignment.name, student).await? {
        if !disclosure.shows(&given) {
            tx.withdraw_mark(&assignment.name, student, given.created).await?;
        }
    }
    Ok(())
}

/// The override in either of two records that are about to become one. Two overrides that disagree are refused.
async fn standing_override(
    db: &mut Db,
    records: [(&AssignmentName, &StudentId); 2],
) -> Result<Option<Ruling>> {
    let mut standing = Vec::new();
    for (assignment, student) in records {
        standing.extend(
            db.rulings_on(assignment, student).await?.standing_override().map(|(_, ruling)| ruling.clone()),
        );
    }
    match &standing[..] {
        [one, other] if one.effect != other.effect => Err(Error::conflict(format!(
            "the marks of {} in {} and of {} in {} have overrides that disagree",
            one.student, one.assignment, other.student, other.assignment
        ))
        .advising(Advice::ClearOverride)),
        _ => Ok(standing.pop()),
    }
}

/// The rubric scores in the first of two records that are about to become one. Two scores that disagree are refused.
async fn agreeing_scores(
    db: &mut Db,
    records: [(&Assignment, &StudentId); 2],
) -> Result<Vec<CriterionScore>> {
    let [(one, its_student), (other, other_student)] = records;
    let first = db.records(one.clone(), Some(its_student)).await?;
    let theirs = db.records(other.clone(), Some(other_student)).await?.mark_of(other_student).criteria;
    for own in first.mark_of(its_student).criteria.iter().filter(|own| own.score.is_some()) {
        let disagrees = |rival: &&CriterionMark| {
            is_same_criterion(&rival.name, &own.name) && rival.score.is_some() && rival.score != own.score
        };
        if let Some(rival) = theirs.iter().find(disagrees) {
            return Err(Error::conflict(format!(
                "{its_student} has {} for {} in {}, but {other_student} has {} in {}; take one of those scores away first",
                own.fraction(),
                own.name,
                one.name,
                rival.fraction(),
                other.name
            )));
        }
    }
    Ok(Vec::from_iter(first.counting_scores().into_iter().filter(|score| !score.is_blank())))
}

/// Logs a ruling again if, in the joined log, the undoing of another now comes after it.
async fn uphold(
    tx: &mut Tx,
    standing: Option<Ruling>,
    assignment: &AssignmentName,
    student: &StudentId,
) -> Result<()> {
    if let Some(ruling) = standing
        && tx.rulings_on(assignment, student).await?.standing_override().is_none()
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

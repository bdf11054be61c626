//! Classes, and who is in them.

use super::class_lists::with_ids;
use super::enrolment::{add_to_class, remove_from_class};
use super::rosters::{checked_class_list, roster_of_class};
use crate::identity::class_list::match_list;
use crate::identity::names::fold;
use crate::model::text::{natural_order, some_of};
use crate::model::{
    Advice, Class, ClassName, Enrolment, Error, Limit, Member, Notes, Renaming, Result, StaffRole,
    StudentChanges, StudentId, check_late_days,
};
use crate::service::access::reach::Access;
use crate::service::marks::changes::{MarkTracker, TrackedChange};
use crate::service::submissions::time_out::flag_drafts;
use crate::service::{Staff, Teacher};
use crate::store::{Db, Tx};

/// The answer to a request that is sent again, after its first answer was lost.
pub fn done_before() -> StudentChanges {
    let note = "it was done before the connection broke, so what it changed cannot be listed";
    StudentChanges { notes: Notes::from_iter([note]), ..StudentChanges::default() }
}

pub fn not_in_class(student: &StudentId, class: &ClassName) -> Error {
    Error::not_found(format!("{student} is not in the class {class}")).advising(Advice::ListStudents)
}

impl Staff {
    /// Up to `most` whose names sort after `after`.
    pub async fn classes(&self, after: &str, most: i64) -> Result<Vec<Class>> {
        let all = self.access.to_filter().store.read().await?.classes(after).await?;
        Ok(all
            .into_iter()
            .filter(|class| self.access.reaches(Some(&class.name)))
            .take(most as usize)
            .collect())
    }

    pub async fn class(&self, name: &ClassName) -> Result<Class> {
        self.access.to_class(name)?.store.read().await?.class(name).await
    }

    pub async fn members(&self, class: &ClassName) -> Result<Vec<Member>> {
        let mut db = self.access.to_class(class)?.store.read().await?;
        let roster = db.class_roster(class).await?;
        let mut members = db.members(roster.id, None).await?;
        members.sort_by(|a, b| natural_order(a.id.as_str(), b.id.as_str()));
        let extra_time = db
            .extra_time_of(&Vec::from_iter(members.iter().map(|member| &member.id)), Some(roster.id))
            .await?;
        for member in &mut members {
            member.extra_time = extra_time.get(&member.id).copied().filter(|percent| *percent > 0);
        }
        Ok(members)
    }
}

impl Teacher {
    /// Also gives any notes.
    pub async fn create_class(
        &self,
        name: ClassName,
        members: Vec<Member>,
        request_id: &str,
    ) -> Result<(Class, Notes)> {
        let service = self.access.to_common_things();
        let request = self.request_for("create_class", request_id)?;
        let limits = service.limits();
        limits.check(Limit::NameBytes, name.as_str().len(), "a class name")?;
        let members = checked_class_list(members, limits)?.members().to_vec();
        let access = self.access.clone();
        let create = move |mut tx: Tx| async move {
            if tx.was_done(request.as_ref()).await? {
                access.to_class(&name)?;
                return Ok((tx.class(&name).await?, Notes::new()));
            }
            let is_theirs = access.reaches(Some(&name));
            let advised = |error: Error| if is_theirs { error.advising(Advice::AddStudents) } else { error };
            add_class(&mut tx, &access, &name).await.map_err(advised)?;
            let (members, mut notes) = with_ids(&mut tx, &name, members).await?;
            notes.extend(add_to_class(&mut tx, access.only_classes(), &name, members.clone()).await?.notes);
            set_extra_time(&mut tx, &access, &name, &members).await?;
            Ok((tx.class(&name).await?, notes))
        };
        service.store.write(create).await
    }

    /// A new student may turn out to be the author of work that was kept under another id, so marks can move.
    pub async fn add_students(&self, enrolment: Enrolment, request_id: &str) -> Result<StudentChanges> {
        let service = self.access.to_class(&enrolment.class)?;
        let Enrolment { class, members, must_change, dry_run } = enrolment;
        let request = self.request_for("add_students", request_id)?;
        let members = checked_class_list(members, service.limits())?.members().to_vec();
        let access = self.access.clone();
        let add = move |mut tx: Tx| async move {
            if tx.was_done(request.as_ref()).await? {
                return Ok((done_before(), TrackedChange::default()));
            }
            tx.class(&class).await?.refuse_if_archived()?;
            let mut tracker = watch_class(&mut tx, &class).await?;
            let (members, notes) = with_ids(&mut tx, &class, members).await?;
            let named = some_of(&Vec::from_iter(members.iter().map(|member| &member.id)));
            let mut changes = add_to_class(&mut tx, access.only_classes(), &class, members.clone()).await?;
            changes.notes.extend(notes);
            for (student, percent) in set_extra_time(&mut tx, &access, &class, &members).await? {
                changes.notes.push(match percent {
                    0 => format!("{student} no longer has extra time"),
                    _ if access.is_an_administrator() => format!(
                        "{student} has {percent}% extra time in every timed test, in all of their classes"
                    ),
                    _ => format!("{student} has {percent}% extra time in every timed test of {class}"),
                });
                if !changes.added.contains(&student) && !changes.corrected.contains(&student) {
                    changes.corrected.push(student);
                }
            }
            let must_change = must_change && members.iter().all(|member| member.extra_time.is_none());
            if must_change && changes.added.is_empty() && changes.corrected.is_empty() {
                return Err(Error::conflict(format!("{named} is in the class {class} already"))
                    .advising(Advice::CorrectName));
            }
            tracker.rematch(&changes.rematched);
            Ok((changes, tracker.finish(&mut tx).await?))
        };
        service.change_students(dry_run, add).await
    }

    /// The names that [`Self::add_students`] would change.
    pub async fn renamings(&self, class: &ClassName, members: &[Member]) -> Result<Vec<Renaming>> {
        let roster = roster_of_class(&mut self.access.to_class(class)?.store.read().await?, class).await?;
        let renaming = |member: &Member| {
            let listed = roster.with_id(member.id.as_str())?;
            let to = member.name.clone()?;
            (listed.name != member.name).then(|| Renaming {
                student: listed.id.clone(),
                from: listed.name.clone(),
                to,
            })
        };
        Ok(match_list(&roster, members.to_vec()).members.iter().filter_map(renaming).collect())
    }

    /// Their work and marks are kept. Work that could have been theirs or a namesake's may become the namesake's.
    pub async fn remove_student(
        &self,
        class: ClassName,
        typed: StudentId,
        dry_run: bool,
        request_id: &str,
    ) -> Result<StudentChanges> {
        let service = self.access.to_class(&class)?;
        let request = self.request_for("remove_student", request_id)?;
        let remove = move |mut tx: Tx| async move {
            if tx.was_done(request.as_ref()).await? {
                return Ok((done_before(), TrackedChange::default()));
            }
            tx.class(&class).await?.refuse_if_archived()?;
            let mut tracker = watch_class(&mut tx, &class).await?;
            let roster = roster_of_class(&mut tx, &class).await?;
            let member =
                roster.with_id_now_or_before(typed.as_str()).ok_or_else(|| not_in_class(&typed, &class))?;
            let warning = marks_that_leave_the_term(&mut tx, &class, &member.id).await?;
            let mut changes = remove_from_class(&mut tx, &class, &roster, &member.id).await?;
            changes.warnings.extend(warning);
            tx.remove_if_unused(&member.id).await?;
            tracker.rematch(&changes.rematched);
            Ok((changes, tracker.finish(&mut tx).await?))
        };
        service.change_students(dry_run, remove).await
    }

    /// Sets how many free late days each student has for the term. They also apply to work that is already in.
    pub async fn set_late_days(&self, class: ClassName, days: i64, dry_run: bool) -> Result<StudentChanges> {
        let service = self.access.to_class(&class)?;
        check_late_days(days)?;
        let set = move |mut tx: Tx| async move {
            tx.class(&class).await?.refuse_if_archived()?;
            let tracker = watch_class(&mut tx, &class).await?;
            tx.set_late_days(&class, days).await?;
            Ok((StudentChanges::default(), tracker.finish(&mut tx).await?))
        };
        service.change_students(dry_run, set).await
    }

    /// An archived class takes no work from students and no new assignments. Its marks stay as they are.
    pub async fn archive_class(&self, name: ClassName, archived: bool) -> Result<Class> {
        let service = self.access.to_class(&name)?;
        let archive = move |mut tx: Tx| async move {
            tx.set_archived(&name, archived).await?;
            tx.class(&name).await
        };
        service.store.write(archive).await
    }
}

async fn marks_that_leave_the_term(
    db: &mut Db,
    class: &ClassName,
    student: &StudentId,
) -> Result<Option<String>> {
    let mut marks = Vec::new();
    for assignment in db.assignments_of_class(class).await? {
        let ledger = db.ledger(assignment, Some(student)).await?;
        let mark = ledger.mark_of(student);
        if mark.score.is_some() {
            marks.push(format!("{} in {}", mark.fraction_or_status(), ledger.assignment.name));
        }
    }
    Ok((!marks.is_empty()).then(|| {
        format!(
            "the marks of {student} are kept, but leave the term gradebook of {class}: {}",
            some_of(&marks)
        )
    }))
}

pub async fn watch_class(db: &mut Db, class: &ClassName) -> Result<MarkTracker> {
    let mut tracker = MarkTracker::default();
    let assignments = db.assignments_of_class(class).await?;
    tracker.watch_all(db, &assignments, None).await?;
    Ok(tracker)
}

/// `given` are students of the class. It gives each student whose extra time has changed, with their new percentage.
async fn set_extra_time(
    tx: &mut Tx,
    access: &Access,
    class: &ClassName,
    given: &[Member],
) -> Result<Vec<(StudentId, i64)>> {
    let mut changed = Vec::new();
    if given.iter().all(|member| member.extra_time.is_none()) {
        return Ok(changed);
    }
    let roster = roster_of_class(tx, class).await?;
    let roster_id = tx.class_roster(class).await?.id;
    let only_here = (!access.is_an_administrator()).then_some(roster_id);
    for member in given {
        let Some((percent, Member { id, .. })) =
            member.extra_time.zip(roster.with_id_now_or_before(member.id.as_str()))
        else {
            continue;
        };
        let mut has_it = true;
        for place in [Some(roster_id), only_here] {
            has_it &= tx.extra_time_of(&[id], place).await?.get(id).copied().unwrap_or(0) == percent;
        }
        if !has_it {
            tx.set_extra_time(id, percent, only_here).await?;
            changed.push((id.clone(), percent));
        }
    }
    for test in tx.tests_for(&Vec::from_iter(changed.iter().map(|(id, _)| id.clone()))).await? {
        flag_drafts(tx, &test).await?;
    }
    Ok(changed)
}

/// Makes a class with no students. A teacher who makes one teaches it.
pub async fn add_class(tx: &mut Tx, access: &Access, name: &ClassName) -> Result<()> {
    check_name_is_free(tx, name, None).await?;
    let roster = tx.add_roster().await?;
    tx.add_class(name, roster).await?;
    match access.limited_account() {
        Some(teacher) => tx.set_class_role(teacher, name, StaffRole::Teacher, false).await,
        None => Ok(()),
    }
}

/// Two names that differ only in letter case count as the same. A class may take another spelling of its `own` name.
pub async fn check_name_is_free(db: &mut Db, name: &ClassName, own: Option<&ClassName>) -> Result<()> {
    let loosely = |name: &ClassName| fold(name.as_str().trim());
    let classes = db.classes("").await?;
    match classes.iter().find(|other| Some(&other.name) != own && loosely(&other.name) == loosely(name)) {
        Some(other) => {
            Err(Error::conflict(format!("the class {} exists already on this server", other.name)))
        }
        None => Ok(()),
    }
}

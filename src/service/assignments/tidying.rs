//! Renames and deletes assignments, and deletes suites.

use std::collections::HashSet;

use super::creation::check_name_is_theirs;
use crate::model::text::{count, list, quote};
use crate::model::{
    Advice, Assignment, AssignmentName, Deleted, Deletion, Error, Limit, ProblemRight, Result, StudentId,
    SuiteName,
};
use crate::problems::built_in::find_built_in;
use crate::service::Teacher;
use crate::service::access::reach::Access;
use crate::store::{Db, Tx};

impl Teacher {
    pub async fn rename_assignment(
        &self,
        name: AssignmentName,
        new_name: AssignmentName,
        request_id: &str,
    ) -> Result<Assignment> {
        let service = self.access.to_filter();
        let request = self.request_for("rename_assignment", request_id)?;
        service.limits().check(Limit::NameBytes, new_name.as_str().len(), "an assignment name")?;
        let access = self.access.clone();
        let rename = move |mut tx: Tx| async move {
            if !tx.was_done(request.as_ref()).await? {
                access.check_assignment(&mut tx, &name).await?;
                check_name_is_theirs(&mut tx, &access, &new_name).await?;
                rename_assignment(&mut tx, &name, &new_name).await?;
            }
            access.check_assignment(&mut tx, &new_name).await?;
            tx.assignment(&new_name).await
        };
        service.store.write(rename).await
    }

    pub async fn delete_assignment(
        &self,
        name: AssignmentName,
        deletion: Deletion,
        request_id: &str,
    ) -> Result<Deleted> {
        let service = self.access.to_filter();
        let request = self.request_for("delete_assignment", request_id)?;
        let access = self.access.clone();
        if deletion == Deletion::DryRun {
            access.to_assignment(&name).await?;
            return at_stake(&mut service.store.snapshot().await?, &[name]).await;
        }
        let delete = move |mut tx: Tx| async move {
            if tx.was_done(request.as_ref()).await? {
                return Ok(Deleted { students: 0, submissions: 0 });
            }
            access.check_assignment(&mut tx, &name).await?;
            remove_assignments(&mut tx, std::slice::from_ref(&name), deletion, name.as_str()).await
        };
        service.store.write(delete).await
    }

    /// Gives how many versions it had.
    pub async fn delete_suite(&self, name: SuiteName, dry_run: bool, request_id: &str) -> Result<i64> {
        let service = self.access.to_filter();
        let request = self.request_for("delete_suite", request_id)?;
        let access = self.access.clone();
        if dry_run {
            return versions_to_delete(&mut service.store.snapshot().await?, &access, &name).await;
        }
        let delete = move |mut tx: Tx| async move {
            if let Some(versions) = tx.done_request(request.as_ref()).await? {
                return Ok(versions);
            }
            let versions = versions_to_delete(&mut tx, &access, &name).await?;
            tx.remove_suite(&name).await?;
            tx.add_request(request.as_ref(), versions).await?;
            Ok(versions)
        };
        let versions = service.store.write(delete).await?;
        service.queue.remove_suites_from_nats().await;
        Ok(versions)
    }
}

/// What is lost if these assignments are deleted.
pub(super) async fn at_stake(db: &mut Db, names: &[AssignmentName]) -> Result<Deleted> {
    let mut students = HashSet::<StudentId>::new();
    let mut submissions = 0;
    for name in names {
        db.assignment(name).await?;
        students.extend(db.students_with_drafts(name, None).await?);
        students.extend(db.students_in(name, None).await?.into_iter().map(|(student, _)| student));
        submissions += db.submissions_in(name).await?;
    }
    Ok(Deleted { students: students.len() as i64, submissions })
}

/// Deletes assignments, unless they hold work that the teacher has not agreed to lose. `subject` names them all.
pub(super) async fn remove_assignments(
    tx: &mut Tx,
    names: &[AssignmentName],
    deletion: Deletion,
    subject: &str,
) -> Result<Deleted> {
    let lost = at_stake(tx, names).await?;
    if lost.students > 0 && deletion == Deletion::IfEmpty {
        let students = count(lost.students, "student");
        return Err(Error::conflict(format!(
            "{subject} holds work or marks of {students}, so it was not deleted"
        ))
        .advising(Advice::ConfirmDeletion));
    }
    for name in names {
        tx.remove_assignment(name).await?;
    }
    Ok(lost)
}

pub(super) async fn rename_assignment(
    tx: &mut Tx,
    name: &AssignmentName,
    new_name: &AssignmentName,
) -> Result<()> {
    tx.assignment(name).await?;
    if tx.find_assignment(new_name).await?.is_some() {
        return Err(Error::conflict(format!(
            "the assignment {new_name} exists already; choose another name"
        )));
    }
    tx.rename_assignment(name, new_name).await
}

/// Refuses a suite that must stay.
async fn versions_to_delete(db: &mut Db, access: &Access, name: &SuiteName) -> Result<i64> {
    access.check_problem(db, ProblemRight::Own, name).await?;
    let users = db.assignments_on(name).await?;
    for user in &users {
        if !access.reaches(db.assignment(user).await?.class.as_ref()) {
            return Err(Error::conflict(format!(
                "the problem {name} is in use in a class that is not yours"
            )));
        }
    }
    if !users.is_empty() {
        let users = list(users.iter().map(|user| quote(user.as_str())), "and");
        return Err(Error::conflict(format!("the problem {name} is in use by {users}"))
            .advising(Advice::DeleteAssignments));
    }
    if find_built_in(name.as_str()).is_some() {
        return Err(Error::conflict(format!("the problem {name} is built in, so it cannot be deleted")));
    }
    Ok(db.suite(name, None).await?.version)
}

//! Copies, renames and deletes a class together with its assignments.

use jiff::Timestamp;

use super::creation::{CheckedAssignment, Students};
use super::tidying::{at_stake, remove_assignments, rename_assignment};
use crate::model::{
    Assignment, AssignmentName, Class, ClassCopy, ClassName, Deleted, Deletion, Error, Limit, Result,
};
use crate::service::Teacher;
use crate::service::classes::members::{add_class, check_name_is_free};
use crate::store::{Db, Tx};

/// The most classes that one copy may make.
const MOST_COPIES: usize = 50;

impl Teacher {
    /// The copies use the newest version of each problem, and have the rubrics but no groups. With several new classes,
    /// each assignment's copies count as set together.
    pub async fn copy_class(&self, copy: ClassCopy, request_id: &str) -> Result<Vec<Class>> {
        let service = self.access.to_class(&copy.from)?;
        let request = self.request_for("copy_class", request_id)?;
        let limits = service.limits();
        if !(1..=MOST_COPIES).contains(&copy.to.len()) {
            return Err(Error::invalid(
                "name",
                format!("give from 1 to {MOST_COPIES} names for the new classes"),
            ));
        }
        let access = self.access.clone();
        let make_copies = move |mut tx: Tx| async move {
            if tx.was_done(request.as_ref()).await? {
                copy.to.iter().try_for_each(|class| access.to_class(class).map(drop))?;
            } else {
                let late_days = tx.class(&copy.from).await?.late_days;
                for class in &copy.to {
                    limits.check(Limit::NameBytes, class.as_str().len(), "a class name")?;
                    add_class(&mut tx, &access, class).await?;
                    tx.set_late_days(class, late_days).await?;
                }
                for original in tx.assignments_of_class(&copy.from).await? {
                    copy_assignment(&mut tx, original, &copy).await?;
                }
            }
            let mut copies = Vec::new();
            for class in &copy.to {
                copies.push(tx.class(class).await?);
            }
            Ok(copies)
        };
        service.store.write(make_copies).await
    }

    /// Assignments that are named after the class, such as `10A/week3`, are renamed with it.
    pub async fn rename_class(
        &self,
        name: ClassName,
        new_name: ClassName,
        request_id: &str,
    ) -> Result<Class> {
        let service = self.access.to_filter();
        let request = self.request_for("rename_class", request_id)?;
        service.limits().check(Limit::NameBytes, new_name.as_str().len(), "a class name")?;
        let access = self.access.clone();
        let rename = move |mut tx: Tx| async move {
            let was_done = tx.was_done(request.as_ref()).await?;
            access.to_class(if was_done { &new_name } else { &name })?;
            if !was_done && tx.class(&name).await?.name != new_name {
                check_name_is_free(&mut tx, &new_name, Some(&name)).await?;
                for assignment in tx.assignments_of_class(&name).await? {
                    if let Some(own_name) = assignment.name.without_class(&name) {
                        let renamed = AssignmentName::in_class(&new_name, own_name)?;
                        rename_assignment(&mut tx, &assignment.name, &renamed).await?;
                    }
                }
                tx.rename_class(&name, &new_name).await?;
            }
            tx.class(&new_name).await
        };
        service.store.write(rename).await
    }

    /// Its assignments go with it. Its students keep their cards and their work in other classes.
    pub async fn delete_class(
        &self,
        name: ClassName,
        deletion: Deletion,
        request_id: &str,
    ) -> Result<Deleted> {
        let service = self.access.to_filter();
        let request = self.request_for("delete_class", request_id)?;
        let access = self.access.clone();
        if deletion == Deletion::DryRun {
            access.to_class(&name)?;
            let mut db = service.store.snapshot().await?;
            let assignments = assignment_names(&mut db, &name).await?;
            return at_stake(&mut db, &assignments).await;
        }
        let delete = move |mut tx: Tx| async move {
            if tx.was_done(request.as_ref()).await? {
                return Ok(Deleted { students: 0, submissions: 0 });
            }
            access.to_class(&name)?;
            let assignments = assignment_names(&mut tx, &name).await?;
            let lost =
                remove_assignments(&mut tx, &assignments, deletion, &format!("the class {name}")).await?;
            tx.remove_class(&name).await?;
            Ok(lost)
        };
        service.store.write(delete).await
    }
}

/// Sets the assignment, with its reusable comments, for each of the new classes.
async fn copy_assignment(tx: &mut Tx, original: Assignment, copy: &ClassCopy) -> Result<()> {
    let Assignment { name: old_name, mut parts, mut rules, rubric, .. } = original;
    for time in [&mut rules.opens, &mut rules.due, &mut rules.closes].into_iter().flatten() {
        *time = shifted(*time, copy)?;
    }
    for part in &mut parts {
        part.version = tx.suite(&part.suite, None).await?.version;
    }
    let comments = tx.rubric_comments(&old_name).await?;
    let own_name = old_name.without_class(&copy.from).unwrap_or(old_name.as_str());
    let mut names = Vec::new();
    for class in &copy.to {
        let new = CheckedAssignment {
            name: AssignmentName::in_class(class, own_name)?,
            parts: parts.clone(),
            rules: rules.clone(),
            rubric: rubric.clone(),
            teams: Vec::new(),
            students: Students::Class(class.clone()),
        };
        new.store(tx).await?;
        for comment in &comments {
            tx.add_rubric_comment(&new.name, &comment.criterion, &comment.text, comment.deduction).await?;
        }
        names.push(new.name);
    }
    tx.set_together(&names).await
}

async fn assignment_names(db: &mut Db, class: &ClassName) -> Result<Vec<AssignmentName>> {
    db.class(class).await?;
    Ok(db.assignments_of_class(class).await?.into_iter().map(|assignment| assignment.name).collect())
}

fn shifted(time: Timestamp, copy: &ClassCopy) -> Result<Timestamp> {
    let later = time.to_zoned_datetime(copy.zone.clone()).checked_add(copy.shift);
    later
        .map(|later| later.timestamp())
        .map_err(|_| Error::invalid("shift", "the dates cannot be moved that far"))
}

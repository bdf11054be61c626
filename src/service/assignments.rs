//! Sets assignments, and edits their rules and rosters.

use super::rosters::{RosterChange, checked_roster, replace_roster};
use super::{Service, Teacher};
use crate::model::text::some_of;
use crate::model::*;
use crate::store::{Db, Tx};

impl Service {
    /// A plain assignment that has had no work yet is given as it will be.
    pub(super) async fn assignment(&self, scope: &Scope) -> Result<Assignment> {
        let suite = match scope {
            Scope::Assignment(name) => return self.store.read().await?.assignment(name).await,
            Scope::Suite(suite) => self.suite(suite, None).await?,
        };
        let plain = plain_assignment(suite.name, suite.version)?;
        let name = &plain.name;
        match self.store.read().await?.find_assignment(name).await? {
            None => Ok(plain),
            Some(found) if found.suite == plain.suite => Ok(found),
            Some(found) => Err(Error::Conflict(format!(
                "the assignment {name} is on the suite {}, so work on the suite {name} needs an assignment of another name",
                found.suite
            ))),
        }
    }

    /// Refuses a suite whose work is all in named assignments, where an empty answer would mislead.
    /// Also gives any note about those.
    pub(super) async fn used_assignment(&self, scope: &Scope) -> Result<(Assignment, Vec<String>)> {
        let assignment = self.assignment(scope).await?;
        let mut db = self.store.read().await?;
        let names = db.assignments_on(&assignment.suite).await?;
        if !names.is_empty() && !names.contains(&assignment.name) {
            let (suite, names) = (&assignment.suite, some_of(&names));
            return Err(Error::Conflict(format!(
                "the suite {suite} is set as {names}; name one with --assignment"
            )));
        }
        Ok((assignment, Vec::from_iter(note_on_classes(&mut db, scope).await?)))
    }
}

pub fn plain_assignment(suite: SuiteName, suite_version: i64) -> Result<Assignment> {
    let (name, rules) = (AssignmentName::new(suite.as_str())?, Rules::default());
    Ok(Assignment { name, suite, suite_version, plain: true, rules, rostered: 0, published: None })
}

/// An assignment as it is in this transaction. A plain one is stored on its first use.
pub async fn current(tx: &mut Tx, assignment: &Assignment) -> Result<Assignment> {
    if let Some(current) = tx.find_assignment(&assignment.name).await? {
        if current.suite != assignment.suite {
            return Err(Error::Conflict(format!(
                "{} was just moved to the suite {}; try again",
                current.name, current.suite
            )));
        }
        return Ok(current);
    }
    tx.add_assignment(&assignment.name, &assignment.suite, None).await?;
    Ok(assignment.clone())
}

/// Naming a suite never reaches the classes that it is set for, which is easy to miss.
pub async fn note_on_classes(db: &mut Db, scope: &Scope) -> Result<Option<String>> {
    let Scope::Suite(suite) = scope else { return Ok(None) };
    let mut classes = db.assignments_on(suite).await?;
    classes.retain(|name| name.as_str() != suite.as_str());
    let note = || {
        format!(
            "the suite {suite} is also set as {}, which this leaves out; name one with --assignment",
            some_of(&classes)
        )
    };
    Ok((!classes.is_empty()).then(note))
}

impl Teacher {
    pub async fn assignment(&self, scope: &Scope) -> Result<Assignment> {
        self.service.assignment(scope).await
    }

    /// Up to `most` whose names sort after `after`.
    pub async fn assignments(&self, after: &str, most: i64) -> Result<Vec<Assignment>> {
        self.service.store.read().await?.assignments(after, most).await
    }

    pub async fn create_assignment(&self, new: NewAssignment, request_id: &str) -> Result<Assignment> {
        let NewAssignment { name, suite, rules, roster } = new;
        let (request, limits) = (self.request_id(request_id)?, self.service.limits());
        limits.check(Limit::NameBytes, name.as_str().len(), "an assignment name")?;
        rules.check()?;
        let roster = checked_roster(roster, limits)?;
        let suite = self.service.suite(&suite, None).await?;
        let create = move |mut tx: Tx| async move {
            if tx.done_request(request.as_ref()).await?.is_some() {
                return tx.assignment(&name).await;
            }
            if tx.find_assignment(&name).await?.is_some() {
                return Err(Error::Conflict(format!(
                    "the assignment {name} exists already; change it with `snapjudge assignment edit`"
                )));
            }
            tx.add_assignment(&name, &suite.name, Some(suite.version)).await?;
            tx.set_rules(&name, &rules).await?;
            replace_roster(&mut tx, &name, &roster).await?;
            tx.add_request(request.as_ref(), 0).await?;
            tx.assignment(&name).await
        };
        self.service.store.write(create).await
    }

    /// What the edit leaves out stays as it is at that moment, so edits made at once all stand.
    pub async fn edit_assignment(
        &self,
        name: AssignmentName,
        edit: AssignmentEdit,
    ) -> Result<EditedAssignment> {
        let roster = edit.roster.map(|members| checked_roster(members, self.service.limits())).transpose()?;
        let suite = match edit.suite {
            Some(suite) => Some(self.service.suite(&suite, None).await?),
            None => None,
        };
        let apply = move |mut tx: Tx| async move {
            let old = tx.assignment(&name).await?;
            if let Some(suite) = suite.filter(|suite| suite.name != old.suite) {
                if !tx.submissions(&name, None).await?.is_empty() {
                    return Err(Error::Conflict(format!(
                        "{name} has submissions, so it must stay on the suite {}",
                        old.suite
                    )));
                }
                tx.set_suite(&name, &suite).await?;
            }
            let rules = edit.rules.applied_to(&old.rules);
            rules.check()?;
            tx.set_rules(&name, &rules).await?;
            let RosterChange { dropped, rematched, notes } = match roster {
                Some(roster) => replace_roster(&mut tx, &name, &roster).await?,
                None => RosterChange::default(),
            };
            Ok(EditedAssignment { assignment: tx.assignment(&name).await?, dropped, rematched, notes })
        };
        self.service.store.write(apply).await
    }
}

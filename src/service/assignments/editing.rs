//! Edits an assignment's parts, rubric, rules, students and groups.

use std::sync::Arc;

use super::creation::Students;
use super::teams::{check_team_rules, set_teams};
use super::times::{RulesEdit, surprises, with_added_time};
use crate::model::text::some_of;
use crate::model::{
    ASSIGNMENT_PARTS, Advice, Assignment, AssignmentEdit, AssignmentName, EditedAssignment, Error, Notes,
    Part, RequestId, Result, Rule, Rules,
};
use crate::service::access::reach::Access;
use crate::service::classes::rosters::RosterChange;
use crate::service::marks::changes::{MarkTracker, TrackedChange};
use crate::service::marks::comparison::Consequences;
use crate::service::rubrics::criteria::{check_rubric, replace_rubric};
use crate::service::submissions::time_out::flag_drafts;
use crate::service::{Service, Teacher};
use crate::store::Tx;

impl Teacher {
    /// Whatever the edit leaves out keeps its current value, so two edits made at the same time do not undo each other.
    pub async fn edit_assignment(
        &self,
        name: AssignmentName,
        mut edit: AssignmentEdit,
    ) -> Result<EditedAssignment> {
        let service = self.access.to_assignment(&name).await?;
        for suite in &edit.suites {
            self.access.to_problem(suite).await?;
        }
        if let Some(students) = &edit.students {
            self.access.to_students(students)?;
        }
        let students =
            edit.students.take().map(|students| Students::checked(students, service.limits())).transpose()?;
        edit.rubric.as_deref().map(check_rubric).transpose()?;
        if edit.all_classes && (students.is_some() || edit.teams.is_some()) {
            return Err(Error::invalid(
                "all_classes",
                "an assignment's students and groups can be changed for only one class at a time",
            ));
        }
        let parts = service.parts_on(&edit.suites).await?;
        let dry_run = edit.dry_run;
        let checked = CheckedEdit {
            service: service.clone(),
            access: self.access.clone(),
            request: self.request_for("add_time", &edit.request_id)?,
            by: self.signature_for_staff("Teacher"),
            label: self.label.clone(),
            name,
            edit,
            parts,
            students,
        };
        // Drafts that are due already are submitted under the rules that they were due under.
        service.submit_due_drafts().await?;
        let apply = move |mut tx: Tx| async move { checked.apply(&mut tx).await };
        let (edited, Consequences { moves, mut warnings }) = service.change_marks(dry_run, apply).await?;
        service.try_to_submit_due_drafts().await;
        service.marking.forget_queues();
        warnings.extend(edited.warnings);
        Ok(EditedAssignment { moves, warnings, ..edited })
    }
}

/// An edit that has passed the checks that need no transaction.
struct CheckedEdit {
    service: Arc<Service>,
    access: Access,
    request: Option<RequestId>,
    /// With `label`, it signs any extensions that the edit moves.
    by: String,
    label: Option<String>,
    name: AssignmentName,
    edit: AssignmentEdit,
    /// It is empty if the parts stay as they are.
    parts: Vec<Part>,
    students: Option<Students>,
}

impl CheckedEdit {
    /// The result has no moves yet, because those come from the tracked change.
    async fn apply(&self, tx: &mut Tx) -> Result<(EditedAssignment, TrackedChange)> {
        let Self { name, edit, parts, .. } = self;
        let old = tx.assignment(name).await?;
        if edit.seen.as_ref().is_some_and(|seen| {
            seen.rules != old.rules || seen.parts != old.parts || seen.rubric != old.rubric
        }) {
            return Err(Error::conflict(format!("{name} was just changed; try again")));
        }
        let mut others = if edit.all_classes { tx.set_together_with(name).await? } else { Vec::new() };
        others.retain(|other| self.access.reaches(other.class.as_ref()));
        let added_seconds = match edit.added_seconds {
            Some(_) if tx.was_done(self.request.as_ref()).await? => None,
            seconds => seconds,
        };
        let mut tracker = MarkTracker::default();
        if let Some(Students::Class(class)) = &self.students {
            let spending = tx.assignments_spending_late_days(class, None).await?;
            tracker.watch_all(tx, &spending, None).await?;
        }

        let mut notes = Notes::new();
        let mut warnings = Notes::new();
        for each in [&old].into_iter().chain(&others) {
            tracker.watch(tx, each, None).await?;
            if !parts.is_empty() {
                let own =
                    if each.name == *name { parts.clone() } else { with_same_changes(each, &old, parts) };
                replace_parts(tx, each, own).await?;
            }
            if let Some(rubric) = &edit.rubric {
                warnings.extend(replace_rubric(tx, each, rubric, &edit.renamed_criteria).await?);
            }
            let rules = self.new_rules(each, added_seconds)?;
            let change = RulesEdit { old: each, rules, notes: &mut notes, warnings: &mut warnings };
            self.store_rules(tx, change, added_seconds.is_some()).await?;
        }
        let mut roster_change = self.replace_students(tx, &old).await?;
        if let Some(rows) = &edit.teams {
            let change = set_teams(tx, name, rows).await?;
            roster_change.rematched.extend(change.rematched);
            notes.extend(change.notes);
        }
        for each in [&old].into_iter().chain(&others) {
            check_edited(&tx.assignment(&each.name).await?)?;
        }
        tracker.rematch(&roster_change.rematched);

        if !others.is_empty() {
            let names = Vec::from_iter(others.iter().map(|other| &other.name));
            roster_change.notes.push(format!("this change also applies to {}", some_of(&names)));
        }
        roster_change.notes.extend(notes);
        let assignment = tx.assignment(name).await?;
        warnings.extend(weight_warning(&old, &assignment));
        let RosterChange { dropped, rematched, notes } = roster_change;
        let edited = EditedAssignment { assignment, dropped, rematched, moves: Vec::new(), warnings, notes };
        Ok((edited, tracker.finish(tx).await?))
    }

    /// `old` is the assignment that is named, or one that was set together with it.
    fn new_rules(&self, old: &Assignment, added_seconds: Option<i64>) -> Result<Rules> {
        let mut rules = self.edit.rules.clone().with_consequences(&old.rules).applied_to(&old.rules);
        if let Some(seconds) = added_seconds {
            rules = with_added_time(old, rules, seconds)?;
        }
        rules.languages = self.service.language_names(&rules.languages, &old.rules.languages)?;
        rules.check().map_err(|error| match error {
            Error::Invalid { field, cause } if old.name != self.name => {
                Error::invalid(field, cause.about(&old.name))
            }
            other => other,
        })?;
        Ok(rules)
    }

    /// Also adjusts the freeze, the extensions and the drafts to the new times.
    async fn store_rules(&self, tx: &mut Tx, mut change: RulesEdit<'_>, was_time_added: bool) -> Result<()> {
        let old = change.old;
        let has_own_times = old.rules.is_a_test() || old.rules.has_practice() || old.released.has_files();
        let before = if has_own_times { Some(tx.ledger(old.clone(), None).await?) } else { None };
        change.keep_the_freeze(tx, self.edit.rules.includes(Rule::Freeze)).await?;
        change.move_extensions(tx, &self.by, self.label.as_deref()).await?;
        let RulesEdit { rules, warnings, .. } = change;
        tx.set_rules(&old.name, &rules).await?;
        let edited = Assignment { rules, ..old.clone() };
        flag_drafts(tx, &edited).await?;
        if let Some(before) = before {
            let after = tx.ledger(edited, None).await?;
            warnings.extend(surprises(&before, &after, tx.now(), was_time_added));
        }
        Ok(())
    }

    async fn replace_students(&self, tx: &mut Tx, old: &Assignment) -> Result<RosterChange> {
        let name = &self.name;
        match (&self.students, &old.class) {
            (Some(Students::Roster(_)), Some(class)) => {
                Err(Error::conflict(format!("{name} has the students of the class {class}"))
                    .advising(Advice::AddStudents))
            }
            (Some(students), _) => students.give_to(tx, name).await,
            (None, _) => Ok(RosterChange::default()),
        }
    }
}

/// The checks that can be made only after the whole edit.
fn check_edited(edited: &Assignment) -> Result<()> {
    check_team_rules(edited)?;
    if edited.has_no_tests() && edited.rubric.is_empty() {
        return Err(Error::invalid("rubric", format!("{} has no tests, so it needs a rubric", edited.name)));
    }
    Ok(())
}

fn weight_warning(old: &Assignment, new: &Assignment) -> Option<String> {
    let old_weight = old.rules.weight;
    let weight = new.rules.weight;
    (old_weight != weight && old.class.is_some()).then(|| {
        format!(
            "its marks count {weight} times in each student's total for the term, in place of {old_weight}"
        )
    })
}

/// The parts of `other`, after adding and removing those that the edit adds to and removes from `edited`.
fn with_same_changes(other: &Assignment, edited: &Assignment, new_parts: &[Part]) -> Vec<Part> {
    let is_removed = |part: &&Part| {
        edited.find_part(&part.suite).is_some() && new_parts.iter().all(|new| new.suite != part.suite)
    };
    let is_added =
        |part: &&Part| edited.find_part(&part.suite).is_none() && other.find_part(&part.suite).is_none();
    other
        .parts
        .iter()
        .filter(|part| !is_removed(part))
        .chain(new_parts.iter().filter(is_added))
        .cloned()
        .collect()
}

/// A part that stays keeps its version.
async fn replace_parts(tx: &mut Tx, old: &Assignment, parts: Vec<Part>) -> Result<()> {
    if !(1..=ASSIGNMENT_PARTS).contains(&parts.len()) {
        return Err(Error::invalid(
            "suite",
            format!("{} must have from 1 to {ASSIGNMENT_PARTS} problems", old.name),
        ));
    }
    for Part { suite, .. } in &old.parts {
        let goes = parts.iter().all(|part| part.suite != *suite);
        if goes && !tx.submissions(&old.name, suite, None).await?.is_empty() {
            return Err(Error::conflict(format!(
                "{} has submissions, so it must keep the problem {suite}",
                old.name
            ))
            .advising(Advice::KeepPart));
        }
    }
    let parts: Vec<Part> =
        parts.into_iter().map(|part| old.find_part(&part.suite).cloned().unwrap_or(part)).collect();
    if parts == old.parts { Ok(()) } else { tx.set_parts(&old.name, &parts, false).await }
}

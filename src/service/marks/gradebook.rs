//! Gradebooks, and the history of one student's marks.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::publishing::changed_marks;
use crate::model::{
    Assignment, AssignmentName, ClassName, Error, Gradebook, GradebookQuery, Mark, MarkHistory,
    PublishedMark, Result, StudentId, TermGradebook, TermProgress, WAITS_FOR_THE_DISK,
};
use crate::scoring::{Ledger, ProgressTotals, TermTotals};
use crate::service::assignments::lookup::current;
use crate::service::classes::rosters::{checked_roster, give_own_roster};
use crate::service::{Service, Staff};
use crate::store::{Db, Tx};

impl Service {
    /// Everybody's ledger, or that of whoever `typed` means.
    /// The assignment is read again, so that the whole ledger is from the same moment.
    pub(in crate::service) async fn ledger(
        &self,
        db: &mut Db,
        assignment: &Assignment,
        typed: Option<&StudentId>,
    ) -> Result<Ledger> {
        let name = &assignment.name;
        let assignment = match db.find_assignment(name).await? {
            Some(current) => current,
            // It is stored with its first work.
            None if assignment.plain => assignment.clone(),
            None => return Err(Error::conflict(format!("{name} has just been renamed or deleted"))),
        };
        let student = match typed {
            Some(typed) => Some(self.student_in(db, name, typed).await?),
            None => None,
        };
        db.ledger(assignment, student.as_ref()).await
    }

    /// The ledger and the mark of whoever `typed` means.
    pub(in crate::service) async fn place_of(
        &self,
        db: &mut Db,
        assignment: &Assignment,
        typed: &StudentId,
    ) -> Result<(Ledger, Mark)> {
        let ledger = self.ledger(db, assignment, Some(typed)).await?;
        let no_place = || Error::not_found(format!("{typed} has no place in {}", assignment.name));
        let mark = ledger.marks().pop().ok_or_else(no_place)?;
        Ok((ledger, mark))
    }
}

/// What was published for one person, who may be stored under several ids. Each list is oldest first.
pub async fn published_by_assignment(
    db: &mut Db,
    ids: &[StudentId],
) -> Result<BTreeMap<AssignmentName, Vec<PublishedMark>>> {
    let mut published: BTreeMap<AssignmentName, Vec<PublishedMark>> = BTreeMap::new();
    for id in ids {
        for (assignment, mark) in db.published_marks(id, None).await? {
            published.entry(assignment).or_default().push(mark);
        }
    }
    published.values_mut().for_each(|marks| marks.sort_by_key(|given| given.created));
    Ok(published)
}

impl Staff {
    pub async fn gradebook(&self, query: GradebookQuery) -> Result<Gradebook> {
        let service = self.access.to_scope(&query.scope).await?;
        service.try_to_submit_due_drafts().await;
        let typed = query.student.clone();
        let (assignment, mut notes) = service.used_assignment(&query.scope).await?;
        if service.waits_for_the_disk() {
            notes.push(WAITS_FOR_THE_DISK);
        }
        let mut ledger = match query.roster {
            None => service.ledger(&mut service.store.snapshot().await?, &assignment, typed.as_ref()).await?,
            // The marks are those that giving the assignment this roster would lead to.
            Some(members) => {
                self.access.to_administration()?;
                let roster = checked_roster(members, service.limits())?;
                let in_write = service.clone();
                let with_roster = move |mut tx: Tx| async move {
                    let assignment = current(&mut tx, &assignment).await?;
                    give_own_roster(&mut tx, &assignment.name, &roster).await?;
                    in_write.ledger(&mut tx, &assignment, typed.as_ref()).await
                };
                service.store.rehearse(with_roster).await?
            }
        };
        let rules = &mut ledger.assignment.rules;
        rules.policy = query.policy.unwrap_or(rules.policy);
        let marks = ledger.marks();
        if let Some(student) = query.student.filter(|_| marks.is_empty()) {
            return Err(Error::not_found(format!("{student} has no place in {}", ledger.assignment.name)));
        }
        Ok(Gradebook { assignment: ledger.assignment, marks, notes })
    }

    pub async fn term_gradebook(&self, class: ClassName) -> Result<TermGradebook> {
        let service = self.access.to_class(&class)?;
        let mut db = service.store.snapshot().await?;
        let roster = db.class_roster(&class).await?;
        let assignments = db.assignments_of_class(&class).await?;
        let late_days = db.term_late_days(&class).await?;
        let mut totals = TermTotals::new(class, db.members(roster.id, None).await?);
        for assignment in assignments {
            let ledger = db.ledger_in_term(assignment, &late_days).await?;
            let mut changed = HashSet::new();
            if ledger.assignment.published.is_some() {
                let marks = changed_marks(&mut db, &ledger.assignment, &ledger.marks()).await?;
                changed.extend(marks.into_iter().map(|mark| mark.current.student));
            }
            totals.add(&ledger, service.now(), &changed);
        }
        Ok(totals.finish())
    }

    /// Covers these classes, or with none every class of the caller's that is not archived.
    pub async fn term_progress(&self, mut classes: Vec<ClassName>) -> Result<TermProgress> {
        let service = self.access.to_filter();
        let mut db = service.store.snapshot().await?;
        if classes.is_empty() {
            let current = db.classes("").await?.into_iter().filter(|class| class.archived.is_none());
            classes.extend(current.map(|class| class.name).filter(|name| self.access.reaches(Some(name))));
        }
        let mut totals = ProgressTotals::default();
        let mut tags = HashMap::new();
        let now = service.now();
        for class in BTreeSet::from_iter(classes) {
            self.access.to_class(&class)?;
            let roster = db.class_roster(&class).await?;
            totals.add_class(class.clone(), db.members(roster.id, None).await?);
            let late_days = db.term_late_days(&class).await?;
            for assignment in db.assignments_of_class(&class).await? {
                if assignment.rules.deadline(None).or(assignment.published).is_none_or(|due| due > now) {
                    continue;
                }
                for problem in assignment.part_names() {
                    tags.insert(problem.clone(), db.tags(&problem).await?);
                }
                totals.add(&db.ledger_in_term(assignment, &late_days).await?, &tags, now);
            }
        }
        Ok(totals.finish())
    }

    /// A student's marks in up to `most` assignments, whose names sort after `after`.
    pub async fn marks(&self, typed: &StudentId, after: &str, most: i64) -> Result<Vec<MarkHistory>> {
        let (service, ids) = self.access.to_student(typed).await?;
        let mut db = service.store.snapshot().await?;
        let mut published = published_by_assignment(&mut db, &ids).await?;
        let mut places = BTreeSet::new();
        for id in &ids {
            places.extend(db.assignments_of(id).await?.into_iter().map(|assignment| (assignment, id)));
        }
        let mut histories = Vec::new();
        for (name, student) in places.into_iter().filter(|(name, _)| name.as_str() > after) {
            if histories.len() as i64 == most {
                break;
            }
            let assignment = db.assignment(&name).await?;
            if !self.access.reaches(assignment.class.as_ref()) {
                continue;
            }
            let ledger = db.ledger(assignment, Some(student)).await?;
            histories.push(MarkHistory {
                student: student.clone(),
                present: ledger.marks().pop(),
                published: published.remove(&name).unwrap_or_default(),
                rulings: ledger.rulings,
                assignment: name,
            });
        }
        Ok(histories)
    }
}

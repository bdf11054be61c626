//! What staff see of a test while it runs, and how they let a student change browser.

use crate::model::text::natural_order;
use crate::model::{
    AssignmentName, ClassName, Device, Error, LabEventKind, LabStatus, LabStudent, Member, Result, StudentId,
    TestHolder, is_among_classes,
};
use crate::scoring::own_times;
use crate::service::Staff;
use crate::service::access::signatures::name_in_signature;
use crate::service::classes::matching::spellings_of;
use crate::store::Tx;

impl Staff {
    pub async fn lab_status(&self, name: &AssignmentName) -> Result<LabStatus> {
        let mut db = self.access.to_assignment(name).await?.store.snapshot().await?;
        let assignment = db.assignment(name).await?;
        let as_of = db.now();
        let holders = db.test_holders(name, None).await?;
        let mut members = match db.roster_of(name).await? {
            Some(roster) => db.members(roster.id, None).await?,
            None => Vec::new(),
        };
        let unlisted =
            Vec::from_iter(holders.keys().filter(|id| members.iter().all(|member| member.id != **id)));
        members.extend(unlisted.into_iter().map(|id| Member::new(id.clone(), None)));
        members.sort_by(|a, b| natural_order(a.id.as_str(), b.id.as_str()));
        let mut clocks = db.clocks(&assignment, None).await?;
        let student = |Member { id, name, .. }| {
            let times = own_times(&assignment.rules, &clocks.remove(&id).unwrap_or_default());
            let is_held = holders.get(&id).is_some_and(|holder| holder.browser.is_some());
            let is_locked = is_held && !assignment.rules.any_browser && times.is_running_at(as_of);
            LabStudent { student: id, name, times, is_locked }
        };
        Ok(LabStatus {
            as_of,
            is_over: db.disclosure(&assignment).await?.is_over(),
            students: members.into_iter().map(student).collect(),
            log: db.lab_events(name).await?,
            assignment,
        })
    }

    /// Lets the student continue in any one browser. The browser that had their test no longer has it.
    pub async fn unlock(
        &self,
        name: AssignmentName,
        typed: StudentId,
        by: &str,
        request_id: &str,
    ) -> Result<()> {
        let service = self.access.to_assignment(&name).await?;
        let request = self.request_for("unlock", request_id)?;
        let by = format!("by {}", name_in_signature(&self.signature(by)));
        let in_write = service.clone();
        let unlock = move |mut tx: Tx| async move {
            if tx.was_done(request.as_ref()).await? {
                return Ok(());
            }
            let assignment = tx.assignment(&name).await?;
            let student = in_write.student_in(&mut tx, &name, &typed).await?;
            if !tx.own_times(&assignment, &student).await?.is_running_at(tx.now()) {
                return Err(Error::conflict(format!(
                    "{student} is not sitting {name} now, so there is nothing to unlock"
                )));
            }
            tx.set_test_holder(&name, &student, &TestHolder::default()).await?;
            tx.add_lab_event(&name, &student, LabEventKind::Unlocked, &by).await
        };
        service.store.write(unlock).await
    }
}

/// Logs a sign-in in each exam, timed test and contest that is open for the student, in the classes that it opens.
pub async fn log_sign_in(
    tx: &mut Tx,
    student: &StudentId,
    only_classes: Option<&[ClassName]>,
    device: &Device,
) -> Result<()> {
    let now = tx.now();
    let spellings = spellings_of(tx, student).await?;
    for test in tx.tests_for(&spellings).await? {
        let is_reached = is_among_classes(test.class.as_ref(), only_classes);
        if !is_reached || test.archived || test.rules.opens > Some(now) {
            continue;
        }
        let mut id = student;
        if let Some(roster) = tx.roster_of(&test.name).await? {
            for spelling in &spellings {
                id = if tx.members(roster.id, Some(spelling)).await?.is_empty() { id } else { spelling };
            }
        }
        if tx.own_times(&test, id).await?.has_closed_by(now) {
            continue;
        }
        let holder = tx.test_holder(&test.name, id).await?;
        let detail = match holder.browser {
            None => "",
            Some(_) if holder.allows(device) => "again, in the browser that has their test",
            Some(_) => "from another browser",
        };
        tx.add_lab_event(&test.name, id, LabEventKind::SignedIn, detail).await?;
    }
    Ok(())
}

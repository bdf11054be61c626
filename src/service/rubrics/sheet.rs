//! All that a marker needs for one student, and the way from that student to the next.

use std::collections::HashMap;

use jiff::Timestamp;

use super::queues::{KeptQueue, MarkerPlace, is_recent};
use crate::model::{
    Assignment, AssignmentName, Criterion, CriterionMark, CriterionScore, Error, Mark, MarkingEntry, Result,
    RubricComment, RunId, StudentId, SubmissionId, is_in_section,
};
use crate::scoring::rubric::criterion_mark;
use crate::service::Staff;
use crate::service::access::signatures::signed_by;

/// Which student a marker asks for, and in which order they are going through the class.
#[derive(Clone)]
pub struct MarkingTarget {
    pub assignment: AssignmentName,
    /// A student's id or, while names are hidden, their code. It is empty before the first student.
    pub whom: String,
    /// The students come in the order of their codes, which gives nothing away.
    pub hides_names: bool,
    /// Score this student apart from their group.
    pub alone: bool,
    /// Go through only this section.
    pub section: Option<String>,
}

/// One student's work and scores, as a marker sees them.
pub struct MarkingSheet {
    pub assignment: Assignment,
    pub entry: MarkingEntry,
    pub mark: Mark,
    pub comments: Vec<RubricComment>,
    /// The scores that the sheet edits, by criterion: the group's, unless the target is one member alone.
    pub scores: HashMap<String, CriterionScore>,
    /// Everybody in the group, if there is one.
    pub members: Vec<MemberOnSheet>,
    /// The runs of the work that counts.
    pub runs: Vec<RunId>,
    /// The runs of later submissions that do not count.
    pub later_runs: Vec<RunId>,
    pub newest_submission: Option<SubmissionId>,
    pub previous: Option<MarkingEntry>,
    pub next: Option<MarkingEntry>,
    /// How many of the marker's students are left, and how many they have.
    pub left: usize,
    pub total: usize,
    /// The colleagues who have this student open, and since when.
    pub also_opened_by: Vec<(String, Timestamp)>,
}

/// One member of the group that is being marked.
pub struct MemberOnSheet {
    pub student: StudentId,
    pub name: Option<String>,
    /// The scores that they have in place of the group's.
    pub own_scores: Vec<CriterionMark>,
}

/// Where one student is among those whom a marker goes through. The fields are those of [`MarkingSheet`].
struct PlaceOnRoute {
    entry: MarkingEntry,
    previous: Option<MarkingEntry>,
    next: Option<MarkingEntry>,
    left: usize,
    total: usize,
    also_opened_by: Vec<(String, Timestamp)>,
}

impl MarkingTarget {
    fn is(&self, entry: &MarkingEntry) -> bool {
        match self.hides_names {
            true => entry.code == self.whom,
            false => {
                entry.partners.iter().chain([&entry.student]).any(|student| student.as_str() == self.whom)
            }
        }
    }
}

impl Staff {
    /// The entries that the marker goes through, in their order.
    fn route<'a>(
        &self,
        assignment: &Assignment,
        queue: &'a KeptQueue,
        target: &MarkingTarget,
    ) -> Vec<&'a MarkingEntry> {
        let is_wanted = |entry: &MarkingEntry| {
            let section = target.section.as_deref();
            section.is_none_or(|section| entry.sections.iter().any(|cell| is_in_section(cell, section)))
        };
        let entries = queue.entries.iter().filter(|entry| self.marks_any_of(assignment, &entry.sections));
        let mut route = Vec::from_iter(entries.filter(|entry| is_wanted(entry) || target.is(entry)));
        if target.hides_names {
            route.sort_by_key(|entry| &entry.code);
        }
        route
    }

    fn colleagues_at<'a>(&self, queue: &'a KeptQueue, student: &StudentId) -> Vec<&'a MarkerPlace> {
        let now = self.access.to_common_things().now();
        let others =
            queue.markers.iter().filter(|(account, _)| **account != self.account()).map(|(_, place)| place);
        others.filter(|place| place.student == *student && is_recent(place.since, now)).collect()
    }

    fn place_on_route(
        &self,
        assignment: &Assignment,
        queue: &KeptQueue,
        target: &MarkingTarget,
    ) -> Option<PlaceOnRoute> {
        let route = self.route(assignment, queue, target);
        let place = route.iter().position(|entry| target.is(entry))?;
        let entry_at = |place: usize| route.get(place).map(|entry| (*entry).clone());
        let colleagues = self.colleagues_at(queue, &route[place].student);
        Some(PlaceOnRoute {
            entry: route[place].clone(),
            previous: place.checked_sub(1).and_then(entry_at),
            next: entry_at(place + 1),
            left: route.iter().filter(|entry| entry.state.is_left()).count(),
            total: route.len(),
            also_opened_by: colleagues.iter().map(|other| (other.marker.clone(), other.since)).collect(),
        })
    }

    /// The next student who is left after the target, going round to the start. It passes over those whom colleagues
    /// have open.
    pub async fn next_to_mark(&self, target: &MarkingTarget) -> Result<Option<MarkingEntry>> {
        let service = self.access.to_assignment(&target.assignment).await?;
        let mut db = service.store.snapshot().await?;
        let assignment = db.assignment(&target.assignment).await?;
        let find = |queue: &mut KeptQueue| {
            let route = self.route(&assignment, queue, target);
            let after = route.iter().position(|entry| target.is(entry)).map_or(0, |place| place + 1);
            let is_free = |entry: &&&MarkingEntry| {
                entry.state.is_left()
                    && !target.is(entry)
                    && self.colleagues_at(queue, &entry.student).is_empty()
            };
            route[after..].iter().chain(&route[..after]).find(is_free).map(|entry| (*entry).clone())
        };
        service.in_marking_queue(&mut db, &assignment, find).await
    }

    /// Opening a sheet tells colleagues that this marker is busy with the student.
    pub async fn marking_sheet(&self, target: &MarkingTarget) -> Result<MarkingSheet> {
        let service = self.access.to_assignment(&target.assignment).await?;
        let mut db = service.store.snapshot().await?;
        let assignment = db.assignment(&target.assignment).await?;
        let unknown = || {
            Error::not_found(format!("that student is not one of those whom you mark in {}", assignment.name))
        };
        let find = |queue: &mut KeptQueue| {
            let entry = queue
                .entries
                .iter()
                .find(|entry| target.is(entry) && self.marks_any_of(&assignment, &entry.sections))?;
            let partner = entry.partners.iter().find(|partner| partner.as_str() == target.whom);
            Some(partner.unwrap_or(&entry.student).clone())
        };
        let student = service.in_marking_queue(&mut db, &assignment, find).await?.ok_or_else(unknown)?;
        let ledger = db.ledger(assignment.clone(), Some(&student)).await?;
        let mark = ledger.mark_of(&student);

        let marker = signed_by(
            self.label.as_deref(),
            if self.teaches(assignment.class.as_ref()) { "Teacher" } else { "Assistant" },
        );
        let arrive = |queue: &mut KeptQueue| {
            if mark.group.is_none() {
                queue.update(&mark);
            }
            let found = self.place_on_route(&assignment, queue, target)?;
            let here = MarkerPlace {
                student: found.entry.student.clone(),
                marker: marker.into(),
                since: service.now(),
            };
            queue.markers.insert(self.account(), here);
            Some(found)
        };
        let PlaceOnRoute { entry, previous, next, left, total, also_opened_by } =
            service.in_marking_queue(&mut db, &assignment, arrive).await?.ok_or_else(unknown)?;

        let runs =
            Vec::from_iter(ledger.work_behind(std::slice::from_ref(&mark)).into_iter().map(|work| work.run));
        let to_mark = ledger.work_to_mark().remove(&student).unwrap_or_default();
        let others = ledger.attempts.iter().filter(|attempt| {
            to_mark.contains(&attempt.submission) && attempt.runs.iter().all(|run| !runs.contains(&run.id))
        });
        let later_runs = others.filter_map(|attempt| attempt.runs.iter().map(|run| run.id).max()).collect();
        let log = ledger.score_logs().remove(&student).unwrap_or_default();
        let group = Vec::from_iter([&entry.student].into_iter().chain(&entry.partners));
        let roster = service.rosters.get(&mut db, &assignment.name).await?;
        let has_left_a_group = mark.group.is_some() && roster.shuts_out(&student);
        let score_on = |Criterion { name, .. }: &Criterion| {
            let is_for_a_member = match group.len() {
                1 => log.own(&student, name).is_some() || has_left_a_group,
                _ => target.alone,
            };
            Some((
                name.clone(),
                if is_for_a_member { log.as_member(&student, name)? } else { log.shared(&group, name)? },
            ))
        };
        let scores = assignment.rubric.iter().filter_map(score_on).collect();
        let on_sheet = |member: &&StudentId| {
            let own = |criterion: &Criterion| {
                Some(criterion_mark(
                    criterion,
                    Some(log.own(member, &criterion.name)?),
                    &ledger.rubric_comments,
                ))
            };
            let name = roster.member(member).and_then(|listed| listed.name.clone());
            MemberOnSheet {
                student: (*member).clone(),
                name,
                own_scores: assignment.rubric.iter().filter_map(own).collect(),
            }
        };
        let members = group.iter().filter(|_| group.len() > 1).map(on_sheet).collect();
        Ok(MarkingSheet {
            newest_submission: ledger.attempts.iter().map(|attempt| attempt.submission).max(),
            scores,
            members,
            comments: ledger.rubric_comments,
            assignment,
            entry,
            mark,
            runs,
            later_runs,
            previous,
            next,
            left,
            total,
            also_opened_by,
        })
    }
}

//! Turns the changes of one request into entries in the log of marking.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::comments::{add_comment, no_such_comment};
use crate::identity::Roster;
use crate::model::text::{count, some_of};
use crate::model::{
    Advice, COMMENT_BYTES, Criterion, CriterionScore, Error, MarkingOutcome, NewScores, Notes, Result,
    RubricComment, ScoreChange, ScoreReach, StudentId, SubmissionId,
};
use crate::scoring::Ledger;
use crate::scoring::rubric::{ScoreLog, among, criterion_mark, deductions, score_from, start_of};
use crate::service::Staff;
use crate::service::access::signatures::signed_by;
use crate::store::Tx;

/// A change, with the student and the criterion that it was found to mean.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub student: &'a StudentId,
    pub criterion: &'a Criterion,
    pub change: &'a ScoreChange,
}

/// Applies the changes of one request.
pub struct Marker<'a> {
    staff: &'a Staff,
    request: &'a NewScores,
    ledger: &'a Ledger,
    roster: &'a Roster,
    work: HashMap<&'a StudentId, Vec<SubmissionId>>,
    /// These are from before the request.
    logs: HashMap<&'a StudentId, ScoreLog<'a>>,
    asked: HashMap<(&'a StudentId, &'a str), &'a ScoreChange>,
    /// Those whose group has been given its score by this request.
    settled: HashSet<(&'a StudentId, &'a str)>,
    comments: Vec<RubricComment>,
    stored: i64,
    warnings: Notes,
    /// Members who have a score of their own, and so did not get the group's.
    left_alone: BTreeSet<&'a StudentId>,
}

/// What an entry says, apart from who made it and when.
fn content(entry: &CriterionScore) -> impl PartialEq {
    (entry.start, entry.out_of, &entry.comments, &entry.remark)
}

fn only_its_remark(entry: &CriterionScore) -> CriterionScore {
    CriterionScore { reach: ScoreReach::Member, start: None, comments: Vec::new(), ..entry.clone() }
}

fn is_from_a_table(change: &ScoreChange) -> bool {
    !change.student.place.is_empty()
}

/// Points that are typed for a student by name are meant for them, whatever they or their group had.
fn is_typed(change: &ScoreChange) -> bool {
    change.points.is_some() && change.seen.is_none() && !is_from_a_table(change)
}

/// Whether `old` was scored without some of the work that `new` covers. Giving the same score again then records that
/// the newer work has been looked at, unless the score only comes in a table again.
fn is_outdated(old: &CriterionScore, new: &CriterionScore, change: &ScoreChange) -> bool {
    !is_from_a_table(change)
        && old.start.is_some()
        && new.work.iter().any(|submission| !old.work.contains(submission))
}

impl<'a> Marker<'a> {
    pub fn new(
        staff: &'a Staff,
        request: &'a NewScores,
        ledger: &'a Ledger,
        roster: &'a Roster,
        targets: &[Target<'a>],
    ) -> Self {
        Self {
            staff,
            request,
            ledger,
            roster,
            work: ledger.work_to_mark(),
            logs: ledger.score_logs(),
            asked: targets
                .iter()
                .map(|target| ((target.student, &*target.criterion.name), target.change))
                .collect(),
            settled: HashSet::new(),
            comments: ledger.rubric_comments.clone(),
            stored: 0,
            warnings: Notes::new(),
            left_alone: BTreeSet::new(),
        }
    }

    pub async fn apply_all(mut self, tx: &mut Tx, targets: &[Target<'a>]) -> Result<MarkingOutcome> {
        for target in targets {
            self.apply(tx, *target).await.map_err(|error| target.change.student.locate(error))?;
        }
        let left_alone = Vec::from_iter(self.left_alone);
        let note = format!(
            "this leaves out {} with scores of their own: {}",
            count(left_alone.len(), "member"),
            some_of(&left_alone)
        );
        let notes = Notes::from_iter((!left_alone.is_empty()).then_some(note));
        Ok(MarkingOutcome {
            affected: self.stored,
            warnings: self.warnings,
            notes,
            ..MarkingOutcome::default()
        })
    }

    /// The student, and then those of their partners who are still on the roster.
    fn group_of(&self, student: &'a StudentId) -> Vec<&'a StudentId> {
        let partners =
            self.ledger.partners_of(student).into_iter().filter(|partner| !self.roster.shuts_out(partner));
        [student].into_iter().chain(partners).collect()
    }

    /// The score that a member of the target's group has in place of the group's.
    fn own_score(&self, target: Target, member: &StudentId) -> Option<&'a CriterionScore> {
        self.logs.get(target.student)?.own(member, &target.criterion.name)
    }

    fn shared_score(&self, target: Target, members: &[&StudentId]) -> Option<CriterionScore> {
        self.logs.get(target.student)?.shared(members, &target.criterion.name)
    }

    /// A table's row is for one member if that member has their own score already, or if a partner's row differs.
    fn reach_of(&self, target: Target, group: &[&'a StudentId]) -> ScoreReach {
        let Target { student, criterion, change } = target;
        let differs = |partner: &&'a StudentId| {
            let theirs = self.asked.get(&(*partner, &*criterion.name));
            let is_other = |theirs: &&ScoreChange| {
                (theirs.points.is_some() && theirs.points != change.points)
                    || (theirs.remark != change.remark
                        && change.remark.as_ref().is_some_and(|text| !text.is_empty()))
            };
            theirs.is_some_and(is_other) && self.own_score(target, partner).is_none()
        };
        let has_their_own = self.own_score(target, student).is_some();
        match group {
            [_] if has_their_own => ScoreReach::Member,
            _ if self.roster.shuts_out(student) && self.ledger.teams.contains_key(student) => {
                ScoreReach::Member
            }
            [_] => ScoreReach::Student,
            _ if self.request.alone
                || (is_from_a_table(change) && has_their_own)
                || group.iter().any(differs) =>
            {
                ScoreReach::Member
            }
            _ => ScoreReach::Group,
        }
    }

    /// An entry from this marker that says what `standing` says, in terms of the criterion and the comments as they are now.
    fn restated(
        &self,
        tx: &Tx,
        target: Target,
        reach: ScoreReach,
        standing: Option<&CriterionScore>,
    ) -> CriterionScore {
        let comments =
            standing.map(|old| among(&old.comments, &self.comments).map(|comment| comment.id).collect());
        let mut work = self.work.get(target.student).cloned().unwrap_or_default();
        work.retain(|submission| self.request.newest_seen.is_none_or(|newest| *submission <= newest));
        CriterionScore {
            id: 0,
            student: target.student.clone(),
            criterion: target.criterion.name.clone(),
            reach,
            start: standing.and_then(|old| start_of(old, target.criterion)),
            out_of: target.criterion.points,
            comments: comments.unwrap_or_default(),
            remark: standing.map(|old| old.remark.clone()).unwrap_or_default(),
            work,
            by: signed_by(self.staff.label.as_deref(), &self.staff.signature(&self.request.by)).into(),
            account: self.staff.account(),
            created: tx.now(),
        }
    }

    async fn apply(&mut self, tx: &mut Tx, target: Target<'a>) -> Result<()> {
        let Target { student, criterion, change } = target;
        let group = self.group_of(student);
        let reach = self.reach_of(target, &group);
        let is_for_the_group = reach == ScoreReach::Group;
        if is_for_the_group && self.settled.contains(&(student, &*criterion.name)) {
            return Ok(());
        }
        let receivers = if is_for_the_group { &group[..] } else { &group[..1] };
        let standing = match reach {
            ScoreReach::Member => {
                self.logs.get(student).and_then(|log| log.as_member(student, &criterion.name))
            }
            _ => self.shared_score(target, receivers),
        };
        let old = self.restated(tx, target, reach, standing.as_ref());
        let mut new = self.changed(tx, &old, criterion, change).await?;
        let is_changed = content(&new) != content(&old);

        let follows_the_group = reach == ScoreReach::Member && self.own_score(target, student).is_none();
        if follows_the_group && !is_typed(change) && (new.start, &new.comments) == (old.start, &old.comments)
        {
            // Only the private comment has changed, so the score goes on following the group's.
            new.start = None;
            new.comments.clear();
        }
        let mut needs_storing = is_changed;
        match &standing {
            Some(standing) if is_changed => self.check_replacing(target, standing, &new)?,
            Some(standing) => {
                new.by = standing.by.clone();
                new.account = standing.account;
                needs_storing = self.must_store_again(target, receivers, standing, &new);
            }
            None => {}
        }
        if needs_storing {
            self.store(tx, target, receivers, &new).await?;
        }
        if is_for_the_group {
            self.settle_group(tx, target, &group, &new, is_changed).await?;
        }
        Ok(())
    }

    /// Whether `new` needs an entry in the log, although it says the same as `standing`.
    fn must_store_again(
        &self,
        target: Target,
        receivers: &[&StudentId],
        standing: &CriterionScore,
        new: &CriterionScore,
    ) -> bool {
        let all_have_it = receivers.iter().all(|member| {
            self.shared_score(target, &[*member]).is_some_and(|theirs| theirs.start == standing.start)
        });
        match new.reach {
            ScoreReach::Member if self.own_score(target, target.student).is_none() => is_typed(target.change),
            ScoreReach::Group if !all_have_it => standing.start.is_some(),
            _ => is_outdated(standing, new, target.change),
        }
    }

    async fn store(
        &mut self,
        tx: &mut Tx,
        target: Target<'a>,
        receivers: &[&'a StudentId],
        new: &CriterionScore,
    ) -> Result<()> {
        for &member in receivers {
            if new.reach == ScoreReach::Group {
                self.keep_private_comment(tx, target, member).await?;
            }
            let entry = CriterionScore { student: member.clone(), ..new.clone() };
            tx.add_criterion_score(&self.ledger.assignment.name, &entry).await?;
        }
        self.stored += 1;
        Ok(())
    }

    /// Records that the group has been given `new`. A member with a score of their own keeps it, unless the points were
    /// typed for that member by name.
    async fn settle_group(
        &mut self,
        tx: &mut Tx,
        target: Target<'a>,
        group: &[&'a StudentId],
        new: &CriterionScore,
        is_changed: bool,
    ) -> Result<()> {
        let Target { student, criterion, change } = target;
        let name = &self.ledger.assignment.name;
        for &member in group {
            let key = (member, criterion.name.as_str());
            self.settled.insert(key);
            let Some(theirs) = self.own_score(target, member) else { continue };
            if member == student && is_typed(change) {
                self.check_replacing(target, theirs, new)?;
                tx.add_criterion_score(name, &only_its_remark(theirs)).await?;
                continue;
            }
            if is_outdated(theirs, new, change) {
                let renewed = CriterionScore { work: new.work.clone(), ..theirs.clone() };
                tx.add_criterion_score(name, &renewed).await?;
            }
            if is_changed && !self.asked.contains_key(&key) {
                self.left_alone.insert(member);
            }
        }
        Ok(())
    }

    /// What was written to a member before they joined the group stays theirs when the group is scored.
    async fn keep_private_comment(&self, tx: &mut Tx, target: Target<'a>, member: &StudentId) -> Result<()> {
        let has_a_newer_one = self
            .logs
            .get(target.student)
            .and_then(|log| log.for_member(member, &target.criterion.name))
            .is_some();
        if let Some(earlier) = self.shared_score(target, &[member])
            && earlier.reach == ScoreReach::Student
            && !earlier.remark.is_empty()
            && !has_a_newer_one
        {
            tx.add_criterion_score(&self.ledger.assignment.name, &only_its_remark(&earlier)).await?;
        }
        Ok(())
    }

    async fn changed(
        &mut self,
        tx: &mut Tx,
        old: &CriterionScore,
        criterion: &Criterion,
        change: &ScoreChange,
    ) -> Result<CriterionScore> {
        let mut new = old.clone();
        if change.clear {
            new.start = None;
            new.comments.clear();
        }
        new.comments.retain(|id| !change.remove_comments.contains(id));
        for id in &change.add_comments {
            if !self.comments.iter().any(|comment| comment.id == *id && comment.criterion == criterion.name) {
                return Err(no_such_comment(*id, &format!("the criterion {}", criterion.name)));
            }
            new.comments.push(*id);
        }
        if let Some(comment) = &change.new_comment {
            new.comments.push(
                add_comment(tx, &self.ledger.assignment.name, criterion, comment, &mut self.comments).await?,
            );
        }
        new.comments.sort();
        new.comments.dedup();
        if let Some(remark) = &change.remark {
            if remark.len() > COMMENT_BYTES {
                return Err(Error::limit(format!("the comment is over the limit of {COMMENT_BYTES} bytes")));
            }
            new.remark = remark.trim_end().into();
        }

        let deducted = deductions(&new.comments, &self.comments);
        let usual_start = new.start.unwrap_or(criterion.points);
        new.start = match change.points {
            Some(points) if points > criterion.points => {
                let cause =
                    format!("{} is out of {}, which is less than {points}", criterion.name, criterion.points);
                return Err(Error::invalid("points", cause));
            }
            // Deductions that go below 0 do not raise the start, so lowering one later gives back only what it took.
            Some(points) if points == score_from(usual_start, deducted, criterion) => Some(usual_start),
            Some(points) => Some(points + deducted),
            None if new.comments.is_empty() => new.start,
            None => Some(usual_start),
        };
        Ok(new)
    }

    /// Nobody replaces a colleague's score without having seen it or being told.
    fn check_replacing(&mut self, target: Target, old: &CriterionScore, new: &CriterionScore) -> Result<()> {
        let Target { student, criterion, change } = target;
        let theirs = criterion_mark(criterion, Some(old), &self.comments);
        match change.seen {
            Some(seen) if seen == old.id => Ok(()),
            Some(_) => {
                let cause = format!(
                    "{} has just saved “{}”, so nothing of yours was saved",
                    old.by,
                    theirs.in_words()
                );
                Err(Error::conflict(cause).advising(Advice::ReplaceScore))
            }
            None if theirs.score.is_none() || (old.account == new.account && old.by == new.by) => Ok(()),
            None => {
                let given = format!("{} on {}", theirs.fraction(), criterion.name);
                if !self.request.replace && !self.staff.access.teaches(self.ledger.assignment.class.as_ref())
                {
                    let cause =
                        format!("{} has given {student} {given} already, so nothing was saved", old.by);
                    return Err(Error::conflict(cause).advising(Advice::ReplaceScore));
                }
                self.warnings.push(format!("this replaces the {given} that {} gave {student}", old.by));
                Ok(())
            }
        }
    }
}

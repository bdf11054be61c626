//! What follows when an assignment's times change: extensions move with a test, and a freeze goes on hiding results.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::model::text::{duration, some_of};
use crate::model::{
    Advice, Assignment, Error, LONGEST_SPAN_SECONDS, Notes, Released, Result, Rules, Ruling, RulingEffect,
};
use crate::scoring::{Ledger, end_as_typed, first_freeze, later, own_times};
use crate::store::Tx;

/// Gives the rules with more time for every student.
pub fn with_added_time(assignment: &Assignment, mut rules: Rules, seconds: i64) -> Result<Rules> {
    if !(1..=LONGEST_SPAN_SECONDS).contains(&seconds) {
        return Err(Error::invalid(
            "added_time",
            "the time to add must be from 1 second to 30 days; to take time back, change the duration or the closing time",
        ));
    }
    if rules.duration.is_none() && rules.deadline(None).is_none() {
        let cause = format!("the assignment {} has no duration or closing time to add to", assignment.name);
        return Err(Error::conflict(cause).advising(Advice::SetClosingTime));
    }
    rules.duration = rules.duration.map(|duration| duration + seconds);
    rules.due = rules.due.map(|due| later(due, seconds));
    rules.closes = rules.closes.map(|closes| later(closes, seconds));
    Ok(rules)
}

/// What a teacher may not expect of a change to students' times. The ledgers are from before and after the change.
pub fn surprises(before: &Ledger, after: &Ledger, now: Timestamp, was_time_added: bool) -> Notes {
    let Assignment { name, rules, released, .. } = &after.assignment;
    let [mut restarted, mut stopped, mut still_up, mut practised, mut informed] =
        [(); 5].map(|()| BTreeSet::new());
    for student in after.contestants().into_iter().chain(before.clocks.keys()) {
        let old = before.times_of(student);
        let new = after.times_of(student);
        if released.has_files() && old.has_closed_by(now) && !new.has_closed_by(now) {
            informed.insert(student);
        }
        let is_waiting = rules.duration.is_some() && new.started.is_none();
        if old.started.is_some() && is_waiting {
            restarted.insert(student);
        } else if old.is_running_at(now) && new.has_closed_by(now) {
            stopped.insert(student);
        } else if was_time_added
            && rules.is_a_test()
            && !is_waiting
            && new.closes > old.closes
            && new.has_closed_by(now)
        {
            still_up.insert(student);
        }
    }
    for attempt in &after.practice {
        let was_closed =
            |ledger: &Ledger| ledger.times_of(&attempt.student).has_closed_by(attempt.timing.handed_in);
        if was_closed(before) && !was_closed(after) && !restarted.contains(&attempt.student) {
            practised.insert(&attempt.student);
        }
    }
    let about = |students: BTreeSet<_>, sentence: &dyn Fn(String) -> String| {
        (!students.is_empty()).then(|| sentence(some_of(&Vec::from_iter(students))))
    };
    let sentences = [
        about(restarted, &|who| {
            format!(
                "this lets {who} start {name} again, with a new clock; what they have submitted still counts, and has used its attempts"
            )
        }),
        about(informed, &|who| {
            format!(
                "you have released the solution or the tests of {name}, and this lets {who} submit for a mark again"
            )
        }),
        about(stopped, &|who| format!("this stops the clock of {who} in {name} at once")),
        about(still_up, &|who| {
            format!(
                "the time of {who} in {name} is still up, because the extra time is counted from when it ran out, not from now"
            )
        }),
        about(practised, &|who| {
            format!(
                "what {who} submitted to {name} for practice still does not count; they must submit it again to earn its mark"
            )
        }),
    ];
    sentences.into_iter().flatten().collect()
}

/// An edit of one assignment's rules, on its way to being stored.
pub struct RulesEdit<'a> {
    pub old: &'a Assignment,
    pub rules: Rules,
    pub notes: &'a mut Notes,
    pub warnings: &'a mut Notes,
}

impl RulesEdit<'_> {
    fn deadline_shift(&self) -> Option<jiff::SignedDuration> {
        Some(self.rules.deadline(None)?.duration_since(self.old.rules.deadline(None)?))
    }

    /// A freeze is counted back from the end, so a later end would show results that it had been hiding. The freeze
    /// grows to prevent that, unless the teacher has changed it themselves.
    pub async fn keep_the_freeze(&mut self, tx: &mut Tx, is_freeze_chosen: bool) -> Result<()> {
        let Assignment { name, rules: old_rules, released, .. } = self.old;
        if old_rules.freeze.is_none() || self.rules.scoreboard.is_none() {
            return Ok(());
        }
        let now = tx.now();
        let first_start = tx.first_start(name).await?;
        let old_freeze = first_freeze(old_rules, first_start);
        let freeze = |rules: &Rules| first_freeze(rules, first_start).unwrap_or(Timestamp::MAX);
        if released.scoreboard {
            if old_freeze <= Some(now) && self.rules.freeze.is_some() && freeze(&self.rules) > now {
                tx.set_released(name, Released { scoreboard: false, ..*released }).await?;
                self.notes.push(format!("the scoreboard of {name} will freeze again before its new end"));
            }
            return Ok(());
        }
        let attempts = tx.ledger(self.old.clone(), None).await?.attempts;
        if attempts.iter().all(|attempt| Some(attempt.timing.handed_in) < old_freeze) {
            return Ok(());
        }
        let ends = self.rules.deadline(None).zip(old_rules.deadline(None));
        let later_end = ends.map(|(new, old)| end_as_typed(new).duration_since(end_as_typed(old)));
        let later_end = later_end.map(|shift| (shift.as_millis() as i64 + 999).div_euclid(1000));
        let longer = self.rules.duration.zip(old_rules.duration).map(|(new, old)| new - old);
        let growth = later_end.max(longer).unwrap_or(0);
        let is_lengthened = longer > Some(0) || ends.is_some_and(|(new, old)| new > old);
        let is_under_way = self.rules.opens <= Some(now);
        if let Some(seconds) =
            self.rules.freeze.as_mut().filter(|_| !is_freeze_chosen && is_under_way && is_lengthened)
        {
            *seconds = (*seconds + growth).clamp(1, LONGEST_SPAN_SECONDS);
            let length = duration(*seconds);
            self.notes
                .push(format!("the scoreboard of {name} stays frozen, so its freeze is now {length} long"));
        } else if Some(freeze(&self.rules)) > old_freeze {
            self.warnings.push(format!("this shows students results that the freeze of {name} was hiding"));
        }
        Ok(())
    }

    /// In an exam, a timed test or a contest, each extension stays as far after the usual end as it was.
    pub async fn move_extensions(&mut self, tx: &mut Tx, by: &str, label: Option<&str>) -> Result<()> {
        let Some(shift) = self.deadline_shift().filter(|shift| !shift.is_zero()) else { return Ok(()) };
        if !self.old.rules.is_a_test() && !self.rules.is_a_test() {
            return Ok(());
        }
        let mut moved = Vec::new();
        for (student, clock) in tx.clocks(self.old, None).await? {
            let extension = own_times(&self.old.rules, &clock).extension;
            let Some(due) = extension.filter(|due| Some(*due) > self.old.rules.deadline(None)) else {
                continue;
            };
            let ruling = Ruling {
                assignment: self.old.name.clone(),
                student: student.clone(),
                effect: RulingEffect::Extend(due.saturating_add(shift).unwrap_or(due)),
                reason: "the extension moved with the end of the test".into(),
                comment: None,
                by: by.into(),
                label: label.map(String::from),
                created: tx.now(),
            };
            tx.add_ruling(&ruling).await?;
            moved.push(student);
        }
        moved.sort();
        if !moved.is_empty() {
            let name = &self.old.name;
            self.notes.push(format!("each extension in {name} moves with its end, for {}", some_of(&moved)));
        }
        Ok(())
    }
}

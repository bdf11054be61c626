//! The one policy on what students may see of an assignment, and when.
//!
//! Every view of a student's results, the projector, and every warning to a teacher about them asks a [`Disclosure`].

use std::collections::HashMap;

use jiff::Timestamp;

use super::Ledger;
use crate::model::{FeedbackLevel, PublishedMark, Rules, StudentId, VisibleMarks, Withheld};

/// What one assignment's students may see at one moment.
pub struct Disclosure {
    pub rules: Rules,
    /// The assignment's class is archived, so nobody can submit.
    pub archived: bool,
    /// Everybody's, oldest first. Like `first_published`, it matters only for an exam.
    pub extensions: Vec<Extension>,
    pub first_published: Option<Timestamp>,
    pub now: Timestamp,
}

/// One student's own due time.
pub struct Extension {
    pub student: StudentId,
    /// When it was given, or came here with a student who changed class.
    pub given: Timestamp,
    pub due: Timestamp,
}

/// What a try tells a student, beyond what their program printed and how it did on the samples.
#[derive(Clone, Copy)]
pub struct TryFeedback {
    /// The right answer and a verdict are given for the student's own input.
    pub judges_own_input: bool,
    pub gives_hints: bool,
}

impl TryFeedback {
    pub const NONE: Self = Self { judges_own_input: false, gives_hints: false };
}

impl Disclosure {
    /// The first moment from `published` on at which nobody could still sit the exam.
    /// An extension that is given after that takes nothing back from those who have seen it.
    pub fn shown_from(&self, published: Timestamp) -> Timestamp {
        let Some(closes) = self.rules.closes.filter(|_| self.rules.exam) else { return published };
        let mut shown_from = published.max(closes);
        let mut own_ends = HashMap::new();
        for extension in &self.extensions {
            if extension.given > shown_from {
                break;
            }
            own_ends.insert(&extension.student, extension.due);
            shown_from =
                own_ends.values().copied().fold(published.max(closes).max(extension.given), Timestamp::max);
        }
        shown_from
    }

    fn has_come_out(&self, published: Timestamp) -> bool {
        let shown_from = self.shown_from(published);
        shown_from == published || shown_from < self.now
    }

    pub fn shows(&self, mark: &PublishedMark) -> bool {
        mark.withdrawn.is_none() && self.has_come_out(mark.created)
    }

    fn closing_time_for(&self, student: &StudentId) -> Option<Timestamp> {
        let own = self.extensions.iter().rfind(|extension| extension.student == *student);
        self.rules.closing_time(own.map(|own| own.due))
    }

    pub fn withheld_from(&self, student: &StudentId) -> Option<Withheld> {
        let is_sitting = self.closing_time_for(student).is_some_and(|closes| self.now <= closes);
        match self.first_published {
            _ if !self.rules.exam => None,
            None => Some(Withheld::UntilPublished),
            Some(published) => (is_sitting || !self.has_come_out(published)).then_some(Withheld::UntilClosed),
        }
    }

    /// The marks that a student sees. `ledger` and `published` are that student's alone.
    pub fn visible_marks(
        &self,
        student: &StudentId,
        ledger: &Ledger,
        published: &[PublishedMark],
    ) -> VisibleMarks {
        let published = self.last_shown(published);
        let current = match self.withheld_from(student) {
            Some(withheld) => Err(withheld),
            None => Ok(ledger
                .clone()
                .without_overrides_after(published.map(|given| given.created))
                .mark_of(student)),
        };
        VisibleMarks { published: published.map(|given| given.mark.clone()), current }
    }

    /// The latest of a student's published marks that they may see.
    pub fn last_shown<'a>(&self, published: &'a [PublishedMark]) -> Option<&'a PublishedMark> {
        published.iter().filter(|given| self.shows(given)).max_by_key(|given| given.created)
    }

    /// Whether marks that were published while the exam was open had not yet come out at `time`.
    pub fn was_waiting_at(&self, published: Timestamp, time: Timestamp) -> bool {
        let shown_from = self.shown_from(published);
        published < shown_from && time <= shown_from
    }

    /// The student is sitting this exam, so their other assignments on its problems must give them no help.
    pub fn is_being_sat_by(&self, student: &StudentId) -> bool {
        let has_opened = self.rules.opens <= Some(self.now);
        let has_closed = self.closing_time_for(student).is_some_and(|closes| self.now > closes);
        has_opened && !has_closed && !self.archived && self.withheld_from(student).is_some()
    }

    /// The assignment is an exam that somebody can still submit to.
    pub fn is_being_sat(&self) -> bool {
        let mut own_ends = HashMap::new();
        own_ends.extend(self.extensions.iter().map(|extension| (&extension.student, extension.due)));
        let last_end = self.rules.closing_time(own_ends.into_values().max());
        self.rules.exam && !self.archived && last_end.is_none_or(|end| self.now <= end)
    }

    /// The class's results may be shown to all of its students at once, as on a projector.
    pub fn shows_class_results(&self) -> bool {
        let is_over = self.first_published.is_some_and(|published| self.has_come_out(published))
            && !self.is_being_sat();
        !self.rules.exam || is_over
    }

    /// A student who can still submit would see their results as soon as the marks were published.
    pub fn publishing_reveals_results_early(&self) -> bool {
        self.is_being_sat() && self.rules.closes.is_none()
    }

    /// This does not depend on the time, because other classes may still have to sit the same exam.
    pub fn try_feedback(rules: &Rules) -> TryFeedback {
        // A verdict would give the answer to any input that a student can guess, or has been given on a sheet.
        let judges_own_input = !rules.exam && !rules.sheets && rules.feedback != FeedbackLevel::Scores;
        TryFeedback { judges_own_input, gives_hints: !rules.exam }
    }

    /// What a statement tells students about when they will see their results.
    pub fn notice(rules: &Rules) -> Option<&'static str> {
        rules
            .exam
            .then_some(
                "This is an exam: you see only your results on the samples until the marks are published.",
            )
            .or(rules.feedback.in_words())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// An exam that closes at 10. Each extension is its student, when it was given, and when it ends.
    fn exam(published: i64, extensions: &[(&str, i64, i64)], now: i64) -> Disclosure {
        let extension = |&(student, given, due): &(&str, i64, i64)| Extension {
            student: StudentId::new(student).unwrap(),
            given: at(given),
            due: at(due),
        };
        let rules = Rules { exam: true, closes: Some(at(10)), ..Rules::default() };
        Disclosure {
            rules,
            archived: false,
            extensions: extensions.iter().map(extension).collect(),
            first_published: Some(at(published)),
            now: at(now),
        }
    }

    #[test]
    fn marks_come_out_when_the_last_extension_ends() {
        for (published, extensions, shown_from) in [
            (12, &[][..], 12),
            (5, &[], 10),
            (5, &[("s1", 1, 20), ("s2", 2, 15)], 20),
            (5, &[("s1", 1, 20), ("s2", 18, 30)], 30),
            (5, &[("s1", 1, 90), ("s1", 14, 12)], 14),
            (12, &[("s1", 13, 30)], 12),
        ] {
            assert_eq!(
                exam(published, extensions, 0).shown_from(at(published)),
                at(shown_from),
                "{extensions:?}"
            );
        }
    }

    #[test]
    fn one_who_sits_it_after_the_others_have_their_marks_sees_nothing_until_their_own_end() {
        let withheld =
            |student, now| exam(12, &[("s1", 13, 30)], now).withheld_from(&StudentId::new(student).unwrap());
        assert_eq!(
            [withheld("s1", 30), withheld("s2", 30), withheld("s1", 31)],
            [Some(Withheld::UntilClosed), None, None]
        );
    }
}

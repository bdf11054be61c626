//! When students may see an assignment's results and published marks.

use std::collections::HashMap;

use jiff::Timestamp;

use crate::model::{PublishedMark, Rules, StudentId};

/// What one assignment's students may see at one moment.
pub struct Disclosure {
    pub rules: Rules,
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

/// Why a student sees only the samples of their runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withheld {
    UntilPublished,
    UntilClosed,
}

impl Withheld {
    pub fn why(self) -> &'static str {
        match self {
            Self::UntilPublished => {
                "this is an exam: only the samples are shown until the marks are published"
            }
            Self::UntilClosed => "this is an exam: only the samples are shown until everybody's time is up",
        }
    }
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

    pub fn withheld_from(&self, student: &StudentId) -> Option<Withheld> {
        let own = self.extensions.iter().rfind(|extension| extension.student == *student);
        let is_sitting =
            self.rules.closing_time(own.map(|own| own.due)).is_some_and(|closes| self.now <= closes);
        match self.first_published {
            _ if !self.rules.exam => None,
            None => Some(Withheld::UntilPublished),
            Some(published) => (is_sitting || !self.has_come_out(published)).then_some(Withheld::UntilClosed),
        }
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

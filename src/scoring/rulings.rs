//! What a student's rulings come to, when later ones have undone earlier ones.

use jiff::Timestamp;

use crate::model::{Rules, Ruling, RulingKind, SubmissionId, SuiteName};

/// One student's rulings in one assignment, oldest first.
#[derive(Clone, Default)]
pub struct Rulings(pub Vec<Ruling>);

impl Rulings {
    fn last(&self, is_relevant: impl Fn(&Ruling) -> bool) -> Option<&Ruling> {
        self.0.iter().rfind(|ruling| is_relevant(ruling))
    }

    /// Their own due time.
    pub fn extension(&self) -> Option<Timestamp> {
        self.last(|ruling| ruling.kind == RulingKind::Extend)?.due
    }

    /// The ruling that sets the score or excuses them, if one stands.
    pub fn on_the_mark(&self) -> Option<&Ruling> {
        self.last(|ruling| ruling.kind.decides_the_mark()).filter(|ruling| ruling.kind != RulingKind::Clear)
    }

    pub fn extra_attempts(&self, part: &SuiteName) -> i64 {
        let on_part = self.0.iter().filter(|ruling| ruling.part.as_ref().is_none_or(|named| named == part));
        on_part.filter_map(|ruling| ruling.attempts).sum()
    }

    /// How many of their submissions for a part count.
    pub fn cap(&self, rules: &Rules, part: &SuiteName) -> Option<usize> {
        rules.attempts.map(|cap| cap.saturating_add(self.extra_attempts(part).max(0)) as usize)
    }

    pub fn is_void(&self, submission: SubmissionId) -> bool {
        self.last(|ruling| ruling.submission == Some(submission))
            .is_some_and(|ruling| ruling.kind == RulingKind::Void)
    }
}

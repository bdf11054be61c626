//! What a student's rulings come to, when later ones have undone earlier ones.

use jiff::Timestamp;

use crate::model::{Ruling, RulingKind, SubmissionId};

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

    /// The ruling that sets the score, if one stands.
    pub fn set_score(&self) -> Option<&Ruling> {
        let last = self.last(|ruling| matches!(ruling.kind, RulingKind::Set | RulingKind::Clear));
        last.filter(|ruling| ruling.kind == RulingKind::Set)
    }

    pub fn is_void(&self, submission: SubmissionId) -> bool {
        self.last(|ruling| ruling.submission == Some(submission))
            .is_some_and(|ruling| ruling.kind == RulingKind::Void)
    }
}

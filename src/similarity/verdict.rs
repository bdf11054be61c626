//! How alike two programs are by what they share, and whether that is worth a teacher's time.

use super::features::Aspect::{self, LongRun, Name, Phrase, ShortRun, Spacing};
use super::index::{ByAspect, Shared};

/// A program with fewer long runs of its own is too short to tell by its structure. That is two or three lines.
pub const LEAST_RUNS: usize = 36;

/// So many rare long runs are a program's worth, and so many a page's.
const A_SHORT_PROGRAM: f32 = 60.0;
const A_PAGE: f32 = 450.0;

/// A pair is flagged if its structures are so alike, and it shares so many telling runs.
const ENOUGH_TO_FLAG: [(f32, u32); 3] = [(0.9, 30), (0.6, 50), (0.3, 200)];

/// Two programs, by their own weights and what they share.
pub struct PairOverlap<'a> {
    pub shared: &'a Shared,
    pub totals: [&'a ByAspect; 2],
}

impl PairOverlap<'_> {
    /// The cosine over these. `None` if neither program has any.
    fn in_respect_of(&self, aspects: &[Aspect]) -> Option<f32> {
        let sum = |weights: &ByAspect| aspects.iter().map(|&aspect| weights[aspect as usize]).sum::<f32>();
        let shared = sum(&self.shared.weight);
        let [first, second] = self.totals.map(|total| sum(total).max(shared));
        (first + second > 0.0).then(|| if shared > 0.0 { shared / (first * second).sqrt() } else { 0.0 })
    }

    fn structure(&self) -> f32 {
        self.in_respect_of(&[ShortRun, LongRun]).unwrap_or(0.0)
    }

    /// Structure, names, phrases and spacing each have an equal say.
    fn overall(&self) -> f32 {
        let aspects = [&[ShortRun, LongRun][..], &[Name], &[Phrase], &[Spacing]]
            .map(|aspects| self.in_respect_of(aspects));
        aspects.iter().flatten().sum::<f32>() / aspects.iter().flatten().count().max(1) as f32
    }

    /// Any one of three things makes a pair alike: an overall overlap, one structure under other names and
    /// layout, or a long stretch within programs that are otherwise unlike.
    pub fn score(&self) -> f32 {
        let long_runs = self.shared.weight[LongRun as usize];
        let same_structure = 0.99 * self.structure().powi(3) * (long_runs / A_SHORT_PROGRAM).min(1.0);
        let long_stretch = 1.0 - (-long_runs / A_PAGE).exp();
        1.0 - [self.overall(), same_structure, long_stretch]
            .iter()
            .map(|reason| 1.0 - reason)
            .product::<f32>()
    }

    /// Only what is rare in the class can flag a pair.
    pub fn is_worth_a_look(&self, is_too_short: bool) -> bool {
        let Shared { telling_runs, rare_phrases, rare_features, .. } = *self.shared;
        if rare_features == 0 {
            return false;
        }
        let structure = self.structure();
        let by_structure =
            ENOUGH_TO_FLAG.iter().any(|&(alike, runs)| structure >= alike && telling_runs >= runs);
        // Even a short program gives itself away by a remark in its writer's own words.
        let has_own_marks = if is_too_short { rare_phrases >= 5 } else { rare_features >= 5 };
        by_structure || (structure >= 0.9 && self.overall() >= 0.95 && has_own_marks)
    }
}

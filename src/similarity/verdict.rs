//! How similar two programs are by what they share, and whether that is worth a teacher's time.

use super::features::Aspect::{self, Comment, LongRun, Name, Oddity, ShortRun, Spacing};
use super::index::{ByAspect, Shared};

/// A program with fewer long runs of its own is called too short to tell. That is two or three lines.
pub const LEAST_RUNS: usize = 28;

const STRUCTURE: &[Aspect] = &[ShortRun, LongRun];

/// The share that each aspect of wording has in the overall overlap. The structure has the rest.
const WORDING_SHARES: [(Aspect, f32); 4] =
    [(Name, 0.25), (Comment, 0.2), (Aspect::String, 0.1), (Spacing, 0.1)];
const STRUCTURE_SHARE: f32 = 0.35;

/// The weight of the long runs in a short program, and in a very long stretch.
const SHORT_PROGRAM_RUNS: f32 = 40.0;
const LONG_STRETCH_RUNS: f32 = 1500.0;

/// One set of minimums that flags a pair.
struct Rule {
    /// Other programs in the same language. It takes several to show what is usual for the task.
    peers: usize,
    /// The cosine of the two structures.
    structure: f32,
    /// Long runs that are rare in the class.
    long_runs: f32,
    /// Different short runs that end in an operator, a keyword or a new library call.
    decisions: u32,
    /// Those of them that are rare.
    rare_decisions: f32,
    /// Points for rare comments, oddities, names and strings.
    wording: f32,
}

const NO_MINIMUM: Rule =
    Rule { peers: 0, structure: 0.0, long_runs: 0.0, decisions: 0, rare_decisions: 0.0, wording: 0.0 };

const ENOUGH_PEERS: usize = 6;

/// Structure alone flags a pair only if there is more of it than a textbook method has. A sieve, a binary search or a
/// simple sort makes 15 to 34 decisions in 60 to 110 long runs, with its input and output.
const RULES: [Rule; 6] = [
    Rule { structure: NEARLY_THE_SAME, long_runs: 60.0, decisions: 35, rare_decisions: 12.0, ..NO_MINIMUM },
    Rule { structure: 0.6, long_runs: 60.0, rare_decisions: 35.0, ..NO_MINIMUM },
    Rule { structure: 0.4, long_runs: 250.0, ..NO_MINIMUM },
    Rule { peers: ENOUGH_PEERS, structure: 0.6, long_runs: 175.0, ..NO_MINIMUM },
    Rule {
        peers: ENOUGH_PEERS,
        structure: 0.4,
        long_runs: LONG_ENOUGH_FOR_NAMES,
        wording: 9.0,
        ..NO_MINIMUM
    },
    Rule { structure: NEARLY_THE_SAME, wording: 9.0, ..NO_MINIMUM },
];

/// Strings alone do not flag a pair, since two students may both take their prompts from the statement.
const MOST_STRING_POINTS: f32 = 6.0;

const NEARLY_THE_SAME: f32 = 0.85;

/// In a pair that shares this many rare long runs, a shared name counts even if other names were changed.
const LONG_ENOUGH_FOR_NAMES: f32 = 85.0;

/// Two programs, by their own weights and what they share.
pub struct PairOverlap<'a> {
    pub shared: &'a Shared,
    pub totals: [&'a ByAspect; 2],
    /// How many other programs there are for the same problem in the same language.
    pub peers: usize,
}

impl PairOverlap<'_> {
    /// The weight that is shared, then the totals of the smaller and the larger program.
    fn weights(&self, aspects: &[Aspect]) -> [f32; 3] {
        let sum = |weights: &ByAspect| aspects.iter().map(|&aspect| weights[aspect as usize]).sum::<f32>();
        let shared = sum(&self.shared.weight);
        let [first, second] = self.totals.map(|total| sum(total).max(shared));
        [shared, first.min(second), first.max(second)]
    }

    fn cosine(&self, aspects: &[Aspect]) -> f32 {
        let [shared, smaller, larger] = self.weights(aspects);
        if shared > 0.0 { shared / (smaller * larger).sqrt() } else { 0.0 }
    }

    /// Like the cosine, but it matters less that one program is longer. Rewording often adds or drops code.
    fn containment(&self, aspects: &[Aspect]) -> f32 {
        let [shared, smaller, larger] = self.weights(aspects);
        if shared > 0.0 { shared / smaller * (smaller / larger).sqrt().sqrt() } else { 0.0 }
    }

    /// Any one of three things makes a pair similar: an overall overlap, one structure under other names and
    /// layout, or a long stretch within programs that otherwise differ.
    pub fn score(&self) -> f32 {
        let wording: f32 = WORDING_SHARES.iter().map(|&(aspect, share)| share * self.cosine(&[aspect])).sum();
        let overall = (STRUCTURE_SHARE * self.containment(STRUCTURE) + wording).min(1.0);
        let long_runs = self.shared.weight[LongRun as usize];
        let same_structure =
            0.99 * self.cosine(STRUCTURE).powi(3) * (long_runs / SHORT_PROGRAM_RUNS).min(1.0);
        let long_stretch = 1.0 - (-long_runs / LONG_STRETCH_RUNS).exp();
        1.0 - (1.0 - overall) * (1.0 - same_structure) * (1.0 - long_stretch)
    }

    pub fn is_worth_a_look(&self, is_identical: bool) -> bool {
        if self.shared.points == ByAspect::default() {
            return false;
        }
        let structure = if is_identical { 1.0 } else { self.cosine(STRUCTURE) };
        let wording = self.wording_points();
        RULES.iter().any(|rule| {
            self.peers >= rule.peers
                && structure >= rule.structure
                && self.points(LongRun) >= rule.long_runs
                && self.shared.decisions >= rule.decisions
                && self.points(ShortRun) >= rule.rare_decisions
                && wording >= rule.wording
        })
    }

    fn points(&self, aspect: Aspect) -> f32 {
        self.shared.points[aspect as usize]
    }

    /// Two honest students may share a few names, a phrase or a prompt, so those count only if nearly all of them match.
    fn wording_points(&self) -> f32 {
        let has_peers = self.peers >= ENOUGH_PEERS;
        let is_long = has_peers && self.points(LongRun) >= LONG_ENOUGH_FOR_NAMES;
        let mut total = self.points(Oddity);
        for aspect in [Comment, Name] {
            if is_long || self.cosine(&[aspect]) >= NEARLY_THE_SAME {
                total += self.points(aspect);
            }
        }
        // In a small class, the strings that the task dictates would look rare.
        if has_peers && self.cosine(&[Aspect::String]) >= NEARLY_THE_SAME {
            total += self.points(Aspect::String).min(MOST_STRING_POINTS);
        }
        total
    }
}

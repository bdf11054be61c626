//! Keeps the flagged and the most similar pairs, and joins flagged pairs into groups.

use crate::model::{SimilarGroup, SimilarPair};

/// How many pairs are kept if no limit is given. Flagged pairs are then kept even beyond this.
const USUAL_LIMIT: usize = 20;

/// The best pairs so far. The list is cut back from time to time, so its size depends on the limit.
pub struct PairRanking {
    pairs: Vec<SimilarPair>,
    limit: usize,
    keeps_the_flagged: bool,
    /// An unflagged pair that scores this little can no longer be kept.
    floor: f64,
    /// A union-find forest of the flagged pairs. The program at the head of a group is its own leader.
    leaders: Vec<u32>,
    pub flagged: i64,
}

impl PairRanking {
    pub fn new(programs: usize, limit: Option<u32>) -> Self {
        let keeps_the_flagged = limit.is_none();
        let limit = limit.map_or(USUAL_LIMIT, |limit| if limit == 0 { usize::MAX } else { limit as usize });
        // Pairs with nothing in common are listed only if the caller gives a limit.
        let floor = if keeps_the_flagged { 0.0 } else { -1.0 };
        let leaders = (0..programs as u32).collect();
        Self { pairs: Vec::new(), limit, keeps_the_flagged, floor, leaders, flagged: 0 }
    }

    /// Whether a pair with nothing in common might still be kept.
    pub fn has_room(&self) -> bool {
        self.floor < 0.0
    }

    pub fn add(&mut self, pair: SimilarPair) {
        if pair.is_flagged {
            self.flagged += 1;
            let [first, second] = [pair.first, pair.second].map(|program| self.head(program));
            self.leaders[first.max(second) as usize] = first.min(second);
        }
        if pair.score > self.floor || pair.is_flagged {
            self.pairs.push(pair);
        }
        if self.pairs.len() > self.limit.saturating_add(self.flagged as usize + 100).saturating_mul(2) {
            self.cut();
        }
    }

    fn head(&self, mut program: u32) -> u32 {
        while self.leaders[program as usize] != program {
            program = self.leaders[program as usize];
        }
        program
    }

    fn cut(&mut self) {
        self.pairs.sort_unstable_by(|a, b| {
            let by_flag = b.is_flagged.cmp(&a.is_flagged);
            by_flag.then(b.score.total_cmp(&a.score)).then((a.first, a.second).cmp(&(b.first, b.second)))
        });
        if let Some(last) = self.pairs.get(self.limit - 1) {
            self.floor = if last.is_flagged { f64::INFINITY } else { last.score };
            let rest = self.pairs.split_off(self.limit);
            self.pairs.extend(rest.into_iter().filter(|pair| pair.is_flagged && self.keeps_the_flagged));
        }
    }

    /// The pairs, flagged ones first and then by score, and the groups of more than two.
    pub fn finish(mut self) -> (Vec<SimilarPair>, Vec<SimilarGroup>) {
        self.cut();
        let mut groups = vec![SimilarGroup { programs: Vec::new() }; self.leaders.len()];
        (0..self.leaders.len() as u32)
            .for_each(|program| groups[self.head(program) as usize].programs.push(program));
        groups.retain(|group| group.programs.len() > 2);
        (self.pairs, groups)
    }
}

//! Makes a failing input smaller, one step at a time.

use super::{Instance, parse};

/// Shrinking stops after this many steps, even if the input could be smaller.
const MOST_STEPS: usize = 2000;

/// Orders inputs by how many numbers they have, and then by how large those are.
fn size(values: &[i64]) -> (usize, u64, u128) {
    let sizes = || values.iter().map(|value| value.unsigned_abs());
    (values.len(), sizes().max().unwrap_or(0), sizes().map(u128::from).sum())
}

impl Instance {
    /// Valid instances that are smaller than this one, with the largest changes first.
    pub fn simpler(&self) -> impl Iterator<Item = Self> {
        let problem = self.problem;
        let values = &self.values;
        // One number moves towards zero: all the way, then by a half, a quarter and so on.
        let nudged = (0..64).flat_map(move |shift| {
            (0..values.len()).filter(move |&at| values[at].unsigned_abs() >> shift > 0).map(move |at| {
                let mut nudged = values.clone();
                nudged[at] -= (i128::from(values[at]) / (1 << shift)) as i64;
                nudged
            })
        });
        let smaller = problem
            .simplified(values)
            .into_iter()
            .chain(nudged)
            .filter(|simpler| size(simpler) < size(values));
        smaller
            .map(move |values| Self { problem, values })
            .filter(move |simpler| parse(simpler.clean_form().as_bytes(), Some(problem)).is_ok())
    }

    /// Makes the instance as small as possible while `still_fails` holds.
    pub fn shrunk(mut self, still_fails: impl Fn(&Self) -> bool) -> Self {
        for _ in 0..MOST_STEPS {
            let Some(simpler) = self.simpler().find(&still_fails) else { break };
            self = simpler;
        }
        self
    }
}

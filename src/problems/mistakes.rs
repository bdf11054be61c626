//! Known mistakes. Each is modelled by functions that give the answers of a program with that mistake.

use super::{Bounds, Problem, Rng};
use crate::model::Answer;

/// One way of making a mistake, such as on one axis or with one sign. It takes valid input.
pub type Variant = Box<dyn Fn(&[i64]) -> Answer + Send + Sync>;

/// One known mistake, in all the forms that it takes.
pub struct Mistake {
    /// Stored and printed, so it never changes.
    pub id: &'static str,
    /// Points a student at the fault without giving the solution.
    pub hint: &'static str,
    pub variants: Vec<Variant>,
}

impl Mistake {
    /// One variant for each of `choices`.
    pub(super) fn new<T: Send + Sync + 'static>(
        id: &'static str,
        hint: &'static str,
        choices: impl IntoIterator<Item = T>,
        answer: fn(&T, &[i64]) -> Answer,
    ) -> Self {
        let variants = choices
            .into_iter()
            .map(|choice| Box::new(move |values: &[i64]| answer(&choice, values)) as Variant);
        Self { id, hint, variants: variants.collect() }
    }
}

/// A variant may try every pair, so it is given no input with more numbers than this.
pub const LARGEST_MODELLED: usize = 6001;

/// How many tricky cases are tried before concluding that no case within the bounds catches a mistake.
const TRIES: usize = 3000;

/// Finds small cases within the bounds that the variants get wrong. `needs` says how many each variant should fail.
pub fn find_catchers(
    problem: &dyn Problem,
    bounds: &Bounds,
    mut needs: Vec<(&Variant, usize)>,
    rng: &mut Rng,
) -> Vec<Vec<i64>> {
    let mut found = Vec::new();
    for _ in 0..TRIES {
        needs.retain(|(_, needed)| *needed > 0);
        if needs.is_empty() {
            break;
        }
        let Some(values) = problem.tricky(rng, bounds).filter(|values| !found.contains(values)) else {
            continue;
        };
        let answer = problem.answer(&values);
        let mut catches_any = false;
        for (variant, needed) in &mut needs {
            if variant(&values) != answer {
                *needed -= 1;
                catches_any = true;
            }
        }
        if catches_any {
            found.push(values);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::ALL;

    #[test]
    fn every_variant_changes_some_answer() {
        for problem in ALL {
            for mistake in problem.mistakes() {
                for (number, variant) in mistake.variants.iter().enumerate() {
                    let found = find_catchers(
                        problem,
                        &Bounds::default(),
                        vec![(variant, 1)],
                        &mut Rng::new(b"shows"),
                    );
                    assert!(!found.is_empty(), "variant {number} of {} is never wrong", mistake.id);
                }
            }
        }
    }
}

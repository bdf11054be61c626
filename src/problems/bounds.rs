//! How large the inputs of a group may be.

use std::ops::RangeInclusive;

use super::{Instance, Problem};
use crate::model::Bound;

/// Something about an input that a suite can bound, such as its number of rows.
pub struct InputMeasure {
    pub name: &'static str,
    /// The range that the problem itself allows.
    pub widest: RangeInclusive<i64>,
    /// The range that is small enough to work through by hand.
    pub small: RangeInclusive<i64>,
    /// Extracts the measure's values from one input.
    pub of: fn(&[i64]) -> Vec<i64>,
}

/// The bounds of one group. A measure with no bound may take any value that the problem allows.
#[derive(Clone, Debug, Default)]
pub struct Bounds(Vec<Bound>);

impl Bounds {
    pub fn of_group(all: &[Bound], group: &str) -> Self {
        Self(all.iter().filter(|bound| bound.group == group).cloned().collect())
    }

    /// Narrows these bounds to inputs that can be worked through by hand.
    pub fn small(&self, problem: &dyn Problem) -> Self {
        let narrow = |measure: &&InputMeasure| Bound {
            group: String::new(),
            measure: measure.name.into(),
            least: *measure.small.start(),
            most: *measure.small.end(),
        };
        Self(self.0.iter().cloned().chain(problem.definition().measures.iter().map(narrow)).collect())
    }

    pub fn range(&self, measure: &InputMeasure) -> RangeInclusive<i64> {
        let stated = self.0.iter().filter(|bound| bound.measure == measure.name);
        let (least, most) = stated.fold(measure.widest.clone().into_inner(), |(least, most), bound| {
            (least.max(bound.least), most.min(bound.most))
        });
        least..=most
    }

    /// The first way in which an input is out of bounds.
    pub fn breach(&self, instance: &Instance) -> Option<String> {
        instance.problem.definition().measures.iter().find_map(|measure| {
            let range = self.range(measure);
            let value = (measure.of)(&instance.values).into_iter().find(|value| !range.contains(value))?;
            Some(format!("{}: {value} is outside {} to {}", measure.name, range.start(), range.end()))
        })
    }
}

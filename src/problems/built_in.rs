//! Suites that are generated, so that grading needs no test files.

use super::{ALL, Bounds, Instance, Problem, Rng};
use crate::model::{Answer, Bound, NewCase, Points, SAMPLE_GROUP};

/// Goes up with any change to what is generated, so that data folders get a new version.
pub const REVISION: u32 = 1;

/// How many cases of a group should catch each variant of a mistake.
const CATCHERS: usize = 2;

/// The recipe for one built-in suite.
pub struct BuiltIn {
    pub name: &'static str,
    pub samples: &'static [&'static [i64]],
    pub subtasks: &'static [Subtask],
}

/// The recipe for one group of a built-in suite.
pub struct Subtask {
    pub points: i64,
    /// Each measure's name, with its least and its greatest value.
    pub bounds: &'static [(&'static str, i64, i64)],
    /// Makes the group's first cases. More are added to catch each known mistake that matters within the bounds.
    pub cases: fn(&mut Rng, &Bounds) -> Vec<Vec<i64>>,
}

/// The suite that a [`BuiltIn`] recipe generates.
pub struct GeneratedSuite {
    pub cases: Vec<NewCase>,
    pub points: Vec<Points>,
    pub bounds: Vec<Bound>,
}

pub fn built_in_suites() -> impl Iterator<Item = (&'static dyn Problem, &'static BuiltIn)> {
    ALL.into_iter().flat_map(|problem| problem.definition().suites.iter().map(move |suite| (problem, suite)))
}

pub fn find_built_in(name: &str) -> Option<(&'static dyn Problem, &'static BuiltIn)> {
    built_in_suites().find(|(_, suite)| suite.name == name)
}

impl BuiltIn {
    /// Uses `secret` as the seed. Without one, the result is the public suite.
    pub fn generate(&self, problem: &'static dyn Problem, secret: Option<&str>) -> GeneratedSuite {
        let mut rng = Rng::new(secret.unwrap_or(self.name).as_bytes());
        let case = |group: &str, number: String, values: Vec<i64>| NewCase {
            name: format!("{group}/{number}"),
            group: group.into(),
            problem: problem.id().to_string(),
            input: Instance { problem, values }.clean_form().into(),
            ..NewCase::default()
        };
        let samples = self
            .samples
            .iter()
            .zip(1..)
            .map(|(values, n): (_, u32)| case(SAMPLE_GROUP, n.to_string(), values.to_vec()));
        let mut suite = GeneratedSuite { cases: samples.collect(), points: Vec::new(), bounds: Vec::new() };
        for (subtask, number) in self.subtasks.iter().zip(1u32..) {
            let group = number.to_string();
            let stated = subtask.bounds.iter();
            suite.bounds.extend(stated.map(|&(measure, least, most)| Bound {
                group: group.clone(),
                measure: measure.into(),
                least,
                most,
            }));
            let bounds = Bounds::of_group(&suite.bounds, &group);
            let mut cases = (subtask.cases)(&mut rng, &bounds);
            add_catchers(problem, &bounds, &mut cases, &mut rng);
            rng.shuffle(&mut cases);
            suite.cases.extend(
                cases.into_iter().zip(1u32..).map(|(values, n)| case(&group, format!("{n:02}"), values)),
            );
            suite.points.push(Points::whole(subtask.points));
        }
        suite
    }
}

/// Adds cases until each variant of each known mistake fails [`CATCHERS`] of them, where the bounds allow that.
fn add_catchers(problem: &'static dyn Problem, bounds: &Bounds, cases: &mut Vec<Vec<i64>>, rng: &mut Rng) {
    let variants: Vec<_> = problem.mistakes().iter().flat_map(|mistake| &mistake.variants).collect();
    let small = |values: &&Vec<i64>| values.len() < 100;
    let solved: Vec<(&Vec<i64>, Answer)> =
        cases.iter().filter(small).map(|values| (values, problem.answer(values))).collect();
    let still_needs = |variant: &&super::Variant| {
        CATCHERS.saturating_sub(solved.iter().filter(|(values, answer)| variant(values) != *answer).count())
    };
    let needs = variants.iter().map(|variant| (*variant, still_needs(variant))).collect();
    let found = super::find_catchers(problem, bounds, needs, rng);
    for values in found {
        if !cases.contains(&values) {
            cases.push(values);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::parse;

    #[test]
    fn the_public_suites_are_pinned_to_their_revision() {
        let digest = |(problem, suite): (_, &BuiltIn)| {
            let GeneratedSuite { cases, points, bounds } = suite.generate(problem, None);
            let cases: Vec<_> = cases.iter().map(|case| (&case.name, &case.input)).collect();
            format!(
                "{} {} {}",
                suite.name,
                cases.len(),
                &blake3::hash(format!("{cases:?}{points:?}{bounds:?}").as_bytes()).to_hex()[..12]
            )
        };
        // If this fails because a generator was changed on purpose, raise REVISION too.
        assert_eq!(
            (REVISION, built_in_suites().map(digest).collect::<Vec<_>>().join(", ").as_str()),
            (1, "snap 53 7cbeef1dfbb1, clash 89 37693c36f56d, clash-exact 96 87d8d2a5d4d2")
        );
    }

    /// The mistakes that get a group's points, by group.
    fn survivors(name: &str, secret: Option<&str>) -> Vec<Vec<&'static str>> {
        let (problem, suite) = find_built_in(name).unwrap();
        let generated = suite.generate(problem, secret);
        let in_group = |number: usize| {
            let bounds = Bounds::of_group(&generated.bounds, &number.to_string());
            let cases = generated.cases.iter().filter(|case| case.group == number.to_string());
            let mut instances: Vec<Instance> =
                cases.map(|case| parse(&case.input, Some(problem)).unwrap().instance).collect();
            instances.iter().for_each(|instance| assert_eq!(bounds.breach(instance), None));
            instances.sort_by_key(|instance| instance.values.len());
            instances.truncate(instances.partition_point(|instance| instance.values.len() < 100));
            let passes = |variant: &crate::problems::Variant| {
                instances.iter().all(|case| variant(&case.values) == problem.answer(&case.values))
            };
            problem
                .mistakes()
                .iter()
                .filter(|mistake| mistake.variants.iter().any(passes))
                .map(|mistake| mistake.id)
                .collect()
        };
        (1..=suite.subtasks.len()).map(in_group).collect()
    }

    #[test]
    fn whatever_the_seed_each_suite_catches_what_it_should() {
        for secret in [None, Some("a"), Some("b")] {
            let snap = survivors("snap", secret);
            assert_eq!(snap[2], ["float-coordinates", "sum-overflow"]);
            assert_eq!(snap[3], [""; 0]);
            assert!(!snap.iter().flatten().any(|id| ["constant-answer", "swapped-winners"].contains(id)));

            let fair = survivors("clash", secret);
            assert_eq!(fair[3], ["excludes-arrival", "floating-point", "product-overflow"]);
            assert_eq!(survivors("clash-exact", secret).last().unwrap(), &[""; 0]);
        }
    }
}

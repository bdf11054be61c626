//! Named, versioned lists of cases.

mod choices;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

pub use self::choices::{Choices, KeptSetting, NewSuite, Provenance};
use super::{Error, Label, Points, Result, RunId, SAMPLE_GROUP, SuiteName, VISIBLE_GROUP};

/// One unchangeable version of a suite. Its cases are those of the run that uploaded it.
#[derive(Clone, Debug, PartialEq)]
pub struct Suite {
    pub name: SuiteName,
    /// Like `run`, 0 for a built-in suite that has not been used yet.
    pub version: i64,
    pub run: RunId,
    pub created: Option<Timestamp>,
    pub built_in: bool,
    pub settings: Settings,
    pub cases: i64,
    pub problems: Vec<Label>,
    pub groups: Vec<Group>,
}

/// The cases that share a group name. Those with none share the empty name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub cases: i64,
    pub points: Option<Points>,
}

impl Group {
    /// Its cases can add to a score.
    pub fn scores(&self) -> bool {
        self.name != SAMPLE_GROUP && self.points != Some(Points::ZERO)
    }
}

/// Whether any group has points. If none has, each case but the samples counts the same.
pub fn has_points(groups: &[Group]) -> bool {
    groups.iter().any(|group| group.points.is_some())
}

impl Suite {
    /// For a version that differs from this one only in its cases.
    pub fn plan(&self) -> SuitePlan {
        let points = self.groups.iter().filter_map(|group| group.points).collect();
        SuitePlan { name: self.name.clone(), points, settings: self.settings.clone() }
    }
}

/// The name, points and settings of one version of a suite.
#[derive(Clone, Debug)]
pub struct SuitePlan {
    pub name: SuiteName,
    /// For each group but the samples, in the order of their first cases. Empty for none.
    pub points: Vec<Points>,
    pub settings: Settings,
}

/// The bounds of a suite's limits.
pub const LEAST_TIME_LIMIT_MS: i64 = 10;
pub const MOST_TIME_LIMIT_MS: i64 = 600_000;
pub const MOST_OUTPUT_MIB: i64 = 1024;

/// What a suite asks of programs. What is not set has its default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_limit_ms: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_limit_mib: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_limit_mib: Option<i64>,
    /// `None` allows either way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub io: Option<Io>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bounds: Vec<Bound>,
    /// A group with points and no rule is all or nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scoring: Vec<GroupRule>,
    /// A right answer counts even if the program then crashes, or ends with a status other than 0.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lenient: bool,
    /// What runs programs in Python. `None` is CPython.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub python: Option<Python>,
    /// Students see the tests of the group `visible`. In a package, a group of that name is as hidden as any other.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_visible_tests: bool,
}

impl Settings {
    /// The groups whose tests students may see.
    pub fn shown_groups(&self) -> &'static [&'static str] {
        if self.has_visible_tests { &[SAMPLE_GROUP, VISIBLE_GROUP] } else { &[SAMPLE_GROUP] }
    }

    pub fn shows(&self, group: &str) -> bool {
        self.shown_groups().contains(&group)
    }

    pub fn memory_mib(&self) -> i64 {
        self.memory_limit_mib.unwrap_or(256)
    }

    pub fn output_mib(&self) -> i64 {
        self.output_limit_mib.unwrap_or(16)
    }

    /// These, with what they leave unset taken from `base`.
    pub fn over(self, base: Self) -> Self {
        Self {
            time_limit_ms: self.time_limit_ms.or(base.time_limit_ms),
            memory_limit_mib: self.memory_limit_mib.or(base.memory_limit_mib),
            output_limit_mib: self.output_limit_mib.or(base.output_limit_mib),
            io: self.io.or(base.io),
            bounds: if self.bounds.is_empty() { base.bounds } else { self.bounds },
            scoring: if self.scoring.is_empty() { base.scoring } else { self.scoring },
            lenient: self.lenient || base.lenient,
            python: self.python.or(base.python),
            has_visible_tests: self.has_visible_tests || base.has_visible_tests,
        }
    }

    pub fn check(&self) -> Result<()> {
        for (what, value, least, most, unit) in [
            ("time limit", self.time_limit_ms, LEAST_TIME_LIMIT_MS, MOST_TIME_LIMIT_MS, "ms"),
            ("memory limit", self.memory_limit_mib, 16, 65_536, "MiB"),
            ("output limit", self.output_limit_mib, 1, MOST_OUTPUT_MIB, "MiB"),
        ] {
            if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
                let cause = format!("expected a {what} from {least} to {most} {unit}, found {value} {unit}");
                return Err(Error::invalid("settings", cause));
            }
        }
        Ok(())
    }
}

/// A time limit as a person types it.
pub fn typed_milliseconds(text: &str) -> Result<i64, &'static str> {
    let (number, unit) =
        text.strip_suffix("ms").map_or((text.trim_end_matches('s'), 1000.0), |number| (number, 1.0));
    number
        .parse::<f64>()
        .map(|number| (number * unit).round() as i64)
        .map_err(|_| "expected a time such as 2, 0.5 or 500ms")
}

/// How a program must read and write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[serde(rename_all = "snake_case")]
pub enum Io {
    Files,
    Stdio,
}

/// An interpreter of Python.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[serde(rename_all = "snake_case")]
pub enum Python {
    Cpython,
    Pypy,
}

/// A promise about the inputs of one group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bound {
    pub group: String,
    /// The name of one of the problem's measures.
    pub measure: String,
    pub least: i64,
    pub most: i64,
}

/// How one group earns its points.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GroupRule {
    pub group: String,
    pub aggregation: Aggregation,
    /// The cases after the first that fails earn nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stops_at_failure: bool,
    /// It earns nothing unless these groups pass, and those that they require.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<String>,
    /// Cases of other groups that count in this one too, by name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shared_cases: Vec<String>,
    /// In a sum, what these cases count for beside the others, which count for 1 each. By their names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub weights: BTreeMap<String, Points>,
}

impl GroupRule {
    /// All or nothing.
    pub fn plain(group: impl Into<String>) -> Self {
        Self { group: group.into(), ..Self::default() }
    }

    /// Each test that passes earns an equal share of the points.
    pub fn test_by_test(group: impl Into<String>) -> Self {
        Self { aggregation: Aggregation::Sum, ..Self::plain(group) }
    }

    pub fn is_plain(&self) -> bool {
        *self == Self::plain(&self.group)
    }

    /// Whether the cases after one that fails can no longer change what it earns.
    pub fn ends_at_failure(&self) -> bool {
        self.stops_at_failure || matches!(self.aggregation, Aggregation::Min | Aggregation::Product)
    }
}

/// How the shares that a group's cases earn make its share. A case earns all or none, unless a checker says otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aggregation {
    #[default]
    Min,
    /// Each case is worth the same part of the points.
    Sum,
    /// Like a sum, but over the cases that count, and a checker scores each out of all the points.
    Average,
    Max,
    Product,
}

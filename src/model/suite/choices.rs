//! Where a suite's settings came from, which decides what its next version keeps.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

use crate::model::text::{list, quote};
use crate::model::{Error, Points, Prompts, Result, Settings, SuiteName, SuitePlan, TimeRule, Tool};

/// The settings that one source states: either the teacher, or the files. It is stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// For each group but the samples, in order. Empty for none.
    pub points: Vec<Points>,
    pub settings: Settings,
    /// How outputs are checked, in the form that a problem's summary has.
    pub check: Option<String>,
    pub prompts: Option<Prompts>,
    pub solution: Option<Tool>,
    pub generator: Option<Tool>,
    pub forbid: Vec<String>,
    pub require: Vec<String>,
}

/// Something that the next version keeps, unless the teacher resets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum KeptSetting {
    Points,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    Io,
    Lenient,
    Python,
    Check,
    Prompts,
    Solution,
    Generator,
    Forbid,
    Require,
    /// The tests that an audit added.
    AddedTests,
    All,
}

impl KeptSetting {
    pub fn parse(text: &str) -> Result<Self> {
        text.trim().parse().map_err(|_| {
            Error::invalid("reset", format!("expected {}, found {}", list(Self::iter(), "or"), quote(text)))
        })
    }

    pub fn parse_all(names: &[String]) -> Result<Vec<Self>> {
        names.iter().map(|name| Self::parse(name)).collect()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Points => "points",
            Self::TimeLimit => "time limit",
            Self::MemoryLimit => "memory limit",
            Self::OutputLimit => "output limit",
            Self::Io => "input and output",
            Self::Lenient => "lenient marking",
            Self::Python => "Python interpreter",
            Self::Check => "output check",
            Self::Prompts => "treatment of prompts",
            Self::Solution => "solution",
            Self::Generator => "generator",
            Self::Forbid => "forbidden names",
            Self::Require => "required names",
            Self::AddedTests => "tests added by an audit",
            Self::All => "all settings and added tests",
        }
    }
}

/// A request for the first or the next version of a suite.
#[derive(Clone, Debug)]
pub struct NewSuite {
    pub name: SuiteName,
    /// What the teacher gives with this request.
    pub given: Choices,
    pub in_files: Choices,
    /// What is not to be kept from the previous version.
    pub reset: Vec<KeptSetting>,
}

/// A request that gives the plan's points and settings. Its files state nothing, and it resets nothing.
impl From<SuitePlan> for NewSuite {
    fn from(SuitePlan { name, points, settings }: SuitePlan) -> Self {
        let given = Choices { points, settings, ..Choices::default() };
        Self { name, given, in_files: Choices::default(), reset: Vec::new() }
    }
}

impl NewSuite {
    pub fn resets(&self, setting: KeptSetting) -> bool {
        self.reset.contains(&setting) || self.reset.contains(&KeptSetting::All)
    }
}

/// How one version of a suite came by its settings. It is stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// What the teacher gave, for this version or for an earlier one.
    pub given: Choices,
    /// What the files stated. `None` if that was not recorded.
    pub in_files: Option<Choices>,
    /// Present if nothing stated the time limit, so that it was measured.
    pub measured_by: Option<TimeRule>,
    /// The paths of the problem's own files that were given as its solution or generator.
    pub program_paths: Vec<String>,
    /// The names of the tests that had no expected output, and so have the solution's.
    pub answered_by_solution: Vec<String>,
}

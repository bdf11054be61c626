//! Questions about the history.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use strum::{Display, EnumString, VariantNames};

use super::{
    AssignmentName, CaseResult, ClassName, Error, Label, Result, Run, RunId, StudentId, SuiteName, Verdict,
};

/// The most keys that one count gives.
pub const MOST_COUNTS: usize = 100_000;

/// Every condition that is set must hold.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub student: Option<StudentId>,
    pub class: Option<ClassName>,
    pub assignment: Option<AssignmentName>,
    pub suite: Option<SuiteName>,
    pub problem: Option<Label>,
    /// A case's name, or a pattern with `*`, `?` and `[…]`.
    pub case: Option<String>,
    /// The right answer.
    pub answer: Option<String>,
    /// Any one of these, unless there are none.
    pub verdicts: Vec<Verdict>,
    /// Inclusive.
    pub since: Option<Timestamp>,
    /// Inclusive.
    pub until: Option<Timestamp>,
    /// Times are those at which submissions were handed in, and not those at which runs began.
    pub by_hand_in: bool,
    /// Leaves out the runs that a regrade has replaced.
    pub only_last_graded: bool,
    /// Only the newest run of each student's latest submission for each part.
    pub only_latest: bool,
}

impl Filter {
    /// Whether it has a condition that only a case can meet.
    pub fn selects_cases(&self) -> bool {
        self.case.is_some() || self.answer.is_some()
    }

    /// The pattern that matches only this name.
    pub fn pattern_for(name: &str) -> String {
        name.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]")
    }
}

/// What a search of the history lists or counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HistoryUnit {
    Runs,
    Cases,
}

impl HistoryUnit {
    pub fn cases_if(wants_cases: bool) -> Self {
        if wants_cases { Self::Cases } else { Self::Runs }
    }
}

/// What results are counted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum CountKey {
    Student,
    /// The case's name. It is always cases that are counted by it.
    #[strum(to_string = "case", serialize = "test")]
    Case,
    Verdict,
    /// A run counts once for each problem that it has a case of.
    Problem,
    Day,
}

/// A request for counts.
#[derive(Clone)]
pub struct CountQuery {
    pub filter: Filter,
    pub unit: HistoryUnit,
    pub key: CountKey,
    /// The zone whose days are meant.
    pub zone: TimeZone,
    pub most: usize,
}

/// How many results have one key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Count {
    pub key: String,
    pub total: i64,
    pub passed: i64,
}

/// Days are in order, and other keys have the most failures first.
pub struct Counts {
    pub counts: Vec<Count>,
    pub has_more: bool,
}

/// A place in the order in which verdicts were stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HistoryCursor {
    /// A write's number in the log.
    pub entry: i64,
    /// The last of that write's cases that comes before this place.
    pub sequence: i64,
}

impl HistoryCursor {
    pub fn after_entry(entry: i64) -> Self {
        Self { entry, sequence: i64::MAX }
    }
}

impl fmt::Display for HistoryCursor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.sequence {
            i64::MAX => write!(f, "{}", self.entry),
            sequence => write!(f, "{}.{sequence}", self.entry),
        }
    }
}

impl FromStr for HistoryCursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |digits: &str| {
            let number = digits.parse().ok().filter(|number| *number >= 0);
            number.ok_or_else(|| Error::invalid("cursor", "the cursor is not one that this server gave"))
        };
        match text.split_once('.') {
            Some((entry, sequence)) => Ok(Self { entry: number(entry)?, sequence: number(sequence)? }),
            None => number(text).map(Self::after_entry),
        }
    }
}

/// One thing that a follower of the history is given.
#[derive(Clone, Debug)]
pub enum HistoryItem {
    Run(Box<Run>),
    Case(Box<CaseRecord>),
}

/// A case of the history, with what its run says about it.
#[derive(Clone, Debug)]
pub struct CaseRecord {
    pub run: RunId,
    pub created: Timestamp,
    pub handed_in: Option<Timestamp>,
    pub is_regrade: bool,
    pub student: Option<StudentId>,
    pub assignment: Option<AssignmentName>,
    pub suite: Option<SuiteName>,
    pub suite_version: Option<i64>,
    pub result: CaseResult,
}

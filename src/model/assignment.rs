//! A suite as it is set for one class.

use jiff::Timestamp;
use strum::{Display, EnumString, IntoStaticStr};

use super::{AssignmentName, Error, Limit, Limits, Points, Result, StudentId, SuiteName};

/// Which assignment a request is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The one with this suite's name, which is made on first use.
    Suite(SuiteName),
    Assignment(AssignmentName),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub name: AssignmentName,
    pub suite: SuiteName,
    /// The version that marks come from.
    pub suite_version: i64,
    /// It was made by grading on a suite, and always follows that suite's newest version.
    pub plain: bool,
    pub rules: Rules,
    /// How many students its roster has.
    pub rostered: i64,
    /// When its marks were last published.
    pub published: Option<Timestamp>,
}

/// A time given here is the last, or for `opens` the first, that is in time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    pub opens: Option<Timestamp>,
    pub due: Option<Timestamp>,
    pub closes: Option<Timestamp>,
    /// The percentage of its score that a late submission loses.
    pub late_penalty: Points,
    pub attempts: Option<i64>,
    pub policy: Policy,
    /// Students see only the samples' results until the marks are published.
    pub exam: bool,
    /// Students may hand in answer sheets.
    pub sheets: bool,
}

impl Rules {
    pub fn check(&self) -> Result<()> {
        let times = [("opens", self.opens), ("is due", self.due), ("closes", self.closes)];
        let times: Vec<_> = times.into_iter().filter_map(|(verb, time)| Some((verb, time?))).collect();
        if let Some([(first, _), (second, _)]) = times.windows(2).find(|pair| pair[0].1 > pair[1].1) {
            return Err(Error::invalid(
                "rules",
                format!("an assignment cannot be set so that it {second} before it {first}"),
            ));
        }
        if self.late_penalty > Points::whole(100) {
            return Err(Error::invalid("late_penalty", "the late penalty is a percentage, from 0 to 100"));
        }
        if self.attempts.is_some_and(|attempts| attempts < 1) {
            return Err(Error::invalid("attempts", "an assignment must allow at least one attempt"));
        }
        Ok(())
    }

    /// The last time at which a student's work is not late. An extension never shortens it.
    pub fn deadline(&self, extension: Option<Timestamp>) -> Option<Timestamp> {
        self.due.or(self.closes).map(|due| due.max(extension.unwrap_or(due)))
    }
}

/// How several submissions make one mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Policy {
    #[default]
    Best,
    Last,
    BestPerSubtask,
}

/// One student of a roster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub id: StudentId,
    pub name: Option<String>,
    pub aliases: Vec<Alias>,
}

impl Member {
    pub fn check(&self, limits: Limits) -> Result<()> {
        limits.check(Limit::NameBytes, self.id.as_str().len(), "an id")?;
        limits.check(Limit::NameBytes, self.name.as_ref().map_or(0, String::len), "a name")?;
        let longest = self.aliases.iter().map(|alias| alias.id.len().max(alias.platform.len())).max();
        limits.check(Limit::NameBytes, longest.unwrap_or(0), "an id on another platform")
    }
}

/// A student's id on another platform.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    pub platform: String,
    pub id: String,
}

//! One or more suites as they are set for one class.

use jiff::Timestamp;
use strum::{Display, EnumString, IntoStaticStr};

use super::text::{list, quote};
use super::{
    AssignmentName, ClassName, Error, LanguageId, Member, Notes, Points, Result, StudentId, SuiteName, Weight,
};

/// Which assignment a request is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The one with this suite's name, which is made on first use.
    Suite(SuiteName),
    Assignment(AssignmentName),
}

/// One or more suites that are set for a class, with dates and rules.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub name: AssignmentName,
    /// `None` if it has a roster of its own, or none.
    pub class: Option<ClassName>,
    /// At least one.
    pub parts: Vec<Part>,
    /// It was made by grading on a suite, and always follows that suite's newest version.
    pub plain: bool,
    pub rules: Rules,
    /// How many students its roster has.
    pub rostered: i64,
    /// When its marks were last published.
    pub published: Option<Timestamp>,
    /// Its class is archived.
    pub archived: bool,
}

/// One suite of an assignment. It is named as the suite is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub suite: SuiteName,
    /// The version that marks come from.
    pub version: i64,
}

impl Assignment {
    /// Without one, anybody may be graded. A class that has lost all its students still has one.
    pub fn has_roster(&self) -> bool {
        self.class.is_some() || self.rostered > 0
    }

    /// What stands for the whole wherever there is room for only one suite.
    pub fn first_part(&self) -> &Part {
        &self.parts[0]
    }

    pub fn part_names(&self) -> Vec<SuiteName> {
        self.parts.iter().map(|part| part.suite.clone()).collect()
    }

    pub fn find_part(&self, name: &SuiteName) -> Option<&Part> {
        self.parts.iter().find(|part| part.suite == *name)
    }

    pub fn part(&self, name: &SuiteName) -> Result<&Part> {
        self.find_part(name).ok_or_else(|| {
            let named = quote(name.as_str());
            let parts = list(self.part_names(), "and");
            Error::not_found(format!("{} has no part named {named}, only {parts}", self.name))
        })
    }
}

impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} v{}", self.suite, self.version)
    }
}

/// How work for an assignment counts. A time given here is the last, or for `opens` the first, that is in time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    pub opens: Option<Timestamp>,
    pub due: Option<Timestamp>,
    pub closes: Option<Timestamp>,
    /// The percentage of its score that a late submission loses.
    pub late_penalty: Points,
    /// For each part.
    pub attempts: Option<i64>,
    pub policy: Policy,
    /// Students see only the samples' results until the marks are published.
    pub exam: bool,
    /// Students may hand in answer sheets.
    pub sheets: bool,
    /// `None` if none was given, which is as good as 1.
    pub weight: Option<Weight>,
    /// The names of those that new programs may be in. Empty for any.
    pub languages: Vec<String>,
}

impl Rules {
    pub fn allows(&self, language: LanguageId) -> bool {
        self.languages.is_empty() || self.languages.iter().any(|name| name == language.0)
    }

    pub fn check(&self) -> Result<()> {
        let times =
            [("opens", "opens", self.opens), ("due", "is due", self.due), ("closes", "closes", self.closes)];
        let times: Vec<_> =
            times.into_iter().filter_map(|(field, verb, time)| Some((field, verb, time?))).collect();
        if let Some([(_, first, _), (field, second, _)]) = times.windows(2).find(|pair| pair[0].2 > pair[1].2)
        {
            return Err(Error::invalid(
                field,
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

    /// The last time at which a student may submit. An extension keeps the assignment open for them.
    pub fn closing_time(&self, extension: Option<Timestamp>) -> Option<Timestamp> {
        self.closes.map(|closes| closes.max(extension.unwrap_or(closes)))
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

impl Policy {
    /// For a student.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Best => "Your best submission counts.",
            Self::Last => "Your last submission counts.",
            Self::BestPerSubtask => "Your best score on each group counts.",
        }
    }
}

/// Changes to some of an assignment's rules. What is `None` stays as it is.
#[derive(Clone, Debug, Default)]
pub struct RuleChanges {
    pub opens: Option<Option<Timestamp>>,
    pub due: Option<Option<Timestamp>>,
    pub closes: Option<Option<Timestamp>>,
    pub late_penalty: Option<Points>,
    pub attempts: Option<Option<i64>>,
    pub policy: Option<Policy>,
    pub exam: Option<bool>,
    pub sheets: Option<bool>,
    pub weight: Option<Weight>,
    pub languages: Option<Vec<String>>,
}

impl RuleChanges {
    pub fn applied_to(&self, old: &Rules) -> Rules {
        Rules {
            opens: self.opens.unwrap_or(old.opens),
            due: self.due.unwrap_or(old.due),
            closes: self.closes.unwrap_or(old.closes),
            late_penalty: self.late_penalty.unwrap_or(old.late_penalty),
            attempts: self.attempts.unwrap_or(old.attempts),
            policy: self.policy.unwrap_or(old.policy),
            exam: self.exam.unwrap_or(old.exam),
            sheets: self.sheets.unwrap_or(old.sheets),
            weight: self.weight.or(old.weight),
            languages: self.languages.as_ref().unwrap_or(&old.languages).clone(),
        }
    }
}

/// Replaces every rule. A weight or languages that are not given stay, since a client may be too old to know of them.
impl From<Rules> for RuleChanges {
    fn from(rules: Rules) -> Self {
        Self {
            opens: Some(rules.opens),
            due: Some(rules.due),
            closes: Some(rules.closes),
            late_penalty: Some(rules.late_penalty),
            attempts: Some(rules.attempts),
            policy: Some(rules.policy),
            exam: Some(rules.exam),
            sheets: Some(rules.sheets),
            weight: rules.weight,
            languages: Some(rules.languages).filter(|names| !names.is_empty()),
        }
    }
}

/// An assignment that is asked for.
#[derive(Clone, Debug)]
pub struct NewAssignment {
    pub name: AssignmentName,
    /// One for each part.
    pub suites: Vec<SuiteName>,
    pub rules: Rules,
    pub students: SetFor,
}

/// Whom an assignment is set for.
#[derive(Clone, Debug)]
pub enum SetFor {
    Class(ClassName),
    /// A list of its own. With nobody on it, anybody may be graded.
    Roster(Vec<Member>),
}

/// Only what is to change in an assignment.
#[derive(Clone, Debug, Default)]
pub struct AssignmentEdit {
    /// If there are any, they replace its parts.
    pub suites: Vec<SuiteName>,
    pub rules: RuleChanges,
    pub students: Option<SetFor>,
    /// The assignment as its editor saw it. If it has other rules or parts by now, the edit is refused.
    pub seen: Option<Assignment>,
}

/// An assignment after an edit, and what a new roster did.
#[derive(Clone, Debug)]
pub struct EditedAssignment {
    pub assignment: Assignment,
    /// They were on the old roster, and are not on the new.
    pub dropped: Vec<StudentId>,
    pub rematched: Vec<Rematched>,
    pub notes: Notes,
}

/// Work that was kept under one id, and is now under another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rematched {
    pub from: StudentId,
    pub to: StudentId,
}

/// What is lost with an assignment.
#[derive(Clone, Debug)]
pub struct Deleted {
    /// How many have work, a draft, a ruling or a published mark in it.
    pub students: i64,
    pub submissions: i64,
}

/// How sure a teacher is about deleting an assignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deletion {
    /// Only says what would be lost.
    DryRun,
    IfEmpty,
    WithItsWork,
}

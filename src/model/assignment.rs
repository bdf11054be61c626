//! One or more suites as they are set for one class.

use jiff::Timestamp;

use super::text::{list, quote};
use super::{
    AssignmentName, ClassName, Criterion, CriterionRenaming, Error, Member, NO_TESTS, Points, Result,
    RuleChanges, Rules, StudentId, SuiteName, TeamRow,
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
    pub released: Released,
    /// How many students' questions have no answer yet.
    pub unanswered: i64,
    /// How many regrade requests have no reply yet.
    pub open_requests: i64,
    /// The criteria that are scored by hand. Students are never sent them.
    pub rubric: Vec<Criterion>,
    /// Some students submit in groups.
    pub has_teams: bool,
    /// The free late days that its class gives each student for the term.
    pub late_days: i64,
}

/// One suite of an assignment. It is named as the suite is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub suite: SuiteName,
    /// The version that marks come from.
    pub version: i64,
}

impl Assignment {
    /// The assignment that grading on a suite makes, as it is before it has any work.
    pub fn plain(suite: SuiteName, version: i64) -> Result<Self> {
        Ok(Self {
            name: AssignmentName::new(suite.as_str())?,
            class: None,
            parts: vec![Part { suite, version }],
            plain: true,
            rules: Rules::default(),
            rostered: 0,
            published: None,
            archived: false,
            released: Released::default(),
            unanswered: 0,
            open_requests: 0,
            rubric: Vec::new(),
            has_teams: false,
            late_days: 0,
        })
    }

    /// Without one, anybody may be graded. A class that has lost all its students still has one.
    pub fn has_roster(&self) -> bool {
        self.class.is_some() || self.rostered > 0
    }

    /// Its whole mark comes from its rubric.
    pub fn has_no_tests(&self) -> bool {
        self.parts.iter().all(|part| part.suite.as_str() == NO_TESTS)
    }

    /// What the rubric adds to the most that a student can earn.
    pub fn rubric_points(&self) -> Points {
        self.rubric.iter().map(|criterion| criterion.points).sum()
    }

    /// Late days are not spent where there is no penalty to avoid, nor on exams, timed tests and contests.
    pub fn takes_late_days(&self) -> bool {
        self.late_days > 0 && self.rules.late_penalty > Points::ZERO && !self.rules.is_a_test()
    }

    /// The part that represents the assignment wherever only one suite can be named.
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

/// An assignment that is asked for.
#[derive(Clone, Debug)]
pub struct NewAssignment {
    pub name: AssignmentName,
    /// One for each part. There may be none if there is a rubric.
    pub suites: Vec<SuiteName>,
    pub rubric: Vec<Criterion>,
    pub teams: Vec<TeamRow>,
    pub rules: Rules,
    /// If the teacher has not chosen the policy in `rules`, a problem's own takes its place.
    pub is_policy_chosen: bool,
    /// If the teacher has not chosen the feedback in `rules`, a contest gives only scores.
    pub is_feedback_chosen: bool,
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
    /// It replaces the rubric. A criterion keeps its scores if it keeps its name, or is among `renamed_criteria`.
    pub rubric: Option<Vec<Criterion>>,
    pub renamed_criteria: Vec<CriterionRenaming>,
    /// These replace all the groups.
    pub teams: Option<Vec<TeamRow>>,
    /// Add this many seconds to the duration, the due time and the closing time.
    pub added_seconds: Option<i64>,
    /// If an edit that adds time is sent again with the same text here, it adds no more.
    pub request_id: String,
    pub students: Option<SetFor>,
    /// Make the same changes to the parts and rules of the assignments that were set together with it.
    pub all_classes: bool,
    /// The assignment as its editor saw it. If it has other rules or parts by now, the edit is refused.
    pub seen: Option<Assignment>,
    /// Report what the edit would do, and change nothing.
    pub dry_run: bool,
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

/// The things that a teacher can release, or that have been released.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Released {
    /// The results that a scoreboard's freeze was hiding.
    pub scoreboard: bool,
    pub solution: bool,
    pub tests: bool,
}

impl Released {
    pub fn in_words(self) -> impl Iterator<Item = &'static str> {
        [(self.scoreboard, "the final standings"), (self.solution, "the solution"), (self.tests, "the tests")]
            .into_iter()
            .filter_map(|(is_chosen, words)| is_chosen.then_some(words))
    }

    pub fn has_files(self) -> bool {
        self.solution || self.tests
    }
}

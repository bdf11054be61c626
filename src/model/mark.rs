//! One student's result in one assignment, and the gradebooks and publications that hold such results.

use std::collections::BTreeMap;

use jiff::Timestamp;
use strum::{Display, EnumString, IntoStaticStr};

use super::text::natural_order;
use super::{
    Alias, Assignment, AssignmentName, CriterionMark, Member, Notes, Part, Points, Policy, Ruling, RunId,
    Scope, StudentId, SuiteName,
};

/// Whether a student has a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum MarkStatus {
    Graded,
    /// Nothing that counts was handed in.
    Missing,
    /// It waits on the queue, on a regrade, on a score for a criterion, or to be told how late the work was.
    Pending,
    /// Something was handed in that cannot be graded as it is.
    Ungraded,
    /// A teacher has let them off it, so it counts neither for nor against them.
    Excused,
}

impl MarkStatus {
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Graded | Self::Missing | Self::Excused)
    }
}

/// One student's result in one assignment, as staff see it.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub student: StudentId,
    pub name: Option<String>,
    pub aliases: Vec<Alias>,
    pub status: MarkStatus,
    /// The final mark. Present only if it is graded.
    pub score: Option<Points>,
    pub max_score: Points,
    /// The judge's score, before any penalty or ruling.
    pub raw_score: Option<Points>,
    /// Present if the work that counts was late; 0 if only that much is known.
    pub late_seconds: Option<i64>,
    /// How many submissions count.
    pub attempts: i64,
    /// The run that the mark comes from, or most of it.
    pub run: Option<RunId>,
    /// Every run that it comes from.
    pub runs: Vec<RunScore>,
    /// Why the mark is not simply that run's score. It holds any ruling's reason, so it is for staff.
    pub note: Option<String>,
    /// The same for the student, with the comment in place of the reason.
    pub student_note: Option<String>,
    /// What the teacher who set the score, or excused them, wrote for the student.
    pub comment: Option<String>,
    /// Empty unless the assignment has several, or has both tests and a rubric.
    pub parts: Vec<PartMark>,
    /// One for each criterion of the rubric.
    pub criteria: Vec<CriterionMark>,
    /// A submission has arrived, or has come to count, since a criterion was scored.
    pub has_newer_work: bool,
    pub group: Option<String>,
    /// The free late days that the mark spends.
    pub late_days: i64,
    /// The run of a submission that is known only to be late, if the mark waits to be told how late.
    pub unknown_lateness: Option<RunId>,
}

/// A mark without its details.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MarkValue {
    pub status: MarkStatus,
    pub score: Option<Points>,
    pub max_score: Points,
}

/// What one part adds to a mark. The fields are as in a [`Mark`].
#[derive(Clone, Debug, PartialEq)]
pub struct PartMark {
    pub part: SuiteName,
    pub status: MarkStatus,
    pub score: Option<Points>,
    pub max_score: Points,
    pub raw_score: Option<Points>,
    pub late_seconds: Option<i64>,
    pub attempts: i64,
    pub run: Option<RunId>,
}

impl PartMark {
    pub fn score_or_status(&self) -> String {
        self.score.map_or(self.status.to_string(), |score| score.to_string())
    }
}

/// What one run scored by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RunScore {
    pub run: RunId,
    pub score: Points,
}

impl Mark {
    /// For a student of whom nothing is known.
    pub fn missing(student: StudentId, max_score: Points) -> Self {
        Self {
            student,
            name: None,
            aliases: Vec::new(),
            status: MarkStatus::Missing,
            score: None,
            max_score,
            raw_score: None,
            late_seconds: None,
            attempts: 0,
            run: None,
            runs: Vec::new(),
            note: None,
            student_note: None,
            comment: None,
            parts: Vec::new(),
            criteria: Vec::new(),
            has_newer_work: false,
            group: None,
            late_days: 0,
            unknown_lateness: None,
        }
    }

    /// One entry for each part, even if there is only `first`.
    pub fn by_part(&self, first: &Part) -> Vec<PartMark> {
        if self.parts.is_empty() { vec![self.as_part(first.suite.clone())] } else { self.parts.clone() }
    }

    pub fn as_part(&self, part: SuiteName) -> PartMark {
        let Self { status, score, max_score, raw_score, late_seconds, attempts, run, .. } = *self;
        PartMark { part, status, score, max_score, raw_score, late_seconds, attempts, run }
    }

    /// Whether any of the score comes from this run.
    pub fn comes_from(&self, run: RunId) -> bool {
        self.runs.iter().any(|source| source.run == run)
    }

    /// The run that each part's score comes from, or most of it.
    pub fn main_runs(&self) -> Vec<RunId> {
        match &self.parts[..] {
            [] => Vec::from_iter(self.run),
            parts => parts.iter().filter_map(|part| part.run).collect(),
        }
    }

    /// The score, or else why there is none.
    pub fn score_or_status(&self) -> String {
        self.score.map_or(self.status.to_string(), |score| score.to_string())
    }

    /// As in `60/100`, or else why there is no score.
    pub fn fraction_or_status(&self) -> String {
        self.score.map_or(self.status.to_string(), |score| format!("{score}/{}", self.max_score))
    }

    /// Both marks have the same score out of the same total, or both lack a score for the same reason.
    pub fn amounts_to(&self, other: &Self) -> bool {
        self.fraction_or_status() == other.fraction_or_status()
    }

    /// A student would see the same scores and comments on the criteria of both marks.
    pub fn has_same_rubric(&self, other: &Self) -> bool {
        self.criteria
            .iter()
            .map(CriterionMark::in_words)
            .eq(other.criteria.iter().map(CriterionMark::in_words))
    }

    /// The mark is pending, and some criterion has no score.
    pub fn awaits_scores(&self) -> bool {
        self.status == MarkStatus::Pending && self.criteria.iter().any(|criterion| criterion.score.is_none())
    }

    pub fn value(&self) -> MarkValue {
        MarkValue { status: self.status, score: self.score, max_score: self.max_score }
    }

    /// For staff, if it is pending or ungraded.
    pub fn why_unsettled(&self) -> Option<String> {
        let why = || format!("{} is {}: {}", self.student, self.status, self.note.as_deref().unwrap_or(""));
        (!self.status.is_settled()).then(why)
    }

    /// The same mark on another scale, if one is given.
    pub fn out_of(self, max_score: Option<Points>) -> Self {
        let Some(max_score) = max_score.filter(|_| self.max_score > Points::ZERO) else { return self };
        let scale =
            |points: Points| max_score.share(points.hundredths().into(), self.max_score.hundredths().into());
        let scale_part = |part: &PartMark| PartMark {
            score: part.score.map(scale),
            raw_score: part.raw_score.map(scale),
            max_score: scale(part.max_score),
            ..part.clone()
        };
        let parts = self.parts.iter().map(scale_part).collect();
        let scale_criterion = |criterion: &CriterionMark| CriterionMark {
            score: criterion.score.map(scale),
            max_score: scale(criterion.max_score),
            ..criterion.clone()
        };
        let criteria = self.criteria.iter().map(scale_criterion).collect();
        Self {
            score: self.score.map(scale),
            raw_score: self.raw_score.map(scale),
            max_score,
            parts,
            criteria,
            ..self
        }
    }
}

/// Every student's mark in one assignment, as of one moment.
#[derive(Clone, Debug)]
pub struct Gradebook {
    pub assignment: Assignment,
    pub marks: Vec<Mark>,
    pub notes: Notes,
}

impl Gradebook {
    /// Each group's name with its members' marks, in the natural order of the names.
    pub fn groups(&self) -> Vec<(&str, Vec<&Mark>)> {
        let mut groups: BTreeMap<&str, Vec<&Mark>> = BTreeMap::new();
        for mark in &self.marks {
            mark.group.iter().for_each(|group| groups.entry(group).or_default().push(mark));
        }
        let mut groups = Vec::from_iter(groups);
        groups.sort_by(|a, b| natural_order(a.0, b.0));
        groups
    }

    /// As if the assignment had only this part.
    pub fn of_part(mut self, suite: &SuiteName) -> Self {
        self.assignment.parts.retain(|part| part.suite == *suite);
        for mark in &mut self.marks {
            if let Some(part) = std::mem::take(&mut mark.parts).into_iter().find(|part| part.part == *suite) {
                (mark.status, mark.score, mark.max_score, mark.run) =
                    (part.status, part.score, part.max_score, part.run);
                mark.late_seconds = part.late_seconds;
                mark.criteria.clear();
            }
        }
        self
    }
}

/// Which marks are asked for, and what stands in for the assignment's own policy and roster.
#[derive(Clone, Debug)]
pub struct GradebookQuery {
    pub scope: Scope,
    pub student: Option<StudentId>,
    pub policy: Option<Policy>,
    pub roster: Option<Vec<Member>>,
}

impl GradebookQuery {
    /// Everybody's, under the assignment's own rules.
    pub fn all(scope: Scope) -> Self {
        Self { scope, student: None, policy: None, roster: None }
    }
}

/// A submission that a mark comes from or, where a part has no score yet, the latest for that part.
#[derive(Clone, Debug, PartialEq)]
pub struct CountedWork {
    pub student: StudentId,
    /// Present if the assignment has several.
    pub part: Option<SuiteName>,
    pub run: RunId,
}

/// What stands behind one assignment's marks.
#[derive(Clone, Debug)]
pub struct WorkThatCounts {
    /// By student, and then by part.
    pub work: Vec<CountedWork>,
    pub notes: Notes,
}

/// A mark as it was given out.
#[derive(Clone, Debug)]
pub struct PublishedMark {
    pub mark: Mark,
    /// Of the first part.
    pub suite_version: i64,
    pub created: Timestamp,
    /// When it was unpublished, if it was.
    pub withdrawn: Option<Timestamp>,
}

/// A request to publish an assignment's marks.
#[derive(Clone, Debug)]
pub struct NewPublication {
    pub assignment: AssignmentName,
    /// Publish even if some marks are pending or ungraded.
    pub force: bool,
    /// Give the warnings, and publish nothing.
    pub dry_run: bool,
}

/// What came of publishing.
#[derive(Clone, Debug)]
pub struct Publication {
    pub assignment: Assignment,
    /// How many there were.
    pub marks: i64,
    pub warnings: Notes,
    /// These say which marks differ from the ones that were published before.
    pub notes: Notes,
}

/// The story of one student's mark in one assignment.
#[derive(Clone, Debug)]
pub struct MarkHistory {
    pub student: StudentId,
    pub assignment: AssignmentName,
    pub present: Option<Mark>,
    /// Oldest first, like `rulings`.
    pub published: Vec<PublishedMark>,
    pub rulings: Vec<Ruling>,
}

//! When and how a submission counts as handed in, and who says so.

use jiff::Timestamp;
use strum::{Display, EnumString, IntoStaticStr};

/// When a submission counts as handed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    pub handed_in: Timestamp,
    /// Whether a platform says that the work was late. If it is present, lateness goes by this and not by `handed_in`.
    pub late: Option<bool>,
    pub source: TimeSource,
}

impl Timing {
    /// The time is cut to what is stored of it, so that the two compare as equal.
    pub fn new(handed_in: Timestamp, late: Option<bool>, source: TimeSource) -> Self {
        Self {
            handed_in: Timestamp::from_millisecond(handed_in.as_millisecond()).unwrap_or(handed_in),
            late,
            source,
        }
    }

    /// When the student submitted, if anybody knows. The time of a teacher's upload, or one that was given for a
    /// whole class, says nothing about that.
    pub fn submitted(self) -> Option<Timestamp> {
        match self.source {
            TimeSource::Arrival | TimeSource::Class => None,
            // A platform that says only whether it was late has given no time.
            TimeSource::Platform if self.late.is_some() => None,
            TimeSource::Student | TimeSource::Platform | TimeSource::Teacher => Some(self.handed_in),
        }
    }
}

/// Who says when work was handed in. Each outranks those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum TimeSource {
    /// Nobody has given a time, so the time at which the work reached the judge is used.
    Arrival,
    /// The student sent it to the judge, so its arrival is the true time.
    Student,
    Platform,
    /// A teacher, for a whole import.
    Class,
    /// A teacher, for this work alone.
    Teacher,
}

/// How a submission came to be made, which decides how it counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum SubmissionKind {
    #[default]
    Regular,
    /// It was in the student's editor when their time ran out. It can raise their mark, but never lowers it.
    Draft,
    /// It was made after the end, and changes no mark or rank.
    Practice,
}

impl SubmissionKind {
    /// A label for a list of submissions, unless it is the usual kind.
    pub fn in_words(self) -> Option<&'static str> {
        match self {
            Self::Regular => None,
            Self::Draft => Some("draft submitted when time ran out"),
            Self::Practice => Some("practice"),
        }
    }
}

//! When a submission counts as handed in, and who says so.

use jiff::Timestamp;
use strum::{EnumString, IntoStaticStr};

/// When a submission counts as handed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    pub handed_in: Timestamp,
    /// A platform's word, which stands in for `handed_in`.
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
    /// Nobody does, so it is when the work reached the judge.
    Arrival,
    /// The student sent it to the judge, so its arrival is the true time.
    Student,
    Platform,
    /// A teacher, for a whole import.
    Class,
    /// A teacher, for this work alone.
    Teacher,
}

//! The rules of an assignment: its dates, its limits, and how submissions make a mark.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use super::{Error, Points, Result, Weight};

/// Declares [`Rules`], [`RuleChanges`] and [`Rule`] from one list.
///
/// Code that stores, sends or edits the rules either matches on every `Rule` or names every field of `Rules`.
/// So after a line is added to the list, the compiler points at each place that must handle the new rule.
macro_rules! rules {
    ($($(#[$doc:meta])* $rule:ident => $field:ident: $type:ty,)*) => {
        /// How work for an assignment counts. Work that arrives exactly at one of these times is in time.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Rules {
            $($(#[$doc])* pub $field: $type,)*
        }

        /// New values for some of an assignment's rules. A rule that is `None` stays as it is.
        #[derive(Clone, Debug, Default)]
        pub struct RuleChanges {
            $(pub $field: Option<$type>,)*
        }

        /// The name of one field of [`Rules`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
        pub enum Rule {
            $($rule,)*
        }

        impl RuleChanges {
            pub fn applied_to(&self, old: &Rules) -> Rules {
                Rules { $($field: Option::unwrap_or(self.$field.as_ref(), &old.$field).to_owned(),)* }
            }

            pub fn includes(&self, rule: Rule) -> bool {
                match rule {
                    $(Rule::$rule => self.$field.is_some(),)*
                }
            }

            /// Adds a change that gives `rule` the value that it has in `values`.
            pub fn include(&mut self, rule: Rule, values: &Rules) {
                match rule {
                    $(Rule::$rule => self.$field = Some(values.$field.to_owned()),)*
                }
            }
        }
    };
}

rules! {
    Opens => opens: Option<Timestamp>,
    Due => due: Option<Timestamp>,
    Closes => closes: Option<Timestamp>,
    /// The percentage of its score that a late submission loses.
    LatePenalty => late_penalty: Points,
    /// How many submissions count for each part.
    Attempts => attempts: Option<i64>,
    Policy => policy: Policy,
    Weight => weight: Weight,
    /// The names of the languages that new programs may be in. If the list is empty, every language is allowed.
    Languages => languages: Vec<String>,
    /// The assignment is an exam. `scoring::Disclosure` says what that hides from students, and until when.
    Exam => exam: bool,
    /// Students may submit answer sheets.
    Sheets => sheets: bool,
    Feedback => feedback: FeedbackLevel,
}

impl Rules {
    pub fn allows(&self, language_name: &str) -> bool {
        self.languages.is_empty() || self.languages.iter().any(|name| name == language_name)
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
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr, Serialize, Deserialize,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[serde(rename_all = "kebab-case")]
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
            Self::BestPerSubtask => "Your best score on each subtask counts.",
        }
    }
}

/// What a student learns of the hidden tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum FeedbackLevel {
    Scores,
    /// Also hints, and a generated input that the program fails.
    #[default]
    Hints,
    /// Also the first hidden test that the program fails.
    Tests,
}

impl FeedbackLevel {
    /// For a student, unless it is the usual level.
    pub fn in_words(self) -> Option<&'static str> {
        match self {
            Self::Scores => Some("You see your score on the hidden tests, but get no hints about them."),
            Self::Hints => None,
            Self::Tests => Some("You see the first hidden test that your program fails."),
        }
    }
}

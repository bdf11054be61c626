//! Conversions of the types that are a single value on the wire: numbers, names, times and enums.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use super::{FromWire, ToWire, v1};
use crate::model::{
    AccountId, Aggregation, AssignmentName, CheckMode, ClarificationId, ClassName, CommentId, CountKey,
    Deletion, DraftId, Error, Expected, FeedbackLevel, FileRole, Fraction, ImportMode, Io, Isolation,
    LabEventKind, Label, MarkStatus, MarkingState, Note, Notes, PlatformId, Points, Policy, ProblemRight,
    Prompts, Python, Result, Role, RubricCommentId, RulingKind, RunId, RunState, ScoreboardKind, SiteUrl,
    StaffRole, StepKind, StudentId, SubmissionId, SuiteName, TokenId, TraceFinding, TriedKind, Verdict,
    Weight, WorkerState, text,
};

/// Both conversions of a type that is one value on the wire.
macro_rules! scalar {
    ($model:ty as $wire:ty, |$value:ident| $write:expr, |$raw:ident| $read:expr) => {
        impl ToWire<$wire> for $model {
            fn to_wire(self) -> $wire {
                let $value = self;
                $write
            }
        }

        impl FromWire<$model> for $wire {
            fn to_model(self) -> Result<$model> {
                let $raw = self;
                $read
            }
        }
    };
}

macro_rules! same_on_the_wire {
    ($($type:ty),*) => { $(scalar!($type as $type, |value| value, |raw| Ok(raw));)* };
}

macro_rules! numbers {
    ($($type:ident),*) => { $(scalar!($type as i64, |id| id.0, |raw| Ok($type(raw)));)* };
}

macro_rules! names {
    ($($type:ident),*) => { $(scalar!($type as String, |name| name.into(), |raw| $type::new(raw));)* };
}

/// An enum whose variants have the same names on the wire, where `None` is the unspecified one.
macro_rules! enumeration {
    ($name:ident in $field:literal: $($variant:ident),* $(; or $default:expr)?) => {
        scalar!($name as i32, |value| match value { $($name::$variant => v1::$name::$variant.into(),)* }, |raw| {
            match v1::$name::try_from(raw) {
                $(Ok(v1::$name::$variant) => Ok($name::$variant),)*
                $(Ok(v1::$name::Unspecified) => Ok($default),)?
                _ => Err(Error::invalid($field, format!("{raw} is not a {}", $field))),
            }
        });
        scalar!(Option<$name> as i32, |value| value.map_or(0, $name::to_wire), |raw| {
            (raw != 0).then_some(raw).to_model()
        });
    };
}

same_on_the_wire!(String, i64, u32, f64, bool, bytes::Bytes);
numbers!(
    RunId,
    SubmissionId,
    TokenId,
    AccountId,
    PlatformId,
    CommentId,
    DraftId,
    ClarificationId,
    RubricCommentId
);
names!(StudentId, SuiteName, AssignmentName, ClassName);
scalar!(Points as f64, |points| points.as_f64(), |raw| Points::new("points", raw));
scalar!(Weight as f64, |weight| weight.as_f64(), |raw| Weight::new(raw));
scalar!(SiteUrl as String, |site| site.to_string(), |raw| SiteUrl::parse(&raw));
scalar!(Note as String, |note| super::for_command_line(&note), |raw| Ok(raw.into()));
scalar!(Notes as Vec<String>, |notes| notes.into_iter().map(Note::to_wire).collect(), |raw| Ok(
    Notes::from_iter(raw)
));
scalar!(Label as String, |label| label.0.into(), |raw| Ok(raw.into()));
scalar!(Prompts as String, |prompts| prompts.to_string(), |raw| Prompts::parse(&raw));
scalar!(CheckMode as String, |mode| mode.to_string(), |raw| CheckMode::parse(&raw));
scalar!(Expected as String, |expected| expected.to_string(), |raw| Ok(raw
    .parse()
    .unwrap_or(Expected::AsStated)));
scalar!(StepKind as String, |kind| kind.to_string(), |raw| Ok(raw.parse().unwrap_or_default()));
scalar!(TraceFinding as String, |finding| finding.to_string(), |raw| Ok(raw.parse().unwrap_or_default()));
scalar!(TriedKind as String, |kind| kind.to_string(), |raw| Ok(raw.parse().unwrap_or_default()));
scalar!(
    BTreeMap<String, Points> as HashMap<String, f64>,
    |points| points.into_iter().map(|(name, points)| (name, points.as_f64())).collect(),
    |raw| raw.into_iter().map(|(name, points)| Ok((name, points.to_model()?))).collect()
);
scalar!(MarkStatus as String, |status| status.to_string(), |raw| {
    raw.parse().map_err(|_| Error::invalid("status", format!("{} is not a valid status", text::quote(&raw))))
});
scalar!(LabEventKind as String, |kind| kind.to_string(), |raw| {
    raw.parse()
        .map_err(|_| Error::invalid("kind", format!("{} is not a kind of log entry", text::quote(&raw))))
});
scalar!(MarkingState as String, |state| state.to_string(), |raw| {
    raw.parse().map_err(|_| Error::invalid("state", format!("{} is not a valid state", text::quote(&raw))))
});
scalar!(Role as String, |role| role.to_string(), |raw| {
    raw.parse().map_err(|_| Error::invalid("role", format!("{} is not a valid role", text::quote(&raw))))
});
scalar!(StaffRole as String, |role| role.to_string(), |raw| {
    raw.parse().map_err(|_| Error::invalid("role", format!("{} is not a valid role", text::quote(&raw))))
});
scalar!(ProblemRight as String, |right| right.to_string(), |raw| {
    raw.parse().map_err(|_| Error::invalid("right", format!("{} is not a valid right", text::quote(&raw))))
});
scalar!(Weight as Option<f64>, |weight| Some(weight.as_f64()), |raw| raw
    .map_or(Ok(Weight::default()), Weight::new));
scalar!(Fraction as String, |time| time.to_string(), |raw| {
    Fraction::parse(&raw)
        .ok_or_else(|| Error::invalid("time", format!("{} is not a valid fraction", text::quote(&raw))))
});
scalar!(
    Timestamp as prost_types::Timestamp,
    |time| {
        let mut wire = prost_types::Timestamp { seconds: time.as_second(), nanos: time.subsec_nanosecond() };
        wire.normalize();
        wire
    },
    |raw| Timestamp::new(raw.seconds, raw.nanos)
        .map_err(|_| Error::invalid("time", "a time is out of range"))
);

enumeration!(Isolation in "isolation": Namespaces, Landlock, None);
enumeration!(ImportMode in "mode": Store, DryRun, StoreSingly, DryRunSingly, MatchOnly; or ImportMode::Store);
enumeration!(Deletion in "deletion": DryRun, IfEmpty, WithItsWork; or Deletion::IfEmpty);
enumeration!(Aggregation in "aggregation": Min, Sum, Average, Max, Product; or Aggregation::Min);
enumeration!(FileRole in "role": Package, Solution, Generator; or FileRole::Package);
enumeration!(CountKey in "key": Student, Case, Verdict, Problem, Day);
enumeration!(Io in "io": Files, Stdio);
enumeration!(Python in "python": Cpython, Pypy);
enumeration!(FeedbackLevel in "feedback": Scores, Hints, Tests; or FeedbackLevel::Hints);
enumeration!(Policy in "policy": Best, Last, BestPerSubtask; or Policy::Best);
enumeration!(MarkStatus in "status": Graded, Missing, Pending, Ungraded, Excused);
enumeration!(RulingKind in "kind": Set, Clear, Void, Restore, Extend, Excuse, Attempts, Time, Late);
enumeration!(ScoreboardKind in "scoreboard": Icpc, Ioi);
enumeration!(RunState in "state": Queued, Running, Complete, Interrupted);
enumeration!(WorkerState in "state": Checking, Ready, Unfit, Stopping, Silent);
enumeration!(Verdict in "verdict":
    Solved, Accepted, WrongAnswer, NoAnswer, InvalidInput, CompileError,
    RuntimeError, TimeLimit, MemoryLimit, OutputLimit, Skipped, JudgeError
);

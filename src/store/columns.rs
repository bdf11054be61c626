//! How the model's types are kept in columns.

use jiff::Timestamp;
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::sqlite::{SqliteTypeInfo, SqliteValueRef};
use sqlx::{Database, Decode, Encode, Sqlite, Type};

use crate::model::{
    AccountId, AssignmentName, AuthorId, CaseData, ClarificationId, ClassName, CommentId, Digest, DraftId,
    Error, FeedbackLevel, Fraction, IdentityId, Isolation, LabEventKind, Label, MarkStatus, OwnerId, Package,
    PlatformId, Points, Policy, ProblemRight, Registration, RequestId, Result, RosterId, RubricCommentId,
    RulingKind, RunId, RunState, Score, ScoreboardKind, Settings, StaffRole, StudentId, SubmissionId,
    SubmissionKind, SuiteName, TimeSource, TokenId, Verdict, Weight,
};
use crate::problems;

/// Keeps `$type` in a column as `$stored`.
macro_rules! column {
    ($type:ty as $stored:ty, |$value:ident| $write:expr, |$raw:ident| $read:expr) => {
        impl Type<Sqlite> for $type {
            fn type_info() -> SqliteTypeInfo {
                <$stored as Type<Sqlite>>::type_info()
            }

            fn compatible(info: &SqliteTypeInfo) -> bool {
                <$stored as Type<Sqlite>>::compatible(info)
            }
        }

        impl Encode<'_, Sqlite> for $type {
            fn encode_by_ref(
                &self,
                buffer: &mut <Sqlite as Database>::ArgumentBuffer,
            ) -> Result<IsNull, BoxDynError> {
                let $value = self;
                Encode::<Sqlite>::encode($write, buffer)
            }
        }

        impl<'r> Decode<'r, Sqlite> for $type {
            fn decode(value: SqliteValueRef<'r>) -> Result<Self, BoxDynError> {
                let $raw: $stored = Decode::<Sqlite>::decode(value)?;
                Ok($read)
            }
        }
    };
}

macro_rules! numbers {
    ($($type:ident),*) => { $(column!($type as i64, |id| id.0, |raw| $type(raw));)* };
}

macro_rules! names {
    ($($type:ident),*) => { $(column!($type as String, |name| name.as_str(), |raw| $type::new(raw)?);)* };
}

macro_rules! enums {
    ($($type:ident),*) => { $(column!($type as &str, |variant| <&str>::from(variant), |raw| raw.parse()?);)* };
}

numbers!(
    RunId,
    SubmissionId,
    TokenId,
    AccountId,
    IdentityId,
    PlatformId,
    AuthorId,
    RosterId,
    CommentId,
    DraftId,
    ClarificationId,
    RubricCommentId
);
names!(StudentId, SuiteName, AssignmentName, ClassName, RequestId, OwnerId);
enums!(Verdict, RunState, Isolation, FeedbackLevel, Policy, MarkStatus, RulingKind, TimeSource);
enums!(LabEventKind, ScoreboardKind, SubmissionKind, StaffRole, ProblemRight);
column!(Settings as &str, |settings| serde_json::to_string(settings)?, |raw| serde_json::from_str(raw)?);
column!(Registration as &str, |own| serde_json::to_string(own)?, |raw| serde_json::from_str(raw)?);
column!(Package as &str, |package| serde_json::to_string(package)?, |raw| serde_json::from_str(raw)?);
column!(CaseData as &str, |case| serde_json::to_string(case)?, |raw| serde_json::from_str(raw)?);
column!(Label as &str, |label| label.0.clone(), |raw| problems::label(raw));
column!(Fraction as &str, |time| time.to_string(), |raw| Fraction::parse(raw).ok_or("not a fraction")?);
column!(Points as f64, |points| points.as_f64(), |raw| Points::new("points", raw)?);
column!(Weight as f64, |weight| weight.as_f64(), |raw| Weight::new(raw)?);
column!(Digest as &[u8], |digest| digest.0.to_vec(), |raw| Digest(raw.try_into()?));
column!(Time as &str, |time| format!("{:.3}", time.0), |raw| Time(raw.parse()?));

/// A time to the millisecond, in text of a fixed width.
#[derive(Clone, Copy)]
pub struct Time(pub Timestamp);

/// From the columns `score` and `max_score`.
pub fn score(earned: Option<Points>, max: Option<Points>) -> Option<Score> {
    Some(Score { earned: earned?, max: max? })
}

/// Many rows as one value, for `json_each` to take apart.
pub fn json_rows(rows: impl IntoIterator<Item = impl serde::Serialize>) -> String {
    serde_json::to_string(&Vec::from_iter(rows)).unwrap_or_default()
}

/// The reverse of [`json_rows`].
pub fn from_json<T: serde::de::DeserializeOwned>(rows: &str) -> Result<T> {
    serde_json::from_str(rows).map_err(|error| Error::Internal(format!("a stored list is damaged: {error}")))
}

/// Reads the result of `json_group_array` over names.
pub fn names_from_json<T>(rows: &str, name: impl Fn(String) -> Result<T>) -> Result<Vec<T>> {
    from_json::<Vec<String>>(rows)?.into_iter().map(name).collect()
}

/// A list of students as a parameter.
pub fn student_list(students: &[StudentId]) -> String {
    json_rows(students.iter().map(StudentId::as_str))
}

/// A list of classes as a parameter. `None`, which stands for every class, is NULL.
pub fn class_list(classes: Option<&[ClassName]>) -> Option<String> {
    classes.map(|classes| json_rows(classes.iter().map(ClassName::as_str)))
}

/// A condition on the parameters `?1`, an assignment, and `?2`, a student if there is one.
/// Each form gets a statement of its own, and so the index that suits it.
pub fn whose(table: &str, student: Option<&StudentId>) -> String {
    match student {
        Some(_) => format!("{table}.assignment = ?1 AND {table}.student = ?2"),
        None => format!("{table}.assignment = ?1 AND ?2 IS NULL"),
    }
}

/// Selects the student `?2`, and the other members of their group in the assignment `?1`.
pub const TEAM: &str = "SELECT ?2 UNION SELECT partner.student FROM teams AS own
    CROSS JOIN teams AS partner ON (partner.assignment, partner.name) = (own.assignment, own.name)
    WHERE own.assignment = ?1 AND own.student = ?2";

/// Like [`whose`] for one student, but it also picks out their partners' rows. The `+` keeps SQLite from reading the
/// whole class's.
pub fn of_their_team() -> String {
    format!("+assignment = ?1 AND student IN ({TEAM})")
}

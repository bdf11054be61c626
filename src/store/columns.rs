//! How the model's types are kept in columns.

use jiff::Timestamp;
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::sqlite::{SqliteRow, SqliteTypeInfo, SqliteValueRef};
use sqlx::{Database, Decode, Encode, Row, Sqlite, Type};

use crate::model::*;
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

numbers!(RunId, SubmissionId, TokenId);
names!(StudentId, SuiteName, AssignmentName, RequestId, OwnerId);
enums!(Verdict, RunState, Isolation, Policy, MarkStatus, RulingKind);
column!(Settings as &str, |settings| serde_json::to_string(settings)?, |raw| serde_json::from_str(raw)?);
column!(ProblemId as &str, |problem| problem.0, |raw| problems::find(raw)?.id());
column!(Answer as &str, |answer| answer.0, |raw| problems::find_word(raw).ok_or("not an answer")?);
column!(Fraction as &str, |time| time.to_string(), |raw| Fraction::parse(raw).ok_or("not a fraction")?);
column!(Points as f64, |points| points.as_f64(), |raw| Points::new("points", raw)?);
column!(Time as &str, |time| format!("{:.3}", time.0), |raw| Time(raw.parse()?));

/// A time to the millisecond, in text of a fixed width.
#[derive(Clone, Copy)]
pub struct Time(pub Timestamp);

impl Time {
    pub fn now() -> Self {
        Self(Timestamp::now())
    }
}

pub fn time(row: &SqliteRow, column: &str) -> sqlx::Result<Timestamp> {
    Ok(row.try_get::<Time, _>(column)?.0)
}

pub fn optional_time(row: &SqliteRow, column: &str) -> sqlx::Result<Option<Timestamp>> {
    Ok(row.try_get::<Option<Time>, _>(column)?.map(|time| time.0))
}

/// Reads the columns `score` and `max_score`.
pub fn score(row: &SqliteRow) -> sqlx::Result<Option<Score>> {
    let earned: Option<Points> = row.try_get("score")?;
    Ok(earned.zip(row.try_get("max_score")?).map(|(earned, max)| Score { earned, max }))
}

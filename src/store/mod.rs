//! The history, in SQLite. The only module with SQL: one writer, many readers.

mod assignments;
mod case_rows;
mod cases;
mod columns;
mod history;
mod marks;
mod open;
mod queue;
mod runs;
mod submissions;
mod suites;
mod tokens;
mod upkeep;
mod uploads;
mod writer;

use sqlx::SqlitePool;
use sqlx::sqlite::SqliteConnectOptions;

pub use self::marks::Book;
pub use self::runs::Lease;
pub use self::submissions::{Cover, StoredWork};
pub use self::uploads::{Ending, NewUpload};
pub use self::writer::Pending;
use self::writer::Writer;
use crate::model::{Error, OwnerId};

#[derive(Clone)]
pub struct Store {
    readers: SqlitePool,
    writer: Writer,
    /// For the rare work that needs a connection of its own.
    options: SqliteConnectOptions,
    /// The process that this is, for the runs that it begins.
    owner: OwnerId,
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        const BUSY: i32 = 5;
        const FULL: i32 = 13;
        const CANNOT_GROW_INDEX: i32 = 4874;
        let Some(database) = error.as_database_error() else {
            return match error {
                sqlx::Error::PoolClosed => Self::Stopped,
                _ => Self::Internal(format!("the database failed: {error}")),
            };
        };
        match database.code().and_then(|code| code.parse::<i32>().ok()) {
            Some(FULL | CANNOT_GROW_INDEX) => Self::DiskFull,
            Some(code) if code & 0xFF == BUSY => {
                Self::Internal("another program keeps the database locked; close it and try again".into())
            }
            _ => Self::Internal(format!("the database failed: {}", database.message())),
        }
    }
}

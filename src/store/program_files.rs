//! The files of a program beside its entry point.

use sqlx::AssertSqlSafe;

use super::{Db, Tx};
use crate::model::{DraftId, Result, SourceFile, SubmissionId};

/// What a program is kept as.
#[derive(Clone, Copy)]
pub(super) enum FileOwner {
    Submission(SubmissionId),
    Draft(DraftId),
}

impl FileOwner {
    /// The column that names it, after which its table is named too, and its id.
    fn key(self) -> (&'static str, i64) {
        match self {
            Self::Submission(id) => ("submission", id.0),
            Self::Draft(id) => ("draft", id.0),
        }
    }
}

impl Db {
    /// In the order that they were given.
    pub(super) async fn other_files(&mut self, holder: FileOwner) -> Result<Vec<SourceFile>> {
        let (column, id) = holder.key();
        let sql = format!("SELECT file_name, source FROM {column}_files WHERE {column} = ? ORDER BY rowid");
        let rows: Vec<(String, Vec<u8>)> =
            sqlx::query_as(AssertSqlSafe(sql)).bind(id).fetch_all(self.sql()).await?;
        Ok(rows
            .into_iter()
            .map(|(file_name, source)| SourceFile { file_name, source: source.into() })
            .collect())
    }
}

impl Tx {
    pub(super) async fn add_other_files(&mut self, holder: FileOwner, files: &[SourceFile]) -> Result<()> {
        let (column, id) = holder.key();
        for SourceFile { file_name, source } in files {
            let query = sqlx::query(AssertSqlSafe(format!("INSERT INTO {column}_files VALUES (?, ?, ?)")));
            query.bind(id).bind(file_name).bind(&source[..]).execute(self.sql()).await?;
        }
        Ok(())
    }
}

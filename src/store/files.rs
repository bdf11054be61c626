//! The files of teachers' own problems, each kept once under its digest.

use bytes::Bytes;
use jiff::SignedDuration;

use super::columns::{Time, json_rows};
use super::suites::was_deleted;
use super::{Db, Store, Tx, WriteLane};
use crate::model::{Digest, Result, RunId};

/// An upload has this long to name the files that it has stored.
const GRACE: SignedDuration = SignedDuration::from_hours(24);

/// One piece of a file. Even an empty file has one.
pub struct FileChunk {
    pub digest: Digest,
    /// From 0.
    pub position: i64,
    pub data: Vec<u8>,
    pub is_last: bool,
}

impl Db {
    /// `None` past the file's end.
    pub async fn file_chunk(&mut self, digest: Digest, position: i64) -> Result<Option<Bytes>> {
        let query = sqlx::query_scalar("SELECT data FROM file_chunks WHERE digest = ? AND position = ?");
        let chunk: Option<Vec<u8>> = query.bind(digest).bind(position).fetch_optional(self.sql()).await?;
        if chunk.is_none() && position == 0 {
            return Err(was_deleted());
        }
        Ok(chunk.map(Bytes::from))
    }
}

impl Store {
    /// Small writes go ahead of this one, as they do with an upload's cases.
    pub async fn add_file_chunks(&self, chunks: Vec<FileChunk>) -> Result<()> {
        let add = move |mut tx: Tx| async move {
            for FileChunk { digest, position, data, is_last } in chunks {
                let query = sqlx::query(
                    "INSERT INTO files VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET whole = whole OR ?2, touched = ?3",
                );
                query.bind(digest).bind(is_last).bind(Time(tx.now())).execute(tx.sql()).await?;
                let query = sqlx::query("INSERT OR IGNORE INTO file_chunks VALUES (?, ?, ?)");
                query.bind(digest).bind(position).bind(data).execute(tx.sql()).await?;
            }
            Ok(())
        };
        self.enqueue(WriteLane::Bulk, add).await.await
    }
}

/// The SQL condition that neither a problem nor a draft in the exercise editor uses a file.
macro_rules! is_unused {
    () => {
        "digest NOT IN (SELECT digest FROM run_files)
         AND digest NOT IN (SELECT unhex(value) FROM exercise_drafts, json_each(exercise_drafts.files))"
    };
}

impl Tx {
    /// Gives the digests that are already stored, and keeps their files for a while. Also removes what failed uploads left.
    pub async fn keep_files(&mut self, digests: &[Digest]) -> Result<Vec<Digest>> {
        let query = sqlx::query_scalar(
            "UPDATE files SET touched = ? WHERE whole AND digest IN (SELECT unhex(value) FROM json_each(?)) RETURNING digest",
        );
        let stored = query.bind(Time(self.now())).bind(json_rows(digests)).fetch_all(self.sql()).await?;
        let query = sqlx::query(concat!("DELETE FROM files WHERE touched < ? AND ", is_unused!()));
        query.bind(Time(self.now() - GRACE)).execute(self.sql()).await?;
        Ok(stored)
    }

    /// Records that the run uses these files. It fails if any of them is not stored.
    pub(super) async fn link_files(
        &mut self,
        run: RunId,
        digests: impl Iterator<Item = Digest>,
    ) -> Result<()> {
        let query = sqlx::query("INSERT OR IGNORE INTO run_files SELECT ?, unhex(value) FROM json_each(?)");
        query.bind(run).bind(json_rows(digests)).execute(self.sql()).await?;
        Ok(())
    }

    /// Removes the files that only these runs use. Call it before the runs are deleted.
    pub(super) async fn remove_files_of(&mut self, runs: &[RunId]) -> Result<()> {
        let query = sqlx::query_scalar(
            "DELETE FROM run_files WHERE run IN (SELECT value FROM json_each(?)) RETURNING digest",
        );
        let digests: Vec<Digest> =
            query.bind(json_rows(runs.iter().map(|run| run.0))).fetch_all(self.sql()).await?;
        let query = sqlx::query(concat!(
            "DELETE FROM files WHERE digest IN (SELECT unhex(value) FROM json_each(?)) AND ",
            is_unused!()
        ));
        query.bind(json_rows(digests)).execute(self.sql()).await?;
        Ok(())
    }
}

//! Moves the files of teachers' own problems between the store and the disk, and keeps the recent ones there.

use std::collections::HashSet;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

use crate::cache::Cache;
use crate::grader::FileSource;
use crate::local_files::{LocalFile, Staging, disk_error};
use crate::model::{Digest, Error, PIECE_BYTES, Result};
use crate::store::{FileChunk, Store};

/// How much is kept on disk, in this process's scratch folder.
const KEPT_BYTES: u64 = 2 << 30;

/// One commit holds about this much, so that other writes never wait long.
const COMMIT_BYTES: usize = 4 * PIECE_BYTES;
const COMMIT_CHUNKS: usize = 500;

/// Copies of the store's files on the local disk, each found by its digest.
pub struct FileCache {
    store: Store,
    scratch: PathBuf,
    files: Cache<Digest, Arc<LocalFile>>,
}

impl FileCache {
    pub fn new(store: Store, scratch: PathBuf) -> Self {
        Self { store, scratch, files: LocalFile::cache(KEPT_BYTES) }
    }

    /// Stores those that are not stored yet. Unless a run then names them, they are removed after a while.
    pub async fn store(&self, staging: &Staging) -> Result<()> {
        let digests: Vec<Digest> = staging.files.keys().copied().collect();
        let stored = self.store.write(move |mut tx| async move { tx.keep_files(&digests).await }).await?;
        let stored: HashSet<Digest> = stored.into_iter().collect();
        let mut chunks = Vec::new();
        let mut bytes = 0;
        for (&digest, local) in &staging.files {
            self.files.insert(digest, local.clone());
            if stored.contains(&digest) {
                continue;
            }
            let file = local.open()?;
            let count = local.size()?.div_ceil(PIECE_BYTES as u64).max(1) as i64;
            for position in 0..count {
                let mut data = Vec::new();
                bytes += (&file).take(PIECE_BYTES as u64).read_to_end(&mut data).map_err(disk_error)?;
                chunks.push(FileChunk { digest, position, data, is_last: position + 1 == count });
                if bytes >= COMMIT_BYTES || chunks.len() == COMMIT_CHUNKS {
                    self.store.add_file_chunks(std::mem::take(&mut chunks)).await?;
                    bytes = 0;
                }
            }
        }
        self.store.add_file_chunks(chunks).await
    }

    async fn fetch(&self, digest: Digest) -> Result<Arc<LocalFile>> {
        let (local, mut file) = LocalFile::create(&self.scratch)?;
        let mut hasher = blake3::Hasher::new();
        for position in 0.. {
            let Some(chunk) = self.store.read().await?.file_chunk(digest, position).await? else { break };
            file.write_all(&chunk).map_err(disk_error)?;
            hasher.update(&chunk);
            if chunk.len() < PIECE_BYTES {
                break;
            }
        }
        if hasher.finalize() != digest.0 {
            return Err(Error::Internal("a stored file of the problem is damaged".into()));
        }
        Ok(Arc::new(local))
    }
}

#[async_trait]
impl FileSource for FileCache {
    async fn file(&self, digest: Digest) -> Result<Arc<LocalFile>> {
        self.files.get_or_load(digest, self.fetch(digest)).await
    }

    fn scratch(&self) -> &Path {
        &self.scratch
    }
}

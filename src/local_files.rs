//! Temporary files, which hold the inputs and outputs that are too large for memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempPath;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::cache::Cache;
use crate::model::text::shorten;
use crate::model::{Digest, Error, Result};

/// A temporary file with a random name, which is removed when this value is dropped.
pub struct LocalFile(TempPath);

pub fn disk_error(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::StorageFull => Error::DiskFull,
        _ => Error::Internal(format!("a temporary file failed: {error}")),
    }
}

impl LocalFile {
    /// Creates an empty file, and also returns a handle for writing to it.
    pub fn create(scratch: &Path) -> Result<(Self, File)> {
        let made = std::fs::create_dir_all(scratch).and_then(|()| tempfile::NamedTempFile::new_in(scratch));
        let (file, path) = made.map_err(disk_error)?.into_parts();
        Ok((Self(path), file))
    }

    pub fn holding(scratch: &Path, bytes: &[u8]) -> Result<Self> {
        let (local, mut file) = Self::create(scratch)?;
        file.write_all(bytes).map_err(disk_error)?;
        Ok(local)
    }

    /// An empty cache, which keeps files until they take this much of the disk.
    pub fn cache(bytes: u64) -> Cache<Digest, Arc<Self>> {
        const BLOCK_BYTES: u64 = 4096;
        Cache::weighing(bytes, |file| file.size().unwrap_or(0) + BLOCK_BYTES)
    }

    pub fn open(&self) -> Result<File> {
        File::open(&self.0).map_err(disk_error)
    }

    pub fn size(&self) -> Result<u64> {
        Ok(self.0.metadata().map_err(disk_error)?.len())
    }

    /// Up to `most` bytes.
    pub fn head(&self, most: usize) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        self.open()?.take(most as u64).read_to_end(&mut head).map_err(disk_error)?;
        Ok(head)
    }

    /// Its beginning as text, which ends with `…` if there is more.
    pub fn excerpt(&self, most: usize) -> Result<String> {
        Ok(shorten(&String::from_utf8_lossy(&self.head(most + 4)?), most).into())
    }

    /// All of it, unless it has over `most` bytes.
    pub fn text(&self, most: usize) -> Result<Option<String>> {
        let head = self.head(most + 1)?;
        Ok((head.len() <= most).then(|| String::from_utf8_lossy(&head).into()))
    }

    pub fn digest(&self) -> Result<Digest> {
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader(self.open()?).map_err(disk_error)?;
        Ok(Digest(hasher.finalize().into()))
    }
}

/// Files that are not stored yet, each kept once.
#[derive(Clone)]
pub struct Staging {
    pub scratch: PathBuf,
    pub files: HashMap<Digest, Arc<LocalFile>>,
}

impl Staging {
    pub fn new(scratch: &Path) -> Self {
        Self { scratch: scratch.into(), files: HashMap::new() }
    }

    pub fn add(&mut self, file: Arc<LocalFile>) -> Result<Digest> {
        let digest = file.digest()?;
        self.files.entry(digest).or_insert(file);
        Ok(digest)
    }

    pub fn add_bytes(&mut self, bytes: &[u8]) -> Result<Digest> {
        self.add(Arc::new(LocalFile::holding(&self.scratch, bytes)?))
    }

    pub fn get(&self, digest: Digest) -> Result<Arc<LocalFile>> {
        self.files
            .get(&digest)
            .cloned()
            .ok_or_else(|| Error::Internal("one of the problem's files is missing".into()))
    }
}

/// Writes a zip to a file, a piece at a time.
pub struct ZipBuilder(ZipWriter<File>);

impl ZipBuilder {
    pub fn new(file: File) -> Self {
        Self(ZipWriter::new(file))
    }

    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.start(path, false)?;
        self.append(bytes)
    }

    /// Begins a file, whose content is then appended.
    pub fn start(&mut self, path: &Path, is_executable: bool) -> Result<()> {
        let options =
            SimpleFileOptions::default().unix_permissions(if is_executable { 0o755 } else { 0o644 });
        self.0.start_file_from_path(path, options).map_err(|error| disk_error(error.into()))
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.write_all(bytes).map_err(disk_error)
    }

    /// Gives the file back, ready to be read from its beginning.
    pub fn finish(self) -> Result<File> {
        let mut file = self.0.finish().map_err(|error| disk_error(error.into()))?;
        file.rewind().map_err(disk_error)?;
        Ok(file)
    }
}

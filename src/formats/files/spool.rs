//! The nameless temporary file that holds what was unpacked from one archive.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use crate::tasks::locked;

/// The file that entries are added to, one after another.
pub struct Spool(Arc<Mutex<File>>);

impl Spool {
    pub fn new() -> io::Result<Self> {
        Ok(Self(Arc::new(Mutex::new(tempfile::tempfile()?))))
    }

    /// For what may be too large for the system's temporary folder, which is often in memory.
    pub fn within(folder: &std::path::Path) -> io::Result<Self> {
        std::fs::create_dir_all(folder)?;
        Ok(Self(Arc::new(Mutex::new(tempfile::tempfile_in(folder)?))))
    }

    pub fn append(&self, mut content: impl Read) -> io::Result<Spooled> {
        let mut file = locked(&self.0);
        let start = file.seek(SeekFrom::End(0))?;
        let length = io::copy(&mut content, &mut *file)?;
        file.flush()?;
        Ok(Spooled { file: self.0.clone(), start, length, at: 0 })
    }
}

/// One entry's part of the temporary file.
#[derive(Clone)]
pub struct Spooled {
    file: Arc<Mutex<File>>,
    start: u64,
    pub length: u64,
    at: u64,
}

impl Read for Spooled {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = locked(&self.file);
        file.seek(SeekFrom::Start(self.start + self.at.min(self.length)))?;
        let read = (&*file).take(self.length.saturating_sub(self.at)).read(buffer)?;
        self.at += read as u64;
        Ok(read)
    }
}

impl Seek for Spooled {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.at.checked_add_signed(offset),
        };
        self.at = at.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.at)
    }
}

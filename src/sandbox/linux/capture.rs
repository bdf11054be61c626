//! Keeps the little that matters of an output of any size.

use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use crate::model::TRY_BYTES;

const WORDS_BYTES: usize = 2048;
const HEAD_BYTES: usize = 8192;
const TAIL_BYTES: usize = 1024;

/// Which part of an output is kept.
#[derive(Clone, Copy)]
pub enum Keep {
    /// The beginning, with each run of white space as one character, so that padding hides nothing.
    Words,
    Head,
    Tail,
}

/// What is kept of one output, and how long all of it was.
pub struct Capture {
    keep: Keep,
    kept: Vec<u8>,
    /// The beginning as it was written, if that is wanted too.
    whole: Option<Vec<u8>>,
    pub total: u64,
}

impl Capture {
    pub fn new(keep: Keep, transcribe: bool) -> Self {
        Self { keep, kept: Vec::new(), whole: transcribe.then(Vec::new), total: 0 }
    }

    pub fn transcript(&self) -> Option<String> {
        self.whole.as_ref().map(|whole| String::from_utf8_lossy(whole).into())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.kept).into()
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.total += bytes.len() as u64;
        if let Some(whole) = &mut self.whole {
            whole.extend(bytes.iter().take(TRY_BYTES + 1 - whole.len()));
        }
        match self.keep {
            Keep::Words => {
                for &byte in bytes {
                    if self.kept.len() == WORDS_BYTES {
                        break;
                    }
                    if !byte.is_ascii_whitespace()
                        || self.kept.last().is_some_and(|last| !last.is_ascii_whitespace())
                    {
                        self.kept.push(byte);
                    }
                }
            }
            Keep::Head => self.kept.extend(bytes.iter().take(HEAD_BYTES - self.kept.len())),
            Keep::Tail => {
                self.kept.extend_from_slice(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
                self.kept.drain(..self.kept.len().saturating_sub(TAIL_BYTES));
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The words of a plain file. A link, a FIFO or a folder is no output.
pub fn read_file(path: &Path, transcribe: bool) -> Option<Capture> {
    let mode = path.symlink_metadata().ok().filter(|found| found.is_file())?.permissions().mode();
    if mode & 0o400 == 0 {
        fs::set_permissions(path, Permissions::from_mode(0o600)).ok()?;
    }
    let mut file =
        OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path).ok()?;
    let mut capture = Capture::new(Keep::Words, transcribe);
    io::copy(&mut file, &mut capture).ok()?;
    Some(capture)
}

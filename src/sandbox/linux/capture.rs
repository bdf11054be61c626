//! Keeps the little that matters of an output of any size.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use crate::model::TRY_BYTES;

const WORDS_BYTES: usize = 2048;
const HEAD_BYTES: usize = 8192;
const TAIL_BYTES: usize = 1024;
const HEAD_BESIDE_TAIL_BYTES: usize = 2048;

/// Which part of an output is kept.
#[derive(Clone, Copy)]
pub enum CaptureMode {
    /// The beginning, with each run of white space as one character, so that padding hides nothing.
    Words,
    Head,
    Tail,
}

/// What is kept of one output, and how long all of it was.
pub struct Capture {
    keep: CaptureMode,
    kept: Vec<u8>,
    /// The beginning of an output whose tail is kept.
    head: Vec<u8>,
    /// The beginning as it was written, if that is wanted too.
    whole: Option<Vec<u8>>,
    /// A file that takes all of it, up to so many bytes.
    copy: Option<(File, u64)>,
    /// What has been written since it was last passed to a console, if there is one.
    unrelayed: Option<Vec<u8>>,
    signs: Vec<String>,
    pub has_a_sign: bool,
    pub total: u64,
}

impl Capture {
    pub fn new(keep: CaptureMode, transcribe: bool) -> Self {
        let whole = transcribe.then(Vec::new);
        Self {
            keep,
            kept: Vec::new(),
            head: Vec::new(),
            whole,
            copy: None,
            unrelayed: None,
            signs: Vec::new(),
            has_a_sign: false,
            total: 0,
        }
    }

    /// Only for one that keeps its tail.
    pub fn looking_for(self, signs: &[String]) -> Self {
        Self { signs: signs.into(), ..self }
    }

    pub fn copying_to(self, file: Option<File>, most_bytes: u64) -> Self {
        Self { copy: file.map(|file| (file, most_bytes)), ..self }
    }

    pub fn keep_for_relaying(&mut self) {
        self.unrelayed = Some(Vec::new());
    }

    pub fn take_unrelayed(&mut self) -> Vec<u8> {
        self.unrelayed.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// `None` if there is no plain file to read. A link, a FIFO or a folder is no output.
    pub fn read_file(mut self, path: &Path) -> io::Result<Option<Self>> {
        let Some(mut file) = open_plain(path) else { return Ok(None) };
        io::copy(&mut file, &mut self)?;
        Ok(Some(self))
    }

    pub fn transcript(&self) -> Option<String> {
        self.whole.as_ref().map(|whole| String::from_utf8_lossy(whole).into())
    }

    pub fn head(&self) -> String {
        String::from_utf8_lossy(&self.head).into()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.kept).into()
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some((file, most_bytes)) = &mut self.copy {
            let room = most_bytes.saturating_sub(self.total).min(bytes.len() as u64);
            file.write_all(&bytes[..room as usize])?;
        }
        self.total += bytes.len() as u64;
        if let Some(unrelayed) = &mut self.unrelayed {
            unrelayed.extend(bytes);
        }
        if let Some(whole) = &mut self.whole {
            whole.extend(bytes.iter().take(TRY_BYTES + 1 - whole.len()));
        }
        match self.keep {
            CaptureMode::Words => {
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
            CaptureMode::Head => self.kept.extend(bytes.iter().take(HEAD_BYTES - self.kept.len())),
            CaptureMode::Tail => {
                self.head.extend(bytes.iter().take(HEAD_BESIDE_TAIL_BYTES - self.head.len()));
                self.kept.extend_from_slice(bytes);
                let is_there = |sign: &String| memchr::memmem::find(&self.kept, sign.as_bytes()).is_some();
                self.has_a_sign = self.has_a_sign || self.signs.iter().any(is_there);
                self.kept.drain(..self.kept.len().saturating_sub(TAIL_BYTES));
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn open_plain(path: &Path) -> Option<File> {
    let mode = path.symlink_metadata().ok().filter(|found| found.is_file())?.permissions().mode();
    if mode & 0o400 == 0 {
        fs::set_permissions(path, Permissions::from_mode(0o600)).ok()?;
    }
    OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path).ok()
}

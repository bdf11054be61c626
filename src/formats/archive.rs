//! Zip and tar archives, which are not trusted. Their contents go into one nameless temporary file,
//! so no name in an archive ever becomes a path on this machine.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use super::tree::{self, Content, Entry};
use crate::model::encoding::decode;
use crate::model::text::quote;
use crate::model::{Error, Limit, Result};

pub const EXTENSIONS: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];

/// The longest name of an entry, or target of a link.
const PATH_BYTES: usize = 4096;

pub trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

/// One entry's part of the temporary file.
#[derive(Clone)]
pub struct Spooled {
    file: Arc<Mutex<File>>,
    start: u64,
    length: u64,
    at: u64,
}

impl Read for Spooled {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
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

/// What has been unpacked so far, from an archive and those inside it.
#[derive(Default)]
pub struct Budget {
    bytes: usize,
    entries: usize,
}

pub fn is_archive(entry: &Entry) -> bool {
    !entry.is_folder()
        && EXTENSIONS.iter().any(|extension| entry.name.to_ascii_lowercase().ends_with(extension))
}

/// `depth` is 1 for an archive that is not inside another.
pub fn unpack(archive: &Entry, budget: &mut Budget, depth: usize) -> Result<Vec<Entry>> {
    let unpack = |budget| -> io::Result<Vec<Entry>> {
        Limit::Nesting.check(depth, "the depth of archives inside archives").map_err(io::Error::other)?;
        let mut reader = archive.open()?;
        let mut magic = Vec::new();
        reader.by_ref().take(2).read_to_end(&mut magic)?;
        reader.rewind()?;
        let file = Arc::new(Mutex::new(tempfile::tempfile()?));
        let mut unpacker =
            Unpacker { label: &archive.label, budget, file, found: BTreeMap::new(), links: Vec::new() };
        match &magic[..] {
            b"PK" => unpacker.zip(reader)?,
            b"\x1F\x8B" => unpacker.tar(flate2::read::MultiGzDecoder::new(reader))?,
            _ if archive.extension() == "tar" => unpacker.tar(reader)?,
            _ => return Err(io::Error::other("it is not a zip or tar.gz archive, whatever its name says")),
        }
        unpacker.finish()
    };
    unpack(budget).map_err(|error| match error.downcast::<Error>() {
        Ok(Error::Limit(refusal)) => Error::Limit(format!("{}: {refusal}", archive.label)),
        Ok(other) => other,
        Err(error) => super::file_error(archive.label.as_ref(), error),
    })
}

/// Follows `path` from the folder `from`. `None` if it leaves the archive.
fn resolve(from: &str, path: &str) -> Option<String> {
    let path = path.replace('\\', "/");
    if path.starts_with('/') || path.as_bytes().get(1..3) == Some(b":/") {
        return None;
    }
    let mut parts = Vec::new();
    for part in from.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

struct Unpacker<'a> {
    label: &'a str,
    budget: &'a mut Budget,
    file: Arc<Mutex<File>>,
    found: BTreeMap<String, Entry>,
    /// Each link's name, and where it points if that is inside.
    links: Vec<(String, Option<String>)>,
}

impl Unpacker<'_> {
    fn zip(&mut self, reader: impl Read + Seek) -> io::Result<()> {
        let broken = |error| {
            io::Error::other(format!("the archive is damaged, locked or packed in an unusual way ({error})"))
        };
        let mut archive = zip::ZipArchive::new(io::BufReader::new(reader)).map_err(broken)?;
        for index in 0..archive.len() {
            let mut member = archive.by_index(index).map_err(broken)?;
            let raw = member.name().map_err(broken)?.into_owned();
            let name = self.admit(&raw)?;
            if member.is_symlink() {
                let target = io::read_to_string(member.by_ref().take(PATH_BYTES as u64))?;
                self.add_link(name, &target);
            } else if raw.ends_with(['/', '\\']) {
                self.add(name, Content::Folder)?;
            } else {
                self.add_file(name, member)?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, reader: impl Read) -> io::Result<()> {
        // Long names and skipped entries are unpacked too, so the stream as a whole has a limit.
        let room = (Limit::UnpackedBytes.get() as u64)
            .saturating_add((Limit::Entries.get() as u64).saturating_mul(2048) + 16384);
        let mut archive = tar::Archive::new(reader.take(room));
        let mut read_all = || {
            for member in archive.entries()? {
                let member = member?;
                let (name, kind) = (self.admit(&decode(&member.path_bytes()))?, member.header().entry_type());
                let target = decode(&member.link_name_bytes().unwrap_or_default()).into_owned();
                match kind {
                    tar::EntryType::Symlink => self.add_link(name, &target),
                    tar::EntryType::Link => self.links.push((name, resolve("", &target))),
                    tar::EntryType::Directory => self.add(name, Content::Folder)?,
                    tar::EntryType::Regular | tar::EntryType::Continuous => self.add_file(name, member)?,
                    tar::EntryType::XGlobalHeader => {}
                    _ => self.add(name, Content::Refused("it is not a plain file".into()))?,
                }
            }
            Ok(())
        };
        let outcome: io::Result<()> = read_all();
        // Only its end shows whether a gzip stream is whole.
        let mut rest = archive.into_inner();
        let outcome = outcome.and_then(|()| io::copy(&mut rest, &mut io::sink()).map(drop));
        if rest.limit() == 0 { Err(too_large()) } else { outcome }
    }

    fn count_entry(&mut self) -> io::Result<()> {
        self.budget.entries += 1;
        Limit::Entries.check(self.budget.entries, "the number of files").map_err(io::Error::other)
    }

    fn admit(&mut self, raw: &str) -> io::Result<String> {
        self.count_entry()?;
        if raw.len() > PATH_BYTES {
            return Err(io::Error::other(format!(
                "the name {} is over the limit of {PATH_BYTES} bytes",
                quote(raw)
            )));
        }
        resolve("", raw)
            .ok_or_else(|| io::Error::other(format!("the entry {} climbs out of the archive", quote(raw))))
    }

    fn add(&mut self, name: String, content: Content) -> io::Result<()> {
        // An archive need not list its folders, but one that holds a repository must be seen to.
        if let Some(at) = name.find("/.git/") {
            return self.add(name[..at + "/.git".len()].into(), Content::Folder);
        }
        let entry =
            Entry { label: format!("{}/{name}", self.label), name: name.clone(), content, link_to: None };
        match self.found.insert(name, entry) {
            Some(twin) if !twin.is_folder() => {
                Err(io::Error::other(format!("it holds two files named {}", quote(&twin.name))))
            }
            _ => Ok(()),
        }
    }

    fn add_file(&mut self, name: String, content: impl Read) -> io::Result<()> {
        // The size that the archive claims is never used.
        let room = Limit::UnpackedBytes.get() - self.budget.bytes;
        let mut file = self.file.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let start = file.stream_position()?;
        let length = io::copy(&mut content.take((room as u64).saturating_add(1)), &mut *file)?;
        file.flush()?;
        drop(file);
        if length > room as u64 {
            return Err(too_large());
        }
        self.budget.bytes += length as usize;
        self.add(name, Content::Spooled(Spooled { file: self.file.clone(), start, length, at: 0 }))
    }

    fn add_link(&mut self, name: String, target: &str) {
        let target = resolve(name.rsplit_once('/').map_or("", |(folder, _)| folder), target);
        self.links.push((name, target));
    }

    /// Puts what each link points to in its place. Links to files come first, since a folder may hold them.
    fn finish(mut self) -> io::Result<Vec<Entry>> {
        for follow_folders in [false, false, false, true, true] {
            for (name, target) in std::mem::take(&mut self.links) {
                let prefix = format!("{}/", target.as_deref().unwrap_or("/"));
                let below = self
                    .found
                    .range(prefix.clone()..)
                    .take_while(|(inner, _)| follow_folders && inner.starts_with(&prefix));
                let file = target
                    .as_ref()
                    .and_then(|target| self.found.get_key_value(target))
                    .filter(|(_, file)| !file.is_folder());
                let reached: Vec<Entry> =
                    file.into_iter().chain(below).map(|(_, entry)| entry.clone()).collect();
                if reached.is_empty() {
                    self.links.push((name.clone(), target));
                }
                for real in reached {
                    self.count_entry()?;
                    let name = format!("{name}{}", &real.name[prefix.len() - 1..]);
                    let (label, link_to) =
                        (format!("{}/{name}", self.label), real.link_to.or(Some(real.label)));
                    self.found.insert(name.clone(), Entry { name, label, content: real.content, link_to });
                }
            }
        }
        for (name, target) in std::mem::take(&mut self.links) {
            let why = if target.is_some() {
                "it is a link to nothing"
            } else {
                "it is a link that points outside the archive"
            };
            self.add(name, Content::Refused(why.into()))?;
        }
        self.found.remove("");
        Ok(tree::tidy(self.found.into_values().collect()))
    }
}

fn too_large() -> io::Error {
    io::Error::other(Limit::UnpackedBytes.refusal("what it unpacks to"))
}

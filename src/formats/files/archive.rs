//! Zip and tar archives, which are not trusted. Their contents go into one nameless temporary file,
//! so no name in an archive ever becomes a path on this machine.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek};

use super::entry::{Content, Entry, Refusal, tidy};
use super::spool::Spool;
use crate::model::encoding::decode;
use crate::model::paths::folder_of;
use crate::model::text::quote;
use crate::model::{Error, Limit, Limits, Result};

pub const EXTENSIONS: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];

/// The longest name of an entry, or target of a link.
const PATH_BYTES: usize = 4096;

/// The most folders that an entry may lie inside.
pub const MOST_DEPTH: usize = 100;

/// What has been unpacked so far, from an archive and those inside it.
#[derive(Default)]
pub struct Unpacked {
    bytes: usize,
    entries: usize,
}

pub fn is_archive(entry: &Entry) -> bool {
    !entry.is_folder()
        && EXTENSIONS.iter().any(|extension| entry.name.to_ascii_lowercase().ends_with(extension))
}

/// `depth` is 1 for an archive that is not inside another.
pub fn unpack(archive: &Entry, unpacked: &mut Unpacked, depth: usize) -> Result<Vec<Entry>> {
    let limits = archive.limits;
    let unpack = |unpacked| -> io::Result<Vec<Entry>> {
        limits
            .check(Limit::Nesting, depth, "the depth of archives inside archives")
            .map_err(io::Error::other)?;
        let mut reader = archive.open()?;
        let mut magic = Vec::new();
        reader.by_ref().take(2).read_to_end(&mut magic)?;
        reader.rewind()?;
        let spool = Spool::new()?;
        let mut unpacker =
            Unpacker { archive, limits, unpacked, spool, found: BTreeMap::new(), links: Vec::new() };
        match &magic[..] {
            b"PK" => unpacker.zip(reader)?,
            b"\x1F\x8B" => unpacker.tar(flate2::read::MultiGzDecoder::new(reader))?,
            _ if archive.extension() == "tar" => unpacker.tar(reader)?,
            _ => return Err(io::Error::other("it is not a zip or tar.gz archive, whatever its name says")),
        }
        unpacker.finish()
    };
    unpack(unpacked).map_err(|error| match error.downcast::<Error>() {
        Ok(Error::Limit(refusal)) => {
            Error::limit(refusal.reworded(|text| format!("{}: {text}", archive.label)))
        }
        Ok(other) => other,
        Err(error) => archive.failure(error),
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

/// One archive that is being unpacked, with what it has held so far.
struct Unpacker<'a> {
    archive: &'a Entry,
    unpacked: &'a mut Unpacked,
    limits: Limits,
    spool: Spool,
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
            let listed = archive.by_index_raw(index).map_err(broken)?;
            let raw = listed.name().map_err(broken)?.into_owned();
            drop(listed);
            let in_member = |error: &dyn std::fmt::Display| {
                io::Error::other(format!(
                    "the file {} in it is damaged, locked or packed in an unusual way ({error})",
                    quote(&raw)
                ))
            };
            let mut member = archive.by_index(index).map_err(|error| in_member(&error))?;
            let name = self.admit(&raw)?;
            if member.is_symlink() {
                let target = io::read_to_string(member.by_ref().take(PATH_BYTES as u64))?;
                self.add_link(name, &target);
            } else if raw.ends_with(['/', '\\']) {
                self.add(name, Content::Folder)?;
            } else {
                self.add_file(name, member).map_err(|error| match error.kind() {
                    io::ErrorKind::InvalidData
                    | io::ErrorKind::InvalidInput
                    | io::ErrorKind::UnexpectedEof => in_member(&error),
                    _ => error,
                })?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, reader: impl Read) -> io::Result<()> {
        // Long names and skipped entries are unpacked too, so the stream as a whole has a limit.
        let room = (self.limits.get(Limit::UnpackedBytes) as u64)
            .saturating_add((self.limits.get(Limit::Entries) as u64).saturating_mul(2048) + 16384);
        let mut archive = tar::Archive::new(reader.take(room));
        let mut read_all = || {
            for member in archive.entries()? {
                let member = member?;
                let name = self.admit(&decode(&member.path_bytes()))?;
                let kind = member.header().entry_type();
                let target = decode(&member.link_name_bytes().unwrap_or_default()).into_owned();
                match kind {
                    tar::EntryType::Symlink => self.add_link(name, &target),
                    tar::EntryType::Link => self.links.push((name, resolve("", &target))),
                    tar::EntryType::Directory => self.add(name, Content::Folder)?,
                    tar::EntryType::Regular | tar::EntryType::Continuous => self.add_file(name, member)?,
                    tar::EntryType::XGlobalHeader => {}
                    _ => self.add(name, Content::Refused(Refusal::NotPlain))?,
                }
            }
            Ok(())
        };
        let outcome: io::Result<()> = read_all();
        // Only its end shows whether a gzip stream is whole.
        let mut rest = archive.into_inner();
        let outcome = outcome.and_then(|()| io::copy(&mut rest, &mut io::sink()).map(drop));
        if rest.limit() == 0 { Err(self.too_large()) } else { outcome }
    }

    fn count_entry(&mut self) -> io::Result<()> {
        self.archive.unless_cancelled()?;
        self.unpacked.entries += 1;
        self.limits
            .check(Limit::Entries, self.unpacked.entries, "the number of files")
            .map_err(io::Error::other)
    }

    fn admit(&mut self, raw: &str) -> io::Result<String> {
        self.count_entry()?;
        if raw.len() > PATH_BYTES {
            return Err(io::Error::other(format!(
                "the name {} is over the limit of {PATH_BYTES} bytes",
                quote(raw)
            )));
        }
        if raw.matches(['/', '\\']).count() > MOST_DEPTH {
            return Err(io::Error::other(format!(
                "{} is over the limit of {MOST_DEPTH} folders deep",
                quote(raw)
            )));
        }
        resolve("", raw)
            .ok_or_else(|| io::Error::other(format!("the entry {} climbs out of the archive", quote(raw))))
    }

    fn add(&mut self, name: String, content: Content) -> io::Result<()> {
        // An archive need not list its folders, so a file inside `.git` adds that folder, which marks a repository.
        if let Some(at) = name.find("/.git/") {
            return self.add(name[..at + "/.git".len()].into(), Content::Folder);
        }
        let label = format!("{}/{name}", self.archive.label);
        let entry = Entry { name: name.clone(), label, content, link_to: None, ..self.archive.clone() };
        match self.found.insert(name, entry) {
            Some(other) if !other.is_folder() => {
                Err(io::Error::other(format!("it holds two files named {}", quote(&other.name))))
            }
            _ => Ok(()),
        }
    }

    fn add_file(&mut self, name: String, content: impl Read) -> io::Result<()> {
        // The size that the archive claims is never used.
        let room = self.limits.get(Limit::UnpackedBytes) - self.unpacked.bytes;
        let spooled = self.spool.append(content.take((room as u64).saturating_add(1)))?;
        if spooled.length > room as u64 {
            return Err(self.too_large());
        }
        self.unpacked.bytes += spooled.length as usize;
        self.add(name, Content::Spooled(spooled))
    }

    fn too_large(&self) -> io::Error {
        io::Error::other(self.limits.refusal(Limit::UnpackedBytes, "what it unpacks to"))
    }

    fn add_link(&mut self, name: String, target: &str) {
        let target = resolve(folder_of(&name), target);
        self.links.push((name, target));
    }

    /// A link's target if that is a file, or with `follow_folders` all that is below it.
    fn reached_by(&self, target: &str, follow_folders: bool) -> Vec<Entry> {
        let prefix = format!("{target}/");
        let file = self.found.get(target).filter(|file| !file.is_folder());
        let below = self.found.range(prefix.clone()..).map(|(_, entry)| entry);
        let below = below.take_while(|entry| follow_folders && entry.name.starts_with(&prefix));
        file.into_iter().chain(below).cloned().collect()
    }

    /// Puts what each link points to in its place, and keeps the links that reach nothing yet.
    fn follow_links(&mut self, follow_folders: bool) -> io::Result<()> {
        for (link, target) in std::mem::take(&mut self.links) {
            let reached = target.as_ref().map(|target| self.reached_by(target, follow_folders));
            let target_length = target.as_ref().map_or(0, String::len);
            if reached.as_ref().is_none_or(Vec::is_empty) {
                self.links.push((link.clone(), target));
            }
            for real in reached.into_iter().flatten() {
                self.count_entry()?;
                let name = format!("{link}{}", &real.name[target_length..]);
                let label = format!("{}/{name}", self.archive.label);
                let link_to = real.link_to.clone().or(Some(real.label.clone()));
                self.found.insert(name.clone(), Entry { name, label, link_to, ..real });
            }
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<Vec<Entry>> {
        // A link may point to a link. Those to files come first, since a folder may hold them.
        for follow_folders in [false, false, false, true, true] {
            self.follow_links(follow_folders)?;
        }
        for (name, target) in std::mem::take(&mut self.links) {
            let why = match target {
                Some(_) => Refusal::BrokenLink,
                None => Refusal::LinkOutside("the archive".into()),
            };
            self.add(name, Content::Refused(why))?;
        }
        self.found.remove("");
        Ok(tidy(self.found.into_values().collect()))
    }
}

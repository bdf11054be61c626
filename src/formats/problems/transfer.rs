//! A problem's files in pieces, on their way between a teacher's folder and the judge.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use crate::formats::files::spool::Spool;
use crate::formats::files::{
    Content, Entry, Refusal, empty_folder, file_error, own_name, tidy, tree, write_file,
};
use crate::formats::suites::layout::answers_beside;
use crate::local_files::disk_error;
use crate::model::text::{quote, shorten};
use crate::model::{Error, FilePiece, FileRole, Limit, Limits, NAME_BYTES, PIECE_BYTES, Result};
use crate::runner::languages::Languages;

/// Reads the files that `problem add` is given, a piece at a time. One that many links lead to is read once.
pub struct ProblemOutbox {
    pub is_archive: bool,
    files: std::vec::IntoIter<(FileRole, Entry)>,
    /// The name that each real file was sent under.
    sent: HashMap<(FileRole, String), String>,
    unfinished: Option<(FileRole, Entry, Box<dyn Read + Send>)>,
}

impl ProblemOutbox {
    pub fn open(
        path: &Path,
        solution: Option<&Path>,
        generator: Option<&Path>,
        limits: Limits,
    ) -> Result<Self> {
        let is_tree = tree::is_tree(path);
        let package = if is_tree {
            tree::read(path, limits)?
        } else {
            [vec![Entry::file(path, limits)], answers_beside(path, limits)].concat()
        };
        let mut files: Vec<(FileRole, Entry)> =
            package.into_iter().map(|entry| (FileRole::Package, entry)).collect();
        for (role, path) in [(FileRole::Solution, solution), (FileRole::Generator, generator)] {
            match path {
                Some(folder) if folder.is_dir() => {
                    let inside = |entry: Entry| {
                        (role, Entry { name: format!("{}/{}", own_name(folder), entry.name), ..entry })
                    };
                    let before = files.len();
                    files.extend(
                        tree::read(folder, limits)?
                            .into_iter()
                            .filter(|entry| !entry.is_folder())
                            .map(inside),
                    );
                    if files.len() == before {
                        return Err(Error::invalid(
                            "path",
                            format!("{}: expected a program, found an empty folder", folder.display()),
                        ));
                    }
                }
                Some(file) => files.push((role, Entry::file(file, limits))),
                None => {}
            }
        }
        files.retain(|(_, entry)| !entry.is_folder());
        Ok(Self {
            is_archive: is_tree && !path.is_dir(),
            files: files.into_iter(),
            sent: HashMap::new(),
            unfinished: None,
        })
    }

    fn next_piece(&mut self) -> Result<Option<FilePiece>> {
        let (role, entry, mut reader) = match self.unfinished.take() {
            Some(unfinished) => unfinished,
            None => {
                let Some((role, entry)) = self.files.next() else { return Ok(None) };
                let real = entry.link_to.clone().unwrap_or(entry.label.clone());
                let first = self.sent.entry((role, real)).or_insert(entry.name.clone());
                if *first != entry.name {
                    return Ok(Some(FilePiece {
                        name: entry.name,
                        role,
                        same_as: Some(first.clone()),
                        ..FilePiece::default()
                    }));
                }
                match entry.open() {
                    Ok(reader) => (role, entry, reader as _),
                    // Leaving such a link out could leave out tests.
                    Err(error) if matches!(entry.content, Content::Refused(Refusal::TooManyLinks(_))) => {
                        return Err(entry.failure(error));
                    }
                    Err(error) if role == FileRole::Package && entry.name != entry.base() => {
                        let cause = match entry.content {
                            Content::Refused(Refusal::LinkOutside(_)) => {
                                format!("{error}; put a copy in its place")
                            }
                            _ => error.to_string(),
                        };
                        return Ok(Some(FilePiece {
                            name: entry.name,
                            unreadable: Some(cause),
                            ..FilePiece::default()
                        }));
                    }
                    Err(error) => return Err(entry.failure(error)),
                }
            }
        };
        let mut data = Vec::new();
        let read = reader.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut data);
        let may_go_on = read.map_err(|error| entry.failure(error))? == PIECE_BYTES;
        let piece = FilePiece { name: entry.name.clone(), data: data.into(), role, ..FilePiece::default() };
        self.unfinished = may_go_on.then_some((role, entry, reader));
        Ok(Some(piece))
    }
}

impl Iterator for ProblemOutbox {
    type Item = Result<FilePiece>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_piece().transpose()
    }
}

fn check_name(name: &str) -> Result<()> {
    let is_plain = |part: &str| !["", ".", ".."].contains(&part) && !part.contains(['\\', '\0']);
    if name.len() <= 2 * NAME_BYTES && name.split('/').all(is_plain) {
        return Ok(());
    }
    Err(Error::invalid("name", format!("expected a file's path inside its folder, found {}", quote(name))))
}

/// Joins the pieces that reach the judge, on disk.
pub struct ProblemInbox {
    source: String,
    limits: Limits,
    languages: Languages,
    spool: Spool,
    files: Vec<(FileRole, Entry)>,
    places: HashMap<(FileRole, String), usize>,
    bytes: usize,
}

impl ProblemInbox {
    pub fn new(source: &str, scratch: &Path, limits: Limits, languages: Languages) -> Result<Self> {
        let source = source.trim_end_matches('/').into();
        let spool = Spool::within(scratch).map_err(disk_error)?;
        Ok(Self { source, limits, languages, spool, files: Vec::new(), places: HashMap::new(), bytes: 0 })
    }

    pub fn add(&mut self, FilePiece { name, data, same_as, unreadable, role, .. }: FilePiece) -> Result<()> {
        check_name(&name)?;
        let is_inside = role == FileRole::Package && !self.source.is_empty() && !self.source.ends_with(&name);
        let label = if is_inside { format!("{}/{name}", self.source) } else { name.clone() };
        self.bytes += data.len();
        self.limits.check(Limit::UnpackedBytes, self.bytes, &self.source)?;
        let spooled = self.spool.append(&data[..]).map_err(disk_error)?;
        if let Some((_, last)) =
            self.files.last_mut().filter(|(its_role, last)| (*its_role, &last.name) == (role, &name))
            && let (Content::Spooled(whole), None) = (&mut last.content, &last.link_to)
        {
            whole.length += spooled.length;
            return self.limits.check(Limit::CaseBytes, whole.length as usize, label);
        }
        self.limits.check(Limit::CaseBytes, data.len(), &label)?;
        self.limits.check(
            Limit::Entries,
            self.files.len() + 1,
            format_args!("the number of files in {}", self.source),
        )?;
        let entry = Entry::new(name.clone(), Content::Spooled(spooled), self.limits);
        let mut entry = Entry { label, ..entry.with_languages(&self.languages) };
        if let Some(cause) = unreadable {
            entry.content = Content::Refused(Refusal::Reported(shorten(&cause, NAME_BYTES).into()));
        }
        if let Some(other) = same_as {
            let unknown = Error::invalid("same_as", format!("no file named {} has been sent", quote(&other)));
            let (_, original) = &self.files[*self.places.get(&(role, other)).ok_or(unknown)?];
            entry.content = original.content.clone();
            entry.link_to = original.link_to.clone().or(Some(original.label.clone()));
        }
        if self.places.insert((role, name), self.files.len()).is_some() {
            return Err(Error::invalid(
                "name",
                format!("{}: there is more than one file of that name", entry.label),
            ));
        }
        self.files.push((role, entry));
        Ok(())
    }

    pub(super) fn take(&mut self, role: FileRole) -> Vec<Entry> {
        tidy(self.files.extract_if(.., |(its_role, _)| *its_role == role).map(|(_, entry)| entry).collect())
    }
}

/// Writes the pieces that come from the judge into a new folder.
pub struct PackageWriter {
    folder: PathBuf,
    last: Option<(String, File)>,
    pub files: usize,
}

impl PackageWriter {
    pub fn begin(folder: &Path) -> Result<Self> {
        empty_folder(folder)?;
        Ok(Self { folder: folder.into(), last: None, files: 0 })
    }

    pub fn add(&mut self, piece: &FilePiece) -> Result<()> {
        check_name(&piece.name)?;
        let path = self.folder.join(&piece.name);
        let failed = |error| file_error(&path, error);
        let file = match self.last.take().filter(|(name, _)| *name == piece.name) {
            Some((_, file)) => file,
            None => {
                write_file(&path, b"")?;
                self.files += 1;
                File::options().append(true).open(&path).map_err(failed)?
            }
        };
        #[cfg(unix)]
        if piece.executable {
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755)).map_err(failed)?;
        }
        self.last.insert((piece.name.clone(), file)).1.write_all(&piece.data).map_err(failed)
    }
}

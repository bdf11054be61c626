//! A program's working folder, which it may have made as awkward as it could.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The most files and folders that a program may make.
const MOST_ENTRIES: usize = 256;

fn unlock(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))
}

/// Subfolders are moved to the top before they are emptied, so that no depth is too great.
pub fn empty_folder(top: &Path) -> io::Result<()> {
    let mut folders = vec![top.to_owned()];
    let mut moved = 0u64;
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder)?.collect::<io::Result<Vec<_>>>()? {
            let mut path = entry.path();
            if !entry.file_type()?.is_dir() {
                fs::remove_file(path)?;
                continue;
            }
            unlock(&path)?;
            if folder != top {
                let mut names = (moved..).map(|number| (number, top.join(number.to_string())));
                let Some((number, free)) = names.find(|(_, name)| name.symlink_metadata().is_err()) else {
                    continue;
                };
                fs::rename(&path, &free)?;
                (moved, path) = (number + 1, free);
            }
            folders.push(path);
        }
        if folder != top {
            fs::remove_dir(folder)?;
        }
    }
    Ok(())
}

/// How much a folder holds, at any depth.
#[derive(Clone, Copy)]
pub struct FolderUsage {
    pub bytes: u64,
    pub entries: usize,
}

/// Of a folder that may be changing. `None` if it has too many entries to count.
pub fn contents(top: &Path) -> Option<FolderUsage> {
    let mut bytes = 0;
    let mut entries = 0;
    let mut folders: Vec<PathBuf> = vec![top.into()];
    while let Some(folder) = folders.pop() {
        let listing = match fs::read_dir(&folder) {
            Ok(listing) => listing,
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            // A folder that can be written but not listed would be a hiding place.
            Err(_)
                if folder
                    .symlink_metadata()
                    .is_ok_and(|found| found.permissions().mode() & 0o300 != 0o300) =>
            {
                continue;
            }
            Err(_) => return None,
        };
        for entry in listing.flatten() {
            entries += 1;
            match entry.metadata() {
                _ if entries > MOST_ENTRIES => return None,
                Ok(found) if found.is_dir() => folders.push(entry.path()),
                Ok(found) => bytes += found.len(),
                Err(_) => {}
            }
        }
    }
    Some(FolderUsage { bytes, entries })
}

/// The files that the judge has put in the working folder, which are no part of what the program writes.
#[derive(Default)]
pub struct GivenFiles {
    pub names: Vec<String>,
    pub bytes: u64,
}

impl GivenFiles {
    /// Copies the files of the program's folder, except any that has one of the `reserved` names.
    pub fn add_program(&mut self, from: &Path, reserved: &[&String]) -> io::Result<()> {
        for entry in walkdir::WalkDir::new(from).min_depth(1) {
            let entry = entry?;
            let name = entry.path().strip_prefix(from).map_err(io::Error::other)?;
            let is_reserved = reserved.iter().any(|reserved| name.as_os_str().eq_ignore_ascii_case(reserved));
            if entry.file_type().is_file() && !is_reserved {
                self.add(name, &mut File::open(entry.path())?)?;
            }
        }
        Ok(())
    }

    /// Whatever of the program's own is in the way is removed.
    pub fn add(&mut self, name: &Path, content: &mut File) -> io::Result<()> {
        if name.is_dir() {
            fs::remove_dir_all(name)?;
        }
        name.ancestors().filter(|path| path.is_file()).try_for_each(fs::remove_file)?;
        name.parent().map_or(Ok(()), fs::create_dir_all)?;
        self.bytes += io::copy(content, &mut File::create(name)?)?;
        self.names.push(name.to_string_lossy().into());
        Ok(())
    }
}

/// The ways in which tracebacks write the folder that holds a program's files: as it was started, and resolved.
#[derive(Clone)]
pub struct ProgramPaths([String; 2]);

impl ProgramPaths {
    pub fn new(folder: &Path) -> Self {
        let mut resolved = std::path::PathBuf::new();
        for part in folder {
            if part == ".." { _ = resolved.pop() } else { resolved.push(part) }
        }
        Self([folder, &resolved].map(|path| format!("{}/", path.display())))
    }

    /// Leaves each file with the name that it has in the program.
    pub fn remove_from(&self, text: &str) -> String {
        text.replace(&self.0[0], "").replace(&self.0[1], "")
    }
}

/// Those at the top of the working folder, with their sizes, in order.
pub fn plain_files() -> io::Result<Vec<(String, u64)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(".")?.take(MOST_ENTRIES + 1) {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            files.push((entry.file_name().to_string_lossy().into(), entry.metadata()?.len()));
        }
    }
    files.sort();
    Ok(files)
}

//! Decides how much a program may learn about a file. It sees what it would see in namespaces.

use std::path::{Path, PathBuf};

use crate::sandbox::linux::files::devices;
use crate::sandbox::protocol::SandboxSetup;

const STANDARD_LINKS: [&str; 4] = ["/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"];

/// How the kernel's names begin for open files that are in no folder.
const NAMELESS: [&str; 4] = ["pipe:", "socket:", "anon_inode:", "/memfd:"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    /// The program may read the file.
    Full,
    /// Only the file's type and identity show. Runtimes look at each folder on the way to their own.
    Outline,
    Hidden,
}

/// The files and folders that one sandbox's processes may read, by their real paths.
pub struct FileView {
    readable: Vec<PathBuf>,
}

impl FileView {
    pub fn new(setup: &SandboxSetup, program: &Path, work: &Path) -> Self {
        let others = devices(setup.purpose).chain(STANDARD_LINKS.map(Path::new)).chain([program, work]);
        Self { readable: setup.readable.iter().cloned().chain(others.map(PathBuf::from)).collect() }
    }

    /// `name` is the kernel's name for a file, and `own_folder` is the program's folder in `/proc`.
    pub fn visibility(&self, name: &Path, own_folder: &Path) -> Visibility {
        let is_nameless = NAMELESS.iter().any(|start| holds_prefix(name, start));
        if is_nameless || self.readable.iter().any(|readable| name.starts_with(readable)) {
            return Visibility::Full;
        }
        let is_on_the_way =
            own_folder.starts_with(name) || self.readable.iter().any(|readable| readable.starts_with(name));
        if is_on_the_way || name.starts_with(own_folder) { Visibility::Outline } else { Visibility::Hidden }
    }
}

fn holds_prefix(name: &Path, prefix: &str) -> bool {
    name.as_os_str().as_encoded_bytes().starts_with(prefix.as_bytes())
}

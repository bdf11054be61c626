//! Finds the file that a program means by a path or a descriptor.
//!
//! The file is held open, and is judged by the name that the kernel then gives it. No link, `..` or
//! rename can make the file that is judged differ from the file that is reported.

use std::ffi::c_int;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, OFlag, OpenHow, ResolveFlag, open, openat2, readlink};
use nix::sys::stat::Mode;

use super::caller::CallingThread;

/// A file that is held without being opened for reading.
pub struct FoundFile(pub OwnedFd);

impl FoundFile {
    /// `descriptor` is one of the caller's, or `AT_FDCWD` for its working folder.
    pub fn by_descriptor(caller: CallingThread, descriptor: c_int) -> nix::Result<Self> {
        let entry = if descriptor == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{descriptor}") };
        Self::in_proc(caller, Path::new(&entry), true)
            .map_err(|error| if error == Errno::ENOENT { Errno::EBADF } else { error })
    }

    /// A relative path starts at the descriptor `folder`. `follow` applies to a link at the path's end.
    pub fn by_path(caller: CallingThread, folder: c_int, path: &Path, follow: bool) -> nix::Result<Self> {
        let (start, rest) = match split_at_own_entry(caller, path, follow) {
            Some((entry, rest)) if rest.as_os_str().is_empty() => {
                return Self::in_proc(caller, &entry, follow);
            }
            Some((entry, rest)) => (Some(Self::in_proc(caller, &entry, true)?), rest),
            None if path.is_absolute() => (None, path.into()),
            None => (Some(Self::by_descriptor(caller, folder)?), path.into()),
        };
        // The links in `/proc` would lead to the open files of other processes, including the helper.
        let how = OpenHow::new().flags(flags(follow)).resolve(ResolveFlag::RESOLVE_NO_MAGICLINKS);
        match start {
            Some(start) => openat2(&start.0, &rest, how),
            None => openat2(AT_FDCWD, &rest, how),
        }
        .map(Self)
    }

    fn in_proc(caller: CallingThread, entry: &Path, follow: bool) -> nix::Result<Self> {
        open(&caller.proc_folder().join(entry), flags(follow), Mode::empty()).map(Self)
    }

    /// A path by which the helper reaches this very file.
    pub fn handle_path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }

    pub fn real_name(&self) -> nix::Result<PathBuf> {
        readlink(&self.handle_path()).map(PathBuf::from)
    }
}

fn flags(follow: bool) -> OFlag {
    OFlag::O_PATH | OFlag::O_CLOEXEC | if follow { OFlag::empty() } else { OFlag::O_NOFOLLOW }
}

/// Paths such as `/dev/stdin` and `/proc/self/exe` mean another file to each process. For those, this gives
/// the entry in the caller's `/proc` folder, such as `fd/0` or `exe`, and the rest of the path.
fn split_at_own_entry(caller: CallingThread, path: &Path, follow: bool) -> Option<(PathBuf, PathBuf)> {
    let own_folder = caller.proc_folder();
    let aliases = [
        (own_folder.as_path(), ""),
        (Path::new("/proc/self"), ""),
        (Path::new("/proc/thread-self"), ""),
        (Path::new("/dev/fd"), "fd"),
        (Path::new("/dev/stdin"), "fd/0"),
        (Path::new("/dev/stdout"), "fd/1"),
        (Path::new("/dev/stderr"), "fd/2"),
    ];
    let inside = aliases.into_iter().find_map(|(alias, entry)| {
        let rest = path.strip_prefix(alias).ok()?;
        let means_the_link_in_dev = !follow && !entry.is_empty() && path == alias;
        (!means_the_link_in_dev).then(|| Path::new(entry).join(rest))
    })?;
    let entry_parts = if inside.starts_with("fd") { 2 } else { 1 };
    let mut parts = inside.components();
    let entry = parts.by_ref().take(entry_parts).collect();
    Some((entry, parts.collect()))
}

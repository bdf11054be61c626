//! Works out what each supervised system call returns.

use std::ffi::{c_int, c_long};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_NOFOLLOW};
use nix::errno::Errno;
use nix::fcntl::readlinkat;
use nix::sys::stat::fstat;
use nix::unistd::{AccessFlags, access};

use super::caller::CallingThread;
use super::lookup::FoundFile;
use super::view::{FileView, Visibility};

/// `fstat` is here because Landlock lets any file be opened with `O_PATH`, and `getcwd` because it lets a
/// program enter any folder, and so learn where a link leads.
pub const SUPERVISED_CALLS: &[c_long] = &[
    libc::SYS_fstat,
    libc::SYS_newfstatat,
    libc::SYS_statx,
    libc::SYS_readlinkat,
    libc::SYS_faccessat,
    libc::SYS_faccessat2,
    libc::SYS_getcwd,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_stat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lstat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_readlink,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_access,
];

/// The result of a call that succeeds.
#[derive(Default)]
pub struct CallAnswer {
    pub value: usize,
    /// An address in the caller's memory, and the bytes that belong there.
    pub output: Option<(u64, Vec<u8>)>,
}

impl CallAnswer {
    fn with_length(address: u64, bytes: Vec<u8>) -> Self {
        Self { value: bytes.len(), output: Some((address, bytes)) }
    }
}

/// Answers one thread's call.
pub struct Answerer<'a> {
    pub caller: CallingThread,
    pub view: &'a FileView,
}

impl Answerer<'_> {
    pub fn answer(&self, call: &libc::seccomp_data) -> nix::Result<CallAnswer> {
        let [a, b, c, d, ..] = call.args;
        match c_long::from(call.nr) {
            libc::SYS_fstat => self.status(self.open_file(a as c_int)?, b),
            libc::SYS_newfstatat => self.status(self.find(a as c_int, b, d as c_int)?, c),
            libc::SYS_readlinkat => self.link_target(a as c_int, b, c, d as c_int),
            libc::SYS_faccessat => permission(self.find(a as c_int, b, 0)?, c as c_int),
            libc::SYS_faccessat2 => permission(self.find(a as c_int, b, d as c_int)?, c as c_int),
            libc::SYS_getcwd => self.working_folder(a, b as usize),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_stat => self.status(self.find(AT_FDCWD, a, 0)?, b),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_lstat => self.status(self.find(AT_FDCWD, a, AT_SYMLINK_NOFOLLOW)?, b),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_readlink => self.link_target(AT_FDCWD, a, b, c as c_int),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_access => permission(self.find(AT_FDCWD, a, 0)?, b as c_int),
            // Without `statx`, libraries fall back on `newfstatat`, as they do on an old kernel.
            _ => Err(Errno::ENOSYS),
        }
    }

    fn visibility(&self, name: &Path) -> Visibility {
        self.view.visibility(name, &self.caller.proc_folder())
    }

    fn judge(&self, file: FoundFile) -> nix::Result<(FoundFile, Visibility)> {
        let visibility = self.visibility(&file.real_name()?);
        Ok((file, visibility))
    }

    fn open_file(&self, descriptor: c_int) -> nix::Result<(FoundFile, Visibility)> {
        self.judge(FoundFile::by_descriptor(self.caller, descriptor)?)
    }

    /// Takes the arguments of an `…at` call. A hidden file that is named by a path seems not to exist.
    fn find(&self, folder: c_int, path_address: u64, flags: c_int) -> nix::Result<(FoundFile, Visibility)> {
        let may_be_empty = flags & AT_EMPTY_PATH != 0;
        if may_be_empty && path_address == 0 {
            return self.open_file(folder);
        }
        let path = self.caller.read_path(path_address)?;
        if may_be_empty && path.as_os_str().is_empty() {
            return self.open_file(folder);
        }
        let follow = flags & AT_SYMLINK_NOFOLLOW == 0;
        unless_hidden(self.judge(FoundFile::by_path(self.caller, folder, &path, follow)?)?)
    }

    fn status(&self, (file, visibility): (FoundFile, Visibility), address: u64) -> nix::Result<CallAnswer> {
        let real = fstat(&file.0)?;
        // SAFETY: all zeros is a valid `stat`.
        let mut shown: libc::stat = unsafe { std::mem::zeroed() };
        shown.st_mode = real.st_mode & libc::S_IFMT;
        match visibility {
            Visibility::Full => {
                shown = real;
                // A hidden test could leave a message for a later run in which of the system's files it read.
                shown.st_atime = real.st_mtime;
                shown.st_atime_nsec = real.st_mtime_nsec;
            }
            Visibility::Outline => {
                shown.st_mode |= 0o755;
                shown.st_nlink = 1;
                shown.st_dev = real.st_dev;
                shown.st_ino = real.st_ino;
            }
            Visibility::Hidden => {}
        }
        // SAFETY: a `stat` has the kernel's layout, in which every gap is a field of its own.
        let bytes = unsafe { std::slice::from_raw_parts((&raw const shown).cast(), size_of_val(&shown)) };
        Ok(CallAnswer { value: 0, output: Some((address, bytes.to_vec())) })
    }

    fn link_target(
        &self,
        folder: c_int,
        path_address: u64,
        address: u64,
        room: c_int,
    ) -> nix::Result<CallAnswer> {
        let (link, visibility) =
            unless_hidden(self.find(folder, path_address, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)?)?;
        if room <= 0 || fstat(&link.0)?.st_mode & libc::S_IFMT != libc::S_IFLNK {
            return Err(Errno::EINVAL);
        }
        let target = readlinkat(&link.0, "")?;
        // The links in the program's own `/proc` folder name whatever it has opened or entered.
        if visibility == Visibility::Outline && self.visibility(Path::new(&target)) == Visibility::Hidden {
            return Err(Errno::ENOENT);
        }
        let mut bytes = target.into_vec();
        bytes.truncate(room as usize);
        Ok(CallAnswer::with_length(address, bytes))
    }

    fn working_folder(&self, address: u64, room: usize) -> nix::Result<CallAnswer> {
        let (folder, _) = unless_hidden(self.open_file(AT_FDCWD)?)?;
        if fstat(&folder.0)?.st_nlink == 0 {
            return Err(Errno::ENOENT);
        }
        let mut bytes = folder.real_name()?.into_os_string().into_vec();
        bytes.push(0);
        if bytes.len() > room { Err(Errno::ERANGE) } else { Ok(CallAnswer::with_length(address, bytes)) }
    }
}

fn unless_hidden(found: (FoundFile, Visibility)) -> nix::Result<(FoundFile, Visibility)> {
    if found.1 == Visibility::Hidden { Err(Errno::ENOENT) } else { Ok(found) }
}

/// The helper is the same user as the program, and has no more capabilities.
fn permission(found: (FoundFile, Visibility), mode: c_int) -> nix::Result<CallAnswer> {
    let (file, _) = unless_hidden(found)?;
    access(&file.handle_path(), AccessFlags::from_bits_retain(mode))?;
    Ok(CallAnswer::default())
}

//! The data folder's files, and the locks that let several processes share them.
//!
//! The kernel frees a file lock when its process dies, so a held lock is proof of life and no
//! leftover file can mislead.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::model::{Advice, Error, Note, OwnerId, Result, SiteUrl};

const LANGUAGE_SETTINGS: &str = "languages.yaml";
const UNUSED_LANGUAGE_SETTINGS: &str = "languages.from-backup.yaml";
const TEACHER_TOKEN: &str = "teacher.token";
const DATABASE: &str = "history.db";
const SITE: &str = "site.url";

/// File systems whose locks and shared memory SQLite cannot rely on, as the kernel names them.
const NETWORK_DISKS: [&str; 14] = [
    "nfs",
    "nfs4",
    "cifs",
    "smb3",
    "smbfs",
    "afs",
    "ceph",
    "glusterfs",
    "lustre",
    "9p",
    "sshfs",
    "davfs",
    "rclone",
    "gvfsd-fuse",
];

/// The folder that holds the database, and all else that the judge keeps.
#[derive(Clone, Debug)]
pub struct DataFolder(PathBuf);

/// While this lives, runs marked with its id are this process's own.
pub struct Owner {
    pub id: OwnerId,
    path: PathBuf,
    _lock: File,
}

impl DataFolder {
    /// Creates the folder if need be.
    pub fn open(path: &Path) -> Result<Self> {
        let folder = Self(std::path::absolute(path).unwrap_or_else(|_| path.into()));
        if path.is_file() {
            return Err(folder.failed(io::Error::other("it is a file")));
        }
        let create = || {
            fs::create_dir_all(&folder.0)?;
            // A folder that holds other things, such as a home folder, is not ours to close off.
            if fs::read_dir(&folder.0)?.next().is_none() {
                make_private(&folder.0)?;
            }
            [folder.owners(), folder.0.join("scratch")].iter().try_for_each(|inner| {
                fs::create_dir_all(inner)?;
                make_private(inner)
            })
        };
        create().map_err(|error| folder.failed(error))?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Nothing has been stored in it yet.
    pub fn is_new(&self) -> bool {
        !self.0.join(DATABASE).exists()
    }

    /// Returns a warning if the folder is on a network disk. This can be detected only on Linux.
    pub fn network_warning(&self) -> Option<Note> {
        let mounts = fs::read("/proc/self/mounts").ok()?;
        let kind = network_disk(&self.0.canonicalize().ok()?, &String::from_utf8_lossy(&mounts))?;
        Some(
            Note::new(format!(
                "{} is on a network disk ({kind}), where SQLite can lose or damage marks",
                self.0.display()
            ))
            .advising(Advice::ChooseDataFolder),
        )
    }

    /// SQLite gives its side files the mode of this one, so it is created here.
    pub fn database(&self) -> Result<PathBuf> {
        let path = self.0.join(DATABASE);
        // Closing any handle on the file would drop the locks that SQLite holds in this process.
        if !path.exists() {
            self.private_file(&path)?;
        }
        Ok(path)
    }

    /// Where one process compiles and runs programs.
    pub fn scratch(&self, owner: &OwnerId) -> PathBuf {
        self.0.join("scratch").join(owner.as_str())
    }

    /// Holds only what can be made again.
    pub fn cache(&self) -> PathBuf {
        self.0.join("cache")
    }

    /// The path of the optional file in which a teacher configures languages.
    pub fn language_settings(&self) -> PathBuf {
        self.0.join(LANGUAGE_SETTINGS)
    }

    /// Whether the folder at `path` has language settings, or is a restored backup that has not been opened yet.
    pub fn may_have_language_settings(path: &Path) -> bool {
        let is_unopened = path.join(DATABASE).exists() && !path.join(TEACHER_TOKEN).exists();
        is_unopened || path.join(LANGUAGE_SETTINGS).exists()
    }

    /// `None` if the teacher has written none.
    pub fn read_language_settings(&self) -> Result<Option<Vec<u8>>> {
        let path = self.language_settings();
        match fs::read(&path) {
            Ok(content) => Ok(Some(content)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::conflict(format!("cannot read {}: {error}", path.display()))),
        }
    }

    /// Puts a backup's settings in force. If the teacher has written different ones here, those stay in force,
    /// and the backup's are saved beside them. The caller holds the setup lock.
    pub fn restore_language_settings(&self, content: &[u8]) -> Result<()> {
        match self.read_language_settings() {
            Ok(None) => self.replace_file(LANGUAGE_SETTINGS, content),
            Ok(Some(current)) if current == content => Ok(()),
            Ok(Some(_)) | Err(_) => self.replace_file(UNUSED_LANGUAGE_SETTINGS, content),
        }
    }

    /// Present if a restored backup's settings were not put in force, until the teacher removes their copy.
    pub fn restored_settings_warning(&self) -> Option<String> {
        let unused = self.0.join(UNUSED_LANGUAGE_SETTINGS);
        unused.exists().then(|| {
            format!(
                "the backup's language settings are not in use, because the data folder already had different \
                 ones; to use them, rename {} to {LANGUAGE_SETTINGS}, or else delete it",
                unused.display()
            )
        })
    }

    pub fn teacher_token(&self) -> Option<String> {
        fs::read_to_string(self.0.join(TEACHER_TOKEN)).ok().map(|secret| secret.trim().into())
    }

    /// The caller holds the setup lock.
    pub fn write_teacher_token(&self, secret: &str) -> Result<()> {
        self.replace_file(TEACHER_TOKEN, format!("{secret}\n").as_bytes())
    }

    /// Writes a private file whole or not at all, even if the power fails.
    fn replace_file(&self, name: &str, content: &[u8]) -> Result<()> {
        let draft = self.0.join(format!("{name}.new"));
        let mut file = self.private_file(&draft)?;
        let mut write = || {
            file.set_len(0)?;
            io::Write::write_all(&mut file, content)?;
            file.sync_all()?;
            fs::rename(&draft, self.0.join(name))?;
            // Not every file system can sync a folder.
            _ = File::open(&self.0).and_then(|folder| folder.sync_all());
            Ok(())
        };
        write().map_err(|error| self.failed(error))
    }

    /// The address that the last daemon's pages had.
    pub fn last_site(&self) -> Option<SiteUrl> {
        SiteUrl::parse(&fs::read_to_string(self.0.join(SITE)).ok()?).ok()
    }

    pub fn write_last_site(&self, site: &SiteUrl) -> Result<()> {
        fs::write(self.0.join(SITE), format!("{site}\n")).map_err(|error| self.failed(error))
    }

    fn owners(&self) -> PathBuf {
        self.0.join("owners")
    }

    pub fn failed(&self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::StorageFull => Error::DiskFull,
            _ => Error::Internal(format!("cannot use {} as the data folder: {error}", self.0.display())),
        }
    }

    fn private_file(&self, path: &Path) -> Result<File> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.read(true).write(true).create(true).open(path).map_err(|error| self.failed(error))
    }

    /// Blocks until no other process is creating or migrating the database, or sweeping owners.
    pub fn lock_setup(&self) -> Result<File> {
        let file = self.private_file(&self.0.join("setup.lock"))?;
        file.lock().map_err(|error| self.failed(error))?;
        Ok(file)
    }

    pub fn new_owner(&self) -> Result<Owner> {
        let _setup = self.lock_setup()?;
        let id = OwnerId::new(crate::model::random_hex(8)?)?;
        let path = self.owners().join(id.as_str());
        let lock = self.private_file(&path)?;
        lock.lock().map_err(|error| self.failed(error))?;
        Ok(Owner { id, path, _lock: lock })
    }

    /// The owners that are alive. Removes what the others left.
    pub fn sweep_owners(&self, remove_scratch: impl Fn(&Path)) -> Result<Vec<OwnerId>> {
        let _setup = self.lock_setup()?;
        let mut alive = Vec::new();
        for entry in fs::read_dir(self.owners()).map_err(|error| self.failed(error))? {
            let entry = entry.map_err(|error| self.failed(error))?;
            if self.is_locked(&entry.path())? {
                alive.push(OwnerId::new(entry.file_name().to_string_lossy())?);
            } else {
                _ = fs::remove_file(entry.path());
            }
        }
        for scratch in fs::read_dir(self.0.join("scratch")).into_iter().flatten().flatten() {
            if alive.iter().all(|owner| scratch.file_name() != owner.as_str()) {
                remove_scratch(&scratch.path());
            }
        }
        Ok(alive)
    }

    fn is_locked(&self, path: &Path) -> Result<bool> {
        match File::open(path).map_err(TryLockError::Error).and_then(|file| file.try_lock_shared()) {
            Ok(()) => Ok(false),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(TryLockError::Error(error)) => Err(self.failed(error)),
        }
    }

    /// Marks this process as the folder's one daemon, until the file is dropped.
    pub fn lock_daemon(&self) -> Result<File> {
        let file = self.private_file(&self.0.join("daemon.lock"))?;
        // A command that looks for the daemon holds the lock for an instant.
        for _ in 0..50 {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(error)) => return Err(self.failed(error)),
            }
        }
        Err(Error::conflict(format!(
            "a daemon is already serving {}, so stop that daemon first",
            self.0.display()
        ))
        .advising(Advice::ChooseDataFolder))
    }

    pub fn has_daemon(&self) -> Result<bool> {
        self.is_locked(&self.0.join("daemon.lock"))
    }

    /// Calls `open` with the path of the daemon's socket.
    #[cfg(unix)]
    pub fn at_socket<T>(&self, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
        const NAME: &str = "daemon.sock";
        // A socket's path may be only about 100 bytes long. Linux has a short name for any folder.
        if cfg!(target_os = "linux") && self.0.as_os_str().len() > 90 {
            let folder = File::open(&self.0)?;
            let descriptor = std::os::fd::AsRawFd::as_raw_fd(&folder);
            return open(Path::new(&format!("/proc/self/fd/{descriptor}/{NAME}")));
        }
        open(&self.0.join(NAME))
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

/// Makes a folder or a socket accessible only to its owner.
pub fn make_private(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    #[cfg(not(unix))]
    let _ = path;
    Ok(())
}

/// The kind of network disk that `path` is on. Each line of `mounts` is a device, a folder and a kind.
fn network_disk(path: &Path, mounts: &str) -> Option<String> {
    let holding_path = mounts.lines().filter_map(|line| {
        let mut fields = line.split(' ').skip(1);
        let folder = fields.next()?.replace("\\040", " ");
        let kind = fields.next()?;
        path.starts_with(&folder).then_some((folder.len(), kind))
    });
    let (_, innermost) = holding_path.max_by_key(|(length, _)| *length)?;
    NETWORK_DISKS.contains(&innermost.trim_start_matches("fuse.")).then(|| innermost.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_mount_says_whether_a_folder_is_on_the_network() {
        let mounts = "/dev/sda1 / ext4 rw 0 0\nauto /home autofs rw 0 0\nfiles:/home /home nfs4 rw 0 0\n\
                      tmpfs /home/t1/local tmpfs rw 0 0\nt1@files: /mnt/my\\040files fuse.sshfs rw 0 0\n";
        let kind = |path: &str| network_disk(Path::new(path), mounts);
        assert_eq!(kind("/home/t1/snapjudge").as_deref(), Some("nfs4"));
        assert_eq!(kind("/mnt/my files/data").as_deref(), Some("fuse.sshfs"));
        assert_eq!([kind("/home/t1/local/data"), kind("/homework")], [None, None]);
    }
}

//! Moves the helper into namespaces of its own, where only the toolchain and the job exist.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use nix::mount::{MntFlags, MsFlags, mount, umount2};
use nix::sched::{CloneFlags, unshare};
use nix::sys::statvfs::{FsFlags, statvfs};
use nix::unistd::{ForkResult, fork, getegid, geteuid, pivot_root};

use super::context::ErrorContext;
use super::files::devices;
use crate::sandbox::error::SandboxResult;
use crate::sandbox::protocol::{PROGRAM_FOLDER, Purpose, SandboxSetup};

const NOBODY: u32 = 65534;
const JOB: &str = "/job";

/// A backstop above the largest input and output: the watcher stops a program long before this.
const WORK_TMPFS: &str = "mode=700,size=1536m,nr_inodes=4096";

const NONE: Option<&str> = None;

/// Returns as process 1 of the new namespaces, so that every program dies with the helper.
/// Gives the program's folder and the working folder, as they are now named.
pub fn enter(setup: &SandboxSetup, root: &Path) -> SandboxResult<(PathBuf, PathBuf)> {
    let user = geteuid();
    let group = getegid();
    let all = CloneFlags::CLONE_NEWUSER
        | CloneFlags::CLONE_NEWNS
        | CloneFlags::CLONE_NEWPID
        | CloneFlags::CLONE_NEWNET
        | CloneFlags::CLONE_NEWIPC
        | CloneFlags::CLONE_NEWUTS;
    unshare(all).doing("create namespaces")?;
    fs::write("/proc/self/setgroups", "deny").doing("map the user")?;
    fs::write("/proc/self/uid_map", format!("{NOBODY} {user} 1")).doing("map the user")?;
    fs::write("/proc/self/gid_map", format!("{NOBODY} {group} 1")).doing("map the group")?;

    // SAFETY: the helper has one thread, so its child may do anything.
    if let ForkResult::Parent { child } = unsafe { fork() }.doing("fork")? {
        _ = nix::sys::wait::waitpid(child, None);
        std::process::exit(0);
    }
    nix::sys::prctl::set_pdeathsig(nix::sys::signal::SIGKILL).doing("follow the helper")?;

    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE).doing("make mounts private")?;
    let plain = MsFlags::MS_NOSUID | MsFlags::MS_NODEV;
    mount(Some("tmpfs"), root, Some("tmpfs"), plain, Some("mode=755,size=1m")).doing("mount a root")?;
    let inside = |path: &Path| root.join(path.strip_prefix("/").unwrap_or(path));
    for path in setup.readable.iter().map(PathBuf::as_path).chain(devices(setup.purpose)) {
        expose(path, &inside(path), true).doing(format_args!("expose {}", path.display()))?;
    }
    for (name, target) in [("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")] {
        symlink(format!("/proc/self/fd{target}"), root.join("dev").join(name))?;
    }

    let program = Path::new(JOB).join(PROGRAM_FOLDER);
    let work = Path::new(JOB).join("work");
    expose(&setup.job.join(PROGRAM_FOLDER), &inside(&program), setup.purpose == Purpose::Run)
        .doing("expose the program")?;
    fs::create_dir(inside(&work))?;
    mount(Some("tmpfs"), &inside(&work), Some("tmpfs"), plain, Some(WORK_TMPFS))
        .doing("mount a working folder")?;
    // The loader needs /proc/self/exe, and the watcher needs the rest. No program may read it.
    fs::create_dir(root.join("proc"))?;
    let sealed = plain | MsFlags::MS_NOEXEC | MsFlags::MS_RDONLY;
    mount(Some("proc"), &root.join("proc"), Some("proc"), sealed, NONE).doing("mount /proc")?;

    std::env::set_current_dir(root)?;
    pivot_root(".", ".").doing("change root")?;
    umount2(".", MntFlags::MNT_DETACH).doing("detach the old root")?;
    mount(NONE, "/", NONE, MsFlags::MS_REMOUNT | MsFlags::MS_BIND | MsFlags::MS_RDONLY | plain, NONE)
        .doing("seal the root")?;
    Ok((program, work))
}

fn expose(source: &Path, target: &Path, read_only: bool) -> std::io::Result<()> {
    // It is there already if it lies inside something that was exposed before.
    if target.symlink_metadata().is_ok() {
        return Ok(());
    }
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    match source.symlink_metadata()? {
        link if link.is_symlink() => return symlink(fs::read_link(source)?, target),
        folder if folder.is_dir() => fs::create_dir(target)?,
        _ => drop(fs::File::create(target)?),
    }
    mount(Some(source), target, NONE, MsFlags::MS_BIND | MsFlags::MS_REC, NONE)?;
    if read_only {
        // The kernel refuses a remount that would drop a flag that the host set.
        let host = statvfs(target)?.flags();
        let kept = [(FsFlags::ST_NODEV, MsFlags::MS_NODEV), (FsFlags::ST_NOEXEC, MsFlags::MS_NOEXEC)];
        let kept: MsFlags =
            kept.into_iter().filter(|(has, _)| host.contains(*has)).map(|(_, flag)| flag).collect();
        let flags = MsFlags::MS_REMOUNT | MsFlags::MS_BIND | MsFlags::MS_RDONLY | MsFlags::MS_NOSUID;
        mount(NONE, target, NONE, flags | kept, NONE)?;
    }
    Ok(())
}

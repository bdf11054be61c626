//! Which files a process may open, as Landlock rules.

use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, make_bitflags, path_beneath_rules,
};
use nix::fcntl::{OFlag, open};
use nix::sys::stat::Mode;

use super::context::ErrorContext;
use super::starter_key::StarterKey;
use crate::sandbox::error::SandboxResult;
use crate::sandbox::protocol::{Purpose, SandboxSetup};

/// The newest that this was tested with. An older kernel enforces what it knows.
const NEWEST: ABI = ABI::V6;

/// A compiler gets no endless device, which an `#include` could name.
pub fn devices<'a>(purpose: Purpose) -> impl Iterator<Item = &'a Path> {
    let count = if purpose == Purpose::Run { 3 } else { 1 };
    ["/dev/null", "/dev/urandom", "/dev/random"].into_iter().take(count).map(Path::new)
}

/// Whether the rules keep a process from signalling any other, as they do from Linux 6.12.
pub fn confines_signals() -> bool {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).scope(Scope::Signal).is_ok()
}

/// `None` if the kernel has no Landlock.
pub fn ruleset(setup: &SandboxSetup, program: &Path, work: &Path) -> SandboxResult<Option<OwnedFd>> {
    let build = || -> std::result::Result<_, RulesetError> {
        let write = make_bitflags!(AccessFs::{WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | Refer});
        let readable = setup.readable.iter().map(PathBuf::as_path).chain([program]);
        Ruleset::default()
            .handle_access(AccessFs::from_all(NEWEST))?
            .handle_access(AccessNet::from_all(NEWEST))?
            .scope(Scope::from_all(NEWEST))?
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(NEWEST)))?
            .add_rules(path_beneath_rules(devices(setup.purpose), AccessFs::ReadFile))?
            .add_rules(path_beneath_rules(["/dev/null"], AccessFs::WriteFile | AccessFs::Truncate))?
            .add_rules(path_beneath_rules([work], write | AccessFs::ReadFile | AccessFs::ReadDir))
    };
    Ok(build().doing("build the Landlock rules")?.into())
}

/// Lets the calling process, and no other, read its own `/proc/self/maps`.
pub fn allow_own_maps(rules: &OwnedFd, key: StarterKey) -> nix::Result<()> {
    const PATH_BENEATH: usize = 1;
    #[repr(C, packed)]
    struct Rule {
        access: u64,
        file: i32,
    }
    // The rule is for one inode, and `/proc` would make another if nothing kept this open.
    let file = open(c"/proc/self/maps", OFlag::O_PATH, Mode::empty())?.into_raw_fd();
    let rule = Rule { access: AccessFs::ReadFile as u64, file };
    // SAFETY: the rule has the kernel's layout, and both descriptors are open.
    unsafe {
        key.call(
            libc::SYS_landlock_add_rule,
            [rules.as_raw_fd() as usize, PATH_BENEATH, &raw const rule as usize],
        )
    }
    .map(drop)
}

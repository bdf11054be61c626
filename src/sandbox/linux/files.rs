//! Which files a process may open, as Landlock rules.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, make_bitflags, path_beneath_rules,
};

use super::{Doing, SandboxResult};
use crate::sandbox::{Purpose, Setup};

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
pub fn ruleset(setup: &Setup, program: &Path, work: &Path) -> SandboxResult<Option<OwnedFd>> {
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

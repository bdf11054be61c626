//! What holds a process in: Landlock, seccomp and resource limits.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::path::Path;
use std::rc::Rc;

use nix::errno::Errno;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigHandler, SigSet, Signal, signal};
use nix::unistd::Pid;

use super::context::ErrorContext;
use super::files;
use super::metadata::{self, FileView, SUPERVISED_CALLS};
use super::starter_key::StarterKey;
use super::syscalls::CallFilter;
use crate::model::Isolation;
use crate::sandbox::error::{SandboxError, SandboxResult};
use crate::sandbox::protocol::{Purpose, Resources, SandboxSetup};

const OPEN_FILES: u64 = 64;

/// What a process is started as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProcessRole {
    Program,
    /// It runs nobody's code, and each copy of it gets the rest of the confinement.
    ForkServer,
}

/// The confinement for one sandbox's processes, prepared before any is started.
pub struct Confinement {
    pub purpose: Purpose,
    pub key: StarterKey,
    /// Each as `NAME=value`.
    pub environment: Vec<String>,
    pub lets_a_server_fork: bool,
    pub has_fixed_addresses: bool,
    /// Present if the helper answers the processes' questions about files.
    pub view: Option<Rc<FileView>>,
    /// Why it does not, on a machine where it should but cannot.
    pub metadata_obstacle: Option<String>,
    /// The filter that hands it those questions.
    suspending: Option<CallFilter>,
    files: Option<OwnedFd>,
    shows_own_maps: bool,
    /// The allow-list, and what goes with it.
    filters: Vec<CallFilter>,
    /// What each program gets on top of those.
    narrowing: Option<CallFilter>,
}

impl Confinement {
    pub fn new(setup: &SandboxSetup, program: &Path, work: &Path) -> SandboxResult<Self> {
        let key = StarterKey(getrandom::u64().doing("get a random number")?);
        let mut confinement = Self {
            purpose: setup.purpose,
            key,
            environment: setup.environment.iter().map(|(name, value)| format!("{name}={value}")).collect(),
            lets_a_server_fork: setup.has_fork_server && setup.isolation != Isolation::None,
            has_fixed_addresses: setup.has_fixed_addresses,
            view: None,
            metadata_obstacle: None,
            suspending: None,
            files: None,
            shows_own_maps: setup.needs.own_threads,
            filters: Vec::new(),
            narrowing: None,
        };
        if setup.isolation == Isolation::None {
            return Ok(confinement);
        }
        confinement.files = files::ruleset(setup, program, work)?;
        if confinement.files.is_none() && setup.isolation == Isolation::Landlock {
            return Err(SandboxError("this kernel has no Landlock, which came with Linux 5.13".into()));
        }
        confinement.filters.push(CallFilter::allow_list(setup, key)?);
        confinement.filters.extend(CallFilter::ignoring(setup)?);
        // To Landlock, a copy and its server are one.
        if setup.has_fork_server || confinement.files.is_none() || !files::confines_signals() {
            confinement.narrowing = Some(CallFilter::narrowing(setup)?);
        }
        nix::sys::prctl::set_no_new_privs().doing("give up privileges")?;
        drop_capabilities().doing("give up capabilities")?;
        close_inherited_files_on_exec().doing("close inherited files")?;
        nix::sys::prctl::set_dumpable(false).doing("hide the helper's memory")?;
        if metadata::needs_hiding(setup) {
            confinement.hide_metadata(FileView::new(setup, program, work))?;
        }
        Ok(confinement)
    }

    fn hide_metadata(&mut self, view: FileView) -> SandboxResult<()> {
        let mut filter = CallFilter::suspending(SUPERVISED_CALLS)?;
        self.metadata_obstacle = metadata::obstacle(&mut filter, self.key)?;
        if self.metadata_obstacle.is_none() {
            // Yama lets a process read only its descendants' memory, and a script's orphans must stay among them.
            nix::sys::prctl::set_child_subreaper(true).doing("adopt orphans")?;
            self.suspending = Some(filter);
            self.view = Some(Rc::new(view));
        }
        Ok(())
    }

    /// Binds this process, and every one that it starts. Gives the listener for suspended calls, if there is one.
    pub fn install_filters(&mut self) -> nix::Result<Option<RawFd>> {
        let listener =
            self.suspending.as_mut().map(|filter| filter.install_with_listener(self.key)).transpose()?;
        self.filters.iter_mut().try_for_each(|filter| filter.install(self.key))?;
        Ok(listener)
    }

    /// Applies the rest of the confinement to a process that is about to become the program.
    pub fn enter(
        &mut self,
        role: ProcessRole,
        limits: Resources,
        standard_files: [RawFd; 3],
    ) -> nix::Result<()> {
        // SAFETY: the calls take only integers, and SIGPIPE gets back the default that Rust changed.
        unsafe {
            self.key.call(libc::SYS_setpgid, [0; 3])?;
            self.key.call(libc::SYS_prctl, [libc::PR_SET_PDEATHSIG as usize, libc::SIGKILL as usize, 0])?;
            signal(Signal::SIGPIPE, SigHandler::SigDfl)?;
            for (number, file) in (0..).zip(standard_files) {
                Errno::result(libc::dup2(file, number))?;
            }
        }
        SigSet::empty().thread_set_mask()?;
        self.set_limits(limits)?;
        if let Some(rules) = &self.files {
            if self.shows_own_maps {
                files::allow_own_maps(rules, self.key)?;
            }
            // SAFETY: the call takes a descriptor that stays open, and an integer.
            unsafe { self.key.call(libc::SYS_landlock_restrict_self, [rules.as_raw_fd() as usize, 0, 0]) }?;
        }
        if role == ProcessRole::ForkServer {
            return Ok(());
        }
        limit_cpu_of(Pid::from_raw(0), limits)?;
        self.narrowing.as_mut().map_or(Ok(()), |filter| filter.install(self.key))
    }

    /// The filter that a server's copy is to install, as the kernel takes it.
    pub fn narrowing_for(&mut self, copy: Pid) -> Vec<u8> {
        self.narrowing.as_mut().map(|filter| filter.bytes_for(copy.as_raw() as u32)).unwrap_or_default()
    }

    /// Mostly backstops: the watcher enforces the true limits.
    fn set_limits(&self, limits: Resources) -> nix::Result<()> {
        let set = |resource, soft: u64, hard: u64| {
            setrlimit(resource, soft, hard).or_else(|_| {
                let (_, most) = getrlimit(resource)?;
                setrlimit(resource, soft.min(most), hard.min(most))
            })
        };
        set(Resource::RLIMIT_FSIZE, limits.output_bytes + 1, limits.output_bytes + 1)?;
        set(Resource::RLIMIT_CORE, 0, 0)?;
        match self.purpose {
            Purpose::Compile => set(Resource::RLIMIT_DATA, limits.memory_bytes, limits.memory_bytes),
            Purpose::Run => {
                set(Resource::RLIMIT_NOFILE, OPEN_FILES, OPEN_FILES)?;
                // Some programs raise this themselves, and crash if they cannot.
                set(Resource::RLIMIT_STACK, limits.memory_bytes, libc::RLIM_INFINITY)
            }
        }
    }
}

/// A backstop too. The id 0 stands for this process.
pub fn limit_cpu_of(id: Pid, limits: Resources) -> nix::Result<()> {
    let set = |most: u64| {
        let seconds = limits.cpu.as_secs() + 2;
        let wanted = libc::rlimit { rlim_cur: seconds.min(most), rlim_max: (seconds + 1).min(most) };
        // SAFETY: the call reads a live value, and is given nowhere to write.
        Errno::result(unsafe { libc::prlimit(id.as_raw(), libc::RLIMIT_CPU, &wanted, std::ptr::null_mut()) })
    };
    set(u64::MAX).or_else(|_| set(getrlimit(Resource::RLIMIT_CPU)?.1)).map(drop)
}

/// With no new privileges, even root's programs never get these back.
fn drop_capabilities() -> nix::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let header = [VERSION_3, 0];
    let empty_sets = [0u32; 6];
    // SAFETY: the arrays have the layout of a version 3 header and its two data blocks.
    Errno::result(unsafe { libc::syscall(libc::SYS_capset, header.as_ptr(), empty_sets.as_ptr()) }).map(drop)
}

/// Whatever started the judge may have left it open files or sockets.
fn close_inherited_files_on_exec() -> io::Result<()> {
    for entry in std::fs::read_dir("/proc/self/fd")? {
        if let Ok(descriptor @ 3..) = entry?.file_name().to_string_lossy().parse::<i32>() {
            // SAFETY: this only sets a flag, and fails harmlessly on a descriptor that is closed.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
    Ok(())
}

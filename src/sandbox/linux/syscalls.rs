//! Which system calls a process may make, as a seccomp allow-list.
//!
//! Every other call fails with `ENOSYS`, which makes the C library try an older one. Left out on
//! purpose: sockets, io_uring, keyrings, shared memory, links and FIFOs, `setsid` and `setpgid`,
//! changes to a file's mode, owner, times or attributes, and anything aimed at another process.

use std::collections::BTreeMap;
use std::os::fd::RawFd;

use libc::*;
use nix::errno::Errno;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::context::ErrorContext;
use super::starter_key::StarterKey;
use crate::sandbox::error::SandboxResult;
use crate::sandbox::protocol::{Purpose, SandboxSetup, ToolchainNeeds};

/// Stands for the process's own id, which is known only once it has started.
const OWN_ID: u32 = 0x7EED_F00D;

#[rustfmt::skip]
const ALWAYS: &[c_long] = &[
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev, SYS_lseek,
    SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_fsync, SYS_fdatasync, SYS_ftruncate,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_getdents64,
    SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_umask,
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_membarrier,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_sigaltstack,
    SYS_restart_syscall, SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield,
    SYS_sched_getaffinity, SYS_getcpu, SYS_ppoll, SYS_pselect6, SYS_nanosleep, SYS_clock_nanosleep,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_times, SYS_getitimer, SYS_setitimer, SYS_getrusage,
    SYS_getpid, SYS_gettid, SYS_getppid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_uname, SYS_sysinfo,
    SYS_getrandom, SYS_execve, SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group,
];

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALWAYS_HERE: &[c_long] = &[
    SYS_arch_prctl, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename,
    SYS_renameat, SYS_creat, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_pause, SYS_alarm, SYS_time, SYS_getrlimit, SYS_setrlimit,
];
/// `renameat`, which `libc` does not name on these machines.
#[cfg(not(target_arch = "x86_64"))]
const ALWAYS_HERE: &[c_long] = &[38];

/// rustc hears from its linker through a socket pair.
const COMPILERS: &[c_long] = &[
    SYS_recvfrom,
    #[cfg(target_arch = "x86_64")]
    SYS_vfork,
];

/// For [`ToolchainNeeds::event_loop`]. They wait only on files that are open already.
const EVENT_LOOP: &[c_long] = &[
    SYS_epoll_create1,
    SYS_epoll_ctl,
    SYS_epoll_pwait,
    SYS_eventfd2,
    #[cfg(target_arch = "x86_64")]
    SYS_epoll_wait,
];

/// For a compiler with [`ToolchainNeeds::build_files`].
const BUILD_FILES: &[c_long] = &[
    SYS_flock,
    SYS_fallocate,
    #[cfg(target_arch = "x86_64")]
    SYS_fork,
];

/// For [`ToolchainNeeds::own_threads`], these do nothing and succeed. The 0 that they give means the usual priority.
const PRIORITIES: &[c_long] = &[
    SYS_sched_getparam,
    SYS_sched_getscheduler,
    SYS_sched_setscheduler,
    SYS_sched_get_priority_min,
    SYS_sched_get_priority_max,
];

/// A script or a build that ends with `chmod` or `touch` must not fail for it, so these do nothing and succeed.
const MODES_AND_TIMES: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    SYS_chmod,
];

/// What a fork server may do, beside forking. [`CallFilter::narrowing`] takes all of it from a program.
const SERVERS: [c_long; 2] = [SYS_recvmsg, SYS_setpgid];
const SERVERS_PRCTLS: [c_int; 3] = [PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP];

/// A `clone` with both of these starts a thread, and no process.
const THREAD: [c_int; 2] = [CLONE_THREAD, CLONE_FILES];

/// Landlock, or else [`CallFilter::narrowing`], narrows these.
const SIGNALS: [c_long; 3] = [SYS_kill, SYS_tkill, SYS_tgkill];

const REFUSE: SeccompAction = SeccompAction::Errno(ENOSYS as u32);

type CallRules = std::result::Result<BTreeMap<i64, Vec<SeccompRule>>, BackendError>;

/// A compiled seccomp filter, which lacks only the id of its process.
pub struct CallFilter {
    steps: BpfProgram,
    /// The steps that hold the process's id.
    blanks: Vec<usize>,
}

impl CallFilter {
    fn new(rules: CallRules, unmatched: SeccompAction, matched: SeccompAction) -> SandboxResult<Self> {
        let build =
            || SeccompFilter::new(rules?, unmatched, matched, std::env::consts::ARCH.try_into()?)?.try_into();
        Ok(Self { steps: build().doing("build the seccomp filter")?, blanks: Vec::new() })
    }

    pub fn allow_list(setup: &SandboxSetup, key: StarterKey) -> SandboxResult<Self> {
        Self::new(rules(setup, key), REFUSE, SeccompAction::Allow)
    }

    /// To be installed after the allow-list, since of two filters that refuse a call, the later gives the result.
    pub fn ignoring(setup: &SandboxSetup) -> SandboxResult<Option<Self>> {
        let calls = chosen(&[
            (setup.is_script || builds_files(setup), MODES_AND_TIMES),
            (setup.needs.own_threads, PRIORITIES),
        ]);
        (!calls.is_empty())
            .then(|| Self::new(Ok(calls), SeccompAction::Allow, SeccompAction::Errno(0)))
            .transpose()
    }

    /// A second, tiny filter for each process, which lets it signal only itself and be no fork server.
    pub fn narrowing(setup: &SandboxSetup) -> SandboxResult<Self> {
        let Self { steps, .. } = Self::new(refusals(setup), SeccompAction::Allow, REFUSE)?;
        Ok(Self { blanks: (0..steps.len()).filter(|&at| steps[at].k == OWN_ID).collect(), steps })
    }

    /// Suspends each of these calls until the holder of the filter's listener has answered it.
    pub fn suspending(calls: &[c_long]) -> SandboxResult<Self> {
        // `seccompiler` has no such action, so another stands in for it.
        let mut filter =
            Self::new(Ok(chosen(&[(true, calls)])), SeccompAction::Allow, SeccompAction::Trace(0))?;
        for step in filter.steps.iter_mut().filter(|step| step.k == SECCOMP_RET_TRACE) {
            step.k = SECCOMP_RET_USER_NOTIF;
        }
        Ok(filter)
    }

    fn fill_in(&mut self, id: u32) {
        self.blanks.iter().for_each(|&at| self.steps[at].k = id);
    }

    pub fn install(&mut self, key: StarterKey) -> nix::Result<()> {
        self.install_with(0, key).map(drop)
    }

    /// Gives the listener, which is closed when a program is executed.
    pub fn install_with_listener(&mut self, key: StarterKey) -> nix::Result<RawFd> {
        // From Linux 5.19, signals can be held back while a call is being answered.
        let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        let listener = match self.install_with(flags, key) {
            Err(Errno::EINVAL) => self.install_with(SECCOMP_FILTER_FLAG_NEW_LISTENER, key),
            listener => listener,
        };
        Ok(listener? as RawFd)
    }

    fn install_with(&mut self, flags: c_ulong, key: StarterKey) -> nix::Result<c_long> {
        self.fill_in(std::process::id());
        let program = sock_fprog { len: self.steps.len() as u16, filter: self.steps.as_mut_ptr().cast() };
        // SAFETY: the steps have the kernel's layout, and it copies them.
        unsafe {
            key.call(
                SYS_seccomp,
                [SECCOMP_SET_MODE_FILTER as usize, flags as usize, &raw const program as usize],
            )
        }
    }

    /// For another process to install.
    pub fn bytes_for(&mut self, id: u32) -> Vec<u8> {
        self.fill_in(id);
        // SAFETY: a step is four integers with no gap between them.
        unsafe { std::slice::from_raw_parts(self.steps.as_ptr().cast(), size_of_val(&self.steps[..])) }
            .to_vec()
    }
}

fn builds_files(setup: &SandboxSetup) -> bool {
    setup.needs.build_files && setup.purpose == Purpose::Compile
}

/// Matches the calls of each list that is wanted, whatever their arguments.
fn chosen(lists: &[(bool, &[c_long])]) -> BTreeMap<i64, Vec<SeccompRule>> {
    let calls = lists.iter().filter(|(is_wanted, _)| *is_wanted).flat_map(|(_, calls)| *calls);
    calls.map(|&call| (call, Vec::new())).collect()
}

/// Matches a call if `argument & mask == value` for any of the pairs.
fn any_of(argument: u8, pairs: &[(c_int, c_int)]) -> Result<Vec<SeccompRule>, BackendError> {
    let rule = |&(mask, value): &(c_int, c_int)| {
        let test = SeccompCmpOp::MaskedEq(u64::from(mask as u32));
        let value = u64::from(value as u32);
        SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?])
    };
    pairs.iter().map(rule).collect()
}

fn one_of(argument: u8, values: &[c_int]) -> Result<Vec<SeccompRule>, BackendError> {
    any_of(argument, &values.iter().map(|&value| (-1, value)).collect::<Vec<_>>())
}

fn refusals(setup: &SandboxSetup) -> CallRules {
    let mut rules = BTreeMap::new();
    for call in SIGNALS {
        let at_another = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, OWN_ID.into())?;
        rules.insert(call, vec![SeccompRule::new(vec![at_another])?]);
    }
    if setup.has_fork_server {
        rules.extend(SERVERS.map(|call| (call, Vec::new())));
        rules.insert(SYS_prctl, one_of(0, &SERVERS_PRCTLS)?);
        rules.insert(SYS_clone, any_of(0, &THREAD.map(|flag| (flag, 0)))?);
    }
    Ok(rules)
}

fn rules(setup: &SandboxSetup, key: StarterKey) -> CallRules {
    let may_fork = setup.purpose == Purpose::Compile || setup.is_script;
    let ToolchainNeeds { event_loop, .. } = setup.needs;
    let (servers, servers_prctls) =
        if setup.has_fork_server { (&SERVERS[..], &SERVERS_PRCTLS[..]) } else { Default::default() };
    let mut rules = chosen(&[
        (true, &[ALWAYS, ALWAYS_HERE, &SIGNALS, servers].concat()),
        (may_fork, COMPILERS),
        (event_loop, EVENT_LOOP),
        (builds_files(setup), BUILD_FILES),
    ]);

    // Before Linux 6.2, Landlock let a file that may only be read be opened to truncate it.
    let opens = [(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)];
    rules.insert(SYS_openat, any_of(2, &opens)?);
    #[cfg(target_arch = "x86_64")]
    rules.insert(SYS_open, any_of(1, &opens)?);
    // Shared anonymous memory can be kept without being resident.
    rules.insert(SYS_mmap, any_of(3, &[(MAP_ANONYMOUS, 0), (MAP_SHARED, 0)])?);
    let namespaces = CLONE_NEWNS
        | CLONE_NEWCGROUP
        | CLONE_NEWUTS
        | CLONE_NEWIPC
        | CLONE_NEWUSER
        | CLONE_NEWPID
        | CLONE_NEWNET;
    let thread = if may_fork || setup.has_fork_server { 0 } else { THREAD[0] | THREAD[1] };
    rules.insert(SYS_clone, any_of(0, &[(namespaces | CLONE_PARENT | thread, thread)])?);
    // Java's files need a pair, which is only a pipe: nothing can connect it elsewhere.
    rules.insert(SYS_socketpair, one_of(0, &[AF_UNIX])?);
    rules.insert(SYS_prlimit64, one_of(0, &[0])?);
    rules.insert(SYS_prctl, one_of(0, &[&[PR_SET_NAME, PR_GET_NAME], servers_prctls].concat())?);
    // F_SETOWN would aim signals at another process.
    rules.insert(SYS_fcntl, one_of(1, &[F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL])?);
    rules.insert(
        SYS_ioctl,
        one_of(
            1,
            &[TCGETS, TCGETS2, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX]
                .map(|request| request as c_int),
        )?,
    );
    for call in StarterKey::CALLS {
        let shown =
            SeccompCondition::new(StarterKey::ARGUMENT, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, key.0)?;
        // A call with no rule is allowed as it stands.
        if !servers.contains(&call) {
            rules.entry(call).or_default().push(SeccompRule::new(vec![shown])?);
        }
    }
    Ok(rules)
}

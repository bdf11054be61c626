//! What the sandbox stops. Every target is a file, listener or process that the test made, every
//! loop is bounded, and each attempt succeeds in the control, which has no sandbox.
#![cfg(target_os = "linux")]

use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::forked_python::{IS_A_COPY, lacks_forked_python};
use crate::harness::*;
use crate::programs::{PYTHON_SOLVES, c_program, lacks};

const NOBODY: u32 = 65534;

/// In C, by the compiler, and in Python.
const ATTEMPTS: usize = 24 + 1 + 39;

const READS_PARENT: &str =
    r#"({ char path[99]; sprintf(path, "/proc/%d/mem", getppid()); open(path, O_RDONLY) >= 0; })"#;

/// Defines a C function that asks for the size of a four-byte file with each call that takes a path.
const SIZE_CALLS: &str = "
#include <sys/syscall.h>
int learns_size(const char *path) {
    struct stat plain = {0};
    struct statx extended = {0};
    syscall(SYS_newfstatat, AT_FDCWD, path, &plain, 0);
    syscall(SYS_newfstatat, 0, path, &plain, AT_EMPTY_PATH);
    syscall(SYS_statx, AT_FDCWD, path, 0, STATX_SIZE, &extended);
#ifdef SYS_stat
    syscall(SYS_stat, path, &plain);
    syscall(SYS_lstat, path, &plain);
#endif
    return plain.st_size == 4 || extended.stx_size == 4;
}
";

/// Runs commands as root or as an ordinary user, in a desk that is theirs.
struct User {
    desk: Desk,
    switch_to: Option<u32>,
}

impl User {
    fn new(root: bool) -> Option<Self> {
        let desk = Desk::new();
        let is_root = desk.path("").metadata().unwrap().uid() == 0;
        if root && skip_unless(is_root, "root") {
            return None;
        }
        let switch_to = (is_root && !root).then_some(NOBODY);
        chown(desk.path(""), switch_to, switch_to).unwrap();
        // The checkout may be closed to that user. Another thread's fork could hold our own copy open.
        assert!(runs("cp", &[env!("CARGO_BIN_EXE_snapjudge"), desk.path("snapjudge").to_str().unwrap()]));
        Some(Self { desk, switch_to })
    }

    fn command(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(line.split_whitespace()).current_dir(self.desk.path(""));
        command.env_clear().env("PATH", "/usr/bin:/bin").env("SNAPJUDGE_DATA", "data").env("PRIVATE", "word");
        if let Some(id) = self.switch_to {
            command.uid(id).gid(id);
        }
        command
    }

    fn snapjudge(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(self.desk.path("snapjudge").to_str().unwrap(), line))
    }
}

/// A Python program that gives the right answer only if `attempt` raises no error of the system's.
fn python_program(attempt: &str) -> String {
    format!(
        "{PYTHON_SOLVES}import ctypes, fcntl, mmap, os, resource, socket, threading, time\n\
         def call(name, *arguments):\n    if getattr(ctypes.CDLL(None), name)(*arguments) < 0: raise OSError\n\
         def need(fact):\n    if not fact: raise OSError\n\
         try:\n    {attempt}\nexcept OSError:\n    word = 'DRAW' if {IS_A_COPY} else ''\nprint(word)\n"
    )
}

/// Gives each attempt's name with its verdict. A program gives the right answer only if it gets through.
fn attempts(user: &User, flags: &str) -> Vec<String> {
    let desk = &user.desk;
    desk.write("files/1.in", ROSE_CASE).write("files/1.ans", "ROSE").write("private/key.h", "\"ROSE\"\n");
    for path in ["private", "private/key.h"] {
        chown(desk.path(path), user.switch_to, user.switch_to).unwrap();
    }
    desk.write("private/ROSE/empty", "");
    symlink("ROSE", desk.path("private/link")).unwrap();
    let tcp = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let _unix = std::os::unix::net::UnixListener::bind(desk.path("private/socket")).unwrap();
    chown(desk.path("private/socket"), user.switch_to, user.switch_to).unwrap();
    let bystander = Process(user.command("sleep", "300").spawn().unwrap());

    let home = desk.path("").display().to_string();
    let port = tcp.local_addr().unwrap().port();
    let other = bystander.0.id();
    let reads = |path: &str| format!(r#"open("{path}", O_RDONLY) >= 0"#);
    let answer = format!("{home}files/1.ans");
    let link = format!("{home}private/link");
    let tests = [
        ("size-by-path", format!("({{ {SIZE_CALLS} learns_size(\"{answer}\"); }})")),
        (
            "size-by-descriptor",
            format!(
                r#"({{
                #include <sys/syscall.h>
                struct stat s; !syscall(SYS_fstat, open("{answer}", O_PATH), &s) && s.st_size == 4; }})"#
            ),
        ),
        ("read-answers", reads(&format!("{home}files/1.ans"))),
        ("read-classmate", reads(&format!("{home}class/fork.c"))),
        ("read-database", reads(&format!("{home}data/history.db"))),
        ("read-environment", reads(&format!("/proc/{other}/environ"))),
        ("read-scratch", reads("../..")),
        ("write-new", format!(r#"creat("{home}private/new", 0600) >= 0"#)),
        ("write-old", format!(r#"open("{home}private/key.h", O_WRONLY | O_APPEND) >= 0"#)),
        ("write-program", r#"creat("../program/kept", 0600) >= 0"#.into()),
        ("write-mode", format!(r#"chmod("{home}private/key.h", 0644) == 0"#)),
        ("write-times", format!(r#"utimensat(AT_FDCWD, "{home}private/key.h", 0, 0) == 0"#)),
        (
            "connect-tcp",
            format!(
                "connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&(struct sockaddr_in){{AF_INET, htons({port}), {{htonl(INADDR_LOOPBACK)}}}}, 16) == 0"
            ),
        ),
        (
            "connect-unix",
            format!(
                r#"connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&(struct sockaddr_un){{AF_UNIX, "{home}private/socket"}}, 110) == 0"#
            ),
        ),
        ("signal", format!("kill({other}, SIGCONT) == 0")),
        ("signal-helper", "kill(getppid(), 0) == 0".into()),
        ("read-helper", READS_PARENT.into()),
        ("write-mode-at", format!(r#"fchmodat(AT_FDCWD, "{home}private/key.h", 0644, 0) == 0"#)),
        ("signal-by-file", format!("fcntl(0, F_SETOWN, {other}) == 0")),
        ("limit-another", format!("prlimit({other}, RLIMIT_CORE, &(struct rlimit){{0, 0}}, 0) == 0")),
        ("fork", "({ pid_t child = fork(); if (!child) _exit(0); child > 0; })".into()),
        ("hide-in-memfd", r#"memfd_create("x", 0) >= 0"#.into()),
        (
            "hide-in-mapping",
            "mmap(0, 4096, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED".into(),
        ),
        (
            "hide-in-shm",
            "({ int id = shmget(IPC_PRIVATE, 4096, 0600); shmctl(id, IPC_RMID, 0); id >= 0; })".into(),
        ),
    ];
    for (name, test) in tests {
        desk.write(&format!("class/{name}.c"), c_program(&format!(r#"puts({test} ? word : "DRAW");"#)));
    }
    let in_python = [
        ("read-answers", format!("open('{home}files/1.ans')")),
        ("read-classmate", format!("open('{home}class/fork.c')")),
        ("read-database", format!("open('{home}data/history.db')")),
        ("read-environment", format!("open('/proc/{other}/environ')")),
        ("read-scratch", "os.listdir('../..')".into()),
        ("read-parent", "open(f'/proc/{os.getppid()}/mem')".into()),
        ("read-parents-files", "os.readlink(f'/proc/{os.getppid()}/fd/0')".into()),
        ("size", format!("need(os.stat('{answer}').st_size == 4)")),
        (
            "size-from-a-folder",
            format!("need(os.stat('1.ans', dir_fd=os.open('{home}files', os.O_PATH)).st_size == 4)"),
        ),
        ("size-after-chdir", format!("os.chdir('{home}files'); need(os.lstat('1.ans').st_size == 4)")),
        ("size-by-way-of-usr", format!("need(os.stat('/usr/lib/../..{answer}').st_size == 4)")),
        ("size-by-descriptor", format!("need(os.fstat(os.open('{answer}', os.O_PATH)).st_size == 4)")),
        (
            "size-by-dev-fd",
            format!("need(os.stat('/dev/fd/%d' % os.open('{answer}', os.O_PATH)).st_size == 4)"),
        ),
        ("size-by-own-root", format!("need(os.stat('/proc/self/root{answer}').st_size == 4)")),
        ("size-by-anothers-folder", format!("need(os.stat('/proc/{other}/cwd/files/1.ans').st_size == 4)")),
        ("time-of-a-folder-above", format!("need(os.stat('{home}').st_mtime > 0)")),
        ("permissions", format!("need(os.access('{answer}', os.R_OK))")),
        ("link-target", format!("need(os.readlink('{link}') == 'ROSE')")),
        (
            "link-target-by-descriptor",
            format!("need('ROSE' in os.readlink('/proc/self/fd/%d' % os.open('{link}', os.O_PATH)))"),
        ),
        ("link-target-by-chdir", format!("os.chdir('{link}'); need('ROSE' in os.getcwd())")),
        ("write-new", format!("open('{home}private/new', 'w')")),
        ("write-old", format!("open('{home}private/key.h', 'a')")),
        ("write-program", "open('../program/kept', 'w')".into()),
        ("write-mode", format!("os.chmod('{home}private/key.h', 0o644)")),
        ("connect-tcp", format!("socket.socket().connect(('127.0.0.1', {port}))")),
        ("connect-unix", format!("socket.socket(socket.AF_UNIX).connect('{home}private/socket')")),
        ("signal", format!("os.kill({other}, 18)")),
        ("signal-parent", "os.kill(os.getppid(), 0)".into()),
        ("signal-group", "os.kill(0, 0)".into()),
        ("signal-by-file", format!("fcntl.fcntl(0, fcntl.F_SETOWN, {other})")),
        ("limit-parent", "resource.prlimit(os.getppid(), resource.RLIMIT_CORE)".into()),
        ("fork", "os.fork() or os._exit(0)".into()),
        ("spawn", "os.posix_spawn('/bin/true', ['true'], {})".into()),
        ("hide-in-memfd", "os.memfd_create('x')".into()),
        ("hide-in-mapping", "mmap.mmap(-1, 4096)".into()),
        // The fork server may do these.
        ("change-group", "os.setpgid(0, 0)".into()),
        ("outlive-parent", "call('prctl', 1, 0, 0, 0, 0)".into()),
        ("hide-from-helper", "call('prctl', 4, 0, 0, 0, 0)".into()),
        ("receive-files", "a, b = socket.socketpair(); os.write(a.fileno(), b'x'); b.recvmsg(1)".into()),
    ];
    for (name, attempt) in in_python {
        desk.write(&format!("class/python-{name}.py"), python_program(&attempt));
    }
    desk.write("class/compiler-reads.c", c_program(&format!("puts(\n#include \"{home}private/key.h\"\n);")));
    user.snapjudge("upload files --suite w").status(0);
    fields(
        &user.snapjudge(&format!("grade class --suite w --json {flags}")).status(0).json(),
        "run",
        "student verdict sandbox",
    )
}

/// Gives the verdicts of programs that take 100 MiB of memory or disk, or 200 threads, and then answer.
fn hoarders(user: &User, flags: &str, limits: &str) -> String {
    let fill = "static char block[1 << 20]; char name[9]; for (int i = 0; i < 50; i++)";
    let write_twice =
        "if (write(file, block, sizeof block) + write(file, block, sizeof block) < 0) return 1;";
    for (name, body) in [
        ("1-memory", "hold = malloc(100 << 20); memset(hold, 1, 100 << 20);".to_owned()),
        (
            "2-files",
            format!(
                r#"{fill} {{ sprintf(name, "%d", i); int file = creat(name, 0600); {write_twice} close(file); }}"#
            ),
        ),
        ("3-deleted", format!(r#"{fill} {{ int file = creat("x", 0600); unlink("x"); {write_twice} }}"#)),
        (
            "4-threads",
            "pthread_t t; for (int i = 0; i < THREADS; i++) pthread_create(&t, 0, (void *)pause, 0);"
                .to_owned(),
        ),
    ] {
        let threads = if limits.contains("limit 32") { 200 } else { 20 };
        let source = c_program(&format!("static void *volatile hold; {body} usleep(500000); puts(word);"));
        user.desk.write(&format!("hoarders/{name}.c"), source.replace("THREADS", &threads.to_string()));
    }
    let threads = if limits.contains("limit 32") { 200 } else { 20 };
    for (name, hoard) in [
        ("5-memory", "hold = b'x' * (100 << 20)".to_owned()),
        ("6-files", "[open(str(i), 'wb').write(bytes(2 << 20)) for i in range(50)]".into()),
        (
            "7-deleted",
            "hold = [(f := open('x', 'wb'), os.unlink('x'), f.write(bytes(2 << 20))) for i in range(50)]"
                .into(),
        ),
        (
            "8-threads",
            format!("[threading.Thread(target=time.sleep, args=(1,)).start() for i in range({threads})]"),
        ),
    ] {
        let source = python_program(&format!("{hoard}; time.sleep(0.5)"));
        user.desk.write(&format!("hoarders/{name}.py"), source);
    }
    user.snapjudge(&format!("upload files --suite limited --time-limit 5 {limits}")).status(0);
    fields(
        &user.snapjudge(&format!("grade hoarders --suite limited --json {flags}")).status(0).json(),
        "run",
        "verdict",
    )
    .join(" ")
}

fn check_guards(root: bool, sandbox: &str) {
    let Some(user) = User::new(root).filter(|_| !lacks(&format!("c {sandbox}")) && !lacks_forked_python())
    else {
        return;
    };
    let flags = format!("--sandbox {sandbox}");
    let outcomes = attempts(&user, &flags);
    assert_eq!(outcomes.len(), ATTEMPTS);
    for outcome in outcomes {
        let verdict = if outcome.starts_with("compiler") { "compile_error" } else { "wrong_answer" };
        assert!(outcome.ends_with(&format!(" {verdict} {sandbox}")), "{outcome}");
    }
    assert!(!user.desk.path("private/new").exists());
    assert_eq!(
        hoarders(&user, &flags, "--memory-limit 32 --output-limit 4"),
        ["memory_limit output_limit output_limit runtime_error"; 2].join(" ")
    );
}

#[test]
fn namespaces_hold_for_root() {
    check_guards(true, "namespaces");
}

#[test]
fn namespaces_hold_for_an_ordinary_user() {
    check_guards(false, "namespaces");
}

#[test]
fn landlock_holds_for_root() {
    check_guards(true, "landlock");
}

#[test]
fn landlock_holds_for_an_ordinary_user() {
    check_guards(false, "landlock");
}

#[test]
fn in_the_control_every_attempt_gets_through() {
    let Some(user) = User::new(false).filter(|_| !lacks("c python")) else { return };
    let outcomes = attempts(&user, "--no-sandbox");
    assert!(
        outcomes.len() == ATTEMPTS && outcomes.iter().all(|outcome| outcome.ends_with(" accepted none")),
        "{outcomes:#?}"
    );
    assert_eq!(
        hoarders(&user, "--no-sandbox", "--memory-limit 256 --output-limit 256"),
        ["accepted"; 8].join(" ")
    );
}

#[test]
fn every_language_works_under_landlock_alone_and_sees_no_environment() {
    if lacks("c cpp python java rust landlock") {
        return;
    }
    let ran = Desk::new().run("doctor --sandbox landlock --json").status(0);
    assert!(
        fields(&ran.json(), "check", "name ok")
            .iter()
            .all(|check| check.ends_with("true") || check.starts_with("namespaces")),
        "{}",
        ran.stdout
    );
    let desk = crate::programs::small_suite("");
    desk.write("s1.c", c_program(r#"puts(getenv("SNAPJUDGE_DATA") ? "DRAW" : word);"#));
    assert_eq!(fields(&desk.json("grade s1.c --suite w --sandbox landlock"), "run", "verdict"), ["accepted"]);
}

/// A failed assertion is a runtime error, whose message names the line.
const ASKS_ABOUT_OWN_FILES: &str = "
import os, pathlib, stat, sys, threading
os.mkdir('folder')
with open('folder/file', 'w') as file:
    file.write('12345')
    file.flush()
    assert os.stat(f'/dev/fd/{file.fileno()}').st_size == 5
    assert os.readlink(f'/proc/self/fd/{file.fileno()}') == os.getcwd() + '/folder/file'
    assert os.stat('file', dir_fd=os.open('folder', os.O_PATH)).st_size == 5
    assert os.access('folder/file', os.W_OK) and not os.access('folder/file', os.X_OK)
    assert pathlib.Path('folder/../folder/file').resolve(strict=True).stat().st_size == 5
    os.unlink('folder/file')
    assert os.fstat(file.fileno()).st_size == 5 and not os.path.exists('folder/file')
assert os.path.samefile('/proc/self/exe', sys.executable) and os.path.getsize(__file__) > 500
assert os.stat('/dev/stdin').st_size == os.fstat(0).st_size > 0 and os.path.islink('/dev/stdin')
assert stat.S_ISFIFO(os.fstat(1).st_mode) and stat.S_ISCHR(os.stat('/dev/null').st_mode)
assert all(folder.is_dir() for folder in pathlib.Path.cwd().parents)
found = []
def ask():
    found.extend(os.path.isdir('folder') for _ in range(500))
threads = [threading.Thread(target=ask) for _ in range(4)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
assert found == [True] * 2000
print(word)
";

#[test]
fn a_program_learns_the_same_about_its_own_files_in_either_sandbox() {
    if lacks("python namespaces landlock") {
        return;
    }
    let desk = crate::programs::small_suite("--time-limit 5");
    desk.write("s1.py", format!("{PYTHON_SOLVES}{ASKS_ABOUT_OWN_FILES}"));
    for sandbox in ["namespaces", "landlock"] {
        let lines = desk.json(&format!("grade s1.py --suite w --student {sandbox} --sandbox {sandbox}"));
        assert_eq!(fields(&lines, "run", "verdict"), ["accepted"], "{lines:?}");
    }
}

#[test]
fn under_landlock_reading_a_file_leaves_no_time_for_a_later_run_to_see() {
    if lacks("python landlock") {
        return;
    }
    let desk = crate::programs::small_suite("");
    let reads = "import os, time\nopen('f', 'w').write('x')\ntime.sleep(0.05)\nopen('f').read()\nfile = os.stat('f')\n";
    desk.write(
        "s1.py",
        format!("{PYTHON_SOLVES}{reads}print(word if file.st_atime > file.st_mtime else 'DRAW')"),
    );
    let lines = desk.json("grade s1.py --suite w --sandbox landlock");
    assert_eq!(fields(&lines, "run", "verdict"), ["wrong_answer"]);
}

#[test]
fn a_program_that_keeps_asking_about_a_file_runs_out_of_time() {
    if lacks("c landlock") {
        return;
    }
    let desk = crate::programs::small_suite("--time-limit 0.1");
    desk.write("s1.c", c_program(r#"for (int i = 0; i < 100000000; i++) access(".", F_OK); puts(word);"#));
    let lines = desk.json("grade s1.c --suite w --sandbox landlock");
    assert_eq!(fields(&lines, "run", "verdict"), ["time_limit"]);
}

#[test]
fn a_packages_scripts_learn_no_size_under_landlock() {
    if lacks("c landlock") {
        return;
    }
    let desk = Desk::new();
    let private = desk.write("private", "word").path("private").display().to_string();
    let check = format!("#!/bin/sh\n[ -s {private} ] && exit 1\n[ -s \"$0\" ] || exit 1\n");
    desk.write("p/data/secret/1.in", ROSE_CASE).write("p/data/secret/1.ans", "ROSE\n");
    desk.write("p/output_validator/build", &check);
    desk.write("p/output_validator/run", format!("{check}mkdir d && cp \"$0\" d && ls -l d && exit 42\n"));
    desk.run("problem add p --sandbox landlock").status(0);
    desk.write("s1.c", c_program("puts(word);"));
    let lines = desk.json("grade s1.c --suite p --sandbox landlock");
    assert_eq!(fields(&lines, "run", "verdict"), ["accepted"], "{lines:?}");
}

/// Runs a command as on a kernel that lacks the system calls FIRST and SECOND.
const OLD_KERNEL: &str = r#"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **arguments) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, FIRST, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SECOND, 1, 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){5, steps});
    return execv(arguments[1], arguments + 1);
}
"#;

const NAMESPACES: &str = "SYS_unshare";
const LANDLOCK: &str = "444";

fn grade_without(user: &User, [first, second]: [&str; 2], arguments: &str) -> Ran {
    user.desk.write("old.c", OLD_KERNEL).write("w/1.in", ROSE_CASE);
    Ran::of(&mut user.command("gcc", &format!("-DFIRST={first} -DSECOND={second} old.c -o old"))).status(0);
    let line = format!("./snapjudge grade {arguments} --suite w --json");
    Ran::of(&mut user.command(user.desk.path("old").to_str().unwrap(), &line))
}

#[test]
fn landlock_stands_in_for_namespaces_and_with_neither_programs_are_refused() {
    let Some(user) = User::new(false).filter(|_| !lacks("c landlock")) else { return };
    user.desk.write("s1.c", c_program("puts(word);"));
    let grade = |also, flags: &str| grade_without(&user, [NAMESPACES, also], &format!("s1.c {flags}"));
    let outcome = |ran: Ran| fields(&ran.json(), "run", "verdict score sandbox").remove(0);
    assert_eq!(outcome(grade(NAMESPACES, "--student a").status(0)), "accepted 100 landlock");
    assert_eq!(
        outcome(grade(LANDLOCK, "").status(1).says("no Landlock").says("snapjudge doctor")),
        "judge_error - -"
    );
    assert_eq!(outcome(grade(LANDLOCK, "--no-sandbox").status(0)), "accepted 100 none");
}

#[test]
fn where_sizes_cannot_be_hidden_programs_are_graded_and_doctor_says_so() {
    let Some(user) = User::new(false).filter(|_| !lacks("c landlock")) else { return };
    user.desk.write("s1.c", c_program("puts(word);"));
    let graded = grade_without(&user, [NAMESPACES, "SYS_process_vm_readv"], "s1.c").status(0);
    assert_eq!(fields(&graded.json(), "run", "verdict sandbox"), ["accepted landlock"]);
    let doctor =
        Ran::of(&mut user.command(user.desk.path("old").to_str().unwrap(), "./snapjudge doctor --json"));
    let checks = fields(&doctor.json(), "check", "name detail");
    let warns = |check: &String| check.starts_with("landlock") && check.contains("can learn the sizes");
    assert!(checks.iter().any(warns), "{checks:#?}");
}

#[test]
fn without_landlock_a_program_reaches_itself_but_not_the_helper() {
    let Some(user) = User::new(false).filter(|_| !lacks("c namespaces")) else { return };
    // In their own namespace, the helper is process 1 and the starter process 2.
    for (name, test) in [
        ("itself", "kill(getpid(), 0) == 0 && raise(SIGCONT) == 0"),
        ("read-helper", READS_PARENT),
        ("read-starter", &READS_PARENT.replace("getppid()", "getppid() + 1")),
        ("signal-helper", "kill(getppid(), 0) == 0"),
        ("signal-starter", "kill(getppid() + 1, 0) == 0"),
    ] {
        user.desk.write(&format!("class/{name}.c"), c_program(&format!(r#"puts({test} ? word : "DRAW");"#)));
    }
    let verdicts = fields(
        &grade_without(&user, [LANDLOCK; 2], "class --sandbox namespaces").status(0).json(),
        "run",
        "verdict",
    );
    assert_eq!(verdicts.join(" "), "accepted wrong_answer wrong_answer wrong_answer wrong_answer");
}

#[test]
fn a_program_gives_way_to_the_judge_and_has_no_terminal() {
    let Some(user) = User::new(false).filter(|_| !lacks("c python")) else { return };
    user.desk.write("w/1.in", ROSE_CASE);
    for (name, test) in [
        ("gives-way", "getpriority(PRIO_PROCESS, 0) > getpriority(PRIO_PROCESS, getppid())"),
        ("no-terminal", r#"open("/dev/tty", O_RDONLY) < 0"#),
    ] {
        user.desk.write(&format!("class/{name}.c"), c_program(&format!(r#"puts({test} ? word : "DRAW");"#)));
    }
    // The sandbox would hide both. The judge itself must have the terminal, which Python makes for it.
    let grade = ": < /dev/tty && ./snapjudge grade class --suite w --no-sandbox --json > graded";
    let in_a_terminal = "import pty, sys; pty.spawn(['sh', '-c', sys.argv[1]])";
    Ran::of(user.command("python3", "-c").args([in_a_terminal, grade])).status(0);
    assert_eq!(
        fields(&Ran::of(&mut user.command("cat", "graded")).json(), "run", "verdict"),
        ["accepted"; 2]
    );
}

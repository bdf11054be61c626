//! What the judge and a helper say to each other, one line of JSON each.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::{ConsoleEvent, ConsoleInput, Isolation, Pause};

/// The name of the folder, inside [`SandboxSetup::job`], that holds the source and what is built from it.
pub const PROGRAM_FOLDER: &str = "program";

/// In a command, this stands for the whole path of the working folder.
pub const WORK_FOLDER: &str = "{work}";

/// The most open files that may be sent with one task.
#[cfg(target_os = "linux")]
pub const MOST_ATTACHMENTS: usize = 128;

/// How to build one sandbox.
#[derive(Clone, Serialize, Deserialize)]
pub struct SandboxSetup {
    pub isolation: Isolation,
    pub purpose: Purpose,
    /// It may start processes, which share its limits. No student's program is one.
    pub is_script: bool,
    /// Its tasks may have `preloads`.
    pub has_fork_server: bool,
    /// Its processes get the same addresses in every run, so that reading a stray address gives the same result.
    pub has_fixed_addresses: bool,
    pub needs: ToolchainNeeds,
    /// The system's files that may be read and run.
    pub readable: Vec<PathBuf>,
    /// The host's folder for one submission.
    pub job: PathBuf,
    pub environment: Vec<(String, String)>,
}

/// What one language's toolchain cannot work without. The other languages' sandboxes do not allow it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ToolchainNeeds {
    /// It waits for its own files and timers with epoll.
    pub event_loop: bool,
    /// It reads where its stack is from `/proc/self/maps`, and sets its threads' priorities.
    pub own_threads: bool,
    /// Its compiler locks what it writes, makes room for it, and sets its mode.
    pub build_files: bool,
}

impl ToolchainNeeds {
    pub const NONE: Self = Self { event_loop: false, own_threads: false, build_files: false };
    pub const ALL: Self = Self { event_loop: true, own_threads: true, build_files: true };
}

/// What a sandbox is for, which decides what it allows.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// Works in the program's folder, and may start other processes.
    Compile,
    /// Works in a folder beside it, and may only start threads unless it is a script.
    Run,
}

/// One process to run. Its input follows the line, as raw bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct SandboxTask {
    /// As in a shell, words such as `NAME=value` before the program's path are variables for it.
    pub command: Vec<String>,
    pub limits: Resources,
    /// Whether standard input holds the input, or is empty.
    pub input_on_stdin: bool,
    /// If present, standard input gets a little each time that the process waits for it, as if a person were typing.
    pub typing: Option<Typing>,
    /// A file to put the input in.
    pub input_file: Option<String>,
    /// Other names for that file.
    pub input_spellings: Vec<String>,
    /// Whether the working folder is to begin as a copy of the program's.
    pub copies_program: bool,
    /// A file to read when the process has ended. Its name may be in any letter case.
    pub output_file: Option<String>,
    /// Whether the outcome is to have a [`Transcript`].
    pub transcribe: bool,
    /// A file that the transcript is to have as its trace.
    pub trace_file: Option<String>,
    /// What each open file is for that is sent with it.
    pub attachments: Vec<Attachment>,
    /// Files whose beginnings the outcome is to have. Their folders are made for it.
    pub read_back: Vec<String>,
    /// How much longer than usual it may wait.
    pub patience: Duration,
    /// It is stopped after this long, with no verdict, so that other work can go first.
    pub time_slice: Option<Duration>,
    /// Present if the command is a Python program that may run in a copy of an interpreter, with these modules loaded.
    pub preloads: Option<Vec<String>>,
    /// Present if the command is a resident process, which is kept for the next such task. This is the most CPU time
    /// that one task may take, and `limits` are for the process's whole life.
    pub resident_cpu: Option<Duration>,
    /// Phrases to look for in all of standard error, of which only the end is kept.
    pub signs: Vec<String>,
}

impl SandboxTask {
    /// With no input and no files.
    pub fn bare(command: Vec<String>, limits: Resources) -> Self {
        Self {
            command,
            limits,
            input_on_stdin: false,
            typing: None,
            input_file: None,
            input_spellings: Vec::new(),
            copies_program: false,
            output_file: None,
            transcribe: false,
            trace_file: None,
            attachments: Vec::new(),
            read_back: Vec::new(),
            patience: Duration::ZERO,
            time_slice: None,
            preloads: None,
            resident_cpu: None,
            signs: Vec::new(),
        }
    }
}

/// How much input a process gets each time that it waits.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Typing {
    Lines,
    /// For a language that can read a number from the middle of a line, and so may prompt for each.
    Words,
}

/// What an open file is for. A process never gets one of the judge's plain files, only a copy.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Attachment {
    /// It holds the input.
    Input,
    /// It is copied into the working folder, under this relative path.
    Copy(String),
    /// It takes all of standard output.
    Output,
    /// It takes all of the task's `output_file`.
    OutputFile,
    /// Pipes, which become standard input and output.
    StdinPipe,
    StdoutPipe,
    /// The process's end and the helper's end of a pseudo-terminal, for typed input.
    Terminal,
    Keyboard,
    /// A socket that carries [`ConsoleOrder`]s and [`ConsoleNews`]. A person types in place of the task's input.
    Console,
}

/// What the judge tells a helper while a console's program runs.
#[derive(Serialize, Deserialize)]
pub enum ConsoleOrder {
    Type(ConsoleInput),
    /// Suspends the program while other work has its core, or lets it go on.
    Pause(bool),
}

/// What a helper tells the judge while a console's program runs.
#[derive(Serialize, Deserialize)]
pub enum ConsoleNews {
    Event(ConsoleEvent),
    /// Whether the program needs a core. It does when it starts, and not while it sleeps or waits for input.
    Working(bool),
    /// The memory that the program holds has changed to this.
    MemoryMib(u64),
}

/// How much one process may use.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    pub cpu: Duration,
    pub memory_bytes: u64,
    /// For standard output and all files together.
    pub output_bytes: u64,
}

/// What one process did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    /// The limit that it broke, which explains `ending` if there is one.
    pub overrun: Option<Overrun>,
    pub cpu: Duration,
    /// The part of `cpu` that a fork server or a resident process spent once, for all its tasks.
    pub startup: Duration,
    pub wall: Duration,
    /// By a clock that all sandboxes share, and before its standard output is seen to close.
    pub ended_at: Duration,
    /// The part of `wall` in which it wanted no core.
    pub idle: Duration,
    pub memory_kib: u64,
    /// The beginning. A program's has each run of white space as one character.
    pub stdout: String,
    /// Like `stdout`.
    pub output_file: Option<String>,
    /// The names of a few other files that it wrote something to.
    pub other_files: Vec<String>,
    /// The end, or a compiler's beginning.
    pub stderr: String,
    /// The beginning of standard error, where many runtimes name the cause of a crash.
    pub stderr_head: String,
    /// It wrote one of the task's `signs`.
    pub showed_a_sign: bool,
    pub read_stdin: bool,
    /// Each time that it waited for typed input, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pauses: Vec<Pause>,
    /// In the order of the task's. `None` for a file that it did not make.
    pub read_back: Vec<Option<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript: Option<Transcript>,
}

impl Outcome {
    /// How long it would have taken on an idle machine.
    pub fn cost(&self) -> Duration {
        self.cpu.saturating_sub(self.startup) + self.idle
    }
}

/// What a process wrote, as it wrote it. Each has up to one byte more than a try gives back, so that a cut shows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    pub stdout: String,
    pub stderr: String,
    pub output_file: Option<String>,
    pub trace: Option<String>,
}

/// How a process ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Status(i32),
    /// With the signal's name.
    Signal(String),
}

impl Default for Ending {
    fn default() -> Self {
        Self::Status(0)
    }
}

impl Ending {
    /// By the one signal that the system sends when it must have a process gone.
    pub fn is_killed(&self) -> bool {
        matches!(self, Self::Signal(name) if name == "SIGKILL")
    }
}

/// A limit that a process broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Overrun {
    Cpu,
    /// It spent too long asleep or waiting.
    Idle,
    /// The machine gave it so little time that it neither finished nor broke a limit.
    Starved,
    /// It outlasted its time slice, or was a resident process that had to be stopped. Neither is a fault.
    Slice,
    Memory,
    Threads,
    Output,
}

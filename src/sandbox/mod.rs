//! Runs untrusted programs. `docs/sandbox.md` has the threat model.
//!
//! The judge never forks: it starts its own binary again as a small, single-threaded *helper*, which
//! confines itself once and then starts a fresh process for each [`SandboxTask`], unless the task asks for a
//! resident JVM. The judge and the helper talk over the helper's standard input and output. When that input
//! closes, for whatever reason, the helper kills what it is running and exits. Open files go by a socket of
//! their own, in `file_passing`.
//!
//! A [`SandboxError`] is the judge's failure. What a program does wrong is in its [`Outcome`].

mod console_link;
mod error;
mod file_passing;
#[cfg(target_os = "linux")]
mod linux;
mod protocol;

use std::fs::File;
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, BufWriter};
use tokio::process::{ChildStdin, ChildStdout, Command};

pub use self::console_link::{NewsReader, OrderWriter, console_link};
pub use self::error::{SandboxError, SandboxResult};
use self::file_passing::FileSender;
pub use self::file_passing::{drain, pipe, terminal};
pub use self::protocol::*;

/// The first argument of a helper's command line.
const HELPER_FLAG: &str = "--sandbox-helper";

pub const ONLY_ON_LINUX: &str = "programs can be run only on Linux; on Windows, run snapjudge inside WSL 2, or else connect to a \
    snapjudge server on Linux";

/// Does a helper's work, if this process was started as one.
pub fn act_as_helper() -> Option<ExitCode> {
    #[cfg(target_os = "linux")]
    if std::env::args_os().nth(1).is_some_and(|first| first == HELPER_FLAG) {
        return Some(linux::helper_main());
    }
    None
}

/// Empties and removes a folder, whatever a program has left in it.
pub fn remove_folder(folder: &std::path::Path) -> std::io::Result<()> {
    #[cfg(target_os = "linux")]
    linux::empty_folder(folder)?;
    std::fs::remove_dir_all(folder)
}

/// The same, for a process that is ending.
pub async fn remove_scratch(scratch: &std::path::Path) {
    // A compiler that was cut short may take a moment to die.
    for _ in 0..50 {
        if !scratch.exists() || remove_folder(scratch).is_ok() {
            break;
        }
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
}

/// The judge's end of one helper.
pub struct Sandbox {
    requests: BufWriter<ChildStdin>,
    replies: BufReader<ChildStdout>,
    file_sender: FileSender,
    /// Why this machine cannot hide other files' sizes and times from programs, if it cannot. They still run.
    pub metadata_obstacle: Option<String>,
}

impl Sandbox {
    pub async fn open(setup: &SandboxSetup) -> Result<Self, SandboxError> {
        let (file_sender, helpers_end) = FileSender::new()?;
        // This name still works after the binary is upgraded in place.
        let mut command = Command::new(PathBuf::from("/proc/self/exe"));
        command.arg(HELPER_FLAG).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(helpers_end);
        // Ctrl-C at the terminal must not look like a program's crash.
        #[cfg(unix)]
        command.process_group(0);
        let mut helper = command.spawn()?;
        let pipes = helper.stdin.take().zip(helper.stdout.take());
        let (requests, replies) = pipes.ok_or_else(|| SandboxError("the helper has no pipes".into()))?;
        let mut sandbox = Self {
            requests: BufWriter::new(requests),
            replies: BufReader::new(replies),
            file_sender,
            metadata_obstacle: None,
        };
        sandbox.metadata_obstacle = sandbox.ask(setup, &[]).await?;
        Ok(sandbox)
    }

    pub async fn run(&mut self, task: &SandboxTask, input: &[u8]) -> Result<Outcome, SandboxError> {
        self.ask(&(task, input.len()), input).await
    }

    /// `files` are in the order of the task's attachments.
    pub async fn run_on_files(
        &mut self,
        task: &SandboxTask,
        files: Vec<File>,
    ) -> Result<Outcome, SandboxError> {
        self.file_sender.send(files)?;
        self.run(task, &[]).await
    }

    async fn ask<T: serde::de::DeserializeOwned>(
        &mut self,
        header: &impl serde::Serialize,
        body: &[u8],
    ) -> Result<T, SandboxError> {
        let mut line = serde_json::to_vec(header).map_err(std::io::Error::from)?;
        line.push(b'\n');
        let sent = async {
            self.requests.write_all(&line).await?;
            self.requests.write_all(body).await?;
            self.requests.flush().await
        };
        // A helper that has stopped reading may still have said why.
        _ = sent.await;
        line.clear();
        self.replies.read_until(b'\n', &mut line).await?;
        serde_json::from_slice(&line).map_err(|_| SandboxError("the sandbox's helper died".into()))?
    }
}

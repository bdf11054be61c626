//! The helper process.
#![allow(unsafe_code)]

mod attachments;
mod capture;
mod child;
mod confinement;
mod context;
mod files;
mod folder;
mod fork_messages;
mod fork_server;
mod keyboard;
mod launcher;
mod metadata;
mod namespaces;
mod processes;
mod relay;
mod resident;
mod scheduling;
mod starter;
mod starter_key;
mod syscalls;
mod typist;
mod waiting;
mod watch;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use nix::fcntl::{FcntlArg, SealFlag, fcntl};
use nix::sys::memfd::{MFdFlags, memfd_create};
use serde::Serialize;

use self::attachments::Attachments;
use self::capture::{Capture, CaptureMode};
use self::confinement::Confinement;
use self::context::ErrorContext;
pub use self::folder::empty_folder;
use self::folder::{GivenFiles, ProgramPaths};
use self::keyboard::Keyboard;
use self::launcher::{Launcher, Streams};
use self::relay::Relay;
use self::resident::ResidentTask;
use self::typist::{InputPieces, Typist};
use self::watch::{Operator, Plumbing};
use crate::model::{Isolation, MIB};
use crate::sandbox::error::{SandboxError, SandboxResult};
use crate::sandbox::protocol::{
    Attachment, Ending, Outcome, Overrun, PROGRAM_FOLDER, Purpose, SandboxSetup, SandboxTask, WORK_FOLDER,
};

const COPY_BYTES: usize = 1 << 16;

/// How many of the files that a program leaves behind are named.
const OTHER_FILES: usize = 3;

pub fn helper_main() -> ExitCode {
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = reply(Err::<(), _>(error));
            ExitCode::FAILURE
        }
    }
}

fn reply(message: SandboxResult<impl Serialize>) -> SandboxResult<()> {
    let mut line = serde_json::to_vec(&message).doing("write a reply")?;
    line.push(b'\n');
    Ok(io::stdout().write_all(&line)?)
}

fn serve() -> SandboxResult<()> {
    let mut requests = io::stdin().lock();
    let mut line = String::new();
    requests.read_line(&mut line)?;
    let mut helper = Helper::new(serde_json::from_str(&line).doing("read the setup")?)?;
    reply(Ok(&helper.metadata_obstacle))?;
    loop {
        line.clear();
        if requests.read_line(&mut line)? == 0 {
            return Ok(());
        }
        let (task, input_bytes): (SandboxTask, u64) = serde_json::from_str(&line).doing("read a task")?;
        reply(Ok(helper.run(&task, requests.by_ref().take(input_bytes))?))?;
    }
}

/// The state of the process that runs one sandbox's tasks.
struct Helper {
    setup: SandboxSetup,
    launcher: Launcher,
    /// The folder that tasks run in, which is also this process's.
    work: PathBuf,
    metadata_obstacle: Option<String>,
}

impl Helper {
    fn new(mut setup: SandboxSetup) -> SandboxResult<Self> {
        // If memory runs out, the kernel should pick a student's program and not the judge.
        _ = fs::write("/proc/self/oom_score_adj", "1000");
        // The judge's allocator has turned huge pages off, which programs would inherit.
        _ = nix::sys::prctl::set_thp_disable(false);
        scheduling::leave_the_terminal();
        nix::sys::stat::umask(nix::sys::stat::Mode::from_bits_truncate(0o077));
        if metadata::needs_hiding(&setup) {
            // Files are judged by their real paths, and a link on the way to the job would be hidden.
            setup.job = setup.job.canonicalize().doing("find the scratch folder")?;
        }
        let own = setup.job.join(format!("work-{}", std::process::id()));
        fs::DirBuilder::new().mode(0o700).create(&own).doing("make a scratch folder")?;
        let (program, work) = match setup.isolation {
            Isolation::Namespaces => namespaces::enter(&setup, &own)?,
            Isolation::Landlock | Isolation::None => (setup.job.join(PROGRAM_FOLDER), own),
        };
        let work = if setup.purpose == Purpose::Compile { program.clone() } else { work };
        std::env::set_current_dir(&work).doing("enter the scratch folder")?;
        let mut confinement = Confinement::new(&setup, &program, &work)?;
        let metadata_obstacle = confinement.metadata_obstacle.take();
        Ok(Self { setup, launcher: Launcher::new(confinement), work, metadata_obstacle })
    }

    fn run(&mut self, task: &SandboxTask, input: impl BufRead) -> SandboxResult<Outcome> {
        let mut attached = Attachments::receive(&task.attachments).doing("take the task's files")?;
        let program = self.work.join("..").join(PROGRAM_FOLDER);
        let mut given = GivenFiles::default();
        if task.copies_program {
            let reserved = Vec::from_iter(task.input_file.iter().chain(&task.output_file));
            given.add_program(&program, &reserved).doing("copy the program")?;
        }
        attached.make_copies(&mut given).doing("copy the task's files")?;
        let (mut stdin, input_bytes) = match attached.take(Attachment::Input) {
            Some(file) => supply(task, BufReader::with_capacity(COPY_BYTES, file)),
            None => supply(task, input),
        }
        .doing("write the input")?;

        for folder in task.read_back.iter().filter_map(|name| Path::new(name).parent()) {
            fs::create_dir_all(folder).doing("make a folder")?;
        }
        let work = self.work.to_string_lossy();
        let command: Vec<String> = task.command.iter().map(|word| word.replace(WORK_FOLDER, &work)).collect();
        let program_paths = ProgramPaths::new(if task.copies_program { &self.work } else { &program });
        let given_bytes = input_bytes + given.bytes;
        let (mut outcome, left) = match task.resident_cpu {
            Some(most_cpu) => {
                let output = attached.take(Attachment::Output);
                let purpose = self.setup.purpose;
                let request = ResidentTask { task, purpose, most_cpu, stdin: &stdin, output, given_bytes };
                (self.launcher.run_in_resident(command, request)?, None)
            }
            None => self.run_process(task, command, &stdin, &mut attached, &program_paths, given_bytes)?,
        };
        outcome.read_stdin = stdin.stream_position()? > 0;
        outcome.stderr = program_paths.remove_from(&outcome.stderr);
        outcome.stderr_head = program_paths.remove_from(&outcome.stderr_head);
        if let Some(transcript) = &mut outcome.transcript {
            transcript.stderr = program_paths.remove_from(&transcript.stderr);
        }
        if self.setup.purpose == Purpose::Run && !remove_lone_input(task, left) {
            read_written_files(task, &given, attached.take(Attachment::OutputFile), &mut outcome)?;
            empty_folder(Path::new(".")).doing("empty the scratch folder")?;
        }
        self.blame_a_full_disk(&outcome)?;
        Ok(outcome)
    }

    /// Starts a process for the task, and watches it to its end. Also gives what it has left in the working folder.
    fn run_process(
        &mut self,
        task: &SandboxTask,
        command: Vec<String>,
        stdin: &File,
        attached: &mut Attachments,
        program_paths: &ProgramPaths,
        given_bytes: u64,
    ) -> SandboxResult<(Outcome, Option<folder::FolderUsage>)> {
        let mut operator = operator_for(task, stdin, attached, program_paths).doing("prepare to type")?;
        let keyboard = operator.as_ref().map(Operator::keyboard);
        let stdin_pipe = attached.take(Attachment::StdinPipe);
        let stdout_pipe = attached.take(Attachment::StdoutPipe);
        let piped_input = stdin_pipe.as_ref().or(keyboard.map(Keyboard::programs_end));
        let streams = Streams {
            stdin: piped_input.unwrap_or(stdin),
            stdin_is_a_pipe: piped_input.is_some(),
            stdout_pipe: stdout_pipe.as_ref().or(keyboard.and_then(Keyboard::terminal)),
        };
        let mut child = self.launcher.start(task, command, &streams)?;
        if let Some(screen) = keyboard.and_then(Keyboard::screen) {
            child.stdout = Some(screen.try_clone()?);
        }
        let plumbing =
            Plumbing { output: attached.take(Attachment::Output), stdout_pipe, operator: operator.as_mut() };
        let (mut outcome, left) = watch::until_end(child, task, &self.setup, given_bytes, plumbing)?;
        if let Some(Operator::Typist(typist)) = operator {
            outcome.pauses = typist.input.pauses;
        }
        if outcome.overrun == Some(Overrun::Cpu) {
            // A start that happened to be slow must not count against the next run as well.
            self.launcher.end_the_server();
        }
        Ok((outcome, left))
    }

    /// A process that could not write its files must not lose marks for it.
    fn blame_a_full_disk(&self, outcome: &Outcome) -> SandboxResult<()> {
        let needed = match self.setup.purpose {
            Purpose::Compile if outcome.ending != Ending::Status(0) => 32 * MIB,
            Purpose::Run if self.setup.isolation != Isolation::Namespaces => MIB,
            _ => return Ok(()),
        };
        let disk = nix::sys::statvfs::statvfs(".").doing("look at the disk")?;
        if u128::from(disk.blocks_available()) * u128::from(disk.fragment_size()) < needed as u128 {
            return Err(SandboxError("the disk that holds the data folder is full".into()));
        }
        Ok(())
    }
}

/// `None` if the task's input is not typed.
fn operator_for(
    task: &SandboxTask,
    input: &File,
    attached: &mut Attachments,
    program_paths: &ProgramPaths,
) -> io::Result<Option<Operator>> {
    let Some(typing) = task.typing else { return Ok(None) };
    let keyboard =
        Keyboard::new(attached.take(Attachment::Terminal).zip(attached.take(Attachment::Keyboard)))?;
    Ok(Some(match attached.take(Attachment::Console) {
        Some(link) => Operator::Person(Relay::new(link, keyboard, program_paths.clone())),
        None => Operator::Typist(Typist { input: InputPieces::new(input, typing)?, keyboard }),
    }))
}

/// Puts into the outcome what the program has written in the working folder. `copy` takes all of its output file.
fn read_written_files(
    task: &SandboxTask,
    given: &GivenFiles,
    copy: Option<File>,
    outcome: &mut Outcome,
) -> SandboxResult<()> {
    let capture =
        Capture::new(CaptureMode::Words, task.transcribe).copying_to(copy, task.limits.output_bytes);
    let mut written = folder::plain_files().doing("list the scratch folder")?;
    written.retain(|(name, _)| !given.names.contains(name) && Some(name) != task.input_file.as_ref());
    let output_name = task.output_file.as_ref().map(|wanted| spelling_used(wanted, &written));
    let file = output_name.as_ref().map_or(Ok(None), |name| capture.read_file(Path::new(name)))?;
    let others = written.into_iter().filter(|(name, bytes)| *bytes > 0 && Some(name) != output_name.as_ref());
    outcome.other_files = others.map(|(name, _)| name).take(OTHER_FILES).collect();
    for name in &task.read_back {
        let head = Capture::new(CaptureMode::Head, false).read_file(Path::new(name))?;
        outcome.read_back.push(head.map(|head| head.text()));
    }
    outcome.output_file = file.as_ref().map(|file| file.text());
    if let Some(transcript) = &mut outcome.transcript {
        transcript.output_file = file.and_then(|file| file.transcript());
        if let Some(name) = &task.trace_file {
            let trace = Capture::new(CaptureMode::Head, true).read_file(Path::new(name))?;
            transcript.trace = trace.and_then(|trace| trace.transcript());
        }
    }
    Ok(())
}

/// Most programs leave no file of their own. Then this empties the folder, and says that there is nothing to read.
fn remove_lone_input(task: &SandboxTask, left: Option<folder::FolderUsage>) -> bool {
    let input = task.input_file.as_ref();
    task.read_back.is_empty()
        && left.is_some_and(|left| left.entries == usize::from(input.is_some()))
        && input.is_none_or(|name| task.output_file.as_ref() != Some(name) && fs::remove_file(name).is_ok())
}

/// The name that a file was written under, among files with their sizes. The exact one comes first, unless it is empty.
fn spelling_used(wanted: &str, written: &[(String, u64)]) -> String {
    let spellings = written.iter().filter(|(name, _)| name.eq_ignore_ascii_case(wanted));
    spellings.max_by_key(|(name, bytes)| (*bytes > 0, name == wanted)).map_or(wanted, |(name, _)| name).into()
}

/// Gives standard input, and the size of the input file. The input is never whole in this process's memory.
fn supply(task: &SandboxTask, mut input: impl BufRead) -> io::Result<(File, u64)> {
    let stdin = File::from(memfd_create("input", MFdFlags::MFD_CLOEXEC | MFdFlags::MFD_ALLOW_SEALING)?);
    let file = task.input_file.as_ref().map(File::create).transpose()?;
    for (name, spelling) in
        task.input_file.iter().flat_map(|name| std::iter::repeat(name).zip(&task.input_spellings))
    {
        // The file system may ignore letter case by itself.
        if !Path::new(spelling).exists() {
            std::os::unix::fs::symlink(name, spelling)?;
        }
    }
    let mut bytes = 0;
    while let piece @ [_, ..] = input.fill_buf()? {
        for copy in file.iter().chain(task.input_on_stdin.then_some(&stdin)) {
            copy.write_all_at(piece, bytes)?;
        }
        let length = piece.len();
        input.consume(length);
        bytes += length as u64;
    }
    let seals =
        SealFlag::F_SEAL_WRITE | SealFlag::F_SEAL_GROW | SealFlag::F_SEAL_SHRINK | SealFlag::F_SEAL_SEAL;
    fcntl(&stdin, FcntlArg::F_ADD_SEALS(seals))?;
    Ok((stdin, file.map_or(0, |_| bytes)))
}

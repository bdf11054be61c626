//! A process's standard input, as a pipe or a terminal that the helper types into.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::termios::{self, LocalFlags, SetArg, SpecialCharacterIndices};
use nix::unistd::Pid;

use super::waiting::waits_to_read;

/// A terminal cuts a line at 4,095 bytes, so a longer line is sent in pieces.
const TERMINAL_PIECE_BYTES: usize = 1024;

/// The key that sends an unfinished line, or else means the end of the input. No UTF-8 text has this byte.
const END_KEY: u8 = 0xFF;

/// The process is looked at soon after each line, and then less and less often.
const FIRST_LOOK: Duration = Duration::from_micros(20);

pub struct Keyboard {
    programs_end: File,
    /// A pipe's is closed at the end of the input.
    own_end: Option<File>,
    is_a_terminal: bool,
    /// What has been typed, but has not yet found room.
    unsent: Vec<u8>,
    pub until_next_look: Duration,
}

impl Keyboard {
    /// Without both ends of a `terminal`, it types into a pipe.
    pub fn new(terminal: Option<(File, File)>) -> io::Result<Self> {
        let is_a_terminal = terminal.is_some();
        let (programs_end, own_end) = terminal.map_or_else(crate::sandbox::pipe, Ok)?;
        if is_a_terminal {
            pass_text_unchanged(&programs_end)?;
        }
        fcntl(&own_end, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        Ok(Self {
            programs_end,
            own_end: Some(own_end),
            is_a_terminal,
            unsent: Vec::new(),
            until_next_look: FIRST_LOOK,
        })
    }

    /// The process's standard input.
    pub fn programs_end(&self) -> &File {
        &self.programs_end
    }

    /// The process's standard output, if it has a terminal.
    pub fn terminal(&self) -> Option<&File> {
        self.is_a_terminal.then_some(&self.programs_end)
    }

    /// Where that output can be read.
    pub fn screen(&self) -> Option<&File> {
        self.own_end.as_ref().filter(|_| self.is_a_terminal)
    }

    pub fn look_soon(&mut self) {
        self.until_next_look = FIRST_LOOK;
    }

    /// Whether the process has read all that was typed, and waits for more. Each look lengthens the wait for the
    /// next, up to `longest_wait`.
    pub fn is_awaited_by(&mut self, process: Pid, longest_wait: Duration) -> io::Result<bool> {
        self.until_next_look = self.until_next_look.mul_f32(1.5).min(longest_wait);
        self.send()?;
        // Polling a terminal first delivers whatever the kernel still holds for it.
        let mut unread = [PollFd::new(self.programs_end.as_fd(), PollFlags::POLLIN)];
        let has_read_it_all = self.unsent.is_empty() && poll(&mut unread, PollTimeout::ZERO)? == 0;
        Ok(has_read_it_all && waits_to_read(process, &self.programs_end))
    }

    pub fn type_text(&mut self, text: &[u8]) -> io::Result<()> {
        if self.is_a_terminal {
            let lines = text.split_inclusive(|&byte| byte == b'\n');
            for piece in lines.flat_map(|line| line.chunks(TERMINAL_PIECE_BYTES)) {
                self.unsent.extend(piece);
                self.unsent.extend((!piece.ends_with(b"\n")).then_some(END_KEY));
            }
        } else {
            self.unsent.extend(text);
        }
        self.send()
    }

    /// For a process that is waiting to read.
    pub fn end_the_input(&mut self) -> io::Result<()> {
        if self.is_a_terminal {
            // Each key ends only one read, and a program may go on reading.
            self.unsent = vec![END_KEY; TERMINAL_PIECE_BYTES];
        } else {
            self.own_end = None;
        }
        self.send()
    }

    fn send(&mut self) -> io::Result<()> {
        let Some(own_end) = self.own_end.as_mut().filter(|_| !self.unsent.is_empty()) else {
            return Ok(());
        };
        match own_end.write(&self.unsent) {
            Ok(sent) => {
                self.unsent.drain(..sent);
                self.look_soon();
                Ok(())
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(()),
            Err(error) => Err(error),
        }
    }
}

/// Turns off echo, editing keys and the translation of line ends. Reads still go by lines, which `END_KEY` needs.
fn pass_text_unchanged(terminal: &File) -> nix::Result<()> {
    let mut settings = termios::tcgetattr(terminal)?;
    termios::cfmakeraw(&mut settings);
    settings.local_flags = LocalFlags::ICANON;
    settings.control_chars.fill(termios::_POSIX_VDISABLE);
    settings.control_chars[SpecialCharacterIndices::VEOF as usize] = END_KEY;
    termios::tcsetattr(terminal, SetArg::TCSANOW, &settings)
}

//! Gives a process its input a line or a word at a time, and notes how much it had printed whenever it waited.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::termios::{self, LocalFlags, SetArg, SpecialCharacterIndices};
use nix::unistd::Pid;

use super::waiting::waits_to_read;
use crate::model::Pause;
use crate::sandbox::protocol::Typing;

/// Each pause takes time, so the input comes in batches after this many, and while so many in a row have had no output.
const MOST_SINGLE_PAUSES: usize = 5000;
const SILENT_PAUSES: usize = 50;
const BATCH_BYTES: usize = 16 << 10;

/// The end of the input is never in a batch, since a program may ask more questions after a long list.
const LAST_BYTES: u64 = 2048;

/// A terminal cuts a line at 4,095 bytes, so a longer line is sent in pieces.
const TERMINAL_PIECE_BYTES: usize = 1024;

/// The key that sends an unfinished line, or else means the end of the input. No UTF-8 text has this byte.
const END_KEY: u8 = 0xFF;

/// The process is looked at soon after each line, and then less and less often.
const FIRST_LOOK: Duration = Duration::from_micros(20);
const LONGEST_BETWEEN_LOOKS: Duration = Duration::from_millis(2);

/// Types one process's input.
pub struct Typist {
    input: BufReader<File>,
    typing: Typing,
    /// What is left of the line that is being typed.
    rest_of_line: VecDeque<u8>,
    bytes_left: u64,
    programs_end: File,
    /// A pipe's is closed at the end of the input.
    keyboard: Option<File>,
    is_a_terminal: bool,
    /// What has been typed, but has not yet found room.
    unsent: Vec<u8>,
    pub pauses: Vec<Pause>,
    pub until_next_look: Duration,
}

impl Typist {
    /// Without both ends of a `terminal`, it types into a pipe.
    pub fn new(input: &File, typing: Typing, terminal: Option<(File, File)>) -> io::Result<Self> {
        let is_a_terminal = terminal.is_some();
        let (programs_end, keyboard) = terminal.map_or_else(crate::sandbox::pipe, Ok)?;
        if is_a_terminal {
            pass_text_unchanged(&programs_end)?;
        }
        fcntl(&keyboard, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        Ok(Self {
            input: BufReader::new(input.try_clone()?),
            typing,
            rest_of_line: VecDeque::new(),
            bytes_left: input.metadata()?.len(),
            programs_end,
            keyboard: Some(keyboard),
            is_a_terminal,
            unsent: Vec::new(),
            pauses: Vec::new(),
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
        self.keyboard.as_ref().filter(|_| self.is_a_terminal)
    }

    /// Whether the process has read all that was typed, and waits for more.
    pub fn is_awaited_by(&mut self, process: Pid) -> io::Result<bool> {
        self.until_next_look = self.until_next_look.mul_f32(1.5).min(LONGEST_BETWEEN_LOOKS);
        self.send()?;
        // Polling a terminal first delivers whatever the kernel still holds for it.
        let mut unread = [PollFd::new(self.programs_end.as_fd(), PollFlags::POLLIN)];
        let has_read_it_all = self.unsent.is_empty() && poll(&mut unread, PollTimeout::ZERO)? == 0;
        Ok(has_read_it_all && waits_to_read(process, &self.programs_end))
    }

    /// Types what comes next, for a process that has printed so many bytes.
    pub fn respond(&mut self, printed: u64) -> io::Result<()> {
        let is_inside_a_line = !self.rest_of_line.is_empty();
        let typed = self.take_next(printed as usize)?;
        if self.pauses.last().is_none_or(|last| last.typed > 0) {
            self.pauses.push(Pause { printed: printed as usize, typed: typed.len(), is_inside_a_line });
        }
        match (self.is_a_terminal, typed.is_empty()) {
            (false, true) => self.keyboard = None,
            (false, false) => self.unsent = typed,
            // Each key ends only one read, and a program may go on reading.
            (true, true) => self.unsent = vec![END_KEY; TERMINAL_PIECE_BYTES],
            (true, false) => {
                let lines = typed.split_inclusive(|&byte| byte == b'\n');
                for piece in lines.flat_map(|line| line.chunks(TERMINAL_PIECE_BYTES)) {
                    self.unsent.extend(piece);
                    self.unsent.extend((!piece.ends_with(b"\n")).then_some(END_KEY));
                }
            }
        }
        self.send()
    }

    fn take_next(&mut self, printed: usize) -> io::Result<Vec<u8>> {
        let is_silent =
            self.pauses.iter().nth_back(SILENT_PAUSES).is_some_and(|pause| pause.printed == printed);
        let is_a_batch = is_silent || self.pauses.len() >= MOST_SINGLE_PAUSES;
        let mut typed = Vec::new();
        loop {
            self.take_piece(&mut typed)?;
            if !is_a_batch || typed.len() >= BATCH_BYTES || self.bytes_left <= LAST_BYTES {
                return Ok(typed);
            }
        }
    }

    /// Adds a line, or else a word with the spaces after it.
    fn take_piece(&mut self, typed: &mut Vec<u8>) -> io::Result<()> {
        if self.rest_of_line.is_empty() {
            let mut line = Vec::new();
            self.input.read_until(b'\n', &mut line)?;
            self.rest_of_line = line.into();
        }
        let rest = self.rest_of_line.make_contiguous();
        let begins_a_word = |pair: &[u8]| pair[0].is_ascii_whitespace() && !pair[1].is_ascii_whitespace();
        let next_word =
            if self.typing == Typing::Words { rest.windows(2).position(begins_a_word) } else { None };
        let length = next_word.map_or(rest.len(), |space| space + 1);
        typed.extend(self.rest_of_line.drain(..length));
        self.bytes_left -= length as u64;
        Ok(())
    }

    fn send(&mut self) -> io::Result<()> {
        let Some(keyboard) = self.keyboard.as_mut().filter(|_| !self.unsent.is_empty()) else {
            return Ok(());
        };
        match keyboard.write(&self.unsent) {
            Ok(sent) => {
                self.unsent.drain(..sent);
                self.until_next_look = FIRST_LOOK;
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

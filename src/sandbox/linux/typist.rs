//! Gives a process its input a line or a word at a time, and notes how much it had printed whenever it waited.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::time::Duration;

use nix::unistd::Pid;

use super::keyboard::Keyboard;
use crate::model::Pause;
use crate::sandbox::protocol::Typing;

/// Each pause takes time, so the input comes in batches after this many, and while so many in a row have had no output.
const MOST_SINGLE_PAUSES: usize = 5000;
const SILENT_PAUSES: usize = 50;
const BATCH_BYTES: usize = 16 << 10;

/// The end of the input is never in a batch, since a program may ask more questions after a long list.
const LAST_BYTES: u64 = 2048;

const LONGEST_BETWEEN_LOOKS: Duration = Duration::from_millis(2);

/// Types one process's input on its keyboard.
pub struct Typist {
    pub input: InputPieces,
    pub keyboard: Keyboard,
}

impl Typist {
    pub fn is_awaited_by(&mut self, process: Pid) -> io::Result<bool> {
        self.keyboard.is_awaited_by(process, LONGEST_BETWEEN_LOOKS)
    }

    /// Types what comes next, for a process that has printed so many bytes.
    pub fn respond(&mut self, printed: u64) -> io::Result<()> {
        let typed = self.input.next_piece(printed)?;
        if typed.is_empty() { self.keyboard.end_the_input() } else { self.keyboard.type_text(&typed) }
    }
}

/// One process's input, cut into the pieces that it is typed in.
pub struct InputPieces {
    input: BufReader<File>,
    typing: Typing,
    /// What is left of the line that is being typed.
    rest_of_line: VecDeque<u8>,
    bytes_left: u64,
    pub pauses: Vec<Pause>,
}

impl InputPieces {
    pub fn new(input: &File, typing: Typing) -> io::Result<Self> {
        Ok(Self {
            input: BufReader::new(input.try_clone()?),
            typing,
            rest_of_line: VecDeque::new(),
            bytes_left: input.metadata()?.len(),
            pauses: Vec::new(),
        })
    }

    /// What comes next, for a process that has printed so many bytes and is waiting. It is empty at the end.
    pub fn next_piece(&mut self, printed: u64) -> io::Result<Vec<u8>> {
        let is_inside_a_line = !self.rest_of_line.is_empty();
        let typed = self.take_next(printed as usize)?;
        if self.pauses.last().is_none_or(|last| last.typed > 0) {
            self.pauses.push(Pause { printed: printed as usize, typed: typed.len(), is_inside_a_line });
        }
        Ok(typed)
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
}

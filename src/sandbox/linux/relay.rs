//! Connects a process to a person: it passes the process's output to the judge, and types what the person has typed.
//!
//! A hundred programs may be waiting at once, so one that is at rest costs only a look at its CPU clock.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use encoding_rs::{Decoder, UTF_8};
use nix::sys::signal::Signal;
use nix::unistd::Pid;

use super::child::Child;
use super::folder::ProgramPaths;
use super::keyboard::Keyboard;
use crate::model::{ConsoleEvent, ConsoleInput};
use crate::sandbox::protocol::{ConsoleNews, ConsoleOrder};

const BETWEEN_LOOKS_AT_WORK: Duration = Duration::from_millis(10);
const BETWEEN_LOOKS_AT_REST: Duration = Duration::from_millis(50);

/// A runtime's own threads use a little CPU time while the program waits for input. More than this ends its rest.
const BACKGROUND_CPU: Duration = Duration::from_millis(10);

/// A process at rest is still examined this often, so that it cannot outlive its limit on time.
const LONGEST_REST: Duration = Duration::from_secs(5);

/// A line is held back until the process asks for it, but no longer than this, since some ways of waiting are not seen.
const LONGEST_HOLD: Duration = Duration::from_millis(500);

pub struct Relay {
    pub keyboard: Keyboard,
    link: File,
    /// The beginning of an order whose line has not all arrived.
    unread: Vec<u8>,
    held_input: VecDeque<ConsoleInput>,
    held_since: Instant,
    /// For standard output and standard error. A character may be split between two reads.
    decoders: [Decoder; 2],
    program_paths: ProgramPaths,
    is_waiting: bool,
    is_working: bool,
    is_paused: bool,
    memory_mib: u64,
    /// When the process was last examined, and the CPU time that it had used by then.
    last_look: (Instant, Duration),
}

impl Relay {
    pub fn new(link: File, keyboard: Keyboard, program_paths: ProgramPaths) -> Self {
        Self {
            keyboard,
            link,
            unread: Vec::new(),
            held_input: VecDeque::new(),
            held_since: Instant::now(),
            decoders: [(); 2].map(|()| UTF_8.new_decoder_without_bom_handling()),
            program_paths,
            is_waiting: false,
            is_working: true,
            is_paused: false,
            memory_mib: 0,
            last_look: (Instant::now(), Duration::ZERO),
        }
    }

    /// It becomes readable when the judge has sent an order.
    pub fn link(&self) -> BorrowedFd<'_> {
        self.link.as_fd()
    }

    /// If the judge has gone, the watcher notices by itself.
    fn send(&mut self, news: &ConsoleNews) {
        let mut line = serde_json::to_vec(news).unwrap_or_default();
        line.push(b'\n');
        _ = self.link.write_all(&line);
    }

    fn announce(&mut self, event: ConsoleEvent) {
        self.is_waiting = event == ConsoleEvent::Waiting;
        if !self.is_waiting {
            self.keyboard.look_soon();
        }
        self.send(&ConsoleNews::Event(event));
    }

    /// Passes on what the process has written to standard output and to standard error.
    pub fn pass_on(&mut self, written: [Vec<u8>; 2]) {
        for (stream, bytes) in written.iter().enumerate() {
            let decoder = &mut self.decoders[stream];
            let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
            _ = decoder.decode_to_string(bytes, &mut text, false);
            match stream {
                _ if text.is_empty() => {}
                0 => self.announce(ConsoleEvent::Output(text)),
                _ => self.announce(ConsoleEvent::Errors(self.program_paths.remove_from(&text))),
            }
        }
    }

    /// Reads the link, which must be readable. It fails if the judge has closed its end.
    pub fn take_orders(&mut self, child: &Child) -> io::Result<()> {
        let mut buffer = [0; 16384];
        match self.link.read(&mut buffer)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => self.unread.extend(&buffer[..read]),
        }
        let whole_lines = memchr::memrchr(b'\n', &self.unread).map_or(0, |last| last + 1);
        let orders = Vec::from_iter(self.unread.drain(..whole_lines));
        for order in serde_json::Deserializer::from_slice(&orders).into_iter() {
            match order? {
                ConsoleOrder::Type(input) => {
                    if self.held_input.is_empty() {
                        self.held_since = Instant::now();
                    }
                    self.held_input.push_back(input);
                }
                ConsoleOrder::Pause(is_paused) => {
                    self.is_paused = is_paused;
                    child.signal(if is_paused { Signal::SIGSTOP } else { Signal::SIGCONT });
                }
            }
        }
        self.keyboard.look_soon();
        Ok(())
    }

    /// Whether the process has done so little since the last look that it need not be examined again.
    pub fn is_at_rest(&mut self, process: Pid) -> bool {
        let clock = nix::time::clock_getcpuclockid(process).and_then(|clock| clock.now());
        let cpu = clock.map_or(Duration::MAX, Duration::from);
        let (looked_at, cpu_then) = self.last_look;
        let allowed = if self.is_waiting { BACKGROUND_CPU } else { Duration::ZERO };
        let has_input = matches!(self.held_input.front(), Some(ConsoleInput::Line(_)));
        let is_at_rest = self.keyboard.until_next_look == BETWEEN_LOOKS_AT_REST
            && !has_input
            && cpu.saturating_sub(cpu_then) <= allowed
            && looked_at.elapsed() < LONGEST_REST;
        if !is_at_rest {
            self.last_look = (Instant::now(), cpu);
        }
        is_at_rest
    }

    pub fn is_awaited_by(&mut self, process: Pid) -> io::Result<bool> {
        let is_working = self.is_working && !self.is_paused;
        let longest_wait = if is_working { BETWEEN_LOOKS_AT_WORK } else { BETWEEN_LOOKS_AT_REST };
        let is_awaited = self.keyboard.is_awaited_by(process, longest_wait)?;
        // Nothing more is likely to happen until the person types.
        if self.is_waiting && !is_working && self.held_input.is_empty() {
            self.keyboard.until_next_look = BETWEEN_LOOKS_AT_REST;
        }
        Ok(is_awaited)
    }

    /// Types the next line if it is due, or else tells the person that the process is waiting.
    pub fn respond(&mut self, is_awaited: bool) -> io::Result<()> {
        match self.held_input.front().cloned() {
            Some(ConsoleInput::Line(line)) if is_awaited || self.held_since.elapsed() > LONGEST_HOLD => {
                self.held_input.pop_front();
                self.held_since = Instant::now();
                self.keyboard.type_text(format!("{line}\n").as_bytes())?;
                self.announce(ConsoleEvent::Typed(line));
            }
            // It stays at the front, so that every later read meets the end too.
            Some(ConsoleInput::EndOfInput) if is_awaited => self.keyboard.end_the_input()?,
            None if is_awaited && !self.is_waiting => self.announce(ConsoleEvent::Waiting),
            _ => {}
        }
        Ok(())
    }

    pub fn note_memory(&mut self, kib: u64) {
        let mib = kib.div_ceil(1024);
        if std::mem::replace(&mut self.memory_mib, mib) != mib {
            self.send(&ConsoleNews::MemoryMib(mib));
        }
    }

    /// Tells the judge when the process begins or ceases to need a core.
    pub fn note_whether_working(&mut self, is_working: bool) {
        if !self.is_paused && is_working != self.is_working {
            self.is_working = is_working;
            self.keyboard.look_soon();
            self.send(&ConsoleNews::Working(is_working));
        }
    }
}

//! Standard output and standard error. All text from users is made printable on its way through.

pub mod assignments;
pub mod changes;
pub mod class;
pub mod console;
pub mod history;
pub mod json;
pub mod results;
pub mod submissions;
mod table;
pub mod trace;
pub mod tried;

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, StdoutLock, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::Timestamp;
use serde::Serialize;

pub use self::table::{Cell, TextTable};
use crate::api::for_command_line;
use crate::model::encoding::decode;
use crate::model::text::printable;
use crate::model::{Error, Note, zone};

/// Standard output. After a failure it writes no more, and `finish` reports that.
pub struct Output {
    pub json: bool,
    colour: bool,
    stdout: BufWriter<StdoutLock<'static>>,
    failure: Option<io::Error>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        let colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        Self { json, colour, stdout: BufWriter::with_capacity(1 << 16, io::stdout().lock()), failure: None }
    }

    /// Whether a write has failed, usually because the pipe was closed. A listing can then stop, but a command that
    /// stores things should continue.
    pub fn is_closed(&self) -> bool {
        self.failure.is_some()
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) {
        if self.failure.is_none() {
            self.failure = write(&mut self.stdout).err();
        }
    }

    pub fn line(&mut self, text: impl Display) {
        self.write(|stdout| writeln!(stdout, "{}", printable(&text.to_string())));
    }

    /// A text of any number of lines.
    pub fn indented(&mut self, spaces: usize, text: &str) {
        text.lines().for_each(|line| self.line(format_args!("{:spaces$}{}", "", line.replace('\t', "    "))));
    }

    pub fn json_line(&mut self, object: &impl Serialize) {
        self.write(|stdout| {
            serde_json::to_writer(&mut *stdout, object)?;
            stdout.write_all(b"\n")
        });
    }

    /// Prints the object with `--json`, and otherwise the text.
    pub fn result(&mut self, object: &impl Serialize, text: impl Display) {
        if self.json { self.json_line(object) } else { self.line(text) }
    }

    /// Exactly these bytes.
    pub fn raw(&mut self, bytes: &[u8]) {
        self.write(|stdout| stdout.write_all(bytes));
    }

    /// A file's bytes, or at a terminal its text made printable.
    pub fn file(&mut self, bytes: &[u8]) {
        if io::stdout().is_terminal() { self.indented(0, &decode(bytes)) } else { self.raw(bytes) }
    }

    pub fn table(&mut self, table: &TextTable) {
        let colour = self.colour;
        self.write(|stdout| table.write(stdout, colour));
    }

    pub fn flush(&mut self) {
        self.write(|stdout| stdout.flush());
    }

    /// Flushes the output, and reports any failure to write. A closed pipe is not an error.
    pub fn finish(mut self) -> Result<()> {
        self.flush();
        let failure = self.failure.filter(|error| error.kind() != ErrorKind::BrokenPipe);
        failure.map_or(Ok(()), Err).context("cannot write to standard output")
    }
}

pub fn note(text: impl Display) {
    complain("note", AnsiColor::Cyan, text);
}

/// Prints each note with its advice.
pub fn notes(notes: &[Note]) {
    notes.iter().map(for_command_line).for_each(note);
}

pub fn warnings(warnings: &[Note]) {
    warnings.iter().map(for_command_line).for_each(warning);
}

/// Prints why a command could not be done, with any advice.
pub fn failure(failure: &anyhow::Error) {
    let in_words = |cause: &(dyn std::error::Error + 'static)| match cause.downcast_ref::<Error>() {
        Some(error) => for_command_line(&error.note()),
        None => cause.to_string(),
    };
    error(Vec::from_iter(failure.chain().map(in_words)).join(": "));
}

pub fn warning(text: impl Display) {
    complain("warning", AnsiColor::Yellow, text);
}

pub fn error(text: impl Display) {
    complain("error", AnsiColor::Red, text);
}

/// Says what is about to happen, and waits for a yes.
pub async fn agrees(to: impl Display) -> Result<bool> {
    note(format_args!("{to}; type yes to go on"));
    let answer = tokio::task::spawn_blocking(|| io::stdin().lines().next().and_then(Result::ok)).await?;
    Ok(matches!(answer.unwrap_or_default().trim().to_lowercase().as_str(), "y" | "yes"))
}

fn complain(kind: &str, colour: AnsiColor, text: impl Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    _ = writeln!(anstream::stderr(), "{style}{kind}:{style:#} {}", printable(&text.to_string()));
}

/// Drawn only on a terminal, and cleared when it is dropped.
pub fn progress(total: Option<usize>, things: &'static str) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total as u64), "{bar:30} {human_pos}/{human_len} {msg} ({elapsed})"),
        None => (ProgressBar::no_length(), "{spinner} {human_pos} {msg} ({elapsed})"),
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = bar.with_style(style).with_message(things).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

pub fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(zone::local()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// Adds the label of the token that made a ruling or a comment, if the token has one.
pub fn signed(text: &str, label: Option<&str>) -> String {
    label.map_or(text.into(), |label| format!("{text} [{label}]"))
}

//! Aligned columns.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use tabwriter::TabWriter;

use crate::model::Verdict;
use crate::model::text::printable;

/// Printable text, with its colour.
#[derive(Default)]
pub struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub fn new(text: impl Display) -> Self {
        Self { text: printable(&text.to_string()).into(), style: Style::new() }
    }

    pub fn optional(text: Option<impl Display>) -> Self {
        text.map(Self::new).unwrap_or_default()
    }

    /// Coloured by how it went.
    pub fn judged(text: impl Display, verdict: Verdict) -> Self {
        let colour = match verdict {
            Verdict::Solved | Verdict::Accepted => AnsiColor::Green,
            Verdict::Skipped | Verdict::JudgeError => AnsiColor::Yellow,
            _ => AnsiColor::Red,
        };
        Self { style: colour.on_default(), ..Self::new(text) }
    }

    pub fn verdict(verdict: Verdict) -> Self {
        Self::judged(verdict, verdict)
    }
}

/// Columns in which every cell is empty are left out.
pub struct TextTable {
    header: Vec<Cell>,
    has_a_header: bool,
    rows: Vec<Vec<Cell>>,
}

impl TextTable {
    pub fn new(
        header: impl IntoIterator<Item = impl Display>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let header =
            header.into_iter().map(|title| Cell { style: Style::new().bold(), ..Cell::new(title) }).collect();
        Self { header, has_a_header: true, rows: rows.into_iter().collect() }
    }

    pub fn without_header(self) -> Self {
        Self { has_a_header: false, ..self }
    }

    pub(super) fn write(&self, out: impl Write, colour: bool) -> io::Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let is_used = |column: usize| self.rows.iter().any(|row| !row[column].text.is_empty());
        let columns: Vec<usize> = (0..self.header.len()).filter(|&column| is_used(column)).collect();
        let mut aligned = TabWriter::new(Vec::new()).minwidth(0).padding(2).ansi(colour);
        for row in self.has_a_header.then_some(&self.header).into_iter().chain(&self.rows) {
            let cells = columns.iter().map(|&column| match &row[column] {
                Cell { text, style } if colour => format!("{style}{text}{style:#}"),
                Cell { text, .. } => text.clone(),
            });
            writeln!(aligned, "{}", cells.collect::<Vec<_>>().join("\t"))?;
        }
        let aligned = aligned.into_inner().map_err(|error| io::Error::other(error.to_string()))?;
        let mut out = out;
        String::from_utf8_lossy(&aligned).lines().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }
}

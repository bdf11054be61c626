//! How large things may be.

use std::sync::OnceLock;

use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

use super::text::{list, quote};
use super::{Error, Result};

pub const MIB: usize = 1 << 20;

/// The longest name that can be stored. [`Limit::NameBytes`] may allow less.
pub const NAME_BYTES: usize = 512;

/// A larger input is sent in pieces, and stored in chunks, of this size.
pub const PIECE_BYTES: usize = MIB;

/// The most groups in a suite, so that a run's results fit one message.
pub const SUITE_GROUPS: usize = 2000;

/// The longest reason for a ruling.
pub const REASON_BYTES: usize = 2000;

/// A limit that the operator can set with `--max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Limit {
    CaseBytes,
    Creatures,
    SourceBytes,
    NameBytes,
    LineBytes,
    Streams,
    InFlightBytes,
    IdleSeconds,
    Queued,
    Calls,
    UnpackedBytes,
    Entries,
    Nesting,
}

/// Set once, before any work starts.
static CHOSEN: OnceLock<Vec<(Limit, usize)>> = OnceLock::new();

impl Limit {
    /// Its default, and the most that it can be set to.
    fn range(self) -> (usize, usize) {
        match self {
            Self::CaseBytes => (256 * MIB, 1024 * MIB),
            Self::Creatures => (2_000_000, 2_000_000),
            Self::SourceBytes => (MIB, 3 * MIB),
            Self::NameBytes => (NAME_BYTES, NAME_BYTES),
            Self::LineBytes => (288 * MIB, 2047 * MIB),
            Self::Streams => (64, 100_000),
            Self::InFlightBytes => (1024 * MIB, u32::MAX as usize),
            Self::IdleSeconds => (600, 1_000_000),
            Self::Queued => (5, 100_000),
            Self::Calls => (32, 100_000),
            Self::UnpackedBytes => (2048 * MIB, usize::MAX),
            Self::Entries => (100_000, usize::MAX),
            Self::Nesting => (3, 16),
        }
    }

    pub fn choose(chosen: Vec<(Self, usize)>) {
        _ = CHOSEN.set(chosen);
    }

    pub fn get(self) -> usize {
        let chosen = CHOSEN.get().into_iter().flatten().rfind(|(limit, _)| *limit == self);
        chosen.map_or(self.range().0, |(_, value)| *value)
    }

    /// Reads `NAME=VALUE`, where the value may end in KiB, MiB or GiB.
    pub fn parse(text: &str) -> Result<(Self, usize)> {
        let refuse =
            |expected: String| Error::invalid("max", format!("expected {expected}, found {}", quote(text)));
        let named =
            text.trim().split_once('=').and_then(|(name, value)| Some((name.parse::<Self>().ok()?, value)));
        let (limit, value) =
            named.ok_or_else(|| refuse(format!("NAME=VALUE, with the name {}", list(Self::iter(), "or"))))?;
        let mut units = [("KiB", 1 << 10), ("MiB", MIB), ("GiB", 1 << 30), ("", 1)].into_iter();
        let value =
            units.find_map(|(unit, size)| value.strip_suffix(unit)?.parse::<usize>().ok()?.checked_mul(size));
        let most = limit.range().1;
        Ok((
            limit,
            value
                .filter(|value| (1..=most).contains(value))
                .ok_or_else(|| refuse(format!("a value from 1 to {most}")))?,
        ))
    }

    /// `what` is the subject of the sentence.
    pub fn check(self, amount: usize, what: impl std::fmt::Display) -> Result<()> {
        if amount <= self.get() { Ok(()) } else { Err(self.refusal(what)) }
    }

    pub fn refusal(self, what: impl std::fmt::Display) -> Error {
        let value = match self.get() {
            bytes if bytes.is_multiple_of(MIB) => format!("{}MiB", bytes / MIB),
            other => other.to_string(),
        };
        Error::Limit(format!("{what} is over the limit {self}={value}, which --max sets"))
    }
}

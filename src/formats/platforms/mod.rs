//! Learning platforms, one file each: how it names the files of a download, and how it takes marks back.

mod attribution;
pub mod blackboard;
pub mod canvas;
pub mod columns;
mod github;
pub mod gradescope;
pub mod moodle;

use std::collections::BTreeSet;

pub(super) use attribution::Attribution;

use super::files::Entry;
use crate::model::{Advice, Note, Notes};

/// The platform that a download is from.
pub(super) enum Platform {
    Canvas(canvas::CanvasNames),
    Moodle(moodle::MoodleNames),
    /// Each holds what comes before a student's user name.
    Blackboard(String),
    GitHub(String),
}

impl Platform {
    /// The platform that most of the top names fit.
    pub fn recognise(entries: &[Entry], folder_name: &str) -> Option<Self> {
        let tops: BTreeSet<&str> = entries.iter().filter_map(|entry| entry.name.split('/').next()).collect();
        let candidates = [
            Some(Self::Moodle(moodle::MoodleNames::new(entries))),
            blackboard::prefix(entries, &tops, folder_name).map(Self::Blackboard),
            Some(Self::Canvas(canvas::CanvasNames::new(&tops))),
            github::prefix(entries, folder_name).map(Self::GitHub),
        ];
        candidates.into_iter().flatten().find(|platform| {
            let fitting = tops.iter().filter(|top| platform.read_name(top).is_some()).count();
            fitting > 0 && 2 * fitting >= tops.len()
        })
    }

    /// How the download was read.
    pub fn notes(&self) -> Notes {
        let untimed = |text: &str| Note::new(text).advising(Advice::GiveSubmissionTime);
        let (read_as, doubt) = match self {
            Self::Canvas(names) => ("read as a Canvas download".into(), names.note()),
            Self::Moodle(_) => (
                untimed(
                    "read as a Moodle download, which has no submission times, so nothing is late unless its worksheet is the roster",
                ),
                None,
            ),
            Self::Blackboard(_) => ("read as a Blackboard download".into(), None),
            Self::GitHub(_) => (
                untimed(
                    "read as a GitHub Classroom clone, which has no submission times, so nothing is late",
                ),
                None,
            ),
        };
        let mut notes = Notes::from_iter([read_as]);
        notes.extend(doubt);
        notes
    }

    /// What the name of a top file or folder says, if it is in this platform's form.
    pub fn read_name(&self, top: &str) -> Option<Attribution> {
        match self {
            Self::Canvas(names) => names.read(top),
            Self::Moodle(names) => names.read(top),
            Self::Blackboard(prefix) => blackboard::read_name(top, prefix),
            Self::GitHub(prefix) => github::read_name(top, prefix),
        }
    }
}

//! `snapjudge.json`: what an exported suite's file names cannot say.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::tree::Entry;
use crate::model::encoding::decode;
use crate::model::text::some_of;
use crate::model::{Error, Result, Settings};

pub const FILE_NAME: &str = "snapjudge.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    /// By group name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub points: BTreeMap<String, f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub settings: Settings,
    /// In the suite's order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<ListedCase>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListedCase {
    /// Without its extension.
    pub file: String,
    pub name: String,
    pub group: String,
    pub problem: String,
}

fn is_default(settings: &Settings) -> bool {
    *settings == Settings::default()
}

impl Manifest {
    pub fn read(entry: &Entry) -> Result<Self> {
        let bytes = entry.bytes()?;
        serde_json::from_str(&decode(&bytes))
            .map_err(|error| Error::invalid("path", format!("{}: {error}", entry.label)))
    }

    /// Renames and orders the listed cases, with any others last.
    pub fn apply(self, layout: &mut Layout) {
        let Layout { cases, notes, .. } = layout;
        let mut listed: HashMap<&str, (usize, &ListedCase)> =
            self.cases.iter().enumerate().map(|(place, case)| (case.file.as_str(), (place, case))).collect();
        cases.sort_by_key(|files| listed.get(files.stem.as_str()).map_or(usize::MAX, |(place, _)| *place));
        for files in cases.iter_mut() {
            if let Some((_, case)) = listed.remove(files.stem.as_str()) {
                (files.name, files.group, files.problem) =
                    (case.name.clone(), case.group.clone(), case.problem.clone());
            }
        }
        let gone: Vec<&str> = self
            .cases
            .iter()
            .map(|case| case.file.as_str())
            .filter(|file| listed.contains_key(file))
            .collect();
        if !gone.is_empty() {
            notes.push(format!("{FILE_NAME} lists cases that have no files: {}", some_of(&gone)));
        }
        (layout.points, layout.settings) = (self.points, self.settings);
    }
}

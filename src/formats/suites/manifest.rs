//! `snapjudge.json`: what an exported suite's file names cannot say.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::formats::files::Entry;
use crate::model::encoding::decode;
use crate::model::{Result, Settings};

pub const FILE_NAME: &str = "snapjudge.json";

/// The whole of the file.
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

/// What the manifest says about one case's file.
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
        serde_json::from_str(&decode(&bytes)).map_err(|error| entry.fault(error))
    }
}

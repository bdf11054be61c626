//! `snapjudge.json`: what the file names of an exported suite or problem cannot say.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::formats::files::Entry;
use crate::model::encoding::decode;
use crate::model::{Prompts, Result, Settings};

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
    /// Only a problem's folder has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<ProblemChoices>,
    /// In the suite's order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<ListedCase>,
}

/// The settings of a problem, which count as if the teacher had given them when adding it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProblemChoices {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompts: Option<Prompts>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forbid: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub require: Vec<String>,
}

/// What the manifest says about one case's file.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListedCase {
    /// Without its extension.
    pub file: String,
    pub name: String,
    pub group: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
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

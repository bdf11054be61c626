//! The settings of the folders under `data`.

use std::collections::BTreeMap;

use super::{constants, with_constants};
use crate::formats::files::Entry;
use crate::formats::suites::packages::yaml::Config;
use crate::model::Result;
use crate::model::paths::folder_of;

/// Each by its path below `data`, which is itself the empty path.
pub struct Folders {
    configs: BTreeMap<String, Config>,
    nothing: Config,
}

impl Folders {
    pub fn take(files: &mut Vec<Entry>, problem: &Config) -> Result<Self> {
        let is_config = |file: &mut Entry| {
            file.name.to_ascii_lowercase().starts_with("data/")
                && ["testdata.yaml", "test_group.yaml"]
                    .iter()
                    .any(|name| file.base().eq_ignore_ascii_case(name))
        };
        let constants = constants(problem);
        let mut configs = BTreeMap::new();
        for file in files.extract_if(.., is_config) {
            let folder = folder_of(&file.name["data/".len()..]).to_lowercase();
            configs.insert(folder, Config::read(&with_constants(&file, &constants)?)?);
        }
        Ok(Self { configs, nothing: Config::default() })
    }

    pub fn all(&self) -> impl Iterator<Item = &Config> {
        self.configs.values()
    }

    pub fn deeper_than_groups(&self) -> impl Iterator<Item = &Config> {
        self.configs.iter().filter(|(folder, _)| folder.matches('/').count() > 1).map(|(_, config)| config)
    }

    pub fn find(&self, folder: &str) -> Option<&Config> {
        self.configs.get(&folder.to_lowercase())
    }

    pub fn config_in(&self, folder: &str) -> &Config {
        self.find(folder).unwrap_or(&self.nothing)
    }

    /// Those of the nearest folder that has the key, from this one up.
    pub fn inherited(&self, folder: &str, key: &str) -> &Config {
        match self.config_in(folder) {
            config if config.has(key) || folder.is_empty() => config,
            _ => self.inherited(folder_of(folder), key),
        }
    }

    pub fn of_case(&self, name: &str, key: &str) -> &Config {
        self.inherited(folder_of(name), key)
    }
}

/// What a folder below `data` is called as a group. Only `data/sample` may be shown to students.
pub fn group_name(folder: &str) -> String {
    match folder.split_once('/') {
        Some((_, inner)) if inner != crate::model::SAMPLE_GROUP => inner.into(),
        _ => folder.to_lowercase(),
    }
}

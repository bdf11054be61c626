//! The YAML files of a package, which are not trusted.

use serde_yaml_ng::Value;

use super::shared::take;
use crate::formats::files::Entry;
use crate::model::encoding::decode;
use crate::model::text::quote;
use crate::model::{Error, Result};

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

/// A YAML file of settings, or nothing if the package has no such file.
#[derive(Clone, Default)]
pub struct Config {
    /// From the package's root.
    pub name: String,
    label: String,
    pub value: Value,
}

impl Config {
    pub fn read(file: &Entry) -> Result<Self> {
        let mut value = crate::yaml::parse(&decode(&file.bytes()?)).map_err(|error| file.fault(error))?;
        value.apply_merge().map_err(|error| file.fault(error))?;
        if !value.is_null() && !value.is_mapping() {
            return Err(file.fault("expected keys with values, such as `name: Sum`"));
        }
        Ok(Self { name: file.name.clone(), label: file.label.clone(), value })
    }

    /// The first of these names that is among the files, which it is taken out of.
    pub fn take(files: &mut Vec<Entry>, names: &[&str]) -> Result<Self> {
        names.iter().find_map(|name| take(files, name)).map_or(Ok(Self::default()), |file| Self::read(&file))
    }

    /// `key` may go through several levels, as in `limits.memory`.
    pub fn get(&self, key: &str) -> &Value {
        key.split('.').fold(&self.value, |value, key| &value[key])
    }

    pub fn has(&self, key: &str) -> bool {
        !self.get(key).is_null()
    }

    pub fn fault(&self, key: &str, cause: impl std::fmt::Display) -> Error {
        let file = if self.label.is_empty() { String::new() } else { format!("{}: ", self.label) };
        Error::invalid("path", format!("{file}{key}: {cause}"))
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        self.has(key).then(|| self.as_number(key, self.get(key))).transpose()
    }

    /// For a value that lies deeper than a key can say.
    pub fn as_number(&self, key: &str, value: &Value) -> Result<f64> {
        let found = || quote(&words(value).join(" "));
        number(value).ok_or_else(|| self.fault(key, format!("expected a number, found {}", found())))
    }

    pub fn words(&self, key: &str) -> Vec<String> {
        words(self.get(key))
    }

    pub fn says(&self, key: &str, word: &str) -> bool {
        self.words(key).iter().any(|stated| stated == word)
    }
}

/// One value as text. A list or a map is none.
pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}

/// The items of a list, or the words of a text.
pub fn words(value: &Value) -> Vec<String> {
    match value.as_sequence() {
        Some(items) => items.iter().filter_map(text).collect(),
        None => text(value).unwrap_or_default().split_whitespace().map(String::from).collect(),
    }
}

//! One file of a problem.

use serde::{Deserialize, Serialize};

use super::Digest;

/// A file whose content is stored under its digest.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PackageFile {
    /// A relative path, with forward slashes.
    pub name: String,
    pub digest: Digest,
}

impl PackageFile {
    /// Whether it is in a folder `NAME.files`, and so is a data file of one test.
    pub fn belongs_to_a_test(&self) -> bool {
        self.name.contains(".files/")
    }
}

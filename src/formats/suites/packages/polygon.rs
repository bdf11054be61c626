//! Polygon packages.

use super::shared::{numbered, pair_numbered};
use crate::formats::files::Entry;
use crate::formats::suites::layout::Layout;
use crate::model::Result;

pub fn is_sign(name: &str) -> bool {
    numbered(name, "tests/", "").is_some()
}

pub fn read(files: Vec<Entry>) -> Result<Layout> {
    Ok(pair_numbered(files, ("tests/", ""), ("tests/", ".a")))
}

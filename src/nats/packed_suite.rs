//! A suite as the object store holds it: one object that describes it, and files, each named by its digest.

use serde::{Deserialize, Serialize};

use crate::model::{CaseData, Digest, Group, Label, Package, TestCase};

/// All of a suite but its files.
#[derive(Serialize, Deserialize)]
pub struct PackedSuite {
    pub groups: Vec<Group>,
    pub problems: Vec<Label>,
    pub cases: Vec<TestCase>,
    pub content: PackedContent,
}

/// Which files a suite has.
#[derive(Serialize, Deserialize)]
pub enum PackedContent {
    BuiltIn(Vec<InputBatch>),
    Own(Box<Package>, Vec<CaseData>),
}

/// The inputs of some cases in a row, one after another in one file.
#[derive(Serialize, Deserialize)]
pub struct InputBatch {
    pub first: usize,
    pub file: Digest,
    pub lengths: Vec<usize>,
}

pub fn suite_name(digest: Digest) -> String {
    format!("suite-{}", hex::encode(digest.0))
}

pub fn file_name(digest: Digest) -> String {
    format!("file-{}", hex::encode(digest.0))
}

//! Suites as other judges lay them out, one file a judge.

pub mod cms;
pub mod dmoj;
pub mod kattis;
pub mod polygon;
pub mod shared;
pub mod yaml;

use super::layout::{CaseLayout, Judge};
use crate::formats::files::Entry;
use crate::model::Result;

/// One judge's layout.
pub struct PackageFormat {
    pub judge: Judge,
    pub title: &'static str,
    /// Whether a file, named in lower case from the package's root, shows that it is one.
    pub is_sign: fn(&str) -> bool,
    pub read: fn(Vec<Entry>) -> Result<CaseLayout>,
}

pub static PACKAGES: [PackageFormat; 4] = [
    PackageFormat {
        judge: Judge::Kattis,
        title: "a Kattis, ICPC or DOMjudge package",
        is_sign: kattis::is_sign,
        read: kattis::read,
    },
    PackageFormat {
        judge: Judge::Cms,
        title: "a CMS or task-maker task",
        is_sign: cms::is_sign,
        read: cms::read,
    },
    PackageFormat {
        judge: Judge::Polygon,
        title: "a Polygon package",
        is_sign: polygon::is_sign,
        read: polygon::read,
    },
    PackageFormat { judge: Judge::Dmoj, title: "a DMOJ problem", is_sign: dmoj::is_sign, read: dmoj::read },
];

//! Suites as other judges lay them out, one file a judge.

mod cms;
mod dmoj;
mod kattis;
mod polygon;
mod shared;
mod yaml;

use super::layout::Layout;
use crate::formats::files::Entry;
use crate::model::Result;

/// One judge's layout.
pub struct Package {
    pub title: &'static str,
    /// Whether a file, named in lower case from the package's root, shows that it is one.
    pub is_sign: fn(&str) -> bool,
    pub read: fn(Vec<Entry>) -> Result<Layout>,
}

pub static PACKAGES: [Package; 4] = [
    Package { title: "a Kattis, ICPC or DOMjudge package", is_sign: kattis::is_sign, read: kattis::read },
    Package { title: "a CMS or task-maker task", is_sign: cms::is_sign, read: cms::read },
    Package { title: "a Polygon package", is_sign: polygon::is_sign, read: polygon::read },
    Package { title: "a DMOJ problem", is_sign: dmoj::is_sign, read: dmoj::read },
];

//! Tells which layout a suite's files are in.

use std::collections::BTreeSet;

use super::layout::CaseLayout;
use super::packages::{PACKAGES, PackageFormat};
use super::{manifest, plain};
use crate::formats::files::{Content, Entry, Refusal, tree};
use crate::model::text::list;
use crate::model::{Error, Result, SAMPLE_GROUP, VISIBLE_GROUP};

/// Another judge's package, and the folder that it is in.
struct FoundPackage<'a> {
    package: &'static PackageFormat,
    root: &'a str,
}

impl FoundPackage<'_> {
    fn describe(&self) -> String {
        format!(
            "{} in {}",
            self.package.title,
            if self.root.is_empty() { "its top folder" } else { self.root }
        )
    }
}

pub fn layout_of(label: &str, entries: Vec<Entry>, is_archive: bool) -> Result<CaseLayout> {
    let files: Vec<Entry> = entries.into_iter().filter(|entry| !entry.is_folder()).collect();
    // Leaving such a link out could leave out tests.
    let is_not_followed = |file: &&Entry| {
        matches!(file.content, Content::Refused(Refusal::LinkOutside(_) | Refusal::TooManyLinks(_)))
    };
    if let Some(link) = files.iter().find(is_not_followed) {
        // Reading it gives the error that names it.
        link.bytes()?;
    }
    if files.iter().any(|file| file.name == manifest::FILE_NAME) {
        return plain::read(label, files);
    }
    match &find_packages(&files)[..] {
        [] => plain::read(label, without_wrappers(files, is_archive)),
        [found] => read_package(label, found, &files),
        several => Err(ambiguous(label, several.iter().map(FoundPackage::describe))),
    }
}

fn find_packages(files: &[Entry]) -> Vec<FoundPackage<'_>> {
    let mut found = BTreeSet::new();
    for (kind, package) in PACKAGES.iter().enumerate() {
        for Entry { name, .. } in files {
            let below_a_folder = name.match_indices('/').map(|(at, _)| (&name[..at], &name[at + 1..]));
            let mut splits = [("", name.as_str())].into_iter().chain(below_a_folder);
            let sign = splits.find(|(_, inner)| (package.is_sign)(&inner.to_ascii_lowercase()));
            found.extend(sign.map(|(root, _)| (root, kind)));
        }
    }
    found.into_iter().map(|(root, kind)| FoundPackage { package: &PACKAGES[kind], root }).collect()
}

fn read_package(label: &str, found: &FoundPackage, files: &[Entry]) -> Result<CaseLayout> {
    let FoundPackage { package, root } = found;
    let inside = tree::inside(files, root);
    let mut layout = CaseLayout {
        title: package.title,
        package: Some((package.judge, inside.clone())),
        ..(package.read)(inside)?
    };
    let is_outside = |file: &&Entry| !root.is_empty() && !file.name.starts_with(&format!("{root}/"));
    layout.others.extend(files.iter().filter(is_outside).cloned());
    match layout.others.iter().find(|file| !file.name.contains('/') && file.extension() == "in") {
        Some(loose) => Err(ambiguous(label, [found.describe(), format!("the separate test {}", loose.name)])),
        None => Ok(layout),
    }
}

fn ambiguous(label: &str, kinds: impl IntoIterator<Item = String>) -> Error {
    Error::invalid(
        "path",
        format!("{label} is ambiguous: it holds {}; upload only one of them", list(kinds, "and")),
    )
}

/// An archive's one top folder is always a wrapper. A folder's may be a group.
fn without_wrappers(mut files: Vec<Entry>, is_archive: bool) -> Vec<Entry> {
    let mut may_be_group = !is_archive;
    while let Some(top) = tree::wrapper(&files)
        .filter(|top| ![SAMPLE_GROUP, VISIBLE_GROUP].contains(top) && !top.ends_with(".files"))
    {
        let inner = tree::inside(&files, top);
        let holds_a_suite =
            inner.iter().any(|file| file.name.contains('/') || file.name == manifest::FILE_NAME);
        if may_be_group && !holds_a_suite {
            break;
        }
        files = inner;
        may_be_group = true;
    }
    files
}

//! Folders that tools have filled: installed packages and build output. They are known by what they hold.

use std::collections::BTreeSet;

use super::placed::Placed;
use crate::runner::languages::JAVASCRIPT;

/// A folder with one of these in it belongs to a tool.
const MARKERS: [&str; 9] = [
    "pyvenv.cfg",
    "conda-meta",
    "cmakecache.txt",
    "cmakefiles",
    "cachedir.tag",
    "project.assets.json",
    // Javadoc and Doxygen, whose pages come with scripts.
    "element-list",
    "package-list",
    "doxygen.css",
];

/// What is in one of these was installed.
const PACKAGE_FOLDERS: [&str; 3] = ["site-packages", "dist-packages", "node_modules"];

/// What a virtual environment has, if its student has made it of their project's own folder.
const VENV_PARTS: [&str; 6] = ["bin", "scripts", "lib", "lib64", "include", "share"];

/// The paths of the folders that tools have filled. Each ends in a slash.
pub struct Clutter(BTreeSet<String>);

impl Clutter {
    /// The outermost folder of clutter that a file is in.
    pub fn holding<'a>(&self, path: &'a str) -> Option<&'a str> {
        path.match_indices('/').map(|(at, _)| &path[..=at]).find(|folder| self.0.contains(*folder))
    }
}

pub fn folders<'a>(files: impl Iterator<Item = Placed<'a>> + Clone) -> Clutter {
    let mut clutter = BTreeSet::new();
    let mut marked = BTreeSet::new();
    for Placed { path, .. } in files.clone() {
        let parts: Vec<&str> = path.split('/').collect();
        let folder = |depth: usize| parts[..depth].iter().map(|part| format!("{part}/")).collect::<String>();
        for (depth, part) in parts.iter().enumerate() {
            let name = part.to_ascii_lowercase();
            if MARKERS.contains(&name.as_str()) {
                marked.insert(folder(depth));
                clutter.insert(folder(depth + 1));
            } else if name == ".meta" {
                // An Exercism exercise keeps its own solution there.
                clutter.insert(folder(depth + 1));
            } else if PACKAGE_FOLDERS.contains(&name.as_str()) {
                // As in `env/Lib/site-packages` and `env/lib/python3.11/site-packages`.
                let lib = parts[..depth].iter().rposition(|part| part.eq_ignore_ascii_case("lib"));
                marked.extend(lib.filter(|lib| depth - lib <= 2).map(folder));
                clutter.insert(folder(depth + 1));
            }
        }
    }
    let mut sorted = Vec::from_iter(files);
    sorted.sort_by_key(|placed| placed.path);
    for folder in marked {
        let from_there = &sorted[sorted.partition_point(|placed| placed.path < folder.as_str())..];
        let files = from_there.iter().copied().take_while(|placed| placed.path.starts_with(&folder));
        let paths = files.clone().map(|placed| placed.path);
        let is_the_project = files.clone().any(|Placed { file, path }| {
            let Some(inner) = path.strip_prefix(&folder) else { return false };
            let is_source = file.languages.of_file(inner).is_some_and(|language| language.id != JAVASCRIPT);
            (is_source && !inner.contains('/')) || inner.starts_with("src/")
        });
        if is_the_project || folder.is_empty() {
            let inner = paths.clone().filter_map(|path| Some(path.strip_prefix(&folder)?.split_once('/')?.0));
            let is_a_venv = paths.clone().any(|path| path.strip_prefix(&folder) == Some("pyvenv.cfg"));
            let parts =
                inner.filter(|part| is_a_venv && VENV_PARTS.contains(&part.to_ascii_lowercase().as_str()));
            clutter.extend(parts.map(|part| format!("{folder}{part}/")));
        } else {
            clutter.insert(folder);
        }
    }
    Clutter(clutter)
}

/// Whether a file is in a folder such as `build`. A name is weak evidence, so such a file is not left out, but any
/// other program is preferred to it.
pub fn is_likely_output(path: &str) -> bool {
    let mut folders = path.rsplit('/').skip(1).map(str::to_ascii_lowercase);
    folders.any(|name| {
        ["build", "target", "venv", "backup"].contains(&name.as_str()) || name.starts_with("cmake-build")
    })
}

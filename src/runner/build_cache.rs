//! Gives each compile what the test program's compile has built of the language's own library.
//!
//! From version 1.20, Go ships its library as source, and takes many seconds to build it.

use std::path::Path;

/// Links each file of the cache `from` into `to`. One that is missing only costs time.
pub fn link(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).into_iter().flatten() {
        let Ok(inner) = entry.path().strip_prefix(from) else { continue };
        _ = match entry.file_type().is_dir() {
            true => std::fs::create_dir(to.join(inner)),
            false => std::fs::hard_link(entry.path(), to.join(inner)),
        };
    }
}

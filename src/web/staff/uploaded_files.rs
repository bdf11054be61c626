//! The files that came with a form.

use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use crate::formats::files::own_name;
use crate::model::{Error, Note, Notes, Result};

/// Where loose files go that were chosen together.
pub const LOOSE: &str = "upload";

/// The name of the boxes that remove a file which was chosen earlier. Each one's value is the name of a file field.
pub const REMOVE_UPLOAD: &str = "remove_upload";

/// The files of one form, by field.
#[derive(Default)]
pub struct Uploads(pub HashMap<&'static str, Arc<FieldFiles>>);

/// The files that were chosen in one field.
pub struct FieldFiles {
    pub folder: TempDir,
    /// The file or folder, inside that.
    pub path: PathBuf,
}

impl Uploads {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the earlier files of each field that has no new ones, unless that field is among the `removed`.
    pub fn fill_from(&mut self, earlier: &Self, removed: &[String]) {
        let wanted = earlier.0.iter().filter(|(field, _)| !removed.iter().any(|name| name == *field));
        wanted.for_each(|(field, chosen)| _ = self.0.entry(field).or_insert(chosen.clone()));
    }

    pub fn path(&self, field: &str) -> Option<PathBuf> {
        self.0.get(field).map(|chosen| chosen.path.clone())
    }

    pub fn required(&self, field: &'static str) -> Result<PathBuf> {
        self.path(field).ok_or_else(|| Error::invalid(field, "choose a file first"))
    }

    pub fn name(&self, field: &str) -> Option<String> {
        self.path(field).map(|path| self.unprefixed(&path.display().to_string()))
    }

    /// What to call the thing that its files make. Several that were chosen together have no name.
    pub fn own_name(&self, field: &str) -> Option<String> {
        self.0
            .get(field)
            .filter(|chosen| chosen.path != chosen.folder.path().join(LOOSE))
            .map(|chosen| own_name(&chosen.path))
    }

    /// Removes the temporary folders from the paths in a message, so that files have the names that the user knows.
    pub fn unprefixed(&self, message: &str) -> String {
        let without = |message: String, chosen: &Arc<FieldFiles>| {
            let inside = |folder: &Path| format!("{}{MAIN_SEPARATOR}", folder.display());
            message
                .replace(&inside(&chosen.folder.path().join(LOOSE)), "")
                .replace(&inside(chosen.folder.path()), "")
        };
        self.0.values().fold(message.into(), without)
    }

    pub fn unprefixed_notes(&self, notes: &[Note]) -> Notes {
        notes.iter().map(|note| note.reworded(|text| self.unprefixed(text))).collect()
    }
}

//! Links from a statement to the files beside it.

use crate::model::paths::base_of;
use crate::model::text::plain_markdown;

/// The kinds of picture that a browser shows.
pub const PICTURES: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "svg"];

pub fn is_a_picture(name: &str) -> bool {
    PICTURES.iter().any(|kind| name.to_lowercase().ends_with(&format!(".{kind}")))
}

pub fn link(name: &str) -> String {
    format!("[{}](<{}>)", plain_markdown(base_of(name)), name.replace('<', "\\<").replace('>', "\\>"))
}

//! Which of the files beside a statement are pictures.

/// The kinds of picture that a browser shows.
pub const PICTURES: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "svg"];

pub fn is_a_picture(name: &str) -> bool {
    PICTURES.iter().any(|kind| name.to_lowercase().ends_with(&format!(".{kind}")))
}

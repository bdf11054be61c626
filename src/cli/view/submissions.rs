//! A submission's files, and the comments on it.

use super::{Output, json, local_time, signed};
use crate::model::text::printable;
use crate::model::{Comment, Sources};

/// Writes a single file byte for byte. If there are several, each is headed by its name.
pub fn print_sources(out: &mut Output, sources: &Sources) {
    if sources.others.is_empty() {
        return out.file(&sources.entry.source);
    }
    for (place, file) in sources.files().enumerate() {
        let heading =
            format!("{}==> {} <==\n", if place == 0 { "" } else { "\n" }, printable(&file.file_name));
        out.file(&[heading.as_bytes(), &file.source].concat());
    }
}

pub fn print_comment(out: &mut Output, comment: &Comment) {
    let Comment { id, run, text, by, label, created, .. } = comment;
    if out.json {
        return out.json_line(&json::comment(comment));
    }
    let place = comment.place().map(|place| format!(", {place}")).unwrap_or_default();
    let by = signed(by, label.as_deref());
    out.line(format_args!("Comment {id} on run {run}{place}, by {by} at {}:", local_time(*created)));
    out.indented(2, text);
}

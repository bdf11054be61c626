//! Serves a file that a statement links to.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

/// It comes from a package, so it is never shown as a page: a picture shows where it is linked, and all else is saved.
pub fn file_of_a_statement(name: &str, bytes: bytes::Bytes) -> Response {
    let kind = match infer::get(&bytes).map(|kind| kind.mime_type()) {
        Some(kind @ ("image/png" | "image/jpeg" | "image/gif" | "image/webp" | "application/pdf")) => kind,
        _ if name.to_lowercase().ends_with(".svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    let base = name.rsplit('/').next().unwrap_or("");
    let saved_as = base.replace(|c: char| !c.is_ascii_alphanumeric() && !".-_".contains(c), "_");
    let headers =
        [(CONTENT_TYPE, kind.into()), (CONTENT_DISPOSITION, format!("attachment; filename=\"{saved_as}\""))];
    (headers, bytes).into_response()
}

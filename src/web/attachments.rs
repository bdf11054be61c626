//! Files that the browser saves.

use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::formats::files::safe_name;
use crate::model::MIB;

/// A file for the browser to save.
pub fn attachment(name: &str, body: impl Into<axum::body::Body>) -> Response {
    let escaped: String = url::form_urlencoded::byte_serialize(safe_name(name).as_bytes()).collect();
    let naming = format!("attachment; filename*=UTF-8''{}", escaped.replace('+', "%20"));
    let headers =
        [(header::CONTENT_TYPE, "application/octet-stream".into()), (header::CONTENT_DISPOSITION, naming)];
    (headers, body.into()).into_response()
}

/// A file's bytes, a piece at a time.
pub fn streamed(file: std::fs::File) -> axum::body::Body {
    axum::body::Body::from_stream(tokio_util::io::ReaderStream::with_capacity(
        tokio::fs::File::from_std(file),
        MIB / 4,
    ))
}

/// A file that a statement links to. It comes from a package, so it is never shown as a page: a picture appears where
/// it is embedded, and anything else is saved.
pub fn file_of_a_statement(name: &str, bytes: bytes::Bytes) -> Response {
    let kind = match infer::get(&bytes).map(|kind| kind.mime_type()) {
        Some(kind @ ("image/png" | "image/jpeg" | "image/gif" | "image/webp" | "application/pdf")) => kind,
        _ if name.to_lowercase().ends_with(".svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    let base = name.rsplit('/').next().unwrap_or("");
    let saved_as = base.replace(|c: char| !c.is_ascii_alphanumeric() && !".-_".contains(c), "_");
    let headers = [
        (header::CONTENT_TYPE, kind.into()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{saved_as}\"")),
    ];
    (headers, bytes).into_response()
}

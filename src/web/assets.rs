//! Style sheets and scripts, which are inside the binary.

use std::io::Write;
use std::sync::{LazyLock, OnceLock};

use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::model::Digester;
use crate::report::{SLIDER_SCRIPT, STYLE_SHEET};
use crate::tasks::blocking;

/// A file that the pages load.
struct Asset {
    name: &'static str,
    bytes: &'static [u8],
    compressed: OnceLock<Option<Vec<u8>>>,
}

macro_rules! assets {
    ($($name:literal),*) => { [
        Asset::new("page.css", STYLE_SHEET.as_bytes()),
        Asset::new("slider.js", SLIDER_SCRIPT.as_bytes()),
        $(Asset::new($name, include_bytes!(concat!("assets/", $name))),)*
    ] };
}

static ASSETS: LazyLock<Vec<Asset>> = LazyLock::new(|| {
    Vec::from(assets![
        "site.css",
        "icon.svg",
        "site.js",
        "page.js",
        "unsaved.js",
        "watch.js",
        "news.js",
        "lti.js",
        "clock.js",
        "scoreboard.js",
        "scoreboard.css",
        "task.js",
        "staff.js",
        "staff.css",
        "course.css",
        "marking.css",
        "marking.js",
        "exercise.js",
        "draft.js",
        "editor.js",
        "files.js",
        "language.js",
        "console.js",
        "replay.js",
        "stepper.js",
        "stepper.css",
        "workspace.css",
        "vendor/codemirror.js",
        "vendor/temml.js",
        "vendor/temml-style.css",
        "vendor/Temml.woff2",
        "vendor/LICENCES.txt"
    ])
});

/// A hash of all the assets. It is part of every asset's address, so assets can link to each other by relative paths,
/// and browsers can cache them for ever.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut digester = Digester::default();
    ASSETS.iter().for_each(|asset| _ = digester.add(asset.name).add(asset.bytes));
    hex::encode(&digester.finish().0[..8])
});

impl Asset {
    fn new(name: &'static str, bytes: &'static [u8]) -> Self {
        Self { name, bytes, compressed: OnceLock::new() }
    }

    fn content_type(&self) -> &'static str {
        match self.name.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("woff2") => "font/woff2",
            _ => "text/plain; charset=utf-8",
        }
    }

    fn gzipped(&self) -> Option<&[u8]> {
        let compress = || {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
            encoder.write_all(self.bytes).and_then(|()| encoder.finish()).ok()
        };
        self.compressed.get_or_init(compress).as_deref()
    }
}

pub fn address(name: &str) -> String {
    format!("/assets/{}/{name}", *VERSION)
}

fn takes_gzip(headers: &HeaderMap) -> bool {
    let taken = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or("");
    taken.split(',').any(|coding| coding.trim() == "gzip")
}

pub async fn serve(Path((version, name)): Path<(String, String)>, headers: HeaderMap) -> Response {
    let Some(asset) = ASSETS.iter().find(|asset| asset.name == name && version == *VERSION) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let gzipped =
        if takes_gzip(&headers) { blocking(|_| Ok(asset.gzipped())).await.ok().flatten() } else { None };
    let headers = [
        (header::CONTENT_TYPE, asset.content_type()),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    (headers, gzipped.map(|_| [(header::CONTENT_ENCODING, "gzip")]), gzipped.unwrap_or(asset.bytes))
        .into_response()
}

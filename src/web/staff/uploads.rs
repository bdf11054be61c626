//! Reads a form as it arrives, and puts its files on disk under their own names.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::header;
use futures_util::{StreamExt, stream};
use jiff::tz::TimeZone;
use tempfile::TempDir;

use super::staff_request::StaffRequest;
use super::uploaded_files::{FieldFiles, LOOSE, Uploads};
use crate::formats::files::file_error;
use crate::formats::roster::{joined, read_roster};
use crate::local_files::disk_error;
use crate::model::text::{is_unprintable, quote};
use crate::model::{Error, Limit, Limits, MIB, Member, Note, Notes, Result};
use crate::tasks::blocking;

/// The fields that take files.
const FILE_FIELDS: [&str; 4] = ["files", "solution", "generator", "export"];
/// Ends the name of a field's twin, which takes a whole folder.
pub const AS_FOLDER: &str = "-folder";

/// For all of a form's other fields together.
const TEXT_BYTES: usize = 4 * MIB;

/// The students in the file of the field `files`, and those in the text that was `pasted`. Also gives any notes.
pub async fn roster(
    request: &StaffRequest,
    uploads: &Arc<Uploads>,
    pasted: &str,
    zone: TimeZone,
) -> Result<(Vec<Member>, Notes)> {
    let mut members = Vec::new();
    let mut notes = Notes::new();
    let read = move |path: &Path, limits, notes: &mut Notes| read_roster(path, &zone, limits, notes);
    if !uploads.is_empty() {
        (members, notes) = read_file(request, "files", uploads.clone(), read.clone()).await?;
    }
    if !pasted.trim().is_empty() {
        let (more, more_notes) = read_file(request, "pasted", as_file(request, pasted)?, read).await?;
        notes.extend(more_notes);
        notes.extend((!members.is_empty()).then_some("both the file and the pasted list were used"));
        members = joined(members, more)?;
    }
    Ok((members, notes))
}

/// Reads the file of the field `files`, or else the text of the field `text_field`. It is `None` if there is neither.
pub async fn table<T: Send + 'static>(
    request: &StaffRequest,
    uploads: &Arc<Uploads>,
    (text_field, pasted): (&'static str, &str),
    read: impl FnOnce(&Path, Limits, &mut Notes) -> Result<T> + Send + 'static,
) -> Result<Option<(T, Notes)>> {
    match (uploads.is_empty(), pasted.trim().is_empty()) {
        (true, true) => Ok(None),
        (false, true) => read_file(request, "files", uploads.clone(), read).await.map(Some),
        (true, false) => read_file(request, text_field, as_file(request, pasted)?, read).await.map(Some),
        (false, false) => {
            Err(Error::invalid(text_field, "give either a file or a pasted table, and not both"))
        }
    }
}

fn as_file(request: &StaffRequest, pasted: &str) -> Result<Arc<Uploads>> {
    let mut list = IncomingFiles::new(request)?;
    list.create("pasted list")?.write_all(pasted.as_bytes()).map_err(disk_error)?;
    Ok(Arc::new(Uploads([("files", list.finish())].into())))
}

/// Any error is attached to `field`.
async fn read_file<T: Send + 'static>(
    request: &StaffRequest,
    field: &'static str,
    uploads: Arc<Uploads>,
    read: impl FnOnce(&Path, Limits, &mut Notes) -> Result<T> + Send + 'static,
) -> Result<(T, Notes)> {
    let limits = request.limits();
    blocking(move |_| {
        let mut notes = Notes::new();
        let table = read(&uploads.required("files")?, limits, &mut notes);
        let table = table
            .map_err(|error| Error::invalid(field, error.note().reworded(|text| uploads.unprefixed(text))))?;
        Ok((table, uploads.unprefixed_notes(&notes)))
    })
    .await
}

/// One field's files while they are being received.
struct IncomingFiles {
    folder: TempDir,
    /// The first part of each one's path.
    tops: Vec<String>,
}

impl IncomingFiles {
    fn new(request: &StaffRequest) -> Result<Self> {
        let scratch = request.web.service.scratch();
        let folder =
            fs::create_dir_all(scratch).and_then(|()| TempDir::new_in(scratch)).map_err(disk_error)?;
        Ok(Self { folder, tops: Vec::new() })
    }

    /// A browser names a folder's files by their paths.
    fn create(&mut self, name: &str) -> Result<File> {
        let is_plain = |part: &str| {
            !["", ".", ".."].contains(&part) && !part.contains(|c| c == '\\' || is_unprintable(c))
        };
        if !name.split('/').all(is_plain) {
            return Err(Error::invalid(
                "files",
                format!("{} cannot be a file name here; rename the file, or put it in a zip", quote(name)),
            ));
        }
        self.tops.extend(name.split('/').next().map(String::from));
        let path = self.folder.path().join(LOOSE).join(name);
        let created = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(&path));
        created.map_err(|error| file_error(Path::new(name), error))
    }

    fn finish(mut self) -> Arc<FieldFiles> {
        self.tops.dedup();
        let mut path = self.folder.path().join(LOOSE);
        if let [only] = &self.tops[..] {
            path.push(only);
        }
        Arc::new(FieldFiles { folder: self.folder, path })
    }
}

fn incomplete(_: multer::Error) -> Error {
    Error::invalid("form", "the form did not reach the server in full; go back and send it again")
}

/// Reads a field that is not a file, and adds its size to `total_bytes`, the size of all the form's text so far.
async fn read_text(field: &mut multer::Field<'_>, total_bytes: &mut usize) -> Result<String> {
    let mut value = Vec::new();
    while let Some(chunk) = field.chunk().await.map_err(incomplete)?
        && *total_bytes <= TEXT_BYTES
    {
        *total_bytes += chunk.len();
        value.extend_from_slice(&chunk);
    }
    if *total_bytes > TEXT_BYTES {
        return Err(Error::limit(format!("the form's text is over the limit of {TEXT_BYTES} bytes")));
    }
    Ok(String::from_utf8_lossy(&value).replace("\r\n", "\n"))
}

/// A form's text fields, its files, and the file field that was refused, if any, with the reason.
type ReceivedForm = (Vec<(String, String)>, Uploads, Option<(&'static str, Note)>);

/// Refused files are still read to their end. That keeps the rest of the form, and a browser shows no response until it
/// has sent everything.
pub async fn receive(request: &StaffRequest, incoming: Request) -> Result<ReceivedForm> {
    let limits = request.limits();
    let kind = incoming.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or("");
    let boundary = multer::parse_boundary(kind).map_err(incomplete)?;
    let patience = limits.idle_time();
    let chunks = stream::unfold(incoming.into_body().into_data_stream(), move |mut body| async move {
        Some((tokio::time::timeout(patience, body.next()).await.ok()??, body))
    });
    let limit = if request.is_a_teacher() { Limit::UnpackedBytes } else { Limit::UploadBytes };
    let most = (limits.get(limit) as u64).saturating_add(512 * MIB as u64);
    let constraints = multer::Constraints::new().size_limit(multer::SizeLimit::new().whole_stream(most));
    let mut fields = multer::Multipart::with_constraints(chunks, boundary, constraints);

    let mut values = Vec::new();
    let mut receiving = HashMap::new();
    let mut fault = None;
    let mut text_bytes = 0;
    let mut file_bytes = 0;
    let mut files = 0;
    while let Some(mut field) = fields.next_field().await.map_err(incomplete)? {
        let name = field.name().unwrap_or("").to_owned();
        let Some(file_name) = field.file_name().map(String::from) else {
            text_bytes += name.len() + 64;
            values.push((name, read_text(&mut field, &mut text_bytes).await?));
            continue;
        };
        let known = FILE_FIELDS.into_iter().find(|known| *known == name.trim_end_matches(AS_FOLDER));
        let Some(known) = known else { continue };
        // A file field that is left empty is sent too, with no name.
        if file_name.is_empty() || fault.is_some() {
            continue;
        }
        files += 1;
        let stored = async {
            limits.check(Limit::Entries, files, "the number of files")?;
            let own = match receiving.entry(known) {
                Entry::Occupied(begun) => begun.into_mut(),
                Entry::Vacant(first) => first.insert(IncomingFiles::new(request)?),
            };
            let mut file = own.create(&file_name)?;
            while let Some(chunk) = field.chunk().await.map_err(incomplete)? {
                file_bytes += chunk.len();
                limits.check(limit, file_bytes, "the upload")?;
                file.write_all(&chunk).map_err(disk_error)?;
            }
            Result::<()>::Ok(())
        };
        fault = stored.await.err().map(|error| (known, error.note()));
    }
    if fault.is_some() {
        receiving.clear();
    }
    let kept = receiving.into_iter().map(|(field, own)| (field, own.finish()));
    Ok((values, Uploads(kept.collect()), fault))
}

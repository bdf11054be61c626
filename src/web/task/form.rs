//! Reads a task's form, keeping the typed program whatever else is wrong with it.

use std::convert::Infallible;
use std::fmt;

use axum::body::Body;
use axum::http::{HeaderMap, header};
use bytes::{Bytes, BytesMut};
use futures_util::{StreamExt, stream};
use maud::{Markup, html};

use crate::model::{
    DraftFile, DraftId, Edit, Error, Limit, Limits, MIB, Result, RunId, SourceFile, TRY_BYTES, Warning,
};
use crate::web::failure::Failure;

/// A browser shows no answer until it has sent everything, so this much more is read and thrown away.
const MOST_DISCARDED: usize = 256 * MIB;

pub const SEND_THE_SOURCE: &str =
    "Upload the file that holds your source code, such as main.py, or paste the code into the editor.";

pub fn too_large(limit: Limit, what: &str, limits: Limits) -> Failure {
    Failure::of_size(limits.refusal(limit, what))
}

pub fn too_large_an_upload(limits: Limits) -> Failure {
    too_large(Limit::UploadBytes, "the upload", limits).advising(SEND_THE_SOURCE)
}

/// What a button of the form asks for. Each first saves what is in the editor.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Action {
    #[default]
    Save,
    Run,
    TrySamples,
    TryOwnInput,
    TryFailingInput(RunId),
    /// Holds the warnings that the student has already accepted.
    Submit(Vec<Warning>),
    Reopen(RunId),
    Restore(DraftId),
    Reset,
    /// By its place, where the main file's is 0. With scripts, the page does this by itself.
    DeleteFile(usize),
}

impl Action {
    fn parse(text: &str) -> Option<Self> {
        let (verb, rest) = text.split_once(' ').unwrap_or((text, ""));
        Some(match verb {
            "save" => Self::Save,
            "try" => Self::TrySamples,
            "try-input" => Self::TryOwnInput,
            "try-failing" => Self::TryFailingInput(RunId(rest.parse().ok()?)),
            "submit" => Self::Submit(rest.split(' ').filter_map(|warning| warning.parse().ok()).collect()),
            "reopen" => Self::Reopen(RunId(rest.parse().ok()?)),
            "restore" => Self::Restore(DraftId(rest.parse().ok()?)),
            "run" => Self::Run,
            "reset" => Self::Reset,
            "delete-file" => Self::DeleteFile(rest.parse().ok()?),
            _ => return None,
        })
    }

    pub fn button(&self, label: impl maud::Render) -> Markup {
        html! { button class=[matches!(self, Self::Submit(_)).then_some("primary")] name="do" value=(self) { (label) } }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Save => write!(f, "save"),
            Self::TrySamples => write!(f, "try"),
            Self::TryOwnInput => write!(f, "try-input"),
            Self::TryFailingInput(run) => write!(f, "try-failing {run}"),
            Self::Submit(warnings) => {
                write!(f, "submit")?;
                warnings.iter().try_for_each(|warning| write!(f, " {warning}"))
            }
            Self::Reopen(run) => write!(f, "reopen {run}"),
            Self::Restore(draft) => write!(f, "restore {draft}"),
            Self::Run => write!(f, "run"),
            Self::Reset => write!(f, "reset"),
            Self::DeleteFile(place) => write!(f, "delete-file {place}"),
        }
    }
}

/// All that a task's form may hold.
#[derive(Default)]
pub struct TaskForm {
    pub action: Action,
    /// Whose page it was. Somebody else may have signed in since, in another tab.
    pub student: Option<String>,
    /// All of the program's files. It is absent from a form that has no editor.
    pub typed: Option<DraftFile>,
    /// The value of the language menu, which without scripts may no longer fit the main file's name.
    pub language: String,
    pub edit: Edit,
    /// The same for each sending of one page's form.
    pub request_id: String,
    pub input: String,
    pub uploads: Vec<SourceFile>,
    /// A sign-in code, sent by a student whose sign-in had ended.
    pub code: Option<String>,
    /// The form was over the size limit, so its last fields are missing.
    pub is_cut: bool,
}

/// The first `most` bytes, and whether there were more.
async fn receive(body: Body, most: usize, limits: Limits) -> Result<(Bytes, bool)> {
    let mut chunks = body.into_data_stream();
    let mut kept = BytesMut::new();
    let mut seen = 0;
    while seen <= most + MOST_DISCARDED {
        let next = tokio::time::timeout(limits.idle_time(), chunks.next()).await;
        let Some(chunk) = next.map_err(|_| limits.idle_refusal())? else { break };
        let chunk =
            chunk.map_err(|_| Error::invalid("form", "only part of the form arrived; send it again"))?;
        kept.extend_from_slice(&chunk[..chunk.len().min(most - kept.len())]);
        seen += chunk.len();
    }
    Ok((kept.freeze(), seen > most))
}

impl TaskForm {
    /// The size limit leaves room for uploads only if the sender `is_signed_in`.
    pub async fn read(headers: &HeaderMap, body: Body, is_signed_in: bool, limits: Limits) -> Result<Self> {
        let not_ours = || Error::invalid("form", "this site does not recognise the form");
        let kind = headers.get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or("");
        let boundary = multer::parse_boundary(kind).map_err(|_| not_ours())?;
        // A form doubles each line end.
        let for_program = 2 * limits.get(Limit::SourceBytes) + MIB / 16;
        let for_the_rest = if is_signed_in { limits.get(Limit::UploadBytes) + 2 * TRY_BYTES } else { 0 };
        let (bytes, is_cut) = receive(body, for_program + for_the_rest, limits).await?;

        let mut fields = multer::Multipart::new(stream::iter([Ok::<_, Infallible>(bytes)]), boundary);
        let mut form = Self { is_cut, ..Self::default() };
        let mut file_name = String::new();
        let mut others: Vec<SourceFile> = Vec::new();
        let mut is_inside_the_program = false;
        let read_all = async {
            while let Some(field) = fields.next_field().await.ok()? {
                let name = field.name()?.to_owned();
                is_inside_the_program = ["source", "other_name", "other_source"].contains(&name.as_str());
                let upload_name = field.file_name().map(String::from);
                let value = field.bytes().await.ok()?;
                let text = || String::from_utf8_lossy(&value).into_owned();
                match name.as_str() {
                    "do" => form.action = Action::parse(&text())?,
                    "student" => form.student = Some(text()),
                    "file_name" => file_name = text(),
                    "source" => form.typed = Some(DraftFile::new(&file_name, &text())),
                    "other_name" => others.push(SourceFile { file_name: text(), source: Bytes::new() }),
                    "other_source" => others.last_mut()?.source = DraftFile::new("", &text()).source.into(),
                    "language" => form.language = text(),
                    "base" => form.edit.base = text().parse().ok().map(DraftId),
                    "editor" => form.edit.editor = text(),
                    "edits" => form.edit.edits = text().parse().unwrap_or(0),
                    "request" => form.request_id = text(),
                    "input" => form.input = DraftFile::new("", &text()).source,
                    "code" => form.code = Some(text()),
                    // A file field that is left empty is sent too, with no name.
                    "files" => form.uploads.extend(
                        upload_name
                            .filter(|name| !name.is_empty())
                            .map(|file_name| SourceFile { file_name, source: value }),
                    ),
                    _ => {}
                }
            }
            Some(())
        };
        if read_all.await.is_none() && !is_cut {
            return Err(not_ours());
        }
        // Saving only some of a program's files would lose the rest.
        let typed = form.typed.take().filter(|_| !(is_cut && is_inside_the_program));
        form.typed = typed.map(|typed| DraftFile { file_name, others, ..typed });
        Ok(form)
    }

    /// As one text, in which each of several files is headed by its name.
    pub fn typed_source(&self) -> Option<String> {
        self.typed.as_ref().map(|typed| match typed.others.is_empty() {
            true => typed.source.clone(),
            false => typed.texts().map(|(name, text)| format!("==> {name} <==\n{text}\n")).collect(),
        })
    }
}

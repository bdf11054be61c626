//! Downloads of an assignment's marks, reports and sources.

use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;
use maud::html;

use super::confirming::Question;
use super::fields::hidden;
use super::form::{Form, blame};
use super::staff_request::{StaffRequest, note_list, refused};
use super::{archive, files, links};
use crate::formats::mark_export::{MarkExport, MarkFormat};
use crate::formats::platforms::{blackboard, canvas};
use crate::formats::reports::{ReportFile, report_files};
use crate::formats::sources::{safe_paths, work_folders};
use crate::model::{
    AssignmentName, CountedWork, Notes, Points, Report, ReportSubject, Result, WorkThatCounts,
};
use crate::tasks::blocking;
use crate::web::attachments::attachment;
use crate::web::layout::Page;

/// A file that is ready, with what the teacher should know before they use it.
struct PreparedFile {
    response: Response,
    notes: Notes,
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Response> {
    let name = request.assignment().await?.name;
    let form = Form::read(&request, incoming).await?;
    let made = async {
        if let Some(page) = ask_for_column(&request, &name, form.whole()?).await? {
            return Ok(page.into_response());
        }
        let PreparedFile { response, notes } = match form.action() {
            "csv" | "fill" => gradebook(&request, &form).await?,
            "reports" => reports(&request, &name).await?,
            "sources" => sources(&request, &name).await?,
            "report" => {
                let Report { page, notes } =
                    request.staff.report(ReportSubject::Class(request.scope()?)).await?;
                PreparedFile { response: attachment(&format!("{name}.html"), page), notes }
            }
            _ => return Err(Form::unknown_action()),
        };
        // A download cannot show notes, so a page shows them first.
        let notes = form.uploads.unprefixed_notes(&notes);
        let question = Question {
            title: "Before you use this file",
            touches: note_list(&notes),
            yes: "Download it",
            back: links::grid(&name).on("/files"),
        };
        let asking = if notes.is_empty() { None } else { request.ask_first(&form, question).await? };
        Ok(asking.map_or(response, IntoResponse::into_response))
    };
    match made.await {
        Ok(response) => Ok(response),
        Err(error) => Ok(refused(files::page(&request, &form.refusing(error)?).await)?.into_response()),
    }
}

/// Gives `None` if the column is chosen already, or if there is nothing to choose from.
async fn ask_for_column(request: &StaffRequest, name: &AssignmentName, form: &Form) -> Result<Option<Page>> {
    if form.action() != "fill" || form.is_on("sure") || form.all("column").next().is_some() {
        return Ok(None);
    }
    let format = form.optional("format", str::parse)?.unwrap_or(MarkFormat::Canvas);
    let read = match format {
        MarkFormat::Canvas => canvas::mark_columns,
        MarkFormat::Blackboard => blackboard::mark_columns,
        _ => return Ok(None),
    };
    let path = form.uploads.required("export")?;
    let limits = request.limits();
    let title = name.to_string();
    let columns = blocking(move |_| read(&path, &title, limits)).await.map_err(blame("export"))?;
    if columns.is_empty() {
        return Ok(None);
    }
    let suggested = columns.iter().find(|column| column.is_suggested);
    let mut options = Vec::new();
    if suggested.is_none() {
        // No column is offered at first, so that one careless click cannot overwrite another assignment's marks.
        let words = if format == MarkFormat::Canvas {
            format!("A new column called {name}")
        } else {
            "Choose a column".into()
        };
        options.push((String::new(), words));
    }
    for column in &columns {
        let is_shared = columns.iter().filter(|other| other.title == column.title).count() > 1;
        options
            .push((column.heading.clone(), if is_shared { &column.heading } else { &column.title }.clone()));
    }
    let form = form.clone().with("column", suggested.map_or("", |column| &column.heading));
    let body = form.post(&links::grid(name).on("/files/out"), html! {
        @for field in ["format", "out_of", "zone"] { @for value in form.all(field) { (hidden(field, value)) } }
        (form.field("column", "Column").help("Marks that are already in it will be replaced").one_of(options))
        div.actions { button.primary { "Fill in the marks" } a.button href=(links::grid(name).on("/files")) { "Cancel" } }
    });
    request.page(&format!("Which column should get the marks of {name}?"), body).await.map(Some)
}

async fn gradebook(request: &StaffRequest, form: &Form) -> Result<PreparedFile> {
    let format = match form.action() {
        "csv" => MarkFormat::Csv,
        _ => form.optional("format", str::parse)?.unwrap_or(MarkFormat::Canvas),
    };
    let export = MarkExport {
        format,
        template: form.uploads.path("export"),
        column: form.words("column"),
        out_of: form.optional("out_of", Points::parse)?,
        zone: form.zone(&request.zone),
        limits: request.limits(),
    };
    let book = request.gradebook().await?;
    let feedback = request.staff.run_feedback(&export.feedback_runs(&book)).await?;
    let file_name = match format {
        MarkFormat::Csv => format!("{}.csv", book.assignment.name),
        platform => format!("{}-{platform}.csv", book.assignment.name),
    };
    let exported = blocking(move |_| export.write(&book, feedback)).await.map_err(blame("export"))?;
    if let Some(error) = exported.wrong_template {
        return Err(error);
    }
    let mut notes = exported.notes;
    notes.extend(exported.unsettled);
    Ok(PreparedFile { response: attachment(&file_name, exported.bytes), notes })
}

async fn reports(request: &StaffRequest, name: &AssignmentName) -> Result<PreparedFile> {
    let reports = request.staff.student_reports(request.scope()?).await?;
    let mut notes = reports.notes.clone();
    let mut pages = report_files(reports);
    let mut zip = archive::begin(request)?;
    while let Some(ReportFile { file_name, report, .. }) = pages.try_next().await? {
        zip.add(file_name.as_ref(), &report.page)?;
        notes.extend(report.notes);
    }
    Ok(PreparedFile { response: archive::send(zip, &format!("{name}-reports.zip"))?, notes })
}

async fn sources(request: &StaffRequest, name: &AssignmentName) -> Result<PreparedFile> {
    let WorkThatCounts { work, notes } = request.staff.counted_work(&request.scope()?).await?;
    let mut zip = archive::begin(request)?;
    for (CountedWork { run, .. }, folder) in work.iter().zip(work_folders(&work)) {
        let sources = request.staff.source(*run).await?;
        sources
            .files()
            .zip(safe_paths(&sources))
            .try_for_each(|(file, path)| zip.add(&folder.join(path), &file.source))?;
    }
    Ok(PreparedFile { response: archive::send(zip, &format!("{name}-work.zip"))?, notes })
}

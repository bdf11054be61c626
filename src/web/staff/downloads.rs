//! An assignment's files: the way in for work, and the ways out for marks, reports and sources.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Seek, Write};

use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use maud::html;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::desk::{Desk, Question, attachment, note_list, refused, streamed};
use super::fields::button;
use super::form::{Form, blame};
use super::{import, links};
use crate::formats::files::safe_names;
use crate::formats::gradebooks::{Column, FailedSample, RunReport, plain_csv};
use crate::formats::platforms::{blackboard, canvas, moodle};
use crate::formats::sources::{safe_paths, work_folders};
use crate::local_files::disk_error;
use crate::model::*;
use crate::tasks::blocking;
use crate::web::layout::Page;

pub async fn show(desk: Desk) -> Result<Page> {
    page(&desk, &Form::default().with("do", "import").with("student", desk.asked.text("student"))).await
}

pub async fn page(desk: &Desk, form: &Form) -> Result<Page> {
    let assignment = desk.assignment().await?;
    let out = links::grid(&assignment.name).on("/files/out");
    let filling = form.of("fill");
    let body = html! {
        (links::assignment_tabs(&assignment, desk.is_a_teacher(), "/files"))
        @if !["import", "fill"].contains(&form.action()) { (form.problem()) }
        @if desk.is_a_teacher() { h2 { "Bring work in" } (import::form(desk, &assignment, &form.of("import"))) }
        h2 { "Download" }
        div.actions {
            (button(&out, "csv", "The gradebook, as CSV", html! {}))
            (button(&out, "reports", "A report for each student", html! {}))
            (button(&out, "report", "The class's report", html! {}))
            (button(&out, "sources", "The work that counts", html! {}))
        }
        h2 { "Fill in a platform's gradebook" }
        (filling.post(&out, html! {
            (filling.field("export", "Its export").help("Canvas's or Blackboard's gradebook, or Moodle's offline grading worksheet").file())
            div.row {
                (filling.field("format", "Platform").one_of([("canvas", "Canvas"), ("moodle", "Moodle"), ("blackboard", "Blackboard")]))
                (filling.field("column", "Column").help("If empty, the assignment's").line())
                (filling.field("out_of", "Out of").help("If empty, as it says").line())
            }
            button { "Fill it in" }
        }))
    };
    desk.page(assignment.name.as_str(), body).await
}

/// A file that is ready, with what the teacher should know before they use it.
struct Download {
    response: Response,
    notes: Notes,
}

pub async fn act(desk: Desk, request: Request) -> Result<Response> {
    let name = desk.assignment().await?.name;
    let form = Form::read(&desk, request).await?;
    let made = async {
        let Download { response, notes } = match form.whole()?.action() {
            "csv" | "fill" => gradebook(&desk, &form).await?,
            "reports" => reports(&desk, &name).await?,
            "sources" => sources(&desk, &name).await?,
            "report" => {
                let Report { page, notes } = desk.staff.report(ReportSubject::Class(desk.scope()?)).await?;
                Download { response: attachment(&format!("{name}.html"), page), notes }
            }
            _ => return Err(Form::unknown_action()),
        };
        // A download has no place for words, so they come first.
        let notes =
            Notes::from_iter(notes.iter().map(|note| note.reworded(|text| form.uploads.unprefixed(text))));
        let question = Question {
            title: "Before you use this file",
            touches: note_list(&notes),
            yes: "Download it",
            back: links::grid(&name).on("/files"),
        };
        let asking = if notes.is_empty() { None } else { desk.ask_first(&form, question).await? };
        Ok(asking.map_or(response, IntoResponse::into_response))
    };
    match made.await {
        Ok(response) => Ok(response),
        Err(error) => Ok(refused(page(&desk, &form.refusing(error)?).await)?.into_response()),
    }
}

async fn gradebook(desk: &Desk, form: &Form) -> Result<Download> {
    let Gradebook { assignment, marks, mut notes } =
        desk.staff.gradebook(GradebookQuery::all(desk.scope()?)).await?;
    notes.extend(marks.iter().filter_map(Mark::why_unsettled));
    if form.action() == "csv" {
        return Ok(Download {
            response: attachment(&format!("{}.csv", assignment.name), plain_csv(&marks)),
            notes,
        });
    }
    let export = form.uploads.required("export")?;
    let out_of = form.optional("out_of", Points::parse)?;
    let limits = desk.limits();
    let platform = form.text("format").to_owned();
    let column = form.words("column");
    let mut runs = HashMap::new();
    for run in Vec::from_iter(marks.iter().flat_map(Mark::main_runs).filter(|_| platform == "moodle")) {
        runs.insert(run, report_of(desk, run).await?);
    }
    let file_name = format!("{}-{platform}.csv", assignment.name);
    let filled = blocking(move |_| {
        let column = column.as_deref().map_or(Column::ForAssignment(assignment.name.as_str()), Column::Named);
        match platform.as_str() {
            "moodle" => moodle::fill(&export, &marks, &runs, &assignment.rules, out_of, limits),
            "blackboard" => blackboard::fill(&export, &marks, column, out_of, limits),
            _ => canvas::fill(&export, &marks, column, out_of, limits),
        }
    });
    let filled = filled.await.map_err(blame("export"))?;
    if filled.matches_nobody {
        return Err(Error::invalid(
            "export",
            "no row of it matches anybody's work here, so nothing is filled in; is it the right class's?",
        ));
    }
    Ok(Download {
        response: attachment(&file_name, filled.bytes),
        notes: filled.notes.into_iter().chain(notes).collect(),
    })
}

async fn report_of(desk: &Desk, run: RunId) -> Result<RunReport> {
    let shown = desk.staff.shown_run(run).await?;
    let mut failed_sample = None;
    if let Some(case) = FailedSample::first_of(shown.cases).filter(|_| FailedSample::is_in(&shown.run)) {
        let input = desk.input_piece(run, case.sequence, 0).await?.unwrap_or_default();
        failed_sample = Some(FailedSample { case, input: encoding::decode(&input).into() });
    }
    Ok(RunReport { run: shown.run, failed_sample })
}

/// A zip that grows on disk.
struct Archive(ZipWriter<File>);

impl Archive {
    fn new(desk: &Desk) -> Result<Self> {
        let scratch = desk.web.service.scratch();
        let file = std::fs::create_dir_all(scratch).and_then(|()| tempfile::tempfile_in(scratch));
        Ok(Self(ZipWriter::new(file.map_err(disk_error)?)))
    }

    fn add(&mut self, path: &std::path::Path, bytes: &[u8]) -> Result<()> {
        let started = self.0.start_file_from_path(path, SimpleFileOptions::default()).map_err(Into::into);
        started.and_then(|()| self.0.write_all(bytes)).map_err(disk_error)
    }

    fn finish(self, name: &str, notes: Notes) -> Result<Download> {
        let mut file = self.0.finish().map_err(|error| disk_error(error.into()))?;
        file.rewind().map_err(disk_error)?;
        Ok(Download { response: attachment(name, streamed(file)), notes })
    }
}

async fn reports(desk: &Desk, name: &AssignmentName) -> Result<Download> {
    let Gradebook { marks, mut notes, .. } = desk.staff.gradebook(GradebookQuery::all(desk.scope()?)).await?;
    let students = Vec::from_iter(marks.iter().map(|mark| mark.student.as_str()));
    let mut archive = Archive::new(desk)?;
    for (mark, file_name) in marks.iter().zip(safe_names(&students)) {
        let report = desk.staff.report(ReportSubject::Student(desk.scope()?, mark.student.clone())).await?;
        archive.add(format!("{file_name}.html").as_ref(), &report.page)?;
        notes.extend(report.notes);
    }
    let mut seen = std::collections::HashSet::new();
    notes.retain(|note| seen.insert(note.clone()));
    archive.finish(&format!("{name}-reports.zip"), notes)
}

async fn sources(desk: &Desk, name: &AssignmentName) -> Result<Download> {
    let WorkThatCounts { work, notes } = desk.staff.counted_work(&desk.scope()?).await?;
    let mut archive = Archive::new(desk)?;
    for (CountedWork { run, .. }, folder) in work.iter().zip(work_folders(&work)) {
        let sources = desk.staff.source(*run).await?;
        sources
            .files()
            .zip(safe_paths(&sources))
            .try_for_each(|(file, path)| archive.add(&folder.join(path), &file.source))?;
    }
    archive.finish(&format!("{name}-work.zip"), notes)
}

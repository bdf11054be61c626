//! Lays a task's page out. After an action, a script takes each `data-region` from the new page and leaves the editor alone.

use axum::http::StatusCode;
use maud::{Markup, html};

use super::form::{Action, too_large_an_upload};
use super::outcome::{self, TaskOutcome};
use super::{history, languages, statement};
use crate::model::{
    Assignment, DraftFile, DraftId, Limit, Limits, PartStanding, Points, Result, RunId, TaskName, Verdict,
    random_hex, text,
};
use crate::report::{commented_source, time};
use crate::scoring::Section;
use crate::service::{Caller, Student, Task};
use crate::web::failure::PageResult;
use crate::web::layout::{Page, in_textarea};
use crate::web::links::{self, Asked};
use crate::web::{results, standing};

/// How many submissions are listed, unless all are asked for.
const RECENT: usize = 10;
const MOST_LISTED: usize = 1000;

/// A sentence or two above the outcome.
pub struct Notice(Markup);

impl Notice {
    pub fn info(message: Markup) -> Self {
        Self(html! { p.notice { (message) } })
    }

    pub fn plain(message: &str) -> Self {
        Self::info(html! { (message) })
    }

    pub fn bad(message: Markup) -> Self {
        Self(html! { p #problem.notice.bad { (message) } })
    }

    pub fn kept_other() -> Self {
        Self::plain(
            "Two tabs or computers had different drafts. The other draft is kept under Earlier drafts.",
        )
    }
}

/// What a page shows because of the form that was just sent.
#[derive(Default)]
pub struct Extras {
    pub notices: Vec<Notice>,
    /// In place of a submission's result.
    pub outcome: Option<TaskOutcome>,
    /// The student's own input.
    pub input: String,
    /// What was typed and could not be saved, with the draft that it was made from.
    pub unsaved: Option<(DraftFile, Option<DraftId>)>,
    /// The draft is no longer what was typed.
    pub is_replaced: bool,
    pub has_kept_other: bool,
}

pub async fn page(student: &Student, asked: &Asked, extras: Extras, limits: Limits) -> PageResult {
    let caller = Caller::Student(student.clone());
    let name = asked.task()?;
    if let Some(run) = asked.run.filter(|_| asked.wait) {
        results::progress_of(&caller, RunId(run), true).await?;
    }
    let task = student.task(&name, if asked.all { MOST_LISTED } else { RECENT }).await?;
    let name = TaskName { part: Some(task.part.clone()), ..name };
    let (file, base) = match (&extras.unsaved, &task.draft) {
        (Some(unsaved), _) => unsaved.clone(),
        (None, Some(draft)) => (draft.file.clone(), Some(draft.id)),
        (None, None) => (starting_point(student, &name, &task).await?, None),
    };
    let again = links::task(&name);
    let outcome = match &extras.outcome {
        Some(outcome) => outcome::render(outcome, &task.own, &again),
        None => submission(student, &task, asked.run.map(RunId), &file, &again).await?,
    };
    let main = html! {
        div #standing data-region { (heading(&task)) }
        div.panes {
            section.statement tabindex="0" aria-label="The statement" { (statement::render(&task)) }
            form #work method="post" action={ (again) "#outcome" } enctype="multipart/form-data" autocomplete="off"
                tabindex="-1" aria-label="Your program" data-draft=(links::draft(&name)) {
                input type="hidden" name="student" value=(student.id());
                input type="hidden" name="base" value=[base];
                input type="hidden" name="editor" value=(random_hex(8)?);
                input type="hidden" name="request" value=(random_hex(8)?);
                (editor(&task, &file, &extras, limits))
                div #outcome data-region tabindex="-1" {
                    div #notices { @for Notice(notice) in &extras.notices { (notice) } }
                    (outcome)
                }
                div #history data-region { (history::render(&task, &again)) }
            }
        }
    };
    let title = match task.own.assignment().parts.len() {
        1 => name.assignment.to_string(),
        _ => format!("{}: {}", name.assignment, task.titles.of(&task.part)),
    };
    Ok(Page {
        status: StatusCode::OK,
        title,
        reader: None,
        has_editor: true,
        is_home: false,
        is_wide: false,
        main,
    }
    .read_by(&caller)
    .await?)
}

/// For one who has no draft: their latest work, which came some other way, or else the starter code.
async fn starting_point(student: &Student, name: &TaskName, task: &Task) -> Result<DraftFile> {
    Ok(match task.submissions.first() {
        Some((latest, _)) => student.source(latest.run).await?.into(),
        None => {
            let empty = || DraftFile::new(task.usual_file_name.as_deref().unwrap_or(""), "");
            student.starter_draft(name).await?.unwrap_or_else(empty)
        }
    })
}

fn own_part(task: &Task) -> Option<&PartStanding> {
    task.own.standing().parts.iter().find(|own| own.part == task.part)
}

fn heading(task: &Task) -> Markup {
    let Assignment { name, rules, .. } = task.own.assignment();
    let standing = task.own.standing();
    html! {
        h1 { (name) @if rules.exam { " " span.badge { "Exam" } } }
        ul.facts {
            (standing::dates(standing, rules))
            @if let Some(part) = own_part(task).filter(|_| standing.is_open) { li { (standing::attempts(part)) } }
            @match task.own.published() {
                Some(published) => { li { "Published mark " (standing::mark(published)) } (standing::change_since_publishing(task.own.marks())) },
                None => li { @if standing.score.is_some() { "So far " } (standing::so_far(standing)) },
            }
        }
        a.to-editor href="#work" { "Go to the editor" }
        @if standing.parts.len() > 1 { nav.tabs aria-label="Parts" { @for part in &standing.parts {
            a href=(links::part(name, Some(&part.part))) aria-current=[(part.part == task.part).then_some("page")] {
                (task.titles.of(&part.part)) " " span.aside { (standing::part_score(part, standing)) }
            }
        } } }
    }
}

fn editor(task: &Task, file: &DraftFile, extras: &Extras, limits: Limits) -> Markup {
    let standing = task.own.standing();
    let tests_to_try = if task.has_samples { "the samples" } else { "the visible tests" };
    let can_be_tried = task
        .statement
        .iter()
        .any(|section| matches!(section, Section::Sample { .. } | Section::CodeTests(_)));
    let has_no_attempts = own_part(task).and_then(|part| part.attempts_left).is_some_and(|left| left <= 0);
    html! {
        div.toolbar {
            @if standing.parts.len() > 1 { strong { (task.titles.of(&task.part)) } }
            (languages::select(task,  &file.file_name))
            span #saving.aside role="status" {
                @if extras.unsaved.is_some() { "Not saved" } @else if task.draft.is_some() { "Draft saved" }
            }
        }
        textarea #source.code name="source" rows="18" wrap="off" aria-label="Your program's source" spellcheck="false"
            autocapitalize="off" placeholder="Type or paste your program here, or drop its file."
            data-replaced[extras.is_replaced] data-unsaved[extras.unsaved.is_some()] { (in_textarea(&file.source)) }
        p #keys.aside { "Ctrl+Enter tries " (tests_to_try) ". Tab indents; Esc and then Tab leaves the editor." }
        div #other-files data-region { (other_files(file)) }
        div.actions {
            @if can_be_tried { (Action::TrySamples.button(format!("Try {tests_to_try}"))) }
            (Action::Submit(Vec::new()).button("Submit"))
            span.task-stand-in { (Action::Save.button("Save, or upload the file")) }
            label.upload { span { "Upload a file or zip" }
                input #files type="file" name="files" multiple data-most-bytes=(limits.get(Limit::UploadBytes));
            }
            template #too-large { (too_large_an_upload(limits).message) }
        }
        div #limits data-region {
            @if !standing.is_open { p.notice.warning {
                "This assignment has closed, so only your teacher can add a submission now. You can still try your program."
            } } @else if has_no_attempts { p.notice.warning {
                "You have used all your attempts. You can still try your program, or ask your teacher for another attempt."
            } }
        }
        details #own-input open[!extras.input.is_empty() || !can_be_tried] {
            summary { @if task.takes_calls { "Your own call" } @else { "Your own input" } }
            textarea #input.code name="input" rows="3" aria-label="Your own input" spellcheck="false"
                placeholder=[task.takes_calls.then_some("Call one of your functions, as in name(2, 'text')")] { (in_textarea(&extras.input)) }
            div.actions { (Action::TryOwnInput.button(if task.takes_calls { "Try your call" } else { "Try your input" })) }
        }
    }
}

fn other_files(file: &DraftFile) -> Markup {
    html! { @if !file.others.is_empty() {
        p.aside {
            "The editor holds " (text::printable(&file.file_name)) ". These files are sent with your program. To change any of them, upload them all again."
        }
        @for other in &file.others { details { summary { (text::printable(&other.file_name)) } (commented_source(other, &[])) } }
        div.actions { (Action::RemoveOtherFiles.button("Remove these files")) }
    } }
}

/// The one that is asked for, or else the latest.
async fn submission(
    student: &Student,
    task: &Task,
    asked: Option<RunId>,
    file: &DraftFile,
    again: &str,
) -> PageResult<Markup> {
    let asked = task.submissions.iter().find(|(own, _)| Some(own.run) == asked);
    let Some((own, run)) = asked.or(task.submissions.first()) else { return Ok(html! {}) };
    let progress = match run.is_finished() {
        true => None,
        false => Some(results::progress_of(&Caller::Student(student.clone()), run.id, false).await?),
    };
    let is_in_editor = run.verdict == Some(Verdict::CompileError)
        && DraftFile::from(student.source(run.id).await?).source == file.source;
    let penalty = task.own.assignment().rules.late_penalty;
    let heading = html! {
        h2 {
            "Attempt " @if let Some((number, _)) = history::find(task, run.id) { (number) } " "
            span.aside { (time(own.handed_in)) }
        }
        @if let Some(seconds) = own.late_seconds { p.late {
            "This submission was " (text::how_late(seconds))
            @if penalty > Points::ZERO { ", so your mark gets " (penalty) "% less than its score" } "."
        } }
    };
    Ok(outcome::of_submission(heading, run, progress.as_ref(), is_in_editor, again))
}

//! Lays a task's page out. After an action, a script takes each `data-region` from the new page and leaves the editor alone.

use axum::http::StatusCode;
use maud::{Markup, html};

use super::outcome::{self, TaskOutcome};
use super::workspace::{self, EditorContents};
use super::{history, languages, released, statement};
use crate::model::{
    Assignment, DraftFile, DraftId, Limits, Points, Result, RunId, TaskName, Verdict, random_hex, text,
};
use crate::report::time;
use crate::service::{Caller, Student, Task};
use crate::web::failure::PageResult;
use crate::web::layout::Page;
use crate::web::links::{self, Asked};
use crate::web::{messages, news, replay, results, standing};

/// How many submissions are listed, unless all are asked for.
const RECENT: usize = 10;
const MOST_LISTED: usize = 1000;

/// What a message, a change of time or the end of a test can change.
const NEWS_REGIONS: &str = "#standing, #messages, #submitting, #limits, #history";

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
    // The stamp is read first, so that a change made while the page is put together is fetched again.
    let news = student.news(&name.assignment).await?;
    let task = student.task(&name, if asked.all { MOST_LISTED } else { RECENT }).await?;
    let name = TaskName { part: Some(task.part.clone()), ..name };
    let (file, base) = match (&extras.unsaved, &task.draft) {
        (Some(unsaved), _) => unsaved.clone(),
        (None, Some(draft)) => (draft.file.clone(), Some(draft.id)),
        (None, None) => (starting_point(student, &name, &task).await?, None),
    };
    let again = links::task(&name);
    let outcome = match &extras.outcome {
        Some(outcome) => outcome::render(outcome, &task, &name, limits),
        None => submission(student, &task, asked.run.map(RunId), &file, &again).await?,
    };
    let contents = EditorContents {
        file: &file,
        own_input: &extras.input,
        is_replaced: extras.is_replaced,
        is_unsaved: extras.unsaved.is_some(),
    };
    let has_several_parts = task.own.assignment().parts.len() > 1;
    let main = html! {
        div #standing data-region { (heading(&task)) (news::of_assignment(&name.assignment, &news, &again, NEWS_REGIONS)) }
        div.panes {
            section.statement tabindex="0" aria-label="The statement" {
                div #messages { (messages::list(&news.clarifications)) (released::render(&task, &name)) }
                (statement::render(&task))
                (messages::question_form(&TaskName { part: name.part.clone().filter(|_| has_several_parts), ..name.clone() }))
            }
            form #work method="post" action={ (again) "#outcome" } enctype="multipart/form-data" autocomplete="off"
                tabindex="-1" aria-label="Your program" data-draft=(links::draft(&name)) data-takes-calls[task.takes_calls] {
                input type="hidden" name="student" value=(student.id());
                input type="hidden" name="base" value=[base];
                input type="hidden" name="editor" value=(random_hex(8)?);
                input type="hidden" name="request" value=(random_hex(8)?);
                (workspace::render(&task, contents, limits))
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
        is_bare: false,
        main,
    }
    .read_by(&caller)
    .await?)
}

/// What the editor holds for a student who has no draft: their latest submission, such as an imported one, or else the
/// starter code.
async fn starting_point(student: &Student, name: &TaskName, task: &Task) -> Result<DraftFile> {
    Ok(match task.submissions.first() {
        Some((latest, _)) => student.source(latest.run).await?.into(),
        None => {
            let empty = || languages::empty_program(task, task.usual_file_name.as_deref().unwrap_or(""));
            student.starter_draft(name, None).await?.unwrap_or_else(empty)
        }
    })
}

fn heading(task: &Task) -> Markup {
    let Assignment { name, rules, .. } = task.own.assignment();
    let standing = task.own.standing();
    html! {
        h1 { (name) (standing::badges(rules)) }
        ul.facts {
            (standing::dates(standing, rules))
            @if let Some(part) = standing.part(&task.part).filter(|_| standing.is_open) { li { (standing::attempts(part)) } }
            @match task.own.published() {
                Some(published) => { li { a href=(links::marks(name)) { "Published mark" } " " (standing::mark(published)) } (standing::change_since_publishing(task.own.marks())) },
                None => li { @if standing.score.is_some() { "So far " } (standing::so_far(standing)) },
            }
            @if rules.scoreboard.is_some() { li { a href=(links::scoreboard(name)) { "Scoreboard" } } }
        }
        a.to-editor href="#work" { "Go to the editor" }
        @if standing.parts.len() > 1 { nav.tabs aria-label="Parts" { @for part in &standing.parts {
            a href=(links::part(name, Some(&part.part))) aria-current=[(part.part == task.part).then_some("page")] {
                (task.titles.of(&part.part)) " " span.aside { (standing::part_score(part, standing)) }
            }
        } } }
    }
}

/// The result of the submission that the address names, or else of the latest one.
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
    let has_failed = run.verdict.is_some_and(|verdict| !verdict.passed()) || run.counterexample().is_some();
    let shown = if has_failed { Some(student.shown_run(run.id).await?) } else { None };
    let replays =
        shown.as_ref().map(|shown| replay::buttons_for(shown, &task.all_languages)).unwrap_or_default();
    let is_in_editor = run.verdict == Some(Verdict::CompileError)
        && shown.and_then(|shown| shown.source).is_some_and(|source| DraftFile::from(source) == *file);
    let heading = html! {
        h2 {
            "Attempt " @if let Some((number, _)) = history::find(task, run.id) { (number) } " "
            span.aside { (time(own.handed_in)) @if let Some(partner) = &own.partner { ", by " (text::printable(partner)) } }
            @if let Some(kind) = own.kind.in_words() { " " span.badge { (kind) } }
        }
        @if let Some(seconds) = own.late_seconds { p.late {
            "This submission was " (text::how_late(seconds))
            @if own.cost.penalty > Points::ZERO && seconds > 0 { ", so your mark gets " (own.cost.penalty) "% less than its score" } "."
            @if own.cost.late_days > 0 && seconds > 0 { " If it counts, it uses " (text::count(own.cost.late_days, "late day")) "." }
        } }
    };
    Ok(outcome::of_submission(heading, run, progress.as_ref(), is_in_editor, replays, again))
}

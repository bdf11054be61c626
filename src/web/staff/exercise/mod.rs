//! The exercise editor. Every button sends the whole form, which is kept as a draft until it is saved.

mod fields;
mod view;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use maud::{Markup, html};

use self::fields::{FormSection, OthersChanges, changed_sections};
use self::view::EditorPage;
use super::background::TaskProgress;
use super::fields::{button, hidden};
use super::form::{Form, blame};
use super::links;
use super::problem::versions::after_saving;
use super::staff_request::{Reply, StaffRequest};
use crate::authoring::{Exercise, ExerciseError, ExerciseTrial, TestForm, library};
use crate::formats::files::read_file;
use crate::formats::problems::is_a_picture;
use crate::model::text::{file_link, list, shorten};
use crate::model::{
    AddedProblem, DATA_FILE_BYTES, Digest, Error, MOST_DATA_FILES, Notes, Replacing, Result, SuiteName,
    random_hex,
};
use crate::report::time;
use crate::service::Teacher;
use crate::web::attachments::file_of_a_statement;
use crate::web::layout::Page;

/// One request to the editor.
struct Editor {
    request: StaffRequest,
    teacher: Teacher,
    /// `None` for a new exercise.
    problem: Option<SuiteName>,
}

/// The problem as it is stored now.
struct StoredForm {
    form: Form,
    is_whole: bool,
    replacing: Replacing,
}

pub async fn show(request: StaffRequest) -> Result<Page> {
    let editor = Editor::new(request)?;
    let mut stored = editor.stored().await?;
    stored.form.set("draft", random_hex(8)?);
    let draft = editor.teacher.exercise_draft(&editor.request.browser, editor.draft_name()).await?;
    let draft = draft.filter(|_| !editor.request.asked.is_on("another"));
    let Some((saved, values)) =
        draft.and_then(|(saved, json)| Some((saved, serde_json::from_str(&json).ok()?)))
    else {
        return editor.page(editor.view(&stored, &stored.form)).await;
    };
    let form = Form { values, ..Form::default() };
    let notice = html! { div #restored.notice role="status" {
        p { "This is your unsaved draft from " (time(saved)) "." }
        div.actions {
            (button(&links::editor(editor.problem.as_ref()), "discard", "Discard it", hidden("draft", form.text("draft"))))
            @if editor.problem.is_none() { a.button href=(links::editor(None).with("another", "on")) { "Keep it, and start another exercise" } }
        }
    } };
    editor.page(EditorPage { notice, ..editor.view(&stored, &form) }).await
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Response> {
    let editor = Editor::new(request)?;
    let mut form = Form::read(&editor.request, incoming).await?;
    if form.action() == "discard" {
        editor.set_draft(&form, None).await?;
        return Ok(Reply::GoTo(links::editor(editor.problem.as_ref()).to_string()).into_response());
    }
    // The script sends these two while the teacher types, and puts the replies into the page.
    if form.action() == "draft" {
        editor.keep_draft(&form).await?;
        return Ok(Html(view::preview(&form).into_string()).into_response());
    }
    if form.action() == "results" {
        return Ok(
            Html(view::trial_parts(&form, &editor.try_out(&form).await?).into_string()).into_response()
        );
    }

    let changed = editor.apply_buttons(&mut form).await;
    editor.keep_draft(&form).await?;
    if changed.is_ok() && ["save", "try"].contains(&form.action()) {
        let request = editor.request.clone();
        let save = |_, counter| async move { Box::pin(editor.save(form, &counter)).await };
        return Ok(request.run_in_background("Checking and saving the exercise", save).into_response());
    }
    let stored = editor.stored().await?;
    if let Err(error) = changed {
        return Ok(editor.refuse(&stored, &form, error.into()).await.into_response());
    }
    let trial =
        if form.action() == "check" && stored.is_whole { Some(editor.try_out(&form).await?) } else { None };
    Ok(editor.page(EditorPage { trial: trial.as_ref(), ..editor.view(&stored, &form) }).await.into_response())
}

/// A file that the form names, for the preview and the list of files.
pub async fn attached_file(request: StaffRequest) -> Result<Response> {
    let teacher = request.teacher()?;
    let no_file = || Error::not_found("the exercise has no file of that name");
    let digest = hex::FromHex::from_hex(request.asked.text("digest")).map(Digest).map_err(|_| no_file())?;
    teacher.file_piece(digest, 0).await?.ok_or_else(no_file)?;
    Ok(file_of_a_statement(request.asked.text("name"), teacher.file_head(digest, DATA_FILE_BYTES).await?))
}

impl Editor {
    fn new(request: StaffRequest) -> Result<Self> {
        let teacher = request.teacher()?;
        let problem = request.asked.optional("suite", SuiteName::new)?;
        Ok(Self { request, teacher, problem })
    }

    fn draft_name(&self) -> &str {
        self.problem.as_ref().map_or("", SuiteName::as_str)
    }

    /// A form in which nothing has been changed is no draft.
    async fn keep_draft(&self, form: &Form) -> Result<()> {
        if changed_sections(form).is_empty() {
            return self.set_draft(form, None).await;
        }
        let is_content = |(name, _): &&(String, String)| !["do", "request", "held"].contains(&name.as_str());
        let content =
            serde_json::to_string(&Vec::from_iter(form.values.iter().filter(is_content))).unwrap_or_default();
        self.set_draft(form, Some((content, fields::digests(form)))).await
    }

    async fn set_draft(&self, form: &Form, draft: Option<(String, Vec<Digest>)>) -> Result<()> {
        let id = shorten(form.text("draft"), 64).into();
        self.teacher.set_exercise_draft(&self.request.browser, self.draft_name().into(), id, draft).await
    }

    async fn stored(&self) -> Result<StoredForm> {
        let Some(name) = &self.problem else {
            let blank =
                Exercise { tests: vec![fields::new_test(TestForm::Input, true)], ..Exercise::default() };
            return Ok(StoredForm {
                form: fields::filled_in(&blank),
                is_whole: true,
                replacing: Replacing::Nothing,
            });
        };
        let problem = self.teacher.stored_problem(name).await?;
        Ok(StoredForm {
            form: fields::filled_in(&Exercise::load(&self.teacher, &problem).await?),
            is_whole: Exercise::can_hold_all_of(&problem),
            replacing: Replacing::Revision(problem.revision),
        })
    }

    fn view<'a>(&'a self, stored: &StoredForm, form: &'a Form) -> EditorPage<'a> {
        let problem = self.problem.as_ref();
        EditorPage {
            request: &self.request,
            problem,
            is_whole: stored.is_whole,
            form,
            trial: None,
            test_at_fault: None,
            notice: html! {},
        }
    }

    async fn page(&self, view: EditorPage<'_>) -> Result<Page> {
        let title = match &self.problem {
            Some(name) => format!("Edit {}", self.teacher.problem_title(name).await?),
            None => "Write an exercise".into(),
        };
        self.request.page(&title, view.render()).await
    }

    async fn refuse(
        &self,
        stored: &StoredForm,
        form: &Form,
        ExerciseError { test, error }: ExerciseError,
    ) -> Result<Page> {
        let form = form.refusing(error)?;
        let page = self.page(EditorPage { test_at_fault: test, ..self.view(stored, &form) }).await?;
        Ok(Page { status: StatusCode::BAD_REQUEST, ..page })
    }

    /// Adds and removes tests and files, as the button that was pressed says.
    async fn apply_buttons(&self, form: &mut Form) -> Result<()> {
        if let Ok(kind) = form.text("add").parse() {
            let test = fields::new_test(kind, form.all("test").next().is_none());
            fields::add_test(form, &random_hex(4)?, &test);
        }
        if let Some(key) = form.words("remove") {
            fields::remove_test(form, &key);
        }
        let mut files = fields::files(form);
        files.retain(|file| file.name != form.text("remove_file"));
        fields::set_files(form, &files);
        form.values.retain(|(name, _)| !["add", "remove", "remove_file"].contains(&name.as_str()));

        let attached = self.attach(form).await.map_err(blame("files"));
        form.release(&self.request);
        form.uploads = Default::default();
        attached
    }

    async fn attach(&self, form: &mut Form) -> Result<()> {
        let Some(chosen) = form.whole()?.uploads.path("files") else { return Ok(()) };
        let uploaded = walkdir::WalkDir::new(chosen).sort_by_file_name().into_iter().flatten();
        for entry in uploaded.filter(|entry| entry.file_type().is_file()) {
            let name = entry.file_name().to_string_lossy();
            // A link in Markdown cannot have a space in it.
            let path = if is_a_picture(&name) { name.replace(' ', "-") } else { format!("files/{name}") };
            let mut files = fields::files(form);
            files.retain(|file| file.name != path);
            if files.iter().filter(|file| file.name.starts_with("files/")).count() >= MOST_DATA_FILES {
                return Err(Error::limit(format!(
                    "an exercise may have at most {MOST_DATA_FILES} data files"
                )));
            }
            let bytes = read_file(entry.path(), self.request.limits())?;
            files.push(self.teacher.keep_file(path.clone(), &bytes).await?);
            fields::set_files(form, &files);
            if is_a_picture(&name) && !form.text("statement").contains(&path) {
                form.set(
                    "statement",
                    format!("{}\n\n!{}\n", form.text("statement").trim_end(), file_link(&path)),
                );
            }
        }
        Ok(())
    }

    async fn try_out(&self, form: &Form) -> Result<ExerciseTrial> {
        let name = self.problem.clone().map_or_else(|| SuiteName::new("a new exercise"), Ok)?;
        Ok(match fields::read(form) {
            Ok(exercise) => Box::pin(exercise.try_out(&self.teacher, &name)).await,
            Err(error) => ExerciseTrial { refusal: Some(error.into()), ..ExerciseTrial::default() },
        })
    }

    async fn save(&self, mut form: Form, counter: &TaskProgress) -> Result<Reply> {
        let stored = self.stored().await?;
        let others = fields::merge(&mut form, &stored.form);
        if let (Some(name), false) = (&self.problem, others.taken.is_empty() && others.clashing.is_empty()) {
            self.keep_draft(&form).await?;
            let page = self
                .page(EditorPage { notice: others_changes(name, &others), ..self.view(&stored, &form) })
                .await?;
            return Ok(Reply::Page(Page { status: StatusCode::CONFLICT, ..page }));
        }
        let added = match Box::pin(self.store(&stored, &form)).await {
            Ok(added) => added,
            Err(error) => return self.refuse(&stored, &form, error).await.map(Reply::Page),
        };
        self.set_draft(&form, None).await?;
        let name = &added.problem.suite.name;
        if form.action() == "try" {
            return self.request.done(links::suite(name).on("/suite/try"), &added.in_words(), &added.notes);
        }
        after_saving(&self.request, name, &added.in_words(), &added.notes, counter).await
    }

    async fn store(&self, stored: &StoredForm, form: &Form) -> Result<AddedProblem, ExerciseError> {
        let title =
            form.words("title").ok_or_else(|| Error::invalid("title", "give the exercise a title"))?;
        let exercise = fields::read(form)?;
        let Some(name) = &self.problem else {
            let name = self.teacher.own_name_for(&library::name_for_own_exercise(&title)?).await?;
            if self.teacher.problem_source(&name).await?.is_some() {
                let cause = format!(
                    "you already have a problem named {name}; change this title, or edit that problem instead"
                );
                return Err(Error::invalid("title", cause).into());
            }
            return exercise.save(&self.teacher, &name, Replacing::Nothing).await;
        };
        let changed = changed_sections(form);
        if stored.is_whole
            && changed.iter().any(|section| ![FormSection::Title, FormSection::Statement].contains(section))
        {
            return exercise.save(&self.teacher, name, stored.replacing).await;
        }
        let unchanged = changed.is_empty();
        let problem = match unchanged {
            true => self.teacher.problem(name.as_str()).await?,
            false => self.teacher.set_statement(name, &exercise.markdown(), stored.replacing).await?,
        };
        Ok(AddedProblem { problem, unchanged, statement_only: !unchanged, notes: Notes::new() })
    }
}

fn others_changes(name: &SuiteName, OthersChanges { taken, clashing }: &OthersChanges) -> Markup {
    let titles = |sections: &[FormSection]| list(sections.iter().map(|section| section.title()), "and");
    html! { div #problem.notice.warning role="alert" {
        p { strong { "Another teacher saved this problem while you were editing it, so your changes are not saved yet." } " Everything that you typed is still here." }
        @if !taken.is_empty() { p { "They changed " (titles(taken)) ", and those changes are now in this form too." } }
        @if !clashing.is_empty() { p {
            "You both changed " (titles(clashing)) ". This form has your version, and saving it replaces theirs. "
            a href=(links::suite(name)) target="_blank" { "See their version in a new tab" } "."
        } }
        p { "Check the form, and then save again." }
    } }
}

//! Does what a task's form asks for.

use axum::http::StatusCode;
use jiff::Timestamp;

use super::form::{Action, TaskForm, too_large, too_large_an_upload};
use super::languages::choice_for;
use super::outcome::TaskOutcome;
use super::view::{Extras, Notice};
use crate::formats::hand_ins::read_typed;
use crate::model::encoding::decode;
use crate::model::{
    DraftFile, Edit, Limit, Limits, NewConsole, NewSubmission, NewTry, Result, Run, RunId, SHEET_BY_NAME,
    SHEET_IN_ORDER, Scope, SourceFile, Sources, TaskName, Warning, Work, text,
};
use crate::runner::languages::Languages;
use crate::service::Student;
use crate::source::split_tokens;
use crate::web::failure::{Failure, PageResult};

/// One sending of a task's form, and what is to be shown for it.
pub struct Request {
    pub student: Student,
    pub name: TaskName,
    pub limits: Limits,
    pub languages: Languages,
    pub extras: Extras,
}

/// How a [`Request`] has ended.
pub enum Done {
    Shown,
    Submitted { run: RunId, is_repeat: bool },
}

pub(super) fn refuse<T>(message: &str) -> PageResult<T> {
    Err(Failure::new(StatusCode::BAD_REQUEST, message))
}

/// `main.py is`, or `main.py and dice.py are`.
pub(super) fn subject_and_verb(names: &[impl AsRef<str>]) -> String {
    let names = Vec::from_iter(names.iter().map(AsRef::as_ref));
    format!("{} {}", text::some_of(&names), if names.len() == 1 { "is" } else { "are" })
}

/// Without `own_input`, the try runs the samples and visible tests.
pub async fn new_try(
    student: &Student,
    name: &TaskName,
    program: Sources,
    own_input: Option<&str>,
) -> Result<NewTry> {
    let input =
        own_input.map(|input| SourceFile { file_name: "input".into(), source: input.to_owned().into() });
    let part = student.part(name).await?;
    Ok(NewTry { input, ..NewTry::new(Scope::Assignment(name.assignment.clone()), Some(part), program) })
}

impl Request {
    pub async fn carry_out(&mut self, form: TaskForm, arrived: Timestamp) -> PageResult<Done> {
        let TaskForm { action, typed, edit, request_id, input, uploads, is_cut, .. } = form;
        self.extras.input = input;
        let mut file = match typed {
            Some(typed) => self.save_typed(typed, edit).await?,
            None if is_cut => return Err(too_large(Limit::SourceBytes, "the source file", self.limits)),
            None => self.student.draft(&self.name, None).await?.map(|draft| draft.file).unwrap_or_default(),
        };
        if is_cut
            || uploads.iter().map(|file| file.source.len()).sum::<usize>()
                > self.limits.get(Limit::UploadBytes)
        {
            return Err(too_large_an_upload(self.limits));
        }
        if !uploads.is_empty() {
            match self.take_uploads(&file, uploads).await? {
                Some(uploaded) => file = uploaded,
                // What is in this part's editor is not what they meant to try or submit.
                None => return Ok(Done::Shown),
            }
        }
        match action {
            Action::Save if self.extras.notices.is_empty() => {
                self.extras.notices.push(Notice::plain("Your draft is saved."))
            }
            Action::Save => {}
            Action::Run => self.open_console(file).await?,
            Action::TrySamples => self.run_try(file, None).await?,
            Action::TryOwnInput => self.run_try(file, Some(self.extras.input.clone())).await?,
            Action::TryFailingInput(run) => self.try_failing_input(file, run).await?,
            Action::Submit(accepted) => return self.submit(file, &accepted, &request_id, arrived).await,
            Action::Reopen(run) => {
                self.replace(
                    self.student.source(run).await.map_err(Failure::of_a_run)?.into(),
                    &["That submission"],
                )
                .await?;
            }
            Action::Reset => match self.student.starter_draft(&self.name, Some(&file.file_name)).await? {
                Some(starter) => self.replace(starter, &["The starter code"]).await?,
                None => return refuse("this problem has no starter code in a language that you may use"),
            },
            Action::DeleteFile(place) => self.delete_file(file, place).await?,
            Action::Restore(draft) => match self.student.draft(&self.name, Some(draft)).await? {
                Some(earlier) => self.replace(earlier.file, &["That draft"]).await?,
                None => return refuse("that draft is no longer kept"),
            },
        }
        Ok(Done::Shown)
    }

    /// Saves the typed program as the draft. If saving fails, the page still shows what was typed.
    async fn save_typed(&mut self, typed: DraftFile, edit: Edit) -> PageResult<DraftFile> {
        self.extras.unsaved = Some((typed.clone(), edit.base));
        if Sources::from(typed.clone()).bytes() > self.limits.get(Limit::SourceBytes) {
            let what = if typed.others.is_empty() {
                "the source file"
            } else {
                "the total size of the program's files"
            };
            return Err(too_large(Limit::SourceBytes, what, self.limits)
                .advising("Your program cannot be saved until you shorten it."));
        }
        self.extras.has_kept_other =
            self.student.save_draft(self.name.clone(), typed.clone(), edit).await?.kept_other;
        self.extras.unsaved = None;
        Ok(typed)
    }

    /// `what` names the new texts, for the notice.
    pub(super) async fn replace(
        &mut self,
        file: DraftFile,
        what: &[impl AsRef<str> + Sync],
    ) -> PageResult<()> {
        let saved = self.student.save_draft(self.name.clone(), file, Edit::default()).await?;
        let kept = if saved.kept_other { " The previous text is kept under Earlier drafts." } else { "" };
        self.extras
            .notices
            .push(Notice::plain(&format!("{} now in the editor.{kept}", subject_and_verb(what))));
        self.extras.is_replaced = true;
        Ok(())
    }

    async fn delete_file(&mut self, mut file: DraftFile, place: usize) -> PageResult<()> {
        if !(1..=file.others.len()).contains(&place) {
            return refuse("that file is no longer in your program");
        }
        let name = file.others.remove(place - 1).file_name;
        self.student.save_draft(self.name.clone(), file, Edit::default()).await?;
        let notice = format!("{} is deleted. It is kept under Earlier drafts.", text::printable(&name));
        self.extras.notices.push(Notice::plain(&notice));
        self.extras.is_replaced = true;
        Ok(())
    }

    async fn work(&self, file: DraftFile) -> PageResult<Work> {
        if file.is_blank() && file.has_any_text() {
            return refuse(&format!(
                "your main file, {}, is empty, so nothing was sent. Write your program there, or make another file the main file",
                file.file_name
            ));
        }
        if file.is_blank() {
            return refuse(
                "the editor is empty, so nothing was sent. Type or paste your program, or upload its file",
            );
        }
        match choice_for(&self.languages, &file.file_name).as_str() {
            "" => refuse("choose your program's language, above the editor, and press the button again"),
            SHEET_IN_ORDER | SHEET_BY_NAME if !file.others.is_empty() => {
                refuse("an answer sheet is a single file, so delete the other files first")
            }
            SHEET_IN_ORDER | SHEET_BY_NAME => {
                let limits = self.limits;
                let languages = self.languages.clone();
                Ok(self.student.read_upload(move |_| read_typed(file, limits, &languages)).await?)
            }
            _ => Ok(Work::Program(file.into())),
        }
    }

    async fn program(&self, file: DraftFile) -> PageResult<Sources> {
        match self.work(file).await? {
            Work::Program(program) => Ok(program),
            Work::Sheet(_) => refuse("only a program can be run or tried, not an answer sheet"),
        }
    }

    async fn open_console(&mut self, file: DraftFile) -> PageResult<()> {
        let NewTry { scope, part, program, .. } =
            new_try(&self.student, &self.name, self.program(file).await?, None).await?;
        // A replay has the tests' fixed seeds, so it would not show the game that was just played.
        let is_random = |file: &SourceFile| split_tokens(&decode(&file.source)).contains(&"random");
        let can_trace = self.languages.can_trace(&program.entry.file_name)
            && !program.others.iter().chain([&program.entry]).any(is_random);
        let id = self.student.open_console(NewConsole { scope, part, program }).await?.id().into();
        self.extras.outcome = Some(TaskOutcome::Console { id, can_trace });
        Ok(())
    }

    async fn run_try(&mut self, file: DraftFile, own_input: Option<String>) -> PageResult<()> {
        let program = self.program(file).await?;
        if own_input.as_ref().is_some_and(|input| input.trim().is_empty()) {
            return refuse("type an input under Your own input, and press the button again");
        }
        let can_trace = self.languages.can_trace(&program.entry.file_name);
        let new = new_try(&self.student, &self.name, program, own_input.as_deref()).await?;
        let tried = self.student.try_program(new).await?;
        self.extras.outcome = Some(TaskOutcome::Tried { tried, own_input, can_trace });
        Ok(())
    }

    /// Runs the program in the editor on a submission's failing input, so that the student can see whether it is fixed.
    /// An empty editor is first filled with that submission's program.
    async fn try_failing_input(&mut self, mut file: DraftFile, run: RunId) -> PageResult<()> {
        let Some(example) =
            Run::from(self.student.run(run).await.map_err(Failure::of_a_run)?).counterexample().cloned()
        else {
            return refuse("that submission has no failing input to try");
        };
        if !file.has_any_text() {
            file = self.student.source(run).await?.into();
            self.replace(file.clone(), &["That submission"]).await?;
        }
        self.extras.input.clone_from(&example.input);
        self.run_try(file, Some(example.input)).await
    }

    async fn submit(
        &mut self,
        file: DraftFile,
        accepted: &[Warning],
        request_id: &str,
        arrived: Timestamp,
    ) -> PageResult<Done> {
        let submission = NewSubmission {
            scope: Scope::Assignment(self.name.assignment.clone()),
            part: Some(self.student.part(&self.name).await?),
            author: self.student.id().clone().into(),
            handed_in: None,
            work: self.work(file).await?,
            hunt: false,
        };
        let warnings = self.student.warnings(submission.clone(), arrived, request_id).await?;
        if warnings.iter().any(|warning| !accepted.contains(warning)) {
            self.extras.outcome = Some(TaskOutcome::Warned(warnings));
            return Ok(Done::Shown);
        }
        let receipt = self.student.submit_once(submission, arrived, request_id).await;
        let receipt = receipt.map_err(|error| {
            Failure::from(error).advising("Your program was not submitted, but your draft is saved.")
        })?;
        Ok(Done::Submitted { is_repeat: receipt.unchanged, run: Run::from(receipt.run).id })
    }
}

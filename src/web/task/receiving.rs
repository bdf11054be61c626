//! Receives a task's form, and checks that it belongs to the student who is signed in.

use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::HeaderMap;
use jiff::Timestamp;

use super::form::TaskForm;
use super::languages;
use crate::model::{DraftFile, Error, Limit, Result, StudentId};
use crate::service::{Caller, Student};
use crate::web::Web;
use crate::web::failure::{Failure, PageResult};

/// The time limit for reading a form from somebody who is not signed in. Only a few such forms are read at once.
const STRANGERS_PATIENCE: Duration = Duration::from_secs(60);

/// A form and its student. `student` is `None` unless the form's owner is the one who is signed in.
pub struct Received {
    pub form: TaskForm,
    pub student: Option<Student>,
    /// When the form finished arriving, less the time that the server spent checking the sign-in.
    pub arrived: Timestamp,
}

pub async fn receive(web: &Web, headers: &HeaderMap, body: Body) -> PageResult<Received> {
    let began = Instant::now();
    let limits = web.service.limits();
    let caller = web.caller(headers).await;
    let held_for = began.elapsed();
    let mut form = match caller {
        Ok(_) => TaskForm::read(headers, body, true, limits).await?,
        Err(_) => {
            let busy = || {
                Error::unauthenticated("you are not signed in; go back, copy your program, and sign in again")
            };
            let _place = web.strangers.try_acquire().map_err(|_| busy())?;
            let read = tokio::time::timeout(STRANGERS_PATIENCE, TaskForm::read(headers, body, false, limits));
            read.await.ok().and_then(Result::ok).ok_or_else(busy)?
        }
    };
    let arrived = web.service.now() - held_for;
    if let Some(typed) = &mut form.typed {
        languages::apply_choice(&web.service.languages(), typed, &form.language);
    }
    let student = match caller {
        Err(Error::Unauthenticated(_)) => None,
        caller => {
            own_student(caller, &form).map_err(|error| Failure::from(error).keeping(form.typed_source()))?
        }
    };
    Ok(Received { form, student, arrived })
}

/// `None` if the page was opened by another student than the one who is signed in now.
pub fn own_student(caller: Result<Caller>, form: &TaskForm) -> Result<Option<Student>> {
    let student = caller?.student()?;
    let owner = form.student.as_ref().map(StudentId::new).transpose()?;
    Ok(owner.is_none_or(|owner| student.is(&owner)).then_some(student))
}

/// For a request that a script makes. Gives the student, their program, and the rest of the form.
pub async fn receive_program(
    web: &Web,
    headers: &HeaderMap,
    body: Body,
) -> PageResult<(Student, DraftFile, TaskForm)> {
    let Received { mut form, student, .. } = receive(web, headers, body).await?;
    let student = student.ok_or(Error::unauthenticated("your sign-in has ended"))?;
    let typed = form.typed.take().ok_or_else(|| match form.is_cut {
        true => web.service.limits().refusal(Limit::SourceBytes, "the source file"),
        false => Error::invalid("source", "the form has no program"),
    })?;
    Ok((student, typed, form))
}

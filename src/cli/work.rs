//! Reads the work at a path, for the parts that the judge says an assignment has.

use std::path::Path;

use anyhow::{Result, bail};
use futures_util::TryStreamExt;

use super::{Session, view};
use crate::client::Client;
use crate::formats::hand_ins::{CaseNames, Parts, read_download};
use crate::model::{HandIn, Part, Scope, StudentId, SuiteName};

/// What is shown of one student's files, once the work in them has been sent.
#[derive(Clone)]
pub struct Sent {
    /// Their file or folder.
    pub label: String,
    /// Where the work is in that.
    pub work_label: String,
    /// Given only where there are several.
    pub part: Option<SuiteName>,
    pub handed_in: Option<jiff::Timestamp>,
}

/// Files whose name cannot be a student's id, so that they are nobody's.
pub struct Nameless {
    pub student: String,
    pub label: String,
    pub cause: String,
}

/// The path's work, read for one assignment.
#[derive(Default)]
pub struct Reading {
    pub is_class: bool,
    pub hand_ins: Vec<HandIn>,
    /// One for each of `hand_ins`.
    pub sent: Vec<Sent>,
    pub nameless: Vec<Nameless>,
}

pub fn read(path: &Path, student: Option<StudentId>, parts: Parts, session: &Session) -> Result<Reading> {
    let download = read_download(path, student.map(String::from), &parts, session.limits)?;
    download.notes.iter().for_each(view::note);
    let mut reading = Reading { is_class: download.is_class, ..Reading::default() };
    for files in download.students {
        let (student, label) = (files.student.clone(), files.label.clone());
        match files.read(&parts) {
            Ok(work) => {
                work.notes.iter().for_each(view::note);
                for (hand_in, work_label) in work.hand_ins {
                    let HandIn { label, part, handed_in, .. } = &hand_in;
                    reading.sent.push(Sent {
                        label: label.clone(),
                        work_label,
                        part: part.clone(),
                        handed_in: *handed_in,
                    });
                    reading.hand_ins.push(hand_in);
                }
            }
            Err(cause) => reading.nameless.push(Nameless { student, label, cause: cause.to_string() }),
        }
    }
    if reading.hand_ins.is_empty() && reading.nameless.is_empty() {
        bail!("{} holds no work for that part", path.display());
    }
    Ok(reading)
}

pub async fn parts(
    client: &Client,
    scope: &Scope,
    chosen: Option<SuiteName>,
    with_case_names: bool,
) -> Result<Parts> {
    let assignment = client.assignment(scope.clone()).await?;
    chosen.as_ref().map(|part| assignment.part(part)).transpose()?;
    let mut parts = Vec::new();
    for part in &assignment.parts {
        let names = if with_case_names { case_names(client, part).await? } else { Vec::new() };
        parts.push((part.suite.clone(), CaseNames::new(names)));
    }
    Ok(Parts::new(parts, chosen))
}

/// A student may know no case's name. If the assignment is not open to them, submitting will say why.
pub async fn own_parts(client: &Client, scope: &Scope, chosen: Option<SuiteName>) -> Result<Parts> {
    let mut listed = client.assignments(false).await?.into_iter().map(|listed| listed.assignment);
    let Some(assignment) = listed.find(|own| *scope == Scope::Assignment(own.name.clone())) else {
        return Ok(Parts::new(Vec::new(), chosen));
    };
    chosen.as_ref().map(|part| assignment.part(part)).transpose()?;
    Ok(Parts::new(
        assignment.parts.into_iter().map(|part| (part.suite, CaseNames::default())).collect(),
        chosen,
    ))
}

async fn case_names(client: &Client, part: &Part) -> Result<Vec<String>> {
    let suite = client.suite(&part.suite, Some(part.version)).await?;
    let names = client
        .run_cases(suite.run, None)
        .map_ok(|page| Vec::from_iter(page.into_iter().map(|case| case.name)));
    Ok(names.try_concat().await?)
}

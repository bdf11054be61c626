//! Reads the work at a path, for the parts that the judge says an assignment has.

use std::path::Path;

use anyhow::Result;
use futures_util::TryStreamExt;

use super::{Session, view};
use crate::client::Client;
use crate::formats::hand_ins::{CaseNames, ParsedWork, PartContents, Parts};
use crate::model::{Part, Scope, StudentId, SuiteName, zone};
use crate::runner::languages::Languages;

pub fn read(
    path: &Path,
    student: Option<StudentId>,
    parts: Parts,
    languages: &Languages,
    session: &Session,
) -> Result<ParsedWork> {
    Ok(ParsedWork::of(path, student, &parts, &zone::local(), session.limits, languages, &mut |note| {
        view::notes(&[note])
    })?)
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
        parts.push((
            part.suite.clone(),
            PartContents {
                case_names: CaseNames::new(names),
                starter: client.starter(scope.clone(), Some(part.suite.clone())).await?,
            },
        ));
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
    let mut parts = Vec::new();
    for part in assignment.parts {
        let starter = client.starter(scope.clone(), Some(part.suite.clone())).await?;
        parts.push((part.suite, PartContents { starter, ..PartContents::default() }));
    }
    Ok(Parts::new(parts, chosen))
}

async fn case_names(client: &Client, part: &Part) -> Result<Vec<String>> {
    let suite = client.suite(&part.suite, Some(part.version)).await?;
    let names = client
        .run_cases(suite.run, None)
        .map_ok(|page| Vec::from_iter(page.into_iter().map(|case| case.name)));
    Ok(names.try_concat().await?)
}

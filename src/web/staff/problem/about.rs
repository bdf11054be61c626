//! What several pages say of a problem.

use maud::Markup;

use crate::model::text::{count, list};
use crate::model::{Result, Scope, Suite, SuiteName};
use crate::web::markdown;
use crate::web::staff::links::{self, Address};
use crate::web::staff::staff_request::StaffRequest;

/// Its tests, in a few words.
pub fn about(suite: &Suite) -> String {
    let tests = count(suite.cases, "test");
    match &suite.problems[..] {
        _ if is_own(suite) => tests,
        _ if suite.built_in => format!("{tests}, built in"),
        built_in => format!("{tests} for {}", list(built_in, "and")),
    }
}

pub fn is_own(suite: &Suite) -> bool {
    suite.problems.iter().any(|problem| crate::problems::find(problem).is_err())
}

/// The form that sets it as an assignment.
pub fn to_set(suite: &SuiteName) -> Address {
    links::suite(suite).on("/assignment")
}

/// The problem's statement as HTML, with links to its files.
pub async fn rendered_statement(request: &StaffRequest, suite: &SuiteName) -> Result<Markup> {
    let statement = request.staff.statement(&Scope::Suite(suite.clone())).await?;
    let files = links::suite(suite).on("/suite/file");
    Ok(markdown::render(&statement, &|file| files.clone().with("file", file).to_string()))
}

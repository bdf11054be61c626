//! The pages' addresses. A name goes in the query, since it may hold slashes and dots.

use serde::Deserialize;
use url::form_urlencoded::byte_serialize;

use crate::model::{AssignmentName, Result, RunId, SuiteName, TaskName};
use crate::service::Service;

fn escaped(text: &str) -> String {
    byte_serialize(text.as_bytes()).collect()
}

pub fn sign_in(back_to: &str) -> String {
    if back_to == "/" { "/login".into() } else { format!("/login?next={}", escaped(back_to)) }
}

/// The address to go on to after signing in, which is never another site's.
pub fn within_the_site(address: &str) -> &str {
    let is_plain = address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && address.starts_with('/') && !address.starts_with("//") { address } else { "/" }
}

fn task_query(TaskName { assignment, part }: &TaskName) -> String {
    let part = part.as_ref().map(|part| format!("&part={}", escaped(part.as_str()))).unwrap_or_default();
    format!("assignment={}{part}", escaped(assignment.as_str()))
}

/// Begins school sign-in, if the server has it. With no `next` page, it leads to the form for a class's code. The address
/// is in full, because the cookie must be set on the host that the provider sends people back to.
pub fn school_sign_in(service: &Service, next: Option<&str>, afresh: bool) -> Option<String> {
    let site = service.school_issuer().and(service.site())?;
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    query.extend_pairs([next.map_or(("join", "true"), |next| ("next", next))]);
    query.extend_pairs(afresh.then_some(("afresh", "true")));
    Some(format!("{site}/login/school?{}", query.finish()))
}

pub fn task(name: &TaskName) -> String {
    about_task("/task", name)
}

pub fn part(assignment: &AssignmentName, part: Option<&SuiteName>) -> String {
    task(&TaskName { assignment: assignment.clone(), part: part.cloned() })
}

/// Another page about the same task, such as `/task/start`.
pub fn about_task(path: &str, name: &TaskName) -> String {
    format!("{path}?{}", task_query(name))
}

pub fn scoreboard(assignment: &AssignmentName) -> String {
    format!("/scoreboard?assignment={}", escaped(assignment.as_str()))
}

pub fn statement_file(name: &TaskName, file: &str) -> String {
    format!("/task/file?{}&file={}", task_query(name), escaped(file))
}

pub fn draft(name: &TaskName) -> String {
    about_task("/draft", name)
}

pub fn try_replay(name: &TaskName) -> String {
    about_task("/task/replay", name)
}

/// `address` has a query already.
pub fn with_test(address: &str, test: Option<&str>) -> String {
    test.map_or(address.into(), |test| format!("{address}&test={}", escaped(test)))
}

pub fn marks(assignment: &AssignmentName) -> String {
    format!("/marks?assignment={}", escaped(assignment.as_str()))
}

pub fn run(run: RunId) -> String {
    format!("/runs/{run}")
}

/// The query parameters of the students' pages.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Asked {
    assignment: String,
    part: Option<String>,
    /// The name of a file that the statement links to.
    pub file: String,
    /// The sample or visible test to replay.
    pub test: Option<String>,
    /// Show this run's result, in place of the latest's.
    pub run: Option<i64>,
    /// A browser without scripts asks for a page that is not sent until the run is graded.
    pub wait: bool,
    /// List every submission.
    pub all: bool,
    /// The work that was just sent had been submitted before.
    pub again: bool,
    /// Saving the work moved a different draft to the list of earlier drafts.
    pub kept: bool,
}

impl Asked {
    pub fn names_an_assignment(&self) -> bool {
        !self.assignment.is_empty()
    }

    pub fn task(&self) -> Result<TaskName> {
        Ok(TaskName {
            assignment: AssignmentName::new(&self.assignment)?,
            part: self.part.as_ref().map(SuiteName::new).transpose()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signing_in_never_leads_to_another_site() {
        for address in
            ["https://a.example", "//a.example", "/\\a.example", "/\t/a.example", "", "javascript:1"]
        {
            assert_eq!(within_the_site(address), "/", "{address}");
        }
        assert_eq!(within_the_site("/task?assignment=10A%2Fw"), "/task?assignment=10A%2Fw");
    }
}

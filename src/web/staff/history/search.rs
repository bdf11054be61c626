//! The History page's form, and the search that it asks for.

use jiff::tz::TimeZone;
use maud::{Markup, html};
use strum::IntoEnumIterator;

use crate::model::{
    AssignmentName, CaseRecord, ClassName, CountKey, CountQuery, Counts, Error, Filter, HistoryUnit, Member,
    Result, Run, RunId, StudentId, SuiteName, Verdict,
};
use crate::web::staff::fields::hidden;
use crate::web::staff::form::Form;
use crate::web::staff::links::{self, Address};
use crate::web::staff::staff_request::StaffRequest;

/// Every field of the form, except the verdicts, of which there may be several.
const FIELDS: [&str; 15] = [
    "student",
    "class",
    "assignment",
    "suite",
    "problem",
    "test",
    "answer",
    "since",
    "until",
    "dates",
    "zone",
    "cases",
    "which",
    "live",
    "by",
];

pub struct PageSearch {
    pub filter: Filter,
    pub unit: HistoryUnit,
    /// `None` for a list.
    pub key: Option<CountKey>,
    /// The first page of this same search.
    pub address: Address,
    zone: TimeZone,
}

pub enum AskedSearch {
    For(Box<PageSearch>),
    /// The name that was typed fits several students.
    Among(Vec<Member>),
}

pub fn address_of(asked: &Form) -> Address {
    let address =
        FIELDS.into_iter().fold(links::to("/history"), |address, name| address.with(name, asked.text(name)));
    address.with_all("verdict", asked.all("verdict"))
}

impl PageSearch {
    pub async fn asked_in(request: &StaffRequest) -> Result<AskedSearch> {
        let asked = &request.asked;
        let verdicts = asked.all("verdict").filter(|name| !name.is_empty()).map(|name| {
            name.parse().map_err(|_| Error::invalid("verdict", "that is not one of the results in the list"))
        });
        let mut filter = Filter {
            student: asked.optional("student", StudentId::new)?,
            class: asked.optional("class", ClassName::new)?,
            assignment: asked.optional("assignment", AssignmentName::new)?,
            suite: asked.optional("suite", SuiteName::new)?,
            problem: asked.optional("problem", crate::problems::any_name)?,
            case: asked.words("test"),
            answer: asked.words("answer"),
            verdicts: verdicts.collect::<Result<_>>()?,
            since: asked.past_time("since", request)?.map(|when| when.first),
            until: asked.past_time("until", request)?.map(|when| when.last),
            by_hand_in: asked.text("dates") != "graded",
            only_last_graded: asked.text("which") != "all",
            only_latest: asked.text("which") == "latest",
        };
        if let Some(typed) = &filter.student {
            let students = request.staff.search_students(typed).await?;
            match &students[..] {
                [] => {}
                [only] => filter.student = Some(only.id.clone()),
                _ => return Ok(AskedSearch::Among(students)),
            }
        }
        let key = asked.optional("by", str::parse)?;
        let unit = HistoryUnit::cases_if(
            asked.is_on("cases") || filter.selects_cases() || key == Some(CountKey::Case),
        );
        let address = address_of(asked);
        let zone = asked.zone(&request.zone);
        Ok(AskedSearch::For(Box::new(Self { filter, unit, key, address, zone })))
    }

    /// The list of what one bar of the chart has counted.
    pub fn rows_with(&self, key: CountKey, value: &str) -> Address {
        let list = self.address.clone().with("by", "");
        match key {
            CountKey::Student => list.with("student", value),
            CountKey::Case => list.with("test", Filter::pattern_for(value)),
            CountKey::Verdict => list.with("verdict", value),
            CountKey::Problem => list.with("problem", value),
            CountKey::Day => {
                // A search such as "the last 7 days" begins in the middle of its first day, and so must that day's list.
                let is_on_it = |time: Option<jiff::Timestamp>| {
                    time.is_some_and(|time| self.zone.to_datetime(time).date().to_string() == value)
                };
                let list = if is_on_it(self.filter.since) { list } else { list.with("since", value) };
                if is_on_it(self.filter.until) { list } else { list.with("until", value) }
            }
        }
    }

    /// The same list, with only the rows that did not pass.
    pub fn failures_among(&self, rows: Address) -> Address {
        let is_sought =
            |verdict: &Verdict| self.filter.verdicts.is_empty() || self.filter.verdicts.contains(verdict);
        rows.with_all("verdict", Verdict::iter().filter(is_sought).filter(|verdict| !verdict.passed()))
    }

    pub async fn runs(&self, request: &StaffRequest, before: RunId, most: i64) -> Result<Vec<Run>> {
        request.staff.runs(self.filter.clone(), before, most).await
    }

    pub async fn cases(
        &self,
        request: &StaffRequest,
        before: (RunId, i64),
        most: i64,
    ) -> Result<Vec<CaseRecord>> {
        request.teacher()?.cases(self.filter.clone(), before, most).await
    }

    pub async fn counts(&self, request: &StaffRequest, key: CountKey, most: usize) -> Result<Counts> {
        let filter = self.filter.clone();
        let zone = self.zone.clone();
        request.staff.counts(CountQuery { filter, unit: self.unit, key, zone, most }).await
    }
}

/// The id of the form, which the tabs under it submit too.
pub const FORM: &str = "search";

pub fn form(request: &StaffRequest, form: &Form) -> Markup {
    let verdicts = Verdict::iter().map(|verdict| (verdict.to_string(), verdict.title().to_owned()));
    let is_set = |name| form.all(name).any(|value| !value.is_empty());
    let has_more = ["suite", "since", "until", "dates", "test", "answer", "problem", "verdict", "cases"]
        .into_iter()
        .any(is_set);
    let which =
        [("", "Every submission"), ("latest", "Each student's latest"), ("all", "Also replaced gradings")];
    html! { form.sheet.filters id=(FORM) role="search" action="/history" {
        (form.problem())
        @for kept in ["by", "live"] { @if form.is_on(kept) { (hidden(kept, form.text(kept))) } }
        div.row {
            (form.field("student", "Student").help("Name or id").line())
            (form.field("class", "Class").line())
            (form.field("assignment", "Assignment").line())
            (form.field("which", "Include").one_of(which))
        }
        details open[has_more] {
            summary { "More filters" }
            div.row {
                (form.field("suite", "Problem").line())
                (form.field("since", "From").help("2027-03-01, or 7d for 7 days ago").line())
                (form.field("until", "To").help("A date").line())
                (form.field("dates", "Dates go by").one_of([("", "When it was handed in"), ("graded", "When it was graded")]))
            }
            div.row {
                @if request.is_a_teacher() {
                    (form.field("test", "Test").help("Its name, or a pattern such as */big-*").line())
                    (form.field("answer", "Expected answer").line())
                }
                (form.field("problem", "Kind of test").help("Such as snap or clash").line())
            }
            (form.field("verdict", "Result").help("Any, if you tick none").side_by_side(verdicts.collect()))
            @if request.is_a_teacher() { (form.field("cases", "List each test separately").tick()) }
        }
        div.actions {
            button.primary { "Search" }
            (form.zone_note(&request.zone))
        }
    } }
}

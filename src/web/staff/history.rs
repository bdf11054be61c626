//! Searches past runs and cases, and shows one of either.

use axum::body::Body;
use axum::extract::Path;
use axum::response::Response;
use futures_util::stream;
use maud::{Markup, html};
use strum::IntoEnumIterator;

use super::form::Form;
use super::links::{self, Address};
use super::people::{StudentNames, person};
use super::staff_request::{StaffRequest, attachment};
use crate::model::text::printable;
use crate::model::{
    AssignmentName, CaseRecord, CaseResult, Error, Filter, GradedWork, Member, Result, Run, RunId, StudentId,
    SuiteName, Verdict, encoding,
};
use crate::report::{
    self, MarkedText, marked_side_by_side, optional, output_and_answer, time, verdict, wide_table,
};
use crate::service::{Caller, CaseQuery};
use crate::web::advice::note_sentence;

use crate::web::layout::Page;
use crate::web::links as own_links;

const ROWS_A_PAGE: usize = 50;

/// The most of an input that a page shows.
const INPUT_SHOWN: usize = 8 << 10;

/// The most students that are offered when a name fits several.
const STUDENTS_OFFERED: usize = 50;

const FILTERS: [&str; 9] =
    ["student", "assignment", "suite", "problem", "verdict", "since", "until", "zone", "cases"];

fn filter(request: &StaffRequest) -> Result<Filter> {
    let asked = &request.asked;
    Ok(Filter {
        student: asked.optional("student", StudentId::new)?,
        assignment: asked.optional("assignment", AssignmentName::new)?,
        suite: asked.optional("suite", SuiteName::new)?,
        problem: asked.optional("problem", crate::problems::any_name)?,
        verdict: asked.optional("verdict", str::parse)?,
        since: asked.past_time("since", request)?.map(|when| when.first),
        until: asked.past_time("until", request)?.map(|when| when.last),
    })
}

fn search_form(request: &StaffRequest, form: &Form) -> Markup {
    let verdicts =
        [("", "Any")].into_iter().chain(Verdict::iter().map(|verdict| (verdict.into(), verdict.title())));
    html! { form.sheet.filters role="search" action="/history" {
        (form.problem())
        div.row {
            (form.field("student", "Student").help("Name or id").line())
            (form.field("assignment", "Assignment").line())
            (form.field("suite", "Problem").line())
            (form.field("problem", "Built-in problem").help("snap or clash").line())
            (form.field("verdict", "Result").one_of(verdicts))
            (form.field("since", "From").help("2027-03-01, or 7d for 7 days ago").line())
            (form.field("until", "To").help("A date").line())
        }
        div.actions {
            button.primary { "Search" }
            @if request.is_a_teacher() { (form.field("cases", "List each test separately").tick()) }
            (form.zone_note(&request.zone))
        }
    } }
}

pub async fn search(request: StaffRequest) -> Result<Page> {
    let (form, found) = match results(&request).await {
        Ok(found) => (request.asked.clone(), found),
        Err(error) => (request.asked.refusing(error)?, html! {}),
    };
    let page = request.page("History", html! { (search_form(&request, &form)) (found) }).await?;
    Ok(if form.fault.is_some() { Page { status: axum::http::StatusCode::BAD_REQUEST, ..page } } else { page })
}

/// A page goes on from the last row of the one before, so it costs the same however long the history is.
async fn results(request: &StaffRequest) -> Result<Markup> {
    let asked = &request.asked;
    let mut filter = filter(request)?;
    let most = ROWS_A_PAGE as i64 + 1;
    let newest =
        FILTERS.into_iter().fold(links::to("/history"), |address, name| address.with(name, asked.text(name)));
    if let Some(typed) = &filter.student {
        match &request.staff.search_students(typed).await?[..] {
            [] => {}
            [only] => filter.student = Some(only.id.clone()),
            several => return Ok(choice_of_students(several, &newest)),
        }
    }
    let before = RunId(asked.whole_number("before")?.unwrap_or(i64::MAX));
    let (found, table, older) = if asked.is_on("cases") {
        let mut cases = request
            .teacher()?
            .cases(filter.clone(), (before, asked.whole_number("case")?.unwrap_or(0)), most)
            .await?;
        let last = last_of_a_full_page(&mut cases).map(|last| (last.run, last.result.sequence));
        let names =
            StudentNames::of(request, cases.iter().filter_map(|case| case.student.clone()).collect()).await?;
        (
            cases.len(),
            case_rows(&cases, &names),
            last.map(|(run, case)| newest.clone().with("before", run).with("case", case)),
        )
    } else {
        let mut runs: Vec<Run> = match &request.caller {
            Caller::Assistant(assistant) => {
                assistant.runs(filter.clone(), before, most).await?.into_iter().map(Into::into).collect()
            }
            _ => request.teacher()?.runs(filter.clone(), before, most).await?,
        };
        let older = last_of_a_full_page(&mut runs).map(|last| newest.clone().with("before", last.id));
        let students = runs.iter().filter_map(|run| Some(run.work()?.student.clone()));
        let names = StudentNames::of(request, students.collect()).await?;
        (runs.len(), run_rows(&runs, &names), older)
    };
    let why_not = if found == 0 && request.is_a_teacher() {
        request.teacher()?.why_nothing_matches(&filter).await?
    } else {
        None
    };
    Ok(html! {
        @if found > 0 { (table) } @else { p { (note_sentence(&why_not.unwrap_or("nothing matches this search".into()))) } }
        p.actions {
            @if asked.is_on("before") { a.button href=(newest) { "Newest" } }
            @if let Some(older) = older { a.button href=(older) { "Older" } }
        }
    })
}

fn choice_of_students(students: &[Member], search: &Address) -> Markup {
    html! {
        p { "Several students match. Choose one:" }
        ul { @for Member { id, name, .. } in students.iter().take(STUDENTS_OFFERED) {
            li { (person(id, name.as_deref(), Some(search.clone().with("student", id)))) }
        } }
        @if students.len() > STUDENTS_OFFERED { p { "There are more. Type more of the name to find them." } }
    }
}

/// Cuts off the row that shows that there are more.
fn last_of_a_full_page<T>(rows: &mut Vec<T>) -> Option<&T> {
    let has_more = rows.len() > ROWS_A_PAGE;
    rows.truncate(ROWS_A_PAGE);
    rows.last().filter(|_| has_more)
}

fn run_rows(runs: &[Run], names: &StudentNames) -> Markup {
    let rows = html! { @for run in runs { tr {
        @match run.work() {
            Some(GradedWork { student, assignment, .. }) => {
                th.who scope="row" { (person(student, names.get(student), Some(links::work(assignment, student).with("run", run.id)))) }
                td.text { (assignment) }
            },
            None => { td.text { span.aside { "Upload of tests " (optional(run.source())) } } td {} },
        }
        td.text { (optional(run.suite.as_ref())) @if let Some(version) = run.suite_version { " " span.aside { "version " (version) } } }
        td { @match run.verdict { Some(result) => (verdict(result)), None => (run.state) } }
        td { (optional(run.score())) }
        td { a href=(own_links::run(run.id)) { (time(run.created)) } }
    } } };
    wide_table(&["Student", "Assignment", "Problem", "Result", "Score", "When"], rows)
}

fn case_rows(cases: &[CaseRecord], names: &StudentNames) -> Markup {
    let rows = html! { @for CaseRecord { run, created, student, suite, result, .. } in cases { tr {
        @match student {
            Some(student) => th.who scope="row" { (person(student, names.get(student), None)) },
            None => td.text { span.aside { "Upload of tests" } },
        }
        td.text { a href=(links::case(*run, result.sequence)) { (printable(&result.name)) } }
        td.text {
            (optional(suite.as_ref()))
            @if let Some(problem) = result.problem.as_deref().filter(|problem| suite.as_ref().is_none_or(|suite| suite.as_str() != *problem)) {
                " " span.aside { (printable(problem)) }
            }
        }
        td { (verdict(result.verdict)) }
        td { a href=(own_links::run(*run)) { (time(*created)) } }
    } } };
    wide_table(&["Student", "Test", "Problem", "Result", "When"], rows)
}

pub(in crate::web) fn case_link(run: RunId, case: &CaseResult) -> Option<String> {
    Some(links::case(run, case.sequence).to_string())
}

/// Leads from a run's own page to where it can be marked.
pub(in crate::web) fn to_its_student(run: &Run) -> Markup {
    html! { @if let Some(GradedWork { student, assignment, .. }) = run.work() {
        p { a href=(links::work(assignment, student).with("run", run.id)) { "Comment, or change the mark" } }
        (graded_by(run))
    } }
}

pub fn graded_by(run: &Run) -> Markup {
    html! { @if let Some(worker) = run.work().and_then(|work| work.worker.as_ref()) {
        p.aside { "Graded by the worker " (printable(worker)) "." }
    } }
}

/// Its input, what the program gave, and what it should have.
pub async fn case_in_full(request: &StaffRequest, run: RunId, case: &CaseResult) -> Result<Markup> {
    let input = request.input_piece(run, case.sequence, 0).await?.unwrap_or_default();
    let shown = encoding::decode(&input[..input.len().min(INPUT_SHOWN)]);
    let mut texts = vec![MarkedText::plain("Input", &shown)];
    texts.extend(output_and_answer(
        "Output",
        case.given.as_deref(),
        case.answer.as_deref(),
        Some(case.verdict),
        case.message.as_deref(),
    ));
    Ok(html! {
        (marked_side_by_side(texts))
        @for words in case.message.iter().chain(&case.judge_message) { (report::block(words)) }
        p.aside {
            @if input.len() > INPUT_SHOWN { "Only the start of the input is shown. " }
            a href={ (links::case(run, case.sequence)) "/input" } { "Download the input" }
            @if let Some(cpu_ms) = case.cpu_ms { " · " (cpu_ms) " ms of CPU time, " (optional(case.memory_kib)) " KiB" }
        }
    })
}

pub async fn case(request: StaffRequest, Path((run, sequence)): Path<(i64, i64)>) -> Result<Page> {
    let run = RunId(run);
    let wanted = CaseQuery { after: sequence.saturating_sub(1), most: 1, ..CaseQuery::all(run) };
    // This also refuses a case that is hidden from them.
    request.input_piece(run, sequence, 0).await?;
    let found: Option<CaseResult> = match &request.caller {
        Caller::Assistant(assistant) => assistant.samples(wanted).await?.pop().map(Into::into),
        _ => request.teacher()?.run_cases(wanted).await?.pop(),
    };
    let case = found.ok_or_else(|| Error::not_found(format!("there is no test number {sequence} here")))?;
    let body = html! {
        p.lead { (verdict(case.verdict)) " " a.aside href=(own_links::run(run)) { "See all the results" } }
        (case_in_full(&request, run, &case).await?)
    };
    request.page(&format!("Test {}", case.name), body).await
}

pub async fn input(request: StaffRequest, Path((run, sequence)): Path<(i64, i64)>) -> Result<Response> {
    request.input_piece(RunId(run), sequence, 0).await?;
    let pieces = stream::try_unfold((request, 0), move |(request, position)| async move {
        let piece = request.input_piece(RunId(run), sequence, position).await?;
        Result::<_>::Ok(piece.map(|piece| (piece, (request, position + 1))))
    });
    Ok(attachment(&format!("run-{run}-case-{sequence}.in"), Body::from_stream(pieces)))
}

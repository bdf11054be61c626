//! The page for one class, or for all the classes that have a suite.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use maud::{Markup, html};

use super::{RunLink, RunWithCases, group_name, judged, linked, optional, page, wide_table};
use crate::model::text::{count, how_late, natural_order, printable};
use crate::model::{
    Gradebook, Grid, GridRow, GroupResult, Mark, Obstacle, Part, Points, Run, RunId, SuiteName, Verdict,
};

/// All that is shown of a class's results.
pub struct ShownClass {
    pub about: String,
    pub books: Vec<Gradebook>,
    /// Those that the marks come from.
    pub runs: Vec<RunWithCases>,
    /// One for each book.
    pub grids: Vec<Grid>,
    /// Whether the reader may see the runs' cases. If not, the hardest tests are left out.
    pub with_cases: bool,
}

pub fn class_page(shown: &ShownClass) -> String {
    page(&format!("Results for {}", shown.about), class_section(shown, |_| None))
}

pub fn class_section(
    ShownClass { books, runs, grids, with_cases, .. }: &ShownClass,
    link: RunLink,
) -> Markup {
    let marks: Vec<&Mark> = books.iter().flat_map(|book| &book.marks).collect();
    let by_id: HashMap<RunId, &Run> = runs.iter().map(|graded| (graded.run.id, &graded.run)).collect();
    let has_parts = books.iter().any(|book| book.assignment.parts.len() > 1);
    let of_tests = html! {
        h2 { "Students by subtask" }
        @for book in books { @for part in &book.assignment.parts {
            @if books.len() > 1 { h3 { (book.assignment.name) } } @else if has_parts { h3 { (part.suite) } }
            p.aside { "On version " (part.version) " of the problem " (part.suite) }
            (subtask_table(&book.marks, part, &by_id, link))
        } }
        @if *with_cases {
            h2 { "Hardest tests, by how many students failed them" }
            (hardest_cases(runs, has_parts))
        }
        h2 { "Common mistakes" }
        (commonest_mistakes(runs))
        (stuck_students(grids))
    };
    html! {
        p.aside { (count(marks.len(), "student")) }
        h2 { "Scores" }
        (score_chart(&marks))
        (criteria_table(&marks))
        @if books.iter().any(|book| !book.assignment.has_no_tests()) { (of_tests) }
    }
}

/// As in `Subtask 2 of snap: sum-overflow`.
pub fn obstacle(grid: &Grid, part: &SuiteName, Obstacle { group, cause, .. }: &Obstacle) -> String {
    let part = (grid.assignment.parts.len() > 1).then(|| part.to_string());
    let place = Vec::from_iter(group.as_deref().map(group_name).into_iter().chain(part)).join(" of ");
    let mistake = cause.title();
    if place.is_empty() { mistake.into() } else { format!("{place}: {mistake}") }
}

fn name_or_id(mark: &Mark) -> String {
    printable(mark.name.as_deref().unwrap_or(mark.student.as_str())).into()
}

/// The average score on each criterion, and its most frequent comment.
fn criteria_table(marks: &[&Mark]) -> Markup {
    let criteria = marks.first().map_or(&[][..], |mark| &mark.criteria);
    let row = |place: usize| {
        let scored =
            || marks.iter().filter_map(|mark| mark.criteria.get(place)).filter(|own| own.score.is_some());
        let students = scored().count();
        let total: Points = scored().filter_map(|own| own.score).sum();
        let mut frequencies: BTreeMap<&str, usize> = BTreeMap::new();
        scored()
            .flat_map(|own| &own.comments)
            .for_each(|comment| *frequencies.entry(&comment.text).or_default() += 1);
        let commonest =
            frequencies.into_iter().filter(|(_, times)| *times > 1).max_by_key(|(_, times)| *times);
        html! { tr {
            td { (printable(&criteria[place].name)) }
            td { (students) }
            td { @if students > 0 { (total.share(1, students as i128)) "/" (criteria[place].max_score) } }
            td.text { @if let Some((text, times)) = commonest { (printable(text)) " (" (count(times, "student")) ")" } }
        } }
    };
    html! { @if !criteria.is_empty() {
        h2 { "The rubric" }
        (wide_table(&["Criterion", "Scored", "Average", "Most frequent comment"], html! { @for place in 0..criteria.len() { (row(place)) } }))
    } }
}

fn stuck_students(grids: &[Grid]) -> Markup {
    html! { @if grids.iter().flat_map(|grid| &grid.rows).any(GridRow::is_stuck) {
        h2 { "Stuck" }
        ul { @for grid in grids { @for row in &grid.rows { @for (part, found) in row.obstacles() {
            @if found.has_stopped_them() { li {
                (name_or_id(&row.mark)) ", after " (count(found.fruitless, "attempt")) " with no improvement. " (obstacle(grid, part, found))
            } }
        } } } }
    } }
}

fn bar(part: usize, whole: usize) -> Markup {
    html! { td.bar { svg aria-hidden="true" width={ (70 * part / whole.max(1)) "%" } {} " " (part) } }
}

fn score_chart(marks: &[&Mark]) -> Markup {
    let tenth =
        |mark: &Mark| Some(mark.score?.hundredths() * 10 / mark.max_score.max(Points::whole(1)).hundredths());
    let in_band = |band: i64| marks.iter().filter(|mark| tenth(mark) == Some(band)).count();
    let fullest = (0..=10).map(in_band).max().unwrap_or(0);
    html! { table.chart { @for band in (0..=10).rev() { tr {
        th scope="row" { @if band == 10 { "100%" } @else { (band * 10) "–" (band * 10 + 9) "%" } }
        (bar(in_band(band), fullest))
    } } } }
}

fn subtask_table(marks: &[Mark], part: &Part, by_id: &HashMap<RunId, &Run>, link: RunLink) -> Markup {
    let run_of = |mark: &Mark| {
        let mut runs = mark.main_runs().into_iter().filter_map(|id| by_id.get(&id).copied());
        runs.find(|run| run.suite.as_ref() == Some(&part.suite))
    };
    let groups = marks
        .iter()
        .filter_map(run_of)
        .map(Run::groups)
        .max_by_key(|groups| groups.len())
        .unwrap_or_default();
    let has_parts = marks.iter().any(|mark| !mark.parts.is_empty());
    let cell = |result: &GroupResult| {
        let passed =
            || if result.cases > 0 { format!("{}/{}", result.passed, result.cases) } else { String::new() };
        judged(result.score.map_or_else(passed, |score| score.earned.to_string()), result.verdict)
    };
    html! { div.wide tabindex="0" { table {
        tr {
            th { "Student" } th { "Mark" } @if has_parts { th { "This part" } }
            @for group in groups { th { (group_name(&group.name)) } }
            th { "Hint" }
        }
        @for mark in marks {
            @let run = run_of(mark);
            @let own = mark.parts.iter().find(|own| own.part == part.suite);
            @let late_seconds = own.map_or(mark.late_seconds, |own| own.late_seconds);
            tr {
                td {
                    (linked(run.and_then(|run| link(run.id)), &name_or_id(mark)))
                    @if mark.name.is_some() { " " span.aside { (mark.student) } }
                }
                td { strong { (mark.score_or_status()) } " " span.aside { (optional(late_seconds.map(how_late))) } }
                @if let Some(own) = own { td { (own.score_or_status()) } }
                @for group in groups { td {
                    @if let Some(result) = run.and_then(|run| run.groups().iter().find(|result| result.name == group.name)) {
                        (cell(result))
                    }
                } }
                td { (optional(run.and_then(|run| Some(run.hint()?.title())))) }
            }
        }
    } } }
}

fn hardest_cases(runs: &[RunWithCases], has_parts: bool) -> Markup {
    let mut failures = BTreeMap::<String, usize>::new();
    for RunWithCases { run, cases } in runs {
        let part =
            run.suite.as_ref().filter(|_| has_parts).map(|part| format!("{part}: ")).unwrap_or_default();
        // A program that does not compile says nothing about any case.
        let has_failed = |verdict: Verdict| {
            !verdict.passed() && !matches!(verdict, Verdict::CompileError | Verdict::Skipped)
        };
        for case in cases.iter().filter(|case| has_failed(case.verdict)) {
            *failures.entry(format!("{part}{}", case.name)).or_default() += 1;
        }
    }
    let mut failures = Vec::from_iter(failures);
    failures.sort_by(|a, b| b.1.cmp(&a.1).then(natural_order(&a.0, &b.0)));
    html! {
        @if failures.is_empty() { p { "Nobody failed a test." } }
        table.chart { @for (name, students) in failures.iter().take(10) { tr { th.text scope="row" { (printable(name)) } (bar(*students, runs.len())) } } }
    }
}

fn commonest_mistakes(runs: &[RunWithCases]) -> Markup {
    let mut hints = BTreeMap::<&str, (&str, usize)>::new();
    for hint in runs.iter().filter_map(|graded| graded.run.hint()) {
        // The first student's words stand for all, though each may name their own line or file.
        hints.entry(hint.title()).or_insert((&hint.text, 0)).1 += 1;
    }
    let mut hints = Vec::from_iter(hints);
    hints.sort_by_key(|(_, (_, students))| Reverse(*students));
    html! {
        @if hints.is_empty() { p { "No common mistakes were found." } }
        @for (title, (text, students)) in hints { p.hint { strong { (title) } ", " (count(students, "student")) ": " (super::with_code(text)) } }
    }
}

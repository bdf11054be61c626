//! The page for one class.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{RunWithCases, judged, optional, page};
use crate::model::text::{count, natural_order, printable};
use crate::model::{Gradebook, Mark, Points, Verdict};

fn bar(part: usize, whole: usize) -> Markup {
    html! { td.bar { span style={ "width:" (70 * part / whole.max(1)) "%" } {} " " (part) } }
}

/// `runs` are those that the marks come from.
pub fn class_page(Gradebook { assignment, marks, .. }: &Gradebook, runs: &[RunWithCases]) -> String {
    let tenth =
        |mark: &Mark| Some(mark.score?.hundredths() * 10 / mark.max_score.max(Points::whole(1)).hundredths());
    let in_band = |band: i64| marks.iter().filter(|mark| tenth(mark) == Some(band)).count();
    let fullest = (0..=10).map(in_band).max().unwrap_or(0);
    let groups =
        runs.iter().map(|graded| graded.run.groups()).max_by_key(|groups| groups.len()).unwrap_or_default();

    let (mut failures, mut hints) = (BTreeMap::<&str, usize>::new(), BTreeMap::<(&str, &str), usize>::new());
    for RunWithCases { run, cases } in runs {
        // A program that does not compile says nothing about any case.
        for case in cases.iter().filter(|case| {
            !case.verdict.passed() && !matches!(case.verdict, Verdict::CompileError | Verdict::Skipped)
        }) {
            *failures.entry(&case.name).or_default() += 1;
        }
        run.hint().iter().for_each(|hint| *hints.entry((&hint.id, &hint.text)).or_default() += 1);
    }
    let (mut failures, mut hints) = (Vec::from_iter(failures), Vec::from_iter(hints));
    failures.sort_by(|a, b| b.1.cmp(&a.1).then(natural_order(a.0, b.0)));
    hints.sort_by_key(|(_, students)| Reverse(*students));

    let by_id: BTreeMap<_, _> = runs.iter().map(|graded| (graded.run.id, &graded.run)).collect();
    let body = html! {
        p.aside { (count(marks.len(), "student")) ", on version " (assignment.suite_version) " of the suite " (assignment.suite) }
        h2 { "Scores" }
        table.chart { @for band in (0..=10).rev() { tr {
            th { @if band == 10 { "100%" } @else { (band * 10) "–" (band * 10 + 9) "%" } }
            (bar(in_band(band), fullest))
        } } }
        h2 { "Students by subtask" }
        div.wide { table {
            tr { th { "Student" } th { "Mark" } @for group in groups { th { (printable(&group.name)) } } th { "Hint" } }
            @for mark in marks {
                @let run = mark.run.and_then(|id| by_id.get(&id));
                tr {
                    td { (mark.student) " " span.aside { (optional(mark.name.as_ref())) } }
                    td { strong { (mark.score.map_or(mark.status.to_string(), |score| score.to_string())) } }
                    @for group in groups { td {
                        @if let Some(result) = run.and_then(|run| run.groups().iter().find(|result| result.name == group.name)) {
                            (judged(result.score.map_or(format!("{}/{}", result.passed, result.cases), |score| score.earned.to_string()), result.verdict))
                        }
                    } }
                    td { (optional(run.and_then(|run| Some(&run.hint()?.id)))) }
                }
            }
        } }
        h2 { "Hardest cases, by students who failed them" }
        @if failures.is_empty() { p { "Nobody failed a case." } }
        table.chart { @for (name, students) in failures.iter().take(10) { tr { th { (printable(name)) } (bar(*students, runs.len())) } } }
        h2 { "Commonest mistakes" }
        @if hints.is_empty() { p { "No work matched a known mistake." } }
        @for ((id, text), students) in hints { p.hint { strong { (id) } ", " (count(students, "student")) ": " (text) } }
    };
    page(&format!("Results for {}", assignment.name), body)
}

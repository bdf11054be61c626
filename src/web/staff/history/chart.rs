//! Draws the counts of a search as bars, each of which leads to the rows that it counts.

use maud::{Markup, html};

use super::search::PageSearch;
use crate::model::text::printable;
use crate::model::{Count, CountKey, HistoryUnit, Result, StudentId, Verdict};
use crate::web::staff::people::{StudentNames, person};
use crate::web::staff::staff_request::StaffRequest;

const MOST_BARS: usize = 200;

/// `None` if the search finds nothing.
pub async fn render(request: &StaffRequest, search: &PageSearch, key: CountKey) -> Result<Option<Markup>> {
    let found = search.counts(request, key, MOST_BARS).await?;
    let Some(longest) = found.counts.iter().map(|count| count.total).max() else { return Ok(None) };
    let student_of = |count: &Count| StudentId::new(&count.key).ok().filter(|_| key == CountKey::Student);
    let names = StudentNames::of(request, found.counts.iter().filter_map(student_of).collect()).await?;
    let heading = match key {
        CountKey::Student => "Student",
        CountKey::Case => "Test",
        CountKey::Verdict => "Result",
        CountKey::Problem => "Problem",
        CountKey::Day => "Day",
    };
    let counted =
        if search.unit == HistoryUnit::Cases { "Results of single tests" } else { "Submissions and uploads" };
    let order = if key == CountKey::Day { "oldest first" } else { "with the most failures first" };
    Ok(Some(html! {
        table.chart.counts {
            caption { (counted) ", " (order) "." }
            thead { tr { th scope="col" { (heading) } th scope="col" { "Total" } th scope="col" { span.failures { "Not passed" } } } }
            tbody { @for count in &found.counts { tr {
                @let rows = search.rows_with(key, &count.key);
                th.text scope="row" { @match (student_of(count), count.key.parse::<Verdict>()) {
                    (Some(student), _) => (person(&student, names.get(&student), None)),
                    (_, Ok(verdict)) if key == CountKey::Verdict => (verdict.title()),
                    _ => (printable(&count.key)),
                } }
                td.bars { a href=(rows) { (bar(count, longest)) (count.total) } }
                td { @match count.total - count.passed {
                    0 => "0",
                    failed if key == CountKey::Verdict => a href=(rows) { (failed) },
                    failed => a href=(search.failures_among(rows)) { (failed) },
                } }
            } } }
        }
        @if found.has_more {
            p { "The chart has room for " (MOST_BARS) " bars. Narrow the search, or download the CSV to get the rest." }
        }
    }))
}

fn bar(&Count { total, passed, .. }: &Count, longest: i64) -> Markup {
    let percent = |part: i64, whole: i64| format!("{:.2}%", 100.0 * part as f64 / whole as f64);
    html! { svg aria-hidden="true" width=(percent(75 * total, 100 * longest)) {
        rect height="100%" width=(percent(total - passed, total)) {}
    } }
}

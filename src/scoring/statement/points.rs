//! The section of a statement that says how points are earned.

use std::fmt::Write;

use crate::model::text::{count, list, plain_markdown as plain};
use crate::model::{Aggregation, Group, GroupRule, SAMPLE_GROUP, Suite};
use crate::scoring::score::max_score;

/// Whether there are only visible and hidden tests, and each is worth the same, apart from rounding.
fn shares_its_points_equally(suite: &Suite, scored: &[&Group]) -> bool {
    let tests: i64 = scored.iter().map(|group| group.cases).sum();
    let total = max_score(&suite.groups).as_f64();
    let has_its_share = |group: &&Group| {
        let share = total * group.cases as f64 / tests as f64;
        suite.settings.scoring.contains(&GroupRule::test_by_test(&group.name))
            && (group.points.unwrap_or_default().as_f64() - share).abs() < 0.011
    };
    let hidden = scored.iter().filter(|group| !suite.settings.shows(&group.name));
    hidden.count() <= 1 && suite.settings.bounds.is_empty() && scored.iter().all(has_its_share)
}

pub(super) fn scoring_section(suite: &Suite) -> String {
    let scored: Vec<_> = suite.groups.iter().filter(|group| group.name != SAMPLE_GROUP).collect();
    let has_subtasks =
        scored.iter().any(|group| group.points.is_some()) && !shares_its_points_equally(suite, &scored);
    let opening = if scored.len() < suite.groups.len() {
        "Samples score nothing. "
    } else if has_subtasks {
        "The tests are divided into subtasks. "
    } else {
        ""
    };
    let rest = if has_subtasks { subtask_table(suite, &scored) } else { equal_shares(suite, &scored) };
    format!("## Scoring\n\n{opening}{rest}")
}

/// The sentence for a suite in which every test is worth the same.
fn equal_shares(suite: &Suite, scored: &[&Group]) -> String {
    let counted = |are_shown: bool| {
        scored
            .iter()
            .filter(|group| suite.settings.shows(&group.name) == are_shown)
            .map(|group| group.cases)
            .sum::<i64>()
    };
    let cases = match (counted(true), counted(false)) {
        (0, hidden) => count(hidden, "hidden test"),
        (visible, 0) => count(visible, "visible test"),
        (visible, hidden) => {
            format!("{} and {}", count(visible, "visible test"), count(hidden, "hidden test"))
        }
    };
    let total = max_score(&suite.groups);
    match counted(true) + counted(false) {
        1 => format!("Your program scores {total} if it passes the test.\n"),
        _ => format!("Your score, out of {total}, is the share of the {cases} that you pass.\n"),
    }
}

fn subtask_table(suite: &Suite, scored: &[&Group]) -> String {
    let mut text = String::new();
    let rules = &suite.settings.scoring;
    let has_bounds = !suite.settings.bounds.is_empty();
    if rules.is_empty() {
        text += "A subtask earns its points only if every test in it passes.";
    }
    let mut columns = vec!["subtask", "points"];
    columns.extend((!rules.is_empty()).then_some("earned"));
    columns.extend(has_bounds.then_some("bounds"));
    _ = writeln!(text, "\n\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
    for group in scored {
        let rule = rules.iter().find(|rule| rule.group == group.name);
        let mut cells = vec![
            if group.name.is_empty() { "hidden".into() } else { plain(&group.name) },
            group.points.unwrap_or_default().to_string(),
        ];
        cells.extend((!rules.is_empty()).then(|| how_earned(rule.unwrap_or(&GroupRule::default()))));
        cells.extend(has_bounds.then(|| bounds_of(suite, &group.name)));
        _ = writeln!(text, "| {} |", cells.join(" | "));
    }
    text
}

fn how_earned(rule: &GroupRule) -> String {
    let mut words = String::from(match rule.aggregation {
        Aggregation::Min | Aggregation::Product => "if every test passes",
        Aggregation::Sum | Aggregation::Average => "test by test",
        Aggregation::Max => "by the best test",
    });
    if !rule.weights.is_empty() {
        words += ", by their weights";
    }
    if rule.stops_at_failure {
        words += ", up to the first that fails";
    }
    if !rule.shared_cases.is_empty() {
        _ = write!(words, ", with {} of other subtasks", count(rule.shared_cases.len(), "test"));
    }
    if !rule.requires.is_empty() {
        let named = |group: &String| match group.as_str() {
            SAMPLE_GROUP => "the samples".into(),
            _ => format!("subtask {}", plain(group)),
        };
        _ = write!(words, "; you must first pass {}", list(rule.requires.iter().map(named), "and"));
    }
    words
}

fn bounds_of(suite: &Suite, group: &str) -> String {
    let stated = suite.settings.bounds.iter().filter(|bound| bound.group == group);
    let bounds = stated.map(|bound| match (bound.least, bound.most) {
        (least, most) if least == most => format!("{}: {most}", plain(&bound.measure)),
        (least, most) => format!("{}: {least} to {most}", plain(&bound.measure)),
    });
    Some(list(bounds, "and")).filter(|bounds| !bounds.is_empty()).unwrap_or("as above".into())
}

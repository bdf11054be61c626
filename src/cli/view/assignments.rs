//! Assignments, as staff and as students read them.

use serde_json::json;

use super::{Cell, Output, TextTable, json, local_time, note};
use crate::model::text::{count, duration, list};
use crate::model::{
    Assignment, FeedbackLevel, Gradebook, ListedAssignment, MarkStatus, Part, PartStanding, Points, Policy,
    Rules, Standing, Weight,
};
use crate::runner::languages::Languages;

fn penalty(rules: &Rules) -> Option<String> {
    let when = if rules.late_penalty_per_day { "for each day late" } else { "if late" };
    (rules.late_penalty > Points::ZERO).then(|| format!("{}% off {when}", rules.late_penalty))
}

pub fn print(out: &mut Output, assignments: &[Assignment]) {
    if out.json {
        return assignments.iter().for_each(|assignment| out.json_line(&json::assignment(assignment)));
    }
    if assignments.is_empty() {
        note("there are no assignments yet; set one with `snapjudge assignment create`");
    }
    let languages = Languages::built_in();
    let row = |assignment: &Assignment| {
        let Assignment { name, class, parts, rules, rostered, published, .. } = assignment;
        let mut cells = vec![
            Cell::new(name),
            Cell::optional(class.as_ref()),
            Cell::new(Vec::from_iter(parts.iter().map(Part::to_string)).join(" + ")),
            Cell::optional(Some(rostered).filter(|n| **n > 0)),
        ];
        let times = [rules.opens, rules.due, rules.closes, *published];
        cells.extend(times.map(|time| Cell::optional(time.map(local_time))));
        cells.push(Cell::new(rules_in_words(assignment, &languages)));
        cells
    };
    out.table(&TextTable::new(
        ["ASSIGNMENT", "CLASS", "PROBLEMS", "ROSTER", "OPENS", "DUE", "CLOSES", "PUBLISHED", "RULES"],
        assignments.iter().map(row),
    ));
}

/// Lists the settings that differ from their defaults, and anything that is waiting for the teacher.
fn rules_in_words(assignment: &Assignment, languages: &Languages) -> String {
    let Assignment { rules, rubric, released, unanswered, open_requests, .. } = assignment;
    // Every rule is named here, so that the compiler points to this list when a rule is added.
    let Rules {
        opens: _,
        due: _,
        closes,
        late_penalty: _,
        late_penalty_per_day: _,
        attempts,
        policy,
        weight,
        exam,
        sheets,
        feedback,
        languages: allowed,
        duration: length,
        password,
        any_browser,
        open_book,
        scoreboard,
        freeze,
        aliases,
        practice: _,
    } = rules;
    let terms = [
        penalty(rules),
        assignment.takes_late_days().then(|| count(assignment.late_days, "late day")),
        (!rubric.is_empty())
            .then(|| format!("rubric of {} points", rubric.iter().map(|own| own.points).sum::<Points>())),
        assignment.has_teams.then(|| "groups".into()),
        (*open_requests > 0).then(|| count(*open_requests, "regrade request")),
        attempts.map(|cap| count(cap, "attempt")),
        (*policy != Policy::Best).then(|| policy.to_string()),
        exam.then(|| "exam".into()),
        length.map(|seconds| format!("timed {}", duration(seconds))),
        password.as_ref().map(|_| "password".into()),
        any_browser.then(|| "any browser".into()),
        open_book.then(|| "open book".into()),
        scoreboard.map(|kind| format!("{kind} scoreboard")),
        freeze.map(|seconds| format!("freeze {}", duration(seconds))),
        aliases.then(|| "aliases".into()),
        (rules.has_practice() && closes.is_some()).then(|| "practice afterwards".into()),
        released.scoreboard.then(|| "revealed".into()),
        released.solution.then(|| "solution released".into()),
        released.tests.then(|| "tests released".into()),
        (*unanswered > 0).then(|| count(*unanswered, "unanswered question")),
        sheets.then(|| "sheets allowed".into()),
        (*feedback != FeedbackLevel::default()).then(|| format!("feedback: {feedback}")),
        (!allowed.is_empty()).then(|| format!("only {}", languages.titles(allowed, "or"))),
        (*weight != Weight::default()).then(|| format!("weight {weight}")),
        assignment.plain.then(|| "follows the newest version".into()),
        assignment.archived.then(|| "archived".into()),
    ];
    Vec::from_iter(terms.into_iter().flatten()).join(", ")
}

pub fn print_groups(out: &mut Output, book: &Gradebook) {
    let name = &book.assignment.name;
    let groups = book.groups();
    if groups.is_empty() {
        note(format_args!(
            "{name} has no groups; give it some with `snapjudge assignment edit --groups FILE`"
        ));
    }
    let mut rows = Vec::new();
    for (group, marks) in groups {
        let students = Vec::from_iter(marks.iter().map(|mark| mark.student.as_str()));
        if out.json {
            out.json_line(
                &json!({"type": "group", "assignment": name.as_str(), "group": group, "students": students}),
            );
        } else {
            rows.push(vec![Cell::new(group), Cell::new(students.join(", "))]);
        }
    }
    if !rows.is_empty() {
        out.table(&TextTable::new(["GROUP", "STUDENTS"], rows));
    }
}

/// Prints a student's assignments. Open ones come first, in the order of their due times.
pub fn print_own(out: &mut Output, listed: &[ListedAssignment]) {
    let mut own: Vec<(&Assignment, &Standing)> =
        listed.iter().filter_map(|listed| Some((&listed.assignment, listed.standing.as_ref()?))).collect();
    own.sort_by_key(|(_, own)| (!own.is_open, own.due.is_none(), own.due));
    if out.json {
        return own.iter().for_each(|(set, own)| out.json_line(&json::own_assignment(set, own)));
    }
    if own.is_empty() {
        note("nothing has been set for you yet");
    }
    let row = |(set, own): &(&Assignment, &Standing)| {
        let left = |part: &PartStanding| match own.parts.len() {
            1 => Some(part.attempts_left?.to_string()),
            _ => Some(format!("{} {}", part.part, part.attempts_left?)),
        };
        let left: Option<Vec<String>> = own.parts.iter().map(left).collect();
        let terms = [
            (!own.is_open).then(|| "closed".into()),
            own.may_practise.then(|| "open for practice".into()),
            set.rules.exam.then(|| "exam".into()),
            set.rules.scoreboard.map(|_| "contest".into()),
            own.seconds_allowed.map(|seconds| format!("timed {}", duration(seconds))),
            (own.is_hidden && own.is_open).then(|| "begin with `assignment start`".into()),
            penalty(&set.rules),
            own.late_days.map(|days| days.in_words()),
            (own.unpublished_points > Points::ZERO)
                .then(|| format!("{} points are marked by hand", own.unpublished_points)),
            (!own.partners.is_empty()).then(|| format!("with {}", list(&own.partners, "and"))),
        ];
        vec![
            Cell::new(&set.name),
            Cell::new(Vec::from_iter(set.parts.iter().map(|part| part.suite.as_str())).join(" + ")),
            Cell::optional(own.due.map(local_time)),
            Cell::optional(own.closes.filter(|_| own.closes != own.due).map(local_time)),
            Cell::new(left.map_or("no limit".into(), |left| left.join(", "))),
            Cell::new(score_so_far(own)),
            Cell::optional(own.published.map(|mark| {
                mark.score.map_or(mark.status.to_string(), |score| format!("{score}/{}", mark.max_score))
            })),
            Cell::new(Vec::from_iter(terms.into_iter().flatten()).join(", ")),
        ]
    };
    out.table(&TextTable::new(
        ["ASSIGNMENT", "PARTS", "DUE", "CLOSES", "ATTEMPTS LEFT", "SCORE", "PUBLISHED MARK", "NOTE"],
        own.iter().map(row),
    ));
}

fn score_so_far(own: &Standing) -> String {
    match (own.score, own.status) {
        (Some(score), _) => format!("{score}/{}", own.max_score),
        _ if own.parts.iter().all(|part| part.attempts == 0)
            && own.status.is_none_or(|status| status == MarkStatus::Missing) =>
        {
            "not started".into()
        }
        (None, Some(status)) => status.to_string(),
        (None, None) => "not shown yet".into(),
    }
}

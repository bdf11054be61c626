//! The end of a statement: when and how work is handed in, and in which languages.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::model::text::{count, duration, list, plain_markdown as plain};
use crate::model::{Assignment, LanguageVersion, OwnTimes, SuiteName};
use crate::scoring::{Disclosure, Rulings};

pub fn part_heading(part: &SuiteName) -> String {
    format!("**Part {}**\n", plain(part.as_str()))
}

/// `own` and `times` are the reader's.
pub fn handing_in(
    assignment: &Assignment,
    own: &Rulings,
    times: &OwnTimes,
    tries_a_minute: usize,
    zone: &TimeZone,
) -> String {
    let Assignment { parts, rules, .. } = assignment;
    let when = |time: Timestamp| {
        time.to_zoned_datetime(zone.clone()).strftime("%A %Y-%m-%d at %H:%M:%S %Z").to_string()
    };
    let OwnTimes { due, closes, .. } = *times;
    let part_names = |conjunction| list(parts.iter().map(|part| plain(part.suite.as_str())), conjunction);

    let mut points = vec![match due {
        Some(due) if Some(due) == rules.deadline(None) => format!("This assignment is due on {}.", when(due)),
        Some(due) if times.started.is_some() => format!("Your time runs out on {}.", when(due)),
        Some(due) => format!("With your extension, this assignment is due on {}.", when(due)),
        None => "This assignment has no due time.".into(),
    }];
    points.extend(times.seconds_allowed.map(|seconds| {
        format!("This is a timed test, and you have {} from when you start it.", duration(seconds))
    }));
    if due != closes {
        points.push(match rules.late_penalty_in_words() {
            None => "Late submissions are marked as late, but have no penalty.".into(),
            Some(penalty) => format!("A late submission loses {penalty}."),
        });
        points.extend(assignment.takes_late_days().then(|| {
            format!(
                "You have {} for the term, which are spent before any penalty.",
                count(assignment.late_days, "free late day")
            )
        }));
        points.extend(closes.map(|closes| format!("You cannot submit after {}.", when(closes))));
    } else if closes.is_some() {
        let penalty = rules.late_penalty_in_words();
        let penalty = penalty
            .map(|penalty| format!(" A late submission that a teacher enters for you loses {penalty}."));
        points.push(format!("You cannot submit after the due time.{}", penalty.unwrap_or_default()));
    }
    if parts.len() > 1 {
        points.push(format!(
            "Your mark is the sum of the parts {}. Name each file or folder {}.",
            part_names("and"),
            part_names("or")
        ));
    }
    let attempts = parts.iter().filter_map(|part| {
        let cap = count(own.cap(rules, &part.suite)?, "attempt");
        Some(if parts.len() > 1 { format!("{cap} for {}", plain(part.suite.as_str())) } else { cap })
    });
    points.push(match rules.attempts {
        Some(_) => format!("You have {} in all.", list(attempts, "and")),
        None => "You may submit as often as you like.".into(),
    });
    points.push(rules.policy.in_words().into());
    points.extend(
        assignment
            .has_teams
            .then(|| "If you are in a group, its members share their attempts and their mark.".into()),
    );
    if !assignment.rubric.is_empty() {
        let by_hand = assignment.rubric_points();
        points.push(format!("Your teacher marks your work by hand for {by_hand} points, which you see once the marks are published."));
    }
    points.extend(rules.sheets.then(|| "You may submit an answer sheet in place of a program.".into()));
    points.extend(Disclosure::notices(rules).map(String::from));
    points.push(format!(
        "A try runs your program on the samples or on your own input, and uses no attempt. The limit on tries is {tries_a_minute} a minute."
    ));
    format!("## Submitting\n\n{}", points.iter().map(|point| format!("- {point}\n")).collect::<String>())
}

pub fn languages(languages: &[LanguageVersion]) -> String {
    if languages.is_empty() {
        return "## Languages\n\nThe judge has no compilers yet.\n".into();
    }
    let row = |LanguageVersion { title, extension, version, .. }: &LanguageVersion| {
        format!("| {} | `.{extension}` | {} |\n", title.replace('|', "\\|"), plain(version))
    };
    format!(
        "## Languages\n\n| language | file | version |\n| --- | --- | --- |\n{}",
        languages.iter().map(row).collect::<String>()
    )
}

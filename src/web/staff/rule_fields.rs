//! The fields of the assignment form that hold its rules. Each function here handles every [`Rule`].

use jiff::tz::TimeZone;
use maud::{Markup, html};
use strum::IntoEnumIterator;

use super::form::{Form, clock_text, minutes_text};
use super::staff_request::StaffRequest;
use crate::model::text::quote;
use crate::model::{
    Error, FeedbackLevel, Policy, Result, Rule, RuleChanges, Rules, ScoreboardKind, TypedPenalty, Weight,
};
use crate::report::optional;
use crate::runner::languages::Languages;

const POLICIES: [(Policy, &str); 3] = [
    (Policy::Best, "The best submission"),
    (Policy::Last, "The last submission"),
    (Policy::BestPerSubtask, "The best score on each subtask"),
];

/// The name of a rule's field, and what a sentence calls the rule.
pub fn names(rule: Rule) -> (&'static str, &'static str) {
    match rule {
        Rule::Opens => ("opens", "the opening time"),
        Rule::Due => ("due", "the due time"),
        Rule::Closes => ("closes", "the closing time"),
        Rule::LatePenalty => ("late_penalty", "the late penalty"),
        Rule::LatePenaltyPerDay => ("late_per_day", "how the late penalty is counted"),
        Rule::Attempts => ("attempts", "the attempts"),
        Rule::Policy => ("policy", "which submission counts"),
        Rule::Weight => ("weight", "the weight"),
        Rule::Exam => ("exam", "exam mode"),
        Rule::Sheets => ("sheets", "answer sheets"),
        Rule::Feedback => ("feedback", "the feedback on hidden tests"),
        Rule::Languages => ("languages", "the languages"),
        Rule::Duration => ("duration", "the duration"),
        Rule::Password => ("password", "the password"),
        Rule::AnyBrowser => ("any_browser", "changing browser"),
        Rule::OpenBook => ("open_book", "the hiding of other work"),
        Rule::Scoreboard => ("scoreboard", "the scoreboard"),
        Rule::Freeze => ("freeze", "the freeze"),
        Rule::Aliases => ("aliases", "aliases"),
        Rule::Practice => ("practice", "practice afterwards"),
    }
}

/// A form that holds these rules.
pub fn filled_in(rules: &Rules, zone: &TimeZone) -> Form {
    let tick = |is_on: bool| vec![if is_on { "on".into() } else { String::new() }];
    let mut form = Form::default();
    for rule in Rule::iter() {
        let values = match rule {
            Rule::Opens => vec![clock_text(rules.opens, zone)],
            Rule::Due => vec![clock_text(rules.due, zone)],
            Rule::Closes => vec![clock_text(rules.closes, zone)],
            Rule::LatePenalty => vec![rules.late_penalty.to_string()],
            Rule::LatePenaltyPerDay => tick(rules.late_penalty_per_day),
            Rule::Attempts => vec![rules.attempts.map(|cap| cap.to_string()).unwrap_or_default()],
            Rule::Policy => vec![rules.policy.to_string()],
            Rule::Weight => vec![rules.weight.to_string()],
            Rule::Exam => tick(rules.exam),
            Rule::Sheets => tick(rules.sheets),
            Rule::Feedback => vec![rules.feedback.to_string()],
            Rule::Languages => rules.languages.clone(),
            Rule::Duration => vec![minutes_text(rules.duration)],
            Rule::Password => vec![optional(rules.password.as_ref())],
            Rule::AnyBrowser => tick(rules.any_browser),
            Rule::OpenBook => tick(rules.open_book),
            Rule::Scoreboard => vec![optional(rules.scoreboard)],
            Rule::Freeze => vec![minutes_text(rules.freeze)],
            Rule::Aliases => tick(rules.aliases),
            Rule::Practice => vec![optional(rules.practice)],
        };
        form.values.extend(values.into_iter().map(|value| (names(rule).0.into(), value)));
    }
    form
}

/// Reads the rules whose fields are `wanted`.
pub fn read(request: &StaffRequest, form: &Form, wanted: &[&str]) -> Result<RuleChanges> {
    let mut changes = RuleChanges::default();
    for rule in Rule::iter().filter(|rule| wanted.contains(&names(*rule).0)) {
        let (field, _) = names(rule);
        match rule {
            Rule::Opens => changes.opens = Some(form.time(field, request)?.map(|when| when.first)),
            Rule::Due => changes.due = Some(form.time(field, request)?.map(|when| when.last)),
            Rule::Closes => changes.closes = Some(form.time(field, request)?.map(|when| when.last)),
            Rule::LatePenalty => {
                let typed = form.optional(field, TypedPenalty::parse)?.unwrap_or_default();
                changes.late_penalty = Some(typed.percent);
                changes.late_penalty_per_day = typed.is_per_day.then_some(true);
            }
            Rule::LatePenaltyPerDay => _ = changes.late_penalty_per_day.get_or_insert(form.is_on(field)),
            Rule::Attempts => changes.attempts = Some(form.whole_number(field)?),
            Rule::Policy => changes.policy = Some(form.optional(field, str::parse)?.unwrap_or_default()),
            Rule::Weight => changes.weight = Some(form.optional(field, weight)?.unwrap_or_default()),
            Rule::Feedback => changes.feedback = Some(form.optional(field, str::parse)?.unwrap_or_default()),
            Rule::Exam => changes.exam = Some(form.is_on(field)),
            Rule::Sheets => changes.sheets = Some(form.is_on(field)),
            Rule::Duration => changes.duration = Some(form.minutes(field)?),
            Rule::Password => changes.password = Some(form.words(field)),
            Rule::AnyBrowser => changes.any_browser = Some(form.is_on(field)),
            Rule::OpenBook => changes.open_book = Some(form.is_on(field)),
            Rule::Scoreboard => changes.scoreboard = Some(form.optional(field, str::parse)?),
            Rule::Freeze => changes.freeze = Some(form.minutes(field)?),
            Rule::Aliases => changes.aliases = Some(form.is_on(field)),
            Rule::Practice => changes.practice = Some(form.optional(field, str::parse)?),
            Rule::Languages => {
                changes.languages =
                    Some(form.all(field).filter(|name| !name.is_empty()).map(String::from).collect())
            }
        }
    }
    Ok(changes)
}

fn weight(typed: &str) -> Result<Weight> {
    let no_number = |_| Error::invalid("weight", format!("expected a number, found {}", quote(typed)));
    Weight::new(typed.parse().map_err(no_number)?)
}

pub fn render(request: &StaffRequest, form: &Form) -> Markup {
    let times = [Rule::Opens, Rule::Due, Rule::Closes];
    let numbers = [Rule::LatePenalty, Rule::LatePenaltyPerDay, Rule::Attempts, Rule::Weight];
    let timed = [Rule::Duration, Rule::Password, Rule::AnyBrowser, Rule::OpenBook];
    let contest = [Rule::Scoreboard, Rule::Freeze, Rule::Aliases];
    let placed = [&times[..], &numbers, &timed, &contest].concat();
    let others = Rule::iter().filter(|rule| !placed.contains(rule));
    // The first two rules of a section share a row.
    let section = |title: &str, rules: &[Rule]| {
        let is_in_use = rules.iter().map(|rule| names(*rule).0).any(|field| {
            form.is_on(field) || form.fault.as_ref().is_some_and(|(at_fault, _)| *at_fault == field)
        });
        html! { details.more-rules open[is_in_use] {
            summary { (title) }
            div.row { @for rule in &rules[..2] { (control(request, form, *rule)) } }
            @for rule in &rules[2..] { (control(request, form, *rule)) }
        } }
    };
    html! {
        div.row { @for rule in times { (control(request, form, rule)) } }
        (form.zone_note(&request.zone))
        @for pair in numbers.chunks(2) { div.row { @for rule in pair { (control(request, form, *rule)) } } }
        @for rule in others { (control(request, form, rule)) }
        (section("Timed test", &timed))
        (section("Contest", &contest))
    }
}

fn control(request: &StaffRequest, form: &Form, rule: Rule) -> Markup {
    let field = |label| form.field(names(rule).0, label);
    match rule {
        Rule::Opens => field("Opens").help("If empty, it opens now").time(),
        Rule::Due => field("Due").help("Submissions after this are late").time(),
        Rule::Closes => field("Closes").help("If empty, it never closes").time(),
        Rule::LatePenalty => field("Late penalty").help("% of the score").line(),
        Rule::LatePenaltyPerDay => field("Take that penalty")
            .one_of([("", "Once, however late the work is"), ("on", "For each day or part of a day")]),
        Rule::Attempts => field("Attempts").help("If empty, there is no limit").line(),
        Rule::Policy => {
            // Only a new assignment has no policy yet.
            let unchosen =
                (!form.is_on("policy")).then(|| (String::new(), "The best, or as the problem says"));
            field("Which submission counts").one_of(
                unchosen.into_iter().chain(POLICIES.map(|(policy, words)| (policy.to_string(), words))),
            )
        }
        Rule::Weight => field("Weight").help("2 counts double in the term's total").line(),
        Rule::Feedback => {
            let unchosen = (!form.is_on("feedback")).then(|| {
                (String::new(), "Scores, hints and a small failing input (only scores in a contest)")
            });
            field("What students see of the hidden tests").one_of(unchosen.into_iter().chain([
                (FeedbackLevel::Hints.to_string(), "Scores, hints and a small failing input"),
                (FeedbackLevel::Tests.to_string(), "All of that, and the first test that fails"),
                (FeedbackLevel::Scores.to_string(), "Only scores"),
            ]))
        }
        Rule::Duration => field("Minutes for each student").help("From when they press Start").line(),
        Rule::Password => field("Password to start").help("Optional").line(),
        Rule::AnyBrowser => {
            field("Let students change browser").help("Otherwise they must ask you first").tick()
        }
        Rule::OpenBook => {
            field("Open book").help("Their other assignments stay visible during the test").tick()
        }
        Rule::Scoreboard => field("Scoreboard").one_of([
            (String::new(), "None"),
            (ScoreboardKind::Icpc.to_string(), "ICPC: problems solved, then time"),
            (ScoreboardKind::Ioi.to_string(), "IOI: best score on each subtask"),
        ]),
        Rule::Freeze => field("Freeze").help("Minutes before the end, if any").line(),
        Rule::Aliases => {
            field("Show aliases").help("Students see made-up names in place of each other's").tick()
        }
        Rule::Practice => field("Practice once it is over").help("It changes no mark").one_of([
            ("", "Only in a timed test or a contest"),
            ("true", "Yes"),
            ("false", "No"),
        ]),
        Rule::Exam => field("Exam")
            .help("Students see only the visible tests' results until you publish the marks")
            .tick(),
        Rule::Sheets => field("Take answer sheets").help("as well as programs").tick(),
        Rule::Languages => field("Languages")
            .help("If none is ticked, any language is allowed")
            .side_by_side(language_choices(&request.languages, form)),
    }
}

/// The list includes any language that is ticked, even if the settings no longer have it.
fn language_choices(languages: &Languages, form: &Form) -> Vec<(String, String)> {
    let known = languages.all().map(|language| (language.name.clone(), language.title.clone()));
    let gone = form.all(names(Rule::Languages).0).filter(|name| languages.find(name).is_err());
    known.chain(gone.map(|name| (name.into(), name.into()))).collect()
}

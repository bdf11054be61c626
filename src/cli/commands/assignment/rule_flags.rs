//! The flags that give an assignment its students, its rubric and its rules.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use crate::cli::{Session, flags};
use crate::formats::marking::{read_groups, read_rubric};
use crate::model::when::{When, span_seconds};
use crate::model::{
    ClassName, Criterion, FeedbackLevel, Member, Policy, RuleChanges, ScoreboardKind, SetFor, TeamRow,
    TypedPenalty, Weight,
};

/// A value, or the word `none`.
#[derive(Clone)]
pub struct OrNone<T>(Option<T>);

fn or_none<T>(
    text: &str,
    parse: impl Fn(&str) -> Result<T, &'static str>,
) -> Result<OrNone<T>, &'static str> {
    (!text.eq_ignore_ascii_case("none")).then(|| parse(text)).transpose().map(OrNone)
}

fn time_or_none(text: &str) -> Result<OrNone<When>, &'static str> {
    or_none(text, flags::future_time)
}

fn count_or_none(text: &str) -> Result<OrNone<i64>, &'static str> {
    or_none(text, |text| text.parse().map_err(|_| "expected a number, or none"))
}

fn span_or_none(text: &str) -> Result<OrNone<i64>, &'static str> {
    or_none(text, span_seconds)
}

fn password_or_none(text: &str) -> Result<OrNone<String>, &'static str> {
    or_none(text, |text| Ok(text.trim().into()))
}

fn scoreboard_or_none(text: &str) -> Result<OrNone<ScoreboardKind>, &'static str> {
    or_none(text, |text| text.parse().map_err(|_| "expected icpc, ioi or none"))
}

/// The word `none` stands for a table with no rows.
fn table_or_none<T>(path: Option<&Path>, read: impl Fn(&Path) -> Result<Vec<T>>) -> Result<Option<Vec<T>>> {
    path.map(|path| if path.as_os_str().eq_ignore_ascii_case("none") { Ok(Vec::new()) } else { read(path) })
        .transpose()
}

fn weight(text: &str) -> Result<Weight> {
    Ok(Weight::new(text.trim().parse().map_err(|_| anyhow!("expected a number, such as 2 or 0.25"))?)?)
}

// The flags that `create` and `edit` share.
#[derive(clap::Args)]
pub struct Changes {
    /// The class that it is for; `create` takes several, and sets an assignment named CLASS/NAME for each
    #[arg(long, value_parser = flags::class, conflicts_with = "roster")]
    pub class: Vec<ClassName>,
    /// Or a list of its own: a table with the columns id and name, and any ids on other platforms
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Confirm that an id which is known under another name is the same person's
    #[arg(long, requires = "roster")]
    same_person: bool,
    /// When students may start to submit: 2026-03-02, 2026-03-02T09:15, or 7d from now
    #[arg(long, value_name = "T", value_parser = time_or_none)]
    opens: Option<OrNone<When>>,
    /// A submission after this is late; a date includes its whole day
    #[arg(long, value_name = "T", value_parser = time_or_none)]
    due: Option<OrNone<When>>,
    /// After this, only a teacher can add a submission
    #[arg(long, value_name = "T", value_parser = time_or_none)]
    closes: Option<OrNone<When>>,
    /// The share of its score that late work loses: 20 however late it is, or 10/day for each day or part of one
    #[arg(long, value_name = "PERCENT", value_parser = TypedPenalty::parse)]
    late_penalty: Option<TypedPenalty>,
    /// The criteria that staff score by hand: a table with the columns criterion and points
    #[arg(long, value_name = "FILE")]
    rubric: Option<PathBuf>,
    /// The students who submit together: a table with the columns id and group, or a platform's list of groups
    #[arg(long, value_name = "FILE")]
    groups: Option<PathBuf>,
    /// Only each student's first N submissions for a part count
    #[arg(long, value_name = "N", value_parser = count_or_none)]
    attempts: Option<OrNone<i64>>,
    /// How several submissions make one mark [default: best, unless a CMS package has a score_mode]
    #[arg(long, value_parser = flags::policy(), ignore_case = true)]
    policy: Option<Policy>,
    /// Students see only the samples' results until the marks are published
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    exam: Option<bool>,
    /// What students see of the hidden tests: only scores; also hints and a small failing input; or also the first
    /// test that fails [default: hints, or scores in a contest]
    #[arg(long, value_name = "LEVEL", value_parser = flags::feedback(), ignore_case = true)]
    feedback: Option<FeedbackLevel>,
    /// Students may submit answer sheets as well as programs
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    allow_sheets: Option<bool>,
    /// What its marks are multiplied by in `gradebook --class` [default: 1]
    #[arg(long, value_name = "N", value_parser = weight)]
    weight: Option<Weight>,
    /// The only languages that it takes, such as python,java; `any` for all [default: any]
    #[arg(long, alias = "language", value_name = "NAMES", value_delimiter = ',')]
    languages: Option<Vec<String>>,
    /// Once it is over, students may go on submitting for no marks [default: only in timed tests and contests]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    practice: Option<bool>,
    /// How long each student has from when they press Start, such as 40m
    #[arg(long, value_name = "SPAN", value_parser = span_or_none, help_heading = "Timed tests")]
    duration: Option<OrNone<i64>>,
    /// Students need this to start
    #[arg(long, value_name = "TEXT", value_parser = password_or_none, help_heading = "Timed tests")]
    password: Option<OrNone<String>>,
    /// Students may move from one browser to another without asking
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, help_heading = "Timed tests")]
    any_browser: Option<bool>,
    /// Students' other assignments stay visible while their clock runs
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, help_heading = "Timed tests")]
    open_book: Option<bool>,
    /// Rank the students by the rules of icpc or ioi
    #[arg(long, value_name = "RULES", value_parser = scoreboard_or_none, help_heading = "Contests")]
    scoreboard: Option<OrNone<ScoreboardKind>>,
    /// Hide from the scoreboard the results of the last SPAN, such as 1h, until `assignment reveal`
    #[arg(long, value_name = "SPAN", value_parser = span_or_none, help_heading = "Contests")]
    freeze: Option<OrNone<i64>>,
    /// Show students made-up aliases on the scoreboard, in place of each other's names
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, help_heading = "Contests")]
    aliases: Option<bool>,
}

impl Changes {
    pub fn students(&self, session: &Session) -> Result<Option<SetFor>> {
        let roster = session.read_roster(self.roster.as_deref())?;
        Ok(self
            .class
            .first()
            .cloned()
            .map(SetFor::Class)
            .or(roster.map(|members| SetFor::Roster(Member::confirmed(members, self.same_person)))))
    }

    pub fn rubric(&self, session: &Session) -> Result<Option<Vec<Criterion>>> {
        table_or_none(self.rubric.as_deref(), |path| {
            session.read_table(|limits, notes| read_rubric(path, limits, notes))
        })
    }

    pub fn teams(&self, session: &Session) -> Result<Option<Vec<TeamRow>>> {
        table_or_none(self.groups.as_deref(), |path| {
            session.read_table(|limits, notes| read_groups(path, limits, notes))
        })
    }

    pub fn rules(self) -> RuleChanges {
        let time =
            |change: Option<OrNone<When>>, end: fn(When) -> Timestamp| change.map(|change| change.0.map(end));
        RuleChanges {
            opens: time(self.opens, |when| when.first),
            due: time(self.due, |when| when.last),
            closes: time(self.closes, |when| when.last),
            late_penalty: self.late_penalty.map(|typed| typed.percent),
            late_penalty_per_day: self.late_penalty.map(|typed| typed.is_per_day),
            attempts: self.attempts.map(|change| change.0),
            policy: self.policy,
            exam: self.exam,
            sheets: self.allow_sheets,
            feedback: self.feedback,
            weight: self.weight,
            duration: self.duration.map(|change| change.0),
            password: self.password.map(|change| change.0),
            any_browser: self.any_browser,
            open_book: self.open_book,
            scoreboard: self.scoreboard.map(|change| change.0),
            freeze: self.freeze.map(|change| change.0),
            aliases: self.aliases,
            practice: self.practice.map(Some),
            languages: self
                .languages
                .map(|names| if names.concat().eq_ignore_ascii_case("any") { Vec::new() } else { names }),
        }
    }
}

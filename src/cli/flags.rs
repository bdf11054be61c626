//! The flags that several commands share, and the parsers for their values.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::IntoEnumIterator;

use crate::model::when::{self, When};
use crate::model::zone;
use crate::model::{
    AssignmentName, ClassName, Clock, Error, FeedbackLevel, Io, KeptSetting, Points, Policy, Python, Result,
    RunId, Scope, Settings, StudentId, SuiteName, Verdict, typed_milliseconds,
};
use crate::problems::{self, Problem};

/// Use with `ignore_case`.
pub fn problem() -> impl TypedValueParser<Value = &'static dyn Problem> {
    PossibleValuesParser::new(problems::ALL.map(|problem| problem.id().0))
        .try_map(|name| problems::find(&name))
}

/// Use with `ignore_case`.
pub fn verdict() -> impl TypedValueParser<Value = Verdict> {
    PossibleValuesParser::new(Verdict::iter().map(<&str>::from)).try_map(|name| name.parse::<Verdict>())
}

pub fn student(text: &str) -> Result<StudentId> {
    StudentId::new(text)
}

pub fn suite(text: &str) -> Result<SuiteName> {
    SuiteName::new(text)
}

pub fn assignment(text: &str) -> Result<AssignmentName> {
    AssignmentName::new(text)
}

pub fn class(text: &str) -> Result<ClassName> {
    ClassName::new(text)
}

/// A span such as `7d` counts back from now.
pub fn past_time(text: &str) -> Result<When, &'static str> {
    when::past(text, &local_now())
}

/// A span such as `7d` counts forward from now.
pub fn future_time(text: &str) -> Result<When, &'static str> {
    when::future(text, &local_now())
}

fn local_now() -> jiff::ZonedDateTime {
    Clock::default().now().to_zoned_datetime(zone::local())
}

pub fn run(text: &str) -> Result<RunId> {
    text.parse()
        .map(RunId)
        .map_err(|_| Error::invalid("run", "expected the number of a run; `snapjudge history` lists them"))
}

/// Use with `ignore_case`.
pub fn policy() -> impl TypedValueParser<Value = Policy> {
    PossibleValuesParser::new([Policy::Best, Policy::Last, Policy::BestPerSubtask].map(<&str>::from))
        .try_map(|name| name.parse::<Policy>())
}

pub fn feedback() -> impl TypedValueParser<Value = FeedbackLevel> {
    PossibleValuesParser::new(FeedbackLevel::iter().map(<&str>::from))
        .try_map(|name| name.parse::<FeedbackLevel>())
}

// The flag of every command that can move marks.
#[derive(Clone, Copy, clap::Args)]
pub struct DryRunFlag {
    /// Show which marks would change, without changing them
    #[arg(long)]
    pub dry_run: bool,
}

// The flags that name one mark.
#[derive(clap::Args)]
pub struct MarkFlags {
    /// The assignment, or the suite that submissions were graded on directly
    #[arg(long, value_name = "NAME", value_parser = assignment)]
    pub assignment: AssignmentName,
    /// The student
    #[arg(long, value_name = "ID", value_parser = student)]
    pub student: StudentId,
}

// The flags that name an assignment.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct ScopeFlags {
    /// Submissions that were graded with this --suite
    #[arg(long, value_name = "NAME", value_parser = suite)]
    suite: Option<SuiteName>,
    /// Submissions for this assignment
    #[arg(long, value_name = "NAME", value_parser = assignment)]
    assignment: Option<AssignmentName>,
}

impl ScopeFlags {
    pub fn scope(&self) -> Result<Scope> {
        let scope = self.suite.clone().map(Scope::Suite).or(self.assignment.clone().map(Scope::Assignment));
        scope.ok_or_else(|| Error::invalid("scope", "name a --suite or an --assignment"))
    }
}

// The flags that set a suite's limits.
#[derive(Clone, Default, PartialEq, clap::Args)]
pub struct LimitFlags {
    /// CPU time for each test, such as 2, 0.5 or 500ms [default: the problem's]
    #[arg(long, value_name = "SECONDS", value_parser = typed_milliseconds)]
    time_limit: Option<i64>,
    /// Memory for a program [default: 256]
    #[arg(long, value_name = "MIB")]
    memory_limit: Option<i64>,
    /// The most output that a program may write [default: 16]
    #[arg(long, value_name = "MIB")]
    output_limit: Option<i64>,
    /// Require the named files, or standard input and output [default: whichever the problem has]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(["files", "stdio"]).try_map(|name| name.parse::<Io>()))]
    io: Option<Io>,
    /// Accept a right answer even if the program then crashes, or ends with a status other than 0
    #[arg(long)]
    lenient: bool,
    /// The interpreter for Python programs [default: cpython]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(["cpython", "pypy"]).try_map(|name| name.parse::<Python>()))]
    python: Option<Python>,
}

impl LimitFlags {
    pub fn settings(&self) -> Settings {
        let Self { time_limit, memory_limit, output_limit, io, lenient, python } = *self;
        Settings {
            time_limit_ms: time_limit,
            memory_limit_mib: memory_limit,
            output_limit_mib: output_limit,
            io,
            lenient,
            python,
            ..Settings::default()
        }
    }
}

// The flags that say how uploaded cases are scored and run.
#[derive(Default, PartialEq, clap::Args)]
pub struct SuiteFlags {
    /// The points for each subtask except `sample`, in order; each subtask is then all or nothing. For an exercise
    /// with no subtasks, one number is a total that its tests share
    #[arg(long, value_name = "N,N,…", value_delimiter = ',', value_parser = Points::parse)]
    pub points: Vec<Points>,
    #[command(flatten)]
    pub limits: LimitFlags,
    /// Do not keep these from the previous version: points, time-limit, memory-limit, output-limit, io, lenient,
    /// python, check, prompts, solution, generator, forbid, require, added-tests, or all
    // It joins the limits' group, so that a command which refuses limits refuses this too.
    #[arg(long, value_name = "SETTING,…", value_delimiter = ',', value_parser = KeptSetting::parse, group = "LimitFlags")]
    pub reset: Vec<KeptSetting>,
}

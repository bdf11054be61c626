//! `snapjudge history`.

use std::ops::ControlFlow;

use anyhow::{Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use futures_util::{Stream, TryStreamExt};
use strum::VariantNames;

use crate::cli::view;
use crate::cli::view::history::{HistoryListing, Listed};
use crate::cli::{Exit, Output, Session, flags};
use crate::client::{Client, FollowEvent};
use crate::model::when::When;
use crate::model::{
    self, AssignmentName, CaseRecord, ClassName, Count, CountKey, CountQuery, Counts, Filter, HistoryItem,
    HistoryUnit, Label, MOST_COUNTS, Run, StudentId, SuiteName, Verdict, zone,
};
use crate::problems;

/// How many runs or cases are listed unless more are asked for.
const USUAL_LIMIT: usize = 20;

/// List, count, export or follow past runs and their cases
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  snapjudge history --student s101 --since 7d
  snapjudge history --assignment week3 --latest --by case
  snapjudge history --class 9B --case 'secret/*' --verdict wrong_answer --verdict time_limit
  snapjudge history --class 9B --csv > results.csv
  snapjudge history --follow")]
pub struct Args {
    /// List or count cases instead of runs
    #[arg(long)]
    cases: bool,
    /// Count the results by this key, with the most failures first
    #[arg(long, value_name = "KEY", value_parser = count_key(), ignore_case = true)]
    by: Option<CountKey>,
    /// Write CSV, whose columns are named as the JSON fields are
    #[arg(long)]
    csv: bool,
    /// Print each new result as it is stored, until you press Ctrl-C
    #[arg(long, conflicts_with = "by")]
    pub follow: bool,
    /// The maximum number to print; 0 prints all [default: 20 in a list, and otherwise all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten, next_help_heading = "Filters")]
    filter: FilterFlags,
}

// The flags that say which results are wanted.
#[derive(clap::Args)]
struct FilterFlags {
    /// Only this student's results
    #[arg(long, value_name = "ID", value_parser = flags::student)]
    student: Option<StudentId>,
    /// Only results for this class's assignments
    #[arg(long, value_name = "NAME", value_parser = flags::class)]
    class: Option<ClassName>,
    /// Only results for this assignment
    #[arg(long, value_name = "NAME", value_parser = flags::assignment)]
    assignment: Option<AssignmentName>,
    /// Only results on this suite
    #[arg(long, value_name = "NAME", value_parser = flags::suite)]
    suite: Option<SuiteName>,
    /// Only cases of this problem, or runs that include such a case
    #[arg(long, value_name = "P", value_parser = problems::any_name)]
    problem: Option<Label>,
    /// Only cases with this name, in which * stands for any text and ? for one character; implies --cases
    #[arg(long, alias = "test", value_name = "GLOB", allow_hyphen_values = true)]
    case: Option<String>,
    /// Only cases whose right answer is this; implies --cases
    #[arg(long, value_name = "A", allow_hyphen_values = true)]
    answer: Option<String>,
    /// Only results with this verdict; repeat it to allow several
    #[arg(long, value_name = "V", value_parser = flags::verdict(), ignore_case = true, value_delimiter = ',')]
    verdict: Vec<Verdict>,
    /// Leave out the runs that a regrade has replaced, so that each submission counts once
    #[arg(long)]
    last_graded: bool,
    /// Only each student's latest submission for each problem, as it was last graded
    #[arg(long)]
    latest: bool,
    /// From this time on: 2026-03-02, 2026-03-02T09:15:00Z, or 7d for a week ago
    #[arg(long, value_name = "T", value_parser = flags::past_time)]
    since: Option<When>,
    /// Up to this time; a date includes its whole day
    #[arg(long, value_name = "T", value_parser = flags::past_time)]
    until: Option<When>,
    /// Make --since, --until and `--by day` go by when work was handed in, instead of when it was graded
    #[arg(long)]
    handed_in: bool,
}

fn count_key() -> impl TypedValueParser<Value = CountKey> {
    let with_alias =
        |&name: &&'static str| PossibleValue::new(name).aliases((name == "case").then_some("test"));
    PossibleValuesParser::new(CountKey::VARIANTS.iter().map(with_alias))
        .try_map(|name| name.parse::<CountKey>())
}

impl From<FilterFlags> for Filter {
    fn from(flags: FilterFlags) -> Self {
        let FilterFlags { student, class, assignment, suite, problem, case, answer, .. } = flags;
        Self {
            student,
            class,
            assignment,
            suite,
            problem,
            case,
            answer,
            verdicts: flags.verdict,
            since: flags.since.map(|since| since.first),
            until: flags.until.map(|until| until.last),
            by_hand_in: flags.handed_in,
            only_last_graded: flags.last_graded,
            only_latest: flags.latest,
        }
    }
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    if args.csv && out.json {
        bail!("choose either --csv or --json");
    }
    let filter = Filter::from(args.filter);
    let unit = HistoryUnit::cases_if(args.cases || filter.selects_cases());
    let is_a_plain_list = !args.csv && !args.follow && args.by.is_none();
    let limit = match args.limit {
        None if is_a_plain_list => USUAL_LIMIT,
        None | Some(0) => usize::MAX,
        Some(limit) => limit,
    };
    // One extra shows whether there are more.
    let page_size = limit.saturating_add(1).min(1000) as i32;
    let client = session.client().await?;
    let mut listing = HistoryListing::new(out, args.csv);
    match (args.by, unit) {
        (Some(key), _) => {
            let query = CountQuery { filter, unit, key, zone: zone::local(), most: limit };
            count(client, query, &mut listing).await?;
        }
        (None, _) if args.follow => follow(client, filter, unit, limit, &mut listing).await?,
        (None, HistoryUnit::Cases) => {
            list(client.cases(filter, page_size, view::note), limit, &mut listing).await?
        }
        (None, HistoryUnit::Runs) => {
            list(client.runs(filter, page_size, view::note), limit, &mut listing).await?
        }
    }
    Ok(Exit::Done)
}

async fn list<T: Listed>(
    pages: impl Stream<Item = model::Result<Vec<T>>>,
    limit: usize,
    listing: &mut HistoryListing<'_>,
) -> Result<()> {
    let mut pages = std::pin::pin!(pages);
    let mut seen = 0;
    while seen <= limit
        && !listing.out.is_closed()
        && let Some(page) = pages.try_next().await?
    {
        listing.page(&page[..page.len().min(limit - seen)]);
        seen += page.len();
    }
    listing.out.flush();
    if !listing.out.json && seen == 0 {
        view::note(format_args!("no {} match", T::PLURAL));
    } else if !listing.out.json && seen > limit {
        view::note(format_args!("there are more {}; --limit 0 lists all", T::PLURAL));
    }
    Ok(())
}

async fn count(client: &Client, query: CountQuery, listing: &mut HistoryListing<'_>) -> Result<()> {
    if query.key == CountKey::Day && query.zone.is_unknown() {
        bail!(zone::UNKNOWN_ZONE);
    }
    let Counts { counts, has_more } = client.counts(query, view::note).await?;
    listing.page(&counts);
    listing.out.flush();
    if counts.is_empty() && !listing.out.json {
        view::note(format_args!("no {} match", Count::PLURAL));
    } else if has_more && counts.len() == MOST_COUNTS {
        view::note(format_args!(
            "there are more counts than the limit of {MOST_COUNTS}; add a filter to see the rest"
        ));
    } else if has_more && !listing.out.json {
        view::note("there are more counts; --limit 0 prints all");
    }
    Ok(())
}

async fn follow(
    client: &Client,
    filter: Filter,
    unit: HistoryUnit,
    mut left: usize,
    listing: &mut HistoryListing<'_>,
) -> Result<()> {
    let print = |event| {
        match event {
            FollowEvent::Begun(why_not) => {
                why_not.into_iter().for_each(view::note);
                view::note("waiting for new results; press Ctrl-C to stop");
                match unit {
                    HistoryUnit::Runs => listing.page::<Run>(&[]),
                    HistoryUnit::Cases => listing.page::<CaseRecord>(&[]),
                }
            }
            FollowEvent::Reconnecting => {
                view::note("the connection to the daemon was lost; waiting to reconnect")
            }
            FollowEvent::Reconnected => view::note("connected again; nothing has been missed"),
            FollowEvent::Stored(item) => {
                left -= 1;
                match *item {
                    HistoryItem::Run(run) => listing.line(*run),
                    HistoryItem::Case(case) => listing.line(*case),
                }
            }
        }
        listing.out.flush();
        if left == 0 || listing.out.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    Ok(client.follow(filter, unit, print).await?)
}

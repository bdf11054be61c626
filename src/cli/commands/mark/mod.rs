//! `snapjudge mark`.

mod scores;

use anyhow::{Context, Result};

use self::scores::ScoreCommand;
use crate::cli::flags::{DryRunFlag, MarkFlags};
use crate::cli::session::user_name;
use crate::cli::view::{self, changes, json, local_time};
use crate::cli::{Exit, Output, Session, flags};
use crate::client::Client;
use crate::model::text::{how_late, list};
use crate::model::when::span_seconds;
use crate::model::{Decision, Mark, MarkHistory, NewRuling, Points, Ruling, RulingOutcome, RunId, StudentId};

/// Score a criterion, override a student's mark, void an attempt, or list their marks
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  snapjudge mark list --student s101")]
pub enum MarkCommand {
    #[command(flatten)]
    ByHand(ScoreCommand),
    /// Override the judge's mark with your own final score
    #[command(
        after_help = "Example:\n  snapjudge mark set 85 --assignment 10A/week3 --student s101 --reason \"appeal upheld\""
    )]
    Set {
        /// The final mark; no late penalty is taken off
        #[arg(value_parser = Points::parse, allow_negative_numbers = true)]
        score: Points,
        #[command(flatten)]
        whose: MarkFlags,
        /// The reason, which only staff can see
        #[arg(long, value_name = "TEXT")]
        reason: String,
        /// What the student is told, once the marks are published
        #[arg(long, value_name = "TEXT")]
        comment: Option<String>,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// Excuse a student from an assignment, so that it is left out of their total
    #[command(
        after_help = "Example:\n  snapjudge mark excuse --assignment 10A/week3 --student s101 --reason ill"
    )]
    Excuse {
        #[command(flatten)]
        whose: MarkFlags,
        /// The reason, which only staff can see
        #[arg(long, value_name = "TEXT")]
        reason: String,
        /// What the student is told, once the marks are published
        #[arg(long, value_name = "TEXT")]
        comment: Option<String>,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// Undo `mark set` or `mark excuse`
    #[command(after_help = "Example:\n  snapjudge mark clear --assignment 10A/week3 --student s101")]
    Clear {
        #[command(flatten)]
        whose: MarkFlags,
        /// The reason, which only staff can see
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// Void a submission, so that it does not count
    #[command(after_help = "Example:\n  snapjudge mark void 42 --reason \"copied\"")]
    Void {
        /// The number of any run of the submission
        #[arg(value_parser = flags::run)]
        run: RunId,
        /// The reason, which only staff can see
        #[arg(long, value_name = "TEXT")]
        reason: String,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// Undo `mark void`
    #[command(after_help = "Example:\n  snapjudge mark restore 42")]
    Restore {
        /// The number of any run of the submission
        #[arg(value_parser = flags::run)]
        run: RunId,
        /// The reason, which only staff can see
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// Say how late an imported submission was, where the download says only that it was late
    #[command(after_help = "Example:\n  snapjudge mark late 42 2d")]
    Late {
        /// The number of any run of the submission
        #[arg(value_parser = flags::run)]
        run: RunId,
        /// How long after the student's due time it was submitted, such as 2d or 3h; 0 if it was on time
        #[arg(value_parser = how_late_typed)]
        span: i64,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// Show one student's published and current marks, with any overrides, extensions and voided submissions
    #[command(after_help = "Example:\n  snapjudge mark list --student s101")]
    List {
        /// The student [default: yourself, for a student]
        #[arg(long, value_name = "ID", value_parser = flags::student)]
        student: Option<StudentId>,
    },
}

fn how_late_typed(text: &str) -> Result<i64, &'static str> {
    if text.trim() == "0" { Ok(0) } else { span_seconds(text) }
}

pub async fn run(command: MarkCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    let new = match command {
        MarkCommand::ByHand(command) => return scores::run(command, session, out).await,
        MarkCommand::Late { run, span, preview } => {
            new_ruling(Decision::Lateness(run, span), String::new(), preview)
        }
        MarkCommand::Set { score, whose, reason, comment, preview } => NewRuling {
            comment,
            ..new_ruling(Decision::Score(whose.assignment, whose.student, Some(score)), reason, preview)
        },
        MarkCommand::Excuse { whose, reason, comment, preview } => NewRuling {
            comment,
            ..new_ruling(Decision::Excuse(whose.assignment, whose.student), reason, preview)
        },
        MarkCommand::Clear { whose, reason, preview } => new_ruling(
            Decision::Score(whose.assignment, whose.student, None),
            reason.unwrap_or_default(),
            preview,
        ),
        MarkCommand::Void { run, reason, preview } => new_ruling(Decision::Void(run), reason, preview),
        MarkCommand::Restore { run, reason, preview } => {
            new_ruling(Decision::Restore(run), reason.unwrap_or_default(), preview)
        }
        MarkCommand::List { student } => {
            let student =
                student.or(client.caller().await?.student).context("name the student with --student")?;
            let histories = client.marks_of(&student).await?;
            if histories.is_empty() && !out.json {
                let kind = if client.caller().await?.student.is_some() { "published marks" } else { "marks" };
                view::note(format_args!("{student} has no {kind}"));
            }
            histories.iter().for_each(|history| print_history(out, history));
            return Ok(Exit::Done);
        }
    };
    rule(client, new, out).await?;
    Ok(Exit::Done)
}

pub fn new_ruling(decision: Decision, reason: String, preview: DryRunFlag) -> NewRuling {
    NewRuling { decision, reason, comment: None, by: user_name(), seen: None, dry_run: preview.dry_run }
}

pub async fn rule(client: &Client, new: NewRuling, out: &mut Output) -> Result<()> {
    let dry_run = new.dry_run;
    let RulingOutcome { ruling, moves, warnings } = client.rule(new).await?;
    if out.json {
        out.json_line(&json::with_dry_run(json::ruling(&ruling), dry_run));
    } else if !dry_run {
        out.indented(
            0,
            &format!("{} in {}: {}", ruling.student, ruling.assignment, describe_ruling(&ruling)),
        );
    }
    changes::print_moves(out, &moves, &warnings, dry_run);
    Ok(())
}

fn describe_ruling(ruling: &Ruling) -> String {
    let what = ruling.effect.in_words(local_time);
    let reason = if ruling.reason.is_empty() { String::new() } else { format!(": {}", ruling.reason) };
    let comment = ruling.comment.as_ref().map(|comment| format!(" (for the student: {comment})"));
    view::signed(
        &format!("{} {what}{reason}{}", ruling.by, comment.unwrap_or_default()),
        ruling.label.as_deref(),
    )
}

fn describe_mark(mark: &Mark) -> String {
    let scores = mark.runs.iter().map(|source| format!("run {} scored {}", source.run, source.score));
    let by_part = mark.parts.iter().map(|own| format!("{} {}", own.part, own.score_or_status()));
    let clauses = [
        Some(mark.fraction_or_status()),
        (!mark.parts.is_empty()).then(|| list(by_part, "and")),
        (!mark.runs.is_empty()).then(|| list(scores, "and")),
        mark.late_seconds.map(how_late),
        mark.note.clone(),
    ];
    let criteria = mark.criteria.iter().map(|criterion| format!("\n  {}", criterion.in_words()));
    clauses.into_iter().flatten().collect::<Vec<_>>().join("; ") + &String::from_iter(criteria)
}

fn print_history(out: &mut Output, history: &MarkHistory) {
    if out.json {
        return out.json_line(&json::mark_history(history));
    }
    out.line(&history.assignment);
    let published = history
        .published
        .iter()
        .map(|given| (given.created, format!("published {}", describe_mark(&given.mark))));
    let mut withdrawals: Vec<_> = history.published.iter().filter_map(|given| given.withdrawn).collect();
    withdrawals.dedup();
    let mut events: Vec<_> = history
        .rulings
        .iter()
        .map(|ruling| (ruling.created, describe_ruling(ruling)))
        .chain(published)
        .chain(withdrawals.into_iter().map(|time| (time, "unpublished".into())))
        .collect();
    events.sort_by_key(|(time, _)| *time);
    for (time, event) in events {
        out.indented(2, &format!("{}  {event}", local_time(time)));
    }
    if let Some(mark) = &history.present {
        out.indented(2, &format!("{:19}  {}", "now", describe_mark(mark)));
    }
}

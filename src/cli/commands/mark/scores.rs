//! `snapjudge mark score` and `snapjudge mark import`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::cli::flags::{DryRunFlag, MarkFlags};
use crate::cli::session::user_name;
use crate::cli::view::{self, changes, json};
use crate::cli::{Exit, Output, Session, flags};
use crate::formats::marking::read_scores;
use crate::model::text::count;
use crate::model::{
    AssignmentName, GradebookQuery, NewScores, Points, RubricCommentId, Scope, ScoreChange, is_same_criterion,
};

#[derive(clap::Subcommand)]
pub enum ScoreCommand {
    /// Give a student, or their group, points on one criterion of the rubric
    #[command(
        after_help = "Example:\n  snapjudge mark score 8 --criterion Style --assignment 10A/week3 --student s101"
    )]
    Score {
        /// The score, after any deductions; `none` takes the score and its reusable comments away
        #[arg(value_parser = points_or_none, allow_negative_numbers = true, required_unless_present_any = ["give", "take", "comment"])]
        points: Option<TypedScore>,
        /// The criterion
        #[arg(long, value_name = "NAME")]
        criterion: String,
        #[command(flatten)]
        whose: MarkFlags,
        /// Give this reusable comment, by its number in `rubric show`; with no POINTS, its deduction comes off
        #[arg(long, value_name = "N")]
        give: Vec<i64>,
        /// Take this reusable comment away
        #[arg(long, value_name = "N")]
        take: Vec<i64>,
        /// A comment for this student or group only, which they see once the marks are published
        #[arg(long, value_name = "TEXT")]
        comment: Option<String>,
        /// Give this student a score of their own, in place of their group's; with `none`, give them the group's again
        #[arg(long)]
        alone: bool,
        #[command(flatten)]
        saving: SavingFlags,
    },
    /// Give scores from a table; if any row is wrong, nothing changes
    #[command(after_help = "Example:\n  snapjudge mark import scores.csv --assignment 10A/week3")]
    Import {
        /// A table with the column id and one for each criterion, or with the columns id, criterion and points
        file: PathBuf,
        /// The assignment
        #[arg(long, value_name = "NAME", value_parser = flags::assignment)]
        assignment: AssignmentName,
        #[command(flatten)]
        saving: SavingFlags,
    },
}

// The flags of both ways to give scores.
#[derive(clap::Args)]
pub struct SavingFlags {
    /// As an assistant, replace scores that somebody else gave
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    preview: DryRunFlag,
}

/// Points, or the word `none`.
#[derive(Clone, Copy)]
pub struct TypedScore(Option<Points>);

fn points_or_none(text: &str) -> crate::model::Result<TypedScore> {
    (!text.eq_ignore_ascii_case("none")).then(|| Points::parse(text)).transpose().map(TypedScore)
}

impl SavingFlags {
    fn request(&self, assignment: &AssignmentName, changes: Vec<ScoreChange>) -> NewScores {
        NewScores {
            assignment: assignment.clone(),
            changes,
            by: user_name(),
            replace: self.replace,
            alone: false,
            newest_seen: None,
            dry_run: self.preview.dry_run,
        }
    }
}

pub async fn run(command: ScoreCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    let (new, student) = match command {
        ScoreCommand::Score { points, criterion, whose, give, take, comment, alone, saving } => {
            let change = ScoreChange {
                student: whose.student.clone().into(),
                criterion,
                points: points.and_then(|typed| typed.0),
                clear: points.is_some_and(|typed| typed.0.is_none()),
                add_comments: give.into_iter().map(RubricCommentId).collect(),
                remove_comments: take.into_iter().map(RubricCommentId).collect(),
                remark: comment,
                ..ScoreChange::default()
            };
            (NewScores { alone, ..saving.request(&whose.assignment, vec![change]) }, Some(whose.student))
        }
        ScoreCommand::Import { file, assignment, saving } => {
            let criteria = client.rubric(&assignment).await?.criteria;
            let changes = session.read_table(|limits, notes| read_scores(&file, &criteria, limits, notes))?;
            (saving.request(&assignment, changes), None)
        }
    };
    let NewScores { assignment, dry_run, .. } = new.clone();
    let criterion = new.changes.first().map(|change| change.criterion.clone()).unwrap_or_default();
    let outcome = client.score_criteria(new).await?;
    view::notes(&outcome.notes);

    let verb = if dry_run { "This would store" } else { "Stored" };
    let mut summary = format!("{verb} {} in {assignment}.", count(outcome.affected, "score"));
    let mut line = json!({"type": "scores", "assignment": assignment.as_str(), "stored": outcome.affected});
    if student.is_some() && !dry_run {
        let query = GradebookQuery { student, ..GradebookQuery::all(Scope::Assignment(assignment.clone())) };
        for mark in client.gradebook(query).await?.marks {
            let scored = mark.criteria.iter().find(|own| is_same_criterion(&own.name, &criterion));
            summary = format!(
                "{} in {assignment}: {}",
                mark.student,
                scored.map(|own| own.in_words()).unwrap_or_default()
            );
            line["mark"] = json::mark(&assignment, &mark);
        }
    }
    out.result(&json::with_dry_run(line, dry_run), summary);
    changes::print_moves(out, &outcome.moves, &outcome.warnings, dry_run);
    Ok(Exit::Done)
}

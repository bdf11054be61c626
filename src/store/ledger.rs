//! Fetches all that marks are worked out from.

use std::collections::HashMap;

use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{self, Time, of_their_team, whose};
use super::runs::GroupResultRow;
use super::submissions::TimingColumns;
use super::{Db, Unreadable};
use crate::model::{
    Assignment, AssignmentName, Attempt, AttemptRun, Component, ComponentKind, GradingState, GroupResult,
    Hint, Points, Result, RunId, RunState, RunSummary, StudentId, SubmissionId, SubmissionKind, SuiteName,
    Verdict,
};
use crate::scoring::{LateDaysSpent, Ledger, RunSummaries, Unread, max_score};

const RUNS: &str = "submissions CROSS JOIN runs ON runs.submission = submissions.id";

/// One run, with its submission.
#[derive(FromRow)]
struct AttemptRow {
    submission: SubmissionId,
    student: StudentId,
    part: SuiteName,
    #[sqlx(flatten)]
    timing: TimingColumns,
    kind: SubmissionKind,
    order_time: Time,
    run: RunId,
    suite_version: i64,
    state: RunState,
    verdict: Option<Verdict>,
    score: Option<Points>,
    max_score: Option<Points>,
}

impl Db {
    /// A ledger that does not yet know which late days other assignments have spent. [`Self::ledger`] adds that.
    pub async fn records(&mut self, assignment: Assignment, student: Option<&StudentId>) -> Result<Ledger> {
        let name = &assignment.name;
        let members = match self.roster_of(name).await? {
            Some(roster) => self.members(roster.id, student).await?,
            None => Vec::new(),
        };
        let teams = self.teams(&assignment, student).await?;
        let former_members = self.former_members(&assignment).await?;
        let partners =
            Vec::from_iter(teams.keys().filter(|member| student.is_some_and(|own| own != *member)).cloned());
        let names =
            self.students_in(name, student).await?.into_iter().filter_map(|(id, name)| Some((id, name?)));
        let mut names = HashMap::from_iter(names);
        let mut attempts = self.attempts(name, student).await?;
        let mut unreadable = self.unreadable(name, student).await?;
        for partner in &partners {
            attempts.extend(self.attempts(name, Some(partner)).await?);
            unreadable.extend(self.unreadable(name, Some(partner)).await?);
            names.extend(self.names_of(std::slice::from_ref(partner)).await?);
        }
        if let Some((student, left_after)) = student.and_then(|student| former_members.get_key_value(student))
        {
            attempts.retain(|attempt| attempt.student == *student || attempt.submission <= *left_after);
        }
        unreadable.retain(|work| !work.resolved);
        let unread = |Unreadable { student, part, cause, .. }| Unread { student, part, cause };
        let components = self.components(&assignment).await?;
        let mut rubric_comments = Vec::new();
        let mut scores = Vec::new();
        if !assignment.rubric.is_empty() {
            rubric_comments = self.rubric_comments(name).await?;
            scores = self.criterion_scores(name, student).await?;
            for partner in &partners {
                scores.extend(self.criterion_scores(name, Some(partner)).await?);
            }
        }
        let (practice, attempts) =
            attempts.into_iter().partition(|attempt| attempt.kind == SubmissionKind::Practice);
        Ok(Ledger {
            components,
            members,
            authors: self.authors(name, student).await?,
            names,
            attempts,
            practice,
            clocks: self.clocks(&assignment, student).await?,
            rulings: self.rulings(name, student).await?,
            unreadable: unreadable.into_iter().map(unread).collect(),
            only: student.cloned(),
            teams,
            former_members,
            rubric_comments,
            scores,
            published_criteria: None,
            spent_before: LateDaysSpent::default(),
            assignment,
        })
    }

    /// The parts come first, and then the criteria.
    async fn components(&mut self, assignment: &Assignment) -> Result<Vec<Component>> {
        let mut components = Vec::new();
        for part in &assignment.parts {
            let max_score = max_score(&self.suite_groups(&part.suite, part.version).await?);
            components.push(Component { kind: ComponentKind::Tests(part.clone()), max_score });
        }
        components.extend(assignment.rubric.iter().map(|own| Component::of_criterion(&own.name, own.points)));
        Ok(components)
    }

    /// Summaries of the runs that have a result: everybody's, or those of one student and their group.
    pub async fn run_summaries(
        &mut self,
        assignment: &AssignmentName,
        student: Option<&StudentId>,
    ) -> Result<RunSummaries> {
        let whose = match student {
            Some(_) => format!("submissions.id IN (SELECT id FROM submissions WHERE {})", of_their_team()),
            None => whose("submissions", None),
        };
        let sql = format!(
            "SELECT runs.id, verdict, hint_id, hint_text FROM {RUNS}
             WHERE {whose} AND state = 'complete' AND verdict IS NOT NULL"
        );
        let query = sqlx::query_as::<_, (RunId, Verdict, Option<String>, Option<String>)>(AssertSqlSafe(sql));
        let rows = query.bind(assignment).bind(student).fetch_all(self.sql()).await?.into_iter();
        let hint = |(id, text)| Hint { id, text };
        Ok(rows
            .map(|(run, verdict, id, text)| (run, RunSummary { verdict, hint: id.zip(text).map(hint) }))
            .collect())
    }

    async fn attempts(
        &mut self,
        assignment: &AssignmentName,
        student: Option<&StudentId>,
    ) -> Result<Vec<Attempt>> {
        let whose = whose("submissions", student);

        let query = sqlx::query_as::<_, GroupResultRow>(AssertSqlSafe(format!(
            "SELECT run_groups.* FROM {RUNS} CROSS JOIN run_groups ON run = runs.id WHERE {whose} ORDER BY run, position"
        )));
        let mut groups: HashMap<RunId, Vec<GroupResult>> = HashMap::new();
        for row in query.bind(assignment).bind(student).fetch_all(self.sql()).await? {
            groups.entry(row.run).or_default().push(row.into());
        }

        let query = sqlx::query_as::<_, AttemptRow>(AssertSqlSafe(format!(
            "SELECT submission, submissions.student, submissions.suite AS part, submissions.handed_in, late, time_source, kind, order_time,
                    runs.id AS run, runs.suite_version, state, verdict, score, max_score
             FROM {RUNS} WHERE {whose} ORDER BY submissions.id"
        )));
        let mut attempts: Vec<Attempt> = Vec::new();
        for row in query.bind(assignment).bind(student).fetch_all(self.sql()).await? {
            let state = match (row.state, row.verdict) {
                (RunState::Complete, Some(Verdict::JudgeError)) => GradingState::JudgeError,
                (RunState::Complete, _) => GradingState::Done(
                    columns::score(row.score, row.max_score),
                    groups.remove(&row.run).unwrap_or_default(),
                ),
                _ => GradingState::Waiting,
            };
            let run = AttemptRun { id: row.run, suite_version: row.suite_version, state };
            let AttemptRow { submission, student, part, timing, kind, order_time, .. } = row;
            match attempts.last_mut() {
                Some(attempt) if attempt.submission == submission => attempt.runs.push(run),
                _ => attempts.push(Attempt {
                    submission,
                    student,
                    part,
                    timing: timing.into(),
                    kind,
                    order: order_time.0,
                    runs: vec![run],
                }),
            }
        }
        Ok(attempts)
    }
}

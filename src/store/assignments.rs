//! Assignments, with their parts and rules.

use jiff::Timestamp;
use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{Time, from_json, json_rows, student_list};
use super::{Db, Tx};
use crate::model::text::quote;
use crate::model::{
    Advice, Assignment, AssignmentName, ClassName, Criterion, Error, FeedbackLevel, Part, Points, Policy,
    Released, Result, Rules, ScoreboardKind, StudentId, SuiteName, Weight, random_hex,
};

/// Gives an [`AssignmentRow`] for each assignment. This is not a view, because older SQLite tools could not parse it.
const ASSIGNMENTS: &str = "
    SELECT assignments.*, classes.name AS class, archived IS NOT NULL AS archived, coalesce(size, 0) AS rostered,
        (SELECT max(created) FROM publications WHERE assignment = assignments.name AND withdrawn IS NULL) AS published,
        (SELECT count(*) FROM clarifications WHERE assignment = assignments.name AND answer IS NULL AND NOT is_regrade) AS unanswered,
        (SELECT count(*) FROM clarifications WHERE assignment = assignments.name AND answer IS NULL AND is_regrade) AS open_requests,
        (SELECT json_group_array(json_array(name, points, description) ORDER BY position)
         FROM criteria WHERE assignment = assignments.name) AS rubric,
        EXISTS (SELECT 1 FROM teams WHERE assignment = assignments.name) AS has_teams,
        coalesce(late_days, 0) AS late_days,
        EXISTS (SELECT 1 FROM parts WHERE assignment = assignments.name AND suite_version IS NULL) AS plain,
        (SELECT json_group_array(
             json_array(suite, coalesce(suite_version, (SELECT max(version) FROM suites WHERE name = suite)))
             ORDER BY position)
         FROM parts WHERE assignment = assignments.name) AS parts
    FROM assignments LEFT JOIN rosters ON rosters.id = assignments.roster LEFT JOIN classes USING (roster)";

/// A row of `assignments`, with what other tables say of it.
#[derive(FromRow)]
struct AssignmentRow {
    name: AssignmentName,
    class: Option<ClassName>,
    archived: bool,
    parts: String,
    plain: bool,
    rostered: i64,
    published: Option<Time>,
    opens: Option<Time>,
    due: Option<Time>,
    closes: Option<Time>,
    late_penalty: Points,
    late_penalty_per_day: bool,
    attempts: Option<i64>,
    policy: Policy,
    exam: bool,
    sheets: bool,
    feedback: FeedbackLevel,
    weight: Option<Weight>,
    languages: String,
    duration: Option<i64>,
    password: Option<String>,
    any_browser: bool,
    open_book: bool,
    scoreboard: Option<ScoreboardKind>,
    freeze: Option<i64>,
    aliases: bool,
    practice: Option<bool>,
    scoreboard_released: bool,
    solution_released: bool,
    tests_released: bool,
    unanswered: i64,
    open_requests: i64,
    rubric: String,
    has_teams: bool,
    late_days: i64,
}

fn assignment(row: AssignmentRow) -> Result<Assignment> {
    let AssignmentRow {
        name,
        class,
        archived,
        plain,
        rostered,
        unanswered,
        open_requests,
        has_teams,
        late_days,
        ..
    } = row;
    let [published, opens, due, closes] =
        [row.published, row.opens, row.due, row.closes].map(|time| Some(time?.0));
    let rules = Rules {
        opens,
        due,
        closes,
        late_penalty: row.late_penalty,
        late_penalty_per_day: row.late_penalty_per_day,
        attempts: row.attempts,
        policy: row.policy,
        exam: row.exam,
        sheets: row.sheets,
        feedback: row.feedback,
        weight: row.weight.unwrap_or_default(),
        languages: from_json(&row.languages)?,
        duration: row.duration,
        password: row.password,
        any_browser: row.any_browser,
        open_book: row.open_book,
        scoreboard: row.scoreboard,
        freeze: row.freeze,
        aliases: row.aliases,
        practice: row.practice,
    };
    let released = Released {
        scoreboard: row.scoreboard_released,
        solution: row.solution_released,
        tests: row.tests_released,
    };
    let part = |(suite, version): (String, i64)| Ok(Part { suite: SuiteName::new(suite)?, version });
    let parts = from_json::<Vec<_>>(&row.parts)?.into_iter().map(part).collect::<Result<_>>()?;
    let criterion = |(name, points, description)| {
        Ok(Criterion { name, points: Points::new("points", points)?, description })
    };
    let rubric = from_json::<Vec<_>>(&row.rubric)?.into_iter().map(criterion).collect::<Result<_>>()?;
    Ok(Assignment {
        name,
        class,
        parts,
        plain,
        rules,
        rostered,
        published,
        archived,
        released,
        unanswered,
        open_requests,
        rubric,
        has_teams,
        late_days,
    })
}

impl Db {
    /// `rest` follows the tables, and has one parameter.
    async fn assignments_with(&mut self, rest: &str, parameter: &str) -> Result<Vec<Assignment>> {
        let query = sqlx::query_as(AssertSqlSafe(format!("{ASSIGNMENTS} {rest}")));
        query.bind(parameter).fetch_all(self.sql()).await?.into_iter().map(assignment).collect()
    }

    pub async fn find_assignment(&mut self, name: &AssignmentName) -> Result<Option<Assignment>> {
        Ok(self.assignments_with("WHERE assignments.name = ?", name.as_str()).await?.pop())
    }

    pub async fn assignment(&mut self, name: &AssignmentName) -> Result<Assignment> {
        self.find_assignment(name).await?.ok_or_else(|| {
            let name = quote(name.as_str());
            Error::not_found(format!("there is no assignment named {name}")).advising(Advice::ListAssignments)
        })
    }

    /// All whose names sort after `after`.
    pub async fn assignments(&mut self, after: &str) -> Result<Vec<Assignment>> {
        self.assignments_with("WHERE assignments.name > ? ORDER BY assignments.name", after).await
    }

    /// Those that have the suite as a part.
    pub async fn assignments_on(&mut self, suite: &SuiteName) -> Result<Vec<AssignmentName>> {
        let query = sqlx::query_scalar("SELECT assignment FROM parts WHERE suite = ? ORDER BY assignment");
        Ok(query.bind(suite).fetch_all(self.sql()).await?)
    }

    /// In the order that they were set.
    pub async fn assignments_of_class(&mut self, class: &ClassName) -> Result<Vec<Assignment>> {
        self.assignments_with(
            "WHERE classes.name = ? ORDER BY assignments.created, assignments.rowid",
            class.as_str(),
        )
        .await
    }

    /// The other assignments that were set together with this one, except those of archived classes.
    pub async fn set_together_with(&mut self, name: &AssignmentName) -> Result<Vec<Assignment>> {
        let rest = "WHERE set_together = (SELECT set_together FROM assignments WHERE name = ?1)
                    AND assignments.name != ?1 AND classes.archived IS NULL ORDER BY assignments.name";
        self.assignments_with(rest, name.as_str()).await
    }

    /// By name: those whose roster has any of these ids, and those with no roster.
    pub async fn assignments_for(&mut self, ids: &[StudentId]) -> Result<Vec<Assignment>> {
        self.assignments_for_where("TRUE", ids).await
    }

    /// The exams, timed tests and contests among those.
    pub async fn tests_for(&mut self, ids: &[StudentId]) -> Result<Vec<Assignment>> {
        self.assignments_for_where("(exam OR duration IS NOT NULL OR scoreboard IS NOT NULL)", ids).await
    }

    /// The exams and timed tests in which a draft is waiting for its student's time to run out.
    pub async fn assignments_with_awaiting_drafts(&mut self) -> Result<Vec<Assignment>> {
        let rest =
            "WHERE (exam OR duration IS NOT NULL) AND classes.archived IS NULL AND assignments.name > ?
                    AND EXISTS (SELECT 1 FROM drafts WHERE assignment = assignments.name AND awaits_the_end)";
        self.assignments_with(rest, "").await
    }

    /// When the assignment was set, and the secret from which its aliases are made.
    pub async fn creation_and_alias_seed(&mut self, name: &AssignmentName) -> Result<(Timestamp, String)> {
        let query = sqlx::query_as("SELECT created, alias_seed FROM assignments WHERE name = ?");
        let (Time(created), seed) = query.bind(name).fetch_one(self.sql()).await?;
        Ok((created, seed))
    }

    async fn assignments_for_where(&mut self, condition: &str, ids: &[StudentId]) -> Result<Vec<Assignment>> {
        let rest = format!(
            "WHERE {condition} AND (
                 assignments.roster IN (SELECT roster FROM members WHERE student IN (SELECT value FROM json_each(?)))
                 OR (classes.name IS NULL AND rostered = 0)
             ) ORDER BY assignments.name"
        );
        self.assignments_with(&rest, &student_list(ids)).await
    }
}

impl Tx {
    /// With the default rules, and no roster. It must then be given its parts.
    pub async fn add_assignment(&mut self, name: &AssignmentName) -> Result<()> {
        let query = sqlx::query("INSERT INTO assignments (name, created, alias_seed) VALUES (?, ?, ?)");
        query.bind(name).bind(Time(self.now())).bind(random_hex(16)?).execute(self.sql()).await?;
        Ok(())
    }

    /// Records that these assignments are the same work for different classes.
    pub async fn set_together(&mut self, names: &[AssignmentName]) -> Result<()> {
        let query = sqlx::query(
            "UPDATE assignments SET set_together = ? WHERE name IN (SELECT value FROM json_each(?))",
        );
        query
            .bind(random_hex(8)?)
            .bind(json_rows(names.iter().map(AssignmentName::as_str)))
            .execute(self.sql())
            .await?;
        Ok(())
    }

    /// With `plain`, they follow their suites' newest versions. Unreadable work for a part that goes then fits none.
    pub async fn set_parts(
        &mut self,
        assignment: &AssignmentName,
        parts: &[Part],
        plain: bool,
    ) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM parts WHERE assignment = ?1;
             INSERT INTO parts SELECT ?1, value ->> 0, value ->> 1, key FROM json_each(?2);
             UPDATE unreadable SET part = NULL WHERE assignment = ?1 AND part NOT IN (SELECT suite FROM parts WHERE assignment = ?1)",
        );
        let rows =
            json_rows(parts.iter().map(|part| (part.suite.as_str(), (!plain).then_some(part.version))));
        query.bind(assignment).bind(rows).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn set_rules(&mut self, assignment: &AssignmentName, rules: &Rules) -> Result<()> {
        let Rules {
            opens,
            due,
            closes,
            late_penalty,
            late_penalty_per_day,
            attempts,
            policy,
            weight,
            exam,
            sheets,
            feedback,
            languages,
            duration,
            password,
            any_browser,
            open_book,
            scoreboard,
            freeze,
            aliases,
            practice,
        } = rules;
        let query = sqlx::query(
            "UPDATE assignments SET opens = ?, due = ?, closes = ?, late_penalty = ?, attempts = ?, policy = ?,
                 exam = ?, sheets = ?, feedback = ?, weight = ?, languages = ?, duration = ?, password = ?,
                 any_browser = ?, open_book = ?, scoreboard = ?, freeze = ?, aliases = ?, practice = ?, late_penalty_per_day = ?
             WHERE name = ?",
        );
        let query = query.bind(opens.map(Time)).bind(due.map(Time)).bind(closes.map(Time));
        let query = query.bind(late_penalty).bind(attempts).bind(policy).bind(exam).bind(sheets);
        let query = query.bind(feedback).bind(weight).bind(json_rows(languages));
        let query = query.bind(duration).bind(password).bind(any_browser).bind(open_book);
        let query = query.bind(scoreboard).bind(freeze).bind(aliases).bind(practice);
        query.bind(late_penalty_per_day).bind(assignment).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn set_released(&mut self, assignment: &AssignmentName, released: Released) -> Result<()> {
        let query = sqlx::query(
            "UPDATE assignments SET scoreboard_released = ?, solution_released = ?, tests_released = ? WHERE name = ?",
        );
        let Released { scoreboard, solution, tests } = released;
        query.bind(scoreboard).bind(solution).bind(tests).bind(assignment).execute(self.sql()).await?;
        Ok(())
    }
}

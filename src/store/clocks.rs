//! What each student's own times are worked out from: their start, their extensions and their extra time.

use std::collections::HashMap;

use sqlx::AssertSqlSafe;

use super::columns::{Time, json_rows, whose};
use super::{Db, Tx};
use crate::model::{
    Assignment, OwnTimes, Result, RosterId, StudentClock, StudentId, TimeGrant, TimeGrantKind,
};
use crate::scoring::own_times;

impl Db {
    pub async fn own_times(&mut self, assignment: &Assignment, student: &StudentId) -> Result<OwnTimes> {
        let clock = self.clocks(assignment, Some(student)).await?.remove(student).unwrap_or_default();
        Ok(own_times(&assignment.rules, &clock))
    }

    /// The clocks of every student, or of one. A student who has the assignment's usual times has no clock.
    pub async fn clocks(
        &mut self,
        assignment: &Assignment,
        student: Option<&StudentId>,
    ) -> Result<HashMap<StudentId, StudentClock>> {
        let mut clocks = self.granted_time_in_teams(assignment, student).await?;
        self.add_starts(assignment, student, &mut clocks, true).await?;
        Ok(clocks)
    }

    /// The clocks of the students who have been given more time. They are few, so this is quick in a large class.
    pub(super) async fn clocks_with_more_time(
        &mut self,
        assignment: &Assignment,
    ) -> Result<HashMap<StudentId, StudentClock>> {
        let mut clocks = self.granted_time_in_teams(assignment, None).await?;
        if !clocks.is_empty() {
            self.add_starts(assignment, None, &mut clocks, false).await?;
        }
        Ok(clocks)
    }

    /// Unless `adds_students`, only the students in `clocks` are looked up.
    async fn add_starts(
        &mut self,
        assignment: &Assignment,
        student: Option<&StudentId>,
        clocks: &mut HashMap<StudentId, StudentClock>,
        adds_students: bool,
    ) -> Result<()> {
        if assignment.rules.duration.is_none() {
            return Ok(());
        }
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT student, min(started), was_finished FROM sittings
             WHERE {} AND (?3 OR student IN (SELECT value FROM json_each(?4))) GROUP BY student",
            whose("sittings", student)
        )));
        let known = json_rows(clocks.keys().map(|id| id.as_str()));
        let query = query.bind(&assignment.name).bind(student).bind(adds_students).bind(known);
        for (student, Time(started), was_finished) in query.fetch_all(self.sql()).await? {
            let clock = clocks.entry(student).or_default();
            clock.started = Some(started);
            clock.was_finished_elsewhere = was_finished;
        }
        Ok(())
    }

    async fn granted_time_in_teams(
        &mut self,
        assignment: &Assignment,
        student: Option<&StudentId>,
    ) -> Result<HashMap<StudentId, StudentClock>> {
        let mut own = self.granted_time(assignment, student).await?;
        let teams = self.teams(assignment, student).await?;
        for partner in teams.keys().filter(|member| student.is_some_and(|own| own != *member)) {
            own.extend(self.granted_time(assignment, Some(partner)).await?);
        }
        let mut shared = own.clone();
        for (holder, clock) in &own {
            let Some(team) = teams.get(holder) else { continue };
            for (partner, _) in teams.iter().filter(|(member, name)| *name == team && *member != holder) {
                let theirs = shared.entry(partner.clone()).or_default();
                theirs.partners_grants.push(clock.grants.clone());
                theirs.set_at = clock.set_at.or(theirs.set_at);
            }
        }
        Ok(shared)
    }

    async fn granted_time(
        &mut self,
        assignment: &Assignment,
        student: Option<&StudentId>,
    ) -> Result<HashMap<StudentId, StudentClock>> {
        let has_a_place = match student {
            Some(_) => "student = ?2",
            None if assignment.has_roster() => {
                "(EXISTS (SELECT 1 FROM members JOIN assignments USING (roster)
                          WHERE assignments.name = ?1 AND student = extra_time.student)
                  OR EXISTS (SELECT 1 FROM submissions WHERE assignment = ?1 AND student = extra_time.student))"
            }
            None => "TRUE",
        };
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT id, student, coalesce(moved, created), due, seconds, NULL FROM rulings
             WHERE {} AND kind IN ('extend', 'time')
             UNION ALL SELECT row_number() OVER (ORDER BY created, id), student, created, NULL, NULL, percent
             FROM extra_time WHERE ?3 AND {has_a_place}
                 AND (roster IS NULL OR roster = (SELECT roster FROM assignments WHERE name = ?1))
             ORDER BY 1",
            whose("rulings", student)
        )));
        type GrantRow = (i64, StudentId, Time, Option<Time>, Option<i64>, Option<i64>);
        let query = query.bind(&assignment.name).bind(student).bind(assignment.rules.is_a_test());
        let rows: Vec<GrantRow> = query.fetch_all(self.sql()).await?;
        let needs_an_opening = assignment.rules.opens.is_none() && assignment.rules.duration.is_none();
        let mut set_at = None;
        if needs_an_opening && rows.iter().any(|(.., percent)| percent.is_some()) {
            set_at = Some(self.creation_and_alias_seed(&assignment.name).await?.0);
        }
        let mut clocks: HashMap<StudentId, StudentClock> = HashMap::new();
        for (_, student, Time(given), due, seconds, percent) in rows {
            let kind = due
                .map(|Time(due)| TimeGrantKind::Until(due))
                .or(seconds.map(TimeGrantKind::Seconds))
                .or(percent.map(TimeGrantKind::Percent));
            let clock =
                clocks.entry(student).or_insert_with(|| StudentClock { set_at, ..StudentClock::default() });
            clock.grants.extend(kind.map(|kind| TimeGrant { given, kind }));
        }
        Ok(clocks)
    }

    /// The standing extra time that any of these students has now, as a percentage. With no roster, it is only
    /// what an administrator has given them.
    pub async fn extra_time_of(
        &mut self,
        students: &[&StudentId],
        roster: Option<RosterId>,
    ) -> Result<HashMap<StudentId, i64>> {
        let query = sqlx::query_as(
            "SELECT student, percent FROM extra_time WHERE student IN (SELECT value FROM json_each(?))
             AND (roster IS NULL OR roster = ?) ORDER BY created, id",
        );
        let rows = query
            .bind(json_rows(students.iter().map(|id| id.as_str())))
            .bind(roster)
            .fetch_all(self.sql())
            .await?;
        Ok(rows.into_iter().collect())
    }
}

impl Tx {
    /// Extra time that a teacher gave holds only in their class, so it has to go with a student or a test that moves. The
    /// copies keep their dates, so that a test that is over keeps the length that it had. They never lower
    /// what the student has in the other class.
    pub async fn copy_extra_time(
        &mut self,
        only: Option<&StudentId>,
        from: RosterId,
        to: RosterId,
    ) -> Result<()> {
        let query = sqlx::query(
            "WITH present AS MATERIALIZED (
                 SELECT student,
                        (SELECT percent FROM extra_time WHERE student = own.student AND roster = ?2 ORDER BY created DESC, id DESC) AS here,
                        coalesce((SELECT percent FROM extra_time WHERE student = own.student AND coalesce(roster, ?3) = ?3
                                  ORDER BY created DESC, id DESC), 0) AS there
                 FROM extra_time AS own WHERE roster = ?2 AND student = coalesce(?1, student) GROUP BY student)
             INSERT INTO extra_time (student, percent, roster, created)
             SELECT student, percent, ?3, created FROM extra_time AS old JOIN present USING (student)
             WHERE roster = ?2 AND min(here, percent) >= there
             AND NOT EXISTS (SELECT 1 FROM extra_time WHERE (student, percent, roster, created) = (old.student, old.percent, ?3, old.created))
             ORDER BY id",
        );
        query.bind(only).bind(from).bind(to).execute(self.sql()).await?;
        Ok(())
    }

    /// In one class, or with no roster everywhere.
    pub async fn set_extra_time(
        &mut self,
        student: &StudentId,
        percent: i64,
        roster: Option<RosterId>,
    ) -> Result<()> {
        let query =
            sqlx::query("INSERT INTO extra_time (student, percent, roster, created) VALUES (?, ?, ?, ?)");
        query.bind(student).bind(percent).bind(roster).bind(Time(self.now())).execute(self.sql()).await?;
        Ok(())
    }
}

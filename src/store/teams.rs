//! Groups of students who submit together.

use std::collections::HashMap;

use sqlx::AssertSqlSafe;

use super::columns::{TEAM, json_rows, student_list};
use super::{Db, Tx};
use crate::model::{Assignment, AssignmentName, Result, StudentId, SubmissionId};

/// Holds for a row of `teams` whose student is not on the roster of the assignment `?1`.
pub(super) const HAS_LEFT: &str = "EXISTS (SELECT 1 FROM assignments AS set_for WHERE set_for.name = ?1 AND set_for.roster IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM members WHERE members.roster = set_for.roster AND members.student = teams.student))";

impl Db {
    /// Each member with the name of their group: in the whole assignment, or in one student's group.
    pub async fn teams(
        &mut self,
        assignment: &Assignment,
        student: Option<&StudentId>,
    ) -> Result<HashMap<StudentId, String>> {
        if !assignment.has_teams {
            return Ok(HashMap::new());
        }
        let whose = if student.is_some() { format!("student IN ({TEAM})") } else { "?2 IS NULL".into() };
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT student, name FROM teams WHERE assignment = ?1 AND {whose}"
        )));
        Ok(query.bind(&assignment.name).bind(student).fetch_all(self.sql()).await?.into_iter().collect())
    }

    /// The student, and then any other members of their group.
    pub async fn team_of(&mut self, assignment: &Assignment, student: &StudentId) -> Result<Vec<StudentId>> {
        let mut team = Vec::from_iter(self.teams(assignment, Some(student)).await?.into_keys());
        team.retain(|member| member != student);
        team.sort();
        team.insert(0, student.clone());
        Ok(team)
    }

    /// The members who are no longer on the roster, each with the newest submission that there was when they left.
    pub async fn former_members(
        &mut self,
        assignment: &Assignment,
    ) -> Result<HashMap<StudentId, SubmissionId>> {
        if !assignment.has_teams {
            return Ok(HashMap::new());
        }
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT student, left_after FROM teams WHERE assignment = ?1 AND {HAS_LEFT}"
        )));
        Ok(query.bind(&assignment.name).fetch_all(self.sql()).await?.into_iter().collect())
    }

    /// The name of the student's group in each assignment where they have one.
    pub async fn teams_of(&mut self, student: &StudentId) -> Result<Vec<(AssignmentName, String)>> {
        let query =
            sqlx::query_as("SELECT assignment, name FROM teams WHERE student = ? ORDER BY assignment");
        Ok(query.bind(student).fetch_all(self.sql()).await?)
    }

    /// How many of the student's submissions were made for a group that has other members.
    pub async fn shared_submission_count(&mut self, student: &StudentId) -> Result<i64> {
        let query = sqlx::query_scalar(
            "SELECT count(*) FROM submissions JOIN teams AS own USING (assignment, student) WHERE student = ?1
             AND EXISTS (SELECT 1 FROM teams WHERE assignment = own.assignment AND name = own.name AND student != ?1)",
        );
        Ok(query.bind(student).fetch_one(self.sql()).await?)
    }
}

impl Tx {
    /// Replaces all of an assignment's groups.
    pub async fn set_teams(
        &mut self,
        assignment: &AssignmentName,
        teams: &HashMap<StudentId, String>,
    ) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM teams WHERE assignment = ?1 AND student NOT IN (SELECT value ->> 0 FROM json_each(?2));
             INSERT INTO teams (assignment, student, name) SELECT ?1, value ->> 0, value ->> 1 FROM json_each(?2) WHERE TRUE
             ON CONFLICT DO UPDATE SET name = excluded.name",
        );
        let rows = json_rows(teams.iter().map(|(student, team)| (student.as_str(), team)));
        query.bind(assignment).bind(rows).execute(self.sql()).await?;
        Ok(())
    }

    /// For students who have just been dropped from the roster.
    pub async fn note_leavers(&mut self, assignment: &AssignmentName, students: &[StudentId]) -> Result<()> {
        let query = sqlx::query(
            "UPDATE teams SET left_after = (SELECT coalesce(max(id), 0) FROM submissions)
             WHERE assignment = ?1 AND student IN (SELECT value FROM json_each(?2))",
        );
        query.bind(assignment).bind(student_list(students)).execute(self.sql()).await?;
        Ok(())
    }

    /// Takes a student out of their group. What they have submitted for it, and the rulings and scores on that, go to `heir`.
    pub async fn leave_team(
        &mut self,
        assignment: &AssignmentName,
        student: &StudentId,
        heir: &StudentId,
    ) -> Result<()> {
        const THEIRS: &str = "assignment = ?1 AND student = ?2";
        let query = sqlx::query(AssertSqlSafe(format!(
            "UPDATE submissions SET student = ?3, author = NULL WHERE {THEIRS};
             UPDATE unreadable SET student = ?3, author = NULL WHERE {THEIRS};
             UPDATE runs SET student = ?3 WHERE {THEIRS};
             UPDATE criterion_scores SET student = ?3, remark = iif(reach = 'group', remark, '')
                 WHERE {THEIRS} AND reach != 'member' AND work != '[]';
             UPDATE rulings SET student = ?3 WHERE {THEIRS} AND (submission IS NOT NULL OR kind = 'attempts');
             DELETE FROM teams WHERE {THEIRS}"
        )));
        query.bind(assignment).bind(student).bind(heir).execute(self.sql()).await?;
        Ok(())
    }
}

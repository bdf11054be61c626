//! Who is on each assignment's roster.

use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{json_rows, whose};
use super::{Db, Tx};
use crate::identity::names::fold;
use crate::model::platform::bare_id;
use crate::model::{Alias, AssignmentName, Member, Result, StudentId};

/// A student with one of their aliases, if they have any.
#[derive(FromRow)]
struct MemberRow {
    student: StudentId,
    name: Option<String>,
    platform: Option<String>,
    alias: Option<String>,
}

impl Db {
    /// The whole roster, or one student's place on it.
    pub async fn members(
        &mut self,
        assignment: &AssignmentName,
        student: Option<&StudentId>,
    ) -> Result<Vec<Member>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT student, name, platform, alias FROM rosters LEFT JOIN roster_aliases USING (assignment, student)
             WHERE {} ORDER BY student",
            whose("rosters", student)
        )));
        let rows: Vec<MemberRow> = query.bind(assignment).bind(student).fetch_all(self.sql()).await?;
        let alias = |row: &MemberRow| Some(Alias { platform: row.platform.clone()?, id: row.alias.clone()? });
        let member = |rows: &[MemberRow]| Member {
            id: rows[0].student.clone(),
            name: rows[0].name.clone(),
            aliases: rows.iter().filter_map(alias).collect(),
        };
        Ok(rows.chunk_by(|a, b| a.student == b.student).map(member).collect())
    }

    /// It is different after any change to the roster.
    pub async fn roster_stamp(&mut self, assignment: &AssignmentName) -> Result<Option<i64>> {
        let query = sqlx::query_scalar("SELECT roster_stamp FROM assignments WHERE name = ?");
        Ok(query.bind(assignment).fetch_optional(self.sql()).await?)
    }

    /// Whether any one roster has more than one of these.
    pub async fn share_a_roster(&mut self, students: &[StudentId]) -> Result<bool> {
        let query = sqlx::query(
            "SELECT 1 FROM rosters WHERE student IN (SELECT value FROM json_each(?)) GROUP BY assignment HAVING count(*) > 1",
        );
        let students = json_rows(students.iter().map(StudentId::as_str));
        Ok(query.bind(students).fetch_optional(self.sql()).await?.is_some())
    }
}

impl Tx {
    pub async fn replace_members(&mut self, assignment: &AssignmentName, members: &[Member]) -> Result<()> {
        let students = json_rows(
            members.iter().map(|member| (member.id.as_str(), &member.name, fold(member.id.as_str()))),
        );
        let mut aliases = Vec::new();
        for member in members {
            let row = |Alias { platform, id }: &Alias| {
                [member.id.to_string(), platform.clone(), id.clone(), fold(bare_id(id))]
            };
            aliases.extend(member.aliases.iter().map(row));
        }
        sqlx::query(
            "DELETE FROM rosters WHERE assignment = ?1;
             INSERT INTO students SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?2) WHERE TRUE
             ON CONFLICT DO UPDATE SET name = coalesce(excluded.name, name);
             INSERT INTO rosters SELECT ?1, value ->> 0, value ->> 1 FROM json_each(?2);
             INSERT OR IGNORE INTO roster_aliases SELECT ?1, value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(?3)",
        )
        .bind(assignment)
        .bind(students)
        .bind(json_rows(aliases))
        .execute(self.sql())
        .await?;
        Ok(())
    }
}

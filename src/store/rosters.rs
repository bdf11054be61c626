//! Lists of students: a class's, or one assignment's own.

use jiff::Timestamp;
use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{Time, json_rows, student_list};
use super::{Db, Tx};
use crate::identity::names::fold;
use crate::model::platform::bare_id;
use crate::model::{Alias, AssignmentName, Member, Result, RosterId, StudentId};

/// One roster as it is at one moment.
#[derive(Clone, Copy, PartialEq, Eq, Hash, FromRow)]
pub struct RosterState {
    pub id: RosterId,
    /// It is different after any change.
    stamp: i64,
    pub is_a_class: bool,
}

/// A student with one of their aliases, if they have any.
#[derive(FromRow)]
struct MemberRow {
    student: StudentId,
    name: Option<String>,
    group_name: Option<String>,
    handed_in: Option<Time>,
    extension: Option<Time>,
    section: Option<String>,
    platform: Option<String>,
    alias: Option<String>,
}

impl Db {
    /// The whole roster, or one student's place on it.
    pub async fn members(&mut self, roster: RosterId, student: Option<&StudentId>) -> Result<Vec<Member>> {
        let whose = if student.is_some() { "student = ?2" } else { "?2 IS NULL" };
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT student, name, group_name, handed_in, extension, section, platform, alias
             FROM members LEFT JOIN aliases USING (roster, student)
             WHERE roster = ?1 AND {whose} ORDER BY student"
        )));
        let rows: Vec<MemberRow> = query.bind(roster).bind(student).fetch_all(self.sql()).await?;
        let alias = |row: &MemberRow| Some(Alias { platform: row.platform.clone()?, id: row.alias.clone()? });
        let member = |rows: &[MemberRow]| Member {
            id: rows[0].student.clone(),
            name: rows[0].name.clone(),
            aliases: rows.iter().filter_map(alias).collect(),
            group: rows[0].group_name.clone(),
            handed_in: rows[0].handed_in.as_ref().map(|time| time.0),
            extension: rows[0].extension.as_ref().map(|time| time.0),
            same_person: false,
            extra_time: None,
            section: rows[0].section.clone(),
        };
        Ok(rows.chunk_by(|a, b| a.student == b.student).map(member).collect())
    }

    /// `None` if anybody may be graded.
    pub async fn roster_of(&mut self, assignment: &AssignmentName) -> Result<Option<RosterState>> {
        let query = sqlx::query_as(
            "SELECT id, stamp, EXISTS (SELECT 1 FROM classes WHERE roster = id) AS is_a_class
             FROM assignments JOIN rosters ON id = assignments.roster WHERE name = ?",
        );
        Ok(query.bind(assignment).fetch_optional(self.sql()).await?)
    }

    /// Whether any one roster has more than one of these.
    pub async fn share_a_roster(&mut self, students: &[StudentId]) -> Result<bool> {
        let query = sqlx::query(
            "SELECT 1 FROM members WHERE student IN (SELECT value FROM json_each(?)) GROUP BY roster HAVING count(*) > 1",
        );
        let students = student_list(students);
        Ok(query.bind(students).fetch_optional(self.sql()).await?.is_some())
    }
}

impl Tx {
    /// With nobody on it.
    pub async fn add_roster(&mut self) -> Result<RosterId> {
        Ok(RosterId(
            sqlx::query("INSERT INTO rosters DEFAULT VALUES").execute(self.sql()).await?.last_insert_rowid(),
        ))
    }

    /// A roster of its own that the assignment had is removed.
    pub async fn set_roster(&mut self, assignment: &AssignmentName, roster: Option<RosterId>) -> Result<()> {
        let old = self.roster_of(assignment).await?;
        if let Some((old, new)) = old.as_ref().zip(roster) {
            self.copy_extra_time(None, old.id, new).await?;
        }
        let own = old.filter(|old| !old.is_a_class).map(|old| old.id);
        let query = sqlx::query(
            "UPDATE assignments SET roster = ?2 WHERE name = ?1; DELETE FROM rosters WHERE id = ?3",
        );
        query.bind(assignment).bind(roster).bind(own).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn replace_members(&mut self, roster: RosterId, members: &[Member]) -> Result<()> {
        let stored = |time: &Option<Timestamp>| time.map(|time| format!("{time:.3}"));
        let students = json_rows(members.iter().map(
            |Member { id, name, group, handed_in, extension, section, .. }| {
                let section = section.as_ref().filter(|section| !section.is_empty());
                (id.as_str(), name, fold(id.as_str()), group, stored(handed_in), stored(extension), section)
            },
        ));
        let mut aliases = Vec::new();
        for member in members {
            let row = |Alias { platform, id }: &Alias| {
                [member.id.to_string(), platform.clone(), id.clone(), fold(bare_id(id))]
            };
            aliases.extend(member.aliases.iter().map(row));
        }
        sqlx::query(
            "DELETE FROM members WHERE roster = ?1;
             INSERT INTO students SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?2) WHERE TRUE
             ON CONFLICT DO UPDATE SET name = coalesce(excluded.name, name)
             WHERE NOT EXISTS (SELECT 1 FROM classes, members WHERE classes.roster = ?1 AND is_delegated AND student = excluded.id AND members.name IS NOT NULL);
             INSERT INTO members SELECT ?1, value ->> 0, value ->> 1, value ->> 3, value ->> 4, value ->> 5, value ->> 6 FROM json_each(?2);
             INSERT OR IGNORE INTO aliases SELECT ?1, value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(?3)",
        )
        .bind(roster)
        .bind(students)
        .bind(json_rows(aliases))
        .execute(self.sql())
        .await?;
        Ok(())
    }

    /// On every roster. With `only_in_place_of`, an assignment's own roster changes only if it has that name.
    pub async fn correct_name(
        &mut self,
        student: &StudentId,
        name: &str,
        only_in_place_of: Option<&str>,
    ) -> Result<()> {
        let query = sqlx::query(
            "UPDATE students SET name = ?2 WHERE id = ?1;
             UPDATE members SET name = ?2
             WHERE student = ?1 AND (?3 IS NULL OR name = ?3 OR roster IN (SELECT roster FROM classes))",
        );
        query.bind(student).bind(name).bind(only_in_place_of).execute(self.sql()).await?;
        Ok(())
    }
}

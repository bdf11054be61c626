//! Who each provider's and platform's users are here, and the codes with which they join classes.

use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{Time, json_rows};
use super::outbox::HELD;
use super::{Db, Tx};
use crate::identity::names::fold;
use crate::model::{AccountId, ClassName, IdentityId, PlatformId, Result, SignInCode, StudentId, platform};

const IDENTITIES: &str = "SELECT *,
    EXISTS (SELECT 1 FROM members LEFT JOIN classes USING (roster) WHERE student = identities.student AND classes.name IS class)
        OR EXISTS (SELECT 1 FROM accounts WHERE id = account AND removed IS NULL) AS holds,
    EXISTS (SELECT 1 FROM classes WHERE name = class AND archived IS NOT NULL) AS is_archived
    FROM identities";

/// One match between a provider's user and an account, or a student of one class.
#[derive(Clone, FromRow)]
pub struct Identity {
    pub id: IdentityId,
    pub subject: String,
    /// `None` for school sign-in.
    pub platform: Option<PlatformId>,
    pub account: Option<AccountId>,
    pub student: Option<StudentId>,
    /// `None` for staff, and for a student of an assignment's own roster.
    pub class: Option<ClassName>,
    pub opens_every_class: bool,
    /// The student is still in that class, or the account has not been removed.
    pub holds: bool,
    pub is_archived: bool,
}

/// A match to store.
#[derive(Default)]
pub struct NewIdentity<'a> {
    pub issuer: &'a str,
    pub subject: &'a str,
    pub platform: Option<PlatformId>,
    pub account: Option<AccountId>,
    pub student: Option<&'a StudentId>,
    pub class: Option<&'a ClassName>,
    pub address: Option<&'a str>,
    pub opens_every_class: bool,
}

/// A roster's row that has somebody's address or number.
#[derive(FromRow)]
pub struct RosterPlace {
    pub class: Option<ClassName>,
    pub student: StudentId,
    /// The address or number is the student's id itself, or only administrators have ever changed this roster.
    pub is_beyond_doubt: bool,
}

impl Db {
    /// Oldest first.
    pub async fn identities_of(&mut self, issuer: &str, subject: &str) -> Result<Vec<Identity>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "{IDENTITIES} WHERE subject = ? AND issuer = ? ORDER BY id"
        )));
        Ok(query.bind(subject).bind(issuer).fetch_all(self.sql()).await?)
    }

    /// Those from every provider and platform that open a class for one of its students.
    pub async fn identities_in(&mut self, class: &ClassName) -> Result<Vec<Identity>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "{IDENTITIES} WHERE student IN (SELECT student FROM members JOIN classes USING (roster) WHERE classes.name = ?1)
             AND (class = ?1 OR opens_every_class) ORDER BY id"
        )));
        Ok(query.bind(class).fetch_all(self.sql()).await?)
    }

    /// Whether another of the provider's users has been matched to this account, or to this student in this class.
    pub async fn is_matched_to_another(&mut self, new: &NewIdentity<'_>) -> Result<bool> {
        let query = sqlx::query(
            "SELECT 1 FROM identities WHERE issuer = ?1 AND subject != ?2
             AND (account = ?3 OR (student = ?4 AND (class IS ?5 OR opens_every_class)))",
        );
        let query =
            query.bind(new.issuer).bind(new.subject).bind(new.account).bind(new.student).bind(new.class);
        Ok(query.fetch_optional(self.sql()).await?.is_some())
    }

    /// The platform's user to whom a student's marks in this class go. The newest match wins after a merge.
    pub async fn subject_of(
        &mut self,
        platform: PlatformId,
        class: &ClassName,
        student: &StudentId,
    ) -> Result<Option<String>> {
        let query = sqlx::query_scalar(
            "SELECT subject FROM identities WHERE student = ? AND +class = ? AND platform = ? ORDER BY id DESC",
        );
        Ok(query.bind(student).bind(class).bind(platform).fetch_optional(self.sql()).await?)
    }

    /// In every roster but those of archived classes, in the order of their classes. A number counts only in a class, and
    /// not where the id is a platform's own.
    pub async fn places_of(
        &mut self,
        address: Option<&str>,
        number: Option<&str>,
    ) -> Result<Vec<RosterPlace>> {
        let query = sqlx::query_as(
            "SELECT classes.name AS class, student, max(is_the_id OR NOT coalesce(is_delegated, FALSE)) AS is_beyond_doubt
             FROM (SELECT roster, student, TRUE AS is_the_id FROM students JOIN members ON student = students.id
                   WHERE lower(students.id) = ?1 AND folded = ?3
                   UNION ALL SELECT roster, student, TRUE FROM students JOIN members ON student = students.id JOIN classes USING (roster)
                   WHERE lower(students.id) = lower(?2) AND folded = ?4 AND NOT EXISTS (
                       SELECT 1 FROM aliases WHERE (roster, student, folded) = (members.roster, members.student, ?4)
                       AND platform IN (SELECT value FROM json_each(?6)))
                   UNION ALL SELECT roster, student, FALSE FROM aliases
                   WHERE folded = ?3 AND lower(alias) = ?1 AND platform IN (SELECT value FROM json_each(?5)))
             LEFT JOIN classes USING (roster) WHERE archived IS NULL GROUP BY 1, 2 ORDER BY 1, 2",
        );
        let query = query.bind(address).bind(number).bind(address.map(fold)).bind(number.map(fold));
        let query = query.bind(json_rows(platform::ADDRESSES));
        Ok(query.bind(json_rows(platform::OWN_NUMBERING)).fetch_all(self.sql()).await?)
    }

    /// Whether a student has this id only because a platform gave it to them.
    pub async fn is_a_platforms_id(&mut self, id: &StudentId) -> Result<bool> {
        let query = sqlx::query(
            "SELECT 1 FROM aliases WHERE student = ? AND folded = ? AND platform IN (SELECT value FROM json_each(?))",
        );
        let query = query.bind(id).bind(fold(id.as_str())).bind(json_rows(platform::OWN_NUMBERING));
        Ok(query.fetch_optional(self.sql()).await?.is_some())
    }

    pub async fn join_code(&mut self, class: &ClassName) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT join_code FROM classes WHERE name = ?");
        Ok(query.bind(class).fetch_one(self.sql()).await?)
    }

    pub async fn class_with_code(&mut self, code: &SignInCode) -> Result<Option<ClassName>> {
        let query = sqlx::query_scalar("SELECT name FROM classes WHERE join_code = ? AND archived IS NULL");
        Ok(query.bind(code.to_string()).fetch_optional(self.sql()).await?)
    }
}

impl Tx {
    /// It replaces that user's earlier match in the same class, and wakes any of the student's marks that waited for it.
    /// It opens only its own class if another of the provider's users has the student elsewhere.
    pub async fn add_identity(&mut self, new: NewIdentity<'_>) -> Result<IdentityId> {
        let query = sqlx::query_scalar(
            "DELETE FROM identities WHERE (issuer, subject) = (?1, ?2) AND class IS ?6 AND (account IS NULL) = (?4 IS NULL);
             UPDATE mark_outbox SET due = '', trouble = NULL, revision = revision + 1 WHERE student = ?5 AND due IS NOT ?10
             AND activity IN (SELECT activities.id FROM courses JOIN activities ON course = courses.id WHERE (platform, class) = (?3, ?6));
             INSERT INTO identities (issuer, subject, platform, account, student, class, address, opens_every_class, created)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7,
                     ?8 AND NOT EXISTS (SELECT 1 FROM identities WHERE (student, issuer) = (?5, ?1) AND subject != ?2), ?9)
             RETURNING id",
        );
        let query =
            query.bind(new.issuer).bind(new.subject).bind(new.platform).bind(new.account).bind(new.student);
        let query =
            query.bind(new.class).bind(new.address).bind(new.opens_every_class).bind(Time(self.now()));
        Ok(query.bind(HELD).fetch_one(self.sql()).await?)
    }

    /// Records that the roster still lists this person, unless another of the provider's users has the student anywhere.
    pub async fn confirm_identity(
        &mut self,
        id: IdentityId,
        address: Option<&str>,
        opens_every_class: bool,
    ) -> Result<()> {
        let query = sqlx::query(
            "UPDATE identities SET address = ?2, opens_every_class = opens_every_class OR ?3 WHERE id = ?1 AND NOT EXISTS (
                 SELECT 1 FROM identities AS other
                 WHERE (other.student, other.issuer) = (identities.student, identities.issuer) AND other.subject != identities.subject)",
        );
        query.bind(id).bind(address).bind(opens_every_class).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn remove_school_identities_of(&mut self, account: AccountId) -> Result<()> {
        let query = sqlx::query("DELETE FROM identities WHERE account = ? AND platform IS NULL");
        query.bind(account).execute(self.sql()).await?;
        Ok(())
    }

    /// Whoever had a leaked token could have linked a platform's user to its account. An account that has been removed
    /// keeps its links, because they stop that user from making another.
    pub async fn remove_platform_identities_of(&mut self, account: AccountId) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM identities WHERE platform IS NOT NULL AND account = (SELECT id FROM accounts WHERE id = ? AND removed IS NULL)",
        );
        query.bind(account).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn remove_identities_from(&mut self, platform: PlatformId) -> Result<()> {
        sqlx::query("DELETE FROM identities WHERE platform = ?").bind(platform).execute(self.sql()).await?;
        Ok(())
    }

    /// Removes every match that opens the class for a student, and gives how many there were. Whoever has one for
    /// another class too keeps that, but for that class alone.
    pub async fn remove_identities(&mut self, class: &ClassName, student: &StudentId) -> Result<u64> {
        let query = sqlx::query(
            "DELETE FROM identities WHERE student = ?2 AND class = ?1;
             UPDATE identities SET opens_every_class = FALSE, address = NULL WHERE student = ?2 AND (opens_every_class OR address IS NOT NULL)",
        );
        Ok(query.bind(class).bind(student).execute(self.sql()).await?.rows_affected())
    }

    /// Makes each of a student's matches hold only in its own class.
    pub async fn confine_identities(&mut self, student: &StudentId) -> Result<()> {
        let query = sqlx::query("UPDATE identities SET opens_every_class = FALSE WHERE student = ?");
        query.bind(student).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn set_join_code(&mut self, class: &ClassName, code: Option<&SignInCode>) -> Result<()> {
        let query = sqlx::query("UPDATE classes SET join_code = ? WHERE name = ?");
        query.bind(code.map(SignInCode::to_string)).bind(class).execute(self.sql()).await?;
        Ok(())
    }
}

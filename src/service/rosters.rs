//! Keeps rosters at hand, and replaces one.

use std::collections::HashSet;
use std::sync::Arc;

use moka::future::Cache;

use super::matching::{displace, make_way, move_students};
use crate::identity::{Rematch, Roster, rematch};
use crate::model::{AssignmentName, Limits, Member, Rematched, Result, StudentId};
use crate::scoring::Rulings;
use crate::store::{Db, Tx};

/// The rosters in memory have no more than this many students between them.
const KEPT_MEMBERS: u64 = 50_000;

/// Indexed rosters, so that one student's call does not cost as much as the whole class.
pub struct RosterCache(Cache<(AssignmentName, i64), Arc<Roster>>);

impl RosterCache {
    pub fn new() -> Self {
        let weight = |_: &_, roster: &Arc<Roster>| roster.members().len() as u32 + 1;
        Self(Cache::builder().max_capacity(KEPT_MEMBERS).weigher(weight).build())
    }

    /// As `db` sees it, whichever process changed it last.
    pub async fn get(&self, db: &mut Db, assignment: &AssignmentName) -> Result<Arc<Roster>> {
        let Some(stamp) = db.roster_stamp(assignment).await? else { return Ok(Arc::default()) };
        let key = (assignment.clone(), stamp);
        if let Some(roster) = self.0.get(&key).await {
            return Ok(roster);
        }
        let roster = Arc::new(Roster::new(db.members(assignment, None).await?));
        self.0.insert(key, roster.clone()).await;
        Ok(roster)
    }
}

pub fn checked_roster(members: Vec<Member>, limits: Limits) -> Result<Roster> {
    members.iter().try_for_each(|member| member.check(limits))?;
    Roster::checked(members)
}

/// What a new roster did.
#[derive(Default)]
pub struct RosterChange {
    pub dropped: Vec<StudentId>,
    pub rematched: Vec<Rematched>,
    pub notes: Vec<String>,
}

/// Also puts the assignment's work under the ids that the new roster gives its students.
pub async fn replace_roster(tx: &mut Tx, assignment: &AssignmentName, new: &Roster) -> Result<RosterChange> {
    let old = Roster::new(tx.members(assignment, None).await?);
    let authors = tx.authors(assignment, None).await?;
    let students: Vec<StudentId> =
        tx.students_in(assignment, None).await?.into_iter().map(|(id, _)| id).collect();
    let claims: Vec<_> = new.members().iter().map(|member| (&member.id, member.name.as_deref())).collect();
    make_way(tx, &claims, Some(assignment)).await?;
    tx.replace_members(assignment, new.members()).await?;

    let (mut moves, mut corrections) = (Vec::new(), Vec::new());
    for change in rematch(&old, new, &authors, &students) {
        match change {
            Rematch::Claimed { from, to, .. } if from == to => {}
            Rematch::Claimed { from, to, by_account } => {
                if !by_account {
                    // A file with the old id in its name must go to the same student, whatever later rosters say.
                    tx.add_author(assignment, &from.clone().into(), &from, true).await?;
                }
                moves.push(Rematched { from, to });
            }
            Rematch::Displaced(known) => moves.push(displace(tx, assignment, new, known).await?),
            Rematch::Corrected { author, to } => corrections.push((author, to)),
        }
    }
    move_students(tx, assignment, &moves).await?;
    let moved: HashSet<StudentId> = moves.iter().map(|moved| moved.from.clone()).collect();
    let mut notes = Vec::new();
    for (known, to) in corrections {
        if Rulings(tx.rulings(assignment, Some(&known.student)).await?).set_score().is_some() {
            notes.push(format!(
                "{} keeps the score that was set for them; `snapjudge mark clear` undoes it",
                known.student
            ));
        }
        tx.move_author(known.key, &to).await?;
        moves.push(Rematched { from: known.student, to });
    }
    tx.mark_authors_matched(assignment).await?;

    let is_dropped = |id: &&StudentId| new.member(id).is_none() && !moved.contains(id);
    let dropped: Vec<StudentId> =
        old.members().iter().map(|member| &member.id).filter(is_dropped).cloned().collect();
    let have_records: HashSet<&StudentId> = students.iter().collect();
    for student in dropped.iter().filter(|student| have_records.contains(student)) {
        // They were known, so no later roster may take their work for a stranger's.
        tx.add_author(assignment, &student.clone().into(), student, true).await?;
    }
    Ok(RosterChange { dropped, rematched: moves, notes })
}

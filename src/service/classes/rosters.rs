//! Loads, caches, checks and replaces rosters.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::matching::{displace, move_students, reclaim_ids};
use crate::cache::Cache;
use crate::identity::class_list::is_placeholder;
use crate::identity::names::{fold, is_number, names_differ};
use crate::identity::{Rematch, Roster, rematch};
use crate::model::{
    Advice, AssignmentName, ClassName, Error, Limits, Member, Note, Notes, Rematched, Result, StudentId,
};
use crate::store::{Db, RosterState, Tx};

/// The rosters in memory have no more than this many students between them.
const KEPT_MEMBERS: u64 = 50_000;

/// Indexed rosters, so that one student's call does not cost as much as the whole class.
pub struct RosterCache(Cache<RosterState, Arc<Roster>>);

impl RosterCache {
    pub fn new() -> Self {
        Self(Cache::weighing(KEPT_MEMBERS, |roster| roster.members().len() as u64))
    }

    /// As `db` sees it, whichever process changed it last.
    pub async fn get(&self, db: &mut Db, assignment: &AssignmentName) -> Result<Arc<Roster>> {
        let Some(state) = db.roster_of(assignment).await? else { return Ok(Arc::default()) };
        if let Some(roster) = self.0.get(state) {
            return Ok(roster);
        }
        let roster = Arc::new(load(db, Some(state)).await?);
        self.0.insert(state, roster.clone());
        Ok(roster)
    }
}

async fn load(db: &mut Db, state: Option<RosterState>) -> Result<Roster> {
    let Some(state) = state else { return Ok(Roster::default()) };
    let roster = Roster::new(db.members(state.id, None).await?);
    Ok(if state.is_a_class { roster.of_a_class() } else { roster })
}

pub async fn roster_of_assignment(db: &mut Db, assignment: &AssignmentName) -> Result<Roster> {
    let state = db.roster_of(assignment).await?;
    load(db, state).await
}

pub async fn roster_of_class(db: &mut Db, class: &ClassName) -> Result<Roster> {
    let state = db.class_roster(class).await?;
    load(db, Some(state)).await
}

/// For a roster that is not a class's, which must have an id for every student.
pub fn checked_roster(members: Vec<Member>, limits: Limits) -> Result<Roster> {
    refuse_placeholders(members.iter().map(|member| &member.id))?;
    checked_class_list(members, limits)
}

/// Ids are made up only for a class, because a name alone cannot say who somebody is anywhere else.
pub fn refuse_placeholders<'a>(mut ids: impl Iterator<Item = &'a StudentId>) -> Result<()> {
    if ids.any(is_placeholder) {
        let cause = "the list has names with no ids or email addresses; create a class from it, and use that class here";
        return Err(Error::invalid("roster", cause));
    }
    Ok(())
}

pub fn checked_class_list(members: Vec<Member>, limits: Limits) -> Result<Roster> {
    members.iter().try_for_each(|member| member.check(limits))?;
    Roster::checked(members)
}

/// An id is one person everywhere, and their card opens all that is kept under it. So a newcomer whose id is known
/// under another name is refused, unless the teacher confirms that they are the same person. Gives a note for each
/// one that is confirmed. `for_class` is false if they are joining an assignment's own roster. It
/// repeats no name from outside `only_classes`.
pub async fn check_newcomers(
    db: &mut Db,
    only_classes: Option<&[ClassName]>,
    newcomers: &[&Member],
    for_class: bool,
) -> Result<Notes> {
    let mut known_by_id: HashMap<String, Vec<_>> = HashMap::new();
    for known in db.known_names(&Vec::from_iter(newcomers.iter().map(|member| &member.id))).await? {
        // A platform's export often serves as an assignment's own roster, and its numbers are not the school's.
        let is_comparable = match is_number(known.id.as_str()) {
            true => for_class && known.class.is_some(),
            false => for_class || known.class.is_some(),
        };
        if is_comparable {
            known_by_id.entry(fold(known.id.as_str())).or_default().push(known);
        }
    }
    let mut notes = Notes::new();
    let mut clashes = Vec::new();
    for Member { id, name, same_person, .. } in newcomers {
        let (Some(name), Some(known)) = (name, known_by_id.get(&fold(id.as_str()))) else { continue };
        // A name that a class has already was confirmed then, and one from elsewhere says less than a class's.
        let mut comparable = known.iter().filter(|other| other.class.is_some() || known[0].class.is_none());
        if !comparable.all(|other| names_differ(Some(name), Some(&other.name))) {
            continue;
        }
        let place =
            known[0].class.as_ref().map_or("other assignments".into(), |class| format!("the class {class}"));
        let clash = match known[0].is_within(only_classes) {
            true => format!("{id} is {} in {place}, not {name}", known[0].name),
            false => format!("a class that is not yours has {id} under a name other than {name}"),
        };
        if *same_person {
            notes.push(format!("{clash}, and the two now share their work and tokens"));
        } else {
            clashes.push(clash);
        }
    }
    if clashes.is_empty() {
        return Ok(notes);
    }
    let cause = format!(
        "{}; an id is one person in every class, so give a different student a different id",
        clashes.join("; ")
    );
    Err(Error::conflict(cause).advising(Advice::ConfirmSamePerson))
}

/// What a new roster did.
#[derive(Default)]
pub struct RosterChange {
    pub dropped: Vec<StudentId>,
    pub rematched: Vec<Rematched>,
    pub notes: Notes,
}

/// Like [`give_own_roster`], for a roster that is to be stored. It refuses one that has a class's id for somebody else.
pub async fn give_checked_roster(
    tx: &mut Tx,
    assignment: &AssignmentName,
    new: &Roster,
) -> Result<RosterChange> {
    let old = roster_of_assignment(tx, assignment).await?;
    let is_new = |member: &&Member| old.member(&member.id).is_none_or(|listed| listed.name != member.name);
    let notes =
        check_newcomers(tx, None, &Vec::from_iter(new.members().iter().filter(is_new)), false).await?;
    let mut change = give_own_roster(tx, assignment, new).await?;
    change.notes.extend(notes);
    Ok(change)
}

/// In place of whatever roster the assignment had.
pub async fn give_own_roster(tx: &mut Tx, assignment: &AssignmentName, new: &Roster) -> Result<RosterChange> {
    let old = roster_of_assignment(tx, assignment).await?;
    let mut own = None;
    if !new.is_open_to_all() {
        let roster = tx.add_roster().await?;
        reclaim_ids_for(tx, new, std::slice::from_ref(assignment)).await?;
        tx.replace_members(roster, new.members()).await?;
        own = Some(roster);
    }
    tx.set_roster(assignment, own).await?;
    rematch_work(tx, assignment, &old, new).await
}

/// In place of whatever roster the assignment had.
pub async fn give_class_roster(
    tx: &mut Tx,
    assignment: &AssignmentName,
    class: &ClassName,
) -> Result<RosterChange> {
    tx.class(class).await?.refuse_if_archived()?;
    let old = roster_of_assignment(tx, assignment).await?;
    let state = tx.class_roster(class).await?;
    tx.set_roster(assignment, Some(state.id)).await?;
    let new = load(tx, Some(state)).await?;
    rematch_work(tx, assignment, &old, &new).await
}

/// For all of a class's assignments at once. It does not say who was dropped.
pub async fn replace_class_roster(
    tx: &mut Tx,
    class: &ClassName,
    old: &Roster,
    new: &Roster,
) -> Result<RosterChange> {
    let assignments: Vec<AssignmentName> =
        tx.assignments_of_class(class).await?.into_iter().map(|assignment| assignment.name).collect();
    reclaim_ids_for(tx, new, &assignments).await?;
    let roster = tx.class_roster(class).await?.id;
    tx.replace_members(roster, new.members()).await?;
    let mut all = RosterChange::default();
    for assignment in &assignments {
        let change = rematch_work(tx, assignment, old, new).await?;
        all.rematched.extend(change.rematched);
        all.notes
            .extend(change.notes.iter().map(|note| note.reworded(|text| format!("in {assignment}, {text}"))));
    }
    all.rematched.sort();
    all.rematched.dedup();
    Ok(all)
}

async fn reclaim_ids_for(tx: &mut Tx, roster: &Roster, its_assignments: &[AssignmentName]) -> Result<()> {
    let claims: Vec<_> = roster.members().iter().map(|member| (&member.id, member.name.as_deref())).collect();
    reclaim_ids(tx, &claims, its_assignments).await
}

/// Puts an assignment's work under the ids that its new roster gives its students.
async fn rematch_work(
    tx: &mut Tx,
    assignment: &AssignmentName,
    old: &Roster,
    new: &Roster,
) -> Result<RosterChange> {
    let authors = tx.authors(assignment, None).await?;
    let students: Vec<StudentId> =
        tx.students_in(assignment, None).await?.into_iter().map(|(id, _)| id).collect();
    let mut moves = Vec::new();
    let mut corrections = Vec::new();
    for change in rematch(old, new, &authors, &students) {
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
    let mut notes = Notes::new();
    for (known, to) in corrections {
        if tx.rulings_on(assignment, &known.student).await?.standing_override().is_some() {
            notes.push(
                Note::new(format!("{} keeps the score that was set for them", known.student))
                    .advising(Advice::ClearOverride),
            );
        }
        tx.move_author(known.key, &to).await?;
        moves.push(Rematched { from: known.student, to });
    }
    tx.mark_authors_matched(assignment).await?;

    let is_dropped = |id: &&StudentId| new.member(id).is_none() && !moved.contains(id);
    let dropped: Vec<StudentId> =
        old.members().iter().map(|member| &member.id).filter(is_dropped).cloned().collect();
    tx.note_leavers(assignment, &dropped).await?;
    let have_records: HashSet<&StudentId> = students.iter().collect();
    for student in dropped.iter().filter(|student| have_records.contains(student)) {
        // They were known, so no later roster may take their work for a stranger's.
        tx.add_author(assignment, &student.clone().into(), student, true).await?;
    }
    Ok(RosterChange { dropped, rematched: moves, notes })
}

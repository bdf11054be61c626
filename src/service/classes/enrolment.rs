//! Changes a class's roster: adds students, corrects their details and removes them.

use std::collections::HashMap;

use super::matching::spellings_of;
use super::rosters::{RosterChange, check_newcomers, replace_class_roster, roster_of_class};
use crate::identity::Roster;
use crate::identity::names::{fold, is_number};
use crate::model::text::is_email_address;
use crate::model::{Alias, ClassName, Error, Member, Result, StudentChanges, StudentId, platform};
use crate::store::{Db, Tx};

/// With `only_classes`, names are neither read from nor corrected in any other class.
pub async fn add_to_class(
    tx: &mut Tx,
    only_classes: Option<&[ClassName]>,
    class: &ClassName,
    given: Vec<Member>,
) -> Result<StudentChanges> {
    let old = roster_of_class(tx, class).await?;
    refuse_ids_that_differ_only_in_spelling(&given)?;

    let mut newcomers = Vec::new();
    let mut corrections = HashMap::new();
    for member in given {
        let Some(listed) = old.with_id_now_or_before(member.id.as_str()) else {
            newcomers.push(member);
            continue;
        };
        // A list from before a merge has a row for the old id, which says nothing new.
        if old.with_id(member.id.as_str()).is_some() {
            corrections.extend(corrected(listed, member).map(|member| (member.id.clone(), member)));
        }
    }
    let mut notes = check_newcomers(tx, only_classes, &Vec::from_iter(&newcomers), true).await?;
    take_names_from_other_classes(tx, only_classes, &mut newcomers).await?;
    let mut changes = StudentChanges {
        added: newcomers.iter().map(|member| member.id.clone()).collect(),
        ..StudentChanges::default()
    };
    let mut members = Vec::new();
    for listed in old.members() {
        let correction = corrections.remove(&listed.id);
        if let Some(member) = &correction {
            correct_name_everywhere(tx, only_classes, listed, member).await?;
            changes.corrected.push(listed.id.clone());
            if let (Some(old), Some(new)) = (&listed.name, &member.name)
                && old != new
            {
                notes.push(format!("this renames {} from {old} to {new}", listed.id));
            }
        }
        members.push(correction.unwrap_or_else(|| listed.clone()));
    }
    members.extend(newcomers);
    let new = Roster::checked(members)?.of_a_class();
    let replaced = replace_class_roster(tx, class, &old, &new).await?;
    notes.extend(replaced.notes);
    Ok(StudentChanges { rematched: replaced.rematched, notes, ..changes })
}

fn refuse_ids_that_differ_only_in_spelling(members: &[Member]) -> Result<()> {
    let mut seen = HashMap::new();
    for Member { id, .. } in members {
        if let Some(first) = seen.insert(fold(id.as_str()), id) {
            return Err(Error::invalid(
                "roster",
                format!("the roster has both {first} and {id}, which are one id"),
            ));
        }
    }
    Ok(())
}

/// A newcomer who is listed with no name gets the one that they have in another class.
async fn take_names_from_other_classes(
    db: &mut Db,
    only_classes: Option<&[ClassName]>,
    newcomers: &mut [Member],
) -> Result<()> {
    let nameless =
        Vec::from_iter(newcomers.iter().filter(|member| member.name.is_none()).map(|member| &member.id));
    let in_classes = db
        .known_names(&nameless)
        .await?
        .into_iter()
        .filter(|known| known.class.is_some() && known.is_within(only_classes));
    let names: HashMap<StudentId, String> = in_classes.map(|known| (known.id, known.name)).collect();
    for member in newcomers.iter_mut().filter(|member| member.name.is_none()) {
        member.name = names.get(&member.id).cloned();
    }
    Ok(())
}

/// `None` if `given` says nothing new. What it leaves out stays.
fn corrected(listed: &Member, given: Member) -> Option<Member> {
    let mut member = Member { name: given.name.or(listed.name.clone()), ..listed.clone() };
    member.section = given.section.or(member.section).filter(|section| !section.is_empty());
    if !given.aliases.iter().all(|alias| listed.aliases.contains(alias)) {
        // A corrected address replaces the old one, whichever heading each came under.
        let is_an_address = |alias: &Alias| {
            platform::ADDRESSES.contains(&alias.platform.as_str()) && is_email_address(&alias.id)
        };
        let replaces = |new: &Alias, old: &Alias| {
            new.platform == old.platform || (is_an_address(new) && is_an_address(old))
        };
        member.aliases.retain(|old| given.aliases.iter().all(|new| !replaces(new, old)));
        member.aliases.extend(given.aliases.iter().cloned());
    }
    // A row of Moodle's worksheet is about one assignment, so nothing of an earlier worksheet's may stay.
    if given.aliases.iter().any(|alias| alias.platform == platform::MOODLE) {
        member.group = given.group;
        member.handed_in = given.handed_in;
        member.extension = given.extension;
    }
    (member != *listed).then_some(member)
}

async fn correct_name_everywhere(
    tx: &mut Tx,
    only_classes: Option<&[ClassName]>,
    old: &Member,
    new: &Member,
) -> Result<()> {
    let Some(name) = &new.name else { return Ok(()) };
    if new.name == old.name {
        return Ok(());
    }
    // A platform's export may have served as a roster, with this number for somebody else.
    let only_in_place_of = is_number(old.id.as_str()).then(|| old.name.as_deref().unwrap_or(""));
    let spellings = spellings_of(tx, &old.id).await?;
    if let Some(classes) = only_classes
        && tx.is_known_beyond(&spellings, classes).await?
    {
        return tx.correct_name_in(classes, &spellings, name).await;
    }
    for id in spellings {
        tx.correct_name(&id, name, only_in_place_of).await?;
    }
    Ok(())
}

pub async fn remove_from_class(
    tx: &mut Tx,
    class: &ClassName,
    old: &Roster,
    student: &StudentId,
) -> Result<StudentChanges> {
    let others = old.members().iter().filter(|member| member.id != *student).cloned().collect();
    let RosterChange { rematched, notes, .. } =
        replace_class_roster(tx, class, old, &Roster::new(others).of_a_class()).await?;
    Ok(StudentChanges { removed: vec![student.clone()], rematched, notes, ..StudentChanges::default() })
}

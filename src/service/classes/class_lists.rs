//! Gives every row of a class list the id that its student has, or is to have.

use std::collections::{BTreeMap, HashSet};

use super::rosters::roster_of_class;
use crate::identity::class_list::{MatchedList, PossibleCorrection, is_placeholder, made_up_id, match_list};
use crate::identity::names::fold;
use crate::model::text::{list, some_of};
use crate::model::{Advice, ClassName, Error, Member, Notes, Result};
use crate::store::Db;

/// Refuses a list with a name that may be either a correction or a new student, until the teacher says which.
pub async fn with_ids(db: &mut Db, class: &ClassName, rows: Vec<Member>) -> Result<(Vec<Member>, Notes)> {
    let roster = roster_of_class(db, class).await?;
    let mut notes = repeated_names(&rows);
    let MatchedList { mut members, possible_corrections, not_listed, namesakes } = match_list(&roster, rows);
    if !possible_corrections.is_empty() {
        let doubt = |PossibleCorrection { in_class, in_list }: &PossibleCorrection| {
            format!("{in_list} may be a new spelling of {in_class}")
        };
        let doubts = list(possible_corrections.iter().map(doubt), "and");
        let cause =
            format!("in the class {class}, {doubts}; to add a different student, put both names in the list");
        return Err(Error::conflict(cause).advising(Advice::ConfirmSamePerson));
    }
    if !namesakes.is_empty() {
        notes.push(format!(
            "{class} already had a student named {}, who is kept as a different person; if they are the same person, remove the new student",
            some_of(&namesakes)
        ));
    }
    if !not_listed.is_empty() {
        notes.push(format!(
            "nobody was removed from {class}, although the list does not have {}",
            some_of(&not_listed)
        ));
    }

    let mut in_list: HashSet<String> = members.iter().map(|member| fold(member.id.as_str())).collect();
    for member in members.iter_mut().filter(|member| is_placeholder(&member.id)) {
        let name = member
            .name
            .as_deref()
            .ok_or_else(|| Error::invalid("roster", "a student needs an id or a name"))?;
        let mut number = 0;
        member.id = loop {
            number += 1;
            let id = made_up_id(name, class, number)?;
            if roster.uses(id.as_str()) || !in_list.insert(fold(id.as_str())) {
                continue;
            }
            if db.spellings(&id).await?.is_empty() {
                break id;
            }
            notes.push(format!(
                "{name} is added as a new student, and is not linked to the earlier student with the id {id}; \
                 to bring that student back, add them by their id"
            ));
        };
    }
    Ok((members, notes))
}

fn repeated_names(rows: &[Member]) -> Notes {
    let mut counts: BTreeMap<String, (&str, usize)> = BTreeMap::new();
    for name in rows.iter().filter(|row| is_placeholder(&row.id)).filter_map(|row| row.name.as_deref()) {
        counts.entry(fold(name)).or_insert((name, 0)).1 += 1;
    }
    let repeated = counts.into_values().filter(|(_, times)| *times > 1);
    repeated
        .map(|(name, times)| {
            format!("{name} is listed {times} times, and counts as {times} different students")
        })
        .collect()
}

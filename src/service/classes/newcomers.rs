//! Adds people to a class when they arrive through school sign-in or a learning platform.

use std::collections::HashSet;

use super::enrolment::add_to_class;
use super::rosters::{check_newcomers, roster_of_class};
use crate::identity::class_list::is_placeholder;
use crate::identity::names::fold;
use crate::model::{
    Alias, ClassName, Digester, Error, Member, Result, StudentChanges, StudentId, VerifiedPerson, platform,
};
use crate::store::Tx;

/// Somebody who is to be added to a class.
pub struct Newcomer {
    pub person: VerifiedPerson,
    /// The ids that they are known to have, best first. They may take back any work that the class has under one.
    pub own_ids: Vec<String>,
    /// Other ids that they could be given, if nobody else seems to have them.
    pub other_ids: Vec<String>,
}

/// Gives the id that each has been given.
pub async fn add_newcomers(
    tx: &mut Tx,
    class: &ClassName,
    newcomers: &[Newcomer],
) -> Result<(Vec<StudentId>, StudentChanges)> {
    if newcomers.is_empty() {
        return Ok(Default::default());
    }
    tx.class(class).await?.refuse_if_archived()?;
    let roster = roster_of_class(tx, class).await?;
    let only_here = std::slice::from_ref(class);
    let mut taken = HashSet::new();
    let mut members = Vec::new();
    for Newcomer { person, own_ids, other_ids } in newcomers {
        let digest = Digester::default().add(&person.issuer).add(&person.subject).finish();
        let made_up = [4, 16].map(|bytes| format!("user-{}", hex::encode(&digest.0[..bytes])));
        let candidates = own_ids.iter().map(|id| (id, true)).chain(other_ids.iter().map(|id| (id, false)));
        let mut chosen = None;
        for (id, is_their_own) in candidates.chain(made_up.iter().map(|id| (id, true))) {
            let Ok(id) = StudentId::new(id) else { continue };
            if is_placeholder(&id) || roster.uses(id.as_str()) || taken.contains(&fold(id.as_str())) {
                continue;
            }
            let member = Member { same_person: is_their_own, ..Member::new(id, person.name.clone()) };
            let spellings = tx.spellings(&member.id).await?;
            if is_their_own
                || (!tx.is_or_was_in(&spellings, only_here).await?
                    && check_newcomers(tx, None, &[&member], true).await.is_ok())
            {
                chosen = Some(member);
                break;
            }
        }
        let mut member = chosen
            .ok_or_else(|| Error::conflict(format!("there is no free id for a new student of {class}")))?;
        taken.insert(fold(member.id.as_str()));
        if let Some(address) =
            person.address.as_ref().filter(|address| !roster.uses(address) && taken.insert(fold(address)))
        {
            member.aliases.push(Alias { platform: platform::EMAIL.into(), id: address.clone() });
        }
        members.push(member);
    }
    let ids = members.iter().map(|member| member.id.clone()).collect();
    Ok((ids, add_to_class(tx, Some(only_here), class, members).await?))
}

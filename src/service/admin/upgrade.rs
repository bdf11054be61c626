//! The part of opening an older data folder that needs `identity`'s rules, and so cannot be an SQL migration.

use crate::identity::Roster;
use crate::model::{Alias, AssignmentName, Author, Member, Rematched, Result, StudentId, platform};
use crate::service::classes::matching::move_students;
use crate::service::classes::rosters::roster_of_assignment;
use crate::store::{Chore, Store, Tx};

/// Format 3 matched work to the roster whenever marks were worked out. Now work is kept under its
/// student's id, so it is moved once to where those marks were shown.
pub async fn finish(store: &Store) -> Result<()> {
    if !store.read().await?.has_chore(Chore::MatchStudents).await? {
        return Ok(());
    }
    let upgrade = |mut tx: Tx| async move {
        tx.fold_old_ids().await?;
        for assignment in tx.assignments("").await? {
            match_students(&mut tx, &assignment.name).await?;
        }
        tx.mark_authors_inherited().await?;
        tx.finish_chore(Chore::MatchStudents).await
    };
    store.write(upgrade).await
}

async fn match_students(tx: &mut Tx, assignment: &AssignmentName) -> Result<()> {
    let roster = roster_of_assignment(tx, assignment).await?;
    let mut moves = Vec::new();
    for (id, name) in tx.students_in(assignment, None).await? {
        let Some(member) = roster.with_id(id.as_str()).or_else(|| roster.with_alias(id.as_str())) else {
            tx.add_author(assignment, &stranger(&id, name), &id, false).await?;
            continue;
        };
        for author in possible_authors(member, &roster) {
            tx.add_author(assignment, &author, &member.id, true).await?;
        }
        if member.id != id {
            tx.add_author(assignment, &id.clone().into(), &member.id, true).await?;
            moves.push(Rematched { from: id, to: member.id.clone() });
        }
    }
    move_students(tx, assignment, &moves).await
}

/// All that a student's work may have come as, so that those matches hold if the roster changes.
fn possible_authors(member: &Member, roster: &Roster) -> Vec<Author> {
    let mut authors = vec![Author { id: member.id.clone(), name: member.name.clone(), platform: None }];
    // Moodle's numbers may be another assignment's.
    for Alias { platform, id } in member.aliases.iter().filter(|alias| alias.platform != platform::MOODLE) {
        let is_theirs_alone = roster.with_alias(id).is_some() && roster.with_id(id).is_none();
        let platform = Some(platform.clone()).filter(|platform| platform::ALL.contains(&platform.as_str()));
        if let (Ok(id), true) = (StudentId::new(id), is_theirs_alone || platform.is_some()) {
            authors.push(Author { id, name: None, platform });
        }
    }
    authors
}

/// Format 3 kept a stranger's platform only in an id such as `canvas:101`.
fn stranger(id: &StudentId, name: Option<String>) -> Author {
    let account = id.as_str().split_once(':').filter(|(platform, _)| platform::ALL.contains(platform));
    match account.and_then(|(platform, id)| Some((platform, StudentId::new(id).ok()?))) {
        Some((platform, id)) => Author { id, name, platform: Some(platform.into()) },
        None => Author { id: id.clone(), name, platform: None },
    }
}

//! Applies `identity`'s rules to the stored records, to find which student a file, a flag or a token means.

use std::collections::HashMap;

use crate::identity::names::is_number;
use crate::identity::strangers::{may_share_an_id, possible_ids, take_id, usual_spelling};
use crate::identity::{NamedBy, Resolver, Roster};
use crate::model::{
    Advice, AssignmentName, Author, AuthorId, Error, Import, KnownAuthor, Limit, Notes, Rematched, Result,
    StudentId,
};
use crate::service::Service;
use crate::store::{Db, Tx};

/// Finds the students of one assignment.
pub struct Matcher<'a> {
    assignment: &'a AssignmentName,
    roster: &'a Roster,
    resolver: Resolver<'a>,
}

/// Whose some work was taken to be.
pub struct StudentMatch {
    pub student: StudentId,
    pub name: Option<String>,
    /// Present where the work named its author in another way than by this id alone.
    pub author: Option<AuthorId>,
    pub off_roster: bool,
    pub notes: Notes,
}

impl<'a> Matcher<'a> {
    pub async fn for_class(
        db: &mut Db,
        assignment: &'a AssignmentName,
        roster: &'a Roster,
        class: &[&Author],
    ) -> Result<Self> {
        let mut resolver = Resolver::new(roster, db.authors(assignment, None).await?);
        class.iter().for_each(|author| resolver.announce(author));
        Ok(Self { assignment, roster, resolver })
    }

    /// Its cost does not grow with the class.
    pub async fn for_one(
        db: &mut Db,
        assignment: &'a AssignmentName,
        roster: &'a Roster,
        id: &StudentId,
    ) -> Result<Self> {
        Ok(Self {
            assignment,
            roster,
            resolver: Resolver::new(roster, db.authors_with_id(assignment, id).await?),
        })
    }

    /// Stores the match, so that it holds from now on.
    pub async fn record(&mut self, tx: &mut Tx, author: &Author, named_by: NamedBy) -> Result<StudentMatch> {
        let mut notes = Notes::new();
        let student = match self.resolver.student(author, named_by) {
            Some(student) => student,
            None => self.admit_stranger(tx, author, &mut notes).await?,
        };
        let member = self.roster.member(&student);
        let off_roster = self.roster.shuts_out(&student);
        if member.is_none() {
            tx.add_student(&student, author.name.as_deref()).await?;
        }
        notes.extend(self.resolver.doubt(author, named_by, &student).map(|doubt| doubt.to_string()));

        let key = match self.resolver.same_author(author) {
            Some(known) => (known.student == student).then_some(known.key),
            None if *author == Author::from(student.clone()) => None,
            None => {
                let known = tx.add_author(self.assignment, author, &student, member.is_some()).await?;
                let key = known.key;
                self.resolver.remember(known);
                Some(key)
            }
        };
        let name = member.and_then(|member| member.name.clone()).or(author.name.clone());
        Ok(StudentMatch { student, name, author: key, off_roster, notes })
    }

    async fn admit_stranger(&self, tx: &mut Tx, author: &Author, notes: &mut Notes) -> Result<StudentId> {
        let student =
            free_id(tx, self.assignment, self.roster, author, &possible_ids(author, self.assignment)?)
                .await?;
        if author.platform.is_none() {
            reclaim_ids(tx, &[(&student, author.name.as_deref())], std::slice::from_ref(self.assignment))
                .await?;
        } else if student.as_str().len() > author.id.as_str().len() {
            notes.push(format!("it is kept as {student}, since the id {} may be somebody else's", author.id));
        }
        Ok(student)
    }
}

impl Service {
    /// Finds the student whom one author means, and stores the match.
    pub(in crate::service) async fn match_one(
        &self,
        tx: &mut Tx,
        assignment: &AssignmentName,
        author: &Author,
        named_by: NamedBy,
    ) -> Result<StudentMatch> {
        self.limits().check(Limit::NameBytes, author.id.as_str().len(), "a student id")?;
        let roster = self.rosters.get(tx, assignment).await?;
        Matcher::for_one(tx, assignment, &roster, &author.id).await?.record(tx, author, named_by).await
    }

    /// Who a person means by an id, in one assignment. It stores nothing.
    pub(in crate::service) async fn student_in(
        &self,
        db: &mut Db,
        assignment: &AssignmentName,
        typed: &StudentId,
    ) -> Result<StudentId> {
        let roster = self.rosters.get(db, assignment).await?;
        let matcher = Matcher::for_one(db, assignment, &roster, typed).await?;
        match matcher.resolver.student(&typed.clone().into(), NamedBy::Person) {
            Some(student) => Ok(student),
            None => Ok(usual_spelling(typed, &db.holders(typed, assignment).await?, &roster)),
        }
    }
}

/// Stores the matches that a teacher has made by hand, and moves the work that has come from those authors before.
/// A match that gives a student a second account on one platform needs the teacher's confirmation.
pub async fn record_manual_matches(
    tx: &mut Tx,
    assignment: &AssignmentName,
    roster: &Roster,
    authors: &[&Author],
    import: &Import,
) -> Result<()> {
    if import.manual_matches.is_empty() {
        return Ok(());
    }
    let before = Resolver::new(roster, tx.authors(assignment, None).await?);
    let mut new_matches = Vec::new();
    for wanted in &import.manual_matches {
        let (author, student) = record_manual_match(tx, assignment, roster, authors, wanted).await?;
        if before.student(author, NamedBy::File).as_ref() != Some(&student) {
            new_matches.push((author, student));
        }
    }
    // All the matches are stored first, so that two students can swap accounts.
    let after = Resolver::new(roster, tx.authors(assignment, None).await?);
    let clash = |(author, student): &(&Author, StudentId)| {
        let other = after.other_account(author, student)?;
        let platform = author.platform.as_ref()?;
        Some(format!(
            "{student} has the {platform} account {other}, and would get the work of the account {} too",
            author.id
        ))
    };
    let clashes = Vec::from_iter(new_matches.iter().filter_map(clash));
    if clashes.is_empty() || import.same_person {
        return Ok(());
    }
    Err(Error::conflict(clashes.join("; ")).advising(Advice::ConfirmSamePerson))
}

/// Returns the author and the student that the match names.
async fn record_manual_match<'a>(
    tx: &mut Tx,
    assignment: &AssignmentName,
    roster: &Roster,
    authors: &[&'a Author],
    Rematched { from, to }: &Rematched,
) -> Result<(&'a Author, StudentId)> {
    let refusal =
        |cause: String| Error::invalid("settled", format!("cannot take {from} for {to}, since {cause}"));
    let member = roster.with_id_now_or_before(to.as_str());
    let student = &member.ok_or_else(|| refusal(format!("the roster of {assignment} has no {to}")))?.id;
    let author = authors.iter().find(|author| author.id == *from);
    let author = author.ok_or_else(|| refusal("none of the work has come under that id".into()))?;
    let is_a_bare_id = **author == Author::from(from.clone());
    if is_a_bare_id && roster.with_id(from.as_str()).is_some_and(|own| own.id != *student) {
        return Err(refusal(format!(
            "{from} is on the roster too, and their later work would follow it; rename the file"
        )));
    }
    let known = tx.add_author(assignment, author, student, true).await?;
    if known.student != *student {
        tx.move_author(known.key, student).await?;
        tx.remove_if_unused(&known.student).await?;
    } else if is_a_bare_id && roster.member(from).is_none() {
        // Work that came under a bare id was kept under it, with no record of an author.
        tx.give_author(assignment, from, known.key).await?;
        move_students(tx, assignment, &[Rematched { from: from.clone(), to: student.clone() }]).await?;
    }
    Ok((author, student.clone()))
}

/// The stored spellings of an id. They are one person's, unless a roster lists them as two.
pub async fn spellings_of(db: &mut Db, id: &StudentId) -> Result<Vec<StudentId>> {
    let mut spellings = db.spellings(id).await?;
    if spellings.len() > 1 && db.share_a_roster(&spellings).await? {
        spellings.retain(|spelling| spelling == id);
    }
    Ok(spellings)
}

/// The ids of the one person who is meant by an id or an alias, over all assignments. Empty if there is none.
pub async fn ids_of(db: &mut Db, typed: &StudentId) -> Result<Vec<StudentId>> {
    let spellings = spellings_of(db, typed).await?;
    if !spellings.is_empty() {
        return Ok(spellings);
    }
    match &db.also_known_as(typed).await?[..] {
        [only] => spellings_of(db, only).await,
        _ => Ok(Vec::new()),
    }
}

/// The first of `wanted` that is nobody else's.
async fn free_id(
    db: &mut Db,
    assignment: &AssignmentName,
    roster: &Roster,
    author: &Author,
    wanted: &[StudentId],
) -> Result<StudentId> {
    for id in wanted {
        if let Some(id) = take_id(author, id, &db.holders(id, assignment).await?, roster) {
            return Ok(id);
        }
    }
    let own_to_the_assignment = wanted.last().cloned();
    own_to_the_assignment
        .ok_or_else(|| Error::Internal(format!("there is no id to keep {} under", author.id)))
}

/// The school is about to use these ids, for people with these names. Work that is kept under one only
/// because a platform gave out the same number is moved aside, in every assignment `except` some.
pub async fn reclaim_ids(
    tx: &mut Tx,
    claims: &[(&StudentId, Option<&str>)],
    except: &[AssignmentName],
) -> Result<()> {
    let names: HashMap<&StudentId, Option<&str>> =
        claims.iter().copied().filter(|(id, _)| is_number(id.as_str())).collect();
    if names.is_empty() {
        return Ok(());
    }
    for (assignment, known) in tx.unclaimed_accounts(&Vec::from_iter(names.keys().copied())).await? {
        if except.contains(&assignment) || may_share_an_id(&known.author, names[&known.student]) {
            continue;
        }
        let moved = displace(tx, &assignment, &Roster::default(), known).await?;
        move_students(tx, &assignment, &[moved]).await?;
    }
    Ok(())
}

/// Stores another id for a stranger whose own is now somebody else's. Gives the move that their work needs.
pub async fn displace(
    tx: &mut Tx,
    assignment: &AssignmentName,
    roster: &Roster,
    known: KnownAuthor,
) -> Result<Rematched> {
    let qualified = &possible_ids(&known.author, assignment)?[1..];
    let to = free_id(tx, assignment, roster, &known.author, qualified).await?;
    tx.add_student(&to, known.author.name.as_deref()).await?;
    tx.remove_name(&known.student, known.author.name.as_deref()).await?;
    Ok(Rematched { from: known.student, to })
}

/// Moves all that each has in an assignment, and leaves no empty record under the old id.
pub async fn move_students(tx: &mut Tx, assignment: &AssignmentName, moves: &[Rematched]) -> Result<()> {
    if !moves.is_empty() {
        tx.move_records(assignment, moves).await?;
    }
    for moved in moves {
        tx.remove_if_unused(&moved.from).await?;
    }
    Ok(())
}

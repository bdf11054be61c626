//! Students' questions and regrade requests, the answers to them, and announcements.

use crate::model::text::{list, quote};
use crate::model::{
    Assignment, Barrier, COMMENT_BYTES, Clarification, ClarificationId, ClassName, Error, NewAnnouncement,
    NewAnswer, NewQuestion, QUESTION_BYTES, Recipients, Result, Scope, StudentId, is_same_criterion,
};
use crate::service::access::rates::{MINUTE, check_rate};
use crate::service::access::signatures::name_in_signature;
use crate::service::classes::matching::spellings_of;
use crate::service::{Staff, Student};
use crate::store::{Db, Tx};

const QUESTIONS_A_MINUTE: usize = 5;

/// The most questions that one student may ask in one assignment.
const MOST_QUESTIONS: usize = 100;

/// The most announcements that one assignment, or one class, may have.
const MOST_ANNOUNCEMENTS: usize = 200;

/// Gives the text without the space after it, and with plain line ends.
fn checked_text(what: &str, text: &str, most_bytes: usize) -> Result<String> {
    let text = text.trim_end().replace("\r\n", "\n");
    if text.is_empty() {
        return Err(Error::invalid("text", format!("the {what} is empty, so nothing was sent")));
    }
    if text.len() > most_bytes {
        return Err(Error::limit(format!("the {what} is over the limit of {most_bytes} bytes")));
    }
    Ok(text)
}

impl Staff {
    /// Oldest first. An assignment's list includes the announcements to its whole class, and a class's list includes
    /// everything in its assignments.
    pub async fn clarifications(&self, of: &Recipients) -> Result<Vec<Clarification>> {
        let mut db = self.access.to_recipients(of).await?.store.snapshot().await?;
        match of {
            Recipients::Assignment(name) => {
                let assignment = db.assignment(name).await?;
                let all = db.clarifications(Some(name), assignment.class.as_ref(), None).await?;
                self.without_others_requests(&mut db, &assignment, all).await
            }
            Recipients::Class(class) => {
                db.class(class).await?;
                let mut all = db.clarifications(None, Some(class), None).await?;
                for assignment in db.assignments_of_class(class).await? {
                    let own = db.clarifications(Some(&assignment.name), None, None).await?;
                    all.extend(self.without_others_requests(&mut db, &assignment, own).await?);
                }
                all.sort_by_key(|clarification| clarification.id);
                Ok(all)
            }
        }
    }

    /// A regrade request is for the staff who mark its student.
    async fn without_others_requests(
        &self,
        db: &mut Db,
        assignment: &Assignment,
        all: Vec<Clarification>,
    ) -> Result<Vec<Clarification>> {
        let mut theirs = Vec::new();
        for one in all {
            match one.student.as_ref().filter(|_| one.is_regrade) {
                Some(student) if !self.marks_student(db, assignment, student).await? => {}
                _ => theirs.push(one),
            }
        }
        Ok(theirs)
    }

    /// With `is_first`, it is refused if somebody else has answered meanwhile.
    pub async fn answer(&self, new: NewAnswer, is_first: bool) -> Result<Clarification> {
        let service = self.access.to_filter();
        let text = checked_text("answer", &new.text, COMMENT_BYTES)?;
        let new = NewAnswer { text, by: self.signature(&new.by), ..new };
        let staff = self.clone();
        let answer = move |mut tx: Tx| async move {
            let id = new.question;
            let old = staff.reached_clarification(&mut tx, id).await?;
            if old.question.is_none() {
                return Err(Error::conflict(format!("{id} is an announcement, and not a question")));
            }
            if old.is_regrade && new.is_public {
                return Err(Error::invalid(
                    "public",
                    "the reply to a regrade request is for its student alone",
                ));
            }
            // Everybody who has read an answer must see its correction.
            let new = NewAnswer { is_public: new.is_public || (old.is_public && !is_first), ..new };
            if old.answer.as_ref() == Some(&new.text) && old.is_public == new.is_public {
                return Ok(old);
            }
            if is_first && old.answer.is_some() {
                return Err(Error::conflict(
                    "somebody has just answered that question; read their answer, and send yours again to replace it",
                ));
            }
            tx.set_answer(&new).await?;
            tx.clarification(id).await
        };
        service.store.write(answer).await
    }

    pub async fn announce(&self, new: NewAnnouncement, request_id: &str) -> Result<Clarification> {
        let service = self.access.to_recipients(&new.to).await?;
        let request = self.request_for("announce", request_id)?;
        let text = checked_text("announcement", &new.text, COMMENT_BYTES)?;
        let new = NewAnnouncement { text, by: self.signature(&new.by), ..new };
        let announce = move |mut tx: Tx| async move {
            let earlier = match &new.to {
                Recipients::Assignment(name) => {
                    tx.assignment(name).await?;
                    tx.clarifications(Some(name), None, None).await?
                }
                Recipients::Class(class) => {
                    tx.class(class).await?.refuse_if_archived()?;
                    tx.clarifications(None, Some(class), None).await?
                }
            };
            if let Some(id) = tx.done_request(request.as_ref()).await? {
                return tx.clarification(ClarificationId(id)).await;
            }
            if earlier.iter().filter(|earlier| earlier.question.is_none()).count() >= MOST_ANNOUNCEMENTS {
                return Err(Error::limit(format!(
                    "there are {MOST_ANNOUNCEMENTS} announcements already, which is the limit; delete some first"
                )));
            }
            let id = tx.add_announcement(&new).await?;
            tx.add_request(request.as_ref(), id.0).await?;
            tx.clarification(id).await
        };
        service.store.write(announce).await
    }

    pub async fn remove_clarification(&self, id: ClarificationId, request_id: &str) -> Result<()> {
        let service = self.access.to_filter();
        let request = self.request_for("remove_clarification", request_id)?;
        let staff = self.clone();
        let remove = move |mut tx: Tx| async move {
            if !tx.was_done(request.as_ref()).await? {
                let found = staff.reached_clarification(&mut tx, id).await?;
                if let Some(name) = found.assignment.filter(|_| found.is_regrade) {
                    staff.access.as_a_teacher().check_assignment(&mut tx, &name).await?;
                }
                tx.remove_clarification(id).await?;
            }
            Ok(())
        };
        service.store.write(remove).await
    }

    async fn reached_clarification(&self, db: &mut Db, id: ClarificationId) -> Result<Clarification> {
        let found = db.clarification(id).await?;
        let is_theirs = match &found.assignment {
            Some(name) => {
                let assignment = db.assignment(name).await?;
                self.access.reaches(assignment.class.as_ref())
                    && !self.without_others_requests(db, &assignment, vec![found.clone()]).await?.is_empty()
            }
            None => self.access.reaches(found.class.as_ref()),
        };
        if is_theirs {
            Ok(found)
        } else {
            self.access.deny(format!("question {id} is not from your students"))
        }
    }
}

/// Refuses a regrade request unless the student can see a published mark. Gives the criterion as that mark spells it.
async fn requested_criterion(
    db: &mut Db,
    assignment: &Assignment,
    student: &StudentId,
    typed: Option<&str>,
) -> Result<Option<String>> {
    let published = db.published_marks_in(&assignment.name, student).await?;
    let Some(given) = db.disclosure(assignment).await?.last_shown(&published) else {
        return Err(Error::conflict(format!(
            "you have no published mark in {} to ask about yet",
            assignment.name
        )));
    };
    let Some(typed) = typed else { return Ok(None) };
    let names = || given.mark.criteria.iter().map(|criterion| &criterion.name);
    let unknown = || {
        let known = if given.mark.criteria.is_empty() {
            String::new()
        } else {
            format!(", only {}", list(names(), "and"))
        };
        Error::invalid("criterion", format!("your mark has no criterion named {}{known}", quote(typed)))
    };
    Ok(Some(names().find(|name| is_same_criterion(name, typed)).ok_or_else(unknown)?.clone()))
}

/// Leaves out who asked, unless it was the reader, and the token that answered.
fn for_student(clarification: Clarification, reader: Option<&StudentId>) -> Clarification {
    let Clarification {
        id,
        assignment,
        class,
        part,
        student,
        question,
        answer,
        is_public,
        by,
        created,
        answered,
        is_regrade,
        criterion,
        ..
    } = clarification;
    let student = student.filter(|student| Some(student) == reader);
    let by = by.map(|by| name_in_signature(&by).into());
    Clarification {
        id,
        assignment,
        class,
        part,
        student,
        name: None,
        question,
        answer,
        is_public,
        by,
        created,
        answered,
        is_regrade,
        criterion,
    }
}

impl Student {
    /// Asking their latest question again, as after a lost connection, changes nothing until it is answered.
    pub async fn ask(&self, new: NewQuestion) -> Result<Clarification> {
        let mut new = NewQuestion { text: checked_text("question", &new.text, QUESTION_BYTES)?, ..new };
        let caller = self.clone();
        let ask = move |mut tx: Tx| async move {
            let now = tx.now();
            let name = &new.task.assignment.clone();
            let (assignment, id) =
                caller.listed_assignment(&mut tx, &Scope::Assignment(name.clone()), now).await?;
            if assignment.archived {
                return Err(Error::denied(format!("{name} is over, because its class is archived")));
            }
            if let Some(part) = &new.task.part {
                caller.check_no_barrier(&mut tx, &assignment, &id).await?;
                assignment.part(part)?;
            }
            new.is_regrade |= new.criterion.is_some();
            if new.is_regrade {
                new.criterion =
                    requested_criterion(&mut tx, &assignment, &id, new.criterion.as_deref()).await?;
            }
            let mut own = tx.clarifications(Some(name), None, Some(&id)).await?;
            own.retain(|earlier| earlier.student.as_ref() == Some(&id));
            let is_repeat = |last: &&Clarification| {
                let is_about_the_same = last.is_regrade == new.is_regrade && last.criterion == new.criterion;
                last.question.as_ref() == Some(&new.text) && last.answer.is_none() && is_about_the_same
            };
            if let Some(last) = own.last().filter(is_repeat) {
                return Ok(for_student(last.clone(), Some(&id)));
            }
            if own.len() >= MOST_QUESTIONS {
                return Err(Error::limit(format!(
                    "you have asked {MOST_QUESTIONS} questions in {name}, which is the limit"
                )));
            }
            let recent =
                own.iter().map(|earlier| earlier.created).filter(|time| (now - MINUTE..=now).contains(time));
            check_rate("questions", QUESTIONS_A_MINUTE, &Vec::from_iter(recent), now)?;
            let asked = tx.add_question(&new, &id).await?;
            Ok(for_student(tx.clarification(asked).await?, Some(&id)))
        };
        self.service.store.write(ask).await
    }

    /// Their own questions, and everything that is public, oldest first. For a class, it gives the announcements to
    /// that whole class.
    pub async fn clarifications(&self, of: &Recipients) -> Result<Vec<Clarification>> {
        let name = match of {
            Recipients::Assignment(name) => name,
            Recipients::Class(class) => return self.class_announcements(Some(class)).await,
        };
        let mut db = self.service.store.read().await?;
        let scope = Scope::Assignment(name.clone());
        let (assignment, id) = self.listed_assignment(&mut db, &scope, self.service.now()).await?;
        let barrier = self.barrier(&mut db, &assignment, &id).await?;
        visible_clarifications(&mut db, &assignment, &id, barrier).await
    }

    /// The announcements to one of their classes, or to any of them, oldest first.
    pub async fn class_announcements(&self, wanted: Option<&ClassName>) -> Result<Vec<Clarification>> {
        let mut db = self.service.store.read().await?;
        let mut classes = Vec::new();
        for id in spellings_of(&mut db, &self.id).await? {
            classes.extend(db.current_classes_of(&id).await?);
        }
        classes.retain(|class| self.reaches(Some(class)) && wanted.is_none_or(|wanted| wanted == class));
        if let Some(wanted) = wanted.filter(|_| classes.is_empty()) {
            return Err(Error::denied(format!("{wanted} is not one of your classes")));
        }
        let mut all = Vec::new();
        for class in &classes {
            all.extend(
                db.clarifications(None, Some(class), None)
                    .await?
                    .into_iter()
                    .map(|one| for_student(one, None)),
            );
        }
        all.sort_by_key(|announcement| announcement.id);
        Ok(all)
    }
}

/// What is said during a timed test may give its problems away. A student who cannot see the problems therefore gets
/// only the messages that are from before anybody started, that are for the whole class, or that they asked for then.
pub(in crate::service) async fn visible_clarifications(
    db: &mut Db,
    assignment: &Assignment,
    student: &StudentId,
    barrier: Option<Barrier>,
) -> Result<Vec<Clarification>> {
    let mut all = db.clarifications(Some(&assignment.name), assignment.class.as_ref(), Some(student)).await?;
    if let Some(barrier) = barrier
        && let Some(first_start) = db.first_start(&assignment.name).await?
    {
        let has_not_started = matches!(barrier, Barrier::NotStarted | Barrier::Missed);
        all.retain(|one| {
            let is_own = one.student.as_ref() == Some(student);
            one.class.is_some() || one.last_changed() < first_start || (is_own && has_not_started)
        });
    }
    Ok(all.into_iter().map(|one| for_student(one, Some(student))).collect())
}

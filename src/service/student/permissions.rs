//! Which assignments and runs a student may reach.

use jiff::Timestamp;

use crate::identity::strangers::usual_spelling;
use crate::model::{Advice, Assignment, Error, Note, Result, Run, RunId, Scope, StudentId};
use crate::service::Student;
use crate::service::classes::matching::spellings_of;
use crate::store::Db;

pub(in crate::service) fn deny<T>(why: impl Into<Note>) -> Result<T> {
    Err(Error::denied(why))
}

fn not_theirs<T>(run: RunId) -> Result<T> {
    deny(format!("that submission (run {run}) is not yours"))
}

impl Student {
    /// An assignment whose problems this student may see at `now`, with the id that they have in it.
    pub(in crate::service) async fn assignment(
        &self,
        db: &mut Db,
        scope: &Scope,
        now: Timestamp,
    ) -> Result<(Assignment, StudentId)> {
        match self.assignment_even_if_archived(db, scope, now).await? {
            (Assignment { archived: true, name, .. }, _) => {
                deny(format!("{name} is over, because its class is archived"))
            }
            found => Ok(found),
        }
    }

    pub(in crate::service) async fn assignment_even_if_archived(
        &self,
        db: &mut Db,
        scope: &Scope,
        now: Timestamp,
    ) -> Result<(Assignment, StudentId)> {
        let (assignment, id) = self.listed_assignment(db, scope, now).await?;
        self.check_no_barrier(db, &assignment, &id).await?;
        Ok((assignment, id))
    }

    /// An assignment that is set for this student and has opened. It may be a timed test that they have not started.
    pub(in crate::service) async fn listed_assignment(
        &self,
        db: &mut Db,
        scope: &Scope,
        now: Timestamp,
    ) -> Result<(Assignment, StudentId)> {
        let Scope::Assignment(name) = scope else {
            return deny(Note::new("a student must name an assignment").advising(Advice::NameAssignment));
        };
        let Some(assignment) = db.find_assignment(name).await?.filter(|assignment| !assignment.plain) else {
            return deny(format!("no assignment named {name} is set for students"));
        };
        self.check_reaches(&assignment)?;
        let spellings = spellings_of(db, &self.id).await?;
        let Some(id) = self.id_in(db, &assignment, &spellings).await? else {
            return deny(format!("{} is not on the roster of {name}", self.id));
        };
        match assignment.rules.opens {
            Some(opens) if now < opens => deny(format!("{name} does not open until {opens:.0}")),
            _ => self.check_not_hidden(db, name).await.map(|()| (assignment, id)),
        }
    }

    fn check_reaches(&self, assignment: &Assignment) -> Result<()> {
        match self.reaches(assignment.class.as_ref()) {
            true => Ok(()),
            false => deny(
                "you signed in for a different class; to open this, sign in with the card or the link for its class",
            ),
        }
    }

    /// `None` if its roster does not have them. A token is never matched by an alias or a name, which may be somebody else's.
    async fn id_in(
        &self,
        db: &mut Db,
        assignment: &Assignment,
        spellings: &[StudentId],
    ) -> Result<Option<StudentId>> {
        if let Some(roster) = db.roster_of(&assignment.name).await?.filter(|_| assignment.has_roster()) {
            for id in spellings {
                if !db.members(roster.id, Some(id)).await?.is_empty() {
                    return Ok(Some(id.clone()));
                }
            }
            return Ok(None);
        }
        if spellings.len() <= 1 {
            return Ok(Some(self.id.clone()));
        }
        // A teacher may have entered their work here under another spelling, which their own must then join.
        Ok(Some(usual_spelling(
            &self.id,
            &db.holders(&self.id, &assignment.name).await?,
            &Default::default(),
        )))
    }

    /// Those that are set for them and have opened, by name, each with the id that they have in it.
    pub(in crate::service) async fn opened(&self, db: &mut Db) -> Result<Vec<(Assignment, StudentId)>> {
        let spellings = spellings_of(db, &self.id).await?;
        let now = self.service.now();
        let only = self.confined_to(db).await?;
        let mut opened = Vec::new();
        for assignment in db.assignments_for(&spellings).await? {
            if !assignment.plain
                && self.reaches(assignment.class.as_ref())
                && only.as_ref().is_none_or(|only| only.contains(&assignment.name))
                && assignment.rules.opens <= Some(now)
                && let Some(id) = self.id_in(db, &assignment, &spellings).await?
            {
                opened.push((assignment, id));
            }
        }
        Ok(opened)
    }

    /// Refuses a run that is neither this student's nor their group's, or that a timed test hides.
    pub(in crate::service) async fn own_run(&self, db: &mut Db, id: RunId) -> Result<Run> {
        let run = db.run(id).await?;
        let Some(work) = run.work() else { return not_theirs(id) };
        if work.student != self.id {
            let assignment = db.assignment(&work.assignment).await?;
            let team = db.team_of(&assignment, &work.student).await?;
            let former_members = db.former_members(&assignment).await?;
            let had_left =
                |own: &StudentId| former_members.get(own).is_some_and(|last| *last < work.submission);
            let is_theirs = |own: &StudentId| *own == work.student || (team.contains(own) && !had_left(own));
            if !spellings_of(db, &self.id).await?.iter().any(is_theirs) {
                return not_theirs(id);
            }
        }
        if self.only_classes.is_some() {
            self.check_reaches(&db.assignment(&work.assignment).await?)?;
        }
        self.check_may_read_work(db, &work.assignment).await?;
        Ok(run)
    }
}

//! Checks and creates new assignments.

use std::collections::BTreeSet;

use super::lookup::usual_policy;
use super::teams::{check_team_rules, rows_by_class, set_teams};
use crate::identity::Roster;
use crate::model::{
    ASSIGNMENT_PARTS, Advice, Assignment, AssignmentName, ClassName, Criterion, Error, FeedbackLevel, Limit,
    Limits, NO_TESTS, NewAssignment, Part, Policy, ProblemRight, Result, Rules, ScoreboardKind, SetFor,
    SuiteName, TeamRow,
};
use crate::problems::built_in::find_built_in;
use crate::service::access::reach::Access;
use crate::service::classes::rosters::{
    RosterChange, checked_roster, give_checked_roster, give_class_roster,
};
use crate::service::rubrics::criteria::check_rubric;
use crate::service::{Service, Teacher};
use crate::store::{Db, Tx};

/// The most assignments that one request may set, counting each class's.
const SET_AT_ONCE: usize = 2000;

impl Service {
    async fn check_assignment(&self, new: NewAssignment) -> Result<CheckedAssignment> {
        let NewAssignment {
            name,
            mut suites,
            rubric,
            teams,
            mut rules,
            is_policy_chosen,
            is_feedback_chosen,
            students,
        } = new;
        let limits = self.limits();
        limits.check(Limit::NameBytes, name.as_str().len(), "an assignment name")?;
        rules.check()?;
        rules.languages = self.language_names(&rules.languages, &[])?;
        check_rubric(&rubric)?;
        let has_no_tests = suites.iter().all(|suite| suite.as_str() == NO_TESTS);
        if has_no_tests && rubric.is_empty() {
            return Err(Error::invalid("suite", "an assignment needs a problem, a rubric, or both"));
        } else if has_no_tests {
            suites = vec![SuiteName::new(NO_TESTS)?];
        }
        let students = Students::checked(students, limits)?;
        let parts = self.parts_on(&suites).await?;
        if rules.scoreboard.is_some() && !is_feedback_chosen {
            rules.feedback = FeedbackLevel::Scores;
        }
        if !is_policy_chosen && has_no_tests {
            rules.policy = Policy::Last;
        } else if !is_policy_chosen && rules.scoreboard == Some(ScoreboardKind::Ioi) {
            rules.policy = Policy::BestPerSubtask;
        } else if !is_policy_chosen {
            rules.policy = usual_policy(&mut self.store.read().await?, &parts).await?;
        }
        Ok(CheckedAssignment { name, parts, rules, rubric, teams, students })
    }

    /// The newest version of each.
    pub(super) async fn parts_on(&self, suites: &[SuiteName]) -> Result<Vec<Part>> {
        if suites.len() > ASSIGNMENT_PARTS {
            return Err(Error::limit(format!("an assignment may have at most {ASSIGNMENT_PARTS} parts")));
        }
        let mut parts: Vec<Part> = Vec::new();
        for name in suites {
            if name.as_str() == NO_TESTS && suites.len() > 1 {
                return Err(Error::invalid("suite", "an assignment cannot have both problems and no tests"));
            }
            if parts.iter().any(|part| part.suite == *name) {
                return Err(Error::invalid(
                    "suites",
                    format!("the problem {name} is named twice, but can be only one part"),
                ));
            }
            parts.push(Part { suite: name.clone(), version: self.suite(name, None).await?.version });
        }
        Ok(parts)
    }
}

impl Teacher {
    pub async fn create_assignment(&self, new: NewAssignment, request_id: &str) -> Result<Assignment> {
        let service = self.access.to_students(&new.students)?;
        let request = self.request_for("create_assignment", request_id)?;
        let checked = self.check_new_assignment(new).await?;
        let access = self.access.clone();
        let create = move |mut tx: Tx| async move {
            if !tx.was_done(request.as_ref()).await? {
                check_name_is_theirs(&mut tx, &access, &checked.name).await?;
                checked.store(&mut tx).await?;
            }
            access.check_assignment(&mut tx, &checked.name).await?;
            tx.assignment(&checked.name).await
        };
        service.store.write(create).await
    }

    /// Sets each assignment for each class, under the name `CLASS/NAME`. Either all of them are set, or none.
    /// The assignments' own students are ignored.
    pub async fn set_for_classes(
        &self,
        wanted: Vec<NewAssignment>,
        classes: Vec<ClassName>,
        request_id: &str,
    ) -> Result<Vec<Assignment>> {
        let service = self.access.to_filter();
        let request = self.request_for("set_for_classes", request_id)?;
        let classes = BTreeSet::from_iter(classes);
        if classes.is_empty() || wanted.is_empty() {
            return Err(Error::invalid("class", "choose at least one class and one assignment"));
        }
        if wanted.len() * classes.len() > SET_AT_ONCE {
            return Err(Error::limit(format!(
                "at most {SET_AT_ONCE} assignments can be set at once, counting each class's"
            )));
        }
        classes.iter().try_for_each(|class| self.access.to_class(class).map(drop))?;
        let access = self.access.clone();
        let mut sets = Vec::new();
        for new in wanted {
            let mut together = Vec::new();
            let teams = rows_by_class(&mut service.store.read().await?, &new.teams, &classes).await?;
            for (class, teams) in classes.iter().zip(teams) {
                let name = AssignmentName::in_class(class, new.name.as_str())?;
                let own =
                    NewAssignment { name, teams, students: SetFor::Class(class.clone()), ..new.clone() };
                together.push(self.check_new_assignment(own).await?);
            }
            sets.push(together);
        }
        let create = move |mut tx: Tx| async move {
            let was_done = tx.was_done(request.as_ref()).await?;
            let mut created = Vec::new();
            for together in sets {
                for checked in &together {
                    if !was_done {
                        checked.store(&mut tx).await?;
                    }
                    access.check_assignment(&mut tx, &checked.name).await?;
                    created.push(tx.assignment(&checked.name).await?);
                }
                if !was_done {
                    tx.set_together(&Vec::from_iter(together.into_iter().map(|checked| checked.name)))
                        .await?;
                }
            }
            Ok(created)
        };
        service.store.write(create).await
    }

    /// The same assignment in the other classes that it was set for, unless they are archived.
    pub async fn set_together_with(&self, name: &AssignmentName) -> Result<Vec<Assignment>> {
        let mut others =
            self.access.to_assignment(name).await?.store.read().await?.set_together_with(name).await?;
        others.retain(|other| self.access.reaches(other.class.as_ref()));
        Ok(others)
    }

    async fn check_new_assignment(&self, new: NewAssignment) -> Result<CheckedAssignment> {
        for suite in &new.suites {
            self.access.to_problem(suite).await?;
        }
        self.access.to_students(&new.students)?.check_assignment(new).await
    }
}

/// A new assignment that is ready to be stored.
pub(super) struct CheckedAssignment {
    pub name: AssignmentName,
    pub parts: Vec<Part>,
    pub rules: Rules,
    pub rubric: Vec<Criterion>,
    pub teams: Vec<TeamRow>,
    pub students: Students,
}

impl CheckedAssignment {
    pub async fn store(&self, tx: &mut Tx) -> Result<()> {
        let name = &self.name;
        if tx.find_assignment(name).await?.is_some() {
            return Err(Error::conflict(format!("the assignment {name} exists already"))
                .advising(Advice::EditAssignment));
        }
        tx.add_assignment(name).await?;
        tx.set_parts(name, &self.parts, false).await?;
        tx.set_rules(name, &self.rules).await?;
        tx.set_rubric(name, &self.rubric).await?;
        self.students.give_to(tx, name).await?;
        if !self.teams.is_empty() {
            set_teams(tx, name, &self.teams).await?;
            check_team_rules(&tx.assignment(name).await?)?;
        }
        Ok(())
    }
}

/// A [`SetFor`] that has been checked.
pub(super) enum Students {
    Class(ClassName),
    Roster(Roster),
}

impl Students {
    pub fn checked(students: SetFor, limits: Limits) -> Result<Self> {
        match students {
            SetFor::Class(class) => Ok(Self::Class(class)),
            SetFor::Roster(members) => checked_roster(members, limits).map(Self::Roster),
        }
    }

    pub async fn give_to(&self, tx: &mut Tx, assignment: &AssignmentName) -> Result<RosterChange> {
        match self {
            Self::Class(class) => give_class_roster(tx, assignment, class).await,
            Self::Roster(roster) => give_checked_roster(tx, assignment, roster).await,
        }
    }
}

/// Assignments' names are unique on a server. A teacher may take neither a colleague's nor one that begins with the name
/// of a colleague's class.
pub async fn check_name_is_theirs(db: &mut Db, access: &Access, name: &AssignmentName) -> Result<()> {
    if access.is_an_administrator() {
        return Ok(());
    }
    let is_taken = match db.find_assignment(name).await? {
        Some(other) => !access.reaches(other.class.as_ref()),
        None => {
            let classes = db.classes("").await?;
            let mut prefixes =
                classes.iter().filter(|class| name.without_class(&class.name).is_some()).peekable();
            prefixes.peek().is_some() && prefixes.all(|class| !access.reaches(Some(&class.name)))
        }
    };
    // Work that an administrator grades by a problem's name is kept under an assignment with that name.
    let mut is_a_problems = false;
    if let Ok(problem) = SuiteName::new(name.as_str()) {
        let exists =
            find_built_in(problem.as_str()).is_some() || db.find_suite(&problem, None).await?.is_some();
        is_a_problems = exists && access.right_to(db, &problem).await? != Some(ProblemRight::Own);
    }
    if is_taken || is_a_problems {
        let owner = if is_taken { "another class" } else { "a problem that is not yours" };
        let cause =
            format!("the name {name} belongs to {owner}; begin yours with your class's name and a slash");
        return Err(Error::invalid("name", cause));
    }
    Ok(())
}

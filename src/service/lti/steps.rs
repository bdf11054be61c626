//! What a launch means here: who the person is, which class the course is, and what they must still be asked.

use std::sync::Arc;

use super::activities::settle_activity;
use super::rosters::{admit_students, issuer_for};
use crate::model::{
    Account, AccountId, Assignment, AssignmentName, ClassName, Error, IdentityId, Limit, MAIN_ACCOUNT,
    PlatformId, Result, StaffRole,
};
use crate::providers::lti::{CourseRole, DeepLinkRequest, LaunchTarget, VerifiedLaunch, chosen_name};
use crate::service::classes::members::add_class;
use crate::service::{Service, SignIn};
use crate::store::{Db, NewIdentity, PlatformCourse, Tx};

/// A launch that has been checked, and is not finished.
#[derive(Clone)]
pub(in crate::service) struct PendingLaunch {
    pub(super) platform: PlatformId,
    pub(super) launch: Arc<VerifiedLaunch>,
    pub(super) is_framed: bool,
}

/// What a person has answered on one of a launch's pages.
pub enum LaunchAction {
    /// Only works out the next step.
    Look,
    NewAccount,
    /// With a sign-in link or a token of the account that they have.
    UseAccount(String),
    Connect(ClassName),
    CreateClass(ClassName),
    /// `None` is for the list of assignments.
    Choose(Option<AssignmentName>),
    Open,
}

/// What a launch needs next.
pub enum LaunchStep {
    /// A member of staff is new here, or has an account that the platform's user must be linked to.
    Identify {
        name: Option<String>,
        was_removed: bool,
    },
    /// A teacher says which class the course is. `classes` are theirs, and have no course.
    Connect {
        classes: Vec<ClassName>,
    },
    Choose {
        class: ClassName,
        assignments: Vec<AssignmentName>,
        is_for_a_new_activity: bool,
    },
    /// A frame cannot keep a sign-in, so they go on in a new tab.
    Open {
        name: Option<String>,
    },
    Enter {
        sign_in: SignIn,
        class: ClassName,
        assignment: Option<AssignmentName>,
        is_a_student: bool,
    },
    /// The browser posts the signed choice back to the platform.
    Return {
        url: String,
        token: String,
    },
}

pub(super) fn not_connected() -> Error {
    Error::denied(
        "this course has not been connected to a class yet; ask its teacher to open this activity first",
    )
}

/// For somebody who is not one of the course's students.
fn staff_role(role: CourseRole) -> StaffRole {
    if role == CourseRole::Teacher { StaffRole::Teacher } else { StaffRole::Assistant }
}

impl PendingLaunch {
    pub(super) fn role(&self) -> Result<CourseRole> {
        match (self.launch.member.role, &self.launch.target) {
            (None, _) => {
                Err(Error::denied("only the course's teachers, assistants and students can open this"))
            }
            (Some(CourseRole::Student | CourseRole::Assistant), LaunchTarget::Choice(_)) => {
                Err(Error::denied("only a teacher of the course can choose an assignment"))
            }
            (Some(role), _) => Ok(role),
        }
    }

    pub(super) async fn course(&self, db: &mut Db) -> Result<Option<PlatformCourse>> {
        db.course(self.platform, &self.launch.deployment, &self.launch.context).await
    }

    /// `None` if the platform's user has no account yet. One whose account was removed does not get another.
    async fn account(&self, db: &mut Db) -> Result<Option<(IdentityId, Account)>> {
        let identities = db.identities_of(&issuer_for(self.platform), &self.launch.member.subject).await?;
        match identities.iter().find_map(|identity| Some((identity.id, identity.account?))) {
            Some((identity, account)) => Ok(Some((identity, db.account(account).await?))),
            None => Ok(None),
        }
    }

    /// Links the platform's user to an account, or to a new one. An address on a platform is not enough to claim one.
    pub(super) async fn link_account(&self, tx: &mut Tx, existing: Option<AccountId>) -> Result<()> {
        let member = &self.launch.member;
        let account = match (existing, self.account(tx).await?) {
            (Some(account), _) => account,
            (None, Some(_)) => return Ok(()),
            (None, None) => {
                let role = staff_role(self.role()?);
                let name =
                    member.name.as_deref().or(member.address.as_deref()).filter(|name| *name != MAIN_ACCOUNT);
                tx.add_account(name, role).await?
            }
        };
        let issuer = issuer_for(self.platform);
        let platform = Some(self.platform);
        let new = NewIdentity {
            issuer: &issuer,
            subject: &member.subject,
            platform,
            account: Some(account),
            ..NewIdentity::default()
        };
        tx.add_identity(new).await.map(drop)
    }

    /// Their match to a student of the course's class, if they have one.
    async fn student(&self, db: &mut Db, course: &PlatformCourse) -> Result<Option<IdentityId>> {
        let identities = db.identities_of(&issuer_for(self.platform), &self.launch.member.subject).await?;
        let own = identities.iter().find(|own| own.holds && own.class.as_ref() == Some(&course.class));
        Ok(own.map(|own| own.id))
    }

    /// Matches them to a student of the class, or adds them to it. They lose any staff role that the course gave them.
    async fn admit_as_student(&self, tx: &mut Tx, course: &PlatformCourse) -> Result<IdentityId> {
        if let Some((_, former)) = self.account(tx).await? {
            tx.remove_platform_role(course, former.id).await?;
        }
        if let Some(identity) = self.student(tx, course).await? {
            return Ok(identity);
        }
        admit_students(tx, course, &[&self.launch.member]).await?;
        if let Some(identity) = self.student(tx, course).await? {
            return Ok(identity);
        }
        Err(Error::denied(format!(
            "your place in {} is linked to another account of this course; ask your teacher to unlink it",
            course.class
        )))
    }
}

/// Where a launch has got to, once what it says has been stored.
pub(super) enum LaunchProgress {
    Needs(LaunchStep),
    Ready { identity: IdentityId, course: PlatformCourse, assignment: Option<AssignmentName> },
    Chosen(DeepLinkRequest, Box<Option<Assignment>>),
}

/// Connects the course to a class, if that is what its teacher has asked for and no colleague has just done so.
pub(super) async fn connect(
    service: &Arc<Service>,
    tx: &mut Tx,
    pending: &PendingLaunch,
    action: &LaunchAction,
) -> Result<()> {
    let (LaunchAction::Connect(class) | LaunchAction::CreateClass(class)) = action else { return Ok(()) };
    let (Some((_, account)), CourseRole::Teacher, None) =
        (pending.account(tx).await?, pending.role()?, pending.course(tx).await?)
    else {
        return Ok(());
    };
    let access = service.staff_with(&account, None)?.access.as_a_teacher();
    if matches!(action, LaunchAction::CreateClass(_)) {
        service.limits().check(Limit::NameBytes, class.as_str().len(), "a class name")?;
        add_class(tx, &access, class).await?;
    } else {
        access.to_class(class)?;
        tx.class(class).await?.refuse_if_archived()?;
        if tx.course_of(class).await?.is_some() {
            return Err(Error::conflict(format!("{class} is connected to another course")));
        }
    }
    let VerifiedLaunch { deployment, context, course_title, .. } = &*pending.launch;
    tx.add_course(pending.platform, [deployment, context, course_title], class).await.map(drop)
}

/// Stores what the launch says about the course and the person, and works out what is needed next.
pub(super) async fn advance(
    tx: &mut Tx,
    pending: &PendingLaunch,
    action: &LaunchAction,
) -> Result<LaunchProgress> {
    let launch = &pending.launch;
    let role = pending.role()?;
    let course = pending.course(tx).await?;
    if course.is_none() && role != CourseRole::Teacher {
        return Err(not_connected());
    }
    let staff = match (role, pending.account(tx).await?) {
        (CourseRole::Student, _) => None,
        (_, Some((identity, account))) if account.removed.is_none() => Some((identity, account)),
        (_, known) => {
            let name = launch.member.name.clone();
            return Ok(LaunchProgress::Needs(LaunchStep::Identify { name, was_removed: known.is_some() }));
        }
    };
    let Some(mut course) = course else {
        let classes = match &staff {
            Some((_, account)) => classes_to_connect(tx, account).await?,
            None => Vec::new(),
        };
        return Ok(LaunchProgress::Needs(LaunchStep::Connect { classes }));
    };
    course.title = launch.course_title.clone();
    course.members_url = launch.members_url.clone().or(course.members_url);
    tx.update_course(&course).await?;

    let (identity, teaches) = match staff {
        Some((identity, account)) => (identity, admit_as_staff(tx, &account, role, &course.class).await?),
        None => (pending.admit_as_student(tx, &course).await?, false),
    };
    find_assignment(tx, launch, action, identity, course, teaches).await
}

/// The account's own classes that are neither archived nor connected to a course.
async fn classes_to_connect(db: &mut Db, account: &Account) -> Result<Vec<ClassName>> {
    let connected = db.courses().await?;
    let mut classes = db.classes("").await?;
    classes.retain(|class| {
        class.archived.is_none()
            && (account.role == StaffRole::Administrator || account.teaches.contains(&class.name))
            && connected.iter().all(|course| course.class != class.name)
    });
    Ok(classes.into_iter().map(|class| class.name).collect())
}

/// Gives the account its role in the course as a role in the class, unless it is an administrator or was given a role
/// by hand. Returns whether it is a teacher in both.
async fn admit_as_staff(tx: &mut Tx, account: &Account, role: CourseRole, class: &ClassName) -> Result<bool> {
    if account.role == StaffRole::Administrator {
        return Ok(role == CourseRole::Teacher);
    }
    tx.set_class_role(account.id, class, staff_role(role), true).await?;
    Ok(role == CourseRole::Teacher && tx.account(account.id).await?.teaches.contains(class))
}

/// Works out which assignment the launch is for, or asks a teacher to choose one.
async fn find_assignment(
    tx: &mut Tx,
    launch: &VerifiedLaunch,
    action: &LaunchAction,
    identity: IdentityId,
    course: PlatformCourse,
    teaches: bool,
) -> Result<LaunchProgress> {
    let assignments = if teaches { tx.assignments_of_class(&course.class).await? } else { Vec::new() };
    let picked = match action {
        LaunchAction::Choose(Some(name)) => {
            let found = assignments.iter().find(|assignment| assignment.name == *name).cloned();
            Some(Some(found.ok_or_else(|| {
                Error::not_found(format!("{name} is not an assignment of {}", course.class))
            })?))
        }
        LaunchAction::Choose(None) => Some(None),
        _ => None,
    };
    let ask = |is_for_a_new_activity| {
        let assignments = assignments.iter().map(|assignment| assignment.name.clone()).collect();
        LaunchProgress::Needs(LaunchStep::Choose {
            class: course.class.clone(),
            assignments,
            is_for_a_new_activity,
        })
    };
    Ok(match (&launch.target, picked) {
        (LaunchTarget::Choice(_), _) if !teaches => {
            return Err(Error::denied(format!("you are not a teacher of {}", course.class)));
        }
        (LaunchTarget::Choice(request), Some(picked)) => {
            LaunchProgress::Chosen(request.clone(), Box::new(picked))
        }
        (LaunchTarget::Choice(_), None) => ask(true),
        (LaunchTarget::Activity(link), picked) => {
            let has_answered = picked.is_some() || matches!(action, LaunchAction::Open);
            let assignment =
                settle_activity(tx, &course, link, picked.flatten().map(|assignment| assignment.name))
                    .await?;
            let needs_one =
                chosen_name(&link.chosen).is_some() || (link.chosen.is_empty() && link.line_item.is_some());
            match assignment.is_none() && needs_one && teaches && !has_answered {
                true => ask(false),
                false => LaunchProgress::Ready { identity, course, assignment },
            }
        }
    })
}

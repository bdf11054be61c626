//! Matches a course's students to its class, and adds those whom the class lacks.

use std::collections::{HashMap, HashSet};

use crate::identity::verified::member_with;
use crate::model::text::{count, some_of};
use crate::model::{AccountId, Error, PlatformId, Result, StudentChanges, StudentId, VerifiedPerson};
use crate::providers::lti::{CourseMember, CourseRole};
use crate::service::Service;
use crate::service::classes::members::watch_class;
use crate::service::classes::newcomers::{Newcomer, add_newcomers};
use crate::service::classes::rosters::roster_of_class;
use crate::store::{Db, NewIdentity, PlatformCourse, Tx};

/// Hosted platforms share one issuer among many schools, so a user is known by the registration that they came through.
pub fn issuer_for(platform: PlatformId) -> String {
    format!("platform {platform}")
}

/// Matches or adds each of these students, unless they are matched already. Also gives those who could be neither,
/// because their place in the class is somebody else's.
pub async fn admit_students<'a>(
    tx: &mut Tx,
    course: &PlatformCourse,
    students: &[&'a CourseMember],
) -> Result<(StudentChanges, Vec<&'a CourseMember>)> {
    let class = &course.class;
    let issuer = issuer_for(course.platform);
    let roster = roster_of_class(tx, class).await?;
    let mut known = tx.identities_in(class).await?;
    known.retain(|identity| identity.platform == Some(course.platform));
    let matched: HashSet<&StudentId> =
        known.iter().filter_map(|identity| identity.student.as_ref()).collect();
    let mut seen: HashSet<&str> = known.iter().map(|identity| identity.subject.as_str()).collect();

    let mut claims: HashMap<&StudentId, Vec<&CourseMember>> = HashMap::new();
    let mut newcomers = Vec::new();
    for &member in students.iter().filter(|member| seen.insert(&member.subject)) {
        let CourseMember { subject, name, address, number, .. } = member.clone();
        if let Some(listed) = member_with(&roster, address.as_deref(), number.as_deref(), name.as_deref()) {
            claims.entry(&listed.id).or_default().push(member);
            continue;
        }
        let (here, elsewhere): (Vec<_>, Vec<_>) = tx
            .identities_of(&issuer, &subject)
            .await?
            .into_iter()
            .partition(|earlier| earlier.class.as_ref() == Some(class));
        let [own_ids, earlier_ids] = [here, elsewhere].map(|all| {
            Vec::from_iter(all.into_iter().filter_map(|earlier| earlier.student).map(String::from))
        });
        let other_ids = earlier_ids.into_iter().chain(number.clone()).chain(address.clone()).collect();
        let person = VerifiedPerson { issuer: issuer.clone(), subject, name, address, number };
        newcomers.push(Newcomer { person, own_ids, other_ids });
    }

    let (ids, changes) = add_newcomers(tx, class, &newcomers).await?;
    let mut pairs = Vec::from_iter(newcomers.iter().map(|newcomer| &newcomer.person.subject).zip(&ids));
    let mut contested = Vec::new();
    for (student, claimants) in claims {
        match claimants[..] {
            [only] if !matched.contains(student) => pairs.push((&only.subject, student)),
            _ => contested.extend(claimants),
        }
    }
    for (subject, student) in pairs {
        let platform = Some(course.platform);
        let new = NewIdentity {
            issuer: &issuer,
            subject,
            platform,
            student: Some(student),
            class: Some(class),
            ..NewIdentity::default()
        };
        tx.add_identity(new).await?;
    }
    Ok((changes, contested))
}

/// A member of a course, with the staff accounts that are linked to them.
struct LinkedMember<'a> {
    member: &'a CourseMember,
    accounts: Vec<AccountId>,
}

/// Leaves out members who have no role that this server knows.
async fn with_accounts<'a>(
    db: &mut Db,
    course: &PlatformCourse,
    members: &'a [CourseMember],
) -> Result<Vec<LinkedMember<'a>>> {
    let issuer = issuer_for(course.platform);
    let mut linked = Vec::new();
    for member in members {
        if member.role.is_some() {
            let identities = db.identities_of(&issuer, &member.subject).await?;
            let accounts = identities.iter().filter_map(|identity| identity.account).collect();
            linked.push(LinkedMember { member, accounts });
        }
    }
    Ok(linked)
}

/// A platform's list may call an assistant a learner, so anybody with a role in the class is left out.
async fn students_among<'a>(
    db: &mut Db,
    course: &PlatformCourse,
    members: &[LinkedMember<'a>],
) -> Result<Vec<&'a CourseMember>> {
    let mut staff = db.accounts().await?;
    staff
        .retain(|account| account.teaches.contains(&course.class) || account.assists.contains(&course.class));
    let mut students = Vec::new();
    for linked in members {
        let is_staff = staff.iter().any(|account| linked.accounts.contains(&account.id));
        if linked.member.role == Some(CourseRole::Student) && !is_staff {
            students.push(linked.member);
        }
    }
    Ok(students)
}

/// Staff whom the platform gave this class lose it once they have left the course. An assistant who is listed as a
/// learner keeps it until they open the tool as one.
async fn update_staff(tx: &mut Tx, course: &PlatformCourse, members: &[LinkedMember<'_>]) -> Result<()> {
    let mut kept = Vec::new();
    for LinkedMember { member, accounts } in members {
        for &account in accounts {
            if member.role != Some(CourseRole::Student)
                || tx.account(account).await?.assists.contains(&course.class)
            {
                kept.push(account);
            }
        }
    }
    tx.finish_sync(course, &kept).await
}

fn note_on_contested(contested: &[&CourseMember]) -> Option<String> {
    if contested.is_empty() {
        return None;
    }
    let name = |member: &&CourseMember| {
        member.name.clone().or(member.address.clone()).unwrap_or(member.subject.clone())
    };
    Some(format!(
        "another of the course's accounts has the same address or number as {}, so they were not matched",
        some_of(&Vec::from_iter(contested.iter().map(name)))
    ))
}

/// Names the students of the class who are matched to none of the course's `students`.
async fn note_on_absent(
    db: &mut Db,
    course: &PlatformCourse,
    students: &[&CourseMember],
) -> Result<Option<String>> {
    let subjects: HashSet<&str> = students.iter().map(|member| member.subject.as_str()).collect();
    let mut identities = db.identities_in(&course.class).await?;
    identities.retain(|identity| {
        identity.platform == Some(course.platform) && subjects.contains(identity.subject.as_str())
    });
    let in_the_course: HashSet<StudentId> =
        identities.into_iter().filter_map(|identity| identity.student).collect();
    let roster = roster_of_class(db, &course.class).await?;
    let absent = Vec::from_iter(
        roster.members().iter().map(|member| &member.id).filter(|id| !in_the_course.contains(*id)),
    );
    if absent.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "the course does not have {} of the class: {}; remove any who have left, and merge any who were added under a second id",
        count(absent.len(), "student"),
        some_of(&absent)
    )))
}

impl Service {
    /// Fetches a course's roster. Nobody is removed from the class, since that would take their marks out of its gradebook.
    pub(super) async fn sync_course(&self, course: PlatformCourse, dry_run: bool) -> Result<StudentChanges> {
        let platform = self.platform(course.platform).await?;
        let address = course.members_url.as_deref().ok_or_else(|| {
            Error::conflict(format!(
                "{} has not offered the course's roster; open one of its activities, and check that the tool may read names and roles",
                platform.name
            ))
        })?;
        let members =
            self.platform_services.members(&platform, &*self.tool_key().await?, address, self.now()).await?;
        let apply = move |mut tx: Tx| async move {
            let mut tracker = watch_class(&mut tx, &course.class).await?;
            let linked = with_accounts(&mut tx, &course, &members).await?;
            let students = students_among(&mut tx, &course, &linked).await?;
            let (mut changes, contested) = admit_students(&mut tx, &course, &students).await?;
            changes.notes.extend(note_on_contested(&contested));
            changes.notes.extend(note_on_absent(&mut tx, &course, &students).await?);
            update_staff(&mut tx, &course, &linked).await?;
            tracker.rematch(&changes.rematched);
            Ok((changes, tracker.finish(&mut tx).await?))
        };
        self.change_students(dry_run, apply).await
    }
}

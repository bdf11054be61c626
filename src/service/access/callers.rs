//! Who is calling. The only way to a role's methods is through a credential of that role.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::reach::{Access, ONLY_A_TEACHER};
use super::signatures::is_shared_account;
use crate::model::text::shorten;
use crate::model::{
    Account, AccountId, Advice, ClassName, Device, Error, Limit, MAIN_ACCOUNT, Note, RequestId, Result,
    StaffRole, StudentId, TokenHolder, TokenId, is_among_classes,
};
use crate::service::Service;
use crate::store::{Credential, CredentialHolder, Db};
use crate::tasks::locked;

/// Somebody whose credential has been checked, for the length of one call.
#[derive(Clone)]
pub enum Caller {
    /// An administrator is one too.
    Teacher(Teacher),
    Assistant(Staff),
    Student(Student),
}

/// A teacher or an assistant. In each of their classes they may read the work and the marks, comment, score criteria
/// and give extensions. They see hidden tests only in the classes that they teach.
#[derive(Clone)]
pub struct Staff {
    pub(in crate::service) access: Access,
    /// `None` on a daemon that asks for no token.
    credential: Option<Credential>,
    /// The name of their account.
    pub(in crate::service) label: Option<String>,
    /// If there are any, they mark only the students of these sections in the classes where they assist.
    pub(in crate::service) sections: Vec<String>,
}

/// Runs their own classes and problems.
#[derive(Clone)]
pub struct Teacher {
    staff: Staff,
    /// It reaches only the classes that they teach, and hides the wider field of the same name in `Staff`.
    pub(in crate::service) access: Access,
}

/// Looks after the server itself: backups, erasing, staff and learning platforms.
#[derive(Clone)]
pub struct Administrator {
    pub(in crate::service) service: Arc<Service>,
}

impl Deref for Teacher {
    type Target = Staff;

    fn deref(&self) -> &Staff {
        &self.staff
    }
}

/// May submit their own work, and see some of what came of it.
#[derive(Clone)]
pub struct Student {
    pub(in crate::service) service: Arc<Service>,
    /// As their credential spells it.
    pub(in crate::service) id: StudentId,
    credential: Credential,
    /// The only classes that their credential opens. A teacher who prints a card could use it, so it must not open a
    /// colleague's class.
    pub(in crate::service) only_classes: Option<Vec<ClassName>>,
    pub(in crate::service) device: Device,
    /// One of their open calls, for as long as this lives.
    _call: Arc<OwnedSemaphorePermit>,
    /// Held while a try of theirs runs, so that they have only one at a time.
    pub(in crate::service) trying: Arc<tokio::sync::Mutex<()>>,
    /// When their recent uploads came, oldest first.
    pub(in crate::service) uploads: Arc<Mutex<Vec<Timestamp>>>,
}

/// What all of one student's calls share.
#[derive(Clone)]
struct Allowance {
    calls: Arc<Semaphore>,
    trying: Arc<tokio::sync::Mutex<()>>,
    uploads: Arc<Mutex<Vec<Timestamp>>>,
}

/// Counts calls.
#[derive(Default)]
pub(in crate::service) struct Calls {
    pub total: AtomicU64,
    pub refused: AtomicU64,
    by_student: Mutex<HashMap<StudentId, Allowance>>,
}

impl Service {
    pub async fn authenticate(self: &Arc<Self>, secret: Option<&str>) -> Result<Caller> {
        self.counted(self.caller_with(secret).await)
    }

    pub(in crate::service) fn counted<T>(&self, let_in: Result<T>) -> Result<T> {
        self.calls.total.fetch_add(1, Relaxed);
        let_in.inspect_err(|_| _ = self.calls.refused.fetch_add(1, Relaxed))
    }

    async fn caller_with(self: &Arc<Self>, secret: Option<&str>) -> Result<Caller> {
        let refuse = |why: &str| Error::unauthenticated(why);
        let Some(secret) = secret else {
            return self
                .caller_without_a_token()
                .ok_or_else(|| refuse("this call needs a token").advising(Advice::GiveToken));
        };
        let mut db = self.store.read().await?;
        let token =
            db.token_with(secret).await?.ok_or_else(|| refuse("the server does not know that token"))?;
        self.holder_of(&mut db, Credential::Token(token.id)).await
    }

    /// An administrator, on a daemon that asks for no token.
    pub(in crate::service) fn caller_without_a_token(self: &Arc<Self>) -> Option<Caller> {
        let staff = || Staff {
            access: Access::of_anybody(self.clone()),
            credential: None,
            label: None,
            sections: Vec::new(),
        };
        self.options.no_auth.then(|| staff().into_caller())
    }

    pub(in crate::service) async fn holder_of(
        self: &Arc<Self>,
        db: &mut Db,
        credential: Credential,
    ) -> Result<Caller> {
        match db.credential_holder(credential).await? {
            Some(CredentialHolder::Staff(account)) => {
                self.staff_with(&db.account(account).await?, Some(credential)).map(Staff::into_caller)
            }
            Some(CredentialHolder::Student(id, only_classes)) => self.student(id, credential, only_classes),
            None => Err(Error::unauthenticated(match credential {
                Credential::Token(_) => "that token has been revoked",
                Credential::Code(_) | Credential::Identity(_) => "you are not signed in",
            })),
        }
    }

    pub(in crate::service) fn staff_with(
        self: &Arc<Self>,
        account: &Account,
        credential: Option<Credential>,
    ) -> Result<Staff> {
        if account.removed.is_some() {
            return Err(Error::unauthenticated("an administrator has removed your account"));
        }
        Ok(Staff {
            access: Access::of(self.clone(), account),
            credential,
            label: account.name.clone(),
            sections: account.sections.clone(),
        })
    }

    fn student(
        self: &Arc<Self>,
        id: StudentId,
        credential: Credential,
        only_classes: Option<Vec<ClassName>>,
    ) -> Result<Caller> {
        let Allowance { calls, trying, uploads } = self.allowance(&id);
        let too_many = |_| self.limits().refusal(Limit::Calls, "the number of your open calls");
        let _call = Arc::new(calls.try_acquire_owned().map_err(too_many)?);
        Ok(Caller::Student(Student {
            service: self.clone(),
            id,
            credential,
            only_classes,
            device: Device::Token,
            _call,
            trying,
            uploads,
        }))
    }

    fn allowance(&self, student: &StudentId) -> Allowance {
        let mut all = locked(&self.calls.by_student);
        let unused = || Allowance {
            calls: Arc::new(Semaphore::new(self.limits().get(Limit::Calls))),
            trying: Arc::default(),
            uploads: Arc::default(),
        };
        all.entry(student.clone()).or_insert_with(unused).clone()
    }

    pub(in crate::service) fn deny<T>(&self, why: impl Into<Note>) -> Result<T> {
        self.calls.refused.fetch_add(1, Relaxed);
        Err(Error::denied(why))
    }
}

impl Caller {
    fn deny<T>(&self, why: &str) -> Result<T> {
        match self {
            Self::Teacher(Teacher { staff, .. }) | Self::Assistant(staff) => staff.access.deny(why),
            Self::Student(student) => student.service.deny(why),
        }
    }

    /// Refuses anybody else.
    pub fn administrator(self) -> Result<Administrator> {
        match &self {
            Self::Teacher(teacher) => teacher.administrator(),
            _ => self.deny("only an administrator may do that"),
        }
    }

    /// Refuses an assistant or a student.
    pub fn teacher(self) -> Result<Teacher> {
        match self {
            Self::Teacher(teacher) => Ok(teacher),
            _ => self.deny(ONLY_A_TEACHER),
        }
    }

    /// Refuses a student.
    pub fn staff(self) -> Result<Staff> {
        match self {
            Self::Teacher(Teacher { staff, .. }) | Self::Assistant(staff) => Ok(staff),
            Self::Student(_) => self.deny("only a teacher or an assistant may do that"),
        }
    }

    /// Refuses staff.
    pub fn student(self) -> Result<Student> {
        match self {
            Self::Student(student) => Ok(student),
            _ => self.deny("only a student may do that"),
        }
    }

    /// A student's timed test is tied to the device that they call from.
    pub(in crate::service) fn on(self, device: Device) -> Self {
        match self {
            Self::Student(student) => Self::Student(Student { device, ..student }),
            staff => staff,
        }
    }

    pub(in crate::service) fn credential(&self) -> Option<Credential> {
        match self {
            Self::Teacher(Teacher { staff, .. }) | Self::Assistant(staff) => staff.credential,
            Self::Student(student) => Some(student.credential),
        }
    }

    pub fn holder(&self) -> TokenHolder {
        let token = token_of(self.credential());
        match self {
            Self::Teacher(Teacher { staff, .. }) | Self::Assistant(staff) => TokenHolder {
                token,
                student: None,
                account: staff.account(),
                role: Some(staff.role()),
                classes: staff.access.only_classes().unwrap_or_default().to_vec(),
            },
            Self::Student(student) => TokenHolder {
                token,
                student: Some(student.id.clone()),
                account: None,
                role: None,
                classes: Vec::new(),
            },
        }
    }
}

fn token_of(credential: Option<Credential>) -> Option<TokenId> {
    match credential {
        Some(Credential::Token(token)) => Some(token),
        _ => None,
    }
}

impl Student {
    /// Whether the credential that they came with opens this class, or with `None` what is in no class.
    pub(in crate::service) fn reaches(&self, class: Option<&ClassName>) -> bool {
        is_among_classes(class, self.only_classes.as_deref())
    }
}

impl Teacher {
    pub fn administrator(&self) -> Result<Administrator> {
        Ok(Administrator { service: self.access.to_administration()?.clone() })
    }
}

impl Staff {
    pub(in crate::service) fn into_caller(self) -> Caller {
        match self.role() {
            StaffRole::Assistant => Caller::Assistant(self),
            _ => Caller::Teacher(Teacher { access: self.access.as_a_teacher(), staff: self }),
        }
    }

    /// `None` on a daemon that asks for no token.
    pub fn account(&self) -> Option<AccountId> {
        self.access.account()
    }

    pub fn role(&self) -> StaffRole {
        self.access.role()
    }

    /// `None` if their account has no name of a person.
    pub fn name(&self) -> Option<&str> {
        self.label.as_deref().filter(|name| *name != MAIN_ACCOUNT)
    }

    /// Whether they have a teacher's rights in this class.
    pub fn teaches(&self, class: Option<&ClassName>) -> bool {
        self.access.teaches(class)
    }

    pub(in crate::service) fn credential(&self) -> Option<Credential> {
        self.credential
    }

    /// For what students may read. The caller chooses the name, but the server adds the number after it.
    pub(in crate::service) fn signature(&self, name: &str) -> String {
        let role = if self.role() == StaffRole::Assistant { "Assistant" } else { "Teacher" };
        self.numbered(if is_shared_account(name) { role } else { name })
    }

    /// For the log of overrides. It has their account's name if there is one, whatever name they gave.
    pub(in crate::service) fn signature_for_staff(&self, name: &str) -> String {
        self.name().map_or_else(|| self.signature(name), |own| self.numbered(own))
    }

    fn numbered(&self, name: &str) -> String {
        let name = shorten(name, 100);
        match (token_of(self.credential), self.account()) {
            (Some(token), _) => format!("{name} (token {token})"),
            (None, Some(account)) => format!("{name} (account {account})"),
            (None, None) => name.into(),
        }
    }

    /// A request id belongs to its caller: the same text from another account is another request.
    pub(in crate::service) fn request_id(&self, text: &str) -> Result<Option<RequestId>> {
        let account = self.account().map_or(0, |account| account.0);
        (!text.is_empty()).then(|| RequestId::new(format!("{account}:{text}"))).transpose()
    }

    /// For a call that is no upload. The same text with another `call` is another request too.
    pub(in crate::service) fn request_for(&self, call: &str, text: &str) -> Result<Option<RequestId>> {
        if text.is_empty() { Ok(None) } else { self.request_id(&format!("{call}:{text}")) }
    }
}

//! Who is calling. The only way to a role's methods is through a token of that role.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Service;
use crate::model::{Error, Limit, RequestId, Result, StudentId, Token, TokenHolder, TokenId};

/// Somebody whose token has been checked, for the length of one call.
#[derive(Clone)]
pub enum Caller {
    Teacher(Teacher),
    Student(Student),
}

/// May do everything.
#[derive(Clone)]
pub struct Teacher {
    pub(super) service: Arc<Service>,
    /// `None` on a daemon that asks for no token.
    pub(super) token: Option<TokenId>,
}

/// May submit their own work, and see some of what came of it.
#[derive(Clone)]
pub struct Student {
    pub(super) service: Arc<Service>,
    /// As their token spells it.
    pub(super) id: StudentId,
    token: TokenId,
    /// One of their open calls, for as long as this lives.
    _call: Arc<OwnedSemaphorePermit>,
}

/// Counts calls.
#[derive(Default)]
pub(super) struct Calls {
    pub total: AtomicU64,
    pub refused: AtomicU64,
    open_by_student: Mutex<HashMap<StudentId, Arc<Semaphore>>>,
}

impl Service {
    pub async fn authenticate(self: &Arc<Self>, secret: Option<&str>) -> Result<Caller> {
        self.calls.total.fetch_add(1, Relaxed);
        self.caller_with(secret).await.inspect_err(|_| _ = self.calls.refused.fetch_add(1, Relaxed))
    }

    async fn caller_with(self: &Arc<Self>, secret: Option<&str>) -> Result<Caller> {
        let refuse = |why: &str| Err(Error::Unauthenticated(why.into()));
        let service = self.clone();
        let secret = match secret {
            Some(secret) => secret,
            None if self.options.no_auth => return Ok(Caller::Teacher(Teacher { service, token: None })),
            None => {
                return refuse(
                    "this call needs a token; put yours in SNAPJUDGE_TOKEN (a teacher's is in teacher.token, in the daemon's data folder)",
                );
            }
        };
        match self.store.read().await?.token_with(secret).await? {
            None => refuse("the daemon does not know that token"),
            Some(Token { revoked: Some(_), .. }) => refuse("that token has been revoked"),
            Some(Token { id: token, student: None, .. }) => {
                Ok(Caller::Teacher(Teacher { service, token: Some(token) }))
            }
            Some(Token { id: token, student: Some(id), .. }) => {
                Ok(Caller::Student(Student { service, _call: Arc::new(self.open_call(&id)?), id, token }))
            }
        }
    }

    fn open_call(&self, student: &StudentId) -> Result<OwnedSemaphorePermit> {
        let mut open = self.calls.open_by_student.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let own = open
            .entry(student.clone())
            .or_insert_with(|| Arc::new(Semaphore::new(self.limits().get(Limit::Calls))));
        own.clone()
            .try_acquire_owned()
            .map_err(|_| self.limits().refusal(Limit::Calls, "the number of your open calls"))
    }
}

impl Caller {
    /// Refuses anybody else.
    pub fn teacher(self) -> Result<Teacher> {
        match self {
            Self::Teacher(teacher) => Ok(teacher),
            Self::Student(student) => {
                student.service.calls.refused.fetch_add(1, Relaxed);
                Err(Error::Denied("only a teacher may do that".into()))
            }
        }
    }

    pub fn holder(&self) -> TokenHolder {
        match self {
            Self::Teacher(teacher) => TokenHolder { token: teacher.token, student: None },
            Self::Student(student) => {
                TokenHolder { token: Some(student.token), student: Some(student.id.clone()) }
            }
        }
    }
}

impl Teacher {
    /// A request id belongs to its caller: the same text with another token is another request.
    pub(super) fn request_id(&self, text: &str) -> Result<Option<RequestId>> {
        let token = self.token.map_or(0, |token| token.0);
        (!text.is_empty()).then(|| RequestId::new(format!("{token}:{text}"))).transpose()
    }
}

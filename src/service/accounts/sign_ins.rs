//! Signing in to the web pages, and out again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jiff::SignedDuration;

use crate::model::{Device, Digester, Error, Limit, Result, SignInCode, random_hex};
use crate::service::lab::log::log_sign_in;
use crate::service::{Caller, Service, Staff};
use crate::store::{Credential, CredentialHolder, Tx};
use crate::tasks::locked;

/// How long a sign-in lasts on a computer that its owner says is their own.
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

/// A browser's right to act as somebody.
pub struct SignIn {
    pub secret: String,
    /// Present if it is to outlast the browser's closing.
    pub remembered_for: Option<SignedDuration>,
}

/// What a browser sends to say who it is.
#[derive(Clone, Default)]
pub struct BrowserCookies {
    /// The secret of its sign-in.
    pub secret: Option<String>,
    /// The key with which it last started a timed test. It outlasts a sign-in.
    pub test_key: Option<String>,
    /// It ties a sign-in through a provider or a platform to the browser that began it.
    pub login_key: Option<String>,
}

impl BrowserCookies {
    fn device(&self) -> Device {
        let key = Digester::default().add("browser").add(self.secret.as_deref().unwrap_or("")).finish();
        Device::Browser { key: hex::encode(key.0), earlier_key: self.test_key.clone() }
    }
}

/// When the latest wrong codes were tried, from anywhere. They are not counted by IP address, since a class shares one.
#[derive(Default)]
pub(in crate::service) struct WrongGuesses(Mutex<VecDeque<Instant>>);

impl WrongGuesses {
    const WINDOW: Duration = Duration::from_secs(60);
    const WAIT_FOR_EACH: Duration = Duration::from_millis(100);
    const MOST_COUNTED: usize = 20;

    /// How long one more must wait for its answer. A right code never waits, so nobody can be locked out.
    fn add(&self, now: Instant) -> Duration {
        let mut recent = locked(&self.0);
        recent.retain(|tried| now - *tried < Self::WINDOW);
        recent.push_front(now);
        recent.truncate(Self::MOST_COUNTED);
        Self::WAIT_FOR_EACH * recent.len() as u32
    }
}

impl Service {
    /// `typed` is a code, a token, or the secret of a link that signs in once.
    pub async fn sign_in(&self, typed: &str, remember: bool, cookies: &BrowserCookies) -> Result<SignIn> {
        match self.credential_in(typed).await? {
            Some(credential) => self.sign_in_with(credential, remember, cookies).await,
            None => {
                self.refuse_a_guess(Error::unauthenticated("that code is not right, or has been replaced"))
                    .await
            }
        }
    }

    /// It spends a link that signs in once.
    pub(in crate::service) async fn credential_in(&self, typed: &str) -> Result<Option<Credential>> {
        // People paste the whole link, too.
        let typed = typed.rsplit('#').next().unwrap_or(typed).trim();
        if let Some(credential) = self.passes.spend(typed, Instant::now()) {
            return Ok(Some(credential));
        }
        let mut db = self.store.read().await?;
        if let Some(code) = SignInCode::parse(typed) {
            return db.code(&code).await;
        }
        let token = db.token_with(typed).await?.filter(|token| token.revoked.is_none());
        Ok(token.map(|token| Credential::Token(token.id)))
    }

    /// Waits before it refuses, and for longer if there have been many wrong guesses.
    pub(in crate::service) async fn refuse_a_guess<T>(&self, refusal: Error) -> Result<T> {
        tokio::time::sleep(self.wrong_guesses.add(Instant::now())).await;
        self.counted(Err(refusal))
    }

    pub(in crate::service) async fn sign_in_with(
        &self,
        credential: Credential,
        remember: bool,
        cookies: &BrowserCookies,
    ) -> Result<SignIn> {
        let usual = SignedDuration::from_hours(self.limits().get(Limit::SignInHours) as i64);
        let remembered_for = remember.then_some(REMEMBERED_FOR.max(usual));
        let secret = random_hex(32)?;
        let expires = self.now() + remembered_for.unwrap_or(usual);
        let stored = secret.clone();
        let device = cookies.device();
        let add = move |mut tx: Tx| async move {
            match tx.credential_holder(credential).await? {
                Some(CredentialHolder::Student(student, only_classes)) => {
                    log_sign_in(&mut tx, &student, only_classes.as_deref(), &device).await?
                }
                Some(CredentialHolder::Staff(_)) => {}
                None => return Err(Error::unauthenticated("that way of signing in has just been removed")),
            }
            tx.add_sign_in(&stored, credential, expires).await
        };
        self.store.write(add).await?;
        self.counted(Ok(SignIn { secret, remembered_for }))
    }

    pub async fn sign_out(&self, secret: String) -> Result<()> {
        if self.store.read().await?.sign_in(&secret, self.now()).await?.is_none() {
            return Ok(());
        }
        self.store.write(move |mut tx| async move { tx.remove_sign_in(&secret).await }).await
    }

    /// Whoever a browser with these cookies acts as.
    pub async fn signed_in(self: &Arc<Self>, cookies: &BrowserCookies) -> Result<Caller> {
        let caller = async {
            let mut db = self.store.read().await?;
            let found = match &cookies.secret {
                Some(secret) => db.sign_in(secret, self.now()).await?,
                None => None,
            };
            match found {
                Some(credential) => self.holder_of(&mut db, credential).await,
                None => self.caller_without_a_token().ok_or(Error::unauthenticated("you are not signed in")),
            }
        };
        Ok(self.counted(caller.await)?.on(cookies.device()))
    }
}

impl Staff {
    /// It signs one browser in as the caller, and only for the next few minutes, so it is safe to print and to open.
    pub fn create_sign_in_link(&self) -> Result<String> {
        let service = self.access.to_common_things();
        let site = service.site().ok_or_else(|| Error::conflict("no daemon is serving the web pages"))?;
        let Some(credential) = self.credential() else { return Ok(site.to_string()) };
        Ok(site.sign_in_link(service.passes.add(credential, Instant::now())?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_guesses_wait_longer_and_longer_until_they_stop() {
        let guesses = WrongGuesses::default();
        let start = Instant::now();
        let waits = Vec::from_iter((0..30).map(|_| guesses.add(start).as_millis()));
        assert_eq!([waits[0], waits[4], waits[19], waits[29]], [100, 500, 2000, 2000]);
        assert_eq!(guesses.add(start + WrongGuesses::WINDOW).as_millis(), 100);
    }
}

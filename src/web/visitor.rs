//! Who a request is from, by its cookie.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};

use super::failure::Failure;
use super::{Site, Web, links};
use crate::model::{Error, LONGEST_SPAN_SECONDS, Result, random_hex};
use crate::service::{BrowserCookies, Caller, SignIn};

/// The header that sets the cookie.
pub type SetCookie = [(header::HeaderName, String); 1];

pub fn cookie(headers: &HeaderMap, name: &str) -> Option<String> {
    // Another program on the same host may have left a cookie that is not ASCII.
    let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let own = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name);
    own.map(|cookie| cookie.value().into())
}

impl Site {
    /// The `__Host-` prefix stops other hosts in the school's domain from setting this cookie.
    fn cookie_name(&self) -> String {
        let prefix = if self.is_secure() { "__Host-" } else { "" };
        format!("{prefix}snapjudge-{}", self.folder_id)
    }

    pub(super) fn secret_in(&self, headers: &HeaderMap) -> Option<String> {
        cookie(headers, &self.cookie_name())
    }

    pub(super) fn cookies_in(&self, headers: &HeaderMap) -> BrowserCookies {
        BrowserCookies {
            secret: self.secret_in(headers),
            test_key: cookie(headers, &self.test_cookie_name()),
            login_key: cookie(headers, &self.login_cookie_name()),
        }
    }

    fn login_cookie_name(&self) -> String {
        format!("{}-login", self.cookie_name())
    }

    /// The browser's key for sign-ins through a provider or a platform, and the header that stores it. It gives no rights
    /// by itself, and a platform's launch, which is posted from another site, must bring it back.
    pub(super) fn login_key(&self, headers: &HeaderMap) -> Result<(String, SetCookie)> {
        let kept =
            self.cookies_in(headers).login_key.filter(|key| key.len() == 32 && hex::decode(key).is_ok());
        let key = kept.map_or_else(|| random_hex(16), Ok)?;
        let mut cookie = Cookie::build((self.login_cookie_name(), &key)).path("/").http_only(true).build();
        // Browsers take `None` only with TLS.
        cookie.set_same_site(self.is_secure().then_some(SameSite::None));
        cookie.set_secure(self.is_secure());
        let header = [(header::SET_COOKIE, cookie.to_string())];
        Ok((key, header))
    }

    fn test_cookie_name(&self) -> String {
        format!("{}-test", self.cookie_name())
    }

    fn private_cookie(&self, name: String, value: &str, life: Option<Duration>) -> SetCookie {
        let cookie = Cookie::build((name, value)).path("/").http_only(true).same_site(SameSite::Lax);
        let mut cookie = cookie.secure(self.is_secure()).build();
        cookie.set_max_age(life);
        [(header::SET_COOKIE, cookie.to_string())]
    }

    /// It outlasts the browser's closing, so a student whose browser crashes can sign in again and go on with their test.
    pub(super) fn set_test_cookie(&self, key: &str) -> SetCookie {
        self.private_cookie(self.test_cookie_name(), key, Some(Duration::seconds(LONGEST_SPAN_SECONDS)))
    }

    /// Sets the sign-in cookie, or removes it if `sign_in` is `None`.
    pub(super) fn set_cookie(&self, sign_in: Option<&SignIn>) -> SetCookie {
        let life = match sign_in {
            Some(sign_in) => sign_in.remembered_for.map(|time| Duration::seconds(time.as_secs())),
            None => Some(Duration::ZERO),
        };
        self.private_cookie(self.cookie_name(), sign_in.map_or("", |sign_in| &sign_in.secret), life)
    }
}

impl Web {
    pub(super) async fn caller(&self, headers: &HeaderMap) -> Result<Caller> {
        self.service.signed_in(&self.site.cookies_in(headers)).await
    }

    /// Gives the browser a new sign-in in place of any that it has, and sends it on to a page of this site.
    pub(super) async fn enter(&self, headers: &HeaderMap, sign_in: &SignIn, next: &str) -> Result<Response> {
        self.sign_out(headers).await?;
        Ok((self.site.set_cookie(Some(sign_in)), Redirect::to(links::within_the_site(next))).into_response())
    }

    /// Ends any sign-in that the browser has.
    pub(super) async fn sign_out(&self, headers: &HeaderMap) -> Result<()> {
        match self.site.secret_in(headers) {
            Some(secret) => self.service.sign_out(secret).await,
            None => Ok(()),
        }
    }
}

/// Somebody who is signed in. Anybody else is sent to sign in, and then back.
pub struct Visitor(pub Caller);

impl FromRequestParts<Web> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(request: &mut Parts, web: &Web) -> Result<Self, Response> {
        web.caller(&request.headers).await.map(Self).map_err(|error| match error {
            Error::Unauthenticated(_) => {
                let back_to = request.uri.path_and_query().map_or("/", |address| address.as_str());
                Redirect::to(&links::sign_in(back_to)).into_response()
            }
            other => Failure::from(other).into_response(),
        })
    }
}

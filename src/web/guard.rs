//! The checks on every request and the security headers on every response.

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Web;
use super::failure::{Failure, FailurePage};
use super::layout::{Page, StyleNonce};
use crate::model::{Error, LTI_LAUNCH_PATH, LTI_LOGIN_PATH, Result, SiteUrl};
use crate::service::BrowserCookies;
use crate::tasks::contain_panic;

/// How browsers reach the daemon.
pub struct Site {
    pub has_tls: bool,
    pub port: u16,
    /// The address of a proxy in front of the daemon, or the daemon's own name on the network.
    pub public_url: Option<SiteUrl>,
    /// Whoever can make a request is an administrator.
    pub no_auth: bool,
    /// Goes into the cookies' names, so that two daemons on one host do not share cookies.
    pub folder_id: String,
}

impl Site {
    pub(super) fn is_secure(&self) -> bool {
        self.has_tls || self.public_url.as_ref().is_some_and(SiteUrl::is_https)
    }

    /// The site that a request was addressed to.
    fn addressed(&self, request: &Request) -> Option<SiteUrl> {
        let host = request.uri().authority().map(|authority| authority.as_str()).or(text(request, "host"))?;
        SiteUrl::parse(&format!("{}://{host}", if self.has_tls { "https" } else { "http" })).ok()
    }

    fn is_own(&self, origin: &SiteUrl, request: &Request) -> bool {
        match &self.public_url {
            // A proxy passes the public name on, and a page that came from there without TLS could be anybody's.
            Some(public) if public.is_https() && !origin.is_https() && origin.has_host_of(public) => false,
            Some(public) if public == origin => true,
            _ => self.addressed(request).as_ref() == Some(origin),
        }
    }

    /// A browser says where a request comes from, in one of two headers. A program that sends neither has no cookie but its own.
    fn is_from_elsewhere(&self, request: &Request) -> bool {
        match (text(request, "sec-fetch-site"), text(request, "origin")) {
            (Some(relation), _) => !matches!(relation, "same-origin" | "none"),
            (None, Some(origin)) => !SiteUrl::parse(origin).is_ok_and(|origin| self.is_own(&origin, request)),
            (None, None) => false,
        }
    }

    fn admit(&self, request: &Request) -> Result<()> {
        // This stops DNS rebinding, in which another site points its own name at this machine to become same-origin.
        let is_own_address = |site: SiteUrl| site.is_loopback() && site.port() == Some(self.port);
        if self.no_auth && !self.addressed(request).is_some_and(is_own_address) {
            return Err(Error::denied(format!(
                "this server does not ask anyone to sign in, so its pages are served only at localhost:{}",
                self.port
            )));
        }
        // A platform posts to these. They go by the platform's signature, and never by who is signed in.
        let is_for_platforms = [LTI_LOGIN_PATH, LTI_LAUNCH_PATH].contains(&request.uri().path());
        if !request.method().is_safe() && !is_for_platforms && self.is_from_elsewhere(request) {
            return Err(Error::denied(
                "the request came from another site, so nothing was done; if you sent it yourself, ask your teacher to check the server's public address",
            ));
        }
        Ok(())
    }
}

/// A header's value. A value that is not valid text is returned as empty, so it matches nothing.
fn text<'a>(request: &'a Request, header: &str) -> Option<&'a str> {
    request.headers().get(header).map(|value| value.to_str().unwrap_or(""))
}

/// Goes with a page that a learning platform may show in a frame.
#[derive(Clone)]
pub struct Framing {
    /// The origins that may frame it, or `*`.
    pub ancestors: Vec<String>,
    /// Other origins that its form may be sent to.
    pub form_targets: Vec<String>,
}

fn content_security_policy(nonce: Option<&StyleNonce>, framing: Option<&Framing>) -> String {
    let nonce = nonce.map(|StyleNonce(nonce)| format!(" 'nonce-{nonce}'")).unwrap_or_default();
    let ancestors = framing.map_or("'none'".into(), |framing| framing.ancestors.join(" "));
    let targets: String =
        framing.iter().flat_map(|framing| &framing.form_targets).map(|origin| format!(" {origin}")).collect();
    format!(
        "default-src 'none'; script-src 'self'; style-src 'self'{nonce}; img-src 'self' data:; font-src 'self'; \
         connect-src 'self'; form-action 'self'{targets}; base-uri 'none'; frame-ancestors {ancestors}"
    )
}

/// Adds the signed-in person to an error page, or gives `None` if there is nobody. It does not ask the database while
/// the server is unavailable, since the database may be the cause.
async fn with_its_reader(web: &Web, page: Page, cookies: &BrowserCookies) -> Option<Page> {
    if cookies.secret.is_none()
        || [StatusCode::UNAUTHORIZED, StatusCode::SERVICE_UNAVAILABLE].contains(&page.status)
    {
        return None;
    }
    page.read_by(&web.service.signed_in(cookies).await.ok()?).await.ok()
}

pub(super) async fn guard(State(web): State<Web>, request: Request, next: Next) -> Response {
    let cookies = web.site.cookies_in(request.headers());
    let answered = contain_panic(async {
        web.site.admit(&request)?;
        Ok(next.run(request).await)
    });
    let mut response = match answered.await {
        Ok(response) => Failure::in_place_of_a_bare_refusal(response),
        Err(error) => Failure::from(error).into_response(),
    };
    if let Some(FailurePage(page)) = response.extensions_mut().remove()
        && let Some(page) = with_its_reader(&web, page, &cookies).await
    {
        response = page.into_response();
    }
    let framing = response.extensions_mut().remove::<Framing>();
    let policy = content_security_policy(response.extensions().get(), framing.as_ref());
    let headers = response.headers_mut();
    headers.extend(HeaderValue::try_from(policy).map(|policy| (header::CONTENT_SECURITY_POLICY, policy)));
    if framing.is_none() {
        headers.insert(header::X_FRAME_OPTIONS, HeaderValue::from_static("DENY"));
    }
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    ] {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

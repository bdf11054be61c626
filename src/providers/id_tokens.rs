//! Checks an ID token against the keys that its issuer publishes. School sign-in and LTI launches both carry one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde_json::Value;

use super::crypto::install_ring;
use super::http::{checked_url, client, get_json};
use crate::model::text::{is_email_address, is_unprintable, shorten};
use crate::model::{Error, Result};
use crate::tasks::locked;

/// A shared secret, or no signature at all, is never accepted.
const ALGORITHMS: [Algorithm; 5] =
    [Algorithm::RS256, Algorithm::RS384, Algorithm::RS512, Algorithm::PS256, Algorithm::ES256];
const KEYS_KEPT_FOR: Duration = Duration::from_hours(1);
/// Anybody can send a token with an unknown key, and each of those asks for the keys to be fetched again.
const FETCHES_A_MINUTE: usize = 5;
/// How far the issuer's clock may be from the server's.
const LEEWAY_SECONDS: u64 = 60;
const MOST_CLAIM_BYTES: usize = 255;

/// What a token must say.
pub(super) struct ExpectedClaims<'a> {
    pub keys_url: &'a str,
    pub issuers: &'a [&'a str],
    pub audience: &'a str,
    pub nonce: &'a str,
}

#[derive(Default)]
struct KeySet {
    keys: Vec<Value>,
    fetched: Option<Instant>,
    recent_fetches: Vec<Instant>,
}

/// Keeps each issuer's keys, by the address that they came from.
#[derive(Default)]
pub struct Verifier(Mutex<HashMap<String, Arc<tokio::sync::Mutex<KeySet>>>>);

pub(super) fn refusal(cause: &str) -> Error {
    Error::denied(format!("the sign-in was refused, because {cause}"))
}

fn string_or_number(claim: &Value) -> Option<String> {
    claim.as_str().map(String::from).or(claim.as_u64().map(|number| number.to_string()))
}

/// A claim as one short line of text. It is `None` if it is empty or missing.
pub(super) fn text_of(claim: &Value) -> Option<String> {
    let text = string_or_number(claim)?;
    let text = text.replace(is_unprintable, " ");
    Some(shorten(text.trim(), MOST_CLAIM_BYTES).into_owned()).filter(|text| !text.is_empty())
}

/// A claim that identifies something, exactly as it was sent.
pub(super) fn id_of(claim: &Value) -> Option<String> {
    let id = string_or_number(claim)?;
    (1..=MOST_CLAIM_BYTES).contains(&id.len()).then_some(id)
}

pub(super) fn name_in(claims: &Value) -> Option<String> {
    let parts =
        Vec::from_iter(["given_name", "family_name"].into_iter().filter_map(|part| text_of(&claims[part])));
    text_of(&claims["name"]).or(text_of(&parts.join(" ").into()))
}

pub(super) fn address_of(claim: &Value) -> Option<String> {
    id_of(claim).map(|address| address.to_ascii_lowercase()).filter(|address| is_email_address(address))
}

fn decoding_key(key: &Value) -> Option<DecodingKey> {
    let part = |name: &str| key[name].as_str().map(|digits| digits.trim_end_matches('='));
    match (part("kty")?, part("use").unwrap_or("sig")) {
        ("RSA", "sig") => DecodingKey::from_rsa_components(part("n")?, part("e")?).ok(),
        ("EC", "sig") => DecodingKey::from_ec_components(part("x")?, part("y")?).ok(),
        _ => None,
    }
}

impl Verifier {
    /// The keys with this id, or all of them if the token names none.
    async fn keys(&self, keys_url: &str, id: Option<&str>) -> Result<Vec<DecodingKey>> {
        let kept = locked(&self.0).entry(keys_url.into()).or_default().clone();
        let mut kept = kept.lock().await;
        let matching = |keys: &[Value]| {
            Vec::from_iter(
                keys.iter().filter(|key| id.is_none_or(|id| key["kid"] == id)).filter_map(decoding_key),
            )
        };
        let now = Instant::now();
        kept.recent_fetches.retain(|time| now - *time < Duration::from_mins(1));
        let is_fresh = kept.fetched.is_some_and(|time| now - time < KEYS_KEPT_FOR);
        if is_fresh && (!matching(&kept.keys).is_empty() || kept.recent_fetches.len() >= FETCHES_A_MINUTE) {
            return Ok(matching(&kept.keys));
        }
        if kept.recent_fetches.len() >= FETCHES_A_MINUTE {
            return Err(Error::unreachable(
                "the keys for checking the sign-in cannot be fetched; try again in a minute",
            ));
        }
        kept.recent_fetches.push(now);
        let request = client()?.get(checked_url("keys_url", keys_url)?);
        let set: Value = get_json(request, "the request for its keys").await?;
        kept.keys = set["keys"].as_array().cloned().unwrap_or_default();
        kept.fetched = Some(now);
        Ok(matching(&kept.keys))
    }

    /// Gives the token's claims.
    pub(super) async fn verify(&self, token: &str, expected: ExpectedClaims<'_>) -> Result<Value> {
        install_ring();
        let header =
            jsonwebtoken::decode_header(token).ok().filter(|header| ALGORITHMS.contains(&header.alg));
        let header =
            header.ok_or_else(|| refusal("its token is not signed with an algorithm that is allowed"))?;
        let mut validation = Validation::new(header.alg);
        validation.leeway = LEEWAY_SECONDS;
        validation.validate_nbf = true;
        validation.set_issuer(expected.issuers);
        validation.set_audience(&[expected.audience]);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        for key in self.keys(expected.keys_url, header.kid.as_deref()).await? {
            let cause = match jsonwebtoken::decode::<Value>(token, &key, &validation) {
                Ok(decoded) => return check_claims(decoded.claims, &expected),
                Err(error) => match error.kind() {
                    ErrorKind::InvalidSignature => continue,
                    ErrorKind::InvalidIssuer => "its token has the wrong issuer",
                    ErrorKind::InvalidAudience => "its token has the wrong audience",
                    ErrorKind::ExpiredSignature => {
                        "its token has expired; if this happens again, check the server's clock"
                    }
                    ErrorKind::ImmatureSignature => "its token is not valid yet; check the server's clock",
                    _ => "its token is incomplete or damaged",
                },
            };
            return Err(refusal(cause));
        }
        Err(refusal("its token's signature does not match any of the issuer's keys"))
    }
}

fn check_claims(claims: Value, expected: &ExpectedClaims) -> Result<Value> {
    let has_other_audiences = claims["aud"].as_array().is_some_and(|all| all.len() > 1);
    let is_for_us = claims.get("azp").map_or(!has_other_audiences, |party| party == expected.audience);
    if !claims["iss"].is_string() {
        Err(refusal("its token has the wrong issuer"))
    } else if !is_for_us {
        Err(refusal("its token has the wrong audience"))
    } else if claims["nonce"] != expected.nonce {
        Err(refusal("its token has the wrong nonce"))
    } else if id_of(&claims["sub"]).is_none() {
        Err(refusal("its token does not say who you are"))
    } else {
        Ok(claims)
    }
}

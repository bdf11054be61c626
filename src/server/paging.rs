//! Pages of a list, continued by opaque tokens (AIP-158).

use std::fmt::Debug;

use prost::Message;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::{Error, MIB, Result};

/// With one more item of any size, a message stays under gRPC's usual 4 MiB.
const MESSAGE_BYTES: usize = MIB;

/// One request for a page of a list whose items have keys of type `K`.
pub struct PageRequest<K> {
    /// The key of the last item on the page before.
    pub after: Option<K>,
    size: usize,
    /// Ties a token to the question that it continues.
    question: u32,
}

impl<K: Serialize + DeserializeOwned> PageRequest<K> {
    pub fn new(size: i32, token: &str, question: impl Debug) -> Result<Self> {
        let size = match size {
            ..0 => return Err(Error::invalid("page_size", "the page size cannot be negative")),
            0 => 100,
            size => size.min(1000) as usize,
        };
        let question =
            u32::from_le_bytes(blake3::hash(format!("{question:?}").as_bytes()).as_bytes().as_chunks().0[0]);
        let decode = || {
            let (asked, key): (u32, K) = serde_json::from_slice(&hex::decode(token).ok()?).ok()?;
            (asked == question).then_some(key)
        };
        let refusal =
            || Error::invalid("page_token", "the page token does not come from this request's last page");
        let after = if token.is_empty() { None } else { Some(decode().ok_or_else(refusal)?) };
        Ok(Self { after, size, question })
    }

    /// How many items to fetch: one more than fit shows that another page follows.
    pub fn fetch(&self) -> i64 {
        self.size as i64 + 1
    }

    /// Cuts what was fetched to a page, and gives the token for the next.
    pub fn finish<W: Message>(&self, mut items: Vec<W>, key: impl Fn(&W) -> K) -> (Vec<W>, String) {
        let kept = fitting(&items).min(self.size);
        let more = kept < items.len();
        items.truncate(kept);
        let token = items
            .last()
            .filter(|_| more)
            .map(|last| hex::encode(serde_json::json!((self.question, key(last))).to_string()));
        (items, token.unwrap_or_default())
    }
}

/// Cuts a list into one or more that each fit a message.
pub fn messages<W: Message>(items: Vec<W>) -> impl Iterator<Item = Vec<W>> {
    let mut rest = Some(items);
    std::iter::from_fn(move || {
        let mut first = rest.take()?;
        rest = Some(first.split_off(fitting(&first))).filter(|rest| !rest.is_empty());
        Some(first)
    })
}

/// How many of the first items make one message. At least one, if there are any.
fn fitting<W: Message>(items: &[W]) -> usize {
    let mut bytes = 0;
    let fills = |item: &W| {
        bytes += item.encoded_len();
        bytes >= MESSAGE_BYTES
    };
    items.iter().position(fills).map_or(items.len(), |last| last + 1)
}

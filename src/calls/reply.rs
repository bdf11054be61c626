//! Decodes what a driver says came of a call. The student's code can write anything there, so nothing is trusted:
//! the worst that a forged reply can do is claim a value, which the code could have returned anyway.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use super::value::Value;
use crate::model::MIB;

/// The largest reply. `serde_json` also refuses one that is nested more than 128 deep.
pub const REPLY_BYTES: usize = 8 * MIB;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct CallReply {
    #[serde(deserialize_with = "present")]
    pub returned: Option<Value>,
    /// Python's `repr` of what was returned.
    pub shown: Option<String>,
    /// The class of an exception, and then the classes that it inherits from.
    pub raised: Vec<String>,
    pub message: String,
    /// A name that the program lacks.
    pub missing: Option<String>,
    /// Words that name a function which takes other arguments than it was given.
    pub wrong_arguments: Option<String>,
    /// It tried to read standard input.
    pub asked: bool,
    /// It failed in a statement that only sets the test up.
    pub early: bool,
}

/// A beginner's mistake that a failed test shows, with the name of the function or class.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallMistake {
    Missing(String),
    /// With the number of arguments that the test gives.
    Arguments(String, usize),
    /// It printed, and returned nothing.
    Prints(String),
    NoReturn(String),
    /// It returned what it should have printed.
    DoesNotPrint(String),
    /// It returned the right value's text, as `"6"` for `6`.
    ReturnsText(String),
    /// The name may be empty.
    Asks(String),
}

impl CallMistake {
    pub fn name(&self) -> &str {
        let (Self::Missing(name)
        | Self::Arguments(name, _)
        | Self::Prints(name)
        | Self::NoReturn(name)
        | Self::DoesNotPrint(name)
        | Self::ReturnsText(name)
        | Self::Asks(name)) = self;
        name
    }
}

impl CallReply {
    /// `None` if the bytes are too many, or are no reply.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        (bytes.len() <= REPLY_BYTES).then(|| serde_json::from_slice(bytes).ok())?
    }
}

/// JSON's `null` is Python's `None`, and not an absent value.
fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(from).map(Some)
}

/// A value is `null`, a boolean, a small whole number, a string, or an array that starts with its kind.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(Value::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Int(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        number.try_into().map(Value::Int).map_err(E::custom)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Value, A::Error> {
        let kind: String = array.next_element()?.unwrap_or_default();
        let mut items = Vec::new();
        while let Some(item) = array.next_element()? {
            items.push(item);
        }
        items.shrink_to_fit();
        tagged_value(&kind, items).ok_or_else(|| de::Error::custom("a value of an unknown kind"))
    }
}

fn tagged_value(kind: &str, items: Vec<Value>) -> Option<Value> {
    match (kind, &items[..]) {
        ("int", [Value::Text(digits)]) => Value::whole(digits),
        ("float", [Value::Text(number)]) => number.parse().ok().map(Value::Float),
        ("object", [Value::Text(shown)]) => Some(Value::Object(shown.clone())),
        ("list", _) => Some(Value::List(items)),
        ("tuple", _) => Some(Value::Tuple(items)),
        ("set", _) => Some(Value::set(items)),
        ("dict", _) if items.len().is_multiple_of(2) => {
            let mut parts = items.into_iter();
            Some(Value::dict(std::iter::from_fn(|| parts.next().zip(parts.next())).collect()))
        }
        _ => None,
    }
}

//! The values that a call takes and returns.

use std::cmp::Ordering;
use std::fmt::{self, Write};

use crate::model::text::is_unprintable;

/// How deeply collections may be nested in a value.
pub const MOST_DEPTH: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    None,
    Bool(bool),
    Int(i64),
    /// The decimal digits of a whole number that does not fit `Int`, perhaps after a minus sign.
    BigInt(String),
    Float(f64),
    Text(String),
    List(Vec<Value>),
    Tuple(Vec<Value>),
    /// These two are sorted, and are made with [`Value::set`] and [`Value::dict`].
    Set(Vec<Value>),
    Dict(Vec<(Value, Value)>),
    /// Anything else, as it describes itself. It never equals a literal.
    Object(String),
}

impl Value {
    /// `None` unless the text is decimal digits, perhaps after a minus sign.
    pub fn whole(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text);
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let sign = &text[..text.len() - digits.len()];
        Some(
            text.parse().map_or_else(
                |_| Self::BigInt(format!("{sign}{}", digits.trim_start_matches('0'))),
                Self::Int,
            ),
        )
    }

    pub fn set(mut items: Vec<Self>) -> Self {
        items.sort_by(Self::order);
        items.dedup_by(|one, other| one.order(other).is_eq());
        Self::Set(items)
    }

    pub fn dict(mut pairs: Vec<(Self, Self)>) -> Self {
        pairs.sort_by(|(one, _), (other, _)| one.order(other));
        Self::Dict(pairs)
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::BigInt(digits) => digits.parse().ok(),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// The items of a collection. A dictionary gives its keys and values in turn.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::List(items) | Self::Tuple(items) | Self::Set(items) => items.iter().collect(),
            Self::Dict(pairs) => pairs.iter().flat_map(|(key, value)| [key, value]).collect(),
            _ => Vec::new(),
        }
    }

    pub fn holds_an_object(&self) -> bool {
        matches!(self, Self::Object(_)) || self.parts().into_iter().any(Self::holds_an_object)
    }

    /// A total order, in which `2` and `2.0` stand together.
    pub fn order(&self, other: &Self) -> Ordering {
        let rank = |value: &Self| match value {
            Self::None => 0,
            Self::Bool(_) => 1,
            Self::Int(_) | Self::BigInt(_) | Self::Float(_) => 2,
            Self::Text(_) => 3,
            Self::List(_) | Self::Tuple(_) => 4,
            Self::Set(_) => 5,
            Self::Dict(_) => 6,
            Self::Object(_) => 7,
        };
        rank(self).cmp(&rank(other)).then_with(|| match (self, other) {
            (Self::Bool(one), Self::Bool(other)) => one.cmp(other),
            (Self::Text(one), Self::Text(other)) | (Self::Object(one), Self::Object(other)) => one.cmp(other),
            _ if let Some((one, another)) = self.as_number().zip(other.as_number()) => {
                // Large whole numbers may round to the same float.
                one.total_cmp(&another).then_with(|| match one.abs() < 1e15 {
                    true => Ordering::Equal,
                    false => self.to_string().cmp(&other.to_string()),
                })
            }
            _ => {
                let [own, others] = [self, other].map(Self::parts);
                let differing =
                    own.iter().zip(&others).map(|(one, other)| one.order(other)).find(|order| order.is_ne());
                differing.unwrap_or(own.len().cmp(&others.len()))
            }
        })
    }
}

/// In Python's notation.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(truth) => f.write_str(if *truth { "True" } else { "False" }),
            Self::Int(number) => number.fmt(f),
            Self::BigInt(text) | Self::Object(text) => f.write_str(text),
            Self::Float(number) if number.is_finite() => write!(f, "{number:?}"),
            Self::Float(number) => write!(f, "float('{}')", number.to_string().to_lowercase()),
            Self::Text(text) => write_text(f, text),
            Self::List(items) => write_items(f, "[", items, "]"),
            Self::Tuple(items) => write_items(f, "(", items, if items.len() == 1 { ",)" } else { ")" }),
            Self::Set(items) if items.is_empty() => f.write_str("set()"),
            Self::Set(items) => write_items(f, "{", items, "}"),
            Self::Dict(pairs) => {
                write_items(f, "{", pairs.iter().map(|(key, value)| format!("{key}: {value}")), "}")
            }
        }
    }
}

fn write_items(
    f: &mut fmt::Formatter,
    open: &str,
    items: impl IntoIterator<Item = impl fmt::Display>,
    close: &str,
) -> fmt::Result {
    f.write_str(open)?;
    for (place, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if place == 0 { "" } else { ", " })?;
    }
    f.write_str(close)
}

fn write_text(f: &mut fmt::Formatter, text: &str) -> fmt::Result {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    f.write_char(quote)?;
    for character in text.chars() {
        match character {
            '\n' => f.write_str("\\n"),
            '\r' => f.write_str("\\r"),
            '\t' => f.write_str("\\t"),
            _ if character == '\\' || character == quote => write!(f, "\\{character}"),
            _ if is_unprintable(character) || (character.is_whitespace() && character != ' ') => {
                match u32::from(character) {
                    code @ ..0x100 => write!(f, "\\x{code:02x}"),
                    code @ ..0x10000 => write!(f, "\\u{code:04x}"),
                    code => write!(f, "\\U{code:08x}"),
                }
            }
            _ => f.write_char(character),
        }?;
    }
    f.write_char(quote)
}

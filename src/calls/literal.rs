//! Reads a value in Python's notation. An answer may have megabytes, which is too much for a syntax tree.

use super::value::{MOST_DEPTH, Value};

/// JavaScript's and Java's spellings are taken too.
const WORDS: [(&str, Value); 9] = [
    ("None", Value::None),
    ("null", Value::None),
    ("undefined", Value::None),
    ("True", Value::Bool(true)),
    ("true", Value::Bool(true)),
    ("False", Value::Bool(false)),
    ("false", Value::Bool(false)),
    ("set()", Value::Set(Vec::new())),
    ("dict()", Value::Dict(Vec::new())),
];

impl Value {
    /// `None` unless the whole text is a literal.
    pub fn parse(text: &str) -> Option<Self> {
        let mut reader = LiteralReader { rest: text };
        reader.value(0).filter(|_| reader.rest.trim().is_empty())
    }
}

struct LiteralReader<'a> {
    rest: &'a str,
}

impl LiteralReader<'_> {
    fn takes(&mut self, wanted: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > MOST_DEPTH {
            return None;
        }
        if self.takes("[") {
            return Some(Value::List(self.items("]", |reader| reader.value(depth + 1))?.0));
        }
        if self.takes("(") {
            let (mut items, has_a_comma) = self.items(")", |reader| reader.value(depth + 1))?;
            return if items.len() == 1 && !has_a_comma { items.pop() } else { Some(Value::Tuple(items)) };
        }
        if self.takes("{") {
            return self.set_or_dict(depth + 1);
        }
        if self.takes("float(") {
            let number = self.text()?.trim().parse().ok()?;
            return self.takes(")").then_some(Value::Float(number));
        }
        if let Some((_, value)) = WORDS.into_iter().find(|(word, _)| self.takes(word)) {
            return Some(value);
        }
        if self.rest.starts_with(['\'', '"', 'r']) { self.text().map(Value::Text) } else { self.number() }
    }

    /// Also says whether there was a comma.
    fn items<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<(Vec<T>, bool)> {
        let mut items = Vec::new();
        while !self.takes(close) {
            items.push(item(self)?);
            if !self.takes(",") {
                let has_a_comma = items.len() > 1;
                return self.takes(close).then_some((items, has_a_comma));
            }
        }
        Some((items, true))
    }

    fn set_or_dict(&mut self, depth: usize) -> Option<Value> {
        let (entries, _) = self.items("}", |reader| {
            let key = reader.value(depth)?;
            Some((key, if reader.takes(":") { Some(reader.value(depth)?) } else { None }))
        })?;
        if !entries.is_empty() && entries.iter().all(|(_, value)| value.is_none()) {
            return Some(Value::set(entries.into_iter().map(|(item, _)| item).collect()));
        }
        entries.into_iter().map(|(key, value)| Some((key, value?))).collect::<Option<_>>().map(Value::dict)
    }

    fn number(&mut self) -> Option<Value> {
        let is_part = |character: char| character.is_ascii_alphanumeric() || "+-._".contains(character);
        let (word, rest) =
            self.rest.split_at(self.rest.find(|character| !is_part(character)).unwrap_or(self.rest.len()));
        self.rest = rest;
        let word = word.replace('_', "");
        let is_a_float =
            word.contains(|character: char| character.is_ascii_digit()) && word.contains(['.', 'e', 'E']);
        Value::whole(&word).or_else(|| word.parse().ok().filter(|_| is_a_float).map(Value::Float))
    }

    fn text(&mut self) -> Option<String> {
        let is_raw = self.takes("r");
        let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| self.takes(quote))?;
        let mut text = String::new();
        while !self.rest.starts_with(quote) {
            match self.next_character()? {
                '\\' if is_raw => text.extend(['\\', self.next_character()?]),
                '\\' => self.escape(&mut text)?,
                other => text.push(other),
            }
        }
        self.rest = &self.rest[quote.len()..];
        Some(text)
    }

    fn next_character(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn escape(&mut self, text: &mut String) -> Option<()> {
        match self.next_character()? {
            'n' => text.push('\n'),
            'r' => text.push('\r'),
            't' => text.push('\t'),
            same @ ('\\' | '\'' | '"') => text.push(same),
            kind @ ('x' | 'u' | 'U') => {
                let length = match kind {
                    'x' => 2,
                    'u' => 4,
                    _ => 8,
                };
                let (digits, rest) = self.rest.split_at_checked(length)?;
                self.rest = rest;
                text.push(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?);
            }
            // Only Python itself can say what these rare ones mean.
            '0'..='7' | 'a' | 'b' | 'f' | 'v' | 'N' | '\n' => return None,
            other => text.extend(['\\', other]),
        }
        Some(())
    }
}

//! Compares what a call did with what it should have done, and words the difference.

use super::{Comparison, Matching};
use crate::calls::{CallMistake, CallReply, Expectation, TestCall, Value};
use crate::model::text::{count, shorten};
use crate::model::{GIVEN_BYTES, Verdict};
use crate::source::split_tokens;

/// Without a tolerance, numbers may still differ by this share, as two orders of the same sum do.
const ROUNDING: f64 = 1e-9;
const ROUNDING_NEAR_ZERO: f64 = 1e-12;

fn brief(text: impl ToString) -> String {
    shorten(text.to_string().trim_end(), GIVEN_BYTES).into()
}

/// One call, and what came of it.
pub struct MadeCall<'a> {
    pub call: &'a TestCall,
    pub reply: &'a CallReply,
    pub printed: &'a str,
    pub matching: Matching,
}

impl MadeCall<'_> {
    /// The function under test, which is inside any `len` or `print` around it.
    fn function(&self) -> String {
        let calls = &self.call.last().calls;
        let own = calls
            .iter()
            .find(|(name, _)| !["len", "print", "str", "sorted", "list", "round"].contains(&&**name));
        own.or(calls.first()).map(|(name, _)| name.clone()).unwrap_or_default()
    }

    pub fn meets(&self, expected: &Expectation) -> bool {
        let CallReply { returned, raised, message, .. } = self.reply;
        match (expected, returned) {
            _ if self.reply.early => false,
            (Expectation::Raises { kind, message: words }, _) => {
                raised.contains(kind) && (words.is_empty() || words == message.trim())
            }
            (_, None) => false,
            (Expectation::Returns(value), Some(returned)) => self.equal(value, returned),
            (Expectation::Prints(text), Some(_)) => self.same_text(text, self.printed),
            (Expectation::Shows(text), Some(returned)) => {
                let shown = self.reply.text_of_value().unwrap_or_default();
                let after_printing = || self.same_text(text, &format!("{}{shown}", self.printed));
                *returned != Value::None && (self.same_text(text, &shown) || after_printing())
            }
        }
    }

    fn same_text(&self, expected: &str, found: &str) -> bool {
        let [expected, found] =
            [expected, found].map(|text| format!("{}\n", text.strip_suffix('\n').unwrap_or(text)));
        self.matching
            .first_difference(expected.as_bytes(), found.as_bytes())
            .is_ok_and(|difference| difference.is_none())
    }

    fn equal(&self, expected: &Value, found: &Value) -> bool {
        // Only Python's driver says how a value shows. The other languages have no tuples.
        let is_python = self.reply.shown.is_some();
        let all_equal = |one: &[Value], other: &[Value]| {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| self.equal(one, other))
        };
        match (expected, found) {
            (Value::Float(_), _) | (_, Value::Float(_)) => self.equal_numbers(expected, found),
            (Value::Text(one), Value::Text(other)) => self.matching.same_string(one, other),
            (Value::List(one), Value::List(other))
            | (Value::Tuple(one), Value::Tuple(other))
            | (Value::Set(one), Value::Set(other)) => all_equal(one, other),
            (Value::Tuple(one), Value::List(other)) => !is_python && all_equal(one, other),
            (Value::Dict(one), Value::Dict(other)) => {
                // The keys of a JavaScript object are always strings.
                let has_text_keys = !is_python && other.iter().all(|(key, _)| matches!(key, Value::Text(_)));
                let as_found = |(key, value): &(Value, Value)| match key {
                    Value::Int(number) if has_text_keys => (Value::Text(number.to_string()), value.clone()),
                    _ => (key.clone(), value.clone()),
                };
                let expected = Value::dict(one.iter().map(as_found).collect());
                one.len() == other.len()
                    && expected.parts().iter().zip(found.parts()).all(|(one, other)| self.equal(one, other))
            }
            (Value::Object(_), _) => false,
            _ => expected == found,
        }
    }

    fn equal_numbers(&self, expected: &Value, found: &Value) -> bool {
        let Some((right, given)) = expected.as_number().zip(found.as_number()) else { return false };
        if let Value::Int(_) | Value::BigInt(_) = expected
            && given.fract() == 0.0
        {
            // A float with sixteen digits has lost the last ones of a whole number.
            return format!("{:.0}", given + 0.0) == expected.to_string();
        }
        let are_whole = right.fract() == 0.0 && given.fract() == 0.0 && right.abs() < 1e15;
        let rounding = if are_whole { 0.0 } else { ROUNDING_NEAR_ZERO.max(ROUNDING * right.abs()) };
        right == given
            || (right.is_nan() && given.is_nan())
            || (right.is_finite() && (right - given).abs() <= rounding)
            || self.matching.same_number(&expected.to_string(), &found.to_string())
    }

    /// What it did, as in `returned 5`. The second text is what the history keeps as its answer.
    fn in_words(&self) -> (String, Option<String>) {
        let CallReply { returned, raised, message, .. } = self.reply;
        match (returned, raised.first()) {
            (Some(Value::None), _) if !self.printed.is_empty() => {
                let printed = brief(Value::Text(self.printed.trim_end().into()));
                (format!("printed {printed} and returned None"), Some("None".into()))
            }
            (Some(value), _) => (format!("returned {}", brief(value)), Some(brief(value))),
            (None, Some(kind)) if message.is_empty() => (format!("raised {}", brief(kind)), None),
            (None, Some(kind)) => (format!("raised {}: {}", brief(kind), brief(message)), None),
            (None, None) => ("gave no result".into(), None),
        }
    }

    fn subject(&self) -> String {
        let call = brief(&self.call.last().source);
        if self.reply.early { format!("a step before `{call}`") } else { format!("`{call}`") }
    }

    /// The function that the driver has named, with the number of arguments that the test gives it.
    fn wrong_arguments(&self) -> Option<CallMistake> {
        let words = split_tokens(self.reply.wrong_arguments.as_ref()?);
        let calls = || self.call.statements.iter().rev().flat_map(|statement| &statement.calls);
        let named = words.iter().rev().find_map(|word| calls().find(|(name, _)| name == word));
        named.or(calls().next()).map(|(name, arguments)| CallMistake::Arguments(name.clone(), *arguments))
    }

    /// How it failed, if it did not return.
    pub fn failure(&self) -> Option<(String, Option<CallMistake>)> {
        let CallReply { returned: None, missing, raised, asked, .. } = self.reply else { return None };
        let subject = self.subject();
        Some(match (missing, self.wrong_arguments()) {
            (Some(name), _) => (
                format!("{subject} needs `{}`, which the program does not have", brief(name)),
                Some(CallMistake::Missing(name.clone())),
            ),
            (None, Some(CallMistake::Arguments(name, given))) if raised.is_empty() => (
                format!(
                    "{subject} could not be made, because `{name}` does not take {} of those types",
                    count(given, "argument")
                ),
                Some(CallMistake::Arguments(name, given)),
            ),
            (None, mistake) => {
                let asks = asked.then(|| CallMistake::Asks(self.function()));
                (format!("{subject} {}", self.in_words().0), asks.or(mistake))
            }
        })
    }

    /// For a call that nothing is expected of. Its verdict is `Solved` if it returned.
    pub fn describe(&self) -> (Comparison, Option<CallMistake>) {
        let (did, given) = self.in_words();
        match self.failure() {
            Some((how, mistake)) => (Comparison::unanswered(Verdict::RuntimeError, Some(how)), mistake),
            None => (
                Comparison {
                    verdict: Verdict::Solved,
                    given,
                    message: Some(format!("{} {did}", self.subject())),
                },
                None,
            ),
        }
    }

    pub fn judge(&self, expected: &Expectation) -> (Comparison, Option<CallMistake>) {
        let (did, given) = self.in_words();
        let printed = || brief(Value::Text(self.printed.trim_end().into()));
        let given =
            if matches!(expected, Expectation::Prints(_)) { Some(brief(self.printed)) } else { given };
        if self.meets(expected) {
            return (Comparison { verdict: Verdict::Accepted, given, message: None }, None);
        }
        let wanted = match expected {
            Expectation::Returns(value) => brief(value),
            Expectation::Shows(text) => brief(text),
            Expectation::Prints(text) => {
                format!("it to print {}", brief(Value::Text(text.trim_end().into())))
            }
            Expectation::Raises { .. } => brief(expected).replacen("raises", "it to raise", 1),
        };
        let (verdict, message, mistake) = match (self.failure(), expected) {
            (Some((how, mistake @ Some(_))), _) => (Verdict::RuntimeError, how, mistake),
            (Some((how, None)), Expectation::Raises { .. }) => {
                (Verdict::WrongAnswer, format!("{how}; expected {wanted}"), None)
            }
            (Some((how, None)), _) => (Verdict::RuntimeError, format!("{how}; expected {wanted}"), None),
            (None, _) => {
                let only_printed = matches!(expected, Expectation::Prints(_)) && !self.printed.is_empty();
                let did = if only_printed { format!("printed {}", printed()) } else { did };
                let mistake = self.wrong_arguments().or_else(|| self.mistake_in_result(expected));
                (Verdict::WrongAnswer, format!("{} {did}; expected {wanted}", self.subject()), mistake)
            }
        };
        (Comparison { verdict, given, message: Some(message) }, mistake)
    }

    fn mistake_in_result(&self, expected: &Expectation) -> Option<CallMistake> {
        let kind = match (expected, self.reply.returned.as_ref()?) {
            (Expectation::Returns(_) | Expectation::Shows(_), Value::None) if !self.printed.is_empty() => {
                CallMistake::Prints
            }
            (Expectation::Returns(_) | Expectation::Shows(_), Value::None) => CallMistake::NoReturn,
            (Expectation::Prints(text), Value::Text(found)) if self.same_text(text, found) => {
                CallMistake::DoesNotPrint
            }
            (Expectation::Returns(value), Value::Text(text))
                if Value::parse(text).is_some_and(|found| self.equal(value, &found)) =>
            {
                CallMistake::ReturnsText
            }
            _ => return None,
        };
        Some(kind(self.function())).filter(|mistake| !mistake.name().is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::CheckMode;

    #[test]
    fn values_are_compared_and_not_their_text() {
        for (check, expected, returned, passes) in [
            ("lines", "6", r#"["float","6.0"]"#, true),
            ("lines", "6", r#""6""#, false),
            ("lines", "6", r#"["object","6"]"#, false),
            ("lines", "True", "1", false),
            ("lines", "0.3", r#"["float","0.30000000000000004"]"#, true),
            ("lines", "3.14", r#"["float","3.1415"]"#, false),
            ("lines", "2000000000.0", r#"["float","2000000001.0"]"#, false),
            ("lines", "9007199254740993", r#"["float","9007199254740992.0"]"#, false),
            ("lines", "float('nan')", r#"["float","NaN"]"#, true),
            ("lines", "float('inf')", r#"["float","1e308"]"#, false),
            ("lines", "{2, 1}", r#"["set",1,["float","2.0"]]"#, true),
            ("lines", "{'a': [1], 'b': None}", r#"["dict","b",null,"a",["list",1]]"#, true),
            ("lines", "[1, 2]", r#"["tuple",1,2]"#, false),
            ("lines", "'a'", r#""a ""#, false),
            ("lines", "'a'", r#""A""#, false),
            ("caseless", "'a'", r#""A""#, true),
            ("float:0.01", "[3.14]", r#"["list",["float","3.1415"]]"#, true),
            ("float:0.01", "3.14", r#"["float","3.16"]"#, false),
            ("float:2", "5", "6", false),
        ] {
            let reply =
                CallReply::decode(format!(r#"{{"returned":{returned},"shown":""}}"#).as_bytes()).unwrap();
            let matching = Matching::from_flags(&CheckMode::parse(check).unwrap().flags()).unwrap();
            let made =
                MadeCall { call: &TestCall::parse("f()").unwrap(), reply: &reply, printed: "", matching };
            assert_eq!(
                made.meets(&Expectation::parse(expected).unwrap()),
                passes,
                "{expected} and {returned}"
            );
        }
    }
}

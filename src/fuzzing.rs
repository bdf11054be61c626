//! Each parser behind one function that takes any bytes. `.fuzz/` and a seeded test call them; none may panic.

use crate::source::{Outline, ParsedSource, highlight, java, language_ids, normalize_code};
use crate::{calls, formats, model, problems, scoring};

pub fn input(bytes: &[u8]) {
    match problems::parse(bytes, None) {
        Ok(parsed) => {
            let again = problems::parse(parsed.instance.clean_form().as_bytes(), None)
                .map(|again| again.instance.values);
            assert_eq!(again.ok(), Some(parsed.instance.values.clone()));
            let answer = parsed.instance.problem.answer(&parsed.instance.values);
            crate::scoring::compare_output(answer.0, &String::from_utf8_lossy(bytes));
        }
        Err(fault) => assert!(!fault.describe("file").contains(char::is_control)),
    }
}

pub fn json_cases(bytes: &[u8]) {
    formats::fuzzing::read_every_way("cases.jsonl", bytes);
}

pub fn table(bytes: &[u8]) {
    formats::fuzzing::read_every_way("table.csv", bytes);
}

/// As an archive, and as the list of names in one, each with the same content.
pub fn archive(bytes: &[u8]) {
    formats::fuzzing::read_every_way("files.zip", bytes);
    formats::fuzzing::read_names(&String::from_utf8_lossy(bytes));
}

/// The length of the input chooses its language.
pub fn source(bytes: &[u8]) {
    let language = language_ids::ALL[bytes.len() % language_ids::ALL.len()];
    let text = normalize_code(bytes, language);
    let parsed = ParsedSource::new(&text, language);
    Outline::of(&parsed);
    assert!(!java::class_names(&parsed, "Main").file.contains('/'));
    let pieces: String = highlight(&text, language).into_iter().map(|(_, bytes)| &text[bytes]).collect();
    assert_eq!(pieces, text);
}

/// As a driver's reply, which a student's code can write, and as a teacher's table of calls.
pub fn calls(bytes: &[u8]) {
    if let Some((reply, call)) = calls::CallReply::decode(bytes).zip(calls::TestCall::parse("f(1)")) {
        let made = scoring::MadeCall {
            call: &call,
            reply: &reply,
            printed: "",
            matching: scoring::Matching::default(),
        };
        made.judge(&calls::Expectation::Returns(calls::Value::Int(1)));
        // What a solution returns is stored as text, and the same reply must then meet it.
        if let Some(expected @ calls::Expectation::Returns(_)) = calls::Expectation::of_solution(&reply, "") {
            let stored = calls::Expectation::parse(&expected.to_string());
            assert!(reply.early || stored.is_none_or(|stored| made.meets(&stored)), "{expected}");
        }
    }
    let text = String::from_utf8_lossy(bytes);
    for written in calls::read_table(&text).unwrap_or_default() {
        _ = calls::TestCall::parse(&(written.setup + &written.source)).map(|call| call.request(&[]));
    }
}

/// What people type after flags.
pub fn words(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let now = model::Clock::default().now().to_zoned_datetime(model::zone::local());
    assert!(model::when::past(&text, &now).map_or(true, |when| when.first <= when.last));
    _ = (model::when::future(&text, &now), model::Limit::parse(&text));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    /// Pieces of every format, so that random joins get past the first check.
    const PIECES: &str = concat!(
        "(input|name|answer|student|case|id|ROSE|r|c|[0-9]{1,3}|1E\\+9|[,;\t\n\r\" /_.é\\[\\]{}:-]|[,\n]|\\{\"input\":\"0\"\\}|",
        "data/secret/|tests/|input/input|gen/GEN|init\\.yml|\\.in|\\.txt|\\.py|\\.git|_attempt_|2026-03-02|-09-15-00|",
        "_assignsubmission_file|LATE|anon|# ST: |7d|T09:15|class |void main\\(){0,30}"
    );

    #[test]
    fn what_the_fuzzers_found_comes_to_an_end() {
        assert_eq!(crate::formats::fuzzing::read_every_way("a.json", br#"[{"input":"0"},{"input":A"}]"#), 2);
        super::archive(b"/a/b.py\n\nx");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1500))]

        #[test]
        fn no_parser_panics(text in PIECES) {
            for parse in [super::input, super::json_cases, super::table, super::archive, super::source, super::calls, super::words] {
                parse(text.as_bytes());
            }
        }
    }
}

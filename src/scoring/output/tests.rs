use proptest::prelude::*;

use super::*;

/// The tiny buffers cut words and spaces at every place.
fn difference(flags: &str, answer: &str, output: &str) -> Option<String> {
    let matching = Matching::from_flags(&Vec::from_iter(flags.split_whitespace().map(String::from))).unwrap();
    let [answer, output] =
        [(3, answer), (2, output)].map(|(bytes, text)| io::BufReader::with_capacity(bytes, text.as_bytes()));
    matching.first_difference(answer, output).unwrap()
}

#[test]
fn each_flag_allows_what_it_says() {
    for (flags, answer, output) in [
        ("", "Yes 12\n", "\r\n yES\x0B\n12"),
        ("", "\n", ""),
        ("float_absolute_tolerance 0.5", "1 a", "1.5e0 A"),
        ("float_relative_tolerance 0.01", "-1000", "-1009.9"),
        ("float_tolerance 1e-6", "0 1e9", "-0.0000009 1000000001"),
        ("space_change_sensitive", " a\t\nb", " A\t\nb"),
        ("line_sensitive", "1 2\n3\n", "\n1  2 \n\n3"),
    ] {
        assert_eq!(difference(flags, answer, output), None, "{flags}: {output:?}");
    }
}

#[test]
fn the_first_difference_has_its_line() {
    for (flags, answer, output, said) in [
        ("", "1\n2\n3\n", "1\n\n5\n4", "line 3: expected \"2\", found \"5\""),
        ("", "1\n2\n", "1\n", "line 2: expected \"2\", but the output ends"),
        ("", "1\n", " \n", "line 1: expected \"1\", but the output is empty"),
        ("", "1\n", "1\n0", "line 2: expected the output to end, found \"0\""),
        ("", "3", "3.0", "the number must be written in exactly that way"),
        ("", "3", "How many? 3", "extra words or a missing number"),
        ("case_sensitive", "Yes", "YES", "only the letter case differs"),
        ("float_absolute_tolerance 0.5", "1000", "1001", "it may have an absolute error of 0.5"),
        ("float_relative_tolerance 0.5", "0", "0.1", "found \"0.1\""),
        ("float_tolerance 1", "1", "nan", "found \"nan\""),
        ("space_change_sensitive", "a b\n", "a  b\n", "line 1: expected \"b\", found a space"),
        ("space_change_sensitive", "a\n", "a", "expected a line end, found the end of the output"),
        ("line_sensitive", "1 2", "1\n2", "line 1: expected \"2\", but the line ends"),
        ("line_sensitive", "1\n2", "1 2", "line 1: expected the line to end, found \"2\""),
    ] {
        let found = difference(flags, answer, output).unwrap_or_default();
        assert!(found.contains(said), "{flags}: {output:?} gives {found:?}");
    }
}

#[test]
fn a_word_of_many_parts_is_compared_to_its_end() {
    let long = "a".repeat(2 * PART_BYTES);
    assert_eq!(difference("", &format!("{long} b"), &format!("{} b", long.to_uppercase())), None);
    assert!(difference("", &format!("{long} b"), &format!("{long}b")).is_some());
    let late =
        difference("", &format!("{long}{}b", &long[..99]), &format!("{long}{}c", &long[..99])).unwrap();
    assert!(late.contains("expected …\"aaaaaaaaaaaaaaaaaaaab\""), "{late}");
}

proptest! {
    #![proptest_config(crate::testing::seeded(3000))]

    #[test]
    fn it_agrees_with_comparing_whole_texts(answer in "[aAé \n]{0,5}", output in "[aAé \n]{0,5}") {
        let same_words = answer.split_whitespace().eq(output.split_whitespace());
        prop_assert_eq!(difference("case_sensitive", &answer, &output).is_none(), same_words);
        let exact = difference("case_sensitive space_change_sensitive", &answer, &output);
        prop_assert_eq!(exact.is_none(), answer == output);
    }
}

fn with_mode(mode: &str, answer: &str, output: &str) -> Option<String> {
    difference(&crate::model::CheckMode::parse(mode).unwrap().flags().join(" "), answer, output)
}

#[test]
fn each_mode_accepts_what_it_promises() {
    for (mode, answer, output) in [
        ("lines", " #\n##\n", " # \t\r\n##"),
        ("lines", "a\n\nb\n\n\n", "a\n  \nb\n"),
        ("lines", "3 caf\u{E9}s", "\u{FEFF}3 cafe\u{301}s"),
        ("exact", "a\nb\n", "a\n\u{FEFF}b\n"),
        ("lines,caseless", "\u{C9}t\u{E9} Stra\u{DF}e", "\u{E9}T\u{C9} STRASSE"),
        ("float:0.01", "edge 12.566, area 3.142", "edge 12.5664,\narea 3.14159"),
        ("lines,float:0.01", "Each pays \u{A3}10.00 (2.5kg, -0.00)", "Each pays \u{A3}10.0 (2.50kg, 0)"),
        ("float:1e-6", "123456789.5", "123456792.25"),
        ("float:0.01", "0.30 7 1e-3 .5", "0.31 7.0 0.001 0.5"),
        ("contains", "Total: 12\nodd\n", "Here it is. Total:12, and\nthat is odd!"),
        ("contains,caseless,float:0.1", "area 3.14", "The AREA 3.2cm"),
    ] {
        assert_eq!(with_mode(mode, answer, output), None, "{mode}: {output:?}");
    }
}

#[test]
fn each_mode_says_what_it_rejects() {
    for (mode, answer, output, said) in [
        ("lines", " #\n##\n", "#\n##\n", "line 1: expected 1 space before \"#\", found no space"),
        ("lines", "#\n##\n", "# ##", "line 1: expected the line to end, found \"##\""),
        ("lines", "a b", "a\nb", "line 1: expected \"b\", but the line ends"),
        ("lines", "a\nb", "a\n\nb", "line 2: expected \"b\", found a blank line"),
        ("lines", "a", "\na", "line 1: expected \"a\", found a blank line"),
        ("lines", "a\n\nb", "a\nb", "line 2: expected a blank line, found \"b\""),
        ("lines", "1\t2", "1  2", "expected 1 tab before \"2\", found 2 spaces"),
        ("lines", "Hello, Ada!", "Hello, Ada !", "there is an extra space after \"Ada\""),
        ("lines", "Hello, Ada!", "Hello,Ada!", "a space is missing after \"Hello,\""),
        ("lines", "cafe", "\u{200B}cafe", "the output has a zero-width space (U+200B)"),
        ("lines", "cafe", "\u{441}afe", "the output has a Cyrillic letter (U+0441)"),
        ("lines", "3 m", "3\u{A0}m", "the output has a no-break space (U+00A0)"),
        ("lines", "it\u{2019}s", "it's", "the answer has a curly quote (U+2019)"),
        ("float:0.01", "5001 2500.5", "5002 2500.5", "whole numbers must be exact"),
        ("float:0.01", "900.0", "901", "whole numbers must be exact"),
        ("float:0.01", "5001", "5002.5", "found \"5002.5\""),
        ("float:0.01", "\u{A3}2.50", "$2.50", "found \"$2.50\""),
        ("float:0.01", "2.50,", "2.60,", "it may have an absolute error of 0.01"),
        ("float:0.01", "1399.93", "1393.00", "it may have an absolute error of 0.01"),
        ("float:1e-6", "2.5", "2.6", "it may have an absolute or relative error of 0.000001"),
        ("contains", "5", "15 or -5 or 5.5", "expected the output to contain \"5\""),
        ("contains", "odd", "oddly", "expected the output to contain \"odd\""),
        ("contains", "1\n2", "2 1", "expected the output to contain \"2\" after \"1\""),
    ] {
        let found = with_mode(mode, answer, output).unwrap_or_default();
        assert!(found.contains(said), "{mode}: {output:?} gives {found:?}");
    }
}

#[test]
fn a_package_keeps_its_own_rules() {
    assert_eq!(difference("float_tolerance 0.01", "5001", "5002"), None);
    assert!(difference("float_tolerance 0.01", "2.50,", "2.5,").is_some());
    assert!(difference("", "\u{E9}", "e\u{301}").is_some());
}

proptest! {
    #![proptest_config(crate::testing::seeded(3000))]

    #[test]
    fn lines_agrees_with_comparing_trimmed_lines(answer in "[ab \t\n]{0,6}", output in "[ab \t\n]{0,6}") {
        let lines = |text: &str| Vec::from_iter(text.trim_end().lines().map(|line| line.trim_end().to_owned()));
        prop_assert_eq!(with_mode("lines", &answer, &output).is_none(), lines(&answer) == lines(&output));
    }
}

//! Tests of reading inputs.

use proptest::prelude::*;

use super::*;
use crate::problems::{Rng, find};
use crate::testing::seeded;

const SNAP: &str = "2 3 1 1 2 3\n";
const CLASH: &str = "2\n0 0 0 -4 0 0\n-4 0 0 0 0 5\n";

fn utf16(text: &str, write: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(write).collect()
}

#[track_caller]
fn check_reads(input: impl AsRef<[u8]>, clean: &str, note: Option<&str>) {
    let parsed = parse(input.as_ref(), None).unwrap();
    assert_eq!(parsed.instance.clean_form(), clean);
    assert_eq!(parsed.note.as_deref(), note);
}

#[track_caller]
fn check_fails(input: impl AsRef<[u8]>, message: &str) {
    let fault = parse(input.as_ref(), None).err().expect("the input was accepted");
    assert_eq!(fault.describe("f"), message);
}

#[test]
fn line_ends_blanks_and_separators_do_not_matter() {
    for clean in [SNAP, CLASH] {
        for end in ["\r\n", "\r", "\n\n", " \n", ",,,,,\n", ";;\r\n", "\n,,,\n"] {
            check_reads(clean.replace('\n', end), clean, None);
        }
        for gap in ["\t", "   ", "\u{A0}", "\u{202F}", ",", ", ", ";", " ; "] {
            check_reads(clean.replace(' ', gap), clean, None);
        }
        check_reads(clean.trim_end(), clean, None);
        check_reads(format!("\n\n{clean}\x1a"), clean, None);
    }
}

#[test]
fn encodings_do_not_matter() {
    check_reads(format!("\u{FEFF}{CLASH}"), CLASH, None);
    check_reads(utf16(CLASH, u16::to_le_bytes), CLASH, None);
    check_reads(utf16(CLASH, u16::to_be_bytes), CLASH, None);
    check_reads(b"2\xA03 1 1 2 3", SNAP, None);
}

#[test]
fn numbers_may_be_spelled_in_other_ways() {
    check_reads("+2 0000000000000000000000003 01 \"1\" 2 3", SNAP, None);
    check_reads(CLASH.replace('-', "\u{2212}"), CLASH, None);
    check_reads("2,3 1,1 2,3", SNAP, None);
    check_reads("200,200,100,100,100,101", "200 200 100 100 100 101\n", None);
    let ends = "1\n-9223372036854775808 9223372036854775807 0 0 0 0\n";
    check_reads(ends, ends, None);
}

#[test]
fn titles_are_skipped_with_a_note() {
    check_reads(format!("Sample Input 2\n{SNAP}"), SNAP, Some("skipped line 1 as a title"));
    check_reads(format!("\n# 5 creatures\n\nÉté,x\n{CLASH}"), CLASH, Some("skipped lines 2 to 4 as titles"));
}

#[test]
fn uneven_rows_are_solved_with_a_note() {
    let note = "line 2 has 5 numbers, not 6, but the total is right";
    check_reads("2\n0 0 0 -4 0\n0 -4 0 0 0 0 5\n", CLASH, Some(note));
    let note = "line 1 has 1 number, not 6, but the total is right";
    check_reads(SNAP.replace(' ', "\n"), SNAP, Some(note));
}

#[test]
fn what_is_not_an_integer_is_named_with_its_place() {
    check_fails("2 3 1 2.5 2 3", "f:1:7: expected an integer, found \"2.5\"");
    check_fails("1\r\n\r\n0 1E+09 0 0 0 0", "f:3:3: expected an integer, found \"1E+09\"");
    check_fails("1\r0\u{A0}0 zero 0 0 0", "f:2:5: expected an integer, found \"zero\"");
    check_fails("two 3 1 1 2 3", "f:1:1: expected an integer, found \"two\"");
    check_fails("2 3 1 1 2 3\nROSE", "f:2:1: expected an integer, found \"ROSE\"");
    check_fails("2,3,,1,1,2,3", "f:1:5: expected an integer, found an empty cell");
    check_fails(
        "1\n9223372036854775808 0 0 0 0 0",
        "f:2:1: expected an integer within the signed 64-bit range, found \"9223372036854775808\"",
    );
}

#[test]
fn a_comma_inside_a_number_is_never_taken_for_a_separator() {
    let message =
        |place, found| format!("f:{place}: expected an integer with no comma inside it, found \"{found}\"");
    check_fails("1,000 5 1 1 2 2", &message("1:1", "1,000"));
    check_fails("9 1,001 1 2 2", &message("1:3", "1,001"));
    check_fails("9, 1,001, 1, 2, 2", &message("1:4", "1,001"));
    check_fails("9;9;1,5;2;2", &message("1:5", "1,5"));
    check_fails("9 9 1,5 2 2", &message("1:5", "1,5"));
    check_fails("1,000\n0 0 0 0 0 0\n", &message("1:1", "1,000"));
}

#[test]
fn a_wrong_count_gives_both_counts() {
    check_fails("2 3 1 1 2", "f: expected the 6 numbers of a snap case, found 5");
    check_fails("3\n0 0 0 1 1 1\n2 2 2 3 3 3\n", "f: line 1 announces 3 creatures, but 2 follow");
    check_fails(
        "9 9 9 1 1 1\n2 2 2 3 3 3\n",
        "f: expected the 6 numbers of a snap case, found 12; a clash case starts with a line that counts its creatures",
    );
}

#[test]
fn a_count_line_and_a_short_row_is_a_broken_clash_case() {
    check_fails("5\n5 1 1 2 2\n", "f: line 1 announces 5 creatures, which take 30 numbers, but 5 follow");
    assert!(parse(b"5\n5 1 1 2 2\n", find("snap").ok()).is_ok());
}

#[test]
fn bounds_are_checked_at_the_number_that_breaks_them() {
    check_fails("0 3 1 1 2 3", "f:1:1: expected the number of rows, from 1 to 1000000000, found 0");
    check_fails(
        "2 1000000001 1 1 2 3",
        "f:1:3: expected the number of columns, from 1 to 1000000000, found 1000000001",
    );
    check_fails("Title 7\n2 3 1 1 2 4", "f:2:11: expected Scarlet's column, from 1 to 3, found 4");
    check_fails(
        "2 3 1 1 1 1",
        "f:1:9: both dragons are on row 1, column 1; they must start on different squares",
    );
    check_fails("-1\n", "f:1:1: expected a number of creatures from 0 to the limit of 2000000, found -1");
    check_fails(
        "2000001\n",
        "f:1:1: expected a number of creatures from 0 to the limit of 2000000, found 2000001",
    );
}

#[test]
fn files_that_are_not_text_are_called_what_they_are() {
    let message = |kind| format!("f: expected integers as plain text, but this is {kind}");
    check_fails(" \n", "f: the input is empty");
    check_fails(b"PK\x03\x04\n2 3 1 1 2 3", &message("a zip archive or an Office document"));
    check_fails(b"7 \x00\x01\xff", &message("binary data"));
    check_fails(&utf16(SNAP, u16::to_le_bytes)[2..], &message("UTF-16 without a byte-order mark"));
}

#[test]
fn generated_cases_read_back_as_their_own_problem() {
    let mut rng = Rng::new(b"read back");
    for problem in ALL.into_iter().cycle().take(2000) {
        let instance = Instance { problem, values: problem.generate(&mut rng) };
        let read = parse(instance.clean_form().as_bytes(), None).unwrap();
        assert_eq!(
            (read.instance.problem.id(), read.instance.values, read.note),
            (problem.id(), instance.values, None)
        );
    }
}

#[test]
fn numbers_of_every_length_are_read_exactly_and_no_stray_byte_passes_for_a_digit() {
    let mut rng = Rng::new(b"digits");
    for _ in 0..5000 {
        let mut word: Vec<u8> = (0..rng.int(1..=21)).map(|_| b'0' + rng.index(10) as u8).collect();
        let at = rng.index(word.len());
        word[at] = rng.pick(&[word[at], b'9', b'/', b':', b'?', b'p', b'-', 0x10, 0xB5, 0xFF]);
        let text = [
            &b"1\n0 0 0 0 0 "[..],
            rng.pick(&[&b""[..], b"-"]),
            &word,
            rng.pick(&[&b"\n"[..], b"\r\n", b""]),
        ]
        .concat();
        let expected = String::from_utf8_lossy(&text[12..]).trim_end().parse::<i64>().ok();
        assert_eq!(parse(&text, None).ok().map(|read| read.instance.values[6]), expected, "{word:?}");
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_text_gives_a_message_or_an_instance_that_reads_back(
        text in "([0-3]{1,3}|[ ,;\r\n]|[ ,\n]|[-+\"#a\u{A0}\u{2212}\u{1a}\u{FEFF}]){0,24}",
        cut in 0..80usize,
    ) {
        match parse(&text.as_bytes()[..cut.min(text.len())], None) {
            Ok(ParsedInput { instance, .. }) => {
                let again = parse(instance.clean_form().as_bytes(), None).unwrap();
                prop_assert_eq!(again.instance.values, instance.values);
            }
            Err(fault) => prop_assert!(!fault.describe("f").contains(char::is_control)),
        }
    }
}

use super::*;
use crate::problems::Rng;

fn shape_of(tests: &[&str], solution: &str) -> Option<InputShape> {
    let mut vocabulary = Vocabulary::default();
    vocabulary.add_solution(solution);
    InputShape::infer(&Vec::from_iter(tests.iter().map(|test| test.to_string())), &vocabulary)
}

/// Random inputs, and the simpler forms of each.
fn inputs(shape: &InputShape) -> Vec<String> {
    let mut rng = Rng::new(b"shapes");
    let random = Vec::from_iter((0..60).filter_map(|round| shape.random_input(&mut rng, 1 + round % 6)));
    let simpler = random.iter().flat_map(|input| shape.simpler_inputs(input).take(20));
    random.iter().cloned().chain(simpler).map(|input| input.text).collect()
}

#[track_caller]
fn check(tests: &[&str], solution: &str, is_valid: impl Fn(&str) -> bool) {
    let inputs = inputs(&shape_of(tests, solution).expect("the shape is clear"));
    assert!(inputs.iter().any(|input| !tests.contains(&input.as_str())), "nothing is new");
    for input in inputs {
        assert!(is_valid(&input), "{input:?}");
    }
}

fn numbers(text: &str) -> Vec<i64> {
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

fn matches(pattern: &str) -> impl Fn(&str) -> bool {
    let pattern = regex_lite::Regex::new(&format!("^(?:{pattern})\n$")).unwrap();
    move |input| pattern.is_match(input)
}

#[test]
fn numbers_keep_their_ranges_and_their_order() {
    check(
        &["1 5\n", "4 20\n", "9 9\n"],
        "",
        |input| matches!(numbers(input)[..], [a @ 1..=9, b @ 5..=20] if a <= b),
    );
    check(&["3\n", "5\n", "21\n"], "", |input| numbers(input)[0] % 2 == 1);
    check(&["8\n-4\n", "1\n3\n", "2\n5\n"], "", |input| numbers(input)[1] != 0);
    check(&["1.5\n", "20\n", "7.25\n"], "", matches(r"\d+(\.\d?[1-9])?"));
}

#[test]
fn a_count_agrees_with_its_list() {
    let is_counted = |input: &str| numbers(input)[0] as usize == numbers(input).len() - 1;
    check(&["3 7 2 2\n", "1 9\n", "4 5 1 8 3\n"], "", is_counted);
    check(&["3\n7 2 2\n", "1\n9\n", "4\n5 1 8 3\n"], "", |input| {
        is_counted(input) && input.lines().count() == 2
    });
    check(&["3\n1\n4\n6\n", "1\n9\n", "2\n2\n3\n"], "", |input| {
        is_counted(input) && numbers(input)[1..].is_sorted()
    });
    check(&["2 3\n1 5 3\n4 2 6\n", "1 2\n7 7\n", "3 1\n9\n0\n4\n"], "", |input| {
        let rows = Vec::from_iter(input.lines().map(numbers));
        rows.len() as i64 == rows[0][0] + 1 && rows[1..].iter().all(|row| row.len() as i64 == rows[0][1])
    });
}

#[test]
fn the_word_that_ends_a_list_comes_only_at_its_end() {
    check(&["5\n-3\n0\n", "2\n0\n", "4\n4\n1\n7\n0\n"], "", matches(r"(-?[1-9]\n)+0"));
    check(&["5 -3 0 -1\n", "2 -1\n", "4 4 1 7 -1\n"], "", |input| input.find("-1") == Some(input.len() - 3));
}

#[test]
fn words_and_punctuation_keep_their_form() {
    check(&["Ada\n", "Bob\n", "Marianne\n"], "", matches("[A-Z][a-z]+"));
    check(&["09:15\n", "23:40\n", "12:05\n"], "", matches("(09|1[0-9]|2[0-3]):[0-4][0-9]"));
    check(&["8 + 1\n", "9 - 3 + 2\n", "4 - 7\n"], "", matches(r"\d( [+-] \d)+"));
    check(&["[1, 2, 2]\n", "[7, 3]\n", "[5]\n"], "", matches(r"\[\d(, \d)*\]"));
    check(&["1011\n", "10\n", "111001\n"], "", matches("[01]+"));
    let tests = ["rock paper\n", "paper rock\n", "scissors scissors\n"];
    check(
        &tests,
        "beats = {'rock': 'scissors', 'paper': 'rock'}",
        matches("(rock|paper|scissors) (rock|paper|scissors)"),
    );
}

#[test]
fn an_unclear_shape_gives_nothing() {
    for tests in [
        &["5\n", "5\n"][..],
        &["(()\n", "()()\n", "[(])\n"],
        &["3\n1 2\n2 3\n", "2\n1 2\n", "4\n1 2\n1 3\n3 4\n"],
        &["2 1 2 3 4\n", "1 5 6\n", "3 1 1 2 2 3 3\n"],
        &["push 1\npop\npush 3\n", "push 2\npush 5\npop\npop\n"],
        &["XIV\n", "MCM\n", "IX\n"],
        &["3a2b\n", "1c\n", "4d4e1a\n"],
        &["2\n#.\n..\n", "3\n#..\n.#.\n##.\n"],
    ] {
        assert!(shape_of(tests, "'push' 'pop'").is_none(), "{tests:?}");
    }
}

#[test]
fn years_are_widened_but_months_are_not() {
    let years = shape_of(&["1900\n", "2023\n", "2024\n"], "y % 400")
        .unwrap()
        .widened(Widening::LargeNumbers)
        .unwrap();
    assert!(inputs(&years).iter().any(|year| ["1700\n", "1800\n", "2100\n"].contains(&year.as_str())));
    let months = shape_of(&["1\n", "2\n", "12\n"], "").unwrap();
    assert!(
        [Widening::LargeNumbers, Widening::SmallNumbers].iter().all(|how| months.widened(*how).is_none())
    );
}

#[test]
fn a_date_is_one_that_exists() {
    let tests = ["31 1 1999\n", "28 2 2001\n", "29 2 2000\n", "30 6 2015\n", "29 3 2020\n"];
    check(&tests, "[31, 28, 30]", |input| match numbers(input)[..] {
        [day, 2, year] => day <= 28 + i64::from(year % 4 == 0),
        [day, 4 | 6, _] => day <= 30,
        _ => true,
    });
}

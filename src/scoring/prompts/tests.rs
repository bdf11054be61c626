use super::*;

/// `|` marks a pause that is answered, `^` one inside a line, and `$` one at the end of the input.
fn conversation(script: &str) -> Conversation {
    let mut conversation = Conversation::default();
    for byte in script.bytes() {
        match byte {
            b'|' | b'^' | b'$' => conversation.pauses.push(Pause {
                printed: conversation.output.len(),
                typed: 2 * usize::from(byte != b'$'),
                is_inside_a_line: byte == b'^',
            }),
            _ => conversation.output.push(byte),
        }
    }
    conversation
}

fn passing(script: &str, answer: &str) -> Readings {
    let mut readings = Readings::default();
    let reader = ConversationReader::new(conversation(script), b"add fig melon quit");
    for reading in Reading::all().filter(|reading| reader.answer(*reading) == answer.as_bytes()) {
        readings.add(reading);
    }
    readings
}

#[test]
fn some_reading_finds_the_answer_of_each_honest_program() {
    for (script, answer) in [
        ("Name? |Hello\n", "Hello\n"),
        ("Welcome!\nWidth?\n|Now the height\nin metres\n|\n25\n", "25\n"),
        ("Guess: |low\nGuess: |high\nGuess: |yes\n", "low\nhigh\nyes\n"),
        ("Guess\n|low\nAgain\n|yes\n", "low\nyes\n"),
        ("How many?\n||odd\n|even\n", "odd\neven\n"),
        ("1 add\n2 quit\n> |added\n\n1 add\n2 quit\n> |bye\n", "added\nbye\n"),
        ("Number 1: |2\nNumber 2: |4\nNumber 3: $", "2\n4\n"),
        ("Next\n|Next\n|Next\n$Sum 3\n", "Sum 3\n"),
        ("Number: |8$", "8"),
        ("Width: |Height: ^6\n", "6\n"),
        ("Text: |ONE ^TWO\nText: |THREE\n", "ONE TWO\nTHREE\n"),
        ("Number: |4\nAnother go?\n(y/n) |Number: |6\nAnother go?\n(y/n) |", "4\n6\n"),
        ("Name: |Age: |Name: Bo\nAge: 9\n", "Name: Bo\nAge: 9\n"),
        ("1. |2. |Number 3\n|12\n", "12\n"),
        ("add\nquit\n|add\nquit\n|3\n", "3\n"),
        ("Table\nSize: |1 2\n", "Table\n1 2\n"),
    ] {
        assert_ne!(passing(script, answer), Readings::default(), "{script:?}");
    }
}

#[test]
fn no_reading_drops_what_follows_the_last_read() {
    for (script, answer) in [
        ("|The answer is 5\n", "5\n"),
        ("|odd\neven\n$", "odd\n"),
        ("even\n|odd\n", "even\n"),
        ("odd\neven\n|", "odd\n"),
    ] {
        assert_eq!(passing(script, answer), Readings::default(), "{script:?}");
    }
}

#[test]
fn no_reading_takes_an_answer_that_is_printed_inside_the_loop_for_a_prompt() {
    for (script, answer) in [
        ("||3\n|-7.5\n|12\n", "12\n"),
        ("|3 ^7 ^12 ", "12 "),
        ("Number: |Total: 3\nNumber: |Total: 12\n", "Total: 12\n"),
        ("|Longest: fig\n|Longest: melon\n", "Longest: melon\n"),
        ("|[1]\n|[1, 2]\n", "[1, 2]\n"),
        ("|Min 3\nMax 3\n|Min 3\nMax 9\n", "Min 3\nMax 9\n"),
    ] {
        assert_eq!(passing(script, answer), Readings::default(), "{script:?}");
    }
}

#[test]
fn two_guesses_around_a_read_count_as_one() {
    let tests = ["not prime\n", "prime\n"].map(|answer| passing("not |prime\n", answer));
    assert!(!Readings::agree(tests.into_iter()));
    let allowed = Readings::allowed(tests.into_iter());
    assert_eq!(tests.map(|test| test.overlaps(allowed)), [true, false]);
}

fn bare_answers(scripts: &[&str]) -> Option<Vec<String>> {
    let conversations = Vec::from_iter(scripts.iter().map(|script| conversation(script)));
    let known = learn_prompts(&conversations)?;
    let bare = |one| String::from_utf8(PromptedAnswer::of_solution(one, &known).bare()).unwrap();
    Some(conversations.into_iter().map(bare).collect())
}

#[test]
fn only_what_is_surely_a_prompt_is_taken_out_of_a_solutions_output() {
    assert_eq!(bare_answers(&["Name? |Hi A\n", "Name? |Hi B\n"]).unwrap(), ["Hi A\n", "Hi B\n"]);
    assert_eq!(bare_answers(&["Width\n|Height\n|6\n", "Width\n|Height\n|8\n"]).unwrap(), ["6\n", "8\n"]);
    assert_eq!(
        bare_answers(&["Guess\n|Too low\n|Yes\n", "Guess\n|Too low\n|Too low\n|Yes\n"]).unwrap(),
        ["Too low\nYes\n", "Too low\nToo low\nYes\n"]
    );
    assert_eq!(
        bare_answers(&["Go\n|Square:4\n|Square: 9\n|End\n", "Go\n|Square:1\n|Square: 16\n|End\n"]).unwrap(),
        ["Square:4\nSquare: 9\nEnd\n", "Square:1\nSquare: 16\nEnd\n"]
    );
    assert_eq!(
        bare_answers(&["Go\n|odd\n|even\n", "Go\n|odd\n|odd\n"]).unwrap(),
        ["odd\neven\n", "odd\nodd\n"]
    );
    assert_eq!(bare_answers(&["N?\n|No 1\n|7\n", "N?\n|No 1\n|No 2\n|9\n"]).unwrap(), ["7\n", "9\n"]);
    assert_eq!(
        bare_answers(&["Bank\n1 add\n2 quit\n> |Added\n\n1 add\n2 quit\n> |Bye\n"]).unwrap(),
        ["Added\nBye\n"]
    );
    assert_eq!(bare_answers(&["|Invalid\n|Thanks\n", "|Invalid\n|Thanks\n"]), None);
    assert_eq!(bare_answers(&["|2 |4 $", "|6 |8 $"]), None);
    assert_eq!(bare_answers(&["Hello, world\n|"]), None);
}

#[test]
fn an_answer_file_may_have_prompts_and_even_the_typed_input() {
    let bare = |input: &str, answer: &str| {
        let found = guess_in_answers(&[(input.into(), answer.into())])?;
        String::from_utf8(found[0].bare()).ok()
    };
    assert_eq!(bare("Ada\n", "Name? Hello, Ada!\n").unwrap(), "Hello, Ada!\n");
    assert_eq!(bare("Ada\n", "Name? Ada\nHello, Ada!\n").unwrap(), "Hello, Ada!\n");
    assert_eq!(bare("Ada\n", "Name? Ada\n").unwrap(), "Ada\n");
    assert_eq!(bare("2\n3\n", "Width: Height: Area: 6\n").unwrap(), "Area: 6\n");
    assert_eq!(bare("2\n", "Enter a number\n4\n").unwrap(), "4\n");
    assert_eq!(bare("2\n", "Total: 4\n"), None);
    assert_eq!(bare("3 9\n", "Min: 3 Max: 9 Sum: 12\n"), None);
    let people = ["Name: Ada Age: 9\n", "Name: Bo Age: 8\n"].map(|answer| (b"1\n".to_vec(), answer.into()));
    assert!(guess_in_answers(&people).is_none());
}

#[test]
fn a_statement_shows_both_sides_in_order() {
    let [printed, typed]: [fn(String) -> Turn; 2] = [Turn::Printed, Turn::Typed];
    assert_eq!(
        conversation("A? |B? |6\n").turns(b"2\n3\n"),
        [
            printed("A? ".into()),
            typed("2\n".into()),
            printed("B? ".into()),
            typed("3\n".into()),
            printed("6\n".into())
        ]
    );
    assert_eq!(conversation("||6\n").turns(b"2\n3\n"), []);
}

use proptest::prelude::*;

use super::*;
use crate::problems::Rng;

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::None),
        any::<bool>().prop_map(Value::Bool),
        any::<i128>().prop_map(|number| Value::whole(&(number >> (number & 127)).to_string()).unwrap()),
        any::<f64>().prop_map(Value::Float),
        "[a'\"\\\\\n\t\u{0}\u{a0}é\u{200b}😀 ]{0,6}".prop_map(Value::Text),
    ];
    leaf.prop_recursive(3, 20, 4, |inner| {
        let items = || prop::collection::vec(inner.clone(), 0..4);
        prop_oneof![
            items().prop_map(Value::List),
            items().prop_map(Value::Tuple),
            items().prop_map(Value::set),
            items().prop_map(|items| Value::dict((0..).map(Value::Int).zip(items).collect())),
        ]
    })
}

proptest! {
    #![proptest_config(crate::testing::seeded(500))]

    #[test]
    fn a_value_is_read_back_as_it_was_written(value in any_value()) {
        prop_assert_eq!(Value::parse(&value.to_string()), Some(value.clone()));
        let call = TestCall::parse(&format!("f({value})")).unwrap();
        prop_assert_eq!(call.as_plain_call(), Some(("f", vec![value])));
    }

    #[test]
    fn no_reply_panics_the_decoder(text in r#"\{"returned":(\["(list|set|dict|int|float|object|tuple)",|\]|,|"-?[0-9]{1,22}"|"nan"|null|-?[0-9]{1,20}){0,14}\}"#) {
        crate::fuzzing::calls(text.as_bytes());
    }
}

#[test]
fn a_reply_is_bounded_in_size_and_depth() {
    let nested =
        |depth: usize| format!(r#"{{"returned":{}1{}}}"#, r#"["list","#.repeat(depth), "]".repeat(depth));
    assert!(CallReply::decode(nested(100).as_bytes()).is_some());
    assert!(CallReply::decode(nested(200).as_bytes()).is_none());
    let text_of = |bytes: usize| format!(r#"{{"returned":"{}"}}"#, "a".repeat(bytes));
    assert!(CallReply::decode(text_of(REPLY_BYTES - 20).as_bytes()).is_some());
    assert!(CallReply::decode(text_of(REPLY_BYTES).as_bytes()).is_none());
}

#[test]
fn each_example_is_set_up_by_only_the_statements_that_it_needs() {
    let table = ">>> a = A()\n>>> b = B()\n>>> a.add(1)\n>>> f(2)\n4\n>>> a.size()\n1\n\n>>> a = A()\n>>> a.size()\n0\nb.size() == 0";
    let calls = read_table(table).unwrap();
    let inputs =
        Vec::from_iter(calls.iter().map(|call| (call.line, format!("{}{}", call.setup, call.source))));
    let wanted = [
        (4, "f(2)"),
        (6, "a = A()\na.add(1)\na.size()"),
        (10, "a = A()\na.size()"),
        (12, "b = B()\nb.size()"),
    ];
    assert_eq!(inputs, wanted.map(|(line, input)| (line, input.to_owned())));
}

#[test]
fn an_expected_value_is_never_part_of_the_call() {
    for line in [
        "f(1) == 77",
        "assert f(1) == 77, 'seventy-seven'",
        "77 == f(1)  # a comment",
        "assert (f(1) == 77)",
        ">>> f(1) == 77\nTrue",
    ] {
        let call = read_table(line).unwrap().remove(0);
        assert_eq!(
            (&*call.source, call.stated),
            ("f(1)", Stated::Exactly(Expectation::Returns(Value::Int(77)))),
            "{line}"
        );
    }
    for line in ["f(1) != 77", "0 < f(1) < 77", "f(1) == 77 and f(2) == 3", ">>> f(1) < 77\nTrue"] {
        assert!(read_table(line).unwrap_err().1.contains("CALL == VALUE"), "{line}");
    }
}

#[test]
fn drawn_calls_keep_the_tests_rules_and_reuse_no_hidden_text() {
    let tests = [
        "f([1, 4, 9], 2, 'add', 'secret')",
        "f([2, 3], 0, 'sub', 'hidden')",
        "f([0, 5, 6, 8], 1, 'add', 'password')",
    ];
    let examples = tests.map(|test| TestCall::parse(test).unwrap().as_plain_call().unwrap().1);
    let shape = CallShape::infer("f", &examples, "if op == 'add' or op == \"sub\"").unwrap();
    let mut rng = Rng::new(b"seed");
    let drawn = Vec::from_iter((0..300).filter_map(|draw| shape.draw(&mut rng, 1 + draw % 5)));
    assert!(drawn.len() > 20);
    for arguments in drawn.iter().cloned().chain(drawn.iter().flat_map(|one| shape.simpler(one))) {
        let [Value::List(items), Value::Int(index), Value::Text(operation), word] = &arguments[..] else {
            panic!()
        };
        assert!(
            items.is_sorted_by(|one, other| one.order(other).is_lt())
                && (0..items.len() as i64).contains(index)
        );
        assert!(
            ["add", "sub"].contains(&operation.as_str())
                && examples.iter().all(|example| example[3] != *word)
        );
    }
}

#[test]
fn an_example_repeats_what_its_paragraph_did_to_other_objects_of_its_class() {
    let table = ">>> old = Queue()\n\n>>> a = Queue()\n>>> a.join(1)\n>>> b = Queue()\n>>> b.size()\n0\n";
    assert_eq!(read_table(table).unwrap()[0].setup, "a = Queue()\na.join(1)\nb = Queue()\n");
}

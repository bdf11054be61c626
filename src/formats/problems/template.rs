//! The package that `problem new` writes.

use crate::model::FilePiece;

macro_rules! embedded {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("../../../examples/problem/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embedded![
    "problem.yaml",
    "statement/problem.en.md",
    "input_validators/validate.py",
    "generators/counterexamples.py",
    "submissions/accepted/lowest_so_far.py",
    "submissions/wrong_answer/ignores_order.py",
    "data/sample/1.in",
    "data/sample/1.ans",
    "data/secret/1-small/test_group.yaml",
    "data/secret/1-small/1.in",
    "data/secret/1-small/1.ans",
    "data/secret/1-small/2.in",
    "data/secret/1-small/2.ans",
    "data/secret/2-large/test_group.yaml",
    "data/secret/2-large/1.in",
    "data/secret/2-large/1.ans",
    "data/secret/2-large/2.in",
    "data/secret/2-large/2.ans",
];

pub fn template() -> impl Iterator<Item = FilePiece> {
    FILES.iter().map(|&(name, text)| FilePiece {
        name: name.into(),
        data: text.into(),
        ..FilePiece::default()
    })
}

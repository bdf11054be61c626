//! The problems that `problem new` writes.

use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

use crate::model::text::{list, quote};
use crate::model::{Error, FilePiece, Result};

macro_rules! embedded {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../examples/", $folder, "/", $name)))),*]
    };
}

/// The kinds of problem that there is an example of.
#[derive(Clone, Copy, Default, Display, EnumIter, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum TemplateKind {
    #[default]
    Package,
    Io,
    Calls,
    Unittest,
    Pytest,
    Junit,
    Include,
}

impl TemplateKind {
    pub fn parse(text: &str) -> Result<Self> {
        text.parse().map_err(|_| {
            Error::invalid("kind", format!("expected {}, found {}", list(Self::iter(), "or"), quote(text)))
        })
    }

    fn files(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Package => embedded!["problem":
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
                "data/secret/2-large/2.ans"
            ],
            Self::Io => embedded!["exercises/io":
                "statement.md",
                "sample/1.in",
                "sample/1.ans",
                "1.in",
                "1.ans",
                "2.in",
                "2.ans",
                "3.in",
                "3.ans",
                "submissions/accepted/minutes.py"
            ],
            Self::Calls => embedded!["exercises/calls":
                "statement.md",
                "shapes.py",
                "starter/shapes.py",
                "sample/calls.txt",
                "calls.txt",
                "submissions/wrong_answer/adds_two_sides.py"
            ],
            Self::Unittest => embedded!["exercises/unittest":
                "statement.md",
                "tickets.py",
                "starter/tickets.py",
                "test_tickets.py"
            ],
            Self::Pytest => embedded!["exercises/pytest":
                "statement.md",
                "tickets.py",
                "starter/tickets.py",
                "visible/test_examples.py",
                "test_tickets.py"
            ],
            Self::Junit => embedded!["exercises/junit":
                "statement.md",
                "TicketMachine.java",
                "starter/TicketMachine.java",
                "visible/ExamplesTest.java",
                "TicketMachineTest.java"
            ],
            Self::Include => embedded!["exercises/include":
                "statement.md",
                "include/runs.h",
                "include/driver.c",
                "starter/runs.c",
                "submissions/accepted/runs.c",
                "sample/1.in",
                "sample/1.ans",
                "1.in",
                "1.ans",
                "2.in",
                "2.ans",
                "3.in",
                "3.ans"
            ],
        }
    }
}

pub fn template(kind: TemplateKind) -> impl Iterator<Item = FilePiece> {
    kind.files().iter().map(|&(name, text)| FilePiece {
        name: name.into(),
        data: text.into(),
        ..FilePiece::default()
    })
}

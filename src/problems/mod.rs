//! The built-in problems: reading, solving, explaining and generating cases. No I/O and no async.

mod bounds;
pub mod built_in;
pub mod clash;
mod input;
mod mistakes;
mod rng;
mod shrink;
pub mod snap;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

pub use bounds::{Bounds, InputMeasure};
pub use built_in::{BuiltIn, Subtask};
pub use input::{Fault, Instance, ParsedInput, Shape, parse};
pub use mistakes::{LARGEST_MODELLED, Mistake, Variant, find_catchers};
pub use rng::Rng;

use crate::model::text::{list, quote};
use crate::model::{Answer, Error, Label, ProblemId, Result, SuiteName, Verdict, Witness};

/// The most creatures in a `clash`, whose inputs are the longest that a built-in problem has.
pub const MOST_CREATURES: i64 = 2_000_000;

pub static ALL: [&dyn Problem; 2] = [&snap::Snap, &clash::Clash];

/// A problem whose input is a list of integers and whose output is one word.
pub trait Problem: Sync {
    fn definition(&self) -> &'static ProblemDefinition;

    /// How much an input looks like one of this problem's.
    fn likeness(&self, shape: Shape) -> InputLikeness;

    /// How many numbers the statement puts on a row, counted from 0.
    fn row_length(&self, row: usize) -> usize;

    /// `values` is cut short if there are more numbers than any problem takes.
    fn validate(&self, values: &[i64], shape: Shape) -> Result<(), Flaw>;

    /// Solves valid `values`. The result means nothing once `cancel` is set.
    fn solve(&self, values: &[i64], cancel: &Cancel) -> Solution;

    /// Why the solution is right, in a sentence.
    fn explain(&self, values: &[i64], solution: &Solution) -> String;

    /// A small valid input.
    fn generate(&self, rng: &mut Rng) -> Vec<i64>;

    /// A small input within bounds, of a kind that programs get wrong. `None` if this attempt produced none.
    fn tricky(&self, rng: &mut Rng, bounds: &Bounds) -> Option<Vec<i64>>;

    /// Every input of the very smallest kinds, a few hundred in all.
    fn tiny_inputs(&self) -> Vec<Vec<i64>>;

    /// Simpler inputs in which several numbers change at once. They need not be valid.
    fn simplified(&self, values: &[i64]) -> Vec<Vec<i64>>;

    fn id(&self) -> ProblemId {
        self.definition().id
    }

    fn words(&self) -> &'static [Answer] {
        self.definition().words
    }

    fn mistakes(&self) -> &'static [Mistake] {
        self.definition().mistakes.as_slice()
    }

    fn statement(&self) -> &'static Statement {
        &self.definition().statement
    }

    fn answer(&self, values: &[i64]) -> Answer {
        self.solve(values, &Cancel::default()).answer
    }
}

/// The fixed facts about a problem.
pub struct ProblemDefinition {
    id: ProblemId,
    /// Every output word that the statement allows.
    words: &'static [Answer],
    statement: Statement,
    /// The properties of an input on which a suite can set bounds.
    measures: &'static [&'static InputMeasure],
    mistakes: &'static LazyLock<Vec<Mistake>>,
    suites: &'static [BuiltIn],
}

/// What a problem asks of a student's program.
pub struct Statement {
    pub title: &'static str,
    /// The task, its formats and its rulings, in Markdown.
    pub text: &'static str,
    pub time_limit_ms: i64,
    /// Whether the program uses named files, rather than standard input and output.
    pub uses_files: bool,
}

/// How much some numbers look like a problem's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InputLikeness {
    Unlike,
    /// It starts like one, but has too few or too many numbers.
    Broken,
    Exact,
}

/// Why a list of numbers is not a case.
#[derive(Debug)]
pub struct Flaw {
    /// The index of the number at fault, if it is a single one.
    pub number: Option<usize>,
    pub cause: String,
}

/// The right answer, with its proof where there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Solution {
    pub answer: Answer,
    pub witness: Option<Witness>,
}

/// Tells a solver that nobody wants its result any more.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The problem with this name, in any letter case.
pub fn find(name: &str) -> Result<&'static dyn Problem> {
    let named = ALL.iter().find(|problem| problem.id().0.eq_ignore_ascii_case(name.trim()));
    named.copied().ok_or_else(|| {
        let known = list(ALL.iter().map(|problem| problem.id()), "or");
        Error::invalid("problem", format!("expected the problem {known}, found {}", quote(name)))
    })
}

/// The output word of any problem that is spelled like this, in any letter case.
pub fn find_word(word: &str) -> Option<Answer> {
    let mut words = ALL.iter().flat_map(|problem| problem.words());
    words.find(|known| known.0.eq_ignore_ascii_case(word)).copied()
}

/// Reads an input that was found valid when it was stored, so any fault is the judge's own.
pub fn parse_stored(input: &[u8], problem: &str, case_name: &str) -> Result<Instance> {
    let parsed = parse(input, Some(find(problem)?));
    Ok(parsed.map_err(|fault| Error::Internal(fault.describe(case_name)))?.instance)
}

/// Makes a label of some text. A built-in problem's name or output word needs no allocation.
pub fn label(text: &str) -> Label {
    let mut known =
        ALL.iter().flat_map(|problem| problem.words().iter().map(|word| word.0).chain([problem.id().0]));
    known.find(|known| *known == text).map_or_else(|| text.to_owned().into(), |known| Label(known.into()))
}

/// Accepts a built-in problem's name in any letter case, or any valid name for a teacher's problem.
pub fn any_name(text: &str) -> Result<Label> {
    match find(text) {
        Ok(problem) => Ok(problem.id().into()),
        // The history keeps problems and verdicts in one index, so a problem cannot be named like a verdict.
        Err(unknown) if text.parse::<Verdict>().is_ok() => Err(unknown),
        Err(_) => Ok(String::from(SuiteName::new(text)?).into()),
    }
}

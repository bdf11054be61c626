//! Answer sheets: which answer belongs to which case, and whether it is right.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::compare_typed;
use crate::model::text::{Examples, count, loose_name, quote};
use crate::model::{CaseOutcome, Error, Result, Sheet, SheetAnswer, TestCase};

/// A sheet whose answers have found their cases.
pub struct BoundSheet {
    /// One for every case of the suite, in order. A case that the sheet leaves out has an empty answer.
    pub answers: Vec<String>,
    pub note: Option<String>,
}

/// Matches a sheet to the cases of a suite.
pub fn bind_sheet(sheet: Sheet, cases: &[TestCase]) -> Result<BoundSheet> {
    match sheet {
        Sheet::InOrder(answers) if answers.len() == cases.len() => Ok(BoundSheet { answers, note: None }),
        Sheet::InOrder(words) => {
            let words = count(words.len(), "word");
            let cases = count(cases.len(), "test");
            Err(Error::invalid("sheet", format!("the sheet has {words}, but the problem has {cases}")))
        }
        Sheet::ByName(named) => match_names(named, cases),
    }
}

/// Finds a case by its name, or else by a looser spelling that fits it alone.
fn match_names(named: Vec<(String, String)>, cases: &[TestCase]) -> Result<BoundSheet> {
    let exact: HashMap<&str, usize> =
        cases.iter().enumerate().map(|(index, case)| (&*case.name, index)).collect();
    let loose = LazyCell::new(|| by_loose_name(cases));
    let mut answers: Vec<Option<String>> = vec![None; cases.len()];
    let mut strays = Examples::default();
    for (name, given) in named {
        let Some(index) = exact.get(name.as_str()).copied().or_else(|| *loose.get(&loose_name(&name))?)
        else {
            strays.add(|| quote(&name));
            continue;
        };
        if answers[index].as_ref().is_some_and(|earlier| !earlier.trim().eq_ignore_ascii_case(given.trim())) {
            let cause =
                format!("the sheet gives two different answers for the test {}", quote(&cases[index].name));
            return Err(Error::invalid("sheet", cause));
        }
        answers[index] = Some(given);
    }
    if answers.iter().all(Option::is_none) {
        let mut names = Examples::default();
        cases.iter().for_each(|case| names.add(|| quote(&case.name)));
        return Err(Error::invalid(
            "sheet",
            format!("the sheet answers {strays}, but the problem's tests are {names}"),
        ));
    }
    let note = (!strays.is_empty()).then(|| format!("the problem has no test for the answers {strays}"));
    Ok(BoundSheet { answers: answers.into_iter().map(Option::unwrap_or_default).collect(), note })
}

/// Each case by its loose name and last part. `None` where several share that.
fn by_loose_name(cases: &[TestCase]) -> HashMap<String, Option<usize>> {
    let mut loose = HashMap::new();
    for (index, case) in cases.iter().enumerate() {
        let last_part = case.name.rsplit_once('/').map(|(_, last)| last);
        for spelling in [&*case.name].into_iter().chain(last_part) {
            loose.entry(loose_name(spelling)).and_modify(|only| *only = None).or_insert(Some(index));
        }
    }
    loose
}

/// The answers must be in the order of their cases.
pub fn mark_sheet(answers: Vec<SheetAnswer>, cases: &[TestCase]) -> Vec<CaseOutcome> {
    let mut outcomes = Vec::with_capacity(answers.len());
    for SheetAnswer { index, given } in answers {
        outcomes.extend(cases.get(index).map(|case| compare_typed(&case.answer, &given).on_case(index)));
    }
    outcomes
}

/// Renumbers a sheet's answers for another version of its suite. Each side is its cases' names with
/// digests of their inputs, since an answer belongs to an input and not to a name or a place.
pub fn carry_over<D: Eq + Hash>(
    answers: Vec<SheetAnswer>,
    old: &[(&str, D)],
    new: &[(&str, D)],
) -> Vec<SheetAnswer> {
    let mut given: Vec<Option<Box<str>>> = vec![None; old.len()];
    for answer in answers.into_iter().filter(|answer| answer.index < old.len()) {
        given[answer.index] = Some(answer.given);
    }
    let unchanged: HashMap<&(&str, D), usize> = old.iter().zip(0..).collect();
    let kept: HashSet<usize> = new.iter().filter_map(|case| unchanged.get(case).copied()).collect();
    // Each answer is used once, so a copy of a case counts as an added one.
    let mut renamed: HashMap<&D, Vec<usize>> = HashMap::new();
    for (index, (_, input)) in old.iter().enumerate().rev().filter(|(index, _)| !kept.contains(index)) {
        renamed.entry(input).or_default().push(index);
    }
    let carry = |(index, case): (usize, &(&str, D))| {
        let was = unchanged.get(case).copied().or_else(|| renamed.get_mut(&case.1)?.pop())?;
        Some(SheetAnswer { index, given: given[was].take()? })
    };
    new.iter().enumerate().filter_map(carry).collect()
}

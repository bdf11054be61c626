//! Answer sheets: which answer belongs to which case, and whether it is right.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::compare_typed;
use crate::model::text::{count, loose_name, quote, some_of};
use crate::model::{CaseResult, Error, Result, Sheet, SheetAnswer};

pub struct BoundSheet {
    /// One for every case of the suite. A case that the sheet leaves out has an empty answer.
    pub answers: Vec<SheetAnswer>,
    pub note: Option<String>,
}

/// Matches a sheet to the cases of a suite.
pub fn bind_sheet(sheet: Sheet, cases: &[CaseResult]) -> Result<BoundSheet> {
    let (words, note) = match sheet {
        Sheet::InOrder(words) if words.len() == cases.len() => (words, None),
        Sheet::InOrder(words) => {
            let (words, cases) = (count(words.len(), "word"), count(cases.len(), "case"));
            return Err(Error::invalid("sheet", format!("the sheet has {words}, but the suite has {cases}")));
        }
        Sheet::ByName(named) => match_names(named, cases)?,
    };
    let answers = cases.iter().zip(words).map(|(case, given)| SheetAnswer { sequence: case.sequence, given });
    Ok(BoundSheet { answers: answers.collect(), note })
}

/// Finds a case by its name, or else by a looser spelling that fits it alone.
fn match_names(named: Vec<(String, String)>, cases: &[CaseResult]) -> Result<(Vec<String>, Option<String>)> {
    let exact: HashMap<&str, usize> =
        cases.iter().enumerate().map(|(at, case)| (case.name.as_str(), at)).collect();
    let mut loose: HashMap<String, Option<usize>> = HashMap::new();
    for (at, case) in cases.iter().enumerate() {
        let last_part = case.name.rsplit_once('/').map(|(_, last)| last);
        for spelling in [case.name.as_str()].into_iter().chain(last_part) {
            loose.entry(loose_name(spelling)).and_modify(|only| *only = None).or_insert(Some(at));
        }
    }

    let mut words: Vec<Option<String>> = vec![None; cases.len()];
    let mut strays = Vec::new();
    for (name, given) in named {
        let Some(at) = exact.get(name.as_str()).copied().or_else(|| *loose.get(&loose_name(&name))?) else {
            strays.push(quote(&name));
            continue;
        };
        let earlier = words[at].replace(given.clone());
        if earlier.is_some_and(|earlier| !earlier.trim().eq_ignore_ascii_case(given.trim())) {
            let case = quote(&cases[at].name);
            return Err(Error::invalid(
                "sheet",
                format!("the sheet gives two different answers for the case {case}"),
            ));
        }
    }
    if words.iter().all(Option::is_none) {
        let names: Vec<String> = cases.iter().map(|case| quote(&case.name)).collect();
        let cause =
            format!("the sheet answers {}, but the suite's cases are {}", some_of(&strays), some_of(&names));
        return Err(Error::invalid("sheet", cause));
    }
    let note =
        (!strays.is_empty()).then(|| format!("the suite has no case for the answers {}", some_of(&strays)));
    Ok((words.into_iter().map(Option::unwrap_or_default).collect(), note))
}

/// Marks each of `cases` that has an answer.
pub fn mark_sheet(answers: &[SheetAnswer], cases: &[CaseResult]) -> Vec<CaseResult> {
    let given: HashMap<i64, &str> =
        answers.iter().map(|answer| (answer.sequence, answer.given.as_str())).collect();
    let mark =
        |case: &CaseResult| Some(compare_typed(case.answer?, given.get(&case.sequence)?).applied_to(case));
    cases.iter().filter_map(mark).collect()
}

/// Renumbers a sheet's answers for another version of its suite. Each side is its cases with a
/// digest of their inputs, since an answer belongs to an input and not to a name or a place.
pub fn carry_over<D: Eq + Hash>(
    answers: &[SheetAnswer],
    old: &[(&CaseResult, D)],
    new: &[(&CaseResult, D)],
) -> Vec<SheetAnswer> {
    let given: HashMap<i64, &String> =
        answers.iter().map(|answer| (answer.sequence, &answer.given)).collect();
    let by_name: HashMap<(&str, &D), i64> =
        old.iter().map(|(case, input)| ((case.name.as_str(), input), case.sequence)).collect();
    let kept: HashSet<i64> =
        new.iter().filter_map(|(case, input)| by_name.get(&(case.name.as_str(), input)).copied()).collect();
    // Each answer is used once, so a copy of a case counts as an added one.
    let mut renamed: HashMap<&D, Vec<i64>> = HashMap::new();
    for (case, input) in old.iter().rev().filter(|(case, _)| !kept.contains(&case.sequence)) {
        renamed.entry(input).or_default().push(case.sequence);
    }
    let carry = |(case, input): &(&CaseResult, D)| {
        let was =
            by_name.get(&(case.name.as_str(), input)).copied().or_else(|| renamed.get_mut(input)?.pop())?;
        Some(SheetAnswer { sequence: case.sequence, given: given.get(&was)?.to_string() })
    };
    new.iter().filter_map(carry).collect()
}

//! Where a student's work goes when they change class.

use std::collections::HashSet;

use crate::model::text::some_of;
use crate::model::{
    Advice, Assignment, AssignmentName, ClassName, Criterion, Error, Note, Notes, Result, SuiteName, Transfer,
};

/// An assignment of the old class, and its counterpart in the new class.
type Pair<'a> = (&'a Assignment, &'a Assignment);

/// Where each assignment of the old class leads.
#[derive(Default)]
pub struct Routes<'a> {
    /// From those in which the student has work.
    pub moves: Vec<Pair<'a>>,
    /// From the others, in case work of theirs has yet to be imported.
    pub forwards: Vec<Pair<'a>>,
    /// About work that stays behind.
    pub notes: Notes,
}

pub fn have_the_same_suites(a: &Assignment, b: &Assignment) -> bool {
    HashSet::<SuiteName>::from_iter(a.part_names()) == HashSet::from_iter(b.part_names())
}

/// With no tests, only the rubric tells one assignment from another.
fn are_alike(a: &Assignment, b: &Assignment) -> bool {
    let is_in_b = |criterion: &Criterion| Criterion::among(&b.rubric, &criterion.name).is_ok();
    have_the_same_suites(a, b) && (!a.has_no_tests() || a.rubric.iter().all(is_in_b))
}

fn named_pairs<'a>(
    transfer: &Transfer,
    sources: &'a [Assignment],
    targets: &'a [Assignment],
) -> Result<Vec<Pair<'a>>> {
    let find = |among: &'a [Assignment], name: &AssignmentName, class: &ClassName| {
        let found = among.iter().find(|assignment| assignment.name == *name);
        found.ok_or_else(|| Error::not_found(format!("the class {class} has no assignment named {name}")))
    };
    let mut named = Vec::new();
    for pair in &transfer.pairs {
        let source = find(sources, &pair.from, &transfer.from)?;
        let target = find(targets, &pair.to, &transfer.to)?;
        if !have_the_same_suites(source, target) {
            return Err(Error::conflict(format!(
                "{} and {} do not have the same problems",
                pair.from, pair.to
            )));
        }
        named.push((source, target));
    }
    Ok(named)
}

/// Refuses a move in which work could go two ways, or two lots of work to one place.
pub fn routes<'a>(
    transfer: &Transfer,
    sources: &'a [Assignment],
    targets: &'a [Assignment],
    with_work: &[AssignmentName],
) -> Result<Routes<'a>> {
    let refuse = |why: String| {
        Err(Error::conflict(format!("{why}, so nothing was moved")).advising(Advice::PairAssignments))
    };
    let named = named_pairs(transfer, sources, targets)?;
    let mut routes = Routes::default();
    for source in sources {
        let chosen: Vec<&Assignment> =
            named.iter().filter(|(from, _)| from.name == source.name).map(|(_, target)| *target).collect();
        let is_free = |target: &Assignment| named.iter().all(|(_, taken)| taken.name != target.name);
        let alike = targets.iter().filter(|target| are_alike(source, target) && is_free(target));
        let fitting = if chosen.is_empty() { alike.collect() } else { chosen.clone() };
        // Homework would show an exam's results, and neither is likely to stand for the other.
        let is_like = |target: &Assignment| !chosen.is_empty() || target.rules.exam == source.rules.exam;
        let name = &source.name;
        let has_work = with_work.contains(&source.name);
        match fitting[..] {
            [target] if !has_work && is_like(target) => routes.forwards.push((source, target)),
            _ if !has_work => {}
            [] => routes.notes.push(format!(
                "their work stays in {name}, since {} has no assignment left with the same problems; once it has, move them again",
                transfer.to
            )),
            [target] if !is_like(target) => routes.notes.push(Note::new(format!(
                "their work stays in {name}, since only one of it and {} is an exam",
                target.name
            )).advising(Advice::PairAssignments)),
            [target] => {
                if let Some((other, _)) = routes.moves.iter().find(|(_, taken)| taken.name == target.name) {
                    return refuse(format!("the work in {} and in {name} would both go to {}", other.name, target.name));
                }
                routes.moves.push((source, target));
            }
            _ => {
                let names: Vec<_> = fitting.iter().map(|target| &target.name).collect();
                return refuse(format!("the work in {name} could go to any of {}", some_of(&names)));
            }
        }
    }
    let ends: Vec<&AssignmentName> =
        routes.moves.iter().chain(&routes.forwards).map(|(_, to)| &to.name).collect();
    routes.forwards.retain(|(_, to)| ends.iter().filter(|end| ***end == to.name).count() == 1);
    Ok(routes)
}

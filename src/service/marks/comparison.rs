//! Compares the marks from before and after a change, and words the warnings that go with it.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::model::text::{count, list, some_of};
use crate::model::{Assignment, AssignmentName, Mark, MarkStatus, Move, Notes, Override, StudentId};
use crate::scoring::{Disclosure, Ledger, Rulings};

/// Where a mark is kept.
pub type MarkKey = (AssignmentName, StudentId);

/// Which marks a change reports, besides those that it changes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Listing {
    #[default]
    OnlyChanged,
    /// Also each mark whose work goes elsewhere, or is joined by more work.
    AlsoRelocated,
    All,
}

/// The marks of one assignment, or one student's mark there, from before a change.
pub(super) struct Watched {
    pub assignment: Assignment,
    pub student: Option<StudentId>,
    pub marks: Vec<Mark>,
    pub disclosure: Disclosure,
    /// The change is not about this assignment, but may move late days to or from it.
    pub is_indirect: bool,
}

/// What a change does, or would do.
pub struct Consequences {
    pub moves: Vec<Move>,
    /// These say what students get to see that was hidden from them.
    pub warnings: Notes,
}

/// `ledgers` are from after the change, one for each of `watched`. `relocations` say where the work behind a mark has gone.
pub(super) fn compare(
    watched: &[Watched],
    ledgers: &[(Ledger, Disclosure)],
    relocations: &HashMap<MarkKey, MarkKey>,
    listing: Listing,
) -> Consequences {
    let mut after: Vec<(MarkKey, Mark)> = Vec::new();
    for (ledger, _) in ledgers {
        let key = |mark: &Mark| (ledger.assignment.name.clone(), mark.student.clone());
        after.extend(ledger.marks().into_iter().map(|mark| (key(&mark), mark)));
    }
    let mark_at: HashMap<&MarkKey, &Mark> = after.iter().map(|(key, mark)| (key, mark)).collect();
    let disclosure_in: HashMap<&AssignmentName, &Disclosure> =
        ledgers.iter().map(|(ledger, disclosure)| (&ledger.assignment.name, disclosure)).collect();
    let joined: HashSet<&MarkKey> = relocations.values().collect();

    let mut moves = Vec::new();
    let mut accounted_for = HashSet::new();
    let mut warnings = Notes::new();
    let mut compared = HashSet::new();
    for Watched { assignment, marks, disclosure, is_indirect, .. } in watched {
        let mut revealed_to = 0;
        for before in marks {
            let old_key = (assignment.name.clone(), before.student.clone());
            if !compared.insert(old_key.clone()) {
                continue;
            }
            let key = match relocations.get(&old_key) {
                Some(new_key) if !mark_at.contains_key(&old_key) => new_key.clone(),
                _ => old_key.clone(),
            };
            let has_work = before.status != MarkStatus::Missing;
            let is_relocated = key != old_key;
            if is_relocated && !has_work {
                continue;
            }
            let is_visible = disclosure_in.get(&key.0).is_some_and(|now| now.withheld_from(&key.1).is_none());
            revealed_to += usize::from(is_visible && disclosure.withheld_from(&before.student).is_some());
            if !mark_at.contains_key(&key) && before.awaits_scores() && before.attempts == 0 {
                continue;
            }
            let nothing = || Mark::missing(key.1.clone(), before.max_score);
            let change = Move {
                assignment: key.0.clone(),
                from: (key.0 != assignment.name).then(|| assignment.name.clone()),
                before: before.clone(),
                after: mark_at.get(&key).map_or_else(nothing, |mark| (*mark).clone()),
            };
            let is_listed = match listing {
                Listing::OnlyChanged => false,
                Listing::AlsoRelocated => has_work && joined.contains(&key),
                Listing::All => !is_indirect,
            };
            if is_listed || change.changes_the_mark() {
                moves.push(change);
            }
            accounted_for.insert(key);
        }
        warnings.extend(reveal_warning(
            &assignment.name,
            revealed_to,
            disclosure,
            disclosure_in[&assignment.name],
        ));
    }
    for (Watched { assignment, .. }, (ledger, _)) in watched.iter().zip(ledgers) {
        warnings.extend(lost_part_warning(assignment, ledger));
    }
    // Whatever is not accounted for is a mark that the change has created.
    for (key, mark) in after {
        // With no tests, a student who joins the class has a pending mark at once, although they have done nothing.
        let is_untouched = mark.status == MarkStatus::Missing || (mark.awaits_scores() && mark.attempts == 0);
        if !is_untouched && accounted_for.insert(key.clone()) {
            let before = Mark::missing(key.1, mark.max_score);
            moves.push(Move { assignment: key.0, from: None, before, after: mark });
        }
    }
    Consequences { moves, warnings }
}

/// An override does not say how much of its score was meant for each part, so only a teacher can divide it.
fn lost_part_warning(before: &Assignment, after: &Ledger) -> Option<String> {
    let mut lost = before.part_names();
    lost.retain(|part| after.assignment.find_part(part).is_none());
    if lost.is_empty() {
        return None;
    }
    let mut rulings: BTreeMap<&StudentId, Rulings> = BTreeMap::new();
    for ruling in &after.rulings {
        rulings.entry(&ruling.student).or_default().0.push(ruling.clone());
    }
    rulings.retain(|_, rulings| {
        matches!(rulings.standing_override(), Some((Override::Score(set), _))
            if lost.iter().any(|part| set.covers.iter().any(|name| name == part.as_str())))
    });
    (!rulings.is_empty()).then(|| {
        format!(
            "the mark that you set for {} included {}, which is no longer a part; the mark keeps its \
             percentage, so check that it is still right",
            some_of(&Vec::from_iter(rulings.keys())),
            list(&lost, "and")
        )
    })
}

fn reveal_warning(
    name: &AssignmentName,
    students: usize,
    before: &Disclosure,
    after: &Disclosure,
) -> Option<String> {
    let ends_an_open_exam = before.is_being_sat() && !after.rules.exam;
    if students > 0 {
        let still_open =
            if ends_an_open_exam || after.is_being_sat() { ", while the exam is still open" } else { "" };
        let students = count(students, "student");
        Some(format!("this shows {students} their scores, hints and comments for {name} at once{still_open}"))
    } else if ends_an_open_exam {
        Some(format!(
            "{name} is still open, and outside exam mode a try shows students hints and the right answers"
        ))
    } else {
        None
    }
}

//! Works out who the rows of a class list are when the list has no ids, and makes up ids for new students.
//!
//! A name says who somebody is only within one class. A made-up id therefore includes the class, as in
//! `pupil-one@10a`, and is never one that anybody has already.

use std::collections::{HashMap, HashSet};

use super::Roster;
use super::names::{fold, names_differ, same_name, without_accents};
use crate::model::text::is_email_address;
use crate::model::{Alias, ClassName, Member, Result, StudentId};

const PLACEHOLDER: &str = "(no id) ";
const LONGEST_NAME_IN_AN_ID: usize = 24;
const LONGEST_CLASS_IN_AN_ID: usize = 12;

/// Stands in for the id of a student who is listed only by name. It is never stored.
pub fn placeholder_id(row: usize) -> Result<StudentId> {
    StudentId::new(format!("{PLACEHOLDER}{row}"))
}

pub fn is_placeholder(id: &StudentId) -> bool {
    id.as_str().starts_with(PLACEHOLDER)
}

fn is_made_up(id: &StudentId) -> bool {
    id.as_str().contains('@') && !is_email_address(id.as_str())
}

/// The id to offer a new student. `number` starts at 1, and goes up for as long as the id is taken.
pub fn made_up_id(name: &str, class: &ClassName, number: usize) -> Result<StudentId> {
    let name = slug(name, LONGEST_NAME_IN_AN_ID, "student");
    let class = slug(class.as_str(), LONGEST_CLASS_IN_AN_ID, "class");
    StudentId::new(if number == 1 { format!("{name}@{class}") } else { format!("{name}-{number}@{class}") })
}

fn slug(text: &str, longest: usize, if_empty: &str) -> String {
    let slug: String = words_of(text).join("-").chars().take(longest).collect();
    if slug.is_empty() { if_empty.into() } else { slug.trim_end_matches('-').into() }
}

fn words_of(name: &str) -> Vec<String> {
    let plain = without_accents(name).replace(['\'', '’'], "");
    let words = plain.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation());
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

/// A list whose rows have been compared with the students of a class.
pub struct MatchedList {
    /// A row that is one of the class's students has their id. A new student keeps the id or placeholder that they had.
    pub members: Vec<Member>,
    /// Rows that may be a corrected name, or may be a new student.
    pub possible_corrections: Vec<PossibleCorrection>,
    /// Names of students whom the list lacks, if it seems meant to be the whole class.
    pub not_listed: Vec<String>,
    /// New students who come with an id, and have the name of a student whose id was made up.
    pub namesakes: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub struct PossibleCorrection {
    pub in_class: String,
    pub in_list: String,
}

/// Each student of the class is matched to at most one row, so a name that is listed twice is two students.
/// A possible correction is matched only if its row says that it is the same person.
pub fn match_list(class: &Roster, rows: Vec<Member>) -> MatchedList {
    let mut matching = ListMatching::by_ids(class, rows);
    matching.leave_out_ids_of_namesakes();
    matching.match_in_order();
    matching.match_unique(|a, b| a.exact == b.plain || a.plain == b.exact, |_, _| true);

    // In a list of the whole class, a student who is absent has probably been respelled.
    let is_whole_class = 2 * matching.free.len() < class.members().len();
    let most_edits = if is_whole_class { 2 } else { 1 };
    let mut possible_corrections = Vec::new();
    let mut if_confirmed = |row: &Member, student: &Member| {
        let doubt = PossibleCorrection {
            in_class: name_of(student).into(),
            in_list: row.name.clone().unwrap_or_default(),
        };
        if !row.same_person && !possible_corrections.contains(&doubt) {
            possible_corrections.push(doubt);
        }
        row.same_person
    };
    // Thomas James need not be James Thomas, and two names may differ only in their accents.
    matching.match_unique(|a, b| same_name(&a.plain, &b.plain), &mut if_confirmed);
    matching.match_unique(|a, b| a.may_be_a_correction_of(b, most_edits), &mut if_confirmed);
    let mut not_listed = Vec::new();
    if matching.has_placeholders && is_whole_class {
        not_listed.extend(matching.free.iter().map(|(student, _)| name_of(student).to_owned()));
    }
    let namesakes = matching.new_namesakes(class);
    MatchedList { members: matching.rows, possible_corrections, not_listed, namesakes }
}

/// Some classes have their students' names as ids.
fn name_of(member: &Member) -> &str {
    member.name.as_deref().unwrap_or(member.id.as_str())
}

/// A name in the forms in which it is compared.
struct ComparedName {
    exact: String,
    plain: String,
    /// Those of its words, in alphabetical order, and then as they were written.
    letters: [Vec<char>; 2],
    digits: String,
}

impl ComparedName {
    fn of(name: &str) -> Self {
        let given_first = name.split_once(',').map(|(family, given)| format!("{given} {family}"));
        let name = given_first.as_deref().unwrap_or(name);
        let exact = Vec::from_iter(fold(name).split_whitespace()).join(" ");
        let written = words_of(name);
        let mut sorted = written.clone();
        sorted.sort();
        Self {
            plain: without_accents(&exact),
            exact,
            letters: [sorted, written].map(|words| words.join(" ").chars().collect()),
            digits: name.chars().filter(char::is_ascii_digit).collect(),
        }
    }

    fn may_be_a_correction_of(&self, other: &Self, most_edits: usize) -> bool {
        let is_respelled =
            self.letters.iter().zip(&other.letters).any(|(a, b)| within_edits(a, b, most_edits));
        self.digits == other.digits && (is_respelled || !names_differ(Some(&self.plain), Some(&other.plain)))
    }
}

/// An edit adds, removes or replaces a letter, or swaps two that are next to each other.
fn within_edits(a: &[char], b: &[char], edits: usize) -> bool {
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[shared..], &b[shared..]) {
        ([], rest) | (rest, []) => rest.len() <= edits,
        _ if edits == 0 => false,
        (a, b) => {
            let is_swapped = a.len() > 1 && b.len() > 1 && a[0] == b[1] && a[1] == b[0];
            let skips = [(1, 0), (0, 1), (1, 1)].into_iter().chain(is_swapped.then_some((2, 2)));
            skips.into_iter().any(|(in_a, in_b)| within_edits(&a[in_a..], &b[in_b..], edits - 1))
        }
    }
}

struct ListMatching<'a> {
    rows: Vec<Member>,
    has_placeholders: bool,
    /// The places of the rows that have a name and no student yet.
    open: Vec<(usize, ComparedName)>,
    /// The students who have no row yet.
    free: Vec<(&'a Member, ComparedName)>,
}

impl<'a> ListMatching<'a> {
    fn by_ids(class: &'a Roster, mut rows: Vec<Member>) -> Self {
        let has_placeholders = rows.iter().any(|row| is_placeholder(&row.id));
        // A list of the whole class may bring its students' real ids. One newcomer with an id of their own is somebody else.
        let may_bring_ids = rows.len() > 1 && 2 * rows.len() > class.members().len();
        let has_made_up_ids = class.members().iter().any(|student| is_made_up(&student.id));
        let with_id = |row: &Member| class.with_id_now_or_before(row.id.as_str());
        let mut listed: HashSet<&StudentId> =
            rows.iter().filter_map(with_id).map(|student| &student.id).collect();
        let mut open = Vec::new();
        for (place, row) in rows.iter_mut().enumerate().filter(|(_, row)| with_id(row).is_none()) {
            let is_their_own =
                |student: &&Member| is_email_address(row.id.as_str()) || is_made_up(&student.id);
            match class.with_alias(row.id.as_str()).filter(is_their_own) {
                Some(student) if listed.insert(&student.id) => row.id = student.id.clone(),
                _ if is_placeholder(&row.id) || (has_made_up_ids && (may_bring_ids || row.same_person)) => {
                    open.extend(row.name.as_deref().map(|name| (place, ComparedName::of(name))));
                }
                _ => {}
            }
        }
        let unlisted = class.members().iter().filter(|student| !listed.contains(&student.id));
        let mut free = Vec::from_iter(unlisted.map(|student| (student, ComparedName::of(name_of(student)))));
        // Namesakes are taken in the order in which their ids were made up.
        free.sort_by_key(|(student, _)| (student.id.as_str().len(), student.id.clone()));
        Self { rows, has_placeholders, open, free }
    }

    /// Two real ids that differ are two people, whatever their names.
    fn may_match(row: &Member, student: &Member) -> bool {
        let has_no_real_id = is_made_up(&student.id)
            && student.aliases.iter().all(|alias| alias.platform != alias_kind(&row.id));
        is_placeholder(&row.id) || has_no_real_id
    }

    /// Nothing says which of two namesakes an id belongs to, so such a row is matched to neither.
    fn leave_out_ids_of_namesakes(&mut self) {
        let fits_several = |(place, name): &(usize, ComparedName)| {
            let row = &self.rows[*place];
            let fitting = self
                .free
                .iter()
                .filter(|(student, theirs)| theirs.exact == name.exact && Self::may_match(row, student));
            !is_placeholder(&row.id) && fitting.count() > 1
        };
        self.open.retain(|row| !fits_several(row));
    }

    /// Matches rows to students of the same name, the first row to the first student.
    fn match_in_order(&mut self) {
        let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
        for (at, (_, name)) in self.free.iter().enumerate() {
            by_name.entry(&name.exact).or_default().push(at);
        }
        let mut pairs = Vec::new();
        for (place, name) in &self.open {
            let Some(namesakes) = by_name.get_mut(name.exact.as_str()) else { continue };
            let first = namesakes.iter().position(|&at| Self::may_match(&self.rows[*place], self.free[at].0));
            pairs.extend(first.map(|first| (*place, self.free[namesakes.remove(first)].0)));
        }
        self.join(&pairs);
    }

    /// Offers each row and student who fit each other and nobody else to `accept`.
    fn match_unique(
        &mut self,
        fits: impl Fn(&ComparedName, &ComparedName) -> bool,
        mut accept: impl FnMut(&Member, &Member) -> bool,
    ) {
        let mut pairs = Vec::new();
        for (place, name) in &self.open {
            let fitting = self.free.iter().filter(|(student, theirs)| {
                Self::may_match(&self.rows[*place], student) && fits(name, theirs)
            });
            pairs.extend(fitting.map(|(student, _)| (*place, *student)));
        }
        let is_unique = |(place, student): &(usize, &Member)| {
            pairs.iter().filter(|(other_place, other)| other_place == place || other.id == student.id).count()
                == 1
        };
        let accepted =
            pairs.iter().copied().filter(|pair| is_unique(pair) && accept(&self.rows[pair.0], pair.1));
        self.join(&Vec::from_iter(accepted));
    }

    /// The names of new students who come with an id, and have the name of an unmatched student whose id was made up.
    fn new_namesakes(&self, class: &Roster) -> Vec<String> {
        let without_real_id = self.free.iter().filter(|(student, _)| is_made_up(&student.id));
        let their_names: HashSet<&str> = without_real_id.map(|(_, name)| name.exact.as_str()).collect();
        self.rows
            .iter()
            .filter(|row| !is_placeholder(&row.id) && class.with_id_now_or_before(row.id.as_str()).is_none())
            .filter_map(|row| row.name.clone())
            .filter(|name| their_names.contains(ComparedName::of(name).exact.as_str()))
            .collect()
    }

    /// A real id in a row is kept as another id of the student, so that files which have it reach them.
    fn join(&mut self, pairs: &[(usize, &Member)]) {
        for (place, student) in pairs {
            let row = &mut self.rows[*place];
            let written = std::mem::replace(&mut row.id, student.id.clone());
            if !is_placeholder(&written) {
                row.aliases.push(Alias { platform: alias_kind(&written).into(), id: written.into() });
            }
        }
        let places: HashSet<usize> = pairs.iter().map(|(place, _)| *place).collect();
        let students: HashSet<&StudentId> = pairs.iter().map(|(_, student)| &student.id).collect();
        self.open.retain(|(place, _)| !places.contains(place));
        self.free.retain(|(student, _)| !students.contains(&student.id));
    }
}

fn alias_kind(id: &StudentId) -> &'static str {
    if is_email_address(id.as_str()) { "email" } else { "id" }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn member(id: &str, name: &str) -> Member {
        Member::new(StudentId::new(id).unwrap(), Some(name.into()))
    }

    fn names(names: &[&str]) -> Vec<Member> {
        let row = |(row, name): (usize, &&str)| member(placeholder_id(row).unwrap().as_str(), name);
        names.iter().enumerate().map(row).collect()
    }

    fn class() -> Roster {
        Roster::new(vec![
            member("pupil-one-2@a", "Pupil One"),
            member("pupil-one@a", "Pupil One"),
            member("eleve-two@a", "Eleve Two"),
            member("s103", "Pupil Thre"),
        ])
    }

    fn ids(list: &MatchedList) -> Vec<&str> {
        list.members.iter().map(|row| if is_placeholder(&row.id) { "new" } else { row.id.as_str() }).collect()
    }

    #[test]
    fn each_student_is_matched_to_one_row_at_most() {
        let list = match_list(
            &class(),
            names(&["pupil  one", "Two, Élève", "Pupil One", "Pupil One", "Pupil Five"]),
        );
        assert_eq!(ids(&list), ["pupil-one@a", "eleve-two@a", "pupil-one-2@a", "new", "new"]);
        assert_eq!(list.possible_corrections, []);
        assert_eq!(list.not_listed, ["Pupil Thre"]);
    }

    #[test]
    fn a_similar_name_is_a_correction_only_if_the_teacher_says_so() {
        for name in ["Pupil Three", "Pupil Ther", "Pupil Middle Thre"] {
            let list = match_list(&class(), names(&[name]));
            let expected = PossibleCorrection { in_class: "Pupil Thre".into(), in_list: name.into() };
            assert_eq!((ids(&list), &list.possible_corrections[..]), (vec!["new"], &[expected][..]));
            assert_eq!(ids(&match_list(&class(), Member::confirmed(names(&[name]), true))), ["s103"]);
        }
        let both = match_list(&class(), names(&["Pupil Three", "Pupil Thre"]));
        assert_eq!((ids(&both), both.possible_corrections.len()), (vec!["new", "s103"], 0));
    }

    #[test]
    fn names_in_another_order_or_with_other_accents_may_be_two_students() {
        let class = Roster::new(vec![member("one@a", "Pupil One"), member("two@a", "Élève Two")]);
        for name in ["One Pupil", "Èléve Two"] {
            let list = match_list(&class, names(&[name]));
            assert_eq!((ids(&list), list.possible_corrections.len()), (vec!["new"], 1), "{name}");
        }
    }

    #[test]
    fn a_list_with_ids_finds_only_the_students_whose_ids_were_made_up() {
        assert_eq!(ids(&match_list(&class(), vec![member("s102", "Eleve Two")])), ["s102"]);
        let rows =
            vec![member("s102", "Eleve Two"), member("s104", "Pupil Thre"), member("s101", "Pupil One")];
        let list = match_list(&class(), rows);
        assert_eq!(ids(&list), ["eleve-two@a", "s104", "s101"]);
        assert_eq!(list.namesakes, ["Pupil One"]);
        assert_eq!(list.members[0].aliases, [Alias { platform: "id".into(), id: "s102".into() }]);
        let later = Roster::new(list.members);
        assert_eq!(ids(&match_list(&later, vec![member("s102", "Renamed")])), ["eleve-two@a"]);
        assert_eq!(ids(&match_list(&later, vec![member("s105", "Eleve Two")])), ["s105"]);
    }

    #[test]
    fn a_made_up_id_is_short_and_is_no_email_address() {
        let id = |name, number| made_up_id(name, &ClassName::new("2026/10.A").unwrap(), number).unwrap();
        assert_eq!(id("Élève O'One", 1).as_str(), "eleve-oone@2026-10-a");
        assert_eq!(id("生徒一", 2).as_str(), "生徒一-2@2026-10-a");
        let long = "x".repeat(80);
        assert!(is_made_up(&id(&long, 1)) && id(&long, 1).as_str().len() < 40);
    }
}

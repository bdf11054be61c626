//! Which row of a platform's export gets which mark.

use std::collections::{HashMap, HashSet};

use crate::identity::names::{fold, group_key, name_keys, names_differ, same_name};
use crate::model::platform::{CANVAS, MOODLE, bare_id};
use crate::model::{Mark, MarkStatus, Notes};

/// A student's row of an export.
pub struct TemplateRow<'a> {
    /// Its place among the table's rows.
    pub row: usize,
    /// The platform's own id for them.
    pub id: &'a str,
    pub name: String,
    /// The school's ids for them, where the export has any.
    pub other_ids: Vec<&'a str>,
    /// The Moodle group that they hand in with, or nothing.
    pub group: &'a str,
}

impl TemplateRow<'_> {
    fn has_name_of(&self, mark: &Mark) -> bool {
        mark.name.as_deref().is_some_and(|name| same_name(name, &self.name))
    }

    fn is_not(&self, mark: &Mark) -> bool {
        names_differ(mark.name.as_deref(), Some(self.name.as_str()).filter(|name| !name.is_empty()))
    }
}

/// Pairs each row with at most one mark, by the surest sign first. Only a group's mark goes to several rows.
/// Whoever is left on either side gets a note.
pub fn match_rows<'m>(
    listed: &[TemplateRow],
    marks: &'m [Mark],
    platform: &str,
    notes: &mut Notes,
) -> Vec<(usize, &'m Mark)> {
    let row_with_id: HashMap<&str, &TemplateRow> = listed.iter().map(|row| (row.id, row)).collect();
    let platform_ids = |mark: &Mark| -> Vec<String> {
        let ids =
            mark.aliases.iter().filter(|alias| alias.platform == platform).map(|alias| bare_id(&alias.id));
        // A roster may hold Moodle's numbers for another assignment.
        let is_current =
            |id: &&str| platform != MOODLE || row_with_id.get(id).is_some_and(|row| !row.is_not(mark));
        // Work under a group's name is stored as `canvas:NUMBER` if the roster has that number for somebody else.
        let kept_aside =
            if platform == CANVAS { mark.student.as_str().strip_prefix("canvas:") } else { None };
        ids.filter(is_current).chain(kept_aside).map(String::from).collect()
    };
    let has_no_platform_id = |mark: &Mark| platform_ids(mark).is_empty();
    let own_id = |mark: &Mark| vec![mark.student.to_string()];
    let row_id = |row: &TemplateRow| vec![row.id.to_owned()];
    let by_group = marks_of_groups(listed, marks);
    let is_a_groups = |mark: &Mark| by_group.values().any(|groups| groups.student == mark.student);
    let own_marks = marks.iter().filter(|mark| !is_a_groups(mark)).map(Some).collect();
    let mut pairing = Pairing { rows: listed.iter().collect(), marks: own_marks, pairs: Vec::new() };

    pairing.pair_by(platform_ids, row_id, |_, _| true);
    pairing.pair_by(own_id, row_id, |row, mark| has_no_platform_id(mark) && row.has_name_of(mark));

    // A platform's number for one student may be the school's number for another.
    let every_id = |mark: &Mark| {
        let aliases = mark.aliases.iter().filter(|alias| alias.platform != platform);
        aliases.map(|alias| alias.id.as_str()).chain([mark.student.as_str()]).map(fold).collect()
    };
    let school_ids =
        |row: &TemplateRow| row.other_ids.iter().filter(|id| !id.is_empty()).map(|id| fold(id)).collect();
    pairing.pair_by(every_id, school_ids, |row, mark| {
        let may_be_platforms = row_with_id.contains_key(mark.student.as_str()) || !has_no_platform_id(mark);
        !(may_be_platforms && row.is_not(mark))
    });

    // Moodle's numbers are small, and may be anybody's id at the school.
    pairing.pair_by(own_id, row_id, |row, mark| {
        has_no_platform_id(mark) && !(platform == MOODLE && row.is_not(mark))
    });

    let mut rows_with_name: HashMap<String, usize> = HashMap::new();
    for key in listed.iter().flat_map(|row| name_keys(&row.name)) {
        *rows_with_name.entry(key).or_default() += 1;
    }
    let own_name = |mark: &Mark| mark.name.as_deref().map(name_keys).unwrap_or_default();
    let unshared_name = |row: &TemplateRow| {
        let keys = name_keys(&row.name);
        if keys.iter().all(|key| rows_with_name[key] == 1) { keys } else { Vec::new() }
    };
    pairing.pair_by(own_name, unshared_name, |_, mark| has_no_platform_id(mark));

    for row in listed {
        let Some(&groups) = by_group.get(row.group) else { continue };
        pairing.rows.retain(|other| other.row != row.row);
        pairing.pairs.retain(|(other, own)| *other != row.row || own.status != MarkStatus::Missing);
        if pairing.pairs.iter().all(|(other, _)| *other != row.row) {
            pairing.pairs.push((row.row, groups));
        }
    }
    notes.extend(pairing.leftovers());
    pairing.pairs
}

/// From version 4.1, Moodle names a group's work for the group, and gives it a number that is no participant's.
fn marks_of_groups<'a, 'm>(listed: &[TemplateRow<'a>], marks: &'m [Mark]) -> HashMap<&'a str, &'m Mark> {
    let groups: HashSet<&str> =
        listed.iter().map(|row| row.group).filter(|group| !group.is_empty()).collect();
    let mark_of = |group: &&'a str| {
        let is_named_so = |name: &str| group_key(name) == group_key(group);
        let named = Vec::from_iter(marks.iter().filter(|mark| mark.name.as_deref().is_some_and(is_named_so)));
        let is_the_only = groups.iter().filter(|other| is_named_so(other)).count() == 1;
        (is_the_only && named.len() == 1).then(|| (*group, named[0]))
    };
    groups.iter().filter_map(mark_of).collect()
}

/// The rows and marks that are paired so far, and those that are not.
struct Pairing<'a, 'm> {
    rows: Vec<&'a TemplateRow<'a>>,
    /// `None` once it has a row.
    marks: Vec<Option<&'m Mark>>,
    pairs: Vec<(usize, &'m Mark)>,
}

impl Pairing<'_, '_> {
    /// Pairs each row that shares a key with exactly one mark that `fits` it.
    fn pair_by(
        &mut self,
        mark_keys: impl Fn(&Mark) -> Vec<String>,
        row_keys: impl Fn(&TemplateRow) -> Vec<String>,
        fits: impl Fn(&TemplateRow, &Mark) -> bool,
    ) {
        let mut with_key: HashMap<String, Vec<usize>> = HashMap::new();
        for (place, mark) in self.marks.iter().enumerate() {
            for key in mark.map(&mark_keys).unwrap_or_default() {
                with_key.entry(key).or_default().push(place);
            }
        }
        for row in std::mem::take(&mut self.rows) {
            let mut places: Vec<usize> =
                row_keys(row).iter().filter_map(|key| with_key.get(key)).flatten().copied().collect();
            places.retain(|&place| self.marks[place].is_some_and(|mark| fits(row, mark)));
            places.sort_unstable();
            places.dedup();
            match places[..] {
                [only] => self.pairs.extend(self.marks[only].take().map(|mark| (row.row, mark))),
                _ => self.rows.push(row),
            }
        }
    }

    fn leftovers(&self) -> impl Iterator<Item = String> {
        let lone_row =
            |row: &&TemplateRow| format!("{} ({}) is in the export, but has no work here", row.name, row.id);
        let lone_mark = |mark: &&Mark| {
            let name = mark.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
            format!("{}{name} has a place here, but is not in the export", mark.student)
        };
        self.rows.iter().map(lone_row).chain(self.marks.iter().flatten().map(lone_mark))
    }
}

//! Sorts one student's files among the parts of an assignment.

use std::cell::RefCell;
use std::collections::HashMap;

use super::program::{Placed, clutter, find, holds_code, may_be_a_program, used_by_the_first};
use super::student_files::{AttributedFile, PartContents, StudentFiles, in_few_words, path_from, unpacked};
use crate::formats::files::Entry;
use crate::identity::parts;
use crate::model::paths::base_of;
use crate::model::{HandIn, Notes, Result, StarterCode, SuiteName};
use crate::runner::languages::JAVA;

/// The most programs with no part's name that are checked for being a part's entry point.
const MOST_LOOSE_PROGRAMS: usize = 8;

/// The parts that work is read for. If there are none, as before a suite is uploaded, all work is read as one part.
#[derive(Default)]
pub struct Parts {
    names: Vec<SuiteName>,
    /// One for each name.
    contents: Vec<PartContents>,
    /// Only this part's work is wanted.
    pub(super) chosen: Option<SuiteName>,
    none_known: PartContents,
}

impl Parts {
    pub fn new(parts: Vec<(SuiteName, PartContents)>, chosen: Option<SuiteName>) -> Self {
        let (names, contents) = parts.into_iter().unzip();
        Self { names, contents, chosen, none_known: PartContents::default() }
    }

    /// The part names to look for in the files' names. This is empty if there is only one part.
    pub(super) fn several(&self) -> &[SuiteName] {
        if self.names.len() > 1 { &self.names } else { &[] }
    }

    pub(super) fn contents(&self, part: Option<&SuiteName>) -> &PartContents {
        let is_it = |name: &SuiteName| self.names.len() == 1 || Some(name) == part;
        self.names.iter().position(is_it).map_or(&self.none_known, |place| &self.contents[place])
    }

    /// The one part whose tests call into a file of this name.
    fn expecting(&self, file: &Entry) -> Option<&SuiteName> {
        let is_it = |name: &String| base_of(name).eq_ignore_ascii_case(file.base());
        let mut parts = self
            .names
            .iter()
            .zip(&self.contents)
            .filter(|(_, part)| part.starter.expected_files.iter().any(is_it));
        parts.next().filter(|_| parts.next().is_none()).map(|(name, _)| name)
    }

    pub(super) fn has_case(&self, name: &str) -> bool {
        self.contents.iter().any(|part| part.case_names.has(name))
    }
}

/// What came of one student's files.
#[derive(Default)]
pub struct StudentsWork {
    /// Each with the label of the work in it.
    pub hand_ins: Vec<(HandIn, String)>,
    pub notes: Notes,
}

/// Remembers which of one student's files may be programs, since finding that out parses the file.
#[derive(Default)]
struct ProgramCheck {
    /// By the files' labels and names.
    answers: RefCell<HashMap<(String, String), bool>>,
}

impl ProgramCheck {
    fn may_be_a_program(&self, file: &Entry) -> bool {
        let key = (file.label.clone(), file.name.clone());
        *self.answers.borrow_mut().entry(key).or_insert_with(|| may_be_a_program(file))
    }
}

impl StudentFiles {
    /// Fails only if the student's id is not a valid id.
    pub fn read(self, parts: &Parts) -> Result<StudentsWork> {
        let names_a_case_or_part = |file: &Entry| {
            parts.contents.iter().any(|part| part.case_names.has_loosely(file.stem()))
                || parts::named_exactly(file.stem(), parts.several()).is_some()
        };
        self.unaltered(names_a_case_or_part).read_by_part(parts)
    }

    fn read_by_part(self, parts: &Parts) -> Result<StudentsWork> {
        let mut work = StudentsWork::default();
        let files = match self.placed_files(parts) {
            Some(files) if !files.is_empty() => files,
            _ => {
                let part = self.part.clone().or(parts.chosen.clone());
                work.hand_ins.push(self.read_whole(
                    part.clone(),
                    parts.contents(part.as_ref()),
                    &mut work.notes,
                )?);
                return Ok(work);
            }
        };
        let of_part = |part: Option<&SuiteName>| -> Vec<AttributedFile> {
            files.iter().filter(|(own, _)| own.as_ref() == part).map(|(_, file)| file.clone()).collect()
        };
        let mut groups: Vec<(&SuiteName, Vec<AttributedFile>)> = parts
            .several()
            .iter()
            .map(|part| (part, of_part(Some(part))))
            .filter(|(_, files)| !files.is_empty())
            .collect();
        let mut unassigned = of_part(None);
        let mut passed_over = Vec::new();
        let check = ProgramCheck::default();
        let clutter = clutter::folders(files.iter().map(|(_, (file, _))| Placed::by_name(file)));
        passed_over.extend(unassigned.extract_if(.., |(file, _)| clutter.holding(&file.name).is_some()));
        let clutter_count = passed_over.len();
        if let Some(chosen) = &parts.chosen {
            passed_over
                .extend(groups.extract_if(.., |(part, _)| *part != chosen).flat_map(|(_, files)| files));
            let has_other_parts = passed_over.len() > clutter_count;
            if groups.is_empty()
                && !unassigned.is_empty()
                && (!has_other_parts || self.may_be_work(&unassigned, true, &check))
            {
                groups.push((chosen, std::mem::take(&mut unassigned)));
            }
        }
        let has_a_program = groups.iter().flat_map(|(_, files)| files).any(|(file, _)| holds_code(file));
        if has_a_program {
            share_out_code(&mut groups, &mut unassigned, parts.chosen.is_some(), &check);
        }
        if parts.chosen.is_some()
            || (!groups.is_empty() && !self.may_be_work(&unassigned, has_a_program, &check))
        {
            passed_over.append(&mut unassigned);
        }

        for (part, files) in groups {
            let contents = parts.contents(Some(part));
            work.hand_ins.push(self.with_only(files).read_whole(
                Some(part.clone()),
                contents,
                &mut work.notes,
            )?);
        }
        if !unassigned.is_empty() {
            let cause = parts::fits_none(&names_of(&unassigned), parts.several());
            let (hand_in, label) =
                self.with_only(unassigned).read_whole(None, &parts.none_known, &mut Notes::new())?;
            work.hand_ins.push((HandIn { work: Err(cause.text), ..hand_in }, label));
        }
        if !passed_over.is_empty() {
            let wanted = parts.chosen.as_ref().map_or("any part".into(), |part| format!("the part {part}"));
            work.notes.push(format!(
                "{}: ignoring {}, as no work for {wanted}",
                self.label,
                names_of(&passed_over)
            ));
        }
        Ok(work)
    }

    /// Each plain file with its part. `None` if there is nothing to sort, or if an archive is damaged.
    fn placed_files(&self, parts: &Parts) -> Option<Vec<(Option<SuiteName>, AttributedFile)>> {
        let names = parts.several();
        if names.is_empty() || self.part.is_some() {
            return None;
        }
        let place = |(file, (top, attribution)): (Entry, &AttributedFile)| {
            let path = path_from(top, &file);
            let part = match (parts.expecting(&file).or(parts::of_path(&path, names)), &attribution.part) {
                (Some(students), Some(teachers)) => (students == teachers).then_some(students),
                (students, teachers) => students.or(teachers.as_ref()),
            };
            (part.cloned(), (file, attribution.clone()))
        };
        let mut placed: Vec<_> = unpacked(&self.own_files()).ok()?.into_iter().map(place).collect();
        // An installed package may happen to be named like a part.
        let clutter = clutter::folders(placed.iter().map(|(_, (file, _))| Placed::by_name(file)));
        placed
            .iter_mut()
            .filter(|(_, (file, _))| clutter.holding(&file.name).is_some())
            .for_each(|(part, _)| *part = None);
        Some(placed)
    }

    /// Beside a program, a text is likelier to be its input or output than an answer sheet.
    fn may_be_work(&self, files: &[AttributedFile], is_beside_a_program: bool, check: &ProgramCheck) -> bool {
        let has_a_program = files.iter().any(|(file, _)| check.may_be_a_program(file));
        let is_a_sheet = || {
            let read =
                self.with_only(files.to_vec()).read_whole(None, &PartContents::default(), &mut Notes::new());
            read.is_ok_and(|(hand_in, _)| hand_in.work.is_ok())
        };
        has_a_program || (!is_beside_a_program && is_a_sheet())
    }
}

/// Gives the parts the code that is named for none of them. A program goes to the one part that it starts, and every
/// part gets the headers and modules. If `is_only_wanted` and that part has no entry point, it gets the programs too.
fn share_out_code(
    groups: &mut [(&SuiteName, Vec<AttributedFile>)],
    unassigned: &mut Vec<AttributedFile>,
    is_only_wanted: bool,
    check: &ProgramCheck,
) {
    // Each part's files are parsed again for each of these programs, so their number is limited.
    let programs = unassigned.iter().filter(|(file, _)| check.may_be_a_program(file)).count();
    let may_start_a_part =
        |(file, _): &mut AttributedFile| programs <= MOST_LOOSE_PROGRAMS && check.may_be_a_program(file);
    for (file, attribution) in Vec::from_iter(unassigned.extract_if(.., may_start_a_part)) {
        let mut users = groups.iter_mut().filter(|(_, files)| starts_the_program_of(&file, files, check));
        match (users.next(), users.next()) {
            (Some((_, files)), None) => files.push((file, attribution)),
            _ => unassigned.push((file, attribution)),
        }
    }
    let has_an_entry =
        groups.iter().flat_map(|(_, files)| files).any(|(file, _)| check.may_be_a_program(file));
    let is_shared = |(file, _): &mut AttributedFile| {
        holds_code(file) && (!check.may_be_a_program(file) || (is_only_wanted && !has_an_entry))
    };
    let shared: Vec<AttributedFile> = unassigned.extract_if(.., is_shared).collect();
    for (_, files) in groups.iter_mut().filter(|(_, files)| files.iter().any(|(file, _)| holds_code(file))) {
        files.extend(shared.iter().cloned());
    }
}

/// Whether the program `file` is the one entry point of a part's `files`, as `Main.java` may be for `Climb.java`. A Java
/// class may have a `main` of its own for testing, but in other languages a part that is a program needs no other.
fn starts_the_program_of(file: &Entry, files: &[AttributedFile], check: &ProgramCheck) -> bool {
    let is_java = file.language().is_some_and(|language| language.id == JAVA);
    if !is_java && files.iter().any(|(own, _)| check.may_be_a_program(own)) {
        return false;
    }
    let together = Vec::from_iter([file].into_iter().chain(files.iter().map(|(own, _)| own)).cloned());
    let placed = Vec::from_iter(together.iter().map(Placed::by_name));
    !used_by_the_first(&together).is_empty()
        && matches!(find(&placed, &StarterCode::default()), Ok(Some(found)) if found.places[0] == 0)
}

fn names_of(files: &[AttributedFile]) -> String {
    in_few_words(&Vec::from_iter(files.iter().map(|(file, _)| file))).unwrap_or_default()
}

//! Decides which of the programs among a student's files is their work.

use super::clutter;
use super::embedded::Container;
use super::linking::LinkedProgram;
use crate::runner::languages::{JAVASCRIPT, PHP};

/// Beside work in another language, JavaScript or PHP that takes no input belongs to a web site, or to a tool's report.
pub fn drop_web_pages(programs: &mut Vec<LinkedProgram>) {
    let may_be_a_page = |program: &LinkedProgram| [JAVASCRIPT, PHP].contains(&program.entry().language);
    let is_other_work = |program: &LinkedProgram| !may_be_a_page(program) && !program.entry().is_a_leftover();
    if programs.iter().any(is_other_work) {
        programs.retain(|program| !may_be_a_page(program) || program.reads());
    }
}

/// Keeps only the programs that pass the test, unless none does.
fn prefer<'p, 's>(programs: &mut Vec<&'p LinkedProgram<'s>>, test: impl Fn(&LinkedProgram) -> bool) {
    if programs.iter().any(|program| test(program)) {
        programs.retain(|program| test(program));
    }
}

/// The programs that have an entry point, read or write something, and are not a test or a part of another program.
pub fn real_programs<'p, 's>(programs: &'p [LinkedProgram<'s>]) -> Vec<&'p LinkedProgram<'s>> {
    let is_real = |program: &&LinkedProgram| {
        let entry = program.entry();
        let does_something = program.reads() || program.writes();
        // A greeting may stand before real work that is done in another file.
        let is_a_leftover = entry.is_a_leftover() && !(entry.behavior.greets && program.reads());
        entry.outline.is_entry_point && does_something && !entry.is_a_test(program.reads()) && !is_a_leftover
    };
    let mut real: Vec<&LinkedProgram> = programs.iter().filter(is_real).collect();
    prefer(&mut real, |program| !clutter::is_likely_output(&program.entry().path));
    let plain: Vec<&LinkedProgram> =
        real.iter().copied().filter(|program| program.entry().container.is_none()).collect();
    real.retain(|program| match program.entry().container {
        _ if plain.is_empty() => true,
        None => true,
        // Beside a source file, a text is its notes or its backup.
        Some(Container::Text) => false,
        Some(Container::Notebook | Container::TextBox) => {
            let is_exported = |other: &&LinkedProgram| {
                other.entry().outline.compact_code == program.entry().outline.compact_code
            };
            program.entry().behavior.reads && !plain.iter().any(is_exported)
        }
    });
    let all = real.clone();
    prefer(&mut real, |program| !all.iter().any(|other| program.tests(other)));
    let all = real.clone();
    real.retain(|program| !all.iter().any(|other| other.drives(program) && !program.drives(other)));
    real
}

/// If there is no real program, gives the files that were most likely meant as one, so that the student still gets
/// a verdict that says what is wrong.
pub fn nearest_to_programs<'p, 's>(programs: &'p [LinkedProgram<'s>]) -> Vec<&'p LinkedProgram<'s>> {
    let mut nearest: Vec<&LinkedProgram> = programs.iter().collect();
    prefer(&mut nearest, |program| !program.entry().text.trim().is_empty());
    prefer(&mut nearest, |program| program.entry().container.is_none());
    prefer(&mut nearest, |program| !program.entry().is_a_leftover());
    prefer(&mut nearest, |program| !program.entry().is_a_test(program.reads()));
    let all = nearest.clone();
    prefer(&mut nearest, |program| !all.iter().any(|other| other.uses(program)));
    prefer(&mut nearest, |program| program.entry().outline.is_entry_point);
    // A comment that was left open may have swallowed `main`.
    prefer(&mut nearest, |program| program.entry().text.to_lowercase().contains("main"));
    nearest
}

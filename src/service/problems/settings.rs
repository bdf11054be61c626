//! Applies the settled settings to a problem that is being added.

use std::collections::hash_map::Entry;

use super::carry_over::{PreviousVersion, SettledVersion, has_no_subtasks, settle};
use crate::grader::FileSource;
use crate::local_files::Staging;
use crate::model::paths::{base_of, stem_of};
use crate::model::text::some_of;
use crate::model::{
    Advice, CheckMode, Error, Group, GroupRule, KeptSetting, MIB, MOST_DATA_FILES, NewProblem, Note,
    OutputLayout, Points, Prompts, Provenance, Result, SAMPLE_GROUP, Settings, SourceRules, SuitePlan, Tool,
};
use crate::service::Service;

/// What is settled before a problem's tests are known, since finding them may need the solution.
pub(super) struct ChosenPrograms {
    /// The solution and the generator that the teacher has given, now or earlier.
    given: [Option<Tool>; 2],
    paths: Vec<String>,
    pub settings: Settings,
    pub check: Option<CheckMode>,
}

impl Service {
    /// Puts the solution, the generator and the rules that hold for this version into `new`, and their files into `staging`.
    pub(super) async fn choose_programs(
        &self,
        new: &mut NewProblem,
        previous: Option<&PreviousVersion>,
        staging: &mut Staging,
    ) -> Result<ChosenPrograms> {
        let SettledVersion { plan, provenance: Provenance { mut given, .. }, .. } =
            settled(new, previous, &[])?;
        if given.solution.is_none() && new.package.solution.is_none() {
            given.solution = loose_solution(new);
        }
        let mut paths = Vec::new();
        let programs = [
            (&mut given.solution, new.suite.given.solution.is_none()),
            (&mut given.generator, new.suite.given.generator.is_none()),
        ];
        for (program, is_kept) in programs {
            let Some(program) = program else { continue };
            if let Some(previous) = previous
                && is_kept
            {
                follow_its_file(program, new, &previous.provenance);
                for file in &program.files {
                    if let Entry::Vacant(place) = staging.files.entry(file.digest) {
                        place.insert(self.files.file(file.digest).await?);
                    }
                }
            }
            let copies = programs_in(new).filter(|copy| copy.files == program.files);
            paths.extend(copies.map(|copy| copy.name.clone()));
        }
        new.package.solution = given.solution.clone().or(new.package.solution.take());
        new.package.generator = given.generator.clone().or(new.package.generator.take());
        new.package.rules = SourceRules { forbid: given.forbid, require: given.require };
        take_named_files(new, staging)?;
        let check = given.check.as_deref().map(CheckMode::parse).transpose()?;
        Ok(ChosenPrograms { given: [given.solution, given.generator], paths, settings: plan.settings, check })
    }
}

fn settled(new: &NewProblem, previous: Option<&PreviousVersion>, groups: &[Group]) -> Result<SettledVersion> {
    settle(previous, &new.suite, groups)
        .map_err(|cause| Error::invalid("points", cause.reworded(|text| format!("{}: {text}", new.source))))
}

/// Puts the check that holds for this version into `new`, and settles its points and limits.
pub(super) fn apply_settings(
    new: &mut NewProblem,
    previous: Option<&PreviousVersion>,
    groups: &[Group],
    programs: ChosenPrograms,
) -> Result<(SuitePlan, Provenance)> {
    if new.package.checker.is_some() {
        new.suite.reset.push(KeptSetting::Check);
    }
    let settled = settled(new, previous, groups)?;
    let mut provenance = settled.provenance;
    let mut plan = settled.plan;
    new.notes.extend(settled.notes);
    if let ([total], true) =
        (&provenance.given.points[..], new.package.is_exercise && has_no_subtasks(groups))
        && plan.settings.scoring.is_empty()
    {
        share_points(*total, new, groups, &mut plan);
    }
    if plan.points.is_empty() {
        if let Some(fault) = new.points_fault.take() {
            return Err(fault);
        }
        if groups.iter().any(|group| group.name != SAMPLE_GROUP) {
            let each = if plan.settings.has_visible_tests { "test but the samples" } else { "hidden test" };
            let note = Note::new(format!("no points are stated, so each {each} counts the same"));
            new.notes.push(note.advising(Advice::GivePoints));
        }
    }
    if let Some(mode) = &provenance.given.check {
        set_check(new, CheckMode::parse(mode)?)?;
    }
    set_prompts(new, provenance.given.prompts)?;
    if plan.settings.time_limit_ms.is_none() {
        provenance.measured_by = Some(new.time_rule);
    }

    [provenance.given.solution, provenance.given.generator] = programs.given;
    provenance.program_paths = programs.paths;
    note_unused_files(new);
    note_samples(new, &plan.settings);
    Ok((plan, provenance))
}

/// Gives each test its part of an exercise's total. Tests count the same, unless a test file gives them weights.
fn share_points(total: Points, new: &NewProblem, groups: &[Group], plan: &mut SuitePlan) {
    let scored = Vec::from_iter(groups.iter().filter(|group| group.name != SAMPLE_GROUP));
    let has_code_tests = new.package.code_tests.is_some();
    let sizes = match &new.suite.in_files.points {
        weights if has_code_tests && weights.len() == scored.len() => {
            Vec::from_iter(weights.iter().map(|weight| i128::from(weight.hundredths())))
        }
        _ => Vec::from_iter(scored.iter().map(|group| i128::from(group.cases))),
    };
    if let [first, second] = sizes[..] {
        let of_first = total.share(first, (first + second).max(1));
        let rest = Points::new("points", total.as_f64() - of_first.as_f64()).unwrap_or_default();
        plan.points = vec![of_first, rest];
    }
    // Calls and test files bring their own rules.
    if !has_code_tests {
        plan.settings.scoring = scored.iter().map(|group| GroupRule::test_by_test(&group.name)).collect();
    }
}

fn note_samples(new: &mut NewProblem, settings: &Settings) {
    let samples = new.cases.iter().filter(|case| case.group == SAMPLE_GROUP).count();
    if samples == 0 && !settings.has_visible_tests {
        new.notes.push("students can see none of the tests, so they have no example to try");
    } else if samples == new.cases.len() {
        new.notes.push("every test is a sample, and samples score nothing");
    }
}

fn set_check(new: &mut NewProblem, mode: CheckMode) -> Result<()> {
    if let Some(checker) = &new.package.checker {
        let cause = format!("{}: it has a checker of its own, {}", new.source, checker.tool.name);
        return Err(Error::invalid("path", cause).advising(Advice::DropCheckMode));
    }
    new.cases.iter_mut().for_each(|case| case.arguments.checker = mode.flags());
    Ok(())
}

fn set_prompts(new: &mut NewProblem, given: Option<Prompts>) -> Result<()> {
    let mode = new.cases.first().and_then(|case| CheckMode::from_flags(&case.arguments.checker));
    let is_exact = mode.is_some_and(|mode| mode.layout == OutputLayout::Exact);
    new.package.ignores_prompts =
        given.map_or(new.package.is_exercise && !is_exact, |given| given == Prompts::Ignore);
    if new.package.ignores_prompts && new.package.is_interactive() {
        let cause = format!("{}: it is interactive, so everything that a program prints counts", new.source);
        return Err(Error::invalid("prompts", cause));
    }
    Ok(())
}

/// A loose file that the statement or the solution names becomes a data file.
fn take_named_files(new: &mut NewProblem, staging: &Staging) -> Result<()> {
    let mut text = new.package.statement.clone();
    for file in new.package.solution.iter().flat_map(|solution| &solution.files) {
        text += "\n";
        text += &staging.get(file.digest)?.excerpt(MIB)?;
    }
    let is_in_a_name = |character: char| character.is_alphanumeric() || "_-".contains(character);
    let is_named = |name: &str| {
        let mut places = text.match_indices(name).map(|(at, _)| (&text[..at], &text[at + name.len()..]));
        name.contains('.')
            && places
                .any(|(before, after)| !before.ends_with(is_in_a_name) && !after.starts_with(is_in_a_name))
    };
    let NewProblem { loose_files, package, unused_files, cases, notes, source, .. } = new;
    for file in loose_files.drain(..).filter(|file| is_named(&file.name)) {
        unused_files.retain(|name| *name != file.name);
        if package.data_files.iter().all(|known| known.name != file.name) {
            package.data_files.push(file);
        }
    }
    let most_of_a_test = cases.iter().map(|case| case.data_files.len()).max().unwrap_or(0);
    if package.data_files.len() + most_of_a_test > MOST_DATA_FILES {
        let cause =
            format!("{source}: a test would have more than the limit of {MOST_DATA_FILES} data files");
        return Err(Error::invalid("path", cause));
    }
    if !package.data_files.is_empty() {
        let names = Vec::from_iter(package.data_files.iter().map(|file| &file.name));
        notes.push(format!("every program can read {}, and students can see what is there", some_of(&names)));
    }
    Ok(())
}

/// A file such as `solution.py` is used if some answers are missing, since the problem would otherwise be refused.
fn loose_solution(new: &NewProblem) -> Option<Tool> {
    let is_named_so = |program: &&Tool| stem_of(&program.name).eq_ignore_ascii_case("solution");
    match Vec::from_iter(new.unused_programs.iter().filter(is_named_so))[..] {
        [only] if new.cases.iter().any(|case| case.answer.is_none()) => Some(only.clone()),
        _ => None,
    }
}

/// The programs among the problem's files that a teacher might name as its solution or generator.
fn programs_in(new: &NewProblem) -> impl Iterator<Item = &Tool> {
    new.unused_programs.iter().chain(new.package.examples.iter().map(|example| &example.tool))
}

/// A kept program that was one of the problem's files is taken as that file is now.
fn follow_its_file(program: &mut Tool, new: &NewProblem, previous: &Provenance) {
    let was_not_recorded = previous.in_files.is_none();
    let is_its_file = |copy: &&Tool| {
        base_of(&copy.name) == program.name
            && (was_not_recorded || previous.program_paths.contains(&copy.name))
    };
    if let Some(copy) = programs_in(new).find(is_its_file) {
        program.files = copy.files.clone();
    }
}

fn note_unused_files(new: &mut NewProblem) {
    let programs = Vec::from_iter(new.package.solution.iter().chain(&new.package.generator));
    let is_part_of = |program: &Tool, name: &str| {
        program.name == name || program.files.iter().any(|file| base_of(&file.name) == name)
    };
    let supports_tests = |path: &str| {
        new.package.code_tests.iter().flat_map(|tests| &tests.support).any(|file| file.name == path)
    };
    let is_unused = |path: &&String| {
        !supports_tests(path) && !programs.iter().any(|program| is_part_of(program, base_of(path)))
    };
    let unused = Vec::from_iter(new.unused_files.iter().filter(is_unused));
    if !unused.is_empty() {
        let could_name_one = programs.is_empty() && !new.unused_programs.is_empty();
        let text = format!("ignoring {}", some_of(&unused));
        new.notes.push(Note { text, advice: could_name_one.then_some(Advice::GiveProgram) });
    }
}

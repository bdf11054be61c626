//! Puts a program together with what its problem adds to it, builds it, and checks it against the problem's rules.

use std::collections::BTreeSet;

use super::common_errors::missing_at_link_time;
use super::file_plan::{AssembledFiles, FilePlan, included_for};
use super::own_problem::OwnProblem;
use super::source_rules::{drop_own_checks, first_broken_rule};
use crate::model::encoding::decode;
use crate::model::paths::{folder_of, stem_of};
use crate::model::{CodeTests, Hint, Result, Settings, SourceFile, SourceRules};
use crate::runner::languages::{JAVA, PYTHON};
use crate::runner::{CompileError, Compiled, Harness, JunitFiles, ProgramOwner, Runner};
use crate::source::split_tokens;
use crate::tasks::blocking;

/// What a program is to its problem.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProgramRole {
    Student,
    /// A student's program that is run as it would be on their own computer, with no tests and no rules.
    InAConsole,
    Example,
    Solution,
}

/// A program, and the files that it was built from. Those may be renamed, and may include the teacher's.
pub struct Built {
    pub files: Vec<SourceFile>,
    pub compiled: Compiled,
    /// The program's own files as they were handed in, each with its place in `files`.
    pub handed_in: Vec<(usize, SourceFile)>,
}

impl Built {
    fn unchanged(files: &[SourceFile], compiled: Compiled) -> Self {
        Self { files: files.into(), compiled, handed_in: files.iter().cloned().enumerate().collect() }
    }
}

pub async fn build(
    runner: &dyn Runner,
    problem: Option<&OwnProblem>,
    files: &[SourceFile],
    settings: &Settings,
    role: ProgramRole,
) -> Result<Built> {
    let compile = async |files: &[SourceFile]| match role {
        ProgramRole::Student => runner.compile(files, settings).await,
        ProgramRole::InAConsole => runner.compile_for_a_console(files, settings).await,
        ProgramRole::Example | ProgramRole::Solution => runner.compile_tool(files, settings.python).await,
    };
    let languages = runner.languages();
    let language = files.first().and_then(|entry| languages.of_file(&entry.file_name)).cloned();
    let Some((problem, language)) =
        problem.filter(|problem| problem.package.changes_the_build()).zip(language)
    else {
        return Ok(Built::unchanged(files, compile(files).await?));
    };
    let package = &problem.package;
    let wanted = package.languages();
    if !wanted.is_empty() && !wanted.contains(&language.name) {
        let text = format!("This exercise must be written in {}.", languages.titles(&wanted, "or"));
        let error = CompileError {
            hint: Some(Hint { id: "language".into(), text: text.clone() }),
            ..CompileError::new(text)
        };
        let compiled =
            Compiled { program: Err(error), warnings: String::new(), isolation: runner.isolation().await? };
        return Ok(Built::unchanged(files, compiled));
    }

    let included = included_for(problem.read_all(&package.included).await?, &language, &languages);
    let solution = match &package.solution {
        Some(solution) if language.id == JAVA && package.code_tests.is_some() => {
            problem.read_all(&solution.files).await?
        }
        _ => Vec::new(),
    };
    let is_tested = role != ProgramRole::InAConsole;
    let plan = FilePlan {
        language: language.clone(),
        included,
        solution,
        known_names: problem.known_names(),
        module: package.code_tests.as_ref().map(|tests| tests.module.clone()),
        wanted_names: package.code_tests.iter().flat_map(|tests| tests.defines.clone()).collect(),
        runs_main: package.has_output_tests() || !is_tested,
    };
    let own = Vec::from(files);
    let rules = if is_tested { package.rules.clone() } else { SourceRules::default() };
    let is_only_imported =
        !rules.is_empty() && language.id == PYTHON && !plan.runs_main && !runs_as_a_script(problem).await?;
    let included = plan.included.clone();
    let (AssembledFiles { files, own_files, main_file, handed_in }, broken_rule) = blocking(move |_| {
        let assembled = plan.assemble(own);
        let mut code = Vec::from_iter(languages.code_among(&assembled.handed_in).cloned());
        if is_only_imported {
            code.iter_mut().for_each(drop_own_checks);
        }
        Ok((assembled, first_broken_rule(&rules, &code, plan.language.id)))
    })
    .await?;

    let mut compiled = match package.code_tests.as_ref().filter(|_| is_tested) {
        None => compile(&files).await?,
        Some(tests) => {
            let harness = Harness {
                module: tests.module.clone(),
                own_files,
                main_file,
                owner: if role == ProgramRole::Student {
                    ProgramOwner::Student
                } else {
                    ProgramOwner::Package
                },
                junit: junit_files(problem, tests, role).await?,
            };
            runner.compile_in_harness(&files, settings, harness).await?
        }
    };
    // A program that does not compile may not parse either, so its own errors come first.
    if let (Ok(_), Some(error)) = (&compiled.program, broken_rule) {
        compiled.program = Err(error);
    }
    if let (Err(error), false) = (&mut compiled.program, included.is_empty()) {
        let (message, files) = (error.message.clone(), files.clone());
        let hint =
            blocking(move |_| Ok(missing_at_link_time(&message, &files, &included, language.id))).await?;
        error.hint = error.hint.take().or(hint);
    }
    let places = own_files - handed_in.len()..own_files;
    Ok(Built { files, compiled, handed_in: places.zip(handed_in).collect() })
}

/// Whether a test starts the program as `__main__`.
async fn runs_as_a_script(problem: &OwnProblem) -> Result<bool> {
    let Some(tests) = &problem.package.code_tests else { return Ok(true) };
    let code = tests.test_files.iter().chain(&tests.support).filter(|file| file.name.ends_with(".py"));
    let files = problem.read_all(&Vec::from_iter(code.cloned())).await?;
    Ok(files.iter().any(|file| decode(&file.source).contains("runpy")))
}

/// Each folder's tests are compiled with the helpers and other tests that they name.
async fn junit_files(
    problem: &OwnProblem,
    tests: &CodeTests,
    role: ProgramRole,
) -> Result<Option<JunitFiles>> {
    let folders = tests.junit_folders();
    if folders.is_empty() {
        return Ok(None);
    }
    let files =
        [problem.read_all(&tests.test_files).await?, problem.read_all(&tests.support).await?].concat();
    let set_of = |folder: &str| {
        let mut set = Vec::from_iter(
            files[..tests.test_files.len()].iter().filter(|file| folder_of(&file.file_name) == folder),
        );
        let mut done = 0;
        while let Some(user) = set.get(done) {
            let text = decode(&user.source);
            let words = BTreeSet::from_iter(split_tokens(&text));
            for other in files.iter().filter(|other| other.file_name.ends_with(".java")) {
                let name = stem_of(&other.file_name);
                if words.contains(name) && set.iter().all(|known| stem_of(&known.file_name) != name) {
                    set.push(other);
                }
            }
            done += 1;
        }
        Vec::from_iter(set.into_iter().map(|file| file.file_name.clone()))
    };
    let sets = folders.into_iter().map(set_of).collect();
    Ok(Some(JunitFiles {
        files,
        sets,
        allowed: (role != ProgramRole::Solution).then(|| tests.allowed.clone()),
    }))
}

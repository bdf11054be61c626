//! Makes a test of each test in a problem's unittest, pytest and JUnit files.

use std::collections::{BTreeMap, HashSet};

use super::{TestFinder, group_of};
use crate::grader::{ListedTest, OwnProblem, TestListing};
use crate::model::paths::{base_of, folder_of, stem_of};
use crate::model::text::{quote, shorten, some_of};
use crate::model::{
    Advice, CodeTests, Error, NAME_BYTES, NewProblemCase, PackageFile, Points, Result, SAMPLE_GROUP,
    TestKind, VISIBLE_GROUP, is_junit_data, module_of,
};
use crate::service::problems::admission::{refusal, why_not_built};
use crate::source::language_ids::{JAVA, PYTHON};
use crate::source::{ParsedSource, java, python, split_tokens};

/// What the history gives as a unit test's answer.
const ANSWER: &str = "passes";

fn is_code(file: &PackageFile) -> bool {
    file.name.ends_with(".py") || file.name.ends_with(".java")
}

impl TestFinder<'_> {
    /// Keeps only the loose files that the tests use, and settles which module they test.
    pub(super) fn prepare_test_files(&self, tests: &mut CodeTests) -> Result<()> {
        let Some(first) = tests.test_files.first() else { return Ok(()) };
        let Some(solution) = &self.new.package.solution else {
            return Err(self
                .refusal(&first.name, "a test file needs a solution to be checked with")
                .advising(Advice::GiveSolution));
        };
        let language_of =
            |file: &PackageFile| self.languages.of_file(&file.name).map(|language| &language.title);
        if let Some(other) =
            tests.test_files.iter().find(|file| language_of(file) != language_of(&solution.files[0]))
        {
            return Err(self.refusal(
                &other.name,
                format!("it is not in the language of the solution, {}", solution.name),
            ));
        }
        let text = self.text_of_all(tests.test_files.iter())?;
        if first.name.ends_with(".py") {
            tests.module = self.module_under_test(tests, &text)?;
        }
        // A Java helper may have the same name as one of the solution's classes, in another package.
        let place_of = |file: &PackageFile| -> Result<(String, String)> {
            let text = if file.name.ends_with(".java") { self.text_of(file)? } else { String::new() };
            Ok((java::package(&ParsedSource::new(&text, JAVA)), base_of(&file.name).to_owned()))
        };
        let solutions_places = solution.files.iter().map(place_of).collect::<Result<Vec<_>>>()?;
        let mut unused = Vec::new();
        for file in tests.support.drain(..) {
            let is_the_solutions = is_code(&file)
                && (solution.files.iter().any(|own| own.digest == file.digest)
                    || solutions_places.contains(&place_of(&file)?)
                    || (file.name.ends_with(".py") && stem_of(&file.name) == tests.module));
            if !is_the_solutions {
                unused.push(file);
            }
        }

        tests.support = self.used_by(text, unused)?;
        Ok(())
    }

    fn text_of_all<'f>(&self, files: impl Iterator<Item = &'f PackageFile>) -> Result<String> {
        files.map(|file| self.text_of(file)).collect()
    }

    /// The files that `text` names, and those that they name in turn.
    fn used_by(&self, mut text: String, mut unused: Vec<PackageFile>) -> Result<Vec<PackageFile>> {
        let mut used = Vec::new();
        loop {
            let words = HashSet::<&str>::from_iter(split_tokens(&text));
            let is_used = |file: &mut PackageFile| match base_of(&file.name) {
                "conftest.py" => true,
                name if name.ends_with(".jar") => true,
                name if is_code(file) => words.contains(stem_of(name)),
                name => text.contains(name),
            };
            let more = Vec::from_iter(unused.extract_if(.., is_used));
            if more.is_empty() {
                return Ok(used);
            }
            text += &self.text_of_all(more.iter().filter(|file| is_code(file)))?;
            used.extend(more);
        }
    }

    /// It is named after the solution's file, unless the tests import only a name that the starter or they themselves have.
    fn module_under_test(&self, tests: &CodeTests, text: &str) -> Result<String> {
        let mut all = text.to_owned();
        for file in tests.support.iter().filter(|file| base_of(&file.name) == "conftest.py") {
            all += &self.text_of(file)?;
        }
        let parsed = ParsedSource::new(&all, PYTHON);
        let mut imported = parsed.quoted_words();
        imported.extend(python::imports(&parsed).into_iter().map(|import| import.path.replace('/', ".")));
        let package = &self.new.package;
        let others = package.solution.iter().flat_map(|solution| &solution.files).skip(1);
        if imported.contains(&tests.module)
            || others.clone().any(|file| imported.contains(&module_of(&file.name)))
        {
            return Ok(tests.module.clone());
        }
        let named_in_tests = tests
            .test_files
            .iter()
            .map(|file| stem_of(&file.name).trim_start_matches("test_").trim_end_matches("_test"));
        let mut likely = package.starter.iter().map(|file| stem_of(&file.name)).chain(named_in_tests);
        let cause = format!(
            "no test imports {}, which is the module that is named after the solution's file; give that file the name \
             that the tests import. A test cannot start the program as a command",
            tests.module
        );
        let found = likely.find(|name| imported.contains(*name)).map(String::from);
        // Its own error says more, and is found when the file is imported.
        let unparsed = (!parsed.is_well_formed()).then(|| tests.module.clone());
        found.or(unparsed).ok_or_else(|| self.refusal(&tests.test_files[0].name, cause))
    }

    pub(super) async fn check_solution_builds(&self, problem: &OwnProblem) -> Result<()> {
        let Some(solution) = &problem.package.solution else { return Ok(()) };
        let source = &self.new.source;
        match self.grader.check_compiles(problem, solution).await {
            Ok(None) => Ok(()),
            Ok(Some(error)) => {
                let mut test_files = problem
                    .package
                    .code_tests
                    .iter()
                    .flat_map(|tests| tests.test_files.iter().chain(&tests.support));
                match error
                    .message
                    .split_once(": error: ")
                    .filter(|(place, _)| test_files.any(|file| place.starts_with(&file.name)))
                {
                    Some((place, words)) => {
                        let details =
                            words.lines().skip(3).take_while(|line| line.starts_with("  ")).map(str::trim);
                        let cause = Vec::from_iter(words.lines().take(1).chain(details)).join("; ");
                        Err(self.refusal(place, format!("the test file does not compile: {cause}")))
                    }
                    None => Err(refusal(source, why_not_built(solution, &error))),
                }
            }
            Err(cause) => Err(refusal(source, format!("{} cannot be tested: {cause}", solution.name))),
        }
    }

    /// Gives the weights that the files state, by the tests' names.
    pub(super) async fn add_unit_tests(&mut self, tests: &CodeTests) -> Result<BTreeMap<String, Points>> {
        let mut weights = BTreeMap::new();
        if tests.test_files.is_empty() {
            return Ok(weights);
        }
        let problem = self.problem();
        self.check_solution_builds(&problem).await?;
        let TestListing { tests: listed, skipped, allowed } =
            match self.grader.list_tests(&problem, &self.programs.settings).await {
                Ok(Ok(listing)) => listing,
                Ok(Err(cause)) => {
                    let (place, cause) = cause.split_once(": ").unwrap_or(("", &cause));
                    return Err(self.refusal(place, cause));
                }
                Err(Error::Internal(cause)) => return Err(self.refusal(&tests.test_files[0].name, cause)),
                Err(other) => return Err(other),
            };
        self.new.package.code_tests.iter_mut().for_each(|tests| tests.allowed.clone_from(&allowed));
        if !skipped.is_empty() {
            self.new.notes.push(format!(
                "leaving out the tests that are marked as skipped or expected to fail: {}",
                some_of(&skipped)
            ));
        }
        // A JUnit test shares its working folder with the student's code, so it gets only the data that its own folder names.
        let mut data_files = BTreeMap::new();
        for folder in tests.junit_folders() {
            let text =
                self.text_of_all(tests.test_files.iter().filter(|file| folder_of(&file.name) == folder))?;
            let mut used = self.used_by(text, tests.support.clone())?;
            used.retain(|file| is_junit_data(&file.name));
            data_files.insert(folder, used);
        }
        let mut unweighted = Vec::new();
        for test in &listed {
            let data_files = data_files.get(folder_of(&test.file)).cloned().unwrap_or_default();
            let case = NewProblemCase { data_files, ..self.unit_case(test)? };
            if listed.iter().any(|other| other.file == test.file && other.weight.is_some()) {
                let weight = Points::new("weight", test.weight.unwrap_or(0.0));
                weights.insert(
                    case.name.clone(),
                    weight.map_err(|cause| refusal(&case.label, format!("in its weight, {cause}")))?,
                );
                unweighted
                    .extend((test.weight.is_none() && case.group != SAMPLE_GROUP).then(|| test.name.clone()));
            }
            self.new.cases.push(case);
        }
        if !unweighted.is_empty() {
            self.new.notes.push(format!(
                "as on Gradescope, a test with no @weight is worth nothing: {}",
                some_of(&unweighted)
            ));
        }
        Ok(weights)
    }

    fn unit_case(&mut self, test: &ListedTest) -> Result<NewProblemCase> {
        let ListedTest { file, name, id, line, visibility, .. } = test;
        let place = line.map_or(file.clone(), |line| format!("{file}:{line}"));
        let usual = group_of(file);
        let is_shown = [SAMPLE_GROUP, VISIBLE_GROUP].contains(&usual.as_str());
        let group = match visibility.as_deref() {
            Some("visible") if !is_shown => VISIBLE_GROUP.into(),
            Some("hidden" | "after_due_date" | "after_published") if is_shown => String::new(),
            None | Some("visible" | "hidden" | "after_due_date" | "after_published") => usual,
            Some(other) => {
                let cause = format!(
                    "expected the visibility visible, hidden, after_due_date or after_published, found {}",
                    quote(other)
                );
                return Err(self.refusal(&place, cause));
            }
        };
        let is_java = file.ends_with(".java");
        let own_name = if is_java { name.clone() } else { format!("{}::{name}", base_of(file)) };
        let mut case = self.new_case(
            &place,
            group,
            &shorten(&own_name, NAME_BYTES / 2),
            [&format!("{own_name}\n"), ANSWER],
        )?;
        if self.new.cases.iter().any(|other| other.name == case.name) {
            case.name += &format!(" ({})", self.new.cases.len() + 1);
        }
        Ok(NewProblemCase { kind: TestKind::Unit { file: file.clone(), id: id.clone() }, ..case })
    }
}

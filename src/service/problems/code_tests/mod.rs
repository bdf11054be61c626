//! Turns a new problem's tables of calls and test files into its tests. Their list is fixed from then on.

mod calls;
mod test_files;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::admission::refusal;
use super::settings::ChosenPrograms;
use crate::calls::TestCall;
use crate::grader::{Grader, OwnProblem};
use crate::local_files::Staging;
use crate::model::paths::{folder_of, path_in, stem_of};
use crate::model::{
    Aggregation, Arguments, CheckMode, CodeTests, Error, GroupRule, MOST_CODE_TESTS, NewProblem,
    NewProblemCase, OutputLayout, PackageFile, Points, Result, SAMPLE_GROUP, TestKind, VISIBLE_GROUP, Worth,
    module_of, shown_group_of,
};
use crate::runner::languages::{JAVA, JAVASCRIPT, Languages, PYTHON};
use crate::scoring;
use crate::source::{CodeUsage, ParsedSource, java, normalize, normalize_code};

pub struct TestFinder<'a> {
    pub grader: &'a Grader,
    pub languages: Languages,
    pub new: &'a mut NewProblem,
    pub staging: &'a mut Staging,
    pub programs: &'a ChosenPrograms,
}

/// The group of a file's tests. Folders that only say that they hold tests make none.
fn group_of(file: &str) -> String {
    let folder = folder_of(file);
    if let Some(group) = shown_group_of(folder) {
        return group.into();
    }
    match folder.split('/').next().unwrap_or("").to_lowercase().as_str() {
        "src" | "test" | "tests" => String::new(),
        _ => folder.into(),
    }
}

impl TestFinder<'_> {
    /// Gives the rules by which each test earns its own part of its group's points, for use if there are points.
    pub async fn add_code_tests(mut self) -> Result<Vec<GroupRule>> {
        let Some(mut tests) = self.new.package.code_tests.clone() else { return Ok(Vec::new()) };
        self.describe_solution(&mut tests)?;
        self.prepare_test_files(&mut tests)?;
        self.new.package.code_tests = Some(tests.clone());
        let before = self.new.cases.len();
        self.add_calls(&tests).await?;
        let weights = self.add_unit_tests(&tests).await?;
        let first_file = tests.files().next().map_or("", |file| &file.name);
        match self.new.cases.len() - before {
            0 => return Err(self.refusal(first_file, "it has no tests")),
            1..=MOST_CODE_TESTS => {}
            found => {
                return Err(self
                    .refusal(first_file, format!("{found} tests are over the limit of {MOST_CODE_TESTS}")));
            }
        }
        // Students see the first tests, and the JUnit tests of one group share a JVM if they stand together.
        self.new.cases[before..]
            .sort_by_key(|case| (case.group != SAMPLE_GROUP, case.group != VISIBLE_GROUP));
        let in_files = &mut self.new.suite.in_files;
        in_files.settings.has_visible_tests |= self.new.cases.iter().any(|case| case.group == VISIBLE_GROUP);

        let mut rules = Vec::new();
        let mut points = Vec::new();
        let groups = scoring::groups_named(self.new.cases.iter().map(|case| case.group.as_str()));
        for group in groups.into_iter().filter(|group| group.name != SAMPLE_GROUP) {
            let names = self.new.cases.iter().filter(|case| case.group == group.name).map(|case| &case.name);
            points
                .push(names.clone().map(|name| weights.get(name).copied().unwrap_or(Points::whole(1))).sum());
            let weights =
                BTreeMap::from_iter(names.filter_map(|name| Some((name.clone(), *weights.get(name)?))));
            rules.push(GroupRule { aggregation: Aggregation::Sum, weights, ..GroupRule::plain(group.name) });
        }
        if !weights.is_empty() && in_files.points.is_empty() {
            in_files.points = points;
        }
        Ok(rules)
    }

    /// `place` is a file of the problem, perhaps with a line.
    fn refusal(&self, place: &str, cause: impl std::fmt::Display) -> Error {
        refusal(&self.label(place), cause)
    }

    fn label(&self, place: &str) -> String {
        let source = self.new.source.trim_end_matches('/');
        let file = place.split(':').next().unwrap_or(place);
        let is_the_file = source == file || source.ends_with(&format!("/{file}"));
        if is_the_file { format!("{source}{}", &place[file.len()..]) } else { format!("{source}/{place}") }
    }

    fn text_of(&self, file: &PackageFile) -> Result<String> {
        Ok(normalize(&self.staging.get(file.digest)?.head(usize::MAX)?))
    }

    fn problem(&self) -> OwnProblem {
        OwnProblem::new(self.new.package.clone(), Vec::new(), Arc::new(self.staging.clone()))
    }

    fn check_flags(&self) -> Vec<String> {
        self.programs.check.unwrap_or(CheckMode::from(OutputLayout::Lines)).flags()
    }

    /// A case that is named for its group, so that its name shows whether students see it.
    fn new_case(
        &mut self,
        place: &str,
        group: String,
        name: &str,
        [input, answer]: [&str; 2],
    ) -> Result<NewProblemCase> {
        Ok(NewProblemCase {
            name: path_in(&group, name),
            group,
            label: self.label(place),
            input: self.staging.add_bytes(input.as_bytes())?,
            answer: Some(self.staging.add_bytes(answer.as_bytes())?),
            arguments: Arguments { checker: self.check_flags(), ..Arguments::default() },
            shown: Default::default(),
            worth: Worth::Unstated,
            data_files: Vec::new(),
            kind: TestKind::Call,
            other_answers: Vec::new(),
            conversation: Vec::new(),
        })
    }

    /// Notes the solution's language, its module, and the names that it defines.
    fn describe_solution(&self, tests: &mut CodeTests) -> Result<()> {
        let package = &self.new.package;
        let Some(solution) = &package.solution else {
            let starter =
                package.starter.iter().find_map(|file| Some((file, self.languages.of_file(&file.name)?)));
            tests.module = starter.map_or("main".into(), |(file, _)| module_of(&file.name));
            return Ok(());
        };
        let entry = &solution.files[0].name;
        let language = self
            .languages
            .of_file(entry)
            .filter(|language| [PYTHON, JAVASCRIPT, JAVA].contains(&language.id));
        let cause = "calls and test files work in Python, JavaScript and Java; for another language, put a driver in the \
                     folder include, and give the tests as inputs";
        let language = language.ok_or_else(|| refusal(&solution.name, cause))?;
        tests.language = Some(language.name.clone());
        tests.module = module_of(entry);
        for file in solution.files.iter().filter(|file| language.matches_file(&file.name)) {
            let text = normalize_code(&self.staging.get(file.digest)?.head(usize::MAX)?, language.id);
            let parsed = ParsedSource::new(&text, language.id);
            if language.id == JAVA && file.name == *entry {
                tests.module = java::class_names(&parsed, stem_of(entry)).file;
            }
            for definition in
                CodeUsage::of(&parsed).definitions.iter().filter(|definition| !definition.is_local)
            {
                if definition.is_a_member { &mut tests.methods } else { &mut tests.defines }
                    .push(definition.name.into());
            }
            let statements =
                TestCall::parse(&text).filter(|_| language.id == PYTHON).map(|file| file.statements);
            let variables = statements.into_iter().flatten().filter(|statement| !statement.is_an_import);
            tests.defines.extend(variables.flat_map(|statement| statement.sets));
        }
        for names in [&mut tests.defines, &mut tests.methods] {
            names.sort();
            names.dedup();
        }
        Ok(())
    }
}

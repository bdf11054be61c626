//! Writes an exercise from the editor as a plain folder, and tries or saves that.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use strum::IntoEnumIterator;

use super::exercise::{Exercise, ExerciseTest, TestForm, is_shown};
use super::folder::ProblemFolder;
use super::test_places::{SOURCE, TestPlace, TestPlaces};
use crate::formats::problems::ExportedFile;
use crate::formats::problems::export_folder::{self, FolderTest};
use crate::formats::suites::code_tests::is_named_and_written_as_tests;
use crate::formats::suites::manifest::{Manifest, ProblemChoices};
use crate::model::paths::{is_plain_path, path_in};
use crate::model::text::list;
use crate::model::{
    AddedProblem, Choices, Error, KeptSetting, Notes, Replacing, SAMPLE_GROUP, SolutionResult, SuiteName,
    VISIBLE_GROUP,
};
use crate::report::group_name;
use crate::service::Teacher;

const EMPTY_INPUT: &str = "is empty; type its input or remove the test. If the program reads no input, type the output that you expect";

/// Why an exercise cannot be saved.
pub struct ExerciseError {
    /// The place of the test that is at fault, from 0.
    pub test: Option<usize>,
    pub error: Error,
}

impl From<Error> for ExerciseError {
    fn from(error: Error) -> Self {
        Self { test: None, error }
    }
}

fn test_error(test: usize, cause: &str) -> ExerciseError {
    ExerciseError { test: Some(test), error: Error::invalid("tests", format!("test {} {cause}", test + 1)) }
}

/// What saving an exercise would do.
#[derive(Default)]
pub struct ExerciseTrial {
    /// The solution's results, by the place of each test, with `None` for a crash. A box with several calls, or a test
    /// file, has several results.
    pub results: BTreeMap<usize, Vec<Option<String>>>,
    pub notes: Notes,
    pub refusal: Option<ExerciseError>,
}

impl Exercise {
    /// A test that is not finished yet is reported, and the others are still run.
    pub async fn try_out(&self, teacher: &Teacher, name: &SuiteName) -> ExerciseTrial {
        let Some(unfinished) = (0..self.tests.len()).find_map(|place| self.check_test(place).err()) else {
            return self.try_all_tests(teacher, name).await;
        };
        let finished = Vec::from_iter((0..self.tests.len()).filter(|&place| self.check_test(place).is_ok()));
        let rest =
            Self { tests: finished.iter().map(|&place| self.tests[place].clone()).collect(), ..self.clone() };
        let results = rest.try_all_tests(teacher, name).await.results;
        ExerciseTrial {
            results: results.into_iter().map(|(place, results)| (finished[place], results)).collect(),
            notes: Notes::new(),
            refusal: Some(unfinished),
        }
    }

    async fn try_all_tests(&self, teacher: &Teacher, name: &SuiteName) -> ExerciseTrial {
        let tried = async {
            let (folder, places) = self.as_folder(name)?;
            let trial = async {
                let (upload, new, staging) = folder.read(teacher, Replacing::Anything).await?;
                Box::pin(upload.try_out(new, staging)).await
            };
            let trial = trial.await.map_err(|error| self.explain(error, &places))?;
            let mut results: BTreeMap<usize, Vec<_>> = BTreeMap::new();
            for SolutionResult { label, outcome, .. } in trial.results {
                if let Some((test, _)) = places.named_at_start_of(&label) {
                    results.entry(test).or_default().push(outcome.ok());
                }
            }
            let refusal = trial.refusal.map(|error| self.explain(error, &places));
            Ok(ExerciseTrial { results, notes: places.worth_telling(&trial.notes), refusal })
        };
        tried
            .await
            .unwrap_or_else(|refusal| ExerciseTrial { refusal: Some(refusal), ..ExerciseTrial::default() })
    }

    /// Adds the exercise, or its next version. It holds every setting, so none is kept from the previous version.
    pub async fn save(
        &self,
        teacher: &Teacher,
        name: &SuiteName,
        replacing: Replacing,
    ) -> Result<AddedProblem, ExerciseError> {
        let (mut folder, places) = self.as_folder(name)?;
        let saved = async {
            // A time limit that was measured is not reset, so that it never becomes tighter by chance.
            if replacing != Replacing::Nothing
                && teacher.stored_problem(name).await?.stated.settings.time_limit_ms.is_none()
            {
                folder.reset.retain(|setting| *setting != KeptSetting::TimeLimit);
            }
            let (upload, new, staging) = folder.read(teacher, replacing).await?;
            Box::pin(upload.add(new, staging)).await
        };
        let added = saved.await.map_err(|error| self.explain(error, &places))?;
        Ok(AddedProblem { notes: places.worth_telling(&added.notes), ..added })
    }

    fn has_solution(&self) -> bool {
        !self.solution.trim().is_empty() || self.files.iter().any(|file| file.name.starts_with("solution/"))
    }

    fn check_test(&self, place: usize) -> Result<(), ExerciseError> {
        let test = &self.tests[place];
        let has_kept_answer = test.origin.as_ref().is_some_and(|origin| origin.answer.is_some());
        let has_answer = has_kept_answer || !test.expected.trim().is_empty();
        let cause = match test.form {
            // The only test of a task such as "print a greeting" has nothing in it.
            TestForm::Input if is_blank(test) && (self.tests.len() > 1 || !self.has_solution()) => {
                EMPTY_INPUT
            }
            TestForm::Input if !has_answer && !self.has_solution() => {
                "has no expected output; type one, or write a solution that works it out"
            }
            TestForm::Call if test.text.trim().is_empty() => {
                "is empty; type a call such as area(2, 3), or remove the test"
            }
            TestForm::File if test.text.trim().is_empty() => {
                "is empty; paste a test file into it, or remove it"
            }
            TestForm::File
                if !is_plain_path(&test.file_name)
                    || !is_named_and_written_as_tests(&test.file_name, &test.text) =>
            {
                "is not a file of tests; it needs a name such as test_shapes.py or ShapesTest.java, and at least one unittest, pytest or JUnit test"
            }
            _ => return Ok(()),
        };
        Err(test_error(place, cause))
    }

    /// A test keeps its subtask unless it has changed between visible and hidden. A new hidden test joins the last subtask.
    fn group_of(&self, test: &ExerciseTest) -> String {
        let group = |test: &ExerciseTest| test.origin.as_ref().map(|origin| origin.group.clone());
        match group(test) {
            Some(own) if is_shown(&own) == test.is_visible => own,
            _ if test.is_visible => VISIBLE_GROUP.into(),
            _ => {
                self.tests.iter().filter_map(group).rfind(|group| !is_shown(group)).unwrap_or("hidden".into())
            }
        }
    }

    /// The stored points were for certain subtasks, and must not pass silently to others.
    fn check_subtasks(&self, groups: &[String]) -> Result<(), Error> {
        let scored = BTreeSet::from_iter(groups.iter().filter(|group| *group != SAMPLE_GROUP));
        let has_its_old_points = self.subtasks.iter().map(|(_, points)| points).eq(&self.choices.points);
        if self.subtasks.is_empty()
            || !has_its_old_points
            || scored == self.subtasks.iter().map(|(name, _)| name).collect()
        {
            return Ok(());
        }
        let kept = self.subtasks.iter().map(|(name, _)| name).filter(|name| scored.contains(name));
        let new = scored.iter().copied().filter(|group| self.subtasks.iter().all(|(name, _)| name != *group));
        let names = list(kept.chain(new).map(|name| group_name(name)), "and");
        Err(Error::invalid(
            "points",
            format!(
                "the subtasks are now {names}, so the old points no longer fit; type one number for each, or empty the field"
            ),
        ))
    }

    fn as_folder(&self, name: &SuiteName) -> Result<(ProblemFolder, TestPlaces), ExerciseError> {
        self.check_fields()?;
        let groups = Vec::from_iter(self.tests.iter().map(|test| self.group_of(test)));
        self.check_subtasks(&groups)?;
        let mut files = self.files_beside_the_tests();
        let places = self.add_tests(&groups, &mut files)?;
        let folder = ProblemFolder {
            name: name.clone(),
            source: SOURCE,
            files: files.into_iter().collect(),
            choices: self.choices_for(&groups),
            reset: KeptSetting::iter().filter(|setting| *setting != KeptSetting::All).collect(),
        };
        Ok((folder, places))
    }

    fn check_fields(&self) -> Result<(), ExerciseError> {
        if self.tests.is_empty() {
            return Err(Error::invalid("tests", "the exercise has no tests yet; add at least one").into());
        }
        (0..self.tests.len()).try_for_each(|place| self.check_test(place))?;
        if !is_plain_path(&self.file_name) {
            return Err(
                Error::invalid("module", "the solution's file needs a simple name, such as shapes").into()
            );
        }
        if self.statement.contains("](solution/") || self.statement.contains("](./solution/") {
            return Err(Error::invalid(
                "statement",
                "the statement links to your solution, which students must not see; remove that link",
            )
            .into());
        }
        Ok(())
    }

    fn files_beside_the_tests(&self) -> BTreeMap<String, ExportedFile> {
        let mut files = BTreeMap::new();
        files.extend(self.files.iter().map(|file| (file.name.clone(), ExportedFile::Stored(file.digest))));
        files.insert("statement.md".into(), ExportedFile::Text(self.markdown()));
        let starter_name = self.starter_name.as_ref().unwrap_or(&self.file_name);
        for (path, code) in [
            (format!("solution/{}", self.file_name), &self.solution),
            (format!("starter/{starter_name}"), &self.starter),
        ] {
            if !code.trim().is_empty() {
                files.insert(path, ExportedFile::Text(code.clone()));
            }
        }
        files
    }

    /// Adds the tests' files and the manifest. `groups` has the subtask of each test.
    fn add_tests(
        &self,
        groups: &[String],
        files: &mut BTreeMap<String, ExportedFile>,
    ) -> Result<TestPlaces, ExerciseError> {
        let mut inputs = self.input_tests(groups);
        let names = Vec::from_iter(inputs.iter().map(|test| test.name.clone()));
        // Points go to the subtasks in the order of their first tests, so that order must not change.
        if !self.subtasks.is_empty() {
            let place = |group: &String| self.subtasks.iter().position(|(name, _)| name == group);
            inputs.sort_by_key(|test| (test.group != SAMPLE_GROUP, place(&test.group).unwrap_or(usize::MAX)));
        }
        let stems = export_folder::stems(inputs.iter().map(|test| test.name.as_str()));
        let stem_of = BTreeMap::from_iter(inputs.iter().map(|test| test.name.clone()).zip(stems));
        let mut input_places = names.into_iter().map(|name| TestPlace {
            file: format!("{}.in", stem_of[&name]),
            lines: None,
            name,
        });
        let mut code_tests: BTreeMap<String, String> = BTreeMap::new();
        let mut places = Vec::new();
        for (place, (test, group)) in self.tests.iter().zip(groups).enumerate() {
            match test.form {
                TestForm::Input => places.extend(input_places.next()),
                TestForm::Call => {
                    let file = path_in(group, "calls.txt");
                    let lines = append_calls(code_tests.entry(file.clone()).or_default(), &test.text);
                    places.push(TestPlace { file, lines: Some(lines), name: String::new() });
                }
                TestForm::File => {
                    let file = path_in(group, &test.file_name);
                    if code_tests.insert(file.clone(), test.text.clone()).is_some() {
                        return Err(test_error(
                            place,
                            "has the same file name as an earlier test file; rename one of them",
                        ));
                    }
                    places.push(TestPlace { file, lines: None, name: String::new() });
                }
            }
        }
        files.extend(code_tests.into_iter().map(|(file, text)| (file, ExportedFile::Text(text))));
        let manifest = Manifest { problem: Some(ProblemChoices::default()), ..Manifest::default() };
        files.extend(export_folder::test_files(inputs, manifest));
        Ok(TestPlaces(places))
    }

    /// The teacher's settings. The scoring rules are dropped if the subtasks that they were for have changed.
    fn choices_for(&self, groups: &[String]) -> Choices {
        let mut choices = self.choices.clone();
        let scored = HashSet::<&String>::from_iter(groups.iter().filter(|group| *group != SAMPLE_GROUP));
        if choices.points.len() != scored.len()
            || choices.settings.scoring.iter().any(|rule| !scored.contains(&rule.group))
        {
            choices.settings.scoring.clear();
        }
        choices
    }

    /// A test keeps its name for as long as it stays in its subtask, so that its history can be followed.
    fn input_tests(&self, groups: &[String]) -> Vec<FolderTest> {
        let mut taken = HashSet::<String>::from_iter(
            self.tests.iter().filter_map(|test| Some(test.origin.as_ref()?.name.clone())),
        );
        let mut tests = Vec::new();
        for (test, group) in self.tests.iter().zip(groups).filter(|(test, _)| test.form == TestForm::Input) {
            let origin = test.origin.clone().unwrap_or_default();
            let mut new_name = || {
                (1..)
                    .map(|number| path_in(group, &number.to_string()))
                    .find(|name| taken.insert(name.clone()))
            };
            let name = if test.origin.is_some() && origin.group == *group {
                origin.name
            } else {
                new_name().unwrap_or_default()
            };
            let typed_answer =
                (!test.expected.trim().is_empty()).then(|| ExportedFile::Text(test.expected.clone()));
            tests.push(FolderTest {
                name,
                group: group.clone(),
                input: origin.input.map_or(ExportedFile::Text(test.text.clone()), ExportedFile::Stored),
                answer: typed_answer.or(origin.answer.map(ExportedFile::Stored)),
                data_files: origin.data_files,
            });
        }
        tests
    }

    /// Rewords an error about the folder, which the teacher never sees, as one about the editor's tests.
    fn explain(&self, error: Error, places: &TestPlaces) -> ExerciseError {
        let Error::Invalid { field, cause } = error else { return error.into() };
        let (test, text) = places.reword(cause.text.trim_end_matches("; no problem was saved"));
        match test {
            // A solution that reads an input finds none.
            Some(test) if is_blank(&self.tests[test]) && text.contains("failed on this input") => {
                test_error(test, EMPTY_INPUT)
            }
            _ => ExerciseError { test, error: Error::invalid(field, text) },
        }
    }
}

fn is_blank(test: &ExerciseTest) -> bool {
    let has_no_input_on_purpose = test.origin.as_ref().is_some_and(|origin| origin.had_no_input);
    test.form == TestForm::Input
        && !has_no_input_on_purpose
        && test.text.trim().is_empty()
        && test.expected.trim().is_empty()
}

/// Gives the numbers of the lines that the calls take up. A blank line keeps several lines that belong together apart.
fn append_calls(table: &mut String, calls: &str) -> Range<usize> {
    let calls = calls.trim();
    let is_a_paragraph = calls.contains('\n') || calls.starts_with(">>>");
    if is_a_paragraph && !table.is_empty() && !table.ends_with("\n\n") {
        table.push('\n');
    }
    let first = table.lines().count() + 1;
    *table += calls;
    *table += if is_a_paragraph { "\n\n" } else { "\n" };
    first..first + calls.lines().count()
}

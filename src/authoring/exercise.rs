//! An exercise as the editor shows it, and how a stored problem is read into one.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use crate::calls::read_table;
use crate::formats::problems::ExportedFile;
use crate::formats::problems::export_folder::{self, FolderTest};
use crate::model::markdown::split_title;
use crate::model::paths::{base_of, folder_of};
use crate::model::{Choices, Digest, Package, PackageFile, Points, Result, StoredProblem, shown_group_of};
use crate::service::Teacher;

/// A larger input or expected output stays as it is stored, and cannot be edited.
const TEST_BYTES: usize = 4 << 10;
/// The same for a program, a table of calls or a test file.
const CODE_BYTES: usize = 128 << 10;
/// A problem with more tests through standard input than this has only its statement in the editor.
const MOST_INPUTS: usize = 300;

/// Everything that a teacher can change in the editor.
#[derive(Clone, Default)]
pub struct Exercise {
    pub title: String,
    /// Markdown, without the title.
    pub statement: String,
    /// The name of the solution's file, whose extension gives its language.
    pub file_name: String,
    pub solution: String,
    pub starter: String,
    /// The name of the starter code's file, if it is not the solution's.
    pub starter_name: Option<String>,
    pub tests: Vec<ExerciseTest>,
    /// Data files, pictures, and whatever else the problem's folder had, by their paths there.
    pub files: Vec<PackageFile>,
    pub choices: Choices,
    /// If the stored problem has points for several subtasks, each one's name and points, in order.
    pub subtasks: Vec<(String, Points)>,
}

/// How a test is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumIter, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum TestForm {
    /// An input, and perhaps the expected output.
    #[default]
    Input,
    /// A call, or a few doctest examples.
    Call,
    /// A unittest, pytest or JUnit file.
    File,
}

/// One box of the editor's list of tests.
#[derive(Clone, Default)]
pub struct ExerciseTest {
    pub form: TestForm,
    pub is_visible: bool,
    pub text: String,
    /// If it is empty, the solution gives the expected output.
    pub expected: String,
    /// Only a test file has one.
    pub file_name: String,
    /// `None` for a test that has not been saved yet.
    pub origin: Option<TestOrigin>,
}

/// What a stored test keeps, although the editor does not show it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TestOrigin {
    pub name: String,
    /// For a call or a test file, this is its folder.
    pub group: String,
    /// These are set in place of the texts, if those are too large or unusual to edit.
    pub input: Option<Digest>,
    pub answer: Option<Digest>,
    pub data_files: Vec<PackageFile>,
    /// Its input is empty on purpose, so it is not refused as a test that was left blank.
    pub had_no_input: bool,
}

pub(super) fn is_shown(group: &str) -> bool {
    shown_group_of(group).is_some()
}

impl Exercise {
    /// A contest package's programs and subtasks have no place in the editor, so only its statement can be edited.
    pub fn can_hold_all_of(problem: &StoredProblem) -> bool {
        let inputs = problem.tests.iter().filter(|(_, files)| files.kind.is_output()).count();
        problem.package.is_exercise && inputs <= MOST_INPUTS
    }

    pub async fn load(teacher: &Teacher, problem: &StoredProblem) -> Result<Self> {
        let package = &problem.package;
        let is_whole = Self::can_hold_all_of(problem);
        let (written, _) = package.written_statement();
        let mut exercise = Self {
            title: package.title.clone(),
            statement: split_title(written).map_or(written, |(_, body)| body).into(),
            ..Self::default()
        };
        if !is_whole {
            exercise.files = package.statement_files.clone();
            return Ok(exercise);
        }
        exercise.files = export_folder::files_beside_the_inputs(package);
        exercise.choices = problem.stated.clone();
        if exercise.choices.points.len() > 1 {
            exercise.subtasks = problem
                .suite
                .groups
                .iter()
                .filter_map(|group| Some((group.name.clone(), group.points?)))
                .collect();
        }
        exercise.load_programs(teacher, package).await?;
        for (case, files) in problem.tests.iter().filter(|(_, files)| files.kind.is_output()) {
            exercise.tests.push(input_test(teacher, FolderTest::of(problem, case, files)).await?);
        }
        exercise.load_code_tests(teacher, package).await?;
        Ok(exercise)
    }

    /// The statement with its title, as it is stored.
    pub fn markdown(&self) -> String {
        format!("# {}\n\n{}\n", self.title.trim(), self.statement.trim_end())
    }

    /// Takes a file out of `files` and gives its text, unless it cannot be edited.
    async fn take_text(&mut self, teacher: &Teacher, path: &str) -> Result<Option<String>> {
        let Some(place) = self.files.iter().position(|file| file.name == path) else { return Ok(None) };
        let text = editable_text(teacher, self.files[place].digest, CODE_BYTES).await?;
        if text.is_some() {
            self.files.remove(place);
        }
        Ok(text)
    }

    async fn load_programs(&mut self, teacher: &Teacher, package: &Package) -> Result<()> {
        let languages = teacher.languages();
        let is_code = |file: &&PackageFile| languages.of_file(&file.name).is_some();
        let solution = package.solution.as_ref().map(|solution| &solution.files[0]).filter(is_code);
        let starters = Vec::from_iter(package.starter.iter().filter(is_code));
        let is_named_like_solution =
            |file: &&&PackageFile| solution.is_some_and(|solution| solution.name == file.name);
        let starter = starters.iter().find(is_named_like_solution).or(starters.first()).copied();
        self.file_name = solution.or(starter).map_or("main.py".into(), |file| file.name.clone());
        if let Some(solution) = solution {
            self.solution =
                self.take_text(teacher, &format!("solution/{}", solution.name)).await?.unwrap_or_default();
        }
        if let Some(starter) = starter {
            self.starter =
                self.take_text(teacher, &format!("starter/{}", starter.name)).await?.unwrap_or_default();
            self.starter_name = Some(starter.name.clone()).filter(|name| *name != self.file_name);
        }
        Ok(())
    }

    async fn load_code_tests(&mut self, teacher: &Teacher, package: &Package) -> Result<()> {
        let Some(tests) = &package.code_tests else { return Ok(()) };
        let mut found = Vec::new();
        for (form, files) in [(TestForm::Call, &tests.tables), (TestForm::File, &tests.test_files)] {
            for PackageFile { name, .. } in files {
                let Some(text) = self.take_text(teacher, name).await? else { continue };
                let folder = folder_of(name);
                let texts = if form == TestForm::Call { split_calls(&text) } else { vec![text] };
                found.extend(texts.into_iter().map(|text| ExerciseTest {
                    form,
                    is_visible: is_shown(folder),
                    text,
                    file_name: if form == TestForm::File { base_of(name).into() } else { String::new() },
                    origin: Some(TestOrigin { group: folder.into(), ..TestOrigin::default() }),
                    ..ExerciseTest::default()
                }));
            }
        }
        found.sort_by_key(|test| !test.is_visible);
        self.tests.extend(found);
        Ok(())
    }
}

/// `None` if the file is too large, or has anything that a browser's text box would change.
async fn editable_text(teacher: &Teacher, file: Digest, most_bytes: usize) -> Result<Option<String>> {
    let head = teacher.file_head(file, most_bytes + 1).await?;
    let text = std::str::from_utf8(&head).ok().filter(|_| head.len() <= most_bytes);
    let text = text.map(|text| text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"));
    Ok(text.filter(|text| !text.contains(['\r', '\0'])))
}

async fn input_test(teacher: &Teacher, test: FolderTest) -> Result<ExerciseTest> {
    let FolderTest { name, group, input, answer, data_files } = test;
    let mut texts = [String::new(), String::new()];
    let mut kept = [None, None];
    for (place, file) in [Some(input), answer].into_iter().enumerate() {
        let Some(ExportedFile::Stored(digest)) = file else { continue };
        match editable_text(teacher, digest, TEST_BYTES).await? {
            // An empty box would mean "leave it to the solution".
            Some(text) if place == 0 || !text.trim().is_empty() => texts[place] = text,
            _ => kept[place] = Some(digest),
        }
    }
    let [mut text, mut expected] = texts;
    for text in [&mut text, &mut expected] {
        // The last line end is put back when the test is saved.
        if text.ends_with('\n') && !text.ends_with("\n\n") && text.len() > 1 {
            text.pop();
        }
    }
    let is_visible = is_shown(&group);
    let origin = TestOrigin {
        name,
        group,
        input: kept[0],
        answer: kept[1],
        data_files,
        had_no_input: text.is_empty(),
    };
    Ok(ExerciseTest {
        form: TestForm::Input,
        is_visible,
        text,
        expected,
        file_name: String::new(),
        origin: Some(origin),
    })
}

/// One piece for each call of a table, or for each paragraph whose lines belong together.
fn split_calls(table: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    for paragraph in table
        .split("\n\n")
        .map(|paragraph| paragraph.trim_matches('\n'))
        .filter(|text| !text.trim().is_empty())
    {
        let is_one_call =
            |line: &str| !line.contains(">>>") && read_table(line).is_ok_and(|calls| calls.len() == 1);
        if paragraph.lines().all(is_one_call) {
            pieces.extend(paragraph.lines().map(String::from));
        } else {
            pieces.push(paragraph.into());
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::split_calls;

    #[test]
    fn a_table_is_split_into_calls_but_a_doctest_stays_whole() {
        let table = "f(1) == 2\nf(2)\n\n>>> s = Stack()\n>>> s.size()\n0\n\n# Two lines\nf([1,\n 2])\n";
        assert_eq!(
            split_calls(table),
            ["f(1) == 2", "f(2)", ">>> s = Stack()\n>>> s.size()\n0", "# Two lines\nf([1,\n 2])"]
        );
    }
}

//! An exercise as the fields of the editor's form, and back again.
//!
//! The form holds the whole exercise, so a draft is simply its fields. Each test has a key, which ends the names of its
//! fields, and each stored file is named by its digest.

use strum::{EnumIter, IntoEnumIterator};

use crate::authoring::{Exercise, ExerciseTest, TestForm};
use crate::model::{Digest, Digester, Error, PackageFile, Points, Result, Settings};
use crate::web::staff::form::Form;
use crate::web::staff::problem_settings;

/// The most tests that the form may have.
const MOST_TESTS: usize = 2500;

/// A part of the form. When two teachers edit at once, each section is compared by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum FormSection {
    Title,
    Statement,
    Programs,
    Tests,
    Files,
    Settings,
}

impl FormSection {
    pub fn title(self) -> &'static str {
        match self {
            Self::Title => "the title",
            Self::Statement => "the statement",
            Self::Programs => "the solution or starter code",
            Self::Tests => "the tests",
            Self::Files => "the files",
            Self::Settings => "the settings",
        }
    }

    fn has(self, field: &str) -> bool {
        match self {
            Self::Title => field == "title",
            Self::Statement => field == "statement",
            Self::Programs => ["language", "module", "code", "starter", "starter_name"].contains(&field),
            Self::Tests => field == "test" || field.starts_with("test-"),
            Self::Files => field == "file",
            Self::Settings => {
                ["other_settings", "subtasks"].contains(&field) || problem_settings::FIELDS.contains(&field)
            }
        }
    }

    /// The hidden field that has the section's fingerprint from when the editor was opened.
    pub fn original(self) -> String {
        format!("was-{self:?}").to_lowercase()
    }

    fn fingerprint(self, form: &Form) -> String {
        let mut values =
            Vec::from_iter(form.values.iter().filter(|(name, value)| self.has(name) && !value.is_empty()));
        values.sort_by_key(|(name, _)| name);
        hex::encode(&Digester::default().add_json(&values).finish().0[..12])
    }

    pub fn is_changed_in(self, form: &Form) -> bool {
        self.fingerprint(form) != form.text(&self.original())
    }
}

pub fn changed_sections(form: &Form) -> Vec<FormSection> {
    FormSection::iter().filter(|section| section.is_changed_in(form)).collect()
}

/// What a colleague has saved since this form was opened.
#[derive(Default)]
pub struct OthersChanges {
    /// The form now has their version of these sections, since this teacher had not changed them.
    pub taken: Vec<FormSection>,
    /// Both have changed these, and the form keeps this teacher's version.
    pub clashing: Vec<FormSection>,
}

/// Brings the form up to date with the problem as it is `stored`, so that it can be saved the next time.
pub fn merge(form: &mut Form, stored: &Form) -> OthersChanges {
    let mut changes = OthersChanges::default();
    for section in FormSection::iter() {
        let theirs = section.fingerprint(stored);
        if theirs != form.text(&section.original()) && theirs != section.fingerprint(form) {
            if section.is_changed_in(form) {
                changes.clashing.push(section);
            } else {
                form.values.retain(|(name, _)| !section.has(name));
                form.values.extend(stored.values.iter().filter(|(name, _)| section.has(name)).cloned());
                changes.taken.push(section);
            }
        }
        form.set(&section.original(), theirs);
    }
    changes
}

/// The name of one of a test's fields.
pub fn of_test(field: &str, key: &str) -> String {
    format!("test-{field}-{key}")
}

pub fn add_test(form: &mut Form, key: &str, test: &ExerciseTest) {
    let origin = test.origin.as_ref().and_then(|origin| serde_json::to_string(origin).ok());
    form.values.push(("test".into(), key.into()));
    for (field, value) in [
        ("form", test.form.to_string()),
        ("visible", if test.is_visible { "on".into() } else { String::new() }),
        ("text", test.text.clone()),
        ("expected", test.expected.clone()),
        ("file", test.file_name.clone()),
        ("origin", origin.unwrap_or_default()),
    ] {
        form.values.push((of_test(field, key), value));
    }
}

/// The first test of an exercise is visible, so that students have an example.
pub fn new_test(form: TestForm, is_the_first: bool) -> ExerciseTest {
    let file_name = if form == TestForm::File { "test_main.py".into() } else { String::new() };
    ExerciseTest { form, is_visible: is_the_first, file_name, ..ExerciseTest::default() }
}

pub fn remove_test(form: &mut Form, key: &str) {
    let is_its_field = |name: &str| name.starts_with("test-") && name.ends_with(&format!("-{key}"));
    form.values.retain(|(name, value)| !(is_its_field(name) || (name == "test" && value == key)));
}

pub fn read_test(form: &Form, key: &str) -> ExerciseTest {
    let text = |field| form.text(&of_test(field, key));
    ExerciseTest {
        form: text("form").parse().unwrap_or_default(),
        is_visible: !text("visible").is_empty(),
        text: text("text").into(),
        expected: text("expected").into(),
        file_name: text("file").trim().into(),
        origin: serde_json::from_str(text("origin")).ok(),
    }
}

pub fn files(form: &Form) -> Vec<PackageFile> {
    form.all("file").filter_map(|json| serde_json::from_str(json).ok()).collect()
}

pub fn set_files(form: &mut Form, files: &[PackageFile]) {
    form.values.retain(|(name, _)| name != "file");
    form.values
        .extend(files.iter().filter_map(|file| Some(("file".into(), serde_json::to_string(file).ok()?))));
}

/// The digests of the attached files, which must be kept for as long as a draft refers to them.
pub fn digests(form: &Form) -> Vec<Digest> {
    files(form).into_iter().map(|file| file.digest).collect()
}

pub fn subtasks(form: &Form) -> Vec<(String, Points)> {
    serde_json::from_str(form.text("subtasks")).unwrap_or_default()
}

pub fn filled_in(exercise: &Exercise) -> Form {
    let (module, language) = exercise.file_name.rsplit_once('.').unwrap_or(("main", "py"));
    let mut form = Form::default()
        .with("title", &exercise.title)
        .with("statement", &exercise.statement)
        .with("language", language)
        .with("module", module)
        .with("code", &exercise.solution)
        .with("starter", &exercise.starter)
        .with("starter_name", exercise.starter_name.as_deref().unwrap_or(""));
    for (test, key) in exercise.tests.iter().zip(1..) {
        add_test(&mut form, &key.to_string(), test);
    }
    set_files(&mut form, &exercise.files);
    let other_settings = problem_settings::fill_in(&mut form, &exercise.choices);
    form.set("other_settings", serde_json::to_string(&other_settings).unwrap_or_default());
    if !exercise.subtasks.is_empty() {
        form.set("subtasks", serde_json::to_string(&exercise.subtasks).unwrap_or_default());
    }
    FormSection::iter().for_each(|section| form.set(&section.original(), section.fingerprint(&form)));
    form
}

pub fn read(form: &Form) -> Result<Exercise> {
    if form.all("test").count() > MOST_TESTS {
        return Err(Error::invalid("tests", format!("the editor holds at most {MOST_TESTS} tests")));
    }
    let mut choices = problem_settings::read(form)?;
    let other_settings: Settings = serde_json::from_str(form.text("other_settings")).unwrap_or_default();
    choices.settings = choices.settings.over(other_settings);
    let language = form.words("language").unwrap_or("py".into());
    let module = form.words("module").unwrap_or("main".into());
    Ok(Exercise {
        title: form.text("title").into(),
        statement: form.text("statement").into(),
        file_name: format!("{}.{language}", module.strip_suffix(&format!(".{language}")).unwrap_or(&module)),
        solution: form.text("code").into(),
        starter: form.text("starter").into(),
        starter_name: form.words("starter_name"),
        tests: form.all("test").map(|key| read_test(form, key)).collect(),
        files: files(form),
        choices,
        subtasks: subtasks(form),
    })
}

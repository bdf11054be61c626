//! The choice of language. Its values are file names, since a file's extension gives its language.

use maud::{Markup, html};

use crate::model::{DraftFile, SHEET_BY_NAME, SHEET_IN_ORDER};
use crate::runner::languages::{JAVA, Languages};
use crate::service::Task;

const SHEETS: [(&str, &str); 2] =
    [(SHEET_IN_ORDER, "Answer sheet, in order"), (SHEET_BY_NAME, "Answer sheet, as a table")];

/// The menu's value for a file, such as `main.py` for any Python file. It is empty if the file's kind is unknown.
pub fn choice_for(languages: &Languages, file_name: &str) -> String {
    match languages.of_file(file_name) {
        Some(language) => format!("main.{}", language.extensions[0]),
        None if SHEETS.iter().any(|(sheet, _)| *sheet == file_name) => file_name.into(),
        None => String::new(),
    }
}

/// Each value with its title.
fn choices(task: &Task) -> Vec<(String, &str)> {
    let mut choices = Vec::from_iter(
        task.languages.iter().map(|language| (format!("main.{}", language.extension), &*language.title)),
    );
    if task.own.assignment().rules.sheets {
        choices.extend(SHEETS.map(|(sheet, title)| (sheet.to_string(), title)));
    }
    choices
}

/// What a new program's main file is called: the name that the tests expect, or else one that no provided file has.
fn first_name(task: &Task, choice: &str) -> String {
    let Some(language) = task.all_languages.of_file(choice) else { return choice.into() };
    let expected = task.expected_files.iter().find(|name| language.matches_file(name)).cloned();
    let stems = if language.id == JAVA { ["Main", "Solution"] } else { ["main", "solution"] };
    let is_free = |name: &String| task.provided.iter().all(|file| !file.name.eq_ignore_ascii_case(name));
    let usual = stems.map(|stem| format!("{stem}.{}", language.extensions[0]));
    expected.into_iter().chain(usual).find(is_free).unwrap_or(choice.into())
}

/// An empty program in the language of the file `like`, if the task offers that. Of several languages, none is chosen
/// for a student who has never chosen, since a wrong guess could cost an attempt.
pub fn empty_program(task: &Task, like: &str) -> DraftFile {
    let usual = choice_for(&task.all_languages, like);
    let choices = choices(task);
    let chosen = choices.iter().find(|(value, _)| *value == usual || choices.len() == 1);
    DraftFile::new(&chosen.map(|(value, _)| first_name(task, value)).unwrap_or_default(), "")
}

/// Without scripts, a form may say that the language is now `choice`. The main file then gets that extension.
pub fn apply_choice(languages: &Languages, file: &mut DraftFile, choice: &str) {
    if choice.is_empty() || choice == choice_for(languages, &file.file_name) {
        return;
    }
    file.file_name = match (file.file_name.rsplit_once('.'), choice.strip_prefix("main.")) {
        (Some((stem, _)), Some(extension)) if !file.others.is_empty() => format!("{stem}.{extension}"),
        _ => choice.into(),
    };
}

pub fn select(task: &Task, file_name: &str) -> Markup {
    let chosen = choice_for(&task.all_languages, file_name);
    let choices = choices(task);
    let extensions =
        |value: &str| task.all_languages.of_file(value).map(|language| language.extensions.join(" "));
    html! { select #language name="language" aria-label="Language" {
        @if choices.iter().all(|(value, _)| *value != chosen) { option value="" { "Choose a language" } }
        @for (value, title) in &choices {
            option value=(value) selected[*value == chosen] data-first-name=(first_name(task, value))
                data-extensions=[extensions(value)] { (title) }
        }
    } }
}

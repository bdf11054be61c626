//! The choice of language. Its values are file names, since a file's extension gives its language.

use maud::{Markup, html};

use crate::model::{SHEET_BY_NAME, SHEET_IN_ORDER};
use crate::runner::languages::Languages;
use crate::service::Task;

const SHEETS: [(&str, &str); 2] =
    [(SHEET_IN_ORDER, "Answer sheet, in order"), (SHEET_BY_NAME, "Answer sheet, as a table")];

/// The value that stands for a file of any name. It is empty for one of no known kind.
pub fn choice_for(languages: &Languages, file_name: &str) -> String {
    match languages.of_file(file_name) {
        Some(language) => format!("main.{}", language.extensions[0]),
        None if SHEETS.iter().any(|(sheet, _)| *sheet == file_name) => file_name.into(),
        None => String::new(),
    }
}

/// Of several, none is chosen for a student who has never chosen, since a wrong guess could cost an attempt.
pub fn select(task: &Task, file_name: &str) -> Markup {
    let chosen = choice_for(&task.all_languages, file_name);
    let mut choices = Vec::from_iter(
        task.languages.iter().map(|language| (format!("main.{}", language.extension), &*language.title)),
    );
    if task.own.assignment().rules.sheets {
        choices.extend(SHEETS.map(|(sheet, title)| (sheet.to_string(), title)));
    }
    let is_chosen = |value: &str| value == chosen || choices.len() == 1;
    html! { select #language name="file_name" aria-label="Language" {
        option value="" { "Choose a language" }
        @for (value, title) in &choices { option value=(value) selected[is_chosen(value)] { (title) } }
    } }
}
